"""Numerals, with their thousands and repeating digits, and remainders."""

from fractions import Fraction

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor
from gpverify.reading.latex.lexing.refusal import MAX_DIGITS, Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, plain
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import ONE, PI, IsInteger, Number, Symbol, Term


def number(p: Parser, cursor: Cursor) -> Term:
    """A numeral, whose thousands may be set off by commas or spaces."""
    first, text = cursor.peek(), _numeral(cursor)
    commas, is_grouped = 0, text.isdigit() and len(text) <= 3 and text[0] != "0"
    while is_grouped and "." not in text:
        at = cursor.at
        comma = plain([cursor.peek()]) in (",", "{,}")
        cursor.at += comma
        follows = cursor.peek().kind == "digit" and not cursor.peek().apart
        group = _numeral(cursor) if follows else ""
        if len(group.partition(".")[0]) != 3:
            cursor.at = at
            break
        text, commas = text + group, commas + comma
    period = _period(cursor) if "." in text else ""
    if len(text + period) > MAX_DIGITS:
        raise Refusal(f"a number has more than {MAX_DIGITS} digits", first.start, Cause.TOO_LARGE)
    if cursor.peek().sign == "_":
        message = "a number with a subscript is a vector or matrix"
        raise Refusal(message, first.start, Cause.MATRICES)
    if commas == 1 and "." not in text and p.choose("comma", ["", "a decimal comma"]):
        p.strain = "the comma is a decimal point"
        text = f"{text[:-3]}.{text[-3:]}"
    places = len(text.partition(".")[2])
    if period:
        value = Fraction(text + "0") + Fraction(int(period), (10 ** len(period) - 1) * 10**places)
        return Number(Fraction(value.numerator)) / value.denominator
    return Number(Fraction(text), places or None)


def _numeral(cursor: Cursor) -> str:
    """Digits that touch, with at most one point."""
    text = cursor.take().text
    while cursor.peek().start == cursor.peek(-1).end and len(text) <= MAX_DIGITS:
        digits = cursor.peek(1).kind == "digit" or cursor.peek(1).sign == v.REPEATING
        point = cursor.peek().sign == "." and "." not in text and digits
        if cursor.peek().kind != "digit" and not point:
            break
        text += cursor.take().text
    return text


def _period(cursor: Cursor) -> str:
    """The digits that repeat: those under a bar, or from one dot to another in `0.1̇42857̇`."""
    if cursor.peek().sign != v.REPEATING:
        return ""
    period, ahead = cursor.take().note, 0
    while cursor.peek(ahead).kind == "digit":
        ahead += 1
    if cursor.peek(ahead).sign == v.REPEATING:
        period += "".join(cursor.take().text for _ in range(ahead)) + cursor.take().note
    elif ahead:
        raise Refusal("digits follow those that repeat", cursor.peek().start)
    return period


def remainder(p: Parser, tokens: Tokens) -> Term:
    """`a mod n`, which is about integers unless n is 1 or a multiple of π."""
    at = max(n for n, token in enumerate(tokens) if token.name in v.MODULO)
    word, left, right = tokens[at], tokens[:at], tokens[at + 1 :]
    if has(right, v.ARITHMETIC) or any(token.name in v.MODULO for token in left):
        raise _unclear(word)
    if has(left[1:], "+-"):
        p.suspect(_unclear(word))
    value, modulus = p.whole(left, word.start), p.whole(right, word.end)
    if modulus != ONE and PI not in modulus.walk():
        for name in sorted(value.free | modulus.free):
            p.require(IsInteger(Symbol(name)))
    if not isinstance(modulus, Number):
        p.require(modulus > 0)
    return value - modulus * OPERATORS["floor"](value / modulus)


def _unclear(word: Token) -> Refusal:
    return Refusal("the reach of mod is unclear: add brackets", word.start, Cause.AMBIGUOUS)
