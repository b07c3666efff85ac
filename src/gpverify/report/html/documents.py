"""Each document as its author sees it, with steps at their signs and findings beside them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from gpverify.audit.results import VERDICTS, Audit, FileResult, StepResult, Verdict
from gpverify.claims.pages import ShownFormula
from gpverify.errors import Location
from gpverify.report.html import prose
from gpverify.report.summaries import Mistake


@dataclass(eq=False)
class Placed:
    """A formula, the steps at each offset of it, and the mistakes that were made in it."""

    formula: ShownFormula
    is_unchecked: bool  # it is an inline relation that is no step
    steps: dict[int, list[StepResult]] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)


@dataclass(frozen=True)
class Unit:
    """A paragraph, heading, table, piece of code or display."""

    kind: str
    parts: list[Markup | Placed]

    @property
    def formulas(self) -> list[Placed]:
        return [part for part in self.parts if isinstance(part, Placed)]

    @property
    def steps(self) -> list[StepResult]:
        return [s for one in self.formulas for at in sorted(one.steps) for s in one.steps[at]]

    @property
    def mistakes(self) -> list[Mistake]:
        return [mistake for one in self.formulas for mistake in one.mistakes]

    @property
    def verdicts(self) -> list[Verdict]:
        """The weakest first. That a display begins with a definition says least about it."""
        found = {step.verdict for step in (*self.steps, *(m.step for m in self.mistakes))}
        return sorted(found, key=lambda verdict: (verdict == "assumed", VERDICTS.index(verdict)))


@dataclass(frozen=True)
class Page:
    """`parts` are units, and the tags of lists and quotations."""

    file: FileResult
    parts: list[Unit | Markup]

    @property
    def units(self) -> list[Unit]:
        return [part for part in self.parts if isinstance(part, Unit)]

    @property
    def steps(self) -> list[StepResult]:
        return [step for unit in self.units for step in unit.steps]


def pages(audit: Audit, mistakes: Sequence[Mistake]) -> dict[str, Page]:
    """The page of each document, by its path. A step whose sign is not shown is on none."""
    waiting: dict[Location, list[StepResult]] = defaultdict(list)
    for step in audit.steps:
        waiting[step.location].append(step)
    found = {file.path: Page(file, list(_parts(file))) for file in audit.files if file.sheets}
    for page in found.values():
        formulas = [one for unit in page.units for one in unit.formulas]
        _place_steps(formulas, waiting)
        _place_mistakes(formulas, mistakes)
    return found


def _parts(file: FileResult) -> Iterator[Unit | Markup]:
    unchecked = set(file.unchecked_inline)
    for sheet in file.sheets:
        cell, path = sheet.start.cell, sheet.start.path
        if name := " ".join([path] * (path != file.path) + [f"cell {cell}"] * (cell is not None)):
            yield Unit("origin", [prose.plain(name)])
        placed = [
            Placed(one, not one.display and any(s.location in unchecked for _, s in one.signs))
            for one in sheet.formulas
        ]
        for block in prose.blocks(sheet):
            if isinstance(block, Markup):
                yield block
            else:
                yield Unit(
                    block.kind, [placed[p] if isinstance(p, int) else p for p in block.parts]
                )


def _place_steps(formulas: Sequence[Placed], waiting: dict[Location, list[StepResult]]) -> None:
    """A step stands at the first sign from its column on."""
    signs = defaultdict(list)
    for one in formulas:
        for offset, spot in one.formula.signs:
            signs[spot.location].append((spot.column, one, offset))
    for place, own in signs.items():
        unplaced, seen = [], set()
        for step in waiting.get(place, ()):
            later = [sign for sign in own if step.column and sign[0] >= step.column]
            # All signs in a macro's body have one column, and two documents may include one file.
            first = [sign for sign in later if sign[0] == min(column for column, _, _ in later)]
            free = [sign for sign in first if sign[2] not in sign[1].steps]
            if free or (first and (step.key, step.column) not in seen):
                _, one, offset = (free or first)[0]
                one.steps.setdefault(offset, []).append(step)
                seen.add((step.key, step.column))
            else:
                unplaced.append(step)
        waiting[place] = unplaced


def _place_mistakes(formulas: Sequence[Placed], mistakes: Sequence[Mistake]) -> None:
    """A mistake stands at the formula of its step, unless its edit is in an earlier one."""
    homes = {id(s): one for one in formulas for steps in one.steps.values() for s in steps}
    for mistake in mistakes:
        if home := homes.get(id(mistake.step)):
            place = mistake.location
            if not _opens_by(home, place):
                earlier = [one for one in formulas if one.formula.signs and _opens_by(one, place)]
                home = earlier[-1] if earlier else home
            home.mistakes.append(mistake)


def _opens_by(one: Placed, place: Location) -> bool:
    start = one.formula.location
    return (start.path, start.cell) == (place.path, place.cell) and start.line <= place.line
