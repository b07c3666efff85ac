"""Logarithms of moment generating functions, which fix a law where a few moments do not."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction

from gpverify.claims.chance import random_symbols
from gpverify.library.distributions import Distribution
from gpverify.library.joint_laws import Undetermined
from gpverify.numeric.laws import polynomials as poly
from gpverify.syntax.operators import exp, log
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import ONE, TRUE, ZERO, Condition, Piecewise, RandomSymbol, Term

Found = tuple[Term, list[Condition]]  # a logarithm, and where it is finite


def _gamma(c: Term, shape: Term, scale: Term) -> Found:
    return -shape * log(1 - c * scale), [c * scale < 1]


def _failures(c: Term, size: Term, p: Term) -> Found:
    return size * log(p / (1 - (1 - p) * exp(c))), [(1 - p) * exp(c) < 1]


def _trials(c: Term, p: Term) -> Found:
    value, finite = _failures(c, ONE, p)
    return c + value, finite


def _uniform(c: Term, a: Term, b: Term) -> Found:
    mean = (exp(c * b) - exp(c * a)) / (c * (b - a))
    return Piecewise((log(mean), ZERO), (c.ne(0), TRUE)), []


# By the law's label: ln E[exp(cX)].
_LINEAR: dict[str, Callable[..., Found]] = {
    r"\mathrm{Poisson}(#1; #2)": lambda c, m: (m * (exp(c) - 1), []),
    r"\mathrm{Bern}(#1; #2)": lambda c, p: (log(1 - p + p * exp(c)), []),
    r"\mathrm{Bin}(#1; #2, #3)": lambda c, n, p: (n * log(1 - p + p * exp(c)), []),
    r"\mathrm{NB}(#1; #2, #3)": _failures,
    r"\mathrm{Geom}(#1; #2)": lambda c, p: _failures(c, ONE, p),
    r"\mathrm{Geom_1}(#1; #2)": _trials,
    r"\mathrm{U}(#1; #2, #3)": _uniform,
    r"\mathrm{Gamma}(#1; #2, #3)": lambda c, a, b: _gamma(c, a, 1 / b),
    r"\mathrm{Gamma}(#1; #2, \mathrm{scale}=#3)": _gamma,
    r"\mathrm{Exp}(#1; #2)": lambda c, b: _gamma(c, ONE, 1 / b),
    r"\mathrm{Exp}(#1; \mathrm{scale}=#2)": lambda c, s: _gamma(c, ONE, s),
    r"\mathrm{ExGauss}(#1; #2, #3, #4)": lambda c, m, s, b: (
        c * m + (c * s) ** 2 / 2 - log(1 - c / b),
        [c < b],
    ),
    r"\mathrm{ChiSq}(#1; #2)": lambda c, n: _gamma(c, n / 2, 2 * ONE),
}
_VARIANCES: dict[str, Callable[[Term], Term]] = {
    r"\mathrm{N}(#1; #2, #3)": lambda variance: variance,
    r"\mathrm{N}(#1; #2, \mathrm{sd}=#3)": lambda sd: sd**2,
    r"\mathrm{N}(#1; #2, \mathrm{precision}=#3)": lambda precision: 1 / precision,
}


def of_law(law: Distribution, c: Term, square: Term = ZERO) -> Found:
    """`ln E[exp(cX + square·X²)]`. Only a normal variable can have a square."""
    if law.label in _VARIANCES:
        mean, variance = law.parameters[0], _VARIANCES[law.label](law.parameters[1])
        if square == ZERO:
            return c * mean + c**2 * variance / 2, []
        rest = 1 - 2 * square * variance
        return (square * mean**2 + c * mean + c**2 * variance / 2) / rest - log(rest) / 2, [
            rest > 0
        ]
    if square != ZERO or law.label not in _LINEAR:
        raise Undetermined("its generating function is not known")
    return _LINEAR[law.label](c, *law.parameters)


def of_exponent(exponent: Term, laws: Sequence[tuple[RandomSymbol, Distribution]]) -> Term:
    """`ln E[exp(exponent)]`, which is undefined where that is infinite. Parents come first."""
    for variable, law in reversed(laws):
        by_power: list[poly.Polynomial] = [{}, {}, {}]
        for monomial, coefficient in poly.expanded(exponent).items():
            power = dict(monomial).get(variable, 0)
            rest = monomial - {(variable, power)}
            if power > 2 or variable in random_symbols(*dict(rest)):
                raise Undetermined("its generating function is not known")
            by_power[power][rest] = coefficient
        constant, linear, square = map(_collected, by_power)
        exponent = constant + of_law(law, linear, square)[0] if any(by_power[1:]) else constant
    return exponent


def _collected(polynomial: poly.Polynomial) -> Term:
    """The term with one coefficient for each product of variables, which keeps its square short."""
    groups: defaultdict[poly.Monomial, poly.Polynomial] = defaultdict(dict)
    for monomial, coefficient in polynomial.items():
        own = frozenset(pair for pair in monomial if pair[0].sort.random)
        groups[own][monomial - own] = coefficient
    parts = [poly.written(rest) * poly.written({own: Fraction(1)}) for own, rest in groups.items()]
    return add_all(parts) if parts else ZERO
