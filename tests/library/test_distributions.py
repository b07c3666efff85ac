import pytest
from scipy import stats

from gpverify.errors import GpverifyError
from gpverify.kernel.theorem import Theorem
from gpverify.library import distributions as laws
from gpverify.library.distribution_names import CONVENTIONS
from gpverify.numeric.decide import Point, evaluate
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import Symbol, as_term
from gpverify.tactics.prove import prove

THIRD = as_term(1) / 3
REFERENCES = [
    (laws.Poisson(3), stats.poisson(3)),
    (laws.NegativeBinomial(4, success=THIRD), stats.nbinom(4, 1 / 3)),
    (laws.NegativeBinomial(4, mean=8), stats.nbinom(4, 1 / 3)),
    (laws.Bernoulli(THIRD), stats.bernoulli(1 / 3)),
    (laws.Binomial(5, THIRD), stats.binom(5, 1 / 3)),
    (laws.BetaBinomial(5, 2, 3), stats.betabinom(5, 2, 3)),
    (laws.Geometric(THIRD), stats.geom(1 / 3, loc=-1)),
    (laws.Geometric(THIRD, start=1), stats.geom(1 / 3)),
    (laws.DiscreteUniform(-1, 4), stats.randint(-1, 5)),
    (laws.Uniform(-1, 4), stats.uniform(-1, 5)),
    (laws.Gamma(3, rate=2), stats.gamma(3, scale=1 / 2)),
    (laws.Gamma(3, scale=2), stats.gamma(3, scale=2)),
    (laws.InverseGamma(3, 2), stats.invgamma(3, scale=2)),
    (laws.Exponential(rate=2), stats.expon(scale=1 / 2)),
    (laws.Exponential(scale=2), stats.expon(scale=2)),
    (laws.ChiSquared(3), stats.chi2(3)),
    (laws.Beta(2, 5), stats.beta(2, 5)),
    (laws.Normal(1, variance=4), stats.norm(1, 2)),
    (laws.Normal(1, sd=4), stats.norm(1, 4)),
    (laws.Normal(1, precision=4), stats.norm(1, 1 / 2)),
    (laws.LogNormal(0, variance=4), stats.lognorm(2)),
    (laws.StudentT(5), stats.t(5)),
    (laws.FisherF(3, 7), stats.f(3, 7)),
    (laws.Cauchy(1, 2), stats.cauchy(1, 2)),
    (laws.Laplace(1, 2), stats.laplace(1, 2)),
    (laws.Logistic(1, 2), stats.logistic(1, 2)),
    (laws.Gumbel(1, 2), stats.gumbel_r(1, 2)),
    (laws.Wald(2, 3), stats.invgauss(1 / 6, scale=9)),
    (laws.InverseGaussian(2, 3), stats.invgauss(2 / 3, scale=3)),
    (laws.Pareto(minimum=THIRD, shape=2), stats.pareto(2, scale=1 / 3)),
    (laws.Weibull(shape=3, scale=2), stats.weibull_min(3, scale=2)),
    (laws.Rayleigh(2), stats.rayleigh(scale=2)),
]
MEANINGS = {meaning.note: meaning for found in CONVENTIONS.values() for meaning in found}


def value(term):
    return float(evaluate(unfold(term), Point({})))


@pytest.mark.parametrize(("law", "reference"), REFERENCES)
def test_density_agrees_with_scipy(law, reference):
    if law.discrete:
        assert value(law.pmf(1)) == pytest.approx(reference.pmf(1))
    else:
        assert value(law.pdf(2 * THIRD)) == pytest.approx(reference.pdf(2 / 3))


@pytest.mark.parametrize("note", MEANINGS)
def test_every_law_is_proved_to_have_mass_one(note):
    meaning = MEANINGS[note]
    law = meaning.build(*[Symbol(name) for name in "abc"[: len(meaning.parameters)]])
    result = prove(law.normalized)
    assert isinstance(result, Theorem), result


@pytest.mark.parametrize(
    ("note", "arguments", "reference"),
    [
        ("NegativeBinomial(size, mean)", (4, 8), stats.nbinom(4, 1 / 3)),
        ("NegativeBinomial(size, success; counting trials)", (4, THIRD), stats.nbinom(4, 1 / 3, 4)),
        ("NegativeBinomial(success, size)", (THIRD, 4), stats.nbinom(4, 1 / 3)),
        ("NegativeBinomial(mean, dispersion)", (6, THIRD), stats.nbinom(3, 1 / 3)),
        ("Binomial(success, trials)", (THIRD, 5), stats.binom(5, 1 / 3)),
        ("LogNormal(location, precision)", (0, 4), stats.lognorm(1 / 2)),
        ("LogNormal(sd, median)", (THIRD, 2), stats.lognorm(1 / 3, scale=2)),
        ("StudentT(degrees, location, sd or scale)", (5, 1, 2), stats.t(5, 1, 2)),
        ("StudentT(degrees, location, variance)", (5, 1, 4), stats.t(5, 1, 2)),
        ("StudentT(location, variance, degrees)", (1, 4, 5), stats.t(5, 1, 2)),
        ("StudentT(location, sd or scale, degrees)", (1, 2, 5), stats.t(5, 1, 2)),
        ("StudentT(location, precision, degrees)", (1, 4, 5), stats.t(5, 1, 1 / 2)),
        ("Logistic(location, rate)", (1, 2), stats.logistic(1, 1 / 2)),
        ("Pareto(shape, scale; from 0)", (3, 2), stats.lomax(3, scale=2)),
        ("Weibull(shape, rate of x^shape)", (2, 4), stats.weibull_min(2, scale=1 / 2)),
        ("Weibull(shape, scale of x^shape)", (2, 4), stats.weibull_min(2, scale=2)),
        ("Weibull(shape, inverse scale)", (2, 4), stats.weibull_min(2, scale=1 / 4)),
        ("Weibull(rate of x^shape, shape)", (4, 2), stats.weibull_min(2, scale=1 / 2)),
    ],
)
def test_a_parameterisation_has_the_total_and_mean_of_its_law(note, arguments, reference):
    law = MEANINGS[note].build(*map(as_term, arguments))
    assert value(law.expectation(lambda _: 1)) == pytest.approx(1)
    assert value(law.expectation(lambda x: x)) == pytest.approx(reference.mean())
    height = reference.pmf(5) if law.discrete else reference.pdf(1)
    assert value(law.density(5 if law.discrete else 1)) == pytest.approx(height)


def test_a_parameter_is_not_captured_by_the_variable_of_integration():
    x = Symbol("x")
    assert laws.Gamma(x, rate=1).normalized.conclusion.free == {"x"}


@pytest.mark.parametrize("options", [{}, {"rate": 1, "scale": 1}])
def test_rate_or_scale_must_be_named(options):
    with pytest.raises(GpverifyError, match="exactly one of rate= or scale="):
        laws.Gamma(2, **options)


def test_a_mass_is_not_a_density():
    with pytest.raises(GpverifyError, match=r"use \.pmf"):
        laws.Poisson(1).pdf(2)
