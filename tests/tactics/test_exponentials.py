import pytest

from gpverify.claims.statements import goal
from gpverify.kernel.theorem import Theorem
from gpverify.syntax.operators import beta, exp, log
from gpverify.syntax.terms import Defined, Symbol
from gpverify.tactics.prove import prove

a, b, u, v = map(Symbol, "abuv")
ODDS = exp(log(beta(u, v)) - log(beta(a, b)))
RATIO = beta(u, v) / beta(a, b)


@pytest.mark.parametrize(
    ("lhs", "rhs", "holds"),
    [(ODDS, RATIO, True), (ODDS / (ODDS + 1), RATIO / (RATIO + 1), True), (ODDS, -RATIO, False)],
)
def test_logarithms_are_undone_whatever_signs_their_factors_have(lhs, rhs, holds):
    given = [a > 0, b > 0, Defined(lhs), Defined(rhs)]
    assert isinstance(prove(goal(given, lhs.eq(rhs))), Theorem) == holds
