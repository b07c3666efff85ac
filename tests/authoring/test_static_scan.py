import pytest

from gpverify.authoring.loading import load

ABOVE = "from gpverify import *\nx = real('x')\nrows = solve('r', x > 1).implies(x > 0)\n"


@pytest.mark.parametrize("body", ["solve('s', x > 2).implies(x > 1)", "rows.iff(2 * x > 0)"])
def test_rows_that_only_a_script_would_solve_are_an_error(tmp_path, body):
    file = tmp_path / "proof.py"
    file.write_text(f"{ABOVE}if __name__ == '__main__':\n    {body}\n")
    assert [problem.location.line for problem in load(file).problems] == [4]
