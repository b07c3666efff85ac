"""Excuses that come from a relation's place and words, and not from its symbols."""

import re
from collections.abc import Mapping
from dataclasses import replace

from gpverify.claims.claims import ANY_PART, SIGN_OR_NUMBER, Unread
from gpverify.reading.evidence import sequences
from gpverify.reading.latex.lexing.tokens import has
from gpverify.reading.page import english
from gpverify.reading.page.formulas import BAR
from gpverify.reading.roles import slopes
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.steps.differences import (
    evaluates,
    idle_names,
)
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.queries import names
from gpverify.syntax.terms import (
    Indexed,
    Named,
    Symbol,
)

_CONSTANTS = re.compile(rf"{english.LEAVING_OUT.pattern}\w* (?:\w+ ){{0,2}}constants?\b")
_CONSTANT_TERM = re.compile(r"\+(?:[cC]onst\w*\.?|C)$")
# Words that take a notation out of its usual sense.
_OTHER_SENSES = {
    BAR: re.compile(r"\bcent(?:re|ere)d\b|mean[ -]zero|zero[ -]mean|frequency table|grouped"),
    "[": re.compile("(?:integer|integral|fractional) part|(?:greatest|nearest) integer"),
    "^(": re.compile("(?:rising|falling|ascending|descending) factorial|factorial power"),
}
_REDEFINING = re.compile(r"\bredefin|(?:discrete|finite|forward) (?:derivative|difference)")
_MODULO = re.compile(r"\W*[^.]*\bmodulo\b")
_INDETERMINATE = re.compile(r"-?0[·×]?(?:log|ln)(?:_\w)?\(?0\)?")
_INTEGRATION_CONSTANT = re.compile(r"\+C$")


def of_values(link: Link, read: Readings, valued: Mapping[str, Link]) -> Unread | None:
    """A formula that has come to a number before may now be taken at other values."""
    earlier = valued.get(link.left.key)
    data = [used for used in read.used if not used.uses]
    if (
        link.is_head
        and earlier
        and data
        and all(d.block.order <= earlier.block.order for d in data)
    ):
        return Excuse.OTHER_CASE.given("claim", "suppose", line=earlier.line)
    return None


def of_recurrences(read: Readings, recurrences: Mapping[str, Link]) -> Unread | None:
    """A recurrence ties the members that one side has to those that the other has."""
    if not recurrences:
        return None
    left, right = ({x for x in side.walk() if isinstance(x, Indexed)} for side in read.sides)
    moved = {member.name for member in left ^ right}
    lines = [link.line for name, link in recurrences.items() if name[:-2] in moved]
    return Excuse.UNSTATED_PREMISE.given("claim", "suppose", line=lines[0]) if lines else None


def inverts(link: Link, read: Readings) -> bool:
    """Whether a consequence has just the names of one definition, which it solves for another."""
    own = names(*read.written)
    near = [used for used in read.used if link.is_consequence or used.block is link.block]
    is_derived = link.is_consequence or link.is_later_row
    return is_derived and any(own == used.uses | {used.name} for used in near)


def of_role(link: Link, rule: Rule, read: Readings) -> Unread | None:
    """Why a relation that is taken as a claim may have another role."""
    if rule == Rule.SELF_REFERENCE:
        is_reason = english.GIVES_REASON.search(link.words)  # as in "since X² = X"
        return Excuse.MAYBE_UPDATE.given("claim", "suppose", suspect=not is_reason)
    if rule == Rule.IDENTITY and _is_redefinition(link, read) and not link.is_consequence:
        return Excuse.MAYBE_REDEFINED.given("claim", "suppose", suspect=link.block.formula.display)
    if has(link.left.tokens, "'′") and (
        (link.is_head and english.UPDATED.search(link.words))
        or _REDEFINING.search(link.block.before)
    ):
        return Excuse.MAYBE_REDEFINED.given("claim", "suppose")
    unknowns = names(*read.written)
    if not (link.is_head and unknowns) or evaluates(*read.written) or rule != Rule.IDENTITY:
        return None
    if english.SEEKING.search(link.words):
        return Excuse.MAYBE_EQUATION.given("claim", "suppose")
    doubt = Excuse.MAYBE_EQUATION.given("claim", "suppose", suspect=True)
    if link.sign.op in INEQUALITIES:
        is_meant = link.is_consequence and not read.one_sided_names
        return replace(doubt, suspect=is_meant, unless_repaired=is_meant)
    if read.one_sided_names and read.one_sided_names - idle_names(
        read.sides[0], read.sides[1], read.one_sided_names
    ):
        return replace(doubt, suspect=False)
    if link.is_before_arrow:
        return doubt
    is_lone = link.is_last and (len(unknowns) == 1 or not link.block.formula.display)
    if english.EQUATION.search(link.words) or (
        is_lone and not read.used and read.readings[0].guessed
    ):
        return replace(doubt, unless_repaired=True)
    return None


def _is_redefinition(link: Link, read: Readings) -> bool:
    """Whether the left side is a defined function at plain symbols, as `g(b)` after `g(a) = …`."""
    if link.is_head and sequences.member(link.left.key):  # `x_{t+1}` after `x_t = …`
        return any(sequences.member(used.name) for used in read.used)
    left = read.written[0] if read.written else None
    if not isinstance(left, Named) or left.is_density or has(link.left.tokens, "'′^"):
        return False
    is_plain = all(isinstance(arg, Symbol | Indexed) for arg in left.args)
    return is_plain and any(used.is_function for used in read.used)


def in_words(link: Link) -> Unread | None:
    """Why a relation may not be meant as it stands, going by its chain and the words around it."""
    endless = [m for m in link.chain.members if m.key.endswith("∞") and len(m.tokens) < 3]
    if (
        endless
        and link.right not in endless
        and (link.left not in endless or len(link.right.tokens) > 2)
    ):
        return Excuse.INFINITE.given("trust ...")
    keys = [member.key for member in link.chain.members]
    if "∞" in link.left.key and english.DIVERGING.search(
        link.block.sentence + link.block.after[:200]
    ):
        return Excuse.INFINITE.given("trust ...")
    if "∫_" in link.left.key and any(_INTEGRATION_CONSTANT.search(key) for key in keys):
        return Excuse.ANTIDERIVATIVE.given("trust ...")
    if english.DENIED_AFTER.match(link.block.after) or english.QUIZ.search(
        link.block.before[-200:]
    ):
        return Excuse.DENIED.given()
    if slopes.is_called_for(link):
        return Excuse.MAYBE_EQUATION.given("claim", "suppose")
    block = link.block
    if link.is_last and english.RESCALED_AFTER.match(block.after):
        return Excuse.ROUNDED.given()
    if english.ABOUT_MISTAKES.search(block.heading) or english.CORRECTED_AFTER.search(block.after):
        return Excuse.DENIED.given()
    words = f"{link.block.sentence} {link.chain.link} {link.chain.remark}"
    is_proportion = any(sign.op == "∝" for sign in link.chain.signs[: link.index + 1])
    if is_proportion or _CONSTANT_TERM.search(link.right.key):  # which says so itself
        words = english.LEAVING_OUT.sub("", words)
    for pattern, excuse in (
        (english.DENIAL, Excuse.DENIED),
        (english.APPROXIMATING, Excuse.APPROXIMATED),
        (english.CONDITION_IN_WORDS, Excuse.CONDITION_IN_WORDS),
    ):
        is_moot = link.sign.op == "≈" and excuse == Excuse.APPROXIMATED
        is_moot |= (link.is_solution or link.is_equivalent) and excuse == Excuse.CONDITION_IN_WORDS
        if pattern.search(words) and not is_moot:
            is_exact = excuse == Excuse.APPROXIMATED and not pattern.search(
                _CONSTANTS.sub("", words)
            )
            return (
                replace(excuse.given(), suspect_for=("sign", "part"))
                if is_exact
                else excuse.given()
            )
    has_names = link.left.names or link.right.names
    if (has_names and english.RESTRICTING.search(block.before[-300:])) or _MODULO.match(
        block.after
    ):
        return Excuse.CONDITION_IN_WORDS.given()
    joined = block.previous if block.previous and block.before.strip() == "and" else block
    written, lead = link.left.key + link.right.key, joined.before[-300:]
    if any(sign in written and said.search(lead) for sign, said in _OTHER_SENSES.items()):
        return replace(Excuse.CONDITION_IN_WORDS.given(), suspect_for=())
    # A "not" that is about something else, as in "though they are not independent".
    weak = replace(Excuse.DENIED.given(), suspect_for=SIGN_OR_NUMBER if link.is_head else ANY_PART)
    if english.NEGATION.search(words):
        return weak
    is_agreed = "convention" in block.sentence and not link.left.names - {"log", "ln"}
    if is_agreed or _INDETERMINATE.fullmatch(link.left.key):
        return replace(Excuse.AGREED.given("trust ..."), only_if_undefined=True)
    return None
