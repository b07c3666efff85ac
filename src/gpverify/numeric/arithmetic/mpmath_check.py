"""mpmath's value of each function, which must lie in the ball that Arb gave for it."""

from collections.abc import Callable
from typing import Any

import mpmath
from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.reals import Real, Unknown, ball, log_size, tolerance

_MP = mpmath.mp.clone()  # its precision is ours alone
_HUGE = 200.0  # ln of an argument that mpmath may be slow on
_LARGE = 5.0  # the same for a hypergeometric function


def _root(x: Any, degree: Any) -> Any:
    return _MP.sign(x) * abs(x) ** (1 / degree)


_ELEMENTARY: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(_MP, name)
        for name in "sqrt exp log sin cos tan asin acos atan sinh cosh tanh atanh".split()  # noqa: SIM905
    },
    **{name: getattr(_MP, name) for name in ("gamma", "rgamma", "factorial", "digamma", "beta")},
    "pow": _MP.power,
    "root": _root,
    "logb": _MP.log,
    "factorial2": _MP.fac2,
    "binomial": _MP.binomial,
}
_HYPERGEOMETRIC: dict[str, Callable[..., Any]] = {
    **{name: getattr(_MP, name) for name in ("erf", "erfc", "erfinv", "besseli", "zeta")},
    "besselk": _MP.besselk,
    "polygamma": lambda n, x: _MP.polygamma(int(n), x),
    "lowergamma": lambda a, x: _MP.gammainc(a, 0, x),
    "uppergamma": lambda a, x: _MP.gammainc(a, x),
    "betainc": lambda x, a, b: _MP.betainc(a, b, 0, x),
}
CONFIRMED = _ELEMENTARY | _HYPERGEOMETRIC


def _mpf(x: Real) -> Any:
    if type(x) is fmpq:
        return _MP.fdiv(int(x.p), int(x.q), prec=ctx.prec + x.height_bits())
    mantissa, exponent = ball(x).mid().man_exp()
    return _MP.mpf((int(mantissa), int(exponent)))


def confirm(op: str, args: list[Real], result: arb) -> None:
    """Raise `Unknown` if the two libraries disagree. Where mpmath has no value, Arb's stands."""
    limit = _HUGE if op in _ELEMENTARY else _LARGE
    if any(limit < log_size(x := ball(arg)) or -1e6 > log_size(x) > -float("inf") for arg in args):
        return
    _MP.prec = ctx.prec
    try:
        value = CONFIRMED[op](*map(_mpf, args))
    except (ArithmeticError, ValueError, _MP.NoConvergence):
        return
    if isinstance(value, _MP.mpf) and _MP.isfinite(value):
        negative, mantissa, exponent, _ = value._mpf_
        other = arb((int(-mantissa if negative else mantissa), int(exponent)))
        if not result.overlaps(other) and log_size(other / result.mid() - 1) > tolerance():
            raise Unknown(f"Arb and mpmath disagree on {op}")
