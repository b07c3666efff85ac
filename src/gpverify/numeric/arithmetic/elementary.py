"""The elementary operators on real numbers. Each checks its domain, and stays exact if it can."""

from collections.abc import Callable
from math import prod
from typing import TypeAlias

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.reals import (
    HALF,
    NIL,
    UNIT,
    Imprecise,
    NegativeBase,
    Real,
    Undefined,
    ball,
    bounded,
    exact_bits,
    integer,
    is_zero,
    known_sign,
    log_size,
    sign,
)
from gpverify.numeric.arithmetic.surds import Surd

Operations: TypeAlias = dict[str, Callable[..., Real]]


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Undefined(otherwise)


def infinity() -> Real:
    raise Undefined("∞ is not a number")


def add(*terms: Real) -> Real:
    return sum(terms[1:], terms[0])


def multiply(*factors: Real) -> Real:
    product = prod(factors[1:], start=factors[0])
    return NIL if is_zero(product) else bounded(product)


def divide(x: Real, y: Real) -> Real:
    require(sign(y) != 0, "division by zero")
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
        require(sign(y) >= 0, "0 to a negative power")
        return NIL if sign(y) else UNIT
    if side < 0:
        n = integer(y)
        if n is None:
            raise NegativeBase("a negative number to a power that is not an integer")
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
        require(sign(x) != 0, "0 to a negative power")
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
        require(sign(x) >= 0, "the square root of a negative number")
        return raised(x, HALF)

    def root(x: Real, degree: Real) -> Real:
        require(sign(degree) > 0, "a root whose degree is not positive")
        if sign(x) >= 0:
            return raised(x, 1 / degree)
        require(integer((degree + 1) / 2) is not None, "an even root of a negative number")
        return -raised(-x, 1 / degree)

    return {"pow": raised, "sqrt": sqrt, "root": root}


def absolute(x: Real) -> Real:
    side = known_sign(x)
    return abs(ball(x)) if side is None else -x if side < 0 else x


def floor(x: Real) -> fmpq:
    if type(x) is fmpq:
        return fmpq(x.floor())
    near = ball(x)
    whole = near.floor().unique_fmpz() if log_size(near) < ctx.prec else None
    if whole is None:
        raise Imprecise("a value is too close to an integer to round it")
    return fmpq(whole)


def larger(x: Real, y: Real) -> Real:
    side = known_sign(x - y)
    return ball(x).max(ball(y)) if side is None else x if side > 0 else y


def logarithm(x: Real) -> Real:
    side = sign(x)
    require(side > 0, f"the logarithm of {'a negative number' if side else '0'}")
    if type(x) is fmpq and HALF < x < 2:
        return NIL if x == 1 else arb(x - 1).log1p()
    return ball(x).log()


def logarithm_to_base(x: Real, base: Real) -> Real:
    require(sign(base - 1) != 0, "a logarithm to base 1")
    value = divide(logarithm(x), logarithm(base))
    if type(x) is type(base) is fmpq and type(value) is arb:
        whole = value.unique_fmpz()
        if whole is not None and is_zero(_integer_power(base, int(whole)) - x):
            return fmpq(whole)
    return value


def smooth(name: str, at: fmpq = NIL, gives: fmpq = NIL) -> Callable[[Real], Real]:
    """Arb's function, with the one rational argument that has a rational value."""
    method = getattr(arb, name)
    return lambda x: gives if x == at else method(ball(x))


def within_unit(name: str, closed: bool, at: fmpq = NIL) -> Callable[[Real], Real]:
    inside_value = smooth(name, at)

    def function(x: Real) -> Real:
        inside = sign(1 - absolute(x)) >= (0 if closed else 1)
        require(inside, f"the argument of {name} is outside {'[-1, 1]' if closed else '(-1, 1)'}")
        return inside_value(x)

    return function
