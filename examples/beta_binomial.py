"""The Beta-binomial update: y[i] successes in t[i] trials, all at one unknown chance θ."""

from gpverify import (
    Beta,
    Binomial,
    Likelihood,
    beta,
    binomial,
    calc,
    claim,
    continuous,
    counterexample,
    define,
    for_all,
    integer,
    integral,
    model,
    natural,
    positive,
    product,
    sample_space,
    summation,
)

a, b, θ = positive("a b θ")
n, i = natural("n"), integer("i")
y, t = natural.family("y t")
over_θ = integral(θ, 0, 1)

successes = define("S", summation(i, 1, n)(y[i]))
failures = define("F", summation(i, 1, n)(t[i] - y[i]))
c = define("c", product(i, 1, n)(binomial(t[i], y[i])))

prior = Beta(a, b).pdf(θ)
likelihood = define(r"\ell", product(i, 1, n)(Binomial(t[i], θ).pmf(y[i])))
posterior = Beta(a + successes, b + failures).pdf(θ)
possible = for_all(i, 1, n)(y[i] <= t[i])

sampling = model("sampling", "given θ the counts are independent, and y_i is Binomial(t_i, θ)")

# The algebra

factored = claim(
    "factored",
    likelihood.eq(c * θ**successes * (1 - θ) ** failures),
    given=[θ < 1, possible],
    uses=sampling,
)

evidence = (
    calc("evidence", over_θ(likelihood * prior), given=possible)
    .eq(
        c / beta(a, b) * over_θ(θ ** (a + successes - 1) * (1 - θ) ** (b + failures - 1)),
        by=factored,
    )
    .eq(c * beta(a + successes, b + failures) / beta(a, b))
)

quotient = likelihood * prior / evidence.last
update = claim("update", quotient.eq(posterior), given=[θ < 1, possible], uses=evidence).note(
    "The quotient needs y_i ≤ t_i. Other data have evidence 0."
)
counterexample("update-needs-possible-data", quotient.eq(posterior), given=θ < 1)

# The measure theory

counts = Likelihood(likelihood, θ, sample_space(y[i], n, upto=t[i]))

smooth = claim("continuous", continuous(likelihood, θ), given=θ < 1)
kernel = claim("kernel", counts.is_kernel(), given=θ < 1, uses=[sampling, smooth])
claim(
    "posterior",
    counts.with_prior(prior).has_posterior(posterior),
    given=θ < 1,
    uses=[kernel, update],
)
