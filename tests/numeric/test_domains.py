"""Random hypotheses: each point that is built obeys them, and an exhausted domain lacks none."""

import random
from fractions import Fraction
from itertools import product

import pytest

from gpverify.claims.statements import goal
from gpverify.numeric.check import check
from gpverify.numeric.decide import Point, decide
from gpverify.numeric.evidence import Effort
from gpverify.syntax.operators import exp, log, sqrt
from gpverify.syntax.terms import Compare, IsInteger, Symbol, as_term

a, b = Symbol("a"), Symbol("b")
SPAN = range(-4, 5)
BOX = (IsInteger(a), IsInteger(b), a >= -4, a <= 4, abs(b) < 5)


def random_term(rng, depth):
    if not depth:
        return rng.choice([a, b, a, b, as_term(rng.randint(-3, 5))])
    x, y = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    return rng.choice([x + y, x - y, x * y, x / y, x**2, x**-1, abs(x), sqrt(x), log(x), exp(x), x])


def random_condition(rng, depth):
    if not depth:
        op = rng.choice(["<", "<=", ">", ">=", "=", "!="])
        return Compare(random_term(rng, rng.randint(0, 2)), op, random_term(rng, rng.randint(0, 1)))
    x, y = random_condition(rng, depth - 1), random_condition(rng, 0)
    return rng.choice([x & y, x | y, ~x, x])


@pytest.fixture
def conditions(request):
    rng = random.Random(0)
    count = 400 if request.config.getoption("--full") else 25
    disguised = exp(b) <= exp(a)  # its roots are integers that are written as logarithms
    return [disguised] + [random_condition(rng, rng.randint(0, 2)) for _ in range(count)]


def test_a_hypothesis_never_fails_as_its_own_conclusion(conditions):
    outcomes = [check(goal((c,), c), Effort(points=20)) for c in conditions]
    assert [str(c) for c, e in zip(conditions, outcomes, strict=True) if e.witness] == []
    assert sum(e.outcome == "agreed" for e in outcomes) > 0.7 * len(conditions)


def test_an_exhausted_domain_has_as_many_points_as_brute_force_finds(conditions):
    points = [Point({"a": Fraction(x), "b": Fraction(y)}) for x, y in product(SPAN, SPAN)]
    exhausted = 0
    for condition in conditions:
        evidence = check(goal((*BOX, condition), (a + b).eq(b + a)), Effort())
        if evidence.exhaustive:
            exhausted += 1
            expected = sum(bool(decide(condition, point).holds) for point in points)
            assert evidence.points == expected, str(condition)
    assert exhausted > 0.7 * len(conditions)
