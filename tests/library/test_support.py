import pytest

from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import judge
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation
from gpverify.kernel.errors import Rejected
from gpverify.kernel.measure.continuity import continuous
from gpverify.kernel.theorem import Context
from gpverify.library import distributions as laws
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import ONE, OO, TRUE, ZERO, Integral, IsInteger, Sum, Symbol, as_term

x = Symbol("x")
UNIFORM = laws.Uniform(0, 1)


def verdict(term, value):
    return judge(Task(Reading(Relation(term, "=", as_term(value), ()))), Precision()).verdict


@pytest.mark.parametrize(
    ("term", "right", "wrong"),
    [
        (UNIFORM.pdf(2), 0, 1),
        (Integral(x, UNIFORM.pdf(x), ZERO, as_term(2)), 1, 2),
        (laws.Exponential(rate=2).pdf(0), 2, 0),
        (laws.LogNormal(0, sd=1).pdf(0), 0, 1),
        (laws.DiscreteUniform(1, 2).pmf(ONE * 3 / 2), 0, ONE / 2),
    ],
)
def test_a_density_has_its_formula_on_the_support_only(term, right, wrong):
    assert verdict(term, right) in ("proved", "tested")
    assert verdict(term, wrong) == "refuted"


def test_a_law_is_undefined_at_a_parameter_out_of_range():
    assert verdict(laws.Bernoulli(2).pmf(1), 2) == "refuted"


def test_a_density_is_continuous_only_away_from_its_jumps():
    density = unfold(UNIFORM.pdf(x))
    assert continuous(Context([x > 0, x < 1]), density, x)
    with pytest.raises(Rejected):
        continuous(Context([x > 0]), density, x)


@pytest.mark.parametrize(
    "law", [laws.Binomial(-1, ONE / 2), laws.DiscreteUniform(3, 1), laws.Uniform(1, 1)]
)
def test_an_expectation_over_an_empty_range_is_undefined(law):
    assert verdict(law.expectation(lambda t: t), 0) == "refuted"


def test_an_expectation_over_a_finite_range_is_proved():
    assert verdict(laws.Binomial(4, ONE / 2).expectation(lambda t: t), 2) == "proved"


k, n = Symbol("k"), Symbol("n")
COIN, COUNT = laws.Bernoulli(ONE / 3), laws.Poisson(2)


@pytest.mark.parametrize(
    ("total", "value", "given"),
    [
        (Sum(k, COUNT.pmf(k), TRUE, as_term(-2), OO), ONE, ()),
        (Sum(k, COUNT.pmf(k) * COUNT.pmf(n - k), TRUE, ZERO, OO), laws.Poisson(4).pmf(n), ()),
        (
            Sum(k, COIN.pmf(k) * COIN.pmf(n - k), TRUE, ZERO, ONE),
            laws.Binomial(2, ONE / 3).pmf(n),
            (n <= 2,),
        ),
    ],
)
def test_a_sum_across_the_edge_of_a_support_is_proved(total, value, given):
    relation = Relation(total, "=", value, (IsInteger(n), n >= 0, *given))
    assert judge(Task(Reading(relation)), Precision()).verdict == "proved"
