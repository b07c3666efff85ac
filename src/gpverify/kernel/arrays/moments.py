"""Means and covariances of random arrays, each of which is its mean plus a centred part."""

from collections.abc import Callable

from gpverify.kernel.arrays.algebra import Algebra
from gpverify.kernel.arrays.words import Letter, Poly, Word, flipped, product
from gpverify.kernel.errors import Rejected
from gpverify.syntax import terms as t
from gpverify.syntax.terms import ONE, TRUE, ArraySymbol, Moment, Term

_TOO_HIGH = "only a mean of degree at most 2 in plain random vectors is derived"


class Moments:
    def __init__(
        self,
        algebra: Algebra,
        random: frozenset[str],
        are_independent: Callable[[Term, Term], bool],
    ) -> None:
        self._algebra, self._random, self._are_independent = algebra, random, are_independent
        self._arrays: dict[Letter, ArraySymbol] = {}

    def varying(self, array: ArraySymbol) -> Poly:
        mean = self._algebra.letter(Moment("E", (array,), (), TRUE), "moment")
        centred = self._algebra.letter(array - mean.term, "centred")
        self._arrays[centred] = array
        return product((mean,)) + product((centred,))

    def is_random(self, node: t.Node) -> bool:
        """Whether a term may vary by chance, one with names for traces in it included."""
        if isinstance(node, t.Term) and node in self._algebra.named:
            return any(self.is_random(letter.term) for letter in self._algebra.named[node])
        if isinstance(node, t.Symbol | t.Indexed) and node.name.startswith("⟨"):
            return self.is_random(self._algebra.scalars.names.meaning(node.name))
        if isinstance(node, ArraySymbol):
            return node.name in self._random
        return not isinstance(node, Moment) and any(map(self.is_random, node.children))

    def mean(self, poly: Poly) -> Poly:
        scalars, total = self._algebra.scalars, poly.like([])
        for word, value in self._algebra.settled(poly).terms.items():
            monomials, over = scalars.expanded(value)
            if self.is_random(scalars.term(over)):
                raise Rejected(_TOO_HIGH)
            for number, powers in monomials:
                fixed, traces = over * number, list[Word]()
                for unknown, power in powers:
                    if not self.is_random(unknown):
                        fixed *= scalars.power(scalars.of(unknown), t.as_term(power))
                    elif unknown in self._algebra.named:
                        traces += [self._algebra.named[unknown]] * power
                    else:
                        raise Rejected(_TOO_HIGH)
                total += self._of_product(traces, word, poly).scaled(fixed)
        return total

    def _of_product(self, traces: list[Word], word: Word, like: Poly) -> Poly:
        """The mean of some traces times a word."""
        letters = [x for part in (*traces, word) for x in part if self.is_random(x.term)]
        if any(x.kind != "centred" for x in letters) or len(letters) > 2:
            raise Rejected(_TOO_HIGH)
        whole = product(word, like.rows)
        if len(letters) < 2:
            return like.like([]) if letters else whole
        if any((x.flipped if x.is_flipped else x).columns != ONE for x in letters):
            raise Rejected("only columns have a covariance matrix")
        if len(traces) == 1 and sum(x.kind == "centred" for x in traces[0]) == 2:
            first, *middle, last = traces[0]  # zᵀ M w
            inside = product(tuple(middle), first.columns) * self._covariance(last, first.flipped)
            return whole.scaled(self._algebra.number(inside))
        if not traces:  # L z wᵀ R
            k = word.index(letters[0])
            inside = self._covariance(word[k], word[k + 1].flipped)
            return product(word[:k], like.rows) * inside * product(word[k + 2 :], like.columns)
        other = self._ending_in_vector(traces[0])
        if len(traces) == 2:
            return whole.scaled(
                self._algebra.number(self._beside(self._ending_in_vector(traces[1]), other))
            )
        if letters[1].is_flipped:
            return self._beside(flipped(word), other).transposed
        return self._beside(word, other)

    def _ending_in_vector(self, word: Word) -> Word:
        return word if word[-1].kind == "centred" else flipped(word)

    def _beside(self, word: Word, trace: Word) -> Poly:
        """The mean of `L z R` times the number `b w`, which is `L Cov(z, w) bᵀ R`."""
        k = next(k for k, x in enumerate(word) if x.kind == "centred")
        inside = self._covariance(word[k], trace[-1]) * product(flipped(trace[:-1]), ONE)
        return product(word[:k], inside.rows) * inside * product(word[k + 1 :], ONE)

    def _covariance(self, one: Letter, other: Letter) -> Poly:
        if one not in self._arrays or other not in self._arrays:
            raise Rejected(_TOO_HIGH)
        if one.rank > other.rank:
            return self._covariance(other, one).transposed
        pair = self._arrays[one], self._arrays[other]
        if one is not other and self._are_independent(*pair):
            return Poly(one.rows, other.rows, {})
        letter = self._algebra.letter(Moment("Cov", pair, (), TRUE), "moment", (), one is other)
        self._algebra.semidefinite.update([letter] if one is other else [])
        return product((letter,))

    def covariance(self, one: Poly, other: Poly) -> Poly:
        if not one.columns == other.columns == ONE:
            raise Rejected("only columns have a covariance matrix")
        return self.mean(one * other.transposed) - self.mean(one) * self.mean(other).transposed
