"""Small random integers, and the exact values that are built from them."""

from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import Literal

from gpverify.numeric.decide import Exact
from gpverify.numeric.sampling.regions import RationalInterval, Region

Draw = Callable[[int], int]  # an integer from 0 up to, but without, the argument: at most 100
Style = Literal["generic", "positive", "wild", "low", "high", "near low", "near high"]

_ONE = Fraction(1)
_GRAIN = 97  # a prime, so that generic values are in no simple ratio


def seeded_draw(seed: int, index: int) -> Draw:
    """The draws of one random case."""
    return _draws_of(Random(f"{seed} {index}"))


def fixed_draw(index: int) -> Draw:
    """The draws that fill in the free values of a special point, whatever the seed."""
    return _draws_of(Random(index))


def _draws_of(source: Random) -> Draw:
    return lambda bound: int(source.random() * bound)  # the one method that Python keeps stable


def pick(region: Region, style: Style, draw: Draw, reach: int) -> Exact:
    """A value of a region that is not empty. `reach` is how far a large value goes."""
    parts = region.intervals
    if style == "positive":
        parts = (region & Region((RationalInterval(Fraction(0)),))).intervals or parts
    if style in ("low", "near low"):
        part = parts[0]
    elif style in ("high", "near high"):
        part = parts[-1]
    else:
        part = parts[draw(min(len(parts), 100))] if len(parts) > 1 else parts[0]
    if part.single is not None:
        return part.single
    if style in ("generic", "positive", "wild"):
        if region.integer:
            return _integer_inside(part, draw, reach, style == "wild")
        return _real_inside(part, draw, reach if style == "wild" else None)
    return _extreme(part, style, reach, region.integer)


def _size(x: Fraction) -> Fraction:
    return max(_ONE, abs(x))


def _extreme(part: RationalInterval, style: Style, reach: int, integer: bool) -> Fraction:
    """An end of the interval, a value just inside it, or one far out if it is infinite."""
    upward = style not in ("low", "near low")
    end, closed, other = (
        (part.high, part.has_high, part.low) if upward else (part.low, part.has_low, part.high)
    )
    outward = 1 if upward else -1
    if end is None:
        start = part.nearest(Fraction(0))
        return start + outward * reach * (1 if integer else _size(start))
    if closed and style in ("low", "high"):
        return end
    if integer:
        return end - outward
    return end - outward * (_ONE if other is None else min(_ONE, abs(end - other))) / reach


def _real_inside(part: RationalInterval, draw: Draw, reach: int | None) -> Fraction:
    """A value of moderate size, or with a `reach` one on a logarithmic scale."""
    share = Fraction(1 + draw(_GRAIN - 1), _GRAIN)
    decades = 0 if reach is None else len(str(reach)) - 1
    scale = Fraction(10) ** (draw(decades + 1) - draw(decades + 1)) if decades else Fraction(1)
    if part.low is not None and part.high is not None:
        step = (part.high - part.low) * share * min(scale, _ONE)
        return part.high - step if reach and draw(2) else part.low + step
    step = (share + draw(4)) * scale
    if part.low is not None:
        return part.low + step * (_size(part.low) if reach or part.low < 0 else 1)
    if part.high is not None:
        return part.high - step * (_size(part.high) if reach else 1)
    return -step if draw(2) else step


def _integer_inside(part: RationalInterval, draw: Draw, reach: int, wild: bool) -> Fraction:
    if not wild:
        step = 1 + draw(min(6, max(2, reach // 6)))
    else:
        span = max(2, reach >> draw(max(1, reach.bit_length() - 2)))
        step = span * (100 * draw(100) + draw(100)) // 10_000
    start = part.nearest(Fraction(0))
    if start == part.high or (start != part.low and draw(2)):
        step = -step
    if part.low is not None and part.high is not None and start + step not in part:
        return part.low + step % (part.high - part.low + 1)
    return part.nearest(start + step)
