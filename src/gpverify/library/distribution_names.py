"""The names by which texts call the distributions, and what their arguments may mean."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from gpverify.library import distributions as laws
from gpverify.library import parameterisations
from gpverify.library.distributions import Distribution
from gpverify.syntax.operators import sqrt
from gpverify.syntax.terms import ONE, Symbol


@dataclass(frozen=True)
class Parameterisation:
    """One meaning of a name's arguments. `build` takes a term for each of `parameters`."""

    law: str
    parameters: tuple[str, ...]
    build: Callable[..., Distribution]

    @property
    def note(self) -> str:
        return f"{self.law}({', '.join(self.parameters)})"

    @property
    def is_discrete(self) -> bool:
        return self.build(*map(Symbol, "abcd"[: len(self.parameters)])).discrete

    def names(self, place: int) -> list[str]:
        """The words for the parameter at this place."""
        return self.parameters[place].partition(";")[0].split(" or ")

    def is_called(self, place: int, words: Collection[str]) -> bool:
        """Whether one of these words singles out the parameter at this place."""
        known = [*self.names(place), self.parameters[place].partition("; ")[2]]
        return self.law not in _LOOSELY_WORDED and any(word in known for word in words)


# Texts disagree about which of these laws' parameters is "the scale" or "the rate".
_LOOSELY_WORDED = ("InverseGamma", "IG", "Weibull")


def _entry(
    names: str, *meanings: tuple[str, Callable[..., Distribution]]
) -> dict[str, tuple[Parameterisation, ...]]:
    spellings = names.split()
    found = tuple(
        Parameterisation(spellings[0], tuple(p.split(", ")), build) for p, build in meanings
    )
    return dict.fromkeys(spellings, found)


# Each name's meanings, the likeliest first.
CONVENTIONS: dict[str, tuple[Parameterisation, ...]] = {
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
        ("size, mean", lambda r, m: laws.NegativeBinomial(r, mean=m)),
        ("size, success; counting trials", parameterisations.negative_binomial_of_trials),
        ("success, size", lambda p, r: laws.NegativeBinomial(r, success=p)),
        ("mean, dispersion", lambda m, d: laws.NegativeBinomial(1 / d, mean=m)),
    ),
    **_entry("Bernoulli Bern Ber", ("success", laws.Bernoulli)),
    **_entry(
        "Binomial Bin Binom Bi",
        ("trials, success", laws.Binomial),
        ("success, trials", lambda p, n: laws.Binomial(n, p)),
    ),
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
    **_entry(
        "Hypergeometric HyperGeom Hypergeom HGeom",
        ("total, marked, draws", lambda t, m, n: laws.Hypergeometric(total=t, marked=m, draws=n)),
        (
            "marked, unmarked, draws",
            lambda m, u, n: laws.Hypergeometric(total=m + u, marked=m, draws=n),
        ),
        ("draws, marked, total", lambda n, m, t: laws.Hypergeometric(total=t, marked=m, draws=n)),
        ("draws, total, marked", lambda n, t, m: laws.Hypergeometric(total=t, marked=m, draws=n)),
    ),
    **_entry("DiscreteUniform DU", ("lower, upper", laws.DiscreteUniform)),
    **_entry(
        "Exponential Exp Expo Expon",
        ("rate", lambda b: laws.Exponential(rate=b)),
        ("scale or mean", lambda b: laws.Exponential(scale=b)),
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
        ("location, precision", lambda m, t: laws.LogNormal(m, variance=1 / t)),
        ("sd, median", parameterisations.lognormal_by_median),
    ),
    **_entry("ChiSquared ChiSq Chi2 χ²", ("degrees", laws.ChiSquared)),
    **_entry(
        "StudentT Student St t",
        ("degrees", laws.StudentT),
        ("degrees, location, sd or scale", parameterisations.located_t),
        ("degrees, location, variance", lambda n, m, v: parameterisations.located_t(n, m, sqrt(v))),
        ("location, variance, degrees", lambda m, v, n: parameterisations.located_t(n, m, sqrt(v))),
        ("location, sd or scale, degrees", lambda m, s, n: parameterisations.located_t(n, m, s)),
        (
            "location, precision, degrees",
            lambda m, t, n: parameterisations.located_t(n, m, 1 / sqrt(t)),
        ),
    ),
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
    **_entry("ExGaussian ExGauss", ("mean, sd, rate", laws.ExGaussian)),
    **_entry("Cauchy", ("location, scale", laws.Cauchy)),
    **_entry(
        "Laplace Lap",
        ("location, scale", laws.Laplace),
        ("location, rate", lambda m, b: laws.Laplace(m, 1 / b)),
    ),
    **_entry(
        "Logistic",
        ("location, scale", laws.Logistic),
        ("location, rate", lambda m, b: laws.Logistic(m, 1 / b)),
    ),
    **_entry("Gumbel", ("location, scale", laws.Gumbel)),
    **_entry(
        "Pareto Par",
        ("minimum, shape", lambda m, a: laws.Pareto(minimum=m, shape=a)),
        ("shape, minimum", lambda a, m: laws.Pareto(minimum=m, shape=a)),
        ("shape, scale; from 0", parameterisations.lomax),
    ),
    **_entry(
        "Weibull Weib",
        ("shape, scale", lambda k, s: laws.Weibull(shape=k, scale=s)),
        ("scale, shape", lambda s, k: laws.Weibull(shape=k, scale=s)),
        ("shape, rate of x^shape", parameterisations.weibull_by_rate),
        ("shape, scale of x^shape", lambda k, s: parameterisations.weibull_by_rate(k, 1 / s)),
        ("shape, inverse scale", lambda k, b: laws.Weibull(shape=k, scale=1 / b)),
        ("rate of x^shape, shape", lambda b, k: parameterisations.weibull_by_rate(k, b)),
    ),
    **_entry("Lomax", ("shape, scale", parameterisations.lomax)),
    **_entry(
        "InverseChiSquared InvChiSq Invχ² ScaleInvχ² ScaledInvχ²",
        ("degrees", lambda n: laws.InverseGamma(n / 2, ONE / 2)),
        ("degrees, squared scale", lambda n, v: laws.InverseGamma(n / 2, n * v / 2)),
    ),
    **_entry("Rayleigh", ("scale", laws.Rayleigh)),
}
# The densities as R calls them, with the point for their first argument.
R_NAMES = {
    "dbeta": "Beta",
    "dbinom": "Binomial",
    "dcauchy": "Cauchy",
    "dchisq": "ChiSquared",
    "dexp": "Exponential",
    "dgamma": "Gamma",
    "dgeom": "Geometric",
    "dinvgamma": "InverseGamma",
    "dnbinom": "NegativeBinomial",
    "dnorm": "Normal",
    "dpois": "Poisson",
    "dunif": "Uniform",
}
# After a `~`, where nothing else can be meant: any case, no hyphens, and more spellings.
SPELLINGS = {name.lower().replace("-", ""): name for name in CONVENTIONS if len(name) > 2} | {
    **dict.fromkeys(["gaussian", "gauss", "no"], "Normal"),
    **dict.fromkeys(["chi²", "chisquare"], "ChiSquared"),
    **dict.fromkeys(["lnn", "logn"], "LogNormal"),
    "uniforme": "Uniform",
    "gama": "Gamma",
    "exponencial": "Exponential",
}
