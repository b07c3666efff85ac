"""Which steps SymPy and mpmath check again, and how their findings join a result."""

from collections.abc import Callable
from dataclasses import replace

from gpverify.audit.judging.readings import Judged
from gpverify.audit.judging.tasks import claimed
from gpverify.audit.results import PASSING, StepResult
from gpverify.audit.running import calls
from gpverify.audit.running.cache import Cache, digest
from gpverify.audit.running.workers import Aborted, Arguments, Worker
from gpverify.audit.settings import Settings
from gpverify.claims.claims import Step
from gpverify.claims.statements import Structural
from gpverify.crosscheck.findings import Finding, Library


def is_due(step: Step, judged: Judged, settings: Settings) -> bool:
    """Whether the step is a formula that passes, and of a kind that the settings ask for."""
    wanted = step.extent is None if settings.cross_check is None else settings.cross_check
    is_formula = judged.reading and not isinstance(judged.reading.statement, Structural)
    passes = judged.judgement.verdict in PASSING and not step.expect_failure
    return bool(wanted and is_formula and passes)


def cross_check(
    worker: Worker, judged: Judged, settings: Settings, cache: Cache
) -> tuple[tuple[Finding, ...], bool]:
    """Each library's finding, and whether both ran to their end."""
    assert judged.reading
    statement = claimed(judged.reading)
    assert not isinstance(statement, Structural)
    goal, aborted = statement.goal(), list[Aborted]()

    def ask(
        library: Library, call: Callable[[], Callable[[*Arguments], Finding]], *args: *Arguments
    ) -> Finding:
        key = digest(call.__name__, args)
        if (found := cache.get(key, Finding)) is None:
            reply = worker.call(settings.timeout, call, *args)
            if isinstance(reply, Aborted):
                aborted.append(reply)
                return Finding(library, None, reply.reason)
            cache.put(key, found := reply)
        return found

    by_sympy = ask("sympy", calls.as_identity, goal)
    return (by_sympy, ask("mpmath", calls.at_drawn_points, goal, settings.seed)), not aborted


def with_findings(result: StepResult, findings: tuple[Finding, ...]) -> StepResult:
    confirming = tuple(found.library for found in findings if found.holds)
    return replace(result, cross_check=findings, confirmed_by=confirming) if findings else result
