"""The search for an integral's value: facts, antiderivatives, substitutions and splits."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal, TypeAlias

from gpverify.kernel.algebra.rules import vanishes
from gpverify.kernel.binders import is_finite, is_infinite, open_parts
from gpverify.kernel.calculus.growth import Undecided
from gpverify.kernel.calculus.integrals import (
    converges,
    fundamental,
    linear,
    ordered,
    pieces_of,
    reverse,
    split,
    substitution,
)
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import (
    ONE,
    OO,
    Apply,
    Compare,
    Integral,
    Term,
)
from gpverify.tactics.calculus.antiderivatives import antiderivative
from gpverify.tactics.calculus.integral_facts import complete, incomplete
from gpverify.tactics.calculus.shapes import (
    FactInstance,
    NoClosedForm,
    Shape,
    affine,
    decompose,
    resolved,
    shape_of,
)
from gpverify.tactics.calculus.substitutions import Change, changed, changes
from gpverify.tactics.monomials import Monomial, factors, simplified

DEPTH = 7  # of substitutions and splits

# How to integrate a kernel. A term is a point to split at, and None leaves only convergence.
IntegrationPlan: TypeAlias = FactInstance | Change | Term | Literal["antiderivative"] | None
Parts: TypeAlias = list[tuple[Term, Shape]]


def integrate(context: Context, node: Integral, depth: int = DEPTH) -> Theorem:
    """The integral's value, in which the parts without a closed form are convergent integrals.

    Below the top level, only a closed form will do.
    """
    if not depth:
        raise NoClosedForm(node)
    if node.lower == OO or node.upper == -OO or _descending(context, node):
        forward = replace(node, lower=node.upper, upper=node.lower)
        return reverse(context, integrate(context, forward, depth))
    inner, node = enter(context, node)
    body = resolved(inner, node.body)
    for point in _break_points(context, inner, replace(node, body=body)):
        return _split_at(context, node, point, depth)
    kernels = decompose(inner, body, node.var)
    is_line = (node.lower, node.upper) == (-OO, OO)
    if len(kernels) > 1 and (is_line or all(_has_compound_base(g) for _, g in kernels)):
        # The parts of a product that is multiplied out may diverge.
        constant, kernel = factors(inner, body).split(node.var.name)
        if citation := complete(inner, node, shape_of(inner, kernel, node.var)):
            with suppress(Rejected):
                return linear(context, node, [(constant, citation.theorem(context))])
    parts = [(c, shape_of(inner, g, node.var)) for c, g in kernels]
    return _part_by_part(context, inner, node, parts, depth)


def _part_by_part(
    context: Context, inner: Context, node: Integral, parts: Parts, depth: int
) -> Theorem:
    """The integral of Σ c·g, with the parts that share a plan taken together."""
    groups: dict[IntegrationPlan, Parts] = {}
    for c, shape in parts:
        groups.setdefault(_plan(context, inner, node, shape), []).append((c, shape))
    known, unsolved, failures = [], [], []
    for plan, group in groups.items():
        try:
            known.append(_carry_out(context, inner, node, plan, group, depth))
        except Rejected as rejection:
            if not ordered(context, node) and entails(context, node.lower <= node.upper):
                raise Undecided(node.upper - node.lower) from None
            if depth < DEPTH or isinstance(rejection, Undecided):
                raise
            unsolved += group
            failures += [rejection] * (not isinstance(rejection, NoClosedForm))
    if unsolved and [c for c, _ in parts] != [ONE]:
        with suppress(Rejected):  # the parts may diverge where their sum does not
            known += [(c, converges(context, replace(node, body=s.term))) for c, s in unsolved]
            unsolved = []
    if not unsolved:
        return linear(context, node, known)
    try:
        return converges(context, node)
    except Rejected as rejection:
        raise (failures[0] if failures else rejection) from None


def _has_compound_base(kernel: Monomial) -> bool:
    return any(isinstance(base, Apply) and base.op == "add" for base, _ in kernel.powers)


def _descending(context: Context, node: Integral) -> bool:
    return is_finite(node) and entails(context, node.upper < node.lower)


def _split_at(context: Context, node: Integral, point: Term, depth: int) -> Theorem:
    pieces = [integrate(context, piece, depth) for piece in pieces_of(node, point)]
    return split(context, node, point, [None, *pieces])


def _break_points(context: Context, inner: Context, node: Integral) -> Iterator[Term]:
    """The points inside the range at which the body changes its formula."""
    for part in open_parts(node.body):
        match part:
            case Apply("abs" | "sign", (gap,)):
                pass
            case Apply("min" | "max", (left, right)) | Compare(left, _, right):
                gap = left - right
            case _:
                continue
        line = affine(inner, gap, node.var)
        if line is None or entails(inner, gap > 0) or entails(inner, gap < 0):
            continue
        if not entails(context, line[1].ne(0)):
            raise Undecided(line[1])
        point = simplified(context, -line[0] / line[1])
        ends = (node.lower, 1), (node.upper, -1)
        distances = [sign * (point - end) for end, sign in ends if not is_infinite(end)]
        for distance in distances:
            if not entails(context, distance >= 0):
                raise Undecided(distance)
        if not any(vanishes(context, distance) for distance in distances):
            yield point


def _plan(context: Context, inner: Context, node: Integral, shape: Shape) -> IntegrationPlan:
    if citation := complete(inner, node, shape):
        return citation
    if antiderivative(inner, shape.term, node.var):
        return "antiderivative"
    return incomplete(inner, node, shape) or next(changes(context, inner, node, shape), None)


def _carry_out(
    context: Context,
    inner: Context,
    node: Integral,
    plan: IntegrationPlan,
    group: Parts,
    depth: int,
) -> tuple[Term, Theorem]:
    """A constant and a closed form, whose product is the integral of the group."""
    weight: Term = ONE
    if len(group) == 1:
        weight, group = group[0][0], [(ONE, group[0][1])]
    node = replace(node, body=add_all(c * shape.term for c, shape in group))
    match plan:
        case FactInstance():
            return weight, plan.theorem(context)
        case Change():
            change, new = changed(context, node, plan)
            return weight, substitution(context, node, change, integrate(context, new, depth - 1))
        case Term():
            return weight, _split_at(context, node, plan, depth - 1)
        case "antiderivative" if found := antiderivative(inner, node.body, node.var):
            return weight, fundamental(context, node, found)
    raise NoClosedForm(node)
