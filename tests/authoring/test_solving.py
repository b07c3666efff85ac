import pytest

from gpverify import GpverifyError, check, derivative, exp, log, positive, real, solve

k, m, p, c = positive("k m p c")
x, y = real("x y")


def verdicts(claim):
    return [step.verdict for step in check(claim).steps]


def test_a_slip_is_refuted_only_in_its_own_row():
    rows = solve("line", (2 * x + 1).eq(y)).implies((2 * x).eq(y + 1)).implies(x.eq((y + 1) / 2))
    assert verdicts(rows) == ["refuted", "proved"]


@pytest.mark.parametrize(
    ("estimate", "verdict"), [(k / (k + m), "proved"), (m / (k + m), "refuted")]
)
def test_an_estimate_solves_its_stationarity_condition(estimate, verdict):
    slope = derivative(p)(k * log(p) + m * log(1 - p))
    assert verdicts(solve("mode", slope.eq(0), given=p < 1).iff(p.eq(estimate))) == [verdict] * 2


def test_a_lost_solution_passes_only_as_a_solution():
    assert verdicts(solve("root", (x**2).eq(4)).solved_by(x.eq(2))) == ["proved"]
    assert verdicts(solve("root", (x**2).eq(4)).iff(x.eq(2))) == ["refuted", "proved"]


def test_the_direction_of_an_inequality_matters():
    assert verdicts(solve("size", exp(-c * x) <= 1).implies(x >= 0)) == ["proved"]
    assert verdicts(solve("size", exp(-c * x) <= 1).implies(x <= 0)) == ["refuted"]


def test_a_system_is_one_row():
    system = solve("pair", (x + y).eq(3) & (x - y).eq(1))
    assert verdicts(system.iff(x.eq(2) & y.eq(1))) == ["proved"] * 2


def test_a_term_is_no_row():
    with pytest.raises(GpverifyError):
        solve("term", x + 1)
