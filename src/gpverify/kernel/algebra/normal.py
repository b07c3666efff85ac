"""The normal form of a term: a `Poly` that is defined, and equal to it, wherever it is defined."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from gpverify.kernel.algebra import sums
from gpverify.kernel.algebra.polynomials import NOTHING, UNIT, Base, Poly, constant, single, total
from gpverify.kernel.algebra.ring import TermRing
from gpverify.kernel.binders import canonical, height, in_range, open_parts
from gpverify.kernel.errors import Rejected
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.kernel.language import admitted
from gpverify.kernel.side_conditions.definedness import analysis, provable
from gpverify.kernel.side_conditions.domains import guard_domain, premises
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.kernel.side_conditions.signs import sign
from gpverify.kernel.side_conditions.solver import holds
from gpverify.kernel.theorem import Context, sides
from gpverify.syntax.operators import log
from gpverify.syntax.queries import conjuncts, families
from gpverify.syntax.substitution import add_all, substitute
from gpverify.syntax.terms import (
    ZERO,
    And,
    Apply,
    Compare,
    Condition,
    Defined,
    Derivative,
    ForAll,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Limit,
    Not,
    Number,
    Opaque,
    Or,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
    as_term,
)
from gpverify.syntax.variants import unhandled

MAX_EXPANDED = 40  # the highest power of a sum that is multiplied out without factoring it first


def normaliser(context: Context, evaluate: bool = False) -> Normaliser:
    """With `evaluate`, integrals and the like take the values that the tactics prove for them."""
    found = context._once(("normaliser", evaluate), lambda: Normaliser(context, evaluate))
    with suppress(Rejected):  # while it is learning, it works with what it has so far
        context._once(("learn", evaluate), found._learn)
    return found


class Normaliser(TermRing):
    def __init__(self, context: Context, evaluate: bool) -> None:
        super().__init__(context)
        self.evaluate = evaluate
        self._values: dict[Term, Term] = {}  # atoms that the hypotheses determine
        self._restated: list[Condition] = []  # inequalities among the hypotheses, in normal form

    @property
    def restated(self) -> tuple[Condition, ...]:
        return tuple(self._restated)

    def within(self, context: Context) -> Normaliser:
        return normaliser(context, self.evaluate)

    def ask(self, condition: Condition) -> bool:
        restated = [] if not self._restated or _is_plain(condition) else self._restated
        return holds(self.context.assume(*restated), condition)

    def _learn(self) -> None:
        """Solve the equations among the hypotheses, and put their inequalities in normal form."""
        parent = self.context.parent
        if parent is not None:
            self._values |= self.within(parent)._values
            self._restated += self.within(parent)._restated
        stated = [f for f in premises(self.context) if height(f) or getattr(f, "op", "") != "!="]
        new = [fact for fact in stated if not (parent and fact in premises(parent))]
        for fact in sorted(new, key=height):
            if isinstance(fact, Compare) and fact.op == "=":
                self._solve(fact.lhs, fact.rhs)
            elif isinstance(fact, Compare) and not _is_plain(fact):
                self._restated += [Compare(gap.term, fact.op, ZERO) for gap in self._gaps(fact)]

    def _gaps(self, fact: Compare) -> Iterator[Poly]:
        """Terms with the sign of lhs - rhs: that itself, and its form with or without logs."""
        yield (gap := self.expand(self.normal(fact.lhs - fact.rhs)))
        if len(gap) <= 3 and any(base.op == "log" for base in gap.bases):
            yield self.expand(self.exp(gap)) - 1
        elif len(gap) <= 4 and not height(fact) and self.ask((fact.rhs > 0) & (fact.lhs > 0)):
            yield self.expand(self.normal(log(fact.lhs) - log(fact.rhs)))

    def _solve(self, lhs: Term, rhs: Term) -> None:
        """Solve an equation for an atom in which it is linear."""
        gap, _ = self.fraction(self.normal(lhs - rhs))
        hidden = any(height(exponent.term) for powers, _ in gap for _, exponent in powers)
        products = any(isinstance(part, Product) for part in open_parts(lhs - rhs))
        if hidden and products and self.ask(lhs.ne(0)):  # a positive product is exp(Σ ln …)
            gap, _ = self.fraction(self.log(self._nonzero(lhs)) - self.log(self._nonzero(rhs)))
        bases = {base.term: base for base in gap.bases}
        advised = self.context.session.adviser.pivots(self.context, lhs, tuple(bases))
        for base in [bases[atom] for atom in advised if atom in bases]:
            if (value := self._isolated(gap, base)) is not None:
                self._values[base.term] = value
                return

    def _isolated(self, gap: Poly, base: Base) -> Term | None:
        """-b/a, if the gap is a·base + b with a ≠ 0, and neither a nor b holds the base."""
        rest = Poly(summand for summand in gap if (base, UNIT) not in summand[0])
        slope = Poly((tuple(p for p in powers if p[0] != base), v) for powers, v in gap - rest)
        elsewhere = base.term in (rest.term + slope.term).walk()
        unknown = base.term.free or families(base.term) or height(base.term)
        if unknown and not (base.poly or elsewhere) and self.ask(slope.term.ne(0)):
            return -rest.term / slope.term
        return None

    def normal(self, term: Term) -> Poly:
        if (value := literal(term)) is not None:
            return constant(value)
        key = "normal", self.evaluate, len(self._values), len(self._restated), term
        return self.context._once(key, lambda: self._normal(term))

    def factored(self, term: Term) -> Poly:
        """The normal form as one product. What is written as a product is not multiplied out."""
        match term:
            case Apply("mul", args):
                return self.times(*map(self.factored, args))
            case Apply("neg", (x,)):
                return self.factored(x).scaled(-1)
            case Apply("div", (x, y)):
                return self.times(self.factored(x), self.power(y, constant(-1)))
            case Apply("pow", (x, y)) if (power := literal(y)) is not None:
                return self.factor(self.power(x, constant(power)))
        key = "factored", self.evaluate, len(self._values), len(self._restated), term
        return self.context._once(key, lambda: self.factor(self.normal(term)))

    def _normal(self, term: Term) -> Poly:
        self.context.spend(2)
        match term := admitted(term):
            case Number() | Symbol():
                return self.atom(term)
            case Apply():
                return self._call(term)
            case Indexed(name, indices):
                return self._member(Indexed(name, tuple(self.simplest(i).term for i in indices)))
            case Opaque(name, args, smooth):
                return self.atom(
                    Opaque(name, tuple(self.simplest(arg).term for arg in args), smooth)
                )
            case Indicator(condition):
                return self._indicator(condition)
            case Piecewise():
                return self._piecewise(term)
            case Sum() | Product() | Integral() | Limit() | Derivative():
                with suppress(Rejected):
                    if self.evaluate and (theorem := analysis(self.context, term)):
                        found = theorem.conclusion
                        if isinstance(found, Compare):
                            return self.normal(found.rhs)
                return sums.binder(self, term)
            case _:
                return unhandled(term)

    def atom(self, term: Term) -> Poly:
        term = canonical(term)
        if term in self._values:
            return self.normal(self._values[term])
        variable = isinstance(term, Symbol | Indexed)
        if variable and 0 in sign(self.context, term) and self.ask(term.eq(0)):
            return NOTHING
        return single(Base(term))

    def _call(self, call: Apply) -> Poly:
        match call.op, call.args:
            case "add", args:
                return total(map(self.normal, args))
            case "mul", args:
                return self.times(*map(self.normal, args))
            case "neg", (x,):
                return self.normal(x).scaled(-1)
            case "div", (x, y):
                return self.times(self.normal(x), self.power(y, constant(-1)))
            case "pow", (x, y):
                exponent = self.simplest(y)
                if exponent.number in range(MAX_EXPANDED):
                    return self.times(*[self.normal(x)] * int(exponent.offset))
                return self.power(x, exponent, y)
            case "exp", (x,):
                return self.exp(self.normal(x))
            case "log", (x,):
                return self.log(self._nonzero(x))
            case "abs", (x,):
                return total(self.product(*part) for part in self.magnitude(self.factored(x)))
            case _, ():
                return single(Base(call))
        function = FUNCTIONS[call.op]
        if function.definition:
            return self.normal(function.definition(*call.args))
        arguments = [self.simplest(arg) for arg in call.args]
        if (reduced := function.reduction(self, *arguments)) is not None:
            return self.normal(reduced)
        return self.atom(Apply(call.op, tuple(argument.term for argument in arguments)))

    def _nonzero(self, term: Term) -> Poly:
        if not (product := self.factored(term)):
            raise Rejected(f"{term} is 0")
        return product

    def power(self, base: Term, exponent: Poly, written: Term | None = None) -> Poly:
        product, power = self.factored(base), exponent.term
        if not product:
            return self._indicator(power.eq(0))
        if any(b.op == "log" for b in exponent.bases) and self.ask(base > 0):
            return self.exp(self.times(exponent, self.log(product)))
        signs = [as_term(product.lead) >= 0, *[b.term >= 0 for b in product.bases]]
        if any(map(self.ask, [IsInteger(power), And(tuple(signs)), IsInteger(written or power)])):
            return self.whole_power(product, exponent)
        if exponent.number is not None or self.ask(base >= 0):
            return self.whole_power(self.magnitude(product), exponent)
        alone = product.bases[0] if product.bases and product == single(product.bases[0]) else None
        return single(alone or Base(product.term, product), exponent)

    def log_of(self, base: Base) -> Poly:
        if isinstance(base.term, Product) and (logs := sums.log_of_product(self, base.term)):
            return self.normal(logs)
        term = log(base.term)
        return self.normal(self._values[term]) if term in self._values else super().log_of(base)

    def _member(self, member: Indexed) -> Poly:
        """Use a hypothesis that gives each member of the family a value."""
        index = member.indices[0]
        for fact in [fact for fact in self.context.facts if isinstance(fact, ForAll)]:
            for part in conjuncts(fact.body):
                if isinstance(part, Compare) and part.op == "=":
                    lhs, value = sides(substitute(part, {fact.var.name: index}))
                    fits = lhs == member and member.name not in families(value)
                    if fits and self.ask(in_range(index, fact.lower, fact.upper)):
                        return self.normal(value)
        return self.atom(member)

    def _indicator(self, condition: Condition) -> Poly:
        if self.ask(condition) or self.ask(Not(condition)):
            return constant(self.ask(condition))
        match condition:
            case Not(part):
                return UNIT - self._indicator(part)
            case And(parts):
                return self.times(*map(self._indicator, parts))
            case Or(parts):
                return UNIT - self._indicator(And(tuple(map(Not, parts))))
            case Compare(lhs, op, rhs):
                gap = self.simplest(lhs - rhs)
                x = gap.scaled(1 / (gap.lead or Fraction(1))).term
                if gap.number is not None:
                    zero, above = constant(not gap), constant(bool(gap))
                else:
                    zero = NOTHING if self.ask(x.ne(0)) else self.atom(Indicator(x.eq(0)))
                    above = UNIT - zero if self.ask(x >= 0) else self.atom(Indicator(x > 0))
                    above = NOTHING if self.ask(x <= 0) else above
                below = UNIT - zero - above
                above, below = (below, above) if gap.lead < 0 else (above, below)
                parts_ = {"=": zero, ">": above, "<": below}
                return UNIT - zero if op == "!=" else total(parts_[symbol] for symbol in op)
        return self.atom(Indicator(condition))

    def _piecewise(self, term: Piecewise) -> Poly:
        values, guards = term.values, term.guards
        if len(values) == 1 or self.ask(guards[0]):
            return self.normal(values[0])
        if self.ask(Not(guards[0])):
            return self.normal(Piecewise(values[1:], guards[1:]))
        if provable(self.context, And((guard_domain(And(guards)), *map(Defined, values)))):
            taken = [Indicator(Not(Or(guards[:k])) & guard) for k, guard in enumerate(guards)]
            return self.normal(add_all(v * t for v, t in zip(values, taken, strict=True)))
        return self.atom(term)


def _is_plain(condition: Condition) -> bool:
    """Whether a condition has only rational arithmetic, which the solver knows in any form."""
    calls = [part for part in open_parts(condition) if isinstance(part, Apply)]
    return not height(condition) and all(
        call.op in ("add", "mul", "neg", "div") or (call.op == "pow" and literal(call.args[1]))
        for call in calls
    )
