"""Summaries that keep an audit of thousands of steps readable."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from gpverify.audit import policy
from gpverify.audit.results import PASSING, VERDICTS, Audit, Repair, StepResult, Verdict
from gpverify.claims.pages import Change
from gpverify.errors import Location


@dataclass(frozen=True)
class Suggestion:
    """Directives to paste, and the open steps that ask for them."""

    insertion: Change
    steps: list[StepResult]


@dataclass(frozen=True, eq=False)
class Mistake:
    """One finding. `step` shows it best, and its `consequences` fail for the same reason."""

    step: StepResult
    consequences: list[StepResult]

    @property
    def steps(self) -> list[StepResult]:
        return [self.step, *self.consequences]

    @property
    def location(self) -> Location:
        return self.step.blamed.location if self.step.blamed else self.step.location

    @property
    def column(self) -> int | None:
        return self.step.blamed.column if self.step.blamed else self.step.column

    @property
    def standing(self) -> str:
        return self.step.standing

    @property
    def repair(self) -> Repair | None:
        return next(iter(self.step.repairs), None)

    @property
    def change(self) -> Change | None:
        return self.repair.change if self.repair else None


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


def mistakes(audit: Audit) -> list[Mistake]:
    """Each mistake once: those that refute a step, and then the suspected ones."""
    groups: dict[object, list[StepResult]] = defaultdict(list)
    for position, step in enumerate((*failures(audit), *suspects(audit))):
        groups[step.blamed or position].append(step)
    for step in having(audit, "open"):
        if step.blamed in groups and not (step.suspect or step.conflict):
            groups[step.blamed].append(step)
    return [Mistake(first, rest) for first, *rest in groups.values()]


def undecided(audit: Audit) -> list[StepResult]:
    """The open steps that are no part of a mistake."""
    blamed = {step.blamed for step in (*failures(audit), *suspects(audit))} - {None}
    opened = having(audit, "open")
    return [s for s in opened if not (s.conflict or s.suspect or s.blamed in blamed)]


def disputed(audit: Audit) -> list[StepResult]:
    """The steps that the cross-check finds to fail."""
    return [step for step in audit.steps if step.disagreement]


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
    """The directives that would settle the most steps. Trust settles any, and checks none."""
    asking: dict[object, Suggestion] = {}
    for step in undecided(audit):
        if (insertion := step.insertion) and "gpverify: trust" not in insertion.new:
            lasts = all(d.startswith(("assume", "define", "trust")) for d in step.directives)
            key = (step.path, insertion.new) if lasts else insertion
            asking.setdefault(key, Suggestion(insertion, [])).steps.append(step)
    return sorted(asking.values(), key=lambda one: -len(one.steps))[:limit]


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
