"""Each operator as a function of mpmath."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import mpmath

Real: TypeAlias = Any  # an mpf
Curve: TypeAlias = Callable[[Real], Real]

MP = mpmath.mp.clone()  # its precision is the cross-check's alone
DIGITS = 50
AGREEING_SHARE = 0.8  # of the working digits, to which two values must agree
# The size of an argument, in bits, past which mpmath may take hours.
_MOST_BITS, _MOST_BITS_IN_SERIES = 5000, 16
_BY_SERIES = ("besseli", "besselk", "betainc", "lowergamma", "uppergamma", "polygamma", "zeta")


class Undefined(Exception):
    """A term has no real value at the point."""


class CannotEvaluate(Exception):
    """mpmath gave no value that can be relied on. The message says why."""


def tolerance() -> Real:
    return MP.ldexp(1, -int(AGREEING_SHARE * MP.prec))


def order(left: Real, right: Real) -> int:
    """The sign of left - right, which is 0 for values that agree."""
    gap = left - right
    if not gap or (left and right and abs(gap) <= abs(left) * tolerance()):
        return 0
    return 1 if gap > 0 else -1


def whole(x: Real) -> int | None:
    """The integer that a value agrees with."""
    if MP.isint(x):
        return int(_moderate(x))
    return None if order(x, near := MP.nint(x)) else int(near)


def _moderate(x: Real, bits: int = _MOST_BITS) -> Real:
    if MP.mag(x) > bits:
        raise CannotEvaluate("a number is too large")
    return x


def _snapped(x: Real) -> Real:
    """The value, or the integer that only rounding keeps it from being, as in 3·(1/3)."""
    return x if (near := whole(x)) is None else MP.mpf(near)


def _real(function: Callable[..., Real], bits: int) -> Callable[..., Real]:
    def call(*args: Real) -> Real:
        try:
            value = function(*[_moderate(arg, bits) for arg in args])
        except (ZeroDivisionError, ValueError):
            raise Undefined from None
        except (MP.NoConvergence, OverflowError):
            raise CannotEvaluate("a function did not converge") from None
        if type(value) is not MP.mpf or not MP.isfinite(value):
            raise Undefined
        return value

    return call


def _quotient(above: Real, below: Real) -> Real:
    if not below:
        raise Undefined
    return above / below


ARITHMETIC: dict[str, Callable[..., Real]] = {
    "add": lambda *parts: reduce(operator.add, parts),
    "mul": lambda *parts: reduce(operator.mul, parts),
    "neg": operator.neg,
    "div": _quotient,
}
_SPELLED_OUT: dict[str, Callable[..., Real]] = {
    "pi": lambda: +MP.pi,
    "e": lambda: +MP.e,
    "oo": lambda: MP.inf,
    "pow": lambda x, y: x ** (_snapped(y) if x < 0 else y),
    "root": lambda x, degree: MP.sign(x) * abs(x) ** (1 / degree),
    "abs": abs,
    "floor": lambda x: MP.floor(_snapped(x)),
    "ceil": lambda x: MP.ceil(_snapped(x)),
    "min": lambda *parts: min(parts),
    "max": lambda *parts: max(parts),
    "logb": MP.log,
    "factorial2": MP.fac2,
    "binomial": lambda n, k: MP.zero if k < 0 and MP.isint(k) else MP.binomial(n, k),
    "lowergamma": lambda a, x: MP.gammainc(a, 0, x),
    "uppergamma": MP.gammainc,
    "betainc": lambda x, a, b: MP.betainc(a, b, 0, x),
}
# These raise, or leave the reals, just where our operators are undefined. Others go further.
SAME_DOMAIN = {*ARITHMETIC, "pow", "exp", "log", "sqrt", "gamma", "rgamma", "factorial"}


def function_for(op: str) -> Callable[..., Real]:
    if op in ARITHMETIC:
        return ARITHMETIC[op]
    if (function := _SPELLED_OUT.get(op) or getattr(MP, op, None)) is None:
        raise CannotEvaluate(f"it has no function {op}")
    return _real(function, _MOST_BITS_IN_SERIES if op in _BY_SERIES else _MOST_BITS)
