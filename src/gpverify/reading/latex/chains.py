"""One statement of a display: members with relation signs between them."""

import re
from dataclasses import dataclass, replace

from gpverify.reading.latex.lexing.tokens import Span

ARROWS = ("⇒", "⇔")
_REFERENCE = re.compile(r"ref[{(]([^{}()]+)[})]|\(([\w.*]{1,8})\)")


@dataclass(frozen=True)
class Sign:
    """A relation sign. `note` is what is written above it."""

    op: str
    offset: int
    note: str = ""
    starts_row: bool = False  # it stands in the margin, before the `&` of its row

    @property
    def references(self) -> list[str]:
        """The labels and equation numbers in its note."""
        return [label or number for label, number in _REFERENCE.findall(self.note)]


@dataclass(frozen=True)
class Chain:
    """Members with a sign between each two. The first is empty if the display begins with a sign.

    `link` is the arrow or the words that join it to the chain before, `conditions` are what it is
    stated under, and `remark` holds whatever else stands after it.
    """

    members: tuple[Span, ...]
    signs: tuple[Sign, ...]
    link: str = ""
    conditions: tuple[Span, ...] = ()
    remark: str = ""
    universal: tuple[str, ...] = ()  # the names after a bare "for all"

    def part(self, first: int, last: int) -> "Chain":
        """The chain from one member to another."""
        members, signs = self.members[first : last + 1], self.signs[first:last]
        return replace(self, members=members, signs=signs, link="" if first else self.link)

    def remarking(self, words: str) -> "Chain":
        return replace(self, remark=f"{self.remark} {words}".strip())
