"""What the kernel reads off the hypotheses without its solver."""

from itertools import product

import pytest
from formulas import sequent

from gpverify.kernel.side_conditions import solver
from gpverify.kernel.side_conditions.signs import at_a_glance
from gpverify.kernel.theorem import Context, Theorem
from gpverify.tactics.prove import prove


def is_seen(line):
    goal = sequent(line)
    return at_a_glance(Context(goal.hypotheses), goal.conclusion)


@pytest.mark.parametrize(
    ("given", "too_little", "conclusion"),
    [
        ("n >= 1", "n >= -1", "n + 1 >= 1"),
        ("p < 1", "p <= 1", "1 - p > 0"),
        ("n - 3 >= 0", "n + 3 >= 0", "n != 0"),
        ("a + x > 0", "a - x > 0", "x + a != 0"),
        ("a > 0", "a >= 0", "b < a + b"),
        ("x > 1", "x + x > 1", "x > 1"),
        ("x > 0", "x >= 0", "~(x == 0)"),
        ("each(y_[i] <= 1)", "each(y_[i] <= 1, 1, n)", "y_[k] - 1 <= 0"),
        ("x > abs(1 - 3)", "x > 1 - 3", "x > 1"),
    ],
)
def test_a_bound_is_moved_by_a_number(given, too_little, conclusion):
    assert is_seen(f"{given} ⊢ {conclusion}")
    assert not is_seen(f"{too_little} ⊢ {conclusion}")


def test_all_that_is_seen_of_one_bound_is_true():
    signs = ["<", "<=", "==", "!=", ">=", ">"]
    for given, wanted, side, end in product(signs, signs, ["x", "1 - x"], [0, 1, 2]):
        hypothesis, conclusion = f"x {given} 1", f"{side} {wanted} {end}"
        points = [{"x": k / 2} for k in range(-4, 7)]
        follows = all(eval(conclusion, at) for at in points if eval(hypothesis, at))
        assert is_seen(f"{hypothesis} ⊢ {conclusion}") == follows


@pytest.mark.parametrize(
    "line",
    [
        "p > 0, p < 1 ⊢ p/(1 - p) + 1 == 1/(1 - p)",
        "whole(n), n >= 1 ⊢ Sum(i, 1, n, y_[i] - m) == Sum(i, 1, n, y_[i]) - n*m",
        "⊢ abs(1/3 - 333/1000) <= 1/2000",
    ],
)
def test_an_ordinary_step_needs_no_solver(line, monkeypatch):
    monkeypatch.delattr(solver, "_check")
    assert isinstance(prove(sequent(line)), Theorem)
