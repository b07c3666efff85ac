"""Brackets that have no partner, or one of another shape."""

import re
from collections.abc import Iterator, Sequence

from gpverify.reading.latex.lexing.tokens import Token, descend, has
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.flaws.found import Flaw, flaw

_OPENING, _CLOSING = ("(", "[", "⟨"), (")", "]", "⟩")
_OPEN_INTERVAL = re.compile(
    r"\][^][()]*[,;][^][()]*[][]|\[[^][()]*[,;][^][()]*\[|\]\s*[_^][^=]{1,30}[_^]"
)
# `\left(` may be closed in the next display, and a bar is the partner of a bra or a ket.
_PARTNER_ELSEWHERE = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)\s*\.|(?:\||vert)[^|,]*\\rangle")
_SURELY_MATH = re.compile(r"[\\_^=]")  # and not the words between two prices
_SHORTEST = 5  # tokens of an inline formula that is more than a label, such as `ii)`


def unmatched(block: Block, neighbours: Sequence[Block]) -> Iterator[Flaw]:
    """Inline, the words or the formulas beside it may hold the partner."""
    loose, tex = _loose(block), block.formula.tex
    if not (surplus := _surplus(loose)):
        return
    if _PARTNER_ELSEWHERE.search(tex) or _OPEN_INTERVAL.search(tex):
        return
    if block.formula.display or _stands_alone(block, surplus, neighbours):
        for bracket in loose:
            if (bracket.sign in _OPENING) == (surplus > 0):
                yield flaw(bracket.start, Excuse.UNMATCHED_BRACKET, names=bracket.sign)


def crossed(block: Block) -> Iterator[Flaw]:
    """`(a]`, which is no interval since it has one end."""
    for group in descend(block.tokens):
        if group.opener and not group.closed and not has(group.items, ",;:.…"):
            yield flaw(group.end - 1, Excuse.CROSSED_BRACKETS, old=group.text, new=group.close)


def _loose(block: Block) -> list[Token]:
    tokens = descend(block.tokens)
    return [token for token in tokens if token.sign in (*_OPENING, *_CLOSING)]


def _surplus(brackets: Sequence[Token]) -> int:
    return sum(1 if bracket.sign in _OPENING else -1 for bracket in brackets)


def _stands_alone(block: Block, surplus: int, neighbours: Sequence[Block]) -> bool:
    tex = block.formula.tex
    if not _SURELY_MATH.search(tex) or len([*descend(block.tokens)]) < _SHORTEST:
        return False
    words = block.after.partition(". ")[0] if surplus > 0 else block.before.rpartition(". ")[2]
    around = [words.count("(") - words.count(")"), *[_surplus(_loose(x)) for x in neighbours]]
    return all(surplus * other >= 0 for other in around)
