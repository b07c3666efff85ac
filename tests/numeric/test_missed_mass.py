"""An estimate refutes only once it has been searched for mass that it stepped over."""

import pytest
from formulas import sequent

from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.numeric.laws.rough import check_roughly

ONE_POINT = Effort(points=1, aimed=False)
ROOTS = "((x + log(x) - 50)*(x + log(x) - 51)*(x + log(x) - 52))"
WOBBLE = "(x + sin(x) - 50)"
TRUE = {
    "close peaks": f"Int(x, 1, 100, 1 + 10**6*exp(-10**12*{ROOTS}**2)) > 102",
    "close dips": f"Int(x, 1, 100, 1 - exp(-10**12*{ROOTS}**2)) < 99 - 3/10**6",
    "far peaks": f"Int(x, 0, oo, exp(-9*x) + 10**6*exp(-10**12*{ROOTS}**2)) > 3",
    "rational peak": f"Int(x, 1, 100, 1 + (1 + cos(x))/(10**60*(10**-120 + {WOBBLE}**2))) > 100",
    "inner peaks": f"Int(y, 1, 2, y*Int(x, 1, 100, 1 + 10**6*exp(-10**12*{ROOTS}**2))) > 153",
    "far terms": "Sum(x, 1, oo, 2**-x + 1/(1 + (x + sqrt(x) - 10100)**200)) > 3/2",
}


@pytest.mark.parametrize("name", TRUE)
def test_a_peak_that_was_not_located_does_not_refute(name):
    assert check(sequent(f"⊢ {TRUE[name]}"), ONE_POINT).outcome != "failed"


def test_the_doubt_is_given_as_the_reason():
    goal = sequent(f"⊢ {TRUE['close peaks']}")
    for evidence in (check(goal, ONE_POINT), check_roughly(goal, 1)):
        assert evidence.outcome == "undecided"
        assert "narrow peak" in evidence.reason


@pytest.mark.parametrize(
    "line",
    [
        "pos(a, b) ⊢ Int(x, 0, oo, x**a*exp(-b*x)) == gamma(a)/b**a",
        "⊢ Int(x, -oo, oo, exp(-10**12*(x - 7)**2) + exp(-x**2)) == sqrt(pi)",
        "⊢ Int(x, 0, oo, sin(x)/x) == pi",
        "⊢ Int(x, 0, oo, exp(-x)*cos(3*x)) == 1/9",
        "⊢ Sum(k, 1, oo, (-1)**k/k) == log(2)",
        "pos(a) ⊢ Sum(k, 0, oo, k*a**k/factorial(k)) == exp(a)",
    ],
)
def test_mass_that_was_all_found_still_refutes(line):
    assert check(sequent(line), ONE_POINT).outcome == "failed"
