"""Finds the math, the directives and the prose of a Markdown document, in order."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from gpverify.errors import GpverifyError
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Heading
from gpverify.reading.source.scanning import SHARED, Scanner
from gpverify.reading.source.tex.macros import DEFINITION


def scan_markdown(text: Mapped, document: Document) -> None:
    _Markdown(text, document).run()


class _Markdown(Scanner):
    marks = re.compile(
        r"(?P<comment><!--)|(?P<code>`+|<(?P<tag>code|pre|script|style)\b)"
        r"|(?P<heading>^(?P<rank>#{1,6})[ \t]+(?=(?P<words>[^\n]*)))"
        r"|(?P<inclusion>\{\{< include (?P<file>[^\s>]+) >\}\})"
        rf"|(?P<bracket>\\?\\\[)|{SHARED}",
        re.MULTILINE,
    )

    def run(self) -> None:
        position = self.front_matter()
        self.line_starts = [0, *(end.end() for end in re.finditer("\n", self.text))]
        self.paragraph_ends = [gap.start() for gap in re.finditer(r"\n[ \t]*\n", self.text)]
        self.backticks: dict[int, list[int]] = {}
        for run in re.finditer("`+", self.text):
            self.backticks.setdefault(len(run[0]), []).append(run.start())
        for start, end, math in self.code_blocks():
            position = self.scan(position, start)
            if position <= start:  # otherwise these are indented lines of a display or comment
                position = end
                if math is not None:
                    self.formula(math, start, display=True)
        self.scan(position, len(self.text))

    def front_matter(self) -> int:
        block = re.match(r"---[ \t]*\n(?=[\w#-]).*?\n(?:---|\.\.\.)[ \t]*$", self.text, re.S | re.M)
        if block is None or not re.search(r"^[\w-]+:", block[0], re.MULTILINE):
            return 0
        if title := re.search(r"^title:(.*)", block[0], re.MULTILINE):
            self.add(Heading(title[1].strip(" \"'"), 0))
        for head in DEFINITION.finditer(block[0]):
            with self.document.reporting(self.locate(head.start())):
                self.definition(head)
        return block.end()

    def code_blocks(self) -> Iterator[tuple[int, int, Mapped | None]]:
        """The start and end of each block of code, and its content if it is a math fence."""
        if not re.search(r"```|~~~|    |\t", self.text):
            return
        from markdown_it import MarkdownIt

        starts = [*self.line_starts, len(self.text)]
        for token in MarkdownIt().disable("inline").parse(self.text):
            if token.type in ("fence", "code_block") and token.map:
                is_math = token.info.strip(" {}.").lower() == "math"
                first = token.map[0] + 1
                lines = self.source[starts[first] : starts[first + len(token.content.splitlines())]]
                content = lines.sub(re.compile(r"(?m)^[ >]*(?::\w+:.*)?")) if is_math else None
                yield starts[token.map[0]], starts[token.map[1]], content

    def comment(self, mark: re.Match[str]) -> int:
        end = self.find("-->", mark.end())
        if end is None:
            raise GpverifyError("this <!-- is never closed: add -->")
        words = self.text[mark.end() : end].removesuffix(">").strip("-")
        comment = self.source[mark.start() : end].replaced_by(words)
        self.document.directive(comment, self.locate(mark.start()))
        return end

    def code(self, mark: re.Match[str]) -> int:
        if mark["tag"]:
            return self.find(f"</{mark['tag']}>", mark.end()) or mark.end()
        closer = _next(self.backticks.get(len(mark[0]), []), mark.end(), len(self.text))
        in_paragraph = closer < _next(self.paragraph_ends, mark.end(), len(self.text))
        return closer + len(mark[0]) if in_paragraph else mark.end()

    def heading(self, mark: re.Match[str]) -> int:
        self.add(Heading(re.sub(r"\{[#.][^{}]*\}", "", mark["words"]).strip(), len(mark["rank"])))
        return mark.end()

    def bracket(self, mark: re.Match[str]) -> int:
        """In Markdown this is also a plain square bracket, as in a citation."""
        if re.match(
            r"[\w ,.@:;'-]{0,200}(?:\\?\]|\n\n|\n?\Z)", self.text[mark.end() : mark.end() + 204]
        ):
            return mark.end()
        return self.display(mark)

    def unquoted(self, body: Mapped, offset: int) -> Mapped:
        """A display in a block quote, without the quote's marks."""
        start = self.line_starts[self.locate(offset).line - 1]
        depth = re.split(r"[^ >]", self.text[start : start + 40])[0].count(">")
        return body.sub(re.compile(rf"(?<=\n)(?: *>){{1,{depth}}}")) if depth else body

    def is_price(self, found: re.Match[str]) -> bool:
        body, after = found[1], self.text[found.end() : found.end() + 1]
        padded = body[0].isspace(), body[-1].isspace()
        if after.isdigit() or (after == "$" and (body[0].isdigit() or padded[1])):
            return True
        return any(padded) and not (re.search(r"[\\=<>^_]", body) and not body[0].isdigit())


def _next(positions: list[int], start: int, default: int) -> int:
    """The first of the sorted positions from `start` on."""
    index = bisect_left(positions, start)
    return positions[index] if index < len(positions) else default
