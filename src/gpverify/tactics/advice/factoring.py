"""Factoring and exact division in ℚ[x…], by SymPy."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from gpverify.kernel.advice import Sparse

MAX_SUMMANDS, MAX_DEGREE, MAX_VARIABLES = 40, 16, 10  # larger polynomials are left whole


@lru_cache(maxsize=1 << 10)
def irreducible_factors(poly: Sparse) -> tuple[Sparse, ...] | None:
    """Factors, with repeats, whose product is `poly`, or None to leave it whole."""
    columns = list(zip(*[degrees for degrees, _ in poly], strict=True))
    plainly_irreducible = any(max(c) == 1 and 1 in (sum(c), len(c) - sum(c)) for c in columns)
    too_large = len(poly) > MAX_SUMMANDS or len(columns) > MAX_VARIABLES
    if plainly_irreducible or too_large or max(map(max, columns)) > MAX_DEGREE:
        return None
    element = _element(poly)
    content, factors = element.factor_list()
    factors.append((element.ring(content), 1))
    return tuple(_sparse(factor) for factor, multiplicity in factors for _ in range(multiplicity))


def quotient(dividend: Sparse, divisor: Sparse) -> Sparse | None:
    """None unless the degrees are modest and the division is exact."""
    above, below = ([max(c) for c in zip(*dict(poly), strict=True)] for poly in (dividend, divisor))
    if any(not b <= a <= 4 * MAX_DEGREE for a, b in zip(above, below, strict=True)):
        return None
    result, remainder = _element(dividend).div(_element(divisor))
    return None if remainder else _sparse(result)


def _element(poly: Sparse) -> Any:
    ring = _ring(len(poly[0][0]))
    return ring.from_dict({d: ring.domain(c.numerator, c.denominator) for d, c in poly})


def _sparse(element: Any) -> Sparse:
    return tuple((d, Fraction(int(c.numerator), int(c.denominator))) for d, c in element.terms())


@lru_cache(maxsize=32)
def _ring(size: int) -> Any:
    from sympy import QQ
    from sympy.polys.rings import PolyRing

    return PolyRing([f"x{k}" for k in range(size)], QQ)
