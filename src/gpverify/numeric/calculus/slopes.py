"""The value of a derivative: by its formula, as a limit from each side, or by differences."""

from contextlib import suppress

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.reals import (
    GUARD_BITS,
    NIL,
    NOT_SMOOTH,
    UNIT,
    CannotEvaluate,
    Divergent,
    Real,
    Undefined,
    ball,
    known_sign,
    log_size,
    widened,
)
from gpverify.numeric.calculus.asymptotics import behaviour as asymptotics
from gpverify.numeric.calculus.curves.curve import constant, line, multiply, raised, subtract
from gpverify.numeric.calculus.derivatives import closed_derivative
from gpverify.numeric.calculus.limits import WAYS, approach, common
from gpverify.numeric.evaluation.compiler import compiled
from gpverify.numeric.evaluation.frames import Frame
from gpverify.syntax.terms import (
    Derivative,
    Integral,
)


def derivative(term: Derivative, frame: Frame) -> Real:
    closed = closed_derivative(term)
    if closed is not None:
        with suppress(Undefined):
            return compiled(closed)(frame)
    if any(isinstance(part, Integral) for part in term.body.walk()):
        return _differenced(term, frame)
    at = compiled(term.at)(frame)
    with frame.binding(term.var.name) as values:
        values[term.var.name] = at
        height = compiled(term.body)(frame)
    with suppress(CannotEvaluate):
        return common([_one_sided(term, at, height, way, frame) for way in WAYS["both"]], "slopes")
    return _differenced(term, frame)


def _one_sided(term: Derivative, at: Real, height: Real, way: fmpq, frame: Frame) -> Real:
    try:
        curve = approach(term.body, term.var.name, at, way, frame)
    except Undefined:
        raise CannotEvaluate("the function is not defined on both sides") from None
    quotient = multiply(subtract(curve, constant(height)), raised(line(NIL, way), -UNIT))
    try:
        return asymptotics.limit(quotient, False, frame)
    except Divergent:
        raise Undefined("the slope is infinite, or the function jumps") from None


def _differenced(term: Derivative, frame: Frame) -> arb:
    """Central differences at two steps, at a precision that makes up for their cancellation."""
    frame.estimated = True
    bits, name = ctx.prec - GUARD_BITS, term.var.name
    with ctx.workprec(ctx.prec + bits * 2 // 5):
        at = compiled(term.at)(frame)
        magnitude = int(max(-1e4, min(1e4, log_size(ball(at)) * 1.44))) if known_sign(at) else 0
        step = fmpq(2) ** (min(magnitude, 0) - bits // 3)
        heights = []
        with frame.binding(name) as values:
            for n in (0, -2, -1, 1, 2):
                values[name] = at + n * step
                try:
                    heights.append(ball(compiled(term.body)(frame)))
                except Undefined:
                    if not n:
                        raise
                    raise CannotEvaluate("the function is not defined on both sides") from None
        centre, far_left, left, right, far_right = heights
        near, wide = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
        kink = (far_left + far_right - 4 * (left + right) + 6 * centre) / step
        curving = abs(near - wide) + abs(left + right - 2 * centre) / step
        if kink.abs_lower() > (abs(near) * step + curving) / 2 ** (bits // 4):
            raise CannotEvaluate(NOT_SMOOTH)
        error = abs(near - wide) / 2 ** (bits // 4) + abs(kink)
        if not known_sign(near) or abs(near - wide) * 2 ** (bits // 3) > abs(near):
            error += abs(near - wide)
        return widened(near + (near - wide) / 3, error)
