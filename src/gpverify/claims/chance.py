"""Formulas about random quantities: building them, and telling which letters are random.

A formula is written with plain symbols, and its hypotheses say which of them are random.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from gpverify.syntax.chance.densities import DensityTerm, Members, has_densities
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.names import INVERSE, family_key
from gpverify.syntax.queries import quantified_conjuncts
from gpverify.syntax.terms import (
    TRUE,
    Binder,
    Compare,
    Condition,
    Independent,
    Indexed,
    Indicator,
    IsRandom,
    Moment,
    MomentKind,
    Node,
    Number,
    Opaque,
    Randomness,
    RandomSymbol,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import N, replace_parts

Variable = Symbol | Indexed | RandomSymbol


def moment(
    kind: MomentKind, *args: Term, given: Iterable[Term] = (), event: Condition = TRUE
) -> Moment:
    return Moment(kind, args, tuple(given), event)


def probability(of: Condition, given: Iterable[Term] = (), event: Condition = TRUE) -> Moment:
    return moment("P", Indicator(of), given=given, event=event)


def occurs(event: Term) -> Condition:
    """That the event with this name occurs. The `places` of its 0 tell the printer so."""
    return Compare(event, "!=", Number(Fraction(0), 0))


def mutually_independent(variables: Sequence[Term], given: Sequence[Term] = ()) -> list[Condition]:
    """Each is independent of all those after it together."""
    return [
        Independent((variable,), tuple(variables[after:]), tuple(given))
        for after, variable in enumerate(variables[:-1], 1)
    ]


@lru_cache(maxsize=1 << 14)
def involves_chance(node: Node) -> bool:
    own = isinstance(node, Moment | IsRandom | Independent | HasLaw | RandomSymbol | DensityTerm)
    return own or any(map(involves_chance, node.children))


@lru_cache(maxsize=1 << 14)
def has_smooth_call(node: Node) -> bool:
    own = isinstance(node, Opaque) and (node.smooth or node.name.endswith(INVERSE))
    return own or any(map(has_smooth_call, node.children))


def variables_in(*nodes: Node) -> frozenset[str]:
    """The `key_of` each variable that a density, a total or an entropy names."""
    parts = [part for node in nodes if has_densities(node) for part in node.walk()]
    blocks = [family_key(part.name) for part in parts if isinstance(part, Members)]
    return frozenset([*blocks, *[key_of(x) for x in parts if isinstance(x, RandomSymbol)]])


def key_of(variable: Variable) -> str:
    """The name of a symbol, or the `family_key` of a member."""
    is_member = not isinstance(variable, Symbol) and variable.indices
    return family_key(variable.name) if is_member else variable.name


def declared_random(hypotheses: Iterable[Condition]) -> dict[str, set[Randomness]]:
    """What the hypotheses say of each random letter, by its `key_of`."""
    found: dict[str, set[Randomness]] = {}
    for _, part in quantified_conjuncts(*hypotheses):
        if isinstance(part, IsRandom) and isinstance(part.subject, Variable):
            found.setdefault(key_of(part.subject), set()).add(part.kind)
    return found


def with_random_symbols(node: N, keys: frozenset[str]) -> N:
    """The node with a `RandomSymbol` for each free letter that has one of these keys."""

    def typed(part: Node) -> Node | None:
        if isinstance(part, Binder) and part.var.name in keys:
            scoped = [with_random_symbols(x, keys - {part.var.name}) for x in part.scoped]
            outer = [with_random_symbols(x, keys) for x in part.outer]
            return part.with_children([part.var, *scoped, *outer])
        if isinstance(part, Symbol) and part.name in keys:
            return RandomSymbol(part.name)
        if isinstance(part, Indexed) and key_of(part) in keys:
            return RandomSymbol(
                part.name, tuple(with_random_symbols(i, keys) for i in part.indices)
            )
        return None

    return replace_parts(node, typed)


def random_symbols(*nodes: Node) -> Iterator[RandomSymbol]:
    return (part for node in nodes for part in node.walk() if isinstance(part, RandomSymbol))


def moments_in(*nodes: Node) -> Iterator[Moment]:
    return (part for node in nodes for part in node.walk() if isinstance(part, Moment))
