"""A relation between two differentials, as `du = 2x \\, dx` is in a change of variable."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens
from gpverify.syntax.names import name_to_latex


def variables(left: Span, right: Span) -> tuple[str, str] | None:
    """The letters after `d`, if each side has one differential and they differ."""
    if "d" not in left.names & right.names or "∫" in left.key + right.key:
        return None
    found = [[letter.name for _, letter in _differentials(side.tokens)] for side in (left, right)]
    is_plain = all(len(own) == 1 for own in found) and found[0] != found[1]
    return (found[0][0], found[1][0]) if is_plain else None


def are_several(left: Span, right: Span) -> bool:
    """Whether both sides have differentials and one has several, as in `dz = y dx + x dy`."""
    if "d" not in left.names & right.names or re.search("[∫∬∮]", left.key + right.key):
        return False
    if any(re.search(r"\\frac\{?d|/d", side.key) for side in (left, right)):
        return False
    found = [{letter.name for _, letter in _differentials(side.tokens)} for side in (left, right)]
    return all(found) and found[0] != found[1] and max(map(len, found)) > 1


def as_derivative(side: Span, by: str) -> Span:
    """The side divided by the differential of one variable."""
    ((d, letter),) = _differentials(side.tokens)
    own, below = name_to_latex(letter.name), name_to_latex(by)
    slope = "(1)" if letter.name == by else rf"\left(\frac{{d {own}}}{{d {below}}}\right)"
    return span(side.text[: d.start - side.start] + slope + side.text[letter.end - side.start :])


def _differentials(tokens: Tokens) -> Iterator[tuple[Token, Token]]:
    yield from ((d, letter) for d, letter in pairwise(tokens) if d.name == "d" and letter.name)
    for token in tokens:
        yield from _differentials(token.items)
