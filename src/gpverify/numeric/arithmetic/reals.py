"""Real numbers, exact where possible and otherwise Arb balls, and the ways of having none."""

from math import inf, log
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.log_combinations import Combination
from gpverify.numeric.arithmetic.surds import Surd
from gpverify.syntax.terms import Term

# A rational (fmpq), a Surd, a Combination, or a finite ball (arb) that holds the number.
Real: TypeAlias = Any

GUARD_BITS = 56  # working precision beyond the digits asked for
NIL, UNIT, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_MAX_LOG_SIZE = 1e4
_LN2 = log(2)

# Reasons for an undecided point that are also what a failure there would look like.
AT_BOUNDARY = "a value is too close to a boundary to tell its side"
NOT_SMOOTH = "the function does not seem smooth"
TOO_CLOSE = "the sides agree to every digit computed, but are not known exactly"


class NoValue(Exception):
    """Evaluation gave no number. `culprit` is the innermost subterm at fault."""

    def __init__(self, reason: str, culprit: Term | None = None) -> None:
        super().__init__(reason)
        self.reason, self.culprit = reason, culprit


class Undefined(NoValue):
    """The term certainly has no value."""


class Divergent(Undefined):
    """An integral, series or limit certainly has no finite value."""


class Unknown(NoValue):
    """Nothing is claimed."""


class Imprecise(Unknown):
    """Nothing is claimed, but more precision might settle it."""


class Exhausted(Exception):
    """The budget of operations is spent. No fallback may catch this."""


def ball(x: Real) -> arb:
    kind = type(x)
    return x if kind is arb else x.ball() if kind is Surd or kind is Combination else arb(x)


def known_sign(x: Real) -> int | None:
    if type(x) is Surd or type(x) is Combination:
        x = x.ball()
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def sign(x: Real) -> int:
    found = known_sign(x)
    if found is None:
        raise Imprecise(AT_BOUNDARY)
    return found


def is_zero(x: Real) -> bool:
    """Whether it is certainly zero."""
    return bool(x == 0)


def exact_bits() -> int:
    """The size past which a rational gives way to a ball. It grows with the precision."""
    return int(24 * ctx.prec)


def bounded(x: Real) -> Real:
    return arb(x) if type(x) is fmpq and x.height_bits() > exact_bits() else x


def integer(x: Real) -> int | None:
    """The number as an int, or None if it is certainly not an integer."""
    if type(x) is fmpq:
        return int(x.p) if x.q == 1 else None
    if type(x) is Surd or not (x := ball(x)).contains_integer():
        return None
    if x.is_exact() and log_size(x) < exact_bits():
        return int(x.unique_fmpz())
    raise Imprecise("a value is too close to an integer to tell whether it is one")


def log_size(x: arb) -> float:
    """ln of an upper bound of |x|, as a float that may be infinite."""
    if not x.is_finite():
        return inf
    size = float(x.abs_upper())
    if 1e-300 < size < 1e300:
        return log(size)
    return -inf if x.is_zero() else float(x.abs_upper().log())


def tolerance() -> float:
    """ln of the relative error that approximations aim for at the working precision."""
    return float(GUARD_BITS - ctx.prec) * _LN2


def widened(x: arb, error: arb) -> arb:
    return x + arb(0, error.abs_upper())


def rational(x: arb) -> fmpq:
    """The midpoint of a ball."""
    if not x.mid().is_zero() and not abs(log_size(x.mid())) < _MAX_LOG_SIZE:
        raise Unknown("a scale is too extreme to work with")
    return x.mid().fmpq()


def describe(x: Real) -> str:
    return str(x if type(x) is fmpq and x.height_bits() < 40 else ball(x).str(6, radius=False))
