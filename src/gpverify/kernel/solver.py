"""Side conditions, by z3 over the reals.

A term that is not a polynomial becomes an unknown, whose axioms are guarded by its definedness.
Integrality is a truth value with axioms of its own, so z3 never sees an integer or a division.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Any

from gpverify.kernel import axioms
from gpverify.kernel.axioms import implies
from gpverify.kernel.binders import (
    ascending,
    canonical,
    enter,
    height,
    in_range,
    is_finite,
    is_infinite,
    open_parts,
)
from gpverify.kernel.signs import CLOSED_ON_INTEGERS, SIGNS, difference, is_integer, literal, sign
from gpverify.kernel.theorem import Context, Point, conjuncts
from gpverify.syntax.operators import OPERATORS, exp
from gpverify.syntax.rewriting import families, substitute
from gpverify.syntax.terms import (
    EULER,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    And,
    Apply,
    Binder,
    Compare,
    Condition,
    Defined,
    ForAll,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Iterated,
    Node,
    Not,
    Number,
    Opaque,
    Or,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
)

RESOURCES = {False: 30_000, True: 400_000}  # z3's count of operations, by `sharp`
MAX_DEGREE = 16
MAX_RELATED = 6  # calls of one function that are compared with each other
LONG = 40  # nodes of an equation that is left to algebra


def holds(context: Context, condition: Condition, sharp: bool = False) -> bool:
    """`entails`, recorded as a side condition of the running rule."""
    found = entails(context, condition, sharp)
    if found and _symbols(condition):
        context.note(condition)
    return found


def entails(context: Context, condition: Condition, sharp: bool = False) -> bool:
    """Whether the condition follows wherever the terms that it compares are defined."""
    seen = _at_a_glance(context, condition)
    return _solve(context, condition, sharp) is None if seen is None else seen


def countermodel(context: Context, condition: Condition) -> tuple[Point, ...]:
    """A point at which the solver thinks that the condition fails, if it has one."""
    point = _solve(context, condition, False)
    return (point,) if point else ()


def _at_a_glance(context: Context, condition: Condition) -> bool | None:
    """True if the condition follows, False if asking z3 is pointless, else None."""
    match condition:
        case _ if condition in context.facts:
            return True
        case Compare(lhs, op, rhs):
            signs = difference(context, lhs, rhs)
            return signs <= SIGNS[op] or (None if signs & SIGNS[op] else False)
        case IsInteger(term):
            return is_integer(context, term) or (None if literal(term) is None else False)
        case And(parts):
            seen = [_at_a_glance(context, part) for part in parts]
            return all(seen) or (False if False in seen else None)
        case Or(parts) if any(_at_a_glance(context, part) for part in parts):
            return True
    return None


def _solve(context: Context, condition: Condition, sharp: bool) -> Point | None:
    """None if the condition follows. Otherwise a model, which may be empty."""

    def compute() -> Point | None:
        problem = _Problem(context, sharp)
        problem.lines += [problem.defined(term) for term in compared_terms(condition)]
        problem.lines.append(f"(not {problem.truth(condition)})")
        for fact in _relevant(context, condition):
            if not sharp and _is_long_equation(fact):
                problem.lines += [problem.defined(term) for term in compared_terms(fact)]
            else:
                problem.lines.append(problem.truth(fact))
        return problem.check()

    return context.memo(("solve", condition, sharp), compute)


def _is_long_equation(fact: Condition) -> bool:
    return isinstance(fact, Compare) and fact.op == "=" and len(open_parts(fact)) > LONG


def compared_terms(condition: Condition) -> Iterator[Term]:
    """The terms that a condition compares or tests for integrality, outside any quantifier."""
    if not isinstance(condition, Defined | ForAll):
        for child in condition.children:
            yield from compared_terms(child) if isinstance(child, Condition) else [child]  # type: ignore[list-item]


@lru_cache(maxsize=1 << 12)
def _symbols(node: Node) -> frozenset[str]:
    return node.free | families(node) | {n.name for n in node.walk() if isinstance(n, Opaque)}


def _relevant(context: Context, condition: Condition) -> Iterable[Condition]:
    """The hypotheses that share a symbol with the condition, directly or through each other."""
    if condition == FALSE:
        return context.facts
    reached = _symbols(condition)
    while True:
        facts = [fact for fact in context.facts if _symbols(fact) & reached or not _symbols(fact)]
        if reached == (reached := reached.union(*map(_symbols, facts))):
            return facts


def _tested_for_integrality(context: Context) -> frozenset[str]:
    tests = [n for fact in context.facts for n in fact.walk() if isinstance(n, IsInteger)]
    return _symbols(And(tuple(tests)))


class _Problem:
    """Assertions in SMT-LIB, which is much quicker to build than z3's own expressions."""

    def __init__(self, context: Context, sharp: bool) -> None:
        self.context, self.sharp = context, sharp
        self.lines: list[str] = []
        self.names: dict[Node, str] = {}
        self.pending: list[Node] = []
        self.whole = context.memo("whole symbols", lambda: _tested_for_integrality(context))

    def unknown(self, node: Node) -> str:
        node = canonical(node)
        if node not in self.names:
            self.names[node] = f"v{len(self.names)}"
            self.pending.append(node)
        return self.names[node]

    def value(self, term: Term) -> str:
        if (number := literal(term)) is not None:
            return f"(/ (- {max(number.numerator, 0)}.0 {max(-number.numerator, 0)}.0) {number.denominator}.0)"
        match term:
            case Apply("add" | "mul" | "neg" as op, args):
                return _call(
                    {"add": "+ 0.0", "mul": "* 1.0", "neg": "-"}[op], map(self.value, args)
                )
            case Apply("div", (x, y)) if divisor := literal(y):
                return self.value(Apply("mul", (x, Number(1 / divisor))))
            case Apply("pow", (x, y)) if x == EULER:
                return self.value(exp(y))
            case Apply("pow", (x, y)) if (k := literal(y)) in range(-MAX_DEGREE, MAX_DEGREE + 1):
                assert k is not None
                return self.value(Apply("mul", (ONE, *[x] * int(k))) if k >= 0 else 1 / x**-k)
            case Indicator(condition):
                return self.value(Piecewise((ONE, ZERO), (condition, TRUE)))
        return self.unknown(term)

    def truth(self, condition: Condition, guarded: bool = True) -> str:
        """Without `guarded`, the terms are known to be defined."""
        match condition:
            case And(parts) | Or(parts):
                head = "and true" if isinstance(condition, And) else "or false"
                return _call(head, [self.truth(part, guarded) for part in parts])
            case Not(part):
                return f"(not {self.truth(part, guarded)})"
            case Defined(term):
                return self.defined(term)
            case Compare(lhs, op, rhs):
                core = _call(op.replace("!=", "distinct"), [self.value(lhs), self.value(rhs)])
                if guarded and frozenset() < _symbols(condition) <= self.whole:
                    self.unknown(IsInteger(lhs - rhs))  # for the gaps between integers
            case IsInteger(term) if (number := literal(term)) is not None:
                return "true" if number.denominator == 1 else "false"
            case _:
                core = self.unknown(condition)
        terms = compared_terms(condition) if guarded else []
        return _call("and true", [core, *map(self.defined, terms)])

    def defined(self, term: Term) -> str:
        if isinstance(term, Symbol) or literal(term) is not None:
            return "true"
        return self.unknown(Defined(term))

    def describe(self, node: Node) -> None:
        """Add the axioms of an unknown."""
        name = self.names[node]
        match node:
            case Defined(Binder() | Opaque()) | Symbol() | ForAll():
                pass
            case Defined(Apply(op, args)) if _at_a_glance(
                self.context, OPERATORS[op].domain(*args)
            ):
                self.lines.append(f"(= {name} {_call('and true', map(self.defined, args))})")
            case Defined(term):
                self.lines.append(f"(= {name} {self.truth(local_domain(term), guarded=False)})")
            case IsInteger(term):
                self.assert_on([term], self.integrality(term))
            case Term():
                self.assert_on([node], self.properties(node))
                self.relate(node)

    def assert_on(self, terms: list[Term], conditions: Iterable[Condition]) -> None:
        guard = _call("and true", map(self.defined, terms))
        self.lines += [f"(=> {guard} {self.truth(c, guarded=False)})" for c in conditions]

    def integrality(self, term: Term) -> Iterator[Condition]:
        whole = IsInteger(term)
        if is_integer(self.context, term):
            yield whole
        elif isinstance(term, Apply) and term.op in CLOSED_ON_INTEGERS:
            yield implies(And(tuple(map(IsInteger, term.args))), whole)
        small = Or((term.eq(-1), term.eq(0), term.eq(1)))
        yield implies(whole, Or((term <= -2, small, term >= 2)))
        yield implies(small, whole)

    def properties(self, term: Term) -> Iterator[Condition]:
        signs = sign(self.context, term)
        yield Or(tuple(Compare(term, op, ZERO) for op in ("<", "=", ">") if SIGNS[op] <= signs))
        match term:
            case Apply(op, args):
                for table in [axioms.BASIC, axioms.SHARP][: 1 + self.sharp]:
                    yield from table[op](term, *args) if op in table else ()
                if not _symbols(term) and (bounds := axioms.enclosure(term)):
                    low, high = bounds if self.sharp else _widened(*bounds)
                    yield (term >= low) & (term <= high)
            case Piecewise(values, guards):
                for k, (value, guard) in enumerate(zip(values, guards, strict=True)):
                    yield implies(Not(Or(guards[:k])) & guard, term.eq(value))
            case Iterated() | Integral():
                yield from _binder_properties(self.context, term)

    def relate(self, term: Term) -> None:
        if isinstance(term, Indexed | Opaque) or (isinstance(term, Apply) and term.op != "div"):
            earlier = list(self.names)[: int(self.names[term][1:])]
            alike = [n for n in earlier if isinstance(n, Term) and _head(n) == _head(term)]
            for other in alike[:MAX_RELATED]:
                self.assert_on([term, other], axioms.pairwise(term, other, self.sharp))

    def instantiate(self) -> None:
        """Apply quantified statements, and bounds of sums by their terms, at the indices in use."""
        members = [n for n in self.names if isinstance(n, Indexed | Opaque)]
        for node in list(self.names):
            if isinstance(node, ForAll):
                own = [m for m in members if m.name in _symbols(node)]
                for instance in _instances(node, own):
                    self.lines.append(self.truth(implies(node, instance)))
            elif isinstance(node, Sum) and _body_signs(self.context, node) in (">", ">="):
                for index in _indices([m for m in members if m.name in _symbols(node)]):
                    at = {node.var.name: index}
                    inside = in_range(index, node.lower, node.upper) & substitute(node.where, at)
                    bound = implies(inside & Defined(node), node >= substitute(node.body, at))
                    self.lines.append(self.truth(bound))

    def check(self) -> Point | None:
        import z3

        for step in self.instantiate, lambda: None:
            while self.pending:
                self.context.spend(3)
                self.describe(self.pending.pop(0))
            step()
        shared = self.context.session.shared
        if "z3" not in shared:  # one for each proof, so that none depends on those before it
            own = z3.Context()
            steps = "simplify", "propagate-values", "tseitin-cnf", "nlsat"
            shared["z3"] = z3.Then(*steps, ctx=own)
        solver = shared["z3"].solver()
        solver.set("rlimit", RESOURCES[self.sharp])
        sorts = [(v, "Real" if isinstance(n, Term) else "Bool") for n, v in self.names.items()]
        text = "".join(f"(declare-const {name} {sort})" for name, sort in sorts)
        solver.from_string(text + "".join(f"(assert {line})" for line in self.lines))
        result = solver.check()
        self.context.spend(RESOURCES[self.sharp] // 10 if result == z3.unknown else 100)
        if result != z3.sat:
            return None if result == z3.unsat else {}
        model = solver.model()
        values = {declared.name(): declared for declared in model.decls()}
        symbols = [(n.name, v) for n, v in self.names.items() if isinstance(n, Symbol)]
        return {name: _rational(model[values[v]]) for name, v in symbols if v in values}


def local_domain(term: Term) -> Condition:
    """Exactly where a term that is not a binder is defined, in terms of its direct parts."""
    match term:
        case Apply(op, args):
            return And((*map(Defined, args), OPERATORS[op].domain(*args)))
        case Indexed(_, indices):
            return And((*map(Defined, indices), *map(IsInteger, indices)))
        case Indicator(condition):
            return guard_domain(condition)
        case Piecewise((value, *values), (guard, *guards)):
            rest = Defined(Piecewise(tuple(values), tuple(guards)))
            return And((guard_domain(guard), implies(guard, Defined(value)), guard | rest))
    return FALSE


def guard_domain(guard: Condition) -> Condition:
    """All the terms in a guard are defined."""
    if isinstance(guard, ForAll):
        ends = [Defined(end) for end in (guard.lower, guard.upper) if not is_infinite(end)]
        return And((*ends, replace(guard, body=guard_domain(guard.body))))
    if isinstance(guard, Defined):
        return TRUE
    parts: Any = guard.children
    return And(tuple(Defined(p) if isinstance(p, Term) else guard_domain(p) for p in parts))


def _instances(node: Condition, members: list[Indexed | Opaque]) -> Iterator[Condition]:
    if not isinstance(node, ForAll):
        yield node
        return
    for index, part in product(_indices(members), list(conjuncts(node.body))):
        for instance in _instances(substitute(part, {node.var.name: index}), members):
            yield implies(in_range(index, node.lower, node.upper), instance)


def _indices(members: list[Indexed | Opaque]) -> list[Term]:
    found = [i for m in members for i in (m.indices if isinstance(m, Indexed) else m.args)]
    return list(dict.fromkeys(found))[:MAX_RELATED]


def _inside(context: Context, node: Iterated | Integral) -> tuple[Context, Term]:
    """Hypotheses about other binders are left out, or they would be entered without end."""
    plain = tuple(fact for fact in context.facts if not height(fact))
    if len(plain) < len(context.facts):
        context = context.memo("plain", lambda: Context(plain, context.session))
    inner, node = enter(context, node, "ι")
    return inner, node.body


def _body_signs(context: Context, node: Iterated | Integral) -> str | None:
    inner, body = _inside(context, node)
    order: Any = ("=", ">", "<", ">=", "<=", "!=")
    return next((op for op in order if entails(inner, Compare(body, op, ZERO))), None)


def _binder_properties(context: Context, node: Iterated | Integral) -> Iterator[Condition]:
    op: Any = _body_signs(context, node)
    lower, upper = node.lower, node.upper
    weak = {">": ">=", "<": "<=", "!=": None}.get(op, op)
    if isinstance(node, Integral):
        forward = lower < upper if is_finite(node) else ascending(node)
        if weak:
            yield implies(forward, Compare(node, op, ZERO))
        return
    inner, body = _inside(context, node)
    if entails(inner, IsInteger(body)):
        yield IsInteger(node)
    empty = upper < lower if is_finite(node) else FALSE
    yield implies(empty, node.eq(1 if isinstance(node, Product) else 0))
    if isinstance(node, Sum) and weak:
        yield Compare(node, weak, ZERO)
        if node.where == TRUE and lower != Apply("oo") and upper != -Apply("oo"):
            yield empty | Compare(node, op, ZERO)
    elif isinstance(node, Product):
        if weak in (">=", "="):
            yield node >= 0
        if op in (">", "<", "!=") and is_finite(node):
            yield node.ne(0)


def _head(term: Term) -> object:
    return type(term), getattr(term, "op", None), getattr(term, "name", None), len(term.children)


def _call(head: str, args: Iterable[str]) -> str:
    return f"({head} {' '.join(args)})"


def _widened(low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
    """Bounds with few digits, on which z3 is quicker."""
    return Fraction(low * 1024 // 1, 1024), Fraction(high * 1024 // 1 + 1, 1024)


def _rational(value: Any) -> Fraction:
    exact = value if hasattr(value, "numerator_as_long") else value.approx(30)
    return Fraction(exact.numerator_as_long(), exact.denominator_as_long())
