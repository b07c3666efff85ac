r"""Paragraphs that look like display math, though no delimiter that we know marks them.

The usual cause is a macro such as `\be` or an environment that is defined somewhere else.
"""

import re
from collections.abc import Iterator

from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Unreadable

_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t]*\n))*+")
# Options and attributes, as in `\includegraphics[width=2cm]` and `{width=50%}`, relate nothing.
_SETTING = re.compile(r"""\b[A-Za-z][\w.-]{2,40} ?= ?(?:"[^"\n]*"|'[^'\n]*'|[\w.]*)|<[^<>\n]*>""")
_RELATION = re.compile(
    r"(?<![-=<>!])[=≤≥≈∝](?![=>])|\\(?:[lg]eq?|approx|propto|equiv|sim)(?![A-Za-z])|\s[<>]\s"
)
_COMMAND = re.compile(r"(?<![\w:\\])\\[A-Za-z]+(?:\{[A-Za-z*]+\})?|\\\]")
_ONLY_IN_MATH = re.compile(
    r"[\w)}]\^[\w{\\]|_\{|&=|\\(?:[dt]?frac|sum|prod|int|sqrt|binom|log|ln|exp|cdot|times|left"
    r"|math[a-z]+|infty|partial|alpha|beta|[gG]amma|theta|lambda|mu|[sS]igma|pi)(?![A-Za-z])"
    r"|\\(?:ee|eeq|eea|enq|\])(?![A-Za-z])|\\end\{\w*(?:eq|align|math)"
)
_NAME = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+")
_WORD = re.compile(r"[^\W\d_]{3}")
_SHOWN = 300  # characters


def stray_math(prose: Mapped) -> Iterator[Unreadable]:
    """Each paragraph of the prose that holds a TeX command and a relation, and is mathematical."""
    if "\\" not in prose.text:
        return
    for paragraph in _PARAGRAPH.finditer(prose.text):
        command = _COMMAND.search(paragraph[0])
        if command is None:
            continue
        text = _SETTING.sub("", paragraph[0])
        if _RELATION.search(text) and _is_mathematical(text):
            line_start = paragraph[0].rfind("\n", 0, command.start()) + 1
            yield Unreadable(
                prose.locate(paragraph.start() + command.start()),
                f"this looks like math, but no known delimiter marks it near {command[0]}: "
                "put it between delimiters, or define the macro or environment that does",
                " ".join(paragraph[0][line_start : line_start + _SHOWN].split()),
            )


def _is_mathematical(text: str) -> bool:
    r"""Whether it has a sign of math, or else no words, as `\eq{x + x = 2x}` has none."""
    return bool(_ONLY_IN_MATH.search(text)) or not _WORD.search(_NAME.sub(" ", text))
