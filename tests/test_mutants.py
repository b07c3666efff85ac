"""A slip put into any formula step of proofs/ is refuted, unless the step is still true."""

import random
from collections import Counter
from contextlib import closing
from dataclasses import replace

from gpverify.audit.judging.tasks import Task
from gpverify.audit.running import calls
from gpverify.audit.running.workers import Aborted, Pool
from gpverify.audit.settings import Precision, Settings
from gpverify.authoring.loading import bundled, load
from gpverify.claims.claims import Reading
from gpverify.claims.slips import variations
from gpverify.claims.statements import Relation
from gpverify.crosscheck.at_points import at_drawn_points
from gpverify.crosscheck.identities import as_identity

KINDS = ("sign", "off-by-one", "dropped factor", "swapped symbols")
SAMPLE, CROSS_CHECKED = 36, 20


def mutants():
    """Each step with one edit to its right side, or to its left if the right has none."""
    for file in sorted(bundled().glob("*.py")):
        for step in (step for claim in load(file).claims for step in claim.steps):
            relation = step.readings[0].statement if step.readings else None
            if isinstance(relation, Relation) and not (
                step.unchecked_because or step.expect_failure
            ):
                for side in ("rhs", "lhs"):
                    edits = list(variations(getattr(relation, side), kinds=KINDS))
                    for edit in edits:
                        yield step.location, replace(relation, **{side: edit.term})
                    if edits:
                        break


def verdict(worker, mutant):
    def judge(budget):
        result = worker.call(120, calls.judge, Task(Reading(mutant)), budget)
        return "open" if isinstance(result, Aborted) else result.verdict

    first = judge(Precision())
    # A mutant that is only tested might have slipped through, so it meets other and more points.
    return (
        "missed" if first == "tested" and judge(Precision(examples=200, seed=1)) != first else first
    )


def test_every_mutant_that_changes_the_value_is_refuted(sample):
    chosen = sample(mutants(), SAMPLE)
    with closing(Pool(Settings().jobs)) as pool:
        verdicts = list(pool.map(verdict, [mutant for _, mutant in chosen]))
    counts = Counter(verdicts)
    print(f"\n{len(chosen)} mutants: {dict(counts)}")
    escaped = [
        f"{location}: {found}: {mutant.lhs} {mutant.op} {mutant.rhs}"
        for (location, mutant), found in zip(chosen, verdicts, strict=True)
        if found in ("open", "missed")
    ]
    assert not escaped, "\n".join(escaped)
    assert counts["refuted"] > 0.8 * len(chosen)


def test_a_mutant_fails_the_cross_check_by_itself(request):
    size = 5 * CROSS_CHECKED if request.config.getoption("--full") else CROSS_CHECKED
    chosen = [mutant for _, mutant in random.Random(1).sample(list(mutants()), size)]
    found = {mutant: at_drawn_points(mutant.goal(), 0).holds for mutant in chosen}
    passing, failing = ([m for m in chosen if found[m] is holds] for holds in (True, False))
    print(f"\n{len(failing)} of {size} mutants fail the cross-check")
    with closing(Pool(1)) as pool:  # those that pass are still true
        assert "refuted" not in pool.map(verdict, passing)
    assert len(failing) > 0.8 * size
    assert not any(as_identity(mutant.goal()).holds for mutant in failing[: size // 5])
