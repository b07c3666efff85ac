"""A table of a few events that has any stated probabilities, since each is linear in its masses."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from random import Random

from flint import fmpq, fmpq_mat

from gpverify.numeric.arithmetic.reals import NIL, UNIT
from gpverify.numeric.chance.tables import Bound, Table, Unusable, is_rational, stretched
from gpverify.numeric.sampling.unknowns import Key
from gpverify.syntax import terms as t

MOST_EVENTS = 4
_TRIES = 80


def fill(
    table: Table,
    events: Sequence[Key],
    stated: Sequence[tuple[t.Moment, t.Term, Bound]],
    random: Random,
) -> None:
    """Give the table a random mean of some corners of the set of masses that fit."""
    outcomes = list(product((UNIT, NIL), repeat=len(events)))
    table.weights = [UNIT / len(outcomes)] * len(outcomes)
    table.columns = {key: [row[k] for row in outcomes] for k, key in enumerate(events)}
    equations = [[UNIT] * (len(outcomes) + 1), *[_equation(table, *one) for one in stated]]
    corners = list(islice(_corners(equations, random), len(outcomes)))
    if not corners:
        raise Unusable("no events were found that have the stated probabilities")
    shares = [random.randint(1, 3) for _ in corners]
    (masses,) = (fmpq_mat([shares]) * fmpq_mat(corners) / sum(shares)).table()
    kept = [k for k, mass in enumerate(masses) if mass]
    table.weights = [masses[k] for k in kept]
    table.columns = {key: [column[k] for k in kept] for key, column in table.columns.items()}


def _equation(table: Table, node: t.Moment, value: t.Term, bound: Bound) -> list[fmpq]:
    """`P(A | B) = v` says that the mean of (A - v) B is 0."""
    size, wanted = len(table.weights), table.rational(value, bound)
    column = stretched(table.values(node.args[0], bound), size)
    if not is_rational(column):
        raise Unusable(f"{node} is not rational")
    inside = stretched(table.truths(node.event, bound), size)
    return [*[x - wanted if is_in else NIL for x, is_in in zip(column, inside, strict=True)], NIL]


def _corners(equations: list[list[fmpq]], random: Random) -> Iterator[list[fmpq]]:
    """Solutions with no negative mass, each from an elimination in another order."""
    size = len(equations[0]) - 1
    for _ in range(_TRIES):
        order = random.sample(range(size), size)
        shuffled = [[*map(row.__getitem__, order), row[-1]] for row in equations]
        reduced, rank = fmpq_mat(shuffled).rref()
        masses = [NIL] * size
        for row in reduced.table()[:rank]:
            pivot = next(k for k, entry in enumerate(row) if entry)
            if pivot == size:
                return  # the equations contradict each other
            masses[order[pivot]] = row[-1]
        if min(masses) >= 0:
            yield masses
