"""What a document consists of, once its code and comments are gone."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from gpverify.errors import Location, Problem


@dataclass(frozen=True)
class Prose:
    text: str


@dataclass(frozen=True)
class Heading:
    """The start of a section. Level 0 is the document's title."""

    text: str
    level: int


@dataclass(frozen=True)
class Formula:
    """Math with its macros expanded. It starts at `location` and keeps its line ends."""

    tex: str
    location: Location
    display: bool

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end.start() for end in re.finditer("\n", self.tex)]

    def locate(self, offset: int) -> Location:
        line = self.location.line + bisect_left(self._line_ends, offset)
        return Location(self.location.path, line, self.location.cell)


@dataclass(frozen=True)
class Directive:
    verb: str
    argument: str
    location: Location


Piece = Prose | Heading | Formula | Directive | Problem
