"""What the solver is told about the functions that it sees as unknowns.

Each axiom is true wherever the terms that it is about are defined.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from gpverify.kernel.side_conditions.numbers import literal
from gpverify.syntax.terms import (
    PI,
    And,
    Apply,
    Condition,
    IsInteger,
    Not,
    Or,
    Term,
)

Axioms = Callable[..., list[Condition]]


def implies(premise: Condition, conclusion: Condition) -> Condition:
    return Or((Not(premise), conclusion))


def same_sign(x: Term, y: Term) -> Condition:
    return Or(((x > 0) & (y > 0), x.eq(0) & y.eq(0), (x < 0) & (y < 0)))


def _power(v: Term, base: Term, exponent: Term) -> list[Condition]:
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


def _binomial(v: Term, n: Term, k: Term) -> list[Condition]:
    outside = (k < 0) | (IsInteger(n) & (n >= 0) & (k > n))
    return [
        implies((k > -1) & (n - k > -1) & (n > -1), v > 0),
        implies(IsInteger(k) & outside, v.eq(0)),
    ]


def _bounded_odd(v: Term, x: Term) -> list[Condition]:
    return [v > -1, v < 1, same_sign(v, x)]


# Each takes the value, then the arguments.
BASIC: dict[str, Axioms] = {
    "div": lambda v, x, y: [(v * y).eq(x)],
    "pow": _power,
    "sqrt": lambda v, x: [v >= 0, (v * v).eq(x)],
    "root": lambda v, x, _: [same_sign(v, x)],
    "abs": lambda v, x: [v >= 0, v.eq(x) | v.eq(-x)],
    "sign": lambda v, x: [same_sign(v, x), Or((v.eq(-1), v.eq(0), v.eq(1)))],
    "floor": lambda v, x: [v <= x, x < v + 1, implies(IsInteger(x), v.eq(x))],
    "ceil": lambda v, x: [v >= x, x > v - 1, implies(IsInteger(x), v.eq(x))],
    "min": lambda v, *xs: [*[v <= x for x in xs], Or(tuple(v.eq(x) for x in xs))],
    "max": lambda v, *xs: [*[v >= x for x in xs], Or(tuple(v.eq(x) for x in xs))],
    "exp": lambda v, x: [v > 0, same_sign(v - 1, x), x.eq(0) | (v > 1 + x)],
    "log": lambda v, x: [same_sign(v, x - 1), x.eq(1) | (v < x - 1)],
    "logb": lambda v, x, base: [same_sign(v, (x - 1) * (base - 1))],
    "gamma": lambda v, x: [v.ne(0), implies(x > 0, v > 0)],
    "rgamma": lambda v, x: [
        implies(x > 0, v > 0),
        implies(v.eq(0), IsInteger(x)),
        implies(IsInteger(x) & (x <= 0), v.eq(0)),
    ],
    "factorial": lambda v, x: [
        v.ne(0),
        implies(x > -1, v > 0),
        implies(IsInteger(x), v >= x),
        implies(x.eq(0) | x.eq(1), v.eq(1)),
    ],
    "binomial": _binomial,
    "beta": lambda v, a, b: [implies((a > 0) & (b > 0), v > 0)],
    "lowergamma": lambda v, _, x: [same_sign(v, x)],
    "uppergamma": lambda v, *_: [v > 0],
    "betainc": lambda v, x, *_: [same_sign(v, x)],
    "besseli": lambda v, n, x: [implies((n >= 0) & ((x > 0) | n.eq(0)), v > 0)],
    "besselk": lambda v, *_: [v > 0],
    "polygamma": lambda v, n, x: [implies(n.eq(1), v > 0)],
    "zeta": lambda v, s: [implies(s > 1, v > 1)],
    "erf": _bounded_odd,
    "tanh": _bounded_odd,
    "erfc": lambda v, x: _bounded_odd(1 - v, x),
    "sin": lambda v, x: [
        v >= -1,
        v <= 1,
        same_sign(x - v, x),
        implies((x > -PI) & (x < PI), same_sign(v, x)),
    ],
    "cos": lambda v, x: [v >= -1, v <= 1, implies((2 * x > -PI) & (2 * x < PI), v > 0)],
    "cosh": lambda v, x: [v >= 1],
}

# Bounds by tangents and Taylor polynomials. They are not linear, and only an inequality needs them.
SHARP: dict[str, Axioms] = {
    "pow": _bernoulli,
    "exp": lambda v, x: [x.eq(0) | (v * (1 - x) < 1), same_sign(2 * v - 2 - 2 * x - x * x, x)],
    "log": lambda v, x: [
        x.eq(1) | (v * x > x - 1),
        same_sign(v * (x + 1) - 2 * (x - 1), x - 1),
        same_sign(x * x - 1 - 2 * x * v, x - 1),
    ],
    "cos": lambda v, x: [2 * v >= 2 - x * x],
}

INCREASING = ("exp", "log", "erf", "erfinv", "sinh", "tanh", "atan", "asin", "atanh")


def pairwise(u: Term, v: Term, sharp: bool) -> Iterator[Condition]:
    """What relates two calls of one function."""
    xs: Any = u.children
    ys: Any = v.children
    yield implies(And(tuple(x.eq(y) for x, y in zip(xs, ys, strict=True))), u.eq(v))
    op = u.op if isinstance(u, Apply) else ""
    if op in INCREASING:
        yield same_sign(u - v, xs[0] - ys[0])
    if op == "pow" and sharp:
        (a, s), (b, t) = xs, ys
        yield implies((a > 0) & a.eq(b), same_sign(u - v, (a - 1) * (s - t)))
        yield implies((a >= 0) & (b >= 0) & s.eq(t), same_sign(u - v, (a - b) * s))
    if op in ("log", "exp") and sharp:
        for (x, fx), (y, fy) in ((xs[0], u), (ys[0], v)), ((ys[0], v), (xs[0], u)):
            yield x.eq(y) | ((fx - fy) * y < x - y if op == "log" else fx > fy * (1 + x - y))


def enclosure(term: Term, bits: int) -> tuple[Fraction, Fraction] | None:
    """Bounds with this many significant bits on a term without symbols, by ball arithmetic."""
    import flint

    with flint.ctx.workprec(256):
        ball = _ball(term, flint.arb)
    with flint.ctx.workprec(bits):
        ends = [end.man_exp() for end in (ball.lower(), ball.upper()) if ball.is_finite()]
    exact = [int(digits) * Fraction(2) ** int(shift) for digits, shift in ends if abs(shift) < 5000]
    return (exact[0], exact[1]) if len(exact) == 2 else None


_BALLS: dict[str, Any] = {
    "add": lambda *xs: sum(xs),
    "mul": lambda x, *xs: x * _BALLS["mul"](*xs) if xs else x,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": lambda x, y: x**y,
    "abs": abs,
    "root": lambda x, degree: x ** (1 / degree),
    "logb": lambda x, base: x.log() / base.log(),
    "factorial": lambda x: (x + 1).gamma(),
    "binomial": lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "lowergamma": lambda a, x: x.gamma_lower(a),
    "uppergamma": lambda a, x: x.gamma_upper(a),
}
_METHODS = (
    *("sqrt", "exp", "log", "gamma", "rgamma", "digamma", "zeta", "erf", "erfc", "erfinv"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "atanh"),
)


def _ball(term: Term, arb: Any) -> Any:
    if (value := literal(term)) is not None:
        return arb(value.numerator) / value.denominator
    match term:
        case Apply("pi"):
            return arb.pi()
        case Apply("e"):
            return arb.const_e()
        case Apply(op, args) if op in _BALLS or op in _METHODS:
            balls = [_ball(arg, arb) for arg in args]
            if all(abs(ball) < 2**200 for ball in balls):
                return _BALLS[op](*balls) if op in _BALLS else getattr(balls[0], op)()
    return arb.nan()
