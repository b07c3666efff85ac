"""Finds the blocks, code, comments and headings of Markdown, and the running text between them.

The dialects disagree, and a parser of one takes the lists and boxes of another for code. So this
is one pass over the marks of them all, in which text is skipped only if it is clearly code.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from gpverify.errors import GpverifyError
from gpverify.reading.source import blocks
from gpverify.reading.source.book.settings import is_jekyll
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.markdown import embedded
from gpverify.reading.source.markdown.fences import block_of, read_block
from gpverify.reading.source.markdown.front_matter import read_front_matter
from gpverify.reading.source.markdown.indentation import dedented, indented_code, indented_end
from gpverify.reading.source.pieces import Heading
from gpverify.reading.source.running_text import (
    DISPLAY_OPENER,
    OUTER_OPENER,
    closing,
    is_plain_bracket,
    read_inline,
    read_running_text,
    shares_its_line,
)

_LEAD = r"[ \t]*+(?:(?:[-+*:]|\(?\w{1,3}[.)])[ \t]++){0,4}"  # indentation, and marks of list items
# Each outermost group is named after the method that reads on from it, and returns where it ends.
_LINE_MARKS = (
    rf"(?P<fence>{_LEAD}(?P<ticks>```++(?=[ \t]*\{{.*\}}[^`\n]*$|[ \t]*\{{[\w:-]+\}}(?!.*```)"
    r"|[^`\n]*$)|~~~++(?!.*~~~))(?P<info>.*))",
    rf"(?P<div>{_LEAD}(?P<colons>:::++|///++)(?P<attributes>.*))",
    rf"(?P<quote>{_LEAD}>)",
    r"(?P<admonition>(?P<indent>[ \t]*+)(?:!!!|\?\?\?\+?|===[+!]?(?= +\"))[ \t]*+"
    r"(?P<box>[\w -]*+)(?P<title>.*))",
    r"(?P<heading> {0,3}(?P<rank>#{1,6})[ \t]+(?=(?P<words>.*)))",
    r"(?P<underlined>(?:\A|(?<=\n\n))(?=(?P<line>[\w*].*)\n(?P<rule>===+|---+)[ \t]*$))",
    r"(?P<remark>\[(?://|comment)\]: *(?:#|<>).*|%+ *(?P<said>gpverify\b.*))",
    r"(?P<indented>(?=(?: {0,3}\t| {4})))",
)
# Within a display these start no block: a line of it may begin with > or #.
_STARTS_OF_LINES = ("div", "quote", "admonition", "heading", "underlined", "remark", "indented")
_INCLUSIONS = (
    r"\{\{< *include +(?P<quarto>[^<>\n]+?) *>\}\}|\{% *include_relative +(?P<jekyll>\S+) *%\}"
    r"|-+8<-+ +\"(?P<mkdocs>[^\"\n:]+)\"|\{\{#include +(?P<mdbook>[^\s:{}]+\.md)\}\}"
    r"|\\(?:input|include)\{(?P<pandoc>[\w./-]+)\}"
)
_TEXT_MARKS = (
    r"(?P<comment><!--)",
    r"(?P<role>(?:\{math\}|:math:)(?P<run>`++)(?P<tex>[^`]++)(?P=run))",
    r"(?P<github>(?<![$\\])\$`(?P<quoted>[^`]++)`\$)",
    r"(?P<code>`++)",
    rf"(?P<element>{embedded.ELEMENT})",
    rf"(?P<picture>{embedded.PICTURE})",
    r"(?P<details><details\b[^<>]*>(?=\s*(?:<summary[^<>]*>(?:\s|<\w+>)*(?P<summary>\w*))?)"
    r"|</details>)",
    rf"(?P<inclusion>{_INCLUSIONS})",
    r"(?P<raw_tag>\{%-? *(?:end)?raw *-?%\})",
    r"(?P<address>https?://[^\s<>(){}`\"]*+)",
    rf"(?P<display>{DISPLAY_OPENER})",
    r"(?P<escape>\\[^A-Za-z\n])",
)
_IN_TEXT = re.compile("|".join(_TEXT_MARKS))
_MARKS = re.compile(f"^(?:{'|'.join(_LINE_MARKS)})|{_IN_TEXT.pattern}", re.MULTILINE)
_QUOTE_END = re.compile(r"\n(?=[ \t]*(?:\n|```|~~~|:::|#+ |<!--)|\Z)")
_ENDS_INLINE_MATH = re.compile(r"[^$\n]*[^$\s]\$(?![$\d])")  # as after a line that ends in "$a"
_QUOTE_MARK = re.compile(r"(?<=\n)[ \t]*> ?|\A ")
_DISPLAY_LINE = re.compile(rf"^[ \t]*(?:{OUTER_OPENER})", re.MULTILINE)
_COMPUTED = re.compile(r"(?:r|\{\w+\}) ")  # starts inline code whose value knitr or Quarto prints
_SYMBOL_AMONG_WORDS = re.compile(r"[a-z] \$\$\\?\w{1,12}\$\$[ ,.]")
_SINGLE_DOLLARS = re.compile(r"(?<![$\\])\$[^\s$\d][^$\n]*\$(?!\$)")


def scan_markdown(text: Mapped, document: Document) -> None:
    body = text[read_front_matter(text, document) :]
    _Markdown(body, document, _is_kramdown(body.text, document), 0).run()


def _is_kramdown(text: str, document: Document) -> bool:
    """Off a Jekyll site, the sign of it is "the rate $$b$$ is" on a page with no single dollars."""
    if "$$" not in text or document.path.suffix.lower() not in (".md", ".markdown"):
        return False
    return is_jekyll(document) or bool(
        _SYMBOL_AMONG_WORDS.search(text) and not _SINGLE_DOLLARS.search(text)
    )


class _Markdown:
    def __init__(self, source: Mapped, document: Document, kramdown: bool, depth: int) -> None:
        self.source, self.text, self.document = source, source.text, document
        self.kramdown, self.depth = kramdown, depth
        self.running: list[Mapped] = []  # text that has not been searched for math yet
        self.taken = 0  # all before this offset is running text, or was read or dropped
        self.display_end = 0  # up to here, a line that starts with > or # is math
        self.open_kinds: list[str] = []
        self.unclosed: set[str] = set()  # searched for to the end of the text, in vain

    def run(self) -> None:
        position = 0
        while mark := _MARKS.search(self.text, position):
            if mark.lastgroup in _STARTS_OF_LINES and mark.start() < self.display_end:
                end = mark.start()
            else:
                end = mark.end()
                with self.document.reporting(self.source.locate(mark.start())):
                    end = getattr(self, str(mark.lastgroup))(mark)
            if end == mark.start():  # the line starts no block, but may start with another mark
                inside = _IN_TEXT.match(self.text, end)
                end = getattr(self, str(inside.lastgroup))(inside) if inside else end + 1
            position = end
        self.interrupt(len(self.text), len(self.text))
        while self.open_kinds:
            blocks.mark_boundary(self.open_kinds.pop(), False, self.document)

    def replace(self, start: int, end: int, text: str = "") -> int:
        """Leave a part out of the running text, which goes on after it."""
        self.running += [self.source[self.taken : start], self.source[start:end].replaced_by(text)]
        self.taken = end
        return end

    def interrupt(self, start: int, end: int) -> int:
        """Read the running text before a part that is something else."""
        self.replace(start, end)
        text, self.running = Mapped.join(self.running), []
        with self.document.reporting(text.locate(0)):
            read_running_text(text, self.document, self.kramdown)
        return end

    def nested(self, text: Mapped) -> None:
        if self.depth >= blocks.MAX_NESTING:
            raise GpverifyError(f"blocks lie over {blocks.MAX_NESTING} deep in each other here")
        _Markdown(text, self.document, self.kramdown, self.depth + 1).run()

    def part(self, mark: re.Match[str], group: str) -> Mapped:
        return self.source[slice(*mark.span(group))]

    def find(self, closer: str, start: int) -> re.Match[str] | None:
        if closer in self.unclosed:
            return None
        found = re.compile(closer, re.MULTILINE).search(self.text, start)
        if found is None:
            self.unclosed.add(closer)
        return found

    def fence(self, mark: re.Match[str]) -> int:
        return self.fenced(mark, "ticks", "info")

    def fenced(self, mark: re.Match[str], fence: str, info: str) -> int:
        width = len(self.text[mark.start() : mark.start(fence)].expandtabs(4))
        indent = rf"(?: {{0,{width + 3}}}|[ \t]{{0,{width}}})"
        closer = self.find(rf"^{indent}{mark[fence]}{mark[fence][0]}*[ \t]*$", mark.end())
        if closer is None and mark.start() in self.code_blocks:
            return self.indented(mark)
        stop, end = closer.span() if closer else (len(self.text), len(self.text))
        content = self.source[mark.end() + 1 : stop]
        self.interrupt(mark.start(), end)
        unindented = content.sub(dedented(width)) if width else content
        if block := block_of(self.part(mark, info), unindented):
            read_block(block, self.document, self.nested)
        if closer is None and (not block or block.is_code) and _DISPLAY_LINE.search(content.text):
            raise GpverifyError(f"this {mark[fence]} is never closed, so math below it is code")
        return end

    def div(self, mark: re.Match[str]) -> int:
        """Pandoc's divs nest whatever the number of colons, so a bare fence ends the last one."""
        name, _, title = re.sub(r"^ *(\{[\w:-]+\}|\w+)", r"\1\n", mark["attributes"]).partition(
            "\n"
        )
        word = name.strip(" {}").replace(".math", "math")
        if word in ("math", "include", "raw", "eval-rst") or ("{" in name and blocks.is_code(word)):
            if "{" in name:
                return self.fenced(mark, "colons", "attributes")
            if word == "math" and (closer := self.find(rf"^ *{mark['colons']}", mark.end())):
                self.interrupt(mark.start(), closer.end())
                body = self.source[mark.end() : closer.start()]
                blocks.read_math(blocks.NamedBlock(word, body[:0], {}, body), self.document)
                return closer.end()
        if not word.strip(":"):
            return self.close(mark)
        self.open(blocks.kind_of(name, title), mark.start(), mark.end() - len(title))
        _, end = blocks.leading_options(self.text, mark.end() + 1)
        self.nested(self.source[mark.end() - len(title) : mark.end()])
        self.taken = min(end, len(self.text))
        return self.taken

    def open(self, kind: str, start: int, end: int) -> int:
        self.interrupt(start, end)
        self.open_kinds.append(kind)
        blocks.mark_boundary(kind, True, self.document)
        return end

    def close(self, mark: re.Match[str]) -> int:
        self.interrupt(*mark.span())
        if self.open_kinds:
            blocks.mark_boundary(self.open_kinds.pop(), False, self.document)
        return mark.end()

    def details(self, mark: re.Match[str]) -> int:
        if mark[0].startswith("</"):
            return self.close(mark)
        return self.open(blocks.kind_of("details", mark["summary"] or ""), *mark.span())

    def quote(self, mark: re.Match[str]) -> int:
        if mark.start() in self.code_blocks:
            return self.indented(mark)
        above = self.text[max(0, mark.start() - 400) : mark.start()][:-1].rpartition("\n")[2]
        if above.count("$") % 2 and _ENDS_INLINE_MATH.match(self.text, mark.end()):
            return mark.end()
        end = _QUOTE_END.search(self.text, mark.end())
        stop = self.interrupt(mark.start(), end.start() if end else len(self.text))
        self.nested(self.source[mark.end() : stop].sub(_QUOTE_MARK))
        return stop

    def admonition(self, mark: re.Match[str]) -> int:
        width = len(mark["indent"].expandtabs(4))
        end = self.interrupt(mark.start(), indented_end(self.text, mark.end() + 1, width))
        with blocks.within(blocks.kind_of(mark["box"], mark["title"]), self.document):
            self.nested(self.part(mark, "title"))
            self.nested(self.source[mark.end() : end].sub(dedented(width + 4)))
        return end

    def heading(self, mark: re.Match[str]) -> int:
        return self.section(mark, mark["words"], len(mark["rank"]))

    def underlined(self, mark: re.Match[str]) -> int:
        return self.section(mark, mark["line"], 1 if "=" in mark["rule"] else 2)

    def section(self, mark: re.Match[str], words: str, level: int) -> int:
        self.interrupt(*mark.span())
        self.document.pieces.append(Heading(re.sub(r"\{[#.][^{}]*\}", "", words).strip(), level))
        return mark.end()

    @cached_property
    def code_blocks(self) -> dict[int, int]:
        return indented_code(self.text)

    def indented(self, mark: re.Match[str]) -> int:
        end = self.code_blocks.get(mark.start())
        return mark.start() if end is None else self.replace(mark.start(), end, "\n")

    def comment(self, mark: re.Match[str]) -> int:
        closer = self.find("-->", mark.end())
        if closer is None:
            raise GpverifyError("this <!-- is never closed: add -->")
        words = self.text[mark.end() : closer.start()].strip("-")
        if mark.start() < self.display_end or "gpverify" not in words.lower():
            self.replace(mark.start(), closer.end())
        else:
            self.interrupt(mark.start(), closer.end())
        comment = self.source[mark.start() : closer.end()].replaced_by(words)
        self.document.directive(comment, comment.locate(0))
        return closer.end()

    def remark(self, mark: re.Match[str]) -> int:
        """A link definition that serves as a comment, or a directive in MyST's kind of comment."""
        self.interrupt(*mark.span())
        if mark["said"]:
            self.document.directive(self.part(mark, "said"), self.source.locate(mark.start()))
        return mark.end()

    def role(self, mark: re.Match[str]) -> int:
        self.interrupt(*mark.span())
        read_inline(self.part(mark, "tex"), self.document)
        return mark.end()

    def github(self, mark: re.Match[str]) -> int:
        is_knitted = Path(self.source.locate(0).path).suffix.lower() in (".rmd", ".qmd")
        if is_knitted and _COMPUTED.match(mark["quoted"]):
            return mark.start() + 1
        self.interrupt(*mark.span())
        read_inline(self.part(mark, "quoted"), self.document)
        return mark.end()

    @cached_property
    def span_ends(self) -> defaultdict[str, list[int]]:
        """Where each run of backticks stands, and under "" where paragraphs end."""
        found = defaultdict(list)
        for run in re.finditer(r"(`+)|\n[ \t]*(?=\n)", self.text):
            found[run[1] or ""].append(run.start())
        return found

    def code(self, mark: re.Match[str]) -> int:
        """A span of code leaves its backticks, so that a formula around it is not misread."""
        closer, limit = (
            ends[index] if (index := bisect_left(ends, mark.end())) < len(ends) else len(self.text)
            for ends in (self.span_ends[mark[0]], self.span_ends[""])
        )
        end = closer + len(mark[0])
        content = self.text[mark.end() : closer] if closer < limit else ""
        # In TeX's ``this'' and ``that'', the second run opens a quotation too.
        are_quotes = (
            "'" * len(mark[0]) in content
            and content[-1] in " \n("
            and self.text[end : end + 1].isalpha()
        )
        if not content or are_quotes or _DISPLAY_LINE.search(content.partition("\n")[2]):
            return self.replace(*mark.span(), "‘")
        shown = re.sub(r"[^\w (),.*/+-]", " ", content) if _COMPUTED.match(content) else ""
        return self.replace(mark.start(), end, f"`{shown}`")

    def element(self, mark: re.Match[str]) -> int:
        closer = self.find(embedded.element_closer(mark), mark.end())
        if closer is None:
            return mark.end()
        if mark["html"] == "code":
            return self.replace(mark.start(), closer.end(), "``")
        self.interrupt(mark.start(), closer.end())
        embedded.read_element(mark, self.source[mark.end() : closer.start()], self.document)
        return closer.end()

    def picture(self, mark: re.Match[str]) -> int:
        alone = not shares_its_line(self.text, *mark.span())
        self.interrupt(*mark.span())
        embedded.read_picture(self.part(mark, "query"), alone, self.document)
        return mark.end()

    def inclusion(self, mark: re.Match[str]) -> int:
        name = mark["quarto"] or mark["jekyll"] or mark["mkdocs"] or mark["mdbook"]
        # What \input names is often a table that the page's own code writes.
        name, optional = (name or mark["pandoc"]).strip("\"'"), not name
        place = self.part(mark, "inclusion")
        if mark.start() < self.display_end:
            self.replace(*mark.span())
            self.running += blocks.included_text(name, place, self.document, optional)
        else:
            self.interrupt(*mark.span())
            blocks.include(name, place, self.document, optional)
        return mark.end()

    def raw_tag(self, mark: re.Match[str]) -> int:
        """Liquid's guard around double braces, whose % would start a comment in a formula."""
        return self.replace(*mark.span())

    def address(self, mark: re.Match[str]) -> int:
        """A dollar in a web address starts no formula."""
        return (
            self.replace(*mark.span(), mark[0].replace("$", "")) if "$" in mark[0] else mark.end()
        )

    def display(self, mark: re.Match[str]) -> int:
        is_opener = mark.start() >= self.display_end and not is_plain_bracket(mark)
        if is_opener and (closer := closing(mark)):
            self.display_end = closer.end()
        return mark.end()

    def escape(self, mark: re.Match[str]) -> int:
        return mark.end()
