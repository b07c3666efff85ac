"""Every entry of the library's tables agrees with the numeric check."""

from fractions import Fraction

import pytest

from gpverify.claims.statements import Goal
from gpverify.library import calculus_tables
from gpverify.library.integrals_and_sums import FACTS
from gpverify.numeric.check import check
from gpverify.numeric.decide import Point, evaluate
from gpverify.numeric.evidence import Effort
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import Apply, Defined, Derivative, Symbol, as_term

QUICK = Effort(digits=30, points=6, aimed=False)
x = Symbol("x")


def agrees(goal):
    evidence = check(goal, QUICK)
    assert evidence.outcome == "agreed", evidence


@pytest.mark.parametrize("name", FACTS)
def test_fact(name):
    agrees(FACTS[name].goal)


def test_a_misquoted_fact_would_be_caught():
    fact = FACTS["euler-integral"].goal
    assert check(Goal(fact.hypotheses[:1], fact.conclusion), QUICK).outcome == "failed"


def arguments(op):
    """x in the place that varies, and 3 in the others."""
    position = calculus_tables.SMOOTH[op].position if op in calculus_tables.SMOOTH else 0
    return [x if i == position else as_term(3) for i in range(OPERATORS[op].arity)]


@pytest.mark.parametrize("op", calculus_tables.SMOOTH)
def test_derivative(op):
    entry, args = calculus_tables.SMOOTH[op], arguments(op)
    call = OPERATORS[op](*args)
    slope = Derivative(x, call, x).eq(entry.derivative(*args))
    agrees(Goal((Defined(call), entry.region(*args)), slope))


@pytest.mark.parametrize("op", calculus_tables.REDUCTIONS)
def test_reduction(op):
    args = [Symbol(name) for name in "ab"[: OPERATORS[op].arity]]
    reduced = calculus_tables.REDUCTIONS[op](*args)
    agrees(Goal((Defined(reduced),), OPERATORS[op](*args).eq(reduced)))


def with_error(term, multiple):
    if isinstance(term, Apply) and term.op == "bounded_by":
        return multiple * term.args[0]
    return term.with_children(with_error(child, multiple) for child in term.children)


BEHAVIOURS = [
    pytest.param(op, form, at, id=f"{op} at {at}")
    for table, points in (
        (calculus_tables.AT_INFINITY, (Fraction(15, 2), Fraction(121, 3))),
        (calculus_tables.AT_MINUS_INFINITY, (Fraction(-15, 2), Fraction(-121, 3))),
        (calculus_tables.ABOVE_ZERO, (Fraction(1, 50), Fraction(1, 10**6))),
    )
    for op, form in table.items()
    for at in points
]


@pytest.mark.parametrize(("op", "form", "at"), BEHAVIOURS)
def test_behaviour_at_an_end(op, form, at):
    args, point = arguments(op), Point({"x": at})
    value = evaluate(OPERATORS[op](*args), point).ball
    low, high = (evaluate(with_error(form(*args), size), point).ball for size in (-3, 3))
    assert low.union(high).overlaps(value)
