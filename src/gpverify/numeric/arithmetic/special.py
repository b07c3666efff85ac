"""Γ and its relatives, Bessel functions and ζ. Each checks its domain, and is exact if it can."""

from math import prod

from flint import acb, arb, ctx, fmpq, fmpz

from gpverify.numeric.arithmetic.elementary import multiply, power, require
from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    CannotEvaluate,
    Real,
    Undefined,
    ball,
    bounded,
    exact_bits,
    integer,
    is_zero,
    known_sign,
    sign,
    widened,
)

_MAX_PARAMETER = 10**7  # of a hypergeometric function, whose cost grows with it
_MAX_ORDER = 10**4
_MAX_REFINED_BITS = 1000
_MAX_PLAIN_SHAPE = 20


def _moderate(*parameters: Real, limit: int = _MAX_PARAMETER) -> None:
    if not all(abs(ball(parameter)) < limit for parameter in parameters):
        raise CannotEvaluate("a parameter of a special function is too large")


def _factorial(n: int) -> fmpz:
    return fmpz(1).rising(n)


def _is_pole(x: Real) -> bool:
    return known_sign(x) != 1 and (n := integer(x)) is not None and n <= 0


def gamma(x: Real) -> Real:
    require(not _is_pole(x), "a pole of Γ")
    if type(x) is fmpq and x.q == 1 and x.p * x.p.bit_length() <= exact_bits():
        return fmpq(_factorial(int(x.p) - 1))
    return ball(x).gamma()


def reciprocal_gamma(x: Real) -> Real:
    if type(x) is fmpq and x.q == 1:
        return NIL if x <= 0 else 1 / gamma(x)
    return ball(x).rgamma()


def double_factorial(x: Real) -> Real:
    n = integer(x)
    if n is None or n < -1:
        raise Undefined("a double factorial of something other than -1, 0, 1, …")
    half = fmpq((n + 1) // 2)
    even = power(fmpq(2), half) * gamma(half + 1)
    return gamma(2 * half + 1) / even if n % 2 else even


def binomial(n: Real, k: Real) -> Real:
    if type(k) is not fmpq and known_sign(n + 1) == 1:
        return gamma(n + 1) * reciprocal_gamma(k + 1) * reciprocal_gamma(n - k + 1)
    count = integer(k)
    if count is not None:
        if count < 0:
            return NIL
        if type(n) is fmpq and n.q == 1:
            if n < 0:
                return (-1 if count % 2 else 1) * binomial(k - n - 1, k)
            if count > n:
                return NIL
            count = min(count, int(n.p) - count)
            if count * n.height_bits() <= exact_bits():
                return fmpq(fmpz(n.p - count + 1).rising(count), _factorial(count))
        elif count <= 64:
            return bounded(
                prod((n - j for j in range(count)), start=UNIT) / fmpq(_factorial(count))
            )
    return multiply(gamma(n + 1), reciprocal_gamma(k + 1), reciprocal_gamma(n - k + 1))


def beta(a: Real, b: Real) -> Real:
    return multiply(gamma(a), gamma(b), reciprocal_gamma(a + b))


def polygamma(order: Real, x: Real) -> Real:
    n = integer(order)
    if n is None or n < 0:
        raise Undefined("a polygamma function whose order is not a natural number")
    require(not _is_pole(x), "a pole of ψ")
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
            value: arb = getattr(acb, name)(*[acb(ball(arg)) for arg in args]).real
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


def lower_gamma(a: Real, x: Real) -> Real:
    require(sign(a) > 0 and sign(x) >= 0, "γ(a, x) needs a > 0 and x ≥ 0")
    _moderate(a)
    if is_zero(x):
        return NIL
    a, x = ball(a), ball(x)
    if not a > _MAX_PLAIN_SHAPE:
        return _hypergeometric("gamma_lower", x, a)
    return _gamma_tail(a, x) if x.mid() < a.mid() else a.gamma() - upper_gamma(a, x)


def upper_gamma(a: Real, x: Real) -> Real:
    require(sign(x) > 0 or (sign(x) == 0 and sign(a) > 0), "Γ(a, x) needs x > 0, or x = 0 < a")
    _moderate(a)
    if is_zero(x):
        return gamma(a)
    a, x = ball(a), ball(x)
    if not a > ctx.prec:
        _moderate(a.min(0), limit=_MAX_ORDER)
        return _hypergeometric("gamma_upper", x, a)
    return a.gamma() - _gamma_tail(a, x) if x.mid() < a.mid() else _gamma_tail(a, x)


def incomplete_beta(x: Real, a: Real, b: Real) -> Real:
    inside = sign(x) >= 0 and sign(1 - x) >= 0 and sign(a) > 0 and sign(b) > 0
    require(inside, "B(x; a, b) needs 0 ≤ x ≤ 1, a > 0 and b > 0")
    if is_zero(x) or is_zero(1 - x):
        return NIL if is_zero(x) else beta(a, b)
    _moderate(a, b, limit=_MAX_ORDER)
    if ball(x) > ball(a / (a + b)):  # past the mean the series cancels
        return beta(a, b) - _hypergeometric("beta_lower", 1 - x, b, a)
    return _hypergeometric("beta_lower", x, a, b)


def bessel_i(order: Real, x: Real) -> Real:
    _moderate(order, limit=_MAX_ORDER)
    side = sign(x)
    if side > 0:
        return _hypergeometric("bessel_i", x, order)
    n = integer(order)
    if side == 0 and (n is not None or sign(order) > 0):
        return UNIT if n == 0 else NIL
    if n is None:
        raise Undefined("a Bessel function of this order needs a positive argument")
    return (-1 if n % 2 else 1) * bessel_i(order, -x)


def bessel_k(order: Real, x: Real) -> Real:
    require(sign(x) > 0, "the Bessel function K needs a positive argument")
    _moderate(order, limit=_MAX_ORDER)
    return _hypergeometric("bessel_k", x, order)


def zeta(s: Real) -> Real:
    require(sign(s - 1) != 0, "the pole of ζ")
    _moderate(s, limit=_MAX_PARAMETER if known_sign(s) == 1 else _MAX_ORDER)
    return ball(s).zeta()
