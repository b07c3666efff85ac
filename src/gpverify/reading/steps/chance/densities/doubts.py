"""Why a step about densities that fails as read may still be right."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.reading.latex.lexing.tokens import Span, has
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link
from gpverify.reading.steps import constants
from gpverify.reading.steps.chance.densities import notation, shapes
from gpverify.reading.steps.chance.densities.notation import densities_in, phrases_in, variables_of
from gpverify.reading.steps.chance.densities.section import Section
from gpverify.reading.steps.chance.densities.statements import (
    declaration,
)
from gpverify.reading.steps.chance.excuses import SLIPS, in_general
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import (
    Information,
)

_SPECIAL = re.compile(
    r"\b(?:boundary|condition\b|requir|balance|determinis|function of|symmetr|station|equality"
    r"|tight|unnormali|uniform|flat|constant)"
)
_CHOOSING = re.compile(r"\b(?:if|iff|when|choos|choice|set(?:ting)?\b|optim|maximi|minimi|estimat)")
_BOUNDING = re.compile(r"jensen|inequality|bound|non-?negativ")
_OF_EVERY_LAW = re.compile(  # a remark that only names such rules
    r"(?:[\W\d]|\b(?:by|using|the|of|and|s|rules?|theorem|inequality|law|logs?|logarithms?|terms"
    r"|jensen|bayes|chain|product|sum|total|probability|conditional|expectation|linearity|kl"
    r"|divergence|(?:def\.?|definition) of|algebra|(?:marginali|expand|rearrang|simplif)\w*)\b)*"
)


def excuse(
    link: Link,
    terms: Sequence[t.Term],
    stated: Sequence[t.Condition],
    section: Section,
    may_be_rule: bool,
) -> Unread | None:
    found = in_general(link, bool(stated))
    is_rule = may_be_rule and _is_refutable(link, terms, stated, section)
    # An entropy is 0 where one variable is a function of another, which tables do not allow.
    has_entropy = any(Information in map(type, side.walk()) for side in terms)
    is_ranged = bool(link.chain.conditions)
    if is_rule and not (has_entropy or is_ranged or _CHOOSING.search(_around(link))):
        return found
    reason = f"the page may say more of {', '.join(map(str, variables_of(*terms)))} than was read"
    slips = SLIPS if is_rule else () if _is_stated(link) else SIGN_OR_NUMBER
    more = Unread(Cause.ABSTRACT, reason, (declaration(terms),))
    more = replace(more, suspect_for=() if link.is_head else ("part",))
    if phrases_in(*terms) and not _is_stated(link):
        more = replace(more, suspect_for=("symbol", "part"))
    if is_ranged:  # the densities may happen to agree on that range
        return together(found, replace(more, suspect_for=(*slips, *more.suspect_for)))
    return together(found, replace(more, lapses_for=slips))


def _is_stated(link: Link) -> bool:
    """Whether it is imposed, solved or qualified by more than a range, and may be no identity."""
    is_solved = link.is_before_arrow or link.after_arrow
    is_conditional = not all(map(_is_range, link.chain.conditions))
    is_remarked = not _OF_EVERY_LAW.fullmatch(link.chain.remark.lower())
    return link.is_imposed or bool(is_solved) or is_conditional or is_remarked


def _is_range(condition: Span) -> bool:
    return has(condition.tokens, "<>≤≥") and not has(condition.tokens, "=⊥~")


def _around(link: Link) -> str:
    return f"{link.block.sentence} {link.block.after.partition('. ')[0][:80]}"


def _is_refutable(
    link: Link, sides: Sequence[t.Term], stated: Sequence[t.Condition], section: Section
) -> bool:
    words = _around(link)
    laws = {density.law for density in densities_in(*sides)}
    is_bound = link.sign.op in INEQUALITIES
    is_named = _BOUNDING.search(f"{words} {link.chain.remark.lower()}")
    is_derived = not link.is_head or link.is_consequence or bool(is_named)
    bare = constants.stripped(*sides) or sides
    return not (
        _is_stated(link)
        or link.sign.note
        or _SPECIAL.search(words)
        or (len(laws) > 1 and section.mixes_laws)
        or (
            is_bound and not (is_derived and notation.has_total(*sides) and link.sign.op[-1] == "=")
        )
        or section.tied & set(map(str, variables_of(*sides)))
        or not shapes.is_general_rule(bare, stated, is_bound)
    )
