"""The algebra of one proof: its letters, the relations between them, and traces as numbers."""

from collections.abc import Callable, Hashable
from itertools import pairwise

from gpverify.kernel.arrays.scalars import NIL, UNIT, Coefficient, Scalars
from gpverify.kernel.arrays.words import (
    Kind,
    Letter,
    MakeSimplifier,
    Poly,
    Word,
    _known,
    combination,
    flipped,
    identity,
    order,
    product,
)
from gpverify.kernel.errors import Rejected
from gpverify.kernel.unknowns import blanked
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import blocks, op, shape, transposed
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import ONE, Term


class Algebra:
    """`written_out` may give the trace of a word as a sum, and is asked before a name is made."""

    def __init__(
        self,
        scalars: Scalars,
        simplifier: MakeSimplifier,
        written_out: Callable[[Word], Coefficient | None],
    ) -> None:
        self.scalars, self._written_out = scalars, written_out
        self._simplifier = simplifier(scalars.reciprocal)
        self.relations = 0
        self.semidefinite: set[Letter] = set()
        self.named: dict[Term, Word] = {}  # the word whose trace an unknown number is
        self.partitions: dict[Letter, tuple[Letter, ...]] = {}
        self._letters: dict[Hashable, Letter] = {}
        self._traces: dict[Word, Coefficient | None] = {}

    def dimension(self, size: Term) -> Term:
        is_plain = isinstance(size, t.Symbol) or size == ONE
        return size if is_plain else self.scalars.term(self.scalars.of(size))

    def letter(
        self, term: Term, kind: Kind, parts: tuple[Poly, ...] = (), symmetric: bool = False
    ) -> Letter:
        if term not in self._letters:
            rows, columns = map(self.dimension, shape(term))
            rank = f"{int(kind == 'inverse')}{blanked(term, [])}"[:80] + f"|{len(self._letters):04}"
            new = self._letters[term] = Letter(term, rows, columns, kind, rank, parts)
            new.flipped = new
            if not (symmetric and rows == columns):
                new.flipped = Letter(transposed(term), columns, rows, kind, rank + "T", parts, True)
                new.flipped.flipped = new
        return self._letters[term]

    def term(self, poly: Poly) -> Term:
        if not poly.terms:
            return op("zeros", poly.rows, poly.columns)
        summands = []
        for word in sorted(poly.terms, key=order):
            factors = [x.term for x in word] or [op("identity", poly.rows)] * (poly.rows != ONE)
            value = poly.terms[word]
            summands.append(multiply_all([self.scalars.term(value)] * (value != UNIT) + factors))
        return add_all(summands)

    def relate(self, left: Poly, right: Poly) -> None:
        """Record an equation that holds, and its transpose."""
        if (gap := left - right).terms:
            self.relations += 1
            self._simplifier.add(_known(gap))
            self._simplifier.add(_known(gap.transposed))

    def forget_traces(self) -> None:
        """Traces are worked out again, with the relations that have been found since."""
        self._traces.clear()

    def reduced(self, poly: Poly) -> Poly:
        self.scalars.context.spend(1 + len(poly.terms) // 4)
        multiples = self._simplifier.multiples(poly) if self.relations else []
        return poly - combination(multiples).poly if multiples else poly

    def settled(self, poly: Poly) -> Poly:
        """The normal form, in which each run of letters that is 1 × 1 has become a number."""
        poly, pairs = self.reduced(poly), list[tuple[Word, Coefficient]]()
        for word, value in poly.terms.items():
            new = self._merged(word) or self._with_number(word, poly.rows)
            terms = self.settled(new).terms if new else {word: UNIT}
            pairs += [(w, c * value) for w, c in terms.items()]
        return poly.like(pairs)

    def _with_number(self, word: Word, rows: Term) -> Poly | None:
        start = next((k for k, x in enumerate(word) if x.rows == ONE), len(word))
        end = next((k + 1 for k in range(start, len(word)) if word[k].columns == ONE), None)
        if end is None:
            return None
        return product(word[:start] + word[end:], rows).scaled(self._trace(word[start:end]))

    def number(self, poly: Poly) -> Coefficient:
        """The trace, which for a 1 × 1 matrix is its entry."""
        if poly.rows != poly.columns:
            raise Rejected("a matrix that may not be square has no trace")
        size = self.scalars.of(poly.rows)
        terms = self.settled(poly).terms.items()
        return sum((c * (self._trace(word) if word else size) for word, c in terms), NIL)

    def _trace(self, word: Word) -> Coefficient:
        turns = [word[k:] + word[:k] for k in range(len(word))]
        if word[0].rows == ONE:
            turns = [word]
        elif narrow := [turn for turn in turns if turn[0].rows == ONE]:
            return self.number(product(narrow[0]))
        turns += [*map(flipped, turns)]
        least = min(turns, key=order)
        if least in self._traces:
            found = self._traces[least]
            return self._unknown(least) if found is None else found
        self._traces[least] = None  # a way back to this word meets its name
        try:
            found = self._traces[least] = self._worked_out(least, turns)
        except Rejected:
            del self._traces[least]
            raise
        return found

    def _worked_out(self, least: Word, turns: list[Word]) -> Coefficient:
        for turn in dict.fromkeys(turns):
            poly = self.reduced(self._merged(turn) or product(turn))
            if poly.terms != {turn: UNIT}:
                found = self.number(poly)
                if least not in self.named.values():
                    return found
                if gap := found + -self._unknown(least):
                    self.scalars.learn(self.scalars.term(gap).eq(0))
        if len(least) == 1 and least[0].kind == "kronecker" and is_square(*least[0].parts):
            return self.number(least[0].parts[0]) * self.number(least[0].parts[1])
        found = self._written_out(least)
        return self._unknown(least) if found is None else found

    def _unknown(self, word: Word) -> Coefficient:
        whole = multiply_all(letter.term for letter in word)
        name = self.scalars.unknown(whole if word[0].rows == ONE else op("trace", whole))
        self.named[name] = word
        half, middle = word[: len(word) // 2], word[len(word) // 2]
        if flipped(half) == word[len(word) - len(half) :] and (
            len(word) % 2 == 0 or middle in self.semidefinite
        ):
            self.scalars.learn(name >= 0)
        return self.scalars.of(name)

    def ones(self, size: Term) -> Poly:
        if size == ONE:
            return identity(ONE)
        is_new = op("ones", size, ONE) not in self._letters
        column = product((self.letter(op("ones", size, ONE), "ones"),))
        if is_new:
            self.relate(column.transposed * column, identity(ONE).scaled(self.scalars.of(size)))
        return column

    def embeddings(self, sizes: list[Term]) -> list[Poly]:
        """The matrices E that put each block in its place: EᵢᵀEⱼ is I or 0, and Σ EᵢEᵢᵀ = I."""
        if len(sizes) == 1:
            return [identity(sizes[0])]
        letters = tuple(
            self.letter(
                blocks(
                    [
                        [op("identity", n) if j == k else op("zeros", m, n)]
                        for j, m in enumerate(sizes)
                    ]
                ),
                "block",
            )
            for k, n in enumerate(sizes)
        )
        found = [product((letter,)) for letter in letters]
        if letters[0] not in self.partitions:
            self.partitions |= dict.fromkeys(letters, letters)
            for a in found:
                for b in found:
                    inner = a.transposed * b
                    self.relate(inner, identity(a.columns) if a is b else inner.like([]))
            outer = [e * e.transposed for e in found]
            self.relate(sum(outer[1:], outer[0]), identity(found[0].rows))
        return found

    def joined(self, grid: list[list[Poly]]) -> Poly:
        above = self.embeddings([row[0].rows for row in grid])
        beside = self.embeddings([part.columns for part in grid[0]])
        parts = [
            e * part * f.transposed
            for e, row in zip(above, grid, strict=True)
            for f, part in zip(beside, row, strict=True)
        ]
        return sum(parts[1:], parts[0])

    def kronecker(self, one: Poly, other: Poly) -> Poly:
        rows, columns = (
            self.dimension(one.rows * other.rows),
            self.dimension(one.columns * other.columns),
        )
        total = Poly(rows, columns, {})
        for u, c in self.settled(one).terms.items():
            for w, d in self.settled(other).terms.items():
                a, b = product(u, one.rows), product(w, other.rows)
                total += self._kronecker(a, b, rows).scaled(c * d)
        return total

    def _kronecker(self, a: Poly, b: Poly, rows: Term) -> Poly:
        if a.constant and b.constant:
            return identity(rows)
        if ONE == a.rows == a.columns or ONE == b.rows == b.columns:
            return b if ONE == a.rows == a.columns else a
        term, turned = (
            op("kronecker", *map(self.term, x)) for x in ((a, b), (a.transposed, b.transposed))
        )
        if term not in self._letters and turned in self._letters:
            return product((self._letters[turned].flipped,))
        return product((self.letter(term, "kronecker", (a, b), symmetric=term == turned),))

    def vec(self, poly: Poly) -> Poly:
        if ONE in (poly.rows, poly.columns):
            return poly if poly.columns == ONE else poly.transposed
        total = Poly(self.dimension(poly.rows * poly.columns), ONE, {})
        for word, value in self.settled(poly).terms.items():
            inside = product(word, poly.rows)
            if cut := next(
                (k for k, x in enumerate(word) if x.rows == ONE), None
            ):  # vec(uvᵀ) = v ⊗ u
                total += self.kronecker(product(flipped(word[cut:])), product(word[:cut])).scaled(
                    value
                )
                continue
            total += product((self.letter(op("vec", self.term(inside)), "vec", (inside,)),)).scaled(
                value
            )
        return total

    def _merged(self, word: Word) -> Poly | None:
        """The word with the first two neighbours joined for which ⊗ or vec has a rule."""
        for k, (a, b) in enumerate(pairwise(word)):
            if a.kind in ("kronecker", "vec") and (pair := self._pair(a, b)):
                return product(word[:k], pair.rows) * pair * product(word[k + 2 :], pair.columns)
        return None

    def _pair(self, a: Letter, b: Letter) -> Poly | None:
        match a.kind, b.kind:
            case "kronecker", "kronecker":
                (p, q), (r, s) = factors(a), factors(b)
                fits = (p.columns, q.columns) == (r.rows, s.rows)
                return self.kronecker(p * r, q * s) if fits else None
            case "kronecker", "vec" if not b.is_flipped:
                (p, q), x = factors(a), b.parts[0]
                fits = (q.columns, p.columns) == (x.rows, x.columns)
                return self.vec(q * x * p.transposed) if fits else None
            case "vec", "kronecker" if a.is_flipped:
                return (found := self._pair(b.flipped, a.flipped)) and found.transposed
            case "vec", "vec" if a.is_flipped and not b.is_flipped:
                x, y = a.parts[0], b.parts[0]
                if (x.rows, x.columns) == (y.rows, y.columns):
                    return identity(ONE).scaled(self.number(x.transposed * y))
        return None


def factors(letter: Letter) -> list[Poly]:
    """The two sides of a ⊗ or a ⊙."""
    return [part.transposed if letter.is_flipped else part for part in letter.parts]


def is_square(*polys: Poly) -> bool:
    return all(poly.rows == poly.columns for poly in polys)
