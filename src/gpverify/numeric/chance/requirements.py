"""What the hypotheses ask of one table, once its constants and its variables are known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, product

from flint import fmpq

from gpverify.claims.chance import declared_random, involves_chance
from gpverify.numeric.chance.tables import Bound, Table, Unusable
from gpverify.numeric.sampling.unknowns import Key
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Members
from gpverify.syntax.infinities import direction
from gpverify.syntax.names import family_key
from gpverify.syntax.queries import quantified_conjuncts

Instance = tuple[t.Condition, Bound]
_MOST_VARIABLES = 9


def members_in(node: t.Node, table: Table, bound: Bound) -> Iterator[tuple[Key, bool]]:
    """Each random symbol and each member of a family in a formula, and whether it is random."""
    if isinstance(node, t.RandomSymbol | t.Indexed):
        yield table.key(node, bound), isinstance(node, t.RandomSymbol)
    elif isinstance(node, Members):
        ends = table.whole(node.lower, bound), table.whole(node.upper, bound) + 1
        if not 0 <= ends[1] - ends[0] <= _MOST_VARIABLES:
            raise Unusable(f"{node} runs backwards, or has too many members")
        yield from (((node.name, (index,)), True) for index in range(*ends))
    elif isinstance(node, t.Iterated | t.ForAll):
        if isinstance(node.upper, t.RandomSymbol):
            yield table.key(node.upper, bound), True
        for step in table.steps(node, bound):
            for part in node.scoped:
                yield from members_in(part, table, step)
    else:
        for part in _holders(node):
            yield from members_in(part, table, bound)


@lru_cache(maxsize=1 << 12)
def _holders(node: t.Node) -> tuple[t.Node, ...]:
    """The outermost variables and ranges below a node, each once."""
    kinds = t.RandomSymbol, t.Indexed, Members, t.Iterated, t.ForAll
    found = [(child,) if isinstance(child, kinds) else _holders(child) for child in node.children]
    return tuple(dict.fromkeys(chain.from_iterable(found)))


class Requirements:
    """A hypothesis about every index is taken at the indices that the formulas reach."""

    def __init__(
        self, hypotheses: Sequence[t.Condition], conclusion: t.Condition, table: Table
    ) -> None:
        self._table, self._kinds = table, declared_random(hypotheses)
        parts = [p for p in quantified_conjuncts(*hypotheses) if not isinstance(p[1], t.IsRandom)]
        plain = [conclusion, *[part for quantifiers, part in parts if not quantifiers]]
        reached = [key for node in plain for key, _ in members_in(node, table, {})]
        self._indices = sorted({index for _, indices in reached for index in indices})
        self.instances: list[Instance] = [
            (part, bound) for quantifiers, part in parts for bound in self._each(quantifiers, {})
        ]
        self.variables = list(
            dict.fromkeys(
                key
                for node, bound in [(conclusion, {}), *self.instances]
                for key, is_random in members_in(node, table, bound)
                if is_random
            )
        )
        if len(self.variables) > _MOST_VARIABLES:
            raise Unusable("the step has too many random variables")
        # A hypothesis such as E[X_i] = E[X_{i-1}] reaches members at which it was not taken.
        if any(index not in self._indices for _, own in self.variables for index in own):
            raise Unusable("a hypothesis links each member of a family to another")
        self.samples: defaultdict[str, list[Key]] = defaultdict(list)
        for key in self.variables:
            if self.is_a(key, "iid", "independent", "uncorrelated"):
                self.samples[key[0]].append(key)
        ends = [part.upper for part in conclusion.walk() if isinstance(part, t.Sum)]
        self.counts = {table.key(end, {}) for end in ends if isinstance(end, t.RandomSymbol)}
        self.independences = list(self._independences())
        # The `a` of an event such as `X = a` or `X > a`, which X should often take.
        self.thresholds: defaultdict[Key, list[fmpq]] = defaultdict(list)
        for node in conclusion.walk():
            if isinstance(node, t.Compare) and isinstance(node.lhs, t.RandomSymbol):
                with suppress(Unusable):
                    if node.free <= conclusion.free:
                        self.thresholds[table.key(node.lhs, {})].append(
                            table.rational(node.rhs, {})
                        )

    def _each(self, quantifiers: tuple[t.ForAll, ...], bound: Bound) -> Iterator[Bound]:
        if not quantifiers:
            yield bound
            return
        first, table = quantifiers[0], self._table
        steps = [{**bound, first.var.name: fmpq(index)} for index in self._indices or [1]]
        if not (direction(first.lower) or direction(first.upper)):
            steps = table.steps(first, bound)  # type: ignore[assignment]
        for step in steps:
            index = step[first.var.name]
            above = direction(first.lower) or table.whole(first.lower, bound) <= index
            if above and (direction(first.upper) or index <= table.whole(first.upper, bound)):
                yield from self._each(quantifiers[1:], step)

    def is_a(self, key: Key, *kinds: str) -> bool:
        own = self._kinds.get(family_key(key[0]) if key[1] else key[0], set())
        return not own.isdisjoint(kinds)

    def _independences(self) -> Iterator[tuple[list[Key], list[Key], list[Key]]]:
        """The strongest sense of each: `Z ⊥ U_i` for all i sets Z apart from the whole family."""
        merged: dict[t.Condition, list[dict[Key, None]]] = {}
        for part, bound in self.instances:
            if isinstance(part, t.Independent):
                sides = part.left, part.right, part.given
                keys = [[self._table.key(x, bound) for x in side] for side in sides]
                yield keys[0], keys[1], keys[2]
                for side, own in zip(merged.setdefault(part, [{}, {}, {}]), keys, strict=True):
                    side |= dict.fromkeys(own)
        for left, right, given in merged.values():
            if left.keys().isdisjoint(right) and len(left) + len(right) > 2:
                yield list(left), list(right), list(given)
        for members in self.samples.values():
            if self.is_a(members[0], "iid", "independent"):
                yield from (([key], members[n:], []) for n, key in enumerate(members[:-1], 1))

    def unmet(self, chance: bool) -> Instance | None:
        """The first formula that fails, among those about chance or among the others."""
        for part, bound in self.instances:
            is_formula = not isinstance(part, t.Independent) and involves_chance(part) == chance
            if is_formula and not all(self._table.truths(part, bound)):
                return part, bound
        return None

    def is_structure_met(self) -> bool:
        """Whether the table has the independence, the common laws and the events that are asked."""
        table = self._table
        for members in self.samples.values():
            laws = [table.marginal(key) for key in members if self.is_a(key, "iid")]
            if any(law != laws[0] for law in laws):
                return False
            pairs = product(members, members) if self.is_a(members[0], "uncorrelated") else ()
            if any(one < other and covariance(table, one, other) for one, other in pairs):
                return False
        events = (table.columns[key] for key in self.variables if self.is_a(key, "event"))
        if any(value not in (0, 1) for column in events for value in column):
            return False
        return all(table.are_independent(*sides) for sides in self.independences)


def mean(table: Table, key: Key) -> fmpq:
    return sum((w * x for w, x in zip(table.weights, table.columns[key], strict=True)), fmpq(0))


def covariance(table: Table, one: Key, other: Key) -> fmpq:
    rows = zip(table.weights, table.columns[one], table.columns[other], strict=True)
    return sum((w * x * y for w, x, y in rows), fmpq(0)) - mean(table, one) * mean(table, other)
