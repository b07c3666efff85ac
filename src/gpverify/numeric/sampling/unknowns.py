"""The unknowns of a goal, and what is left of a term once some of them have values.

An unknown is a `Symbol`, or an `Indexed` whose indices are numbers.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import prod

from flint import fmpq, fmpq_poly

from gpverify.numeric.decide import Exact
from gpverify.syntax.operators import OPERATORS, sqrt
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import (
    ONE,
    TRUE,
    ZERO,
    Apply,
    Indexed,
    Iterated,
    Number,
    Sum,
    Symbol,
    Term,
    as_term,
)

Unknown = Symbol | Indexed
MAX_DEGREE = 40
MAX_UNROLLED = 64


class UnsolvableError(Exception):
    """The term is beyond these methods."""


@lru_cache(maxsize=1 << 12)
def member(family: str, indices: tuple[int, ...]) -> Indexed:
    return Indexed(family, tuple(as_term(index) for index in indices))


def indices_of(unknown: Indexed) -> tuple[int, ...]:
    return tuple(int(index.value) for index in unknown.indices if isinstance(index, Number))


def unknowns_in(term: Term) -> list[Unknown]:
    """The unknowns of a partly evaluated term, in order of appearance."""
    return list(dict.fromkeys(part for part in term.walk() if isinstance(part, Symbol | Indexed)))


def partially_evaluate(term: Term, values: Mapping[Unknown, Exact]) -> Term:
    """The term with values put in, finite sums written out and rational arithmetic done."""
    return _evaluated(term, values, {})


def _evaluated(
    term: Term, values: Mapping[Unknown, Exact], written_out: dict[tuple[object, ...], Term]
) -> Term:
    """`written_out` keeps each sum, since a mean stands in every term of a sum of squares."""
    match term:
        case Number():
            return term
        case Symbol():
            return _as_term(values.get(term, term))
        case Indexed(family, indices):
            unknown = member(family, tuple([integer_value(index, values) for index in indices]))
            return _as_term(values.get(unknown, unknown))
        case Apply(op, args):
            return _fold(op, tuple([_evaluated(arg, values, written_out) for arg in args]))
        case Iterated(var, body, where, lower, upper) if where == TRUE:
            key = term, *[values.get(Symbol(name)) for name in term.free]
            span = range(integer_value(lower, values), integer_value(upper, values) + 1)
            if key not in written_out and span.stop - span.start <= MAX_UNROLLED:
                scopes = ({**values, var: Fraction(index)} for index in span)
                parts = tuple([_evaluated(body, scope, written_out) for scope in scopes])
                written_out[key] = _fold("add" if isinstance(term, Sum) else "mul", parts)
            if key in written_out:
                return written_out[key]
    raise UnsolvableError


def _as_term(value: Exact) -> Term:
    return value if isinstance(value, Term) else Number(value)


def integer_value(term: Term, values: Mapping[Unknown, Exact]) -> int:
    match partially_evaluate(term, values):
        case Number(value) if value.denominator == 1:
            return int(value)
    raise UnsolvableError


def _fold(op: str, args: tuple[Term, ...]) -> Term:
    if op == "neg" and isinstance(args[0], Apply) and args[0].op == "neg":
        return args[0].args[0]
    numbers = [arg.value for arg in args if isinstance(arg, Number)]
    if len(numbers) < len(args):
        return add_all(arg for arg in args if arg != ZERO) if op == "add" else Apply(op, args)
    folded = _rational_value(op, numbers)
    if folded is not None:
        return folded
    if op == "sqrt" and numbers[0] >= 0:
        return _root(numbers[0], 2)
    if op == "root" and numbers[0] >= 0 and numbers[1] in range(1, MAX_DEGREE + 1):
        return _root(numbers[0], int(numbers[1]))
    return Apply(op, args)


def _root(x: Fraction, degree: int) -> Term:
    """A root of x ≥ 0, as a number if it is rational."""
    if roots := fmpq_poly([-to_fmpq(x), *[0] * (degree - 1), 1]).roots():
        return Number(abs(to_fraction(roots[0][0])))
    return sqrt(x) if degree == 2 else OPERATORS["root"](x, degree)


def _rational_value(op: str, numbers: list[Fraction]) -> Term | None:
    match op, numbers:
        case "add", _:
            return as_term(sum(numbers))
        case "mul", _:
            return as_term(prod(numbers))
        case "neg", [x]:
            return Number(-x)
        case "abs", [x]:
            return Number(abs(x))
        case "div", [x, y] if y:
            return Number(x / y)
        case "pow", [x, y] if y.denominator == 1 and (x or y >= 0) and _bits(x) * abs(y) < 10_000:
            return Number(x ** int(y))
        case ("exp", [0]) | ("log", [1]):
            return ONE if op == "exp" else ZERO
    return None


def _bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length() - 2


def to_fmpq(x: Fraction) -> fmpq:
    return fmpq(x.numerator, x.denominator)


def to_fraction(x: fmpq) -> Fraction:
    return Fraction(int(x.p), int(x.q))
