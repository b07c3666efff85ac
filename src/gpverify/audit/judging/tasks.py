"""What a worker is asked to judge. It holds no place, so moving a step keeps its cached result."""

from dataclasses import dataclass, replace

from gpverify.claims.claims import Hints, Reading
from gpverify.claims.statements import Relation, Statement
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import ZERO, Defined, Number

# The numbers of agreeing points that the verdicts promise.
PROVED_POINTS, TESTED_POINTS, TESTED_POINTS_WITH_INTEGRAL = 10, 100, 25


@dataclass(frozen=True)
class Task:
    reading: Reading
    hints: Hints = Hints()
    lemmas: tuple[tuple[str, Statement], ...] = ()
    expect_failure: bool = False
    numeric_only: bool = False
    in_brief: bool = False  # a failure is left open at its first witness, which is far quicker


def bare(reading: Reading) -> Reading:
    """Only what the reading's verdict depends on."""
    return Reading(reading.statement, guessed=reading.guessed, universal=reading.universal)


def claimed(reading: Reading) -> Statement:
    """The statement. Where the domain is a guess, it is claimed only where it is defined."""
    statement = reading.statement
    if not (reading.guessed and isinstance(statement, Relation)) or statement.infinite:
        return statement
    sides = [side for side in (statement.lhs, statement.rhs) if not isinstance(side, Number)]
    # A step claimed for all t is defined at t = 0 too, and that narrows only its other symbols.
    sides = [substitute(side, dict.fromkeys(reading.universal, ZERO)) for side in sides]
    return replace(statement, hypotheses=(*statement.hypotheses, *map(Defined, sides)))
