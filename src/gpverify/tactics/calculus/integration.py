"""The search for an integral's value: facts, antiderivatives, substitutions and splits."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from gpverify.kernel.binders import is_finite, is_infinite, open_parts
from gpverify.kernel.calculus.derivatives import differentiate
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
from gpverify.kernel.calculus.limits import Approach
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.operators import exp, log
from gpverify.syntax.rewriting import add_all, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    PI,
    ZERO,
    Apply,
    Compare,
    Integral,
    Symbol,
    Term,
    TermLike,
    as_term,
)
from gpverify.tactics.calculus.antiderivatives import antiderivative
from gpverify.tactics.calculus.shapes import (
    FactInstance,
    NoClosedForm,
    Shape,
    affine,
    decompose,
    equals,
    natural,
    resolved,
    shape_of,
)
from gpverify.tactics.monomials import Monomial, coefficients, factors, is_zero, simplified

DEPTH = 7  # of substitutions and splits
SHIFTED = ("rgamma", "digamma", "polygamma")  # their normal forms bring factors that mislead


@dataclass(frozen=True)
class Change:
    """The substitution u = forward(x), x = backward(u). Both are written in the one variable."""

    forward: Term
    backward: Term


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
    if len(kernels) > 1 and all(_has_compound_base(g) for _, g in kernels):
        # The parts of a product that is multiplied out may diverge.
        constant, kernel = factors(inner, body).split(node.var.name)
        if citation := _complete(inner, node, shape_of(inner, kernel, node.var)):
            with suppress(Rejected):
                return linear(context, node, [(constant, citation.theorem(context))])
    parts = [(c, shape_of(inner, g, node.var)) for c, g in kernels]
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
        if not any(is_zero(context, distance) for distance in distances):
            yield point


def _plan(context: Context, inner: Context, node: Integral, shape: Shape) -> IntegrationPlan:
    if citation := _complete(inner, node, shape):
        return citation
    if antiderivative(inner, shape.term, node.var):
        return "antiderivative"
    return _incomplete(inner, node, shape) or next(_changes(context, inner, node, shape), None)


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


def _is(context: Context, end: Term, value: int) -> bool:
    return not is_infinite(end) and equals(context, end, value)


def _complete(inner: Context, node: Integral, shape: Shape) -> FactInstance | None:
    x, s, others = node.var, shape.power + 1, dict(shape.others)
    rates = {g: -c for g, c in shape.exponent.items()}
    if (node.lower, node.upper) == (-OO, OO) and list(rates) == [x**2]:
        match list(others.items()):
            case []:
                return FactInstance("gaussian-moment", {"m": shape.power, "r": rates[x**2]})
            case [(Apply("cos", (angle,)), e)] if e == ONE and shape.power == ZERO:
                if (line := affine(inner, angle, x)) and line[0] == ZERO:
                    return FactInstance("gaussian-cosine", {"c": line[1], "r": rates[x**2]})
    match list(shape.exponent.items()):
        case [(Apply("cos", (angle,)), z)] if shape.power == ZERO and not others:
            line = affine(inner, angle, x)
            if (
                line
                and line[1] in (ONE, as_term(-1))
                and is_finite(node)
                and is_zero(inner, node.upper - node.lower - 2 * PI)
            ):
                return FactInstance("von-mises", {"z": z, "a": line[0] * line[1], "c": node.lower})
    logs = natural(inner, others.pop(log(x), ZERO))
    if not _is(inner, node.lower, 0) or logs not in (0, 1, 2):
        return None
    suffix = ("", "-log", "-log-squared")[logs]
    if node.upper == OO and not others:
        if list(rates) == [x]:
            return FactInstance(f"euler{suffix or '-integral'}", {"s": s, "r": rates[x]})
        if rates.keys() == {x, x**-1} and not logs:
            return FactInstance("bessel-integral", {"s": s, "a": rates[x], "b": rates[x**-1]})
    if rates:
        return None
    match list(shape.others.items()):
        case [(Apply("sin", (angle,)), e)] if e == ONE and node.upper == OO and equals(inner, s, 0):
            if (line := affine(inner, angle, x)) and line[0] == ZERO:
                return FactInstance("dirichlet-integral", {"a": line[1]})
    if _is(inner, node.upper, 1) and others:
        values: dict[str, TermLike] = {"a": s, "b": (_take(inner, others, 1 - x) or ZERO) + 1}
        if not others:
            return FactInstance(f"beta{suffix or '-integral'}", values)
        if logs == 1 and _take(inner, others, log(1 - x)) == ONE and not others:
            return FactInstance("beta-log-log", values)
    if node.upper == OO and (power := _take(inner, others, 1 + x)):
        values = {"a": s, "b": -power - s}
        if not others:
            return FactInstance(f"beta-half-line{suffix}", values)
        if not logs and _take(inner, others, log(1 + x)) == ONE and not others:
            return FactInstance("beta-half-line-log1p", values)
    return None


def _take(context: Context, powers: dict[Term, Term], wanted: Term) -> Term | None:
    """Remove a base from the powers, and give its exponent."""
    return next((powers.pop(base) for base in powers if is_zero(context, base - wanted)), None)


def _incomplete(inner: Context, node: Integral, shape: Shape) -> FactInstance | None:
    x, s, others = node.var, shape.power + 1, dict(shape.others)
    from_zero = _is(inner, node.lower, 0) and node.upper != OO
    if list(shape.exponent) == [x] and not others:
        values = {"s": s, "r": -shape.exponent[x]}
        if from_zero:
            return FactInstance("lower-gamma", {**values, "c": node.upper})
        if node.upper == OO and node.lower != -OO:
            return FactInstance("upper-gamma", {**values, "c": node.lower})
    if from_zero and not shape.exponent and (e := _take(inner, others, 1 - x)) and not others:
        return FactInstance("incomplete-beta", {"a": s, "b": e + 1, "c": node.upper})
    return None


def _shifted(x: Symbol, origin: Term) -> Change:
    return Change(x - origin, x + origin)


def _changes(
    context: Context, inner: Context, node: Integral, shape: Shape
) -> Iterator[Change | Term]:
    """Substitutions that bring the kernel nearer to a fact, and points to split at."""
    x, lower, upper = node.var, node.lower, node.upper
    if any(isinstance(base, Apply) and base.op in SHIFTED for base in shape.others):
        return
    bases = [b for b in shape.others if not (isinstance(b, Apply) and b.op == "log")]
    nested = [part for term in (*shape.exponent, *bases) for part in open_parts(term)]
    if log(x) in nested or natural(inner, shape.others.get(log(x), ZERO)) is None:
        yield Change(log(x), exp(x))
    for part in nested:
        match part:
            case Apply("exp", (argument,)) | Apply("pow", (Apply("e"), argument)):
                if line := affine(inner, argument, x):
                    yield Change(exp(line[1] * x), log(x) / line[1])
    polynomial = natural(inner, shape.power) is not None
    for term in (add_all(c * g for g, c in shape.exponent.items()), *bases):
        match coefficients(inner, term, x.name):
            case [_, b, a] if polynomial and not is_zero(inner, b):
                yield _shifted(x, simplified(context, -b / (2 * a)))
    if lower == -OO and upper == OO:
        yield ZERO
    if lower == -OO or (upper != OO and entails(context, upper <= 0)):
        yield Change(-x, -x)
    lines = [line for base in bases if (line := affine(inner, base, x))]
    roots = [simplified(context, -c / d) for c, d in lines]
    if not _is(inner, lower, 0):
        if any(is_zero(context, root - lower) for root in roots):
            yield _shifted(x, lower)
        if polynomial and len(roots) == len(bases) == 1:
            yield _shifted(x, roots[0])
    for power in _inner_powers(inner, shape, bases, x):
        if entails(context, lower >= 0):
            yield Change(x**power, x ** (1 / power))
        elif entails(context, lower < 0) and (upper == OO or entails(context, upper > 0)):
            yield ZERO
    if _is(inner, lower, 0):
        sizes = [simplified(context, abs(root)) for root in roots]
        if sizes and ONE not in sizes:
            yield Change(x / sizes[0], sizes[0] * x)
        if _is(inner, upper, 1) and log(x) not in shape.others and len(shape.others) > len(bases):
            yield Change(1 - x, 1 - x)
        if polynomial and len(roots) == len(bases) == 1:
            yield _shifted(x, roots[0])
    elif not polynomial and upper != OO and entails(context, lower >= 0):
        yield ZERO  # an incomplete integral is the difference of two that start at 0


def _inner_powers(inner: Context, shape: Shape, bases: list[Term], x: Symbol) -> Iterator[Term]:
    """Each p ≠ 1 such that the exponent, or a base, is a function of x^p alone."""
    for term in (add_all(shape.exponent), *bases):
        match [shape_of(inner, g, x) for _, g in decompose(inner, term, x) if g.powers]:
            case [Shape(_, power, exponent, others)] if not (exponent or others or power == ONE):
                yield power
