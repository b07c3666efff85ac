"""Unions of intervals: the values that one unknown may take."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

from gpverify.numeric.decide import Exact
from gpverify.syntax.nodes import remembered
from gpverify.syntax.terms import Term


@dataclass(frozen=True)
class RationalInterval:
    """An end that is None is infinite. A single irrational point is `exact`, and near `low`."""

    low: Fraction | None = None
    high: Fraction | None = None
    has_low: bool = False
    has_high: bool = False
    exact: Term | None = None

    @staticmethod
    def point(at: Fraction, exact: Term | None = None) -> RationalInterval:
        return RationalInterval(at, at, True, True, exact)

    def __contains__(self, x: Fraction) -> bool:
        above = self.low is None or x > self.low or (self.has_low and x == self.low)
        return above and (self.high is None or x < self.high or (self.has_high and x == self.high))

    def __and__(self, other: RationalInterval) -> RationalInterval:
        lows = [(i.low, not i.has_low) for i in (self, other) if i.low is not None]
        highs = [(i.high, i.has_high) for i in (self, other) if i.high is not None]
        low, open_low = max(lows) if lows else (None, True)
        high, has_high = min(highs) if highs else (None, False)
        return RationalInterval(low, high, not open_low, has_high, self.exact or other.exact)

    @property
    def empty(self) -> bool:
        if self.low is None or self.high is None or self.low < self.high:
            return False
        return self.low > self.high or not (self.has_low and self.has_high)

    @property
    def single(self) -> Exact | None:
        """The only value, if there is just one."""
        return (self.exact or self.low) if self.low == self.high else None

    def whole(self) -> RationalInterval:
        """The smallest closed interval that holds the same integers."""
        low = high = None
        if self.low is not None:
            low = Fraction(ceil(self.low) if self.has_low else floor(self.low) + 1)
        if self.high is not None:
            high = Fraction(floor(self.high) if self.has_high else ceil(self.high) - 1)
        return RationalInterval(low, high, low is not None, high is not None)

    def nearest(self, x: Fraction) -> Fraction:
        """The point of the closure that is nearest to `x`."""
        if self.low is not None and x < self.low:
            return self.low
        return self.high if self.high is not None and x > self.high else x


@dataclass(frozen=True)
class Region:
    """Intervals in rising order. If `integer`, only their integers belong."""

    intervals: tuple[RationalInterval, ...] = (RationalInterval(),)
    integer: bool = False

    def __contains__(self, x: Fraction) -> bool:
        return (x.denominator == 1 or not self.integer) and any(
            x in interval and interval.exact is None for interval in self.intervals
        )

    def __and__(self, other: Region) -> Region:
        if other is ANYTHING:
            return self
        integer = self.integer or other.integer
        parts = [a & b for a in self.intervals for b in other.intervals]
        if integer:
            parts = [part.whole() for part in parts if not part.empty]
        return Region(tuple(part for part in parts if not part.empty), integer)

    def __or__(self, other: Region) -> Region:
        if not (self.intervals and other.intervals):
            return self if self.intervals else other
        parts = dict.fromkeys(self.intervals + other.intervals)
        rising = sorted(parts, key=lambda part: (part.low is not None, part.low or 0))
        return Region(tuple(rising), self.integer and other.integer)

    @remembered
    def hull(self) -> RationalInterval:
        """The smallest interval around the region, which must not be empty."""
        first = self.intervals[0]
        last = max(self.intervals, key=lambda i: (i.high is None, i.high or 0, i.has_high))
        has_low = any(i.has_low and i.low == first.low for i in self.intervals)
        return RationalInterval(first.low, last.high, has_low, last.has_high)

    @property
    def size(self) -> int | None:
        """At most how many values there are, or None for infinitely many."""
        total = 0
        for part in self.intervals:
            if part.low is None or part.high is None or (part.low < part.high and not self.integer):
                return None
            total += int(part.high - part.low) + 1
        return total

    @property
    def countable(self) -> bool:
        return self.integer or self.size is not None

    def members(self, most: int) -> Iterator[Exact]:
        """Up to `most` values of each interval of a countable region, small ones first."""
        for part in self.intervals:
            if part.single is not None:
                yield part.single
                continue
            start = part.nearest(Fraction(0))
            around = (start + sign * step for step in range(most) for sign in (1, -1))
            yield from list(dict.fromkeys(x for x in around if x in part))[:most]


ANYTHING, NOTHING, INTEGERS = Region(), Region(()), Region(integer=True)
