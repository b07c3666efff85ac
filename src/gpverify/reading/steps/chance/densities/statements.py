"""The statement that two sides about densities make, with what its notation presupposes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, cast

from gpverify.claims.chance import moments_in
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation
from gpverify.reading.steps import constants
from gpverify.reading.steps.chance.densities import model
from gpverify.reading.steps.chance.densities.notation import (
    densities_in,
    key,
    mentions,
    variables_of,
)
from gpverify.reading.steps.chance.letters import for_every_index, generic
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import (
    Density,
    Members,
    Total,
    varying,
)
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import names, signed_factors
from gpverify.syntax.substitution import unfold
from gpverify.syntax.traversal import replace_parts


@dataclass(frozen=True)
class Sides:
    terms: tuple[t.Term, t.Term]
    shown: tuple[t.Term, t.Term]
    reading: Reading  # whose statement is still to be made


def declaration(sides: Sequence[t.Term]) -> str:
    listed = [to_latex(generic(name)) for name in sorted(set(map(key, variables_of(*sides))))]
    return rf"assume {', '.join(listed)} \text{{ random}}"


def lacks_a_constant(left: t.Term, right: t.Term) -> bool:
    """Whether `=` may stand for `∝`: nothing on the right is there to normalise the left."""
    inside = left.args[0] if isinstance(left, t.Apply) and left.op == "log" else left
    if not isinstance(inside, Density):
        return False
    own = set(inside.variables)
    parts = densities_in(right) if inside is not left else [x for x, _ in signed_factors(right)]
    return all(own & varying(model.general(part)) for part in parts)


def reading_of(
    sides: Sides, op: str, head: t.Term | None, domain: Sequence[t.Condition]
) -> Reading | None:
    """The statement, with `∝` and `+ const` meant in the variables of the chain's first density."""
    (left, right), statement = sides.shown, cast(Relation, sides.reading.statement)
    own = set(map(key, variables_of(*sides.terms)))
    hypotheses = (*statement.hypotheses, *[h for h in domain if own.isdisjoint(names(h))])
    hypotheses = tuple(
        h
        for h in hypotheses
        if not {name.upper() for name in h.free} & own
        or h.free & names(*variables_of(*sides.terms))
    )
    bare = constants.stripped(left, right) if op in ("=", "+") else None
    if op not in ("∝", "+") and not bare:
        return replace(
            sides.reading, statement=Relation(left, cast(Literal["="], op), right, hypotheses)
        )
    first = densities_in(unfold(head))[:1] if head is not None else []
    if not first or len(densities_in(unfold(cast(t.Term, head)))) > 1:
        return None
    if op != "∝":
        left, right = (t.Apply("exp", (side,)) for side in bare or (left, right))
    values = first[0].values
    if any(mentions(x, values) for x in variables_of(*sides.terms) if x not in first[0].variables):
        return None
    note = "; ".join(filter(None, [f"∝ in {', '.join(map(str, values))}", sides.reading.note]))
    symbols = tuple(x for x in values if isinstance(x, t.Symbol))
    if len(symbols) == len(values):
        return replace(
            sides.reading, statement=Relation(left, "∝", right, hypotheses, symbols), note=note
        )
    if list(map(str, values)) != list(map(str, first[0].variables)):
        return None
    left, right = (x / Total("sum", first[0].variables, model.general(x)) for x in (left, right))
    return replace(sides.reading, statement=Relation(left, "=", right, hypotheses), note=note)


def _whole_blocks(variables: Sequence[t.Term]) -> dict[t.Node, t.Node]:
    """`y_{1:n}` is one variable where nothing else of its family is named."""
    keys = Counter(map(key, variables))
    whole = [x for x in variables if isinstance(x, Members) and keys[key(x)] == 1]
    return {x: t.RandomSymbol(str(x)) for x in whole}


def under(reading: Reading, stated: Sequence[t.Condition]) -> Reading:
    """The reading with these conditions, and with what its notation says of its variables."""
    statement = cast(Relation, reading.statement)
    is_looped = any(isinstance(x, t.Iterated) for side in statement.formulas() for x in side.walk())
    is_said = any(isinstance(x, t.Indexed) for condition in stated for x in condition.walk())
    listed = variables_of(*statement.formulas(), *stated)
    blocks = {} if is_looped or is_said else _whole_blocks(listed)
    left, right = (replace_parts(side, blocks.get) for side in (statement.lhs, statement.rhs))
    statement = replace(statement, lhs=left, rhs=right)
    stated = [replace_parts(condition, blocks.get) for condition in stated]
    variables = variables_of(unfold(statement.lhs), unfold(statement.rhs), *stated)
    keys = set(map(key, variables))
    keys |= {
        name for m in moments_in(*statement.formulas()) for name in names(m) if name[0] in "UVWXYZ"
    }
    random = [for_every_index(t.IsRandom(generic(name))) for name in sorted(keys)]
    free = (
        statement.lhs.free | statement.rhs.free | frozenset[str]().union(*[c.free for c in stated])
    )
    whole = [t.IsInteger(t.Symbol(name)) for name in sorted(names(*variables) & free)]
    members = [x for x in variables if isinstance(x, t.RandomSymbol) and len(x.indices) == 1]
    own = set(variables_of(*statement.formulas()))
    apart = [
        a.indices[0].ne(b.indices[0])
        for a, b in combinations([x for x in members if x in own and x.free <= free], 2)
        if a.name == b.name and a.free != b.free
    ]
    hypotheses = dict.fromkeys([*statement.hypotheses, *whole, *apart, *random, *stated])
    return replace(reading, statement=replace(statement, hypotheses=tuple(hypotheses)))
