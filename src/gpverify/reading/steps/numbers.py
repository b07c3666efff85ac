"""Worked numbers: how far apart two sides may be, given the digits that they show."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Relation, last_place
from gpverify.reading.page import english
from gpverify.reading.roles.links import Link
from gpverify.syntax.queries import signed_factors, signed_summands
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import ONE, Apply, Node, Number, Term, as_term
from gpverify.syntax.traversal import replace_parts

_MOST_DECIMALS = 40  # in one side; each costs two evaluations
_CARRIED = Fraction(1, 100)  # the share of a value that rounded inputs may move it by in a pass
_ROUGH = Fraction(1, 20)  # the share by which the sides of ≈ may differ without a refutation
_NEAR = Fraction(1, 50)  # likewise, where the right side is a whole number
_TRUNCATED = Fraction(999, 1000)  # of a last digit, which cutting a number short may lose
_ROUNDED_TWICE = Fraction(5, 9)  # of a last digit, as from 0.2449 over 0.245 to 0.25
_LARGE_WHOLE, _SMALL_WHOLE = 100, 10
_BUDGET = 200_000
_AS_A_FACTOR = Unread(Cause.AMBIGUOUS, "it holds if the 100 does not make the percentage")
_HUNDREDFOLD = re.compile(r"^100[×·*(\\]|[×·*]100$")
_ROUGHLY = Unread(
    Cause.APPROXIMATION,
    "its sides differ in the digits shown, which truncation or an approximation could explain",
)


def with_rounding(reading: Reading, link: Link) -> Iterator[Reading]:
    """Readings of an equation between numbers: one that passes, and one that only excuses."""
    relation = reading.statement
    assert isinstance(relation, Relation)
    if _turns_into_percentage(link, relation.lhs):
        scaled = replace(relation, lhs=relation.lhs / 100)
        note = "the factor 100 makes a percentage"
        yield from _rounded(replace(reading, statement=scaled, note=note), link)
        reading = replace(reading, proviso=_AS_A_FACTOR)
    yield from _rounded(reading, link)


def _rounded(reading: Reading, link: Link) -> Iterator[Reading]:
    approximate, relation = link.sign.op == "≈", reading.statement
    assert isinstance(relation, Relation)
    left, right = unfold(relation.lhs), unfold(relation.rhs)
    has_decimals = any(map(_is_decimal, left.walk()))
    rounds, may_round = _whole_unit(right, approximate, has_decimals)
    is_share = approximate or link.right.key.endswith("%")
    unit = max(relation.rounded or rounds, rounds * is_share)
    is_whole = not (has_decimals or any(map(_is_decimal, right.walk())))
    is_plain = is_whole and not (may_round or unit)
    size = None if (is_plain and not approximate) or relation.infinite else _value(right)
    value = None if size is None else _value(left)
    if size is None or value is None or (value.denominator == 1 and is_whole and not approximate):
        yield reading
        return
    spreads = [_spread(side) for side in (relation.lhs, relation.rhs)]
    carried = spreads[1] + spreads[0] * (approximate or not link.is_head)
    tight = unit / 2 + min(carried, max(2 * unit, abs(size) * _CARRIED))
    cut = max(unit, may_round) * (_TRUNCATED if abs(value) > abs(size) else _ROUNDED_TWICE)
    # An ≈ before a formula, or after words such as "approximation", need not be a rounding.
    is_shown = (unit and not last_place(relation.lhs)) or _is_looked_up(left, right)
    is_rough = approximate and (not is_shown or english.APPROXIMATING.search(link.block.sentence))
    loose = (
        cut
        + sum(spreads)
        + abs(size) * (_ROUGH if is_rough else _NEAR * (approximate and not relation.rounded))
    )
    is_exact = tight == (relation.rounded or 0) / 2
    yield reading if is_exact else replace(reading, statement=replace(relation, tolerance=tight))
    if loose > tight:
        yield replace(reading, statement=replace(relation, tolerance=loose), proviso=_ROUGHLY)


def _turns_into_percentage(link: Link, left: Term) -> bool:
    """Whether it is such as `0.2 × 100 = 20%`."""
    is_scaled = _HUNDREDFOLD.search(link.left.key) and "%" not in link.left.key
    is_scaled = is_scaled and (as_term(100), False) in signed_factors(left)
    return bool(is_scaled) and link.right.key.endswith("%")


def _whole_unit(side: Term, approximate: bool, has_decimals: bool) -> tuple[Fraction, Fraction]:
    """The unit to which a whole number or percentage is rounded, and to which it may be."""
    match side:
        case Apply("neg", (rest,)):
            return _whole_unit(rest, approximate, has_decimals)
        case Apply("div", (Number(value, None), Number(100))):
            return Fraction(1, 100), Fraction(10 if approximate and not value % 10 else 1, 100)
        case Number(value, None):
            zeros = next(n for n in count() if not value or value % 10 ** (n + 1))
            coarse = Fraction(10**zeros)
            if approximate:
                return coarse, coarse
            rounds = value >= (_SMALL_WHOLE if has_decimals else _LARGE_WHOLE)
            may_round = coarse if has_decimals and value else Fraction(value >= _SMALL_WHOLE)
            return Fraction(rounds), may_round
    return Fraction(0), Fraction(0)


def _is_looked_up(left: Term, right: Term) -> bool:
    """Whether the right side is a sum of values from a table, as in `Φ(2) - Φ(1) ≈ .977 - .841`."""
    parts = [part for part, _ in signed_summands(right)]
    is_new = all(part == ONE or (_is_decimal(part) and part not in left.walk()) for part in parts)
    return len(parts) > 1 and is_new


def _is_decimal(node: Node) -> bool:
    """Whether it may be a rounded number. One such as 0.5, with one digit that counts, is exact."""
    if not (isinstance(node, Number) and node.places):
        return False
    return bool(abs(node.value) * 10**node.places >= 10)


def _spread(side: Term) -> Fraction:
    """How far the value of a formula moves as each of its decimals moves by half a last digit."""
    term = unfold(side)
    decimals = [node for node in dict.fromkeys(term.walk()) if _is_decimal(node)]
    middle = _value(term) if decimals and not last_place(side) else None
    total = Fraction(0)
    for decimal in decimals[:_MOST_DECIMALS] if middle is not None else ():
        assert isinstance(decimal, Number)
        half = Fraction(1, 2 * 10 ** (decimal.places or 0))
        moved: list[dict[Node, Node]] = [
            {decimal: Number(decimal.value + step)} for step in (half, -half)
        ]
        values = [_value(replace_parts(term, change.get)) for change in moved]
        total += max((abs(v - (middle or 0)) for v in values if v is not None), default=0)
    return Fraction(f"{float(total) * 1.01:.2e}")  # rounded up, to few digits


def _value(term: Term) -> Fraction | None:
    from gpverify.numeric.decide import SCOUT_DIGITS, Point, evaluate

    value = float(evaluate(term, Point({}), SCOUT_DIGITS, _BUDGET))
    return Fraction(f"{value:.12e}") if abs(value) < 1e200 else None
