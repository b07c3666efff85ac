"""The ratchet: what is worse than in an earlier JSON report, and what was only edited."""

import json
import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

import msgspec

from gpverify.audit import policy
from gpverify.audit.results import PASSING, SCHEMA, VERDICTS, Audit, Edited, Regression, StepResult
from gpverify.errors import GpverifyError, Location

Identity = Callable[[StepResult], Hashable]

_NUMBER = re.compile(r"[0-9]+(?:(?:[.,]|\{,\})[0-9]+)*")
_LEXEME = re.compile(r"\\[A-Za-z]+|[^\s{}]")
_ALIKE = 0.65
_MOST_COMPARED, _MOST_LEXEMES = 20, 300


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


def compare(
    baseline: Sequence[StepResult], steps: Sequence[StepResult], allow_open: bool
) -> tuple[tuple[Regression, ...], tuple[Edited, ...]]:
    """What is worse than in the baseline or lost, and what was edited and is no worse."""
    old, new = dict(enumerate(baseline)), dict(enumerate(steps))
    origin: dict[int, int] = {}  # the position in the baseline of each step that it has
    for identity in _IDENTITIES:
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for position, step in reversed(old.items()):
            waiting[identity(step)].append(position)
        waiting.pop(None, None)
        for position, step in list(new.items()):
            if matches := waiting.get(identity(step)):
                origin[position] = matches.pop()
                del new[position], old[origin[position]]
    for position, before in list(_rewordings(old, new, origin)):
        origin[position] = before
        del old[before]
    was = {position: baseline[before] for position, before in origin.items()}
    worse, edited = [], []
    for position, step in enumerate(steps):
        earlier = was[position].verdict if position in was else None
        weaker = earlier and VERDICTS.index(step.verdict) < VERDICTS.index(earlier)
        if weaker or (earlier is None and policy.is_failing(step.verdict, allow_open)):
            worse.append(Regression(step.location, _label(step), earlier, step.verdict))
        elif earlier and (difference := _difference(was[position], step)):
            edited.append(difference)
    # A step of an included file may stand in the baseline twice, and then one match is enough.
    kept = set(map(_occurrence, was.values()))
    gone = [s for s in old.values() if s.verdict in PASSING and _occurrence(s) not in kept]
    worse += [Regression(step.location, _label(step), step.verdict, None) for step in gone]
    return tuple(worse), tuple(edited)


def _rewordings(
    old: Mapping[int, StepResult], new: Mapping[int, StepResult], origin: Mapping[int, int]
) -> Iterator[tuple[int, int]]:
    """New steps, each with the lost one that stood between the same neighbours and looks like it.

    A known slip excuses no other, so a refuted step is never taken for an edit of one.
    """
    kept, kept_before = sorted(origin), sorted(origin.values())
    lost = defaultdict(list)
    for position, step in old.items():
        if step.verdict != "refuted":
            lost[step.path, bisect_left(kept_before, position)].append(position)
    for position, step in new.items():
        at = bisect_left(kept, position)
        gaps = [bisect_left(kept_before, origin[kept[at - 1]]) + 1 if at else 0]
        gaps.append(bisect_left(kept_before, origin[kept[at]]) if at < len(kept) else len(kept))
        for near in (lost[step.path, gap] for gap in gaps):
            likeness = {p: _likeness(old[p], step) for p in near[:_MOST_COMPARED]}
            best = max(likeness, key=likeness.__getitem__, default=None)
            if best is not None and likeness[best] >= _ALIKE:
                near.remove(best)
                yield position, best
                break


def _likeness(one: StepResult, other: StepResult) -> float:
    """From 0 to 1. All numbers count as the same, so a worked example may change its data."""
    if other.suspect and one.verdict == "open":  # it may be a new slip
        return 0
    first, second = (
        _LEXEME.findall(_NUMBER.sub("0", _wording(step)))[:_MOST_LEXEMES] for step in (one, other)
    )
    return SequenceMatcher(None, first, second, autojunk=False).ratio() if first else 0


def _wording(step: StepResult) -> str:
    return step.written or _content(step) or ""


def _difference(was: StepResult, now: StepResult) -> Edited | None:
    # The text of a document is compared, since another version may print its reading otherwise.
    if was.key != now.key or (now.key.startswith("name:") and _content(was) != _content(now)):
        same = _content(was) == _content(now) is not None
        return None if same else Edited(now.location, "statement", _wording(was), _wording(now))
    if was.verdict in PASSING and now.verdict in PASSING:
        parts: tuple[Literal["statement", "domain"], ...] = "statement", "domain"
        pairs = (was.definitions, now.definitions), (was.domain, now.domain)
        for part, pair in zip(parts, pairs, strict=True):
            before, after = (sorted({math.text for math in side}) for side in pair)
            if before != after:
                return Edited(now.location, part, ", ".join(before), ", ".join(after))
    return None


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
