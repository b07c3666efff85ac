"""Places where a curve may change quickly, read from its structure."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import NamedTuple

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.functions import having
from gpverify.numeric.arithmetic.reals import NoValue, Real, ball, known_sign, rational
from gpverify.numeric.arithmetic.records import Trait
from gpverify.numeric.calculus.curves.curve import Curve, Polynomial, add, constant, split_constant
from gpverify.numeric.calculus.curves.zeros import (
    OpenInterval,
    apparent_zeros,
    half_turns,
    polynomial_roots,
    zeros,
)

_STEPS, _STEEP = having(Trait.STEP), having(Trait.STEEP)
_MILD_GAIN = 100  # the peaks of exp(100·cos x) are still wide enough for quadrature to notice


class Landmark(NamedTuple):
    """`width` is the scale of the change, if the structure tells it."""

    at: Real
    width: arb | None = None


def landmarks(curve: Curve, interval: OpenInterval) -> list[Landmark]:
    """Raises `CannotEvaluate` if a wave makes narrow peaks that cannot all be marked."""
    cuts = [at for angle in _sharpened_waves(curve) for at in _turns(angle, interval, 1)]
    marks = [mark for part in interval.cut(cuts) for mark in _find(curve, part, in_sum=False)]
    found: dict[fmpq, Landmark] = {}
    for at, width in marks:
        if interval.holds(at):
            exact = at if type(at) is fmpq else rational(ball(at))
            known = found.get(exact, Landmark(exact)).width
            if known is None or (width is not None and width < known):
                found[exact] = Landmark(exact, width)
    return list(found.values())


def _sharpened_waves(curve: Curve, gain: float = 0) -> Iterator[Curve]:
    """The angles of the waves that are pressed into narrow peaks, as in exp(10^12·(cos x - 1)).

    `gain` is roughly how much the steep functions around the curve magnify it, and 0 without any.
    """
    if _is_wave(curve) and gain > _MILD_GAIN:
        yield curve.args[0]
    if _is_steep(curve) or curve.op in _STEPS:
        gain = max(gain, 1)
    if gain and curve.op == "pow":
        gain *= max(1, float(abs(ball(curve.exponent))))
    for factor in curve.args if gain and curve.op == "mul" else ():
        if factor.constant is not None:
            gain *= max(1, float(abs(ball(factor.constant))))
        elif not any(map(_is_wave, factor.nodes)):
            gain = inf
    for arg in curve.args:
        yield from _sharpened_waves(arg, gain)


def _turns(angle: Curve, interval: OpenInterval, parts: int) -> Iterator[Real]:
    """Where the angle is a multiple of π/parts, in the interval and a little beyond."""
    turns = half_turns(angle, interval)
    for n in range(parts * turns.start, parts * turns.stop):
        yield (arb.pi() * n / parts - angle.coefficients[0]) / angle.coefficients[1]


def _is_wave(node: Curve) -> bool:
    return node.op in ("sin", "cos")


def _find(curve: Curve, interval: OpenInterval, in_sum: bool) -> Iterator[Landmark]:
    for arg in curve.args:
        yield from _find(arg, interval, in_sum or curve.op == "add")
    with suppress(NoValue):
        yield from _own(curve, interval, in_sum)


def _own(curve: Curve, interval: OpenInterval, in_sum: bool) -> Iterator[Landmark]:
    if curve.op in ("poly", "mul", "opaque"):
        return
    inner = curve.args[0 if curve.op == "betainc" else -1]
    parameters = [ball(arg.constant) for arg in curve.args if arg.constant is not None]
    if curve.op == "add":
        if parameters and curve.polynomial is None:  # where the rest overtakes the constant
            yield from _crossings(add(*curve.args[:-1]), parameters[0], interval)
    elif _is_wave(curve):
        yield from map(Landmark, _turns(inner, interval, 2))
    elif curve.op in ("lowergamma", "uppergamma") and parameters and parameters[0] > 1:
        yield from _crossings(inner, parameters[0], interval, parameters[0].sqrt())
    elif curve.op == "betainc" and len(parameters) == 2:
        a, b = parameters
        yield from _crossings(inner, a / (a + b), interval, (a * b / (a + b) ** 3).sqrt())
    else:
        yield from _from_argument(curve, inner, interval, in_sum)


def _from_argument(
    curve: Curve, inner: Curve, interval: OpenInterval, in_sum: bool
) -> Iterator[Landmark]:
    """Where the argument of a function or power is 0, turns, or has the size 1."""
    if inner.is_line:
        if curve.op in _STEPS or (curve.op == "exp" and in_sum):
            yield Landmark(
                -inner.coefficients[0] / inner.coefficients[1], abs(1 / ball(inner.coefficients[1]))
            )
    elif inner.polynomial is not None:
        yield from _turning_points(inner.polynomial, absolute=curve.op in ("exp", *_STEPS))
    elif curve.op == "pow":
        yield from map(Landmark, zeros(inner, interval) or [])
    elif curve.op in ("exp", *_STEPS):
        for part in inner.args if inner.op == "add" and curve.op == "exp" else [inner]:
            if part.polynomial is None and (
                curve.op != "exp" or split_constant(part)[1].op != "log"
            ):
                yield from _crossings(part, arb(1), interval)


def _crossings(
    curve: Curve, level: arb, interval: OpenInterval, change: arb | None = None
) -> Iterator[Landmark]:
    """Where the curve is ±level, with the distance over which it changes by that or `change`."""
    for target in (level, -level):
        for at in apparent_zeros(add(curve, constant(target)), interval):
            x = ball(at)
            step = (abs(x) + x.contains(0)) / 2 ** (ctx.prec // 2)
            width = abs(
                (level if change is None else change) * step / (ball(curve.at(x + step)) + target)
            )
            yield Landmark(at, width.mid() if width.rel_accuracy_bits() > 2 else None)


def _turning_points(p: Polynomial, absolute: bool) -> Iterator[Landmark]:
    """Each with the distance over which the polynomial changes by 1, or else by its own size."""
    whole = Curve("poly", (), p)
    exact = [c if type(c) is fmpq else rational(ball(c)) for c in p]
    slope: Polynomial = [n * c for n, c in enumerate(exact) if n]
    for at in polynomial_roots(slope or [fmpq(1)]):
        local = whole.moved(at, fmpq(1)).coefficients
        size = arb(1) if absolute else abs(ball(local[0]))
        widths = [
            (size / abs(ball(c))).root(n).mid()
            for n, c in enumerate(local)
            if n > 1 and known_sign(c)
        ]
        yield Landmark(at, min(widths) if widths and size > 0 else None)


def bumps(curve: Curve) -> Iterator[Curve]:
    """The summands and alternatives that may rise to a narrow peak of their own."""
    for node in curve.nodes:
        if node.op in ("add", "min", "max"):
            yield from (part for part in node.args if any(map(_is_steep, part.nodes)))


def _is_steep(node: Curve) -> bool:
    if node.op == "pow":
        return not abs(ball(node.exponent)) < 8
    return node.op in _STEEP
