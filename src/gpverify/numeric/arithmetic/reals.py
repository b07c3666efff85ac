"""Real numbers, exact where possible and otherwise Arb balls, and the ways of having none."""

from fractions import Fraction
from functools import lru_cache
from math import ceil, inf, log, log2
from typing import TypeGuard

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.log_combinations import Combination
from gpverify.numeric.arithmetic.log_combinations import Real as Real
from gpverify.numeric.arithmetic.surds import Surd
from gpverify.syntax.terms import Term

GUARD_BITS = 56  # working precision beyond the digits asked for
NIL, UNIT, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_MAX_LOG_SIZE = 1e4
_EXACT_IRRATIONALS = Surd, Combination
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


class NegativeBase(Undefined):
    """A negative number is raised to a power that is not an integer."""


class CannotEvaluate(NoValue):
    """Nothing is claimed."""


class Imprecise(CannotEvaluate):
    """Nothing is claimed, but more precision might settle it."""


class OutOfOperations(Exception):
    """The budget of operations is spent. No fallback may catch this."""


def to_fmpq(x: Fraction) -> fmpq:
    return fmpq(x.numerator, x.denominator)


def to_fraction(x: fmpq) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def ball(x: Real) -> arb:
    if isinstance(x, arb):
        return x
    return x.ball() if isinstance(x, _EXACT_IRRATIONALS) else arb(x)


def known_sign(x: Real) -> int | None:
    if isinstance(x, _EXACT_IRRATIONALS):
        x = x.ball()
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def sign(x: Real) -> int:
    found = known_sign(x)
    if found is None:
        raise Imprecise(AT_BOUNDARY)
    return found


def is_zero(x: Real | None) -> bool:
    """Whether it is certainly zero."""
    return bool(x == 0)


@lru_cache(maxsize=64)
def working_bits(digits: int) -> int:
    """The precision at which so many digits are computed."""
    return ceil(digits * log2(10)) + GUARD_BITS


def exact_bits() -> int:
    """The size past which a rational gives way to a ball. It grows with the precision."""
    return int(24 * ctx.prec)


def bounded(x: Real) -> Real:
    return arb(x) if type(x) is fmpq and x.height_bits() > exact_bits() else x


def integer(x: Real) -> int | None:
    """The number as an int, or None if it is certainly not an integer."""
    if type(x) is fmpq:
        return int(x.p) if x.q == 1 else None
    if type(x) is Surd or not (near := ball(x)).contains_integer():
        return None
    if near.is_exact() and log_size(near) < exact_bits():
        return int(near.fmpq())
    raise Imprecise("a value is too close to an integer to tell whether it is one")


def is_whole(x: Real | None) -> TypeGuard[fmpq]:
    """Whether the number is known exactly, and is an integer."""
    return type(x) is fmpq and x.q == 1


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
        raise CannotEvaluate("a scale is too extreme to work with")
    return x.mid().fmpq()


def describe(x: Real) -> str:
    return str(x if type(x) is fmpq and x.height_bits() < 40 else ball(x).str(6, radius=False))
