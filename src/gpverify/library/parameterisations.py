"""Laws that texts write under the name of one in `distributions`, with other parameters."""

from dataclasses import replace

from gpverify.library import distributions as laws
from gpverify.library.distributions import Distribution
from gpverify.syntax.operators import binomial, exp, log
from gpverify.syntax.terms import IsInteger, Term


def negative_binomial_of_trials(size: Term, success: Term) -> Distribution:
    """The trials up to success number `size`."""
    failures = laws.NegativeBinomial(size, success=success)
    return replace(
        failures,
        label=r"\mathrm{NB}_{\mathrm{trials}}(#1; #2, #3)",
        conditions=(IsInteger(size), *failures.conditions),
        lower=size,
        formula=lambda k: binomial(k - 1, size - 1) * success**size * (1 - success) ** (k - size),
    )


def weibull_by_rate(shape: Term, rate: Term) -> Distribution:
    """The law whose survival function is exp(-rate x^shape), as in BUGS."""
    return replace(
        laws.Weibull(shape=shape, scale=rate),
        label=r"\mathrm{Weibull}(#1; \mathrm{shape}=#2, \mathrm{rate}=#3)",
        formula=lambda x: shape * rate * x ** (shape - 1) * exp(-rate * x**shape),
    )


def lognormal_by_median(sd: Term, median: Term) -> Distribution:
    """SciPy's `lognorm(s, scale)`."""
    law = laws.LogNormal(log(median), sd=sd)
    return replace(law, conditions=(*law.conditions, median > 0))


def lomax(shape: Term, scale: Term) -> Distribution:
    """The Pareto law moved to start at 0, which is what actuaries mean by that name."""
    return replace(
        laws.Gamma(shape, scale=scale),  # it has the same conditions and support
        label=r"\mathrm{Lomax}(#1; #2, #3)",
        formula=lambda x: shape * scale**shape / (x + scale) ** (shape + 1),
    )


def located_t(degrees: Term, location: Term, scale: Term) -> Distribution:
    standard = laws.StudentT(degrees)
    return replace(
        standard,
        label=r"\mathrm{t}(#1; #2, #3, \mathrm{scale}=#4)",
        parameters=(degrees, location, scale),
        conditions=(*standard.conditions, scale > 0),
        formula=lambda x: standard.formula((x - location) / scale) / scale,
    )
