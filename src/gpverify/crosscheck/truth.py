"""A condition's truth at one point, with more digits before sides are said to differ."""

from dataclasses import dataclass

from gpverify.crosscheck.evaluation import SIGNS, Evaluator, is_costly
from gpverify.crosscheck.functions import MP, CannotEvaluate, Real, Undefined, order
from gpverify.syntax import terms as t
from gpverify.syntax.queries import conjuncts

POINT_BUDGET = 600_000  # operations
_FINER, _FINER_WITH_INTEGRAL = 6, 1.5  # times the digits
_ROUNDING = 1e-8  # a gap that those digits shrink by this factor was rounding
_UNSTABLE = "a value changes with the precision"  # as a 0/0 does that rounding hides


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
    except Undefined:
        return Outcome(False, "a side has no value")
    if order(left, right) in SIGNS[relation.op]:
        return Outcome(True)
    rough = abs(left - right)
    finer = _FINER_WITH_INTEGRAL if is_costly(relation) else _FINER
    with MP.workprec(int(MP.prec * finer)):
        try:
            before, (left, right) = (left, right), sides()
        except Undefined:
            raise CannotEvaluate(_UNSTABLE) from None
        sign = 0 if abs(left - right) < rough * _ROUNDING else order(left, right)
    moved = max(abs(left - before[0]), abs(right - before[1]))
    if sign not in SIGNS[relation.op] and moved > max(abs(left), abs(right)) * _ROUNDING:
        raise CannotEvaluate(_UNSTABLE)
    if not sign and left != right and 0 not in SIGNS[relation.op]:
        raise CannotEvaluate("the sides are too close to tell apart")
    shown = f"the sides are {MP.nstr(left, 15)} and {MP.nstr(right, 15)}"
    return Outcome(sign in SIGNS[relation.op], shown)
