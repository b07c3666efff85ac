"""The Gamma and Poisson facts that both derivations rest on."""

from gpverify import (
    Γ,
    borel,
    calc,
    claim,
    counterexample,
    defined,
    exp,
    indicator,
    nonnegative,
    oo,
    positive,
    summation,
)

from .notation import NB, P, a, b, g, k, over_λ, prior, λ

s, r = positive("s r")
u, x, E = nonnegative("u x E")

gamma_kernel = (
    calc("gamma-kernel", over_λ(λ ** (s - 1) * exp(-r * λ)), title="Euler's integral")
    .eq(Γ(s) / r**s)
    .gt(0)
)

gamma_norm = (
    claim(
        "gamma-norm", over_λ(prior).eq(1), uses=gamma_kernel, title="The prior is a proper density"
    )
    .also(prior > 0)
    .also(borel(prior, λ))
    .note("λ = 0 must stay outside the parameter space: for a < 1 the density is unbounded there.")
)
counterexample("prior-needs-positive-rate", defined(g(x, a, b)), title="g has no value at λ = 0")

zero_exposure_mass = claim(
    "zero-exposure-mass",
    P(k, u * λ).eq(indicator(k.eq(0))),
    given=u.eq(0),
    title="At exposure 0 all mass is at the count 0",
).note("One formula for all exposures needs 0^0 = 1. Without that, treat exposure 0 apart.")

poisson_norm = claim(
    "poisson-norm", summation(k, 0, oo)(P(k, u)).eq(1), title="The Poisson masses sum to 1"
).note("The likelihood is a probability kernel only because of this, at the mean 0 too.")

nb_norm = claim(
    "nb-norm",
    summation(k, 0, oo)(NB(k, a, b, E)).eq(1),
    uses=[poisson_norm, gamma_norm],
    title="The negative binomial masses sum to 1",
)
