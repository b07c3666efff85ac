"""The Gamma-Poisson mixture: one count has a negative binomial law.

In words: examples/gamma-poisson.md.
"""

from gpverify import (
    Γ,
    Likelihood,
    NegativeBinomial,
    calc,
    claim,
    counterexample,
    define,
    defined,
    definition,
    exp,
    factorial,
    indicator,
    model,
    positive,
    sample_space,
)

from .densities import E, gamma_kernel, gamma_norm, nb_norm
from .likelihood import kernel
from .notation import NB, F, P, a, b, g, j, k, over_λ, prior, λ
from .update import bayes_kernel

μ, r, p = positive("μ r p")

# The model

mix_model = model(
    "mix-model",
    "λ has the Gamma density g(λ; a, b), and given λ the count is Poisson with mean λE",
    title="The model of one count",
).note("The shape a and the rate b are positive and known, and the exposure E is not random.")

claim(
    "mix-reparam",
    P(k, μ).eq(P(k, define(r"\lambda", μ / E) * E)),
    given=E > 0,
    uses=mix_model,
    title="A mean μ is a rate λ = μ/E times the exposure",
).note("Setting λ = μ/E needs E > 0.")

prior_form = calc(
    "mix-prior-form",
    (b * λ) ** (a - 1) * exp(-λ * b) / Γ(a) * b,
    title="The prior, written in terms of bλ",
).eq(prior)

# The marginal law of the count

one_count = Likelihood(P(k, λ * E), λ, sample_space(k)).with_prior(prior)

total_probability = claim(
    "mix-total-probability",
    one_count.has_marginal(over_λ(P(k, λ * E) * prior)),
    uses=[mix_model, kernel],
    title="The count's mass is the integral over λ",
)

unit_integral = (
    calc(
        "mix-unit-integral",
        over_λ((b + E) ** (k + a) / Γ(a + k) * exp(-λ * (E + b)) * λ ** (k + a - 1)),
        uses=gamma_norm,
        title="The completed integrand is a Gamma density",
    )
    .eq(over_λ(g(λ, a + k, b + E)))
    .eq(1)
)

C = define("C", E**k * b**a / (factorial(k) * Γ(a)))

marginal = (
    calc(
        "mix-marginal",
        over_λ(P(k, λ * E) * prior),
        uses=total_probability,
        title="The count's marginal mass, for every E ≥ 0",
    )
    .eq(
        over_λ((λ * E) ** k / factorial(k) * exp(-λ * E) * prior_form.first),
        name="mix-substitute",
        by=prior_form,
    )
    .eq(
        C * over_λ(λ**k * exp(-λ * E) * λ ** (a - 1) * exp(-λ * b)),
        name="mix-constants",
        by=gamma_kernel,
    )
    .eq(C * over_λ(exp(-λ * (E + b)) * λ ** (k + a - 1)), name="mix-merge", by=gamma_kernel)
    .eq(
        C * Γ(a + k) / (b + E) ** (k + a) * unit_integral.first,
        name="mix-complete",
        by=gamma_kernel,
    )
    .eq(
        1 / (factorial(k) * Γ(a)) * (E / (b + E)) ** k * (b / (b + E)) ** a * Γ(a + k),
        name="mix-collect",
        by=unit_integral,
    )
    .eq(NB(k, a, b, E))
    .note("The chain survives E = 0 only because 0^0 = 1.")
)

odds = (
    calc(
        "mix-odds",
        marginal.statement("mix-collect").rhs,
        given=E > 0,
        title="The same mass in terms of the odds E/b, for E > 0",
    )
    .eq(Γ(a + k) / (factorial(k) * Γ(a)) * (b / E + 1) ** -k * (E / b + 1) ** -a)
    .note("This form divides by E, so it needs E > 0. At E = 0 it is right only as a limit.")
)
counterexample(
    "mix-odds-needs-exposure",
    odds.first.eq(odds.last),
    title="The form in odds has no value at E = 0",
)
odds.also(marginal.first.eq(odds.last), by=marginal)

is_nb = (
    claim(
        "mix-is-nb",
        NB(k, a, b, E).eq(NegativeBinomial(a, success=b / (b + E)).pmf(k)),
        uses=[marginal, nb_norm],
        title="That mass is the negative binomial's",
    )
    .also(NB(k, a, b, E).eq(indicator(k.eq(0))), given=E.eq(0))
    .note(
        """Conventions differ. This one counts failures before success number a, with success
    probability b/(b + E), and a need not be an integer."""
    )
)

definition(
    "mix-hyper-likelihood",
    "for one count and E > 0, NB(k; a, b, E) as a function of (a, b) is the marginal likelihood",
    title="The likelihood of the prior's parameters",
    uses=marginal,
).note(
    """One count gives this likelihood no interior maximum. A product of such masses draws a
    new λ for each count, which is not the model of the update."""
)

claim(
    "nb-is-mixture",
    over_λ(P(k, λ * E) * g(λ, r, E * p / (1 - p))).eq(NegativeBinomial(r, success=p).pmf(k)),
    given=[p < 1, E > 0],
    uses=marginal,
    title="Every negative binomial law is such a mixture",
).note("This converse needs the inverse map a = r, b = Ep/(1 - p).")

# The posterior and the predictive

possible = (E > 0) | k.eq(0)
updated = g(λ, a + k, b + E)
quotient = P(k, λ * E) * prior / NB(k, a, b, E)

mix_posterior = (
    claim(
        "mix-posterior",
        one_count.has_posterior(updated, on=possible),
        uses=marginal,
        title="After one count, the posterior is Gamma(a + k, b + E)",
    )
    .also(quotient.eq(updated), given=possible, by=bayes_kernel)
    .note("A Gamma prior alone does not make the posterior Gamma: the Poisson likelihood does.")
)
counterexample(
    "mix-posterior-needs-possible-count",
    defined(quotient),
    title="A positive count at E = 0 has no posterior",
)

pred_model = model(
    "pred-model",
    "given λ and the old data, a new count at exposure F is Poisson with mean λF",
    title="The model of a new count",
).note(
    """This conditional independence is an assumption of its own. A new count that copies the
    old one is also Poisson given λ, yet its predictive law is a point mass."""
)

new_count = Likelihood(P(j, λ * F), λ, sample_space(j))
averaged = over_λ(P(j, λ * F) * updated)

pred_integral = claim(
    "pred-integral",
    one_count.has_predictive(new_count, averaged, posterior=updated, on=possible),
    uses=[pred_model, mix_posterior],
    title="The predictive mass averages the Poisson mass over the posterior",
)

claim(
    "mix-predictive",
    averaged.eq(NB(j, a + k, b + E, F)),
    given=possible,
    uses=[mix_posterior, marginal, pred_integral],
    title="The predictive law is negative binomial",
).note(
    """The predictive needs an exposure F for the new count, and its parameters are those of
    the posterior."""
)
counterexample(
    "mix-predictive-needs-independence",
    indicator(j.eq(k)).eq(NB(j, a + k, b + E, E)),
    given=E > 0,
    title="A new count that copies the old one does not have this predictive law",
)
