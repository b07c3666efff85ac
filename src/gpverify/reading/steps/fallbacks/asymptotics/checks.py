"""`f = g + O(h)`, `f = g + o(h)`, `f ~ g` and `f → L`, as statements about limits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.latex.lexing.cursor import heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import descend
from gpverify.reading.latex.readings import parse_conditions
from gpverify.reading.latex.shorthand.arrows import RANDOM
from gpverify.reading.latex.shorthand.remainders import with_factors
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.fallbacks.asymptotics import approaches, guesses, quotients, taylor
from gpverify.reading.steps.fallbacks.asymptotics.approaches import Approach
from gpverify.reading.steps.fallbacks.asymptotics.limits import Claim
from gpverify.reading.steps.fallbacks.restating import Restater, firm, letter
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.infinities import direction
from gpverify.syntax.queries import families, names
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    Number,
    Symbol,
)

_DEFINED = re.compile(r"[Oo]\(\w\)")
_UNREAD = Unread(
    Cause.APPROXIMATION, "its remainder could not be checked: say what tends where", ("trust ...",)
)
_WAVING = Unread(Cause.APPROXIMATION, "its remainder may be bounded without having a limit")


def has_remainder(link: Link, formulas: Formulas, blocks: Sequence[Block]) -> bool:
    """Whether it ends in `O(h)` or `o(h)`, on a page that gives that letter no other meaning."""
    if not with_factors(link.right, "")[1] or formulas.likeliest(link.right) is not None:
        return False
    chains = (chain for block in blocks for chain in block.chains if chain.signs)
    return not any(
        _DEFINED.fullmatch(chain.members[0].key) and not with_factors(chain.members[-1], "")[1]
        for chain in chains
    )


def of(restater: Restater, check: Check) -> Check | None:
    """A remainder is no function, so a check that takes it for one is dropped."""
    is_misread = check.readings and not check.unchecked and restater.link.sign.op not in "~→"
    unread = Check(Readings(), unchecked=_UNREAD) if is_misread else None
    return _restated(restater) or unread


def _restated(restater: Restater) -> Check | None:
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
    stated = approaches.stated(link, restater.blocks, restater.formulas)
    variables = [x.variable for x in stated] or sorted(guesses.candidates(restater, asked))
    found = restater.sides(left, right, variables) if variables else []
    if variables and asked and not (found and found[0].are_formulas):
        found = restater.sides(left, right, variables, any_call=True)
    if len(stated) > 1 or not found:
        return None
    factors = {x.name for x in (*given, *asked)}
    others: list[tuple[Approach, Unread]] = []
    if stated:
        approach, doubt = stated[0], None
    elif guess := guesses.guessed(restater, found[0], asked, variables):
        approach, others, doubt = guess
    else:
        return None
    if is_smooth := not all(sides.are_formulas for sides in found):
        others, doubt = [], taylor.doubt(link.block, found[0])
        found = [x for sides in found[:1] if (x := taylor.of_polynomials(sides, approach))]
        if not (found and asked):
            return None
    name, (f, g) = approach.variable, (found[0].left, found[0].right)
    if is_smooth:  # either side may be the one that is expanded
        f = f + g
    is_varying = (
        name in f.free and (op != "→" or name not in g.free) and (op != "~" or name in g.free)
    )
    if not is_varying or name in scripts or families(f + g) or (op == "→" and f == Symbol(name)):
        return None
    if any(x.order.names and letter(name) not in map(letter, x.order.names) for x in asked):
        return None  # the remainder is in another variable
    if names(g) - names(f) - factors - approach.to.free:
        return None  # nothing says what these have to do with the left side
    try:
        written = approaches.other_conditions(link, restater.formulas)
        conditions = [c for one in written for c in parse_conditions(one, restater.formulas.scope)]
    except Refusal:
        return None
    if any(name in c.free and len(c.free) > 1 for c in conditions):
        return None  # another symbol moves with the variable
    claims = [
        Claim(x.under(conditions), op if not asked else "=", given, asked, approach) for x in found
    ]
    readings = [reading for claim in claims for reading in claim.readings()]
    if not readings:
        return None
    for other, proviso in others:
        elsewhere = [r for r in replace(claims[0], approach=other).readings() if not r.proviso]
        readings += [replace(reading, proviso=proviso) for reading in elsewhere]
    excuse = firm([doubt, *_excuses(restater, claims[0], factors, is_smooth)])
    if excuse and not excuse.suspect:
        readings = [
            replace(r, proviso=r.proviso and replace(r.proviso, suspect=False)) for r in readings
        ]
    return Check(Readings(), tuple(readings), excuse, is_as_written=False)


def _excuses(
    restater: Restater, claim: Claim, factors: set[str], is_smooth: bool
) -> Iterator[Unread | None]:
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
    if (moving := sorted(whole.free - fixed)) and not is_smooth:
        reason = f"{moving[0]} may vary with {name}: declare it with `assume` if it is fixed"
        is_shared = {*moving} <= sides.left.free & sides.right.free and claim.op != "~"
        yield Unread(Cause.RELATED_IN_WORDS, reason, suspect=is_shared)
