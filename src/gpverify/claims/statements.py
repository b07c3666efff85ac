"""What a step can state, and the goal that the kernel and the numeric check make of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Self

from gpverify.claims.chance import has_smooth_call, involves_chance
from gpverify.syntax.chance.densities import has_densities
from gpverify.syntax.chance.laws import names_a_law
from gpverify.syntax.infinities import against_infinity, tends_to_infinity
from gpverify.syntax.substitution import fresh, substitute, unfold
from gpverify.syntax.terms import (
    And,
    Apply,
    Compare,
    Comparison,
    Condition,
    Defined,
    Node,
    Number,
    Symbol,
    Term,
)

_MOST_SHIFT = 1000  # of the point, in scientific notation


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
    tolerance: Fraction | None = None  # by which the sides of an equation may differ

    @property
    def rounded(self) -> Fraction | None:
        """The unit to which an equation with a bare decimal side, or a tolerance, is meant."""
        if self.tolerance is not None:
            return 2 * self.tolerance
        shown = [unit for side in (self.lhs, self.rhs) if (unit := last_place(side))]
        return max(shown) if shown and self.op == "=" else None

    @property
    def infinite(self) -> tuple[Term, int] | None:
        """The side of `… < ∞` with 0, or of `… = ±∞` with ±1."""
        return against_infinity(self.lhs, self.op, self.rhs)

    def formulas(self) -> Sequence[Node]:
        return self.lhs, self.rhs

    def unfolded(self) -> Goal:
        return self.goal()

    def goal(self) -> Goal:
        if self.infinite:
            side, way = unfold(self.infinite[0]), self.infinite[1]
            enough = tends_to_infinity(side, way) if way else Defined(side)
            if enough is not None:
                return goal(self.hypotheses, enough)
        if self.op == "∝":
            return self._proportionality()
        if self.rounded:
            return goal(self.hypotheses, abs(self.lhs - self.rhs) <= self.rounded / 2)
        return goal(self.hypotheses, Compare(self.lhs, self.op, self.rhs))

    def second_values(self) -> dict[str, str]:
        """For each variable of `∝`, the name of its value at a second point."""
        taken = set(self.lhs.free).union(self.rhs.free, *[h.free for h in self.hypotheses])
        names = {}
        for variable in self.variables:
            names[variable.name] = copy = fresh(variable.name, taken).name
            taken.add(copy)
        return names

    def _proportionality(self) -> Goal:
        """The sides vanish together, and have the same ratio at any two values of the variables."""
        lhs, rhs = self.lhs, self.rhs
        other: dict[str, Term] = {name: Symbol(copy) for name, copy in self.second_values().items()}
        copies = [substitute(h, other) for h in self.hypotheses if not h.free.isdisjoint(other)]
        if has_densities(lhs):  # the copy is another value, and no other variable
            copies = [h for h in copies if not involves_chance(h) or names_a_law(h)]
        same_ratio = (lhs * substitute(rhs, other)).eq(substitute(lhs, other) * rhs)
        same_zeros = (lhs.ne(0) & rhs.ne(0)) | (lhs.eq(0) & rhs.eq(0))
        return goal((*self.hypotheses, *copies), And((same_ratio, same_zeros)))


def last_place(side: Term) -> Fraction | None:
    """The worth of the last digit of a bare decimal, such as 0.25, 16.1% or 4.54·10^-5."""
    match side:
        case Number(_, places) if places:
            return Fraction(1, 10**places)
        case Apply("neg", (decimal,)):
            return last_place(decimal)
        case Apply("div", (decimal, Number(100))) if unit := last_place(decimal):
            return unit / 100
        case Apply("mul", (decimal, Apply("pow", (Number(10), exponent)))):
            unit, shift = last_place(decimal), _small_integer(exponent)
            return None if unit is None or shift is None else unit * Fraction(10) ** shift
    return None


def _small_integer(term: Term) -> int | None:
    match term:
        case Number(value) if value.denominator == 1 and abs(value) <= _MOST_SHIFT:
            return int(value)
        case Apply("neg", (rest,)) if (whole := _small_integer(rest)) is not None:
            return -whole
    return None


@dataclass(frozen=True)
class Proposition:
    """Any condition under hypotheses."""

    conclusion: Condition
    hypotheses: tuple[Condition, ...] = ()

    def formulas(self) -> Sequence[Node]:
        return (self.conclusion,)

    def unfolded(self) -> Goal:
        return self.goal()

    def goal(self) -> Goal:
        return goal(self.hypotheses, self.conclusion)


@dataclass(frozen=True)
class Structural:
    """The base of statements that only rules can settle, such as measurability."""

    hypotheses: tuple[Condition, ...]

    def describe(self) -> str:
        """The statement as a line of plain text, without its hypotheses."""
        raise NotImplementedError

    def formulas(self) -> Sequence[Node]:
        raise NotImplementedError

    def unfolded(self) -> Self:
        """The same statement with the notation in its formulas unfolded."""
        raise NotImplementedError


FormulaStatement = Relation | Proposition  # which have a goal that the numerics can try
Statement = FormulaStatement | Structural


def is_about_chance(statement: Statement) -> bool:
    """Whether it has a moment or a random letter, and so is judged over joint laws."""
    return any(map(involves_chance, (*statement.formulas(), *statement.hypotheses)))


def is_abstract(statement: Statement) -> bool:
    """Whether it is about every law or every smooth function, so that no point is a witness."""
    return is_about_chance(statement) or any(map(has_smooth_call, statement.formulas()))
