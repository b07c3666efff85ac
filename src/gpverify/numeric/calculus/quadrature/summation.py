"""The sum of a smooth curve over 0, 1, …, `last`, where None is no end."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from math import ceil, comb
from typing import TypeVar

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    CannotEvaluate,
    Real,
    ball,
    log_size,
    tolerance,
    widened,
)
from gpverify.numeric.calculus.curves.curve import Curve, split_constant
from gpverify.numeric.calculus.curves.zeros import OpenInterval
from gpverify.numeric.calculus.quadrature.change_of_variable import ChangeOfVariable
from gpverify.numeric.calculus.quadrature.landmarks import landmarks
from gpverify.numeric.calculus.quadrature.missed_mass import require_all_mass, require_calm
from gpverify.numeric.calculus.quadrature.peaks import MassSurvey, survey
from gpverify.numeric.calculus.quadrature.rules import integrate
from gpverify.numeric.evaluation.frames import Frame

_SMOOTH_WIDTH = 25  # in steps; over a wider feature a sum is the integral, to every digit kept
_CLIFF = 4  # a change of ln |term| in one step that no wide feature shows at its edge
_MAX_TERMS = 200_000
_MAX_MARCH = 4000
Number = TypeVar("Number", arb, Real)


def smooth_sum(curve: Curve, last: int | None, frame: Frame) -> Real:
    """An infinite sum is taken to converge absolutely."""
    if curve.is_nil:
        return NIL
    if last is not None and curve.polynomial is not None:
        values = [curve.at(fmpq(j)) for j in range(len(curve.polynomial))]
        return sum((comb(last + 1, n) * d for n, d in enumerate(_differences(values), 1)), NIL)
    factor, curve = split_constant(curve)
    if curve.has_opaque_part:
        return factor * _march(curve, last, frame)
    return factor * _between(curve, 0, last, frame)


def _terms(curve: Curve, indices: Iterable[int], frame: Frame) -> list[arb]:
    function, cost, values = curve.function(), curve.cost, []
    for index in indices:
        frame.spend(cost)
        value = function(arb(index))
        values.append(value if value.is_finite() else ball(curve.at(fmpq(index))))
    return values


def _differences(values: list[Number]) -> list[Number]:
    """f, Δf, Δ²f, … at the first of the values."""
    heads = []
    while values:
        heads.append(values[0])
        values = [b - a for a, b in pairwise(values)]
    return heads


def _order() -> int:
    """The differences that Gregory's formula takes. It starts three times as many terms in."""
    return ceil(-tolerance() / 2.1)


def _between(curve: Curve, first: int, last: int | None, frame: Frame) -> arb:
    margin = 3 * _order()
    if last is not None and last - first <= 4 * margin:
        return sum(_terms(curve, range(first, last + 1), frame), arb(0))
    frame.estimated = True
    interval = OpenInterval(fmpq(first), None if last is None else fmpq(last))
    integrand = ChangeOfVariable(curve, interval, frame)
    marks = landmarks(curve, interval)
    inner = OpenInterval(fmpq(first + margin), None if last is None else fmpq(last - margin))
    narrow = [
        ball(at) for at, w in marks if w is not None and w < _SMOOTH_WIDTH and inner.holds(at)
    ]
    if not narrow:
        mass = survey(integrand, marks)
        if frame.is_wary:
            require_all_mass(integrand, mass, ())
        rough = any(node.op in ("sin", "cos", "abs", "min", "max") for node in curve.nodes)
        if integrand.point(mass.high) - integrand.point(mass.low) < (
            _MAX_TERMS if rough else 6 * margin
        ):
            return _window(integrand, mass, first, last)
        if rough:
            raise CannotEvaluate("a series that oscillates converges too slowly")
        narrow = [
            at
            for u, width in mass.features
            if width * integrand.stretch(u) < _SMOOTH_WIDTH
            and inner.holds(at := integrand.point(u))
        ]
        edges = [integrand.point(mass.low), integrand.point(mass.high)]
        narrow += [at for at in edges if inner.holds(at) and _is_cliff(curve, at)]
    if narrow:
        cut = _floor(narrow[0])
        return _between(curve, first, cut, frame) + _between(curve, cut + 1, last, frame)
    total = integrate(curve, inner, frame)
    if not integrand.point(mass.low) > first + 2 * margin:
        total += _gregory(_terms(curve, range(first, first + margin + _order()), frame), margin)
    if last is not None and not integrand.point(mass.high) < last - 2 * margin:
        total += _gregory(_terms(curve, range(last, last - margin - _order(), -1), frame), margin)
    return widened(total, mass.tails)


def _is_cliff(curve: Curve, at: arb) -> bool:
    function = curve.function()
    return bool(abs(function(at + 1) / function(at)).log().abs_lower() > _CLIFF)


def _floor(x: arb) -> int:
    if log_size(x) > ctx.prec / 2:
        raise CannotEvaluate("the terms that matter are too far out")
    return int(x.mid().floor().fmpq())


def _window(integrand: ChangeOfVariable, mass: MassSurvey, first: int, last: int | None) -> arb:
    """The terms that hold the mass, with the two beside them as a bound on the rest."""
    start = max(first, _floor(integrand.point(mass.low)) - 1)
    stop = _floor(integrand.point(mass.high)) + 2
    stop = stop if last is None else min(stop, last)
    terms = _terms(integrand.curve, range(start, stop + 1), integrand.frame)
    beside = abs(terms[0]) * (start > first) + abs(terms[-1]) * (stop != last)
    return widened(sum(terms, arb(0)), beside * len(terms) + mass.tails)


@lru_cache(maxsize=8)
def _gregory_coefficients(order: int) -> list[fmpq]:
    """Those of x/ln(1 + x), after the first."""
    found = [UNIT]
    for n in range(1, order + 1):
        found.append(-sum((g * fmpq((-1) ** (n - k), n - k + 1) for k, g in enumerate(found)), NIL))
    return found[1:]


def _gregory(terms: list[arb], margin: int) -> arb:
    """What the sum from an end has beyond the integral from `margin` terms in."""
    differences = _differences(terms[margin:])
    pairs = zip(_gregory_coefficients(len(differences)), differences, strict=True)
    total = sum(terms[:margin], arb(0)) + sum(g * d for g, d in pairs)
    return widened(total, abs(differences[-1]) + abs(differences[-2]))


def _march(curve: Curve, last: int | None, frame: Frame) -> arb:
    """Terms in order, for a curve that is known only at whole numbers and is costly there."""
    if last is not None:
        raise CannotEvaluate("the terms of a sum are not known between its indices")
    frame.estimated = True
    total, size, quiet = arb(0), arb(0), 0
    for index in range(_MAX_MARCH):
        term = ball(curve.at(fmpq(index)))
        total, size = total + term, size + abs(term)
        negligible = log_size(size) + tolerance() - 12
        quiet = quiet + 1 if log_size(term) < negligible else 0
        if quiet > 8:
            later = [ball(curve.at(fmpq(index * n + r))) for n in (2, 4, 16) for r in (0, 1)]
            if max(map(log_size, later)) < negligible:
                return widened(total, size * arb(tolerance()).exp())
            quiet = -index
    raise CannotEvaluate("a series converges too slowly")


def alternating_sum(even: Curve, odd: Curve, frame: Frame) -> arb:
    """Σ (even + odd), where the terms alternate along one curve and tend to 0."""
    frame.estimated = True
    marks = landmarks(even, OpenInterval(NIL, None))
    start = max((_floor(ball(at)) + 2 * _order() for at, _ in marks), default=_order())
    if frame.is_wary:
        require_calm(even, fmpq(start), frame)
    indices = range(start + averaging_rounds() // 2)
    pairs = zip(_terms(even, indices, frame), _terms(odd, indices, frame), strict=True)
    return averaged([term for pair in pairs for term in pair])


def averaging_rounds() -> int:
    return 2 * _order()


def averaged(terms: list[arb]) -> arb:
    """The sum of an alternating series, by averaging its last partial sums again and again."""
    rounds = averaging_rounds()
    sums = list(accumulate(terms))[-rounds - 2 :]
    first, second = (
        sum(comb(rounds, n) * partial for n, partial in enumerate(window)) / 2**rounds
        for window in (sums[:-1], sums[1:])
    )
    return widened(second, first - second)
