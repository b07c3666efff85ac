"""Small matrices that have by construction what the hypotheses say of them."""

from dataclasses import dataclass
from random import Random

from flint import fmpq, fmpq_mat

from gpverify.numeric.arithmetic.reals import CannotEvaluate
from gpverify.numeric.arrays import matrices as m
from gpverify.numeric.arrays.matrices import Matrix
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, transposed
from gpverify.syntax.queries import operands, quantified_conjuncts

_SCALES = [fmpq(*x) for x in ((1,), (1, 2), (1, 7), (2, 61), (1, 997), (13,))]


@dataclass
class Traits:
    symmetric: bool = False
    definite: bool = False
    semidefinite: bool = False
    orthonormal: bool = False  # its columns or its rows, whichever are fewer
    idempotent: bool = False
    singular: bool = False
    diagonal: bool = False
    positive: bool = False  # its entries
    sums_to_one: bool = False
    rank: t.Term | None = None


def traits_of(hypotheses: tuple[t.Condition, ...]) -> dict[str, Traits]:
    """What the hypotheses say of single arrays, by name. It only guides the draws."""
    found: dict[str, Traits] = {}
    for _, part in quantified_conjuncts(*hypotheses):
        if isinstance(part, t.Compare):
            for one, other in ((part.lhs, part.rhs), (part.rhs, part.lhs)):
                for array in (x for x in one.walk() if isinstance(x, t.ArraySymbol)):
                    _note(found.setdefault(array.name, Traits()), array, one, part.op, other)
    return found


def _note(traits: Traits, array: t.ArraySymbol, one: t.Term, op: str, other: t.Term) -> None:
    factors, turned = list(operands("mul", one)), transposed(array)
    if one == ArrayOp("definiteness", (array,)):
        traits.definite |= op == ">"
        traits.semidefinite = True
    elif _is_entry(one):
        traits.positive |= op in (">", ">=") and other == t.ZERO
    elif op == "=":
        traits.sums_to_one |= isinstance(one, t.Sum) and _is_entry(one.body) and other == t.ONE
        is_unit = other == t.ONE or (isinstance(other, ArrayOp) and other.op == "identity")
        is_length = ArrayOp("norm", (array,)) in (one, *one.children[:1])
        traits.diagonal |= one == array and other == ArrayOp(
            "diag", (ArrayOp("diagonal", (array,)),)
        )
        traits.symmetric |= one == array and other == turned
        traits.orthonormal |= is_unit and (
            is_length or factors in ([turned, array], [array, turned])
        )
        traits.orthonormal |= one == turned and other == ArrayOp("inverse", (array,))
        traits.idempotent |= other == array and (factors == [array, array] or one == array**2)
        traits.singular |= one == ArrayOp("det", (array,)) and other == t.ZERO
        traits.rank = other if one == ArrayOp("rank", (array,)) else traits.rank


def _is_entry(term: t.Term) -> bool:
    return isinstance(term, ArrayOp) and term.op == "entry"


@dataclass(frozen=True)
class Drawer:
    """`largest` bounds the entries. Unless it is `generic`, some matrices have a low rank.

    If it is `varied`, they have several scales, and some that are not generic have a pattern.
    """

    random: Random
    largest: int
    generic: bool
    varied: bool = False

    def scale(self) -> fmpq:
        return self.random.choice(_SCALES) if self.varied else fmpq(1)

    def matrix(self, rows: int, columns: int, traits: Traits, rank: int | None) -> Matrix:
        if traits.orthonormal or traits.idempotent or traits.sums_to_one:
            return self._unscaled(rows, columns, traits, rank)
        if self.varied and not self.generic and self.random.random() < 0.7:
            return self._patterned(rows, columns, traits)
        return self._unscaled(rows, columns, traits, rank) * self.scale()

    def _patterned(self, rows: int, columns: int, traits: Traits) -> Matrix:
        """A multiple of the identity, or a diagonal, nilpotent or sparse matrix."""
        random = self.random
        is_even = rows == columns and (traits.symmetric or traits.semidefinite or traits.diagonal)
        kind = random.randrange(2 if is_even else 4)
        if not kind:
            entries = [int(i == j) for i in range(rows) for j in range(columns)]
            return m.of(rows, columns, entries) * random.choice((1, 1, 2, fmpq(1, 2)))
        pool = (1, 2) if traits.definite else (0, 1) if traits.semidefinite else (0, 0, 1, 1, -1)
        places = [(i == j, i < j, True)[kind - 1] for i in range(rows) for j in range(columns)]
        return m.of(rows, columns, [random.choice(pool) * is_kept for is_kept in places])

    def _unscaled(self, rows: int, columns: int, traits: Traits, rank: int | None) -> Matrix:
        full = min(rows, columns)
        if rank is None:
            is_low = traits.singular or (not self.generic and self.random.random() < 0.25)
            rank = self.random.randrange(full) if is_low and not traits.definite else full
        if not 0 <= rank <= full:
            raise CannotEvaluate("no matrix has that rank")
        if traits.positive and 1 in (rows, columns):
            counts = self.random.choices(range(1, min(self.largest, 9) + 1), k=rows * columns)
            return fmpq_mat(rows, columns, counts) / (sum(counts) if traits.sums_to_one else 1)
        if traits.diagonal and rows == columns:
            entries = [abs(x) if traits.semidefinite else x for x in self.plain(rank, 1).entries()]
            return m.diagonal_matrix(self.random.sample([*entries, *[0] * (rows - rank)], rows))
        if traits.orthonormal:
            return self._orthonormal(rows, columns)
        if rows != columns or not (traits.symmetric or traits.semidefinite or traits.idempotent):
            return self._of_rank(rows, columns, rank)
        if traits.idempotent:
            return self._projection(rows, traits, rank if traits.rank is not None else None)
        if traits.semidefinite:
            factor = self._of_rank(rows, rows, rank)
            return factor * factor.transpose() + m.identity(rows) * int(traits.definite)
        half = self._of_rank(rows, rows, rank)
        if rank < full:
            signs = m.diagonal_matrix([self.random.choice((-1, 1)) for _ in range(rows)])
            return half * signs * half.transpose()
        return m.of(
            rows, rows, [half[min(i, j), max(i, j)] for i in range(rows) for j in range(rows)]
        )

    def plain(self, rows: int, columns: int) -> Matrix:
        pool = [x for x in range(-self.largest, self.largest + 1) if x or self.largest < 4]
        return fmpq_mat(rows, columns, self.random.choices(pool, k=rows * columns))

    def _of_rank(self, rows: int, columns: int, rank: int) -> Matrix:
        if not rank:
            return fmpq_mat(rows, columns)
        if rank == min(rows, columns):
            return self.plain(rows, columns)
        return self.plain(rows, rank) * self.plain(rank, columns)

    def _orthonormal(self, rows: int, columns: int) -> Matrix:
        """A corner of a product of reflections, of which a general one needs n - 1 or n."""
        n = max(rows, columns)
        q = m.identity(n)
        count = max(2, n - 1) + self.random.choice((0, 1))
        for _ in range(self.random.randint(0, n) if self.varied and not self.generic else count):
            v = self.plain(n, 1)
            if length := (v.transpose() * v)[0, 0]:
                q = q - q * v * v.transpose() * (fmpq(2) / length)
        return m.of(rows, columns, [q[i, j] for i in range(rows) for j in range(columns)])

    def _projection(self, n: int, traits: Traits, rank: int | None) -> Matrix:
        ends = (0, n) if self.varied and not self.generic else (1, max(1, n - 1))
        rank = self.random.randint(*ends) if rank is None else rank
        if not rank:
            return fmpq_mat(n, n)
        onto = self.plain(n, rank)
        along = onto if traits.symmetric or traits.semidefinite else self.plain(n, rank)
        if not (along.transpose() * onto).det():
            raise CannotEvaluate("no projection was found")
        return onto * (along.transpose() * onto).inv() * along.transpose()
