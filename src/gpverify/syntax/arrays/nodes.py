"""Operations on vectors and matrices.

Sums, products, quotients by a number and powers are the usual `Apply`, whose factors then keep
their order. A vector is a column, and a 1 × 1 result is a scalar. Where shapes do not fit, a term
is undefined.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeAlias

from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import (
    ONE,
    ZERO,
    ArraySymbol,
    Binder,
    Compare,
    Condition,
    Indexed,
    Named,
    Node,
    Number,
    Term,
    as_term,
)
from gpverify.syntax.traversal import N

Operation: TypeAlias = Literal[
    "identity",  # (n)
    "ones",  # (rows, columns)
    "zeros",  # (rows, columns)
    "unit",  # (i, n): the column of length n whose entry i is 1
    "blocks",  # (number of columns, the parts row by row)
    "transpose",
    "inverse",
    "diag",  # the matrix with this vector on its diagonal
    "diagonal",  # the vector on this matrix's diagonal
    "vec",  # the columns, stacked
    "kronecker",
    "hadamard",
    "entry",  # (A, i, j), counted from 1
    "trace",
    "det",
    "rank",
    "norm",  # the root of the sum of the squared entries
    "norm1",  # the sum of a vector's absolute entries
    "definiteness",  # of a symmetric matrix: 1 if it is positive definite, 0 if semidefinite, or -1
    "gradient",  # (f, X, at): a row for each entry of a vector X, or shaped like X for a scalar f
    "integral",  # (f, x): over all real vectors x
]
Shape: TypeAlias = tuple[Term, Term]
BINDING = ("gradient", "integral")  # bind their second argument in their first


@dataclass(frozen=True, eq=False)
class ArrayOp(Term):
    op: Operation
    args: tuple[Term, ...]

    def _shape(self) -> tuple[Term, ...]:
        found = _shape_of(self.op, self.args)
        return () if found == (ONE, ONE) else found


def shape(term: Term) -> Shape:
    """The rows and columns, which are 1 and 1 for a scalar."""
    rows, columns = term.sort.shape or (ONE, ONE)
    return rows, columns


def _shape_of(op: Operation, args: tuple[Term, ...]) -> Shape:
    rows, columns = shape(args[0])
    match op:
        case "identity":
            return args[0], args[0]
        case "ones" | "zeros":
            return args[0], args[1]
        case "unit":
            return args[1], ONE
        case "blocks":
            grid = block_rows(args)
            heights, widths = [shape(r[0])[0] for r in grid], [shape(x)[1] for x in grid[0]]
            return added_dimensions(heights), added_dimensions(widths)
        case "transpose":
            return columns, rows
        case "inverse" | "hadamard":
            return rows, columns
        case "diag":
            return rows, rows
        case "diagonal":
            return rows, ONE
        case "vec":
            return multiplied_dimensions(rows, columns), ONE
        case "kronecker":
            height, width = shape(args[1])
            return multiplied_dimensions(rows, height), multiplied_dimensions(columns, width)
        case "gradient":
            by = shape(args[1])
            return by if rows == columns == ONE else (by[0], rows)
    return ONE, ONE


def added_dimensions(parts: Sequence[Term]) -> Term:
    total = sum(part.value for part in parts if isinstance(part, Number))
    named = [part for part in parts if not isinstance(part, Number)]
    return add_all([*named, *([as_term(total)] if total else [])])


def multiplied_dimensions(one: Term, other: Term) -> Term:
    if isinstance(one, Number) and isinstance(other, Number):
        return as_term(one.value * other.value)
    return multiply_all(part for part in (one, other) if part != ONE)


def block_rows(args: Sequence[Term]) -> list[Sequence[Term]]:
    """The rows of the arguments of "blocks"."""
    assert isinstance(args[0], Number)
    width = int(args[0].value)
    return [args[start : start + width] for start in range(1, len(args), width)]


def op(name: Operation, *args: Term) -> ArrayOp:
    return ArrayOp(name, args)


def blocks(grid: Sequence[Sequence[Term]]) -> Term:
    return op("blocks", as_term(len(grid[0])), *[part for row in grid for part in row])


def transposed(term: Term) -> Term:
    """The transpose. That of a scalar is the scalar, and two cancel."""
    if isinstance(term, ArrayOp) and term.op == "transpose":
        return term.args[0]
    return op("transpose", term) if term.sort.shape else term


def definite(term: Term, strictly: bool = True) -> Condition:
    """That a matrix is symmetric and positive definite, or semidefinite."""
    return Compare(op("definiteness", term), ">" if strictly else ">=", ZERO)


@lru_cache(maxsize=1 << 14)
def has_arrays(node: Node) -> bool:
    return isinstance(node, ArraySymbol | ArrayOp) or any(map(has_arrays, node.children))


def distinct_parts(*nodes: Node) -> list[Node]:
    """The nodes and all below them, each once. With definitions put in, most parts recur."""
    found: dict[Node, None] = {}
    pending = list(reversed(nodes))
    while pending:
        if (node := pending.pop()) not in found:
            found[node] = None
            pending += reversed(node.children)
    return list(found)


def array_symbols(*nodes: Node) -> Iterator[ArraySymbol]:
    """Each array that is named in the nodes, a bound one too."""
    return iter({x: None for node in nodes for x in _array_symbols(node)})


@lru_cache(maxsize=1 << 14)
def _array_symbols(node: Node) -> tuple[ArraySymbol, ...]:
    return (node,) if isinstance(node, ArraySymbol) else tuple(array_symbols(*node.children))


@lru_cache(maxsize=1 << 14)
def letters_of(node: Node) -> frozenset[str]:
    """The names of the free symbols, families and arrays."""
    match node:
        case Named():
            return letters_of(node.body)
        case ArrayOp("gradient" | "integral", (body, ArraySymbol() as bound, *rest)):
            inside = letters_of(body) - ({bound.name} if not bound.indices else set())
            return inside.union(bound.free, *map(letters_of, rest))
        case Binder():
            inside = frozenset[str]().union(*map(letters_of, node.scoped)) - {node.var.name}
            return inside.union(*map(letters_of, node.outer))
    own = frozenset([node.name]) if isinstance(node, ArraySymbol | Indexed) else node.free
    return own.union(*map(letters_of, node.children)) if node.children else own


def put(node: N, array: ArraySymbol, value: Term) -> N:
    """The node with a value in place of an array that has no indices. Nothing is captured."""
    if array.name not in letters_of(node):
        return node
    if node == array:
        return value  # type: ignore[return-value]
    if isinstance(node, Binder) and node.var.name in value.free:
        raise ValueError(f"{node.var} would be captured")
    if isinstance(node, ArrayOp) and node.op in BINDING:
        body, bound, *rest = node.args
        assert isinstance(bound, ArraySymbol)
        if bound != array:
            if bound.name in letters_of(value):
                renamed = unused(bound, body, value)
                body, bound = put(body, bound, renamed), renamed
            body = put(body, array, value)
        return node.with_children([body, bound, *[put(x, array, value) for x in rest]])
    return node.with_children([put(child, array, value) for child in node.children])


def unused(array: ArraySymbol, *nodes: Node) -> ArraySymbol:
    """An array of the same shape, with as many primes as keep its name out of the nodes."""
    taken = {x.name for x in array_symbols(array, *nodes)}.union(*map(letters_of, nodes))
    name = array.name
    while name in taken:
        name += "′"
    return replace(array, name=name, indices=())
