"""Questions about one statement: which hypotheses it needs, and its values at a point."""

from collections.abc import Iterator
from dataclasses import replace

from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import as_written, judge
from gpverify.audit.settings import Precision
from gpverify.claims.arrays import is_about_arrays, with_dimensions
from gpverify.claims.chance import declared_random
from gpverify.claims.claims import Reading
from gpverify.claims.statements import FormulaStatement, Goal, is_abstract
from gpverify.errors import GpverifyError
from gpverify.numeric.arrays import check as on_matrices
from gpverify.numeric.replay import parse_assignments, values_at
from gpverify.numeric.sampling.point_text import member_named
from gpverify.syntax.names import latex_to_text
from gpverify.syntax.queries import families, quantified, quantified_conjuncts
from gpverify.syntax.terms import TRUE, And, Compare, Condition, Defined, ForAll


def both_sides(
    statement: FormulaStatement, at: str, precision: Precision
) -> list[str] | GpverifyError:
    if is_abstract(statement):
        return GpverifyError("--at gives a point, but this step is about a joint law")
    try:
        goal = statement.goal()
        point = {_meant(name, goal): value for name, value in parse_assignments(at).items()}
        if is_about_arrays(statement):
            replay = on_matrices.values_at(with_dimensions(goal), point)
        else:
            replay = values_at(goal, point, precision.digits)
            replay = as_written(replay, statement, point, precision)
    except GpverifyError as error:
        return error
    outcome = {True: "holds", False: "fails", None: "cannot be decided"}[replay.holds]
    return [
        f"left  = {replay.lhs}",
        f"right = {replay.rhs}",
        *([replay.undefined] if replay.undefined else []),
        f"the step {outcome} here",
        *(f"the point is outside the domain: {unmet} is false" for unmet in replay.unmet),
    ]


def _meant(name: str, goal: Goal) -> str:
    """The name that was typed, which is LaTeX unless the goal has it with its backslash."""
    whole, member = And((*goal.hypotheses, goal.conclusion)), member_named(name)
    as_typed = name in whole.free or (member and member.name in families(whole))
    return name if as_typed else latex_to_text(name)


def needed_hypotheses(statement: FormulaStatement, precision: Precision) -> list[str]:
    """What happens when each hypothesis in turn is relaxed to its boundary, and then dropped."""
    stated = [quantified(*part) for part in quantified_conjuncts(*statement.hypotheses)]
    lines = []
    for position, hypothesis in enumerate(stated):
        if _is_declaration(hypothesis) or declared_random([hypothesis]):
            continue
        for weaker in _relaxations(hypothesis):
            relaxed = (*stated[:position], weaker, *stated[position + 1 :])
            kept = tuple(part for part in relaxed if part != TRUE)
            result = judge(Task(Reading(replace(statement, hypotheses=kept))), precision)
            change = "without it" if weaker == TRUE else f"with {weaker}"
            if result.verdict == "refuted":
                lines.append(f"{hypothesis} is needed: {change} the step {result.reason}")
                break
        else:
            lines.append(f"{hypothesis} {_UNNEEDED[result.verdict]}")
    return lines


def _is_declaration(hypothesis: Condition) -> bool:
    return all(isinstance(part, Defined) for _, part in quantified_conjuncts(hypothesis))


_UNNEEDED = {
    "proved": "is not needed: the step is proved without it",
    "tested": "seems not to be needed: the step is tested without it",
    "open": "may be needed: without it the step is open",
}


def _relaxations(condition: Condition) -> Iterator[Condition]:
    match condition:
        case Compare(op="<" | ">" as op):
            yield replace(condition, op="<=" if op == "<" else ">=")
        case ForAll(body=body):
            yield from (replace(condition, body=b) for b in _relaxations(body) if b != TRUE)
    yield TRUE
