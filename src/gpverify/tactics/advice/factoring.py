"""Factoring and exact division in ℚ[x…], by FLINT."""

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
    content, factors = element.factor()
    factors.sort(key=lambda pair: (len(pair[0]), pair[1], _sparse(pair[0])))
    factors.append((element.context().constant(content), 1))
    return tuple(_sparse(factor) for factor, multiplicity in factors for _ in range(multiplicity))


def quotient(dividend: Sparse, divisor: Sparse) -> Sparse | None:
    """None unless the degrees are modest and the division is exact."""
    above, below = ([max(c) for c in zip(*dict(poly), strict=True)] for poly in (dividend, divisor))
    if any(not b <= a <= 4 * MAX_DEGREE for a, b in zip(above, below, strict=True)):
        return None
    result, remainder = divmod(_element(dividend), _element(divisor))
    return None if remainder else _sparse(result)


def _element(poly: Sparse) -> Any:
    from flint import fmpq, fmpq_mpoly_ctx

    ring = fmpq_mpoly_ctx.get(("x", len(poly[0][0])), "lex")
    return ring.from_dict({degrees: fmpq(c.numerator, c.denominator) for degrees, c in poly})


def _sparse(element: Any) -> Sparse:
    return tuple((tuple(map(int, d)), Fraction(int(c.p), int(c.q))) for d, c in element.terms())
