"""Corollaries for one count: moments, special cases, limits, and the forms that software uses."""

from gpverify import (
    Γ,
    NegativeBinomial,
    binomial,
    calc,
    claim,
    define,
    distributions,
    drawn,
    exp,
    expectation,
    factorial,
    indicator,
    limit,
    oo,
    positive,
    random_variable,
    real,
    summation,
    variance,
)

from .densities import E, nb_norm
from .mixture import is_nb
from .notation import NB, P, a, b, k, prior, λ

z, λ0 = real("z"), positive("λ_0")
mass, p = NB(k, a, b, E), b / (b + E)

claim(
    "nb-recurrence",
    NB(k + 1, a, b, E).eq(mass * (a + k) * E / ((k + 1) * (b + E))),
    title="Each mass gives the next",
)

# Moments

pgf = claim(
    "nb-pgf",
    summation(k, 0, oo)(z**k * mass).eq((b / (b + E - E * z)) ** a),
    given=abs(z) * E < b + E,
    uses=nb_norm,
    title="The probability generating function",
)

K, u = random_variable("K"), define("u", a * E / b)
count = drawn(K, NegativeBinomial(a, success=p))

mean = claim(
    "nb-mean", expectation(K).eq(u), given=count, uses=[is_nb, pgf], title="The count has mean aE/b"
)

(
    calc("nb-var", variance(K), uses=[pgf, mean], title="The count is overdispersed, unless E = 0")
    .eq(u + u**2 / a, given=count)
    .also(u + u**2 / a > u, given=E > 0)
    .also((u + u**2 / a).eq(u), given=E.eq(0))
)

# Special cases and limits

claim(
    "geometric",
    NB(k, 1, b, E).eq(distributions.Geometric(p, start=0).pmf(k)),
    uses=is_nb,
    title="Shape 1 gives a geometric law",
)

claim(
    "poisson-limit",
    limit(a, oo)(NB(k, a, a / λ0, E)).eq(P(k, λ0 * E)),
    title="A prior that concentrates gives a Poisson law",
)

claim(
    "zero-exposure-limit",
    limit(E, 0, "above")(mass).eq(indicator(k.eq(0))),
    title="As the exposure falls to 0, all mass goes to the count 0",
)

# Software. Each function below is the mass or density as that library parameterises it.

nbinom = define(
    r"\mathrm{nbinom}", lambda k, n, p: binomial(k + n - 1, n - 1) * p**n * (1 - p) ** k
)
scipy_gamma = define(
    r"\mathrm{gamma}", lambda x, a, scale: (x / scale) ** (a - 1) * exp(-x / scale) / Γ(a) / scale
)
in_scipy = claim(
    "nb-scipy",
    nbinom(k, a, p).eq(mass),
    uses=is_nb,
    title="SciPy's parameters for the mass and the prior",
)
in_scipy.also(scipy_gamma(λ, a, 1 / b).eq(prior))

dnbinom = define(
    r"\mathrm{dnbinom}",
    lambda x, size, prob: Γ(x + size) / (Γ(size) * factorial(x)) * prob**size * (1 - prob) ** x,
)
in_r = claim(
    "nb-r", dnbinom(k, a, p).eq(mass), uses=is_nb, title="R's parameters, by prob and by mu"
)
in_r.also(dnbinom(k, a, a / (a + u)).eq(mass))

neg_binomial = define(
    r"\mathrm{negbinomial}",
    lambda n, α, β: binomial(n + α - 1, α - 1) * (β / (β + 1)) ** α * (1 / (β + 1)) ** n,
)
neg_binomial_2 = define(
    r"\mathrm{negbinomial2}",
    lambda n, μ, φ: binomial(n + φ - 1, n) * (μ / (μ + φ)) ** n * (φ / (μ + φ)) ** φ,
)
in_stan = claim(
    "nb-stan",
    neg_binomial(k, a, b / E).eq(mass),
    given=E > 0,
    uses=is_nb,
    title="Stan's two parameterisations",
)
in_stan.also(neg_binomial_2(k, u, a).eq(mass))
