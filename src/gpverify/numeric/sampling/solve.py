"""Solving a term for its one unknown. Results only suggest points, which are then checked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from flint import fmpq_poly

from gpverify.numeric.arithmetic.equations import Solver
from gpverify.numeric.arithmetic.functions import FUNCTIONS
from gpverify.numeric.arithmetic.reals import to_fmpq, to_fraction
from gpverify.numeric.decide import Exact
from gpverify.numeric.sampling.unknowns import (
    MAX_DEGREE,
    UnsolvableError,
    partially_evaluate,
    unknowns_in,
)
from gpverify.syntax.operators import OPERATORS, log, sqrt
from gpverify.syntax.queries import signed_summands
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import (
    ONE,
    ZERO,
    Apply,
    Indexed,
    Number,
    Symbol,
    Term,
    as_term,
)

_MINUS_ONE = Number(Fraction(-1))


def linear_form(term: Term) -> dict[Term, Fraction]:
    """The coefficient of each unknown of a partly evaluated term, and under `ONE` the constant."""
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


def _ratio(term: Term) -> tuple[fmpq_poly, fmpq_poly]:
    """Numerator and denominator of a rational function of one unknown."""
    top, bottom = fmpq_poly([1]), fmpq_poly([1])
    match term:
        case Number(value):
            top *= to_fmpq(value)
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


class _Line(NamedTuple):
    slope: Term
    height: Term

    def plus(self, other: _Line) -> _Line:
        return _Line(*[partially_evaluate(a + b, {}) for a, b in zip(self, other, strict=True)])

    def times(self, other: _Line) -> _Line:
        line, flat = (self, other) if other.slope == ZERO else (other, self)
        if flat.slope != ZERO:
            raise UnsolvableError
        return _Line(*[_product(x, flat.height) for x in line])


def _product(*factors: Term) -> Term:
    """With no factor 1 or -1, since a witness may show it."""
    if ZERO in factors:
        return ZERO
    rest = multiply_all(x for x in factors if x not in (ONE, _MINUS_ONE))
    return partially_evaluate(-rest if factors.count(_MINUS_ONE) % 2 else rest, {})


def _negated(term: Term) -> Term:
    parts = (x if is_subtracted else -x for x, is_subtracted in signed_summands(term))
    return partially_evaluate(add_all(parts), {})


def _lines(term: Term) -> tuple[_Line, _Line]:
    """Numerator and denominator of a term of one unknown, if neither has a higher degree."""
    top = bottom = _Line(ZERO, ONE)
    match term:
        case _ if not unknowns_in(term):
            top = _Line(ZERO, term)
        case Symbol() | Indexed():
            top = _Line(ONE, ZERO)
        case Apply("add", args):
            top = _Line(ZERO, ZERO)
            for p, q in map(_lines, args):
                is_common = q == bottom
                top = top.plus(p) if is_common else top.times(q).plus(p.times(bottom))
                bottom = bottom if is_common else bottom.times(q)
        case Apply("mul" | "neg" as op, args):
            for p, q in map(_lines, (*args, _MINUS_ONE) if op == "neg" else args):
                top, bottom = top.times(p), bottom.times(q)
        case Apply("div", (numerator, denominator)):
            (p, q), (r, s) = _lines(numerator), _lines(denominator)
            top, bottom = p.times(s), q.times(r)
        case _:
            raise UnsolvableError
    return top, bottom


def _polynomial_roots(polynomial: fmpq_poly) -> list[Term]:
    found: list[Term] = []
    for factor, _ in polynomial.factor()[1] if polynomial.degree() > 0 else ():
        *lower, lead = map(to_fraction, factor.coeffs())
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


@lru_cache(maxsize=1 << 12)
def solve(term: Term, target: Term = ZERO) -> tuple[Exact, ...]:
    """Values that include all at which a partly evaluated term of one unknown equals `target`.

    Some may be spurious or undefined.
    """
    found = (partially_evaluate(root, {}) for root in _TermSolver().solve(term, target))
    return tuple(dict.fromkeys(r.value if isinstance(r, Number) else r for r in found))


class _TermSolver(Solver[Term, Term]):
    def solve(self, formula: Term, level: Term) -> list[Term]:
        if isinstance(formula, Symbol | Indexed):
            return [level]
        if not isinstance(formula, Apply) or not unknowns_in(formula):
            return []
        return super().solve(formula, partially_evaluate(level, {}))

    def parts(self, formula: Term) -> tuple[list[Term], list[Term]]:
        args = formula.args if isinstance(formula, Apply) else ()
        return [a for a in args if unknowns_in(a)], [a for a in args if not unknowns_in(a)]

    def vanishing_factors(self, formula: Term, level: Term) -> Sequence[Term]:
        match formula:
            case Apply("mul" | "div" as op, args) if level == ZERO:
                return args if op == "mul" else args[:1]
        return ()

    def directly(self, formula: Term, level: Term) -> list[Term] | None:
        try:
            return _polynomial_roots(_ratio(formula - level)[0])
        except UnsolvableError:
            return None

    def preimages(self, formula: Term, fixed: Sequence[Term], level: Term) -> list[Term] | None:
        match formula:
            case Apply("div", (top, bottom)):
                return [level * bottom if unknowns_in(top) else top / level]
            case Apply("pow", (base, exponent)) if unknowns_in(base):
                negative = isinstance(exponent, Number) and exponent.value < 0
                value, degree = (1 / level, -exponent) if negative else (level, exponent)
                degree = partially_evaluate(degree, {})
                return [ZERO] if level == ZERO else _even_or_odd_roots(value, degree)
            case Apply("pow", (base, _)):
                return [] if level == ZERO else [log(level) / log(base)]
            case Apply("abs"):
                return [level, -level]
            case Apply(op):
                return self.inverted(op, fixed, level)
        return None

    def otherwise(self, formula: Term, level: Term) -> list[Term]:
        """Where it is a ratio of lines, whose coefficients need not be rational."""
        top, _ = _lines(formula - level)
        if top.slope == ZERO:
            raise UnsolvableError
        if isinstance(top.height, Number) and top.height.value > 0:
            return [top.height / _negated(top.slope)]
        return [_negated(top.height) / top.slope]

    def apply(self, op: str, *values: Term) -> Term:
        if op == "add":
            return sum(values[1:], values[0])
        return multiply_all(values) if op == "mul" else Apply(op, values)

    def image(self, function: Callable[[Term], Term], value: Term) -> list[Term]:
        return [function(value)]


def breaks(term: Term) -> list[Term]:
    """Terms that are 0 where this operator's value may jump, bend or stop being defined."""
    return FUNCTIONS[term.op].breaks(*term.args) if isinstance(term, Apply) else []
