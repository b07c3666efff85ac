"""A document's words as blocks of HTML. Only our own tags are written, and all text is escaped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from gpverify.claims.pages import Sheet
from gpverify.report.html.latex_prose import as_markdown
from gpverify.report.phrases import clip, printable

_PLACE = re.compile("\ue000([0-9]{1,9})\ue001")  # stands for the formula with this number
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w#-])[^\ue000]*?\n(?:---|\.\.\.)[ \t]*$", re.M)
_MACHINERY = re.compile(
    r"<!--(?:(?!<!--)[^\ue000])*?-->"
    r"|^[ \t>]*(?::::+|///+)(?:(?!<!--)[^\n\ue000])*$"
    r"|^[ \t]*%+ *gpverify\b.*$|^\([\w:.-]+\)=$|^:\w+:`[^`\n]*`$"
    r"|\{[#.][A-Za-z][^{}\n\ue000]{0,200}\}|\{-\}|\{%[^%\ue000]{0,200}%\}|\{\{<[^>\ue000]{0,200}>\}\}"
    r"|\\label\{[^{}\n]{0,200}\}|\$\$\s*\$\$",
    re.MULTILINE,
)
_REFERENCE = re.compile(r"\\(?:eq|@)?ref[{(]([^{}()\n]{1,80})[})]")
_HIDDEN_HTML = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.S | re.I)
_HTML_TAG = re.compile(r"</?[A-Za-z][^<>\ue000]*>")
_STYLES = {"strong": "b", "em": "i", "s": "s", "link": "u"}
_CONTAINERS = ("bullet_list", "ordered_list", "list_item", "blockquote")
_TABLE_PARTS = ("tr", "th", "td")
_CODE_LINES, _MOST_NESTED = 12, 8


@dataclass
class Block:
    """A paragraph, heading, table, piece of code or display. A number in `parts` is a formula."""

    kind: str
    parts: list[Markup | int] = field(default_factory=list)

    @property
    def formulas(self) -> list[int]:
        return [part for part in self.parts if isinstance(part, int)]


def blocks(sheet: Sheet) -> list[Block | Markup]:
    """The blocks in order, between the tags of the lists and quotations that hold them."""
    words = [re.sub("[\ue000\ue001]", "", text) for text in sheet.words]
    text = words[0] + "".join(f"\ue000{n}\ue001{after}" for n, after in enumerate(words[1:]))
    if sheet.markup == "latex":
        text = as_markdown(text)
    else:
        text = _REFERENCE.sub(r"(\1)", _MACHINERY.sub("", _FRONT_MATTER.sub("", text)))
    return list(_Walker([formula.display for formula in sheet.formulas]).walk(text, 0))


@cache
def _parser(has_html: bool) -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": has_html}).enable(["table", "strikethrough"])


class _Walker:
    def __init__(self, displays: Sequence[bool]) -> None:
        self._displays = displays
        self._unplaced = set(range(len(displays)))

    def walk(self, text: str, depth: int) -> Iterator[Block | Markup]:
        kind, table = "paragraph", None
        for token in _parser(depth < _MOST_NESTED).parse(text):
            name = token.type.removesuffix("_open").removesuffix("_close")
            tag = Markup("<{}{}>").format("/" * (token.nesting < 0), token.tag)
            if name in _CONTAINERS:
                start = token.attrs.get("start")
                yield Markup('<ol start="{}">').format(start) if start else tag
            elif name == "heading":
                kind = f"heading level-{token.tag[1]}" if token.nesting > 0 else "paragraph"
            elif name == "table":
                yield from [table] if table else []
                table = None if table else Block("table")
            elif table:
                table.parts += [tag] if name in _TABLE_PARTS else self._inline(token)
            elif name == "inline":
                yield from self._paragraphs(kind, list(self._inline(token)))
            elif name == "html_block":
                bare = _HTML_TAG.sub("", _HIDDEN_HTML.sub("", token.content))
                yield from self.walk(_flush(bare), _MOST_NESTED)
            elif name in ("fence", "code_block"):
                yield from self._code(token, depth)

    def _code(self, token: Token, depth: int) -> Iterator[Block | Markup]:
        """What holds a formula is a box or a list item of some dialect, and no code."""
        if _PLACE.search(token.content):
            text = re.sub(r"(?m)^:[\w-]+:.*$", "", dedent(token.content))
            if depth < _MOST_NESTED:
                yield from self.walk(text, depth + 1)
            else:
                yield from self._paragraphs("paragraph", list(self._runs(text, ())))
        elif lines := token.content.expandtabs(4).strip("\n").splitlines():
            shown = lines[:_CODE_LINES] + ["…"] * (len(lines) > _CODE_LINES)
            yield Block("code", [Markup("\n").join(printable(clip(line, 200)) for line in shown)])

    def _paragraphs(self, kind: str, parts: Sequence[Markup | int]) -> Iterator[Block]:
        """A display is a block of its own."""
        found = [Block(kind)]
        for part in parts:
            if isinstance(part, int) and self._displays[part]:
                found += [Block("display", [part]), Block(kind)]
            else:
                found[-1].parts.append(part)
        for block in found:
            if block.formulas or any(str(part).strip() not in ("", "<br>") for part in block.parts):
                yield block

    def _inline(self, token: Token) -> Iterator[Markup | int]:
        styles: list[str] = []
        for child in token.children or ():
            style = _STYLES.get(child.type.rpartition("_")[0])
            if style:
                styles = [*styles, style] if child.nesting > 0 else styles[:-1]
            elif child.type == "hardbreak" or re.fullmatch("(?i)<br */?>", child.content):
                yield Markup("<br>")
            elif child.type == "softbreak":
                yield Markup(" ")
            elif child.type == "image":
                yield from self._runs(f"[{child.content or 'picture'}]", ["i"])
            elif child.type != "html_inline":
                yield from self._runs(child.content, styles + ["code"] * (child.tag == "code"))

    def _runs(self, text: str, styles: Sequence[str]) -> Iterator[Markup | int]:
        for position, part in enumerate(_PLACE.split(text)):
            if position % 2 == 0:
                run = plain(part)
                for style in styles if part.strip() else ():
                    run = Markup("<{0}>{1}</{0}>").format(style, run)
                yield run
            elif int(part) in self._unplaced:
                self._unplaced.remove(int(part))
                yield int(part)


def _flush(text: str) -> str:
    """The words of an HTML element, whose indentation means nothing."""
    return re.sub(r"(?m)^[ \t]+", "", text)


def plain(words: str) -> Markup:
    return escape(printable(words))
