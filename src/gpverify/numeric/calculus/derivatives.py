"""Derivatives of closed forms, as terms."""

from functools import lru_cache

from gpverify.numeric.arithmetic.functions import FUNCTIONS, only_where
from gpverify.numeric.evaluation.compiler import infinity, size
from gpverify.syntax.arrays.nodes import ArrayOp
from gpverify.syntax.chance import densities as d
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.substitution import add_all, fresh, multiply_all, substitute
from gpverify.syntax.terms import (
    EULER,
    ONE,
    ZERO,
    And,
    Apply,
    ArraySymbol,
    Compare,
    Condition,
    Defined,
    Derivative,
    ForAll,
    Independent,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    IsRandom,
    Limit,
    Moment,
    Named,
    Not,
    Number,
    Opaque,
    Or,
    Piecewise,
    Product,
    RandomSymbol,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.variants import unhandled, variant

_MAX_NODES = 100_000


class _NoRule(Exception):
    pass


@lru_cache(maxsize=1 << 10)
def closed_derivative(term: Derivative) -> Term | None:
    """A term that equals the derivative wherever it is defined itself, if there is a rule."""
    try:
        slope = ZERO * term.body + _slope(term.body, term.var.name)
    except _NoRule:
        return None
    if size(slope) > _MAX_NODES:
        return None
    return slope if term.at == term.var else substitute(slope, {term.var.name: term.at})


def _product(*factors: Term) -> Term:
    return multiply_all(factor for factor in factors if factor != ONE)


def _slope(term: Term, name: str) -> Term:
    if name not in term.free:
        return ZERO
    match term := variant(term):
        case Symbol():
            return ONE
        case Named(body=body):
            return _slope(body, name)
        case Apply():
            return _slope_of_call(term, name)
        case Indicator(condition):
            return only_where(_steady(condition, name), ZERO)
        case Piecewise(values, guards):
            slopes = Piecewise(tuple(_slope(value, name) for value in values), guards)
            return only_where(And(tuple(_steady(guard, name) for guard in guards)), slopes)
        case Derivative():
            if (closed := closed_derivative(term)) is None:
                raise _NoRule
            return _slope(closed, name)
        case Sum() | Product():
            return _slope_term_by_term(term, name)
        case (
            Number()
            | Indexed()
            | Opaque()
            | Integral()
            | Limit()
            | RandomSymbol()
            | Moment()
            | d.Density()
            | d.Total()
            | d.Information()
            | d.Members()
            | ArraySymbol()
            | ArrayOp()
        ):
            raise _NoRule
        case _:
            unhandled(term)


def _slope_of_call(term: Apply, name: str) -> Term:
    args = term.args
    moving = [place for place, arg in enumerate(args) if name in arg.free]
    if term.op == "add":
        return add_all(_slope(args[i], name) for i in moving)
    if term.op == "mul":
        moving = [] if ZERO in args else moving
        return add_all(_product(*args[:i], _slope(args[i], name), *args[i + 1 :]) for i in moving)
    if term.op == "pow" and args[0] == EULER:
        return _product(term, _slope(args[1], name))
    partials, parts = FUNCTIONS[term.op].partials, []
    for i in moving:
        if partials is None or (partial := partials[i]) is None:
            raise _NoRule
        parts.append(_product(partial(*args), _slope(args[i], name)))
    return add_all(parts)


def _slope_term_by_term(term: Sum | Product, name: str) -> Term:
    """The derivative of a finite sum or product whose range does not move."""
    moves = name in term.where.free | term.lower.free | term.upper.free
    if moves or infinity(term.lower) or infinity(term.upper):
        raise _NoRule
    slope = _slope(term.body, name)
    if isinstance(term, Product):
        slope = slope * _other_factors(term)
    return Sum(term.var, slope, term.where, term.lower, term.upper)


def _other_factors(term: Product) -> Term:
    """The product without the factor at its own index, which is left free."""
    other = fresh(term.var.name, term.free | {term.var.name})
    renamed = {term.var.name: other}
    body, where = substitute(term.body, renamed), substitute(term.where, renamed)
    if term.var.name in term.lower.free | term.upper.free:
        raise _NoRule
    return Product(other, body, where & other.ne(term.var), term.lower, term.upper)


def _steady(condition: Condition, name: str) -> Condition:
    """True only where the condition keeps its truth as the variable moves a little."""
    if name not in condition.free:
        return And(())
    match condition := variant(condition):
        case Compare(lhs, _, rhs):
            return (lhs - rhs + ZERO * _slope(lhs - rhs, name)).ne(0)
        case And(parts) | Or(parts):
            return And(tuple(_steady(part, name) for part in parts))
        case Not(part):
            return _steady(part, name)
        case IsInteger(term):
            return ~IsInteger(term + ZERO * _slope(term, name))
        case Defined() | ForAll():
            raise _NoRule
        case IsRandom() | Independent() | HasLaw():
            raise _NoRule
        case _:
            unhandled(condition)
