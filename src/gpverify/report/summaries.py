"""Summaries that keep an audit of thousands of steps readable."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from gpverify.audit import policy
from gpverify.audit.results import PASSING, VERDICTS, Audit, StepResult, Verdict
from gpverify.errors import Location


@dataclass(frozen=True)
class Suggestion:
    """A directive for a file, and the open steps there that ask for it."""

    path: str
    directive: str
    steps: list[StepResult]


@dataclass(frozen=True)
class Gap:
    """Math of one kind that was not read, such as the `inline relation`s that are `not checked`."""

    noun: str
    state: str
    places: list[Location]


@dataclass(frozen=True)
class Coverage:
    """How the steps of one file fared."""

    path: str
    title: str
    counts: dict[Verdict, int]
    gaps: list[Gap]

    @property
    def unread(self) -> int:
        return sum(len(gap.places) for gap in self.gaps)

    @property
    def decided(self) -> int:
        return sum(self.counts[verdict] for verdict in policy.DECIDED)

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def having(audit: Audit, verdict: Verdict) -> list[StepResult]:
    return [step for step in audit.steps if step.verdict == verdict]


def failures(audit: Audit) -> list[StepResult]:
    """Refuted steps, and those on which the kernel and the numeric check disagree."""
    return [step for step in audit.steps if step.verdict == "refuted" or step.conflict]


def suspects(audit: Audit) -> list[StepResult]:
    """Open steps that look wrong."""
    return [step for step in having(audit, "open") if step.suspect and not step.conflict]


def undecided(audit: Audit) -> list[StepResult]:
    """The other open steps."""
    return [step for step in having(audit, "open") if not (step.conflict or step.suspect)]


def unusual_passes(audit: Audit) -> list[tuple[str, list[StepResult]]]:
    """Passing steps, under each convention of theirs that is not the likeliest."""
    groups = defaultdict(list)
    for step in audit.steps:
        for convention in step.conventions:
            if convention.rank and step.verdict in PASSING:
                groups[step.path, convention.meaning].append(step)
    return [(meaning, steps) for (_, meaning), steps in groups.items()]


def by_cause(steps: Iterable[StepResult]) -> list[tuple[str, list[StepResult]]]:
    """Open steps under their causes, the commonest first."""
    groups = defaultdict(list)
    for step in steps:
        groups[step.cause or step.reason].append(step)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


def suggestions(audit: Audit, limit: int = 5) -> list[Suggestion]:
    """The directives that would settle the most steps.

    A step that asks for several directives counts as a share for each of them.
    """
    asking = defaultdict(list)
    for step in undecided(audit):
        for directive in dict.fromkeys(step.directives):
            if not directive.startswith("trust"):  # it settles any step, and checks none
                asking[step.path, directive].append(step)
    found = [Suggestion(path, directive, steps) for (path, directive), steps in asking.items()]
    found.sort(key=lambda one: -sum(1 / len(step.directives) for step in one.steps))
    return found[:limit]


def coverage(audit: Audit) -> list[Coverage]:
    """Every file in the order checked, also those without steps."""
    titles = {file.path: file.title for file in audit.files}
    found: dict[str, Counter[Verdict]] = {path: Counter() for path in titles}
    for step in audit.steps:
        found.setdefault(step.path, Counter())[step.verdict] += 1
    gaps = _gaps(audit)
    return [
        Coverage(
            path,
            titles.get(path, ""),
            {verdict: found.get(path, Counter())[verdict] for verdict in VERDICTS},
            gaps.get(path, []),
        )
        for path in found | gaps
    ]


def _gaps(audit: Audit) -> dict[str, list[Gap]]:
    """The math that was not read, under the file that it stands in, which may be included."""
    gaps = defaultdict(list)
    for file in audit.files:
        for noun, state, places in (
            ("open step", "with no reading", file.unread),
            ("display", "with no relation", file.stepless_displays),
            ("inline relation", "not checked", file.unchecked_inline),
        ):
            by_path = defaultdict(list)
            for place in places:
                by_path[place.path].append(place)
            for path, own in by_path.items():
                gaps[path].append(Gap(noun, state, own))
    return gaps


def neediest_first(file: Coverage) -> tuple[int, int]:
    """A sort key: the most refuted steps first, then the most open ones."""
    return -file.counts["refuted"], -file.counts["open"]
