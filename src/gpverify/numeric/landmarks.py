"""Places where a curve may change quickly, read from its structure."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import arb, fmpq

from gpverify.numeric.curves import Curve, Polynomial
from gpverify.numeric.reals import NoValue, Real, ball, known_sign, log_size, rational
from gpverify.numeric.roots import Interval, half_turns, polynomial_roots, zeros

_STEPS = ("erf", "erfc", "tanh", "atan", "cosh", "sinh")
_MAX_LOG_SIZE = 1e4


class Landmark(NamedTuple):
    """`width` is the scale of the change, if the structure tells it."""

    at: Real
    width: arb | None = None


def landmarks(curve: Curve, interval: Interval) -> list[Landmark]:
    found: dict[fmpq, Landmark] = {}
    for at, width in _find(curve, interval, in_sum=False):
        if interval.holds(at) and log_size(ball(at)) < _MAX_LOG_SIZE:
            exact = at if type(at) is fmpq else rational(ball(at))
            known = found.get(exact, Landmark(exact)).width
            if known is None or (width is not None and width < known):
                found[exact] = Landmark(exact, width)
    return list(found.values())


def _find(curve: Curve, interval: Interval, in_sum: bool) -> Iterator[Landmark]:
    for arg in curve.args:
        yield from _find(arg, interval, in_sum or curve.op == "add")
    with suppress(NoValue):
        yield from _own(curve, interval, in_sum)


def _own(curve: Curve, interval: Interval, in_sum: bool) -> Iterator[Landmark]:
    if curve.op in ("poly", "add", "mul", "opaque"):
        return
    inner = curve.args[-1]
    if curve.op in ("sin", "cos"):
        turns = half_turns(inner, interval)
        for n in range(2 * turns.start, 2 * turns.stop):
            yield Landmark((arb.pi() * n / 2 - inner.data[0]) / inner.data[1])
    elif inner.is_line:
        if curve.op in _STEPS or (curve.op == "exp" and in_sum):
            yield Landmark(-inner.data[0] / inner.data[1], abs(1 / ball(inner.data[1])))
    elif inner.polynomial is not None:
        yield from _turning_points(inner.polynomial, absolute=curve.op in ("exp", *_STEPS))
    elif curve.op == "pow" or curve.op in _STEPS:
        yield from map(Landmark, zeros(inner, interval) or [])


def _turning_points(p: Polynomial, absolute: bool) -> Iterator[Landmark]:
    """Each with the distance over which the polynomial changes by 1, or else by its own size."""
    whole = Curve("poly", (), p)
    slope = [n * rational(ball(c)) if type(c) is not fmpq else n * c for n, c in enumerate(p)][1:]
    for at in polynomial_roots(slope or [fmpq(1)]):
        local = whole.moved(at, fmpq(1)).data
        size = arb(1) if absolute else abs(ball(local[0]))
        widths = [
            (size / abs(ball(c))).root(n).mid()
            for n, c in enumerate(local)
            if n > 1 and known_sign(c)
        ]
        yield Landmark(at, min(widths) if widths and size > 0 else None)


def bumps(curve: Curve) -> Iterator[Curve]:
    """The summands that may rise to a narrow peak of their own."""
    for node in curve.nodes:
        if node.op == "add":
            yield from (part for part in node.args if any(map(_is_steep, part.nodes)))


def _is_steep(node: Curve) -> bool:
    if node.op == "pow":
        return not abs(ball(node.data)) < 8
    return node.op in ("exp", "gamma", "besseli", "besselk", "cosh")
