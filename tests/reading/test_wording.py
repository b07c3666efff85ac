"""The words before a formula may vary, and a slip in it is still found."""

import pytest
from judging import last_step

SOLVING = [
    "Solving,",
    "Solving the equation:",
    "This holds if",
    "It is true exactly when",
    "So we set",
    "This requires",
    "Putting everything together,",
    "If we rearrange, we get",
    "Under this assumption,",
    "In other words,",
]


@pytest.mark.parametrize("words", SOLVING)
def test_a_solution_is_checked_against_its_equation(tmp_path, words):
    page = f"Suppose that $$ ax + b = c $$ {words} $$ x = (c @ b)/a $$"
    assert last_step(tmp_path, page.replace("@", "-")).judgement.verdict == "proved"
    wrong = last_step(tmp_path, page.replace("@", "+")).judgement
    assert wrong.verdict == "refuted" or wrong.suspect


def test_a_solution_does_not_vouch_for_itself(tmp_path):
    page = "Suppose $$ ax + b = c $$ with solution $$ x = (c + b)/a $$"
    assert last_step(tmp_path, page).judgement.verdict in ("refuted", "open")


@pytest.mark.parametrize(("choice", "passes"), [("c/3", True), ("c", False)])
def test_a_choice_must_meet_its_inequality(tmp_path, choice, passes):
    found = last_step(tmp_path, f"We need $$ 2d < c $$ so we choose $$ d = {choice} $$").judgement
    assert found.verdict in (("proved", "tested") if passes else ("open", "refuted"))
