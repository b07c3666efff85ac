"""The math in running text, as MathJax and Pandoc find it: between dollars, brackets or
the ends of an environment. The text holds no code or comments any more."""

import re
from functools import cache

from gpverify.errors import Problem
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.stray_math import stray_math
from gpverify.reading.source.tex.environments import DISPLAYS, closer_of, never_closed

# LaTeX allows these only inside math, but MathJax displays them where they stand.
_INNER = "aligned|alignedat|gathered|split|multlined|array|cases|[pbBvV]?matrix"
OUTER_OPENER = rf"\$\$|\\\[|\\begin ?\{{(?!{_INNER})(?:{DISPLAYS})\*?\}}"
DISPLAY_OPENER = rf"{OUTER_OPENER}|\\\\\[|\\begin ?\{{(?:{_INNER})\}}"

_MARKS = re.compile(rf"(?P<display>{DISPLAY_OPENER})|(?P<inline>\$|\\?\\\()|\\.")
_INLINE = re.compile(
    r"\$((?:[^$\\\n]|\\(?:text[a-z]*|mbox)\{[^{}\n]{0,200}\}|\\.|\n(?![ \t]*\n))++)\$"
    r"|\\\(((?:[^\\]|\\[^()])*+)\\\)"
    r"|\\\\\(((?:(?!\\\\[()]).)*+)\\\\\)",
    re.DOTALL,
)
_ROWS = re.compile(rf"\s*(?:\\[a-zA-Z]+\s*)?\\begin\{{(?:{DISPLAYS})\*?\}}")
# A paragraph of words, unlike the row "log p &= c", shows that the display before was not closed.
_NEW_PARAGRAPH = r"\n[ \t]*\n[ \t#*>]*[A-Za-z][a-z]+[,:*]* [a-z]+\b(?![^\n$\\]{0,80}[&=])"
_CITATION = re.compile(r"[),]|[\w ,.@:;'-]{0,200}(?:\\{0,2}\]|\n\n|\n?\Z)")
_BRACKETED = re.compile(r"(?:[^][\\\n]|\\[^][]|\[[^][\n]{0,200}\]|\n(?!\n)){0,400}\]")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
_NOT_WORDS = re.compile("`[^`\n]*`|\uffff")
_ENTITIES = {re.compile(f"&{name};"): c for name, c in [("lt", "<"), ("gt", ">"), ("amp", "&")]}
# The spacer keeps the dollars of `$\def\a{b}$` apart once the definition is gone.
_SPACER = "\uffff"
_BEFORE_A_MACRO = re.compile(r"(?<=[^\\$]\$)(?=\\[A-Za-z])|(?<=\A\$)(?=\\[A-Za-z])")
_SPACERS = re.compile(_SPACER)
_MARKDOWN_ESCAPE = re.compile(r"\\([\\_*])")
# Authors write `x\_1` and `x^\*` to keep Markdown from taking them for emphasis. In `n\_obs`, or
# beside a plain subscript, the underscore is meant to be seen.
_EMPHASIS_ESCAPE = re.compile(r"(?<!\\)\\([_*])")
_LITERAL_UNDERSCORE = re.compile(r"(?<!\\)_|\\_[A-Za-z]{2}|(?<![\\A-Za-z])[A-Za-z]{2,}\\_|\\_\\_")


def read_running_text(text: Mapped, document: Document, kramdown: bool = False) -> None:
    """Add the words and formulas. In `kramdown`, $$ is inline when words share its line."""
    if text.text:
        text = text.sub(_BEFORE_A_MACRO, _SPACER)
        _RunningText(document.macros.expand(text, prose=True), document, kramdown).run()


def read_inline(tex: Mapped, document: Document) -> None:
    """Add a formula that its format marks as inline."""
    tex = document.macros.expand(tex)
    document.formula(tex, tex.locate(0), display=bool(_ROWS.match(tex.text)))


def closing(opener: re.Match[str]) -> re.Match[str] | None:
    """The end of the display that a match of `DISPLAY_OPENER` starts, if it has one."""
    depth = 1
    for found in _ends(opener[0]).finditer(opener.string, opener.end()):
        depth += bool(found["opener"]) - bool(found["closer"])
        if depth == 0:
            return found
        if found["words"] or depth > (4 if re.search(_INNER, opener[0]) else 1):
            break
    return None


def is_plain_bracket(opener: re.Match[str]) -> bool:
    r"""Whether `\[` is an escaped square bracket, as in `\[3\]`, or ends a row, as in `\\[2pt]`."""
    text, start = opener.string, opener.end()
    if not opener[0].endswith("["):
        return False
    return bool(
        _CITATION.match(text, start) or (_BRACKETED.match(text, start) and not closing(opener))
    )


def shares_its_line(text: str, start: int, end: int) -> bool:
    """Whether words or a table's cells stand beside this part of the text."""
    before = text[max(0, start - 80) : start].rpartition("\n")[2]
    after = text[end : end + 80].partition("\n")[0]
    return bool(re.search(r"[^\W\d]|\|", re.sub(r"<[^<>]*>|\{[^{}]*\}", "", before + after)))


@cache
def _ends(opener: str) -> re.Pattern[str]:
    closer, again = re.escape(closer_of(opener)).replace("end", "end ?"), re.escape(opener)
    if opener == r"\\[":
        again += r"(?!-?[\d.]+ ?[a-z]{2}\])"
    return re.compile(
        rf"(?P<closer>{closer})|(?P<opener>{again})|(?P<words>{_NEW_PARAGRAPH})|\\.", re.DOTALL
    )


class _RunningText:
    def __init__(self, source: Mapped, document: Document, kramdown: bool) -> None:
        self.source, self.text, self.document = source, source.text, document
        self.kramdown = kramdown
        self.done = 0  # all before this offset has been added

    def run(self) -> None:
        position = 0
        while mark := _MARKS.search(self.text, position):
            if mark["display"] and not is_plain_bracket(mark):
                self.display(mark)
            elif mark["inline"]:
                self.inline(mark)
            position = max(mark.end(), self.done)
        self.prose(len(self.text))

    def prose(self, end: int) -> None:
        words = self.source[self.done : end].sub(_NOT_WORDS)
        self.document.prose(words)
        self.document.pieces.extend(stray_math(words))

    def formula(self, mark: re.Match[str], tex: Mapped, end: int, display: bool) -> None:
        self.prose(mark.start())
        self.done, tex = end, tex.sub(_SPACERS)
        if mark[0].startswith("\\\\"):  # the author escapes what Markdown would take for its own
            tex = _unescaped(tex, _MARKDOWN_ESCAPE)
        elif not _LITERAL_UNDERSCORE.search(tex.text):
            tex = _unescaped(tex, _EMPHASIS_ESCAPE)
        if ";" in tex.text:
            for entity, character in _ENTITIES.items():
                tex = tex.sub(entity, character)
        self.document.formula(tex, self.source.locate(mark.start()), display)

    def display(self, mark: re.Match[str]) -> None:
        end = closing(mark)
        if end is None:
            self.prose(mark.start())
            self.document.pieces.append(
                Problem(self.source.locate(mark.start()), never_closed(mark[0]))
            )
            self.done = self.paragraph_end(mark)
        elif mark[0].startswith(r"\begin"):
            self.formula(mark, self.source[mark.start() : end.end()], end.end(), display=True)
        else:
            tex = self.source[mark.end() : end.start()]
            is_inline = self.kramdown and mark[0] == "$$" and self.is_among_words(mark, end)
            self.formula(mark, tex, end.end(), not is_inline or bool(_ROWS.match(tex.text)))

    def paragraph_end(self, mark: re.Match[str]) -> int:
        """Where the text goes on after an unclosed display, which is reported only once."""
        rest = re.compile(rf"\n[ \t]*\n|{OUTER_OPENER}|\Z").search(self.text, mark.end())
        return rest.start() if rest else mark.end()

    def is_among_words(self, opener: re.Match[str], closer: re.Match[str]) -> bool:
        is_set_off = self.text.startswith("\n", opener.end())
        return not is_set_off and shares_its_line(self.text, opener.start(), closer.end())

    def inline(self, mark: re.Match[str]) -> None:
        found = _INLINE.match(self.text, mark.start())
        if found and not (found[1] and self.is_price(found)):
            tex = self.source[slice(*found.span(found.lastindex or 0))].sub(_SPACERS)
            self.formula(mark, tex, found.end(), display=bool(_ROWS.match(tex.text)))

    def is_price(self, found: re.Match[str]) -> bool:
        """Whether the first dollar is money, as in "$5 or $6" and "from $5 to 6 $"."""
        body, after = found[1], self.text[found.end() : found.end() + 1]
        if _ROWS.match(body) or body.startswith(_SPACER):
            return False
        if after.isdigit() or (after == "$" and (body[0].isdigit() or body[-1].isspace())):
            return True
        if not (body[0].isspace() or body[-1].isspace()):
            return False
        has_signs = bool(re.search(r"[\\=<>^_]", body))
        if body[0].isdigit():
            return not has_signs or bool(_WORD.search(re.sub(r"\{[^{}]*\}", "", body)))
        return not has_signs and not (body[0] == body[-1] == " " and not _WORD.search(body))


def _unescaped(tex: Mapped, pattern: re.Pattern[str]) -> Mapped:
    if not (escapes := [escape.start() for escape in pattern.finditer(tex.text)]):
        return tex
    kept = zip([0, *(at + 1 for at in escapes)], [*escapes, len(tex)], strict=True)
    return Mapped.join(tex[start:end] for start, end in kept)
