"""True steps of calculus are proved, and false ones are not."""

from pathlib import Path

import cases
import pytest

from gpverify.kernel.theorem import Theorem
from gpverify.tactics.prove import prove

LINES = (Path(__file__).parents[1] / "data" / "calculus.txt").read_text("utf-8").splitlines()


def steps(label):
    return [line[2:] for line in LINES if line.startswith(label)]


@pytest.mark.parametrize("step", steps("+"))
def test_true_step_is_proved(step):
    result = prove(cases.goal(*step.split(" ;; ")))
    assert isinstance(result, Theorem), result.reason


@pytest.mark.parametrize("step", steps("-"))
def test_false_step_is_not_proved(step):
    assert not isinstance(prove(cases.goal(*step.split(" ;; "))), Theorem)
