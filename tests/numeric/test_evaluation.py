"""Closed forms and conditions at one point."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import pytest
from flint import ctx

from gpverify.numeric.arithmetic.functions import FUNCTIONS
from gpverify.numeric.calculus.derivatives import closed_derivative
from gpverify.numeric.decide import Point, decide, evaluate
from gpverify.numeric.evaluation.compiler import compiled
from gpverify.syntax.operators import OPERATORS, exp, gamma, log, sqrt
from gpverify.syntax.terms import (
    ONE,
    OO,
    PI,
    TRUE,
    ZERO,
    Defined,
    Derivative,
    ForAll,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Opaque,
    Piecewise,
    Product,
    Sum,
    Symbol,
    as_term,
)

f = SimpleNamespace(**OPERATORS)
i, n, x = map(Symbol, "inx")
y = Indexed("y", (i,))
NOWHERE = Point({})
GRID = [Fraction(text) for text in ("-3", "-3/2", "-1", "0", "1/3", "1", "2", "7/2")]
TWO = as_term(2)


def at(member=None, **values):
    return Point(
        {k: Fraction(v) if isinstance(v, int | str) else v for k, v in values.items()}, member
    )


@pytest.mark.parametrize("name", OPERATORS)
def test_an_operator_has_a_value_exactly_on_its_domain(name):
    operator = OPERATORS[name]
    for args in product(map(as_term, GRID), repeat=2 if operator.arity is None else operator.arity):
        inside = decide(operator.domain(*args), NOWHERE).holds
        value = evaluate(operator(*args), NOWHERE)
        assert value.kind == ("number" if inside else "undefined"), (args, value.reason)


@pytest.mark.parametrize("name", [name for name in OPERATORS if OPERATORS[name].arity])
def test_a_closed_derivative_matches_a_difference_quotient(name):
    operator, step = OPERATORS[name], Fraction(1, 10**30)
    others = [ONE + 2, ONE * 2 / 3, ONE * 5 / 2]
    for position in range(operator.arity):
        args = [x**2 if p == position else others[p] for p in range(operator.arity)]
        if name == "betainc" and position:
            continue
        body = operator(*args)
        closed = closed_derivative(Derivative(x, body, x))
        if closed is not None:
            ends = [evaluate(body, at(x=Fraction(3, 7) + s), 80).ball for s in (step, -step)]
            with ctx.workprec(300):
                quotient = float((ends[0] - ends[1]) * step.denominator / 2)
            assert float(evaluate(closed, at(x="3/7"))) == pytest.approx(quotient, rel=1e-12)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (ZERO**0, 1),
        (f.root(-27, 3), -3),
        (as_term(Fraction(4, 9)) ** Fraction(3, 2), Fraction(8, 27)),
        (f.binomial(5, 7), 0),
        (f.binomial(-2, 3), -4),
        (f.binomial(Fraction(1, 2), 2), Fraction(-1, 8)),
        (f.binomial(10**30, 10**30 - 1), 10**30),
        (f.factorial2(7), 105),
        (f.factorial2(-1), 1),
        (f.rgamma(-2), 0),
        (f.logb(Fraction(1, 8), 2), -3),
        (f.floor(sqrt(2) ** 2), 2),
        (f.ceil(exp(log(3))), 3),
        (f.sin(PI), 0),
        (Indicator(log(4).eq(2 * log(2))), 1),
        (Indicator((4 * f.atan(1)).eq(PI)), 1),
        (Sum(i, 1 / i, TRUE, TWO, -TWO * 50), 0),
        (Product(i, i, i.ne(0), -TWO, TWO), 4),
        (Piecewise((1 / ZERO, TWO), (ONE < 0, TRUE)), 2),
    ],
)
def test_exact_values(term, expected):
    assert evaluate(term, NOWHERE).exact == expected


@pytest.mark.parametrize(
    ("term", "point", "culprit"),
    [
        (1 + 1 / (x**2 - 2), at(x=sqrt(2)), 1 / (x**2 - 2)),
        (1 / (x**2 - x - 1), at(x=(1 + sqrt(5)) / 2), 1 / (x**2 - x - 1)),
        (0 * log(exp(x) - 2), at(x=log(2)), log(exp(x) - 2)),
        (f.tan(x), at(x=PI / 2), f.tan(x)),
        (Indicator(1 / x > 0), at(x=0), 1 / x),
        (Sum(i, i, TRUE, ONE, x), at(x="1/2"), Sum(i, i, TRUE, ONE, x)),
        (OO - OO, NOWHERE, OO),
    ],
)
def test_the_undefined_subterm_is_named(term, point, culprit):
    value = evaluate(term, point)
    assert (value.kind, value.culprit) == ("undefined", culprit)


HIDDEN_ZERO = gamma(x + 1) - x * gamma(x)


@pytest.mark.parametrize(
    "term",
    [sqrt(HIDDEN_ZERO), log(HIDDEN_ZERO), 1 / HIDDEN_ZERO, f.floor(HIDDEN_ZERO), Opaque("g", (x,))],
)
def test_a_boundary_reached_inexactly_is_unknown(term):
    assert evaluate(term, at(x="1/3")).kind == "unknown"


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        (gamma(x + 1).eq(x * gamma(x)), True),
        (gamma(x + 1) <= x * gamma(x), True),
        (gamma(x + 1) < x * gamma(x), None),
        (gamma(x + 1).ne(x * gamma(x)), None),
        (~gamma(x + 1).eq(x * gamma(x)), None),
        (gamma(x + 1).eq(x * gamma(x) * (1 + Fraction(1, 10**45))), False),
        (gamma(x + 1) >= x * gamma(x) * (1 + Fraction(1, 10**200)), False),
        (exp(-(10**6) / x).eq(2 * exp(-(10**6) / x)), False),
        ((sqrt(x + 10**400) - 10**200).eq(0), False),
        ((1 - f.erf(12 / x)).eq(f.erfc(12 / x)), True),
        (log(-x).eq(log(-x)), False),
        (~Defined(log(-x)), True),
        (IsInteger(3 * x) & ~IsInteger(sqrt(x)), True),
        ((HIDDEN_ZERO > 0) | (x > 0), True),
        ((HIDDEN_ZERO > 0) & (x < 0), False),
        (ForAll(i, i * x < 3, ONE, TWO * 4), True),
        (ForAll(i, i * x < 3, ONE, OO), False),
        (ForAll(i, i * x > 0, ONE, OO), None),
    ],
)
def test_conditions(condition, holds):
    assert decide(condition, at(x="1/3")).holds is holds


def test_agreement_says_how_strong_it_is():
    point = at(x="1/3")
    exact, near, nil = (
        decide(c, point) for c in ((3 * x).eq(1), exp(x).eq(exp(x / 2) ** 2), HIDDEN_ZERO.eq(0))
    )
    assert (exact.certain, exact.certified, exact.zero) == (True, "exact", False)
    assert (near.certain, near.digits, near.zero) == (False, 50, False)
    assert (nil.holds, nil.zero) == (True, True)
    assert decide(exp(x).eq(1), point).certified == "ball"
    assert decide(Integral(i, exp(-i), ZERO, OO).eq(2), point).certified is None


def test_huge_values_and_long_loops_are_guarded():
    nine = as_term(9)
    assert evaluate(nine**nine**9, NOWHERE).text(6) == "4.28125e+369693099"
    assert evaluate(nine**nine**nine**nine**9, NOWHERE).kind == "unknown"
    assert evaluate(f.floor(nine**nine**9), NOWHERE).kind == "unknown"
    assert decide(f.factorial(10**20) > 0, NOWHERE).holds
    assert evaluate(Sum(i, y, TRUE, ONE, n), at(lambda *_: Fraction(1), n=10**12)).kind == "unknown"


def test_a_close_call_on_a_long_sum_is_certified():
    below_ten = Sum(i, 1 / i, TRUE, ONE, n) < 10
    assert decide(below_ten, at(n=12366)).holds
    truth = decide(below_ten, at(n=12367))
    assert (truth.holds, truth.certified) == (False, "ball")


def test_a_mean_inside_a_sum_is_worked_out_once():
    spread = Sum(i, (y - Sum(i, y, TRUE, ONE, n) / n) ** 2, TRUE, ONE, n)
    value = evaluate(spread, at(lambda _, indices: Fraction(indices[0]), n=1001))
    assert value.exact == 1001 * (1001**2 - 1) // 12
    assert value.cost < 100 * 1001


def test_a_mean_beside_an_estimate_is_worked_out_once():
    spread = Sum(i, (y - Sum(i, y, TRUE, ONE, n) / n) ** 2, TRUE, ONE, n)
    estimate = Integral(x, exp(-x), ZERO, OO)
    value = evaluate(estimate + spread, at(lambda _, indices: Fraction(indices[0]), n=301))
    assert value.certified is None
    assert value.cost < evaluate(estimate, NOWHERE).cost + 100 * 301


def test_the_cache_changes_neither_reads_nor_cost_nor_value():
    term = Integral(x, exp(-x * Sum(i, y, TRUE, ONE, TWO)), ZERO, OO)

    def run(value):
        read = []
        result = evaluate(term, at(lambda *member: read.append(member) or Fraction(value)))
        return float(result), result.cost, read

    first = run(1)
    assert first == (0.5, first[1], [("y", (1,)), ("y", (2,))])
    assert run(1) == first
    assert run(2)[0] == 0.25
    assert evaluate(term, at(lambda *_: Fraction(2)), budget=first[1] // 2).kind == "unknown"


def test_a_value_that_mpmath_disputes_is_unknown(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "gamma", replace(FUNCTIONS["gamma"], reference=lambda x: x))
    compiled.cache_clear()
    reason = evaluate(gamma(x), at(x="1/3")).reason
    compiled.cache_clear()
    assert "disagree" in reason
