"""Why two sides are not proportional: their ratios at the two points of a witness."""

from contextlib import suppress
from dataclasses import replace

from gpverify.claims.statements import Goal, Relation
from gpverify.errors import GpverifyError
from gpverify.numeric.evidence import Witness
from gpverify.numeric.replay import read_point, values_at
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import ONE


def with_ratios(statement: Relation, witness: Witness, digits: int) -> Witness:
    """The witness of a `∝` has a second value, such as `λ′`, for each of its variables."""
    if statement.op != "∝" or witness.undefined:
        return witness
    ratio = Goal((), unfold((statement.lhs / statement.rhs).eq(ONE)))
    copies = statement.second_values()
    first = {name: x for name, x in witness.values.items() if name not in copies.values()}
    second = first | {name: witness.values[c] for name, c in copies.items() if c in witness.values}
    ratios = []
    with suppress(GpverifyError):
        for point in (first, second):
            known = {name: x for name, x in point.items() if _is_in(ratio, name)}
            at = ", ".join(f"{name} = {point[name]}" for name in copies if name in point)
            ratios.append(f"{values_at(ratio, known, digits).lhs} at {at}")
        return replace(witness, ratios=tuple(ratios))
    return witness


def _is_in(goal: Goal, name: str) -> bool:
    try:
        read_point(goal, {name: "1"})
    except GpverifyError:
        return False
    return True
