"""The state of one evaluation: the values of symbols, the number system and the budget."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

from gpverify.numeric.arithmetic.elementary import Operations
from gpverify.numeric.arithmetic.reals import OutOfOperations, Real
from gpverify.syntax.terms import Term
from gpverify.syntax.variants import BinderTerm

Member: TypeAlias = tuple[str, tuple[int, ...]]


@dataclass(slots=True)
class Frame:
    """`estimated` is set once an error has been estimated rather than bounded.

    `members` holds what has been read from `source`, and `confirmations` counts the values of
    functions that mpmath has yet to confirm. A sum of more than `direct_terms` is analysed.
    `latest` holds the last value of each sum and special function, after its inputs, its precision
    and `estimated`. `analyse` gives the value of an integral, long sum, limit or derivative:
    `calculus/` does that, and is built on frames. If the frame `is_wary`, it also searches for mass
    that an estimate has missed. An inner integral or series is searched at its first value only,
    and is then among the `searched`.
    """

    values: dict[str, Real]
    source: Callable[[Member], Real]
    operations: Operations
    budget: int
    analyse: Callable[[BinderTerm, "Frame"], Real]
    confirmations: int = 0
    direct_terms: int = 400
    estimated: bool = False
    is_wary: bool = False
    searched: set[Term] = field(default_factory=set)
    depth: int = 0  # how many integrals, series and limits are being worked out
    members: dict[Member, Real] = field(default_factory=dict)
    latest: dict[Term, tuple[list[Real | None], tuple[int, bool], Real]] = field(
        default_factory=dict
    )

    def spend(self, operations: int) -> None:
        self.budget -= operations
        if self.budget < 0:
            raise OutOfOperations

    def read(self, member: Member) -> Real:
        if member not in self.members:
            self.members[member] = self.source(member)
        return self.members[member]

    @contextmanager
    def binding(self, name: str) -> Iterator[dict[str, Real]]:
        """The values, in which `name` may be set until the block ends."""
        outer = self.values
        self.values = dict(outer)
        self.values.pop(name, None)
        try:
            yield self.values
        finally:
            self.values = outer


Code: TypeAlias = Callable[[Frame], Real]
Test: TypeAlias = Callable[[Frame], bool]
