"""The kernel and the full numeric check never disagree, and no true step is refuted."""

import sys
from collections import Counter

import pytest
from generation import FAMILIES, steps

from gpverify.audit.judging.verdicts import TESTED_POINTS, TESTED_POINTS_WITH_INTEGRAL
from gpverify.drawing import drive
from gpverify.kernel.theorem import Theorem
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.numeric.sampling.domain import is_costly
from gpverify.tactics.prove import contradictory, prove

SHORT, LONG = 6, 200  # draws for each family


def verdict_of(step):
    proved = step.derived or isinstance(prove(step.goal), Theorem)
    points = TESTED_POINTS_WITH_INTEGRAL if is_costly(step.goal.conclusion) else TESTED_POINTS
    evidence = check(step.goal, Effort(points=points))
    assert not (evidence.witness and (proved or step.true)), (step.text, evidence.witness)
    verdicts = {"agreed": "proved" if proved else "tested", "failed": "refuted"}
    return verdicts.get(evidence.outcome, "open")


@pytest.mark.parametrize("family", FAMILIES)
def test_nothing_true_or_proved_is_refuted(family, request):
    draws, counts = LONG if request.config.getoption("--full") else SHORT, Counter()

    def judge(drawn):
        for step in drawn:
            if not contradictory(step.goal.hypotheses):
                counts["true" if step.true else "other", verdict_of(step)] += 1

    drive(judge, steps(family), draws, seed=FAMILIES.index(family))
    shown = ", ".join(
        f"{count} {kind} {verdict}" for (kind, verdict), count in sorted(counts.items())
    )
    # Standard error is the stream that parallel workers pass on.
    print(f"\n{family}: {counts.total()} steps; {shown}", file=sys.stderr)
    assert counts["true", "proved"] + counts["other", "proved"] > draws // 8
