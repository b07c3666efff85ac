"""A search for mass that a quadrature has stepped over, made before its value refutes a step.

A narrow peak lies at a zero or a turning point of some part of the formula, and the innermost
such part varies slowly enough to be seen. So each part is searched, from the inside out, at the
places that the quadrature used and at those that its own parts have led to.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from flint import arb, ctx

from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    CannotEvaluate,
    NoValue,
    Real,
    known_sign,
    tolerance,
)
from gpverify.numeric.calculus.curves.curve import Curve, Function, constant
from gpverify.numeric.calculus.curves.zeros import OpenInterval
from gpverify.numeric.calculus.quadrature.change_of_variable import ChangeOfVariable
from gpverify.numeric.calculus.quadrature.peaks import MassSurvey
from gpverify.numeric.evaluation.frames import Frame

Sample = tuple[arb, arb]  # a value of u, and a part's value there

_OUTWARD = [n / 4 for n in range(1, 120)] + [30 * 1.1**n for n in range(24)]
_GRID = sorted([0.0, *_OUTWARD, *[-u for u in _OUTWARD]])  # beyond the quadrature's range
_BITS_A_STRIDE = 100  # a finer quadrature has more places than it takes to see a peak
_MOST_STEPS, _TRAIL = 300, 8  # of a refinement, and between those that outer parts get to see
_NEIGHBOURS, _ABRUPT = 3, 16  # a part varies this much more in one step than in those beside it
_WAVES = ("sin", "cos")
_PLAIN = ("add", "mul", *_WAVES)
_MISSED = "an integrand or a series may have a narrow peak that was not located"


def require_all_mass(integrand: ChangeOfVariable, mass: MassSurvey, used: Sequence[float]) -> None:
    """Refuse a quadrature at the places `used`. With none, each term in its range was added."""
    negligible = (mass.top * arb(tolerance()).exp()).max(mass.tails)
    inside = sorted(used)[:: max(2, ctx.prec // _BITS_A_STRIDE)]
    outside = [u for u in _GRID if not mass.low <= u <= mass.high]
    search = _Search(integrand, [*outside, mass.low, *inside, mass.high], mass.low, mass.high)
    doubtful = [u for u in search.abrupt() if used or not search.is_inside(u)]
    if not integrand.opaque:
        doubtful += [u for u in search.followed(integrand.curve) if not search.is_inside(u)]
    search.require_negligible(doubtful, negligible)


def require_calm(curve: Curve, start: Real, frame: Frame) -> None:
    """Refuse a curve that changes abruptly past `start`, where it is only extrapolated."""
    integrand = ChangeOfVariable(curve, OpenInterval(NIL, None), frame)
    search = _Search(integrand, _GRID, integrand.place(start), _GRID[-1])
    search.require_negligible(filter(search.is_inside, search.abrupt()), arb(0))


class _Search:
    def __init__(
        self, integrand: ChangeOfVariable, places: Iterable[float], low: float, high: float
    ) -> None:
        self._integrand, self._low, self._high = integrand, low, high
        self._places = [arb(u) for u in sorted(set(places))]
        self._stretch = integrand.of(constant(UNIT)).fast
        nodes = integrand.curve.nodes
        # Only under another function can a wave be pressed into narrow peaks.
        self._pressed = {x for node in nodes if node.op not in _PLAIN for x in node.nodes}
        self._samples: dict[Curve, list[Sample]] = {}
        self._found: dict[Curve, list[arb]] = {}

    def is_inside(self, u: arb) -> bool:
        return bool(self._low <= u <= self._high)

    def require_negligible(self, places: Iterable[arb], negligible: arb) -> None:
        for u in places:
            if abs(self._integrand(u, 0, arb.pos_inf())) > negligible:
                raise CannotEvaluate(_MISSED)

    def abrupt(self) -> Iterator[arb]:
        """The places in each step over which some part jumps or has a spike."""
        self.followed(self._integrand.curve)
        for samples in self._samples.values():
            steps: list[list[Sample]] = [[] for _ in range(len(self._places) + 1)]
            for sample in samples:
                steps[bisect(self._places, sample[0])].append(sample)
            steps = [[*step, after[0]] for step, after in pairwise(filter(None, steps))]
            spans = [_span(step) for step in steps]
            for n in range(1, len(steps) - 1):
                beside = spans[max(0, n - _NEIGHBOURS) : n] + spans[n + 1 : n + 1 + _NEIGHBOURS]
                if all(spans[n] > _ABRUPT * span for span in beside):
                    yield from (u for u, _ in steps[n])

    def followed(self, part: Curve) -> list[arb]:
        """The places on the way to the zeros and turning points of a part and of those in it."""
        if part not in self._found:
            found = {u.man_exp(): u for arg in part.args for u in self.followed(arg)}
            if part.constant is None and not part.has_opaque_part:
                found |= {u.man_exp(): u for u in self._follow(part, list(found.values()))}
            self._found[part] = list(found.values())
        return self._found[part]

    def _follow(self, part: Curve, known: list[arb]) -> list[arb]:
        view = self._integrand.of(part)

        def value(u: arb) -> arb:
            view.frame.spend(view.cost)
            try:
                return view.fast(u) / self._stretch(u)
            except NoValue:
                return arb.nan()

        places = sorted([*self._places, *known])
        if any(node.op in _WAVES for node in part.nodes):
            if part not in self._pressed:
                return []
            places = list(filter(self.is_inside, places))  # the grid is too coarse for a wave
        samples = [(u, y) for u in places if (y := value(u)).is_finite()]
        new = list(_turning_points(value, samples))
        new += _zeros(value, _in_order(samples + new))
        self._samples[part] = _in_order(samples + new)
        return [u for u, _ in new]


def _in_order(samples: list[Sample]) -> list[Sample]:
    return sorted(samples, key=lambda sample: sample[0])


def _span(samples: list[Sample]) -> arb:
    values = [y for _, y in samples]
    return max(values, key=arb.mid) - min(values, key=arb.mid)


def _zeros(value: Function, samples: list[Sample]) -> Iterator[Sample]:
    """Samples that close in on each change of sign."""
    signed = [(u, side) for u, y in samples if (side := known_sign(y))]
    for (low, before), (high, after) in pairwise(signed):
        for step in range(1, 1 + _MOST_STEPS * (before != after)):
            u = ((low + high) / 2).mid()
            if not (y := value(u)).is_finite():
                break
            side = known_sign(y)
            is_last = not side or u in (low, high)
            if is_last or step % _TRAIL == 0:
                yield u, y
            if is_last:
                break
            low, high = (u, high) if side == before else (low, u)


def _turning_points(value: Function, samples: list[Sample]) -> Iterator[Sample]:
    """Samples that close in on each one that is higher, or lower, than both of its neighbours."""
    distinct = samples[:1]
    for sample in samples[1:]:
        if not sample[1].overlaps(distinct[-1][1]):
            distinct.append(sample)
    for before, best, after in zip(distinct, distinct[1:], distinct[2:], strict=False):
        way = 1 if best[1] > before[1] else -1
        if not way * best[1] > way * after[1]:
            continue
        low, high = before[0], after[0]
        for step in range(1, _MOST_STEPS):
            u = ((best[0] + (high if high - best[0] > best[0] - low else low)) / 2).mid()
            if (y := value(u)).overlaps(best[1]):
                break
            if way * y > way * best[1]:
                low, high = (best[0], high) if u > best[0] else (low, best[0])
                best = u, y
            else:
                low, high = (low, u) if u > best[0] else (u, high)
            if step % _TRAIL == 0:
                yield u, y
        yield best
