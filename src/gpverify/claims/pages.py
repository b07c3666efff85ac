"""A document as its author sees it, and changes to its text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from gpverify.errors import Location

Markup = Literal["markdown", "latex"]
StepKey = tuple[Location, int]  # a step's line, and how many steps stand there before it


def step_keys(places: Iterable[Location]) -> Iterator[StepKey]:
    """A key for each step of a document, which an edit within a formula leaves as it is."""
    seen: Counter[Location] = Counter()
    for place in places:
        yield place, seen[place]
        seen[place] += 1


@dataclass(frozen=True)
class Spot:
    """A character of a file. Columns count from 1."""

    location: Location
    column: int


@dataclass(frozen=True)
class Change:
    """`new` in the place of `old`, which starts at `column` and ends before `end_column`."""

    location: Location
    column: int
    end_line: int
    end_column: int
    old: str
    new: str
    line_text: str = ""  # the line on which it starts


@dataclass(frozen=True)
class Slot:
    """Where a directive for a formula goes, and the comment marks that stand around it there."""

    spot: Spot
    opening: str
    closing: str
    is_for_display: bool


@dataclass(frozen=True)
class ShownFormula:
    """Math with its macros expanded. `signs` gives the offset and place of each relation sign."""

    tex: str
    location: Location
    display: bool
    signs: tuple[tuple[int, Spot], ...] = ()


@dataclass(frozen=True)
class Sheet:
    """A stretch of a document. `words` are the texts before, between and after its formulas."""

    start: Location
    markup: Markup
    words: tuple[str, ...]
    formulas: tuple[ShownFormula, ...]
