"""Densities with no formula, sums and integrals over all values, entropy and information.

A variable is named by a `RandomSymbol`, which substitution leaves alone. As a value, the same
symbol is the variable's value at the outcome in hand, which `Total`, `Moment` and `Information`
run over.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from gpverify.syntax.nodes import Sort, remembered
from gpverify.syntax.terms import EULER, Moment, Node, RandomSymbol, Term


@dataclass(frozen=True, eq=False)
class Members(Term):
    """The random members of a family from `lower` to `upper` together, as in `x_{1:T}`."""

    name: str
    lower: Term
    upper: Term

    @remembered
    def sort(self) -> Sort[Term]:
        return Sort(random=True)


@dataclass(frozen=True, eq=False)
class Density(Term):
    """The density or mass of the `variables` at the `values`, given others at theirs.

    `law` is a letter. Moments belong to `p`, and each other letter is another joint law. So is each
    value of the `parameters`, as in `p(x; θ)`. `Members` stand as their own value.
    """

    law: str
    variables: tuple[Term, ...]
    values: tuple[Term, ...]
    given: tuple[Term, ...] = ()
    given_values: tuple[Term, ...] = ()
    parameters: tuple[Term, ...] = ()

    @property
    def arguments(self) -> list[tuple[Term, Term]]:
        """Each variable with its value, those that are given last."""
        variables, values = self.variables + self.given, self.values + self.given_values
        return list(zip(variables, values, strict=True))

    @remembered
    def sort(self) -> Sort[Term]:
        return Sort(random=bool(varying(self)))


@dataclass(frozen=True, eq=False)
class Total(Term):
    """The sum or integral of `body` over all values of the variables `over`."""

    kind: Literal["sum", "integral"]
    over: tuple[Term, ...]
    body: Term

    @remembered
    def sort(self) -> Sort[Term]:
        return Sort(random=bool(varying(self)))


@dataclass(frozen=True, eq=False)
class Information(Term):
    """The entropy `H` or differential entropy `h` of the `left`, or their information `I` about
    the `right`. It is averaged over the `given`, and its logarithm has this `base`."""

    kind: Literal["H", "h", "I"]
    left: tuple[Term, ...]
    right: tuple[Term, ...] = ()
    given: tuple[Term, ...] = ()
    base: Term = EULER

    @remembered
    def sort(self) -> Sort[Term]:
        return Sort()


DensityTerm: TypeAlias = Members | Density | Total | Information


@lru_cache(maxsize=1 << 14)
def varying(node: Node) -> frozenset[Term]:
    """The random symbols and `Members` of whose values it is a function."""
    parts: tuple[Node, ...] = node.children
    match node:
        case RandomSymbol() | Members():
            return frozenset([node])
        case Total(_, over, body):
            return varying(body).difference(over)
        case Information():
            parts = ()
        case Moment():
            parts = node.given
        case Density():
            parts = node.values + node.given_values + node.parameters
    return frozenset[Term]().union(*map(varying, parts))


@lru_cache(maxsize=1 << 14)
def has_densities(node: Node) -> bool:
    return isinstance(node, DensityTerm) or any(map(has_densities, node.children))
