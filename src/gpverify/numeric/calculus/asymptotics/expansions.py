"""Asymptotic expansions as t → ∞, each with a bound on what it leaves out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import factorial

from flint import fmpq

from gpverify.numeric.arithmetic.exact_functions import SYMBOLIC_OPERATIONS
from gpverify.numeric.arithmetic.log_combinations import tracked
from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    CannotEvaluate,
    Real,
    is_whole,
    is_zero,
    known_sign,
    sign,
)
from gpverify.numeric.calculus.asymptotics.growth import (
    LEVEL,
    Monomial,
    compare,
    growth,
    times,
    to_power,
)

NOT_KNOWN = "the asymptotic behaviour of a function is not known"


class TooShort(CannotEvaluate):
    """An expansion with more terms might settle it."""


@dataclass(slots=True)
class Expansion:
    """Σ c·m + O(`rest`), the largest term first. It is exact if `rest` is None.

    A coefficient may be a ball around 0.
    """

    terms: list[tuple[Real, Monomial]]
    rest: Monomial | None = None

    @property
    def bound(self) -> Monomial | None:
        """A monomial of which it is O, or None if it is 0."""
        return self.terms[0][1] if self.terms else self.rest

    @property
    def leading(self) -> tuple[Real, Monomial]:
        """The term to which it is asymptotic."""
        if not self.terms:
            raise TooShort(NOT_KNOWN)
        sign(self.terms[0][0])
        return self.terms[0]

    def __add__(self, other: Expansion) -> Expansion:
        return _collect([*self.terms, *other.terms], [self.rest, other.rest])

    def __sub__(self, other: Expansion) -> Expansion:
        return self + other.scaled(-UNIT)

    def __mul__(self, other: Expansion) -> Expansion:
        pairs = ((self.rest, other.bound), (other.rest, self.bound))
        return _collect(
            [(c * d, times(a, b)) for c, a in self.terms for d, b in other.terms],
            [times(a, b) for a, b in pairs if a is not None and b is not None],
        )

    def scaled(self, factor: Real, by: Monomial = LEVEL) -> Expansion:
        if is_zero(factor):
            return Expansion([])
        terms = [(c * factor, times(m, by)) for c, m in self.terms]
        return Expansion(terms, None if self.rest is None else times(self.rest, by))

    def cut(self, length: int) -> Expansion:
        return (
            self
            if len(self.terms) <= length
            else Expansion(self.terms[:length], self.terms[length][1])
        )

    def parts(self) -> tuple[list[tuple[Real, Monomial]], Real, Expansion]:
        """The terms that grow, the constant, and what tends to 0."""
        if self.rest is not None and growth(self.rest) >= 0:
            raise TooShort(NOT_KNOWN)
        return (
            [(c, m) for c, m in self.terms if growth(m) > 0],
            next((c for c, m in self.terms if not m), NIL),
            Expansion([(c, m) for c, m in self.terms if growth(m) < 0], self.rest),
        )

    def relative(self) -> tuple[Real, Monomial, Expansion]:
        """c, m and ε such that it is c·m·(1 + ε)."""
        c, m = self.leading
        return c, m, Expansion(self.terms[1:], self.rest).scaled(1 / c, to_power(m, -UNIT))

    def series(self, coefficients: Sequence[Real], length: int) -> Expansion:
        """A power series in this expansion, which tends to 0, from its first coefficients."""
        if (bound := self.bound) is None:
            return number(coefficients[0])
        total = Expansion([], LEVEL)
        for coefficient in reversed(coefficients):
            total = Expansion([], bound) if total.rest == LEVEL else (total * self).cut(length)
            total += number(coefficient)
        return total

    def power(self, exponent: Real, length: int) -> Expansion:
        if is_whole(exponent) and 0 < exponent <= 4:
            result = self
            for _ in range(int(exponent) - 1):
                result = (result * self).cut(length)
            return result
        if not self.terms and self.rest is not None and known_sign(exponent) == 1:
            return Expansion([], to_power(self.rest, exponent))
        c, m, small = self.relative()
        exponent = tracked(exponent)
        coefficients: list[Real] = [UNIT]
        for k in range(1, length):
            coefficients.append(coefficients[-1] * (exponent - k + 1) / k)
        scale = SYMBOLIC_OPERATIONS["pow"](c, exponent)
        return small.series(coefficients, length).scaled(scale, to_power(m, exponent))

    def exp(self, length: int) -> Expansion:
        if self.rest is not None and growth(self.rest) == 0:
            return Expansion([], tuple((m, tracked(c)) for c, m in self.terms))
        growing, level, small = self.parts()
        coefficients = [fmpq(1, factorial(k)) for k in range(length)]
        scale = SYMBOLIC_OPERATIONS["exp"](level)
        return small.series(coefficients, length).scaled(
            scale, tuple((m, tracked(c)) for c, m in growing)
        )

    def log(self, length: int) -> Expansion:
        c, m, small = self.relative()
        terms = [(weight, base) for base, weight in m if base is not None]
        if len(terms) < len(m):
            raise CannotEvaluate("a function grows like a logarithm of a logarithm")
        coefficients = [
            SYMBOLIC_OPERATIONS["log"](c),
            *[fmpq(-((-1) ** k), k) for k in range(1, length + 1)],
        ]
        return Expansion(terms) + small.series(coefficients, length)


def number(value: Real) -> Expansion:
    return Expansion([] if is_zero(value) else [(value, LEVEL)])


def _collect(terms: Iterable[tuple[Real, Monomial]], rests: Iterable[Monomial | None]) -> Expansion:
    rest = None
    for candidate in rests:
        if candidate is not None and (rest is None or compare(candidate, rest) > 0):
            rest = candidate
    kept: list[tuple[Real, Monomial]] = []
    for c, m in terms:
        if rest is not None and compare(m, rest) <= 0:
            continue
        position, order = len(kept), -1
        while position and (order := compare(m, kept[position - 1][1])) > 0:
            position -= 1
        if position and order == 0:
            kept[position - 1] = kept[position - 1][0] + c, m
        else:
            kept.insert(position, (c, m))
    return Expansion([term for term in kept if not is_zero(term[0])], rest)
