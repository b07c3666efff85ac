"""Where a curve takes a given value."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil, floor
from typing import TypeAlias

from flint import arb, ctx, fmpq, fmpq_poly

from gpverify.numeric.arithmetic.exact_functions import SYMBOLIC_OPERATIONS
from gpverify.numeric.arithmetic.functions import OPERATIONS
from gpverify.numeric.arithmetic.log_combinations import PI
from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    NoValue,
    Real,
    Undefined,
    Unknown,
    ball,
    is_zero,
    known_sign,
    rational,
    sign,
)
from gpverify.numeric.calculus.curves.curve import (
    Curve,
    Polynomial,
    add,
    constant,
    is_whole,
    poly_product,
    poly_sum,
)

Sample: TypeAlias = tuple[arb, arb]  # a place, and the value there

MAX_PIECES = 256
_LEVEL = 1.01  # a dip whose sides are no higher than this, relative to its bottom, goes no deeper
_INSIDE = fmpq(1597, 4181)  # a fraction of the way that is unlikely to be special
_MAX_DEGREE = 40
_ONE_TURN = 6  # the length of `half_turns` over 2π, with its margins
_INVERSES: dict[str, Callable[[Real], Real]] = {
    "exp": SYMBOLIC_OPERATIONS["log"],
    "log": SYMBOLIC_OPERATIONS["exp"],
    "atan": OPERATIONS["tan"],
    "asin": OPERATIONS["sin"],
    "acos": OPERATIONS["cos"],
    "tanh": OPERATIONS["atanh"],
    "atanh": OPERATIONS["tanh"],
    "erf": OPERATIONS["erfinv"],
    "erfinv": OPERATIONS["erf"],
    "erfc": lambda y: OPERATIONS["erfinv"](1 - y),
    "sinh": lambda y: NIL if is_zero(y) else ball(y).asinh(),
}
# Positive wherever a curve may hold them.
_POSITIVE = frozenset({"exp", "gamma", "cosh", "erfc", "lowergamma", "uppergamma", "besselk"})


@dataclass(frozen=True)
class Interval:
    """An open interval. An end that is None is infinite."""

    low: Real | None
    high: Real | None

    @cached_property
    def inside(self) -> Real:
        """Some point of it."""
        if self.low is None:
            return _INSIDE if self.high is None else self.high - _reach(self.high)
        if self.high is None:
            return self.low + _reach(self.low)
        return self.low + (self.high - self.low) * _INSIDE

    def holds(self, x: Real) -> bool:
        """Whether x is certainly in it."""
        above = self.low is None or known_sign(x - self.low) == 1
        return above and (self.high is None or known_sign(self.high - x) == 1)

    def cut(self, points: list[Real]) -> list["Interval"]:
        ends = [self.low]
        for point in sorted(points, key=lambda x: ball(x).mid()):
            if Interval(ends[-1], self.high).holds(point):
                ends.append(point)
        return [Interval(low, high) for low, high in pairwise([*ends, self.high])]


def _reach(end: Real) -> Real:
    return _INSIDE * rational(1 + abs(ball(end)) / (1 << 64))


def zeros(curve: Curve, interval: Interval) -> list[Real] | None:
    """Points of the interval that include all its zeros there, or None if they are not known."""
    try:
        return [x for x in _solve(curve, NIL, interval) if interval.holds(x)]
    except Unknown:
        return None


def apparent_zeros(curve: Curve, interval: Interval) -> list[Real]:
    """Its zeros as far as they can be found, by a scan of each part that cannot be solved."""
    scan = all(_can_scan(node, interval) for node in curve.nodes)
    try:
        return [x for x in _solve(curve, NIL, interval, scan) if interval.holds(x)]
    except Unknown:
        return []


def _can_scan(node: Curve, interval: Interval) -> bool:
    """A scan can follow a wave for about one turn."""
    if node.op not in ("sin", "cos"):
        return node.op != "opaque"
    try:
        return len(half_turns(node.args[0], interval)) <= _ONE_TURN
    except Unknown:
        return False


def _solve(curve: Curve, level: Real, interval: Interval, scan: bool = False) -> list[Real]:
    if curve.op == "poly":
        return polynomial_roots(poly_sum(curve.data, [-level]))
    moving = [arg for arg in curve.args if arg.constant is None]
    fixed = [arg.constant for arg in curve.args if arg.constant is not None]
    if is_zero(level) and curve.op in ("mul", "pow"):
        return [x for arg in moving for x in _solve(arg, NIL, interval, scan)]
    if is_zero(level) and curve.op in _POSITIVE:
        return []
    if len(moving) == 1 and (levels := _preimages(curve, fixed, level, interval)) is not None:
        return [x for inner in levels for x in _solve(moving[0], inner, interval, scan)]
    if (fraction := _fraction(curve)) is not None:
        return polynomial_roots(poly_sum(fraction[0], poly_product([-level], fraction[1])))
    if _steady_sign(curve, interval) * (-1 if is_zero(level) else sign(level)) == -1 or (
        is_zero(level) and _steady_sign(curve, interval)
    ):
        return []
    if scan:
        return sign_changes(add(curve, constant(-level)), interval)
    raise Unknown("the zeros of a function are not known")


def _preimages(
    curve: Curve, fixed: list[Real], level: Real, interval: Interval
) -> list[Real] | None:
    """The values of the one moving argument at which the curve may be at the level."""
    match curve.op:
        case "add":
            return [level - sum(fixed, NIL)]
        case "mul":
            return [OPERATIONS["div"](level, OPERATIONS["mul"](*fixed))]
        case "pow":
            side = sign(level)
            root = SYMBOLIC_OPERATIONS["pow"](side * level, OPERATIONS["div"](UNIT, curve.data))
            if is_whole(curve.data) and curve.data.p % 2:
                return [side * root]
            return [root, -root] if side > 0 else []
        case "sin" | "cos" if known_sign(abs(ball(level)) - 1) == 1:
            return []
        case "sin" | "cos":
            angle = SYMBOLIC_OPERATIONS["a" + curve.op](level)
            turns = half_turns(curve.args[0], interval)
            if curve.op == "sin":
                return [(-angle if n % 2 else angle) + PI * n for n in turns]
            return [s * angle + PI * n for n in turns if n % 2 == 0 for s in (1, -1)]
        case name if name in _INVERSES:
            try:
                return [_INVERSES[name](level)]
            except Undefined:
                return []
    return None


def half_turns(angle: Curve, interval: Interval) -> range:
    """Multiples of π that cover the values of an angle."""
    if not angle.is_line or interval.low is None or interval.high is None:
        raise Unknown("a function oscillates without end")
    first, last = sorted(
        float(ball(angle.at(x)) / PI.ball()) for x in (interval.low, interval.high)
    )
    if not last - first < MAX_PIECES or not abs(last) < 1e12:
        raise Unknown("a function oscillates too often")
    return range(floor(first) - 1, ceil(last) + 2)


def _fraction(curve: Curve) -> tuple[Polynomial, Polynomial] | None:
    """The numerator and denominator of a rational function."""
    if curve.polynomial is not None:
        return curve.polynomial, [UNIT]
    whole_power = curve.op == "pow" and is_whole(curve.data) and abs(curve.data) < _MAX_DEGREE
    if not whole_power and curve.op not in ("add", "mul"):
        return None
    top, bottom = [NIL if curve.op == "add" else UNIT], [UNIT]
    for arg in [curve.args[0]] * abs(int(curve.data)) if whole_power else curve.args:
        if (part := _fraction(arg)) is None or len(top) + len(bottom) > _MAX_DEGREE:
            return None
        if curve.op == "add":
            top = poly_sum(poly_product(top, part[1]), poly_product(bottom, part[0]))
        else:
            top = poly_product(top, part[0])
        bottom = poly_product(bottom, part[1])
    return (bottom, top) if whole_power and curve.data < 0 else (top, bottom)


def _steady_sign(curve: Curve, interval: Interval) -> int:
    """±1 if the curve certainly keeps that sign, else 0."""
    if curve.op == "add":
        signs = {_steady_sign(arg, interval) for arg in curve.args}
        return signs.pop() if len(signs) == 1 else 0
    if curve.op in _POSITIVE or (curve.op == "pow" and is_whole(curve.data / 2)):
        return 1
    if curve.op == "opaque" or zeros(curve, interval) != []:
        return 0
    return known_sign(curve.at(interval.inside)) or 0


def polynomial_roots(p: Polynomial) -> list[Real]:
    """The real roots, exact for factors up to quadratic."""
    if len(p) == 1:
        return []
    if is_zero(p[0]):
        return [NIL, *polynomial_roots(p[1:])]
    if len(p) == 2:
        return [OPERATIONS["div"](-p[0], p[1])]
    if len(p) == 3:
        discriminant = p[1] * p[1] - 4 * p[0] * p[2]
        if sign(discriminant) < 0:
            return []
        root = SYMBOLIC_OPERATIONS["sqrt"](discriminant)
        return [OPERATIONS["div"](side - p[1], 2 * p[2]) for side in (-root, root)]
    if any(type(c) is not fmpq for c in p):
        raise Unknown("the roots of a polynomial are not known")
    roots = []
    for factor, _ in fmpq_poly(p).factor()[1]:
        if factor.degree() <= 2:
            roots += polynomial_roots([fmpq(c) for c in factor.coeffs()])
        else:
            roots += [z.real for z, _ in factor.complex_roots() if z.imag.is_zero()]
    return roots


def sign_changes(curve: Curve, interval: Interval) -> list[Real]:
    """The zeros that a scan shows, which may not be all. A simple rational one is exact."""
    function = curve.function()

    def value(x: arb) -> arb:
        try:
            return function(x)
        except NoValue:
            return arb.nan()

    found = []
    samples = [(x, y) for x in _scan(interval) if known_sign(y := value(x))]
    samples += [s for k in range(len(samples) - 2) for s in _dip(value, samples[k : k + 3])]
    known = [(x, known_sign(y)) for x, y in sorted(samples, key=lambda sample: sample[0])]
    for (low, first), (high, second) in pairwise(known):
        if first != second:
            for _ in range(ctx.prec):
                middle = ((low + high) / 2).mid()
                if not (s := known_sign(value(middle))):
                    break
                low, high = (middle, high) if s == first else (low, middle)
            simple = fmpq((rational(middle) * 5040).round(), 5040)
            found.append(simple if abs(middle - simple) < 2.0**-60 else middle)
    return [x for x in found if interval.holds(x)]


def _dip(value: Callable[[arb], arb], samples: list[Sample]) -> Iterator[Sample]:
    """A place with the other sign, sought where the middle of three samples is nearest to 0.

    The zeros of x - e·ln x - 0.001 are so close that a scan steps over both.
    """
    side = known_sign(samples[1][1])
    left, best, right = [(x, side * y) for x, y in samples]
    if not (best[1] < left[1] and best[1] < right[1]):
        return
    for _ in range(ctx.prec):
        if left[1] < _LEVEL * best[1] and right[1] < _LEVEL * best[1]:
            return
        rightward = right[0] - best[0] > best[0] - left[0]
        x = ((best[0] + (right if rightward else left)[0]) / 2).mid()
        new = x, side * value(x)
        if not new[1] > 0:
            yield from [(x, side * new[1])] if new[1] < 0 else []
            return
        if new[1] < best[1]:
            left, best, right = (best, new, right) if rightward else (left, new, best)
        else:
            left, right = (left, new) if rightward else (new, right)


def _scan(interval: Interval) -> list[arb]:
    steps = [arb(n * (1 + n * n / 400) / 3).exp().mid() for n in range(-36, 37)]
    low, high = interval.low, interval.high
    if low is None:
        if high is None:
            return [-step for step in reversed(steps)] + steps
        return [ball(high - step).mid() for step in reversed(steps)]
    if high is None:
        return [ball(low + step).mid() for step in steps]
    return [ball(low + (high - low) * step / (1 + step)).mid() for step in steps]
