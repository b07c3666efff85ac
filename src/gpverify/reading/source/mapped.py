"""Text that remembers where each of its characters stands in the author's files."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from gpverify.errors import Extent, Location


@dataclass(frozen=True, eq=False)
class Passage:
    """The text of a file or of a notebook's cell, with plain spaces and line ends."""

    text: str
    start: Location
    suffix: str = ""  # of a file in its format, in lower case

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self.text))]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1


class _Run(NamedTuple):
    """Characters that are a copy of `passage.text[start:end]`, or else all stand for all of it."""

    passage: Passage
    start: int
    end: int
    is_copy: bool


class Mapped:
    """A string with a place for each character. Slice it, and put slices together with `join`."""

    __slots__ = ("_offsets", "_runs", "text")

    def __init__(self, text: str, offsets: list[int], runs: list[_Run]) -> None:
        self.text = text
        self._offsets = offsets  # where each run starts in `text`; even empty text has one run
        self._runs = runs

    @classmethod
    def of(cls, passage: Passage) -> Self:
        return cls(passage.text, [0], [_Run(passage, 0, len(passage.text), True)])

    @classmethod
    def join(cls, parts: Iterable["Mapped"]) -> Self:
        """The parts one after the other. There must be at least one."""
        parts = list(parts)
        offsets: list[int] = []
        runs: list[_Run] = []
        length = 0
        for part in [part for part in parts if part.text] or parts[:1]:
            offsets += [length + offset for offset in part._offsets]
            runs += part._runs
            length += len(part.text)
        return cls("".join([part.text for part in parts]), offsets, runs)

    def __len__(self) -> int:
        return len(self.text)

    def __repr__(self) -> str:
        return f"Mapped({self.text!r} at {self.locate(0)})"

    def __getitem__(self, part: slice) -> "Mapped":
        start, end, _ = part.indices(len(self.text))
        end = max(start, end)
        first = bisect_right(self._offsets, start) - 1
        last = max(first + 1, bisect_left(self._offsets, end))
        offsets, runs = self._offsets[first:last], self._runs[first:last]
        passage, low, _, is_copy = runs[-1]
        if is_copy:
            runs[-1] = _Run(passage, low, low + end - offsets[-1], True)
        passage, low, high, is_copy = runs[0]
        if is_copy:
            runs[0] = _Run(passage, low + start - offsets[0], high, True)
        return Mapped(self.text[start:end], [0, *[at - start for at in offsets[1:]]], runs)

    def replaced_by(self, text: str) -> "Mapped":
        """Text that the author did not write here, such as a macro's body, in place of this."""
        return Mapped(text, [0], [self._covering(self._runs[0].passage)])

    def sub(self, pattern: re.Pattern[str], text: str = "") -> "Mapped":
        """This text, with each match of the pattern replaced."""
        return Mapped.join(self._substituted(pattern, text))

    def locate(self, offset: int) -> Location:
        passage, start, _, _ = self[offset : offset + 1]._runs[0]
        return replace(passage.start, line=passage.line_and_column(start)[0])

    def extent(self, start: int, end: int, anchor: int | None = None) -> Extent:
        """The range that holds `self[start:end]`, within the file of the offset `anchor`."""
        passage = self.passage_at(start if anchor is None else anchor)
        _, low, high, _ = self[start:end]._covering(passage)
        return Extent(*passage.line_and_column(low), *passage.line_and_column(high))

    def passage_at(self, offset: int) -> Passage:
        return self[offset : offset + 1]._runs[0].passage

    def range_in(self, passage: Passage) -> tuple[int, int] | None:
        """The offsets in a passage between which this text stands, if any of it does."""
        if all(run.passage is not passage for run in self._runs):
            return None
        return self._covering(passage)[1:3]

    def _covering(self, passage: Passage) -> _Run:
        runs = [run for run in self._runs if run.passage is passage]
        return _Run(passage, min([r.start for r in runs]), max([r.end for r in runs]), False)

    def _substituted(self, pattern: re.Pattern[str], text: str) -> Iterator["Mapped"]:
        position = 0
        for match in pattern.finditer(self.text):
            yield self[position : match.start()]
            yield self[match.start() : match.end()].replaced_by(text)
            position = match.end()
        yield self[position:]
