"""The points that spare the solver must never speak against what follows."""

import pytest
from formulas import sequent

from gpverify.syntax.terms import OO, ForAll, Indexed, Symbol
from gpverify.tactics.advice.examples import examples


def refutes(text):
    goal = sequent(text)
    return examples(goal.hypotheses).refute(goal.conclusion)


@pytest.mark.parametrize("text", ["a > 0, b > 0 ⊢ a > b", "x > 0 ⊢ log(x) > 0", "y == 2*x ⊢ y > x"])
def test_what_does_not_follow_fails_at_a_point(text):
    assert refutes(text)


@pytest.mark.parametrize(
    "text", ["a > b, b > 0 ⊢ a*a > b*b", "x > 0 ⊢ exp(log(x)) == x", "x > 1, x < 1 ⊢ x > 5"]
)
def test_what_follows_fails_at_none(text):
    assert not refutes(text)


def test_a_premise_about_all_members_holds_of_each():
    i = Symbol("i")
    positive = ForAll(i, Indexed("y", (i,)) > 0, -OO, OO)
    far = Indexed("y", (i - i + 17,))
    assert not examples((positive,)).refute(far > 0)
    assert examples((positive,)).refute(far > 1)


def test_a_search_that_was_cut_short_leaves_the_points_as_they_were(monkeypatch):
    def overflow(*_):
        raise RecursionError

    text = "early > 0, late > 0 ⊢ early > late"
    with monkeypatch.context() as patch:
        patch.setattr("gpverify.tactics.advice.examples._Point.holds", overflow)
        with pytest.raises(RecursionError):
            refutes(text)
    assert refutes(text)
