"""Derivatives of an order that is a symbol, for the functions whose pattern is known."""

from gpverify.reading.latex.grammar.binders.integrals import is_linear
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token
from gpverify.syntax.operators import OPERATORS, log
from gpverify.syntax.substitution import add_all, fresh, multiply_all, substitute, unfold
from gpverify.syntax.terms import (
    EULER,
    ONE,
    PI,
    TRUE,
    ZERO,
    Apply,
    Indicator,
    IsInteger,
    Product,
    Symbol,
    Term,
)


def nth_derivative(p: Parser, body: Term, name: str, order: Term, at: Token) -> Term:
    """For sums and multiples of powers, exponentials, sines and cosines of a linear term."""
    p.require(IsInteger(order))
    p.require(order >= 0)

    def slope(inner: Term) -> Term:
        if inner == Symbol(name):
            return ONE
        return substitute(inner, {name: ONE}) - substitute(inner, {name: ZERO})

    def power(base: Term, exponent: Term) -> Term:
        index = fresh("i", exponent.free | order.free)
        falling = Product(index, exponent - index, TRUE, ZERO, order - 1)
        return falling * slope(base) ** order * base ** (exponent - order)

    def derived(term: Term) -> Term:
        if name not in term.free:
            return term * Indicator(order.eq(0))
        match term:
            case Symbol():
                return term * Indicator(order.eq(0)) + Indicator(order.eq(1))
            case Apply("add", parts):
                return add_all([derived(part) for part in parts])
            case Apply("neg", (inner,)):
                return -derived(inner)
            case Apply("mul", parts) if sum(name in part.free for part in parts) == 1:
                return multiply_all([derived(x) if name in x.free else x for x in parts])
            case Apply("div", (top, bottom)) if name not in bottom.free:
                return derived(top) / bottom
            case Apply("div", (top, Apply("pow", (base, exponent)))) if name not in top.free:
                return top * derived(base**-exponent)
            case Apply("div", (top, bottom)) if name not in top.free and is_linear(bottom, name):
                return top * power(bottom, -ONE)
            case Apply("exp", (inner,)) if is_linear(inner, name):
                return slope(inner) ** order * term
            case Apply("pow", (base, inner)) if name not in base.free and is_linear(inner, name):
                return (slope(inner) if base == EULER else slope(inner) * log(base)) ** order * term
            case Apply("pow", (base, fixed)) if name not in fixed.free and is_linear(base, name):
                if base != Symbol(name) or fixed != order:
                    return power(base, fixed)
                return OPERATORS["factorial"](order)
            case Apply("sin" | "cos" as wave, (inner,)) if is_linear(inner, name):
                return slope(inner) ** order * OPERATORS[wave](inner + order * PI / 2)
        message = f"a derivative of order {order} is not known for this function: give a number"
        raise Refusal(message, at.start)

    return derived(unfold(body))
