"""Marks on an operator that would change its meaning if they were passed over."""

from collections.abc import Collection

from gpverify.claims.causes import Cause
from gpverify.reading.latex.lexing.cursor import Cursor, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, plain, split

_LONGEST = 12  # tokens in the scripts of an operator


def check_operator(cursor: Cursor) -> None:
    """Refuse `∑′`, which halves or omits a term, and a prime or power that has no known sense."""
    token = cursor.peek()
    if token.sign in ("∑", "∏", "∫", "∂") or token.name in ("lim", "max", "min"):
        _, above, primes = Cursor(cursor.tokens[cursor.at + 1 : cursor.at + _LONGEST]).scripts()
        if primes or (above and token.name == "lim"):
            raise Refusal(f"{token.text} with this script cannot be read", token.start)


def without_label(script: Tokens, variables: Collection[str], at: Token) -> Tokens:
    """The `1` of a bound `x = 1`, which has to name one of the operator's own variables."""
    *labels, value = split(script, "=")
    for label in labels:
        if (head.name if (head := only_head(label)) else plain(label)) not in variables:
            message = f"this bound is one of {plain(label)[:40]}, and not of the variable"
            raise Refusal(message, at.start, Cause.AMBIGUOUS)
    return value
