"""Nothing is stronger than what it rests on."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from gpverify.audit.judging.dependencies import Graph, StepId
from gpverify.audit.results import VERDICTS, StepResult, Verdict
from gpverify.claims.causes import Cause


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=VERDICTS.index, default="open")


def weaken(
    result: StepResult, id: StepId, graph: Graph, settled: Callable[[StepId], StepResult]
) -> StepResult:
    """The step's result in the light of the settled results of those that it uses.

    A refuted or open dependency leaves it open. A tested or assumed one lowers its verdict only
    if the proof took it as given; a model assumption that it merely sits on is listed instead.
    """
    if result.verdict in ("refuted", "open"):
        return result
    for use in graph.uses.get(id, []):
        if any(settled(step).conflict for step in use.steps):
            # The run must fail even if the step that it rests on was not selected.
            reason = f"it rests on {use.name}, which meets a bug in gpverify: please report it"
            return replace(
                result, verdict="open", reason=reason, cause=Cause.CONFLICT, conflict=True
            )
    lemmas = graph.lemmas(id)
    given = {lemmas[name][0] for name in result.lemmas if name in lemmas}
    for use in graph.uses.get(id, []):
        support = weakest(settled(step).verdict for step in use.steps)
        reason = f"it rests on {use.name}, which is {support}"
        sampled_structure = use in given and support == "tested" and not result.points
        if support in ("refuted", "open") or sampled_structure:
            return replace(result, verdict="open", reason=reason, cause=Cause.BROKEN_DEPENDENCY)
        if use in given and weakest([support, result.verdict]) != result.verdict:
            result = replace(result, verdict=support, reason=reason)
    return result
