"""Matrices that are written out, cell by cell or with dots."""

from collections.abc import Sequence

from gpverify.claims.causes import Cause
from gpverify.reading.arrays.notation.forms import Form, form
from gpverify.reading.latex.grammar import ellipsis
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, plain, split
from gpverify.syntax.arrays.nodes import op
from gpverify.syntax.terms import ONE, ZERO, Sum, Term, as_term

MOST_CELLS = 400
_DOTS = ("…", r"\vdots", r"\ddots", "⋮", "⋱", r"\hdots")


def environment(p: Parser, token: Token) -> Term:
    solid = [item._replace(apart=False) for item in token.items if item.sign != v.GAP]
    rows = [split(row, "&") for row in split(solid, [v.ROW]) if row]
    rows = [split(row[0], ",") if len(row) == 1 else row for row in rows]
    found = grid(p, rows, token)
    return op("det", found) if token.text == "vmatrix" else found


def grid(p: Parser, rows: Sequence[Sequence[Tokens]], at: Token) -> Term:
    if sum(map(len, rows)) > MOST_CELLS:
        raise Refusal(f"a matrix has more than {MOST_CELLS} cells", at.start, Cause.TOO_LARGE)
    if not any(_is_dots(cell) for row in rows for cell in row):
        if not rows or len({len(row) for row in rows}) > 1 or not all(map(all, rows)):
            raise Refusal("this matrix has a gap", at.start, Cause.MATRICES)
        return form(Form.GRID, as_term(len(rows[0])), *[p.whole(x) for row in rows for x in row])
    if len(rows) > 2 and {len(row) for row in rows} == {len(rows)} and _is_diagonal(rows):
        return form(Form.DIAG, listed(p, [row[k] for k, row in enumerate(rows)], at))
    lines: list[Term | Token] = [
        _dots(at)
        if all(_is_dots(x) or not x for x in row)
        else _line(p, _cells(p, row, at), Form.ROW, at)
        for row in rows
    ]
    return _line(p, lines, Form.COLUMN, at)


def listed(p: Parser, cells: Sequence[Tokens], at: Token) -> Term:
    """The column of these cells."""
    return _line(p, _cells(p, cells, at), Form.COLUMN, at)


def _is_dots(cell: Tokens) -> bool:
    return plain(cell) in _DOTS


def _dots(at: Token) -> Token:
    return Token("sign", "…", at.start, at.end)


def _is_diagonal(rows: Sequence[Sequence[Tokens]]) -> bool:
    others = [cell for i, row in enumerate(rows) for j, cell in enumerate(row) if i != j]
    return all(_is_dots(cell) or plain(cell) in ("0", "") for cell in others)


def _cells(p: Parser, cells: Sequence[Tokens], at: Token) -> list[Term | Token]:
    return [_dots(at) if _is_dots(cell) else p.whole(cell, at.end) for cell in cells]


def _line(p: Parser, cells: list[Term | Token], way: Form, at: Token) -> Term:
    terms = [cell for cell in cells if isinstance(cell, Term)]
    if len(terms) < len(cells):
        if set(terms) in ({ZERO}, {ONE}):
            column = form(Form.ZEROS if terms[0] == ZERO else Form.ONES)
            return column if way == Form.COLUMN else op("transpose", column)
        try:
            filled = ellipsis.filled(p, cells, "add")
        except Refusal:
            filled = []
        runs = [x for x in filled if x not in terms]
        if not runs or not all(isinstance(x, Sum) and x.lower in (ZERO, ONE) for x in runs):
            raise Refusal(
                "it is not clear what the dots of this array stand for", at.start, Cause.MATRICES
            )
        terms = [form(way, x) if x in runs else x for x in filled]
    if len(terms) == 1:
        return terms[0]
    return form(Form.GRID, ONE if way == Form.COLUMN else as_term(len(terms)), *terms)
