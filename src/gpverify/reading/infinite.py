"""Reads a function at infinity, such as `Φ(∞)` or `e^{-λ·∞}`, as its limit there."""

from typing import cast

from gpverify.syntax.rewriting import fresh
from gpverify.syntax.terms import OO, Apply, Binder, Limit, Named, Node, Term

_ARITHMETIC = ("add", "mul", "neg", "div")


def with_limits(term: Term) -> Term:
    """Each smallest call with `∞` in its argument becomes a limit, so `∞ − ∞` stays undefined."""
    if isinstance(term, Named) and any(map(_is_unbounded, term.args)):
        return _limit(term.body) if _replaced(term.body, term) != term.body else term
    if not isinstance(term, Apply):
        return term
    inner = term.with_children(map(with_limits, term.args))
    is_call = inner.op not in _ARITHMETIC and any(map(_is_unbounded, inner.args))
    return _limit(inner) if is_call else inner


def _is_unbounded(term: Term) -> bool:
    is_arithmetic = isinstance(term, Apply) and term.op in _ARITHMETIC
    return term == OO or (is_arithmetic and any(map(_is_unbounded, cast(Apply, term).args)))


def _limit(term: Term) -> Term:
    variable = fresh("t", term.free)
    return Limit(variable, cast(Term, _replaced(term, variable)), OO)


def _replaced(node: Node, value: Term) -> Node:
    """With `value` for `∞`, except within integrals, sums and limits, where it is a bound."""
    if node == OO or isinstance(node, Binder):
        return value if node == OO else node
    return node.with_children(_replaced(child, value) for child in node.children)
