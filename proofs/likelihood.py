"""The update's opening argument: the likelihood is the density of a probability kernel."""

from gpverify import (
    Likelihood,
    borel,
    boxes_exhaust,
    claim,
    continuous,
    definition,
    discrete,
    factorial,
    indicator,
    model,
    natural,
    nonnegative,
    piecewise,
    positive,
    sample_space,
    sums_to_one,
)

from .densities import gamma_norm, poisson_norm, zero_exposure_mass
from .notation import P, e, i, k, n, prior, product_i, sum_i, y, λ, ℓ

u = nonnegative("u")
counts = sample_space(y[i], n)
K = Likelihood(ℓ, λ, counts)
bayes = K.with_prior(prior)

sample_model = model(
    "sample-model",
    "given one shared λ the counts are independent, and y_i is Poisson with mean e_i λ",
)
sample_model.note(
    """The excerpt defines none of S, E, c, the evidence, its facts F1 to F9 or its "step 1.1". What
    they mean here is imported from the theorem that it proves."""
)
sample_model.note(
    """In the excerpt e is both Euler's number and an exposure, m both the edge of a box and the
    evidence, and ℓ and L are one function. Its n is a sample size; the mixture's is a count."""
)

# Continuity in λ

q_continuous = claim("q-continuous", continuous(P(k, u * λ), λ), given=u > 0)

q_continuous_zero = claim(
    "q-continuous-zero", continuous(P(k, u * λ), λ), given=u.eq(0), uses=zero_exposure_mass
)

q_by_cases = piecewise((P(y[i], e[i] * λ), e[i] > 0), (indicator(y[i].eq(0)), e[i].eq(0)))

lik_continuous = (
    claim("lik-continuous", continuous(ℓ, λ), uses=[q_continuous, q_continuous_zero])
    .also(continuous(product_i(q_by_cases), λ))
    .note("The excerpt uses that finite products are continuous, which its fact F8 does not state.")
)

lik_borel = claim("lik-borel", borel(ℓ, λ), uses=lik_continuous)

# The data space

boxes = claim("boxes-exhaust", boxes_exhaust(counts, start=0))

data_discrete = claim("data-discrete", discrete(counts), uses=boxes).note(
    "The theorem assumes the Axiom of Countable Choice. It is cited, and no computation checks it."
)

preimage_union = claim("preimage-union", K.preimages_are_unions()).note(
    "What the excerpt calls a section is a rectangle: a section times the one point y."
)

jointly_measurable = claim(
    "lik-joint-measurable", K.jointly_measurable(), uses=[lik_borel, data_discrete, preimage_union]
)

# The kernel

kernel_sum = definition(
    "kernel-sum", "K(λ, D) is the sum of ℓ over the data y in D", uses=sample_model
)

empty_sample = claim("empty-sample", ℓ.eq(1), given=n.eq(0)).also(K.is_point_mass())

box_sums = claim("box-sums-increase", K.box_sums_increase(), uses=[kernel_sum, boxes])

measurable = claim("kernel-measurable", K.sums_are_measurable(), uses=[lik_borel, box_sums])

additive = claim("kernel-additive", K.is_measure(), uses=kernel_sum).note(
    "The excerpt does not mention Tonelli's theorem, or that counting measure is σ-finite."
)

unit_mass = claim("kernel-mass", sums_to_one(ℓ, counts), uses=[poisson_norm, empty_sample])

kernel = claim("kernel", K.is_kernel(), uses=[measurable, additive, unit_mass, jointly_measurable])

bayes_model = claim("bayes-model", bayes.has_joint_law(), uses=[gamma_norm, kernel])

# Numeric checks of the encoding on finite boxes. They say nothing about measurability.

M, level = natural("M"), positive("level")
tail = sum_i((e[i] * λ) ** (M + 1) / factorial(M + 1))
moderate = [λ <= 4, e[1] <= 4, e[2] <= 4]

claim("box-sums-numeric", K.check_box_sums(2, M, tail), given=[M <= 3, moderate])
claim("preimage-numeric", K.check_preimage(2, M, level), given=[M <= 3, level < 1, moderate])
