"""Integrals: each smooth piece is checked for convergence at both ends, then integrated."""

from flint import arb

from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    Divergent,
    Real,
    ball,
    describe,
    known_sign,
    sign,
)
from gpverify.numeric.calculus.asymptotics.behaviour import converges
from gpverify.numeric.calculus.curves.curve import Curve, split_constant
from gpverify.numeric.calculus.curves.from_terms import pieces
from gpverify.numeric.calculus.curves.zeros import OpenInterval
from gpverify.numeric.calculus.quadrature.oscillation import slow_wave
from gpverify.numeric.calculus.quadrature.rules import integrate
from gpverify.numeric.evaluation.compiler import compiled, infinity
from gpverify.numeric.evaluation.frames import Frame
from gpverify.syntax.terms import Integral


def integral(term: Integral, frame: Frame) -> Real:
    bounds = (term.lower, term.upper)
    start, end = (infinity(bound) or 0 for bound in bounds)
    lower, upper = (None if infinity(bound) else compiled(bound)(frame) for bound in bounds)
    if lower is None or upper is None:
        way = (end > start) - (end < start)
    else:
        way = 0 if term.lower == term.upper else sign(upper - lower)
    if not way:
        return NIL
    whole = OpenInterval(lower, upper) if way > 0 else OpenInterval(upper, lower)
    parts = list(pieces(term.body, term.var.name, whole, frame))
    for interval, curve in parts:
        _require_convergence(curve, interval, frame)
    return way * sum((_piece(curve, interval, frame) for interval, curve in parts), NIL)


def _require_convergence(curve: Curve, interval: OpenInterval, frame: Frame) -> None:
    if curve.polynomial is not None and interval.low is not None and interval.high is not None:
        return
    for end, inward in ((interval.low, UNIT), (interval.high, -UNIT)):
        view = curve.moved(NIL, -inward) if end is None else curve.moved(end, inward)
        if converges(view, end is None, frame) is False:
            where = ("-∞" if inward > 0 else "∞") if end is None else describe(end)
            raise Divergent(f"the integral diverges at {where}")


def _of_exponential(curve: Curve, interval: OpenInterval) -> arb | None:
    """The integral of a·exp(b + c·x), which is the commonest inside another integral."""
    factor, rest = split_constant(curve)
    if not (rest.op == "exp" and rest.args[0].is_line) or interval.low is interval.high is None:
        return None
    start, rate = map(ball, rest.args[0].moved(*interval.finite_end).coefficients)
    height = ball(factor) * start.exp()
    if not known_sign(rate):
        return None
    if interval.low is None or interval.high is None:
        return -height / rate if rate < 0 else None
    return height * (rate * ball(interval.high - interval.low)).expm1() / rate


def _piece(curve: Curve, interval: OpenInterval, frame: Frame) -> Real:
    if curve.is_nil:
        return NIL
    if (total := _of_exponential(curve, interval)) is not None:
        return total
    if interval.low is not None and interval.high is not None:
        p = curve.moved(interval.low, UNIT).polynomial
        if p is not None:
            primitive = Curve("poly", (), [NIL, *[c / n for n, c in enumerate(p, 1)]])
            return primitive.at(interval.high - interval.low)
    elif any(node.op in ("sin", "cos") for node in curve.nodes):
        if interval.low is None and interval.high is None:
            return sum((_piece(curve, half, frame) for half in interval.cut([NIL])), NIL)
        if (total := slow_wave(curve.moved(*interval.finite_end), frame)) is not None:
            return total
    return integrate(curve, interval, frame)
