"""A goal's truth by mpmath, at the points that Hypothesis draws."""

from collections.abc import Mapping

from gpverify.claims.statements import Goal
from gpverify.crosscheck.evaluation import EVALUATED, Evaluator, Unknown, is_costly
from gpverify.crosscheck.findings import Finding
from gpverify.crosscheck.functions import DIGITS, MP, CannotEvaluate, Real
from gpverify.crosscheck.one_law import written_out
from gpverify.crosscheck.points import Domain, Draft
from gpverify.crosscheck.truth import POINT_BUDGET, truth
from gpverify.drawing import drive
from gpverify.syntax import terms as t

DRAWN, DRAWN_WITH_INTEGRAL = 12, 3
_STEP_BUDGET = 3_000_000  # operations


def at_drawn_points(goal: Goal, seed: int) -> Finding:
    try:
        with MP.workdps(DIGITS):
            return _search(written_out(goal), seed)
    except CannotEvaluate as why:
        return Finding("mpmath", None, str(why))


def _search(goal: Goal, seed: int) -> Finding:
    for part in t.And((goal.conclusion, *goal.hypotheses)).walk():
        if not isinstance(part, EVALUATED):
            raise CannotEvaluate(f"not converted: mpmath has no way to evaluate {part}")
    domain = Domain(goal)
    agreed: set[str] = set()
    failures: list[str] = []
    doubts: list[str] = []
    spent = 0

    def visit(draft: Draft) -> None:
        nonlocal spent
        if failures or spent > _STEP_BUDGET:
            return
        evaluator = Evaluator(lambda _: None, POINT_BUDGET)
        try:
            if point := domain.point(draft):
                evaluator.source = point
                outcome = truth(goal.conclusion, evaluator)
                if outcome.holds:
                    agreed.add(_text(evaluator.read))
                else:
                    where = f"at {_text(evaluator.read)}" if evaluator.read else "as it stands"
                    failures.append(": ".join(filter(None, [f"it fails {where}", outcome.sides])))
        except CannotEvaluate as why:
            doubts.append(str(why))
        spent += POINT_BUDGET - evaluator.budget

    count = DRAWN_WITH_INTEGRAL if is_costly(goal.conclusion) else DRAWN
    drive(visit, domain.drafts(), count, seed, domain.boundary())
    if failures:
        return Finding("mpmath", False, failures[0])
    if len(agreed) < max(1, len(doubts)):
        return Finding("mpmath", None, doubts[0] if doubts else "no point of the domain was found")
    points = f"{len(agreed)} point{'s' * (len(agreed) != 1)}"
    return Finding("mpmath", True, f"it holds at {points}, in {DIGITS} digits")


def _text(values: Mapping[Unknown, Real]) -> str:
    def label(name: str, indices: tuple[int, ...]) -> str:
        listed = ",".join(map(str, indices))
        return f"{name}_{listed if listed.isdigit() else '{' + listed + '}'}" if indices else name

    ordered = sorted(values.items(), key=lambda item: (bool(item[0][1]), item[0]))
    return ", ".join(f"{label(*u)} = {MP.nstr(x, 15).removesuffix('.0')}" for u, x in ordered)
