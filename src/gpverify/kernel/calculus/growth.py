"""Orders of growth as t → ∞, and sums of them with error terms."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from gpverify.kernel.algebra.polynomials import structure
from gpverify.kernel.algebra.rules import simplified
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.solver import holds
from gpverify.kernel.theorem import Context
from gpverify.syntax.terms import ONE, ZERO, Number, Term, as_term

# A scale is exp(Σ c·g), as pairs (g, c) with constant c. Each g tends to ∞. It is another scale,
# or a number d that stands for ln t with the logarithm taken d times.
Growth: TypeAlias = "int | Scale"
Scale: TypeAlias = tuple[tuple[Growth, Term], ...]
FLAT: Scale = ()
LINEAR: Scale = ((1, ONE),)


@dataclass(frozen=True)
class Part:
    """`coefficient` times the scale, or if it is None, anything that is O(scale)."""

    coefficient: Term | None
    scale: Scale = FLAT


Expansion: TypeAlias = list[Part]  # the sum of the parts


class Imprecise(Rejected):
    """An error term hides what is asked for."""


class Undecided(Rejected):
    """The behaviour depends on the sign of a constant."""

    def __init__(self, constant: Term) -> None:
        super().__init__(f"convergence depends on the sign of {constant}")
        self.constant = constant


def as_scale(growth: Growth) -> Scale:
    return ((growth + 1, ONE),) if isinstance(growth, int) else growth


def as_growth(scale: Scale) -> Growth:
    match scale:
        case ((int(depth), Number(value)),) if value == 1 and depth > 1:
            return depth - 1
    return scale


def _label(growth: Growth) -> str:
    """A text that equal growths share, to put them in order."""
    if isinstance(growth, int):
        return str(growth)
    return f"({','.join(_label(inner) + structure(c) for inner, c in growth)})"


class Scales:
    """The arithmetic of scales and expansions. Constants must be defined in the context."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def tidy(self, constant: Term) -> Term:
        return constant if isinstance(constant, Number) else simplified(self.context, constant)

    def plus(self, a: Term, b: Term) -> Term:
        if isinstance(a, Number) and isinstance(b, Number):
            return Number(a.value + b.value)
        return self.tidy(a + b)

    def times(self, a: Term, b: Term) -> Term:
        if isinstance(a, Number) and isinstance(b, Number):
            return Number(a.value * b.value)
        return b if a == ONE else a if b == ONE else self.tidy(a * b)

    def sign(self, constant: Term) -> int:
        if isinstance(constant, Number):
            return (constant.value > 0) - (constant.value < 0)
        for sign, condition in ((1, constant > 0), (-1, constant < 0), (0, constant.eq(0))):
            if holds(self.context, condition):
                return sign
        raise Undecided(constant)

    def combine(self, left: Scale, right: Scale, exponent: Term = ONE) -> Scale:
        """left · right^exponent."""
        merged = dict(left)
        for growth, constant in right:
            constant = self.times(constant, exponent)
            merged[growth] = self.plus(merged[growth], constant) if growth in merged else constant
        return tuple((g, merged[g]) for g in sorted(merged, key=_label) if merged[g] != ZERO)

    def compare(self, left: Scale, right: Scale = FLAT) -> int:
        """1, 0 or -1 as left / right tends to ∞, is 1, or tends to 0."""
        self.context.spend(1)
        pending = dict(self.combine(left, right, Number(-ONE.value)))
        while pending:
            fastest, *others = pending
            for growth in others:
                if self.outgrows(growth, fastest):
                    fastest = growth
            if sign := self.sign(pending.pop(fastest)):
                return sign
        return 0

    def outgrows(self, a: Growth, b: Growth) -> bool:
        if isinstance(a, int) and isinstance(b, int):
            return a < b
        order = self.compare(as_scale(a), as_scale(b))
        if not order:
            raise Rejected("two orders of growth could not be told apart")
        return order > 0

    def _within(self, scale: Scale, bound: Scale) -> bool:
        try:
            return self.compare(scale, bound) <= 0
        except Undecided:
            return False

    def collect(self, parts: Iterable[Part]) -> Expansion:
        """Add like parts, and drop those that an error term covers."""
        exact: dict[Scale, Term] = {}
        errors: list[Scale] = []
        for part in parts:
            scale, constant = part.scale, part.coefficient
            if constant is not None:
                exact[scale] = self.plus(exact[scale], constant) if scale in exact else constant
            elif not any(self._within(scale, error) for error in errors):
                errors = [error for error in errors if not self._within(error, scale)] + [scale]
        return [
            Part(constant, scale)
            for scale, constant in exact.items()
            if constant != ZERO and not any(self._within(scale, error) for error in errors)
        ] + [Part(None, scale) for scale in errors]

    def multiply(self, left: Expansion, right: Expansion) -> Expansion:
        def product(a: Part, b: Part) -> Part:
            scale = self.combine(a.scale, b.scale)
            if a.coefficient is None or b.coefficient is None:
                return Part(None, scale)
            return Part(self.times(a.coefficient, b.coefficient), scale)

        self.context.spend(len(left) * len(right))
        return self.collect(product(a, b) for a in left for b in right)

    def leading(self, parts: Expansion) -> tuple[Term, Scale, Expansion]:
        """(c, s, rest): the sum is c·s + rest, with rest = o(s) and c ≠ 0 unless the sum is 0."""
        parts = list(parts)
        while parts:
            top = parts[0]
            for part in parts[1:]:
                if self.compare(part.scale, top.scale) > 0:
                    top = part
            parts = [part for part in parts if part is not top]
            if top.coefficient is None or any(self.compare(p.scale, top.scale) >= 0 for p in parts):
                raise Imprecise("the leading behaviour could not be found")
            if holds(self.context, top.coefficient.ne(0)) or self.sign(top.coefficient):
                return top.coefficient, top.scale, parts
        return ZERO, FLAT, []

    def separate(self, parts: Expansion) -> tuple[Expansion, Term, Expansion]:
        """The parts that may not converge, the constant, and the parts that tend to 0."""
        large, constant, small = [], as_term(0), []
        for part in parts:
            order = self.compare(part.scale)
            if order < 0:
                small.append(part)
            elif order == 0 and part.coefficient is not None:
                constant = self.plus(constant, part.coefficient)
            elif part.coefficient is None or not holds(self.context, part.coefficient.eq(0)):
                large.append(part)
        return large, constant, small
