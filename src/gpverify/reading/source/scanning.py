"""Find the math, the directives and the prose of a Markdown or LaTeX document, in order."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from gpverify.errors import GpverifyError, Location, Problem
from gpverify.reading.source.files import MAX_TEXT, Passage, ProjectFiles
from gpverify.reading.source.macros import DEFINITION, Macros
from gpverify.reading.source.pieces import Directive, Formula, Heading, Piece, Prose

MAX_INCLUSIONS = 1000
MAX_NESTING = 20

_VERBS = ("assume", "define", "trust", "reset")
_DIRECTIVE = re.compile(r"\s*gpverify\b\s*(:?)\s*(\S*)(.*)", re.DOTALL | re.IGNORECASE)
_ENVIRONMENTS = "equation|align|alignat|flalign|gather|split|multline|eqnarray|displaymath|dmath"
_MATH = rf"(?P<display>\$\$|\\\[|\\begin\{{(?:{_ENVIRONMENTS})\*?\}})|(?P<inline>\$|\\\()"
_SHARED = rf"{_MATH}|(?P<definition>{DEFINITION.pattern})|(?P<command>\\[A-Za-z]+|\\.)"
_INLINE = re.compile(r"\$((?:[^$\\\n]|\\.|\n(?![ \t]*\n))++)\$|\\\(((?:[^\\]|\\[^()])*+)\\\)", re.S)
# A new paragraph of words: the display before it was not closed.
_PARAGRAPH = re.compile(r"\n[ \t]*\n[ \t#*>]*[A-Za-z][a-z]+[,:*]* [a-z]+\b")


class Document:
    """The pieces of a file and of all that it includes."""

    def __init__(self, path: Path) -> None:
        self.pieces: list[Piece] = []
        self.included: list[Path] = []
        self.files = ProjectFiles()
        self.macros = Macros()
        self._main = path
        self._open: list[Path] = []
        self._size = 0
        with self.reporting(Location(str(path), 0)):
            self._scan(path)

    @contextmanager
    def reporting(self, location: Location) -> Iterator[None]:
        """Turn an input error into a problem at this place, and go on."""
        try:
            yield
        except GpverifyError as error:
            self.pieces.append(Problem(location, error.message))

    def include(self, name: str, beside: Path, optional: bool = False) -> None:
        folders = self._main.parent, beside.parent
        candidates = [folder / (name + suffix) for folder in folders for suffix in (".tex", "")]
        path = next(filter(self.files.is_file, candidates), None)
        if path is None:
            if optional:
                return
            raise GpverifyError(f"cannot find the included file {name}")
        if not path.resolve().is_relative_to(self.files.root(self._main.resolve().parent)):
            raise GpverifyError(f"{name} lies outside the project, so it is not included")
        if path.resolve() in self._open:
            raise GpverifyError(f"{name} includes itself")
        if len(self._open) > MAX_NESTING or len(self.included) >= MAX_INCLUSIONS:
            raise GpverifyError(f"over {MAX_INCLUSIONS} inclusions, or over {MAX_NESTING} deep")
        if self._size > MAX_TEXT:
            raise GpverifyError(f"{name} is not included: the document is already too large")
        self.included.append(path)
        with self.reporting(Location(str(path), 0)):
            self._scan(path)

    def _scan(self, path: Path) -> None:
        texts = self.files.passages(path)
        scanner = _Latex if path.suffix.lower() in (".tex", ".sty", ".ltx") else _Markdown
        self._open.append(path.resolve())
        for passage in texts:
            self._size += len(passage.text)
            scanner(passage, self).run()
        self._open.pop()


class _Scanner:
    """One pass over a passage. Each named group of `marks` has a method that returns its end."""

    marks: ClassVar[re.Pattern[str]]
    skipped_in_math: ClassVar[str] = r"\\."

    def __init__(self, passage: Passage, document: Document) -> None:
        self.text, self.start, self.document = passage.text, passage.start, document
        self.add = document.pieces.append
        self.line_starts = [0, *(end.end() for end in re.finditer("\n", self.text))]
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
        return replace(self.start, line=bisect_right(self.line_starts, offset))

    def find(self, closer: str, start: int) -> int | None:
        """The position after the next `closer`."""
        if closer not in self.unclosed and (found := self.text.find(closer, start)) >= 0:
            return found + len(closer)
        self.unclosed.add(closer)
        return None

    def formula(self, tex: str, offset: int, display: bool) -> None:
        with self.document.reporting(location := self.locate(offset)):
            self.add(Formula(self.document.macros.expand(tex), location, display))

    def directive(self, comment: str, offset: int) -> None:
        match = _DIRECTIVE.match(comment)
        if match is None or not (match[1] or match[2] in _VERBS):
            return
        verb, argument = match[2].lower(), match[3].strip()
        with self.document.reporting(location := self.locate(offset)):
            if not match[1] or verb not in _VERBS:
                raise GpverifyError(f"expected `gpverify:` and then one of {', '.join(_VERBS)}")
            if verb == "reset" and argument:
                raise GpverifyError("reset takes no argument")
            if verb != "reset" and not argument:
                raise GpverifyError(f"{verb} needs a {'reason' if verb == 'trust' else 'formula'}")
            expanded = argument if verb == "trust" else self.document.macros.expand(argument)
            self.add(Directive(verb, expanded, location))

    def display(self, mark: re.Match[str], opener: str = "") -> int:
        opener = opener or mark[0]
        closer = opener.replace("[", "]").replace(r"\begin", r"\end")
        aliases = [name for name, m in self.document.macros.table.items() if m.body == closer]
        closers = "|".join([re.escape(closer), *(re.escape(a) + r"(?![A-Za-z])" for a in aliases)])
        reopened = f"{re.escape(mark[0])}(?![A-Za-z])|{_PARAGRAPH.pattern}"
        ends = re.compile(f"(?P<end>{closers})|(?P<lost>{reopened})|{self.skipped_in_math}")
        for found in ends.finditer(self.text, mark.end()):
            if found["lost"]:
                break
            if found[0].startswith("%"):
                self.directive(found[0].lstrip("%"), found.start())
            if found["end"]:
                body = self.unquoted(self.text[mark.end() : found.start()], mark.start())
                tex = opener + body + closer if opener.startswith(r"\begin") else body
                self.formula(tex, mark.start(), display=True)
                return found.end()
        raise GpverifyError(f"this {opener} is never closed: add {closer}")

    def unquoted(self, body: str, offset: int) -> str:
        return body

    def inline(self, mark: re.Match[str]) -> int:
        found = _INLINE.match(self.text, mark.start())
        if found is None or (found[1] and self.is_price(found)):
            self.add(Prose(mark[0]))
            return mark.end()
        self.formula(found[1] or found[2] or "", mark.start(), display=False)
        return found.end()

    def is_price(self, found: re.Match[str]) -> bool:
        return False

    def definition(self, mark: re.Match[str]) -> int:
        return self.document.macros.define(mark)

    def command(self, mark: re.Match[str]) -> int:
        macro = self.document.macros.table.get(mark[0])
        if macro and (opener := re.fullmatch(_MATH, macro.body)) and opener["display"]:
            return self.display(mark, opener[0])
        self.add(Prose(mark[0]))
        return mark.end()

    def inclusion(self, mark: re.Match[str]) -> int:
        name, package = mark["file"].strip(), mark[0].startswith(r"\usepackage")
        self.document.include(name + ".sty" * package, Path(self.start.path), optional=package)
        return mark.end()


class _Latex(_Scanner):
    marks = re.compile(
        r"(?P<comment>%+(?P<remark>[^\n]*))"
        r"|(?P<verbatim>\\begin\{(?:[Vv]erbatim\*?|lstlisting|minted|comment|tikzpicture)\}"
        r"|\\iffalse\b|\\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s\[])|\\(?:url|href)\{|^<<.*>>=)"
        r"|(?P<inclusion>\\(?:input|include|subfile|usepackage)\b[ \t]*\{?(?P<file>[\w./ -]+)\}?)"
        r"|(?P<heading>\\(?P<rank>title|chapter|(?:sub)*section)\*?\s*\{(?P<words>[^{}]*+)\}?)"
        r"|(?P<environment>\\(?:re)?newenvironment\b[^\n]*)"
        rf"|(?P<finish>\\end\{{document\}}|\\endinput\b)|{_SHARED}",
        re.MULTILINE,
    )
    skipped_in_math = r"\\.|%[^\n]*"

    def comment(self, mark: re.Match[str]) -> int:
        self.directive(mark["remark"], mark.start())
        return mark.end()

    def verbatim(self, mark: re.Match[str]) -> int:
        closers = {r"\iffalse": r"\fi", "{": "}", "=": "\n@"}
        closer = closers.get(mark[0]) or closers.get(mark[0][-1]) or mark["fence"]
        end = self.find(closer or mark[0].replace(r"\begin", r"\end"), mark.end())
        if end is None:
            raise GpverifyError(f"this {mark[0]} is never closed")
        return end

    def heading(self, mark: re.Match[str]) -> int:
        rank = mark["rank"]
        level = {"title": 0, "chapter": 1}.get(rank, 2 + rank.count("sub"))
        self.add(Heading(mark["words"], level))
        return mark.end()

    def environment(self, mark: re.Match[str]) -> int:
        return mark.end()

    def finish(self, mark: re.Match[str]) -> int:
        return len(self.text)


class _Markdown(_Scanner):
    marks = re.compile(
        r"(?P<comment><!--)|(?P<code>`+|<(?P<tag>code|pre|script|style)\b)"
        r"|(?P<heading>^(?P<rank>#{1,6})[ \t]+(?=(?P<words>[^\n]*)))"
        r"|(?P<inclusion>\{\{< include (?P<file>[^\s>]+) >\}\})"
        rf"|(?P<bracket>\\?\\\[)|{_SHARED}",
        re.MULTILINE,
    )

    def run(self) -> None:
        position = self.front_matter()
        self.paragraph_ends = [gap.start() for gap in re.finditer(r"\n[ \t]*\n", self.text)]
        self.backticks: dict[int, list[int]] = {}
        for run in re.finditer("`+", self.text):
            self.backticks.setdefault(len(run[0]), []).append(run.start())
        for start, end, math in self.code_blocks():
            position = self.scan(position, start)
            if position <= start:  # otherwise these are indented lines of a display or comment
                position = end
                if math is not None:
                    self.formula("\n" + math, start, display=True)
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

    def code_blocks(self) -> Iterator[tuple[int, int, str | None]]:
        """The start and end of each block of code, and its content if it is a math fence."""
        if not re.search(r"```|~~~|    |\t", self.text):
            return
        from markdown_it import MarkdownIt

        starts = [*self.line_starts, len(self.text)]
        for token in MarkdownIt().disable("inline").parse(self.text):
            if token.type in ("fence", "code_block") and token.map:
                is_math = token.info.strip(" {}.").lower() == "math"
                content = re.sub(r"(?m)^:\w+:.*", "", token.content) if is_math else None
                yield starts[token.map[0]], starts[token.map[1]], content

    def comment(self, mark: re.Match[str]) -> int:
        end = self.find("-->", mark.end())
        if end is None:
            raise GpverifyError("this <!-- is never closed: add -->")
        self.directive(self.text[mark.end() : end].removesuffix(">").strip("-"), mark.start())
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

    def unquoted(self, body: str, offset: int) -> str:
        """A display in a block quote, without the quote's marks."""
        start = self.line_starts[self.locate(offset).line - 1]
        depth = re.split(r"[^ >]", self.text[start : start + 40])[0].count(">")
        return re.sub(rf"\n(?: *>){{1,{depth}}}", "\n", body) if depth else body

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
