"""Equations that follow from the hypotheses, and are easier to solve for one unknown at a time."""

from collections.abc import Collection, Sequence
from typing import cast

from gpverify.numeric.calculus.derivatives import closed_derivative
from gpverify.syntax.queries import signed_factors, signed_summands
from gpverify.syntax.substitution import add_all, substitute
from gpverify.syntax.terms import (
    ONE,
    ZERO,
    Compare,
    Condition,
    Derivative,
    Node,
    Number,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import replace_parts

_MOST_EQUATIONS = 4


def implied_equations(
    constraints: Sequence[Condition], nonzero: Collection[Term] = ()
) -> list[Condition]:
    """From `x + y = 3` and `x - y = 1`, `x = 3 - y` and `(3 - y) - y = 1`.

    Derivatives are written out. The `nonzero` symbols may be divided by.
    """
    stated = [c for c in constraints if isinstance(c, Compare) and c.op == "="]
    gaps = [replace_parts(c.lhs - c.rhs, _taken) for c in stated[:_MOST_EQUATIONS]]
    found: list[Condition] = []
    while len(gaps) > 1 and (pick := _isolated(gaps, nonzero)):
        position, symbol, value = pick
        found.append(symbol.eq(value))
        gaps = [
            substitute(gap, {symbol.name: value}) for n, gap in enumerate(gaps) if n != position
        ]
    written = {c.lhs - c.rhs for c in stated}
    rest = [gap.eq(0) for gap in gaps if gap not in written]
    return [*found, *rest] if rest else []


def _taken(node: Node) -> Node | None:
    """The slope alone. The summand that keeps it undefined where the function is stays behind."""
    closed = closed_derivative(node) if isinstance(node, Derivative) else None
    return None if closed is None else add_all(cast(tuple[Term, ...], closed.children[1:]))


def _isolated(gaps: Sequence[Term], nonzero: Collection[Term]) -> tuple[int, Symbol, Term] | None:
    """A gap in which a symbol stands once, times a number, and other gaps have it: its value."""
    for position, gap in enumerate(gaps):
        parts = [(part, -part if negated else part) for part, negated in signed_summands(gap)]
        for place, (part, signed) in enumerate(parts):
            factors = [(f, below) for f, below in signed_factors(part) if not _is_nonzero(f)]
            factors = [pair for pair in factors if pair[0] not in nonzero] or factors
            if (
                len(factors) != 1
                or factors[0][1]
                or not isinstance(symbol := factors[0][0], Symbol)
            ):
                continue
            rest = add_all([ZERO, *(other for n, (_, other) in enumerate(parts) if n != place)])
            if symbol.name not in rest.free and sum(symbol.name in g.free for g in gaps) > 1:
                return position, symbol, -rest / substitute(signed, {symbol.name: ONE})
    return None


def _is_nonzero(term: Term) -> bool:
    return isinstance(term, Number) and term.value != 0
