"""Which inline relations are steps. The others are only counted.

Running text is full of conditions and examples, so an inline claim that has an excuse is a step
only if it is written as a rule is, or as a derived formula. Whether it holds plays no part.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from gpverify.claims.claims import Assumed, Step, Unread
from gpverify.errors import Location
from gpverify.reading.latex.scope import definable
from gpverify.reading.page import english
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.syntax.queries import names

_RULES = (Rule.IDENTITY.label, Rule.FIRST_VALUE.label, Rule.REPEATED.label)
_WEAK_EXCUSES = ("", "hidden-property", "dependent")
# Words that make a relation a property of its letters, or a mere mention.
_OF_ITS_LETTERS = re.compile(r"\b(?:assum|suppos|requir|like\b|such as|means?\b|i\.e|so that)")


def steps_and_others(
    links: Sequence[Link], steps: Sequence[Step]
) -> tuple[list[Step], list[Location]]:
    """The steps that can pass and can fail, and the places of the other claims.

    Steps beyond the `links` are implied ones.
    """
    kept: list[Step] = []
    counted: list[Location] = []
    follows = False
    for at, step in enumerate(steps):
        why = step.unchecked_because or step.excuse_if_false
        is_kept = not why or (isinstance(why, Unread) and why.suspect)
        if not is_kept and at < len(links):
            is_kept = _is_written_as_rule(links[at], step) or _is_worked_out(links[at], step)
        if is_kept:
            kept.append(replace(step, continues=step.continues and follows))
        elif not isinstance(step.unchecked_because, Assumed):
            counted.append(step.location)
        follows = is_kept
    return kept, counted


def _is_written_as_rule(link: Link, step: Step) -> bool:
    """Whether one side rewrites the other with no new name, as in `Var(aX + b) = a² Var(X)`."""
    excuse = step.excuse_if_false
    if not excuse or excuse.rule not in _WEAK_EXCUSES or "sign" not in excuse.lapses_for:
        return False
    if link.sign.op != "=" or step.rules[0] not in _RULES or link.is_announced:
        return False
    if _OF_ITS_LETTERS.search(link.block.sentence) or english.IF_AFTER.match(link.block.after):
        return False
    left, right = map(names, step.readings[0].statement.formulas()[:2])
    are_both_names = definable(link.left) and definable(link.right)
    return bool(right) and right <= left and bool(link.right.names) and not are_both_names


def _is_worked_out(link: Link, step: Step) -> bool:
    """Whether it is a formula that the page derives, in names that its left side rests on."""
    is_derived = link.is_consequence or not link.is_head or Rule.RETURNING.label in step.rules
    if step.unchecked_because or not is_derived or link.sign.op != "=" or link.is_announced:
        return False
    if _OF_ITS_LETTERS.search(link.block.sentence) or english.CASE.search(link.block.sentence):
        return False
    own = next((one for one in step.readings if not one.helps_only), step.readings[0]).statement
    left, right = own.formulas()[:2]
    is_formula = len(link.right.tokens) > 3 and bool(names(right))
    is_quantity = len(link.left.tokens) > 1
    return is_formula and is_quantity and names(right) <= names(left, *own.hypotheses)
