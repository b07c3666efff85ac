"""The unknowns of a goal, and what is left of a term once some of them have values.

An unknown is a `Symbol`, or an `Indexed` whose indices are numbers.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import prod

from flint import fmpq, fmpq_poly

from gpverify.numeric.arithmetic.reals import NIL, UNIT, to_fmpq, to_fraction
from gpverify.numeric.decide import Exact
from gpverify.syntax.operators import OPERATORS, sqrt
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import (
    TRUE,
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
Key = tuple[str, tuple[int, ...]]  # a name, and the indices of a member
_Partial = fmpq | Term  # a rational is no term until it has to be, which is far quicker
_UNKNOWN = Symbol, Indexed
MAX_DEGREE = 40
MAX_UNROLLED = 64


class UnsolvableError(Exception):
    """The term is beyond these methods."""


@lru_cache(maxsize=1 << 12)
def member(family: str, indices: tuple[int, ...]) -> Indexed:
    return Indexed(family, tuple(as_term(index) for index in indices))


def label_of(key: Key) -> str:
    return str(member(*key)) if key[1] else key[0]


def indices_of(unknown: Indexed) -> tuple[int, ...]:
    return tuple(int(index.value) for index in unknown.indices if isinstance(index, Number))


def unknowns_in(term: Term) -> list[Unknown]:
    """The unknowns of a partly evaluated term, in order of appearance."""
    found: dict[Unknown, None] = {}
    pending = [term]
    while pending:
        if isinstance(part := pending.pop(), Apply):
            pending += part.args[::-1]
        elif isinstance(part, _UNKNOWN):
            found[part] = None
    return list(found)


def partially_evaluate(term: Term, values: Mapping[Unknown, Exact]) -> Term:
    """The term with values put in, finite sums written out and rational arithmetic done."""
    return _as_term(_evaluated(term, values, {}, {}))


def integer_value(term: Term, values: Mapping[Unknown, Exact]) -> int:
    return _whole(_evaluated(term, values, {}, {}))


def _evaluated(
    term: Term,
    values: Mapping[Unknown, Exact],
    indices: Mapping[str, int],
    written_out: dict[tuple[object, ...], _Partial],
) -> _Partial:
    """`written_out` keeps each sum, since a mean stands in every term of a sum of squares."""
    if type(term) is Apply:
        return _fold(term.op, [_evaluated(arg, values, indices, written_out) for arg in term.args])
    if type(term) is Number:
        return to_fmpq(term.value)
    if isinstance(term, Symbol):
        index = indices.get(term.name)
        return _partial(values.get(term, term)) if index is None else fmpq(index)
    if type(term) is Indexed:
        at = [_whole(_evaluated(i, values, indices, written_out)) for i in term.indices]
        unknown = member(term.name, tuple(at))
        return _partial(values.get(unknown, unknown))
    if not (isinstance(term, Iterated) and term.where == TRUE):
        raise UnsolvableError
    if (key := (term, *map(indices.get, term.free))) not in written_out:
        first, last = (
            _whole(_evaluated(x, values, indices, written_out)) for x in (term.lower, term.upper)
        )
        if last - first >= MAX_UNROLLED:
            raise UnsolvableError
        scopes = ({**indices, term.var.name: index} for index in range(first, last + 1))
        parts = [_evaluated(term.body, values, scope, written_out) for scope in scopes]
        written_out[key] = _fold("add" if isinstance(term, Sum) else "mul", parts)
    return written_out[key]


def _partial(value: Exact) -> _Partial:
    if isinstance(value, Term):
        return to_fmpq(value.value) if type(value) is Number else value
    return to_fmpq(value)


def _as_term(value: _Partial) -> Term:
    return Number(to_fraction(value)) if isinstance(value, fmpq) else value


def _whole(value: _Partial) -> int:
    if isinstance(value, fmpq) and value.q == 1:
        return int(value.p)
    raise UnsolvableError


def _fold(op: str, args: list[_Partial]) -> _Partial:
    numbers = [arg for arg in args if type(arg) is fmpq]
    if len(numbers) == len(args):
        if (folded := _rational_value(op, numbers)) is not None:
            return folded
        if op == "sqrt" and numbers[0] >= 0:
            return _partial(_root(to_fraction(numbers[0]), 2))
        if op == "root" and numbers[0] >= 0 and numbers[1] in range(1, MAX_DEGREE + 1):
            return _partial(_root(to_fraction(numbers[0]), _whole(numbers[1])))
    elif op == "neg" and isinstance(args[0], Apply) and args[0].op == "neg":
        return _partial(args[0].args[0])
    elif op == "add":
        return add_all(_as_term(arg) for arg in args if type(arg) is not fmpq or arg)
    return Apply(op, tuple(map(_as_term, args)))


def _root(x: Fraction, degree: int) -> Term:
    """A root of x ≥ 0, as a number if it is rational."""
    if roots := fmpq_poly([-to_fmpq(x), *[0] * (degree - 1), 1]).roots():
        return Number(abs(to_fraction(roots[0][0])))
    return sqrt(x) if degree == 2 else OPERATORS["root"](x, degree)


def _rational_value(op: str, numbers: list[fmpq]) -> fmpq | None:
    match op, numbers:
        case "add", _:
            return sum(numbers, NIL)
        case "mul", _:
            return prod(numbers, start=UNIT)
        case "neg", [x]:
            return -x
        case "abs", [x]:
            return abs(x)
        case "div", [x, y] if y:
            return x / y
        case "pow", [x, y] if y.q == 1 and (x or y >= 0) and _bits(x) * abs(y) < 10_000:
            return x ** int(y.p) if abs(y) < 10_000 else x ** (2 + int(y.p) % 2)
        case "exp", [x] if not x:
            return UNIT
        case "log", [x] if x == 1:
            return NIL
    return None


def _bits(x: fmpq) -> int:
    """About those of a rational, and none for 0 and ±1."""
    return max(0, int(x.p.bit_length() + x.q.bit_length()) - 2)
