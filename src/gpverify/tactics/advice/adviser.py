"""The adviser that every proof is given."""

from collections.abc import Sequence

from gpverify.kernel.advice import Adviser
from gpverify.kernel.algebra.polynomials import structure
from gpverify.kernel.binders import height
from gpverify.kernel.theorem import Context
from gpverify.syntax.terms import Apply, Indexed, IsInteger, Sum, Term
from gpverify.tactics.advice import factoring, side_conditions


class Heuristics(Adviser[Context]):
    factors = staticmethod(factoring.irreducible_factors)
    quotient = staticmethod(factoring.quotient)
    is_hopeless = staticmethod(side_conditions.is_hopeless)
    relevant = staticmethod(side_conditions.relevant)
    indices = staticmethod(side_conditions.indices_in_use)

    def pivots(self, context: Context, lhs: Term, atoms: Sequence[Term]) -> list[Term]:
        """Sums go first: s = Σ y[i] is solved for the sum. Then a symbol, best the left side."""

        def rank(atom: Term) -> tuple[int, ...]:
            whole = context.has_fact(IsInteger(atom))
            return -height(atom), isinstance(atom, Apply), atom != lhs, whole

        return sorted(atoms, key=rank)

    def swaps(self, outer: Sum, inner: Sum) -> bool:
        """Sums nest in the order of the subscripts, as in Σᵢ Σⱼ a[i, j], or else of their ends."""
        pair = outer.var.free | inner.var.free
        members = [m for m in inner.body.walk() if isinstance(m, Indexed) and pair <= m.free]
        leading = {next(i.free & pair for i in m.indices if i.free & pair) for m in members}
        if len(leading) == 1:
            return leading == {inner.var.free}
        return structure(inner.upper) < structure(outer.upper)
