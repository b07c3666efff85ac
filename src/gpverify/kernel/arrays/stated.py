"""What the hypotheses say outright of single arrays, or of every member of a family."""

from collections.abc import Sequence
from dataclasses import replace

from gpverify.kernel.binders import is_endless
from gpverify.kernel.errors import Rejected
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, op, shape, transposed
from gpverify.syntax.queries import quantified_conjuncts
from gpverify.syntax.terms import ZERO, ArraySymbol, Compare, Condition, Term

_ANY = t.Symbol("∙")


class Stated:
    def __init__(self, hypotheses: Sequence[Condition], random: frozenset[str]) -> None:
        self.random = random
        self._facts: set[tuple[Term, str, Term]] = set()
        self._independent: set[frozenset[Term]] = set()
        self._shapes: dict[tuple[str, int], tuple[Term, Term]] = {}
        for quantifiers, part in quantified_conjuncts(*hypotheses):
            if isinstance(part, t.Independent) and not (quantifiers or part.given):
                self._independent |= {frozenset((a, b)) for a in part.left for b in part.right}
            elif isinstance(part, Compare) and all(map(is_endless, quantifiers)):
                bound = tuple(q.var for q in quantifiers)
                lhs, rhs = (_for_any(side, bound) for side in (part.lhs, part.rhs))
                if all(x.name not in lhs.free | rhs.free for x in bound):
                    self._facts.add((lhs, part.op, rhs))
                    self._facts.update([(rhs, part.op, lhs)] if part.op in ("=", "!=") else [])

    def _says(self, lhs: Term, signs: Sequence[str], rhs: Term, array: ArraySymbol) -> bool:
        forms = {(lhs, rhs), (_for_any(lhs, array.indices), _for_any(rhs, array.indices))}
        return any((a, sign, b) in self._facts for a, b in forms for sign in signs)

    def check_shape(self, array: ArraySymbol) -> None:
        if self._shapes.setdefault((array.name, len(array.indices)), shape(array)) != shape(array):
            raise Rejected(f"{array.name} has two shapes")

    def level(self, array: ArraySymbol) -> int | None:
        if self._says(op("definiteness", array), [">"], ZERO, array):
            return 1
        return 0 if self._says(op("definiteness", array), [">="], ZERO, array) else None

    def is_symmetric(self, array: ArraySymbol) -> bool:
        return self._says(array, ["="], transposed(array), array)

    def is_invertible(self, array: ArraySymbol) -> bool:
        has_full_rank = self.is_injective(array) or self.is_injective(transposed(array))
        is_regular = self._says(op("det", array), ["!=", ">", "<"], ZERO, array)
        return array.rows == array.columns and (has_full_rank or is_regular)

    def is_injective(self, term: Term) -> bool:
        """Whether a name, or its transpose, has full column rank."""
        array = term.args[0] if isinstance(term, ArrayOp) and term.op == "transpose" else term
        if not isinstance(array, ArraySymbol):
            return False
        columns, gram = shape(term)[1], t.Apply("mul", (transposed(term), term))
        if columns == t.ONE and self._says(array, ["!="], ZERO, array):
            return True
        return (
            self._says(op("rank", array), ["="], columns, array)
            or self._says(gram, ["="], op("identity", columns), array)
            or self._says(op("det", gram) if gram.sort.shape else gram, ["!=", ">"], ZERO, array)
        )

    def are_independent(self, one: Term, other: Term) -> bool:
        return frozenset((one, other)) in self._independent


def _for_any(term: Term, indices: Sequence[Term]) -> Term:
    """The term with dots for the indices of each member that has just these."""
    if isinstance(term, ArraySymbol):
        is_member = indices and term.indices == tuple(indices)
        return replace(term, indices=(_ANY,) * len(indices)) if is_member else term
    if not isinstance(term, t.Apply | ArrayOp):
        return term
    return term.with_children([_for_any(part, indices) for part in term.args])
