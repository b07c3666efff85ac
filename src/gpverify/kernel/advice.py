"""The choices that the kernel leaves to the tactics. Bad advice can only cost a proof."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Generic, TypeAlias, TypeVar

from gpverify.syntax.terms import Condition, Node, Sum, Term

Sparse: TypeAlias = tuple[tuple[tuple[int, ...], Fraction], ...]  # degrees and coefficient
C = TypeVar("C")  # the class of a context, which holds an adviser


class Adviser(Generic[C]):
    """Each docstring says why the answer needs no trust. This base class gives no advice."""

    def factors(self, poly: Sparse) -> tuple[Sparse, ...] | None:
        """The factors of a polynomial, with repeats. The kernel multiplies them out."""
        return None

    def quotient(self, dividend: Sparse, divisor: Sparse) -> Sparse | None:
        """An exact quotient. The kernel multiplies it out."""
        return None

    def pivots(self, context: C, lhs: Term, atoms: Sequence[Term]) -> Sequence[Term]:
        """The atoms to solve a hypothesis `lhs = …` for, best first. The kernel solves it."""
        return atoms

    def swaps(self, outer: Sum, inner: Sum) -> bool:
        """Whether to exchange two nested sums. The kernel asks only where both orders agree."""
        return False

    def is_hopeless(self, context: C, condition: Condition) -> bool:
        """Whether to spare the solver a condition. It then counts as not shown."""
        return False

    def relevant(self, context: C, names: frozenset[str] | None) -> Sequence[Condition] | None:
        """The premises to show the solver, or None for all. The kernel drops any that is none."""
        return None

    def indices(self, statement: Node, unknowns: Sequence[Node]) -> Sequence[Term]:
        """Where to apply a quantified statement. Each instance is guarded by the range."""
        return ()
