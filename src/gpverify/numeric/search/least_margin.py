"""The search for the point at which an inequality holds by the least margin."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from gpverify.numeric.decide import SCOUT_DIGITS, Exact, evaluate
from gpverify.numeric.sampling.sample import PointRequest, Sample, ValueRequest, build_point
from gpverify.numeric.sampling.unknowns import Unknown
from gpverify.syntax.operators import exp, log, sqrt
from gpverify.syntax.terms import PI, Compare, Number, Term

_BUDGET = 40_000  # in the evaluator's operations, for each start
_OVERHEAD = 200
_MOST_UNKNOWNS = 6
_Vector = tuple[float, ...]
# Functions that take a simple irrational to a fraction, each with its inverse.
_FORMS: tuple[tuple[Callable[[float], float], Callable[[Term], Term]], ...] = (
    (float, abs),
    (math.log, exp),
    (lambda x: x * x, sqrt),
    (math.exp, log),
    (lambda x: x / math.pi, lambda turns: turns * PI),
)


def least_margin_requests(relation: Compare, samples: list[Sample]) -> Iterator[PointRequest]:
    """Points near the least margin, found from the best sample and from an ordinary one."""
    ranking = _Descent(relation)
    ranked = [(ranking.slack(sample), sample) for sample in samples if ranking.budget > 0]
    for start in dict.fromkeys([min(ranked, key=lambda pair: pair[0])[1], samples[0]]):
        best = _Descent(relation).run(start)
        for most in (1, 10, 100, 10**4, 10**12):
            yield PointRequest(
                {
                    u: x.limit_denominator(most) if isinstance(x, Fraction) else x
                    for u, x in best.values.items()
                }
            )
        if (closed := {u: _closed_form(x) for u, x in best.values.items()}) != best.values:
            yield PointRequest(closed)


def _closed_form(x: Exact) -> Exact:
    """A simple irrational such as 1/e, √2 or ln 3 that x is very near, or else x."""
    if not isinstance(x, Fraction) or not 1e-3 < abs(x) < 100:
        return x
    for image, inverse in _FORMS:
        y = image(abs(float(x)))
        simple = Fraction(y).limit_denominator(12)
        if abs(y - simple) < 1e-5 and abs(simple) < 100:
            form = inverse(Number(simple))
            return x if image is float else form if x > 0 else -form
    return x


class _Descent:
    def __init__(self, relation: Compare) -> None:
        self._relation = relation
        self.budget = _BUDGET

    def slack(self, sample: Sample) -> float:
        """By how much the relation holds, relative to the size of its sides."""
        op = self._relation.op
        sides = [
            evaluate(side, sample.point, SCOUT_DIGITS, _BUDGET)
            for side in (self._relation.lhs, self._relation.rhs)
        ]
        self.budget -= sum(side.cost for side in sides)
        if sides[0].ball is None or sides[1].ball is None:
            return math.inf
        lhs, rhs = sides[0].ball.mid(), sides[1].ball.mid()
        gap = abs(lhs - rhs) if op == "!=" else lhs - rhs if ">" in op else rhs - lhs
        size = abs(lhs) + abs(rhs)
        return float(gap / (size if lhs * rhs > 0 else 1 + size))

    def run(self, start: Sample) -> Sample:
        domain = start.domain
        moving = {
            unknown: float(value)
            for unknown, value in start.values.items()
            if isinstance(value, Fraction)
            and unknown not in domain.lengths
            and abs(value) < 10**100
        }
        unknowns = list(moving)[:_MOST_UNKNOWNS]
        whole = [domain.region(unknown, start.values).integer for unknown in unknowns]
        best, least = start, self.slack(start)

        def slack_at(vector: _Vector) -> float:
            nonlocal best, least
            self.budget -= _OVERHEAD
            if max(map(abs, vector)) > 1e200:
                return math.inf
            values = [
                Fraction(round(x) if rounded else x)
                for x, rounded in zip(vector, whole, strict=True)
            ]
            wanted_values: dict[Unknown, ValueRequest] = {
                **start.values,
                **dict(zip(unknowns, values, strict=True)),
            }
            sample = build_point(domain, PointRequest(wanted_values), 0, attempts=1)
            if sample is None or [sample.read(unknown) for unknown in unknowns] != values:
                return math.inf
            if (slack := self.slack(sample)) < least:
                best, least = sample, slack
            return slack

        if unknowns:
            origin = tuple(moving[unknown] for unknown in unknowns)
            for _ in _nelder_mead(slack_at, origin):
                if self.budget <= 0 or least < 0:
                    break
        return best


def _nelder_mead(function: Callable[[_Vector], float], origin: _Vector) -> Iterator[None]:
    """Move a simplex downhill, and pause after each move."""

    def along(base: _Vector, toward: _Vector, share: float) -> tuple[float, _Vector]:
        vector = tuple(x + share * (y - x) for x, y in zip(base, toward, strict=True))
        return function(vector), vector

    corners = [
        (*origin[:at], x + max(abs(x) / 2, 0.6), *origin[at + 1 :]) for at, x in enumerate(origin)
    ]
    simplex = sorted((function(corner), corner) for corner in (origin, *corners))
    while simplex[0][1] != simplex[-1][1]:
        *kept, (highest, worst) = simplex
        centre = tuple(
            sum(xs) / len(kept) for xs in zip(*[vector for _, vector in kept], strict=True)
        )
        new = along(centre, worst, -1)
        if new[0] < kept[0][0]:
            new = min(new, along(centre, worst, -2.5))
        elif new[0] >= kept[-1][0]:
            new = along(centre, worst, -0.5 if new[0] < highest else 0.5)
        if new[0] >= highest:
            kept[1:] = [along(kept[0][1], vector, 0.5) for _, vector in kept[1:]]
            new = along(kept[0][1], worst, 0.5)
        simplex = sorted([*kept, new])
        yield
