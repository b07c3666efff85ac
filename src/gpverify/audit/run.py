"""A whole run: from paths and settings to an audit and its exit code."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from gpverify.audit import policy
from gpverify.audit.judging.to_result import directive_options
from gpverify.audit.results import Audit, ClaimResult, FileResult, StepResult
from gpverify.audit.running.baseline import compare, in_reach, load_baseline
from gpverify.audit.running.cache import digest, versions
from gpverify.audit.running.discovery import (
    discover,
    included,
    is_python,
    passed_over,
    shown,
    shown_place,
)
from gpverify.audit.session import Outcome, Progress, Session
from gpverify.audit.settings import Precision, Settings
from gpverify.claims.claims import Claim, Consulted, Source
from gpverify.claims.pages import Sheet, Spot
from gpverify.errors import Problem
from gpverify.reading.source.files import is_unchanged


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
    read = [file.path for part in parts for file in part.consulted if file.sha256]
    read += map(str, files)
    audit = Audit(
        steps=steps,
        claims=claims,
        files=tuple(part.file for part in parts),
        passed_over=passed_over(paths, read),
        errors=tuple(dict.fromkeys(map(_shown_problem, problems))),
        command=_command(paths, settings, pattern),
        settings=_stated(settings),
        versions=versions(),
    )
    if baseline:
        old = _covered(baseline, audit, paths, settings, pattern)
        worse, edited = compare(old, steps, settings.allow_open)
        audit = replace(audit, regressions=worse, edited=edited)
    return replace(audit, exit_code=policy.exit_code(audit))


def covers_baseline(
    audit: Audit, paths: Sequence[Path], settings: Settings, pattern: str | None
) -> bool:
    """Whether the run looked for every step of its baseline."""
    assert settings.baseline
    baseline = load_baseline(settings.baseline)
    return len(_covered(baseline, audit, paths, settings, pattern)) == len(baseline.steps)


def _covered(
    baseline: Audit, audit: Audit, paths: Sequence[Path], settings: Settings, pattern: str | None
) -> list[StepResult]:
    reached = in_reach(baseline, paths, audit, Path(settings.root))
    return [step for step in reached if _matches(pattern, *_names(step))]


def _check(
    session: Session,
    files: Sequence[Path],
    extra: Sequence[Source],
    pattern: str | None,
    progress: Progress | None,
) -> list[_Checked]:
    documents = session.documents
    keys = {file: key for file in files if (key := _document_key(file, session.settings))}
    stored: dict[Path, _Checked] = {}
    for file, key in keys.items():
        entry = documents.get(key, _Checked)
        if entry and all(map(is_unchanged, entry.consulted)):
            stored[file] = entry
            session.inclusions.add(file, entry.consulted)
    unknown = [file for file in files if file not in stored]
    fresh, imported = _check_afresh(session, session.load(unknown, extra), pattern, progress)
    for file, part, own in zip(unknown, fresh, session.graph.by_source, strict=False):
        stored[file] = part
        complete = len(part.outcomes) == len(own) and session.step_judge.interrupted.isdisjoint(own)
        if file in keys and part.consulted and complete and not part.problems:
            # Positions mean nothing in a later run, and a document's claims use no others.
            claims = {~number: outcome for number, outcome in enumerate(part.outcomes.values())}
            documents.put(keys[file], replace(part, outcomes=claims))
    parts = [stored[file] for file in files if file not in session.inclusions]
    return [*parts, *fresh[len(unknown) :], *imported]


def _check_afresh(
    session: Session, sources: Sequence[Source], pattern: str | None, progress: Progress | None
) -> tuple[list[_Checked], list[_Checked]]:
    """The share of each loaded source, and that of each other file whose claims they rest on."""
    graph = session.graph
    wanted = [p for own in graph.by_source for p in own if _is_selected(graph.claims[p], pattern)]
    needed = graph.closure(wanted)
    outcomes = dict(zip(needed, session.check(needed, progress), strict=True))
    outcomes |= session.cross_checked({position: outcomes[position] for position in wanted})
    fresh = []
    for source, own in zip(sources, graph.by_source, strict=True):
        checked = {position: outcomes.pop(position) for position in own if position in outcomes}
        faults = [problem for outcome in checked.values() for problem in outcome.problems]
        about = _about(source, [step for outcome in checked.values() for step in outcome.steps])
        fresh.append(_Checked(about, checked, (*source.problems, *faults), source.consulted))
    imported: dict[str, dict[int, Outcome]] = {}
    for position, outcome in outcomes.items():
        imported.setdefault(outcome.claim.path, {})[position] = outcome
    return fresh, [_Checked(FileResult(path), used, ()) for path, used in imported.items()]


def _about(source: Source, steps: Sequence[StepResult]) -> FileResult:
    return FileResult(
        source.path,
        source.title,
        included(source.path, source.consulted),
        unread=tuple(s.location for s in steps if s.kind == "unread" and s.formula is None),
        stepless_displays=tuple(map(shown_place, source.stepless_displays)),
        unchecked_inline=tuple(map(shown_place, source.unchecked_inline)),
        sheets=tuple(map(_shown_sheet, source.sheets)),
    )


def _shown_sheet(sheet: Sheet) -> Sheet:
    formulas = [
        replace(
            formula,
            location=shown_place(formula.location),
            signs=tuple((at, Spot(shown_place(s.location), s.column)) for at, s in formula.signs),
        )
        for formula in sheet.formulas
    ]
    return replace(sheet, start=shown_place(sheet.start), formulas=tuple(formulas))


def _is_selected(claim: Claim, pattern: str | None) -> bool:
    return any(_matches(pattern, claim.name, s.name, shown(s.location.path)) for s in claim.steps)


def _document_key(file: Path, settings: Settings) -> str | None:
    if is_python(file):
        return None
    chosen = settings.assume, settings.define, settings.precision, bool(settings.cross_check)
    return digest(str(Path.cwd()), str(file), *chosen)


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
    return replace(problem, location=shown_place(problem.location))


def _stated(settings: Settings) -> dict[str, int | float | bool | list[str]]:
    return vars(settings.precision) | {
        "timeout": settings.timeout,
        "allow-open": settings.allow_open,
        "assume": list(settings.assume),
        "define": list(settings.define),
    }


def _command(paths: Sequence[Path], settings: Settings, pattern: str | None) -> str:
    default = vars(Precision())
    words = ["gpverify", "check", *map(shown, paths), *directive_options(settings)]
    words += [
        f"--{key}={value}"
        for key, value in vars(settings.precision).items()
        if value != default[key]
    ]
    words += ["-k", pattern] if pattern else []
    words += ["--allow-open"] if settings.allow_open else []
    words += {True: ["--cross-check"], False: ["--no-cross-check"], None: []}[settings.cross_check]
    words += ["--baseline", settings.baseline] if settings.baseline else []
    return shlex.join(words)
