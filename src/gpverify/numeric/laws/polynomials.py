"""Terms multiplied out, with like terms collected, and the powers' means under the common laws."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, lru_cache, reduce
from math import comb, perm, prod

from gpverify.library.distributions import Distribution
from gpverify.library.joint_laws import Undetermined
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import ONE, Apply, Number, Term, as_term

Monomial = frozenset[tuple[Term, int]]
Polynomial = dict[Monomial, Fraction]

_MOST_TERMS, _MOST_POWER = 2500, 12
_UNIT: Monomial = frozenset()
_text = lru_cache(maxsize=1 << 12)(str)


def total(parts: Iterable[Polynomial]) -> Polynomial:
    found: defaultdict[Monomial, Fraction] = defaultdict(Fraction)
    for part in parts:
        for monomial, coefficient in part.items():
            found[monomial] += coefficient
    if len(found) > _MOST_TERMS:
        raise Undetermined("multiplied out, it has too many terms")
    return {monomial: value for monomial, value in found.items() if value}


def times(one: Polynomial, other: Polynomial) -> Polynomial:
    if len(one) * len(other) > 20 * _MOST_TERMS:
        raise Undetermined("multiplied out, it has too many terms")
    return total(
        {frozenset((Counter(dict(a)) + Counter(dict(b))).items()): x * y}
        for a, x in one.items()
        for b, y in other.items()
    )


def expanded(term: Term) -> Polynomial:
    """Only what is random, or a number, is taken apart."""
    if (value := rational(term)) is not None:
        return {_UNIT: value} if value else {}
    match term:
        case Apply("add", args) if term.sort.random:
            return total(map(expanded, args))
        case Apply("mul", args):
            return reduce(times, map(expanded, args))
        case Apply("neg", (arg,)):
            return times({_UNIT: Fraction(-1)}, expanded(arg))
        case Apply("div", (top, bottom)) if top != ONE:
            return times(expanded(top), expanded(ONE / bottom))
        case Apply("pow", (base, power)) if (k := rational(power)) in range(1, _MOST_POWER):
            return reduce(times, [expanded(base)] * int(k or 1))
    return {frozenset([(term, 1)]): Fraction(1)}


def rational(term: Term) -> Fraction | None:
    """The value of plain arithmetic on numbers."""
    if isinstance(term, Number):
        return term.value
    if not isinstance(term, Apply) or term.free or term.sort.random:
        return None
    values = [value for arg in term.args if (value := rational(arg)) is not None]
    match term.op, values:
        case _ if len(values) < len(term.args):
            return None
        case "add", _:
            return sum(values, Fraction(0))
        case "mul", _:
            return prod(values, start=Fraction(1))
        case "neg", [value]:
            return -value
        case "div", [top, bottom] if bottom:
            return top / bottom
    return None


def written(polynomial: Polynomial) -> Term:
    """The term, in an order that does not depend on hashing."""
    rows = [(sorted(m, key=lambda pair: _text(pair[0])), c) for m, c in polynomial.items()]
    return add_all(
        multiply_all([as_term(c)] * (c != 1) + [x if k == 1 else x**k for x, k in powers])
        for powers, c in rows
    )


def _steps(start: Term, count: int, step: int) -> Term:
    """The rising or the falling factorial."""
    return multiply_all(start + step * j if j else start for j in range(count))


@cache
def _stirling(n: int, k: int) -> int:
    return int(n == k) if not (n and k) else k * _stirling(n - 1, k) + _stirling(n - 1, k - 1)


def _count(falling: Callable[..., Term]) -> Callable[..., Term]:
    """The powers' means, from those of `X(X - 1)…(X - j + 1)`."""
    return lambda k, *p: add_all(_stirling(k, j) * falling(j, *p) for j in range(1, k + 1))


def _normal(k: int, mean: Term, variance: Term) -> Term:
    return add_all(
        comb(k, 2 * j)
        * prod(range(1, 2 * j, 2))
        * multiply_all([mean] * (k - 2 * j) + [variance] * j)
        for j in range(k // 2 + 1)
    )


def _uniform(k: int, a: Term, b: Term) -> Term:
    return add_all(multiply_all([a] * j + [b] * (k - j)) for j in range(k + 1)) / (k + 1)


_FAILURES = _count(lambda j, r, p: _steps(r, j, 1) * ((1 - p) / p) ** j)
# By the law's label: the mean of X^k, for k ≥ 1. All of these laws have light tails.
POWER_MEANS: dict[str, Callable[..., Term]] = {
    r"\mathrm{Poisson}(#1; #2)": _count(lambda j, m: m**j),
    r"\mathrm{Bern}(#1; #2)": lambda k, p: p,
    r"\mathrm{Bin}(#1; #2, #3)": _count(lambda j, n, p: _steps(n, j, -1) * p**j),
    r"\mathrm{BetBin}(#1; #2, #3, #4)": _count(
        lambda j, n, a, b: _steps(n, j, -1) * _steps(a, j, 1) / _steps(a + b, j, 1)
    ),
    r"\mathrm{NB}(#1; #2, #3)": _FAILURES,
    r"\mathrm{Geom}(#1; #2)": lambda k, p: _FAILURES(k, ONE, p),
    r"\mathrm{Geom_1}(#1; #2)": lambda k, p: add_all(
        [ONE, *[comb(k, j) * _FAILURES(j, ONE, p) for j in range(1, k + 1)]]
    ),
    r"\mathrm{U}(#1; #2, #3)": _uniform,
    r"\mathrm{Gamma}(#1; #2, #3)": lambda k, a, b: _steps(a, k, 1) / b**k,
    r"\mathrm{Gamma}(#1; #2, \mathrm{scale}=#3)": lambda k, a, s: _steps(a, k, 1) * s**k,
    r"\mathrm{Exp}(#1; #2)": lambda k, b: _steps(ONE, k, 1) / b**k,
    r"\mathrm{Exp}(#1; \mathrm{scale}=#2)": lambda k, s: _steps(ONE, k, 1) * s**k,
    r"\mathrm{ChiSq}(#1; #2)": lambda k, n: _steps(n, k, 2),
    r"\mathrm{Beta}(#1; #2, #3)": lambda k, a, b: _steps(a, k, 1) / _steps(a + b, k, 1),
    r"\mathrm{ExGauss}(#1; #2, #3, #4)": lambda k, m, s, b: add_all(
        perm(k, j) * _normal(k - j, m, s**2) / b**j for j in range(k + 1)
    ),
    r"\mathrm{N}(#1; #2, #3)": _normal,
    r"\mathrm{N}(#1; #2, \mathrm{sd}=#3)": lambda k, m, s: _normal(k, m, s**2),
    r"\mathrm{N}(#1; #2, \mathrm{precision}=#3)": lambda k, m, t: _normal(k, m, 1 / t),
}


def power_mean(law: Distribution, k: int) -> Term:
    return POWER_MEANS[law.label](k, *law.parameters)
