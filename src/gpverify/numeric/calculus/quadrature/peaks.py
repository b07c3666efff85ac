"""Where the mass of an integrand lies: its peaks, and the range beyond which it is negligible.

Heights are logarithms, so a distant bump shows from afar.
"""

from dataclasses import dataclass
from math import inf, log
from typing import NamedTuple

from flint import arb, ctx

from gpverify.numeric.arithmetic.reals import CannotEvaluate, Imprecise, tolerance
from gpverify.numeric.calculus.quadrature.change_of_variable import ROUNDING, ChangeOfVariable
from gpverify.numeric.calculus.quadrature.landmarks import Landmark, bumps

_GRID = [2.0**n for n in range(9)]
_PLUNGE = 1e4  # a fall toward infinity, past which only landmarks are tried
_FARTHEST = 1e90
_PART_REACH = 2e3  # how far a summand that does not fall is followed
_RUNAWAY = 1e3  # a height at the end of a scan that shows growth without a peak
_GOLDEN = 0.381966
_BITS = 8  # of a height's value
_HEIGHT_BITS = 40  # that the logarithm must keep after its point
_MARGIN = 6.0  # how far below the tolerance a negligible height is
_WORST_TAIL = -25.0  # the height, below the top, at which a tail that cannot be followed may end
_PLATEAU_FALL = 7.0  # the distance in which exp(-e^u) falls from level to negligible
_EXACT = arb(0)


class Feature(NamedTuple):
    u: float
    width: float


@dataclass(frozen=True)
class MassSurvey:
    """The highest peak, all features that matter, and the range beyond which `tails` is left."""

    peak: Feature
    top: arb
    features: list[Feature]
    low: float
    high: float
    tails: arb
    plateau_ends: tuple[float | None, float | None]  # where a plateau ends abruptly, on each side


class _Heights:
    """ln of the integrand's size at the places tried. A place without a value is left out."""

    def __init__(self, integrand: ChangeOfVariable) -> None:
        self.integrand = integrand
        self.seen: dict[float, arb] = {}
        self.vague: set[float] = set()  # where the height is only an upper bound

    def __call__(self, u: float) -> arb | None:
        if u not in self.seen:
            value = self.integrand(arb(u), _BITS, _EXACT)
            if not value.is_finite():
                return None
            if value.rel_accuracy_bits() < _BITS:
                self.vague.add(u)
            self.seen[u] = arb.neg_inf() if value.is_zero() else value.abs_upper().log().mid()
        return self.seen[u]

    def drop(self, top: arb, u: float) -> float:
        height = self(u)
        return inf if height is None or not height.is_finite() else float(top - height)

    def scan(self, extra: list[float], depth: float, farthest: float = _FARTHEST) -> bool:
        for u in (0.0, *extra):
            self(u)
        for side in (-1, 1):
            endless = self.integrand.whole_line or (side > 0 and self.integrand.width is None)
            for u in _GRID[: 6 if self.integrand.opaque else None]:
                inner, outer = self(side * (u // 2)), self(side * u)
                if endless and inner is not None and outer is not None and inner - outer > _PLUNGE:
                    break
        if len(self.seen) < 2:
            raise Imprecise("a function cannot be computed in its range")
        return self.follow(-1, depth, farthest) & self.follow(1, depth, farthest)

    def follow(self, side: int, depth: float, farthest: float) -> bool:
        """Go outward until the rest is negligible. False if that is not so within reach."""
        previous, u = sorted(self.seen)[::side][-2:]
        while 0 < u * side < farthest:
            slower = log(u / previous) if previous * side > 0 else 0  # the fall of 1/u
            falling = not self.seen[u].is_finite() or self.drop(self.seen[previous], u) > slower
            negligible = self.drop(max(self.seen.values()), u) > depth + log(1 + abs(u))
            if negligible and (falling or (u in self.vague and self.best() not in self.vague)):
                return True
            previous, u = u, u * (2 if abs(u) < 1e4 else 16 if abs(u) < 1e9 else 1e4)
            if self(u) is None:
                return True
        return u * side <= 0 or u in self.vague

    def best(self) -> float:
        return max(self.seen, key=self.seen.__getitem__)

    def require_clear_top(self) -> None:
        """Refuse a highest place that is blurred, or beyond which nothing could be computed."""
        places = sorted(self.seen)
        best = self.best()
        cut_off = best in (places[0], places[-1]) and abs(best) < _PART_REACH
        if self.integrand.opaque or not self.seen[best].is_finite():
            return
        if self.seen[best] > _RUNAWAY and best in (places[0], places[-1]):
            return
        rounded = not abs(self.seen[best]) < 2 ** (ctx.prec - _HEIGHT_BITS)
        if (best in self.vague or cut_off or rounded) and not self.integrand.seems_nil:
            raise Imprecise("the peak of a function cannot be computed")

    def peaks(self) -> list[Feature]:
        places = sorted(self.seen)
        heights = [self.seen[u] for u in places]
        return [
            self.climb(*places[i - 1 : i + 2])
            for i in range(1, len(places) - 1)
            if heights[i] > heights[i - 1] and heights[i] >= heights[i + 1]
        ]

    def climb(self, left: float, best: float, right: float) -> Feature:
        """Golden-section search, until the bracket is no wider than the peak."""
        while True:
            top = self.seen[best]
            if best in self.vague and abs(top) < ROUNDING:
                return Feature(best, 1.0)  # rounding errors have no peak to find
            falls = self.drop(top, left), self.drop(top, right)
            balanced = max(right - best, best - left) < 8 * min(right - best, best - left)
            if max(falls) < 2 and (balanced or max(falls) < 0.1):
                curvature = falls[0] / (best - left) + falls[1] / (right - best)
                return Feature(best, (2 * (right - left) / (curvature + 1e-300)) ** 0.5)
            u = best + _GOLDEN * (right - best if right - best > best - left else left - best)
            if u in (left, best, right):
                raise CannotEvaluate("a peak is too narrow to locate")
            if self.drop(top, u) < 0:
                left, best, right = (best, u, right) if u > best else (left, u, best)
            else:
                left, right = (left, u) if u > best else (u, right)

    def edge(self, top: arb, peak: Feature, side: int, depth: float) -> tuple[float, float]:
        """Where the mass ends on one side, and how far below the top the rest of it is."""

        def fall(u: float) -> float:
            return self.drop(top, u) - log(1 + abs(u - peak.u))

        places = sorted(self.seen)[::side]
        inner = [u for u in places if fall(u) < depth][-1]
        outer = next((u for u in places if (u - inner) * side > 0), peak.u + 2 * (inner - peak.u))
        for _ in range(40):
            near, far = abs(inner - peak.u) + peak.width, abs(outer - peak.u) + peak.width
            if far < near * (1.1 if outer in self.seen else 1.01):
                break
            u = peak.u + side * ((near * far) ** 0.5 - peak.width)
            inner, outer = (u, outer) if fall(u) < depth else (inner, u)
        end = outer if outer in self.seen else inner
        return end, fall(end)


def survey(integrand: ChangeOfVariable, marks: list[Landmark]) -> MassSurvey:
    depth = _MARGIN - tolerance()
    features, extra = [], []
    for at, width in marks:
        extra.append(u := integrand.place(at))
        if width is not None:
            features.append(Feature(u, min(1.0, float(width / integrand.stretch(u)))))
    extra += [u + side * width for u, width in features for side in (-1, 1)]
    for bump in bumps(integrand.curve):
        part = _Heights(integrand.of(bump))
        if not part.integrand.opaque:
            part.scan(extra, 0, _PART_REACH)
            features += [Feature(u, min(1.0, width)) for u, width in part.peaks()]
            part.require_clear_top()
    heights = _Heights(integrand)
    decays = heights.scan([*extra, *[u for u, _ in features]], depth)
    if not decays or not (peaks := heights.peaks()):
        raise CannotEvaluate("a function shows no sign of decay")
    heights.require_clear_top()
    peak = max(peaks, key=lambda feature: heights.seen[feature.u])
    top, peak = heights.seen[peak.u], Feature(peak.u, min(1.0, peak.width))
    (low, left), (high, right) = (heights.edge(top, peak, side, depth) for side in (-1, 1))
    if min(left, right) < -_WORST_TAIL:
        raise CannotEvaluate("a tail decays too slowly, or cannot be computed")
    features = [
        Feature(u, min(width, 1 + abs(u - peak.u) + 8 * (u == peak.u)))
        for u, width in features + peaks
        if min(
            heights.drop(top, u + step * width) for step in (0, -1, 1)[: 1 if u == peak.u else 3]
        )
        < depth
    ]
    before, after = (
        u if (u - peak.u) * side > 1 and heights.drop(top, u) < 2 else None
        for side, u in ((-1, low + _PLATEAU_FALL), (1, high - _PLATEAU_FALL))
    )
    size = top.exp().mid()
    tails = size * arb(-min(left, right, 2 * depth)).exp()
    return MassSurvey(peak, size, features, low, high, tails, (before, after))
