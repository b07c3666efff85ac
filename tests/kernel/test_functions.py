"""Every operator has a record in the kernel, and the records agree with the numeric check."""

from fractions import Fraction

import pytest

from gpverify.claims.statements import Goal
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.kernel.side_conditions.enclosures import enclosure
from gpverify.numeric.check import check
from gpverify.numeric.decide import Point, evaluate
from gpverify.numeric.evidence import Effort
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import Apply, Defined, Derivative, Symbol, as_term

QUICK = Effort(digits=30, points=6, aimed=False)
x = Symbol("x")


def having(field):
    return {op: value for op, record in FUNCTIONS.items() if (value := getattr(record, field))}


SMOOTH = having("smooth")


def agrees(goal):
    evidence = check(goal, QUICK)
    assert evidence.outcome == "agreed", evidence


def test_every_operator_has_a_record():
    assert FUNCTIONS.keys() == OPERATORS.keys()


def general_call(op):
    arity = OPERATORS[op].arity
    return OPERATORS[op](*map(Symbol, "abc"[: 2 if arity is None else arity]))


@pytest.mark.parametrize("op", having("definition"))
def test_definition(op):
    call = general_call(op)
    agrees(Goal((Defined(call),), call.eq(FUNCTIONS[op].definition(*call.args))))


@pytest.mark.parametrize("op", having("ball"))
def test_enclosure(op):
    call = general_call(op)
    call = call.with_children(as_term(Fraction(k + 2, 7)) for k in range(len(call.args)))
    low, high = enclosure(call, 20)
    assert high - low < Fraction(1, 1000)
    agrees(Goal((), (call >= low) & (call <= high)))


def arguments(op):
    """x in the place that varies, and 3 in the others."""
    position = SMOOTH[op].position if op in SMOOTH else 0
    return [x if i == position else as_term(3) for i in range(OPERATORS[op].arity)]


@pytest.mark.parametrize("op", SMOOTH)
def test_derivative(op):
    entry, args = SMOOTH[op], arguments(op)
    call = OPERATORS[op](*args)
    slope = Derivative(x, call, x).eq(entry.derivative(*args))
    agrees(Goal((Defined(call), entry.region(*args)), slope))


@pytest.mark.parametrize("op", having("smooth_form"))
def test_smooth_form(op):
    args = [Symbol(name) for name in "ab"[: OPERATORS[op].arity]]
    reduced = having("smooth_form")[op](*args)
    agrees(Goal((Defined(reduced),), OPERATORS[op](*args).eq(reduced)))


def with_error(term, multiple):
    if isinstance(term, Apply) and term.op == "bounded_by":
        return multiple * term.args[0]
    return term.with_children(with_error(child, multiple) for child in term.children)


BEHAVIOURS = [
    pytest.param(op, form, at, id=f"{op} at {at}")
    for table, points in (
        (having("at_infinity"), (Fraction(15, 2), Fraction(121, 3))),
        (having("at_minus_infinity"), (Fraction(-15, 2), Fraction(-121, 3))),
        (having("above_zero"), (Fraction(1, 50), Fraction(1, 10**6))),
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
