"""Where the variable tends, if the page does not say."""

from collections.abc import Sequence

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.latex.grammar.binders.limits import COUNTING
from gpverify.reading.latex.shorthand.remainders import Remainder, with_factors
from gpverify.reading.steps.fallbacks.asymptotics import approaches
from gpverify.reading.steps.fallbacks.asymptotics.approaches import Approach
from gpverify.reading.steps.fallbacks.restating import Restater, Sides
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import (
    OO,
    ZERO,
    Apply,
    Term,
)


def candidates(restater: Restater, asked: Sequence[Remainder]) -> set[str]:
    """The names that may be the variable: those of the remainder, or else of the left side."""
    orders = [restater.formulas.likeliest(remainder.order) for remainder in asked]
    left = restater.formulas.likeliest(with_factors(restater.link.left, "C?")[0])
    found = names(*[order for order in orders if order is not None])
    return {x for x in found or (names(left) if left is not None else ()) if "?" not in x}


def guessed(
    restater: Restater,
    sides: Sides,
    asked: Sequence[Remainder],
    variables: list[str],
) -> tuple[Approach, list[tuple[Approach, Unread]], Unread | None] | None:
    """The usual approach, the other candidates, and why a failure of them all may not count."""
    link = restater.link
    unsaid = Unread(Cause.APPROXIMATION, "it does not say where its variable tends", suspect=True)
    said = [
        x
        for x in approaches.earlier(link, restater.blocks, restater.formulas)
        if x.variable in variables
    ]
    if variables in (["n"], ["N"]):
        return Approach(variables[0], OO), [], None if asked else unsaid
    order = restater.formulas.likeliest(asked[0].order) if asked else None
    known = _known(sides.right, {remainder.name for remainder in asked})
    shown = approaches.shown_by(order, known, variables) if order is not None else None
    approach, is_plain = shown or (None, False)
    if len(variables) == 1 and variables[0] in COUNTING and not is_plain:
        approach = Approach(variables[0], OO)
    if said and not is_plain and len({x.variable for x in said}) == 1:
        approach = said[0]
    if approach is None:
        return None
    if approach.to not in (ZERO, OO):
        return approach, [], unsaid
    other = Approach(approach.variable, OO if approach.to == ZERO else ZERO)
    reason = f"it fails {approach}, and holds only {other}: say which is meant"
    proviso = Unread(Cause.APPROXIMATION, reason, suspect=is_plain)
    return approach, [(other, proviso)], unsaid


def _known(side: Term, factors: set[str]) -> Term:
    """The terms that stand beside a remainder."""
    for part in side.walk():
        if isinstance(part, Apply) and part.op == "add":
            rest = [arg for arg in part.args if factors.isdisjoint(arg.free)]
            inner = [arg for arg in part.args if arg not in rest]
            if inner and _known(inner[0], factors) == ZERO:
                return add_all(rest)
    return ZERO
