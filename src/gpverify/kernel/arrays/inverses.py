"""Determinants and inverses of polynomials in matrices."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import permutations
from math import prod
from operator import mul

from gpverify.kernel.arrays.algebra import Algebra, factors, is_square
from gpverify.kernel.arrays.scalars import NIL, UNIT, Coefficient
from gpverify.kernel.arrays.words import Letter, Poly, Word, flipped, identity, order, product
from gpverify.kernel.errors import Rejected
from gpverify.syntax.arrays.nodes import op
from gpverify.syntax.operators import sqrt
from gpverify.syntax.terms import ONE

_MOST_FORMS, _MOST_WRITTEN_OUT = 40, 4
Grid = list[list[Poly]]


class Inverses:
    """`definiteness` is 1 for a matrix that is shown positive definite, and 0 for semidefinite."""

    def __init__(self, algebra: Algebra, definiteness: Callable[[Poly], int | None]) -> None:
        self._algebra, self._scalars, self._definiteness = algebra, algebra.scalars, definiteness
        self.regular: set[Letter] = set()  # known to be invertible
        self._inverses: dict[Poly, Poly] = {}
        self._determinants: dict[Poly, Coefficient] = {}
        self._unstated: list[Poly] = []  # invertible, but their determinants are not yet facts

    def is_invertible(self, poly: Poly) -> bool:
        poly = self._algebra.settled(poly)
        if not (is_square(poly) and poly.terms):
            return False
        if poly in self._inverses or self._is_plainly_invertible(poly) or self._definiteness(poly):
            return True
        value = self.determinant(poly)
        self.state_determinants()
        return self._scalars.reciprocal(value) is not None

    def _is_plainly_invertible(self, poly: Poly) -> bool:
        (word, value), *others = poly.terms.items()
        parts = _square_parts(word, poly.rows)
        is_known = all(
            p[0] in self.regular if len(p) == 1 else product(p) in self._inverses for p in parts
        )
        return not others and is_known and self._scalars.reciprocal(value) is not None

    def state_determinants(self) -> None:
        """Make it a fact of each invertible matrix that its determinant is not 0."""
        while self._unstated:
            self._scalars.divided(self.determinant(self._unstated.pop()))

    def know_determinant(self, poly: Poly, equal: Poly) -> None:
        gap = self.determinant(poly) + -self.determinant(equal)
        self._scalars.learn(self._scalars.term(gap).eq(0))

    def inverse(self, poly: Poly) -> Poly:
        """The inverse of a matrix that is known to have one."""
        poly = self._algebra.settled(poly)
        if not (is_square(poly) and poly.terms):
            raise Rejected("a matrix that is 0, or may not be square, has no inverse")
        if poly not in self._inverses:
            found = self._inverses[poly] = self._inverse(poly)
            self._inverses.setdefault(poly.transposed, found.transposed)
        return self._inverses[poly]

    def _inverse(self, poly: Poly) -> Poly:
        if len(poly.terms) == 1:
            ((word, value),) = poly.terms.items()
            parts = _square_parts(word, poly.rows)
            if value != UNIT or len(parts) != 1:
                inverses = [self.inverse(product(part)) for part in reversed(parts)]
                whole = reduce(mul, inverses, identity(poly.rows))
                return whole.scaled(self._scalars.divided(value))
            if len(word) == 1 and word[0].kind == "inverse":
                return factors(word[0])[0]
            if len(word) == 1 and word[0].kind == "kronecker" and is_square(*word[0].parts):
                return self._algebra.kronecker(*map(self.inverse, factors(word[0])))
            self.regular.update((word[0], word[0].flipped) if len(word) == 1 else ())
        if found := self._by_blocks(poly) or self._by_rank_one(poly):
            return found
        monic, scale = self._monic(poly)
        if scale != UNIT:
            return self.inverse(monic).scaled(self._scalars.divided(scale))
        symmetric = not self._algebra.settled(poly - poly.transposed).terms
        letter = self._algebra.letter(
            op("inverse", self._algebra.term(poly)), "inverse", (poly,), symmetric
        )
        found = product((letter,))
        self._algebra.relate(found * poly, identity(poly.rows))
        self._algebra.relate(poly * found, identity(poly.rows))
        self.regular.update((letter, letter.flipped))
        self._algebra.semidefinite.update([letter] if self._definiteness(poly) is not None else [])
        self._unstated.append(poly)
        return found

    def _monic(self, poly: Poly) -> tuple[Poly, Coefficient]:
        """The polynomial without the coefficient of its least word, if that is not 0, and that."""
        scale = poly.terms[min(poly.terms, key=order)]
        over = self._scalars.reciprocal(scale)
        return (poly, UNIT) if over is None else (poly.scaled(over), scale)

    def _by_rank_one(self, poly: Poly) -> Poly | None:
        """Sherman and Morrison's formula, whose divisor is a factor of the determinant."""
        for word, value in poly.terms.items():
            cut = next((k for k, x in enumerate(word) if k and x.rows == ONE), None)
            if cut and self.is_invertible(rest := poly - product(word).scaled(value)):
                inverse, u, v = (
                    self.inverse(rest),
                    product(word[:cut]).scaled(value),
                    product(word[cut:]),
                )
                divisor = UNIT + self._algebra.number(v * inverse * u)
                over = self._scalars.divided(divisor)
                return inverse - (inverse * u * v * inverse).scaled(over)
        return None

    def _grid(self, poly: Poly) -> Grid | None:
        """The blocks of a matrix that was written in blocks, with squares on the diagonal."""
        firsts = [word[0] for word in poly.terms if word and word[0] in self._algebra.partitions]
        if not firsts:
            return None
        places = [product((letter,)) for letter in self._algebra.partitions[firsts[0]]]
        return [[self._algebra.settled(e.transposed * poly * f) for f in places] for e in places]

    def _by_blocks(self, poly: Poly) -> Poly | None:
        if (grid := self._grid(poly)) is None:
            return None
        n = len(grid)
        if entries := _entries(grid):
            over = self._scalars.divided(_expansion(entries))
            cofactors = [
                [_expansion(_minor(entries, j, i)) * (-UNIT) ** (i + j) for j in range(n)]
                for i in range(n)
            ]
            return self._algebra.joined(
                [[identity(ONE).scaled(x * over) for x in row] for row in cofactors]
            )
        for turn, a, b, c, d in self._pivoted(grid):
            first = self.inverse(a)
            rest = self.inverse(d - c * first * b)
            found = [
                [first + first * b * rest * c * first, (first * b * rest).scaled(-UNIT)],
                [(rest * c * first).scaled(-UNIT), rest],
            ]
            return self._algebra.joined([row[::turn] for row in found[::turn]])
        return None

    def _pivoted(self, grid: Grid) -> Iterator[tuple[int, Poly, Poly, Poly, Poly]]:
        """2 × 2 blocks, in an order that puts an invertible one first."""
        for turn in (1, -1) if len(grid) == 2 else ():
            (a, b), (c, d) = [row[::turn] for row in grid[::turn]]
            if self.is_invertible(a):
                yield turn, a, b, c, d

    def determinant(self, poly: Poly) -> Coefficient:
        poly = self._algebra.settled(poly)
        if not is_square(poly):
            raise Rejected("a matrix that may not be square has no determinant")
        if poly not in self._determinants:
            found = self._directly(poly)
            self._determinants[poly] = self._through_forms(poly) if found is None else found
        return self._determinants[poly]

    def _directly(self, poly: Poly) -> Coefficient | None:
        if poly.rows == ONE or not poly.terms:
            return poly.constant
        if len(poly.terms) == 1:
            ((word, value),) = poly.terms.items()
            parts = [self._of_word(part) for part in _square_parts(word, poly.rows)]
            return prod(parts, start=self._scalars.power(value, poly.rows))
        if (grid := self._grid(poly)) is None:
            return None
        if entries := _entries(grid):
            return _expansion(entries)
        if len(grid) == 2 and not (grid[0][1].terms and grid[1][0].terms):
            return self.determinant(grid[0][0]) * self.determinant(grid[1][1])
        for _, a, b, c, d in self._pivoted(grid):
            return self.determinant(a) * self.determinant(d - c * self.inverse(a) * b)
        return None

    def _of_word(self, word: Word) -> Coefficient:
        scalars, first = self._scalars, word[0]
        match first.kind if len(word) == 1 else "":
            case "inverse":
                return scalars.divided(self.determinant(first.parts[0]))
            case "root":
                square = scalars.term(self.determinant(first.parts[0]))
                scalars.learn(square >= 0)
                return scalars.of(sqrt(square))
            case "kronecker" if is_square(*first.parts):
                a, b = first.parts
                powers = (
                    scalars.power(self.determinant(a), b.rows),
                    scalars.power(self.determinant(b), a.rows),
                )
                return powers[0] * powers[1]
        found = self._unknown(product(min(word, flipped(word), key=order)))
        if len(word) == 1 and first in self.regular:
            scalars.divided(found)
        return found

    def _unknown(self, poly: Poly) -> Coefficient:
        name = self._scalars.unknown(op("det", self._algebra.term(poly)))
        if (level := self._definiteness(poly)) is not None:
            self._scalars.learn(name > 0 if level else name >= 0)
        return self._scalars.of(name)

    def _through_forms(self, poly: Poly) -> Coefficient:
        """Look among matrices with nearly the same determinant for one whose value is known."""
        first, scale = self._monic(poly)
        forms = {first: self._scalars.power(scale, poly.rows)}  # det(poly) = this · det(form)
        pending, longest = [first], _length(poly) + 2
        while pending and len(forms) < _MOST_FORMS:
            form = pending.pop(0)
            for other, factor in self._neighbours(form):
                other, factor = self._algebra.settled(other), factor * forms[form]
                if other.rows == ONE or len(other.terms) <= 1:
                    return factor * self.determinant(other)
                other, scale = self._monic(other)
                if other not in forms and _length(other) <= longest:
                    forms[other] = factor * self._scalars.power(scale, other.rows)
                    pending.append(other)
        known = next((form for form in forms if form in self._determinants), None)
        value = (
            forms[known] * self._determinants[known]
            if known
            else forms[first] * self._unknown(first)
        )
        for form, factor in forms.items():
            if form not in self._determinants:
                self._determinants[form] = value * self._scalars.divided(factor)
        return value

    def _neighbours(self, form: Poly) -> Iterator[tuple[Poly, Coefficient]]:
        """Matrices whose determinant, times a factor that is not 0, is that of the form."""
        yield form.transposed, UNIT
        words = [word for word in form.terms if word]
        firsts = {word[0] for word in words}
        if form.constant == UNIT and len(firsts) == 1:  # det(I + AB) = det(I + BA)
            turned = Poly(words[0][0].columns, words[0][0].columns, {})
            yield turned.like((w[1:] + w[:1], c) for w, c in form.terms.items()), UNIT
        for part in dict.fromkeys(_square_parts(word, form.rows)[0] for word in words):
            if self._is_plainly_invertible(start := product(part)):
                value = self.determinant(start)
                self._scalars.divided(value)
                yield self.inverse(start) * form, value


def _square_parts(word: Word, size: object) -> list[Word]:
    """A square product, cut wherever that leaves square matrices."""
    ends = [k + 1 for k, letter in enumerate(word) if letter.columns == size]
    return [word[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _length(poly: Poly) -> int:
    return sum(map(len, poly.terms))


def _entries(grid: Grid) -> list[list[Coefficient]] | None:
    is_plain = len(grid) <= _MOST_WRITTEN_OUT and all(row[0].rows == ONE for row in grid)
    return [[part.constant for part in row] for row in grid] if is_plain else None


def _minor(entries: list[list[Coefficient]], row: int, column: int) -> list[list[Coefficient]]:
    return [line[:column] + line[column + 1 :] for k, line in enumerate(entries) if k != row]


def _expansion(entries: list[list[Coefficient]]) -> Coefficient:
    """Leibniz's formula."""
    total = NIL
    for columns in permutations(range(len(entries))):
        swaps = sum(a > b for k, a in enumerate(columns) for b in columns[k:])
        total += prod(
            (row[k] for row, k in zip(entries, columns, strict=True)), start=(-UNIT) ** swaps
        )
    return total
