"""Arithmetic on matrices that are exact where possible, and otherwise made of Arb balls."""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from gpverify.numeric.arithmetic.reals import (
    CannotEvaluate,
    Imprecise,
    Real,
    Undefined,
    ball,
    known_sign,
    sign,
)

Matrix: TypeAlias = Any  # an `fmpq_mat` or an `arb_mat`; a scalar is one of size 1 × 1
MOST_ENTRIES = 2500
_ROOT_STEPS = 60
_EXACT = frozenset([fmpq, int, bool])


def of(rows: int, columns: int, entries: Sequence[Real | int]) -> Matrix:
    if rows * columns > MOST_ENTRIES:
        raise CannotEvaluate(f"a matrix has more than {MOST_ENTRIES:,} entries")
    if _EXACT.issuperset(map(type, entries)):
        return fmpq_mat(rows, columns, cast(list[fmpq], list(entries)))
    return arb_mat(rows, columns, [arb(x) if isinstance(x, int) else ball(x) for x in entries])


def scalar(x: Real | int) -> Matrix:
    return fmpq_mat(1, 1, [x]) if isinstance(x, (fmpq, int)) else arb_mat(1, 1, [ball(x)])


def size(a: Matrix) -> tuple[int, int]:
    return a.nrows(), a.ncols()


def is_exact(a: Matrix) -> bool:
    return type(a) is fmpq_mat


def diagonal_matrix(entries: Sequence[Real | int]) -> Matrix:
    n = len(entries)
    return of(n, n, [entries[i] if i == j else 0 for i in range(n) for j in range(n)])


def identity(n: int) -> Matrix:
    return diagonal_matrix([1] * n)


def unit(rows: int, columns: int, place: int) -> Matrix:
    """The matrix with a single 1, at this place of its entries row by row."""
    return of(rows, columns, [int(k == place) for k in range(rows * columns)])


def _alike(a: Matrix, b: Matrix) -> tuple[Matrix, Matrix]:
    return (a, b) if type(a) is type(b) else (arb_mat(a), arb_mat(b))


def _misfit(a: Matrix, b: Matrix, verb: str) -> Undefined:
    return Undefined("a {} × {} and a {} × {} matrix cannot be {}".format(*size(a), *size(b), verb))


def add(a: Matrix, b: Matrix) -> Matrix:
    if size(a) != size(b):
        raise _misfit(a, b, "added")
    a, b = _alike(a, b)
    return a + b


def subtract(a: Matrix, b: Matrix) -> Matrix:
    return add(a, -b)


def multiply(a: Matrix, b: Matrix) -> Matrix:
    if a.ncols() != b.nrows():
        raise _misfit(a, b, "multiplied")
    a, b = _alike(a, b)
    return a * b


def scale(a: Matrix, x: Real) -> Matrix:
    return a * x if is_exact(a) and type(x) is fmpq else arb_mat(a) * ball(x)


def hadamard(a: Matrix, b: Matrix) -> Matrix:
    if size(a) != size(b):
        raise _misfit(a, b, "multiplied entry by entry")
    return of(*size(a), [x * y for x, y in zip(a.entries(), b.entries(), strict=True)])


def kronecker(a: Matrix, b: Matrix) -> Matrix:
    return joined([[scale(b, x) for x in row] for row in a.tolist()])


def joined(grid: Sequence[Sequence[Matrix]]) -> Matrix:
    """The matrix of these blocks."""
    widths = [part.ncols() for part in grid[0]]
    entries = []
    for row in grid:
        if [size(part) for part in row] != [(row[0].nrows(), width) for width in widths]:
            raise Undefined("the blocks do not fit together")
        for lines in zip(*[part.tolist() for part in row], strict=True):
            entries += [x for line in lines for x in line]
    return of(len(entries) // sum(widths), sum(widths), entries)


def square(a: Matrix) -> int:
    if a.nrows() != a.ncols():
        raise Undefined("a {} × {} matrix is not square".format(*size(a)))
    return int(a.nrows())


def diagonal(a: Matrix) -> list[Real]:
    return [a[i, i] for i in range(square(a))]


def inverse(a: Matrix) -> Matrix:
    square(a)
    try:
        return a.inv()
    except ZeroDivisionError:
        if is_exact(a):
            raise Undefined("the matrix is singular") from None
        raise Imprecise("a matrix cannot be told from a singular one") from None


def power(a: Matrix, exponent: int) -> Matrix:
    result, base = identity(square(a)), a if exponent >= 0 else inverse(a)
    for _ in range(abs(exponent)):
        result = multiply(result, base)
    return result


def definiteness(a: Matrix) -> int:
    """1, 0 or -1, from the signs of the characteristic polynomial, whose roots are real."""
    n = square(a)
    if any(known_sign(x) for x in (a - a.transpose()).entries()):
        raise Undefined("the matrix is not symmetric")
    signs = [sign(x) for x in (-a).charpoly().coeffs()[:n]]
    return min(signs)


def root(a: Matrix) -> Matrix:
    """The positive definite root, by Denman and Beavers' iteration. Its error is estimated."""
    if (kind := definiteness(a)) < 0:
        raise Undefined("only a positive semidefinite matrix has a root")
    if not kind:
        raise CannotEvaluate("the root of a singular matrix is not computed")
    y, z, goal = arb_mat(a).mid(), arb_mat(identity(a.nrows())), arb(2) ** (-ctx.prec * 3 // 4)
    for _ in range(_ROOT_STEPS):
        before = y
        y, z = ((y + inverse(z)) / 2).mid(), ((z + inverse(y)) / 2).mid()
        if all(abs(x) < goal for x in (y - before).entries()):
            return blurred(y, goal)
    raise CannotEvaluate("the root of a matrix was not found")


def blurred(a: Matrix, error: arb) -> Matrix:
    """The matrix with an error added, which is relative to 1 and to its largest entry."""
    entries = [ball(x) for x in a.entries()]
    radius = error * (1 + sum(abs(x) for x in entries))
    return of(*size(a), [x + arb(0, radius.abs_upper()) for x in entries])
