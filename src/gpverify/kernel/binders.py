"""Bound variables: renaming them, and the context inside a binder."""

from functools import lru_cache
from typing import TypeVar, cast

from gpverify.kernel.theorem import Context
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import fresh, rename_bound
from gpverify.syntax.terms import (
    FALSE,
    OO,
    TRUE,
    And,
    Binder,
    Condition,
    ForAll,
    Indexed,
    Integral,
    IsInteger,
    Iterated,
    Node,
    Number,
    Opaque,
    Term,
)

B = TypeVar("B", bound=Binder)
N = TypeVar("N", bound=Node)
MINUS_OO = -OO


def is_infinite(bound: Term) -> bool:
    return bound in (OO, MINUS_OO)


def is_finite(node: Iterated | Integral | ForAll) -> bool:
    return not (is_infinite(node.lower) or is_infinite(node.upper))


def in_range(index: Term, lower: Term, upper: Term) -> Condition:
    above = [index >= lower] * (lower != MINUS_OO)
    return And((IsInteger(index), *above, *[index <= upper] * (upper != OO)))


def between(x: Term, lower: Term, upper: Term) -> Condition:
    return And((*[x > lower] * (lower != MINUS_OO), *[x < upper] * (upper != OO)))


def ascending(node: Integral | Iterated) -> Condition:
    """The lower end is not above the upper."""
    if is_finite(node):
        return node.lower <= node.upper
    return FALSE if node.lower == OO or node.upper == MINUS_OO else TRUE


def enter(context: Context, node: B, name: str | None = None) -> tuple[Context, B]:
    """The context inside a binder, and the binder over a variable that is new to the context."""
    node = rename_bound(node, fresh(name or node.var.name, context.free | node.free))
    match node:
        case Iterated(var, _, where, lower, upper):
            return context.assume(in_range(var, lower, upper), where), node
        case ForAll(var, _, lower, upper):
            return context.assume(in_range(var, lower, upper)), node
        case Integral(var, _, lower, upper):
            from gpverify.kernel.side_conditions.solver import (
                entails,  # which enters binders to find their signs
            )

            forward, backward = between(var, lower, upper), between(var, upper, lower)
            if entails(context, ascending(node)):
                return context.assume(forward), node
            return context.assume(forward | backward if is_finite(node) else backward), node
    return context, node


def canonical(node: N) -> N:
    """One representative of the nodes that differ only in the names of bound variables."""
    return cast(N, _canonical(node))


@lru_cache(maxsize=1 << 14)
def _canonical(node: Node) -> Node:
    if isinstance(node, Number) and node.places is not None:
        return Number(node.value)
    if isinstance(node, Binder):
        node = rename_bound(node, fresh("ι" + "′" * (height(node) - 1), node.free))
    return node.with_children([_canonical(child) for child in node.children])


@lru_cache(maxsize=1 << 14)
def height(node: Node) -> int:
    """How deeply the sums, products and other binders that are terms nest."""
    below = max(map(height, node.children), default=0)
    return below + (isinstance(node, Binder) and isinstance(node, Term))


@lru_cache(maxsize=1 << 14)
def open_parts(node: Node) -> tuple[Node, ...]:
    """The node and its parts outside the scope of every binder."""
    parts = node.outer if isinstance(node, Binder) else node.children
    return tuple(dict.fromkeys([node, *[inner for part in parts for inner in open_parts(part)]]))


@lru_cache(maxsize=1 << 14)
def symbols(node: Node) -> frozenset[str]:
    """The names of the free symbols, the families and the opaque functions."""
    own = [node.name] if isinstance(node, Indexed | Opaque) else []
    below = frozenset(own).union(*map(symbols, node.children))
    return (
        below - (node.var.free - node.free - families(node))
        if isinstance(node, Binder)
        else below | node.free
    )
