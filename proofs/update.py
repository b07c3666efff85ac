"""The exposure-adjusted update: evidence, posterior, and what happens at zero exposure.

In words: examples/gamma-poisson.md.
"""

from gpverify import (
    Γ,
    calc,
    claim,
    counterexample,
    defined,
    exp,
    for_all,
)

from .densities import gamma_kernel, gamma_norm, zero_exposure_mass
from .likelihood import bayes, bayes_model, data_discrete, sample_model
from .notation import (
    E,
    S,
    a,
    admissible,
    b,
    c,
    c_all,
    e,
    i,
    impossible,
    m,
    n,
    over_λ,
    posterior,
    prior,
    y,
    λ,
    ℓ,
)

# Admissible and impossible data

exhaustive = (
    claim(
        "cases-exhaustive",
        admissible | impossible,
        title="Data are either admissible or impossible",
    )
    .also(~(admissible & impossible))
    .note(
        """Admissibility cannot be read off (S, E). With e = (0, 1), the counts y = (1, 0) are
        impossible and y = (0, 1) are fine, and both have S = E = 1."""
    )
)
two_exposures = [n.eq(2), e[1].eq(0), e[2].eq(1), S.eq(1)]
counterexample(
    "totals-do-not-show-admissible",
    admissible,
    given=two_exposures,
    title="Some data with S = E = 1 are impossible",
)
counterexample(
    "totals-do-not-show-impossible",
    impossible,
    given=two_exposures,
    title="Some data with S = E = 1 are admissible",
)

zero_likelihood = claim(
    "impossible-likelihood",
    ℓ.eq(0),
    given=impossible,
    uses=zero_exposure_mass,
    title="Impossible data have likelihood 0",
)

zero_evidence = claim(
    "impossible-evidence",
    m.eq(0),
    given=impossible,
    uses=zero_likelihood,
    title="Impossible data have evidence 0, and no posterior",
)
zero_evidence.also(~defined(ℓ * prior / m))

# The likelihood

factored = claim(
    "lik-factor",
    ℓ.eq(c_all * λ**S * exp(-E * λ)),
    uses=sample_model,
    title="The likelihood depends on λ only through S and E",
)

filtered = claim(
    "c-filtered",
    c.eq(c_all),
    given=admissible,
    uses=zero_exposure_mass,
    title="On admissible data, the constant may skip zero exposures",
)
filtered.also(ℓ.eq(c * λ**S * exp(-E * λ)), by=factored)

c_positive = (
    claim("c-positive", c > 0, title="c is always positive, and c* just on admissible data")
    .also(c.eq(1), given=for_all(i, 1, n)(e[i].eq(0)))
    .also(c_all > 0, given=admissible)
    .also(c_all.eq(0), given=impossible)
)

# The evidence

joint = claim(
    "joint-kernel",
    (ℓ * prior).eq(c * b**a / Γ(a) * λ ** (a + S - 1) * exp(-(b + E) * λ)),
    given=admissible,
    uses=[factored, filtered],
    title="Likelihood times prior is a Gamma kernel",
).note("This is the whole product, with its constants, and not only the part that depends on λ.")

params_positive = claim(
    "params-positive", a + S > 0, title="The updated shape and rate are positive"
).also(b + E > 0)

gamma_ratio = b**a * Γ(a + S) / (Γ(a) * (b + E) ** (a + S))

evidence = (
    calc("evidence", m, uses=[params_positive, gamma_kernel], title="The evidence in closed form")
    .eq(c_all * gamma_ratio, by=factored)
    .eq(c * gamma_ratio, given=admissible, by=[filtered, joint])
    .note(
        """c skips zero exposures and is always positive, so with it the formula is wrong on
    impossible data. With c* it holds for all data, but c* may be 0 and not cancel."""
    )
)
counterexample(
    "evidence-needs-admissible",
    m.eq(c * gamma_ratio),
    title="With c, the formula for the evidence fails on impossible data",
)

evidence_positive = claim(
    "evidence-positive",
    m > 0,
    given=admissible,
    uses=[evidence, c_positive],
    title="Admissible data have positive evidence",
)

# The posterior

posterior_density = claim(
    "posterior-density",
    (ℓ * prior / m).eq(posterior),
    given=admissible,
    uses=[evidence, evidence_positive],
    title="The posterior density is that of Gamma(a + S, b + E)",
)

claim(
    "posterior-norm",
    over_λ(posterior).eq(1),
    uses=[gamma_norm, params_positive],
    title="The posterior density integrates to 1",
).note(
    """This holds on impossible data too, such as E = 0 with S > 0. So a test of normalisation
    passes where no posterior exists."""
)
counterexample(
    "posterior-needs-admissible",
    (ℓ * prior / m).eq(posterior),
    given=E.eq(0),
    title="With E = 0 and S > 0 the quotient is 0/0",
)

null_data = claim(
    "null-data",
    bayes.has_null_data(impossible),
    uses=[zero_evidence, data_discrete],
    title="Impossible data have probability 0",
)

bayes_kernel = claim(
    "bayes-kernel",
    bayes.has_posterior(posterior, on=admissible),
    uses=[bayes_model, posterior_density, null_data, exhaustive],
    title="Gamma(a + S, b + E) is the conditional law of λ",
).note(
    """A posterior kernel needs a value at all data. On null data any probability law will
    do, and we take the prior."""
)

all_zero = for_all(i, 1, n)(e[i].eq(0) & y[i].eq(0))

prior_recovered = (
    claim(
        "prior-recovered",
        posterior.eq(prior),
        given=[S.eq(0), E.eq(0)],
        uses=posterior_density,
        title="With S = E = 0 the posterior is the prior",
    )
    .also(m.eq(1))
    .note("S = 0 alone does not give back the prior, and n = 0 is not the only way to S = E = 0.")
)
(
    claim(
        "prior-recovered-empty",
        S.eq(0) & E.eq(0),
        given=n.eq(0),
        uses=prior_recovered,
        title="The empty sample gives back the prior",
    )
    .also((ℓ * prior / m).eq(prior))
    .also(m.eq(1))
)
(
    claim(
        "prior-recovered-zeros",
        S.eq(0) & E.eq(0),
        given=all_zero,
        uses=prior_recovered,
        title="So does a sample with no exposure",
    )
    .also((ℓ * prior / m).eq(prior))
    .also(m.eq(1))
)
counterexample(
    "prior-needs-zero-exposure",
    posterior.eq(prior),
    given=S.eq(0),
    title="Zero counts at a positive exposure do move the prior",
)
