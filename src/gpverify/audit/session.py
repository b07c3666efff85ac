"""Loading files and checking their claims, with the workers and the cache that this takes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Self

from gpverify.audit.diagnosis.mending.blame import Mender, looks_wrong, undone_together
from gpverify.audit.diagnosis.remedies import with_remedy
from gpverify.audit.judging.conventions import settle
from gpverify.audit.judging.cross_checking import cross_check, is_due, with_findings
from gpverify.audit.judging.dependencies import Graph, StepId
from gpverify.audit.judging.propagation import weaken, weakest
from gpverify.audit.judging.readings import Judged, StepJudge
from gpverify.audit.judging.to_result import describe
from gpverify.audit.results import ClaimResult, StepResult
from gpverify.audit.running import calls
from gpverify.audit.running.cache import Cache
from gpverify.audit.running.discovery import Inclusions, is_python, shown
from gpverify.audit.running.workers import Aborted, Pool, Worker
from gpverify.audit.settings import Settings
from gpverify.claims.causes import Cause
from gpverify.claims.claims import Source
from gpverify.claims.pages import Slot
from gpverify.errors import Location, Problem

Progress = Callable[[int, int], None]
LOAD_SECONDS = 60.0
_PREAMBLE_BYTES = 20_000
_RUN_OF_STEPS = 4  # neighbours share members, whose values a worker remembers


@dataclass(frozen=True)
class Outcome:
    """A checked claim. Its `claim.uses` are positions in the session's graph."""

    claim: ClaimResult
    steps: tuple[StepResult, ...]
    problems: tuple[Problem, ...] = ()


class Session:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        root = Path(settings.root) if settings.cache else None
        self.cache, self.documents = Cache(root), Cache(root, "documents")
        self.pool = Pool(settings.jobs)
        self.inclusions = Inclusions()
        self._adopt([])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.pool.close()

    def load(self, files: Sequence[Path], extra: Sequence[Source] = ()) -> list[Source]:
        """Read the files, whose claims become those of the session.

        A file that another includes is left empty, and is noted in `inclusions`.
        """
        inclusions = self.inclusions

        def read(worker: Worker, file: Path) -> Source:
            return Source(shown(file)) if file in inclusions else self._load(worker, file)

        loaded: dict[Path, Source] = {}
        # Users' code runs in a process that checks nothing, so it cannot disturb a verdict.
        with closing(Pool(1)) as runner:
            ran = runner.map(self._load, filter(is_python, files))
            documents = [file for file in files if not is_python(file)]
            # A book goes first, so that its chapters are not also read alone.
            books = set(filter(_is_whole_latex, documents))
            for is_book in (True, False):
                batch = [file for file in documents if (file in books) == is_book]
                for file, source in zip(batch, self.pool.map(read, batch), strict=True):
                    loaded[file] = source
                    inclusions.add(file, source.consulted)
            loaded |= zip(filter(is_python, files), ran, strict=True)
        sources = [Source(shown(f)) if f in inclusions else loaded[f] for f in files] + list(extra)
        self._adopt(sources)
        for file, source, own in zip(files, sources, self.graph.by_source, strict=False):
            if not is_python(file):
                steps = [id for position in own for id in self.graph.steps_of(position)]
                mender = Mender(file, source, self.graph, steps, self.documents)
                self._menders |= dict.fromkeys(own, mender)
        return sources

    def _adopt(self, sources: Sequence[Source]) -> None:
        self.graph = Graph(sources)
        self.step_judge = StepJudge(self.graph, self.settings, self.cache)
        self.judged: dict[StepId, Judged] = {}
        self._results: dict[StepId, StepResult] = {}
        self._menders: dict[int, Mender] = {}  # of the document of each claim
        self._at_slot: dict[Slot | None, list[StepId]] = defaultdict(list)  # those of a formula
        for position, claim in enumerate(self.graph.claims):
            self._at_slot[claim.slot] += self.graph.steps_of(position) if claim.slot else ()

    def _load(self, worker: Worker, file: Path) -> Source:
        settings = self.settings
        seconds = max(settings.timeout, LOAD_SECONDS)
        if is_python(file):
            source = worker.call(seconds, calls.load_python, file)
        else:
            source = worker.call(
                seconds, calls.read_document, file, settings.assume, settings.define
            )
        if isinstance(source, Aborted):
            reason = source.reason
            if source.cause == Cause.TIME_LIMIT and not is_python(file):
                reason += f", and 1 s more for each {calls.CHARACTERS_A_SECOND:,} characters"
            problem = Problem(Location(shown(file), 0), f"could not be loaded: {reason}")
            return Source(shown(file), problems=(problem,))
        return replace(source, path=shown(file))

    def check(self, positions: Iterable[int], progress: Progress | None = None) -> list[Outcome]:
        """Check these claims of the graph and all that they rest on."""
        graph, positions = self.graph, list(positions)
        new = [p for p in graph.closure(positions) if (p, 0) not in self.judged]
        steps = [graph.steps_of(position) for position in new]
        runs = [s[i : i + _RUN_OF_STEPS] for s in steps for i in range(0, len(s), _RUN_OF_STEPS)]
        alone: dict[StepId, Judged] = {}
        total = sum(map(len, steps))
        for judged in self.pool.map(self._judge_run, runs):
            alone |= judged
            if progress:
                progress(len(alone), total)

        meanings = self._settle_conventions(new, alone)

        def reconcile(worker: Worker, position: int) -> list[Judged]:
            judged = [alone[id] for id in graph.steps_of(position)]
            return self.step_judge.chain(worker, position, judged, meanings.get(position, {}))

        for ids, chain in zip(steps, self.pool.map(reconcile, new), strict=True):
            self.judged |= zip(
                ids, map(self.step_judge.unless_conflicting, ids, chain), strict=True
            )
        self._mend([id for id in alone if looks_wrong(self.judged[id].judgement)])
        for id in TopologicalSorter({id: graph.parents(id) for id in alone}).static_order():
            if id not in self._results:
                result = describe(
                    graph.claims[id[0]], graph.step(id), self.judged[id], self.settings
                )
                self._results[id] = weaken(result, id, graph, self._results.__getitem__)
        return [self._outcome(position) for position in positions]

    def _mend(self, failing: Sequence[StepId]) -> None:
        def search(worker: Worker, mender: Mender) -> None:
            mender.search(worker, self.judged, self.settings)
            self.step_judge.interrupted |= {position for position, _ in mender.interrupted}

        menders = dict.fromkeys(self._menders[p] for p, _ in failing if p in self._menders)
        list(self.pool.map(search, menders))

    def _steps(self, position: int) -> tuple[StepResult, ...]:
        return undone_together([self._advised(id) for id in self.graph.steps_of(position)])

    def _advised(self, id: StepId) -> StepResult:
        mender, slot = self._menders.get(id[0]), self.graph.claims[id[0]].slot
        result = mender.applied(id, self._results[id]) if mender else self._results[id]
        beside = [self.judged[s].judgement for s in self._at_slot[slot] if s in self.judged]
        return with_remedy(result, slot, beside)

    def cross_checked(self, outcomes: Mapping[int, Outcome]) -> dict[int, Outcome]:
        """The outcomes of checked claims, by position, with the findings of the cross-check."""
        graph = self.graph

        def check(worker: Worker, id: StepId) -> None:
            found, is_whole = cross_check(worker, self.judged[id], self.settings, self.cache)
            self._results[id] = with_findings(self._results[id], found)
            if not is_whole:
                self.step_judge.interrupted.add(id[0])

        steps = [id for position in outcomes for id in graph.steps_of(position)]
        steps = [id for id in steps if not self._results[id].cross_check]
        due = [id for id in steps if is_due(graph.step(id), self.judged[id], self.settings)]
        list(self.pool.map(check, due))
        return {
            position: replace(outcome, steps=self._steps(position))
            for position, outcome in outcomes.items()
        }

    def _settle_conventions(
        self, positions: Sequence[int], alone: dict[StepId, Judged]
    ) -> dict[int, dict[str, str]]:
        """The meanings that each claim's scope follows. `alone` is brought into line with them."""
        graph = self.graph

        def agree(worker: Worker, first: int) -> tuple[dict[StepId, Judged], dict[str, str]]:
            own = {id: alone[id] for peer in graph.peers[first] for id in graph.steps_of(peer)}
            return settle(graph, own, partial(self.step_judge.passes, worker))

        firsts = [p for p in positions if graph.peers.get(p, [])[:1] == [p]]
        meanings: dict[int, dict[str, str]] = {}
        for first, (judged, chosen) in zip(firsts, list(self.pool.map(agree, firsts)), strict=True):
            alone |= judged
            meanings |= dict.fromkeys(graph.peers[first], chosen)
        return meanings

    def _judge_run(self, worker: Worker, run: Sequence[StepId]) -> dict[StepId, Judged]:
        return {id: self.step_judge.step(worker, id) for id in run}

    def _outcome(self, position: int) -> Outcome:
        graph = self.graph
        claim, own = graph.claims[position], graph.steps_of(position)
        steps = self._steps(position)
        beneath = [self._results[id] for id in graph.ancestors(own)]
        support = [step.verdict for step in beneath if step.verdict == "tested"]
        assumed = [step for step in (*steps, *beneath) if step.verdict == "assumed"]
        facts = {fact for step in (*steps, *beneath) for fact in step.facts}
        result = ClaimResult(
            name=claim.name,
            title=claim.title,
            path=shown(claim.location.path),
            line=claim.location.line,
            cell=claim.location.cell,
            verdict=weakest([*(step.verdict for step in steps), *support]),
            steps=(),
            uses=tuple(sorted({p for id in own for p, _ in graph.parents(id)} - {position})),
            facts=tuple(sorted(facts, key=lambda fact: fact.name)),
            assumes=tuple(dict.fromkeys(map(_assumption, assumed))),
            notes=claim.notes,
        )
        problems = tuple(
            Problem(step.location, step.reason)
            for id, step in zip(own, steps, strict=True)
            if step.cause == Cause.CONTRADICTORY and not graph.step(id).readings[0].guessed
        )
        return Outcome(result, steps, problems)


def _is_whole_latex(file: Path) -> bool:
    """A guess, which decides only the order of loading."""
    if file.suffix.lower() not in (".tex", ".rnw"):
        return False
    with suppress(OSError), file.open("rb") as start:
        return rb"\documentclass" in start.read(_PREAMBLE_BYTES)
    return False


def _assumption(step: StepResult) -> str:
    name = step.name or step.claim
    return f"{name}: {step.reason}" if name else step.written or step.reason
