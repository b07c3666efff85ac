"""The numeric check of a goal with unknown smooth functions, on concrete ones."""

from dataclasses import replace
from math import ceil

from gpverify.claims.statements import Goal
from gpverify.numeric.chance.concrete import PLAIN_CHOICES, Functions, unknown_calls
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort, Evidence
from gpverify.syntax import terms as t
from gpverify.syntax.names import INVERSE
from gpverify.syntax.queries import quantified_conjuncts

_MOST_CHOICES, _PROVED_CHOICES, _TESTED_CHOICES = 14, 2, 5
_HOPELESS = 5  # the choice by which each kind of function has been tried


def check_on_functions(goal: Goal, effort: Effort) -> tuple[Evidence, Goal]:
    """The evidence, and the goal with the functions that were tried last."""
    calls = unknown_calls(goal.conclusion, *goal.hypotheses)
    if _reaches_infinity(goal.conclusion):
        return Evidence(
            "undecided", reason="it depends on how a function behaves at infinity"
        ), goal
    has_limit = any(isinstance(part, t.Limit) for part in goal.conclusion.walk())
    wanted = _TESTED_CHOICES if effort.aimed else _PROVED_CHOICES
    each = replace(effort, points=ceil(effort.points / wanted), aimed=False)
    points, agreed, reason, tried = 0, 0, "", goal
    # Only a proof is confirmed on the plain functions, which satisfy identities of their own.
    for choice in range(PLAIN_CHOICES if effort.aimed else 0, _MOST_CHOICES):
        functions = Functions(calls, choice, effort.seed, has_limit)
        tried = Goal(
            tuple(map(functions.put_in, goal.hypotheses)), functions.put_in(goal.conclusion)
        )
        evidence = check(tried, each)
        if (witness := evidence.witness) and not witness.undefined:
            if doubt := _doubt(goal):
                return Evidence("undecided", reason=doubt), tried
            shown = replace(witness, values=functions.shown() | witness.values)
            return replace(evidence, witness=shown), tried
        if evidence.outcome == "agreed":
            points, agreed = points + evidence.points, agreed + 1
        else:
            reason = str(witness.undefined) if witness else evidence.reason
        if not agreed and choice >= _HOPELESS:
            break
        if agreed == wanted:
            return replace(evidence, points=points, exhaustive=False), tried
    return Evidence("undecided", points, reason=reason), tried


def has_nested_integrals(goal: Goal) -> bool:
    """Whether an unknown function of both variables stands in an integral within another."""
    integrals = [part for part in goal.conclusion.walk() if isinstance(part, t.Integral)]
    return any(
        {outer.var.name, inner.var.name} <= call.free
        for outer in integrals
        for inner in outer.body.walk()
        if isinstance(inner, t.Integral)
        for call in unknown_calls(inner.body)
    )


def _reaches_infinity(conclusion: t.Condition) -> bool:
    binders = [part for part in conclusion.walk() if isinstance(part, t.Binder)]
    return any(unknown_calls(x) and any(t.OO in end.walk() for end in x.outer) for x in binders)


def _doubt(goal: Goal) -> str:
    """Why a failure at one point may come from a function that the author has ruled out."""
    stated = [c for _, c in quantified_conjuncts(*goal.hypotheses) if unknown_calls(c)]
    stated = [condition for condition in stated if not isinstance(condition, t.Defined)]
    is_equation = isinstance(goal.conclusion, t.Compare) and goal.conclusion.op == "="
    has_value = any(isinstance(x, t.Compare) and x.op == "=" for c in stated for x in c.walk())
    if stated and (has_value or not is_equation):
        return "what is assumed of a function may be meant at every point"
    is_inverted = any(call.name.endswith(INVERSE) for call in unknown_calls(goal.conclusion))
    return "a function may be meant to increase" if is_inverted and not is_equation else ""


def can_be_tested(goal: Goal) -> bool:
    """Whether a few functions are fair to the step: they are to an identity on a bounded range."""
    conclusion = goal.conclusion
    has_corner = any(
        isinstance(part, t.Piecewise | t.Indicator)
        or (isinstance(part, t.Apply) and part.op in ("abs", "sign", "min", "max", "floor", "ceil"))
        for part in conclusion.walk()
    )
    is_equation = isinstance(conclusion, t.Compare) and conclusion.op == "="
    return is_equation and not has_corner and not _doubt(goal)
