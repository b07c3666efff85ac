"""The records of the circular and hyperbolic functions, and of their inverses."""

from fractions import Fraction
from operator import methodcaller

from gpverify.kernel.algebra.polynomials import NOTHING, Base, Poly, constant, single
from gpverify.kernel.functions.record import (
    HALF,
    Arithmetic,
    Function,
    Smooth,
    bounded_by,
    bounded_odd,
    implies,
    odd,
    positive,
    same_sign,
    sign_of_first,
    undone,
)
from gpverify.library.function_names import (
    asin,
    atan,
    cos,
    cosh,
    sign,
    sin,
    sinh,
    tanh,
)
from gpverify.syntax.operators import exp, log, sqrt
from gpverify.syntax.terms import (
    ONE,
    PI,
    ZERO,
    Condition,
    IsInteger,
    Term,
    as_term,
)


def _quarter_turns(angle: Poly) -> tuple[int, Poly]:
    """k and r with angle = kπ/2 + r."""
    ((pi, _),) = single(Base(PI))
    turns = 2 * angle.summands.get(pi, Fraction(0))
    whole = int(turns) if turns.denominator == 1 else 0
    return whole, angle - (single(Base(PI)).scaled(whole * HALF) if whole else NOTHING)


def _turned(ring: Arithmetic, angle: Poly, phase: int) -> Term | None:
    """sin(angle + phase·π/2), if the angle is a multiple of π or holds whole quarter turns."""
    if angle and ring.ask(
        IsInteger(turns := ring.times(angle, single(Base(PI), constant(-1))).term)
    ):
        return as_term(-1) ** turns if phase else ZERO
    quarters, rest = _quarter_turns(angle)
    x = rest.term
    return [sin(x), cos(x), -sin(x), -cos(x)][(quarters + phase) % 4] if quarters else None


def _sine(ring: Arithmetic, x: Poly) -> Term | None:
    return undone("asin", x) or _turned(ring, x, 0) or odd(sin, x)


def _cosine(ring: Arithmetic, x: Poly) -> Term | None:
    if not x:
        return ONE
    return undone("acos", x) or _turned(ring, x, 1) or (cos(-x.term) if x.lead < 0 else None)


def _inside_unit(x: Term) -> Condition:
    return (x > -1) & (x < 1)


def _oscillating(_: Term) -> Term:
    return bounded_by(1)


def _far_arctangent(x: Term) -> Term:
    return sign(x) * PI / 2 - atan(1 / x)


def _sinh(x: Term) -> Term:
    return (exp(x) - exp(-x)) / 2


def _cosh(x: Term) -> Term:
    return (exp(x) + exp(-x)) / 2


def _far_tanh(x: Term) -> Term:
    return 1 - 2 / (exp(2 * x) + 1)


RECORDS = {
    "sin": Function(
        axioms=lambda v, x: [
            v >= -1,
            v <= 1,
            same_sign(x - v, x),
            implies((x > -PI) & (x < PI), same_sign(v, x)),
        ],
        ball=methodcaller("sin"),
        reduction=_sine,
        continuous=True,
        smooth=Smooth(cos),
        at_infinity=_oscillating,
        at_minus_infinity=_oscillating,
    ),
    "cos": Function(
        axioms=lambda v, x: [v >= -1, v <= 1, implies((2 * x > -PI) & (2 * x < PI), v > 0)],
        sharp_axioms=lambda v, x: [2 * v >= 2 - x * x],
        ball=methodcaller("cos"),
        reduction=_cosine,
        continuous=True,
        smooth=Smooth(lambda x: -sin(x)),
        at_infinity=_oscillating,
        at_minus_infinity=_oscillating,
    ),
    "tan": Function(
        ball=methodcaller("tan"),
        definition=lambda x: sin(x) / cos(x),
        continuous=True,
        smooth=Smooth(lambda x: 1 / cos(x) ** 2),
    ),
    "asin": Function(
        sign=sign_of_first,
        increasing=True,
        ball=methodcaller("asin"),
        reduction=lambda _, x: PI / 2 if x.number == 1 else odd(asin, x),
        continuous=True,
        smooth=Smooth(lambda x: 1 / sqrt(1 - x**2), _inside_unit),
    ),
    "acos": Function(
        ball=methodcaller("acos"),
        definition=lambda x: PI / 2 - asin(x),
        continuous=True,
        smooth=Smooth(lambda x: -1 / sqrt(1 - x**2), _inside_unit),
    ),
    "atan": Function(
        sign=sign_of_first,
        increasing=True,
        ball=methodcaller("atan"),
        reduction=lambda _, x: PI / 4 if x.number == 1 else odd(atan, x),
        continuous=True,
        smooth=Smooth(lambda x: 1 / (1 + x**2)),
        at_infinity=_far_arctangent,
        at_minus_infinity=_far_arctangent,
    ),
    "sinh": Function(
        sign=sign_of_first,
        increasing=True,
        ball=methodcaller("sinh"),
        definition=_sinh,
        continuous=True,
        smooth=Smooth(cosh),
        at_infinity=_sinh,
        at_minus_infinity=_sinh,
    ),
    "cosh": Function(
        sign=positive,
        axioms=lambda v, x: [v >= 1],
        ball=methodcaller("cosh"),
        definition=_cosh,
        continuous=True,
        smooth=Smooth(sinh),
        at_infinity=_cosh,
        at_minus_infinity=_cosh,
    ),
    "tanh": Function(
        sign=sign_of_first,
        increasing=True,
        axioms=bounded_odd,
        ball=methodcaller("tanh"),
        definition=lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1),
        continuous=True,
        smooth=Smooth(lambda x: 1 - tanh(x) ** 2),
        at_infinity=_far_tanh,
        at_minus_infinity=_far_tanh,
    ),
    "atanh": Function(
        sign=sign_of_first,
        increasing=True,
        ball=methodcaller("atanh"),
        definition=lambda x: (log(1 + x) - log(1 - x)) / 2,
        continuous=True,
        smooth=Smooth(lambda x: 1 / (1 - x**2)),
    ),
}
