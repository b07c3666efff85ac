"""Exact arithmetic on sums of square roots of rationals."""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd, prod
from typing import Any, TypeAlias, cast

from flint import arb, fmpq, fmpz

MAX_FACTORED_BITS = 64
MAX_PARTS = 16


class Surd:
    """An irrational Σ c·√d, as `parts[d] = c` for distinct squarefree d.

    Such roots are linearly independent, so a surd is never zero. With any other irrational
    it gives a ball.
    """

    __slots__ = ("parts",)

    def __init__(self, parts: dict[int, fmpq]) -> None:
        self.parts = parts

    def ball(self) -> arb:
        return sum((arb(d).sqrt() * c for d, c in self.parts.items()), arb(0))

    def __neg__(self) -> Surd:
        return Surd({d: -c for d, c in self.parts.items()})

    def __add__(self, other: Any) -> Rooted:
        if not isinstance(other, Surd | fmpq | int):
            return cast(arb, self.ball() + other)
        return _collect([*self.parts.items(), *_parts(other)])

    def __sub__(self, other: Any) -> Rooted:
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> Rooted:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Rooted:
        if not isinstance(other, Surd | fmpq | int):
            return cast(arb, self.ball() * other)
        return _collect(
            (d * e // gcd(d, e) ** 2, c * k * gcd(d, e))
            for d, c in self.parts.items()
            for e, k in _parts(other)
        )

    def __truediv__(self, other: Any) -> Rooted:
        return self.__mul__(fmpq(1) / other)

    def __rtruediv__(self, other: Any) -> Rooted:
        """Multiply above and below by a conjugate, which rids the denominator of one prime."""
        shared = max(self.parts)
        for d in self.parts:
            shared = gcd(shared, d) if gcd(shared, d) > 1 else shared
        conjugate = Surd({d: -c if d % shared == 0 else c for d, c in self.parts.items()})
        return conjugate.__mul__(other) / (self * conjugate)

    def __pow__(self, exponent: int) -> Rooted:
        power: Rooted = prod([self] * abs(exponent), start=fmpq(1))
        return power if exponent >= 0 else 1 / power

    __radd__ = __add__
    __rmul__ = __mul__


Rooted: TypeAlias = fmpq | Surd | arb  # a surd with too many parts gives way to a ball


def square_root(x: fmpq) -> Rooted:
    """The root of a positive rational: exact, unless it is too large to factor."""
    radicand = x.p * x.q
    if radicand.bit_length() > MAX_FACTORED_BITS:
        return arb(x).sqrt()
    factors = fmpz(radicand).factor()
    outside = prod(int(p) ** (e // 2) for p, e in factors)
    return _collect([(int(radicand) // outside**2, fmpq(outside) / x.q)])


def _parts(x: Surd | fmpq | int) -> Iterable[tuple[int, fmpq]]:
    return x.parts.items() if isinstance(x, Surd) else [(1, fmpq(x))]


def _collect(pairs: Iterable[tuple[int, fmpq]]) -> Rooted:
    totals: dict[int, fmpq] = {}
    for d, c in pairs:
        totals[d] = totals.get(d, 0) + c
    parts = {d: c for d, c in totals.items() if c != 0}
    if parts.keys() <= {1}:
        return parts.get(1, fmpq(0))
    return Surd(parts) if len(parts) <= MAX_PARTS else Surd(parts).ball()
