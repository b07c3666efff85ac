"""Conditions on an index that no sum binds, such as the i of `y_i > 0`."""

from gpverify.reading.latex.grammar import conditions
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax.intervals import Range
from gpverify.syntax.terms import (
    OO,
    Compare,
    Condition,
    ForAll,
    Indexed,
    IsInteger,
    Iterated,
    Node,
    Symbol,
)


def free_indices(node: Node) -> list[tuple[str, tuple[str, int]]]:
    """Each free symbol in an index, with the family and the place among its indices."""
    return [
        (name, (part.name, place))
        for part in node.walk()
        if isinstance(part, Indexed)
        for place, index in enumerate(part.indices)
        for name in sorted(index.free & node.free)
    ]


def for_each(index: Symbol, about: list[Condition], parts: list[Condition]) -> list[Condition]:
    """The `parts`, for each value of an index that meets `about`, such as `1 ≤ i ≤ n, i ≠ 2`."""
    comparisons = [c for c in about if isinstance(c, Compare)]
    ends = {c.op: c.rhs for c in comparisons if c.lhs == index}
    starts = (c.lhs for c in comparisons if c.op == "<=" and c.lhs != index)
    lower, upper = ends.get(">=") or next(starts, -OO), ends.get("<=", OO)
    bounding = (IsInteger(index), index >= lower, lower <= index, index <= upper)
    guards = [part for part in about if part not in bounding]
    return [
        ForAll(index, ~conditions.every(guards) | part if guards else part, lower, upper)
        if index.name in part.free
        else part
        for part in parts
    ]


def index_conditions(nodes: tuple[Node, ...]) -> dict[Condition, str]:
    """Conditions on free indices, each with the name of its index.

    An index is an integer, within the range of any sum of its family: 1 ≤ j ≤ n in `y_j / ∑ y_i`.
    """
    free = frozenset[str]().union(*[node.free for node in nodes])
    loose = dict.fromkeys(pair for node in nodes for pair in free_indices(node))
    found: dict[Condition, str] = {IsInteger(Symbol(name)): name for name, _ in loose}
    for part in (part for node in nodes if loose for part in node.walk()):
        if isinstance(part, Iterated) and part.lower.free | part.upper.free <= free:
            covered = {use for name, use in free_indices(part.body) if name == part.var.name}
            for name, use in loose:
                if use in covered and name in INDEX_LETTERS - part.upper.free - part.lower.free:
                    summed = Range(True, part.lower, part.upper)
                    found |= dict.fromkeys(summed.conditions(Symbol(name)), name)
    return found
