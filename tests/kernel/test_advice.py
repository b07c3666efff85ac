"""An adviser that lies can cost a proof, but cannot gain one."""

from fractions import Fraction

import pytest

from gpverify.kernel.algebra.factoring import are_factors
from gpverify.kernel.algebra.rules import algebra, normal_form, simplified
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import arithmetic
from gpverify.kernel.theorem import Context, ProofSession
from gpverify.syntax.terms import (
    FALSE,
    ONE,
    TRUE,
    ForAll,
    Indexed,
    IsInteger,
    RandomSymbol,
    Sum,
    Symbol,
    as_term,
)
from gpverify.tactics.advice.adviser import Heuristics

i, j, n, x, y = map(Symbol, "ijnxy")


def advised(*hypotheses, **answers):
    """A context whose adviser gives these fixed answers, and is otherwise the usual one."""
    adviser = Heuristics()
    for question, answer in answers.items():
        assert hasattr(adviser, question)
        setattr(adviser, question, lambda *_, answer=answer: answer)
    return Context(hypotheses, ProofSession(adviser=adviser))


def poly(*coefficients, lowest=0):
    return tuple(((k,), Fraction(c)) for k, c in enumerate(coefficients, lowest) if c)


def test_true_factors_are_taken():
    assert are_factors((poly(1, 1), poly(-1, 1)), poly(-1, 0, 1))
    whole = normal_form(advised(factors=None), x**2 - 1).conclusion
    assert normal_form(advised(), x**2 - 1).conclusion != whole


@pytest.mark.parametrize(
    "lie",
    [
        (poly(1, 1), poly(1, 1)),
        (poly(1, 1),),
        (),
        ((),),
        (poly(0, 1), poly(-1, 0, 1, lowest=-1)),  # x·(x - 1/x), which is undefined at 0
        ((((0, 0), Fraction(-1)), ((2, 5), Fraction(1))),),
        ((((0,), -1.0), ((2,), 1.0)),),
        ((None,),),
    ],
)
def test_false_factors_are_ignored(lie):
    whole = normal_form(advised(factors=None), x**2 - 1).conclusion
    assert normal_form(advised(factors=lie), x**2 - 1).conclusion == whole


def test_a_false_quotient_is_ignored():
    fraction = (x**2 - 1) / (x + 1)
    assert simplified(advised(x > 0), fraction) == simplified(advised(), x - 1)
    uncancelled = simplified(advised(x > 0, quotient=None), fraction)
    assert simplified(advised(x > 0, quotient=poly(1, 1)), fraction) == uncancelled


@pytest.mark.parametrize("pivots", [[x], [y], [n], [x * y]])
def test_a_hypothesis_is_solved_only_where_it_determines_the_atom(pivots):
    for atom in x, y, n:
        with pytest.raises(Rejected):
            algebra(advised((x * y).eq(0), pivots=pivots), atom, as_term(0))


def test_sums_are_not_exchanged_if_one_range_depends_on_the_other():
    def double(upper):
        return Sum(i, Sum(j, Indexed("a", (i, j)), TRUE, ONE, upper), TRUE, ONE, n)

    natural = IsInteger(n), n >= 0
    kept = simplified(advised(*natural, swaps=False), double(i))
    assert simplified(advised(*natural, swaps=True), double(i)) == kept


@pytest.mark.parametrize("answer", [True, False])
def test_no_view_of_a_false_condition_proves_it(answer):
    with pytest.raises(Rejected):
        arithmetic(advised(x > y, is_hopeless=answer), x > y + 1)


@pytest.mark.parametrize("invented", [FALSE, x > y + 2])
def test_an_invented_premise_is_dropped(invented):
    context = advised(x > y, relevant=[x > y, invented])
    arithmetic(context, x + 1 > y)
    with pytest.raises(Rejected):
        arithmetic(context, x > y + 1)


def test_a_statement_is_not_applied_outside_its_range():
    bounded = ForAll(i, Indexed("a", (i,)) > x, ONE, as_term(3))
    inside, outside = as_term(2), as_term(4)
    context = advised(bounded, indices=[inside, outside, 1 / y, RandomSymbol("X"), None])
    arithmetic(context, Indexed("a", (inside,)) > x)
    with pytest.raises(Rejected):
        arithmetic(context, Indexed("a", (outside,)) > x)
