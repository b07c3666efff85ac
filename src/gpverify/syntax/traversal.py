"""Visiting some parts of a term or condition, and rebuilding it with some changed.

These know nothing of capture. To put a term in for a symbol, use `substitution.substitute`.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar, cast

from gpverify.syntax.terms import Binder, Node

N = TypeVar("N", bound=Node)


def parts_through(node: Node, enters: Callable[[Node], bool]) -> Iterator[Node]:
    """As `Node.walk`, but it goes below only the nodes that `enters` allows."""
    yield node
    for child in node.children if enters(node) else ():
        yield from parts_through(child, enters)


def replace_parts(
    node: N,
    replacement: Callable[[Node], Node | None],
    enters: Callable[[Binder], bool] = lambda _: True,
) -> N:
    """The node with each outermost part replaced for which `replacement` gives one.

    A binder's own variable is never replaced, and nor is its scope unless `enters` allows it.
    """
    if (new := replacement(node)) is not None:
        return cast(N, new)
    kept = 0
    if isinstance(node, Binder):
        kept = 1 if enters(node) else 1 + len(node.scoped)
    parts = [replace_parts(child, replacement, enters) for child in node.children[kept:]]
    return node.with_children([*node.children[:kept], *parts])


def rebuild(node: N, change: Callable[[Node], Node]) -> N:
    """The node with `change` applied to every part, the innermost first."""
    return cast(N, change(node.with_children([rebuild(child, change) for child in node.children])))
