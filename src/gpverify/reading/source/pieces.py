"""What a document consists of, once its code and comments are gone."""

from dataclasses import dataclass

from gpverify.claims.pages import Spot
from gpverify.errors import Extent, Location, Problem
from gpverify.reading.source.mapped import Mapped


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
    """Math with its macros expanded. Its opening mark stands at `location`."""

    source: Mapped
    location: Location
    display: bool

    @property
    def tex(self) -> str:
        return self.source.text

    def locate(self, offset: int) -> Location:
        return self.source.locate(offset)

    def spot(self, offset: int) -> Spot:
        return Spot(self.locate(offset), self.extent(offset, offset + 1).column)

    def extent(self, start: int, end: int, anchor: int | None = None) -> Extent:
        """The range that holds `tex[start:end]`, within the file of the offset `anchor`."""
        return self.source.extent(start, end, anchor)

    def relation_extent(self, start: int, sign: int, end: int) -> Extent:
        """The range of a relation, from its sign on if its left side starts on an earlier line."""
        line = self.locate(sign).line
        extents = (self.extent(first, end, sign) for first in (min(start, sign), sign))
        return next((e for e in extents if e.line == line), self.extent(sign, sign + 1))


@dataclass(frozen=True)
class Unreadable:
    """A region that looks like display math, and why it could not be read."""

    location: Location
    reason: str
    written: str = ""


@dataclass(frozen=True)
class Boundary:
    """The start or end of an environment, div or directive that is not math.

    `name` is in lower case, such as `theorem`, `proof`, `example`, `exercise` or `frame`.
    """

    name: str
    opens: bool


@dataclass(frozen=True)
class Directive:
    verb: str
    argument: str
    location: Location


Piece = Prose | Heading | Formula | Unreadable | Boundary | Directive | Problem
