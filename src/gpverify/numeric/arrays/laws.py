"""Joint laws of random vectors with finitely many outcomes, and with the stated moments."""

from itertools import product
from math import isqrt, prod

from flint import fmpq, fmpq_mat

from gpverify.numeric.arithmetic.reals import NIL, CannotEvaluate
from gpverify.numeric.arrays import matrices as m
from gpverify.numeric.arrays.drawing import Drawer
from gpverify.numeric.arrays.matrices import Matrix

MOST_OUTCOMES = 400
# The weight of each outcome, and each letter's values.
Law = tuple[list[fmpq], dict[str, list[Matrix]]]


def any_law(sizes: dict[str, tuple[int, int]], drawer: Drawer) -> Law:
    """A law in which these letters depend on each other, with a covariance of full rank."""
    count = min(2 + sum(rows for rows, _ in sizes.values()), 12)
    shares = [drawer.random.randint(1, 3) for _ in range(count)]
    values = {name: [drawer.plain(*size) for _ in shares] for name, size in sizes.items()}
    return [fmpq(share, sum(shares)) for share in shares], values


def with_covariance(name: str, covariance: Matrix) -> Law:
    """A skewed law of mean 0. It has two outcomes along each column of L, in `L D Lᵀ`."""
    if not m.is_exact(covariance):
        raise CannotEvaluate("a covariance that is not rational cannot be built")
    n, rest = m.square(covariance), covariance
    weights, values = [], []
    for k in range(n):
        if (pivot := rest[k, k]) > 0:
            column = rest * m.unit(n, 1, k) / pivot
            rest = rest - column * column.transpose() * pivot
            reach = isqrt(int((pivot * n / 2).ceil())) + 1
            weights += [pivot / (3 * reach**2), pivot / (6 * reach**2)]
            values += [column * reach, column * (-2 * reach)]
    return [*weights, 1 - sum(weights, NIL)], {name: [*values, fmpq_mat(n, 1)]}


def independently(laws: list[Law]) -> Law:
    if prod(len(weights) for weights, _ in laws) > MOST_OUTCOMES:
        raise CannotEvaluate(f"the law has more than {MOST_OUTCOMES} outcomes")
    outcomes = list(product(*[range(len(weights)) for weights, _ in laws]))
    weights = [
        prod((law[0][k] for law, k in zip(laws, at, strict=True)), start=fmpq(1)) for at in outcomes
    ]
    return weights, {
        name: [values[at[place]] for at in outcomes]
        for place, (_, columns) in enumerate(laws)
        for name, values in columns.items()
    }
