"""The records of constants, arithmetic, powers, logarithms and rounding.

The normal form, derivatives and limits have rules of their own for the arithmetic among these.
"""

from functools import reduce
from math import floor
from operator import methodcaller, mul, neg, truediv
from typing import Any

from gpverify.kernel.algebra.polynomials import Poly
from gpverify.kernel.functions.record import (
    HALF,
    Arithmetic,
    Function,
    Smooth,
    bounded_by,
    implies,
    positive,
    same_sign,
    sign_of_first,
)
from gpverify.kernel.functions.sign_sets import Signs, add_signs, multiply_signs, negate_signs
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.syntax.operators import OPERATORS, exp, log, sqrt
from gpverify.syntax.terms import (
    ZERO,
    Apply,
    Condition,
    IsInteger,
    Or,
    Term,
    as_term,
)


def _arb() -> Any:
    import flint

    return flint.arb


def _power_axioms(v: Term, base: Term, exponent: Term) -> list[Condition]:
    ratio = literal(exponent)
    if ratio is not None and ratio.denominator in (2, 3, 4) and abs(ratio.numerator) <= 6:
        root, power = v**ratio.denominator, base ** abs(ratio.numerator)
        return [v >= 0, root.eq(power) if ratio > 0 else (root * power).eq(1)]
    return [
        implies(base > 0, (v > 0) & same_sign(v - 1, (base - 1) * exponent)),
        implies(exponent.eq(0), v.eq(1)),
        implies(exponent.eq(1), v.eq(base)),
        implies(base.eq(0) & (exponent > 0), v.eq(0)),
        implies(base.ne(0), v.ne(0)),
        implies(base.eq(-1), v.eq(1) | v.eq(-1)),
        implies(IsInteger(base) & IsInteger(exponent) & (exponent >= 0), IsInteger(v)),
    ]


def _bernoulli(v: Term, base: Term, exponent: Term) -> list[Condition]:
    tangent, nonnegative = 1 + exponent * (base - 1), base >= 0
    return [
        implies(nonnegative & ((exponent >= 1) | (exponent <= 0)), v >= tangent),
        implies(nonnegative & base.ne(1) & ((exponent > 1) | (exponent < 0)), v > tangent),
        implies(nonnegative & (exponent >= 0) & (exponent <= 1), v <= tangent),
        implies(nonnegative & (exponent > 1), same_sign(v - base, base * (base - 1))),
        implies((base >= -1) & (base <= 1) & (exponent >= 0), (v >= -1) & (v <= 1)),
    ]


def _two_powers(u: Apply, v: Apply) -> list[Condition]:
    (a, s), (b, t) = u.args, v.args
    return [
        implies((a > 0) & a.eq(b), same_sign(u - v, (a - 1) * (s - t))),
        implies((a >= 0) & (b >= 0) & s.eq(t), same_sign(u - v, (a - b) * s)),
    ]


def _exp_above_tangent(u: Apply, v: Apply) -> Condition:
    (x,), (y,) = u.args, v.args
    return x.eq(y) | (u > v * (1 + x - y))


def _log_below_tangent(u: Apply, v: Apply) -> Condition:
    (x,), (y,) = u.args, v.args
    return x.eq(y) | ((u - v) * y < x - y)


def _root(ring: Arithmetic, radicand: Poly, degree: Poly) -> Term | None:
    x, power = radicand.term, 1 / degree.term
    if ring.ask(x >= 0):
        return x**power
    return -((-x) ** power) if ring.ask(x <= 0) else None


def _sign(ring: Arithmetic, x: Poly) -> Term | None:
    if not x:
        return ZERO
    return x.term / abs(x.term) if ring.ask(x.term.ne(0)) else None


def _floor(ring: Arithmetic, x: Poly) -> Term | None:
    if x.number is not None:
        return as_term(floor(x.number))
    if ring.ask(IsInteger(x.term)):
        return x.term
    whole = floor(x.offset)
    return OPERATORS["floor"]((x - whole).term) + whole if whole else None


def _extreme(op: str, way: int) -> Function:
    """The record of max (`way` 1) or min (`way` -1)."""

    def axioms(v: Term, *xs: Term) -> list[Condition]:
        return [*[v >= x if way > 0 else v <= x for x in xs], Or(tuple(v.eq(x) for x in xs))]

    def reduction(_: Arithmetic, *args: Poly) -> Term:
        x, *others = (arg.term for arg in args)
        if len(others) == 1:
            return (x + others[0] + way * abs(x - others[0])) / 2
        return OPERATORS[op](x, OPERATORS[op](*others)) if others else x

    return Function(integer="on integers", axioms=axioms, reduction=reduction, continuous=True)


def _magnitude(x: Signs) -> Signs:
    return frozenset(map(abs, x))


def _rounded(x: Term) -> Term:
    return x + bounded_by(1)


RECORDS = {
    "pi": Function(sign=positive, ball=lambda: _arb().pi()),
    "e": Function(sign=positive, ball=lambda: _arb().const_e()),
    "oo": Function(),
    "add": Function(
        sign=lambda *xs: reduce(add_signs, xs),
        integer="on integers",
        ball=lambda *xs: sum(xs),
        continuous=True,
    ),
    "mul": Function(
        sign=lambda *xs: reduce(multiply_signs, xs),
        integer="on integers",
        ball=lambda *xs: reduce(mul, reversed(xs)),
        continuous=True,
    ),
    "neg": Function(sign=negate_signs, integer="on integers", ball=neg, continuous=True),
    "div": Function(
        sign=lambda x, y: multiply_signs(x, y - {0}),
        axioms=lambda v, x, y: [(v * y).eq(x)],
        ball=truediv,
        continuous=True,
    ),
    "pow": Function(
        sign=lambda x, y: frozenset([1, *[0] * (0 in x and 1 in y), *[-1] * (-1 in x)]),
        axioms=_power_axioms,
        sharp_axioms=_bernoulli,
        sharp_pair_axioms=_two_powers,
        ball=pow,
        continuous_at_fixed=1,
    ),
    "sqrt": Function(
        sign=_magnitude,
        axioms=lambda v, x: [v >= 0, (v * v).eq(x)],
        ball=methodcaller("sqrt"),
        definition=lambda x: x**HALF,
        continuous=True,
        smooth=Smooth(lambda x: 1 / (2 * sqrt(x)), lambda x: x > 0),
    ),
    "root": Function(
        sign=sign_of_first,
        axioms=lambda v, x, _: [same_sign(v, x)],
        ball=lambda x, degree: x ** (1 / degree),
        reduction=_root,
        continuous_at_fixed=1,
        smooth=Smooth(lambda x, n: OPERATORS["root"](x, n) / (n * x), lambda x, _: x.ne(0)),
    ),
    "abs": Function(
        sign=_magnitude,
        integer="on integers",
        axioms=lambda v, x: [v >= 0, v.eq(x) | v.eq(-x)],
        ball=abs,
        continuous=True,
        smooth=Smooth(lambda x: x / abs(x), lambda x: x.ne(0)),
    ),
    "sign": Function(
        sign=sign_of_first,
        integer="always",
        axioms=lambda v, x: [same_sign(v, x), Or((v.eq(-1), v.eq(0), v.eq(1)))],
        reduction=_sign,
        smooth=Smooth(lambda _: ZERO, lambda x: x.ne(0)),
    ),
    "floor": Function(
        integer="always",
        axioms=lambda v, x: [v <= x, x < v + 1, implies(IsInteger(x), v.eq(x))],
        reduction=_floor,
        at_infinity=_rounded,
        at_minus_infinity=_rounded,
    ),
    "ceil": Function(
        integer="always",
        axioms=lambda v, x: [v >= x, x > v - 1, implies(IsInteger(x), v.eq(x))],
        definition=lambda x: -OPERATORS["floor"](-x),
        at_infinity=_rounded,
        at_minus_infinity=_rounded,
    ),
    "min": _extreme("min", -1),
    "max": _extreme("max", 1),
    "exp": Function(
        sign=positive,
        increasing=True,
        axioms=lambda v, x: [v > 0, same_sign(v - 1, x), x.eq(0) | (v > 1 + x)],
        sharp_axioms=lambda v, x: [
            x.eq(0) | (v * (1 - x) < 1),
            same_sign(2 * v - 2 - 2 * x - x * x, x),
        ],
        sharp_pair_axioms=lambda u, v: [_exp_above_tangent(u, v), _exp_above_tangent(v, u)],
        ball=methodcaller("exp"),
        continuous=True,
        smooth=Smooth(exp),
    ),
    "log": Function(
        increasing=True,
        axioms=lambda v, x: [same_sign(v, x - 1), x.eq(1) | (v < x - 1)],
        sharp_axioms=lambda v, x: [
            x.eq(1) | (v * x > x - 1),
            same_sign(v * (x + 1) - 2 * (x - 1), x - 1),
            same_sign(x * x - 1 - 2 * x * v, x - 1),
        ],
        sharp_pair_axioms=lambda u, v: [_log_below_tangent(u, v), _log_below_tangent(v, u)],
        ball=methodcaller("log"),
        continuous=True,
        smooth=Smooth(lambda x: 1 / x),
    ),
    "logb": Function(
        axioms=lambda v, x, base: [same_sign(v, (x - 1) * (base - 1))],
        ball=lambda x, base: x.log() / base.log(),
        definition=lambda x, base: log(x) / log(base),
        continuous=True,
        smooth_form=lambda x, base: log(x) / log(base),
    ),
}
