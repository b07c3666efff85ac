"""How wide a space is, and which tokens a wide one sets apart."""

import re

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.tokens import Token, Tokens

# Widths are in ems. A `\quad` is 1, and the space between words a third.
NARROW = 0.5  # from here on a space may end a statement, as in `f = 1 \ \ x > 0`
WIDE = 0.8  # and from here on it is never a product
_WIDTHS = {
    **dict.fromkeys([r"\,", r"\thinspace", "\u2009"], 1 / 6),
    **dict.fromkeys([r"\:", r"\>", r"\medspace"], 2 / 9),
    **dict.fromkeys([r"\;", r"\thickspace"], 5 / 18),
    **dict.fromkeys([r"\!", r"\negthinspace"], -1 / 6),
    **dict.fromkeys(["~", r"\space", r"\nobreakspace"], 1 / 3),
    **dict.fromkeys([r"\enspace", r"\enskip"], 1 / 2),
    **dict.fromkeys([r"\quad", r"\hfill", r"\hfil", r"\eqno", r"\leqno"], 1),
    r"\qquad": 2,
}
_UNITS = {"em": 1, "ex": 0.43, "mu": 1 / 18, "pt": 0.1, "px": 0.075, "mm": 0.28, "cm": 2.8, "in": 7}
_LENGTH = re.compile(rf"(-?(?:\d+\.?\d*|\.\d+))\s*({'|'.join(_UNITS)})")
SKIP = (
    r"\\(?:hspace\*?|mspace|hskip|mskip|m?kern)\s*"
    rf"(?:\{{[^{{}}]{{0,40}}\}}|-?[\d.]{{1,9}}\s*(?:{'|'.join(_UNITS)}))"
)
_SKIP = re.compile(SKIP)


def width(lexeme: str) -> float | None:
    """The width of a spacing command. A length that is not given in numbers counts as wide."""
    if lexeme[0] == "\\" and lexeme[1:].isspace():
        return 1 / 3
    if _SKIP.fullmatch(lexeme):
        length = _LENGTH.search(lexeme)
        return float(length[1]) * _UNITS[length[2]] if length else 1
    return _WIDTHS.get(lexeme)


def set_apart(tokens: Tokens) -> list[Token]:
    """The tokens, each marked if a wide space or `&&` parts it from another in its row."""
    marked: list[Token] = []
    is_indent, space = True, 0.0
    for token in tokens:
        if token.sign == v.ROW:
            is_indent = True
        elif token.sign in v.LAYOUT:
            space += NARROW if token.sign == "&" or token.narrow else WIDE
        else:
            if space >= WIDE and not is_indent:
                token = token._replace(apart=True)
            is_indent, space = False, 0
        marked.append(token)
    return marked
