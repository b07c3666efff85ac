"""`f = g + O(h)`, `f = g + o(h)`, `f ~ g` and `f → L`, as statements about limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Proposition, Relation, Statement
from gpverify.reading.evidence.restrictions import follows
from gpverify.reading.latex.grammar.binders.limits import defined_sides
from gpverify.reading.latex.lexing.cursor import heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import descend
from gpverify.reading.latex.readings import parse_conditions
from gpverify.reading.latex.shorthand.arrows import RANDOM
from gpverify.reading.latex.shorthand.remainders import Remainder, with_factors
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.fallbacks.asymptotics import approaches, quotients
from gpverify.reading.steps.fallbacks.asymptotics.approaches import Approach
from gpverify.reading.steps.fallbacks.restating import COUNTING, Restater, Sides, firm
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.infinities import direction
from gpverify.syntax.queries import families, names, signed_factors
from gpverify.syntax.sequences import as_sequence
from gpverify.syntax.substitution import add_all, substitute, unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    And,
    Apply,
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
_WAVING = Unread(Cause.APPROXIMATION, "its remainder may be bounded without having a limit")


@dataclass(frozen=True)
class _Claim:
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
            is_order = is_bare and len([*signed_factors(right)]) <= 2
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
        yield from self._of(each, each[0])

    def _small(self, body: Term, vanishes: bool) -> Iterator[Reading]:
        """A remainder on the left may have any factor, so it must itself be small enough."""
        given = self.hypotheses(body)
        lesser = {x.name: ZERO for x in self.given if x.vanishes}
        each = [Relation(limit, "<", OO, given) for limit in self.limits(body)]
        if vanishes:
            ends = self.limits(substitute(body, lesser))
            each = [*[Relation(limit, "=", ZERO, given) for limit in ends], *(each * bool(lesser))]
        yield from self._of(each, each[0])

    def _of(self, each: Sequence[Relation], first: Relation) -> Iterator[Reading]:
        note = str(self.approach)
        yield self.sides.passing(_together(each), note)
        yield self.sides.telling(first, note, _PARTLY)


def _together(each: Sequence[Relation]) -> Statement:
    if len(each) == 1:
        return each[0]
    parts = [Defined(x.lhs) if x.op == "<" else x.goal().conclusion for x in each]
    return Proposition(And(tuple(parts)), each[0].hypotheses)


def of(restater: Restater, blocks: Sequence[Block]) -> Check | None:
    link, op = restater.link, restater.link.sign.op
    right, asked = with_factors(link.right, "Rest?")
    if not (op in ("=", "≈") if asked else op in ("~", "→")):
        return None
    left, given = with_factors(link.left, "C?")
    own = [head for side in (left, right) for head, _ in heads(side.tokens)]
    scripts = {token.name for head in own for token in descend([*head.below, *head.label])}
    if (given and not asked) or (not asked and only_head(left.tokens) and op == "~"):
        return None
    if any(RANDOM.fullmatch(name) for name in (link.left.names | link.right.names)):
        return None
    stated = approaches.stated(link, blocks, restater.formulas)
    variables = [x.variable for x in stated] or sorted(_candidates(restater, asked))
    found = restater.sides(left, right, variables) if variables else []
    if len(stated) > 1 or not found or not all(sides.are_formulas for sides in found):
        return None
    factors = {x.name for x in (*given, *asked)}
    if stated:
        approach, others, doubt = stated[0], [], None
    elif guess := _guessed(restater, blocks, found[0], asked, variables):
        approach, others, doubt = guess
    else:
        return None
    name, (f, g) = approach.variable, (found[0].left, found[0].right)
    is_varying = name in f.free and (op != "→" or name not in g.free) and (op != "~" or name in g.free)
    if not is_varying or name in scripts or families(f + g) or (op == "→" and f == Symbol(name)):
        return None
    if names(g) - names(f) - factors - approach.to.free:
        return None  # nothing says what these have to do with the left side
    try:
        written = approaches.other_conditions(link, restater.formulas)
        conditions = [c for one in written for c in parse_conditions(one, restater.formulas.scope)]
    except Refusal:
        return None
    if any(name in c.free and len(c.free) > 1 for c in conditions):
        return None  # another symbol moves with the variable
    claims = [_Claim(x.under(conditions), op if not asked else "=", given, asked, approach) for x in found]
    readings = [reading for claim in claims for reading in claim.readings()]
    if not readings:
        return None
    for other, proviso in others:
        elsewhere = [r for r in replace(claims[0], approach=other).readings() if not r.proviso]
        readings += [replace(reading, proviso=proviso) for reading in elsewhere]
    excuse = firm([doubt, *_excuses(restater, claims[0], factors)])
    if excuse and not excuse.suspect:
        readings = [
            replace(r, proviso=r.proviso and replace(r.proviso, suspect=False)) for r in readings
        ]
    return Check(Readings(), tuple(readings), excuse, is_as_written=False)


def _candidates(restater: Restater, asked: Sequence[Remainder]) -> set[str]:
    """The names that may be the variable: those of the remainder, or else of the left side."""
    orders = [restater.formulas.likeliest(remainder.order) for remainder in asked]
    left = restater.formulas.likeliest(with_factors(restater.link.left, "C?")[0])
    found = names(*[order for order in orders if order is not None])
    return {*(found or (names(left) if left is not None else ()))}


def _guessed(
    restater: Restater,
    blocks: Sequence[Block],
    sides: Sides,
    asked: Sequence[Remainder],
    variables: Sequence[str],
) -> tuple[Approach, list[tuple[Approach, Unread]], Unread | None] | None:
    """The usual approach, the other candidates, and why a failure of them all may not count."""
    link = restater.link
    unsaid = Unread(Cause.APPROXIMATION, "it does not say where its variable tends", suspect=True)
    said = [x for x in approaches.earlier(link, blocks, restater.formulas) if x.variable in variables]
    if len(variables) == 1 and variables[0] in COUNTING:
        return Approach(variables[0], OO), [], None if asked else unsaid
    order = restater.formulas.likeliest(asked[0].order) if asked else None
    known = _known(sides.right, {remainder.name for remainder in asked})
    shown = approaches.shown_by(order, known, variables) if order is not None else None
    approach, is_plain = shown or (None, False)
    if said and not is_plain and len({x.variable for x in said}) == 1:
        approach = said[0]
    if approach is None:
        return None
    if approach.to not in (ZERO, OO):
        return approach, [], unsaid
    other = Approach(approach.variable, OO if approach.to == ZERO else ZERO)
    reason = f"it fails {approach}, and holds only {other}: say which is meant"
    proviso = Unread(Cause.APPROXIMATION, reason, suspect=is_plain)
    return approach, [(other, proviso)], replace(unsaid, suspect=is_plain or bool(said))


def _known(side: Term, factors: set[str]) -> Term:
    """The terms that stand beside a remainder."""
    for part in side.walk():
        if isinstance(part, Apply) and part.op == "add":
            rest = [arg for arg in part.args if factors.isdisjoint(arg.free)]
            inner = [arg for arg in part.args if arg not in rest]
            if inner and _known(inner[0], factors) == ZERO:
                return add_all(rest)
    return ZERO


def _excuses(restater: Restater, claim: _Claim, factors: set[str]) -> Iterator[Unread | None]:
    link, sides, name = restater.link, claim.sides, claim.approach.variable
    parsed = [restater.formulas.parse(side) for side in (link.left, link.right)]
    yield from (x.refusal.unread() for x in parsed if x.refusal and x.variants)
    yield sides.doubt if not link.chain.conditions else None
    words = in_words(link)
    yield words if words and words.rule not in (Excuse.APPROXIMATED.label, "infinite") else None
    if len(claim.asked) > 1 or len(claim.given) > 1:
        yield Unread(Cause.APPROXIMATION, "it may need several of its remainders together")
    whole = unfold(sides.left - sides.right)
    if claim.asked and quotients.may_wave(whole, name, bool(direction(claim.approach.to))):
        yield _WAVING
    if any(isinstance(part, Number) and part.places for part in sides.right.walk()):
        yield Excuse.ROUNDED.given()
    fixed = restater.formulas.scope.declared | factors | {name} | claim.approach.to.free
    if moving := sorted(whole.free - fixed):
        reason = f"{moving[0]} may vary with {name}: declare it with `assume` if it is fixed"
        is_shared = {*moving} <= sides.left.free & sides.right.free
        yield Unread(Cause.RELATED_IN_WORDS, reason, suspect=is_shared)
