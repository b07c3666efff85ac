"""Infinite and long sums and products: cut into smooth stretches, and checked for convergence."""

from math import inf

from flint import arb, fmpq

from gpverify.numeric.arithmetic.elementary import floor
from gpverify.numeric.arithmetic.functions import OPERATIONS
from gpverify.numeric.arithmetic.reals import (
    HALF,
    NIL,
    CannotEvaluate,
    Divergent,
    NoValue,
    Real,
    Undefined,
    ball,
    log_size,
    tolerance,
)
from gpverify.numeric.calculus.asymptotics.behaviour import converges, vanishes
from gpverify.numeric.calculus.curves.curve import Curve, add, line
from gpverify.numeric.calculus.curves.from_terms import CurveBuilder
from gpverify.numeric.calculus.curves.operators import MAX_PERIOD, Cut, Periodic
from gpverify.numeric.calculus.curves.zeros import MAX_PIECES, OpenInterval
from gpverify.numeric.calculus.quadrature.summation import alternating_sum, smooth_sum
from gpverify.numeric.evaluation.compiler import index_range, term_by_term
from gpverify.numeric.evaluation.frames import Frame
from gpverify.syntax.operators import log
from gpverify.syntax.terms import TRUE, ZERO, Iterated, Piecewise, Sum

_SHORT = 32
_OVERHANG = fmpq(1, 8)  # so that a zero at the first or last index is inside the interval


def series(term: Iterated, frame: Frame) -> Real:
    lower, upper = index_range(term, frame)
    finite, estimated = lower != -inf and upper != inf, frame.estimated
    try:
        return _sum(term, lower, upper, frame) if isinstance(term, Sum) else _product(term, frame)
    except CannotEvaluate:
        if not finite:
            raise
    frame.estimated = estimated
    return term_by_term(term, int(lower), int(upper), frame)


def _product(term: Iterated, frame: Frame) -> Real:
    logarithms = Sum(term.var, log(term.body), term.where, term.lower, term.upper)
    try:
        return OPERATIONS["exp"](_sum(logarithms, *index_range(term, frame), frame))
    except Undefined:
        raise CannotEvaluate(
            "a long product has factors that are not positive, or no positive limit"
        ) from None


def _sum(term: Sum, lower: float, upper: float, frame: Frame) -> Real:
    if lower != -inf:
        return _onward(term, 1, int(lower), None if upper == inf else int(upper), frame)
    if upper != inf:
        return _onward(term, -1, -int(upper), None, frame)
    return _sum(term, 0, inf, frame) + _sum(term, -inf, -1, frame)


def _onward(term: Sum, way: int, start: int, stop: int | None, frame: Frame) -> Real:
    """The sum over the indices way·k, for k from start to stop."""
    body = term.body if term.where == TRUE else Piecewise((term.body, ZERO), (term.where, TRUE))
    total: Real = NIL
    pending = [(start, stop, 1)]
    for _ in range(MAX_PIECES):
        if not pending:
            return total
        first, last, period = pending.pop()
        if last is not None and last - first < _SHORT:
            if first <= last:
                low, high = sorted((way * first, way * last))
                total += term_by_term(term, low, high, frame)
            continue
        strands = []
        try:
            for offset in range(first, first + period):
                count = None if last is None else (last - offset) // period
                interval = OpenInterval(-_OVERHANG, None if count is None else count + _OVERHANG)
                index = line(fmpq(way * offset), fmpq(way * period))
                strands.append(
                    (CurveBuilder(term.var.name, interval, frame, index, NIL).curve(body), count)
                )
        except Periodic as found:
            if period * found.period > MAX_PERIOD:
                raise CannotEvaluate("the terms of a sum are too irregular") from None
            pending.append((first, last, period * found.period))
        except Cut as cut:
            near = offset + period * int(floor(ball(cut.points[0]).mid()))
            low, high = (
                max(first, near),
                near + period if last is None else min(last, near + period),
            )
            pending += [(high + 1, last, period), (low, high, period), (first, low - 1, period)]
        else:
            total += _stretch(strands, frame)
    raise CannotEvaluate("the terms of a sum are too irregular")


def _stretch(strands: list[tuple[Curve, int | None]], frame: Frame) -> Real:
    """The sum of interleaved smooth strands, each with its last index."""
    curves = [curve for curve, _ in strands]
    if strands[0][1] is None and False in [converges(curve, True, frame) for curve in curves]:
        return _conditional(curves, frame)
    return sum((smooth_sum(curve, last, frame) for curve, last in strands), NIL)


def _conditional(curves: list[Curve], frame: Frame) -> Real:
    """A series that does not converge absolutely."""
    fading = [vanishes(curve, frame) for curve in curves]
    if False in fading:
        raise Divergent("the terms of the series do not tend to 0")
    if len(curves) == 1 or converges(add(*curves), True, frame) is False:
        raise Divergent("the terms of the series tend to 0 too slowly")
    if len(curves) == 2 and all(fading) and _alternate(*curves):
        return alternating_sum(curves[0], curves[1], frame)
    raise CannotEvaluate("it is not known whether the series converges")


def _alternate(even: Curve, odd: Curve) -> bool:
    """Whether the odd terms are the even ones' curve, half a step on and negated."""
    try:
        pairs = [(ball(even.at(x + HALF)), ball(odd.at(x))) for x in (fmpq(3, 7), fmpq(1000, 13))]
    except NoValue:
        return False
    return all(log_size(a + b) < log_size(arb(a)) + tolerance() for a, b in pairs)
