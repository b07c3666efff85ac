"""The symbols and formulas that the Gamma-Poisson proofs share.

The same derivations are written out as an ordinary page in examples/gamma-poisson.md.
"""

from gpverify import (
    Γ,
    Gamma,
    Poisson,
    define,
    exists,
    factorial,
    for_all,
    integer,
    integral,
    natural,
    nonnegative,
    oo,
    positive,
    product,
    summation,
)

# The rate λ has a Gamma prior of shape a and rate b. Counts k and j have exposures E and F.
a, b, λ = positive("a b λ")
k, j = natural("k j")
F = nonnegative("F")
over_λ = integral(λ, 0, oo)

P = define("P(#1; #2)", lambda count, mean: Poisson(mean).pmf(count))
g = define("g(#1; #2, #3)", lambda x, shape, rate: Gamma(shape, rate=rate).pdf(x))
prior = g(λ, a, b)


def _negative_binomial(count, shape, rate, exposure):
    total = rate + exposure
    coefficient = Γ(shape + count) / (factorial(count) * Γ(shape))
    return coefficient * (exposure / total) ** count * (rate / total) ** shape


NB = define(r"\mathrm{NB}(#1; #2, #3, #4)", _negative_binomial)

# A sample of n counts y[i] at exposures e[i]. It may be empty, and an exposure may be 0.
n, i = natural("n"), integer("i")
y, e = natural.family("y"), nonnegative.family("e")
sum_i, product_i = summation(i, 1, n), product(i, 1, n)

S, E = define("S", sum_i(y[i])), define("E", sum_i(e[i]))
ℓ = define(r"\ell", product_i(P(y[i], e[i] * λ)))
c = define("c", product(i, 1, n, where=e[i] > 0)(e[i] ** y[i] / factorial(y[i])))
c_all = define("c^*", product_i(e[i] ** y[i] / factorial(y[i])))
m = define("m", over_λ(ℓ * prior))
posterior = g(λ, a + S, b + E)

admissible = for_all(i, 1, n)((e[i] > 0) | y[i].eq(0))
impossible = exists(i, 1, n)(e[i].eq(0) & (y[i] > 0))
