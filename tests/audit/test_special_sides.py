"""Sides that are not plain values: ∞, rounded decimals and proportions."""

from fractions import Fraction

import pytest

from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import judge
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation
from gpverify.syntax.operators import exp, log
from gpverify.syntax.terms import ONE, OO, TRUE, ZERO, Integral, Limit, Number, Sum, Symbol, as_term

a, k, x = map(Symbol, "akx")
TEN = as_term(10)
HARMONIC = Sum(k, 1 / k, TRUE, ONE, OO)
GAMMA = Integral(x, x ** (a - 1) * exp(-x), ZERO, OO)


def decimal(text):
    return Number(Fraction(text), len(text.partition(".")[2]))


STEPS = {
    "a divergent series": (Relation(HARMONIC, "=", OO), "tested"),
    "a multiple of one": (Relation(HARMONIC * 2 / 3 - 1, "=", OO), "tested"),
    "a negative multiple": (Relation(as_term(-2) * HARMONIC, "=", OO), "open"),
    "the other infinity": (Relation(HARMONIC, "=", -OO), "open"),
    "at most infinite": (Relation(HARMONIC, "<=", OO), "open"),
    "reversed bounds": (Relation(Integral(x, 1 / x, ONE, ZERO), "=", OO), "open"),
    "both infinities": (Relation(Integral(x, x / (1 + x**2), -OO, OO), "=", OO), "open"),
    "a convergent integral": (Relation(Integral(x, exp(-x), ZERO, OO), "=", OO), "refuted"),
    "a limit": (Relation(-OO, "=", Limit(x, log(x), ZERO, "above")), "proved"),
    "finite": (Relation(GAMMA, "<", OO, (a > 0,)), "proved"),
    "not finite at a bound": (Relation(OO, ">", GAMMA, (a >= 0,)), "refuted"),
    "scientific notation": (Relation(exp(-TEN), "=", decimal("4.54") * TEN**-5), "proved"),
    "its last digit wrong": (Relation(exp(-TEN), "=", decimal("4.55") * TEN**-5), "refuted"),
    "a percentage": (Relation(ONE * 2 / 3, "=", decimal("66.7") / 100), "proved"),
    "a percentage cut short": (Relation(ONE * 2 / 3, "=", decimal("66.6") / 100), "refuted"),
    "a false proportion in a free real": (Relation(exp(x), "∝", exp(2 * x), (), (x,)), "refuted"),
}


@pytest.mark.parametrize(("statement", "verdict"), STEPS.values(), ids=STEPS)
def test_the_verdict(statement, verdict):
    assert judge(Task(Reading(statement)), Precision()).verdict == verdict
