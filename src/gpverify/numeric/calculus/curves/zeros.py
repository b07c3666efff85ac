"""Where a curve takes a given value."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor
from typing import TypeAlias, cast

from flint import acb, arb, ctx, fmpq, fmpq_poly

from gpverify.numeric.arithmetic.equations import Solver
from gpverify.numeric.arithmetic.exact_functions import SYMBOLIC_OPERATIONS
from gpverify.numeric.arithmetic.functions import OPERATIONS, having
from gpverify.numeric.arithmetic.log_combinations import PI
from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    CannotEvaluate,
    NoValue,
    Real,
    Undefined,
    ball,
    is_whole,
    is_zero,
    known_sign,
    rational,
    sign,
    to_fmpq,
)
from gpverify.numeric.arithmetic.records import Trait
from gpverify.numeric.calculus.curves.curve import (
    Curve,
    Polynomial,
    add,
    constant,
    poly_product,
    poly_sum,
)
from gpverify.syntax.nodes import remembered
from gpverify.syntax.terms import Apply, Number, Symbol, Term

Sample: TypeAlias = tuple[arb, arb]  # a place, and the value there

MAX_PIECES = 256
_LEVEL = 1.01  # a dip whose sides are no higher than this, relative to its bottom, goes no deeper
_INSIDE = fmpq(1597, 4181)  # a fraction of the way that is unlikely to be special
_MAX_DEGREE = 40
_ONE_TURN = 6  # the length of `half_turns` over 2π, with its margins
_POSITIVE = having(Trait.POSITIVE)
_LEVEL_SYMBOL = Symbol("y")


@dataclass(frozen=True)
class OpenInterval:
    """An open interval. An end that is None is infinite."""

    low: Real | None
    high: Real | None

    @remembered
    def inside(self) -> Real:
        """Some point of it."""
        if self.low is None:
            return _INSIDE if self.high is None else self.high - _reach(self.high)
        if self.high is None:
            return self.low + _reach(self.low)
        return self.low + (self.high - self.low) * _INSIDE

    @property
    def finite_end(self) -> tuple[Real, fmpq]:
        """The low end, or else the high one, with the direction from there into the interval."""
        if self.low is not None:
            return self.low, UNIT
        assert self.high is not None
        return self.high, -UNIT

    def holds(self, x: Real) -> bool:
        """Whether x is certainly in it."""
        above = self.low is None or known_sign(x - self.low) == 1
        return above and (self.high is None or known_sign(self.high - x) == 1)

    def cut(self, points: list[Real]) -> list["OpenInterval"]:
        ends = [self.low]
        for point in sorted(points, key=lambda x: ball(x).mid()):
            if OpenInterval(ends[-1], self.high).holds(point):
                ends.append(point)
        return [OpenInterval(low, high) for low, high in pairwise([*ends, self.high])]


def _reach(end: Real) -> Real:
    return _INSIDE * rational(1 + abs(ball(end)) / (1 << 64))


def zeros(curve: Curve, interval: OpenInterval) -> list[Real] | None:
    """Points of the interval that include all its zeros there, or None if they are not known."""
    try:
        return [x for x in _CurveSolver(interval).solve(curve, NIL) if interval.holds(x)]
    except CannotEvaluate:
        return None


def apparent_zeros(curve: Curve, interval: OpenInterval) -> list[Real]:
    """Its zeros as far as they can be found, by a scan of each part that cannot be solved."""
    scan = all(_can_scan(node, interval) for node in curve.nodes)
    try:
        return [x for x in _CurveSolver(interval, scan).solve(curve, NIL) if interval.holds(x)]
    except CannotEvaluate:
        return []


def _can_scan(node: Curve, interval: OpenInterval) -> bool:
    """A scan can follow a wave for about one turn."""
    if node.op not in ("sin", "cos"):
        return node.op != "opaque"
    try:
        return len(half_turns(node.args[0], interval)) <= _ONE_TURN
    except CannotEvaluate:
        return False


@dataclass(frozen=True)
class _CurveSolver(Solver[Curve, Real]):
    """Solves on one interval. With `scan`, a part that cannot be solved is searched for zeros."""

    interval: OpenInterval
    scan: bool = False

    def parts(self, formula: Curve) -> tuple[list[Curve], list[Real]]:
        moving = [arg for arg in formula.args if arg.constant is None]
        return moving, [value for arg in formula.args if (value := arg.constant) is not None]

    def vanishing_factors(self, formula: Curve, level: Real) -> list[Curve]:
        return self.parts(formula)[0] if is_zero(level) and formula.op in ("mul", "pow") else []

    def directly(self, formula: Curve, level: Real) -> list[Real] | None:
        if formula.op == "poly":
            return polynomial_roots(poly_sum(formula.coefficients, [-level]))
        return [] if is_zero(level) and formula.op in _POSITIVE else None

    def preimages(self, formula: Curve, fixed: Sequence[Real], level: Real) -> list[Real] | None:
        match formula.op:
            case "pow":
                side, exponent = sign(level), formula.exponent
                root = SYMBOLIC_OPERATIONS["pow"](side * level, self.apply("div", UNIT, exponent))
                if is_whole(exponent) and exponent.p % 2:
                    return [side * root]
                return [root, -root] if side > 0 else []
            case "sin" | "cos" if known_sign(abs(ball(level)) - 1) == 1:
                return []
            case "sin" | "cos":
                angle = SYMBOLIC_OPERATIONS["a" + formula.op](level)
                turns = half_turns(formula.args[0], self.interval)
                if formula.op == "sin":
                    return [(-angle if n % 2 else angle) + PI * n for n in turns]
                return [s * angle + PI * n for n in turns if n % 2 == 0 for s in (1, -1)]
        return self.inverted(formula.op, fixed, level)

    def otherwise(self, formula: Curve, level: Real) -> list[Real]:
        if (fraction := _fraction(formula)) is not None:
            return polynomial_roots(poly_sum(fraction[0], poly_product([-level], fraction[1])))
        side = _steady_sign(formula, self.interval)
        if side and (is_zero(level) or sign(level) != side):
            return []
        if self.scan:
            return sign_changes(add(formula, constant(-level)), self.interval)
        raise CannotEvaluate("the zeros of a function are not known")

    def apply(self, op: str, *values: Real) -> Real:
        return OPERATIONS[op](*values)

    def image(self, function: Callable[[Term], Term], value: Real) -> list[Real]:
        try:
            return [_closed_value(function(_LEVEL_SYMBOL), value)]
        except Undefined:
            return []


def _closed_value(term: Term, level: Real) -> Real:
    """The value of an inverse function's formula, whose one symbol stands for the level."""
    if isinstance(term, Apply):
        return SYMBOLIC_OPERATIONS[term.op](*[_closed_value(arg, level) for arg in term.args])
    return to_fmpq(term.value) if isinstance(term, Number) else level


def half_turns(angle: Curve, interval: OpenInterval) -> range:
    """Multiples of π that cover the values of an angle."""
    if not angle.is_line or interval.low is None or interval.high is None:
        raise CannotEvaluate("a function oscillates without end")
    first, last = sorted(
        float(ball(angle.at(x)) / PI.ball()) for x in (interval.low, interval.high)
    )
    if not last - first < MAX_PIECES or not abs(last) < 1e12:
        raise CannotEvaluate("a function oscillates too often")
    return range(floor(first) - 1, ceil(last) + 2)


def _fraction(curve: Curve) -> tuple[Polynomial, Polynomial] | None:
    """The numerator and denominator of a rational function."""
    if curve.polynomial is not None:
        return curve.polynomial, [UNIT]
    power = int(curve.exponent) if curve.op == "pow" and is_whole(curve.exponent) else 0
    if not 0 < abs(power) < _MAX_DEGREE and curve.op not in ("add", "mul"):
        return None
    top: Polynomial = [NIL if curve.op == "add" else UNIT]
    bottom: Polynomial = [UNIT]
    for arg in [curve.args[0]] * abs(power) if power else curve.args:
        if (part := _fraction(arg)) is None or len(top) + len(bottom) > _MAX_DEGREE:
            return None
        if curve.op == "add":
            top = poly_sum(poly_product(top, part[1]), poly_product(bottom, part[0]))
        else:
            top = poly_product(top, part[0])
        bottom = poly_product(bottom, part[1])
    return (bottom, top) if power < 0 else (top, bottom)


def _steady_sign(curve: Curve, interval: OpenInterval) -> int:
    """±1 if the curve certainly keeps that sign, else 0."""
    if curve.op == "add":
        signs = {_steady_sign(arg, interval) for arg in curve.args}
        return signs.pop() if len(signs) == 1 else 0
    if curve.op in _POSITIVE or (curve.op == "pow" and is_whole(curve.exponent / 2)):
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
    if len(rationals := [c for c in p if type(c) is fmpq]) < len(p):
        raise CannotEvaluate("the roots of a polynomial are not known")
    roots = []
    for factor, _ in fmpq_poly(rationals).factor()[1]:
        if factor.degree() <= 2:
            roots += polynomial_roots([fmpq(c) for c in factor.coeffs()])
        else:
            counted = cast(list[tuple[acb, int]], factor.complex_roots())
            roots += [z.real for z, _ in counted if z.imag.is_zero()]
    return roots


def sign_changes(curve: Curve, interval: OpenInterval) -> list[Real]:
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
            simple = fmpq(round(rational(middle) * 5040), 5040)
            found.append(simple if abs(middle - simple) < 2.0**-60 else middle)
    return [x for x in found if interval.holds(x)]


def _dip(value: Callable[[arb], arb], samples: list[Sample]) -> Iterator[Sample]:
    """A place with the other sign, sought where the middle of three samples is nearest to 0.

    The zeros of x - e·ln x - 0.001 are so close that a scan steps over both.
    """
    side = sign(samples[1][1])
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


def _scan(interval: OpenInterval) -> list[arb]:
    steps = [arb(n * (1 + n * n / 400) / 3).exp().mid() for n in range(-36, 37)]
    low, high = interval.low, interval.high
    if low is None:
        if high is None:
            return [-step for step in reversed(steps)] + steps
        return [ball(high - step).mid() for step in reversed(steps)]
    if high is None:
        return [ball(low + step).mid() for step in steps]
    return [ball(low + (high - low) * step / (1 + step)).mid() for step in steps]
