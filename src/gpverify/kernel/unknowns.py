"""Unknown numbers that stand for moments, traces and the like in a reduced goal."""

from collections.abc import Iterable
from dataclasses import replace

from gpverify.claims.chance import random_symbols
from gpverify.kernel.errors import Rejected
from gpverify.syntax.terms import ArraySymbol, Binder, Indexed, Node, RandomSymbol, Symbol, Term


class Unknowns:
    """Names a number for each term, and one family for the terms that differ only in indices."""

    def __init__(self) -> None:
        self._names: dict[Node, str] = {}

    def of(self, term: Term, bound: Iterable[str], *places: Term) -> Term:
        """The unknown for a term, or for its entry at `places`. Only indices may be `bound`."""
        indices: list[Term] = []
        pattern = blanked(term, indices)
        if not pattern.free.isdisjoint(bound) or any(random_symbols(*indices)):
            raise Rejected(f"no rule follows how {term} varies with an index")
        if pattern not in self._names:
            # The brackets keep it apart from the goal's own names, and from scripts in printing.
            name = f"⟨{pattern}⟩".replace("_", "").replace("^", "ˆ")
            while name in self._names.values():
                name += "′"
            self._names[pattern] = name
        name, indices = self._names[pattern], [*indices, *places]
        return Indexed(name, tuple(indices)) if indices else Symbol(name)

    def meaning(self, name: str) -> Node:
        return next(pattern for pattern, known in self._names.items() if known == name)


def blanked(node: Node, indices: list[Term]) -> Node:
    """The node with a dot for each index outside its binders, which is added to the list."""
    if isinstance(node, Binder):
        return node
    if isinstance(node, ArraySymbol | RandomSymbol | Indexed) and node.indices:
        indices.extend(node.indices)
        return replace(node, indices=(Symbol("∙"),) * len(node.indices))
    return node.with_children(blanked(child, indices) for child in node.children)
