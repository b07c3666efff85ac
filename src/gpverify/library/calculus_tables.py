"""The derivatives of the operators, and how they behave far out. Each entry is tested."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from gpverify.syntax.operators import OPERATORS, exp, gamma, log, rgamma, sqrt
from gpverify.syntax.terms import PI, TRUE, ZERO, Apply, Condition, Term, TermLike, as_term

HALF = as_term(Fraction(1, 2))
ψ, polygamma, sign = (OPERATORS[name] for name in ("digamma", "polygamma", "sign"))
lowergamma, uppergamma = OPERATORS["lowergamma"], OPERATORS["uppergamma"]
erfc, erfinv = OPERATORS["erfc"], OPERATORS["erfinv"]
sin, cos, atan = (OPERATORS[name] for name in ("sin", "cos", "atan"))
sinh, cosh, tanh = (OPERATORS[name] for name in ("sinh", "cosh", "tanh"))


@dataclass(frozen=True)
class Smooth:
    """An operator's derivative by the argument at `position`, the others being constant.

    Where the operator is defined and `region` is true, it has derivatives of all orders, and both
    remain so nearby.
    """

    derivative: Callable[..., Term]
    region: Callable[..., Condition] = lambda *_: TRUE
    position: int = 0


def _bell(x: Term) -> Term:
    return 2 / sqrt(PI) * exp(-(x**2))


def _inside_unit(x: Term) -> Condition:
    return (x > -1) & (x < 1)


SMOOTH = {
    "exp": Smooth(exp),
    "log": Smooth(lambda x: 1 / x),
    "sqrt": Smooth(lambda x: 1 / (2 * sqrt(x)), lambda x: x > 0),
    "abs": Smooth(lambda x: x / abs(x), lambda x: x.ne(0)),
    "sign": Smooth(lambda _: ZERO, lambda x: x.ne(0)),
    "root": Smooth(lambda x, n: OPERATORS["root"](x, n) / (n * x), lambda x, _: x.ne(0)),
    "gamma": Smooth(lambda x: gamma(x) * ψ(x)),
    "rgamma": Smooth(lambda x: -rgamma(x) * ψ(x), OPERATORS["gamma"].domain),
    "digamma": Smooth(lambda x: polygamma(1, x)),
    "polygamma": Smooth(lambda n, x: polygamma(n + 1, x), position=1),
    "lowergamma": Smooth(lambda a, x: x ** (a - 1) * exp(-x), lambda _, x: x > 0, 1),
    "uppergamma": Smooth(lambda a, x: -(x ** (a - 1)) * exp(-x), lambda _, x: x > 0, 1),
    "betainc": Smooth(
        lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1), lambda x, *_: (x > 0) & (x < 1)
    ),
    "erf": Smooth(_bell),
    "erfc": Smooth(lambda x: -_bell(x)),
    "erfinv": Smooth(lambda x: 1 / _bell(erfinv(x))),
    "sin": Smooth(cos),
    "cos": Smooth(lambda x: -sin(x)),
    "tan": Smooth(lambda x: 1 / cos(x) ** 2),
    "asin": Smooth(lambda x: 1 / sqrt(1 - x**2), _inside_unit),
    "acos": Smooth(lambda x: -1 / sqrt(1 - x**2), _inside_unit),
    "atan": Smooth(lambda x: 1 / (1 + x**2)),
    "sinh": Smooth(cosh),
    "cosh": Smooth(sinh),
    "tanh": Smooth(lambda x: 1 - tanh(x) ** 2),
    "atanh": Smooth(lambda x: 1 / (1 - x**2)),
}

# Operators in terms of others. Where the right side is defined, so is the left, and they agree.
REDUCTIONS: dict[str, Callable[..., Term]] = {
    "logb": lambda x, base: log(x) / log(base),
    "factorial": lambda x: gamma(x + 1),
    "beta": lambda a, b: gamma(a) * gamma(b) * rgamma(a + b),
    "binomial": lambda n, k: gamma(n + 1) * rgamma(k + 1) * rgamma(n - k + 1),
}


def bounded_by(size: TermLike) -> Term:
    """Stands for a quantity that is eventually at most a constant times `size` in magnitude."""
    return Apply("bounded_by", (as_term(size),))


def _stirling(x: Term) -> Term:
    return sqrt(2 * PI) * exp((x - HALF) * log(x) - x) * (1 + 1 / (12 * x) + bounded_by(x**-2))


_EITHER_WAY: dict[str, Callable[..., Term]] = {
    "sin": lambda _: bounded_by(1),
    "cos": lambda _: bounded_by(1),
    "floor": lambda x: x + bounded_by(1),
    "ceil": lambda x: x + bounded_by(1),
    "atan": lambda x: sign(x) * PI / 2 - atan(1 / x),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: 1 - 2 / (exp(2 * x) + 1),
}

# What an operator eventually equals as its argument tends to ∞, to -∞, or to 0 from above.
AT_INFINITY: dict[str, Callable[..., Term]] = {
    **_EITHER_WAY,
    "gamma": _stirling,
    "rgamma": lambda x: 1 / _stirling(x),
    "digamma": lambda x: log(x) - 1 / (2 * x) + bounded_by(x**-2),
    "erf": lambda x: 1 - erfc(x),
    "erfc": lambda x: _bell(x) / (2 * x) * (1 + bounded_by(x**-2)),
    "lowergamma": lambda a, x: gamma(a) - uppergamma(a, x),
    "uppergamma": lambda a, x: x ** (a - 1) * exp(-x) * (1 + bounded_by(1 / x)),
}
AT_MINUS_INFINITY: dict[str, Callable[..., Term]] = {
    **_EITHER_WAY,
    "erf": lambda x: erfc(-x) - 1,
    "erfc": lambda x: 2 - erfc(-x),
}
ABOVE_ZERO: dict[str, Callable[..., Term]] = {
    "gamma": lambda x: gamma(x + 1) / x,
    "rgamma": lambda x: x * rgamma(x + 1),
    "digamma": lambda x: ψ(x + 1) - 1 / x,
    "lowergamma": lambda a, x: x**a * (1 / a + bounded_by(x)),
    "uppergamma": lambda a, x: gamma(a) - lowergamma(a, x),
    "betainc": lambda x, a, _: x**a * (1 / a + bounded_by(x)),
}
