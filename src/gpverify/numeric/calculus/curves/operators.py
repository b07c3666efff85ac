"""Operators applied to curves, on an interval where the result is smooth."""

from collections.abc import Callable
from functools import reduce

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.elementary import floor
from gpverify.numeric.arithmetic.functions import FUNCTIONS, OPERATIONS
from gpverify.numeric.arithmetic.log_combinations import Combination
from gpverify.numeric.arithmetic.reals import (
    HALF,
    NIL,
    UNIT,
    CannotEvaluate,
    Imprecise,
    Real,
    Undefined,
    ball,
    integer,
    is_whole,
    sign,
    widened,
)
from gpverify.numeric.arithmetic.records import Trait
from gpverify.numeric.calculus.curves.curve import (
    Curve,
    add,
    call,
    constant,
    line,
    multiply,
    raised,
    scaled,
    subtract,
)
from gpverify.numeric.calculus.curves.zeros import MAX_PIECES, OpenInterval, sign_changes, zeros
from gpverify.numeric.evaluation.frames import Frame

MAX_PERIOD = 12
STEEP_POWER = 8  # a higher power parts the mass on the two sides of its zero
_ONE = constant(UNIT)


class Cut(Exception):
    """The term may not be smooth at these points."""

    def __init__(self, points: list[Real]) -> None:
        self.points = points


class Periodic(Exception):
    """The term is smooth only along every `period`-th integer."""

    def __init__(self, period: int) -> None:
        self.period = period


def _turns(angle: Real) -> fmpq | None:
    return angle.turns() if isinstance(angle, Combination) else None


class Operators:
    """Applies operators to curves on one interval, or raises `Cut`.

    With an `index`, the variable is that line in a whole number, which ranges over the interval
    and is `sample` somewhere.
    """

    def __init__(
        self,
        name: str,
        interval: OpenInterval,
        frame: Frame,
        index: Curve | None = None,
        sample: Real | None = None,
    ) -> None:
        self.name, self.interval, self.frame = name, interval, frame
        self.discrete, self.variable = index is not None, index or line(NIL, UNIT)
        if sample is None:
            near = ball(interval.inside)
            sample = widened(near, near * fmpq(1, 1 << (ctx.prec - 8)))
        self.sample = sample

    def check(self, function: Callable[..., Real], *args: Real) -> None:
        """Let a certain fault through."""
        try:
            function(*args)
        except Imprecise:
            return

    def side(self, curve: Curve, jumps: bool = False) -> int:
        """The one sign that the curve has on the interval."""
        self.avoid_zeros(curve, jumps)
        if curve.op == "exp":
            return 1
        return sign(curve.at(self.sample))

    def avoid_zeros(self, curve: Curve, jumps: bool = False) -> None:
        """Quadrature notices a pole that a scan has missed, but might not notice a jump."""
        points = zeros(curve, self.interval)
        if points is None:
            if jumps:
                raise CannotEvaluate("the points where a function jumps are not known")
            if curve.has_opaque_part:
                return
            self.frame.spend(200 * curve.cost)
            points = sign_changes(curve, self.interval)
        if points:
            raise Cut(points)

    def whole_steps(self, curve: Curve, step: int = 1) -> Real:
        """The offset of a line that moves by multiples of `step` from one index to the next."""
        if not (self.discrete and curve.is_line and type(curve.coefficients[1]) is fmpq):
            raise CannotEvaluate("a function of the bound variable is too irregular")
        if (period := int((curve.coefficients[1] / step).q)) > 1:
            raise Periodic(period)
        if type(curve.coefficients[0]) is arb:
            raise Imprecise("an offset is not known exactly")
        return curve.coefficients[0]

    def apply(self, op: str, args: list[Curve]) -> Curve:
        x, y = args[0], args[-1]
        if all(arg.constant is not None for arg in args):
            return call(op, *args)
        match op:
            case "add":
                return add(*args)
            case "mul":
                return multiply(*args)
            case "neg":
                return scaled(x, -UNIT)
            case "div":
                if y.is_nil:
                    raise Undefined("division by zero")
                self.avoid_zeros(y)
                return multiply(x, raised(y, -UNIT))
            case "pow":
                return self.power(x, y)
            case "sqrt":
                return self.power(x, constant(HALF))
            case "root":
                self.check(OPERATIONS[op], x.at(self.sample), y.at(self.sample))
                side = fmpq(self.side(x))
                return scaled(self.power(scaled(x, side), self.apply("div", [_ONE, y])), side)
            case "logb":
                return self.apply("div", [self.apply("log", [x]), self.apply("log", [y])])
        curve = self.cut_where_rough(op, args) or self.in_terms_of_gamma(op, args)
        return curve or self.call(op, args)

    def cut_where_rough(self, op: str, args: list[Curve]) -> Curve | None:
        """An operator that has kinks, jumps or a period, on an interval where it has none."""
        x = args[0]
        match op:
            case "sin" | "cos" if (
                self.discrete and x.is_line and (turns := _turns(x.coefficients[1]))
            ):
                self.whole_steps(line(NIL, turns), 2)
                return call(op, constant(x.coefficients[0]))
            case "tan":
                return self.apply("div", [self.apply(name, args) for name in ("sin", "cos")])
            case "abs" if zeros(x, self.interval) is None:
                self.avoid_zeros(x)
                return call(op, x)
            case "abs":
                return scaled(x, fmpq(self.side(x)))
            case "sign":
                return constant(fmpq(self.side(x, jumps=True)))
            case "min" | "max":
                return reduce(lambda a, b: self.extreme(op, a, b), args)
            case "floor":
                return self.floor(x)
            case "ceil":
                return scaled(self.floor(scaled(x, -UNIT)), -UNIT)
        return None

    def in_terms_of_gamma(self, op: str, args: list[Curve]) -> Curve | None:
        x, y = args[0], args[-1]
        match op:
            case "gamma" | "rgamma":
                return self.gamma(x, UNIT if op == "gamma" else -UNIT)
            case "factorial":
                return self.gamma(add(x, _ONE), UNIT)
            case "factorial2":
                return self.double_factorial(x)
            case "beta":
                return multiply(
                    self.gamma(x, UNIT), self.gamma(y, UNIT), self.gamma(add(x, y), -UNIT)
                )
            case "binomial":
                return self.binomial(x, y)
        return None

    def call(self, op: str, args: list[Curve]) -> Curve:
        """Any other function, on an interval that stays inside its domain."""
        for boundary in self.boundaries(op, args):
            self.avoid_zeros(boundary)
        if op not in ("exp", "sin", "cos"):
            self.check(lambda: OPERATIONS[op](*[arg.at(self.sample) for arg in args]))
        if op in ("digamma", "polygamma") and self.side(args[-1]) < 0:
            raise CannotEvaluate("ψ has poles in the range")
        return call(op, *args)

    def boundaries(self, op: str, args: list[Curve]) -> list[Curve]:
        """Curves whose zeros bound the operator's domain."""
        if Trait.ENTIRE in FUNCTIONS[op].traits:
            return []
        if Trait.ENDS_AT_ONE in FUNCTIONS[op].traits:
            return [*args, subtract(args[0], _ONE), add(args[0], _ONE)]
        return args

    def power(self, base: Curve, exponent: Curve) -> Curve:
        n = exponent.constant
        if is_whole(n):
            if not 0 <= n <= STEEP_POWER:
                self.avoid_zeros(base)
            return raised(base, n)
        if base.is_nil:
            return call("pow", base, constant(fmpq(self.side(exponent, jumps=True))))
        try:
            side = self.side(base)
        except Imprecise:
            side = 1  # were it negative, its powers would have no value
        if side > 0:
            if n is not None:
                return raised(base, n)
            return call("exp", multiply(exponent, call("log", base)))
        value = OPERATIONS["pow"](base.at(self.sample), exponent.at(self.sample))
        self.whole_steps(exponent, 2)
        return scaled(self.power(scaled(base, -UNIT), exponent), fmpq(sign(value)))

    def extreme(self, op: str, a: Curve, b: Curve) -> Curve:
        gap = subtract(a, b)
        if zeros(gap, self.interval) is None:
            self.avoid_zeros(gap)
            return call(op, a, b)
        return a if (self.side(gap) > 0) == (op == "max") else b

    def floor(self, x: Curve) -> Curve:
        if self.discrete:
            offset = self.whole_steps(x)
            return line(floor(offset), x.coefficients[1])
        if not x.is_line or self.interval.low is None or self.interval.high is None:
            raise CannotEvaluate("a rounded value jumps too often")
        ends = [ball(x.at(end)) for end in (self.interval.low, self.interval.high)]
        if not abs(ends[1] - ends[0]) < MAX_PIECES:
            raise CannotEvaluate("a rounded value jumps too often")
        first, last = sorted(int(floor(end.mid())) for end in ends)
        jumps = [(n - x.coefficients[0]) / x.coefficients[1] for n in range(first, last + 2)]
        if inner := [jump for jump in jumps if self.interval.holds(jump)]:
            raise Cut(inner)
        return constant(floor(x.at(self.sample)))

    def gamma(self, x: Curve, exponent: fmpq) -> Curve:
        """Γ or its reciprocal, in terms of Γ at positive arguments."""
        op = "gamma" if exponent > 0 else "rgamma"
        if x.constant is not None:
            return call(op, x)
        if self.side(x) > 0:
            return raised(call("gamma", x), exponent)
        if not self.discrete and op == "rgamma":
            return call(op, x)
        self.check(OPERATIONS[op], x.at(self.sample))
        if is_whole(self.whole_steps(x)):
            return constant(NIL)
        sine = constant(ball(self.whole_steps(x, 2)).sin_pi() / arb.pi())
        return raised(multiply(sine, call("gamma", subtract(_ONE, x))), -exponent)

    def double_factorial(self, x: Curve) -> Curve:
        OPERATIONS["factorial2"](x.at(self.sample))
        odd = integer(self.whole_steps(x, 2) / 2) is None
        half = scaled(x, HALF)
        even = multiply(self.power(constant(fmpq(2)), half), self.gamma(add(half, _ONE), UNIT))
        return scaled(even, (2 / arb.pi()).sqrt()) if odd else even

    def binomial(self, n: Curve, k: Curve) -> Curve:
        count = k.constant
        if is_whole(count) and count <= 2 * STEEP_POWER:
            factors = [add(n, constant(fmpq(-j))) for j in range(int(count))]
            return multiply(call("rgamma", add(k, _ONE)), *factors)
        try:
            top = self.gamma(add(n, _ONE), UNIT)
        except Undefined:
            if self.side(add(k, constant(HALF))) < 0 and is_whole(self.whole_steps(k)):
                return constant(NIL)
            if not is_whole(k.constant if k.constant is not None else self.whole_steps(k)):
                raise
            mirrored = self.binomial(subtract(k, add(n, _ONE)), k)
            return multiply(self.power(constant(-UNIT), k), mirrored)
        rest = add(subtract(n, k), _ONE)
        return multiply(top, self.gamma(add(k, _ONE), -UNIT), self.gamma(rest, -UNIT))
