"""Workflow commands that make GitHub annotate a file at a line."""

import os
from pathlib import Path
from typing import NamedTuple

from gpverify.audit import policy
from gpverify.audit.results import Audit
from gpverify.errors import Location
from gpverify.report import phrases, summaries

_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


class _Annotation(NamedTuple):
    level: str
    location: Location
    title: str
    message: str
    range: tuple[tuple[str, int], ...] = ()


def annotations(audit: Audit) -> str:
    """One command a line, the gravest first since GitHub shows only the first few; then a summary.

    What fails the run is an error. Other refuted, open and disputed steps are warnings.
    """
    worse = audit.regressions or ()
    fails = policy.failing(audit)
    mistakes, opened = summaries.mistakes(audit), summaries.undecided(audit)
    steps = [*(step for mistake in mistakes for step in mistake.steps), *opened]
    explained = {(step.location, step.verdict) for step in steps}
    found = [
        _Annotation("error", problem.location, "input error", phrases.inert(problem.message))
        for problem in audit.errors
    ]
    for one in worse:
        if (one.location, one.now) not in explained:
            message = phrases.inert(f"{one.label}: {phrases.change(one)}")
            found.append(_Annotation("error", one.location, phrases.change(one), message))
    for finding in (*mistakes, *(summaries.Mistake(step, []) for step in opened)):
        level = "error" if any(map(fails, finding.steps)) else "warning"
        title = f"{finding.standing} {phrases.label(finding.step)}".rstrip()
        account = phrases.account(finding)
        found.append(_Annotation(level, finding.location, title, account, _range(finding)))
    found += [
        _Annotation("warning", s.location, phrases.DISAGREES.lower(), phrases.inert(s.disagreement))
        for s in summaries.disputed(audit)
    ]
    found += [
        _Annotation("notice", steps[0].location, phrases.UNUSUAL.lower(), phrases.inert(meaning))
        for meaning, steps in summaries.unusual_passes(audit)
    ]
    found += [
        _Annotation("notice", one.location, "edited", phrases.inert(phrases.edit(one)))
        for one in audit.edited
    ]
    found.sort(key=lambda annotation: annotation.level != "error")
    summary = f"{phrases.outcome(audit)} ({phrases.tally(audit.counts)})"
    return "".join(_command(*annotation) for annotation in found) + summary + "\n"


def _range(finding: summaries.Mistake) -> tuple[tuple[str, int], ...]:
    """That of the edit, or else of the step. GitHub takes columns only within one line."""
    part = finding.change or finding.step
    if not (part.column and part.end_line and part.end_column):
        return ()
    if part.location != finding.location:
        return (("col", finding.column or 1),)
    if part.end_line != finding.location.line:
        return (("col", part.column),)
    return ("col", part.column), ("endColumn", part.end_column - 1)


def _in_repository(path: str) -> str:
    """The path from the root of its repository, which is where GitHub looks for it."""
    file = Path(os.path.normpath(Path.cwd() / path))
    roots = [folder for folder in file.parents if os.path.exists(folder / ".git")]  # noqa: PTH110
    if name := os.environ.get("GITHUB_WORKSPACE"):
        workspace = Path(name).resolve()
        # The checkout may lie below the workspace, hold submodules, or have no .git.
        roots = [root for root in reversed(roots) if root.is_relative_to(workspace)] + [workspace]
    inside = (file.relative_to(root).as_posix() for root in roots if file.is_relative_to(root))
    return next(inside, path)


def _command(
    level: str, location: Location, title: str, message: str, range: tuple[tuple[str, int], ...]
) -> str:
    properties = {"file": _in_repository(location.path)}
    if location.cell is not None:  # its line counts within the cell, which GitHub cannot show
        title = f"{title} (cell {location.cell}, line {location.line})"
    elif location.line:
        properties["line"] = str(location.line)
        properties |= {name: str(number) for name, number in range}
    properties["title"] = f"gpverify: {title}"
    listed = ",".join(
        f"{name}={phrases.inert(value).translate(_PROPERTY)}" for name, value in properties.items()
    )
    return f"::{level} {listed}::{message.translate(_MESSAGE)}\n"
