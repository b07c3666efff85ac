"""What it takes for a term to be defined, and what follows if it is."""

from collections.abc import Iterator, KeysView
from dataclasses import replace
from functools import lru_cache

from gpverify.kernel.binders import is_finite, is_infinite, symbols
from gpverify.kernel.language import admitted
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
    Derivative,
    ForAll,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Iterated,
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
)
from gpverify.syntax.variants import unhandled


def local_domain(term: Term) -> Condition | None:
    """Exactly where a term is defined, in terms of its direct parts. None if that is not known."""
    match term := admitted(term):
        case Apply(op, args):
            return And((*map(Defined, args), OPERATORS[op].domain(*args)))
        case Indexed(_, indices):
            return And((*map(Defined, indices), *map(IsInteger, indices)))
        case Indicator(condition):
            return guard_domain(condition)
        case Piecewise((first, *values), (guard, *guards)):
            rest = Defined(Piecewise(tuple(values), tuple(guards)))
            return And((guard_domain(guard), ~guard | Defined(first), guard | rest))
        case Piecewise():  # with no cases
            return FALSE
        case (
            Number() | Symbol() | Opaque() | Sum() | Product() | Integral() | Limit() | Derivative()
        ):
            return None
        case _:
            return unhandled(term)


def guard_domain(guard: Condition) -> Condition:
    """All the terms in a guard are defined."""
    match guard := admitted(guard):
        case ForAll(_, body, lower, upper):
            ends = [Defined(end) for end in (lower, upper) if not is_infinite(end)]
            return And((*ends, replace(guard, body=guard_domain(body))))
        case Compare(lhs, _, rhs):
            return And((Defined(lhs), Defined(rhs)))
        case IsInteger(term):
            return And((Defined(term),))
        case Defined():
            return TRUE
        case And(parts) | Or(parts):
            return And(tuple(map(guard_domain, parts)))
        case Not(part):
            return And((guard_domain(part),))
        case _:
            return unhandled(guard)


def domain_of(call: Apply) -> Condition:
    """The operator's condition on its arguments, in the words that an author would use."""
    if call.op == "pow" and (power := literal(call.args[1])) is not None:
        base = call.args[0]
        if power.denominator == 1:
            return TRUE if power >= 0 else base.ne(0)
        return base >= 0 if power > 0 else base > 0
    return OPERATORS[call.op].domain(*call.args)


def premises(context: Context) -> KeysView[Condition]:
    """The hypotheses, with each `Defined` replaced by what it says about the term's parts."""
    return context._once(
        "premises", lambda: {c: None for f in context.facts for c in _unpacked(f)}.keys()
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
