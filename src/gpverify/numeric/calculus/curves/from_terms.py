"""A term as a function of one bound variable, cut into pieces on which it is smooth."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from math import inf

from flint import fmpq

from gpverify.numeric.arithmetic.reals import (
    HALF,
    NIL,
    UNIT,
    CannotEvaluate,
    NoValue,
    Real,
    Undefined,
    is_whole,
)
from gpverify.numeric.calculus.curves.curve import (
    Curve,
    add,
    call,
    constant,
    multiply,
    subtract,
)
from gpverify.numeric.calculus.curves.nesting import degree, hoisted, may_hide_peaks
from gpverify.numeric.calculus.curves.operators import STEEP_POWER, Cut, Operators
from gpverify.numeric.calculus.curves.zeros import MAX_PIECES, OpenInterval
from gpverify.numeric.calculus.derivatives import closed_derivative
from gpverify.numeric.evaluation.compiler import SIGNS, compiled, guard, index_range, infinity, size
from gpverify.numeric.evaluation.frames import Frame
from gpverify.syntax.arrays.nodes import ArrayOp
from gpverify.syntax.chance import densities as d
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    TRUE,
    And,
    Apply,
    ArraySymbol,
    Compare,
    Condition,
    Derivative,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Iterated,
    Limit,
    Moment,
    Named,
    Not,
    Number,
    Opaque,
    Or,
    Piecewise,
    Product,
    RandomSymbol,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.variants import BinderTerm, unhandled, variant

_MAX_UNROLLED = 2000
_NODE_COST = 12


def pieces(
    term: Term, name: str, whole: OpenInterval, frame: Frame
) -> Iterator[tuple[OpenInterval, Curve]]:
    """The smooth pieces from left to right. `Undefined` means undefined on some interval."""
    pending = [whole]
    for _ in range(2 * MAX_PIECES):
        interval = pending.pop()
        try:
            curve = CurveBuilder(name, interval, frame).curve(term)
        except Cut as cut:
            pending += reversed(interval.cut(cut.points))
        else:
            yield interval, curve
        if not pending:
            return
    raise CannotEvaluate("a function has too many pieces")


class CurveBuilder(Operators):
    """Turns terms into curves on one interval, or raises `Cut`."""

    def curve(self, term: Term) -> Curve:
        if self.name not in term.free:
            self.frame.spend(size(term))
            return constant(compiled(term)(self.frame))
        self.frame.spend(_NODE_COST)
        try:
            return self._moving(term)
        except NoValue as failure:
            failure.culprit = failure.culprit or term
            raise

    def _moving(self, term: Term) -> Curve:
        match term := variant(term):
            case Symbol():
                return self.variable
            case Named(body=body):
                return self.curve(body)
            case Apply("pow", (Apply("e"), exponent)):
                return call("exp", self.curve(exponent))
            case Apply("pow", (Apply("div", (top, Apply("e") as e)), exponent)):
                return self.curve(top**exponent / e**exponent)  # keeps Stirling's rate exact
            case Apply(op, args):
                return self.apply(op, [self.curve(arg) for arg in args])
            case Indicator(condition):
                return constant(UNIT if self.holds(condition) else NIL)
            case Piecewise(values, guards):
                for value, condition in zip(values, guards, strict=True):
                    if self.holds(condition):
                        return self.curve(value)
                raise Undefined("none of the cases applies")
            case Sum() | Product() | Integral() | Limit() | Derivative():
                return self._moving_binder(term)
            case ArraySymbol() | ArrayOp():
                raise CannotEvaluate(f"{term} is about arrays, and a curve is a scalar")
            case Number() | Indexed() | Opaque() | RandomSymbol() | Moment():
                reason = "a function of the bound variable is not known between its values"
                raise CannotEvaluate(reason)
            case d.Density() | d.Total() | d.Information() | d.Members():
                raise CannotEvaluate(f"{term} has a value only on a probability table")
            case _:
                unhandled(term)

    def _moving_binder(self, term: BinderTerm) -> Curve:
        """A closed form of an inner sum, integral or derivative if there is one."""
        match term:
            case Derivative() if (closed := closed_derivative(term)) is not None:
                try:
                    return self.curve(closed)
                except Undefined:
                    return self.opaque(term)
            case Iterated() if self.name not in term.lower.free | term.upper.free:
                lower, upper = index_range(term, self.frame)
                if -inf < lower and upper < min(inf, lower + _MAX_UNROLLED) and upper > -inf:
                    return self.unrolled(term, range(int(lower), int(upper) + 1))
            case Sum(var, body, where) if self.discrete and where == TRUE:
                highest = degree(body, var.name)
                finite = not (infinity(term.lower) or infinity(term.upper))
                if finite and highest is not None and highest <= STEEP_POWER:
                    return self.polynomial_sum(term, highest)
        if isinstance(term, Integral | Sum) and (factored := hoisted(term)) is not None:
            with suppress(Undefined):  # a factor that is 0 may be what makes it converge
                return self.curve(factored)
        return self.opaque(term)

    def unrolled(self, term: Iterated, indices: range) -> Curve:
        parts = []
        with self.frame.binding(term.var.name) as values:
            for index in indices:
                values[term.var.name] = fmpq(index)
                if self.holds(term.where):
                    parts.append(self.curve(term.body))
        return add(*parts) if isinstance(term, Sum) else multiply(*parts)

    def polynomial_sum(self, term: Sum, highest: int) -> Curve:
        """Newton's formula, Σ C(count, j + 1)·Δʲp(lower), for a polynomial p in the index."""
        lower, upper = self.curve(term.lower), self.curve(term.upper)
        for bound in (lower, upper):
            if not is_whole(
                bound.constant if bound.constant is not None else self.whole_steps(bound)
            ):
                raise Undefined("a bound is not an integer")
        count = add(subtract(upper, lower), constant(UNIT))
        if self.side(subtract(count, constant(HALF))) < 0:
            return constant(NIL)
        places = [term.lower + j for j in range(highest + 1)]
        row = [self.curve(substitute(term.body, {term.var.name: at})) for at in places]
        parts = []
        for j in range(1, highest + 2):
            parts.append(multiply(self.binomial(count, constant(fmpq(j))), row[0]))
            row = [subtract(b, a) for a, b in pairwise(row)]
        return add(*parts)

    def opaque(self, term: BinderTerm) -> Curve:
        """An inner integral or series, which is evaluated anew at each value of the variable."""
        if self.discrete and families(term):
            raise CannotEvaluate("a family is not known between its members")
        if may_hide_peaks(term, self.name):
            raise CannotEvaluate("a mixture inside an inner integral or sum cannot be followed")
        code, frame, name, outer = compiled(term), self.frame, self.name, dict(self.frame.values)

        def value(x: Real) -> Real:
            with frame.binding(name) as values:
                values.update(outer)
                values[name] = x
                return code(frame)

        curve = Curve("opaque", [self.variable], inner=value)
        self.check(curve.at, self.sample)
        return curve

    def holds(self, condition: Condition) -> bool:
        if self.name not in condition.free:
            return guard(condition)(self.frame)
        match condition:
            case Compare(lhs, op, rhs):
                gap = subtract(self.curve(lhs), self.curve(rhs))
                return self.side(gap, jumps=True) in SIGNS[op]
            case And(parts):
                return False not in [self.holds(part) for part in parts]
            case Or(parts):
                return True in [self.holds(part) for part in parts]
            case Not(part):
                return not self.holds(part)
            case IsInteger(term) if (curve := self.curve(term)).is_line:
                return self.discrete and is_whole(self.whole_steps(curve))
        raise CannotEvaluate("a condition on the bound variable cannot be followed")
