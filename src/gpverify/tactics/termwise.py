"""Relating the sums, products and integrals of a goal by what stands under their signs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product
from typing import TypeAlias

from gpverify.kernel import logic
from gpverify.kernel.algebra.rules import algebra, simplified, vanishes
from gpverify.kernel.binders import canonical, is_finite, open_parts
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.solver import enter
from gpverify.kernel.termwise import congruence, reindex, termwise
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.substitution import add_all, fresh, substitute
from gpverify.syntax.terms import (
    ONE,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Compare,
    Condition,
    ForAll,
    Indexed,
    Indicator,
    Integral,
    Iterated,
    Node,
    Or,
    Piecewise,
    Sum,
    Term,
)
from gpverify.tactics.monomials import monomials

Prover: TypeAlias = Callable[[Context, Condition], Theorem]
MAX_PAIRS = 4


def links(context: Context, goal: Compare, prove: Prover) -> Iterator[list[Theorem]]:
    """Lists of theorems, from each of which the goal may follow by algebra."""
    lhs, rhs = (goal.rhs, goal.lhs) if goal.op in (">", ">=") else (goal.lhs, goal.rhs)
    paired = []
    for left, right in islice(product(_totals(lhs), _totals(rhs)), MAX_PAIRS):
        with suppress(Rejected):
            paired += _by_bodies(context, left, right, goal.op == "=", prove)
    yield paired
    for total in _gathered(context, lhs - rhs, weigh=goal.op != "="):
        with suppress(Rejected):
            equal = _by_bodies(context, total, replace(total, body=ZERO), goal.op == "=", prove)
            yield [algebra(context, lhs - rhs, total), *equal]


def hides_cases(context: Context, left: Term) -> bool:
    """Whether the sums in `left`, which algebra left over, may need cases, as Σ |y[i]| does."""
    inside = [part for total in _totals(left) for part in total.body.walk()]
    ruled = [part for f in context.facts if isinstance(f, ForAll) for part in f.body.walk()]
    return any(
        isinstance(part, Indicator | Piecewise | Binder)
        or (isinstance(part, Apply) and part.op in ("abs", "sign", "binomial"))
        for part in inside
    ) or any(isinstance(p, Or) or (isinstance(p, Compare) and p.op in ("=", "<=")) for p in ruled)


def _totals(node: Node) -> list[Iterated | Integral]:
    return [part for part in open_parts(node) if isinstance(part, Iterated | Integral)]


def _by_bodies(
    context: Context,
    left: Iterated | Integral,
    right: Iterated | Integral,
    equal: bool,
    prove: Prover,
) -> list[Theorem]:
    if canonical(left) == canonical(right) or _range(left) != _range(right):
        return []
    inner, own = enter(context, left)
    other = substitute(right.body, {right.var.name: own.var})
    if equal:
        return [congruence(context, left, prove(inner, own.body.eq(other)))]
    return [termwise(context, left, right, prove(inner, own.body <= other))]


def _range(node: Iterated | Integral) -> Term:
    return canonical(replace(node, body=ONE))


def reindexed(context: Context, goal: Compare) -> Iterator[list[Theorem]]:
    """Shift or reverse one finite range onto another of the same length."""
    finite = [node for node in _totals(goal) if isinstance(node, Iterated) and is_finite(node)]
    for node, other in islice(combinations(finite, 2), MAX_PAIRS):
        if node.lower == other.lower and _only_subscripts(node) and _only_subscripts(other):
            continue
        if vanishes(context, node.upper - node.lower - other.upper + other.lower):
            with suppress(Rejected):
                if node.lower != other.lower:
                    yield [reindex(context, node, node.lower - other.lower, reflect=False)]
                yield [reindex(context, node, node.upper + other.lower, reflect=True)]


def _only_subscripts(node: Iterated) -> bool:
    parts = list(node.body.walk())
    subscripts = [index for part in parts if isinstance(part, Indexed) for index in part.indices]
    return parts.count(node.var) == subscripts.count(node.var)


def _gathered(context: Context, gap: Term, weigh: bool) -> Iterator[Sum]:
    """The gap as one finite sum. With `weigh`, equations about sums are added or taken away."""
    given = [f for f in context.facts if isinstance(f, Compare) and f.op == "=" and _totals(f)]
    plain = (
        Context([f for f in context.facts if f not in given], context.session) if given else context
    )
    used = given[: 2 * weigh]
    for weights in product((0, 1, -1), repeat=len(used)):
        extra = [w * (fact.lhs - fact.rhs) for w, fact in zip(weights, used, strict=True)]
        if (total := _as_one_sum(plain, add_all([gap, *extra]))) is not None:
            yield total


def _as_one_sum(context: Context, term: Term) -> Sum | None:
    var = fresh("i", context.free | term.free)
    bodies, rest, ranges = [], [], set()
    for monomial in monomials(context, term):
        sums = [b for b, e in monomial.powers if isinstance(b, Sum) and e == ONE and is_finite(b)]
        if sums and sums[0].where == TRUE:
            body = substitute(sums[0].body, {sums[0].var.name: var})
            bodies.append(logic.replaced(monomial.term, {sums[0]: body}))
            ranges.add((sums[0].lower, sums[0].upper))
        else:
            rest.append(monomial.term)
    if len(ranges) != 1:
        return None
    ((lower, upper),) = ranges
    share = simplified(context, add_all(rest) / (upper - lower + 1))
    return Sum(var, add_all([*bodies, share]), TRUE, lower, upper)
