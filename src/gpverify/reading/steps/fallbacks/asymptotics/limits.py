"""The limits that one reading of an asymptotic relation is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Proposition, Relation, Statement
from gpverify.reading.evidence.restrictions import follows
from gpverify.reading.latex.grammar.binders.limits import COUNTING, defined_sides
from gpverify.reading.latex.shorthand.remainders import Remainder
from gpverify.reading.steps.fallbacks.asymptotics import quotients
from gpverify.reading.steps.fallbacks.asymptotics.approaches import Approach
from gpverify.reading.steps.fallbacks.restating import Sides
from gpverify.syntax.infinities import direction
from gpverify.syntax.queries import signed_factors
from gpverify.syntax.sequences import as_sequence
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
    PI,
    ZERO,
    And,
    Condition,
    Defined,
    IsInteger,
    Limit,
    Number,
    Symbol,
    Term,
)

_PARTLY = Unread(Cause.APPROXIMATION, "it was shown only in part", ("trust ...",))
_UP_TO_FACTOR = Unread(Cause.APPROXIMATION, "it holds only up to a constant factor", ("trust ...",))


@dataclass(frozen=True)
class Claim:
    """One reading of the sides, with the remainders of each."""

    sides: Sides
    op: str
    given: Sequence[Remainder]
    asked: Sequence[Remainder]
    approach: Approach

    def limits(self, body: Term) -> list[Limit]:
        """From each side on which the claim is meant."""
        x, to, side = Symbol(self.approach.variable), self.approach.to, self.approach.side
        if direction(to):
            counts = x.name in COUNTING or IsInteger(x) in self.sides.hypotheses
            return [Limit(x, as_sequence(body, x) if counts else body, to)]
        ways = [side] if side != "both" else defined_sides(Limit(x, body, to))
        own = [c for c in self.sides.hypotheses if x.name in c.free]
        ways = [w for w in ways if not follows(x <= to if w == "above" else x >= to, own)] or ways
        return [Limit(x, body, to, way) for way in ways]

    def hypotheses(self, body: Term) -> tuple[Condition, ...]:
        name = self.approach.variable
        kept = [c for c in self.sides.hypotheses if name not in c.free]
        guessed = {*self.sides.reading.guessed}
        implied = quotients.presupposed(unfold(body), name)
        return tuple(dict.fromkeys((*kept, *[c for c in implied if c.free & guessed])))

    def readings(self) -> Iterator[Reading]:
        left, right = self.sides.left, self.sides.right
        if self.op == "→":
            yield from self._tending(left, right)
        elif self.op == "~":
            yield from self._tending(left / right, ONE)
            ends = self.limits(left / right)
            scaled = And(tuple(limit > 0 for limit in ends))
            is_bare = not any(isinstance(x, Number) and x != ONE for x, _ in signed_factors(right))
            is_order = PI not in right.walk() and is_bare and len([*signed_factors(right)]) <= 2
            reading = self.sides.passing(Proposition(scaled, self.hypotheses(left / right)), "")
            yield replace(reading, proviso=replace(_UP_TO_FACTOR, suspect=not is_order))
        for remainder in self.asked:
            others = {other.name: ZERO for other in self.asked if other != remainder}
            body = quotients.solved(left, substitute(right, others), Symbol(remainder.name))
            if body is not None:
                yield from self._small(body, remainder.vanishes)

    def _tending(self, body: Term, value: Term) -> Iterator[Reading]:
        given = self.hypotheses(body - value)
        each = [Relation(limit, "=", value, given) for limit in self.limits(body)]
        yield from self._of(each)

    def _small(self, body: Term, vanishes: bool) -> Iterator[Reading]:
        """A remainder on the left may have any factor, so it must itself be small enough."""
        given = self.hypotheses(body)
        lesser = {x.name: ZERO for x in self.given if x.vanishes}
        each = [Relation(limit, "<", OO, given) for limit in self.limits(body)]
        if vanishes:
            ends = self.limits(substitute(body, lesser))
            each = [*[Relation(limit, "=", ZERO, given) for limit in ends], *(each * bool(lesser))]
        yield from self._of(each)

    def _of(self, each: Sequence[Relation]) -> Iterator[Reading]:
        note = str(self.approach)
        yield self.sides.passing(_together(each), note)
        yield self.sides.telling(each[0], note, _PARTLY)


def _together(each: Sequence[Relation]) -> Statement:
    if len(each) == 1:
        return each[0]
    parts = [Defined(x.lhs) if x.op == "<" else x.goal().conclusion for x in each]
    return Proposition(And(tuple(parts)), each[0].hypotheses)
