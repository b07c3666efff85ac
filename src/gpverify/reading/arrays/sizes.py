"""Finds the dimensions that nobody stated, by unifying those that must be equal."""

from collections.abc import Mapping
from itertools import count
from typing import cast

from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import (
    Shape,
    shape,
)
from gpverify.syntax.terms import ONE, Node, Symbol, Term
from gpverify.syntax.traversal import N

_FREE = "?"


class Misfit(Exception):
    """Shapes do not fit in `part`. `sizes` are the two dimensions, if both are stated."""

    def __init__(self, reason: str, part: Node, sizes: Shape | None = None) -> None:
        super().__init__(reason)
        self.reason, self.part, self.sizes = reason, part, sizes


class Sizes:
    """With `lenient`, stated dimensions that differ are left so, and the term is undefined."""

    def __init__(self, lenient: bool) -> None:
        self._lenient = lenient
        self.bound: dict[str, Term] = {}  # what each free dimension has been found to be
        self._serial = count(1)

    def _free(self) -> Term:
        return Symbol(f"{_FREE}{next(self._serial)}")

    def resolved(self, node: N, names: Mapping[str, Term] | None = None) -> N:
        """With what is known of the free dimensions put in, and these `names` for the others."""
        if isinstance(node, t.Number | Symbol) and not names:
            found = self.bound.get(node.name) if isinstance(node, Symbol) else None
            return cast(N, node if found is None else self.resolved(found))
        values, done = {**(names or {}), **self.bound}, dict[Node, Node]()

        def within(part: Node) -> Node:
            if part.free.isdisjoint(values):
                return part
            if part not in done:
                is_size = isinstance(part, Symbol)
                done[part] = (
                    within(values[str(part)])
                    if is_size
                    else part.with_children(map(within, part.children))
                )
            return done[part]

        return cast(N, within(node))

    def unbound(self, *nodes: Node) -> list[str]:
        sizes = (self.resolved(Symbol(n)) for x in nodes for n in x.free if n[0] == _FREE)
        names = {name for size in sizes for name in size.free if name[0] == _FREE}
        return sorted(names, key=lambda name: int(name[1:]))

    def _unify(self, one: Term, other: Term, part: Node) -> None:
        one, other = self.resolved(one), self.resolved(other)
        if one == other or (one.children and _summands(one) == _summands(other)):
            return
        for a, b in ((one, other), (other, one)):
            if isinstance(a, Symbol) and a.name[0] == _FREE and b != ONE and a.name not in b.free:
                self.bound[a.name] = b
                return
        is_stated = not self.unbound(one, other)
        is_alike = isinstance(one, t.Apply) and isinstance(other, t.Apply) and one.op == other.op
        if not is_stated and is_alike and len(one.children) == len(other.children):
            for x, y in zip(one.children, other.children, strict=True):
                self._unify(t.as_term(x), t.as_term(y), part)
            return
        if not self._lenient:
            raise Misfit("the shapes do not fit", part, (one, other) if is_stated else None)

    def _alike(self, one: Term, other: Term, part: Node) -> None:
        for a, b in zip(shape(one), shape(other), strict=True):
            self._unify(a, b, part)

    def square(self, term: Term, part: Node | None = None) -> Term:
        self._unify(*shape(term), part or term)
        return term


def _summands(size: Term) -> list[str]:
    return sorted(map(str, size.args if isinstance(size, t.Apply) and size.op == "add" else [size]))
