"""The kernel and the full numeric check never disagree, and no true step is refuted."""

import sys
from collections import Counter

import pytest
from generation import FAMILIES, steps

from gpverify.audit.judging.verdicts import TESTED_POINTS, TESTED_POINTS_WITH_INTEGRAL
from gpverify.kernel.theorem import Theorem
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.numeric.sampling.domain import is_costly
from gpverify.tactics.prove import contradictory, prove

SHORT, LONG = 5, 200  # seeds for each family


@pytest.mark.parametrize("family", FAMILIES)
def test_nothing_true_or_proved_is_refuted(family, request):
    seeds = range(LONG if request.config.getoption("--full") else SHORT)
    counts, conflicts = Counter(), []
    for step in (step for seed in seeds for step in steps(family, seed)):
        if contradictory(step.goal.hypotheses):
            continue
        proved = step.derived or isinstance(prove(step.goal), Theorem)
        costly = is_costly(step.goal.conclusion)
        evidence = check(
            step.goal, Effort(points=TESTED_POINTS_WITH_INTEGRAL if costly else TESTED_POINTS)
        )
        if evidence.witness and (proved or step.true):
            conflicts.append((step.text, evidence.witness))
        verdict = {"agreed": "proved" if proved else "tested", "failed": "refuted"}
        counts["true" if step.true else "other", verdict.get(evidence.outcome, "open")] += 1
    shown = ", ".join(
        f"{count} {kind} {verdict}" for (kind, verdict), count in sorted(counts.items())
    )
    # Standard error is the stream that parallel workers pass on.
    print(
        f"\n{family}: {counts.total()} steps, {len(conflicts)} conflicts; {shown}", file=sys.stderr
    )
    assert conflicts == []
    assert counts["true", "proved"] + counts["other", "proved"] > len(seeds) // 8
