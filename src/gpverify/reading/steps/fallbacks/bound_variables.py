"""Which relations are about a variable that they bind: optima, and asymptotic claims."""

from collections.abc import Sequence

from gpverify.claims.claims import Unread
from gpverify.reading.evidence.histories import Statement
from gpverify.reading.latex.shorthand.optima import optimum
from gpverify.reading.roles.rules import Rule
from gpverify.reading.roles.table import SectionTable
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.fallbacks.asymptotics import checks as asymptotics
from gpverify.reading.steps.fallbacks.restating import Restater


def reviewed(
    restater: Restater,
    rule: Rule,
    check: Check,
    earlier: Sequence[Statement],
    table: SectionTable,
    are_scalars: bool,
) -> tuple[Rule, Check | None] | None:
    """The role of such a relation, and its check unless it is a definition.

    `earlier` holds the last value of its left side, if that has one.
    """
    link = restater.link
    is_open = isinstance(check.unchecked, Unread) or bool(check.excuse and not check.excuse.rule)
    if any(map(optimum, (link.left, link.right, *[x.value for x in earlier]))):
        from gpverify.reading.steps.fallbacks.optima import checks as optima

        if not (is_open or check.excuse or link.sign.op == "∈"):
            return None
        if found := optima.of(restater, table, are_scalars):
            return Rule.IDENTITY, found
        if earlier and rule == Rule.RETURNING:
            found = optima.returning(restater, earlier[0], table, are_scalars)
            return (rule, found) if found else None
        is_definition = is_open and not earlier and optima.names_optimum(link)
        return (Rule.FIRST_VALUE, None) if is_definition else None
    if link.sign.op in ("~", "→"):
        is_asymptotic = is_open or (rule == Rule.FIRST_LAW and not link.is_announced)
    else:
        is_claim = rule.role == "claim" or rule == Rule.FIRST_VALUE
        is_asymptotic = is_claim and asymptotics.has_remainder(
            link, restater.formulas, restater.blocks
        )
    found = asymptotics.of(restater, check) if is_asymptotic and are_scalars else None
    return (Rule.IDENTITY, found) if found else None
