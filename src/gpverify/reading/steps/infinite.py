"""Limits at infinity: a function there, such as `Φ(∞)` or `e^{-λ·∞}`, and a sequence's."""

from collections.abc import Callable
from typing import cast

from gpverify.reading.latex.grammar.binders.limits import as_sequence
from gpverify.syntax.substitution import fresh
from gpverify.syntax.terms import OO, Apply, Binder, Limit, Named, Node, Piecewise, Symbol, Term

_ARITHMETIC = ("add", "mul", "neg", "div")


def with_limits(term: Term) -> Term:
    """Each smallest call with `∞` in its argument becomes a limit, so `∞ − ∞` stays undefined."""
    if isinstance(term, Piecewise):
        return Piecewise(tuple(map(with_limits, term.values)), term.guards)
    if isinstance(term, Named) and max(map(_infinities, term.args), default=0) == 1:
        return _limit(term.body) if _replaced(term.body, term) != term.body else term
    if not isinstance(term, Apply):
        return term
    inner = term.with_children(map(with_limits, term.args))
    is_call = inner.op not in _ARITHMETIC and _infinities(*inner.args) == 1
    return _limit(inner) if is_call else inner


def along_integers(term: Term, is_integer: Callable[[Symbol], bool]) -> Term:
    """Each limit at `∞` in a variable that `is_integer` becomes the limit of a sequence."""

    def visit(node: Node) -> Node:
        node = node.with_children(map(visit, node.children)) if node.children else node
        if isinstance(node, Limit) and node.to in (OO, -OO) and is_integer(node.var):
            return Limit(node.var, as_sequence(node.body, node.var), node.to, node.side)
        return node

    return cast(Term, visit(term)) if any(isinstance(x, Limit) for x in term.walk()) else term


def _infinities(*terms: Term) -> int:
    """How often `∞` occurs in plain arithmetic. Two need not grow at one rate, so have no limit."""
    inner = [_infinities(*x.args) for x in terms if isinstance(x, Apply) and x.op in _ARITHMETIC]
    return terms.count(OO) + sum(inner)


def _limit(term: Term) -> Term:
    variable = fresh("t", term.free)
    return Limit(variable, cast(Term, _replaced(term, variable)), OO)


def _replaced(node: Node, value: Term) -> Node:
    """With `value` for `∞`, except within integrals, sums and limits, where it is a bound."""
    if node == OO or isinstance(node, Binder):
        return value if node == OO else node
    return node.with_children(_replaced(child, value) for child in node.children)
