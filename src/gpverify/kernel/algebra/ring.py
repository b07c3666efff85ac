"""Arithmetic on `Poly` under hypotheses. Each result equals its input wherever that is defined."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from math import floor, gcd, lcm

from gpverify.kernel.advice import Sparse
from gpverify.kernel.algebra.factoring import are_factors, primes
from gpverify.kernel.algebra.polynomials import (
    MINUS_ONE,
    NOTHING,
    UNIT,
    Base,
    E,
    Poly,
    Powers,
    constant,
    power_term,
    single,
    summand_term,
    total,
)
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.side_conditions.numbers import is_small_power
from gpverify.kernel.side_conditions.solver import holds
from gpverify.kernel.theorem import Context
from gpverify.library.function_names import sin
from gpverify.syntax.operators import log
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import Apply, Condition, Defined, Indicator, IsInteger, Number, Term


class Ring:
    """Methods that speak of a product take and give a `Poly` with at most one summand."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def ask(self, condition: Condition) -> bool:
        return holds(self.context, condition)

    def times(self, *factors: Poly) -> Poly:
        return reduce(self._times, factors) if factors else UNIT

    def _times(self, left: Poly, right: Poly) -> Poly:
        self.context.spend(3 * len(left) * len(right))
        if left.number is not None or right.number is not None:
            return (
                right.scaled(left.offset) if left.number is not None else left.scaled(right.offset)
            )
        return Poly(s for p, a in left for q, b in right for s in self.product(p + q, a * b))

    def product(self, powers: Iterable[tuple[Base, Poly]], value: Fraction = Fraction(1)) -> Poly:
        """`value` times the powers, with the exponents of each base added and reduced."""
        merged: dict[Base, Poly] = {}
        for base, exponent in powers:
            merged[base] = self.cancel(merged[base] + exponent) if base in merged else exponent
        extra: list[tuple[Base, Poly]] = []
        for base, exponent in merged.items():
            number = exponent.number
            if isinstance(base.term, Number):
                if is_small_power(base.term.value, Fraction(whole := floor(exponent.offset))):
                    value *= base.term.value**whole
                    merged[base] = exponent - whole
                if base == MINUS_ONE:
                    merged[base] = Poly(map(self._parity, merged[base]))
            elif isinstance(base.term, Indicator) and number and number > 0:
                merged[base] = UNIT
            elif number and (pairs := number // 2) and (square := _squares(base, number, pairs)):
                merged[base] = exponent - 2 * pairs
                extra.append(square)
        kept = sorted((item for item in merged.items() if item[1]), key=lambda item: item[0])
        return self.product(kept + extra, value) if extra else Poly([(tuple(kept), value)])

    def _parity(self, summand: tuple[Powers, Fraction]) -> tuple[Powers, Fraction]:
        """A summand of an exponent of -1, modulo 2 if it is whole: (-1)^(3n) = (-1)^n."""
        powers, value = summand
        whole = self.ask(IsInteger(summand_term(powers)))
        return powers, value % 2 if whole else value

    def expand(self, poly: Poly) -> Poly:
        """Multiply out compound bases, until the exponents of none differ by an integer.

        Negative integer powers stay as they are.
        """
        while True:
            lowest: dict[tuple[Base, Poly], int] = {}
            for base, exponent in (p for powers, _ in poly for p in powers if p[0].poly):
                whole = floor(exponent.offset)
                rest = exponent - whole
                lowest[base, rest] = min(lowest.get((base, rest), whole), whole) if rest else 0
            parts, changed = [], False
            for powers, value in poly if lowest else ():
                kept, factors = [], []
                for base, exponent in powers:
                    whole = floor(exponent.offset)
                    excess = whole - lowest[base, exponent - whole] if base.poly else 0
                    if base.poly and excess > 0:
                        self.context.spend(excess)
                        factors += [base.poly] * excess
                        exponent, changed = exponent - excess, True
                    kept += [(base, exponent)] * bool(exponent)
                parts.append(self.times(*factors, Poly([(tuple(kept), value)])))
            if not changed:
                return poly
            poly = total(parts)

    def fraction(self, poly: Poly) -> tuple[Poly, dict[Base, int]]:
        """An expanded numerator, and the compound bases that divide it with their exponents."""
        below: dict[Base, int] = {}
        while True:
            poly = self.expand(poly)
            needed: dict[Base, int] = {}
            for base, exponent in (p for powers, _ in poly for p in powers if p[0].poly):
                if (number := exponent.number) and number < 0 and number.denominator == 1:
                    needed[base] = max(needed.get(base, 0), -int(number))
            if not needed:
                return poly, below
            poly = self.times(poly, *[single(base, constant(k)) for base, k in needed.items()])
            below |= {base: below.get(base, 0) + k for base, k in needed.items()}

    def cancel(self, poly: Poly) -> Poly:
        """The form that equal rational functions share: an expanded fraction in lowest terms."""
        if not any(base.poly for base in poly.bases):
            return poly
        above, below = self.fraction(poly)
        if not (above and below):
            return above
        common, above = self._common(above)
        for base in sorted(below):
            while below[base] and (sparse := self._sparse(above, base.poly or UNIT)):
                generators, (dividend, divisor) = sparse
                result = self.context.session.adviser.quotient(dividend, divisor)
                if result is None or not are_factors((result, divisor), dividend):
                    break
                above, below[base] = self._dense(generators, result), below[base] - 1
        divisors = self.product((base, constant(-k)) for base, k in below.items())
        return self.expand(self.times(above, self.times(common, divisors)))

    def factor(self, poly: Poly) -> Poly:
        """The same value as one product, by the adviser's factors, each ≥ 0 if possible."""
        if len(poly) <= 1:
            return poly
        common, poly = self._common(self.expand(poly))
        sparse = self._sparse(poly) if len(poly) > 1 else None
        factors = self.context.session.adviser.factors(sparse[1][0]) if sparse else None
        if not (sparse and are_factors(factors, sparse[1][0])):
            return self.times(common, self._as_base(poly))
        self.context.spend(100 * len(poly))
        parts = [self._as_base(self._dense(sparse[0], f)) for f in factors]
        return self.times(common, *parts)

    def _as_base(self, poly: Poly) -> Poly:
        """A sum as a number times one base, which is ≥ 0 if it can be: 2x + 4 = 2·(x + 2)."""
        if len(poly) <= 1:
            return poly
        values = [value for _, value in poly]
        content = Fraction(
            gcd(*[v.numerator for v in values]), lcm(*[v.denominator for v in values])
        )
        content *= 1 if poly.lead > 0 else -1
        leading = poly.scaled(1 / content).term
        if not self.ask(leading >= 0) and self.ask(leading <= 0):
            content = -content
        poly = poly.scaled(1 / content)
        return single(Base(poly.term, poly)).scaled(content)

    def _common(self, poly: Poly) -> tuple[Poly, Poly]:
        """The greatest product that can be taken out, and the rest."""
        common = UNIT
        for _ in range(4):  # expanding the rest can bring out further divisors
            rows = [dict(powers) for powers, _ in poly]
            least = [(b, self._least(b, [row.get(b, NOTHING) for row in rows])) for b in poly.bases]
            if not (taken := tuple((base, exponent) for base, exponent in least if exponent)):
                break
            removed = tuple((base, exponent.scaled(-1)) for base, exponent in taken)
            poly = self.expand(total(self.product(p + removed, value) for p, value in poly))
            common = self.times(common, self.product(taken))
        return common, poly

    def _least(self, base: Base, exponents: list[Poly]) -> Poly:
        """The exponent with which a base can be taken out: a, for x^a + x^(a + 1)."""
        if len({exponent - exponent.offset for exponent in exponents}) == 1:
            return min(exponents, key=lambda exponent: exponent.offset)
        if self.ask(base.term > 0):
            parts = dict.fromkeys(powers for exponent in exponents for powers, _ in exponent)
            return Poly((p, min(e.summands.get(p, Fraction(0)) for e in exponents)) for p in parts)
        return constant(min(0, *[exponent.number or 0 for exponent in exponents]))

    def _sparse(self, *polys: Poly) -> tuple[list[tuple[Base, Poly]], list[Sparse]] | None:
        """The polys as ordinary polynomials in powers that are defined, if they are such."""

        def degrees(powers: Powers) -> Iterable[tuple[tuple[Base, Poly], Fraction]]:
            for base, exponent in powers:
                if exponent.number is None and not self.ask(base.term > 0):
                    yield (base, exponent), Fraction(1)
                else:
                    yield from (((base, Poly([(p, Fraction(1))])), k) for p, k in exponent)

        tables = [[(dict(degrees(powers)), value) for powers, value in p.ordered] for p in polys]
        roots: dict[tuple[Base, Poly], int] = {}
        for generator, degree in (d for table in tables for row, _ in table for d in row.items()):
            if degree < 0:
                return None
            roots[generator] = lcm(roots.get(generator, 1), degree.denominator)
        generators = [(base, unit.scaled(Fraction(1, n))) for (base, unit), n in roots.items()]
        return generators, [
            tuple((tuple(int(row.get(g, 0) * n) for g, n in roots.items()), v) for row, v in table)
            for table in tables
        ]

    def _dense(self, generators: list[tuple[Base, Poly]], sparse: Sparse) -> Poly:
        return self.expand(
            total(
                self.product(
                    [(b, e.scaled(k)) for (b, e), k in zip(generators, ks, strict=True)], v
                )
                for ks, v in sparse
            )
        )

    def whole_power(self, product: Poly, exponent: Poly) -> Poly:
        """A nonzero product to a power, if that is an integer or every factor is ≥ 0."""
        ((powers, value),) = product
        number = exponent.number
        if number is not None and number.denominator == 1 and is_small_power(value, number):
            value **= number.numerator
        else:
            powers, value = powers + _prime_powers(value), Fraction(1)
        return self.product([(b, self.cancel(self.times(e, exponent))) for b, e in powers], value)

    def magnitude(self, product: Poly) -> Poly:
        """The absolute value, with every base ≥ 0. Unlike `product`, it keeps |x|² as it is."""
        return Poly(
            (tuple((self._absolute(b), e) for b, e in powers if b != MINUS_ONE), abs(value))
            for powers, value in product
        )

    def without_bars(self, powers: Powers, value: Fraction) -> Poly:
        """|x|·|y| is x·y where that is ≥ 0, though neither sign is known."""
        inside = {b: b.inner for b, e in powers if b.op == "abs" and b.inner and e == UNIT}
        if len(inside) > 1 and self.ask(multiply_all(b.term for b in inside.values()) >= 0):
            return self.product([(inside.get(base, base), e) for base, e in powers], value)
        return Poly([(powers, value)])

    def _absolute(self, base: Base) -> Base:
        if self.ask(base.term >= 0):
            return base
        if self.ask(base.term <= 0):
            opposite = (base.poly or single(base)).scaled(-1)
            return Base(opposite.term, opposite)
        return Base(abs(base.term), inner=base)

    def log(self, product: Poly) -> Poly:
        """The logarithm of the absolute value of a nonzero product."""
        ((powers, value),) = self.magnitude(product)
        parts = []
        for base, exponent in powers + _prime_powers(value):
            if base == E:
                parts.append(exponent)
            elif exponent.number is not None or self.ask(base.term.ne(0)):
                parts.append(self.times(exponent, self.log_of(base)))
            else:
                parts.append(single(Base(log(power_term(base, exponent)))))
        return total(parts)

    def log_of(self, base: Base) -> Poly:
        return single(Base(log(base.term), inner=base))

    def exp(self, poly: Poly) -> Poly:
        found: list[tuple[Base, Poly]] = []
        for powers, value in self.expand(poly):
            logs = [(b, b.inner) for b, e in powers if b.op == "log" and b.inner and e == UNIT]
            taken, base = logs[0] if logs else (None, E)
            found.append((base, Poly([(tuple(p for p in powers if p[0] != taken), value)])))
        bases = dict.fromkeys(base for base, _ in found)
        return self.product((b, self.cancel(total(e for a, e in found if a == b))) for b in bases)


class TermRing(Ring, ABC):
    """A ring that also takes terms to their normal forms: what `sums` needs of `Normaliser`."""

    @abstractmethod
    def within(self, context: Context) -> "TermRing": ...
    @abstractmethod
    def normal(self, term: Term) -> Poly: ...
    @abstractmethod
    def factored(self, term: Term) -> Poly: ...
    @abstractmethod
    def atom(self, term: Term) -> Poly: ...

    def simplest(self, term: Term) -> Poly:
        return self.cancel(self.normal(term))

    def is_defined(self, term: Term) -> bool:
        return provable(self.context, Defined(term))


def _squares(base: Base, exponent: Fraction, pairs: int) -> tuple[Base, Poly] | None:
    """base^(2·pairs) over another base, by |x|² = x² or cos² x = 1 - sin² x."""
    if base.op == "abs" and base.inner is not None:
        return base.inner, constant(2 * pairs)
    match base.term:
        case Apply("cos", (angle,)) if pairs > 0 and exponent.denominator == 1:
            square = UNIT - single(Base(sin(angle)), constant(2))
            return Base(square.term, square), constant(pairs)
    return None


def _prime_powers(value: Fraction) -> Powers:
    above, below = primes(abs(value.numerator)), primes(value.denominator)
    exponents = [*above.items(), *[(prime, -k) for prime, k in below.items()]]
    powers = [(Base(Number(Fraction(prime))), constant(k)) for prime, k in exponents]
    return (*powers, *[(MINUS_ONE, UNIT)] * (value < 0))
