"""Where to split a goal into cases."""

from collections.abc import Iterator

from gpverify.kernel.algebra.rules import residue
from gpverify.kernel.binders import height, is_finite, open_parts
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.side_conditions.domains import guard_domain
from gpverify.kernel.side_conditions.solver import entails
from gpverify.kernel.theorem import Context
from gpverify.syntax.terms import (
    ONE,
    Apply,
    Compare,
    Condition,
    Indicator,
    IsInteger,
    Iterated,
    Node,
    Not,
    Or,
    Piecewise,
    Symbol,
    Term,
    as_term,
)

MAX_VALUES = 4  # of an integer that is taken value by value


def split(context: Context, goal: Compare) -> tuple[Condition, ...] | None:
    """Exhaustive cases that bear on what algebra leaves of the goal."""
    left = residue(context, goal.lhs - goal.rhs, evaluate=True).term
    for fact in context.facts:
        relevant = isinstance(fact, Or) and not fact.free.isdisjoint(left.free)
        if isinstance(fact, Or) and relevant and not any(context.has_fact(p) for p in fact.parts):
            return fact.parts
    if values := _guarded_values(context, left):
        return values
    questions = [question for part in open_parts(left) for question in _questions(context, part)]
    for question in dict.fromkeys(questions):
        settled = entails(context, question) or entails(context, Not(question))
        if not settled and provable(context, guard_domain(question)):
            return question, Not(question)
    return None


def _guarded_values(context: Context, term: Term) -> tuple[Condition, ...]:
    """Each value of an integer in a guard, if it has only a few, as a sum of two indicators has."""
    guarded = [part for part in open_parts(term) if isinstance(part, Indicator | Piecewise)]
    for name in sorted({name for part in guarded for name in part.free}):
        if context.has_fact(IsInteger(Symbol(name))):
            values = [x for x in _values(context, Symbol(name)) if not entails(context, Not(x))]
            if len(values) > 1:
                return tuple(values)
    return ()


def _questions(context: Context, part: Node) -> Iterator[Condition]:
    match part:
        case Indicator(guard) | Piecewise(_, (guard, *_)):
            yield guard
        case Apply("abs" | "root", (x, *_)):
            yield x >= 0
        case Apply("sign", (x,)):
            yield x.eq(0)
        case Apply("pow", (base, exponent)) if exponent.free:
            if entails(context, base >= 0):
                yield base.eq(0)
            elif not entails(context, IsInteger(exponent)):
                yield base > 0
        case Apply("rgamma", (x,)) if entails(context, IsInteger(x)):
            yield x > 0
        case Apply("binomial", (n, _)):
            yield n > -1
        case Iterated() if is_finite(part):
            settled = part.lower == ONE and part.upper.free.isdisjoint(part.body.free)
            if not (
                settled and isinstance(part.upper, Symbol) and entails(context, part.upper >= 0)
            ):
                yield part.lower <= part.upper
            if any(map(height, context.facts)) and entails(context, part >= 0):
                yield part.eq(0)
        case Term() if context.has_fact(IsInteger(part)) or not isinstance(part, Symbol | Apply):
            yield from _values(context, part)


def _values(context: Context, term: Term) -> Iterator[Condition]:
    if entails(context, IsInteger(term) & (term >= -1) & (term < MAX_VALUES)):
        yield from (term.eq(as_term(value)) for value in range(-1, MAX_VALUES))
