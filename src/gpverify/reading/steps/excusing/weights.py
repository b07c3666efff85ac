"""Weights and probabilities often have a total of 1 that no formula states."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.syntax.names import family_key
from gpverify.syntax.printing import to_latex
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import OO, TRUE, Condition, Indexed, Sum, Term

_USUAL_LETTERS = frozenset("pqwπωθαλγ")


def with_total_of_one(reading: Reading, totalled: Collection[str]) -> Iterator[Reading]:
    """For each family of weights in a sum, a reading that only excuses.

    `totalled` are the families that the words call weights, whatever their letter.
    """
    statement = reading.statement
    assert isinstance(statement, Relation)
    formulas: list[Term | Condition] = [statement.lhs, statement.rhs, *statement.hypotheses]
    free = frozenset[str]().union(*[formula.free for formula in formulas])
    sums = (x for formula in formulas for x in unfold(formula).walk() if isinstance(x, Sum))
    totals = {
        member.name: replace(total, body=member)
        for total in sums
        if total.where == TRUE and total.upper != OO
        for member in total.body.walk()
        if isinstance(member, Indexed) and member.indices == (total.var,)
        if member.name in _USUAL_LETTERS or family_key(member.name) in totalled
    }
    for total in totals.values():
        condition = total.eq(1)
        if total.free <= free:
            proviso = Unread(
                Cause.UNSTATED_CONDITION,
                f"it holds if {condition}",
                (f"assume {to_latex(condition)}",),
            )
            narrower = replace(statement, hypotheses=(*statement.hypotheses, condition))
            yield replace(reading, statement=narrower, proviso=proviso, helps_only=True)
