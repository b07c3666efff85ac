"""What a moment covers when no brackets say so, as in `EX²`, `𝔼g(X)` and `E(X - μ)(Y - ν)`."""

from gpverify.reading.latex.grammar.chance import KINDS, kind_of
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor
from gpverify.reading.latex.lexing.tokens import Token, around_bar, descend, has
from gpverify.reading.latex.symbols.usage import AVERAGED

_MULTIPLYING = frozenset(["|", "/", "∑", "∏", "∫", *v.TIMES])


def bracket(p: Parser, cursor: Cursor) -> None:
    """Put brackets around the operand of a moment at the cursor, if it is plain where it ends."""
    token, start = cursor.peek(), cursor.at
    if kind_of(token) not in ("E", "Var", "SD") or token.name in p.bound:
        return
    is_mean = p.table.is_mean(token, cursor.peek(1)) and not p.table.usage.is_e_named
    is_operator = token.upright or token.name in "𝔼𝕍" or is_mean
    cursor.take()
    if is_operator and _skip_operand(cursor, kind_of(token) == "E") and _ends_product(cursor):
        operand = tuple(cursor.tokens[start + 1 : cursor.at])
        group = Token("group", "[", operand[0].start, operand[-1].end, operand, "]")
        cursor.tokens[start + 1 : cursor.at] = [group]
    cursor.at = start


def _skip_operand(cursor: Cursor, takes_product: bool) -> bool:
    first = cursor.peek()
    if takes_product and _is_deviation(first) and _is_deviation(cursor.peek(1)):
        cursor.take()
    elif first.name and first.name not in v.WORDS and first.name not in KINDS:
        head = cursor.head()
        while takes_product and head.base in AVERAGED and _is_adjoining_variable(cursor):
            cursor.head()
        if head.base not in ("f", "g", "h") or cursor.peek().opener != "(":
            return True
    elif first.sign == "|" and not cursor.bars and has(cursor.tokens[cursor.at + 1 :], "|"):
        cursor.take()
        while cursor.peek().sign != "|":
            cursor.take()
    elif first.opener != "|":
        return False
    cursor.take()
    if cursor.skip("^"):
        cursor.argument()
    return True


def _is_deviation(group: Token) -> bool:
    is_sum = group.opener == "(" and has(group.items, "+-") and len(around_bar(group.items)) == 1
    return is_sum and any(token.name in AVERAGED for token in descend(group.items))


def _is_adjoining_variable(cursor: Cursor) -> bool:
    return cursor.peek().name in AVERAGED and cursor.peek().start <= cursor.peek(-1).end


def _ends_product(cursor: Cursor) -> bool:
    """Whether no factor follows that the operator might cover too."""
    after = cursor.peek()
    if after.sign == "|" and cursor.bars:
        return True
    is_sign = after.kind == "sign" and not after.sign.startswith("\\")
    return after.name in KINDS or (is_sign and after.sign not in _MULTIPLYING)
