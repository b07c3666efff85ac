"""What stands beside the statement of a row: a number, a reason or an operation."""

import re
from itertools import pairwise, takewhile

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.tokens import (
    Token,
    Tokens,
    descend,
    has,
    plain,
    split,
    without_layout,
)
from gpverify.reading.latex.lexing.words import CALCULATING, LINKING

OPERATORS = v.ARITHMETIC | v.RELATIONS
_EQUATION_NUMBER = re.compile(
    r"[(\[](?:(?:[1-9]\d{0,2}|[A-Z](?=[.\d]))(?:[.-]?\d{1,3}){0,2}[a-z']?|[*]{1,3}|\\dagger"
    r"|ii+|iv|vi+)[)\]]"
)
_OPERATIONS = frozenset("/*×·±")  # beside a row, what is done to it next
_BARS = ("|", "∣", "‖")
_TERM_OR_NOTE = "this last column may be part of the formula, or a note beside it"


def states(tokens: Tokens) -> bool:
    return has(tokens, v.RELATIONS)


def is_aside(tokens: Tokens) -> bool:
    """Whether these tokens are a bracketed condition or remark."""
    if len(tokens) != 1 or tokens[0].opener not in ("(", "["):
        return False
    return any(item.sign in v.RELATIONS or item.kind == "prose" for item in tokens[0].items)


def with_operations(rows: list[list[Token]]) -> list[list[Token]]:
    """The rows, with what is done to both sides made a remark, or marked where that is unclear."""
    found: list[list[Token]] = []
    for row in rows:
        if found and states(found[-1]) and _is_under_both_sides(row):
            solid = without_layout(row)
            found[-1] = [*found[-1], *_in_words(solid[: len(solid) // 2])]
        elif without_layout(row):
            found.append(row)
    return [
        _with_last_column(row, found[n - 1] if n else (), found[n + 1] if found[n + 1 :] else ())
        for n, row in enumerate(found)
    ]


def _is_under_both_sides(row: Tokens) -> bool:
    """Whether a row is one operation written twice, as in `-6 & \\quad -6`."""
    halves = [plain(part) for part in split(row, v.LAYOUT) if part]
    is_twice = len(halves) == 2 and halves[0] == halves[1] and not states(row)
    return is_twice and halves[0][:1] in v.ARITHMETIC


def _with_last_column(row: list[Token], above: Tokens, below: Tokens) -> list[Token]:
    """A column after a whole statement, as in `2x + 6 &= 10 & -6`, is never surely a part of it."""
    if (at := _last_column(row)) is None:
        return row
    statement, first = row[:at], row[at]
    column = without_layout(list(takewhile(lambda token: token.kind != "prose", row[at:])))
    is_solved = _have_same_unknowns(statement, below) or (
        _has_left_side(statement) and _have_same_unknowns(statement, above)
    )
    is_scaling = first.sign in _OPERATIONS | {":"}
    is_barred = first.sign in _BARS and not has(column[1:], _BARS)
    if (is_scaling and is_solved) or (is_barred and has(column[1:2], v.ARITHMETIC | {":"})):
        return [*statement, *_in_words(row[at:])]
    is_term = first.sign in ("+", "-") and not has(column[1:], "+-")
    if is_term and is_solved and _is_taken_away(column, statement, below):
        return [*_doubted(statement), *_in_words(row[at:])]
    if is_term or is_scaling:
        return [*_doubted(statement), *row[at:]]
    if first.sign not in v.ARITHMETIC and has(statement[:-1], "&"):  # unless it proves a remark
        return [*statement, first._replace(doubt=first.doubt or _TERM_OR_NOTE), *row[at + 1 :]]
    return row


def _doubted(statement: list[Token]) -> list[Token]:
    last = without_layout(statement)[-1]
    return [token._replace(doubt=_TERM_OR_NOTE) if token is last else token for token in statement]


def _is_taken_away(term: Tokens, statement: Tokens, below: Tokens) -> bool:
    """Whether a signed term cancels one on a side of a statement, which the next row lacks."""
    opposite = ("+" if term[0].sign == "-" else "-") + plain(term[1:])
    sides = zip(split(statement, v.RELATIONS), split(below, v.RELATIONS), strict=False)
    return any(opposite in _terms(side) - _terms(after) for side, after in sides)


def _terms(side: Tokens) -> set[str]:
    signs = ["+", *[token.sign for token in side if token.sign in ("+", "-")]]
    return {sign + plain(term) for sign, term in zip(signs, split(side, "+-"), strict=True)}


def _last_column(row: Tokens) -> int | None:
    """Where the one column starts that a gap or an `&` parts from the last member of a row."""
    signs = [n for n, token in enumerate(row) if token.sign in v.RELATIONS]
    solid = [
        n for n in range(signs[-1] if signs else len(row), len(row)) if row[n].sign not in v.LAYOUT
    ]
    starts = []
    for before, n in pairwise(solid):
        if row[n].kind == "prose" or row[before].sign in (",", ";", "."):
            break
        is_parted = row[n].apart or has(row[before:n], "&")
        if is_parted and row[before].sign not in {*OPERATORS, *_BARS, ":"}:
            starts.append(n)
    return starts[0] if len(starts) == 1 else None


def _has_left_side(row: Tokens) -> bool:
    return states(row) and bool(without_layout(split(row, v.RELATIONS)[0]))


def _have_same_unknowns(statement: Tokens, other: Tokens) -> bool:
    """Whether another row may be the same equation at another stage, unlike one of a system."""
    own, its = ({token.name for token in descend(row)} - {""} for row in (statement, other))
    return _has_left_side(other) and (own <= its or its <= own)


def with_side(row: list[Token], follows_side: bool) -> tuple[list[Token], list[Token]]:
    """A row without its side column, and that column, as in `a = b && \\text{by parts}`."""
    end = 0  # of the tokens so far, without the layout after them
    for n, token in enumerate(row):
        if token.sign in v.LAYOUT:
            continue
        if end and row[n - 1].sign == "&" and _is_reason(row[:end], row[n:]):
            return row[:end], _in_words(row[n:])
        if end and (token.apart or (token.kind == "prose" and row[n - 1].sign == "&")):
            is_column = [t.sign for t in row[end:n]].count("&") > 1
            is_new = row[end - 1].sign not in OPERATORS and token.sign not in v.RELATIONS
            is_new = is_new and (follows_side or token.sign not in v.ARITHMETIC)
            is_remark = token.kind == "prose" or (is_aside([token]) and is_new)
            is_closed = row[end - 1].sign not in v.RELATIONS and (is_new or n == len(row) - 1)
            if is_closed and (is_remark or (is_column and is_new)):
                return row[:end], row[end:]
        end = n + 1
    return row, []


def _is_reason(before: Tokens, column: Tokens) -> bool:
    """Whether words fill the column after a whole statement, as in `a &= b & \\text{Bayes}`."""
    first, *rest = without_layout(column)
    is_word = first.upright and len(first.name) > 3 and first.name not in v.WORDS
    is_whole = has(before, "&") and states(before) and before[-1].sign not in OPERATORS
    inside = first.items if first.opener in ("(", "[") and len(first.items) == 1 else ()
    is_bracketed = any(token.kind == "prose" or token.upright for token in inside)
    is_prose = first.kind == "prose" and not (states(rest) or CALCULATING.match(first.text))
    operation = first.items if first.opener == "(" and not rest else (first, *rest)
    is_bare = first.opener == "(" and len(operation) == 2 and operation[0].sign in ("+", "-")
    is_operation = is_bare or (operation and operation[0].sign in _OPERATIONS and len(rest) < 5)
    return is_whole and bool(is_operation or is_prose or ((is_word or is_bracketed) and not rest))


def _in_words(column: list[Token]) -> list[Token]:
    """A reason, set apart from its statement. Words such as "if" may still start a condition."""
    first = column[0]
    if first.kind == "prose" and LINKING.match(first.text):
        return [Token("sign", v.GAP, first.start, first.start), *column]
    return _as_remark(first._replace(items=first.items or tuple(column), end=column[-1].end))


def numbered(row: list[Token]) -> list[Token]:
    """The row, with an equation number or title that was typed at either end as a remark."""
    solid = without_layout(row)
    if len(solid) < 2:
        return row
    is_title = solid[0].upright and solid[0].name[1:].islower() and solid[0].name[0].isupper()
    is_label = _is_number(solid[0]) or (is_title and solid[0].name not in v.WORDS)
    if is_label and solid[1].apart and solid[1].sign not in v.ARITHMETIC:
        if states(row[row.index(solid[1]) + 1 :]) and solid[1].sign not in v.RELATIONS:
            return [*row[row.index(solid[1]) :], *_as_remark(solid[0])]
        return row
    number = solid.pop()
    if not _is_number(number):
        return row
    first = solid.pop() if solid[-1].sign == "…" and solid[-1].apart else number  # leader dots
    at = row.index(first)
    is_parted = first.apart or row[at - 1].sign in ("&", ".", ",")
    if not solid or solid[-1].sign in OPERATORS or (_is_number(solid[-1]) and not first.sign):
        return row
    if not is_parted and row[at - 1].sign == v.GAP:
        return [*row[:at], number._replace(doubt=f"{plain([number])} may be an equation number")]
    return [*row[:at], *_as_remark(number)] if is_parted else row


def _is_number(token: Token) -> bool:
    return token.kind == "group" and bool(_EQUATION_NUMBER.fullmatch(plain([token])))


def _as_remark(number: Token) -> list[Token]:
    text = f"({plain(number.items or [number])})"
    return [
        Token("sign", v.GAP, number.start, number.start),
        Token("prose", text, number.start, number.end, apart=True),
    ]
