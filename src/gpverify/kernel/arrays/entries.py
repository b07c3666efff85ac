"""The trace of a product, written out as sums over the entries of its factors."""

from itertools import count

from gpverify.kernel.arrays.algebra import Algebra
from gpverify.kernel.arrays.words import Letter, Poly, Word, identity
from gpverify.syntax import terms as t
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import ONE, TRUE, Term


class Entries:
    def __init__(self, algebra: Algebra) -> None:
        self._scalars, self._indices = algebra.scalars, count(1)

    def trace(self, word: Word) -> Term:
        index, size = self._index(word[0].rows), word[0].rows
        return _summed(index, self._of_word(word, index, index), size)

    def cells(self, letter: Letter) -> list[list[Poly]]:
        """The entries of a small matrix."""
        rows, columns = (
            [*map(t.as_term, range(1, int(str(n)) + 1))] for n in (letter.rows, letter.columns)
        )
        numbers = [[self._scalars.of(self._of_letter(letter, i, j)) for j in columns] for i in rows]
        return [[identity(ONE).scaled(x) for x in row] for row in numbers]

    def _index(self, size: Term) -> Term:
        return ONE if size == ONE else t.Symbol(f"‹k{next(self._indices)}›")

    def _of_poly(self, poly: Poly, i: Term, j: Term) -> Term:
        terms = poly.terms.items()
        return add_all(self._scalars.term(c) * self._of_word(word, i, j) for word, c in terms)

    def _of_word(self, word: Word, i: Term, j: Term) -> Term:
        if not word:
            return ONE if i == j else t.Indicator(i.eq(j))
        first, last = word[0], word[-1]
        if first.kind == "unit" and first.is_flipped:
            return self._of_word(word[1:], first.flipped.term.children[0], j)  # type: ignore[arg-type]
        if last.kind == "unit" and not last.is_flipped:
            return self._of_word(word[:-1], i, last.term.children[0])  # type: ignore[arg-type]
        if first.kind == "diag":
            return self._of_poly(first.parts[0], i, ONE) * self._of_word(word[1:], i, j)
        if last.kind == "diag":
            return self._of_word(word[:-1], i, j) * self._of_poly(last.parts[0], j, ONE)
        if len(word) == 1:
            return self._of_letter(first, i, j)
        k = self._index(first.columns)
        body = multiply_all([self._of_word(word[:1], i, k), self._of_word(word[1:], k, j)])
        return _summed(k, body, first.columns)

    def _of_letter(self, letter: Letter, i: Term, j: Term) -> Term:
        if letter.is_flipped:
            return self._of_letter(letter.flipped, j, i)
        if letter.kind == "ones":
            return ONE
        if letter.kind == "hadamard":
            return multiply_all(self._of_poly(part, i, j) for part in letter.parts)
        entry = self._scalars.unknown(letter.term, i, j)
        is_symmetric = letter.flipped is letter and i != j
        return (entry + self._scalars.unknown(letter.term, j, i)) / 2 if is_symmetric else entry


def is_small(array: t.ArraySymbol) -> bool:
    """Whether its dimensions are numbers, small enough for it to be written out."""
    return all(isinstance(n, t.Number) and n.value <= 3 for n in (array.rows, array.columns))


def _summed(index: Term, body: Term, size: Term) -> Term:
    return t.Sum(index, body, TRUE, ONE, size) if isinstance(index, t.Symbol) else body
