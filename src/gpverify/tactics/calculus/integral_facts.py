"""Finding the fact of the library that gives the integral of one product."""

from gpverify.kernel.algebra.rules import vanishes
from gpverify.kernel.binders import is_finite
from gpverify.kernel.theorem import Context
from gpverify.syntax.operators import log
from gpverify.syntax.terms import (
    ONE,
    OO,
    PI,
    ZERO,
    Apply,
    Integral,
    Symbol,
    Term,
    TermLike,
    as_term,
)
from gpverify.tactics.calculus.shapes import (
    FactInstance,
    Shape,
    affine,
    ends_at,
    equals,
    natural,
)

# Facts by the power of ln x in their body.
_EULER = ("euler-integral", "euler-log", "euler-log-squared")
_BETA = ("beta-integral", "beta-log", "beta-log-squared")
_BETA_HALF_LINE = ("beta-half-line", "beta-half-line-log", "beta-half-line-log-squared")


def complete(inner: Context, node: Integral, shape: Shape) -> FactInstance | None:
    """A fact about a function's whole range, such as Euler's integral."""
    for special in (_gaussian, _normal_tail, _von_mises):
        if found := special(inner, node, shape):
            return found
    others = dict(shape.others)
    logs = natural(inner, others.pop(log(node.var), ZERO))
    if not ends_at(inner, node.lower, 0) or logs not in (0, 1, 2):
        return None
    if shape.exponent:
        return _euler(node.var, shape, logs) if node.upper == OO and not others else None
    return _dirichlet(inner, node, shape) or _beta(inner, node, shape.power + 1, others, logs)


def _gaussian(inner: Context, node: Integral, shape: Shape) -> FactInstance | None:
    """xᵐ·exp(-rx²) or cos(cx)·exp(-rx²), over the whole line."""
    x = node.var
    if (node.lower, node.upper) != (-OO, OO) or list(shape.exponent) != [x**2]:
        return None
    rate = -shape.exponent[x**2]
    match list(shape.others.items()):
        case []:
            return FactInstance("gaussian-moment", {"m": shape.power, "r": rate})
        case [(Apply("cos", (angle,)), e)] if e == ONE and shape.power == ZERO:
            if (line := affine(inner, angle, x)) and line[0] == ZERO:
                return FactInstance("gaussian-cosine", {"c": line[1], "r": rate})
    return None


def _normal_tail(inner: Context, node: Integral, shape: Shape) -> FactInstance | None:
    """exp(-rx)·erfc(a - cx), over the whole line."""
    x, parts = node.var, [part for base in shape.others for part in base.walk()]
    calls = [part for part in parts if isinstance(part, Apply) and part.op == "erf"]
    if (node.lower, node.upper) != (-OO, OO) or list(shape.exponent) != [x] or len(calls) != 1:
        return None
    others, line = dict(shape.others), affine(inner, calls[0].args[0], x)
    if line and shape.power == ZERO and _take(inner, others, 1 - calls[0]) == ONE and not others:
        return FactInstance("normal-tail", {"r": -shape.exponent[x], "a": line[0], "c": -line[1]})
    return None


def _von_mises(inner: Context, node: Integral, shape: Shape) -> FactInstance | None:
    """exp(z·cos(x + a)), over one period."""
    match list(shape.exponent.items()):
        case [(Apply("cos", (angle,)), z)] if shape.power == ZERO and not shape.others:
            line = affine(inner, angle, node.var)
            if (
                line
                and line[1] in (ONE, as_term(-1))
                and is_finite(node)
                and vanishes(inner, node.upper - node.lower - 2 * PI)
            ):
                return FactInstance("von-mises", {"z": z, "a": line[0] * line[1], "c": node.lower})
    return None


def _euler(x: Symbol, shape: Shape, logs: int) -> FactInstance | None:
    """x^(s-1)·exp(-rx)·(ln x)^logs, or x^(s-1)·exp(-ax - b/x), from 0 to ∞."""
    s, rates = shape.power + 1, {g: -c for g, c in shape.exponent.items()}
    if list(rates) == [x]:
        return FactInstance(_EULER[logs], {"s": s, "r": rates[x]})
    if rates.keys() == {x, x**-1} and not logs:
        return FactInstance("bessel-integral", {"s": s, "a": rates[x], "b": rates[x**-1]})
    return None


def _dirichlet(inner: Context, node: Integral, shape: Shape) -> FactInstance | None:
    """sin(ax)/x, from 0 to ∞."""
    match list(shape.others.items()):
        case [(Apply("sin", (angle,)), e)] if (
            e == ONE and node.upper == OO and equals(inner, shape.power + 1, 0)
        ):
            if (line := affine(inner, angle, node.var)) and line[0] == ZERO:
                return FactInstance("dirichlet-integral", {"a": line[1]})
    return None


def _beta(
    inner: Context, node: Integral, s: Term, others: dict[Term, Term], logs: int
) -> FactInstance | None:
    """x^(s-1)·(ln x)^logs times a power of 1 - x from 0 to 1, or of 1 + x from 0 to ∞."""
    x = node.var
    if ends_at(inner, node.upper, 1) and others:
        values: dict[str, TermLike] = {"a": s, "b": (_take(inner, others, 1 - x) or ZERO) + 1}
        if not others:
            return FactInstance(_BETA[logs], values)
        if logs == 1 and _take(inner, others, log(1 - x)) == ONE and not others:
            return FactInstance("beta-log-log", values)
    if node.upper == OO and (power := _take(inner, others, 1 + x)):
        values = {"a": s, "b": -power - s}
        if not others:
            return FactInstance(_BETA_HALF_LINE[logs], values)
        if not logs and _take(inner, others, log(1 + x)) == ONE and not others:
            return FactInstance("beta-half-line-log1p", values)
    return None


def _take(context: Context, powers: dict[Term, Term], wanted: Term) -> Term | None:
    """Remove a base from the powers, and give its exponent."""
    return next((powers.pop(base) for base in powers if vanishes(context, base - wanted)), None)


def incomplete(inner: Context, node: Integral, shape: Shape) -> FactInstance | None:
    """A fact about part of a range: the incomplete Gamma and Beta integrals."""
    x, s, others = node.var, shape.power + 1, dict(shape.others)
    from_zero = ends_at(inner, node.lower, 0) and node.upper != OO
    if list(shape.exponent) == [x] and not others:
        values = {"s": s, "r": -shape.exponent[x]}
        if from_zero:
            return FactInstance("lower-gamma", {**values, "c": node.upper})
        if node.upper == OO and node.lower != -OO:
            return FactInstance("upper-gamma", {**values, "c": node.lower})
    if from_zero and not shape.exponent and (e := _take(inner, others, 1 - x)) and not others:
        return FactInstance("incomplete-beta", {"a": s, "b": e + 1, "c": node.upper})
    return None
