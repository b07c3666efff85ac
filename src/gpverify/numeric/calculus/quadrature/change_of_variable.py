"""An interval stretched over the whole line, so that every scale near its ends gets equal room."""

from flint import arb, ctx

from gpverify.numeric.arithmetic.reals import GUARD_BITS, NIL, UNIT, NoValue, Real, ball, log_size
from gpverify.numeric.calculus.curves.curve import Curve, Function
from gpverify.numeric.calculus.curves.zeros import OpenInterval
from gpverify.numeric.evaluation.frames import Frame
from gpverify.syntax.nodes import remembered

_RISES = (2, 4, 16, 64)  # multiples of the precision, for a value that cancels
_UNDERFLOW = -1e30  # ln of a size at which no digit matters
_PROBES = (-5.3, -0.7, 0.4, 2.9)
ROUNDING = 1e6  # an error whose ln is further from 0 comes of overflow or underflow
_NAN = arb("nan")


class ChangeOfVariable:
    """The curve times dx/du, where u is the logarithm of the distance from the nearer end.

    The distance itself is the curve's argument, so 1 - x does not cancel near 1. On the whole
    line, x = centre + scale·sinh u.
    """

    def __init__(
        self,
        curve: Curve,
        interval: OpenInterval,
        frame: Frame,
        centre: Real = NIL,
        scale: Real = UNIT,
    ) -> None:
        self.curve, self.interval, self.frame = curve, interval, frame
        self.centre, self.scale = centre, scale
        self.opaque = curve.has_opaque_part
        low, high = interval.low, interval.high
        self.width = None if low is None or high is None else high - low
        self.views = [
            curve.moved(end, way) for end, way in ((low, UNIT), (high, -UNIT)) if end is not None
        ]
        self.whole_line = not self.views
        self.views = self.views or [curve.moved(centre, scale)]
        self.cost = self.views[0].cost
        self.forms: dict[int, Function] = {}
        self.fast = self.form()

    def form(self) -> Function:
        if ctx.prec not in self.forms:
            self.forms[ctx.prec] = self._density([view.function() for view in self.views])
        return self.forms[ctx.prec]

    def _density(self, functions: list[Function]) -> Function:
        left, right = functions[0], functions[-1]
        if self.whole_line:
            scale = ball(self.scale)

            def along_line(u: arb) -> arb:
                distance, slope = u.sinh_cosh()
                return left(distance.mid()) * slope * scale

            return along_line
        if self.width is None:

            def along_ray(u: arb) -> arb:
                distance = u.exp().mid()
                return left(distance) * distance

            return along_ray
        width = ball(self.width)

        def between_ends(u: arb) -> arb:
            odds = (-abs(u)).exp()
            distance = (width * odds / (1 + odds)).mid()
            return (left if u < 0 else right)(distance) * distance / (1 + odds)

        return between_ends

    def __call__(self, u: arb, bits: int, negligible: arb) -> arb:
        """The value to so many bits, unless its error is negligible. It may be NaN."""
        self.frame.spend(self.cost)
        try:
            value = self.fast(u)
        except NoValue:
            value = _NAN
        if value.rel_accuracy_bits() >= bits or value.rad() <= negligible or self.opaque:
            return value
        for rise in () if self.seems_nil else _RISES:
            if log_size(value) < _UNDERFLOW:
                break
            self.frame.spend(self.cost * rise * (1 + rise // 4))
            with ctx.workprec(ctx.prec * rise):
                try:
                    better = self.form()(u.mid())
                except NoValue:
                    continue
            if better.is_finite():
                stuck = value.is_finite() and better.rad() * (1 << GUARD_BITS) > value.rad()
                value = better
                if stuck or value.rel_accuracy_bits() >= bits or value.rad() <= negligible:
                    break
        return value

    @remembered
    def seems_nil(self) -> bool:
        """Whether it cancels wherever it is probed, so that more precision would be wasted."""
        with ctx.workprec(ctx.prec * _RISES[2]):
            try:
                values = [self.form()(arb(u)) for u in _PROBES]
            except NoValue:
                return False
        return all(x.is_zero() or (x.contains(0) and abs(log_size(x)) < ROUNDING) for x in values)

    def place(self, x: Real) -> float:
        """The u of a point inside the interval."""
        low, high = self.interval.low, self.interval.high
        if self.whole_line:
            return float(ball((x - self.centre) / self.scale).asinh())
        if low is not None and high is not None:
            return log_size(ball(x - low)) - log_size(ball(high - x))
        return log_size(ball(x - self.interval.finite_end[0]))

    def point(self, u: float) -> arb:
        if self.whole_line:
            return ball(self.centre + arb(u).sinh() * self.scale)
        end, inward = self.interval.finite_end
        if self.width is not None:
            return ball(end + self.width / (1 + arb(-u).exp()))
        return ball(end + inward * arb(u).exp())

    def stretch(self, u: float) -> arb:
        """|dx/du|."""
        if self.whole_line:
            return ball(arb(u).cosh() * self.scale)
        return (
            arb(u).exp() if self.width is None else ball(self.width / (2 * arb(u / 2).cosh()) ** 2)
        )

    def of(self, curve: Curve) -> "ChangeOfVariable":
        return ChangeOfVariable(curve, self.interval, self.frame, self.centre, self.scale)
