"""How a curve behaves at the end of an interval: its limit, and whether its integral converges."""

from collections.abc import Callable
from functools import reduce
from math import factorial, prod
from typing import TypeVar

from flint import arb, arb_series, fmpq, fmpq_series

from gpverify.numeric.arithmetic.exact_functions import SYMBOLIC_OPERATIONS as OPERATIONS
from gpverify.numeric.arithmetic.functions import FUNCTIONS
from gpverify.numeric.arithmetic.log_combinations import PI, tracked
from gpverify.numeric.arithmetic.reals import (
    HALF,
    NIL,
    UNIT,
    CannotEvaluate,
    Divergent,
    NoValue,
    Real,
    Undefined,
    ball,
    is_zero,
    known_sign,
    sign,
)
from gpverify.numeric.arithmetic.records import Trait
from gpverify.numeric.calculus.asymptotics.expansions import NOT_KNOWN, Expansion, TooShort, number
from gpverify.numeric.calculus.asymptotics.growth import (
    LEVEL,
    LOG,
    T,
    compare,
    growth,
    times,
    to_power,
)
from gpverify.numeric.calculus.curves.curve import Curve
from gpverify.numeric.evaluation.frames import Frame

Answer = TypeVar("Answer")

_LENGTHS = (1, 3, 8)  # terms kept, at each try
_EXPONENT_TERMS = 4  # kept in addition in an exponent, where every growing term matters
_BORDER = to_power(times(T, LOG), -UNIT)  # the smallest monomial whose integral diverges
_ONE = number(UNIT)


def converges(curve: Curve, far: bool, frame: Frame) -> bool | None:
    """Whether the integral converges absolutely at ∞ (`far`) or at 0+. None if it is not known.

    At ∞ the same goes for the series.
    """

    def judge(expansion: Expansion) -> bool:
        expansion = expansion if far else expansion.scaled(UNIT, to_power(T, fmpq(-2)))
        if expansion.bound is None or compare(expansion.bound, _BORDER) < 0:
            return True
        return not expansion.leading

    try:
        return _ask(judge, curve, far, frame)
    except NoValue:
        return None


def limit(curve: Curve, far: bool, frame: Frame) -> Real:
    """The limit at ∞ (`far`) or at 0+."""

    def judge(expansion: Expansion) -> Real | Divergent:
        if expansion.bound is not None and growth(expansion.bound) > 0:
            return Divergent(f"it tends to {'∞' if sign(expansion.leading[0]) > 0 else '-∞'}")
        return expansion.parts()[1]

    try:
        answer = _ask(judge, curve, far, frame)
    except Undefined as failure:
        raise CannotEvaluate(failure.reason) from None
    if isinstance(answer, Divergent):
        raise answer
    return answer


def vanishes(curve: Curve, frame: Frame) -> bool | None:
    """Whether it tends to 0 at ∞. None if it is not known."""
    try:
        return not sign(limit(curve, True, frame))
    except Divergent:
        return False
    except CannotEvaluate:
        return None


def _ask(judge: Callable[[Expansion], Answer], curve: Curve, far: bool, frame: Frame) -> Answer:
    for length in _LENGTHS:
        frame.spend(20 * length**2 * len(curve.nodes))
        try:
            return judge(_expand(curve, UNIT if far else -UNIT, length))
        except TooShort:
            continue
    raise CannotEvaluate(NOT_KNOWN)


def _expand(curve: Curve, direction: fmpq, length: int) -> Expansion:
    """The curve at t^direction."""
    if curve.op == "poly":
        terms = [
            (c, to_power(T, direction * n))
            for n, c in enumerate(curve.coefficients)
            if not is_zero(c)
        ]
        return Expansion(terms[::-1] if direction > 0 else terms)
    inner = length if curve.op in ("add", "mul", "pow") else length + _EXPONENT_TERMS
    args = [_expand(arg, direction, inner) for arg in curve.args]
    match curve.op:
        case "add":
            return reduce(Expansion.__add__, args).cut(length + 1)
        case "mul":
            return reduce(lambda a, b: (a * b).cut(length), args)
        case "pow":
            return args[0].cut(length).power(curve.exponent, length)
        case "opaque":
            raise CannotEvaluate(
                "the asymptotic behaviour of an inner integral or sum is not known"
            )
    return _function(curve.op, args, length)


def _function(op: str, args: list[Expansion], length: int) -> Expansion:
    x = args[-1]
    match op:
        case "exp":
            return x.exp(length)
        case "log":
            return x.log(length)
        case "abs":
            return x.scaled(fmpq(sign(x.leading[0]))) if x.terms else x
        case "min" | "max":
            return args[0] if (sign((args[0] - x).leading[0]) > 0) == (op == "max") else x
        case "sinh" | "cosh" | "tanh":
            up, down = x.exp(length + 1), x.scaled(-UNIT).exp(length + 1)
            if op == "tanh":
                return (up - down) * (up + down).power(-UNIT, length)
            return (up - down if op == "sinh" else up + down).scaled(HALF)
        case "atanh":
            return ((_ONE + x).log(length) - (_ONE - x).log(length)).scaled(HALF)
        case "betainc":
            return _incomplete_beta(args[0], _fixed(args[1]), _fixed(x))
    return _special_function(op, [_fixed(arg) for arg in args[:-1]], x, length)


def _special_function(op: str, parameters: list[Real], x: Expansion, length: int) -> Expansion:
    """A function whose last argument moves: far out, towards 0, or towards a regular point."""
    if x.bound is not None and growth(x.bound) > 0:
        if op in ("sin", "cos"):
            return Expansion([], LEVEL)
        return _at_infinity(op, parameters, x, length)
    _, level, small = x.parts()
    if is_zero(level) and (near_zero := _at_zero(op, parameters, small, length)) is not None:
        return near_zero
    value = OPERATIONS[op](*parameters, level)
    if op in ("asin", "acos") and sign(1 - level * level) == 0:
        return number(value) + Expansion([], small.bound and to_power(small.bound, HALF))
    return small.series([value, *_taylor(op, level, length)], length + 1)


def _fixed(parameter: Expansion) -> Real:
    if parameter.rest is not None or any(m for _, m in parameter.terms):
        raise CannotEvaluate(NOT_KNOWN)
    return parameter.parts()[1]


def _taylor(op: str, at: Real, length: int) -> list[Real]:
    """The coefficients after the first, as far as they are known."""
    if Trait.TAYLOR not in FUNCTIONS[op].traits:
        return []
    if op in ("sin", "cos"):
        sine, cosine = OPERATIONS["sin"](at), OPERATIONS["cos"](at)
        cycle = (sine, cosine, -sine, -cosine)
        return [cycle[(k + (op == "cos")) % 4] / factorial(k) for k in range(1, length + 1)]
    if is_zero(at) and op in ("atan", "asin"):
        series = getattr(fmpq_series([0, 1], prec=length + 1), op)()
    else:
        series = getattr(arb_series([ball(at), 1], prec=length + 1), op)()
    return [series[k] for k in range(1, series.prec)]


def _roughly(x: Expansion, small: Expansion) -> Expansion:
    """x·(1 + O(small))."""
    return x * small.series([UNIT], 1)


def _at_zero(op: str, parameters: list[Real], x: Expansion, length: int) -> Expansion | None:
    a = parameters[0] if parameters else NIL
    match op:
        case "gamma":
            return _function(op, [x + _ONE], length) * x.power(-UNIT, length)
        case "digamma" | "polygamma":
            scale = -OPERATIONS["factorial"](a) * OPERATIONS["pow"](-UNIT, a)
            return x.power(-a - 1, length).scaled(scale) + Expansion([], LEVEL)
        case "lowergamma":
            return _roughly(x.power(a, 1).scaled(1 / a), x)
        case "uppergamma" if sign(a) > 0:
            return number(OPERATIONS["gamma"](a)) - _function("lowergamma", [number(a), x], length)
        case "besseli" if sign(a + 1) > 0:
            return _roughly(x.scaled(HALF).power(a, 1).scaled(OPERATIONS["rgamma"](a + 1)), x)
        case "uppergamma" | "besseli" | "besselk":
            raise CannotEvaluate(NOT_KNOWN)
    return None


def _at_infinity(op: str, parameters: list[Real], x: Expansion, length: int) -> Expansion:
    side = fmpq(sign(x.leading[0]))
    inverse = x.power(-UNIT, length + 1)
    a = parameters[0] if parameters else NIL
    root_pi = arb.const_sqrt_pi()
    match op:
        case "atan":
            return number(PI * side / 2) - _function(op, [inverse], length)
        case "erf" | "erfc":
            tail = _at_infinity("uppergamma", [HALF], x * x, length).scaled(side / root_pi)
            return number(side) - tail if op == "erf" else number(1 - side) + tail
        case _ if side < 0:
            pass
        case "gamma":
            return _stirling(x, inverse, length)
        case "digamma":
            return x.log(length) + inverse.series([NIL, -HALF, fmpq(-1, 12), NIL], length)
        case "polygamma" if sign(a) > 0:
            scale = -OPERATIONS["gamma"](a) * OPERATIONS["pow"](-UNIT, a)
            return inverse.power(a, length) * inverse.series([scale, scale * a / 2], length)
        case "uppergamma":
            falling = [prod((a - j for j in range(1, k + 1)), start=UNIT) for k in range(length)]
            decay = x.power(a - 1, length) * x.scaled(-UNIT).exp(length)
            return (decay * inverse.series(falling, length)).cut(length)
        case "lowergamma":
            return number(OPERATIONS["gamma"](a)) - _at_infinity("uppergamma", [a], x, length)
        case "besseli" | "besselk":
            rising = op == "besseli"
            scale = (1 / root_pi if rising else root_pi) / arb(2).sqrt()
            size = x.scaled(UNIT if rising else -UNIT).exp(1) * x.power(-HALF, 1)
            return _roughly(size.scaled(scale), inverse)
    raise CannotEvaluate(NOT_KNOWN)


def _stirling(x: Expansion, inverse: Expansion, length: int) -> Expansion:
    scale = (2 * arb.pi()).sqrt()
    if length == 1 and x.rest is None and len(x.terms) <= 2 and x.terms[0][1] == T:
        # Γ(pt + c) to first order, which settles most series, needs no arithmetic on expansions.
        (p, _), (c, m) = (*x.terms, (NIL, LEVEL))[:2]
        if not m:
            rates = ((times(T, LOG), p), (T, p * OPERATIONS["log"](p) - p), (LOG, c - HALF))
            size = tuple((base, tracked(rate)) for base, rate in rates if not is_zero(rate))
            level = scale * OPERATIONS["pow"](p, c - HALF)
            return Expansion([(level, size)], times(size, to_power(T, -UNIT)))
    corrections = [fmpq.bernoulli(k + 1) / (k * (k + 1)) if k else NIL for k in range(length + 1)]
    exponent = (x - number(HALF)) * x.log(length + 1) - x + inverse.series(corrections, length)
    return exponent.exp(length).scaled(scale)


def _incomplete_beta(x: Expansion, a: Real, b: Real) -> Expansion:
    _, level, small = x.parts()
    if is_zero(level):
        return _roughly(small.power(a, 1).scaled(1 / a), small)
    if known_sign(1 - level) == 1:
        return small.series([OPERATIONS["betainc"](level, a, b)], 1)
    sign(1 - level)
    return number(OPERATIONS["beta"](a, b)) - _incomplete_beta(small.scaled(-UNIT), b, a)
