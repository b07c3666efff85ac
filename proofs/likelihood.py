"""What the update presupposes: the likelihood is the density of a probability kernel."""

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
    title="The model of a sample",
)
sample_model.note(
    """S and E are the totals of the counts and the exposures, and the evidence m is the
    integral of the likelihood ℓ against the prior."""
)
sample_model.note(
    """Euler's number is written exp here, since e_i is an exposure. The sample size is n,
    and a single count is k."""
)

# Continuity in λ

q_continuous = claim(
    "q-continuous",
    continuous(P(k, u * λ), λ),
    given=u > 0,
    title="At a positive exposure, a count's mass is continuous in λ",
)

q_continuous_zero = claim(
    "q-continuous-zero",
    continuous(P(k, u * λ), λ),
    given=u.eq(0),
    uses=zero_exposure_mass,
    title="At exposure 0 it is constant, and so continuous",
)

q_by_cases = piecewise((P(y[i], e[i] * λ), e[i] > 0), (indicator(y[i].eq(0)), e[i].eq(0)))

lik_continuous = (
    claim(
        "lik-continuous",
        continuous(ℓ, λ),
        uses=[q_continuous, q_continuous_zero],
        title="The likelihood is continuous in λ",
    )
    .also(continuous(product_i(q_by_cases), λ))
    .note("This needs a finite sample: an infinite product of continuous functions may jump.")
)

lik_borel = claim(
    "lik-borel", borel(ℓ, λ), uses=lik_continuous, title="The likelihood is a Borel function of λ"
)

# The data space

boxes = claim(
    "boxes-exhaust", boxes_exhaust(counts, start=0), title="Finite boxes cover the data space"
)

data_discrete = claim(
    "data-discrete", discrete(counts), uses=boxes, title="The data space is countable and discrete"
).note(
    """The measure theory assumes the Axiom of Countable Choice. It is cited, and no
    computation checks it."""
)

preimage_union = claim(
    "preimage-union",
    K.preimages_are_unions(),
    title="A preimage is a countable union of rectangles",
).note("Each rectangle is a section, which is a set of values of λ, times the one point y.")

jointly_measurable = claim(
    "lik-joint-measurable",
    K.jointly_measurable(),
    uses=[lik_borel, data_discrete, preimage_union],
    title="The likelihood is jointly measurable in λ and the data",
)

# The kernel

kernel_sum = definition(
    "kernel-sum",
    "K(λ, D) is the sum of ℓ over the data y in D",
    title="The probability of a set of data",
    uses=sample_model,
)

empty_sample = claim(
    "empty-sample", ℓ.eq(1), given=n.eq(0), title="The empty sample has likelihood 1"
).also(K.is_point_mass())

box_sums = claim(
    "box-sums-increase",
    K.box_sums_increase(),
    uses=[kernel_sum, boxes],
    title="The sums over boxes increase to the probability of an event",
)

measurable = claim(
    "kernel-measurable",
    K.sums_are_measurable(),
    uses=[lik_borel, box_sums],
    title="The probability of an event is measurable in λ",
)

additive = claim(
    "kernel-additive",
    K.is_measure(),
    uses=kernel_sum,
    title="For each λ, K is a measure on the data",
).note("This rests on Tonelli's theorem, and on counting measure being σ-finite.")

unit_mass = claim(
    "kernel-mass",
    sums_to_one(ℓ, counts),
    uses=[poisson_norm, empty_sample],
    title="The likelihood sums to 1 over all data",
)

kernel = claim(
    "kernel",
    K.is_kernel(),
    uses=[measurable, additive, unit_mass, jointly_measurable],
    title="K is a probability kernel",
)

bayes_model = claim(
    "bayes-model",
    bayes.has_joint_law(),
    uses=[gamma_norm, kernel],
    title="The prior and K give a joint law",
)

# Numeric checks of the encoding on finite boxes. They say nothing about measurability.

M, level = natural("M"), positive("level")
tail = sum_i((e[i] * λ) ** (M + 1) / factorial(M + 1))
moderate = [λ <= 4, e[1] <= 4, e[2] <= 4]

claim(
    "box-sums-numeric",
    K.check_box_sums(2, M, tail),
    given=[M <= 3, moderate],
    title="On a small box, the sums miss no more than the Poisson tails",
)
claim(
    "preimage-numeric",
    K.check_preimage(2, M, level),
    given=[M <= 3, level < 1, moderate],
    title="On a small box, a preimage is the union of its rectangles",
)
