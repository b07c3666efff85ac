"""The operators with square roots, logarithms and multiples of π kept exact, which is slower."""

from collections.abc import Callable

from flint import arb, fmpq

from gpverify.numeric.arithmetic.elementary import Operations, divide, power, root_operations
from gpverify.numeric.arithmetic.functions import OPERATIONS
from gpverify.numeric.arithmetic.log_combinations import PI, Combination, exact_log, exponential
from gpverify.numeric.arithmetic.reals import HALF, NIL, UNIT, Real, ball, is_zero
from gpverify.numeric.arithmetic.surds import square_root

_MOST_EXPONENT = 200  # of a part of an exponential that is kept exact
# sin qπ for the q up to 1/2 at which it is a square root, by its square.
_SQUARED_SINES = {
    NIL: NIL,
    fmpq(1, 6): fmpq(1, 4),
    fmpq(1, 4): HALF,
    fmpq(1, 3): fmpq(3, 4),
    HALF: UNIT,
}


def _power(x: Real, y: Real) -> Real:
    if type(x) is fmpq and type(y) is fmpq and y.q == 2 and x > 0:
        return power(square_root(x), fmpq(y.p))
    return x if y == 1 else power(x, y)


def _pi() -> Real:
    return PI


def _log(x: Real) -> Real:
    exact = exact_log(x)
    return OPERATIONS["log"](x) if exact is None else exact


def _exp(x: Real) -> Real:
    if isinstance(x, Combination) and (pairs := x.prime_powers()):
        return OPERATIONS["mul"](*[_power(fmpq(p), c) for p, c in pairs])
    return OPERATIONS["exp"](x)


def _wave(name: str, lead: fmpq) -> Callable[[Real], Real]:
    """The sine of an angle that is `lead` half turns ahead."""

    def function(x: Real) -> Real:
        if not isinstance(x, Combination) or (turns := x.turns()) is None:
            return OPERATIONS[name](x)
        whole = (turns + lead).floor()
        part = turns + lead - whole
        square = _SQUARED_SINES.get(min(part, 1 - part))
        value = ball(part).sin_pi() if square is None else _power(square, HALF)
        return -value if whole % 2 else value

    return function


_sin, _cos = _wave("sin", NIL), _wave("cos", HALF)


def _inverse(name: str, forward: Callable[[Real], Real], turns: range) -> Callable[[Real], Real]:
    """An inverse function, exact at the given twelfths of π."""

    def function(x: Real) -> Real:
        value = OPERATIONS[name](x)
        n = (ball(value) * 12 / PI.ball()).unique_fmpz()
        if n is not None and int(n) in turns and is_zero(forward(PI * fmpq(n, 12)) - x):
            return PI * fmpq(n, 12)
        return value

    return function


def _tan(x: Real) -> Real:
    return divide(_sin(x), _cos(x))


SYMBOLIC_OPERATIONS: Operations = {
    **OPERATIONS,
    **root_operations(_power),
    "pi": _pi,
    "log": _log,
    "exp": _exp,
    "sin": _sin,
    "cos": _cos,
    "tan": _tan,
    "asin": _inverse("asin", _sin, range(-6, 7)),
    "acos": _inverse("acos", _cos, range(13)),
    "atan": _inverse("atan", _tan, range(-5, 6)),
}


def _exact_exp(x: Real) -> Real:
    """e^x as a square root where it is one, or else as an exact exponential."""
    value = _exp(x)
    if type(value) is not arb or not isinstance(x, fmpq | Combination):
        return value
    coefficients = x.parts.values() if isinstance(x, Combination) else [x]
    moderate = all(abs(c) < _MOST_EXPONENT for c in coefficients) and abs(ball(x)) < _MOST_EXPONENT
    return exponential(x) if moderate else value


def _exact_power(x: Real, y: Real) -> Real:
    value = _power(x, y)
    logarithm = exact_log(x) if type(value) is arb else None
    exponent = None if logarithm is None else logarithm * y
    return _exact_exp(exponent) if isinstance(exponent, fmpq | Combination) else value


# With powers such as e^2 and 2^(1/3) exact too, for closed forms at a close call.
EXACT_OPERATIONS: Operations = SYMBOLIC_OPERATIONS | {
    **root_operations(_exact_power),
    "e": lambda: exponential(UNIT),
    "exp": _exact_exp,
    "div": lambda x, y: divide(x, y) if exact_log(y) is None else x * _exact_power(y, -UNIT),
}
