"""Both sides of a goal along a line through its witness, for a report to draw."""

from fractions import Fraction
from math import isfinite

from gpverify.claims.statements import Goal
from gpverify.numeric.decide import (
    SCOUT_DIGITS,
    evaluate,
)
from gpverify.numeric.evidence import Plot, Witness
from gpverify.numeric.replay import read_point
from gpverify.numeric.sampling.domain import Domain, separate
from gpverify.numeric.sampling.narrowing import approximate
from gpverify.numeric.sampling.point_text import label
from gpverify.numeric.sampling.sample import PointRequest, Sample, build_point, moved
from gpverify.numeric.sampling.unknowns import Unknown
from gpverify.syntax.terms import Compare

_PLOT_POINTS, _COSTLY_PLOT_POINTS = 48, 12
_PLOT_BUDGET = 50_000


def plot(goal: Goal, witness: Witness) -> Plot | None:
    """Both sides along the unknown that does most to the gap between them."""
    relation = goal.conclusion
    if not isinstance(relation, Compare):
        return None
    domain = Domain(separate(goal.hypotheses, relation)[0], relation)
    base = build_point(domain, PointRequest(read_point(goal, witness.values)), 0)
    if base is None:
        return None
    here = _sides(relation, base)
    unknowns = [u for u in base.values if u.free <= relation.free][:8]

    def along(unknown: Unknown, at: Fraction) -> tuple[float | None, float | None]:
        sample = build_point(domain, moved(base, unknown, at), 0, attempts=1)
        kept = sample and all(
            sample.values.get(u, v) == v for u, v in base.values.items() if u != unknown
        )
        if sample is None or not kept or sample.values.get(unknown) != at:
            return None, None
        return _sides(relation, sample)

    def interest(unknown: Unknown) -> tuple[bool, bool, bool]:
        line = _line(base, unknown, 3)
        gaps = [_gap(*along(unknown, at)) for at in line if at != base.values[unknown]]
        changes = any(gap is not None and gap != _gap(*here) for gap in gaps)
        return changes, not domain.region(unknown, base.values).integer, any(gaps)

    if not unknowns:
        return None
    unknown = max(unknowns, key=interest)
    line = _line(base, unknown, _COSTLY_PLOT_POINTS if domain.costly else _PLOT_POINTS)
    sides = [along(unknown, at) for at in line]
    xs = tuple(map(float, line))
    if len(set(xs)) < max(2, len(xs)) or not any(y is not None for pair in sides for y in pair):
        return None
    lhs, rhs = zip(*sides, strict=True)
    at = float(approximate(base.values[unknown]) or 0)
    return Plot(label(unknown), at, xs, lhs, rhs, domain.region(unknown, base.values).integer)


def _sides(relation: Compare, sample: Sample) -> tuple[float | None, float | None]:
    lhs, rhs = (
        float(evaluate(side, sample.point, SCOUT_DIGITS, _PLOT_BUDGET))
        for side in (relation.lhs, relation.rhs)
    )
    return lhs if isfinite(lhs) else None, rhs if isfinite(rhs) else None


def _gap(lhs: float | None, rhs: float | None) -> float | None:
    """The relative gap, to the few digits that rounding cannot touch."""
    if lhs is None or rhs is None:
        return None
    return round((lhs - rhs) / (abs(lhs) + abs(rhs) or 1), 9)


def _line(base: Sample, unknown: Unknown, count: int) -> list[Fraction]:
    """Evenly spaced values around the point's own, which is among them."""
    at = approximate(base.values[unknown])
    if at is None or abs(at) > 10**300:
        return []
    region = base.domain.region(unknown, base.values)
    width = max(abs(at), Fraction(8 if region.integer else 2))
    low, high = region.hull.nearest(at - width), region.hull.nearest(at + width)
    line = [low + (high - low) * step / count for step in range(count + 1)]
    line = [Fraction(round(x)) for x in line] if region.integer else line
    return sorted({x for x in line if x in region} | {at})
