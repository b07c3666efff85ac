"""Integrals: each smooth piece is checked for convergence at both ends, then integrated."""

from gpverify.numeric.arithmetic.reals import NIL, UNIT, Divergent, Real, describe, sign
from gpverify.numeric.calculus.asymptotics.behaviour import converges
from gpverify.numeric.calculus.curves.curve import Curve
from gpverify.numeric.calculus.curves.from_terms import pieces
from gpverify.numeric.calculus.curves.zeros import OpenInterval
from gpverify.numeric.calculus.inner_forms import closed_form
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
    known = [closed_form(curve, interval) if frame.depth > 1 else None for interval, curve in parts]
    parts = [part for part, value in zip(parts, known, strict=True) if value is None]
    for interval, curve in parts:
        _require_convergence(curve, interval, frame)
    values = [_piece(curve, interval, frame) for interval, curve in parts]
    return way * sum([*values, *[value for value in known if value is not None]], NIL)


def _require_convergence(curve: Curve, interval: OpenInterval, frame: Frame) -> None:
    if curve.polynomial is not None and interval.low is not None and interval.high is not None:
        return
    for end, inward in ((interval.low, UNIT), (interval.high, -UNIT)):
        view = curve.moved(NIL, -inward) if end is None else curve.moved(end, inward)
        if converges(view, end is None, frame) is False:
            where = ("-∞" if inward > 0 else "∞") if end is None else describe(end)
            raise Divergent(f"the integral diverges at {where}")


def _piece(curve: Curve, interval: OpenInterval, frame: Frame) -> Real:
    if curve.is_nil:
        return NIL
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
