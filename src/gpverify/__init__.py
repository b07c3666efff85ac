"""gpverify audits derivations in probability and Bayesian statistics.

Names are imported on first use. `gpverify.functions` and `gpverify.distributions` hold all the
special functions and laws; the commonest are also here.
"""

TYPE_CHECKING = False  # true for type checkers, without the cost of importing `typing`
if TYPE_CHECKING:
    from typing import Any

    from gpverify.audit.api import check as check
    from gpverify.authoring.public import *  # noqa: F403
    from gpverify.authoring.sympy_bridge import from_sympy as from_sympy
    from gpverify.authoring.sympy_bridge import to_sympy as to_sympy


def __getattr__(name: str) -> "Any":
    if name == "check":
        from gpverify.audit.api import check

        return check
    if name in ("from_sympy", "to_sympy"):
        from gpverify.authoring import sympy_bridge

        return getattr(sympy_bridge, name)
    if name == "__all__" or not name.startswith("_"):
        from gpverify.authoring import public

        if name == "__all__":
            return sorted([*public.__all__, "check", "from_sympy", "to_sympy"])
        if name in public.__all__:
            return getattr(public, name)
    raise AttributeError(f"module 'gpverify' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
