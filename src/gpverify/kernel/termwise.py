"""Rules that pass from what stands under the sign of a sum, product or integral to the whole."""

from dataclasses import replace

from gpverify.kernel.binders import ascending, is_finite
from gpverify.kernel.errors import Rejected
from gpverify.kernel.logic import expect
from gpverify.kernel.side_conditions.definedness import provable, require
from gpverify.kernel.side_conditions.solver import enter
from gpverify.kernel.theorem import Context, Theorem, rule, sides
from gpverify.library.inequalities import CAUCHY_SCHWARZ
from gpverify.syntax.substitution import fresh, substitute
from gpverify.syntax.terms import (
    FALSE,
    OO,
    TRUE,
    Compare,
    Condition,
    Defined,
    Integral,
    IsInteger,
    Iterated,
    Sum,
    Term,
)


@rule("equal bodies")
def congruence(context: Context, node: Iterated | Integral, equation: Theorem) -> Condition:
    """Equal sums, products or integrals, from equal bodies in the context that `enter` gives."""
    inner, renamed = enter(context, node)
    old, new = sides(inner.use(equation))
    expect(old, renamed.body)
    result = replace(renamed, body=new)
    if not provable(context, Defined(result)):
        require(context, Defined(node))
    return node.eq(result)


@rule("comparison term by term")
def termwise(
    context: Context, left: Iterated | Integral, right: Term, theorem: Theorem
) -> Condition:
    """Sums, or integrals over an ascending range, keep `≤` between their bodies."""
    inner, renamed = enter(context, left)
    smaller, larger = sides(inner.use(theorem), "<=")
    expect(smaller, renamed.body)
    expect(right, replace(renamed, body=larger))
    require(context, Defined(left) & Defined(right))
    if isinstance(left, Integral):
        require(context, ascending(left))
    elif not isinstance(left, Sum):
        require(inner, smaller >= 0)
    return Compare(left, "<=", right)


@rule("change of index")
def reindex(context: Context, node: Iterated, offset: Term, reflect: bool) -> Condition:
    """The old index of a finite range is `offset + i`, or `offset - i`, for the new index i."""
    require(context, Defined(node) & IsInteger(offset) & (TRUE if is_finite(node) else FALSE))
    var = fresh(node.var.name, node.free | offset.free)
    old = {node.var.name: offset - var if reflect else offset + var}
    ends = (
        [offset - node.upper, offset - node.lower]
        if reflect
        else [node.lower - offset, node.upper - offset]
    )
    return node.eq(
        node.with_children([var, *[substitute(part, old) for part in node.scoped], *ends])
    )


@rule("Cauchy-Schwarz inequality")
def cauchy_schwarz(context: Context, u: Sum, v: Sum) -> Condition:
    """(Σ uv)² ≤ Σ u² · Σ v², for the bodies of two finite sums over one range."""
    if replace(v, body=u.body) != u:
        raise Rejected(f"{u} and {v} differ in their index or range")
    require(context, Defined(u) & Defined(v) & (TRUE if is_finite(u) else FALSE))
    context.note(CAUCHY_SCHWARZ)
    mixed, first, second = (
        replace(u, body=body) for body in (u.body * v.body, u.body**2, v.body**2)
    )
    return mixed**2 <= first * second


@rule("partial sum")
def partial_sum(context: Context, node: Sum) -> Condition:
    """A series of positive terms exceeds each of its partial sums."""
    series = replace(node, upper=OO)
    require(context, Defined(node) & Defined(series) & (TRUE if is_finite(node) else FALSE))
    inner, renamed = enter(context, replace(series, where=TRUE))
    if node.where == TRUE and provable(inner, renamed.body > 0):
        return node < series
    require(inner, renamed.body >= 0)
    return node <= series
