"""Statements about measurability, kernels and Bayesian models. Only rules can settle them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NoReturn, Self, TypeAlias

from gpverify.claims.statements import Structural
from gpverify.syntax.intervals import Range
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    And,
    Condition,
    ForAll,
    Indexed,
    Node,
    Symbol,
    Term,
)


@dataclass(frozen=True)
class Space:
    """All values of the data: one number, or the members 1 to `size` of a family.

    `point` is the symbol, or the family at a symbol that the bounds may also mention. It runs from
    `lower` to `upper`, over the integers if `whole`.
    """

    point: Symbol | Indexed
    lower: Term
    upper: Term
    whole: bool
    size: Term = ONE

    @property
    def index(self) -> Symbol | None:
        index = self.point.indices[0] if isinstance(self.point, Indexed) else None
        assert index is None or isinstance(index, Symbol)
        return index

    def bounds(self, value: Term) -> tuple[Condition, ...]:
        """The conditions on one coordinate."""
        return Range(self.whole, self.lower, self.upper).conditions(value)

    def everywhere(self, condition: Condition) -> Condition:
        """That a condition on `point` holds in each coordinate."""
        return condition if self.index is None else ForAll(self.index, condition, ONE, self.size)

    def occurs_in(self, node: Node) -> bool:
        return self.point.name in (node.free if self.index is None else families(node))

    def __str__(self) -> str:
        ends = f"{self.lower}, …, {self.upper}" if self.whole else f"{self.lower}, {self.upper}"
        values = f"{{{ends.removesuffix(f', {OO}')}}}" if self.whole else f"[{ends}]"
        if self.index is None:
            return f"{self.point} ∈ {values}"
        return f"{self.point} ∈ {values} ({self.index} = 1, …, {self.size})"


Kind: TypeAlias = Literal[
    "continuous", "Borel", "boxes", "discrete", "preimage", "jointly measurable", "box sums",
    "measurable sums", "measure", "unit mass", "point mass", "kernel", "joint law", "marginal",
    "marginal mass", "null data", "posterior", "predictive", "total", "marginal total",
]  # fmt: skip

_SUMS = "the sum of {term} over any set D of {space}"
_MODEL = "under the prior {prior} and the likelihood {term}"
_WORDS: dict[Kind, str] = {
    "continuous": "{term} is continuous in {parameter}",
    "Borel": "{term} is Borel in {parameter}",
    "boxes": "the boxes from {formula} to M are finite and nested, and cover all {space}",
    "discrete": "the set of all {space} is countable, with every subset measurable and "
    "counting measure σ-finite",
    "preimage": "each preimage under {term} is the union over {space} of section × point",
    "jointly measurable": "{term} is jointly measurable in {parameter} and {space}",
    "box sums": f"{_SUMS} is the increasing limit of its finite sums over boxes",
    "measurable sums": f"{_SUMS} is Borel in {{parameter}}",
    "measure": f"{_SUMS} is a measure in D",
    "unit mass": "{term} is nonnegative and sums to 1 over {space}",
    "point mass": "the set of all {space} has one point, and {term} gives it mass 1",
    "total": "under the mass {term} on {space}, the total is {count} with probability {formula}",
    "kernel": "{term} is the density of a probability kernel from {parameter} to {space}",
    "joint law": f"{_MODEL}, {{parameter}} and {{space}} have a joint law",
    "marginal": f"{_MODEL}, the data have the mass {{formula}}",
    "marginal mass": f"{_MODEL}, the evidence sums to 1 over {{space}}",
    "marginal total": f"{_MODEL}, the data's total is {{count}} with probability {{formula}}",
    "null data": f"{_MODEL}, the data with {{event}} have probability 0",
    "posterior": f"{_MODEL}, {{parameter}} given the data has the density {{formula}}",
    "predictive": f"{_MODEL}, new data from {{inner.term}} that are independent of the old "
    "given {parameter} have the mass {inner.formula} given the old",
}


@dataclass(frozen=True)
class Property(Structural):
    """A statement of one `kind`, as `describe` words it, with the parts that this kind needs.

    It is meant for each fixed value of the other symbols. `parameter` ranges over the set that the
    hypotheses allow, and the data over all of `space`. A posterior is claimed on the data in
    `event`; the other data must be null, and get the prior. `inner` is the kernel of the new data
    in a predictive, and the total given the parameter in a marginal total.
    """

    kind: Kind
    term: Term = ONE
    parameter: Symbol | None = None
    space: Space | None = None
    prior: Term | None = None
    formula: Term | None = None
    event: Condition = TRUE
    count: Symbol | None = None
    inner: Property | None = None
    others: tuple[Symbol, ...] = ()  # continuity is in the parameter and these together

    def describe(self) -> str:
        words = _WORDS[self.kind].format_map(vars(self) | {"formula": self.formula or "-M"})
        words += "".join(f" and {var}" for var in self.others)
        if self.kind in ("posterior", "predictive") and self.event != TRUE:
            return f"{words} where {self.event}, and the other data have probability 0"
        return words

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return () if self.parameter is None else (self.parameter, *self.others)

    @property
    def spaces(self) -> tuple[Space, ...]:
        own = () if self.space is None else (self.space,)
        return own + (self.inner.spaces if self.inner else ())

    def formulas(self) -> list[Node]:
        """All formulas in the statement, its hypotheses aside."""
        parts = [*self.variables, self.term, self.prior, self.formula, self.event, self.count]
        if self.space:
            parts.append(self.space.everywhere(And(self.space.bounds(self.space.point))))
        found: list[Node] = [part for part in parts if part is not None]
        return found + (self.inner.formulas() if self.inner else [])

    def unfolded(self) -> Self:
        return _mapped(self, unfold)  # type: ignore[no-any-return]


def _mapped(value: Any, change: Callable[[Any], Node]) -> Any:
    if isinstance(value, Property | Space):
        return replace(value, **{name: _mapped(v, change) for name, v in vars(value).items()})
    if isinstance(value, tuple):
        return tuple(map(change, value))
    return change(value) if isinstance(value, Node) else value


@dataclass(frozen=True, eq=False)
class Holds(Condition):
    """A property as a conclusion. Its own hypotheses are just the range of its parameter."""

    property: Property

    @cached_property
    def children(self) -> NoReturn:
        raise TypeError("a property is no formula, so the rules for formulas do not apply to it")

    @cached_property
    def free(self) -> frozenset[str]:
        nodes = (*self.property.hypotheses, *self.property.formulas())
        return frozenset[str]().union(*[node.free for node in nodes])

    def __str__(self) -> str:
        return self.property.describe()
