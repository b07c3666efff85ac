"""gpverify audits derivations in probability and Bayesian statistics.

Names are imported on first use. `gpverify.functions` and `gpverify.distributions` hold all the
special functions and laws; the commonest are also here.
"""

TYPE_CHECKING = False  # true for type checkers, without the cost of importing `typing`
if TYPE_CHECKING:
    from typing import Any

_HOMES = {
    "audit.api": "check",
    "authoring.chains": (
        "calc cases cited claim counterexample definition induction model trusted"
    ),
    "authoring.conversion": "from_sympy to_sympy",
    "authoring.declarations": "integer natural nonnegative positive positive_integer real",
    "authoring.formulas": (
        "Γ functions define defined derivative exists for_all function indicator integral "
        "is_integer limit number oo pi piecewise product substitute summation"
    ),
    "authoring.models": (
        "Likelihood borel boxes_exhaust continuous discrete sample_space sums_to_one"
    ),
    "library": "distributions",
    "library.distributions": "Beta Binomial Gamma NegativeBinomial Normal Poisson",
    "syntax.errors": "GpverifyError",
    "syntax.operators": "beta binomial exp factorial log sqrt",
}
_HOME = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> "Any":
    if name not in _HOME:
        raise AttributeError(f"module 'gpverify' has no attribute {name!r}")
    return getattr(__import__(f"gpverify.{_HOME[name]}", fromlist=[name]), name)


def __dir__() -> list[str]:
    return __all__
