"""The signs that a value may have, as a subset of {-1, 0, 1}, and their arithmetic."""

from functools import cache
from typing import TypeAlias

from gpverify.syntax.terms import Comparison

Signs: TypeAlias = frozenset[int]
SIGNS: dict[Comparison, Signs] = {
    "<": frozenset([-1]),
    "=": frozenset([0]),
    ">": frozenset([1]),
    "<=": frozenset([-1, 0]),
    ">=": frozenset([0, 1]),
    "!=": frozenset([-1, 1]),
}
ANY, POSITIVE, NONNEGATIVE = frozenset([-1, 0, 1]), SIGNS[">"], SIGNS[">="]


@cache
def negate_signs(signs: Signs) -> Signs:
    return frozenset(-x for x in signs)


@cache
def add_signs(left: Signs, right: Signs) -> Signs:
    opposed = any(-x in right for x in left if x)
    return ANY if opposed else frozenset(x or y for x in left for y in right)


@cache
def multiply_signs(left: Signs, right: Signs) -> Signs:
    return frozenset(x * y for x in left for y in right)
