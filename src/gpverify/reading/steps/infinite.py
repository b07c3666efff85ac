"""Limits at infinity: a function there, such as `Φ(∞)` or `e^{-λ·∞}`, and a sequence's."""

from collections.abc import Callable

from gpverify.syntax.infinities import direction
from gpverify.syntax.sequences import as_sequence
from gpverify.syntax.substitution import fresh
from gpverify.syntax.terms import OO, Apply, Binder, Limit, Named, Node, Piecewise, Symbol, Term
from gpverify.syntax.traversal import rebuild, replace_parts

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

    def as_sequence_limit(node: Node) -> Node:
        if isinstance(node, Limit) and direction(node.to) and is_integer(node.var):
            return Limit(node.var, as_sequence(node.body, node.var), node.to, node.side)
        return node

    has_limit = any(isinstance(node, Limit) for node in term.walk())
    return rebuild(term, as_sequence_limit) if has_limit else term


def _infinities(*terms: Term) -> int:
    """How often `∞` occurs in plain arithmetic. Two need not grow at one rate, so have no limit."""
    inner = [_infinities(*x.args) for x in terms if isinstance(x, Apply) and x.op in _ARITHMETIC]
    return terms.count(OO) + sum(inner)


def _limit(term: Term) -> Term:
    variable = fresh("t", term.free)
    return Limit(variable, _replaced(term, variable), OO)


def _replaced(term: Term, value: Term) -> Term:
    """With `value` for `∞`, except within integrals, sums and limits, where it is a bound."""
    return replace_parts(
        term, lambda node: value if node == OO else node if isinstance(node, Binder) else None
    )
