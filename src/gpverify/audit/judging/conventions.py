"""Keeping the steps of one scope of a page to one convention for each law and logarithm."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from gpverify.audit.judging.dependencies import Graph, StepId
from gpverify.audit.judging.readings import Judged
from gpverify.audit.results import PASSING, Judgement
from gpverify.claims.causes import Cause
from gpverify.claims.claims import Convention, Reading

Passes = Mapping[StepId, list[Judged]]  # each step's readings that pass, the likeliest first


def settle(
    graph: Graph,
    alone: Mapping[StepId, Judged],
    passes_of: Callable[[StepId, Collection[str]], list[Judged]],
) -> tuple[dict[StepId, Judged], dict[str, str]]:
    """The judgements of a scope's steps under one meaning for each subject, and those meanings.

    The meaning is one that the page states, else the one under which the most steps pass. A step
    that passes only under another is open, since either it or the others may be what is meant.
    """
    stated = _stated_meanings(graph, alone)
    judged = dict(alone)
    passes = {id: [j] for id, j in alone.items() if j.judgement.verdict in PASSING}
    used = _votes(passes)
    contested = {subject for subject, votes in used.items() if len({*votes, *stated[subject]}) > 1}
    for id, found in passes.items():
        if not contested.isdisjoint(_votes({id: found})):
            passes[id] = passes_of(id, contested)
    chosen: dict[str, str] = {}
    for subject in sorted(_votes(passes)):
        votes = _votes(passes).get(subject, Counter())
        meaning = max(stated[subject] or votes, key=votes.__getitem__, default="")
        chosen[subject] = meaning
        kept = {
            id: [j for j in found if j.reading and j.reading.keeps_to(chosen)]
            for id, found in passes.items()
        }
        for id in [id for id in kept if not kept[id]]:
            origin = stated[subject].get(meaning) or _needing(subject, kept, passes)
            where = graph.step(origin).location
            judged[id] = _switching(passes[id][0], subject, f"line {where.line} has {meaning}")
        passes = {id: found for id, found in kept.items() if found}
    return judged | {id: found[0] for id, found in passes.items()}, chosen


def _stated_meanings(graph: Graph, steps: Iterable[StepId]) -> dict[str, dict[str, StepId]]:
    """For each subject, the meanings that the page's words give it, with the first step of each."""
    stated: defaultdict[str, dict[str, StepId]] = defaultdict(dict)
    for id in steps:
        for convention in _conventions(graph.step(id).readings[:1]):
            if convention.stated:
                stated[convention.subject].setdefault(convention.meaning, id)
    return stated


def _conventions(readings: Iterable[Reading | None]) -> list[Convention]:
    return [convention for reading in readings if reading for convention in reading.conventions]


def _votes(passes: Passes) -> dict[str, Counter[str]]:
    """For each subject, how many steps pass under each meaning. The likeliest comes first."""
    cast = [
        convention
        for found in passes.values()
        for convention in dict.fromkeys(_conventions(judged.reading for judged in found))
        if not convention.stated
    ]
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for convention in sorted(cast, key=lambda convention: convention.rank):
        votes[convention.subject][convention.meaning] += 1
    return dict(votes)


def _needing(subject: str, kept: Passes, passes: Passes) -> StepId:
    """The step that is the best evidence for the chosen meaning: it passes in the fewest ways."""
    voters = [id for id in kept if subject in _votes({id: kept[id]})]
    return min(voters, key=lambda id: len(_votes({id: passes[id]})[subject]))


def _switching(judged: Judged, subject: str, other: str) -> Judged:
    own = next(c for c in _conventions([judged.reading]) if c.subject == subject)
    reason = (
        f"it holds with {own.meaning}, but {other}: one of the two is wrong, "
        "unless the page changes its convention, which it should then say"
    )
    return replace(
        judged, judgement=Judgement(verdict="open", reason=reason, cause=Cause.TWO_CONVENTIONS)
    )
