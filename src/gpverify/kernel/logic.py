"""Rules of logic: instances, cuts, equality, connectives, quantifiers, cases and induction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from gpverify.claims.measure_statements import Holds
from gpverify.claims.statements import Goal
from gpverify.kernel.binders import canonical, in_range
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import provable, require
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context, Given, Theorem, rule, sides
from gpverify.library.inequalities import ANGLE_SUMS, DIGAMMA_BOUNDS, GAMMA_BOUNDS
from gpverify.library.integrals_and_sums import FACTS, Fact
from gpverify.syntax.substitution import fresh, substitute
from gpverify.syntax.terms import (
    FALSE,
    And,
    Condition,
    Defined,
    ForAll,
    IsInteger,
    Node,
    Not,
    Or,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import replace_parts

N = TypeVar("N", bound=Node)
_LIBRARY = frozenset([*FACTS.values(), *ANGLE_SUMS.values(), *GAMMA_BOUNDS, *DIGAMMA_BOUNDS])


def expect(found: Node, wanted: Node) -> None:
    if canonical(found) != canonical(wanted):
        raise Rejected(f"a premise has {found} where {wanted} is needed")


def _instance(context: Context, goal: Goal, values: Mapping[str, Term]) -> Condition:
    for value in values.values():
        require(context, Defined(value))
    for hypothesis in goal.hypotheses:
        require(context, substitute(hypothesis, values))
    return substitute(goal.conclusion, values)


@rule("cited fact")
def instance(context: Context, fact: Fact, values: Mapping[str, Term]) -> Condition:
    if fact not in _LIBRARY:
        raise Rejected(f"{fact.name} is not a fact of the library")
    context.note(fact)
    return _instance(context, fact.goal, values)


@rule("lemma")
def lemma(context: Context, name: str, goal: Goal, values: Mapping[str, Term]) -> Condition:
    context.note(Given(name, goal))
    return _instance(context, goal, values)


@rule("instance")
def specialise(context: Context, theorem: Theorem, values: Mapping[str, Term]) -> Condition:
    if isinstance(theorem.conclusion, Holds):
        raise Rejected("a property has no instances: its range would not follow the values")
    context.note(theorem)
    return _instance(context, Goal(theorem.hypotheses, theorem.conclusion), values)


@rule("cut")
def cut(context: Context, premises: Sequence[Theorem], theorem: Theorem) -> Condition:
    """Each premise, and then the theorem, may assume what the premises before it conclude."""
    for premise in premises:
        context = context.assume(context.use(premise))
    return context.use(theorem)


@rule("transitivity")
def transitive(context: Context, *theorems: Theorem) -> Condition:
    links = [sides(context.use(theorem)) for theorem in theorems]
    for (_, end), (start, _) in pairwise(links):
        expect(start, end)
    return links[0][0].eq(links[-1][1])


@rule("conjunction")
def conjoin(context: Context, *theorems: Theorem) -> Condition:
    return And(tuple(context.use(theorem) for theorem in theorems))


@rule("disjunction")
def disjoin(context: Context, either: Or, theorem: Theorem) -> Condition:
    """The theorem proves one part, and may assume that the others are false."""
    for part in either.parts:
        if canonical(part) == canonical(theorem.conclusion):
            context.assume(*[Not(other) for other in either.parts if other != part]).use(theorem)
            return either
    raise Rejected(f"{theorem.conclusion} is no part of {either}")


@rule("contradiction")
def refute(context: Context, condition: Condition, theorem: Theorem) -> Condition:
    """The theorem derives a falsehood from the opposite of the condition."""
    opposite = condition.part if isinstance(condition, Not) else Not(condition)
    expect(context.assume(opposite).use(theorem), FALSE)
    return condition


@rule("impossible case")
def impossible(context: Context, condition: Condition) -> Condition:
    if not entails(context, FALSE):
        raise Rejected("the hypotheses are not contradictory")
    return condition


@rule("cases")
def cases(
    context: Context, conditions: Sequence[Condition], theorems: Sequence[Theorem]
) -> Condition:
    either = Or(tuple(conditions))
    if not (len(conditions) == 2 and conditions[1] == Not(conditions[0])):
        require(context, either)
    for condition, theorem in zip(conditions, theorems, strict=True):
        expect(context.assume(condition).use(theorem), theorems[0].conclusion)
    return theorems[0].conclusion


@rule("generalisation")
def generalise(context: Context, statement: ForAll, theorem: Theorem) -> Condition:
    """A statement for all indices, from its body in the context that `enter` gives."""
    inner, renamed = enter(context, statement)
    expect(inner.use(theorem), renamed.body)
    _require_ends(context, statement)
    return statement


def _require_ends(context: Context, statement: ForAll) -> None:
    require(context, replace(statement, body=And(())))


def counterexample(context: Context, statement: ForAll, goal: Condition) -> Condition:
    """That the statement fails at an index about which nothing else is known."""
    index = fresh(statement.var.name, context.free | statement.free | goal.free)
    body = substitute(statement.body, {statement.var.name: index})
    return in_range(index, statement.lower, statement.upper) & Not(body)


@rule("choice of a counterexample")
def choose(context: Context, statement: ForAll, theorem: Theorem) -> Condition:
    require(context, Not(statement))
    _require_ends(context, statement)
    return context.assume(counterexample(context, statement, theorem.conclusion)).use(theorem)


def induction_goals(
    context: Context, goal: Condition, n: Symbol, start: int
) -> list[tuple[Context, Condition]]:
    """The base and the step. They keep the hypotheses without `n`, and carry along the others."""
    fixed = Context([f for f in context.facts if n.name not in f.free], context.session)
    varying = And(tuple(f for f in context.facts if n.name in f.free))
    following = {n.name: n + 1}
    base = fixed.assume(n.eq(start), IsInteger(n), varying)
    step = fixed.assume(IsInteger(n), n >= start, substitute(varying, following))
    step = step.assume(goal if provable(step, varying) else Or((Not(varying), goal)))
    return [(base, goal), (step, substitute(goal, following))]


@rule("induction")
def induction(
    context: Context, goal: Condition, n: Symbol, start: int, theorems: Sequence[Theorem]
) -> Condition:
    require(context, IsInteger(n) & (n >= start))
    for (inner, wanted), theorem in zip(
        induction_goals(context, goal, n, start), theorems, strict=True
    ):
        expect(inner.use(theorem), wanted)
    return goal


def replaced(node: N, values: Mapping[Term, Term]) -> N:
    """With the canonical terms in `values` replaced, outside the scope of every binder."""
    return replace_parts(
        node,
        lambda part: values.get(canonical(part)) if isinstance(part, Term) else None,
        enters=lambda _: False,
    )


@rule("substitution of equals")
def transport(
    context: Context, goal: Condition, equations: Sequence[Theorem], theorem: Theorem
) -> Condition:
    """The goal, from a theorem that is the goal with the equations applied left to right."""
    values = {canonical(a): b for a, b in (sides(context.use(e)) for e in equations)}
    expect(context.use(theorem), replaced(goal, values))
    return goal
