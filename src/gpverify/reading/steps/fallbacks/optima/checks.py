"""Hands a relation with an optimum on a side to the check that fits it."""

from dataclasses import replace
from typing import cast

from gpverify.claims.claims import Premise
from gpverify.reading.evidence.histories import Statement
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.shorthand.optima import optimum
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import SectionTable
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.fallbacks.optima import objectives, values
from gpverify.reading.steps.fallbacks.restating import Restater, firm
from gpverify.syntax.terms import Comparison

_MIRRORED: dict[str, Comparison] = {"=": "=", "<=": ">=", ">=": "<="}


def names_optimum(link: Link) -> bool:
    """Whether it is such as `θ̂ = argmax …`, and no word presents that as a result.

    Before a link that works the optimum out, "so" is about that link.
    """
    right, name = optimum(link.right), only_head(link.left.tokens)
    is_plain = link.is_head and link.sign.op in ("=", "∈") and name and right and right.is_place
    is_result = link.block.is_result or (link.is_consequence and optimum(link.chain.members[-1]))
    return bool(is_plain and not is_result)


def of(
    restater: Restater, table: SectionTable, are_scalars: bool, is_sure: bool = True
) -> Check | None:
    link = restater.link
    left, right, op = optimum(link.left), optimum(link.right), link.sign.op
    if op == "∈" and right and right.is_place and not left:
        op = "="
    if op not in _MIRRORED or (op != "=" and any(x and x.is_place for x in (left, right))):
        return None
    comparison = cast(Comparison, op)
    if left and right and left.is_place and right.is_place:
        return objectives.same_place(restater, left, right, is_sure)
    if not are_scalars:
        return None
    if left and right:
        are_values = not (left.is_place or right.is_place)
        return objectives.same_value(restater, left, right, comparison) if are_values else None
    if left:
        return values.compared(restater, left, comparison, link.right, table)
    return values.compared(restater, right, _MIRRORED[op], link.left, table) if right else None


def returning(
    restater: Restater, earlier: Statement, table: SectionTable, are_scalars: bool
) -> Check | None:
    """The check of a new value of a name whose last one was an optimum. It is never refuted."""
    link = restater.link
    restater = replace(restater, link=replace(link, left=earlier.value))
    if not (check := of(restater, table, are_scalars, link.is_consequence)):
        return None
    premise = Premise(earlier.location, f"{link.left.text} = {earlier.value.text}")
    readings = tuple(replace(r, premises=(premise, *r.premises)) for r in check.readings)
    other = Excuse.OTHER_CASE.given("suppose", line=earlier.line, suspect=link.is_consequence)
    return replace(check, readings=readings, excuse=firm([check.excuse, other]))
