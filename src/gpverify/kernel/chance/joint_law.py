"""What the hypotheses say of the joint law: independence, samples, and moments with a value."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from gpverify.claims.chance import declared_random, key_of, moment, random_symbols
from gpverify.claims.statements import Goal
from gpverify.kernel.binders import is_endless
from gpverify.kernel.chance.polynomials import index_term, linear
from gpverify.kernel.errors import Rejected
from gpverify.library.principles import Principle
from gpverify.syntax.queries import quantified_conjuncts
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    TRUE,
    Compare,
    Condition,
    ForAll,
    Independent,
    IsInteger,
    IsRandom,
    Iterated,
    Moment,
    Node,
    RandomSymbol,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import N, rebuild

Sources = frozenset[Term]


def sources(*atoms: Term) -> Sources:
    """The random symbols of which these atoms are functions."""

    def within(node: Node) -> Iterator[Term]:
        if isinstance(node, RandomSymbol):
            yield node
        else:
            for part in node.given if isinstance(node, Moment) else node.children:
                yield from within(part)

    return frozenset(found for atom in atoms for found in within(atom))


def with_plain_indices(node: N) -> N:
    """The node with `X_{t-1+1}` written as `X_t`, so that equal members look alike."""
    return rebuild(
        node,
        lambda part: (
            RandomSymbol(part.name, tuple(index_term(linear(i)) for i in part.indices))
            if isinstance(part, RandomSymbol)
            else part
        ),
    )


def require_whole_indices(node: Node, facts: tuple[Condition, ...]) -> None:
    if isinstance(node, Iterated | ForAll):
        facts = (*facts, IsInteger(node.var))
    for index in node.indices if isinstance(node, RandomSymbol) else ():
        linear(index)
        if any(IsInteger(Symbol(name)) not in facts for name in index.free):
            raise Rejected(f"the index of {node} may not be an integer")
    for child in node.children:
        require_whole_indices(child, facts)


@dataclass(frozen=True)
class Reduction:
    """A goal about numbers, and the principles by which it implies one about a joint law."""

    goal: Goal
    principles: tuple[Principle, ...]


class JointLaw:
    """It uses a hypothesis about a family only if that is stated for every index."""

    def __init__(self, hypotheses: tuple[Condition, ...]) -> None:
        self._general = [
            ([quantifier.var.name for quantifier in quantifiers], part)
            for quantifiers, part in quantified_conjuncts(*hypotheses)
            if all(map(is_endless, quantifiers))
        ]
        self._said = declared_random(hypotheses)
        self._kinds = declared_random(
            part
            for indices, part in self._general
            if isinstance(part, IsRandom) and isinstance(part.subject, RandomSymbol)
            if part.subject.indices == tuple(map(Symbol, indices)) and len(indices) < 2
        )

    def says(self, variable: Term, *kinds: str) -> bool:
        """Whether the symbol, or its whole family, is of one of these kinds."""
        if not isinstance(variable, RandomSymbol) or len(variable.indices) > 1:
            return False
        return not self._kinds.get(key_of(variable), set()).isdisjoint(kinds)

    def _may_be_event(self, variable: Term) -> bool:
        return isinstance(variable, RandomSymbol) and "event" in self._said.get(
            key_of(variable), ()
        )

    def products(self) -> Iterator[Condition]:
        """`P(A ∩ B ∩ C) P(C) = P(A ∩ C) P(B ∩ C)`, for events with `A ⊥ B | C`."""
        for indices, part in self._general:
            match part:
                case Independent((a,), (b,), (c,)) if not indices:
                    if all(self.says(event, "event") for event in (a, b, c)):
                        left = moment("E", a * b * c) * moment("E", c)
                        yield left.eq(moment("E", a * c) * moment("E", b * c))

    def independences(self, near: Sources) -> Iterator[tuple[Sources, Sources, Sources]]:
        """The two sides and the given of each statement of independence, both ways round."""
        for part in self._instances(Independent, near):
            assert isinstance(part, Independent)
            left, right, given = map(frozenset, (part.left, part.right, part.given))
            # Given an event C, independence is stated where C occurs, and not where it does not.
            if any(self._may_be_event(variable) for variable in given):
                continue
            if all(isinstance(variable, RandomSymbol) for variable in left | right | given):
                yield left, right, given
                yield right, left, given

    def separates(self, one: Sources, other: Sources, given: Sources) -> bool:
        """Whether `one ⊥ other | given`. Parts of independent sides may be added to the given."""
        return any(
            known <= given <= known | left | right
            and one <= left | given
            and other <= right | given
            for left, right, known in self.independences(one | other)
        )

    def counts(self, count: Term, members: Collection[RandomSymbol]) -> bool:
        """Whether it is a whole number from 0 up, and independent of the members' one family."""
        stated = [part for indices, part in self._general if not indices]
        is_whole = IsInteger(count) in stated and {count >= 0, count > 0, count >= 1} & set(stated)
        if not is_whole or len({x.name for x in members}) != 1:
            return False
        name = next(iter(members)).name
        return any(
            {frozenset(part.left), frozenset(part.right)} == {frozenset([count]), frozenset([each])}
            for indices, part in self._general
            if isinstance(part, Independent) and not part.given and len(indices) == 1
            for each in [RandomSymbol(name, (Symbol(indices[0]),))]
            if all(len(member.indices) == 1 for member in members)
        )

    def values(self, near: Sources) -> Iterator[tuple[Term, Sources, Term]]:
        """Each `(quantity, given, value)` for which `E[quantity | given] = value` is stated."""
        for part in self._instances(Compare, near):
            assert isinstance(part, Compare)
            stated, value = part.lhs, part.rhs
            if not isinstance(stated, Moment):
                stated, value = value, stated
            if part.op != "=" or not isinstance(stated, Moment) or stated.event != TRUE:
                continue
            first, last, given = stated.args[0], stated.args[-1], stated.given
            if not all(isinstance(variable, RandomSymbol) for variable in given):
                continue
            if stated.kind in ("E", "P"):
                yield first, frozenset(given), value
            elif stated.kind != "Corr":
                means = moment("E", first, given=given) * moment("E", last, given=given)
                spread = value**2 if stated.kind == "SD" else value
                yield first * last, frozenset(given), spread + means

    def _instances(self, kind: type, near: Iterable[Term]) -> Iterator[Condition]:
        indices = sorted({i for v in random_symbols(*near) for i in v.indices}, key=str)
        for names, part in self._general:
            if isinstance(part, kind) and any(random_symbols(part)):
                for chosen in product(indices, repeat=len(names)):
                    yield with_plain_indices(
                        substitute(part, dict(zip(names, chosen, strict=True)))
                    )
