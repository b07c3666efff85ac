"""Sums of products of powers, whose exponents are such sums again.

The kernel keeps one invariant: each single power in them is defined. Exponents of one base then
add, whether the base is positive, negative or 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from gpverify.syntax.nodes import remembered
from gpverify.syntax.operators import exp
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import EULER, Apply, Node, Number, Symbol, Term, as_term


class Base(str):
    """What is raised to a power. As a string it is the term's structure, which orders bases.

    `poly` is what a compound base expands to. `inner` is the base inside `abs` or `log`.
    """

    term: Term
    poly: Poly | None
    inner: Base | None

    def __new__(cls, term: Term, poly: Poly | None = None, inner: Base | None = None) -> Base:
        base = super().__new__(cls, structure(term))
        base.term, base.poly, base.inner = term, poly, inner
        return base

    @property
    def op(self) -> str:
        return self.term.op if isinstance(self.term, Apply) else ""


@lru_cache(maxsize=1 << 14)
def structure(node: Node) -> str:
    """A text that determines the node."""
    if isinstance(node, Number):
        return f"#{node.value.numerator:x}/{node.value.denominator:x}"
    if isinstance(node, Symbol):
        return f"${node.name!r}"
    kind, *values = node._key
    labels = "".join(repr(value) for value in values if not isinstance(value, Node | tuple))
    groups = [v if isinstance(v, tuple) else (v,) for v in values if isinstance(v, Node | tuple)]
    return f"{kind}{labels}({';'.join(','.join(map(structure, group)) for group in groups)})"


Powers: TypeAlias = "tuple[tuple[Base, Poly], ...]"  # in the order of the bases


class Poly:
    """An immutable map from products of powers to their nonzero coefficients."""

    def __init__(self, summands: Iterable[tuple[Powers, Fraction]] = ()) -> None:
        total: dict[Powers, Fraction] = {}
        for powers, coefficient in summands:
            total[powers] = total[powers] + coefficient if powers in total else coefficient
        self.summands = {powers: value for powers, value in total.items() if value}

    @remembered
    def _hash(self) -> int:
        return hash(frozenset(self.summands.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Poly) and self.summands == other.summands)

    def __len__(self) -> int:
        return len(self.summands)

    def __iter__(self) -> Iterator[tuple[Powers, Fraction]]:
        return iter(self.summands.items())

    def __add__(self, other: Poly | Fraction | int) -> Poly:
        if not other:
            return self
        return Poly([*self, *(other if isinstance(other, Poly) else constant(other))])

    def __sub__(self, other: Poly | Fraction | int) -> Poly:
        return self + (other.scaled(-1) if isinstance(other, Poly) else -other)

    def scaled(self, factor: Fraction | int) -> Poly:
        return self if factor == 1 else Poly((powers, value * factor) for powers, value in self)

    @remembered
    def offset(self) -> Fraction:
        """The constant summand."""
        return self.summands.get((), Fraction(0))

    @remembered
    def number(self) -> Fraction | None:
        return None if any(self.summands) else self.offset

    @remembered
    def ordered(self) -> list[tuple[Powers, Fraction]]:
        """The summands in an order that depends on nothing else, with the constant last."""
        return sorted(self, key=lambda s: (not s[0], [(b, structure(e.term)) for b, e in s[0]]))

    @property
    def lead(self) -> Fraction:
        return self.ordered[0][1] if self else Fraction(0)

    @remembered
    def bases(self) -> tuple[Base, ...]:
        return tuple(sorted({base for powers, _ in self for base, _ in powers}))

    @remembered
    def term(self) -> Term:
        return add_all(summand_term(*summand) for summand in self.ordered)


def summand_term(powers: Powers, value: Fraction | int = 1) -> Term:
    if powers and value < 0:
        return -summand_term(powers, -value)
    number = [] if value == 1 else [as_term(value)]
    return multiply_all(number + [power_term(*power) for power in powers])


def power_term(base: Base, exponent: Poly) -> Term:
    if exponent.number == 1:
        return base.term
    return exp(exponent.term) if base.term == EULER else base.term**exponent.term


@lru_cache(maxsize=1 << 8)
def constant(value: Fraction | int) -> Poly:
    return Poly([((), Fraction(value))])


def single(base: Base, exponent: Poly | None = None) -> Poly:
    return Poly([(((base, exponent or UNIT),), Fraction(1))])


def total(polys: Iterable[Poly]) -> Poly:
    return Poly(summand for poly in polys for summand in poly)


NOTHING, UNIT = Poly(), constant(1)
E, MINUS_ONE = Base(EULER), Base(Number(Fraction(-1)))
