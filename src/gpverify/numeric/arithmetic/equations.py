"""Solving an equation in one unknown, by peeling operators off its formula.

The sampler solves terms for exact values, and calculus solves curves for real numbers. Each says
how its formulas come apart and how its values are computed with.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from gpverify.numeric.arithmetic.functions import FUNCTIONS
from gpverify.syntax.terms import Term

Formula = TypeVar("Formula")
Value = TypeVar("Value")


class Solver(ABC, Generic[Formula, Value]):
    def solve(self, formula: Formula, level: Value) -> list[Value]:
        """Values of the unknown that include all at which the formula is at the level."""
        if factors := self.vanishing_factors(formula, level):
            return [x for factor in factors for x in self.solve(factor, level)]
        if (roots := self.directly(formula, level)) is not None:
            return roots
        moving, fixed = self.parts(formula)
        if len(moving) == 1 and (levels := self.preimages(formula, fixed, level)) is not None:
            return [x for inner in levels for x in self.solve(moving[0], inner)]
        return self.otherwise(formula, level)

    def inverted(self, op: str, fixed: Sequence[Value], level: Value) -> list[Value] | None:
        """The one moving argument's value, for a sum, a product or a function with an inverse."""
        if op == "add":
            return [self.apply("add", level, self.apply("neg", self.apply("add", *fixed)))]
        if op == "mul":
            return [self.apply("div", level, self.apply("mul", *fixed))]
        inverse = FUNCTIONS[op].inverse if op in FUNCTIONS else None
        return None if inverse is None else self.image(inverse, level)

    @abstractmethod
    def parts(self, formula: Formula) -> tuple[Sequence[Formula], Sequence[Value]]:
        """The arguments that hold the unknown, and the values of the others."""

    @abstractmethod
    def vanishing_factors(self, formula: Formula, level: Value) -> Sequence[Formula]:
        """If the level is 0 and the formula a product, the factors of which one must be 0."""

    @abstractmethod
    def directly(self, formula: Formula, level: Value) -> list[Value] | None:
        """The roots, if they can be had without peeling, as a polynomial's can."""

    @abstractmethod
    def preimages(
        self, formula: Formula, fixed: Sequence[Value], level: Value
    ) -> list[Value] | None:
        """The values of the one moving argument at which the formula may be at the level."""

    @abstractmethod
    def otherwise(self, formula: Formula, level: Value) -> list[Value]:
        """The last resort, which may raise an error."""

    @abstractmethod
    def apply(self, op: str, *values: Value) -> Value: ...

    @abstractmethod
    def image(self, function: Callable[[Term], Term], value: Value) -> list[Value]:
        """The function at the value, or nothing if it is known to be undefined there."""
