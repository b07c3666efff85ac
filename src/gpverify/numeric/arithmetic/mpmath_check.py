"""mpmath's value of each function, which must lie in the ball that Arb gave for it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.reals import CannotEvaluate, Real, ball, log_size, tolerance
from gpverify.numeric.arithmetic.records import Function, Trait

_HUGE = 200.0  # ln of an argument that mpmath may be slow on
_LARGE = 5.0  # the same for a hypergeometric function


@cache
def _mp() -> Any:
    import mpmath  # which rational formulas never need

    return mpmath.mp.clone()  # its precision is ours alone


class _Functions:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda *args: getattr(_mp(), name)(*args)


MP = _Functions()


def _mpf(x: Real) -> Any:
    if type(x) is fmpq:
        return _mp().fdiv(int(x.p), int(x.q), prec=ctx.prec + x.height_bits())
    mantissa, exponent = ball(x).mid().man_exp()
    return _mp().mpf((int(mantissa), int(exponent)))


def confirm(op: str, function: Function, args: list[Real], result: arb) -> None:
    """Refuse a value on which the libraries disagree. Where mpmath has none, Arb's stands."""
    limit = _LARGE if Trait.HYPERGEOMETRIC in function.traits else _HUGE
    if function.reference is None:
        return
    if any(limit < log_size(x := ball(arg)) or -1e6 > log_size(x) > -float("inf") for arg in args):
        return
    mp = _mp()
    mp.prec = ctx.prec
    try:
        value = function.reference(*map(_mpf, args))
    except (ArithmeticError, ValueError, mp.NoConvergence):
        return
    if isinstance(value, mp.mpf) and mp.isfinite(value):
        negative, mantissa, exponent, _ = value._mpf_
        other = arb((int(-mantissa if negative else mantissa), int(exponent)))
        if not result.overlaps(other) and log_size(other / result.mid() - 1) > tolerance():
            raise CannotEvaluate(f"Arb and mpmath disagree on {op}")
