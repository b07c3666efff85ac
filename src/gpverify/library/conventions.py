"""The names by which texts call the distributions, and what their arguments may mean."""

from collections.abc import Callable
from dataclasses import dataclass

from gpverify.library import distributions as laws
from gpverify.library.distributions import Distribution


@dataclass(frozen=True)
class Convention:
    """One meaning of a name's arguments. `build` takes a term for each of `parameters`."""

    law: str
    parameters: tuple[str, ...]
    build: Callable[..., Distribution]

    @property
    def note(self) -> str:
        return f"{self.law}({', '.join(self.parameters)})"


def _entry(
    names: str, *meanings: tuple[str, Callable[..., Distribution]]
) -> dict[str, tuple[Convention, ...]]:
    spellings = names.split()
    found = tuple(Convention(spellings[0], tuple(p.split(", ")), build) for p, build in meanings)
    return dict.fromkeys(spellings, found)


# Each name's meanings, the likeliest first.
CONVENTIONS: dict[str, tuple[Convention, ...]] = {
    **_entry("Poisson Poiss Pois Poi Po", ("mean", laws.Poisson)),
    **_entry(
        "Gamma Gam Ga Γ",
        ("shape, rate", lambda a, b: laws.Gamma(a, rate=b)),
        ("shape, scale", lambda a, b: laws.Gamma(a, scale=b)),
    ),
    **_entry(
        "NegativeBinomial NB NegBin NBin NegBinom NegBinomial",
        ("size, success", lambda r, p: laws.NegativeBinomial(r, success=p)),
        ("size, failure", lambda r, q: laws.NegativeBinomial(r, success=1 - q)),
        ("size, odds", lambda r, b: laws.NegativeBinomial(r, success=b / (b + 1))),
        ("mean, size", lambda m, r: laws.NegativeBinomial(r, mean=m)),
    ),
    **_entry("Bernoulli Bern Ber", ("success", laws.Bernoulli)),
    **_entry("Binomial Bin Binom Bi", ("trials, success", laws.Binomial)),
    **_entry("BetaBinomial BetBin BetaBin BB", ("trials, α, β", laws.BetaBinomial)),
    **_entry(
        "Geometric Geom Geo",
        ("success; from 0", laws.Geometric),
        ("success; from 1", lambda p: laws.Geometric(p, start=1)),
    ),
    **_entry(
        "Uniform Unif U",
        ("lower, upper", laws.Uniform),
        ("lowest integer, highest integer", laws.DiscreteUniform),
    ),
    **_entry("DiscreteUniform DU", ("lower, upper", laws.DiscreteUniform)),
    **_entry(
        "Exponential Exp Expo Expon",
        ("rate", lambda b: laws.Exponential(rate=b)),
        ("scale", lambda b: laws.Exponential(scale=b)),
    ),
    **_entry("Beta Bet Be", ("α, β", laws.Beta)),
    **_entry(
        "Normal Norm N",
        ("mean, variance", lambda m, s: laws.Normal(m, variance=s)),
        ("mean, sd", lambda m, s: laws.Normal(m, sd=s)),
        ("mean, precision", lambda m, s: laws.Normal(m, precision=s)),
    ),
    **_entry(
        "LogNormal Lognormal LogN LN lnN",
        ("location, variance", lambda m, s: laws.LogNormal(m, variance=s)),
        ("location, sd", lambda m, s: laws.LogNormal(m, sd=s)),
    ),
    **_entry("ChiSquared ChiSq Chi2 χ²", ("degrees", laws.ChiSquared)),
    **_entry("StudentT Student t", ("degrees", laws.StudentT)),
    **_entry("F", ("numerator degrees, denominator degrees", laws.FisherF)),
    **_entry(
        "InverseGamma InvGamma InvGam Inv-Gamma",
        ("shape, scale", laws.InverseGamma),
        ("shape, inverse scale", lambda a, b: laws.InverseGamma(a, 1 / b)),
    ),
    **_entry(
        "IG",
        ("shape, scale of an inverse gamma", laws.InverseGamma),
        ("mean, shape of an inverse Gaussian", laws.InverseGaussian),
    ),
    **_entry("InverseGaussian InvGauss", ("mean, shape", laws.InverseGaussian)),
    **_entry("Wald", ("drift, threshold", laws.Wald), ("mean, shape", laws.InverseGaussian)),
    **_entry("Cauchy", ("location, scale", laws.Cauchy)),
    **_entry(
        "Laplace Lap",
        ("location, scale", laws.Laplace),
        ("location, rate", lambda m, b: laws.Laplace(m, 1 / b)),
    ),
    **_entry("Logistic", ("location, scale", laws.Logistic)),
    **_entry("Gumbel", ("location, scale", laws.Gumbel)),
    **_entry(
        "Pareto Par",
        ("minimum, shape", lambda m, a: laws.Pareto(minimum=m, shape=a)),
        ("shape, minimum", lambda a, m: laws.Pareto(minimum=m, shape=a)),
    ),
    **_entry(
        "Weibull Weib",
        ("shape, scale", lambda k, s: laws.Weibull(shape=k, scale=s)),
        ("scale, shape", lambda s, k: laws.Weibull(shape=k, scale=s)),
    ),
    **_entry("Rayleigh", ("scale", laws.Rayleigh)),
}
