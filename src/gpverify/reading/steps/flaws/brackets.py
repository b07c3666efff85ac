"""Brackets that have no partner, or one of another shape."""

import re
from collections.abc import Iterator, Sequence

from gpverify.reading.latex.lexing.tokens import Token, descend, has, plain
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.flaws.found import Flaw, flaw

_OPENING, _CLOSING = ("(", "[", "⟨"), (")", "]", "⟩")
_OPEN_INTERVAL = re.compile(r"\][^][]*[,;][^][]*[][]|\[[^][]*[,;][^][]*\[|\]\s*[_^][^=]{1,30}[_^]")
# What stands before the bracket of a label such as `b)`.
_LABEL = re.compile(r"(?:^|\\q?quad|&|\\\\)\s*(?:\\text\w*\{\w{1,3}\}|\w{1,3})\s*$")
# `\left(` may be closed in the next display, and a bar is the partner of a bra or a ket.
_PARTNER_ELSEWHERE = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?)\s*\.|\|[^|,]*\\rangle|\\langle[^|,]*\|"
)
_CALL = re.compile(r"\([^()]*\)")
_WORDS = re.compile(r"\\(?:text\w*|mbox)\s*\{([^{}]*)\}")
_SURELY_MATH = re.compile(r"[\\_^=]")  # and not the words between two prices
_SHORTEST = 5  # tokens of an inline formula that is more than a label, such as `ii)`


def unmatched(block: Block, neighbours: Sequence[Block]) -> Iterator[Flaw]:
    """Its own words, or the words and formulas beside it, may hold the partner."""
    loose, tex = _loose(block), block.formula.tex
    if not (surplus := _surplus(loose)):
        return
    is_square = all(bracket.sign in "[]" for bracket in loose)
    if _PARTNER_ELSEWHERE.search(tex) or (is_square and _OPEN_INTERVAL.search(_CALL.sub("", tex))):
        return
    is_shown = block.formula.display
    around = [_surplus(_loose(x)) for x in neighbours if _may_go_on(block, x)]
    around += [_in_words(words) for words in _WORDS.findall(tex)]
    if not is_shown:
        around.append(_in_words(block.after if surplus > 0 else block.before))
    if all(surplus * other >= 0 for other in around) and (is_shown or _is_whole(block, loose)):
        for bracket in loose:
            if (bracket.sign in _OPENING) == (surplus > 0):
                yield flaw(bracket.start, Excuse.UNMATCHED_BRACKET, names=bracket.sign)


def crossed(block: Block) -> Iterator[Flaw]:
    """`(a]`, which is no interval since it has one end."""
    for group in descend(block.tokens):
        if group.opener and not group.closed and not _may_be_interval(group.items):
            yield flaw(group.end - 1, Excuse.CROSSED_BRACKETS, old=group.text, new=group.close)


def _loose(block: Block) -> list[Token]:
    tokens = descend(block.tokens)
    found = (token for token in tokens if token.sign in (*_OPENING, *_CLOSING))
    tex = block.formula.tex
    return [x for x in found if not (x.sign == ")" and _LABEL.search(tex[: x.start][-40:]))]


def _surplus(brackets: Sequence[Token]) -> int:
    return sum(1 if bracket.sign in _OPENING else -1 for bracket in brackets)


def _may_go_on(block: Block, other: Block) -> bool:
    """Whether both are inline, or are displays with no word between them."""
    if not (block.formula.display and other.formula.display):
        return not (block.formula.display or other.formula.display)
    last = max(block, other, key=lambda one: one.order)
    return abs(block.display - other.display) == 1 and not last.before.strip(" .")


def _in_words(words: str) -> int:
    return words.count("(") - words.count(")")


def _is_whole(block: Block, loose: Sequence[Token]) -> bool:
    """Whether inline math is a formula by itself. A `]` may be left to the words after it."""
    tex, is_long = block.formula.tex, len([*descend(block.tokens)]) >= _SHORTEST
    is_range = any(x.sign == "[" or (x.sign == "(" and "∈" in plain(block.tokens)) for x in loose)
    return is_long and bool(_SURELY_MATH.search(tex)) and not is_range


def _may_be_interval(items: Sequence[Token]) -> bool:
    """`(a, b]`, or a bin such as `(0-10]`."""
    return has(items, ",;:.…") or not any(token.name for token in descend(items))
