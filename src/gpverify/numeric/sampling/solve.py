"""Solving for one unknown, given the others. Results only suggest points, which are then checked.

An unknown is a `Symbol`, or an `Indexed` whose indices are numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any

from flint import fmpq, fmpq_poly

from gpverify.numeric.evaluation.decide import Exact
from gpverify.syntax.operators import OPERATORS, exp, log, sqrt
from gpverify.syntax.rewriting import add_all, multiply_all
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
    """The unknowns of a grounded term, in order of appearance."""
    return list(dict.fromkeys(part for part in term.walk() if isinstance(part, Symbol | Indexed)))


def ground(term: Term, values: Mapping[Unknown, Exact]) -> Term:
    """The term with values put in, finite sums written out and rational arithmetic done."""
    match term:
        case Number():
            return term
        case Symbol():
            return as_term(values.get(term, term))
        case Indexed(family, indices):
            unknown = member(family, tuple(ground_integer(index, values) for index in indices))
            return as_term(values.get(unknown, unknown))
        case Apply(op, args):
            return _fold(op, tuple(ground(arg, values) for arg in args))
        case Iterated(var, body, where, lower, upper) if where == TRUE:
            span = range(ground_integer(lower, values), ground_integer(upper, values) + 1)
            if span.stop - span.start <= MAX_UNROLLED:
                parts = tuple(ground(body, {**values, var: Fraction(index)}) for index in span)
                return _fold("add" if isinstance(term, Sum) else "mul", parts)
    raise UnsolvableError


def ground_integer(term: Term, values: Mapping[Unknown, Exact]) -> int:
    match ground(term, values):
        case Number(value) if value.denominator == 1:
            return int(value)
    raise UnsolvableError


def _fold(op: str, args: tuple[Term, ...]) -> Term:
    if op == "neg" and isinstance(args[0], Apply) and args[0].op == "neg":
        return args[0].args[0]
    numbers = [arg.value for arg in args if isinstance(arg, Number)]
    if len(numbers) < len(args):
        return add_all(arg for arg in args if arg != ZERO) if op == "add" else Apply(op, args)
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
        case "sqrt", [x] if x >= 0:
            return _fold("root", (args[0], as_term(2)))
        case "root", [x, y] if x >= 0 and y.denominator == 1 and 0 < y <= MAX_DEGREE:
            rational = [r for r, _ in fmpq_poly([-_fmpq(x), *[0] * int(y - 1), 1]).roots()]
            if rational:
                return Number(abs(_fraction(rational[0])))
            return sqrt(args[0]) if y == 2 else Apply(op, args)
    return Apply(op, args)


def _bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length() - 2


def _fmpq(x: Fraction) -> Any:
    return fmpq(x.numerator, x.denominator)


def _fraction(x: Any) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def linear_form(term: Term) -> dict[Term, Fraction]:
    """The coefficient of each unknown of a grounded term, and under `ONE` the constant."""
    match term:
        case Number(value):
            return {ONE: value}
        case Symbol() | Indexed():
            return {term: Fraction(1)}
        case Apply("add", args):
            total: dict[Term, Fraction] = {}
            for arg in args:
                for unknown, coefficient in linear_form(arg).items():
                    total[unknown] = total.get(unknown, 0) + coefficient
            return total
        case Apply("neg", (rest,)):
            factor = Fraction(-1)
        case Apply("div", (rest, Number(value))) if value:
            factor = 1 / value
        case Apply("mul", args) if sum(not isinstance(arg, Number) for arg in args) == 1:
            rest = next(arg for arg in args if not isinstance(arg, Number))
            factor = Fraction(prod(arg.value for arg in args if isinstance(arg, Number)))
        case _:
            raise UnsolvableError
    return {unknown: factor * coefficient for unknown, coefficient in linear_form(rest).items()}


def _ratio(term: Term) -> tuple[Any, Any]:
    """Numerator and denominator of a rational function of one unknown."""
    top, bottom = fmpq_poly([1]), fmpq_poly([1])
    match term:
        case Number(value):
            top *= _fmpq(value)
        case Symbol() | Indexed():
            top = fmpq_poly([0, 1])
        case Apply("add", args):
            top *= 0
            for p, q in map(_ratio, args):
                common = bottom.gcd(q) or 1
                top, bottom = (top * q + p * bottom) // common, bottom * q // common
        case Apply("mul", args):
            for p, q in map(_ratio, args):
                top, bottom = top * p, bottom * q
        case Apply("neg", (arg,)):
            top, bottom = _ratio(arg)
            top = -top
        case Apply("div", (numerator, denominator)):
            (p, q), (r, s) = _ratio(numerator), _ratio(denominator)
            top, bottom = p * s, q * r
        case Apply("pow", (base, Number(n))) if n.denominator == 1 and abs(n) <= MAX_DEGREE:
            top, bottom = (part ** abs(int(n)) for part in _ratio(base)[:: 1 if n >= 0 else -1])
        case _:
            raise UnsolvableError
    if max(top.degree(), bottom.degree()) > MAX_DEGREE:
        raise UnsolvableError
    return top, bottom


def _polynomial_roots(polynomial: Any) -> list[Term]:
    found: list[Term] = []
    for factor, _ in polynomial.factor()[1] if polynomial.degree() > 0 else ():
        *lower, lead = map(_fraction, factor.coeffs())
        monic = [coefficient / lead for coefficient in lower]
        if len(monic) == 1:
            found.append(Number(-monic[0]))
        elif len(monic) == 2:
            centre = -monic[1] / 2
            if (square := centre**2 - monic[0]) > 0:
                gaps = sqrt(square), -sqrt(square)
                found += [centre + gap if centre else gap for gap in gaps]
        elif not any(monic[1:]):
            found += _even_or_odd_roots(Number(-monic[0]), as_term(len(monic)))
        else:
            raise UnsolvableError
    return found


def _even_or_odd_roots(value: Term, degree: Term) -> list[Term]:
    root = OPERATORS["root"](value, degree)
    even = isinstance(degree, Number) and degree.value % 2 == 0
    return [root, -root] if even else [root]


# For each operator: what its argument must be for it to have a given value.
_INVERSES: dict[str, Callable[[Term], list[Term]]] = {
    "neg": lambda y: [-y],
    "abs": lambda y: [y, -y],
    "sqrt": lambda y: [y**2],
    "exp": lambda y: [log(y)],
    "log": lambda y: [exp(y)],
    "tanh": lambda y: [OPERATORS["atanh"](y)],
    "atan": lambda y: [OPERATORS["tan"](y)],
    "erf": lambda y: [OPERATORS["erfinv"](y)],
}


@lru_cache(maxsize=1 << 12)
def solve(term: Term, target: Term = ZERO) -> tuple[Exact, ...]:
    """Values that include all at which a grounded term of one unknown equals `target`.

    Some may be spurious or undefined.
    """
    found = (ground(root, {}) for root in _isolate(term, target))
    return tuple(dict.fromkeys(r.value if isinstance(r, Number) else r for r in found))


def _isolate(term: Term, target: Term) -> list[Term]:
    if isinstance(term, Symbol | Indexed):
        return [target]
    if not isinstance(term, Apply) or not unknowns_in(term):
        return []
    target = ground(target, {})
    if target == ZERO and term.op in ("mul", "div"):
        factors = term.args if term.op == "mul" else term.args[:1]
        return [root for factor in factors for root in _isolate(factor, ZERO)]
    try:
        return _polynomial_roots(_ratio(term - target)[0])
    except UnsolvableError:
        pass
    open_args = [arg for arg in term.args if unknowns_in(arg)]
    if len(open_args) > 1:
        raise UnsolvableError
    inner = open_args[0]
    others = [arg for arg in term.args if arg is not inner]
    first = inner is term.args[0]
    match term.op:
        case "add":
            targets = [target - add_all(others)]
        case "mul":
            targets = [target / multiply_all(others)]
        case "div":
            targets = [target * others[0] if first else others[0] / target]
        case "pow" if first:
            exponent = others[0]
            negative = isinstance(exponent, Number) and exponent.value < 0
            value, degree = (1 / target, -exponent) if negative else (target, exponent)
            targets = [ZERO] if target == ZERO else _even_or_odd_roots(value, ground(degree, {}))
        case "pow":
            targets = [] if target == ZERO else [log(target) / log(others[0])]
        case op if op in _INVERSES:
            targets = _INVERSES[op](target)
        case _:
            raise UnsolvableError
    return [root for each in targets for root in _isolate(inner, each)]


def breaks(term: Term) -> list[Term]:
    """Terms that are 0 where this operator's value may jump, bend or stop being defined."""
    match term:
        case Apply("div", (_, denominator)):
            return [denominator]
        case Apply("pow", (_, Number(n))) if n > 0 and n.denominator == 1:
            return []
        case Apply("pow", (base, exponent)):
            return [base, exponent] if base == ZERO else [base]
        case Apply("log" | "sqrt" | "root" | "abs" | "sign", (x, *_)):
            return [x]
        case Apply("logb", (x, base)):
            return [x, base, base - 1]
        case Apply("asin" | "acos" | "atanh" | "erfinv", (x,)):
            return [x - 1, x + 1]
        case Apply("min" | "max", (first, *rest)):
            return [first - other for other in rest]
    return []
