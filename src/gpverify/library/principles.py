"""The theorems of analysis and measure theory that the structural rules rest on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Principle:
    """A theorem that is no formula. `reference` gives its usual name and what it says."""

    name: str
    reference: str


CONTINUITY = Principle(
    "closure-of-continuity",
    "finite sums, finite products and compositions of continuous functions are continuous",
)
BOREL = Principle(
    "closure-of-measurability",
    "continuous functions are Borel, and so are compositions and pointwise limits of Borel ones",
)
COUNTABLE_UNION = Principle(
    "countable-union",
    "a countable union of finite sets is countable, and of measurable rectangles measurable",
)
MONOTONE_LIMIT = Principle(
    "monotone-limit",
    "the monotone convergence theorem: a nonnegative series is the supremum of its finite sums",
)
TONELLI = Principle(
    "tonelli",
    "Tonelli's theorem: nonnegative sums and integrals over σ-finite measures can be reordered",
)
JOINT_LAW = Principle(
    "joint-law",
    "the composition of a probability measure with a probability kernel is a law on the product",
)
BAYES = Principle(
    "bayes-theorem",
    "Bayes' theorem for a kernel with a jointly measurable density for a σ-finite measure",
)
COUNTABLE_CHOICE = Principle(
    "countable-choice",
    "the Axiom of Countable Choice, which measure theory takes for granted",
)
LINEARITY = Principle(
    "linearity-of-expectation",
    "expectation is linear, and the expectation of a constant is that constant",
)
PRODUCT_RULE = Principle(
    "independent-product",
    "the expectation of a product of independent quantities is the product of their expectations",
)
TOWER = Principle(
    "conditional-expectation",
    "the tower property, and that what is known can be taken out of a conditional expectation",
)
POSITIVITY = Principle(
    "positivity-of-expectation",
    "probabilities and variances are not negative, and the Cauchy-Schwarz inequality",
)
MONOTONICITY = Principle(
    "monotonicity-of-expectation",
    "a relation that holds at every outcome holds between the expectations",
)
SUM_RULE = Principle(
    "sum-and-product-rules",
    "a joint density is a marginal times a conditional one, and its total over a variable is the "
    "density of the others",
)
GIBBS = Principle(
    "gibbs",
    "Gibbs' inequality: a divergence, a mutual information and a discrete entropy are not negative",
)
JENSEN = Principle(
    "jensen",
    "Jensen's inequality: a convex function of the mean is at most the mean of that function",
)
NAMED_LAWS = Principle(
    "named-laws",
    "moments and densities are integrals against the product of the stated laws, in any order "
    "where they converge absolutely",
)
UNIQUENESS = Principle(
    "uniqueness-of-laws",
    "a law is fixed by its density up to a factor, and by its Laplace or Mellin transform on an "
    "interval",
)
