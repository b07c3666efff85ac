"""A check at a few points and few digits, for a goal with one integral inside another."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from gpverify.claims.statements import Goal
from gpverify.numeric.check import check, judged, samples_of, vetted
from gpverify.numeric.evidence import Effort, Evidence
from gpverify.numeric.replay import witness_at
from gpverify.numeric.sampling.domain import Domain, separate
from gpverify.numeric.sampling.sample import PointRequest
from gpverify.syntax.terms import TRUE, Compare, Symbol

_DIGITS, _LEAST_DIGITS = 12, 8
_BUDGET = 1_500_000  # of operations at one point
_MOST_UNDECIDED = 2
# Away from 0, a shape gives no pole and no heavy tail. Near 0 is where a mean ceases to exist.
_MODERATE, _SLIGHT = (Fraction(2), Fraction(6)), (Fraction(1, 16), Fraction(1, 8))


def check_roughly(goal: Goal, points: int, in_full: bool = False) -> Evidence:
    """Moderate points can refute, or confirm a proof. `in_full` they must pass it by themselves."""
    related, others = separate(goal.hypotheses, goal.conclusion)
    if others and (met := check(Goal(tuple(others), TRUE), Effort(points=1, aimed=False))).reason:
        return met
    goal = Goal(tuple(related), goal.conclusion)
    mentions = Counter(name for hypothesis in related for name in hypothesis.free)
    lone = [Symbol(name) for name in sorted(mentions) if mentions[name] == 1]
    positive = [x for x in lone if (x > 0) in related]
    evidence = _between(goal, positive, _MODERATE, points)
    if not (in_full and evidence.outcome == "agreed" and goal.conclusion.free):
        return evidence
    if not (isinstance(goal.conclusion, Compare) and goal.conclusion.op == "="):
        reason = "it holds at a few points, which cannot stand for all here"
        return replace(evidence, outcome="undecided", reason=reason)
    if positive and (near := _between(goal, positive, _SLIGHT, 1)).outcome != "agreed":
        return replace(near, reason=near.reason and f"at parameters near 0, {near.reason}")
    return evidence


def _between(
    goal: Goal, symbols: list[Symbol], ends: tuple[Fraction, Fraction], points: int
) -> Evidence:
    bounds = [bound for x in symbols for bound in (x >= ends[0], x <= ends[1])]
    domain = Domain(separate((*goal.hypotheses, *bounds), goal.conclusion)[0], goal.conclusion)
    requests = [PointRequest(style="positive"), PointRequest(style="generic")] * 10 * points
    digits, reasons, wanted = list[int](), list[str](), points if goal.conclusion.free else 1
    for sample in islice(samples_of(domain, requests), wanted + _MOST_UNDECIDED):
        truth = judged(sample, goal.conclusion, _DIGITS, _BUDGET)
        if truth and truth.holds is False:
            truth = vetted(sample, goal.conclusion, truth, _DIGITS)
            if truth.holds is None:
                reason = f"it seems to fail, but {truth.reason}"
                return Evidence("undecided", len(digits), reason=reason)
            return Evidence(
                "failed", len(digits), witness=witness_at(goal.conclusion, sample, truth)
            )
        if truth and truth.holds and truth.digits >= _LEAST_DIGITS:
            digits.append(truth.digits)
        elif truth:
            reasons.append(truth.reason or "too few digits were reached")
        if len(digits) == wanted:
            return Evidence("agreed", wanted, min(digits))
        if len(reasons) == _MOST_UNDECIDED:
            break
    return Evidence("undecided", len(digits), reason=[*reasons, "too few points were found"][0])
