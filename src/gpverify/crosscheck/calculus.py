"""Integrals, series and limits by mpmath, which is told where a function changes and dies out.

Left alone, `quad` misses a distant peak and `nsum` gives a divergent series a value.
"""

from collections.abc import Sequence
from itertools import pairwise

from gpverify.crosscheck.functions import (
    MP,
    CannotEvaluate,
    Curve,
    Real,
    Undefined,
    order,
    tolerance,
)

_NEAREST, _FARTHEST = -6, 14  # the powers of 2 at which a tail is looked at
_POWER = 4  # x = u⁴ tames an end such as that of 1/√x
_DEGREE = 8  # of mpmath's tanh-sinh rule, at most
_GUARD_BITS = 20  # which quad adds, so that it evaluates at our precision and aims a little lower
_LEAST_TERMS, _MOST_TERMS, _QUIET_TERMS = 30, 2500, 8


def integral(f: Curve, lower: Real, upper: Real, landmarks: Sequence[Real]) -> Real:
    """The integral, in pieces that each start at an end or a landmark."""
    if lower >= upper:
        return MP.zero if lower == upper else -integral(f, upper, lower, landmarks)
    inside = sorted({x for x in landmarks if lower < x < upper})
    if not inside and MP.isinf(lower) and MP.isinf(upper):
        inside = [MP.zero]
    pieces = []
    for start, end in pairwise([lower, *inside, upper]):
        if MP.isinf(start):
            pieces += _tail(f, end, -1)
        elif MP.isinf(end):
            pieces += _tail(f, start, 1)
        else:
            pieces += [_from(f, start, (end - start) / 2), _from(f, end, (start - end) / 2)]
    return MP.fsum(pieces)


def _tail(f: Curve, start: Real, way: int) -> list[Real]:
    """The integral from a point to ±∞. It is cut off where nothing is left of it."""
    masses: list[Real] = []
    for exponent in range(2 * _NEAREST, 2 * _FARTHEST):
        reach = MP.ldexp(3 if exponent % 2 else 2, exponent // 2 - 1)
        masses.append(abs(f(start + way * reach)) * reach)
        if len(masses) > 2 and max(masses[-2:]) < MP.ldexp(max(masses), _GUARD_BITS - MP.prec):
            return [_from(f, start, way * reach * (0.75 if exponent % 2 == 0 else 2 / 3))]
    if not any(masses):
        return [MP.zero]
    if not masses[-1] < masses[-3] < masses[-5]:
        raise CannotEvaluate("an integrand does not die out")
    beyond = _quad(lambda u: f(start + way / u**_POWER) * _POWER / u ** (_POWER + 1))
    return [_from(f, start, MP.mpf(way)), beyond]


def _from(f: Curve, start: Real, length: Real) -> Real:
    """The integral over a stretch, of which only the start may be singular."""

    def stretched(u: Real) -> Real:
        slope = u ** (_POWER - 1)
        x = start + length * slope * u
        return MP.zero if x == start else f(x) * slope

    return _quad(stretched) * _POWER * abs(length)


def _quad(f: Curve) -> Real:
    """The integral over (0, 1). mpmath's error is absolute, so the function is scaled first."""
    scale = max(abs(f(MP.mpf(k) / 8)) for k in range(1, 8)) or MP.one
    with MP.workprec(MP.prec - _GUARD_BITS):
        value, error = MP.quad(lambda u: f(u) / scale, [0, 1], error=True, maxdegree=_DEGREE)
    # For a divergent integral mpmath gives a huge value, and an error of at most 1.
    if error > MP.sqrt(tolerance()):
        raise CannotEvaluate("quad did not converge")
    return value * scale


def series(term: Curve, past: int) -> Real:
    """The sum of term(0), term(1), …, of which at least the first `past` are looked at."""
    terms: list[Real] = []
    largest, quiet, eps = MP.zero, 0, +MP.eps
    for k in range(_MOST_TERMS):
        terms.append(term(MP.mpf(k)))
        largest = max(largest, size := abs(terms[-1]))
        quiet = quiet + 1 if size <= largest * eps else 0
        if quiet >= _QUIET_TERMS and k >= past + _LEAST_TERMS:
            return MP.fsum(terms)
    alternates = terms[-1] * terms[-2] < 0
    if not abs(terms[-1]) * (1 if alternates else 2) < 0.99 * abs(terms[_MOST_TERMS // 2]):
        raise CannotEvaluate("the terms of a series do not die out")
    try:
        return MP.nsum(lambda k: term(k) / largest, [0, MP.inf], strict=True) * largest
    except MP.NoConvergence:
        raise CannotEvaluate("nsum did not converge") from None


def limit(f: Curve, to: Real, ways: Sequence[int]) -> Real:
    """The value on which the function settles, far closer in than the working digits reach."""
    bits, found = MP.prec, []
    for way in ways:
        with MP.workprec(8 * bits):
            steps = [MP.ldexp(way, -bits * times) for times in (2, 3)]
            try:
                near, nearer = (f(MP.sign(to) / abs(h) if MP.isinf(to) else to + h) for h in steps)
            except Undefined:
                raise CannotEvaluate("a function has no value near its limit") from None
        vanishes = abs(nearer) <= abs(near) * MP.sqrt(MP.sqrt(tolerance())) and abs(near) < 1
        if not vanishes and order(near, nearer):
            raise CannotEvaluate("a limit does not settle")
        found.append(MP.zero if vanishes else +nearer)
    if order(found[0], found[-1]):
        raise Undefined
    return found[0]
