"""A goal's truth by mpmath: at one point, and at the points that Hypothesis draws."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from gpverify.claims.statements import Goal
from gpverify.crosscheck.evaluation import SIGNS, Evaluator, Unknown, is_finite
from gpverify.crosscheck.findings import Finding
from gpverify.crosscheck.functions import DIGITS, MP, CannotEvaluate, Real, Undefined, order
from gpverify.syntax import terms as t
from gpverify.syntax.queries import conjuncts

DRAWN, DRAWN_WITH_INTEGRAL = 12, 3
POINT_BUDGET = 600_000  # operations
_STEP_BUDGET = 3_000_000
_FINER = 1.5  # times the digits, before sides are said to differ
_ROUNDING = 1e-8  # a gap that those digits shrink by this factor was rounding


@dataclass(frozen=True)
class Outcome:
    holds: bool
    sides: str = ""


def truth(conclusion: t.Condition, evaluator: Evaluator) -> Outcome:
    """Whether the conclusion holds at the evaluator's point. It may raise `CannotEvaluate`."""
    for part in conjuncts(conclusion):
        if not isinstance(part, t.Compare):
            if not evaluator.holds(part):
                return Outcome(False)
        elif not (outcome := _comparison(part, evaluator)).holds:
            return outcome
    return Outcome(True)


def _comparison(relation: t.Compare, evaluator: Evaluator) -> Outcome:
    def sides() -> tuple[Real, Real]:
        return evaluator.value(relation.lhs), evaluator.value(relation.rhs)

    try:
        left, right = sides()
        if order(left, right) in SIGNS[relation.op]:
            return Outcome(True)
        rough = abs(left - right)
        with MP.workprec(int(MP.prec * _FINER)):
            left, right = sides()
            sign = 0 if abs(left - right) < rough * _ROUNDING else order(left, right)
    except Undefined:
        return Outcome(False, "a side has no value")
    if not sign and left != right and 0 not in SIGNS[relation.op]:
        raise CannotEvaluate("the sides are too close to tell apart")
    shown = f"the sides are {MP.nstr(left, 15)} and {MP.nstr(right, 15)}"
    return Outcome(sign in SIGNS[relation.op], shown)


def truth_at(conclusion: t.Condition, source: Callable[[Unknown], Real]) -> Outcome:
    with MP.workdps(DIGITS):
        return truth(conclusion, Evaluator(source, POINT_BUDGET))


def at_drawn_points(goal: Goal, seed: int) -> Finding:
    try:
        with MP.workdps(DIGITS):
            return _search(goal, seed)
    except CannotEvaluate as why:
        return Finding("mpmath", None, str(why))


def _search(goal: Goal, seed: int) -> Finding:
    from gpverify.crosscheck.points import Domain, Draft  # these two load Hypothesis
    from gpverify.drawing import drive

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

    count = DRAWN_WITH_INTEGRAL if any(map(_is_costly, goal.conclusion.walk())) else DRAWN
    drive(visit, domain.drafts(), count, seed, domain.boundary())
    if failures:
        return Finding("mpmath", False, failures[0])
    if len(agreed) < max(1, len(doubts)):
        return Finding("mpmath", None, doubts[0] if doubts else "no point of the domain was found")
    points = f"{len(agreed)} point{'s' * (len(agreed) != 1)}"
    return Finding("mpmath", True, f"it holds at {points}, in {DIGITS} digits")


def _is_costly(node: t.Node) -> bool:
    return isinstance(node, t.Integral) or (isinstance(node, t.Sum) and not is_finite(node))


def _text(values: Mapping[Unknown, Real]) -> str:
    def label(name: str, indices: tuple[int, ...]) -> str:
        listed = ",".join(map(str, indices))
        return f"{name}_{listed if listed.isdigit() else '{' + listed + '}'}" if indices else name

    ordered = sorted(values.items(), key=lambda item: (bool(item[0][1]), item[0]))
    return ", ".join(f"{label(*u)} = {MP.nstr(x, 15).removesuffix('.0')}" for u, x in ordered)
