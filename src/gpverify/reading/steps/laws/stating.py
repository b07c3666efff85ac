"""Statements of a law on a page, and whether each is part of the model or follows from it."""

import re
from dataclasses import replace
from enum import Enum

from gpverify.claims.claims import Premise
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.grammar.laws.quantities import DENSITY_LETTERS, given_keys
from gpverify.reading.latex.grammar.laws.statements import BARS
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.tokens import Span, Tokens, has, plain, split
from gpverify.reading.page.formulas import BAR, letters
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.laws.model import Place, Stated, name_of
from gpverify.syntax.names import SLOT, family_key

_POSTERIOR = re.compile(r"posterior(?!.*\b(?:prior|likelihood))|full cond")


class Kind(Enum):
    SUPPOSED = "it is part of the model"
    CLAIMED = "the model determines it"
    APART = "it holds by itself, but may depend on the model in ways that are not said"


def premise_at(link: Link) -> Premise:
    text = f"{link.left.text} {link.sign.op} {link.right.text}"
    return Premise(link.block.locate(link.chain, link.index), " ".join(text.split()))


def is_law(member: Span) -> bool:
    """Whether it names a law, where a plain `F(a, b)` could as well be a function."""
    first = member.tokens[0]
    is_letter = len(first.text) == 1 and first.text.isascii() and first.text != "N"
    return bool(statements.named(member.tokens)) and not is_letter and first.text not in "ΓB"


def stated_by(link: Link) -> Stated | None:
    """What `X | Y ~ Law(a)` states, or `p(x | y) = Law(x; a)`."""
    left: Tokens = link.left.tokens
    law: Span | None = link.right
    if link.sign.op == "=" and link.is_head and len(left) == 2:
        law = without_point(link.right, left[1].items) if left[0].name in DENSITY_LETTERS else None
        left = left[1].items
    elif link.sign.op != "~":
        return None
    is_conditional = sum(token.sign in ("|", "∣") for token in left) == 1
    subject, given = split(left, BARS) if is_conditional else (left, ())
    if not (law and subject):
        return None
    remark = link.chain.remark if statements.is_independence(link.chain.remark) else ""
    note, conditions = link.sign.note or remark, link.chain.conditions
    return Stated(subject, given, law, link.block, premise_at(link), note, conditions)


def without_point(density: Span, variables: Tokens) -> Span | None:
    """`Law(a)` for `Law(x; a)`, or for `Law(a)` itself, if x is the first of these variables."""
    *name, group = density.tokens
    *point, parameters = split(group.items, {";", *BARS})
    if group.opener != "(" or not name:
        return None
    if [plain(x) for x in point] not in ([], [plain(split(variables, BARS)[0])]):
        return None
    tokens = (*name, group._replace(items=tuple(parameters)))
    law = replace(density, tokens=tokens, text=f"{density.text}%")  # a text of its own
    return law if is_law(law) else None


def as_prior(stated: Stated, place: Place) -> Stated | None:
    """In "n ~ Poi(μ), where λ = μ/E ~ Gam(a, b)", the law is the prior of λ."""
    link, laws = place.link, place.model.laws
    name = link.chain.members[0]
    premise = replace(stated.premise, text=f"{name.text.strip()} = {stated.premise.text}")
    head = replace(stated, subject=name.tokens, premise=premise)
    if link.index != 1 or link.chain.signs[0].op != "=" or len(head.heads) != 1:
        return None
    written = letters(name, link.left)
    is_free = all(law.names.isdisjoint(written) for law in laws) and BAR not in link.left.key
    explained = (law for law in laws if link.block.explains(law.block))
    return head if is_free and any(law.uses & written for law in explained) else None


def _is_reparameterised(stated: Stated, earlier: Stated, place: Place) -> bool:
    """Whether it is `n | λ ~ Poi(λE)` after `n ~ Poi(μ)` and `λ = μ/E`."""
    link = place.link
    return any(
        definition.uses & earlier.uses
        for name in given_keys(stated.given) & stated.uses
        if (prior := place.model.law_of(name)) and prior.uses.isdisjoint(stated.names)
        for definition in place.equations.choices(name, link.block, link.chain, False)[:1]
    )


def kind_of(stated: Stated, place: Place, follows: bool) -> Kind:
    """`follows` says that the words present it as a consequence."""
    model, link = place.model, place.link
    declared = place.scope.drawn.keys if place.scope.drawn else frozenset()
    is_declared = any({name, family_key(name)} & declared for name in stated.names)
    if not stated.heads or link.index or is_declared or _is_statistic(stated, place):
        return Kind.CLAIMED
    if is_predictive(stated, place):
        return Kind.CLAIMED
    is_posterior = bool(_POSTERIOR.search(link.block.sentence))
    laws = [law for law in model.laws if law.block.section == link.block.section]
    if earlier := next((law for law in laws if law.names & stated.names), None):
        used = {name.lower() for name in earlier.uses}
        if given_keys(stated.given) - given_keys(earlier.given) - used:
            return Kind.SUPPOSED if _is_reparameterised(stated, earlier, place) else Kind.CLAIMED
        parents = [name for law in model.parents(earlier) for name in law.names]
        if parents and stated.uses.isdisjoint(parents) and not link.is_announced:
            return Kind.CLAIMED  # a marginal
    if is_posterior or has(stated.given, "…") or combines(stated, place):
        return Kind.APART
    is_drawn = stated.given or any(law.names & stated.uses for law in laws)
    is_prior = any(law.uses & stated.names for law in laws)
    return (
        Kind.APART if follows and laws and not (is_drawn or is_prior or earlier) else Kind.SUPPOSED
    )


def combines(stated: Stated, place: Place) -> bool:
    """Whether a new variable's parameter is built from those of two laws, as a total's is."""
    laws = [law for law in place.model.laws if law.block.section == stated.block.section]
    if place.link.is_announced or stated.given or any(law.names & stated.names for law in laws):
        return False
    parts = split(stated.law.tokens[-1].items, ",")
    written = [{name_of(head) for head, _ in heads(part)} for part in parts]
    is_old = stated.uses <= set[str]().union(*[law.uses for law in laws])
    return is_old and any(own and not any(own <= law.uses for law in laws) for own in written)


def is_predictive(stated: Stated, place: Place) -> bool:
    """Whether it is the law of `y_{n+1}` given a sample whose parameter has a prior."""
    model, given = place.model, given_keys(stated.given)
    laws = [law for law in model.laws if law.block.section == stated.block.section]
    samples = {x.lower() for law in laws if law.is_family and model.parents(law) for x in law.names}
    own = {head.base.lower() for head in stated.heads if plain(head.below).endswith("+1")}
    return len(stated.heads) == len(own) == 1 and own == given and own <= samples


def _is_statistic(stated: Stated, place: Place) -> bool:
    """Whether its variable is a sample mean, or is defined by variables that have laws."""
    link, drawn = place.link, {name for law in place.model.laws for name in law.names}
    drawn |= {name + BAR for name in drawn}
    pending = [x for head in stated.heads for x in (head.name, family_key(head.base))]
    seen = set(pending)
    while pending:
        for definition in place.equations.choices(pending.pop(), link.block, link.chain, False)[:1]:
            if any(name.removesuffix(SLOT) in drawn - stated.names for name in definition.uses):
                return True
            pending += definition.uses - seen
            seen |= definition.uses
    return any(head.base.endswith(BAR) and head.base in drawn for head in stated.heads)
