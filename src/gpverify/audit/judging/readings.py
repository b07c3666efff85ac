"""Judging the steps of a claim, each under the readings that it needs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from gpverify.audit.judging.dependencies import Graph, StepId, chain_ends
from gpverify.audit.judging.tasks import Task, bare
from gpverify.audit.results import PASSING, UNDONE, Judgement, Repair
from gpverify.audit.running import calls
from gpverify.audit.running.cache import Cache, digest
from gpverify.audit.running.workers import Aborted, Arguments, Worker
from gpverify.audit.settings import Precision, Settings
from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Assumed, Convention, Reading, Slip, Step, Unread

_NO_DOMAIN = Unread(Cause.FAILS_ON_PART, "it may be meant of a narrower domain", suspect=True)


@dataclass(frozen=True)
class Judged:
    """A step's judgement, and the reading that it is about."""

    judgement: Judgement
    reading: Reading | None


class StepJudge:
    """Gets judgements from memory, from the cache or from a worker."""

    def __init__(self, graph: Graph, settings: Settings, cache: Cache) -> None:
        self._graph, self._settings, self._cache = graph, settings, cache
        self._known: dict[str, Judgement] = {}
        self._conflicts: dict[StepId, Judged] = {}
        self.interrupted: set[int] = set()  # claims with a result that is not worth keeping

    def step(self, worker: Worker, id: StepId) -> Judged:
        """The first reading that passes. A step is refuted only if every reading is."""
        step = self._graph.step(id)
        first = step.readings[0] if step.readings else None
        if fault := self._graph.broken.get(id):
            return Judged(
                Judgement(verdict="open", reason=fault, cause=Cause.BROKEN_DEPENDENCY), first
            )
        if step.unchecked_because:
            return Judged(_unchecked_judgement(step.unchecked_because), first)
        in_brief = len(step.readings) > 1
        failed: list[Judged] = []
        for reading in sorted(step.readings, key=lambda reading: bool(reading.proviso)):
            judged = self._judge(worker, id, reading, in_brief)
            if judged.judgement.conflict:
                return judged
            if judged.judgement.verdict in PASSING and reading.proviso:
                return self._provided(worker, id, [*failed, judged][0], reading.proviso)
            if judged.judgement.verdict in PASSING:
                return judged
            failed += [] if reading.helps_only else [judged]
        failed = failed or [self._judge(worker, id, step.readings[0], in_brief)]
        return self._failure(worker, id, failed, step.excuse_if_false)

    def _provided(self, worker: Worker, id: StepId, first: Judged, proviso: Unread) -> Judged:
        """A step that holds under an unstated condition, which may only hide a slip."""
        if not (proviso.rule or proviso.suspect) and proviso.cause != Cause.APPROXIMATION:
            slips = proviso.suspect_for or SIGN_OR_NUMBER
            proviso = replace(proviso, suspect=self._is_near_miss(worker, id, first, slips))
        if not (proviso.suspect and first.reading):
            return Judged(_unchecked_judgement(proviso), first.reading)
        refuted = _as_refuted(self._judge(worker, id, first.reading))
        return _excused(self._diagnose(worker, id, refuted), proviso)

    def _failure(
        self, worker: Worker, id: StepId, failed: Sequence[Judged], excuse: Unread | None
    ) -> Judged:
        """The verdict of a step none of whose readings has passed."""
        stated, first = excuse, failed[0]
        if excuse and self._is_near_miss(worker, id, first, excuse.lapses_for):
            excuse = None
        elif excuse and not excuse.suspect:
            is_slip = self._is_near_miss(worker, id, first, excuse.suspect_for)
            excuse = replace(excuse, suspect=is_slip)
        is_excused = excuse and not (excuse.suspect or excuse.only_if_undefined)
        tried = self._in_full(worker, id, failed[:1] if is_excused else failed)
        judged = next((j for j in tried if j.judgement.verdict == "open"), _fullest(tried))
        is_open = judged.judgement.verdict == "open" and not is_excused
        if is_open and judged.reading and first.reading:  # a case's values may not be meant here
            is_open = set(first.reading.premises) <= set(judged.reading.premises)
        # Neither another reading nor a narrower domain is meant, if one edit makes an identity.
        if is_open and first.reading and self._is_near_miss(worker, id, first, SIGN_OR_NUMBER):
            judged = _as_refuted(self._judge(worker, id, first.reading))
        elif is_open and self._is_near_miss(worker, id, first, ("part",)) and first.reading:
            judged = _as_refuted(self._judge(worker, id, first.reading))
            excuse = excuse or _NO_DOMAIN
        if judged.judgement.verdict != "refuted":
            excuse = stated
        elif excuse and excuse.only_if_undefined:
            witnesses = [j.judgement.witness for j in tried]
            excuse = None if all(w and not w.undefined for w in witnesses) else excuse
        if excuse and not excuse.suspect:
            return _excused(judged, excuse)
        judged = self._diagnose(worker, id, judged)
        is_slip = any(repair.edit for repair in judged.judgement.repairs)
        is_lapsed = not excuse or (excuse.unless_repaired and is_slip)
        return _excused(judged, excuse) if excuse and not is_lapsed else judged

    def _is_near_miss(
        self, worker: Worker, id: StepId, judged: Judged, slips: tuple[Slip, ...]
    ) -> bool:
        """Whether a reading has failed, but is an identity but for one of these slips."""
        reading, witness = judged.reading, judged.judgement.witness
        if not (slips and reading and witness):
            return False
        return bool(self._ask(worker, id, calls.near_miss, bare(reading), slips).repairs)

    def _in_full(self, worker: Worker, id: StepId, briefly: Sequence[Judged]) -> list[Judged]:
        """Readings that did not pass, with their failures weighed until one proves to be open."""
        tried = [judged for judged in briefly if not judged.judgement.witness][:1]
        for judged in () if tried else briefly:
            assert judged.reading
            tried.append(self._judge(worker, id, judged.reading))
            if tried[-1].judgement.verdict != "refuted":
                break
        return tried

    def passes(self, worker: Worker, id: StepId, subjects: Collection[str]) -> list[Judged]:
        """A reading of a step that passes, for each way of giving these subjects a meaning."""
        found: dict[frozenset[Convention], Judged] = {}
        for reading in self._graph.step(id).readings:
            meanings = frozenset(c for c in reading.conventions if c.subject in subjects)
            if meanings not in found and not reading.proviso:
                judged = self._judge(worker, id, reading, in_brief=True)
                found |= {meanings: judged} if judged.judgement.verdict in PASSING else {}
        return list(found.values())

    def unless_conflicting(self, id: StepId, judged: Judged) -> Judged:
        """The judgement, unless anything judged for this step was both proved and refuted."""
        conflict = self._conflicts.get(id, judged)
        return replace(conflict, reading=conflict.reading or judged.reading)

    def chain(
        self, worker: Worker, position: int, judged: Sequence[Judged], meanings: Mapping[str, str]
    ) -> list[Judged]:
        """Reconcile the judgements of one claim's steps, under the conventions of its scope."""
        steps, judged = self._graph.claims[position].steps, list(judged)
        if _disagreements(steps, judged):
            judged = self._read_consistently(worker, position, judged, meanings)
        for index in range(1, len(steps)):
            pair = judged[index - 1 : index + 1]
            if steps[index].continues and all(j.judgement.verdict == "refuted" for j in pair):
                judged[index - 1 : index + 1] = self._undone(worker, (position, index), pair)
        return judged

    def _read_consistently(
        self, worker: Worker, position: int, judged: Sequence[Judged], meanings: Mapping[str, str]
    ) -> list[Judged]:
        """The readings, one way for each member, under which the most steps pass."""
        # The best path so far, for each reading of the last member (None if it is free).
        paths: dict[int | None, list[Judged]] = {None: []}
        for id, alone in zip(self._graph.steps_of(position), judged, strict=True):
            step, best = self._graph.step(id), max(paths.values(), key=_score)
            if alone.judgement.verdict not in PASSING:
                paths = {None: [*best, alone]}
                continue
            extended: dict[int | None, list[Judged]] = {None: [*best, _clashing(alone)]}
            for reading in step.readings:
                left, right = reading.choices
                before = [
                    p for end, p in paths.items() if end in (left, None) or not step.continues
                ]
                if (
                    before
                    and not reading.proviso
                    and reading.keeps_to(meanings)
                    and (now := self._judge(worker, id, reading, True)).judgement.verdict in PASSING
                ):
                    path = [*max(before, key=_score), now]
                    extended[right] = max(extended.get(right, path), path, key=_score)
            paths = extended
        return max(paths.values(), key=_score)

    def _undone(self, worker: Worker, id: StepId, pair: Sequence[Judged]) -> Sequence[Judged]:
        """Say so if the second of two refuted steps undoes the slip of the first."""
        readings = [judged.reading for judged in pair if judged.reading]
        ends = chain_ends([reading.statement for reading in readings])
        if ends is None:
            return pair
        guessed = tuple(dict.fromkeys(name for reading in readings for name in reading.guessed))
        across = self._ask(worker, id, calls.judge, Task(Reading(ends, guessed=guessed)))
        if across.conflict:
            self._conflicts.setdefault(id, Judged(across, None))
        if across.verdict not in PASSING:
            return pair
        repairs = [Repair(f"{m}, so the conclusion survives", across.verdict) for m in UNDONE]
        return [
            replace(j, judgement=replace(j.judgement, repairs=(*j.judgement.repairs, repair)))
            for j, repair in zip(pair, repairs, strict=True)
        ]

    def _judge(
        self, worker: Worker, id: StepId, reading: Reading, in_brief: bool = False
    ) -> Judged:
        step = self._graph.step(id)
        lemmas = tuple((name, lemma) for name, (_, lemma) in self._graph.lemmas(id).items())
        task = Task(
            bare(reading), step.hints, lemmas, step.expect_failure, step.numeric_only, in_brief
        )
        judged = Judged(self._ask(worker, id, calls.judge, task), reading)
        if judged.judgement.conflict:
            self._conflicts.setdefault(id, judged)
        return judged

    def _diagnose(self, worker: Worker, id: StepId, judged: Judged) -> Judged:
        """Add repairs and a plot, in a call of their own so that the verdict is never lost."""
        found = judged.judgement
        if judged.reading and (found.verdict == "refuted" or found.cause == Cause.FAILS_ON_PART):
            fuller = self._ask(worker, id, calls.advise, bare(judged.reading), found)
            return replace(judged, judgement=fuller if fuller.witness else found)
        return judged

    def _ask(
        self,
        worker: Worker,
        id: StepId,
        function: Callable[[], Callable[[*Arguments, Precision], Judgement]],
        *args: *Arguments,
    ) -> Judgement:
        precision = self._settings.precision
        key = digest(function.__name__, args, precision)
        judgement = self._known.get(key) or self._cache.get(key, Judgement)
        if judgement is None:
            reply = worker.call(self._settings.timeout, function, *args, precision)
            if isinstance(reply, Aborted):
                self.interrupted.add(id[0])
                return Judgement(verdict="open", reason=reply.reason, cause=reply.cause)
            self._cache.put(key, judgement := reply)
        self._known[key] = judgement
        return judgement


def _unchecked_judgement(why: Assumed | Unread) -> Judgement:
    if isinstance(why, Assumed):
        return Judgement(verdict="assumed", reason=why.reason)
    opened = Judgement(
        verdict="open", reason=why.reason, cause=why.cause, directives=why.directives
    )
    return replace(opened, suspect=why.cause == Cause.ILL_FORMED)


def _fullest(tried: Sequence[Judged]) -> Judged:
    """The likeliest reading with all of its premises, so that its witness respects them."""
    first = tried[0].reading
    alike = [j for j in tried if j.reading and first and j.reading.choices == first.choices]
    return max(alike, key=lambda j: len(j.reading.premises) if j.reading else 0, default=tried[0])


def _as_refuted(judged: Judged) -> Judged:
    """A failure that was left open only because its domain is a guess."""
    found = judged.judgement
    if found.cause != Cause.FAILS_ON_PART:
        return judged
    reason = found.reason.partition(", but no domain")[0]
    return replace(judged, judgement=replace(found, verdict="refuted", reason=reason, cause=None))


def _excused(judged: Judged, excuse: Unread) -> Judged:
    """A step that did not pass, as open. A suspect one keeps the evidence against it."""
    judgement = judged.judgement
    found = judgement.reason if judgement.witness else "could not be settled"
    is_suspect = excuse.suspect and judgement.verdict == "refuted"
    opened = replace(
        replace(judgement, verdict="open", suspect=True)
        if is_suspect
        else _unchecked_judgement(excuse),
        reason=f"{excuse.reason} (as read, it {found})",
        cause=excuse.cause,
        directives=judgement.directives or excuse.directives,  # a condition that was checked
    )
    return replace(judged, judgement=opened)


def _clashing(judged: Judged) -> Judged:
    reason = "it holds only if a member is read differently from how the step beside it needs"
    return replace(judged, judgement=_unchecked_judgement(Unread(Cause.AMBIGUOUS, reason)))


def _disagreements(steps: Sequence[Step], judged: Sequence[Judged]) -> bool:
    """Whether two passing steps read the member between them differently."""
    choices = [
        j.reading.choices if j.reading and j.judgement.verdict in PASSING else None for j in judged
    ]
    return any(
        step.continues and before and after and before[1] != after[0]
        for step, before, after in zip(steps[1:], choices, choices[1:], strict=False)
    )


def _score(path: Sequence[Judged]) -> int:
    return sum(judged.judgement.verdict in PASSING for judged in path)
