from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest
from cases import load, relations
from formulas import formula, sequent

from gpverify.claims.claims import Hints
from gpverify.claims.statements import Relation
from gpverify.kernel.theorem import ProofSession, Theorem
from gpverify.library.inequalities import ANGLE_SUMS, DIGAMMA_BOUNDS, GAMMA_BOUNDS
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.syntax.terms import Symbol
from gpverify.tactics.prove import Unproved, contradictory, prove

LINES = (Path(__file__).parents[1] / "data" / "algebra.txt").read_text("utf-8").splitlines()
CASES = load("gamma-poisson") + load("traps")


def proves(goal, *args, **kwargs):
    outcome = prove(goal, *args, **kwargs)
    if isinstance(outcome, Theorem):
        assert outcome.conclusion == goal.conclusion
        assert set(outcome.hypotheses) <= set(goal.hypotheses)
    return isinstance(outcome, Theorem)


@pytest.mark.parametrize("line", [line for line in LINES if line.startswith(("+", "-"))])
def test_true_goals_are_proved_and_false_ones_are_not(line):
    assert proves(sequent(line[1:])) == line.startswith("+")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_labelled_cases(case):
    assert any(proves(reading.goal()) for reading in case.relations()) == case.holds


def test_the_reason_names_the_missing_condition_and_the_term_that_needs_it():
    outcome = prove(sequent("b > 0, E >= 0 ⊢ b/E*E == b"), aims=True)
    assert outcome.reason == "could not show E ≠ 0, which b/E needs"
    assert outcome.candidates[0]["E"] == 0


def test_the_reason_shows_what_algebra_leaves():
    assert "x·y" in prove(sequent("⊢ (x + y)**2 == x**2 + y**2")).reason


def test_a_candidate_hits_a_lone_root():
    outcome = prove(sequent("p > 0, p < 1 ⊢ 1/(11*p - 4) != 0"), aims=True)
    assert {"p": Fraction(4, 11)} in outcome.candidates


def test_side_conditions_are_recorded():
    theorem = prove(sequent("pos(x, y) ⊢ log(x*y) == log(x) + log(y)"))
    assert formula("x*y > 0") in theorem.side_conditions


@pytest.mark.parametrize(
    ("lhs", "rhs", "given", "expected"),
    [
        ("b**a*x**(a - 1)*exp(-b*x)/gamma(a)", "x**(a - 1)*exp(-b*x)", "pos(a, b, x)", True),
        (
            "binomial(n, k)*x**k*(1 - x)**(n - k)",
            "x**k*(1 - x)**(n - k)",
            "nat(n, k) & (k <= n) & (x >= 0) & (x <= 1)",
            True,
        ),
        ("exp(-(x - m)**2/2)", "exp(x*m - x**2/2)", "x == x", True),
        ("c*(x - 1)", "x - 1", "c > 0", True),
        ("c*x", "x", "c >= 0", False),
        ("x**a", "x**(a - 1)", "pos(a, x)", False),
    ],
)
def test_proportionality(lhs, rhs, given, expected):
    relation = Relation(formula(lhs), "∝", formula(rhs), (formula(given),), (Symbol("x"),))
    assert proves(relation.goal()) == expected


@pytest.mark.parametrize(("decimal", "expected"), [("2.355", True), ("2.354", False)])
def test_a_decimal_is_meant_to_the_digits_that_it_shows(decimal, expected):
    assert proves(relations(rf"2 \sqrt{{2 \ln 2}} = {decimal}")[0].goal()) == expected


ZETA = {"zeta": sequent("s > 1 ⊢ Sum(k, 1, oo, k**-s*zeta(k + 1)) == digamma(s)")}  # made up


def test_a_lemma_is_instantiated_and_listed():
    goal = sequent("t > 0 ⊢ 2*Sum(j, 1, oo, j**-(t + 1)*zeta(j + 1)) == 2*digamma(t) + 2/t")
    assert prove(goal, lemmas=ZETA).lemmas == ("zeta",)
    assert not proves(goal)


def test_the_hypotheses_of_a_lemma_are_checked_again():
    goal = sequent("t > 0 ⊢ Sum(j, 1, oo, j**-t*zeta(j + 1)) == digamma(t)")
    assert not proves(goal, lemmas=ZETA)


def test_a_lemma_that_is_not_needed_is_not_listed():
    assert prove(sequent("s > 1 ⊢ s/s == 1"), lemmas=ZETA).lemmas == ()


def test_a_hinted_lemma_is_proved_before_it_is_used():
    goal = sequent("x > 0 ⊢ exp(x) >= 1 + x + x**2/2 + log(x + 1) - x")
    assert proves(goal, Hints(lemmas=(sequent("u > 0 ⊢ log(u) <= u - 1"),)))
    false = sequent("x > 0 ⊢ exp(x) == x")
    assert not proves(false, Hints(lemmas=(false,)))


def test_hinted_cases_must_be_exhaustive():
    goal, x = sequent("⊢ x**2 > 0"), Symbol("x")
    assert not proves(goal, Hints(cases=(x > 0, x < 0)))


def test_a_wrong_hint_does_no_harm():
    assert proves(sequent("x > 0 ⊢ x/x == 1"), Hints(induction=Symbol("x")))


def test_a_huge_expansion_is_given_up():
    outcome = prove(sequent("⊢ Sum(k, 1, 60, x_[k])**3 == 0"))
    assert isinstance(outcome, Unproved)
    assert "limit" in outcome.reason


@pytest.mark.parametrize("text", ["9**9**9 > 9**9**8", "2**(10**12) == 4**(5*10**11)"])
def test_huge_numbers_are_not_worked_out(text):
    assert isinstance(prove(sequent(f"⊢ {text}")), Theorem | Unproved)


@pytest.mark.parametrize(
    ("hypotheses", "expected"),
    [
        ("x > 1, x < 0", True),
        ("nat(n), n > 0, n < 1", True),
        ("log(x) > 0, x <= 0", True),
        ("each(y_[i] > 0), y_[1] == 0", True),
        ("each(y_[i] > 0, 1, n), y_[1] == 0", False),
        ("x > 0, x < 1", False),
        ("~(1/x > 0), ~(1/x <= 0)", False),
    ],
)
def test_contradictory_hypotheses(hypotheses, expected):
    assert contradictory(formula(f"[{hypotheses}]")) == expected


@pytest.mark.parametrize(
    "fact", [*GAMMA_BOUNDS, *DIGAMMA_BOUNDS, *ANGLE_SUMS.values()], ids=lambda fact: fact.name
)
def test_the_cited_bounds_hold_numerically(fact):
    assert check(fact.goal, Effort(points=30, aimed=False)).outcome == "agreed"


def test_an_analysis_that_needs_itself_is_given_up_early(monkeypatch):
    monkeypatch.setattr("gpverify.tactics.prove.ProofSession", partial(ProofSession, budget=20_000))
    slope = "D(p, cases(p, (0 <= p) & (p <= 1)))"
    outcome = prove(sequent(f"0 <= p, p <= 1, defined({slope}) ⊢ {slope} == 1"))
    assert outcome.reason.startswith("could not show")
