"""The Gamma-Poisson mixture: one count has a negative binomial law.

The source writes α, β and n for our a, b and k. Line numbers are those of its long chain.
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
).note(
    """The source leaves a > 0 and b > 0 unsaid, uses Γ for both the law and the function, calls a
    mass a density, and conditions on μ and E only some of the time."""
)

claim(
    "mix-reparam",
    P(k, μ).eq(P(k, define(r"\lambda", μ / E) * E)),
    given=E > 0,
    uses=mix_model,
).note("The source never says what E is. Setting λ = μ/E needs E > 0.")

written_prior = (b * λ) ** (a - 1) * exp(-λ * b) / Γ(a) * b
prior_form = claim("mix-prior-form", written_prior.eq(prior))

# The marginal law of the count

one_count = Likelihood(P(k, λ * E), λ, sample_space(k)).with_prior(prior)
mixed = over_λ(P(k, λ * E) * prior)

total_probability = claim(
    "mix-total-probability",
    one_count.has_marginal(mixed),
    uses=[mix_model, kernel],
    title="Line 1: the count's mass is the integral over λ",
)

constant = E**k * b**a / (factorial(k) * Γ(a))
merged = exp(-λ * (E + b)) * λ ** (k + a - 1)
unit = over_λ((b + E) ** (k + a) / Γ(a + k) * merged)
line_6 = 1 / (factorial(k) * Γ(a)) * (E / (b + E)) ** k * (b / (b + E)) ** a * Γ(a + k)
line_7 = Γ(a + k) / (factorial(k) * Γ(a)) * (b / E + 1) ** -k * (E / b + 1) ** -a

unit_integral = (
    calc("mix-unit-integral", unit, uses=gamma_norm).eq(over_λ(g(λ, a + k, b + E))).eq(1)
)

marginal = (
    calc("mix-marginal", mixed, uses=total_probability, title="Lines 1 to 6, for every E ≥ 0")
    .eq(
        over_λ((λ * E) ** k / factorial(k) * exp(-λ * E) * written_prior),
        name="mix-substitute",
        by=prior_form,
    )
    .eq(
        constant * over_λ(λ**k * exp(-λ * E) * λ ** (a - 1) * exp(-λ * b)),
        name="mix-constants",
        by=gamma_kernel,
    )
    .eq(constant * over_λ(merged), name="mix-merge", by=gamma_kernel)
    .eq(constant * Γ(a + k) / (b + E) ** (k + a) * unit, name="mix-complete", by=gamma_kernel)
    .eq(line_6, name="mix-collect", by=unit_integral)
    .eq(NB(k, a, b, E))
    .note("Lines 2 to 6 survive E = 0 only because 0^0 = 1.")
)

(
    claim("mix-odds", line_6.eq(line_7), given=E > 0, title="Line 7, for E > 0")
    .also(mixed.eq(line_7), by=marginal)
    .note("The last line divides by E, so it needs E > 0. At E = 0 it is right only as a limit.")
)
counterexample("mix-odds-needs-exposure", line_6.eq(line_7), title="Line 7 fails for E ≥ 0")

is_nb = (
    claim(
        "mix-is-nb",
        NB(k, a, b, E).eq(NegativeBinomial(a, success=b / (b + E)).pmf(k)),
        uses=[marginal, nb_norm],
    )
    .also(NB(k, a, b, E).eq(indicator(k.eq(0))), given=E.eq(0))
    .note(
        """The source names no convention. This one counts failures before success number a, with
        success probability b/(b + E), and a need not be an integer."""
    )
)

definition(
    "mix-hyper-likelihood",
    "for one count and E > 0, NB(k; a, b, E) as a function of (a, b) is the marginal likelihood",
    uses=marginal,
).note(
    """The source calls a and b known, then makes them the arguments of a likelihood. One count
    gives that likelihood no interior maximum, and a product of such masses draws a new λ for each
    count, which is not the model of the update."""
)

claim(
    "nb-is-mixture",
    over_λ(P(k, λ * E) * g(λ, r, E * p / (1 - p))).eq(NegativeBinomial(r, success=p).pmf(k)),
    given=[p < 1, E > 0],
    uses=marginal,
).note("This converse needs the inverse map a = r, b = Ep/(1 - p), which the source omits.")

# The posterior and the predictive

possible = (E > 0) | k.eq(0)
updated = g(λ, a + k, b + E)
quotient = P(k, λ * E) * prior / NB(k, a, b, E)

mix_posterior = (
    claim("mix-posterior", one_count.has_posterior(updated, on=possible), uses=marginal)
    .also(quotient.eq(updated), given=possible, by=bayes_kernel)
    .note(
        """A Gamma prior alone does not make the posterior Gamma: the Poisson likelihood does. The
        source gives no posterior parameters."""
    )
)
counterexample(
    "mix-posterior-needs-possible-count",
    defined(quotient),
    title="A positive count at E = 0 has no posterior",
)

pred_model = model(
    "pred-model",
    "given λ and the old data, a new count at exposure F is Poisson with mean λF",
).note(
    """The source assumes this conditional independence without saying so. A new count that copies
    the old one is also Poisson given λ, yet its predictive law is a point mass."""
)

new_count = Likelihood(P(j, λ * F), λ, sample_space(j))
averaged = over_λ(P(j, λ * F) * updated)

pred_integral = claim(
    "pred-integral",
    one_count.has_predictive(new_count, averaged, posterior=updated, on=possible),
    uses=[pred_model, mix_posterior],
)

claim(
    "mix-predictive",
    averaged.eq(NB(j, a + k, b + E, F)),
    given=possible,
    uses=[mix_posterior, marginal, pred_integral],
).note(
    """The source stops at "Poisson × Gamma", which is no formula. The predictive needs an exposure
    F for the new count, and its parameters are those of the posterior."""
)
counterexample(
    "mix-predictive-needs-independence",
    indicator(j.eq(k)).eq(NB(j, a + k, b + E, E)),
    given=E > 0,
    title="A new count that copies the old one does not have this predictive law",
)
