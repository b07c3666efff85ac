"""The rows of a display: which are lines of their own, and which continue the one before."""

from collections.abc import Iterator

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, split, without_layout
from gpverify.reading.latex.margins import OPERATORS, numbered, states, with_operations, with_side

SEPARATORS = frozenset([",", ";", ":", "⇒", "⇔", "∀", "∧", "∨", v.GAP, "&"])
_REPEATED_MINUS = "this minus may only repeat the one that ends the row above"


def lines(tokens: Tokens) -> list[list[Token]]:
    """Rows, with those that only continue a member joined to the row before."""
    found: list[tuple[list[Token], list[Token]]] = []  # each line, and its side column
    ending: Token | None = None
    rows = [numbered(row) for row in split(list(_flattened(tokens)), [v.ROW])]
    for whole_row in with_operations(rows):
        row, side = with_side(whole_row, bool(found and found[-1][1]))
        content = without_layout(row)
        if all(token.sign == r"\vdots" for token in content):
            continue
        if ending and _continues(ending, row, content[0]):
            signs = {ending.sign, content[0].sign}
            is_repeated = (len(signs) == 1 and ending.sign != "-") or signs <= v.TIMES
            if signs == {"-"}:
                at = row.index(content[0])
                row[at] = content[0] = row[at]._replace(doubt=_REPEATED_MINUS)
            content = content[1:] if is_repeated and ending.sign in OPERATORS else content
            found[-1][0].extend(row[row.index(content[0]) :] if content else [])
            found[-1][1].extend(side)
        else:
            found.append((row, side))
        ending = content[-1] if content else ending
    return [[*line, *side] for line, side in found]


def _continues(ending: Token, row: Tokens, first: Token) -> bool:
    if ending.sign in OPERATORS or first.sign in v.ARITHMETIC - {"-"}:
        return True
    if ending.sign in (",", ".", ";"):
        return False
    aligned = row[0] is not first
    if first.sign == "-":
        return aligned or not states(row)
    return aligned and not has(row, v.RELATIONS | {"⇒", "⇔", ":"}) and first.kind != "prose"


def _flattened(tokens: Tokens) -> Iterator[Token]:
    """The tokens with environments and braces that only arrange them opened up."""
    for before, token in zip((None, *tokens), tokens, strict=False):
        if token.kind == "environment" and _arranges(token, before):
            yield from _flattened(token.items)
            if token.text not in ("split", "aligned"):
                yield token._replace(kind="sign", text=v.ROW, items=())
        elif token.opener == "{" and not (before and before.sign in ("_", "^")):
            yield from _flattened(token.items) if states(token.items) else [token]
        else:
            yield token


def _arranges(environment: Token, before: Token | None) -> bool:
    if environment.text == "cases":
        stands_alone = before is None or before.sign in (*SEPARATORS - {"&"}, v.ROW)
        rows = [split(row, "&") for row in split(environment.items, [v.ROW]) if row]
        # A row of a system is `a = b & x > 0` or `a &= b`.
        is_system = all(states([*row[0], *(row[1][:1] if row[1:] else [])]) for row in rows)
        return stands_alone and is_system
    if environment.text == "array":
        return states(environment.items)
    return environment.text not in v.MATRIX_ENVIRONMENTS
