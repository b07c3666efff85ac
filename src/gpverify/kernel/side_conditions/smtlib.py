"""Conditions as SMT-LIB over the reals, which is much quicker to build than z3's own expressions.

A term that is not a polynomial becomes an unknown. Integrality and definedness become unknown truth
values. So z3 never sees an integer or a division, and its total functions mislead nobody.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from gpverify.kernel.algebra.polynomials import structure
from gpverify.kernel.binders import canonical
from gpverify.kernel.language import admitted
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.syntax.operators import OPERATORS, exp
from gpverify.syntax.terms import (
    EULER,
    ONE,
    TRUE,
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
from gpverify.syntax.variants import unhandled

MAX_DEGREE, MAX_BITS = 16, 4000  # of a power and a number that z3 is shown
_HEADS = {"add": "+ 0.0", "mul": "* 1.0", "neg": "-", "!=": "distinct"}


class Text(NamedTuple):
    source: str
    unknowns: tuple[Node, ...] = ()


YES, NO = Text("true"), Text("false")


def call(head: str, args: Iterable[Text]) -> Text:
    parts = list(args)
    unknowns = dict.fromkeys(node for part in parts for node in part.unknowns)
    return Text(f"({head} {' '.join(part.source for part in parts)})", tuple(unknowns))


def every(parts: Iterable[Text]) -> Text:
    needed = [part for part in parts if part != YES]
    return call("and", needed) if len(needed) > 1 else needed[0] if needed else YES


@lru_cache(maxsize=1 << 14)
def unknown(node: Node) -> Text:
    node = canonical(node)
    return Text("v" + blake2b(structure(node).encode(), digest_size=12).hexdigest(), (node,))


@lru_cache(maxsize=1 << 14)
def value(term: Term) -> Text:
    if (number := literal(term)) is not None:
        if max(abs(number.numerator), number.denominator).bit_length() > MAX_BITS:
            return unknown(Number(number))
        size = f"(/ {abs(number.numerator):d}.0 {number.denominator:d}.0)"
        return Text(size if number >= 0 else f"(- {size})")
    match term := admitted(term):
        case Apply():
            return _polynomial(term) or unknown(term)
        case Indicator(condition):
            return value(Piecewise((ONE, ZERO), (condition, TRUE)))
        case Number() | Symbol() | Indexed() | Opaque() | Piecewise():
            return unknown(term)
        case Sum() | Product() | Integral() | Limit() | Derivative():
            return unknown(term)
        case _:
            return unhandled(term)


def _polynomial(term: Apply) -> Text | None:
    """The call as a polynomial in other terms, if it is one."""
    match term:
        case Apply("add" | "mul" | "neg" as op, args):
            return call(_HEADS[op], map(value, args))
        case Apply("div", (x, y)) if divisor := literal(y):
            return value(x * Number(1 / divisor))
        case Apply("pow", (x, y)) if x == EULER:
            return value(exp(y))
        case Apply("pow", (x, y)) if (k := literal(y)) is not None and k.denominator == 1:
            if abs(k) <= MAX_DEGREE:
                return value(Apply("mul", (ONE, *[x] * int(k))) if k >= 0 else 1 / x**-k)
    return None


@lru_cache(maxsize=1 << 14)
def truth(condition: Condition, guarded: bool = True) -> Text:
    """Without `guarded`, the terms are known to be defined."""
    match condition := admitted(condition):
        case And(parts):
            return every(truth(part, guarded) for part in parts)
        case Or(parts):
            return call("or false", [truth(part, guarded) for part in parts])
        case Not(part):
            return call("not", [truth(part, guarded)])
        case Defined(term):
            return defined(term)
        case Compare(lhs, op, rhs):
            core = call(_HEADS.get(op, op), [value(lhs), value(rhs)])
        case IsInteger(term) if (number := literal(term)) is not None:
            return YES if number.denominator == 1 else NO
        case IsInteger() | ForAll():
            core = unknown(condition)
        case _:
            unhandled(condition)
    return every([core, *map(defined, compared_terms(condition) if guarded else ())])


@lru_cache(maxsize=1 << 14)
def defined(term: Term) -> Text:
    match term:
        case _ if isinstance(term, Symbol) or literal(term) is not None:
            return YES
        case Apply(op, args) if OPERATORS[op].domain(*args) == TRUE:
            return every(map(defined, args))
        case Apply("pow", (x, y)) if (k := literal(y)) and k > 0 and k.denominator == 1:
            return defined(x)
    return unknown(Defined(term))


def where_defined(terms: Iterable[Term], conditions: Iterable[Condition]) -> Text:
    """The conditions, which are about no other terms than these and their parts."""
    return call("=>", [every(map(defined, terms)), truth(And(tuple(conditions)), guarded=False)])


def compared_terms(condition: Condition) -> Iterator[Term]:
    """The terms that a condition compares or tests for integrality, outside any quantifier."""
    parts: Any = () if isinstance(condition, Defined | ForAll) else condition.children
    for part in parts:
        yield from [part] if isinstance(part, Term) else compared_terms(part)
