"""A whole run: from paths and settings to an audit and its exit code."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from gpverify.audit.baseline import in_reach, load_baseline, regressions
from gpverify.audit.cache import Cache, digest, versions
from gpverify.audit.describe import directive_options
from gpverify.audit.discovery import discover, included, is_python, shown
from gpverify.audit.results import Audit, ClaimResult, FileResult, StepResult
from gpverify.audit.session import Outcome, Progress, Session
from gpverify.audit.settings import Budget, Settings
from gpverify.reading.files import is_unchanged
from gpverify.syntax.claims import Consulted, Source
from gpverify.syntax.errors import Problem


@dataclass(frozen=True)
class _Checked:
    """One file's share of a run. A document's is cached whole, so it is not even parsed again."""

    file: FileResult
    outcomes: dict[int, Outcome]
    problems: tuple[Problem, ...]
    consulted: tuple[Consulted, ...] = ()


def run(
    paths: Sequence[Path],
    settings: Settings,
    pattern: str | None = None,
    progress: Progress | None = None,
    extra: Sequence[Source] = (),
) -> Audit:
    baseline = load_baseline(settings.baseline) if settings.baseline else None
    files, problems = discover(paths)
    with Session(settings) as session:
        parts = _check(session, files, extra, pattern, progress)
        problems += [problem for part in parts for problem in part.problems]
        problems += session.graph.problems
    steps, claims = _flatten(parts, pattern)
    audit = Audit(
        steps=steps,
        claims=claims,
        files=tuple(part.file for part in parts),
        errors=tuple(dict.fromkeys(map(_shown_problem, problems))),
        command=_command(paths, settings, pattern),
        settings=_stated(settings),
        versions=versions(),
    )
    if baseline:
        reached = in_reach(baseline, paths, audit, Path(settings.root))
        old = [s for s in reached if _matches(pattern, *_names(s))]
        audit = replace(audit, regressions=regressions(old, steps, settings.allow_open))
    return replace(audit, exit_code=_exit_code(audit, settings.allow_open))


def _check(
    session: Session,
    files: Sequence[Path],
    extra: Sequence[Source],
    pattern: str | None,
    progress: Progress | None,
) -> list[_Checked]:
    settings = session.settings
    documents = Cache(Path(settings.root) if settings.cache else None, "documents")
    keys = {file: _document_key(file, session.settings) for file in files}
    stored: dict[Path, _Checked] = {}
    for file, key in keys.items():
        entry = documents.get(key, _Checked) if key else None
        if entry and all(map(is_unchanged, entry.consulted)):
            stored[file] = entry
            session.inclusions.add(file, entry.consulted)
    unknown = [file for file in files if file not in stored]
    sources, graph = session.load(unknown, extra), session.graph
    wanted = [
        position
        for own in graph.by_source
        for position in own
        for claim in [graph.claims[position]]
        if any(_matches(pattern, claim.name, s.name, shown(s.location.path)) for s in claim.steps)
    ]
    needed = graph.closure(wanted)
    outcomes = dict(zip(needed, session.check(needed, progress), strict=True))
    fresh = []
    for source, own in zip(sources, graph.by_source, strict=True):
        checked = {position: outcomes.pop(position) for position in own if position in outcomes}
        faults = [problem for outcome in checked.values() for problem in outcome.problems]
        about = FileResult(source.path, source.title, included(source.path, source.consulted))
        fresh.append(_Checked(about, checked, (*source.problems, *faults), source.consulted))
    for file, part, own in zip(unknown, fresh, graph.by_source, strict=False):
        stored[file] = part
        complete = len(part.outcomes) == len(own) and session.examiner.interrupted.isdisjoint(own)
        if (key := keys[file]) and part.consulted and complete and not part.problems:
            # Positions mean nothing in a later run, and a document's claims use no others.
            claims = {~number: outcome for number, outcome in enumerate(part.outcomes.values())}
            documents.put(key, replace(part, outcomes=claims))
    parts = [stored[file] for file in files if file not in session.inclusions]
    parts += fresh[len(unknown) :]
    for path in dict.fromkeys(outcome.claim.path for outcome in outcomes.values()):
        used = {p: outcome for p, outcome in outcomes.items() if outcome.claim.path == path}
        parts.append(_Checked(FileResult(path), used, ()))
    return parts


def _document_key(file: Path, settings: Settings) -> str | None:
    if is_python(file):
        return None
    return digest(str(Path.cwd()), str(file), settings.assume, settings.define, settings.budget)


def _names(step: StepResult) -> tuple[str | None, ...]:
    return step.claim, step.name, step.path


def _matches(pattern: str | None, *names: str | None) -> bool:
    """Whether a name holds the pattern, which may have `*` and `?`. Case is ignored."""
    if not pattern:
        return True
    return any(fnmatchcase(name.lower(), f"*{pattern.lower()}*") for name in names if name)


def _flatten(
    parts: Sequence[_Checked], pattern: str | None
) -> tuple[tuple[StepResult, ...], tuple[ClaimResult, ...]]:
    steps: list[StepResult] = []
    claims: list[ClaimResult] = []
    places: dict[int, int] = {}
    for position, outcome in (item for part in parts for item in part.outcomes.items()):
        if kept := [step for step in outcome.steps if _matches(pattern, *_names(step))]:
            places[position] = len(claims)
            own = tuple(range(len(steps), len(steps) + len(kept)))
            claims.append(replace(outcome.claim, steps=own))
            steps += kept
    linked = [replace(c, uses=tuple(places[p] for p in c.uses if p in places)) for c in claims]
    return tuple(steps), tuple(linked)


def _shown_problem(problem: Problem) -> Problem:
    return replace(problem, location=replace(problem.location, path=shown(problem.location.path)))


def _exit_code(audit: Audit, allow_open: bool) -> int:
    counts = audit.counts
    if audit.errors:
        return 2
    if audit.regressions or (audit.regressions is None and counts["refuted"]):
        return 1
    unsettled = counts["open"] and audit.regressions is None and not allow_open
    checked = counts["proved"] + counts["tested"] + counts["refuted"]
    return 3 if unsettled or not checked or any(step.conflict for step in audit.steps) else 0


def _stated(settings: Settings) -> dict[str, int | float | bool | list[str]]:
    return vars(settings.budget) | {
        "timeout": settings.timeout,
        "allow-open": settings.allow_open,
        "assume": list(settings.assume),
        "define": list(settings.define),
    }


def _command(paths: Sequence[Path], settings: Settings, pattern: str | None) -> str:
    default = vars(Budget())
    words = ["gpverify", "check", *map(shown, paths), *directive_options(settings)]
    words += [
        f"--{key}={value}" for key, value in vars(settings.budget).items() if value != default[key]
    ]
    words += ["-k", pattern] if pattern else []
    words += ["--allow-open"] if settings.allow_open else []
    words += ["--baseline", settings.baseline] if settings.baseline else []
    return shlex.join(words)
