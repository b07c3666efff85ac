"""Proposed repairs, and a rough first test of them in floating point at generic points."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from gpverify.claims.slips import Variation
from gpverify.claims.statements import Relation
from gpverify.numeric.decide import SCOUT_DIGITS, evaluate
from gpverify.numeric.sampling.domain import Domain, separate
from gpverify.numeric.sampling.sample import PointRequest, Sample, build_point
from gpverify.numeric.search.generic_points import generic_sample
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import And, Apply, Condition, Defined, Term

_BUDGET = 400_000  # in the evaluator's operations
_CALL_COST, _NODE_COST = 150, 15
_TOLERANCE = 1e-10
_FLOAT_OPERATIONS: dict[str, Callable[..., float]] = {
    "add": lambda *terms: math.fsum(terms),
    "mul": lambda *factors: math.prod(factors),
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": math.pow,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "gamma": math.gamma,
}


@dataclass(frozen=True)
class Proposal:
    """A changed statement, and the change in words."""

    message: str
    statement: Relation
    condition: str = ""  # the hypotheses that it adds, in LaTeX


def with_sides(statement: Relation, lhs: Term, rhs: Term) -> Relation:
    """Where the statement is claimed only where it is defined, so is the new one."""
    renewed = {Defined(statement.lhs): Defined(lhs), Defined(statement.rhs): Defined(rhs)}
    hypotheses = tuple(
        renewed.get(h, h) if isinstance(h, Defined) else h for h in statement.hypotheses
    )
    return replace(statement, lhs=lhs, rhs=rhs, hypotheses=hypotheses)


def close(x: float, y: float) -> bool:
    return math.isfinite(x) and math.isclose(x, y, rel_tol=1e-9)


def _applied(op: str, values: list[float]) -> float:
    try:
        return _FLOAT_OPERATIONS[op](*values)
    except (ArithmeticError, ValueError):
        return math.nan


class Values:
    """The values of terms at one point. An edited term costs only the nodes that changed."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.budget = _BUDGET
        self._known: dict[Term, float] = {}

    def __call__(self, term: Term) -> float:
        """NaN if there is no value."""
        if (value := self._known.get(term)) is None:
            value = self._known[term] = self._compute(term)
        return value

    def _compute(self, term: Term) -> float:
        self.budget -= _NODE_COST
        if isinstance(term, Apply) and term.op in _FLOAT_OPERATIONS:
            return _applied(term.op, [*map(self, term.args)])
        value = evaluate(unfold(term), self.sample.point, SCOUT_DIGITS, _BUDGET // 4)
        self.budget -= _CALL_COST + value.cost
        return float(value)

    def may_agree(self, edit: Variation, other: Term) -> bool:
        """False if the edited term plainly has another value. It is not built to find that out."""
        path = [(n, at) for n, at in edit.place.path if isinstance(n, Apply)]
        path = [(n, at) for n, at in path if n.op in _FLOAT_OPERATIONS]
        if not path or len(path) < len(edit.place.path):
            return True
        value = self(edit.new)
        for node, position in reversed(path):
            values = [*map(self, node.args)]
            values[position] = value
            value = _applied(node.op, values)
        self.budget -= _NODE_COST * len(path)
        size = sum(map(abs, values)) if node.op == "add" else abs(value)
        return abs(value - self(other)) <= _TOLERANCE * (size + self._size(other))

    def agree(self, lhs: Term, rhs: Term) -> bool:
        return (
            abs(self(lhs) - self(rhs))
            <= _TOLERANCE * (self._size(lhs) + self._size(rhs))
            < math.inf
        )

    def _size(self, term: Term) -> float:
        """The magnitude against which rounding errors in the term are to be measured."""
        if isinstance(term, Apply) and term.op == "add":
            return sum(abs(self(arg)) for arg in term.args)
        return abs(self(term))


class Screen:
    """A few generic points of a relation's domain. For `∝` they differ only in its variables."""

    def __init__(self, points: list[Values], proportional: bool) -> None:
        self.points = points
        self._proportional = proportional

    @classmethod
    def of(cls, statement: Relation) -> Self | None:
        sides = And((Defined(unfold(statement.lhs)), Defined(unfold(statement.rhs))))
        hypotheses: list[Condition] = [unfold(h) for h in statement.hypotheses]
        domain = Domain(separate(hypotheses, sides)[0], sides)
        samples = list(filter(None, (generic_sample(domain, index) for index in range(3))))
        if samples and statement.op == "∝":
            kept = PointRequest(
                {u: x for u, x in samples[0].values.items() if u not in statement.variables}
            )
            samples[1:] = filter(None, (build_point(domain, kept, index) for index in (1, 2)))
        if len(samples) <= (statement.op == "∝"):
            return None
        return cls([Values(sample) for sample in samples], statement.op == "∝")

    @property
    def exhausted(self) -> bool:
        return self.points[0].budget < 0

    def passes(self, lhs: Term, rhs: Term) -> bool:
        first, *rest = self.points
        if self._proportional:
            for at in rest:  # the data stay as they were at the first point
                first(lhs), first(rhs)
                at.sample.values.update({m: first.sample.values[m] for m in first.sample.members})
            return all(
                first(lhs) and close(first(lhs) * at(rhs), at(lhs) * first(rhs)) for at in rest
            )
        return all(at.agree(lhs, rhs) for at in self.points)

    def passes_after(self, edit: Variation, other: Term) -> bool:
        """Whether an edited side passes beside the other side."""
        is_possible = self._proportional or self.points[0].may_agree(edit, other)
        return is_possible and self.passes(edit.term, other)

    def holds_somewhere(self, lhs: Term, rhs: Term) -> bool:
        return any(at.agree(lhs, rhs) for at in self.points)
