"""Joint laws with stated independences, built as Bayesian networks on a grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from math import prod
from operator import add, mul
from random import Random

from flint import fmpq

from gpverify.numeric.arithmetic.reals import UNIT
from gpverify.numeric.chance.grids import Grid, Law
from gpverify.numeric.chance.tables import Bound, Exact, Unusable, as_term, joined, tags
from gpverify.numeric.sampling.unknowns import Key
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density
from gpverify.syntax.queries import operands


@dataclass(frozen=True)
class Separation:
    """Under the law with this letter, `own` is independent of `barred` given `kept`."""

    letter: str
    own: tuple[Key, ...]
    kept: tuple[Key, ...]
    barred: tuple[Key, ...]


def factorisation(equation: t.Condition, grid: Grid, bound: Bound) -> list[Separation] | None:
    """What an equation such as `p(x, y | z) = p(x | z) p(y | x)` says, if it is of that form."""
    if not (isinstance(equation, t.Compare) and equation.op == "="):
        return None
    whole, factors = equation.lhs, list(_factors(equation.rhs, grid, bound))
    found = [(x, own) for x, own in factors if isinstance(x, Density) and _is_general(x, whole)]
    if not (isinstance(whole, Density) and _is_general(whole, whole)) or len(found) < len(factors):
        return None
    blocks = [(grid.keys(x.variables, own), grid.keys(x.given, own)) for x, own in found]
    makers = {key: n for n, (own, _) in enumerate(blocks) for key in own}
    placed, covered = grid.keys(whole.given, bound), [key for own, _ in blocks for key in own]
    reached = {key for _, given in blocks for key in given}
    if sorted(covered) != sorted(grid.keys(whole.variables, bound)) or reached - {
        *covered,
        *placed,
    }:
        raise Unusable("the factors are not those of the joint density")
    graph = {n: {makers[k] for k in given if k in makers} for n, (_, given) in enumerate(blocks)}
    separations = []
    try:
        for own, given in (blocks[n] for n in TopologicalSorter(graph).static_order()):
            barred = tuple(key for key in placed if key not in given)
            separations.append(Separation(whole.law, tuple(own), tuple(given), barred))
            placed = placed + own
    except CycleError:
        raise Unusable("the factors depend on each other in a circle") from None
    return separations


def _is_general(density: Density, whole: t.Term) -> bool:
    is_alike = isinstance(whole, Density) and whole.law == density.law
    return is_alike and all(x == value for x, value in density.arguments)


def _factors(term: t.Term, grid: Grid, bound: Bound) -> Iterator[tuple[t.Term, Bound]]:
    for factor in operands("mul", term):
        if isinstance(factor, t.Product) and factor.where == t.TRUE:
            for step in grid.steps(factor, bound):
                yield from _factors(factor.body, grid, step)
        else:
            yield factor, bound


class Network:
    """One law's graph. It `is_general` if every law with the separations has this graph."""

    def __init__(
        self, keys: list[Key], stated: Sequence[Separation], random: Random, parity: bool
    ) -> None:
        stated = sorted(
            (s for s in stated if s.barred and s.own), key=lambda s: len(s.kept + s.barred)
        )
        order = [key for s in stated for key in (*s.kept, *s.barred, *s.own)]
        self.order = list(dict.fromkeys([*order, *keys]))
        self.is_general = all(self._fits(one) for one in stated)
        share = 1.0 if self.is_general else random.choice([1.0, 0.8, 0.5])
        if not self.is_general and random.random() < 0.7:
            random.shuffle(self.order)
        # Each pair is independent if only the parity of three variables is uneven.
        self.has_parity = parity and not self.is_general
        stated, share = ([], 1.0) if self.has_parity else (stated, share)
        apart = {frozenset([a, b]) for s in stated for a in s.own for b in s.barred}
        self.parents = {
            key: [
                other
                for other in self.order[:place]
                if frozenset([key, other]) not in apart and random.random() < share
            ]
            for place, key in enumerate(self.order)
        }

    def _fits(self, one: Separation) -> bool:
        """Whether its own variables come straight after just the kept and the barred."""
        before, last = {*one.kept, *one.barred}, len(one.kept + one.barred + one.own)
        return set(self.order[: len(before)]) == before and set(self.order[:last]) == {
            *before,
            *one.own,
        }


class Draws:
    """The conditional tables of the laws on one grid. They vary smoothly with parameters."""

    def __init__(self, grid: Grid, seed: str, most: int, shared: set[str], flat: set[Key]) -> None:
        """Shares go up to `most`. `shared` families have one table, and `flat` are uniform."""
        self._grid, self._seed, self._most, self._shared, self._flat = (
            grid,
            seed,
            most,
            shared,
            flat,
        )
        self.networks: dict[str, Network] = {}
        self.masses: dict[Law, list[Exact]] = {}

    def __call__(self, law: Law) -> list[Exact]:
        if law not in self.masses:
            if (network := self.networks.get(law[0])) is None:
                raise Unusable(f"the table has no law {law[0]}")
            columns = [self._conditional(law, key, network.parents[key]) for key in network.order]
            ones = [UNIT] * len(self._grid.weights)
            self.masses[law] = [joined(mul, row) for row in zip(ones, *columns, strict=True)]
        return self.masses[law]

    def _conditional(self, law: Law, key: Key, parents: list[Key]) -> list[Exact]:
        grid, (letter, parameters) = self._grid, law
        column, found = grid.columns[key], list[Exact]([UNIT] * len(grid.weights))
        tagged = tags(column)
        by_tag = dict(zip(tagged, column, strict=True))
        values = sorted(by_tag, key=by_tag.__getitem__)
        name = key[0] if key[0] in self._shared else key
        random = Random(f"{self._seed} {letter} {len(parameters)} {name}")
        for cell in grid.cells(grid.columns[parent] for parent in parents):
            shares = [self._share(parameters, random) for _ in values]
            shares = [UNIT] * len(values) if key in self._flat else shares
            if self.networks[letter].has_parity:
                lowest = sum(grid.columns[x][cell[0]] == grid.columns[x][0] for x in parents)
                shares = [
                    fmpq(1 + (len(parents) == 2 and n == lowest % 2)) for n in range(len(values))
                ]
            whole = joined(add, shares)
            masses = {
                value: _quotient(share, whole) for value, share in zip(values, shares, strict=True)
            }
            for outcome in cell:
                found[outcome] = masses[tagged[outcome]]
        return found

    def _share(self, parameters: Sequence[Exact], random: Random) -> Exact:
        """a + ∑ bⱼ (θⱼ + cⱼ)², which is positive."""
        parts: list[Exact] = [fmpq(random.randint(1, self._most))]
        for value in parameters:
            shifted = joined(add, [value, fmpq(random.randint(-1, self._most))])
            parts.append(joined(mul, [fmpq(random.randint(1, self._most)), shifted, shifted]))
        return joined(add, parts)


def _quotient(top: Exact, bottom: Exact) -> Exact:
    if isinstance(top, fmpq) and isinstance(bottom, fmpq):
        return top / bottom
    return as_term(top) / as_term(bottom)


def lay_out(grid: Grid, supports: dict[Key, list[fmpq]]) -> None:
    """Give the grid a row for each combination of these values."""
    size = run = prod(map(len, supports.values()))
    grid.weights = [UNIT] * size
    for key, values in supports.items():
        run //= len(values)
        grid.columns[key] = [values[outcome // run % len(values)] for outcome in range(size)]
