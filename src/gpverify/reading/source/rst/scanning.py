"""Finds the math, the directives and the prose of reStructuredText, in order."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gpverify.errors import GpverifyError
from gpverify.reading.source import blocks
from gpverify.reading.source.book.settings import sphinx_settings
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Heading, Unreadable
from gpverify.reading.source.running_text import read_inline, read_running_text
from gpverify.reading.source.tex.scanning import scan_latex

if TYPE_CHECKING:
    from gpverify.reading.source.rst.parsing import Part

_MARKUP = re.compile(
    r"``(?:[^`]|`(?!`))++``+"
    r"|(?::(?P<role>[\w.+-]{1,40}(?::[\w.+-]{1,40})?):)?(?<!\\)`(?P<content>[^`]++)`"
    r"(?::(?P<role_after>[\w.+-]+):|(?P<link>__?))?"
    r"|(?P<misplaced>(?<!\S)\.\. +math::?.*)"
)
_ROLE = re.compile(r"([\w.+-]+) *\( *([\w.+-]+) *\)")
_MATH_BY_DEFAULT = re.compile(r"""^default_role *= *["']math["']|default-role:: +math""", re.M)
_MISSPELT_MATH = re.compile(r"math(?::(?!:)|::\S| +:)")
_OTHER_LINE_ENDS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")
_NEAR = (0, -1, 1, -2, 2)  # docutils' line numbers are a little off in titles and tables


@dataclass
class _Roles:
    """The names of the roles that hold math or LaTeX. That of the default role is empty."""

    math: set[str] = field(default_factory=lambda: {"math"})
    latex: set[str] = field(default_factory=lambda: {"raw-latex", "raw-math"})


def scan_rst(text: Mapped, document: Document) -> None:
    roles = _Roles()
    settings = sphinx_settings(document)
    if _MATH_BY_DEFAULT.search(settings):
        roles.math.add("")
    roles.math.update(re.findall(r"role:: +([\w-]+) *\(math\)", settings))
    _Rst(_without_tabs(text.sub(_OTHER_LINE_ENDS, " ")), document, roles, 0).run()


def _without_tabs(text: Mapped) -> Mapped:
    parts, position, column = [], 0, 0
    for tab in re.finditer("\t", text.text):
        before = text[position : tab.start()]
        _, line_end, last = before.text.rpartition("\n")
        column = len(last) + (0 if line_end else column)
        spaces = 8 - column % 8
        parts += [before, text[tab.start() : tab.end()].replaced_by(" " * spaces)]
        position, column = tab.end(), column + spaces
    return Mapped.join([*parts, text[position:]])


class _Rst:
    def __init__(self, source: Mapped, document: Document, roles: _Roles, depth: int) -> None:
        self.source, self.document, self.roles, self.depth = source, document, roles, depth
        ends = [end.start() for end in re.finditer("\n|\\Z", source.text)]
        # What is left of each line, once the parts that stand on it have been placed.
        self.unplaced = list(zip([0, *(end + 1 for end in ends)], ends, strict=False))

    def run(self) -> None:
        from gpverify.reading.source.rst.parsing import parts

        try:
            found = list(parts(self.source.text))
        except RecursionError:
            found = None
        if found is None or self.depth > blocks.MAX_NESTING:
            raise GpverifyError("the blocks here lie too deep in each other")
        for part in found:
            text = self.placed(part)
            with self.document.reporting(text.locate(0)):
                getattr(self, part.kind)(part, text)

    def placed(self, part: "Part") -> Mapped:
        """The text of a part, with each line where it stands in the source."""
        row, lines = part.line - 1, []
        for line in part.lines:
            row = min(max(row, 0), len(self.unplaced) - 1)
            found, row = self.placed_line(line, row)
            lines += [found, found[len(found) :].replaced_by("\n")]
            row += 1
        return Mapped.join(lines[:-1])

    def placed_line(self, line: str, row: int) -> tuple[Mapped, int]:
        words = line.lstrip()
        for near in (row + step for step in _NEAR if 0 <= row + step < len(self.unplaced)):
            start, end = self.unplaced[near]
            if words and (at := self.source.text.find(words, start, end)) >= 0:
                self.unplaced[near] = at + len(words), end
                indent = self.source[at:at].replaced_by(line.removesuffix(words))
                return Mapped.join([indent, self.source[at : at + len(words)]]), near
        return self.source[slice(*self.unplaced[row])].replaced_by(line), row

    def title(self, part: "Part", text: Mapped) -> None:
        self.document.pieces.append(Heading(text.text, part.level))
        self.text(part, text)

    def comment(self, part: "Part", text: Mapped) -> None:
        if _MISSPELT_MATH.match(text.text):
            self.unreadable(
                text, "this is a comment: a display starts with `.. math::` and a space"
            )
        self.document.directive(text, text.locate(0))

    def unreadable(self, text: Mapped, reason: str) -> None:
        self.document.pieces.append(Unreadable(text.locate(0), reason, " ".join(text.text.split())))

    def text(self, part: "Part", text: Mapped) -> None:
        running, position = [], 0
        for mark in _MARKUP.finditer(text.text):
            running.append(text[position : mark.start()])
            position = mark.end()
            role = mark["role"] or mark["role_after"] or ""
            is_role = bool(mark["content"]) and not mark["link"]
            if mark["misplaced"] or (is_role and role in self.roles.math | self.roles.latex):
                read_running_text(Mapped.join(running), self.document)
                running = []
                self.math(mark, text, role)
            else:
                running.append(text[slice(*mark.span())].replaced_by("``"))
        running += [text[position:], text[len(text) :].replaced_by("\n\n")]
        read_running_text(Mapped.join(running), self.document)

    def math(self, mark: re.Match[str], text: Mapped, role: str) -> None:
        if mark["misplaced"]:
            reason = "this `.. math::` is not a directive here: put a blank line before it"
            self.unreadable(text[slice(*mark.span())], reason)
        elif role in self.roles.math:
            read_inline(text[slice(*mark.span("content"))], self.document)
        else:
            read_running_text(text[slice(*mark.span("content"))], self.document)

    def directive(self, part: "Part", text: Mapped) -> None:
        first = len(part.lines[0]) if part.lines else 0
        block = blocks.NamedBlock.of(part.name, text[:first], text[first + 1 :])
        argument = block.argument.text.strip()
        if block.name == "math":
            blocks.read_math(block, self.document)
        elif block.name == "raw":
            (scan_latex if "latex" in argument else read_running_text)(block.body, self.document)
        elif block.name == "include":
            # A name in angle brackets is one of docutils' own tables of characters.
            if block.options.keys().isdisjoint(["literal", "code"]) and argument[:1] != "<":
                blocks.include(argument, block.argument, self.document)
        elif block.name == "default-role":
            (self.roles.math.add if argument in self.roles.math else self.roles.math.discard)("")
        elif block.name == "role":
            if (role := _ROLE.match(argument)) and role[2] in ("math", "raw"):
                (self.roles.math if role[2] == "math" else self.roles.latex).add(role[1])
        elif not block.is_code:
            content = Mapped.join([block.argument, text[first : first + 1], block.body])
            with blocks.within(blocks.kind_of(block.name, argument), self.document):
                _Rst(content, self.document, self.roles, self.depth + 1).run()
