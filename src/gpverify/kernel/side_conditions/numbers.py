"""Exact arithmetic on the numbers in a term."""

from fractions import Fraction
from functools import lru_cache
from math import prod

from gpverify.syntax.terms import Apply, Number, Term

MAX_BITS = 20_000  # of a number that is worked out exactly


@lru_cache(maxsize=1 << 14)
def literal(term: Term) -> Fraction | None:
    """The value of rational arithmetic on numbers."""
    if isinstance(term, Number):
        return term.value
    if term.free or not isinstance(term, Apply):
        return None
    values = [value for arg in term.args if (value := literal(arg)) is not None]
    match term.op, values:
        case _ if len(values) < len(term.args):
            return None
        case "add", _:
            return sum(values, Fraction(0))
        case "mul", _:
            return prod(values, start=Fraction(1))
        case "neg", [x]:
            return -x
        case "abs", [x]:
            return abs(x)
        case "div", [x, y] if y:
            return x / y
        case "pow", [x, y] if y.denominator == 1 and (x or y >= 0) and is_small_power(x, y):
            return x**y.numerator
    return None


def is_small_power(base: Fraction, exponent: Fraction) -> bool:
    return max(abs(base.numerator), base.denominator).bit_length() * abs(exponent) <= MAX_BITS
