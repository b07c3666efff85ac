"""Orders of growth as t → ∞, such as t^a, e^(-bt), t^t and exp(-e^t).

A monomial is exp(Σ c·b), kept as the pairs (b, c) with the fastest b first. Each b is a monomial
that tends to ∞, or None for ln ln t, which is slower than them all.
"""

from typing import TypeAlias

from gpverify.numeric.arithmetic.log_combinations import tracked
from gpverify.numeric.arithmetic.reals import UNIT, Real, is_zero, sign

Monomial: TypeAlias = tuple[tuple["Monomial | None", Real], ...]

LEVEL: Monomial = ()
LOG: Monomial = ((None, UNIT),)
T: Monomial = ((LOG, UNIT),)


def compare(a: Monomial | None, b: Monomial | None) -> int:
    """1 if a outgrows b, -1 if b outgrows a, and 0 if they are the same."""
    if a is b:
        return 0
    if a is None or b is None:
        return -1 if a is None else 1
    for (first, c), (second, d) in zip(a, b, strict=False):
        if order := compare(first, second):
            return sign(c) if order > 0 else -sign(d)
        if c is not d and (order := sign(c - d)):
            return order
    if len(a) == len(b):
        return 0
    return sign(a[len(b)][1]) if len(a) > len(b) else -sign(b[len(a)][1])


def growth(a: Monomial) -> int:
    """1 if it tends to ∞, -1 if it tends to 0, and 0 if it is 1."""
    return sign(a[0][1]) if a else 0


def times(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b:
        return a or b
    order = compare(a[0][0], b[0][0])
    if order:
        return (a[0], *times(a[1:], b)) if order > 0 else (b[0], *times(a, b[1:]))
    total, rest = a[0][1] + b[0][1], times(a[1:], b[1:])
    return rest if is_zero(total) else ((a[0][0], total), *rest)


def to_power(a: Monomial, exponent: Real) -> Monomial:
    return LEVEL if is_zero(exponent) else tuple([(b, tracked(c * exponent)) for b, c in a])
