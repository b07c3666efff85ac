"""Derivatives of closed forms, as terms."""

from collections.abc import Callable
from functools import lru_cache

from gpverify.numeric.evaluation.compiler import infinity, size
from gpverify.syntax.operators import OPERATORS, exp, gamma, log, rgamma, sqrt
from gpverify.syntax.rewriting import add_all, fresh, multiply_all, substitute
from gpverify.syntax.terms import (
    EULER,
    ONE,
    PI,
    ZERO,
    And,
    Apply,
    Compare,
    Condition,
    Derivative,
    Indicator,
    IsInteger,
    Iterated,
    Named,
    Not,
    Number,
    Or,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
)

_MAX_NODES = 4000


class _NoRule(Exception):
    pass


def _call(op: str, *args: Term) -> Term:
    return OPERATORS[op](*args)


def _where(condition: Condition, value: Term) -> Term:
    return Piecewise((value,), (condition,))


def _psi(x: Term) -> Term:
    return _call("digamma", x)


def _slope_in_base(x: Term, y: Term) -> Term:
    if y == ONE:
        return ONE
    slope = y * x ** (Number(y.value - 1) if isinstance(y, Number) else y - 1)
    whole = isinstance(y, Number) and y.value.denominator == 1
    return slope if whole else Piecewise((slope, slope), (x > 0, IsInteger(y)))


def _beta_slope(a: Term, b: Term) -> Term:
    return _call("beta", a, b) * (_psi(a) - _psi(a + b))


def _neighbours(op: str, n: Term, x: Term) -> Term:
    return _where(x > 0, (_call(op, n - 1, x) + _call(op, n + 1, x)) / 2)


# The partial derivative by each argument, None where there is no rule. Each is undefined wherever
# the operator is defined but not smooth.
_PARTIALS: dict[str, tuple[Callable[..., Term] | None, ...]] = {
    "neg": (lambda _: -ONE,),
    "div": (lambda _, y: 1 / y, lambda x, y: -x / y**2),
    "pow": (_slope_in_base, lambda x, y: x**y * log(x)),
    "sqrt": (lambda x: 1 / (2 * sqrt(x)),),
    "root": (lambda x, n: _call("root", x, n) / (n * x), None),
    "abs": (lambda x: abs(x) / x,),
    "sign": (lambda x: 0 / x,),
    "floor": (lambda x: _where(~IsInteger(x), ZERO),),
    "ceil": (lambda x: _where(~IsInteger(x), ZERO),),
    "exp": (exp,),
    "log": (lambda x: 1 / x,),
    "logb": (lambda x, b: 1 / (x * log(b)), lambda x, b: -log(x) / (b * log(b) ** 2)),
    "gamma": (lambda x: gamma(x) * _psi(x),),
    "rgamma": (lambda x: -rgamma(x) * _psi(x),),
    "factorial": (lambda x: gamma(x + 1) * _psi(x + 1),),
    "binomial": (
        lambda n, k: _call("binomial", n, k) * (_psi(n + 1) - _psi(n - k + 1)),
        lambda n, k: _call("binomial", n, k) * (_psi(n - k + 1) - _psi(k + 1)),
    ),
    "beta": (_beta_slope, lambda a, b: _beta_slope(b, a)),
    "digamma": (lambda x: _call("polygamma", ONE, x),),
    "polygamma": (None, lambda n, x: _call("polygamma", n + 1, x)),
    "lowergamma": (None, lambda a, x: x**a * exp(-x) / x),
    "uppergamma": (None, lambda a, x: -(x**a) * exp(-x) / x),
    "betainc": (lambda x, a, b: x**a * (1 - x) ** b / (x * (1 - x)), None, None),
    "erf": (lambda x: 2 * exp(-(x**2)) / sqrt(PI),),
    "erfc": (lambda x: -2 * exp(-(x**2)) / sqrt(PI),),
    "erfinv": (lambda x: sqrt(PI) * exp(_call("erfinv", x) ** 2) / 2,),
    "besseli": (None, lambda n, x: _neighbours("besseli", n, x)),
    "besselk": (None, lambda n, x: -_neighbours("besselk", n, x)),
    "sin": (lambda x: _call("cos", x),),
    "cos": (lambda x: -_call("sin", x),),
    "tan": (lambda x: 1 / _call("cos", x) ** 2,),
    "asin": (lambda x: 1 / sqrt(1 - x**2),),
    "acos": (lambda x: -1 / sqrt(1 - x**2),),
    "atan": (lambda x: 1 / (1 + x**2),),
    "sinh": (lambda x: _call("cosh", x),),
    "cosh": (lambda x: _call("sinh", x),),
    "tanh": (lambda x: 1 / _call("cosh", x) ** 2,),
    "atanh": (lambda x: 1 / (1 - x**2),),
}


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
    if name not in term.free or (
        isinstance(term, Apply) and term.op == "mul" and ZERO in term.args
    ):
        return ZERO
    match term:
        case Symbol():
            return ONE
        case Named(body=body):
            return _slope(body, name)
        case Apply("add", args):
            return add_all(_slope(arg, name) for arg in args if name in arg.free)
        case Apply("mul", args):
            return add_all(
                _product(*args[:i], _slope(arg, name), *args[i + 1 :])
                for i, arg in enumerate(args)
                if name in arg.free
            )
        case Apply("pow", (base, exponent)) if base == EULER:
            return _product(term, _slope(exponent, name))
        case Apply(op, args) if op in _PARTIALS:
            rules = [
                (r, arg) for r, arg in zip(_PARTIALS[op], args, strict=True) if name in arg.free
            ]
            if all(rule for rule, _ in rules):
                return add_all(_product(rule(*args), _slope(a, name)) for rule, a in rules if rule)
        case Indicator(condition):
            return _where(_steady(condition, name), ZERO)
        case Piecewise(values, guards):
            slopes = Piecewise(tuple(_slope(value, name) for value in values), guards)
            return _where(And(tuple(_steady(condition, name) for condition in guards)), slopes)
        case Derivative() if (closed := closed_derivative(term)) is not None:
            return _slope(closed, name)
        case Iterated(var, body, where, lower, upper):
            fixed = name not in where.free | lower.free | upper.free
            if fixed and not infinity(lower) and not infinity(upper):
                slope = _slope(body, name)
                if isinstance(term, Product):
                    slope = slope * _other_factors(term)
                return Sum(var, slope, where, lower, upper)
    raise _NoRule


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
    match condition:
        case Compare(lhs, _, rhs):
            return (lhs - rhs + ZERO * _slope(lhs - rhs, name)).ne(0)
        case And(parts) | Or(parts):
            return And(tuple(_steady(part, name) for part in parts))
        case Not(part):
            return _steady(part, name)
        case IsInteger(term):
            return ~IsInteger(term + ZERO * _slope(term, name))
    raise _NoRule
