"""Exact rational combinations of 1, π, logarithms of primes, exponentials and given balls.

They let ln 4 - 2 ln 2 and sin π be exactly 0, and a growth rate cancel against itself.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from flint import arb, fmpq

from gpverify.numeric.arithmetic.surds import MAX_FACTORED_BITS, MAX_PARTS, Surd


class _Given:
    """A ball, equal only to itself."""

    def __init__(self, value: arb) -> None:
        self.value = value


@dataclass(frozen=True)
class _Exponential:
    """e to the power of a combination, whose parts are in a fixed order."""

    parts: tuple[tuple[Atom, fmpq], ...]


Atom: TypeAlias = int | _Given | _Exponential  # a prime p stands for ln p
_ONE, _PI = 1, 0


class Combination:
    """Σ c·atom, with some atom other than 1. A product of two gives a ball."""

    __slots__ = ("parts",)

    def __init__(self, parts: dict[Atom, fmpq]) -> None:
        self.parts = parts

    def ball(self) -> arb:
        return sum((_value(atom) * c for atom, c in self.parts.items()), arb(0))

    def turns(self) -> fmpq | None:
        """The rational q if this is q·π."""
        return self.parts[_PI] if self.parts.keys() == {_PI} else None

    def prime_powers(self) -> list[tuple[int, fmpq]] | None:
        """The pairs (p, c) if this is Σ c·ln p."""
        pairs = [(atom, c) for atom, c in self.parts.items() if isinstance(atom, int) and atom > 1]
        return pairs if len(pairs) == len(self.parts) else None

    def __neg__(self) -> Combination:
        return Combination({atom: -c for atom, c in self.parts.items()})

    def __add__(self, other: Real | int) -> Real:
        if isinstance(other, arb | Surd):
            return self.ball() + other
        parts = dict(self.parts)
        for atom, c in (
            other.parts.items() if isinstance(other, Combination) else [(_ONE, fmpq(other))]
        ):
            parts[atom] = parts.get(atom, fmpq(0)) + c
        return _combination(parts)

    def __sub__(self, other: Real | int) -> Real:
        return self + -other

    def __rsub__(self, other: Real | int) -> Real:
        return -self + other

    def __mul__(self, other: Real | int) -> Real:
        if isinstance(other, fmpq | int):
            return _combination({atom: c * other for atom, c in self.parts.items()})
        return self.ball() * other

    def __truediv__(self, other: Real | int) -> Real:
        if isinstance(other, Combination):
            atom, c = next(iter(other.parts.items()))
            ratio = self.parts.get(atom, fmpq(0)) / c
            if self - other * ratio == 0:
                return ratio
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: Real | int) -> Real:
        return other / self.ball()

    __radd__ = __add__
    __rmul__ = __mul__


# A rational, an exact irrational, or a finite ball that holds the number.
Real: TypeAlias = fmpq | Surd | Combination | arb
PI = Combination({_PI: fmpq(1)})


def _value(atom: Atom) -> arb:
    if isinstance(atom, _Given):
        return atom.value
    if isinstance(atom, _Exponential):
        return Combination(dict(atom.parts)).ball().exp()
    return arb.pi() if atom == _PI else arb(1) if atom == _ONE else arb(atom).log()


def _combination(parts: dict[Atom, fmpq]) -> Real:
    parts = {atom: c for atom, c in parts.items() if c != 0}
    if parts.keys() <= {_ONE}:
        return parts.get(_ONE, fmpq(0))
    return Combination(parts) if len(parts) <= MAX_PARTS else Combination(parts).ball()


def exponential(x: Combination | fmpq) -> Real:
    """e^x, as a rational times one atom. Whole powers of primes go into the rational."""
    factor, rest = fmpq(1), []
    for atom, c in x.parts.items() if isinstance(x, Combination) else [(_ONE, x)]:
        whole = 0
        if isinstance(atom, int) and atom > 1:
            whole = int(c.floor())
            factor *= fmpq(atom) ** whole
        if c != whole:
            rest.append((atom, c - whole))
    return Combination({_Exponential(tuple(sorted(rest, key=repr))): factor}) if rest else factor


def exact_log(x: Real) -> Real | None:
    """ln x, if x is a positive rational or such a multiple of one exponential."""
    if type(x) is fmpq:
        return rational_log(x) if x > 0 else None
    if isinstance(x, Combination) and len(x.parts) == 1:
        [(atom, c)] = x.parts.items()
        if isinstance(atom, _Exponential) and (of_factor := exact_log(c)) is not None:
            return _combination(dict(atom.parts)) + of_factor
    return None


def tracked(x: Real) -> Real:
    """The same number, in a form that cancels exactly against its own multiples."""
    if isinstance(x, arb | Surd):
        return Combination({_Given(x if isinstance(x, arb) else x.ball()): fmpq(1)})
    return x


def rational_log(x: fmpq) -> Real | None:
    """ln x for x > 0, unless x is too large to factor or so near 1 that the parts would cancel."""
    if (x.p * x.q).bit_length() > MAX_FACTORED_BITS or 0 < abs(x - 1) < fmpq(1, 1024):
        return None
    factors = [*x.p.factor(), *[(p, -e) for p, e in x.q.factor()]]
    return _combination({int(p): fmpq(e) for p, e in factors})
