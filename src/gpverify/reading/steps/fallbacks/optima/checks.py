"""Hands a relation with an optimum on a side to the check that fits it."""

from typing import cast

from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.shorthand.optima import optimum
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import SectionTable
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.fallbacks.optima import objectives, values
from gpverify.reading.steps.fallbacks.restating import Restater
from gpverify.syntax.terms import Comparison

_MIRRORED = {"=": "=", "<=": ">=", ">=": "<="}


def names_optimum(link: Link) -> bool:
    """Whether it is such as `θ̂ = argmax …`, and no word presents that as a result."""
    right, name = optimum(link.right), only_head(link.left.tokens)
    is_plain = link.is_head and link.sign.op in ("=", "∈") and name and right and right.is_place
    return bool(is_plain) and not (link.is_consequence or link.block.is_result)


def of(restater: Restater, table: SectionTable, are_scalars: bool) -> Check | None:
    link = restater.link
    left, right, op = optimum(link.left), optimum(link.right), link.sign.op
    if op == "∈" and right and right.is_place and not left:
        op = "="
    if op not in _MIRRORED or (op != "=" and any(x and x.is_place for x in (left, right))):
        return None
    if left and right:
        if left.is_place and right.is_place:
            return objectives.same_place(restater, left, right)
        are_values = are_scalars and not (left.is_place or right.is_place)
        compare = cast(Comparison, op)
        return objectives.same_value(restater, left, right, compare) if are_values else None
    found, value = (left, link.right) if left else (right, link.left)
    if not (found and are_scalars):
        return None
    compare = cast(Comparison, op if left else _MIRRORED[op])
    return values.compared(restater, found, compare, value, table)
