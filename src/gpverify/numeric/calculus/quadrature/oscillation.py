"""Integrals to infinity of a sine or cosine times an amplitude that fades slowly."""

from contextlib import suppress
from itertools import pairwise

from flint import arb

from gpverify.numeric.arithmetic.elementary import floor
from gpverify.numeric.arithmetic.log_combinations import PI
from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    CannotEvaluate,
    Divergent,
    ball,
    rational,
    tolerance,
    widened,
)
from gpverify.numeric.calculus.asymptotics.behaviour import limit, vanishes
from gpverify.numeric.calculus.curves.curve import Curve, line, multiply, raised
from gpverify.numeric.calculus.curves.zeros import OpenInterval
from gpverify.numeric.calculus.quadrature.landmarks import landmarks
from gpverify.numeric.calculus.quadrature.missed_mass import require_calm
from gpverify.numeric.calculus.quadrature.rules import gauss_rule, integrate
from gpverify.numeric.calculus.quadrature.summation import averaged, averaging_rounds
from gpverify.numeric.evaluation.frames import Frame

_FAST = 60 * UNIT  # an amplitude that falls faster than this power needs no special method
_CLEARANCE = 4  # half periods between the last feature and the first even panel


def slow_wave(curve: Curve, frame: Frame) -> arb | None:
    """The integral over (0, ∞), or None if the curve is not of this kind."""
    factors = curve.args if curve.op == "mul" else [curve]
    waves = [node for node in curve.nodes if node.op in ("sin", "cos")]
    if len(waves) != 1 or waves[0] not in factors or not waves[0].args[0].is_line:
        return None
    amplitude = multiply(*[factor for factor in factors if factor is not waves[0]])
    with suppress(CannotEvaluate, Divergent):
        limit(multiply(amplitude, raised(line(NIL, UNIT), _FAST)), True, frame)
        return None
    fades = vanishes(amplitude, frame)
    if fades is None:
        return None
    if not fades:
        raise Divergent("the integrand oscillates without fading")
    half_period = abs(ball(PI.ball() / waves[0].args[0].coefficients[1]))
    marks = landmarks(amplitude, OpenInterval(NIL, None))
    first = _CLEARANCE + max(
        (floor(ball(2 * at / half_period).mid()) for at, _ in marks), default=NIL
    )
    start = rational(half_period * first)
    if frame.is_wary:
        require_calm(amplitude, start, frame)
    head = integrate(curve, OpenInterval(NIL, start), frame)
    function, rule, half = curve.function(), gauss_rule(), half_period / 2
    ends = [start + half_period * n for n in range(2 * averaging_rounds())]
    frame.spend(len(ends) * len(rule) * curve.cost)
    panels = [
        half * sum(weight * function((low + high) / 2 + half * x) for x, weight in rule)
        for low, high in pairwise(ends)
    ]
    return widened(head + averaged(panels), ball(abs(panels[0])) * arb(tolerance() * 0.9).exp())
