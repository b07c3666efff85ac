"""Guesses at substitutions that bring an integral nearer to a fact, and at points to split at."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gpverify.kernel.algebra.rules import vanishes
from gpverify.kernel.binders import is_infinite, open_parts
from gpverify.kernel.calculus.derivatives import differentiate
from gpverify.kernel.calculus.integrals import (
    ordered,
)
from gpverify.kernel.calculus.limits import Approach
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context
from gpverify.syntax.operators import exp, log
from gpverify.syntax.substitution import add_all, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Integral,
    Symbol,
    Term,
)
from gpverify.tactics.calculus.shapes import (
    Shape,
    affine,
    decompose,
    ends_at,
    natural,
    shape_of,
)
from gpverify.tactics.monomials import coefficients, simplified

SHIFTED = ("rgamma", "digamma", "polygamma")  # their normal forms bring factors that mislead


@dataclass(frozen=True)
class Change:
    """The substitution u = forward(x), x = backward(u). Both are written in the one variable."""

    forward: Term
    backward: Term


def changed(context: Context, node: Integral, change: Change) -> tuple[Term, Integral]:
    """The old variable in terms of the new, and the integral over the new."""
    x = node.var
    inner, _ = enter(context, node)

    def image(end: Term, side: int) -> Term:
        if is_infinite(end) or ordered(context, node):
            return Approach(context, x, end, side).limit(change.forward)
        return simplified(context, substitute(change.forward, {x.name: end}))

    ends = [image(node.lower, 1), image(node.upper, -1)]
    rising = provable(inner, differentiate(inner, change.forward, x) > 0)
    new = Integral(x, ZERO, *(ends if rising else ends[::-1]))
    slope = differentiate(enter(context, new)[0], change.backward, x)
    body = substitute(node.body, {x.name: change.backward}) * (slope if rising else -slope)
    return change.backward, replace(new, body=body)


def changes(
    context: Context, inner: Context, node: Integral, shape: Shape
) -> Iterator[Change | Term]:
    """Substitutions and points to split at, the most promising first."""
    x, lower, upper = node.var, node.lower, node.upper
    if any(isinstance(base, Apply) and base.op in SHIFTED for base in shape.others):
        return
    bases = [b for b in shape.others if not (isinstance(b, Apply) and b.op == "log")]
    yield from _logs_and_exponentials(inner, shape, bases, x)
    yield from _completed_squares(context, inner, shape, bases, x)
    if lower == -OO and upper == OO:
        yield ZERO
    if lower == -OO or (upper != OO and entails(context, upper <= 0)):
        yield Change(-x, -x)
    yield from _towards_zero(context, inner, node, shape, bases)


def _logs_and_exponentials(
    inner: Context, shape: Shape, bases: list[Term], x: Symbol
) -> Iterator[Change]:
    """u = ln x, as for exp(-(ln x)²), and u = exp(cx), as for 1/(1 + exp(cx))."""
    nested = [part for term in (*shape.exponent, *bases) for part in open_parts(term)]
    if log(x) in nested or natural(inner, shape.others.get(log(x), ZERO)) is None:
        yield Change(log(x), exp(x))
    for part in nested:
        match part:
            case Apply("exp", (argument,)) | Apply("pow", (Apply("e"), argument)):
                if line := affine(inner, argument, x):
                    yield Change(exp(line[1] * x), log(x) / line[1])


def _completed_squares(
    context: Context, inner: Context, shape: Shape, bases: list[Term], x: Symbol
) -> Iterator[Change]:
    """u = x + b/2a, where the exponent or a base is ax² + bx + c."""
    polynomial = natural(inner, shape.power) is not None
    for term in (add_all(c * g for g, c in shape.exponent.items()), *bases):
        match coefficients(inner, term, x.name):
            case [_, b, a] if polynomial and not vanishes(inner, b):
                yield _shifted(x, simplified(context, -b / (2 * a)))


def _towards_zero(
    context: Context, inner: Context, node: Integral, shape: Shape, bases: list[Term]
) -> Iterator[Change | Term]:
    """Move a linear base's root to 0, as for (x - a)^s from a. Then take out inner powers."""
    x, lower = node.var, node.lower
    polynomial = natural(inner, shape.power) is not None
    lines = [line for base in bases if (line := affine(inner, base, x))]
    roots = [simplified(context, -c / d) for c, d in lines]
    to_root = [_shifted(x, roots[0])] if polynomial and len(roots) == len(bases) == 1 else []
    from_zero = ends_at(inner, lower, 0)
    if not from_zero:
        if any(vanishes(context, root - lower) for root in roots):
            yield _shifted(x, lower)
        yield from to_root
    yield from _powers(context, node, _inner_powers(inner, shape, bases, x))
    if from_zero:
        yield from _rescaled(context, inner, node, shape, bases, roots)
        yield from to_root
    elif not polynomial and node.upper != OO and entails(context, lower >= 0):
        yield ZERO  # an incomplete integral is the difference of two that start at 0


def _powers(context: Context, node: Integral, powers: Iterator[Term]) -> Iterator[Change | Term]:
    """u = xᵖ, as for exp(-xᵖ). A range on both sides of 0 is split there first."""
    x, lower, upper = node.var, node.lower, node.upper
    for power in powers:
        if entails(context, lower >= 0):
            yield Change(x**power, x ** (1 / power))
        elif entails(context, lower < 0) and (upper == OO or entails(context, upper > 0)):
            yield ZERO


def _rescaled(
    context: Context,
    inner: Context,
    node: Integral,
    shape: Shape,
    bases: list[Term],
    roots: list[Term],
) -> Iterator[Change]:
    """From 0: u = x/c for a base x ± c, and u = 1 - x for a lone ln(1 - x)."""
    x, sizes = node.var, [simplified(context, abs(root)) for root in roots]
    if sizes and ONE not in sizes:
        yield Change(x / sizes[0], sizes[0] * x)
    if (
        ends_at(inner, node.upper, 1)
        and log(x) not in shape.others
        and len(shape.others) > len(bases)
    ):
        yield Change(1 - x, 1 - x)


def _shifted(x: Symbol, origin: Term) -> Change:
    return Change(x - origin, x + origin)


def _inner_powers(inner: Context, shape: Shape, bases: list[Term], x: Symbol) -> Iterator[Term]:
    """Each p ≠ 1 such that the exponent, or a base, is a function of x^p alone."""
    for term in (add_all(shape.exponent), *bases):
        match [shape_of(inner, g, x) for _, g in decompose(inner, term, x) if g.powers]:
            case [Shape(_, power, exponent, others)] if not (exponent or others or power == ONE):
                yield power
