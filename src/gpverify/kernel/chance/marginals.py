"""Joint densities of sets of variables, and how stated independence factorises them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from gpverify.kernel.errors import Rejected
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, varying
from gpverify.syntax.queries import operands

Variables = frozenset[t.Term]
Slot = tuple[t.Term, t.Term]  # a variable at a value
Law = tuple[str, tuple[t.Term, ...]]  # a letter and its parameters
_Pair = tuple[Variables, Variables]  # two variables that are independent given some others
_MOST_VARIABLES = 8


@dataclass(frozen=True)
class Marginal:
    """The joint density, under one law, of some variables at some values."""

    law: Law
    slots: frozenset[Slot]

    @property
    def term(self) -> Density:
        variables, values = zip(*sorted(self.slots, key=lambda slot: str(slot[0])), strict=True)
        return Density(self.law[0], variables, values, parameters=self.law[1])

    def depends_on(self, variable: t.Term) -> bool:
        return variable in varying(self.term)


Powers = frozenset[tuple[Marginal, int]]  # a product of marginals with whole exponents


def multiplied(*factors: Iterable[tuple[Marginal, int]]) -> Powers:
    total: Counter[Marginal] = Counter()
    for factor in factors:
        for marginal, power in factor:
            total[marginal] += power
    return frozenset(item for item in total.items() if item[1])


def raised(powers: Powers, exponent: int) -> Powers:
    return frozenset((marginal, power * exponent) for marginal, power in powers)


def subsets(items: Iterable[t.Term]) -> Iterator[Variables]:
    listed = sorted(items, key=str)
    for size in range(len(listed) + 1):
        yield from map(frozenset, combinations(listed, size))


class Independences:
    """All that follows from the hypotheses by the semi-graphoid rules, which every law obeys."""

    def __init__(self, facts: Sequence[t.Condition]) -> None:
        stated: dict[Law, list[tuple[Variables, Variables, Variables]]] = {}
        events = {x.subject for x in facts if isinstance(x, t.IsRandom) and x.kind == "event"}
        for fact in facts:
            for law, *sides in _statements(fact):
                one, other, given = sides
                every = one | other | given
                is_plain = all(isinstance(x, t.RandomSymbol) for x in every)
                is_apart = len(every) == len(one) + len(other) + len(given)
                # Given an event, independence is stated only where it occurs.
                if is_plain and is_apart and given.isdisjoint(events):
                    stated.setdefault(law, []).append((one, other, given))
        self._pairs = {law: _closure(tuple(own)) for law, own in stated.items()}
        self.is_used = False
        self.joint = cache(self._joint)

    def _joint(self, law: Law, slots: frozenset[Slot]) -> Powers:
        """p(a, b, c) = p(a, c) p(b, c) / p(c), for as long as some a ⊥ b | c."""
        variables = frozenset(x for x, _ in slots)
        ordered = sorted(slots, key=lambda slot: str(slot[0])) if law in self._pairs else []
        for a, b in combinations(ordered, 2):
            pair = frozenset([a[0], b[0]])
            if (pair, variables - pair) in self._pairs[law]:
                self.is_used = True
                shared = raised(self.joint(law, slots - {a, b}), -1)
                return multiplied(
                    self.joint(law, slots - {a}), self.joint(law, slots - {b}), shared
                )
        return frozenset([(Marginal(law, slots), 1)] if slots else [])


def _statements(fact: t.Condition) -> Iterator[tuple[Law, Variables, Variables, Variables]]:
    match fact:
        case t.Independent(left, right, given):
            yield ("p", ()), frozenset(left), frozenset(right), frozenset(given)
        case t.Compare(Density() as whole, "=", product):
            yield from _factorisation(whole, list(operands("mul", product)))


def _factorisation(
    whole: Density, factors: Sequence[t.Term]
) -> list[tuple[Law, Variables, Variables, Variables]]:
    """In `p(x, y | z) = p(x | z) p(y | x)`, each factor's variables need only what it is given."""
    law, found = (whole.law, whole.parameters), []
    pending = [x for x in factors if isinstance(x, Density) and (x.law, x.parameters) == law]
    is_general = all(x == value for one in (whole, *pending) for x, value in one.arguments)
    made = Counter(x for one in pending for x in one.variables)
    if len(pending) < len(factors) or not is_general or made != Counter(whole.variables):
        return []
    if any(map(varying, whole.parameters)):
        return []
    placed = frozenset(whole.given)
    while pending:
        if (ready := next((x for x in pending if placed >= set(x.given)), None)) is None:
            return []
        own, given = frozenset(ready.variables), frozenset(ready.given)
        found.append((law, own, placed - given, given))
        placed |= own
        pending.remove(ready)
    return found


@cache
def _closure(stated: tuple[tuple[Variables, Variables, Variables], ...]) -> frozenset[_Pair]:
    """`a ⊥ b | K` and `a ⊥ c | K, b` hold together just if `a ⊥ c | K` and `a ⊥ b | K, c` do."""
    every = frozenset[t.Term]().union(*[side for sides in stated for side in sides])
    if len(every) > _MOST_VARIABLES:
        raise Rejected("the independences link too many variables")
    pending = [
        (frozenset([a, b]), given | extra)
        for one, other, given in stated
        for a in one
        for b in other
        for extra in subsets((one | other) - {a, b})
    ]
    known: set[_Pair] = set()
    while pending:
        if (new := pending.pop()) in known:
            continue
        known.add(new)
        pair, given = new
        for a in pair:
            (b,) = pair - {a}
            for c in every - pair:
                other = frozenset([a, c])
                if c not in given and (other, given | {b}) in known:
                    pending += [(other, given), (pair, given | {c})]
                elif c in given and (other, given - {c}) in known:
                    pending += [(pair, given - {c}), (other, given - {c} | {b})]
    return frozenset(known)
