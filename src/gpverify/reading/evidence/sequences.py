"""Members of a sequence, such as `x_t` and `x_{t-1}`, and formulas moved to another index."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, Tokens, plain, unbraced

_INDEX = r"(?P<index>[tnk])(?P<offset>[+-]\d)?"
_SCRIPT = re.compile(_INDEX)
_MEMBER = re.compile(rf"(?P<base>[^\W\d_][\u0300-\u036f]?)_\{{?{_INDEX}\}}?")


class Member(NamedTuple):
    """`x_{t-1}` is the member of x at the offset -1 from t."""

    base: str
    letter: str  # the index
    offset: int

    @property
    def sequence(self) -> str:
        return f"{self.base}_{self.letter}"


def member(name: str) -> Member | None:
    found = _MEMBER.fullmatch(name)
    return Member(found["base"], found["index"], int(found["offset"] or 0)) if found else None


def members_in(formula: Span, sequence: str) -> set[Member]:
    found = (member(head.name) for head, _ in heads(formula.tokens))
    return {one for one in found if one and one.sequence == sequence}


def shifted(formula: Span, letter: str, by: int) -> Span:
    """The formula with `t + by` for the index t."""

    def index(offset: int) -> str:
        return f"{letter}{offset + by:+}" if offset + by else letter

    return _edited(formula, _index_edits(formula.tokens, letter, index))


def at_index(formula: Span, letter: str, value: int) -> Span:
    return _edited(formula, _index_edits(formula.tokens, letter, lambda by: str(value + by)))


def written_out(formula: Span, own: Member, value: Span, only: int | None = None) -> Span:
    """The formula with the members of a sequence written out, where `own` is that `value`.

    `only` is the offset of the one member to write out.
    """
    edits = []
    for head, _ in heads(formula.tokens):
        one = member(head.name)
        if one and one.sequence == own.sequence and only in (None, one.offset):
            last = head.below[-1]
            closes = formula.text.startswith("}", last.end - formula.start) and (
                "{" in formula.text[head.token.end - formula.start : last.start - formula.start]
            )
            text = shifted(value, own.letter, one.offset - own.offset).text
            edits.append((head.token.start, last.end + closes, rf"\left({text}\right)"))
    return _edited(formula, iter(edits))


def with_value(formula: Span, letter: str, value: Span) -> Span:
    """The formula with a value for a plain letter."""
    tokens = [head.token for head, _ in heads(formula.tokens) if head.name == letter]
    return _edited(formula, ((x.start, x.end, rf"\left({value.text}\right)") for x in tokens))


_Edit = tuple[int, int, str]


def _index_edits(tokens: Tokens, letter: str, index: Callable[[int], str]) -> Iterator[_Edit]:
    for token in tokens:
        inside = token.items if token.opener == "(" else unbraced(token)
        whole = _SCRIPT.fullmatch(plain(inside))
        if whole and whole["index"] == letter:
            text = index(int(whole["offset"] or 0))
            is_script = token.opener == "{" or _follows_script_sign(tokens, token.start)
            is_plain = is_script or (len(text) == 1 and token.opener != "(")
            yield token.start, token.end, f"{{{text}}}" if is_plain else f"{{({text})}}"
        else:
            yield from _index_edits(token.items, letter, index)


def _follows_script_sign(tokens: Tokens, start: int) -> bool:
    before = [token for token in tokens if token.start < start]
    is_bracketed = next(token for token in tokens if token.start == start).opener == "("
    return bool(before) and before[-1].sign in ("_", "^") and not is_bracketed


def _edited(formula: Span, edits: Iterator[_Edit]) -> Span:
    text = formula.text
    for start, end, new in sorted(edits, reverse=True):
        text = text[: start - formula.start] + new + text[end - formula.start :]
    return span(text)
