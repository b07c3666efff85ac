"""The operators on real numbers: each checks its domain, and stays exact where it can."""

from collections.abc import Callable
from functools import reduce
from math import prod
from typing import TypeAlias

from flint import acb, arb, ctx, fmpq, fmpz

from gpverify.numeric.arithmetic.reals import (
    HALF,
    NIL,
    UNIT,
    Imprecise,
    Real,
    Undefined,
    Unknown,
    ball,
    bounded,
    exact_bits,
    integer,
    is_zero,
    known_sign,
    log_size,
    sign,
    widened,
)
from gpverify.numeric.arithmetic.surds import Surd

Operations: TypeAlias = dict[str, Callable[..., Real]]

_MAX_PARAMETER = 10**7  # of a hypergeometric function, whose cost grows with it
_MAX_ORDER = 10**4
_MAX_REFINED_BITS = 1000
_MAX_PLAIN_SHAPE = 20

# What an operator is charged against the budget, where that is more than 1.
COSTS = {
    **dict.fromkeys(("gamma", "rgamma", "factorial", "digamma", "erf", "erfc"), 6),
    **dict.fromkeys(("binomial", "beta"), 12),
    **dict.fromkeys(("polygamma", "zeta", "erfinv", "besseli"), 40),
    **dict.fromkeys(("lowergamma", "uppergamma", "betainc", "besselk"), 100),
}


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Undefined(otherwise)


def _moderate(*parameters: Real, limit: int = _MAX_PARAMETER) -> None:
    if not all(abs(ball(parameter)) < limit for parameter in parameters):
        raise Unknown("a parameter of a special function is too large")


def _infinity() -> Real:
    raise Undefined("∞ is not a number")


def _add(*terms: Real) -> Real:
    return sum(terms[1:], terms[0])


def _multiply(*factors: Real) -> Real:
    product = prod(factors[1:], start=factors[0])
    return NIL if is_zero(product) else bounded(product)


def divide(x: Real, y: Real) -> Real:
    _require(sign(y) != 0, "division by zero")
    return NIL if is_zero(x) else x / y


def whole_power(x: arb, n: int) -> arb:
    """Arb's own power has no value on a ball around 0."""
    power = x**n
    return power if n <= 0 or power.is_finite() else arb(0, (x.abs_upper() ** n).abs_upper())


def power(x: Real, y: Real) -> Real:
    if type(y) is fmpq and y.q == 1:
        return _integer_power(x, int(y.p))
    side = sign(x)
    if side == 0:
        _require(sign(y) >= 0, "0 to a negative power")
        return NIL if sign(y) else UNIT
    if side < 0:
        n = integer(y)
        if n is None:
            raise Undefined("a negative number to a power that is not an integer")
        return _integer_power(x, n)
    if type(x) is fmpq:
        if x == 1:
            return UNIT
        if type(y) is fmpq and y.q <= x.height_bits():
            degree = int(y.q)
            root = fmpq(x.p.root(degree), x.q.root(degree))
            if root**degree == x:
                return _integer_power(root, int(y.p))
    return ball(x) ** ball(y)


def _integer_power(x: Real, n: int) -> Real:
    if n <= 0:
        if n == 0:
            return UNIT
        _require(sign(x) != 0, "0 to a negative power")
    if type(x) is fmpq:
        if x.height_bits() <= 1:
            return x if n % 2 else x * x
        if x.height_bits() * abs(n) <= exact_bits():
            return x**n
    elif type(x) is Surd and abs(n) <= 16:
        return x**n
    return whole_power(ball(x), n)


def root_operations(raised: Callable[[Real, Real], Real]) -> Operations:
    def sqrt(x: Real) -> Real:
        _require(sign(x) >= 0, "the square root of a negative number")
        return raised(x, HALF)

    def root(x: Real, degree: Real) -> Real:
        _require(sign(degree) > 0, "a root whose degree is not positive")
        if sign(x) >= 0:
            return raised(x, 1 / degree)
        _require(integer((degree + 1) / 2) is not None, "an even root of a negative number")
        return -raised(-x, 1 / degree)

    return {"pow": raised, "sqrt": sqrt, "root": root}


def _absolute(x: Real) -> Real:
    side = known_sign(x)
    return abs(ball(x)) if side is None else -x if side < 0 else x


def floor(x: Real) -> Real:
    if type(x) is fmpq:
        return fmpq(x.floor())
    near = ball(x)
    whole = near.floor().unique_fmpz() if log_size(near) < ctx.prec else None
    if whole is None:
        raise Imprecise("a value is too close to an integer to round it")
    return fmpq(whole)


def _larger(x: Real, y: Real) -> Real:
    side = known_sign(x - y)
    return ball(x).max(ball(y)) if side is None else x if side > 0 else y


def logarithm(x: Real) -> Real:
    side = sign(x)
    _require(side > 0, f"the logarithm of {'a negative number' if side else '0'}")
    if type(x) is fmpq and HALF < x < 2:
        return NIL if x == 1 else arb(x - 1).log1p()
    return ball(x).log()


def _logarithm_to_base(x: Real, base: Real) -> Real:
    _require(sign(base - 1) != 0, "a logarithm to base 1")
    value = divide(logarithm(x), logarithm(base))
    if type(x) is type(base) is fmpq and type(value) is arb:
        whole = value.unique_fmpz()
        if whole is not None and is_zero(_integer_power(base, int(whole)) - x):
            return fmpq(whole)
    return value


def _is_pole(x: Real) -> bool:
    return known_sign(x) != 1 and (n := integer(x)) is not None and n <= 0


def _gamma(x: Real) -> Real:
    _require(not _is_pole(x), "a pole of Γ")
    if type(x) is fmpq and x.q == 1 and x.p * x.p.bit_length() <= exact_bits():
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return ball(x).gamma()


def _reciprocal_gamma(x: Real) -> Real:
    if type(x) is fmpq and x.q == 1:
        return NIL if x <= 0 else 1 / _gamma(x)
    return ball(x).rgamma()


def _double_factorial(x: Real) -> Real:
    n = integer(x)
    if n is None or n < -1:
        raise Undefined("a double factorial of something other than -1, 0, 1, …")
    half = fmpq((n + 1) // 2)
    even = power(fmpq(2), half) * _gamma(half + 1)
    return _gamma(2 * half + 1) / even if n % 2 else even


def _binomial(n: Real, k: Real) -> Real:
    if type(k) is not fmpq and known_sign(n + 1) == 1:
        return _gamma(n + 1) * _reciprocal_gamma(k + 1) * _reciprocal_gamma(n - k + 1)
    count = integer(k)
    if count is not None:
        if count < 0:
            return NIL
        if type(n) is fmpq and n.q == 1:
            if n < 0:
                return (-1 if count % 2 else 1) * _binomial(k - n - 1, k)
            if count > n:
                return NIL
            count = min(count, int(n.p) - count)
            if count * n.height_bits() <= exact_bits():
                return fmpq(fmpz(n.p - count + 1).rising(count), fmpz.fac_ui(count))
        elif count <= 64:
            return bounded(
                prod((n - j for j in range(count)), start=UNIT) / fmpq(fmpz.fac_ui(count))
            )
    return _multiply(_gamma(n + 1), _reciprocal_gamma(k + 1), _reciprocal_gamma(n - k + 1))


def _beta(a: Real, b: Real) -> Real:
    return _multiply(_gamma(a), _gamma(b), _reciprocal_gamma(a + b))


def _polygamma(order: Real, x: Real) -> Real:
    n = integer(order)
    if n is None or n < 0:
        raise Undefined("a polygamma function whose order is not a natural number")
    _require(not _is_pole(x), "a pole of ψ")
    if n == 0:
        return ball(x).digamma()
    _moderate(order, x if known_sign(x) != 1 else NIL, limit=_MAX_ORDER)
    return acb(ball(x)).polygamma(n).real


def _hypergeometric(name: str, *args: Real) -> arb:
    """Arb's series can cancel badly, which more working precision cures if the arguments allow.

    Its complex functions are used because the real ones fall back on quadrature, at any cost.
    """
    wanted = ctx.prec // 2
    for bits in (ctx.prec, 4 * ctx.prec):
        with ctx.workprec(bits):
            value = getattr(acb, name)(*[acb(ball(arg)) for arg in args]).real
        if value.rel_accuracy_bits() >= wanted or bits > _MAX_REFINED_BITS:
            break
    return value


def _gamma_tail(a: arb, x: arb) -> arb:
    """The smaller of γ(a, x) and Γ(a, x), for a shape at which Arb cancels or is slow.

    The terms' ratios only fall, so the next one bounds the rest as a geometric series.
    """
    below = x.mid() < a.mid()
    term = total = 1 / (a if below else x)
    small, n = (term / 2**ctx.prec).abs_upper(), 1
    while (ratio := x / (a + n) if below else (a - n) / x).mid() > 0 and term.mid() > small:
        term, n = term * ratio, n + 1
        total += term
    return widened(total, term * ratio / (1 - abs(ratio))) * x**a * (-x).exp()


def _lower_gamma(a: Real, x: Real) -> Real:
    _require(sign(a) > 0 and sign(x) >= 0, "γ(a, x) needs a > 0 and x ≥ 0")
    _moderate(a)
    if is_zero(x):
        return NIL
    a, x = ball(a), ball(x)
    if not a > _MAX_PLAIN_SHAPE:
        return _hypergeometric("gamma_lower", x, a)
    return _gamma_tail(a, x) if x.mid() < a.mid() else a.gamma() - _upper_gamma(a, x)


def _upper_gamma(a: Real, x: Real) -> Real:
    _require(sign(x) > 0 or (sign(x) == 0 and sign(a) > 0), "Γ(a, x) needs x > 0, or x = 0 < a")
    _moderate(a)
    if is_zero(x):
        return _gamma(a)
    a, x = ball(a), ball(x)
    if not a > ctx.prec:
        _moderate(a.min(0), limit=_MAX_ORDER)
        return _hypergeometric("gamma_upper", x, a)
    return a.gamma() - _gamma_tail(a, x) if x.mid() < a.mid() else _gamma_tail(a, x)


def _incomplete_beta(x: Real, a: Real, b: Real) -> Real:
    inside = sign(x) >= 0 and sign(1 - x) >= 0 and sign(a) > 0 and sign(b) > 0
    _require(inside, "B(x; a, b) needs 0 ≤ x ≤ 1, a > 0 and b > 0")
    if is_zero(x) or is_zero(1 - x):
        return NIL if is_zero(x) else _beta(a, b)
    _moderate(a, b, limit=_MAX_ORDER)
    if ball(x) > ball(a / (a + b)):  # past the mean the series cancels
        return _beta(a, b) - _hypergeometric("beta_lower", 1 - x, b, a)
    return _hypergeometric("beta_lower", x, a, b)


def _bessel_i(order: Real, x: Real) -> Real:
    _moderate(order, limit=_MAX_ORDER)
    side = sign(x)
    if side > 0:
        return _hypergeometric("bessel_i", x, order)
    n = integer(order)
    if side == 0 and (n is not None or sign(order) > 0):
        return UNIT if n == 0 else NIL
    if n is None:
        raise Undefined("a Bessel function of this order needs a positive argument")
    return (-1 if n % 2 else 1) * _bessel_i(order, -x)


def _bessel_k(order: Real, x: Real) -> Real:
    _require(sign(x) > 0, "the Bessel function K needs a positive argument")
    _moderate(order, limit=_MAX_ORDER)
    return _hypergeometric("bessel_k", x, order)


def _zeta(s: Real) -> Real:
    _require(sign(s - 1) != 0, "the pole of ζ")
    _moderate(s, limit=_MAX_PARAMETER if known_sign(s) == 1 else _MAX_ORDER)
    return ball(s).zeta()


def _smooth(name: str, at: fmpq = NIL, gives: fmpq = NIL) -> Callable[[Real], Real]:
    """Arb's function, with the one rational argument that has a rational value."""
    method = getattr(arb, name)
    return lambda x: gives if x == at else method(ball(x))


def _within_unit(name: str, closed: bool, at: fmpq = NIL) -> Callable[[Real], Real]:
    smooth = _smooth(name, at)

    def function(x: Real) -> Real:
        inside = sign(1 - _absolute(x)) >= (0 if closed else 1)
        _require(inside, f"the argument of {name} is outside {'[-1, 1]' if closed else '(-1, 1)'}")
        return smooth(x)

    return function


OPERATIONS: Operations = {
    "pi": arb.pi,
    "e": arb.const_e,
    "oo": _infinity,
    "add": _add,
    "mul": _multiply,
    "neg": lambda x: -x,
    "div": divide,
    **root_operations(power),
    "abs": _absolute,
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "sign": lambda x: fmpq(sign(x)),
    "min": lambda *xs: -reduce(_larger, [-x for x in xs]),
    "max": lambda *xs: reduce(_larger, xs),
    "log": logarithm,
    "logb": _logarithm_to_base,
    "gamma": _gamma,
    "rgamma": _reciprocal_gamma,
    "factorial": lambda x: _gamma(x + 1),
    "factorial2": _double_factorial,
    "binomial": _binomial,
    "beta": _beta,
    "digamma": lambda x: _polygamma(NIL, x),
    "polygamma": _polygamma,
    "lowergamma": _lower_gamma,
    "uppergamma": _upper_gamma,
    "betainc": _incomplete_beta,
    "besseli": _bessel_i,
    "besselk": _bessel_k,
    "zeta": _zeta,
    **{name: _smooth(name) for name in ("erf", "sin", "tan", "atan", "sinh", "tanh")},
    **{name: _smooth(name, gives=UNIT) for name in ("exp", "erfc", "cos", "cosh")},
    "erfinv": _within_unit("erfinv", closed=False),
    "atanh": _within_unit("atanh", closed=False),
    "asin": _within_unit("asin", closed=True),
    "acos": _within_unit("acos", closed=True, at=UNIT),
}
