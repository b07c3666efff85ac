"""Limits and integrability, from asymptotic expansions."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import factorial

from gpverify.kernel.binders import is_infinite
from gpverify.kernel.calculus.derivatives import differentiate, near
from gpverify.kernel.calculus.growth import (
    FLAT,
    LINEAR,
    Expansion,
    Imprecise,
    Part,
    Scales,
    as_growth,
    as_scale,
)
from gpverify.kernel.errors import Rejected
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.kernel.language import admitted
from gpverify.kernel.side_conditions.definedness import provable, require
from gpverify.kernel.side_conditions.solver import holds
from gpverify.kernel.theorem import Context, Theorem, rule
from gpverify.syntax.operators import OPERATORS, exp, log
from gpverify.syntax.substitution import fresh, multiply_all, substitute
from gpverify.syntax.terms import (
    EULER,
    ONE,
    OO,
    ZERO,
    Apply,
    Condition,
    Defined,
    Derivative,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Limit,
    Number,
    Opaque,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
    as_term,
)
from gpverify.syntax.traversal import replace_parts
from gpverify.syntax.variants import unhandled

floor = OPERATORS["floor"]
MINUS_ONE = as_term(-1)
INVERSE = ((1, MINUS_ONE),)
MOST_TERMS = 5  # of each Taylor series; fewer are tried first


class Approach(Scales):
    """Expands terms as `var` tends to `to` from `side` (1 for above), in a parameter t → ∞.

    A term that has an expansion is eventually defined. If `whole`, `var` is an integer.
    """

    def __init__(
        self, context: Context, var: Symbol, to: Term, side: int, whole: bool = False
    ) -> None:
        if var.name in context.free | to.free:
            raise Rejected(f"{var} is not a new variable")
        super().__init__(context)
        self.var, self.whole, self.order = var, whole, 1
        if is_infinite(to):
            self.path = [Part(ONE if to == OO else MINUS_ONE, LINEAR)]
        else:
            self.path = [*self.expand(to), Part(as_term(side), INVERSE)]

    def expand(self, term: Term) -> Expansion:
        if isinstance(term, Apply) and term.op == "bounded_by":
            return [Part(None, part.scale) for part in self.expand(term.args[0])]
        if self.var.name not in term.free:
            require(self.context, Defined(term))
            return self.collect([Part(self.tidy(term))])
        match term := admitted(term):
            case Symbol():
                return self.path
            case Apply():
                return self._operator(term)
            case Number() | Indexed() | Opaque() | Piecewise() | Indicator():
                raise self._no_rule(term)
            case Sum() | Product() | Integral() | Limit() | Derivative():
                raise self._no_rule(term)
            case _:
                return unhandled(term)

    def _no_rule(self, term: Term) -> Rejected:
        return Rejected(f"no rule gives the behaviour of {term} in {self.var}")

    def _operator(self, term: Apply) -> Expansion:
        match term:
            case Apply("add", args):
                return self.collect(part for arg in args for part in self.expand(arg))
            case Apply("neg", (arg,)):
                return self.multiply([Part(MINUS_ONE)], self.expand(arg))
            case Apply("mul", args):
                return reduce(self.multiply, map(self.expand, args))
            case Apply("div", (top, bottom)):
                return self.expand(top * bottom**-1)
            case Apply("sqrt", (arg,)):
                return self.expand(arg ** Fraction(1, 2))
            case Apply("abs" | "sign" as op, (arg,)):
                sign = as_term(self.eventual_sign(arg))
                return self.expand(sign * arg if op == "abs" else sign)
            case Apply("exp", (arg,)):
                return self._exp(self.expand(arg))
            case Apply("log", (arg,)):
                return self._log(self.expand(arg))
            case Apply("pow", (base, exponent)):
                return self._power(base, exponent)
        function = FUNCTIONS[term.op]
        if function.smooth_form:
            return self.expand(function.smooth_form(*term.args))
        if function.smooth or function.at_infinity:
            return self._call(term.op, term.args)
        raise self._no_rule(term)

    def eventual_sign(self, term: Term) -> int:
        return self.sign(self._refined(term, lambda parts: self.leading(parts)[0]))

    def _taylor(self, coefficients: list[Term], small: Expansion) -> Expansion:
        """Σ c_j·small^j + O(small^n), for n coefficients."""
        parts, power = [], [Part(ONE)]
        for coefficient in coefficients:
            parts += self.multiply([Part(self.tidy(coefficient))], power)
            power = self.multiply(power, small)
        return self.collect([*parts, *(Part(None, part.scale) for part in power)])

    def _factor(self, parts: Expansion) -> tuple[Part, Term, Expansion]:
        """(s, c, ε): the sum is c·s·(1 + ε), with ε → 0."""
        constant, scale, rest = self.leading(parts)
        if constant == ZERO:
            return Part(ONE), ZERO, []
        inverse = Part(self.tidy(1 / constant), self.combine(FLAT, scale, MINUS_ONE))
        return Part(ONE, scale), constant, self.multiply([inverse], rest)

    def _exp(self, parts: Expansion) -> Expansion:
        large, constant, small = self.separate(parts)
        scale, height = FLAT, self.tidy(exp(constant))
        bounded = False
        for part in large:
            if part.coefficient is not None:
                scale = self.combine(scale, ((as_growth(part.scale), part.coefficient),))
            elif not (bounded := self.compare(part.scale) == 0):
                raise Imprecise("an exponent is not known precisely enough")
        series = self._taylor([ONE / factorial(j) for j in range(self.order)], small)
        return self.multiply([Part(None if bounded else height, scale)], series)

    def _log(self, parts: Expansion) -> Expansion:
        size, constant, small = self._factor(parts)
        require(self.context, constant > 0)
        series = [
            log(constant),
            *(as_term(Fraction(-((-1) ** j), j)) for j in range(1, self.order)),
        ]
        growing = [Part(c, as_scale(growth)) for growth, c in size.scale]
        return self.collect([*growing, *self._taylor(series, small)])

    def _power(self, base: Term, exponent: Term) -> Expansion:
        if self.var.name in exponent.free:
            if self.var.name in base.free or holds(self.context, base > 0):
                return self.expand(exp(exponent if base == EULER else exponent * log(base)))
            along = self.context.assume(*[IsInteger(self.var)] * self.whole)
            if not provable(along, IsInteger(exponent)):
                require(self.context, base >= 0)
            if self.eventual_sign(exponent) <= 0:
                raise Rejected(f"the sign of {base} is unknown")
            require(self.context, Defined(base))
            ratio = (1 + abs(base)) / (2 if provable(self.context, abs(base) <= 1) else 1)
            return [Part(None, part.scale) for part in self.expand(exp(exponent * log(ratio)))]
        require(self.context, Defined(exponent))
        exponent, parts = self.tidy(exponent), self.expand(base)
        if isinstance(exponent, Number) and exponent.value in range(7):
            return reduce(self.multiply, [parts] * int(exponent.value), [Part(ONE)])
        size, constant, small = self._factor(parts)
        require(self.context, Defined(constant**exponent))
        head = Part(self.tidy(constant**exponent), self.combine(FLAT, size.scale, exponent))
        falling = [multiply_all(exponent - i for i in range(j)) for j in range(self.order)]
        series = self._taylor([c / factorial(j) for j, c in enumerate(falling)], small)
        return self.multiply([head], series)

    def _call(self, op: str, args: tuple[Term, ...]) -> Expansion:
        """Expand a call from its record: far out, just above 0, or else by Taylor's theorem."""
        record = FUNCTIONS[op]
        position = record.smooth.position if record.smooth else 0
        before, argument, after = args[:position], args[position], args[position + 1 :]
        if any(self.var.name in other.free for other in before + after):
            raise Rejected(f"several arguments of {op} depend on {self.var}")
        require(self.context, Defined(Apply(op, (*before, as_term(Fraction(1, 2)), *after))))
        large, centre, small = self.separate(self.expand(argument))
        if large:
            constant, scale, _ = self.leading(large)
            far = record.at_infinity if self.sign(constant) > 0 else record.at_minus_infinity
            if far is None or self.compare(scale) <= 0:
                raise Rejected(f"no rule gives the behaviour of {op} there")
            return self.expand(far(*args))
        if (
            record.above_zero
            and holds(self.context, centre.eq(0))
            and self.eventual_sign(argument) > 0
        ):
            return self.expand(record.above_zero(*args))
        point = fresh("t", self.context.free.union(*[arg.free for arg in args]))
        inner = self.context.assume(point.eq(centre))
        function: Term = Apply(op, (*before, point, *after))
        series = []
        for j in range(self.order):
            series.append(substitute(function, {point.name: centre}) / factorial(j))
            function = differentiate(inner, function, point)
        return self._taylor(series, small)

    def limit(self, term: Term) -> Term:
        """The limit, which may be `OO` or `-OO`."""
        return self._refined(term, self._limit)

    def _limit(self, parts: Expansion) -> Term:
        large, constant, _ = self.separate(parts)
        if not large:
            return constant
        constant, scale, _ = self.leading(large)
        if self.compare(scale) <= 0:
            raise Rejected("the limit could not be found")
        return OO if self.sign(constant) > 0 else -OO

    def require_integrable(self, term: Term) -> None:
        """The term is O(t^(-1-δ)) for some δ > 0, once multiplied by the size of dx/dt."""

        def check(parts: Expansion) -> Term:
            for part in parts:
                scale = self.combine(part.scale, self.path[-1].scale)
                fast = tuple((g, c) for g, c in scale if g == 1 or self.outgrows(g, 1))
                if self.compare(fast) >= 0:
                    failure = Imprecise if part.coefficient is None else Rejected
                    raise failure(f"{term} does not fall fast enough to be sure of convergence")
            return term

        self._refined(term, check)

    def _refined(self, term: Term, conclude: Callable[[Expansion], Term]) -> Term:
        try:
            return conclude(self.expand(term))
        except Imprecise:
            if self.order == MOST_TERMS:
                raise
        self.order += 1
        return self._refined(term, conclude)


@rule("limit by expansion")
def limit(
    context: Context, node: Limit, region: Sequence[Condition] = (), equation: Theorem | None = None
) -> Condition:
    """The value of a finite limit. `equation` may give another body in `region`, near the limit."""
    body, gaps = near(context, node, region, equation) if equation else (node.body, [])
    var, infinite = node.var, is_infinite(node.to)
    sequence = replace_parts(body, lambda part: var if part == floor(var) else None)
    whole = infinite and substitute(sequence, {var.name: floor(var)}) == body
    values = []
    for side in (1,) if infinite else {"both": (1, -1), "above": (1,), "below": (-1,)}[node.side]:
        if any(Approach(context, var, node.to, side).eventual_sign(gap) <= 0 for gap in gaps):
            raise Rejected(f"{var} does not stay where the equation holds")
        values.append(
            Approach(context, var, node.to, side, whole).limit(sequence if whole else body)
        )
    if OO in values or -OO in values:
        raise Rejected(f"{node} is infinite")
    require(context, values[0].eq(values[-1]))
    return node.eq(values[0])
