"""The table of operators: arity, real domain and notation."""

from collections.abc import Callable
from dataclasses import dataclass

from gpverify.errors import GpverifyError
from gpverify.syntax.terms import (
    FALSE,
    TRUE,
    Apply,
    Condition,
    IsInteger,
    Term,
    TermLike,
    as_term,
)


@dataclass(frozen=True)
class Operator:
    """`domain` says where the result is a finite real number, given that the arguments are.

    `arity` is None for any number of arguments. `latex` is the name in a call, and is empty for
    operators with a layout of their own.
    """

    name: str
    arity: int | None
    latex: str = ""
    domain: Callable[..., Condition] = lambda *_: TRUE

    def __call__(self, *args: TermLike) -> Term:
        if len(args) != self.arity and not (self.arity is None and args):
            wanted = "at least 1" if self.arity is None else self.arity
            raise GpverifyError(f"{self.name} takes {wanted} argument(s), not {len(args)}")
        return Apply(self.name, tuple(as_term(arg) for arg in args))


def _off_poles(x: Term) -> Condition:
    return (x > 0) | ~IsInteger(x)


def _power_domain(base: Term, exponent: Term) -> Condition:
    whole = IsInteger(exponent) & (base.ne(0) | (exponent >= 0))
    return (base > 0) | (base.eq(0) & (exponent > 0)) | whole


def _root_domain(x: Term, degree: Term) -> Condition:
    return (degree > 0) & ((x >= 0) | IsInteger((degree + 1) / 2))


def _closed_unit(x: Term) -> Condition:
    return (x >= -1) & (x <= 1)


def _open_unit(x: Term) -> Condition:
    return (x > -1) & (x < 1)


OPERATORS = {
    operator.name: operator
    for operator in (
        Operator("pi", 0, r"\pi"),
        Operator("e", 0, "e"),
        Operator("oo", 0, r"\infty", lambda: FALSE),
        Operator("add", None),
        Operator("mul", None),
        Operator("neg", 1),
        Operator("div", 2, "", lambda _, denominator: denominator.ne(0)),
        Operator("pow", 2, "", _power_domain),  # 0^0 = 1
        Operator("sqrt", 1, "", lambda x: x >= 0),
        Operator("root", 2, "", _root_domain),  # an odd root of a negative number is negative
        Operator("abs", 1),
        Operator("floor", 1),
        Operator("ceil", 1),
        Operator("sign", 1, r"\operatorname{sgn}"),
        Operator("min", None, r"\min"),
        Operator("max", None, r"\max"),
        Operator("exp", 1, r"\exp"),
        Operator("log", 1, r"\ln", lambda x: x > 0),
        Operator("logb", 2, "", lambda x, base: (x > 0) & (base > 0) & base.ne(1)),
        Operator("gamma", 1, r"\Gamma", _off_poles),
        Operator("rgamma", 1),  # 1/Γ, which is 0 at a pole
        Operator("factorial", 1, "", lambda x: _off_poles(x + 1)),  # Γ(x + 1)
        Operator("factorial2", 1, "", lambda n: IsInteger(n) & (n >= -1)),
        # For integer k: n(n-1)…(n-k+1)/k!, and 0 if k < 0. Otherwise Γ(n+1)/(Γ(k+1)Γ(n-k+1)).
        Operator("binomial", 2, "", lambda n, k: IsInteger(k) | _off_poles(n + 1)),
        Operator("beta", 2, r"\mathrm{B}", lambda a, b: _off_poles(a) & _off_poles(b)),
        Operator("digamma", 1, r"\psi", _off_poles),
        Operator("polygamma", 2, "", lambda n, x: IsInteger(n) & (n >= 0) & _off_poles(x)),
        # The incomplete functions are not regularised: γ(a, x), Γ(a, x) and B(x; a, b).
        Operator("lowergamma", 2, r"\gamma", lambda a, x: (a > 0) & (x >= 0)),
        Operator("uppergamma", 2, r"\Gamma", lambda a, x: (x > 0) | ((a > 0) & x.eq(0))),
        Operator("betainc", 3, "", lambda x, a, b: (x >= 0) & (x <= 1) & (a > 0) & (b > 0)),
        Operator("erf", 1, r"\operatorname{erf}"),
        Operator("erfc", 1, r"\operatorname{erfc}"),
        Operator("erfinv", 1, r"\operatorname{erf}^{-1}", _open_unit),
        Operator("besseli", 2, "", lambda n, x: (x > 0) | IsInteger(n) | (x.eq(0) & (n > 0))),
        Operator("besselk", 2, "", lambda n, x: x > 0),
        Operator("zeta", 1, r"\zeta", lambda s: s.ne(1)),
        Operator("sin", 1, r"\sin"),
        Operator("cos", 1, r"\cos"),
        Operator("tan", 1, r"\tan", lambda x: Apply("cos", (x,)).ne(0)),
        Operator("asin", 1, r"\arcsin", _closed_unit),
        Operator("acos", 1, r"\arccos", _closed_unit),
        Operator("atan", 1, r"\arctan"),
        Operator("sinh", 1, r"\sinh"),
        Operator("cosh", 1, r"\cosh"),
        Operator("tanh", 1, r"\tanh"),
        Operator("atanh", 1, r"\operatorname{artanh}", _open_unit),
    )
}

exp, log, sqrt = OPERATORS["exp"], OPERATORS["log"], OPERATORS["sqrt"]
gamma, rgamma, beta = OPERATORS["gamma"], OPERATORS["rgamma"], OPERATORS["beta"]
factorial, binomial = OPERATORS["factorial"], OPERATORS["binomial"]
