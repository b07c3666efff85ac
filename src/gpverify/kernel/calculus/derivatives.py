"""Derivatives of terms that are smooth near the point."""

from collections.abc import Sequence
from dataclasses import replace

from gpverify.kernel.errors import Rejected
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.kernel.language import admitted
from gpverify.kernel.side_conditions.definedness import require
from gpverify.kernel.side_conditions.solver import enter
from gpverify.kernel.theorem import Context, Theorem, rule, sides
from gpverify.syntax.operators import log
from gpverify.syntax.substitution import add_all, fresh, multiply_all, rename_bound, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Compare,
    Condition,
    Defined,
    Derivative,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Iterated,
    Limit,
    Node,
    Number,
    Opaque,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.variants import unhandled


def differentiate(context: Context, term: Term, var: Symbol) -> Term:
    """The derivative, once the term is shown to be smooth in `var` near every point of the context.

    Every condition that is required on the way is an open one, so the result holds nearby too.
    """
    require(context, Defined(term))
    return _slope(context, term, var)


def _varies(var: Symbol, *parts: Node) -> bool:
    return any(var.name in part.free for part in parts)


def _slope(context: Context, term: Term, var: Symbol) -> Term:
    """The derivative of a term that is known to be defined."""
    if not _varies(var, term):
        return ZERO
    context.spend(2)
    found: Term | None
    match term := admitted(term):
        case Symbol():
            found = ONE
        case Apply():
            found = _chain_rule(context, term, var)
        case Sum() | Product():
            found = _term_by_term(context, term, var)
        case Integral():
            found = _leibniz(context, term, var)
        case Derivative(bound, body, at):
            _slope(context, at, var)
            if var != bound:
                inner, point = _at(context, body, at)
                differentiate(inner, substitute(body, {bound.name: point}), var)
            found = differentiate(context, derivative_at(context, body, bound, at), var)
        case Opaque(name, (arg,), True):
            found = _times(_slope(context, arg, var), Opaque(f"{name}′", (arg,), True))
        case Number() | Indexed() | Opaque() | Piecewise() | Indicator() | Limit():
            found = None
        case _:
            unhandled(term)
    if found is None:
        raise Rejected(f"no rule differentiates {term} by {var}")
    return found


def _chain_rule(context: Context, term: Apply, var: Symbol) -> Term | None:
    def slope(part: Term) -> Term:
        return _slope(context, part, var)

    match term:
        case Apply("add", args):
            return _total([slope(arg) for arg in args])
        case Apply("neg", (arg,)):
            return -slope(arg)
        case Apply("mul", args):
            return _total([_times(slope(a), *args[:i], *args[i + 1 :]) for i, a in enumerate(args)])
        case Apply("div", (top, bottom)):
            return _total([_times(slope(top), 1 / bottom), _times(slope(bottom), -top / bottom**2)])
        case Apply("pow", (base, Number(value))) if value.denominator == 1:
            return _times(slope(base), Number(value), base ** (value - 1))
        case Apply("pow", (base, exponent)) if not _varies(var, exponent):
            require(context, (base > 0) | (IsInteger(exponent) & (base.ne(0) | (exponent >= 1))))
            return _times(slope(base), exponent, base ** (exponent - 1))
        case Apply("pow", (base, exponent)):
            require(context, base > 0)
            return term * slope(exponent * log(base))
    function, args = FUNCTIONS[term.op], term.args
    if function.smooth_form:
        return differentiate(context, function.smooth_form(*args), var)
    smooth = function.smooth
    if not smooth or _varies(var, *args[: smooth.position], *args[smooth.position + 1 :]):
        return None
    require(context, smooth.region(*args))
    return _times(slope(args[smooth.position]), smooth.derivative(*args))


def _term_by_term(context: Context, term: Iterated, var: Symbol) -> Term | None:
    """The derivative of a finite sum or product whose range does not move."""
    if _varies(var, term.where, term.lower, term.upper) or term.lower == -OO or term.upper == OO:
        return None
    inner, node = enter(context, term)
    body = differentiate(inner, node.body, var)
    if isinstance(node, Sum):
        return replace(node, body=body)
    require(inner, node.body.ne(0))
    return term * Sum(node.var, body / node.body, node.where, node.lower, node.upper)


def _leibniz(context: Context, node: Integral, var: Symbol) -> Term:
    """Leibniz's rule. A body that varies must be smooth in both variables on the closed range."""
    node = rename_bound(node, fresh(node.var.name, context.free | node.free))
    parts: list[Term] = []
    if var.name in node.body.free:
        inner = closed_range(context, node)
        differentiate(inner, node.body, node.var)
        parts.append(replace(node, body=differentiate(inner, node.body, var)))
    for end, sign in ((node.upper, ONE), (node.lower, -ONE)):
        if var.name in end.free:
            derivative_at(context, node.body, node.var, end)
            height = substitute(node.body, {node.var.name: end})
            parts.append(_times(_slope(context, end, var), sign, height))
    return _total(parts)


def closed_range(context: Context, node: Integral) -> Context:
    """The context in which an integral's variable, which must be new, is in the closed range."""
    x, a, b = node.var, node.lower, node.upper
    require(context, Defined(a) & Defined(b))
    return context.assume(((a <= x) & (x <= b)) | ((b <= x) & (x <= a)))


def _total(terms: list[Term]) -> Term:
    return add_all(term for term in terms if term != ZERO)


def _times(*factors: Term) -> Term:
    return ZERO if ZERO in factors else multiply_all(f for f in factors if f != ONE)


def _at(context: Context, body: Term, at: Term) -> tuple[Context, Symbol]:
    require(context, Defined(at))
    point = fresh("t", context.free | body.free | at.free)
    return context.assume(point.eq(at)), point


def derivative_at(context: Context, body: Term, var: Symbol, at: Term) -> Term:
    """The derivative of `body` by `var` at a point, near which it is shown to be smooth."""
    if isinstance(at, Symbol) and (at == var or at.name not in body.free):
        return differentiate(context, substitute(body, {var.name: at}), at)
    inner, point = _at(context, body, at)
    slope = differentiate(inner, substitute(body, {var.name: point}), point)
    return substitute(slope, {point.name: at})


@rule("differentiate")
def derivative(context: Context, node: Derivative) -> Condition:
    return node.eq(derivative_at(context, node.body, node.var, node.at))


@rule("what has a derivative is defined")
def differentiable(context: Context, node: Derivative) -> Condition:
    require(context, Defined(node))
    return Defined(substitute(node.body, {node.var.name: node.at}))


def near(
    context: Context, node: Derivative | Limit, region: Sequence[Condition], equation: Theorem
) -> tuple[Term, list[Term]]:
    """The new body that an equation gives under strict comparisons, and the gaps in those."""
    if node.var.name in context.free:
        raise Rejected(f"{node.var} is not a new variable")
    old, new = sides(context.assume(*region).use(equation))
    if old != node.body:
        raise Rejected(f"the equation is not about {node.body}")
    gaps = []
    for condition in region:
        if not isinstance(condition, Compare) or condition.op not in ("<", ">"):
            raise Rejected(f"{condition} is not a strict inequality")
        gap = condition.lhs - condition.rhs
        gaps.append(gap if condition.op == ">" else -gap)
    return new, gaps


@rule("differentiate a function that agrees near the point")
def locally(
    context: Context, node: Derivative, region: Sequence[Condition], equation: Theorem
) -> Condition:
    body, gaps = near(context, node, region, equation)
    for gap in gaps:
        derivative_at(context, gap, node.var, node.at)
        require(context, substitute(gap, {node.var.name: node.at}) > 0)
    return node.eq(derivative_at(context, body, node.var, node.at))
