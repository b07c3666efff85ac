"""Gives the failing steps of a document the place of their mistake, and the edit that mends it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from gpverify.audit.diagnosis.mending.memory import Memory
from gpverify.audit.diagnosis.mending.requests import (
    CheckedPage,
    FailingStep,
    Mend,
    content,
    premises,
)
from gpverify.audit.judging.dependencies import Graph, StepId
from gpverify.audit.judging.readings import Judged
from gpverify.audit.results import PASSING, UNDONE, Judgement, Repair, StepResult
from gpverify.audit.running import calls
from gpverify.audit.running.cache import Cache
from gpverify.audit.running.discovery import shown_place
from gpverify.audit.running.workers import Aborted, Worker
from gpverify.audit.settings import Settings
from gpverify.claims.claims import Source
from gpverify.claims.pages import Spot, step_keys
from gpverify.errors import Location

_MOST_SEARCHES = 60  # in one document
_SECONDS = 15.0  # for one search, if its budgets do not end it first


def looks_wrong(judgement: Judgement) -> bool:
    return judgement.verdict == "refuted" or (judgement.suspect and bool(judgement.witness))


class Mender:
    """The mends that have been found in one document, by the steps that they bear on."""

    def __init__(
        self, file: Path, source: Source, graph: Graph, steps: list[StepId], cache: Cache
    ) -> None:
        self._file, self._source, self._graph = file, source, graph
        self._memory = Memory(source, cache)
        self._keys = dict(
            zip(steps, step_keys(graph.step(id).location for id in steps), strict=True)
        )
        self._found: dict[StepId, Mend | None] = {}
        self.interrupted: set[StepId] = set()

    def search(self, worker: Worker, judged: Mapping[StepId, Judged], settings: Settings) -> None:
        """Look for a mend of each failing step that has none yet, in the order of the page."""
        known = {id: judged[id].judgement for id in self._keys if id in judged}
        failing = [id for id, judgement in known.items() if looks_wrong(judgement)]
        passing = {id for id, judgement in known.items() if judgement.verdict in PASSING}
        refuted = [id for id in failing if known[id].verdict == "refuted"]
        editable = [id for id in failing if any(repair.edit for repair in known[id].repairs)]
        groups = refuted, failing, passing, known.keys() - passing - set(failing), editable
        keys = [frozenset(self._keys[id] for id in group) for group in groups]
        page = CheckedPage(
            self._file, self._source.consulted, settings.assume, settings.define, *keys
        )
        seconds = min(settings.timeout, _SECONDS)
        ids = {key: id for id, key in self._keys.items()}
        for id in failing[:_MOST_SEARCHES]:
            if id in self._found:
                continue
            step = self._failing(id)
            origin = step.key[0]
            filed = self._memory.key(origin, self._bearing(step, known, settings))
            if outcome := self._memory.get(filed, origin):
                found = outcome.mend
            elif isinstance(
                reply := worker.call(seconds, calls.mend, page, step, settings.precision), Aborted
            ):
                self.interrupted.add(id)
                found = None
            else:
                self._memory.put(filed, origin, found := reply)
            self._found[id] = found
            for other in (ids[key] for key in found.steps if key in ids) if found else ():
                earlier = self._found.get(other)
                if found and not found.breaks and (not earlier or earlier.breaks):
                    self._found[other] = found

    def _failing(self, id: StepId) -> FailingStep:
        graph = self._graph
        step, chain = graph.step(id), graph.claims[id[0]]
        places = {chain.location, *[own.location for own in chain.steps], *premises(step)}
        others = map(graph.step, self._keys)
        users = {other.location for other in others if premises(other) & places}
        return FailingStep(self._keys[id], content(step), frozenset(places | users))

    def _bearing(
        self, step: FailingStep, known: Mapping[StepId, Judgement], settings: Settings
    ) -> Iterator[tuple[Location, object]]:
        """What the search for this step's mend depends on, by place."""
        yield step.key[0], (step.key[1], settings.precision)
        yield from ((place, None) for place in step.places)
        for id, (place, nth) in self._keys.items():
            if place in step.places:
                standing = id in known and (known[id].verdict, known[id].suspect)
                yield place, (nth, content(self._graph.step(id)), standing)

    def applied(self, id: StepId, result: StepResult) -> StepResult:
        """The result, with the edit in place of the guesses that were made from the step alone."""
        found = self._found.get(id)
        if not found or result.verdict in PASSING:
            return result
        change = replace(found.change, location=shown_place(found.change.location))
        verdict = dict(found.mended)[self._keys[id]]
        rest = tuple(repair for repair in result.repairs if not repair.edit)
        if found.breaks and not found.is_carried:
            message = (
                f"this step alone holds with {change.new} for {change.old} on line "
                f"{change.location.line}, but line {found.breaks.line} then fails: "
                "the slip may lie in something that this step uses"
            )
            return replace(result, repairs=(Repair(message, verdict), *rest))
        message, later = f"{change.old} should be {change.new}", found.breaks
        if later:
            message += f", and line {later.line} carries the slip on"
            later = shown_place(later)
        repair = Repair(message, verdict, edit=True, change=change, carried_to=later)
        return replace(result, repairs=(repair, *rest), blamed=Spot(change.location, change.column))


def undone_together(steps: Sequence[StepResult]) -> tuple[StepResult, ...]:
    """The steps of a chain. Where one undoes the slip of another, both have one mistake."""
    found = list(steps)
    for at, (first, second) in enumerate(pairwise(steps)):
        is_pair = all(
            any(repair.message.startswith(words) for repair in step.repairs)
            for step, words in zip((first, second), UNDONE, strict=True)
        )
        if is_pair and not (first.blamed or second.blamed or found[at].blamed):
            spot = Spot(first.location, first.column or 0)
            found[at : at + 2] = (replace(step, blamed=spot) for step in (first, second))
    return tuple(found)
