"""What a step can state, and the goal that the kernel and the numeric check make of it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from gpverify.syntax.rewriting import fresh, substitute, unfold
from gpverify.syntax.terms import (
    And,
    Apply,
    Compare,
    Comparison,
    Condition,
    Number,
    Symbol,
    Term,
)


@dataclass(frozen=True)
class Goal:
    """At every point where all hypotheses are true, so is the conclusion. It is unfolded."""

    hypotheses: tuple[Condition, ...]
    conclusion: Condition


def goal(hypotheses: tuple[Condition, ...], conclusion: Condition) -> Goal:
    """A goal from conditions as they were written."""
    return Goal(tuple(unfold(hypothesis) for hypothesis in hypotheses), unfold(conclusion))


@dataclass(frozen=True)
class Relation:
    """`lhs op rhs` under hypotheses. `variables` are those in which `∝` is meant."""

    lhs: Term
    op: Comparison | Literal["∝"]
    rhs: Term
    hypotheses: tuple[Condition, ...] = ()
    variables: tuple[Symbol, ...] = ()

    @property
    def rounded(self) -> int | None:
        """The decimal places to which an equation with a bare decimal side is meant."""
        shown = [places for side in (self.lhs, self.rhs) if (places := _places(side))]
        return min(shown) if shown and self.op == "=" else None

    def goal(self) -> Goal:
        if self.op == "∝":
            return self._proportionality()
        if self.rounded:
            half_unit = Fraction(1, 2 * 10**self.rounded)
            return goal(self.hypotheses, abs(self.lhs - self.rhs) <= half_unit)
        return goal(self.hypotheses, Compare(self.lhs, self.op, self.rhs))

    def _proportionality(self) -> Goal:
        """The sides vanish together, and have the same ratio at any two values of the variables."""
        lhs, rhs = self.lhs, self.rhs
        taken = set(lhs.free).union(rhs.free, *[h.free for h in self.hypotheses])
        other: dict[str, Term] = {}
        for variable in self.variables:
            other[variable.name] = copy = fresh(variable.name, taken)
            taken.add(copy.name)
        copies = [substitute(h, other) for h in self.hypotheses if not h.free.isdisjoint(other)]
        same_ratio = (lhs * substitute(rhs, other)).eq(substitute(lhs, other) * rhs)
        same_zeros = (lhs.ne(0) & rhs.ne(0)) | (lhs.eq(0) & rhs.eq(0))
        return goal((*self.hypotheses, *copies), And((same_ratio, same_zeros)))


def _places(side: Term) -> int | None:
    """The digits after the point, if the side is a bare decimal."""
    match side:
        case Number(_, places) | Apply("neg", (Number(_, places),)):
            return places
    return None


@dataclass(frozen=True)
class Proposition:
    """Any condition under hypotheses."""

    conclusion: Condition
    hypotheses: tuple[Condition, ...] = ()

    def goal(self) -> Goal:
        return goal(self.hypotheses, self.conclusion)


@dataclass(frozen=True)
class Structural:
    """The base of statements that only rules can settle, such as measurability."""

    hypotheses: tuple[Condition, ...]

    def describe(self) -> str:
        """The statement as a line of plain text, without its hypotheses."""
        raise NotImplementedError


Statement = Relation | Proposition | Structural
