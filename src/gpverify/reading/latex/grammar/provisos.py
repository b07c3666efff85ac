"""Notation that has its usual meaning only under a condition, such as `d/dσ²` for σ > 0.

The term covers both cases, so it is right on any domain. The condition is offered as the domain of
symbols that have none, and the other case is dropped only where the hypotheses exclude it.
"""

from collections.abc import Callable, Sequence
from typing import cast

from gpverify.reading.latex.grammar.parse_state import ParseState
from gpverify.syntax.terms import (
    Binder,
    Condition,
    IsInteger,
    Iterated,
    Node,
    Not,
    Piecewise,
    Term,
)


def either(condition: Condition, usual: Term, otherwise: Term) -> Term:
    """`usual` where the condition holds, else `otherwise`."""
    return Piecewise((usual, otherwise), (condition, Not(condition)))


def provided(p: ParseState, condition: Condition, usual: Term, otherwise: Term) -> Term:
    """Like `either`, for a condition that an author who states no domain takes for granted."""
    p.require(condition)
    return either(condition, usual, otherwise)


def by_sign(p: ParseState, factors: Sequence[Term], positive: Term, negative: Term) -> Term:
    """A term that depends on the sign of a product, and is undefined where that is 0."""
    product, *others = factors
    for factor in others:
        product *= factor
    for factor in factors:
        p.require(factor > 0)
    return either(product > 0, positive, Piecewise((negative,), (product < 0,)))


def settled(
    term: Term,
    known: Sequence[Condition],
    follows: Callable[[Condition, Sequence[Condition]], bool],
) -> Term:
    """The term, with the usual form of each `either` whose condition `follows`."""

    def visit(node: Node, known: Sequence[Condition]) -> Node:
        match node:
            case Piecewise((usual, _), (condition, Not(denied))) if denied == condition:
                if follows(condition, known):
                    return visit(usual, known)
            case Binder(var):
                inner = [c for c in known if var.name not in c.free]
                inner += [IsInteger(var)] if isinstance(node, Iterated) else []
                scoped = [visit(part, inner) for part in node.scoped]
                return node.with_children([var, *scoped, *[visit(x, known) for x in node.outer]])
        return (
            node.with_children([visit(x, known) for x in node.children]) if node.children else node
        )

    has_cases = any(isinstance(node, Piecewise) for node in term.walk())
    return cast(Term, visit(term, known)) if has_cases else term
