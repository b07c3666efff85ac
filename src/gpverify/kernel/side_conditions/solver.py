"""Side conditions: by signs if that is enough, and otherwise by z3."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from typing import Any, TypeAlias, TypeVar

from gpverify.kernel.binders import (
    ascending,
    between,
    enter_range,
    height,
    in_range,
    is_finite,
    open_parts,
    over_new_variable,
    symbols,
)
from gpverify.kernel.errors import Candidate, SymbolValues
from gpverify.kernel.functions.record import implies, same_sign
from gpverify.kernel.functions.sign_sets import SIGNS
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.kernel.language import fits
from gpverify.kernel.side_conditions.domains import local_domain, premises
from gpverify.kernel.side_conditions.enclosures import enclosure
from gpverify.kernel.side_conditions.signs import (
    at_a_glance,
    facts_about,
    is_integer,
    sign,
)
from gpverify.kernel.side_conditions.smtlib import (
    Text,
    call,
    compared_terms,
    defined,
    every,
    truth,
    unknown,
    where_defined,
)
from gpverify.kernel.theorem import Context
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    FALSE,
    TRUE,
    ZERO,
    And,
    Apply,
    Binder,
    Compare,
    Comparison,
    Condition,
    Defined,
    ForAll,
    Indexed,
    Integral,
    IsInteger,
    Iterated,
    Node,
    Not,
    Opaque,
    Or,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
    as_term,
)

B = TypeVar("B", bound=Binder)
Member: TypeAlias = Indexed | Opaque
RESOURCES = {False: 30_000, True: 300_000}  # z3's count of operations, by `sharp`
MAX_RELATED = 6  # calls of one function that are compared with each other
LONG = 40  # parts of an equation that is left to algebra


def holds(context: Context, condition: Condition, sharp: bool = False) -> bool:
    """`entails`, recorded as a side condition of the running rule."""
    found = entails(context, condition, sharp)
    if found and symbols(condition):
        context.note(condition)
    return found


def entails(context: Context, condition: Condition, sharp: bool = False) -> bool:
    """Whether the condition follows wherever the terms that it compares are defined.

    `sharp` adds the nonlinear bounds on exp, log and powers.
    """
    if at_a_glance(context, condition):
        return True
    hopeless = context.session.adviser.is_hopeless(context, condition)
    return not hopeless and _solve(context, condition, sharp) is None


def enter(context: Context, node: B, name: str | None = None) -> tuple[Context, B]:
    """The context inside a binder, and the binder over a variable that is new to the context."""
    if isinstance(node, Iterated | ForAll):
        return enter_range(context, node, name)
    node = over_new_variable(context, node, name)
    if not isinstance(node, Integral):
        return context, node
    var, lower, upper = node.var, node.lower, node.upper
    forward, backward = between(var, lower, upper), between(var, upper, lower)
    if entails(context, ascending(node)):
        return context.assume(forward), node
    return context.assume(forward | backward if is_finite(node) else backward), node


def countermodel(context: Context, condition: Condition) -> tuple[Candidate]:
    """A point at which the solver thinks that the condition fails, if it has one."""
    return (lambda: (_solve(context, condition, False) or dict)(),)


def _solve(context: Context, condition: Condition, sharp: bool) -> Candidate | None:
    """None if the condition follows, by z3. Otherwise a model, which may be empty."""
    reached = None if condition == FALSE else symbols(condition)
    context = context._once(("relevant", reached), partial(_relevant, context, reached))

    def compute() -> Candidate | None:
        lines = [*map(defined, compared_terms(condition)), *_as_text(context, [Not(condition)])]
        for fact in context.facts:
            long = isinstance(fact, Compare) and fact.op == "=" and len(open_parts(fact)) > LONG
            lines += map(defined, compared_terms(fact)) if long and not sharp else [truth(fact)]
            lines += _gaps(context, fact)
        return _check(context, _with_axioms(context, lines, sharp), sharp)

    return context._once(("solve", condition, sharp), compute)


def _relevant(context: Context, reached: frozenset[str] | None) -> Context:
    """The premises that the adviser picks for a condition with these symbols."""
    known = {fact: fact for fact in premises(context)}
    advised = context.session.adviser.relevant(context, reached)
    return shared_context(
        context, known if advised is None else [known[f] for f in advised if f in known]
    )


def shared_context(context: Context, facts: Iterable[Condition]) -> Context:
    """One context for all who ask under the same hypotheses."""
    key = tuple(facts)
    return context.session._shared.setdefault(key, Context(key, context.session))  # type: ignore[no-any-return]


def _gaps(context: Context, condition: Condition) -> list[Text]:
    """Bring in the integrality of what is compared, so that `n > 0` gives `n ≥ 1`."""

    def compute() -> list[Text]:
        whole = context._once("whole", lambda: _tested_for_integrality(And(context.facts)))
        compared = [part for part in open_parts(condition) if isinstance(part, Compare)]
        gaps = [c.lhs if c.rhs == ZERO else c.lhs - c.rhs for c in compared if symbols(c) <= whole]
        return [Text("true", truth(IsInteger(gap)).unknowns) for gap in gaps]

    return context._once(("gaps", condition), compute)


@lru_cache(maxsize=1 << 12)
def _tested_for_integrality(node: Node) -> frozenset[str]:
    own = symbols(node) if isinstance(node, IsInteger) else frozenset()
    return own.union(*map(_tested_for_integrality, node.children))


def _with_axioms(context: Context, lines: list[Text], sharp: bool) -> Text:
    """Describe each unknown. Then apply quantified statements at the indices in use."""
    seen: dict[Node, None] = {}
    alike: dict[object, list[Term]] = {}
    rounds = 2  # an instance may bring in members of another family
    for position, line in enumerate(lines):
        for node in line.unknowns:
            if node not in seen:
                seen[node] = None
                context.spend(1)
                describe = partial(_describe, context, node, sharp)
                lines.append(context._once(("axioms", node, sharp), describe))
                if isinstance(node, Apply | Member | Sum) and getattr(node, "op", "") != "div":
                    others = alike.setdefault(_head(node), [])
                    lines += [_relate(context, node, o, sharp) for o in others[:MAX_RELATED]]
                    others.append(node)
        if position == len(lines) - 1 and rounds:
            rounds -= 1
            lines += [text for text in _instances(context, list(seen)) if text not in lines]
    return Text(" ".join(line.source for line in lines), tuple(seen))


def _head(term: Term) -> object:
    return type(term), getattr(term, "op", None), getattr(term, "name", None), len(term.children)


def _describe(context: Context, node: Node, sharp: bool) -> Text:
    """What the solver is told about one of its unknowns."""
    match node:
        case Symbol() | ForAll():
            return Text("true")
        case Defined(Apply(op, args)) if at_a_glance(context, OPERATORS[op].domain(*args)):
            return call("=", [unknown(node), every(map(defined, args))])
        case Defined(term):
            if (domain := local_domain(term)) is None:
                return Text("true")
            return call("=", [unknown(node), truth(domain, guarded=False)])
        case IsInteger(term):
            return _integrality(term, is_integer(context, term))
    assert isinstance(node, Term)
    signs = sign(context, node)
    known: list[Condition] = [Compare(node, op, ZERO) for op in SIGNS if SIGNS[op] == signs]
    if isinstance(node, Iterated | Integral):
        known += _binder_axioms(context, node)
    return every([where_defined([node], known), _axioms(node, sharp)])


@lru_cache(maxsize=1 << 12)
def _integrality(term: Term, known: bool) -> Text:
    whole, small = IsInteger(term), Or((term.eq(-1), term.eq(0), term.eq(1)))
    found = [
        implies(whole, Or((term <= -2, small, term >= 2))),
        whole if known else implies(small, whole),
    ]
    if not known and isinstance(term, Apply) and FUNCTIONS[term.op].integer == "on integers":
        found.append(implies(And(tuple(map(IsInteger, term.args))), whole))
    if isinstance(term, Apply) and term.op in ("add", "neg") and not known:
        for k, arg in enumerate(term.args):
            others = And(tuple(map(IsInteger, term.args[:k] + term.args[k + 1 :])))
            found.append(implies(whole & others, IsInteger(arg)))
    return where_defined([term], found)


@lru_cache(maxsize=1 << 12)
def _axioms(term: Term, sharp: bool) -> Text:
    found: list[Condition] = []
    match term:
        case Apply(op, args):
            found += FUNCTIONS[op].axioms(term, *args)
            found += FUNCTIONS[op].sharp_axioms(term, *args) if sharp else []
            if not symbols(term) and (bounds := enclosure(term, 160 if sharp else 10)):
                found += [term >= bounds[0], term <= bounds[1]]
        case Piecewise(values, guards):
            for k, (value, guard) in enumerate(zip(values, guards, strict=True)):
                found.append(implies(Not(Or(guards[:k])) & guard, term.eq(value)))
    return where_defined([term], found)


def _pair_axioms(u: Term, v: Term, sharp: bool) -> Iterator[Condition]:
    """What relates two calls of one function, or two members of one family."""
    pairs = zip(u.children, v.children, strict=True)
    yield implies(And(tuple(as_term(x).eq(as_term(y)) for x, y in pairs)), u.eq(v))
    if isinstance(u, Apply) and isinstance(v, Apply):
        if FUNCTIONS[u.op].increasing:
            yield same_sign(u - v, u.args[0] - v.args[0])
        if sharp:
            yield from FUNCTIONS[u.op].sharp_pair_axioms(u, v)


def _relate(context: Context, u: Term, v: Term, sharp: bool) -> Text:
    def conditions() -> Iterator[Condition]:
        if not (isinstance(u, Sum) and isinstance(v, Sum)):
            yield from _pair_axioms(u, v, sharp)
        elif replace(u, body=v.body) == v:
            op = _body_sign(context, replace(u, body=u.body - v.body))
            yield from [Compare(u, op, v) | u.eq(v)] if op and op != "!=" else []

    return context._once(("pair", u, v, sharp), lambda: where_defined([u, v], conditions()))


def _instances(context: Context, unknowns: list[Node]) -> Iterator[Text]:
    """Each quantified statement and sum, applied at the indices that the adviser picks."""
    for node in unknowns:
        if isinstance(node, ForAll | Sum):
            advised = context.session.adviser.indices(node, tuple(unknowns))
            if indices := list(filter(fits(Term), advised)):
                apply = partial(_as_text, context, _applied(context, node, indices))
                yield from context._once(("instances", node, *indices), apply)


def _as_text(context: Context, conditions: Iterable[Condition]) -> list[Text]:
    return [text for c in conditions for text in (truth(c), *_gaps(context, c))]


def _applied(context: Context, node: ForAll | Sum, indices: list[Term]) -> Iterator[Condition]:
    """A quantified statement at each index, or that no summand exceeds a sum of terms ≥ 0."""

    def opened(part: Condition) -> Iterator[Condition]:
        if not isinstance(part, ForAll):
            yield part
            return
        for index, body in product(indices, list(conjuncts(part.body))):
            for instance in opened(substitute(body, {part.var.name: index})):
                yield implies(in_range(index, part.lower, part.upper), instance)

    if isinstance(node, ForAll):
        yield from (implies(node, instance) for instance in opened(node))
    elif indices and _body_sign(context, node) in (">", ">="):
        bound = ForAll(node.var, implies(node.where, node >= node.body), node.lower, node.upper)
        yield from (implies(Defined(node), instance) for instance in opened(bound))


def _body_sign(context: Context, node: Iterated | Integral) -> Comparison | None:
    """How a binder's body compares with 0, without the hypotheses about other binders.

    Those would be entered without end.
    """
    inner, node = enter(
        shared_context(context, [f for f in premises(context) if not height(f)]), node, "ι"
    )
    body = node.body
    if entails(inner, body >= 0):
        return "=" if entails(inner, body.eq(0)) else ">" if entails(inner, body > 0) else ">="
    if entails(inner, body <= 0):
        return "<" if entails(inner, body < 0) else "<="
    return "!=" if entails(inner, body.ne(0)) else None


def _binder_axioms(context: Context, node: Iterated | Integral) -> Iterator[Condition]:
    op = _body_sign(context, node)
    signed = op not in (None, "!=")
    if isinstance(node, Integral):
        forward = node.lower < node.upper if is_finite(node) else ascending(node)
        yield from [implies(forward, Compare(node, op, ZERO))] if op and signed else []
        return
    if is_integer(context, node):
        yield IsInteger(node)
    empty = node.upper < node.lower if is_finite(node) else Not(ascending(node))
    yield implies(empty, node.eq(int(isinstance(node, Product))))
    if isinstance(node, Sum) and op and signed:
        yield Compare(node, op, ZERO) | (node.eq(0) & (empty if node.where == TRUE else TRUE))
    if isinstance(node, Sum) and is_finite(node) and node.where == TRUE:
        yield from (empty | bound for bound in _bounds_by_count(context, node))
    if isinstance(node, Product) and op in ("=", ">", ">="):
        yield node >= 0
    if isinstance(node, Product) and op in (">", "<", "!=") and is_finite(node):
        yield node.ne(0)


def _bounds_by_count(context: Context, node: Sum) -> Iterator[Condition]:
    """Σ y[i] ≥ n·c over n members, if each y[i] ≥ c; and likewise for the other signs."""
    inner, node = enter(context, node, "ι")
    for fact in facts_about(inner, node.body) if isinstance(node.body, Indexed) else ():
        match fact:
            case Compare(member, op, bound) if member == node.body and op != "!=" and bound != ZERO:
                if node.var.name not in bound.free and not height(bound):
                    yield Compare(node, op, (node.upper - node.lower + 1) * bound)


def _check(context: Context, problem: Text, sharp: bool) -> Candidate | None:
    import z3

    shared = context.session._shared
    if "z3" not in shared:  # one for each proof, so that none depends on those before it
        shared["z3"] = z3.Then(
            "simplify", "propagate-values", "tseitin-cnf", "nlsat", ctx=z3.Context()
        )
    solver = shared["z3"].solver()
    solver.set("rlimit", RESOURCES[sharp])
    names = {unknown(node).source: node for node in problem.unknowns}
    sorts = [(name, "Real" if isinstance(node, Term) else "Bool") for name, node in names.items()]
    declarations = "".join(f"(declare-const {name} {sort})" for name, sort in sorts)
    solver.from_string(f"{declarations}(assert (and {problem.source}))")
    result = solver.check()
    context.spend(100 + len(problem.source) // 25 + RESOURCES[sharp] // 15 * (result == z3.unknown))
    if result != z3.sat:
        return None if result == z3.unsat else dict
    shared["model", problem.source] = solver.model()
    return lambda: _point(shared["model", problem.source], names)


def _point(model: Any, names: dict[str, Node]) -> SymbolValues:
    found = [(names.get(declared.name()), declared) for declared in model.decls()]
    return {n.name: _rational(model[declared]) for n, declared in found if isinstance(n, Symbol)}


def _rational(value: Any) -> Fraction:
    exact = value if hasattr(value, "numerator_as_long") else value.approx(30)
    return Fraction(exact.numerator_as_long(), exact.denominator_as_long())
