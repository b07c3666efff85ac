"""The value of a term and the truth of a condition at one exact point.

What is called false, undefined or divergent is so for certain. Precision rises until the answer
is clear, and there is no absolute tolerance.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import inf, log
from typing import Literal, TypeAlias

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.exact_functions import EXACT_OPERATIONS
from gpverify.numeric.arithmetic.functions import OPERATIONS
from gpverify.numeric.arithmetic.reals import (
    TOO_CLOSE,
    CannotEvaluate,
    Divergent,
    Imprecise,
    NegativeBase,
    NoValue,
    OutOfOperations,
    Real,
    Undefined,
    ball,
    integer,
    known_sign,
    log_size,
    to_fmpq,
    working_bits,
)
from gpverify.numeric.arithmetic.surds import Surd
from gpverify.numeric.evaluation.compiler import SIGNS, compiled, instances, size
from gpverify.numeric.evaluation.frames import Frame, Member
from gpverify.numeric.evaluation.outcomes import Certificate, Truth, Value
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.terms import (
    And,
    Compare,
    Condition,
    Defined,
    ForAll,
    Independent,
    IsInteger,
    IsRandom,
    Node,
    Not,
    Or,
    Term,
)
from gpverify.syntax.variants import BinderTerm, unhandled, variant

Exact: TypeAlias = Fraction | Term

OPERATIONS_PER_POINT = 3_000_000
SCOUT_DIGITS = 15
_BOUNDED_RISES = (1, 2, 6, 24)  # multiples of the first precision
_ESTIMATED_RISES = 2  # the highest that an integral or series is given
_SAFETY = 1 << 20  # how many estimated errors apart two values must be to differ
_CONFIRMATIONS = 40  # of each side by mpmath; those in a long sum would only repeat
_CONFIRMED_DIGITS = 1200  # past these mpmath is slow
_DIRECT_OPERATIONS = 150_000


@dataclass(frozen=True)
class Point:
    """Exact values of symbols, as rationals or closed terms, and a source of family members."""

    values: Mapping[str, Exact]
    member: Callable[[str, tuple[int, ...]], Exact] | None = None


def evaluate(
    term: Term, point: Point, digits: int = 50, budget: int = OPERATIONS_PER_POINT
) -> Value:
    """The value to `digits` significant digits, or as near as cancellation allows."""
    evaluator = _Evaluator(point, digits, budget)
    for (value,) in evaluator.attempts(term):
        if value.kind != "unknown" and (value.number is None or evaluator.is_sharp(value)):
            break
    value.cost = budget - evaluator.budget
    return value


def decide(
    condition: Condition,
    point: Point,
    digits: int = 50,
    budget: int = OPERATIONS_PER_POINT,
    is_wary: bool = False,
) -> Truth:
    """If it `is_wary`, an integral or series that may have missed some mass has no value."""
    evaluator = _Evaluator(point, digits, budget, is_wary)
    truth = evaluator.truth(condition)
    truth.cost = budget - evaluator.budget
    return truth


def _analyse(term: BinderTerm, frame: Frame) -> Real:
    from gpverify.numeric.calculus.dispatch import value  # most formulas never need it

    return value(term, frame)


@lru_cache(maxsize=1 << 12)
def _symbols(node: Node) -> tuple[str, ...]:
    return tuple(sorted(node.free))


class _Evaluator:
    """Decides the parts of one condition at one point, out of one budget."""

    def __init__(self, point: Point, digits: int, budget: int, is_wary: bool = False) -> None:
        self.values, self.member = point.values, point.member
        self.digits, self.budget, self.is_wary = digits, budget, is_wary
        self.improvable = False

    def frame(self, node: Node, rise: int = 1) -> Frame:
        operations = OPERATIONS if rise == 1 else EXACT_OPERATIONS
        frame = Frame(
            {}, self.read, operations, self.budget // rise, _analyse, is_wary=self.is_wary
        )
        if self.digits > SCOUT_DIGITS:
            if rise == 1:
                frame.confirmations = _CONFIRMATIONS if self.digits <= _CONFIRMED_DIGITS else 0
            else:  # adding every term is slower, but it certifies a close call
                frame.direct_terms = max(frame.direct_terms, _DIRECT_OPERATIONS // size(node))
        for name in _symbols(node):
            if name in self.values:
                frame.values[name] = self.real(self.values[name])
        return frame

    def real(self, x: Exact) -> Real:
        if isinstance(x, Term):
            return compiled(x)(Frame({}, self.read, EXACT_OPERATIONS, self.budget, _analyse))
        return to_fmpq(x)

    def read(self, member: Member) -> Real:
        if self.member is None:
            raise CannotEvaluate(f"the family {member[0]} has no values")
        return self.real(self.member(*member))

    def value(self, term: Term, rise: int) -> Value:
        frame = None
        try:
            frame = self.frame(term, rise)
            frame.spend(size(term))
            number = compiled(term)(frame)
            exact = isinstance(number, (fmpq, Surd))
            return Value(
                "number", number, None if frame.estimated else "exact" if exact else "ball"
            )
        except Undefined as failure:
            kind: Literal["divergent", "undefined"]
            kind = "divergent" if isinstance(failure, Divergent) else "undefined"
            certified: Certificate = None if frame is None or frame.estimated else "exact"
            found = Value(kind, None, certified, failure.reason, failure.culprit)
            return replace(found, negative_base=isinstance(failure, NegativeBase))
        except NoValue as failure:
            self.improvable &= isinstance(failure, Imprecise)
            return Value("unknown", reason=failure.reason, culprit=failure.culprit)
        except (OutOfOperations, RecursionError, OverflowError):
            if frame is not None:
                frame.budget = 0
            self.improvable = False
            return Value("unknown", reason="it takes too many operations to evaluate", culprit=term)
        finally:
            if frame is not None:
                self.budget = max(0, frame.budget) * rise
                self.improvable &= not frame.estimated or rise < _ESTIMATED_RISES

    def attempts(self, *terms: Term) -> Iterator[list[Value]]:
        """The terms' values at ever higher precision, while that can help."""
        self.improvable = True
        for rise in _BOUNDED_RISES:
            self.precision = working_bits(self.digits) * rise
            self.improvable &= rise < _BOUNDED_RISES[-1]
            with ctx.workprec(self.precision):
                values = [self.value(term, rise) for term in terms]
            yield values
            if not self.improvable:
                return

    def is_sharp(self, value: Value) -> bool:
        return value.digits >= min(1000, self.digits if value.certified else 0.8 * self.digits)

    def settled(self, holds: bool, *sides: Value, zero: bool = False) -> Truth:
        faults = [side for side in sides if side.kind in ("undefined", "divergent")]
        kinds = {side.certified for side in faults[:1] or sides}
        certified: Certificate = None if None in kinds else "ball" if "ball" in kinds else "exact"
        return Truth(holds, True, self.digits if holds else 0, zero, certified, *sides[:2])  # type: ignore[arg-type]

    def truth(self, condition: Condition) -> Truth:
        match condition := variant(condition):
            case Compare():
                return self.comparison(condition)
            case Defined(term) | IsInteger(term):
                return self.property(term, whole=isinstance(condition, IsInteger))
            case And(parts):
                return self.conjunction(map(self.truth, parts))
            case Or(parts):
                return self.disjunction(map(self.truth, parts))
            case Not(part):
                inner = self.truth(part)
                if inner.certain:
                    return replace(inner, holds=not inner.holds, digits=self.digits)
                return replace(inner, holds=None, reason=inner.reason or TOO_CLOSE)
            case ForAll():
                return self.conjunction(self.each_instance(condition))
            case IsRandom() | Independent() | HasLaw():
                return Truth(None, reason=f"{condition} has no truth at one point")
            case _:
                unhandled(condition)

    def conjunction(self, parts: Iterable[Truth]) -> Truth:
        seen = []
        for part in parts:
            if part.holds is False:
                return part
            seen.append(part)
        if undecided := [part for part in seen if part.holds is None]:
            return undecided[0]
        if not seen:
            return self.settled(True)
        weakest = min(seen, key=lambda part: (part.certain, part.digits, bool(part.certified)))
        return replace(weakest, lhs=seen[0].lhs, rhs=seen[0].rhs, zero=all(p.zero for p in seen))

    def disjunction(self, parts: Iterable[Truth]) -> Truth:
        seen = []
        for part in parts:
            if part.holds and part.certain:
                return part
            seen.append(part)
        order = (True, None, False)
        return min(
            seen,
            key=lambda part: (order.index(part.holds), bool(part.certified)),
            default=self.settled(False),
        )

    def each_instance(self, condition: ForAll) -> Iterator[Truth]:
        try:
            with ctx.workprec(working_bits(self.digits)):
                indices, complete = instances(condition, self.frame(condition))
        except (NoValue, OutOfOperations):
            indices, complete = range(0), False
        outer = self.values
        for index in indices:
            self.values = {**outer, condition.var.name: Fraction(index)}
            truth = self.truth(condition.body)
            self.values = outer
            yield truth
        if not complete:
            yield Truth(None, reason="a condition cannot be tried at all of its indices")

    def property(self, term: Term, whole: bool) -> Truth:
        for (value,) in self.attempts(term):
            if value.kind == "unknown":
                continue
            try:
                holds = value.kind == "number" and not (whole and integer(value.real) is None)
            except Imprecise:
                continue
            return self.settled(holds, value)
        return Truth(None, lhs=value, reason=value.reason or "a value is too close to an integer")

    def comparison(self, condition: Compare) -> Truth:
        truth, doubt = Truth(None), -inf
        for lhs, rhs in self.attempts(condition.lhs, condition.rhs):
            if {lhs.kind, rhs.kind} & {"undefined", "divergent"}:
                return self.settled(False, lhs, rhs)
            if "unknown" in (lhs.kind, rhs.kind):
                if truth.holds is None:
                    truth = Truth(None, lhs=lhs, rhs=rhs, reason=lhs.reason or rhs.reason)
                continue
            if type(lhs.number) is type(rhs.number) is fmpq and lhs.certified and rhs.certified:
                return self.compare(lhs, rhs, condition)[0]
            with ctx.workprec(self.precision):
                truth, final = self.compare(lhs, rhs, condition)
                earlier, doubt = doubt, log_size(ball(lhs.real - rhs.real))
            # Agreement on 0 has no scale, so it counts only if precision is what limits it.
            if truth.zero and not truth.certain and doubt > earlier - self.digits:
                truth = Truth(None, lhs=lhs, rhs=rhs, reason="too many digits cancel")
            if final:
                break
        return truth

    def compare(self, lhs: Value, rhs: Value, condition: Compare) -> tuple[Truth, bool]:
        """What two numbers show, and whether more precision would add nothing."""
        signs, gap = SIGNS[condition.op], lhs.real - rhs.real
        estimated = not (lhs.certified and rhs.certified)
        if estimated and type(gap) is arb:
            side = known_sign(arb(gap.mid(), gap.rad() * _SAFETY))
        else:
            side = known_sign(gap)
        if condition.lhs == condition.rhs:
            side = 0
        zero = not lhs.sign and not rhs.sign
        if side is not None and not estimated:
            return self.settled(side in signs, lhs, rhs, zero=zero), True
        scale = ball(lhs.real).abs_lower().min(ball(rhs.real).abs_lower())
        digits = -log_size(ball(gap) / scale) / log(10)
        if side is not None:
            # A slight difference between estimates counts only once higher precision repeats it.
            if (
                side in signs
                or side == 0
                or digits < 3
                or self.precision > working_bits(self.digits)
            ):
                return self.settled(side in signs, lhs, rhs, zero=zero), True
            return Truth(None, lhs=lhs, rhs=rhs, reason=TOO_CLOSE), False
        if zero and known_sign(gap) is None:
            digits = self.digits
        return self.agreement(lhs, rhs, condition, digits)

    def agreement(
        self, lhs: Value, rhs: Value, condition: Compare, digits: float
    ) -> tuple[Truth, bool]:
        """The same for two numbers that cannot be told apart, and share so many digits."""
        signs, gap = SIGNS[condition.op], lhs.real - rhs.real
        estimated, zero = not (lhs.certified and rhs.certified), not lhs.sign and not rhs.sign
        if digits < 0.6 * self.digits or 0 not in signs:
            reason = TOO_CLOSE if digits >= 0.6 * self.digits else "too many digits cancel"
            return Truth(None, lhs=lhs, rhs=rhs, reason=reason), False
        agreed = Truth(True, False, int(min(digits, self.digits)), zero, None, lhs, rhs)
        sharp = not zero and digits >= self.digits * (0.8 if estimated else 1)
        return agreed, sharp and known_sign(gap) is None and (estimated or condition.op == "=")
