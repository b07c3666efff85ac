"""The region in which a condition leaves one unknown, given the values chosen so far.

A region never lacks a value at which the condition could hold. It may have too many.
"""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise
from typing import cast

from gpverify.numeric.decide import Exact, Point, evaluate
from gpverify.numeric.evaluation.compiler import COMPARISONS
from gpverify.numeric.sampling.regions import ANYTHING, INTEGERS, NOTHING, RationalInterval, Region
from gpverify.numeric.sampling.solve import breaks, linear_form, solve
from gpverify.numeric.sampling.unknowns import (
    Unknown,
    UnsolvableError,
    partially_evaluate,
    unknowns_in,
)
from gpverify.syntax.terms import (
    NEGATED,
    ONE,
    And,
    Apply,
    Compare,
    Comparison,
    Condition,
    IsInteger,
    Not,
    Number,
    Or,
    Term,
)


def narrow(
    condition: Condition,
    unknown: Unknown,
    values: Mapping[Unknown, Exact],
    bounds: Callable[[Unknown], Region],
) -> Region:
    """`bounds` gives what is known of the unknowns that have no value yet."""
    try:
        match condition:
            case And(parts):
                regions = (narrow(part, unknown, values, bounds) for part in parts)
                return reduce(operator.and_, regions, ANYTHING)
            case Or(parts):
                choices = [narrow(part, unknown, values, bounds) for part in parts]
                return ANYTHING if ANYTHING in choices else reduce(operator.or_, choices, NOTHING)
            case Not(Not(part)):
                return narrow(part, unknown, values, bounds)
            case Not(And(parts) | Or(parts) as joined):
                dual = Or if isinstance(joined, And) else And
                return narrow(dual(tuple(map(Not, parts))), unknown, values, bounds)
            case Not(Compare(lhs, op, rhs)) if _is_total(lhs - rhs):
                return narrow(Compare(lhs, NEGATED[op], rhs), unknown, values, bounds)
            case IsInteger(term):
                form = linear_form(partially_evaluate(term, values))
                slope, offset = form.pop(unknown, Fraction(0)), form.pop(ONE, Fraction(0))
                if abs(slope.numerator) == 1 and not form and (offset / slope).denominator == 1:
                    return INTEGERS
            case Compare(lhs, op, rhs):
                return _compared(partially_evaluate(lhs - rhs, values), op, unknown, bounds)
    except UnsolvableError:
        pass
    return ANYTHING


def entangled(condition: Condition, values: Mapping[Unknown, Exact]) -> list[Unknown]:
    """The unknowns of a comparison that is not linear in them, so narrows only the last.

    Raises `UnsolvableError` if it cannot be written out with these values.
    """
    if not isinstance(condition, Compare):
        return []
    difference = partially_evaluate(condition.lhs - condition.rhs, values)
    try:
        linear_form(difference)
    except UnsolvableError:
        return unknowns_in(difference)
    return []


def _is_total(term: Term) -> bool:
    return all(part.op in ("add", "mul", "neg") for part in term.walk() if isinstance(part, Apply))


def _compared(
    difference: Term, op: Comparison, unknown: Unknown, bounds: Callable[[Unknown], Region]
) -> Region:
    if isinstance(difference, Number):
        return ANYTHING if COMPARISONS[op](difference.value, 0) else NOTHING
    try:
        form = linear_form(difference)
    except UnsolvableError:
        alone = unknowns_in(difference) == [unknown]
        return _by_signs(difference, op, unknown) if alone else ANYTHING
    slope = form.pop(unknown, 0)
    if not slope:
        return ANYTHING
    rest = _range_of({other: -weight / slope for other, weight in form.items() if weight}, bounds)
    if op == "=":
        return Region((rest,))
    if op == "!=":
        return (
            Region((RationalInterval(None, rest.low), RationalInterval(rest.low)))
            if rest.single is not None
            else ANYTHING
        )
    closed = op in ("<=", ">=")
    if (op in ("<", "<=")) == (slope > 0):
        return Region((RationalInterval(None, rest.high, False, closed and rest.has_high),))
    return Region((RationalInterval(rest.low, None, closed and rest.has_low),))


def _range_of(form: dict[Term, Fraction], bounds: Callable[[Unknown], Region]) -> RationalInterval:
    """The values that a linear form can take."""
    total = RationalInterval.point(form.pop(ONE, Fraction(0)))
    for unknown, weight in form.items():
        region = bounds(cast(Unknown, unknown))
        if not region.intervals or any(part.exact for part in region.intervals):
            raise UnsolvableError
        span = region.hull
        ends = [(span.low, span.has_low), (span.high, span.has_high)]
        (low, has_low), (high, has_high) = ends if weight > 0 else ends[::-1]
        total = RationalInterval(
            None if low is None or total.low is None else total.low + weight * low,
            None if high is None or total.high is None else total.high + weight * high,
            total.has_low and has_low,
            total.has_high and has_high,
        )
    return total


@lru_cache(maxsize=1 << 10)
def approximate(value: Exact) -> Fraction | None:
    """A rational within 30 digits, or None if the value is undefined or of enormous size."""
    if isinstance(value, Fraction):
        return value
    found = evaluate(value, Point({}), 30, budget=10_000)
    if found.exact is not None or found.ball is None:
        return found.exact
    if found.sign is None:
        return Fraction(0)
    mantissa, exponent = map(int, found.ball.mid().man_exp())
    return mantissa * Fraction(2) ** exponent if abs(exponent) < 10_000 else None


def located(roots: list[Exact]) -> list[tuple[Fraction, Exact]]:
    """The defined values, each once and in rising order, beside rationals that are very near."""
    near: dict[Fraction, Exact] = {}
    for root in roots:
        if (at := approximate(root)) is not None:
            plain = at.limit_denominator(1000)
            if (
                abs(plain - at) * 10**25 <= abs(at) < 10**12
            ):  # a rational in disguise, as ln(e^3) is
                at = root = plain
            near.setdefault(at, root)
    return [(at, near[at]) for at in sorted(near)]


@lru_cache(maxsize=1 << 10)
def _by_signs(difference: Term, op: Comparison, unknown: Unknown) -> Region:
    """Cut the line wherever the sign may change, and try one value of each piece."""

    def possible(at: Fraction) -> bool:
        value = approximate(partially_evaluate(difference, {unknown: at}))
        return value is None or COMPARISONS[op](value, 0)

    zeros = solve(difference)
    edges = [edge for part in difference.walk() if isinstance(part, Term) for edge in breaks(part)]
    cuts = located([*zeros, *[root for edge in edges for root in solve(edge)]])
    pieces: list[RationalInterval] = []
    for (low, _), (high, root) in pairwise([(None, None), *cuts, (None, None)]):
        if low is None or high is None:
            inside = high - 1 if high is not None else (low or Fraction(0)) + 1
        else:
            inside = (low + high) / 2
        if possible(inside):
            pieces.append(RationalInterval(low, high))
        if isinstance(root, Fraction) and possible(root):
            pieces.append(RationalInterval.point(root))
        elif isinstance(root, Term) and high is not None and COMPARISONS[op](Fraction(0), 0):
            pieces.append(RationalInterval.point(high, root))
    return Region(_joined(pieces))


def _joined(pieces: list[RationalInterval]) -> tuple[RationalInterval, ...]:
    joined: list[RationalInterval] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        touching = last and last.high == piece.low and (last.has_high or piece.has_low)
        if last and touching and not (last.exact or piece.exact):
            joined[-1] = RationalInterval(last.low, piece.high, last.has_low, piece.has_high)
        else:
            joined.append(piece)
    return tuple(joined)
