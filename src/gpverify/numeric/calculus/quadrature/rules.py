"""The integral of a smooth curve whose ends may be singular or infinite."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import ceil, exp, floor, inf

from flint import arb, ctx

from gpverify.numeric.arithmetic.reals import (
    GUARD_BITS,
    CannotEvaluate,
    Imprecise,
    ball,
    log_size,
    rational,
    tolerance,
    widened,
)
from gpverify.numeric.calculus.curves.curve import Curve, split_constant
from gpverify.numeric.calculus.curves.zeros import OpenInterval
from gpverify.numeric.calculus.quadrature.change_of_variable import ChangeOfVariable
from gpverify.numeric.calculus.quadrature.landmarks import Landmark, landmarks
from gpverify.numeric.calculus.quadrature.missed_mass import require_all_mass
from gpverify.numeric.calculus.quadrature.peaks import Feature, MassSurvey, survey
from gpverify.numeric.evaluation.frames import Frame

_NARROW = 1e-4  # a feature this narrow for its distance from the ends becomes an end itself
_LINEAR_REACH = 12  # in widths of the peak; a longer tail is crossed in growing steps
_BEND = 0.125
_LEVELS = 7
_ENOUGH = 0.86  # the share of the wanted digits at which refinement stops
_MAX_NODES = 6  # of the trapezoid rule, for each bit of precision
_MAX_PANELS = 400

_Estimate = tuple[arb, list[arb]]  # an integral, and the values of u on which it rests


def integrate(curve: Curve, interval: OpenInterval, frame: Frame) -> arb:
    """The integral, with its estimated error as the radius. It is taken to converge."""
    frame.estimated = True
    factor, curve = split_constant(curve)
    marks = landmarks(curve, interval)
    integrand = _chart(curve, interval, frame, marks)
    narrow = [
        at
        for at, width in marks
        if width is not None and width < _NARROW * integrand.stretch(integrand.place(at))
    ]
    if narrow:
        total = sum(integrate(curve, part, frame) for part in interval.cut(narrow))
    else:
        total = _integrate_chart(integrand, survey(integrand, marks))
    return ball(total * factor)


def _chart(
    curve: Curve, interval: OpenInterval, frame: Frame, marks: list[Landmark]
) -> ChangeOfVariable:
    sized = [(width, at) for at, width in marks if width is not None]
    if not sized:
        return ChangeOfVariable(curve, interval, frame)
    width, at = min(sized, key=lambda pair: pair[0].mid())
    return ChangeOfVariable(curve, interval, frame, at, rational(4 * width))


def _integrate_chart(integrand: ChangeOfVariable, mass: MassSurvey) -> arb:
    features = [*mass.features, *_waves(integrand, mass.peak.u)]
    total, used = _trapezoid(integrand, mass, features) or _panels(integrand, mass)
    if integrand.frame.is_wary:
        require_all_mass(integrand, mass, list(map(float, used)))
    return widened(total, mass.tails)


def _waves(integrand: ChangeOfVariable, u: float) -> Iterator[Feature]:
    """Even steps must resolve an oscillation, or they could alias it to a constant."""
    for node in integrand.curve.nodes:
        if node.op in ("sin", "cos"):
            angle = node.args[0]
            yield Feature(
                u,
                float(abs(1 / (integrand.stretch(u) * ball(angle.coefficients[1]))))
                if angle.is_line
                else 0,
            )


def _accuracy(mass: MassSurvey) -> tuple[int, arb]:
    """The bits that a value needs, and the error at which it needs none."""
    return ctx.prec - GUARD_BITS, mass.top * arb(tolerance() - 6).exp() / (1 + mass.high - mass.low)


def _finite(total: arb) -> arb:
    if not total.is_finite():
        raise Imprecise("a function cannot be computed in its range")
    return total


@lru_cache(maxsize=1 << 14)
def _node(index: int, step: float, left: float, right: float, _precision: int) -> tuple[arb, arb]:
    """t + right·(e^t - 1) - left·(e^-t - 1) and its slope."""
    t = arb(step) * index
    up, down = right * t.exp(), left * (-t).exp()
    return t + (up - right) - (down - left), 1 + up + down


def _trapezoid(
    integrand: ChangeOfVariable, mass: MassSurvey, features: list[Feature]
) -> _Estimate | None:
    """The trapezoid rule around the peak, with steps that grow exponentially along a long tail."""
    centre, scale = mass.peak
    if len(plateau_ends := [u for u in mass.plateau_ends if u is not None]) == 1:
        centre = plateau_ends[0]
    left, right = (
        _BEND * (brink is None and abs(u - centre) > _LINEAR_REACH * scale)
        for u, brink in zip((mass.low, mass.high), mass.plateau_ends, strict=True)
    )

    def time(u: float) -> float:
        low, high = -250.0, 250.0
        for _ in range(14):
            t = (low + high) / 2
            below = t + right * (exp(t) - 1) - left * (exp(-t) - 1) < (u - centre) / scale
            low, high = (t, high) if below else (low, t)
        return low

    def slope(t: float) -> float:
        return scale * (1 + right * exp(t) + left * exp(-t))

    first, last = time(mass.low), time(mass.high) + 0.04
    longest = min((w / slope(0 if u == centre else time(u)) for u, w in features), default=inf)
    if (last - first) > longest * _MAX_NODES * ctx.prec:
        return None
    precision, (bits, negligible) = ctx.prec, _accuracy(mass)
    origin, stretch = arb(centre), arb(scale)
    step, total, size = min(1.0, -48 / tolerance()), arb(0), arb(0)
    estimate, change, used = arb(0), 0.0, []
    for level in range(_LEVELS):
        if level and (last - first) / step > _MAX_NODES * precision:
            break
        for index in range(ceil(first / step), floor(last / step) + 1):
            if index % 2 or not level:
                offset, weight = _node(index, step, left, right, precision)
                used.append(u := origin + stretch * offset)
                value = integrand(u, bits, negligible) * weight
                total += value
                size += abs(value)
        previous, estimate = estimate, _finite(total) * stretch * step
        magnitude = size * stretch * step
        earlier, change = (
            change,
            log_size((estimate.mid() - previous.mid()) / magnitude.abs_upper()),
        )
        change = max(change, 2 * tolerance())
        # The digits double at each level. The estimate assumes only the gain that they last made.
        error = change + max(min(change - earlier, 0), change / 2)
        noise = log_size(estimate.rad() / magnitude.abs_upper())
        if level > 1 and step <= longest / 2 and error < max(_ENOUGH * tolerance(), noise):
            return widened(estimate, magnitude * arb(max(error, tolerance() - 6)).exp()), used
        step /= 2
    return None


def gauss_rule() -> list[tuple[arb, arb]]:
    """The Gauss-Legendre nodes and weights that suit the working precision."""
    return _gauss_rule(ctx.prec)


@lru_cache(maxsize=8)
def _gauss_rule(precision: int) -> list[tuple[arb, arb]]:
    order = precision // 9
    return [arb.legendre_p_root(order, k, weight=True) for k in range(order)]


def _panels(integrand: ChangeOfVariable, mass: MassSurvey) -> _Estimate:
    """Adaptive Gauss-Legendre panels, which start out graded toward every feature."""
    rule, (bits, negligible) = gauss_rule(), _accuracy(mass)

    def panel(low: arb, high: arb) -> tuple[arb, arb, arb]:
        middle, half = (low + high) / 2, (high - low) / 2
        values = [weight * integrand(middle + half * x, bits, negligible) for x, weight in rule]
        return low, high, _finite(sum(values) * half)

    pending = [panel(arb(low), arb(high)) for low, high in pairwise(_graded(mass))]
    size = sum(abs(value) for _, _, value in pending) + mass.top * mass.peak.width / 16
    allowed, total = (size * arb(tolerance() * (1 + _ENOUGH) / 2).exp()).abs_upper(), arb(0)
    used: list[arb] = []
    for _ in range(_MAX_PANELS):
        low, high, coarse = pending.pop()
        middle = ((low + high) / 2).mid()
        halves = panel(low, middle), panel(middle, high)
        fine = halves[0][2] + halves[1][2]
        if (coarse - fine).abs_lower() > allowed:
            pending += halves
        else:
            total += widened(fine, coarse.mid() - fine.mid())
            if integrand.frame.is_wary:
                used += [(a + b + (b - a) * x) / 2 for a, b, _ in halves for x, _ in rule]
        if not pending:
            return widened(total, size * arb(tolerance() - 6).exp()), used
    raise CannotEvaluate("quadrature does not settle")


def _graded(mass: MassSurvey) -> list[float]:
    """Cuts such that no panel is much wider than its distance from a feature."""
    cuts = [mass.low]
    while cuts[-1] < mass.high:
        here = cuts[-1]
        step = min(
            max(3 * width, 3 * (here - u), 0.75 * (u - here))
            for u, width in (mass.peak, *mass.features)
        )
        cuts.append(min(mass.high, here + step))
        if len(cuts) > _MAX_PANELS:
            raise CannotEvaluate("a function has too many features")
    return cuts
