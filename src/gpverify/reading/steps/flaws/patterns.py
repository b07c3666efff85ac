"""A list, a sum or a line of a matrix whose members around its dots break their own pattern."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.tokens import Tokens, descend, plain, split, unbraced
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.flaws.found import Flaw, flaw

_DOTS = ("…", r"\vdots")


class _Member(NamedTuple):
    """`frame` is all that stands outside its subscripts, symbol by symbol."""

    frame: list[str]
    subscripts: list[str]


def broken_patterns(block: Block) -> Iterator[Flaw]:
    if "dots" not in block.formula.tex and "..." not in block.formula.tex:
        return
    for token in descend(block.tokens):
        if token.kind == "environment" and token.text in (*v.MATRIX_ENVIRONMENTS, "array"):
            rows = [split(row, "&") for row in split(token.items, [v.ROW]) if row]
            for line in (*rows, *zip(*rows, strict=False)):
                yield from _along(line, is_in_matrix=True)
    for tokens in (*[m.tokens for m in block.members], *[t.items for t in descend(block.tokens)]):
        for separator in ",+" if any(token.sign == "…" for token in tokens) else ():
            yield from _along(split(tokens, separator), is_in_matrix=False)


def _along(line: Sequence[Tokens], is_in_matrix: bool) -> Iterator[Flaw]:
    """Two members before the dots set the pattern for the one after them."""
    for first, second, dots, last in zip(line, line[1:], line[2:], line[3:], strict=False):
        if plain(dots) in _DOTS and first and second and last:
            one, two, end = map(_member, (first, second, last))
            if one.subscripts and _is_broken(one, two, end, is_in_matrix):
                shown = ", ".join(map(plain, (first, second, dots, last)))
                yield flaw(second[0].start, Excuse.BROKEN_PATTERN, place=shown)


def _is_broken(one: _Member, two: _Member, end: _Member, is_in_matrix: bool) -> bool:
    if one.frame != two.frame or len(end.frame) != len(one.frame):
        return False
    changes = [(a, b) for a, b in zip(one.frame, end.frame, strict=True) if a != b]
    if changes:  # `x_1, x_2, …, z_n`
        is_letter = all(len(symbol) == 1 and symbol.isalpha() for symbol in changes[0])
        return len(changes) == 1 and is_letter and one.subscripts != two.subscripts
    if one.subscripts == two.subscripts:  # `x_1, x_1, …, x_n`, unless it lists repeats
        return is_in_matrix and end.subscripts != one.subscripts
    # `a_21, a_22, …, a_1n`. A flat list may well run on into the next row.
    places = ["".join(member.subscripts).replace(",", "") for member in (one, two, end)]
    is_aligned = is_in_matrix and len({*map(len, places)}) == 1
    return is_aligned and any(a == b != c and c.isdigit() for a, b, c in zip(*places, strict=True))


def _member(tokens: Tokens) -> _Member:
    found = _Member([], [])
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and before.sign == "_":
            found.subscripts.append(plain(unbraced(token)))
        elif token.sign not in v.LAYOUT:
            inner = _member(token.items)
            found.frame.extend([token.text, *inner.frame])
            found.subscripts.extend(inner.subscripts)
    return found
