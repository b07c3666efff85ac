"""The ratchet: what is worse than in an earlier JSON report."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

import msgspec

from gpverify.audit.results import PASSING, SCHEMA, VERDICTS, Audit, Regression, StepResult
from gpverify.syntax.errors import GpverifyError, Location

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
    failing = ("refuted",) if allow_open else ("refuted", "open")
    found = []
    for position, step in enumerate(steps):
        before = was[position].verdict if position in was else None
        weaker = before and VERDICTS.index(step.verdict) < VERDICTS.index(before)
        if weaker or (before is None and step.verdict in failing):
            found.append(Regression(step.location, _label(step), before, step.verdict))
    gone = [step for step in old.values() if step.verdict in PASSING]
    return (*found, *(Regression(step.location, _label(step), step.verdict, None) for step in gone))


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
