"""Statements about vectors and matrices: their dimensions, and which arrays are random."""

from collections.abc import Set
from functools import lru_cache
from math import inf

from gpverify.claims.statements import Goal, Statement
from gpverify.syntax.arrays.nodes import ArrayOp, has_arrays, letters_of
from gpverify.syntax.queries import quantified_conjuncts
from gpverify.syntax.terms import (
    Apply,
    ArraySymbol,
    Condition,
    Indexed,
    IsInteger,
    IsRandom,
    Moment,
    Named,
    Node,
    Number,
    Sum,
    Symbol,
    Term,
)


def is_about_arrays(statement: Statement) -> bool:
    return any(map(has_arrays, (*statement.formulas(), *statement.hypotheses)))


def dimensions(*nodes: Node) -> list[Term]:
    """The dimensions that are written in the nodes, but for plain numbers."""
    found = (size for node in nodes for size in _dimensions(node))
    return [size for size in dict.fromkeys(found) if not isinstance(size, Number)]


@lru_cache(maxsize=1 << 14)
def _dimensions(node: Node) -> tuple[Term, ...]:
    match node:
        case ArraySymbol(_, rows, columns):
            return rows, columns
        case ArrayOp("identity" | "ones" | "zeros", sizes):
            return sizes
        case ArrayOp("unit", (_, size)):
            return (size,)
    return tuple(dimensions(*filter(has_arrays, node.children)))


def with_dimensions(goal: Goal) -> Goal:
    """The goal with the hypotheses that each dimension is a positive integer."""
    added: list[Condition] = []
    for size in dimensions(*goal.hypotheses, goal.conclusion):
        added += [*(IsInteger(Symbol(name)) for name in sorted(size.free)), size >= 1]
    return Goal(tuple(dict.fromkeys((*goal.hypotheses, *added))), goal.conclusion)


def degree(term: Node, names: Set[str]) -> float:
    """Of a polynomial in these letters, which moments are free of. Else it is infinite."""
    match term:
        case _ if isinstance(term, Moment) or names.isdisjoint(letters_of(term)):
            return 0
        case Symbol() | Indexed() | ArraySymbol():
            return 1
        case Apply("add" | "neg", parts) | ArrayOp("transpose" | "trace" | "blocks", parts):
            return max(degree(part, names) for part in parts)
        case Apply("mul", parts):
            return sum(degree(part, names) for part in parts)
        case Apply("div", (top, bottom)) if not degree(bottom, names):
            return degree(top, names)
        case Apply("pow", (ArrayOp("norm", (inside,)), Number(2))):
            return 2 * degree(inside, names)
        case Apply("pow", (base, Number(value))) if value.denominator == 1 and value > 0:
            return int(value) * degree(base, names)
        case Sum(body=inside) | Named(body=inside) | ArrayOp("entry", (inside, *_)):
            return degree(inside, names)
    return inf


def random_names(goal: Goal) -> frozenset[str]:
    """The names of the arrays, symbols and families that the hypotheses call random."""
    parts = (part for _, part in quantified_conjuncts(*goal.hypotheses))
    subjects = (part.subject for part in parts if isinstance(part, IsRandom))
    return frozenset(getattr(subject, "name", "") for subject in subjects)
