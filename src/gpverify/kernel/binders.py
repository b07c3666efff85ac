"""Bound variables: renaming them, and the context inside a binder."""

from functools import lru_cache
from typing import TypeVar, cast

from gpverify.kernel.theorem import Context
from gpverify.syntax.infinities import direction
from gpverify.syntax.intervals import Range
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
    Iterated,
    Node,
    Number,
    Opaque,
    Term,
)

B = TypeVar("B", bound=Binder)
R = TypeVar("R", bound=Iterated | ForAll)
N = TypeVar("N", bound=Node)
MINUS_OO = -OO


def is_infinite(bound: Term) -> bool:
    return direction(bound) != 0


def is_finite(node: Iterated | Integral | ForAll) -> bool:
    return not (is_infinite(node.lower) or is_infinite(node.upper))


def is_endless(node: ForAll) -> bool:
    """Whether it ranges over all the integers."""
    return (node.lower, node.upper) == (MINUS_OO, OO)


def in_range(index: Term, lower: Term, upper: Term) -> Condition:
    return And(Range(True, lower, upper).conditions(index))


def between(x: Term, lower: Term, upper: Term) -> Condition:
    return And(Range(False, lower, upper, closed=(False, False)).conditions(x))


def ascending(node: Integral | Iterated) -> Condition:
    """The lower end is not above the upper."""
    if is_finite(node):
        return node.lower <= node.upper
    return FALSE if node.lower == OO or node.upper == MINUS_OO else TRUE


def over_new_variable(context: Context, node: B, name: str | None = None) -> B:
    """The same binder over a variable that is new to the context."""
    return rename_bound(node, fresh(name or node.var.name, context.free | node.free))


def enter_range(context: Context, node: R, name: str | None = None) -> tuple[Context, R]:
    """`solver.enter` for a binder over integers, which needs no solver."""
    node = over_new_variable(context, node, name)
    where = node.where if isinstance(node, Iterated) else TRUE
    return context.assume(in_range(node.var, node.lower, node.upper), where), node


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
