"""The numerics' record of each operator. A test sees that none is missing."""

from collections.abc import Callable
from functools import reduce

from flint import arb, fmpq

from gpverify.numeric.arithmetic import elementary as el
from gpverify.numeric.arithmetic import special as sp
from gpverify.numeric.arithmetic.mpmath_check import MP
from gpverify.numeric.arithmetic.reals import NIL, UNIT, sign
from gpverify.numeric.arithmetic.records import Function, Trait
from gpverify.syntax.operators import OPERATORS as _OP
from gpverify.syntax.operators import beta, binomial, exp, gamma, log, rgamma, sqrt
from gpverify.syntax.terms import (
    ONE,
    PI,
    ZERO,
    Condition,
    IsInteger,
    Number,
    Piecewise,
    Term,
)

_psi = _OP["digamma"]
_ROOTS = el.root_operations(el.power)
_SMOOTH = Trait.ENTIRE | Trait.ARB_METHOD | Trait.TAYLOR


def only_where(condition: Condition, value: Term) -> Term:
    return Piecewise((value,), (condition,))


def _slope_in_base(x: Term, y: Term) -> Term:
    if y == ONE:
        return ONE
    slope = y * x ** (Number(y.value - 1) if isinstance(y, Number) else y - 1)
    whole = isinstance(y, Number) and y.value.denominator == 1
    return slope if whole else Piecewise((slope, slope), (x > 0, IsInteger(y)))


def _power_breaks(base: Term, exponent: Term) -> list[Term]:
    if isinstance(exponent, Number) and exponent.value > 0 and exponent.value.denominator == 1:
        return []
    return [base, exponent] if base == ZERO else [base]


def _beta_slope(a: Term, b: Term) -> Term:
    return beta(a, b) * (_psi(a) - _psi(a + b))


def _mean_of_neighbours(op: str, n: Term, x: Term) -> Term:
    return only_where(x > 0, (_OP[op](n - 1, x) + _OP[op](n + 1, x)) / 2)


def _level_between_integers(x: Term) -> Term:
    return only_where(~IsInteger(x), ZERO)


def _first(x: Term, *_: Term) -> list[Term]:
    return [x]


def _unit_ends(x: Term) -> list[Term]:
    return [x - 1, x + 1]


def _ties(first: Term, *rest: Term) -> list[Term]:
    return [first - other for other in rest]


def _poles(*places: int, shift: int = 0) -> Callable[..., list[tuple[Term, int]]]:
    return lambda *args: [(args[place], shift) for place in places]


def _bell(x: Term) -> Term:
    return exp(-(x**2))


def _fading(x: Term) -> Term:
    return exp(-2 * abs(x))


# fmt: off
FUNCTIONS: dict[str, Function] = {
    "pi": Function(arb.pi),
    "e": Function(arb.const_e),
    "oo": Function(el.infinity),
    "add": Function(el.add),
    "mul": Function(el.multiply),
    "neg": Function(lambda x: -x, partials=(lambda _: -ONE,), inverse=lambda y: -y),
    "div": Function(
        el.divide, partials=(lambda _, y: 1 / y, lambda x, y: -x / y**2), breaks=lambda _, y: [y]),
    "pow": Function(
        _ROOTS["pow"], MP.power, breaks=_power_breaks,
        partials=(_slope_in_base, lambda x, y: x**y * log(x))),
    "sqrt": Function(
        _ROOTS["sqrt"], MP.sqrt, Trait.NARROW_DOMAIN, breaks=_first,
        partials=(lambda x: 1 / (2 * sqrt(x)),), inverse=lambda y: y**2),
    "root": Function(
        _ROOTS["root"], lambda x, n: MP.sign(x) * abs(x) ** (1 / n), breaks=_first,
        partials=(lambda x, n: _OP["root"](x, n) / (n * x), None)),
    "abs": Function(el.absolute, partials=(lambda x: abs(x) / x,), breaks=_first),
    "floor": Function(el.floor, traits=Trait.JUMPS, partials=(_level_between_integers,)),
    "ceil": Function(
        lambda x: -el.floor(-x), traits=Trait.JUMPS, partials=(_level_between_integers,)),
    "sign": Function(
        lambda x: fmpq(sign(x)), traits=Trait.JUMPS, partials=(lambda x: 0 / x,), breaks=_first),
    "min": Function(lambda *xs: -reduce(el.larger, [-x for x in xs]), breaks=_ties),
    "max": Function(lambda *xs: reduce(el.larger, xs), breaks=_ties),
    "exp": Function(
        el.smooth("exp", gives=UNIT), MP.exp,
        Trait.ENTIRE | Trait.ARB_METHOD | Trait.POSITIVE | Trait.STEEP,
        partials=(exp,), inverse=log),
    "log": Function(
        el.logarithm, MP.log, Trait.ARB_METHOD | Trait.NARROW_DOMAIN,
        partials=(lambda x: 1 / x,), inverse=exp, breaks=_first),
    "logb": Function(
        el.logarithm_to_base, MP.log, Trait.NARROW_DOMAIN, breaks=lambda x, b: [x, b, b - 1],
        partials=(lambda x, b: 1 / (x * log(b)), lambda x, b: -log(x) / (b * log(b) ** 2))),
    "gamma": Function(
        sp.gamma, MP.gamma, Trait.ARB_METHOD | Trait.TAYLOR | Trait.POSITIVE | Trait.STEEP,
        cost=6, partials=(lambda x: gamma(x) * _psi(x),), poles=_poles(0)),
    "rgamma": Function(
        sp.reciprocal_gamma, MP.rgamma,
        cost=6, partials=(lambda x: -rgamma(x) * _psi(x),), poles=_poles(0)),
    "factorial": Function(
        lambda x: sp.gamma(x + 1), MP.factorial,
        cost=6, partials=(lambda x: gamma(x + 1) * _psi(x + 1),), poles=_poles(0, shift=1)),
    "factorial2": Function(sp.double_factorial, MP.fac2),
    "binomial": Function(
        sp.binomial, MP.binomial, Trait.JUMPS, cost=12, poles=_poles(0, shift=1),
        partials=(lambda n, k: binomial(n, k) * (_psi(n + 1) - _psi(n - k + 1)),
                  lambda n, k: binomial(n, k) * (_psi(n - k + 1) - _psi(k + 1)))),
    "beta": Function(
        sp.beta, MP.beta,
        cost=12, partials=(_beta_slope, lambda a, b: _beta_slope(b, a)), poles=_poles(0, 1)),
    "digamma": Function(
        lambda x: sp.polygamma(NIL, x), MP.digamma, Trait.ARB_METHOD,
        cost=6, partials=(lambda x: _OP["polygamma"](ONE, x),), poles=_poles(0)),
    "polygamma": Function(
        sp.polygamma, lambda n, x: MP.polygamma(int(n), x), Trait.HYPERGEOMETRIC,
        cost=40, partials=(None, lambda n, x: _OP["polygamma"](n + 1, x)), poles=_poles(1)),
    "lowergamma": Function(
        sp.lower_gamma, lambda a, x: MP.gammainc(a, 0, x), Trait.HYPERGEOMETRIC | Trait.POSITIVE,
        cost=100, partials=(None, lambda a, x: x**a * exp(-x) / x), poles=_poles(0, 1),
        gap=lambda a, x: _OP["uppergamma"](a, x) * rgamma(a)),
    "uppergamma": Function(
        sp.upper_gamma, MP.gammainc, Trait.HYPERGEOMETRIC | Trait.POSITIVE,
        cost=100, partials=(None, lambda a, x: -(x**a) * exp(-x) / x), poles=_poles(0, 1)),
    "betainc": Function(
        sp.incomplete_beta, lambda x, a, b: MP.betainc(a, b, 0, x),
        Trait.HYPERGEOMETRIC | Trait.ENDS_AT_ONE,
        cost=100, partials=(lambda x, a, b: x**a * (1 - x) ** b / (x * (1 - x)), None, None)),
    "erf": Function(
        el.smooth("erf"), MP.erf, _SMOOTH | Trait.HYPERGEOMETRIC | Trait.STEP, cost=6,
        partials=(lambda x: 2 * _bell(x) / sqrt(PI),), inverse=_OP["erfinv"], gap=_bell),
    "erfc": Function(
        el.smooth("erfc", gives=UNIT), MP.erfc,
        _SMOOTH | Trait.HYPERGEOMETRIC | Trait.STEP | Trait.POSITIVE, cost=6, gap=_bell,
        partials=(lambda x: -2 * _bell(x) / sqrt(PI),), inverse=lambda y: _OP["erfinv"](1 - y)),
    "erfinv": Function(
        el.within_unit("erfinv", closed=False), MP.erfinv,
        Trait.HYPERGEOMETRIC | Trait.ENDS_AT_ONE | Trait.NARROW_DOMAIN, cost=40, breaks=_unit_ends,
        partials=(lambda x: sqrt(PI) * exp(_OP["erfinv"](x) ** 2) / 2,), inverse=_OP["erf"]),
    "besseli": Function(
        sp.bessel_i, MP.besseli, Trait.HYPERGEOMETRIC | Trait.STEEP,
        cost=40, partials=(None, lambda n, x: _mean_of_neighbours("besseli", n, x))),
    "besselk": Function(
        sp.bessel_k, MP.besselk, Trait.HYPERGEOMETRIC | Trait.STEEP | Trait.POSITIVE,
        cost=100, partials=(None, lambda n, x: -_mean_of_neighbours("besselk", n, x))),
    "zeta": Function(
        sp.zeta, MP.zeta, Trait.HYPERGEOMETRIC | Trait.ENDS_AT_ONE,
        cost=40, poles=_poles(0, shift=-1), gap=lambda s: 2**-s),
    "sin": Function(el.smooth("sin"), MP.sin, _SMOOTH, partials=(_OP["cos"],)),
    "cos": Function(
        el.smooth("cos", gives=UNIT), MP.cos, _SMOOTH, partials=(lambda x: -_OP["sin"](x),)),
    "tan": Function(el.smooth("tan"), MP.tan, partials=(lambda x: 1 / _OP["cos"](x) ** 2,)),
    "asin": Function(
        el.within_unit("asin", closed=True), MP.asin, Trait.ENDS_AT_ONE | Trait.TAYLOR,
        partials=(lambda x: 1 / sqrt(1 - x**2),), inverse=_OP["sin"], breaks=_unit_ends),
    "acos": Function(
        el.within_unit("acos", closed=True, at=UNIT), MP.acos, Trait.ENDS_AT_ONE | Trait.TAYLOR,
        partials=(lambda x: -1 / sqrt(1 - x**2),), inverse=_OP["cos"], breaks=_unit_ends),
    "atan": Function(
        el.smooth("atan"), MP.atan, _SMOOTH | Trait.STEP,
        partials=(lambda x: 1 / (1 + x**2),), inverse=_OP["tan"], gap=lambda x: 1 / (1 + abs(x))),
    "sinh": Function(
        el.smooth("sinh"), MP.sinh, Trait.ENTIRE | Trait.STEP, gap=_fading,
        partials=(_OP["cosh"],), inverse=lambda y: _OP["sign"](y) * log(abs(y) + sqrt(y**2 + 1))),
    "cosh": Function(
        el.smooth("cosh", gives=UNIT), MP.cosh,
        Trait.ENTIRE | Trait.STEP | Trait.STEEP | Trait.POSITIVE, partials=(_OP["sinh"],),
        gap=_fading),
    "tanh": Function(
        el.smooth("tanh"), MP.tanh, Trait.ENTIRE | Trait.ARB_METHOD | Trait.STEP,
        partials=(lambda x: 1 / _OP["cosh"](x) ** 2,), inverse=_OP["atanh"],
        gap=_fading),
    "atanh": Function(
        el.within_unit("atanh", closed=False), MP.atanh, Trait.ENDS_AT_ONE | Trait.NARROW_DOMAIN,
        partials=(lambda x: 1 / (1 - x**2),), inverse=_OP["tanh"], breaks=_unit_ends),
}
# fmt: on

OPERATIONS: el.Operations = {name: function.value for name, function in FUNCTIONS.items()}
COSTS = {name: function.cost for name, function in FUNCTIONS.items()}


def having(trait: Trait) -> frozenset[str]:
    """The names of the operators with this trait."""
    return frozenset(name for name, function in FUNCTIONS.items() if trait in function.traits)
