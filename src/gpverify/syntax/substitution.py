"""Purely syntactic operations: substitution, renaming and the unfolding of notation."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import count
from typing import TypeVar, overload

from gpverify.syntax.operators import rgamma
from gpverify.syntax.queries import operands
from gpverify.syntax.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Condition,
    Named,
    Node,
    Number,
    Symbol,
    Term,
    UnknownCall,
)

N = TypeVar("N", bound=Node)


def add_all(terms: Iterable[Term]) -> Term:
    return _join("add", tuple(terms), ZERO)


def multiply_all(factors: Iterable[Term]) -> Term:
    return _join("mul", tuple(factors), ONE)


def _join(op: str, parts: tuple[Term, ...], unit: Term) -> Term:
    return Apply(op, parts) if len(parts) > 1 else parts[0] if parts else unit


def fresh(name: str, taken: Collection[str]) -> Symbol:
    """`name` with as few primes as keep it out of `taken`."""
    return Symbol(next(new for primes in count() if (new := name + "′" * primes) not in taken))


@overload
def substitute(node: Term, values: Mapping[str, Term]) -> Term: ...
@overload
def substitute(node: Condition, values: Mapping[str, Term]) -> Condition: ...
@overload
def substitute(node: Node, values: Mapping[str, Term]) -> Node: ...
def substitute(node: Node, values: Mapping[str, Term]) -> Node:
    """Replace free symbols all at once, renaming a bound variable that would capture one."""
    return _substituted(node, values, {})


def _substituted(node: Node, values: Mapping[str, Term], done: dict[int, Node]) -> Node:
    """`done` keeps each part's result, since a derivative holds the same parts many times."""
    if node.free.isdisjoint(values):
        return node
    if isinstance(node, Symbol):
        return values[node.name]
    if id(node) not in done:
        done[id(node)] = _rebuilt(node, values, done)
    return done[id(node)]


def _rebuilt(node: Node, values: Mapping[str, Term], done: dict[int, Node]) -> Node:
    match node:
        case Named(_, args, body):
            shown = frozenset[str]().union(*[arg.free for arg in args])
            if any(name in values for name in body.free - shown):
                return _substituted(body, values, done)  # the label would hide the change
        case Binder(var):
            used = frozenset[str]().union(*[part.free for part in node.scoped]) - {var.name}
            inner = {name: value for name, value in values.items() if name in used}
            incoming = frozenset[str]().union(*[value.free for value in inner.values()])
            if var.name in incoming:
                inner[var.name] = var = fresh(var.name, incoming | used)
            scoped = [substitute(part, inner) for part in node.scoped]
            outer = [_substituted(part, values, done) for part in node.outer]
            return node.with_children([var, *scoped, *outer])
    return node.with_children([_substituted(child, values, done) for child in node.children])


def rename_bound(node: N, var: Symbol) -> N:
    """The same binder over `var`, which must not be free in its scope."""
    assert isinstance(node, Binder)
    assert var == node.var or all(var.name not in part.free for part in node.scoped)
    scoped = [substitute(part, {node.var.name: var}) for part in node.scoped]
    return node.with_children([var, *scoped, *node.outer])


@overload
def unfold(node: Term) -> Term: ...
@overload
def unfold(node: Condition) -> Condition: ...
def unfold(node: Node) -> Node:
    """What the notation means: no `Named` or `UnknownCall`, and `rgamma` for a Γ that divides.

    A factorial counts as a Γ.
    """
    return _unfold(node)


@lru_cache(maxsize=1 << 14)
def _unfold(node: Node) -> Node:
    if isinstance(node, Named):
        return _unfold(node.body)
    if isinstance(node, UnknownCall):
        return Symbol(node.name)
    node = node.with_children([_unfold(child) for child in node.children])
    match node:
        case Apply("div", (numerator, denominator)):
            split = [(factor, _reciprocal_gamma(factor)) for factor in operands("mul", denominator)]
            reciprocals = [reciprocal for _, reciprocal in split if reciprocal is not None]
            rest = [factor for factor, reciprocal in split if reciprocal is None]
            if reciprocals:
                head = numerator / multiply_all(rest) if rest else numerator
                return multiply_all([head, *reciprocals])
        case Apply("pow", (base, exponent)) if (reciprocal := _reciprocal_gamma(base)) is not None:
            match exponent:
                case Number(value) if value < 0 and value.denominator == 1:
                    return reciprocal**-value
                case Apply("neg", (Number(value),)) if value > 0 and value.denominator == 1:
                    return reciprocal**value
    return node


def _reciprocal_gamma(factor: Term) -> Term | None:
    match factor:
        case Apply("gamma", (x,)):
            return rgamma(x)
        case Apply("factorial", (x,)):
            return rgamma(x + 1)
        case Apply("pow", (base, Number(value))) if value > 0 and value.denominator == 1:
            reciprocal = _reciprocal_gamma(base)
            return None if reciprocal is None else reciprocal**value
    return None
