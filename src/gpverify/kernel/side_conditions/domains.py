"""What it takes for a term to be defined, and what follows if it is."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from gpverify.kernel.binders import is_finite, is_infinite, symbols
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.kernel.theorem import Context
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.terms import (
    FALSE,
    TRUE,
    And,
    Apply,
    Compare,
    Condition,
    Defined,
    ForAll,
    Indexed,
    Indicator,
    IsInteger,
    Iterated,
    Not,
    Number,
    Or,
    Piecewise,
    Symbol,
    Term,
)


def local_domain(term: Term) -> Condition | None:
    """Exactly where a term is defined, in terms of its direct parts. None if that is not known."""
    match term:
        case Apply(op, args):
            return And((*map(Defined, args), OPERATORS[op].domain(*args)))
        case Indexed(_, indices):
            return And((*map(Defined, indices), *map(IsInteger, indices)))
        case Indicator(condition):
            return guard_domain(condition)
        case Piecewise((first, *values), (guard, *guards)):
            rest = Defined(Piecewise(tuple(values), tuple(guards)))
            return And((guard_domain(guard), ~guard | Defined(first), guard | rest))
        case Piecewise((), ()):
            return FALSE
    return None


def guard_domain(guard: Condition) -> Condition:
    """All the terms in a guard are defined."""
    if isinstance(guard, ForAll):
        ends = [Defined(end) for end in (guard.lower, guard.upper) if not is_infinite(end)]
        return And((*ends, replace(guard, body=guard_domain(guard.body))))
    if not isinstance(guard, Compare | IsInteger | Defined | And | Or | Not):
        raise Rejected(f"no rule says where the guard {guard} has a meaning")
    parts: Any = () if isinstance(guard, Defined) else guard.children
    return And(tuple(Defined(p) if isinstance(p, Term) else guard_domain(p) for p in parts))


def domain_of(call: Apply) -> Condition:
    """The operator's condition on its arguments, in the words that an author would use."""
    if call.op == "pow" and (power := literal(call.args[1])) is not None:
        base = call.args[0]
        if power.denominator == 1:
            return TRUE if power >= 0 else base.ne(0)
        return base >= 0 if power > 0 else base > 0
    return OPERATORS[call.op].domain(*call.args)


def premises(context: Context) -> tuple[Condition, ...]:
    """The hypotheses, with each `Defined` replaced by what it says about the term's parts."""
    return context._once(
        "premises", lambda: tuple(dict.fromkeys(c for f in context.facts for c in _unpacked(f)))
    )


@lru_cache(maxsize=1 << 12)
def _unpacked(fact: Condition) -> tuple[Condition, ...]:
    found = _necessary(fact.term) if isinstance(fact, Defined) else None
    return (fact,) if found is None else tuple(c for c in dict.fromkeys(found) if symbols(c))


def _necessary(term: Term) -> Iterator[Condition]:
    match term:
        case Apply(_, args):
            for arg in args:
                yield from _necessary(arg)
            for condition in conjuncts(domain_of(term)):
                if isinstance(condition, Compare) and condition == condition.lhs.ne(0):
                    yield from _nonzero(condition.lhs)
                else:
                    yield condition
        case Indexed(_, indices):
            yield from map(IsInteger, indices)
        case Iterated(var, body, where, lower, upper) if is_finite(term) and where == TRUE:
            yield from (IsInteger(lower), IsInteger(upper))
            inside = [c for c in _unpacked(Defined(body)) if c != IsInteger(var)]
            yield from (ForAll(var, condition, lower, upper) for condition in inside)
        case _ if not isinstance(term, Symbol | Number):
            yield Defined(term)


def _nonzero(term: Term) -> Iterator[Condition]:
    match term:
        case Apply("mul" | "div" | "neg" | "abs" | "sqrt", args):
            for arg in args:
                yield from _nonzero(arg)
        case Apply("pow", (base, exponent)) if literal(exponent):
            yield from _nonzero(base)
        case _:
            yield term.ne(0)
