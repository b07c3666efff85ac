"""Limits, by asymptotics."""

from contextlib import suppress
from dataclasses import replace
from functools import reduce
from math import copysign
from typing import cast

from flint import arb, fmpq

from gpverify.numeric.arithmetic.elementary import floor
from gpverify.numeric.arithmetic.reals import (
    HALF,
    NIL,
    UNIT,
    CannotEvaluate,
    Real,
    Undefined,
    ball,
    is_whole,
    is_zero,
    known_sign,
    sign,
)
from gpverify.numeric.calculus.asymptotics import behaviour as asymptotics
from gpverify.numeric.calculus.curves.curve import Curve, line
from gpverify.numeric.calculus.curves.from_terms import CurveBuilder
from gpverify.numeric.calculus.curves.operators import MAX_PERIOD, Cut, Periodic
from gpverify.numeric.calculus.curves.zeros import MAX_PIECES, OpenInterval
from gpverify.numeric.evaluation.compiler import compiled, infinity
from gpverify.numeric.evaluation.frames import Frame
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    ZERO,
    Apply,
    Integral,
    Limit,
    Sum,
    Symbol,
    Term,
    as_term,
)
from gpverify.syntax.traversal import replace_parts

WAYS: dict[str, tuple[fmpq, ...]] = {"both": (UNIT, -UNIT), "above": (UNIT,), "below": (-UNIT,)}
_FAR = 100  # where a tail is tried
_CONTINUOUS = ("add", "mul", "neg", "div", "pow", "sqrt", "exp", "log", "abs")


def limit(term: Limit, frame: Frame) -> Real:
    """A two-sided limit at the edge of the body's domain is taken from within."""
    try:
        return _by_asymptotics(term, frame)
    except CannotEvaluate:
        if any(isinstance(part, Integral | Sum) for part in term.body.walk()):
            with suppress(Undefined):  # such as 0·∞, of which the laws of limits say nothing
                return _by_parts(term, frame)
        raise


def _by_parts(term: Limit, frame: Frame) -> Real:
    """The limit of a continuous function of parts that each have one."""
    body = term.body
    if isinstance(body, Integral) and term.var.name not in body.body.free:
        lower, upper = (_end(bound, term, frame) for bound in (body.lower, body.upper))
        return compiled(replace(body, lower=lower, upper=upper))(frame)
    if not (isinstance(body, Apply) and body.op in _CONTINUOUS):
        raise Undefined("no law of limits applies")
    values = [limit(replace(term, body=arg), frame) for arg in body.args]
    if body.op in ("pow", "sqrt") and sign(values[0]) <= 0:
        raise Undefined("no law of limits applies")
    return frame.operations[body.op](*values)


def _end(bound: Term, term: Limit, frame: Frame) -> Term:
    """Where a bound ends up. A finite end must be neared from inside the range."""
    if term.var.name not in bound.free:
        return bound
    integral = cast(Integral, term.body)
    other = integral.lower if bound is integral.upper else integral.upper
    if infinity(term.to):
        end = substitute(bound, {term.var.name: term.to})
        if bound in (term.var, -term.var) and infinity(end) != infinity(other):
            return end
    elif bound == term.var and term.var.name not in other.free:
        inward = infinity(other) or sign(compiled(other - term.to)(frame))
        if any(way * int(copysign(1, inward)) > 0 for way in WAYS[term.side]):
            return term.to
    raise Undefined("no law of limits applies")


def _by_asymptotics(term: Limit, frame: Frame) -> Real:
    name, body = term.var.name, term.body
    if name not in body.free:
        return compiled(body)(frame)
    if end := infinity(term.to):
        sequence = _as_sequence(body, term.var)
        body = sequence or body
        if isinstance(body, Integral | Sum) and _is_partial(body, term):
            return _whole_range(body, term, frame)
        if sequence is not None:
            return _sequence_limit(sequence, name, 1 if end > 0 else -1, frame)
        to, ways = None, WAYS["above" if end > 0 else "below"]
    else:
        to, ways = compiled(term.to)(frame), WAYS[term.side]
    curves = []
    for way in ways:
        with suppress(Undefined):
            curves.append(approach(body, name, to, way, frame))
    if not curves:
        raise CannotEvaluate("the formula is not defined at all real values near its limit")
    if to is None and _keeps_waving(curves[0]):
        raise Undefined("it oscillates without end")
    return common([asymptotics.limit(curve, to is None, frame) for curve in curves], "limits")


def _keeps_waving(curve: Curve) -> bool:
    """Whether it varies and is made of waves, as cos(2πt) is. Each value then recurs for ever."""

    def is_made_of_waves(part: Curve) -> bool:
        if part.op in ("sin", "cos") and part.args[0].is_line:
            return True
        is_power = part.op == "pow" and is_whole(part.exponent) and part.exponent > 0
        is_continuous = is_power or part.op in ("add", "mul", "exp", "sin", "cos")
        return part.constant is not None or (
            is_continuous and all(map(is_made_of_waves, part.args))
        )

    if not is_made_of_waves(curve):
        return False
    return any(known_sign(curve.at(x) - curve.at(NIL)) for x in (fmpq(1, 7), fmpq(5, 11)))


def _as_sequence(body: Term, var: Symbol) -> Term | None:
    """The body with n for ⌊n⌋, if n occurs in no other way."""
    rounded = Apply("floor", (var,))
    if var.name in replace_parts(body, lambda part: ZERO if part == rounded else None).free:
        return None
    return replace_parts(body, lambda part: var if part == rounded else None)


def _sequence_limit(body: Term, name: str, way: int, frame: Frame) -> Real:
    """The common limit of the smooth strands into which a late part of the sequence falls."""
    start, period = 1, 1
    for _ in range(MAX_PIECES):
        lines = [line(fmpq(way * (start + n)), fmpq(way * period)) for n in range(period)]
        try:
            builders = [
                CurveBuilder(name, OpenInterval(-HALF, None), frame, index, NIL) for index in lines
            ]
            curves = [builder.curve(body) for builder in builders]
        except Cut as cut:
            start += period * (2 + max(int(floor(ball(x).mid())) for x in cut.points))
        except Periodic as found:
            period *= found.period
            if period > MAX_PERIOD:
                break
        except Undefined:
            break
        else:
            return common([asymptotics.limit(curve, True, frame) for curve in curves], "limits")
    raise CannotEvaluate("the late terms of the sequence cannot be followed")


def _is_partial(body: Integral | Sum, term: Limit) -> bool:
    """Whether the limit is the one that defines an improper integral or a series."""
    rest = [*body.scoped, body.lower if body.upper == term.var else body.upper]
    return term.var in body.outer and all(term.var.name not in part.free for part in rest)


def _whole_range(body: Integral | Sum, term: Limit, frame: Frame) -> Real:
    """The limit of a partial integral or sum. A tail tends to 0 only if it converges."""
    whole = cast(Integral | Sum, substitute(body, {term.var.name: term.to}))
    if infinity(whole.lower) == infinity(whole.upper):
        far = as_term(int(copysign(_FAR, infinity(term.to) or 1)))
        try:
            compiled(substitute(body, {term.var.name: far}))(frame)
        except Undefined:
            raise CannotEvaluate("a tail is not known to converge") from None
    return compiled(whole)(frame)


def approach(body: Term, name: str, to: Real | None, way: fmpq, frame: Frame) -> Curve:
    """The body at to + way·d for small d, or at way·d for large d if `to` is None."""
    if to is None:
        interval = OpenInterval(way, None) if way > 0 else OpenInterval(None, way)
    else:
        interval = OpenInterval(to, to + 1) if way > 0 else OpenInterval(to - 1, to)
    for _ in range(MAX_PIECES):
        try:
            return (
                CurveBuilder(name, interval, frame)
                .curve(body)
                .moved(NIL if to is None else to, way)
            )
        except Cut as cut:
            interval = interval.cut(cut.points)[0 if (way > 0) == (to is not None) else -1]
    raise CannotEvaluate("a function has too many pieces")


def common(sides: list[Real], what: str) -> Real:
    gaps = [side - sides[0] for side in sides[1:]]
    if any(map(known_sign, gaps)):
        raise Undefined(f"the {what} along two approaches differ")
    return sides[0] if all(map(is_zero, gaps)) else reduce(arb.union, map(ball, sides))
