"""Corollaries for a sample: the posterior's shape, prediction, and the update's invariances."""

from gpverify import (
    Γ,
    Gamma,
    Poisson,
    calc,
    claim,
    continuous,
    counterexample,
    define,
    derivative,
    drawn,
    expectation,
    factorial,
    for_all,
    induction,
    integer,
    natural,
    nonnegative,
    positive,
    product,
    random_variable,
    real,
    substitute,
    variance,
)

from .densities import gamma_kernel, gamma_norm
from .likelihood import bayes, sample_model, unit_mass
from .mixture import marginal, new_count, pred_model
from .notation import (
    NB,
    E,
    F,
    P,
    S,
    a,
    admissible,
    b,
    c,
    c_all,
    e,
    g,
    i,
    j,
    k,
    m,
    n,
    over_λ,
    posterior,
    prior,
    product_i,
    sum_i,
    y,
    λ,
    ℓ,
)
from .update import (
    bayes_kernel,
    evidence,
    factored,
    gamma_ratio,
    posterior_density,
    prior_recovered,
)

A, B = define("A", a + S), define("B", b + E)
r, t, h = real("r"), positive("t"), natural("h")

claim(
    "evidence-norm",
    bayes.evidence_sums_to_one(),
    uses=[unit_mass, gamma_norm],
    title="The evidence sums to 1 over all data",
)

# The shape of the posterior

Λ = random_variable("Λ")  # the rate, under its posterior law

moments = (
    claim(
        "post-moments",
        expectation(Λ).eq(A / B),
        given=drawn(Λ, Gamma(A, rate=B)),
        uses=[posterior_density, gamma_kernel],
        title="The posterior's mean, variance and moments",
    )
    .also(variance(Λ).eq(A / B**2))
    .also(expectation(Λ**r).eq(Γ(A + r) / (Γ(A) * B**r)), given=r > -A)
)

slope, mode = derivative(λ)(posterior), (A - 1) / B
(
    claim(
        "post-mode",
        slope.eq(posterior * B * (mode - λ) / λ),
        given=admissible,
        uses=posterior_density,
        title="The posterior peaks at (A − 1)/B if A > 1, and otherwise falls",
    )
    .also(slope > 0, given=[A > 1, λ < mode])
    .also(slope < 0, given=[A > 1, λ > mode])
    .also(slope < 0, given=A <= 1)
)

w = define("w", b / B)
claim(
    "shrinkage",
    (A / B).eq(w * a / b + (1 - w) * S / E),
    given=[admissible, E > 0],
    uses=moments,
    title="The posterior mean weighs the prior mean against S/E",
)

same_moments = (A / B).eq(a / b) & (A / B**2).eq(a / b**2)
prior_iff = claim(
    "prior-iff",
    ~same_moments | (S.eq(0) & E.eq(0)),
    given=admissible,
    uses=moments,
    title="Equal means and variances force S = E = 0, and that gives back the prior",
)
prior_iff.also(posterior.eq(prior), given=[S.eq(0), E.eq(0)], by=prior_recovered)

# Prediction

(
    claim(
        "pred-nb",
        bayes.has_predictive(new_count, NB(j, A, B, F), posterior=posterior, on=admissible),
        uses=[pred_model, marginal, bayes_kernel],
        title="After a sample, the predictive law is negative binomial",
    )
    .also(over_λ(P(j, λ * F) * posterior).eq(NB(j, A, B, F)), given=admissible)
    .also((over_λ(P(j, λ * F) * ℓ * prior) / m).eq(NB(j, A, B, F)), given=admissible)
)

# The law of the counts

# Given λ the counts y_i and y_j are independent, and these are their means.
first, second = e[i] * λ, e[j] * λ
Y = random_variable("Y")
given_λ = claim(
    "poisson-mean",
    expectation(Y).eq(first),
    given=drawn(Y, Poisson(first)),
    title="Given λ, a count has mean e_i λ",
)
covariance = over_λ(first * second * prior) - over_λ(first * prior) * over_λ(second * prior)
(
    calc(
        "counts-dependent",
        covariance,
        given=i.ne(j),
        uses=[sample_model, given_λ, moments],
        title="Counts that share λ are positively correlated",
    )
    .eq(e[i] * e[j] * a / b**2)
    .gt(0, given=[e[i] > 0, e[j] > 0])
)
counterexample(
    "evidence-is-no-product",
    (c_all * gamma_ratio).eq(product_i(NB(y[i], a, b, e[i]))),
    title="The evidence is not the product of the counts' negative binomial masses",
)

multinomial = factorial(S) * product_i((e[i] / E) ** y[i] / factorial(y[i]))
total = bayes.has_total(k, NB(k, a, b, E), conditional=P(k, λ * E))
total_is_nb = claim(
    "total-is-nb",
    total,
    uses=marginal,
    title="The total is negative binomial, and given it the counts are multinomial",
)
total_is_nb.also(m.eq(NB(S, a, b, E) * multinomial), given=E > 0, by=evidence)

# Invariances

S1, E1, m1 = (substitute(term, {n: h}) for term in (S, E, m))
ℓ2 = define(r"\ell_2", product(i, h + 1, n)(P(y[i], e[i] * λ)))
halfway = g(λ, a + S1, b + E1)
m2 = define("m_2", over_λ(ℓ2 * halfway))
sequential = claim(
    "sequential-batch",
    (ℓ2 * halfway / m2).eq(posterior),
    given=[admissible, h <= n],
    uses=evidence,
    title="Updating on the first h counts and then on the rest is updating on all",
)
sequential.also((m1 * m2).eq(m))

σ = integer.family("σ")
each_i, each_j = for_all(i, 1, n), for_all(j, 1, n)
permutation = [each_i((σ[i] >= 1) & (σ[i] <= n)), each_i(each_j(i.eq(j) | σ[i].ne(σ[j])))]
yσ, eσ = y[σ[i]], e[σ[i]]
Aσ, Bσ = a + sum_i(yσ), b + sum_i(eσ)
padded = [e[n + 1].eq(0), y[n + 1].eq(0)]
(
    calc(
        "order-and-padding",
        over_λ(product_i(P(yσ, eσ * λ)) * prior),
        uses=[factored, evidence],
        title="Neither the order of the data nor an empty observation matters",
    )
    .eq(product_i(eσ**yσ / factorial(yσ)) * b**a * Γ(Aσ) / (Γ(a) * Bσ**Aσ))
    .eq(c_all * gamma_ratio, given=permutation)
    .eq(m)
    .also(g(λ, Aσ, Bσ).eq(posterior), given=permutation)
    .also(substitute(m, {n: n + 1}).eq(m), given=padded)
    .also(substitute(posterior, {n: n + 1}).eq(posterior), given=padded)
)

rescaled = product_i(P(y[i], t * e[i] * λ)) * g(λ, a, t * b)
units = claim(
    "unit-invariance",
    over_λ(rescaled).eq(m),
    uses=evidence,
    title="The unit of exposure does not matter",
)
units.also((rescaled / over_λ(rescaled)).eq(g(λ, A, t * B)), given=admissible)

# A vague prior. Both formulas extend continuously to a = b = 0, so the path there does not matter.
# In the evidence b^a has no limit there, but lies between 0 and 1.
a0, b0 = nonnegative("a_0 b_0")
extended = g(λ, a0 + S, b0 + E)
bound = c * Γ(a0 + S) / (Γ(a0) * (b0 + E) ** (a0 + S))
informative = [S > 0, E > 0]  # the first step shows that S > 0 is enough
at_prior, at_zero = {a0: a, b0: b}, {a0: 0, b0: 0}
(
    claim(
        "vague-limit",
        S.eq(0) | (E > 0),
        given=admissible,
        by=induction(n),
        uses=evidence,
        title="A vague prior gives the posterior Gamma(S, E), and evidence that tends to 0",
    )
    .also(continuous(extended, a0, b0), given=informative)
    .also(substitute(extended, at_prior).eq(posterior))
    .also(substitute(extended, at_zero).eq(g(λ, S, E)), given=informative)
    .also(m <= substitute(bound, at_prior), given=b <= 1)
    .also(continuous(bound, a0, b0), given=informative)
    .also(substitute(bound, at_zero).eq(0), given=informative)
)
