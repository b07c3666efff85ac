"""A check at a few moderate points and few digits, for a goal with one integral inside another."""

from collections import Counter
from itertools import islice

from gpverify.claims.statements import Goal
from gpverify.numeric.check import judged, samples_of, vetted
from gpverify.numeric.evidence import Evidence
from gpverify.numeric.replay import witness_at
from gpverify.numeric.sampling.domain import Domain, separate
from gpverify.numeric.sampling.sample import PointRequest
from gpverify.syntax.terms import Symbol

_DIGITS, _LEAST_DIGITS = 12, 8
_BUDGET = 1_500_000  # of operations at one point
_MOST_UNDECIDED = 2


def check_roughly(goal: Goal, points: int) -> Evidence:
    mentions = Counter(name for hypothesis in goal.hypotheses for name in hypothesis.free)
    lone = [Symbol(name) for name in sorted(mentions) if mentions[name] == 1]
    # Away from 0, a shape gives no pole and no heavy tail.
    moderate = [bound for x in lone if (x > 0) in goal.hypotheses for bound in (x >= 2, x <= 6)]
    domain = Domain(separate((*goal.hypotheses, *moderate), goal.conclusion)[0], goal.conclusion)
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
