"""Closed forms for the commonest integrals inside another, which is dear to do by quadrature.

An outermost integral never takes one, so the library's facts are still checked by other means.
"""

from flint import arb

from gpverify.numeric.arithmetic.reals import UNIT, ball, is_zero, known_sign
from gpverify.numeric.calculus.curves.curve import Curve, split_constant
from gpverify.numeric.calculus.curves.zeros import OpenInterval


def closed_form(curve: Curve, interval: OpenInterval) -> arb | None:
    """The integral of an exponential, normal or gamma kernel, if it certainly converges."""
    factor, rest = split_constant(curve)
    *powers, last = rest.args if rest.op == "mul" else [rest]
    if last.op != "exp" or (exponent := last.args[0].polynomial) is None:
        return None
    found: arb | None = None
    if interval.low is None and interval.high is None:
        if len(exponent) == 3 and not powers:
            found = _normal(*map(ball, exponent))
    elif len(exponent) == 2:
        end = interval.finite_end
        start, rate = map(ball, Curve("poly", (), exponent).moved(*end).coefficients)
        if interval.low is None or interval.high is None:
            found = _gamma([power.moved(*end) for power in powers], start, rate)
        elif known_sign(rate) and not powers:
            found = start.exp() * (rate * ball(interval.high - interval.low)).expm1() / rate
    return None if found is None else ball(factor) * found


def _normal(height: arb, slope: arb, bend: arb) -> arb | None:
    if not bend < 0:
        return None
    return (height - slope * slope / (4 * bend)).exp() * (arb.pi() / -bend).sqrt()


def _gamma(powers: list[Curve], start: arb, rate: arb) -> arb | None:
    """The integral of exp(start + rate·x) over x > 0, times powers of multiples of x."""
    scale, shape = start.exp(), arb(1)
    for power in powers:
        base, exponent = (power.args[0], power.exponent) if power.op == "pow" else (power, UNIT)
        if not (base.is_line and is_zero(base.coefficients[0]) and ball(base.coefficients[1]) > 0):
            return None
        scale *= ball(base.coefficients[1]) ** ball(exponent)
        shape += ball(exponent)
    return scale * shape.gamma() / (-rate) ** shape if rate < 0 and shape > 0 else None
