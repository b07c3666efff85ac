"""The ratchet: what is worse than in an earlier JSON report."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

import msgspec

from gpverify.audit import policy
from gpverify.audit.results import PASSING, SCHEMA, VERDICTS, Audit, Regression, StepResult
from gpverify.errors import GpverifyError, Location

Identity = Callable[[StepResult], Hashable]


def load_baseline(path: str | Path) -> Audit:
    place = Location(str(path), 0)
    try:
        # json reads UTF-16 too, which is what a redirect in Windows PowerShell writes.
        report = json.loads(Path(path).read_bytes())
        if isinstance(report, dict) and report.get("schema", SCHEMA) != SCHEMA:
            raise GpverifyError(
                f"the baseline has schema {report['schema']}: upgrade gpverify", place
            )
        return msgspec.convert(report, Audit)
    except OSError as error:
        raise GpverifyError(f"cannot read the baseline: {error.strerror}", place) from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise GpverifyError(f"the baseline is not a JSON report: {error}", place) from None


def in_reach(baseline: Audit, paths: Sequence[Path], now: Audit, root: Path) -> list[StepResult]:
    """The baseline's steps that this run would have seen, and those whose file is gone."""
    named = [os.path.realpath(path) for path in paths]
    seen = {step.path for step in now.steps} | {p for file in now.files for p in file.includes}
    seen = set(map(os.path.realpath, seen))

    def is_reached(path: str) -> bool:
        # The baseline may be from the project's folder, and this run from another.
        file = Path(os.path.realpath(path if os.path.lexists(path) else root / path))
        return not file.exists() or str(file) in seen or any(map(file.is_relative_to, named))

    paths_of_steps = {step.path for step in baseline.steps}
    documents = [file for file in baseline.files if is_reached(file.path)]
    reached = {*filter(is_reached, paths_of_steps), *(p for d in documents for p in d.includes)}
    if len(documents) == len(baseline.files) > 0:  # for a report that lists no `includes`
        reached = paths_of_steps
    return [step for step in baseline.steps if step.path in reached]


def regressions(
    baseline: Sequence[StepResult], steps: Sequence[StepResult], allow_open: bool
) -> tuple[Regression, ...]:
    """Steps that are newly refuted or open or have a weaker verdict, and checked ones now gone."""
    old, new = dict(enumerate(baseline)), dict(enumerate(steps))
    was: dict[int, StepResult] = {}
    for identity in _IDENTITIES:
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for position, step in reversed(old.items()):
            waiting[identity(step)].append(position)
        waiting.pop(None, None)
        for position, step in list(new.items()):
            if matches := waiting.get(identity(step)):
                was[position] = old.pop(matches.pop())
                del new[position]
    found = []
    for position, step in enumerate(steps):
        before = was[position].verdict if position in was else None
        weaker = before and VERDICTS.index(step.verdict) < VERDICTS.index(before)
        if weaker or (before is None and policy.is_failing(step.verdict, allow_open)):
            found.append(Regression(step.location, _label(step), before, step.verdict))
    # A step of an included file may stand in the baseline twice, and then one match is enough.
    kept = set(map(_occurrence, was.values()))
    gone = [s for s in old.values() if s.verdict in PASSING and _occurrence(s) not in kept]
    return (*found, *(Regression(step.location, _label(step), step.verdict, None) for step in gone))


def _occurrence(step: StepResult) -> Hashable:
    return step.location, step.claim, step.name, step.written, _content(step)


def _content(step: StepResult) -> str | None:
    return step.formula.text if step.formula else None


def _rewritten(step: StepResult) -> Hashable:
    """A sound step of a named claim may be rewritten, as long as it stays as strong."""
    sound = step.verdict not in ("refuted", "open")
    return (step.path, step.claim) if step.claim and not step.name and sound else None


# From the closest match to the loosest: a file may be renamed, and a step may gain a name.
_IDENTITIES: tuple[Identity, ...] = (
    lambda step: (step.path, step.key, step.verdict),
    lambda step: (step.path, step.key),
    lambda step: (step.key, step.verdict),
    lambda step: step.key,
    _content,
    _rewritten,
)


def _label(step: StepResult) -> str:
    return step.name or step.claim or _content(step) or step.written
