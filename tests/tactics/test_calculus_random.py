"""Whatever the kernel concludes about a random limit, derivative, integral or series is true."""

import random
from fractions import Fraction

import pytest

from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.numeric.decide import Point, decide
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import OO, TRUE, Derivative, Integral, Limit, Sum, Symbol, as_term
from gpverify.tactics.calculus.dispatch import analyse
from gpverify.tactics.prove import context_of

x, a = Symbol("x"), Symbol("a")
HALF = as_term(Fraction(1, 2))
NUMBERS = [*map(as_term, (0, 1, 1, 2, -1, -2)), HALF, -HALF, a, a]
CALLS = "exp exp exp log log sqrt abs gamma rgamma erf atan sin cos floor digamma sign tanh"
DOMAINS = [
    ((a > 0,), (Fraction(1, 3), 1, 3)),
    ((a >= 0,), (0, 1, Fraction(5, 2))),
    ((a > -1, a < 1), (0, Fraction(-1, 2), Fraction(2, 3))),
    ((a > 1,), (Fraction(3, 2), 2)),
    ((), (0, -1, 1, -3)),
]


def body(draw, depth):
    if not depth:
        return draw.choice([x, x, -x, x + draw.choice(NUMBERS), draw.choice(NUMBERS) * x, 1 - x])
    first, second = body(draw, depth - 1), body(draw, draw.randrange(depth))
    number, call = draw.choice(NUMBERS), OPERATORS[draw.choice(CALLS.split())]
    forms = [first + second, first - second, first * second, first / second, first**number]
    return draw.choice([*forms, number**first, call(first), call(first), call(first) * second])


def node(draw, kind):
    term, point = body(draw, draw.randint(1, 3)), draw.choice(NUMBERS)
    lower, upper = draw.choice([as_term(0), point, -OO]), draw.choice([*NUMBERS[:4], a, OO, OO])
    damped = term * draw.choice([1, OPERATORS["exp"](-x), OPERATORS["exp"](-(x**2))])
    return {
        "limit": Limit(x, term, draw.choice([OO, -OO, point]), draw.choice(["both", "above"])),
        "derivative": Derivative(x, term, point),
        "integral": Integral(x, damped, lower, upper),
        "series": Sum(x, damped, TRUE, as_term(draw.randint(0, 2)), OO),
    }[kind]


@pytest.mark.parametrize("kind", ["limit", "derivative", "integral", "series"])
def test_conclusions_agree_with_the_evaluator(kind, request):
    confirmed = 0
    for seed in range(1500 if request.config.getoption("--full") else 16):
        draw = random.Random(f"{kind}{seed}")
        subject, (hypotheses, values) = node(draw, kind), draw.choice(DOMAINS)
        try:
            theorem = analyse(context_of(hypotheses), subject)
        except (Rejected, Exhausted):
            continue
        for value in values if "a" in subject.free else values[:1]:
            truth = decide(theorem.conclusion, Point({"a": Fraction(value)}), 15, 100_000)
            assert truth.holds is not False, f"{theorem.conclusion} at a = {value}"
            confirmed += truth.holds is True
    assert confirmed >= 2
