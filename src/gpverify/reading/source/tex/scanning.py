"""Finds the math, the directives and the prose of a LaTeX document, once it is expanded."""

import re

from gpverify.errors import Problem
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Heading
from gpverify.reading.source.stray_math import stray_math
from gpverify.reading.source.tex.book import borrow_macros
from gpverify.reading.source.tex.commands.inclusions import Inclusions
from gpverify.reading.source.tex.commands.verbatim import without_chunks
from gpverify.reading.source.tex.environments import DISPLAY_OPENER, closer_of, never_closed
from gpverify.reading.source.tex.expansion.expander import Call, Command, Expander
from gpverify.reading.source.tex.expansion.notes import MARK

_MAX_BRACES = 100
_BOOKS = (".tex", ".rnw")

_OPENERS = re.compile(
    rf"(?P<display>{DISPLAY_OPENER})|(?P<inline>\$|\\\(|\\begin\{{math\}})"
    r"|(?P<heading>\\(?P<rank>title|chapter|(?:sub)*section)\*?\s*(?:\[[^][]*\]\s*)?"
    r"\{(?P<words>(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\})|\\[\\$]"
)
_IN_INLINE = re.compile(r"\\(?:begin|end)\{[a-z]+\*?\}|\\.|[{}$]|\n[ \t]*\n", re.DOTALL)
_IN_DISPLAY = re.compile(
    r"\\(?:begin|end)\{[A-Za-z]+\*?\}|\\.|\$\$|[{}]"
    # A new paragraph of words: the display before it was not closed.
    r"|(?P<paragraph>\n[ \t]*\n[ \t]*[A-Za-z][a-z]+[,:]* [a-z]+\b)",
    re.DOTALL,
)
_IS_DISPLAY = re.compile(r"\\\[|\\begin\{(?:equation|align|gather|multline|eqnarray)\*?\}")
_HEADING_MARKUP = re.compile(
    r"(\$[^$]*\$)|\\([&%#_])|\\(?:label|thanks|footnote|[hv]space\*?|color)\{[^{}]*\}"
    r"|\\[A-Za-z]+|\\ |\\\\(?:\[[^][]*\])?|[{}]"
)


def scan_latex(text: Mapped, document: Document) -> None:
    def comment(tex: Expander, call: Call) -> None:
        if "gpverify" in call.source.text.lower():
            words = call.source[len(call.source) - len(call.source.text.lstrip("%")) :]
            if piece := document.directive_in(words, call.source.locate(0)):
                tex.note(call.source, piece)

    if text.locate(0).path == str(document.path) and document.path.suffix.lower() in _BOOKS:
        borrow_macros(text.text, document)
    commands = {**Inclusions(document).commands, "%": Command(comment, expands=True)}
    _scan(document.macros.expand_file(without_chunks(text), commands), document)


def _scan(source: Mapped, document: Document) -> None:
    text = source.text
    body = text.find(r"\begin{document}")  # a preamble holds settings that may look like math
    done = position = 0

    def add_prose(end: int) -> None:
        document.prose(source[done:end])
        if text.find("\\", start := max(done, body), end) >= 0:
            document.pieces.extend(stray_math(source[start:end].sub(MARK)))

    while mark := _OPENERS.search(text, position):
        position = mark.end()
        find_end = {"display": _display_end, "inline": _inline_end}.get(mark.lastgroup or "")
        end = find_end and find_end(text, mark)
        if not (end or mark["heading"] or mark["display"]):
            continue
        add_prose(mark.start())
        location = source.locate(mark.start())
        if end:
            is_whole = bool(mark["display"]) and mark[0].startswith(r"\begin")
            math = source[mark.start() : end.end()] if is_whole else source[position : end.start()]
            document.formula(math, location, display=bool(mark["display"]))
            position = end.end()
        elif mark["heading"]:
            document.pieces.append(_heading(mark["rank"], mark["words"]))
        else:
            document.pieces.append(Problem(location, never_closed(mark[0])))
        done = position
    add_prose(len(text))


def _display_end(text: str, opener: re.Match[str]) -> re.Match[str] | None:
    r"""The closer. In braces, as in `\text{$a$$b$}`, two dollars close nothing."""
    closer, braces = closer_of(opener[0]), 0
    unbalanced = None
    for mark in _IN_DISPLAY.finditer(text, opener.end()):
        braces += (mark[0] == "{") - (mark[0] == "}")
        if mark[0] == closer:
            if closer != "$$" or braces <= 0:
                return mark
            if unbalanced:
                break
            unbalanced = mark
        elif (mark["paragraph"] and braces <= 0) or mark[0] == opener[0]:
            break
    return unbalanced


def _inline_end(text: str, opener: re.Match[str]) -> re.Match[str] | None:
    r"""The closer, within the paragraph. Math may be nested, as in `$\text{if $x$}$`."""
    closer, braces = closer_of(opener[0]), 0
    for mark in _IN_INLINE.finditer(text, opener.end()):
        if mark[0] == closer and braces == 0:
            return mark
        braces += (mark[0] == "{") - (mark[0] == "}")
        is_lost = mark[0][0] == "\n" or _IS_DISPLAY.match(mark[0])
        if is_lost or not 0 <= braces <= _MAX_BRACES or (mark[0] == opener[0] and braces == 0):
            break
    return None


def _heading(rank: str, words: str) -> Heading:
    plain = _HEADING_MARKUP.sub(lambda m: m[1] or m[2] or " " * ("\\" in m[0]), MARK.sub("", words))
    level = {"title": 0, "chapter": 1}.get(rank, 2 + rank.count("sub"))
    return Heading(" ".join(plain.split()), level)
