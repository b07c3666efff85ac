"""What Arb and mpmath add to a failure that rests on an estimate."""

import pytest
from formulas import sequent

from gpverify.audit.judging import verdicts
from gpverify.audit.judging.second_opinion import reviewed
from gpverify.audit.judging.tasks import Task
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Proposition
from gpverify.numeric.evidence import Evidence, Witness


def judged(line):
    goal = sequent(line)
    return verdicts.judge(Task(Reading(Proposition(goal.conclusion, goal.hypotheses))), Precision())


@pytest.mark.parametrize(
    ("line", "certified", "seconded"),
    [
        ("a > 0 ⊢ Int(x, 0, a, exp(sin(x))) == a", "ball", False),
        ("a > 0 ⊢ Int(x, 0, oo, x**a*exp(-x)) == gamma(a + 2)", "ball", False),
        ("⊢ Sum(k, 0, oo, 1/factorial(k)) == 3", "ball", False),
        ("⊢ Int(x, 0, oo, exp(-x**2 - x**3)) == 1", None, True),
        ("⊢ Sum(k, 1, oo, 1/k**k) == 1", None, True),
    ],
)
def test_a_failure_is_certified_or_seconded(line, certified, seconded):
    found = judged(line)
    assert found.verdict == "refuted"
    assert (found.witness.certified, found.witness.seconded) == (certified, seconded)


def test_a_wrong_estimate_refutes_nothing(monkeypatch):
    wrong = Evidence("failed", witness=Witness({}, "0.5", "1.2"))
    monkeypatch.setattr(verdicts, "check", lambda *_: wrong)
    found = judged("⊢ Sum(k, 1, oo, 1/k**k) > 6/5")
    assert found.verdict == "open"
    assert "mpmath finds 1.29128599706266" in found.reason


def test_a_true_step_is_never_certified_to_fail():
    for line in ("⊢ Int(x, 0, 1, exp(x)) == e - 1", "⊢ Int(x, 0, oo, exp(-x)) == 1"):
        assert "mpmath finds" in reviewed(Witness({}, "5", "1"), sequent(line))


def test_a_gap_too_fine_for_mpmath_still_refutes():
    goal = sequent("⊢ Sum(k, 1, oo, 1/k**k) == Int(x, 0, 1, x**-x) + 1/10**45")
    assert reviewed(Witness({}, "1.29128599706266", "1.29128599706266"), goal).seconded
