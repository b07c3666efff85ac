import pytest

import gpverify as gp
from gpverify import (
    Likelihood,
    borel,
    boxes_exhaust,
    continuous,
    discrete,
    exp,
    indicator,
    oo,
    piecewise,
    product,
    sample_space,
    summation,
    sums_to_one,
)
from gpverify.claims.statements import Goal
from gpverify.kernel import logic
from gpverify.kernel.errors import Rejected
from gpverify.kernel.measure.rules import conclude
from gpverify.kernel.theorem import Theorem
from gpverify.syntax.terms import TRUE
from gpverify.tactics.measure import derive
from gpverify.tactics.prove import Unproved, context_of, prove

a, b, λ = gp.positive("a b λ")
u, x = gp.nonnegative("u x")
n, k, j = gp.natural("n k j")
i, signed = gp.integer("i s")
y, e, w = gp.natural.family("y"), gp.nonnegative.family("e"), gp.real.family("w")
floor, f = gp.functions.floor, gp.function("f")


def P(count, mean):
    return gp.Poisson(mean).pmf(count)


def over_sample(factor):
    return Likelihood(product(i, 1, n)(factor), λ, counts)


q, prior = P(k, u * λ), gp.Gamma(a, rate=b).pdf(λ)
counts, count = sample_space(y[i], n), sample_space(k)
sample, single = over_sample(P(y[i], e[i] * λ)), Likelihood(q, λ, count)
bayes, updated = single.with_prior(prior), gp.Gamma(a + k, rate=b + u).pdf(λ)
possible = (u > 0) | k.eq(0)
future = Likelihood(P(j, λ), λ, sample_space(j))
predicted = gp.NegativeBinomial(a + k, success=(b + u) / (b + u + 1)).pmf(j)
bump = abs(λ - 1)


def attempt(property, given=(), **lemmas):
    return derive(gp.claim("c", property, given=given).statement(), lemmas)


# Each variant, the rule that lacks a premise, and that premise.
REJECTED = {
    "times floor": (continuous(q * floor(λ), λ), "composition", "continuous operations"),
    "guard on λ": (continuous(piecewise((q, λ < 1), otherwise=0), λ), "fixed cases", "free of λ"),
    "pole": (continuous(q / (λ - 1), λ), "composition", "defined on the whole domain"),
    "prior at 0": (
        continuous(gp.Gamma(a, rate=b).pdf(x), x),
        "composition",
        "defined on the whole domain",
    ),
    "case omitted": (continuous(piecewise((q, u > 0)), λ), "fixed cases", "exhaustive"),
    "negative power": (
        continuous((u * λ) ** signed, λ),
        "composition",
        "defined on the whole domain",
    ),
    "moving limit": (continuous(summation(k, 0, floor(λ))(q), λ), "finite families", "free of λ"),
    "series": (
        continuous(summation(k, 0, oo)(bump / (1 + bump) ** k), λ),
        "finite families",
        "finite range",
    ),
    "signed terms": (
        Likelihood((-1) ** k * q, λ, count).box_sums_increase(),
        "nonnegative series",
        "nonnegative",
    ),
    "uncountable sections": (
        Likelihood(indicator(λ.eq(x)), λ, sample_space(x)).jointly_measurable(),
        "sections",
        "countable",
    ),
    "opaque": (borel(f(λ), λ), "known dependence", "nothing is known"),
    "infinite sample": (discrete(sample_space(y[i], oo)), "countability", "finitely many"),
    "boxes from 1": (boxes_exhaust(counts, start=1), "countability", "cover"),
    "no factorial": (
        over_sample(exp(-e[i] * λ) * (e[i] * λ) ** y[i]).is_kernel(),
        "product mass",
        "total mass 1",
    ),
    "mass 1 at exposure 0": (
        over_sample(piecewise((P(y[i], e[i] * λ), e[i] > 0), otherwise=1)).is_kernel(),
        "product mass",
        "total mass 1",
    ),
    "impossible data": (bayes.has_posterior(updated), "Bayesian models", "positive evidence"),
    # Further side conditions of the rules.
    "zero to a moving power": (continuous(0**x, x), "composition", "positive base or exponent"),
    "only separately": (continuous(x**u, x, u), "composition", "positive base or exponent"),
    "moving filter": (
        continuous(summation(i, 1, n, where=i < λ)(1), λ),
        "finite families",
        "free of λ",
    ),
    "indicator": (continuous(indicator(λ < 1), λ), "fixed cases", "free of λ"),
    "moving index": (continuous(e[k], k), "known dependence", "nothing is known"),
    "integral": (
        continuous(gp.integral(x, 0, 1)(x * λ), λ),
        "known dependence",
        "nothing is known",
    ),
    "undefined Borel": (borel(floor(λ) / (λ - 1), λ), "composition", "defined on the whole domain"),
    "real data": (discrete(sample_space(w[i], n)), "countability", "whole-number"),
    "real size": (discrete(sample_space(y[i], u)), "countability", "natural number"),
    "undefined section": (
        Likelihood(λ / k, λ, count).preimages_are_unions(),
        "sections",
        "defined",
    ),
    "beyond the sample": (
        Likelihood(λ * y[n + 1], λ, counts).is_measure(),
        "nonnegative series",
        "from 1 to n",
    ),
    "space moves": (
        Likelihood(q, λ, sample_space(k, upto=floor(λ))).is_measure(),
        "nonnegative series",
        "free of λ",
    ),
    "coupled factors": (
        sums_to_one(product(i, 1, n)(P(y[i], summation(j, 1, n)(y[j]))), counts),
        "product mass",
        "own count",
    ),
    "filtered factors": (
        sums_to_one(product(i, 1, n, where=e[i] > 0)(P(y[i], e[i])), counts),
        "product mass",
        "a product",
    ),
    "signed measure": (
        Likelihood(k - λ, λ, count).is_measure(),
        "nonnegative series",
        "nonnegative",
    ),
    "signed sums": (
        Likelihood(k - λ, λ, count).sums_are_measurable(),
        "nonnegative series",
        "nonnegative",
    ),
    "improper evidence": (
        single.with_prior(2 * prior).evidence_sums_to_one(),
        "Bayesian models",
        "proper",
    ),
    "signed factors": (
        sums_to_one(3 * k - 1, sample_space(k, upto=1)),
        "product mass",
        "nonnegative",
    ),
    "wrong empty total": (sample.has_total(k, P(k, λ)), "convolution", "empty sample"),
    "wrong total": (sample.has_total(k, P(k, n * λ)), "convolution", "convolution with one more"),
    "factors see the size": (
        over_sample(P(y[i], n)).has_total(k, P(k, n * n)),
        "convolution",
        "free of it",
    ),
    "wrong marginal total": (
        over_sample(P(y[i], λ)).with_prior(prior).has_total(k, P(k, n), conditional=P(k, n * λ)),
        "Bayesian models",
        "the total's mass",
    ),
    "no point mass": (sample.is_point_mass(), "product mass", "empty sample"),
    "improper prior": (
        single.with_prior(2 * prior).has_joint_law(),
        "Bayesian models",
        "proper prior",
    ),
    "signed prior": (
        single.with_prior((2 - λ) * exp(-λ)).has_joint_law(),
        "Bayesian models",
        "nonnegative",
    ),
    "prior from data": (
        single.with_prior(updated).has_joint_law(),
        "Bayesian models",
        "free of the data",
    ),
    "wrong marginal": (bayes.has_marginal(P(k, u)), "Bayesian models", "the integral"),
    "not null": (bayes.has_null_data(k > 0), "Bayesian models", "evidence 0"),
    "wrong posterior": (
        bayes.has_posterior(prior, on=possible),
        "Bayesian models",
        "stated density",
    ),
    "data left out": (bayes.has_posterior(updated, on=k.eq(0)), "Bayesian models", "evidence 0"),
    "set moves": (bayes.has_null_data(λ < 0), "Bayesian models", "free of λ"),
    "same data twice": (
        bayes.has_predictive(single, 1, posterior=updated, on=possible),
        "Bayesian models",
        "name of their own",
    ),
    "wrong predictive": (
        bayes.has_predictive(future, P(j, 1), posterior=updated, on=possible),
        "Bayesian models",
        "new likelihood",
    ),
}


@pytest.mark.parametrize("name", REJECTED)
def test_a_missing_premise_is_named(name):
    property, rule, premise = REJECTED[name]
    result = attempt(property)
    assert isinstance(result, Unproved)
    assert result.reason.startswith(f"the rule of {rule} needs ")
    assert premise in result.reason


@pytest.mark.parametrize(
    ("property", "given", "premise"),
    [
        (single.is_measure(), k < 3, "leave the data k free"),
        (bayes.has_joint_law(), λ < 1, "proper prior"),
        (bayes.has_joint_law(), λ.ne(1), "an interval"),
        (borel(λ, λ), f(λ) > 0, "nothing is known"),
    ],
)
def test_hypotheses_that_break_a_premise(property, given, premise):
    assert premise in attempt(property, given).reason


@pytest.mark.parametrize(
    ("property", "cited"),
    [
        (continuous(piecewise((q / u, u > 0), otherwise=λ**λ), λ), "closure-of-continuity"),
        (borel(q * floor(λ) + indicator(λ < 1), λ), "closure-of-measurability"),
        (discrete(sample_space(signed)), "countable-choice"),
        (over_sample((e[i] * λ) ** y[i]).sums_are_measurable(), "monotone-limit"),
        (sample.is_kernel(), "exponential-series"),
        (bayes.has_predictive(future, predicted, posterior=updated, on=possible), "bayes-theorem"),
    ],
)
def test_a_derivation_cites_its_theorems(property, cited):
    theorem = attempt(property)
    assert isinstance(theorem, Theorem), theorem.reason
    assert cited in [fact.name for fact in theorem.facts]


def test_an_earlier_claim_serves_only_where_its_hypotheses_hold():
    property = continuous(f(λ, u), λ)
    earlier = gp.claim("f", property, given=u > 0).statement()
    assert attempt(property, u > 1, earlier=earlier).lemmas == ("earlier",)
    assert isinstance(attempt(property, earlier=earlier), Unproved)


def test_a_prior_that_was_proper_on_another_range_is_not_recalled():
    earlier = gp.claim("law", bayes.has_joint_law()).statement()
    assert isinstance(attempt(bayes.has_joint_law(), λ < 1, earlier=earlier), Unproved)


def test_continuity_on_two_halves_does_not_join():
    context = context_of(())
    halves = [λ < 1, ~(λ < 1)]
    pieces = [conclude(context.assume(half), continuous(λ, λ), prove) for half in halves]
    assert pieces[0].conclusion != pieces[1].conclusion
    with pytest.raises(TypeError, match="no formula"):
        logic.cases(context, halves, pieces)


def test_a_rule_checks_the_premises_it_is_given():
    with pytest.raises(Rejected, match="countability"):
        conclude(context_of(()), discrete(count), lambda *_: prove(Goal((), TRUE)))
