"""Sums over a sample, compared term by term."""

from collections import defaultdict
from dataclasses import replace
from typing import cast

from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation
from gpverify.reading.steps.chance.densities.notation import key, variables_of
from gpverify.reading.steps.chance.densities.shapes import loose_names
from gpverify.syntax import terms as t
from gpverify.syntax.queries import names, signed_summands
from gpverify.syntax.substitution import add_all, unfold


def of_one_term(reading: Reading) -> Reading | None:
    """`a_i ≥ b_i` for `c + ∑ a_i ≥ c + ∑ b_i`. It only helps, unless the sum may have one term."""
    statement = cast(Relation, reading.statement)
    sides = [list(signed_summands(side)) for side in (statement.lhs, statement.rhs)]
    sums = [[(x, negated) for x, negated in side if isinstance(x, t.Sum)] for side in sides]
    others = [[part for part in side if not isinstance(part[0], t.Sum)] for side in sides]
    ranges = {(x.var, x.lower, x.upper, x.where) for side in sums for x, _ in side}
    if statement.op not in ("=", "<=", ">=") or len(ranges) != 1 or not all(sums):
        return None
    index, lower, upper, where = ranges.pop()
    if others[0] != others[1] or any(index.name in x.free for x in statement.hypotheses):
        return None
    left, right = (add_all([-x.body if negated else x.body for x, negated in own]) for own in sums)
    indices, variables = defaultdict(set), variables_of(unfold(left), unfold(right))
    for variable in variables:
        indices[key(variable)].add(variable.free)
    if any(len(own) > 1 for own in indices.values()):
        return None  # x_i may be the x_1 beside it
    note = "; ".join(filter(None, ["term by term", reading.note]))
    is_needed = (
        (lower, where) == (t.ONE, t.TRUE)
        and isinstance(upper, t.Symbol)
        and upper.name not in names(left, right)
        and all(x.children in ((), (index,)) for x in variables)
        and not loose_names([unfold(left), unfold(right)])
    )
    statement = replace(statement, lhs=left, rhs=right)
    return replace(reading, statement=statement, note=note, helps_only=not is_needed)
