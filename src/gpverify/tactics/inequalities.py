"""Instances of the cited inequalities and addition formulas that may bear on a goal."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice

from gpverify.kernel.binders import canonical, is_finite, open_parts, symbols
from gpverify.kernel.errors import Rejected
from gpverify.kernel.logic import instance
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.kernel.termwise import cauchy_schwarz, partial_sum
from gpverify.kernel.theorem import Context, Theorem
from gpverify.library.inequalities import ANGLE_SUMS, DIGAMMA_BOUNDS, GAMMA_BOUNDS
from gpverify.library.integrals_and_sums import Fact
from gpverify.syntax.operators import sqrt
from gpverify.syntax.queries import families
from gpverify.syntax.terms import ONE, Apply, Compare, Node, Sum, Term
from gpverify.tactics.monomials import monomials

MAX_PAIRS = 3


def gamma_bounds(context: Context, goal: Compare) -> list[Theorem]:
    found = []
    for fact, x in (
        match for part in open_parts(goal) if symbols(part) for match in _bounds_on(part)
    ):
        with suppress(Rejected):
            found.append(instance(context, fact, {"x": x}))
    return found


def sum_bounds(context: Context, goal: Compare) -> Iterator[list[Theorem]]:
    sums = [canonical(p) for p in open_parts(goal) if isinstance(p, Sum) and is_finite(p)]
    for node in [s for s in sums if s.upper.free and not families(s)][:MAX_PAIRS]:
        with suppress(Rejected):
            yield [partial_sum(context, node)]
    squares = [replace(s, body=root) for s in sums if (root := _exact_root(s.body))]
    roots = squares or [replace(s, body=sqrt(s.body)) for s in sums]
    for u, v in islice(
        combinations([*roots, *[replace(s, body=ONE) for s in squares[:1]]], 2), MAX_PAIRS
    ):
        with suppress(Rejected):
            yield [cauchy_schwarz(context, u, v)]


def angle_sums(context: Context, goal: Compare) -> list[Theorem]:
    """The addition formula for each angle that is a sum or a double: sin(x + y), or cos(2x)."""
    found = []
    for call in open_parts(goal):
        if (
            isinstance(call, Apply)
            and call.op in ANGLE_SUMS
            and (angle := monomials(context, call.args[0]))
        ):
            head = angle[0].term / (abs(angle[0].coefficient) if len(angle) == 1 else 1)
            if len(angle) > 1 or abs(angle[0].coefficient) == 2:
                found.append(
                    instance(context, ANGLE_SUMS[call.op], {"x": head, "y": call.args[0] - head})
                )
    return found


def _bounds_on(part: Node) -> list[tuple[Fact, Term]]:
    match part:
        case Apply("factorial", (x,)):
            return [(fact, x) for fact in GAMMA_BOUNDS]
        case Apply("gamma", (x,)):
            return [(fact, x) for fact in GAMMA_BOUNDS] + [(GAMMA_BOUNDS[-1], x - 1)]
        case Apply("digamma", (x,)):
            return [(fact, x) for fact in DIGAMMA_BOUNDS]
    return []


def _exact_root(term: Term) -> Term | None:
    match term:
        case Apply("pow", (base, exponent)) if literal(exponent) == 2:
            return base
    return None
