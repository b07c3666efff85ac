"""The geometry of a plot of both sides of a step. The template draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from gpverify.numeric.evidence import Plot

LEFT, RIGHT, TOP, BOTTOM = 56, 388, 14, 196
Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """Maps values to pixels. On a log axis, `low` and `high` are exponents."""

    low: float
    high: float
    start: float
    end: float
    log: bool

    def __call__(self, value: float) -> float:
        along = (math.log10(value) if self.log else value) - self.low
        return round(self.start + along / (self.high - self.low) * (self.end - self.start), 1)

    def ticks(self, whole: bool = False) -> list[tuple[float, str]]:
        """A few round values, as pixels and labels."""
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        gap = next(unit * k for k in (1, 2, 5, 10, 20) if unit * k >= rough)
        if whole or self.log:
            gap = max(gap, 1)
        steps = range(math.ceil(self.low / gap), math.floor(self.high / gap) + 1)
        values = [10.0 ** (k * gap) if self.log else k * gap for k in steps]
        return [(self(value), f"{value:g}".replace("-", "−")) for value in values]


@dataclass(frozen=True)
class Chart:
    """Each side is a list of unbroken runs of points. `at` is the witness's place."""

    x: Axis
    y: Axis
    at: float
    lhs: list[list[Point]]
    rhs: list[list[Point]]


def chart(plot: Plot) -> Chart | None:
    """The plot in pixels, or None if it has nothing to draw."""
    heights = [y for y in (*plot.lhs, *plot.rhs) if y is not None and _drawable(y)]
    if not heights or not all(map(_drawable, (*plot.xs, plot.at))):
        return None
    x, y = _axis([*plot.xs, plot.at], LEFT, RIGHT), _axis(heights, BOTTOM, TOP)

    def runs(side: Sequence[float | None]) -> list[list[Point]]:
        points = [
            (x(across), y(up)) if up is not None and _drawable(up) else None
            for across, up in zip(plot.xs, side, strict=True)
        ]
        return [list(filter(None, run)) for drawn, run in groupby(points, bool) if drawn]

    return Chart(x, y, x(plot.at), runs(plot.lhs), runs(plot.rhs))


def _drawable(value: float) -> bool:
    return value == 0 or 1e-280 < abs(value) < 1e280


def _axis(values: Sequence[float], start: float, end: float) -> Axis:
    low, high = min(values), max(values)
    if log := low > 0 and high / low > 300:
        low, high = math.log10(low), math.log10(high)
    flat = high - low <= 1e-9 * abs(high)
    margin = (abs(high) or 1) / 2 if flat else (high - low) / 25
    return Axis(low - margin, high + margin, start, end, log)
