"""Code against the math: SciPy and a hand-written routine, checked against proved formulas.

Run it with `pytest examples/test_against_scipy.py`.
"""

import pytest
from gpverify.proofs.mixture import marginal
from gpverify.proofs.notation import prior
from gpverify.proofs.update import posterior_density
from hypothesis import given, settings
from scipy import stats

from gpverify.testing import Mismatch, check_function, points


def test_nbinom_is_the_proved_marginal():
    check_function(lambda k, a, b, E: stats.nbinom.pmf(k, a, b / (b + E)), marginal)


def test_the_prior_takes_a_scale():
    check_function(lambda λ, a, b: stats.gamma.pdf(λ, a, scale=1 / b), prior)


def test_a_rate_passed_as_a_scale_is_caught():
    with pytest.raises(Mismatch) as caught:
        check_function(lambda λ, a, b: stats.gamma.pdf(λ, a, scale=b), prior)
    assert caught.value.arguments == {"λ": 1.0, "a": 1.0, "b": 2.0}


def posterior_from_totals(λ, a, b, y, e):
    return stats.gamma.pdf(λ, a + sum(y), scale=1 / (b + sum(e)))


def posterior_with_default_exposure(λ, a, b, y, e):
    """Takes an exposure of 0 for a missing one, and fills in 1."""
    return posterior_from_totals(λ, a, b, y, [exposure or 1 for exposure in e])


def test_the_posterior_needs_only_the_totals():
    check_function(posterior_from_totals, posterior_density)


def test_a_mishandled_zero_exposure_is_caught():
    with pytest.raises(Mismatch) as caught:
        check_function(posterior_with_default_exposure, posterior_density)
    assert (caught.value.arguments["e"], caught.value.arguments["y"]) == ([0.0], [0])


def test_impossible_data_must_be_refused():
    def posterior(λ, a, b, y, e):
        if any(count and not exposure for count, exposure in zip(y, e, strict=True)):
            raise ValueError("a count at zero exposure is impossible")
        return posterior_from_totals(λ, a, b, y, e)

    quotient = posterior_density.statement().lhs  # 0/0 on impossible data
    options = {"must_refuse": True, "examples": 20}
    check_function(posterior, quotient, **options)
    with pytest.raises(Mismatch, match="the formula is undefined"):
        check_function(posterior_from_totals, quotient, **options)


@settings(database=None, derandomize=True, deadline=None, max_examples=50)
@given(points(posterior_density))
def test_the_strategy_draws_only_possible_data(point):
    assert all(e > 0 or y == 0 for y, e in zip(point["y"], point["e"], strict=True))
