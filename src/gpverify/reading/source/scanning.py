"""One pass over a passage, as the scanners of all formats make it."""

import re
from pathlib import Path
from typing import ClassVar

from gpverify.errors import GpverifyError, Location
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Prose
from gpverify.reading.source.tex.macros import DEFINITION

_ENVIRONMENTS = "equation|align|alignat|flalign|gather|split|multline|eqnarray|displaymath|dmath"
_MATH = rf"(?P<display>\$\$|\\\[|\\begin\{{(?:{_ENVIRONMENTS})\*?\}})|(?P<inline>\$|\\\()"
SHARED = rf"{_MATH}|(?P<definition>{DEFINITION.pattern})|(?P<command>\\[A-Za-z]+|\\.)"
_INLINE = re.compile(r"\$((?:[^$\\\n]|\\.|\n(?![ \t]*\n))++)\$|\\\(((?:[^\\]|\\[^()])*+)\\\)", re.S)
# A new paragraph of words: the display before it was not closed.
_PARAGRAPH = re.compile(r"\n[ \t]*\n[ \t#*>]*[A-Za-z][a-z]+[,:*]* [a-z]+\b")


class Scanner:
    """One pass over a passage. Each named group of `marks` has a method that returns its end."""

    marks: ClassVar[re.Pattern[str]]
    skipped_in_math: ClassVar[str] = r"\\."

    def __init__(self, source: Mapped, document: Document) -> None:
        self.source, self.text, self.document = source, source.text, document
        self.add = document.pieces.append
        self.unclosed: set[str] = set()  # searched for to the end of the text, in vain

    def run(self) -> None:
        self.scan(0, len(self.text))

    def scan(self, position: int, stop: int) -> int:
        """Read from `position` up to `stop`, or past it if something reaches over."""
        while position < stop:
            mark = self.marks.search(self.text, position, stop)
            self.add(Prose(self.text[position : mark.start() if mark else stop]))
            if mark is None:
                return stop
            position = mark.end()
            with self.document.reporting(self.locate(mark.start())):
                position = getattr(self, str(mark.lastgroup))(mark)
        return position

    def locate(self, offset: int) -> Location:
        return self.source.locate(offset)

    def find(self, closer: str, start: int) -> int | None:
        """The position after the next `closer`."""
        if closer not in self.unclosed and (found := self.text.find(closer, start)) >= 0:
            return found + len(closer)
        self.unclosed.add(closer)
        return None

    def formula(self, tex: Mapped, offset: int, display: bool) -> None:
        with self.document.reporting(location := self.locate(offset)):
            self.document.formula(self.document.macros.expand(tex), location, display)

    def directive(self, start: int, end: int) -> None:
        self.document.directive(self.source[start:end], self.locate(start))

    def display(self, mark: re.Match[str], opener: str = "") -> int:
        opener = opener or mark[0]
        closer = opener.replace("[", "]").replace(r"\begin", r"\end")
        aliases = self.document.macros.standing_for(closer)
        closers = "|".join([re.escape(closer), *(re.escape(a) + r"(?![A-Za-z])" for a in aliases)])
        reopened = f"{re.escape(mark[0])}(?![A-Za-z])|{_PARAGRAPH.pattern}"
        ends = re.compile(f"(?P<end>{closers})|(?P<lost>{reopened})|{self.skipped_in_math}")
        for found in ends.finditer(self.text, mark.end()):
            if found["lost"]:
                break
            if found[0].startswith("%"):
                self.directive(found.end() - len(found[0].lstrip("%")), found.end())
            if found["end"]:
                body = self.unquoted(self.source[mark.end() : found.start()], mark.start())
                if opener.startswith(r"\begin"):
                    begin = self.source[mark.start() : mark.end()].replaced_by(opener)
                    end = self.source[found.start() : found.end()].replaced_by(closer)
                    body = Mapped.join([begin, body, end])
                self.formula(body, mark.start(), display=True)
                return found.end()
        raise GpverifyError(f"this {opener} is never closed: add {closer}")

    def unquoted(self, body: Mapped, offset: int) -> Mapped:
        return body

    def inline(self, mark: re.Match[str]) -> int:
        found = _INLINE.match(self.text, mark.start())
        if found is None or (found[1] and self.is_price(found)):
            self.add(Prose(mark[0]))
            return mark.end()
        self.formula(
            self.source[slice(*found.span(1 if found[1] else 2))], mark.start(), display=False
        )
        return found.end()

    def is_price(self, found: re.Match[str]) -> bool:
        return False

    def definition(self, mark: re.Match[str]) -> int:
        return self.document.macros.define(self.source, mark.start())

    def command(self, mark: re.Match[str]) -> int:
        body = self.document.macros.body(mark[0])
        if (opener := re.fullmatch(_MATH, body)) and opener["display"]:
            return self.display(mark, opener[0])
        self.add(Prose(mark[0]))
        return mark.end()

    def inclusion(self, mark: re.Match[str]) -> int:
        name, package = mark["file"].strip(), mark[0].startswith(r"\usepackage")
        self.document.include(name + ".sty" * package, Path(self.locate(0).path), optional=package)
        return mark.end()
