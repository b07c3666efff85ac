"""Calls a Python function of terms so that no binder inside it captures an argument's symbol."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from gpverify.syntax.substitution import fresh, rename_bound
from gpverify.syntax.terms import Binder, Node, Symbol, Term, TermLike, as_term

_CALLS = count()


def call_without_capture(function: Callable[..., TermLike], args: Sequence[Term]) -> Term:
    """`function(*args)`, in which `t ↦ ∫ t·x dx` at `x` is `∫ x·x′ dx′`.

    The function sees the arguments' symbols under aliases. A binder over an alias stays as it is,
    since the caller passed that variable to be bound.
    """
    call = next(_CALLS)
    aliases = {name: f"{name}#{call}" for arg in args for name in arg.free}
    result = as_term(function(*[_renamed(arg, aliases) for arg in args]))
    return as_term(_renamed(result, {alias: name for name, alias in aliases.items()}))


def _renamed(node: Node, names: Mapping[str, str]) -> Node:
    """The node with free and bound symbols renamed alike. Any other binder gets out of the way."""
    if isinstance(node, Symbol):
        return replace(node, name=names[node.name]) if node.name in names else node
    if isinstance(node, Binder):
        inside = frozenset[str]().union(*[part.free for part in node.scoped])
        if any(names.get(name) == node.var.name for name in inside):
            taken = inside.union(names.values())
            node = rename_bound(node, fresh(node.var.name.partition("#")[0], taken))
    return node.with_children([_renamed(child, names) for child in node.children])
