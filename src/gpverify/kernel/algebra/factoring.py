"""Checking the factors that the tactics offer for a polynomial, and factoring integers."""

from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from operator import add
from typing import TypeGuard

from gpverify.kernel.advice import Sparse
from gpverify.kernel.language import fits

_is_factor_list = fits(tuple[Sparse, ...])


def are_factors(factors: object, poly: Sparse) -> TypeGuard[tuple[Sparse, ...]]:
    """Whether these are polynomials, in the variables of `poly`, whose product it is."""
    return isinstance(factors, tuple) and _is_factor_list(factors) and _multiply_to(factors, poly)


@lru_cache(maxsize=1 << 10)
def _multiply_to(factors: tuple[Sparse, ...], poly: Sparse) -> bool:
    size = len(poly[0][0])
    if any(len(ks) != size or min(ks, default=0) < 0 for factor in factors for ks, _ in factor):
        return False  # x⁻¹ is no factor of anything: it is undefined at 0
    product = {(0,) * size: Fraction(1)}
    for factor in factors:
        partial, product = product, defaultdict(Fraction)
        for left, a in partial.items():
            for right, b in factor:
                product[tuple(map(add, left, right))] += a * b
    for degrees, coefficient in poly:
        product[degrees] = product.get(degrees, Fraction(0)) - coefficient
    return not any(product.values())


def primes(number: int) -> dict[int, int]:
    """Small prime factors with their multiplicities. What is left counts as one more."""
    found: dict[int, int] = {}
    for candidate in range(2, 2000):
        if candidate * candidate > number:
            break
        while number % candidate == 0:
            found[candidate] = found.get(candidate, 0) + 1
            number //= candidate
    return found | {number: found.get(number, 0) + 1} if number > 1 else found
