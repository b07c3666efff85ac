"""Cuts LaTeX math into lexemes: the commands, known words and single characters as written."""

import re

from gpverify.reading.latex.lexing import spacing
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.refusal import MAX_NESTING, too_deep
from gpverify.syntax.names import FONTS

_LABEL = re.compile(r"\(\\?#eq:[\w:/.-]{1,99}\)")  # bookdown's
_LEXEME = re.compile(
    rf"{spacing.SKIP}|{_LABEL.pattern}|`[^`]{{1,400}}`|\\Sexpr\{{[^{{}}]{{0,400}}\}}"
    r"|\\(?:begin|end)\s*\{[A-Za-z]+\*?\}"
    r"|\\\\\*?(?: *\[\s*-?(?:[\d.]+\s*(?:pt|e[mx]|[cm]m|in|px)|"
    r"[\d.]*\\(?:jot|[a-z]+skip\w*))\s*\])?"
    r"|\\(?:color|textcolor|bbox|smash|displaybreak|MoveEqLeft)\[[^][]{0,80}\]"
    r"|\\(?:operatorname|tag|vspace)\*|\\[A-Za-z]+|\\.|&(?:lt|gt|amp);|:=|=:|[<>]=|\.\.\."
    r"|(?<![A-Za-z_^])(?:[A-Z][a-z]{2,12}(?=\s*(?:[(\[]|\\left))"
    r"|(?:(?![XYZ]*(?:E[XYZ]+)+(?![A-Z]))[A-Z]{3,12}"  # `EXEY` is a product of two means
    rf"|(?:{'|'.join(sorted(v.ABBREVIATIONS))})(?!'|\^(?!\{{?2)))(?![A-Za-z])"
    r"|(?:Bias|exp|log|ln|sinh?|cosh?|tanh?|erfc?|logit|sqrt|min|max|Pr|var|cov)(?![A-Za-z]))"
    r"|[⁰¹²³⁴-⁹⁺⁻ⁿⁱ]+|[₀-₉₊₋ₐ-ₜᵢⱼ]+|[^\s\u200b\u2060-\u2064\ufeff][\u0300-\u036f\u20d7]*",
    re.DOTALL,
)


class Lexemes:
    """The lexemes of `tex[start:end]`, in order. Their offsets are those of `tex`."""

    def __init__(self, tex: str, start: int, end: int) -> None:
        self._matches = _LEXEME.finditer(tex, start, end)
        self._pending: list[re.Match[str]] = []

    def next(self) -> re.Match[str] | None:
        return self._pending.pop() if self._pending else next(self._matches, None)

    def put_back(self, lexeme: re.Match[str]) -> None:
        self._pending.append(lexeme)

    def peek(self, ahead: int = 1) -> str:
        """The spelling of a coming lexeme."""
        taken = [lexeme for _ in range(ahead) if (lexeme := self.next())]
        self._pending += reversed(taken)
        return v.SPELLINGS.get(taken[-1][0], taken[-1][0]) if len(taken) == ahead else ""

    def argument(self, after: int) -> tuple[int, int, int]:
        """Consume an argument, and give the offsets of its inside and of its end."""
        first = self.next()
        if first is None:
            return after, after, after
        if first[0] != "{":
            takes = first[0][1:] in (*FONTS, "mathrm", "boldsymbol", "bm", "text")
            end = self.argument(first.end())[2] if takes and self.peek() == "{" else first.end()
            return first.start(), end, end
        depth, last = 1, first
        while depth and (lexeme := self.next()):
            depth, last = depth + (lexeme[0] == "{") - (lexeme[0] == "}"), lexeme
            if depth > MAX_NESTING:
                raise too_deep(lexeme.start())
        return first.end(), last.end() if depth else last.start(), last.end()


def without_options(lexeme: str) -> str:
    """A command without its star or what it has in square brackets. Others stay as they are."""
    if lexeme.startswith(v.ROW):
        return v.ROW
    has_options = lexeme[0] == "\\" and len(lexeme) > 2 and lexeme.endswith(("]", "*"))
    return re.split(r"[*[]", lexeme)[0] if has_options else lexeme


def is_label(lexeme: str) -> bool:
    return _LABEL.fullmatch(lexeme) is not None
