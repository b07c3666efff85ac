"""The usual distributions, as data: formula, parameter conditions and support."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gpverify.claims.statements import Goal, goal
from gpverify.errors import GpverifyError
from gpverify.library.function_names import erfc
from gpverify.syntax.hygiene import call_without_capture
from gpverify.syntax.intervals import Range
from gpverify.syntax.operators import beta, binomial, exp, factorial, gamma, log, sqrt
from gpverify.syntax.substitution import fresh
from gpverify.syntax.terms import (
    ONE,
    OO,
    PI,
    TRUE,
    ZERO,
    And,
    Compare,
    Condition,
    Integral,
    IsInteger,
    Named,
    Piecewise,
    Sum,
    Term,
    TermLike,
    as_term,
)

Formula = Callable[[Term], Term]


@dataclass(frozen=True)
class Distribution:
    """A law at given parameters. `formula` is its mass or density on the support.

    The support is the integers from `lower` to `upper` if `discrete`, else the open interval.
    If `closed`, a density has its formula at the ends too, and so is undefined at a pole.
    """

    label: str
    parameters: tuple[Term, ...]
    conditions: tuple[Condition, ...]
    lower: Term
    upper: Term
    discrete: bool
    formula: Formula = field(compare=False, repr=False)
    closed: bool = True

    def density(self, at: TermLike) -> Term:
        """The mass or density: 0 off the support, and undefined if a parameter is out of range."""
        point = as_term(at)
        value = self.formula(point)
        inside = self.support(point)
        if self.closed:
            inside = tuple(map(_with_end, inside))
        if inside:
            value = Piecewise((value, ZERO), (And(inside), TRUE))
        in_range = Piecewise((value,), (And(self.conditions),))
        return Named(self.label, (point, *self.parameters), in_range, is_density=True)

    def pmf(self, count: TermLike) -> Term:
        if not self.discrete:
            raise GpverifyError("a continuous distribution has no mass function: use .pdf(x)")
        return self.density(count)

    def pdf(self, at: TermLike) -> Term:
        if self.discrete:
            raise GpverifyError("a discrete distribution has no density: use .pmf(k)")
        return self.density(at)

    def support(self, at: TermLike) -> tuple[Condition, ...]:
        """The conditions that put a point in the support."""
        ends = self.discrete, self.discrete
        return Range(self.discrete, self.lower, self.upper, ends).conditions(as_term(at))

    def expectation(self, function: Callable[[Term], TermLike]) -> Term:
        """The sum or integral of `function` against the law."""
        taken = as_term(function(ZERO)).free
        x = fresh("k" if self.discrete else "x", taken.union(*[p.free for p in self.parameters]))
        weight = call_without_capture(function, [x])
        body = self.density(x) if weight == ONE else weight * self.density(x)
        ends = self.lower, self.upper
        total = Sum(x, body, TRUE, *ends) if self.discrete else Integral(x, body, *ends)
        if self.upper == OO or ends == _UNIT:
            return total
        # An empty range never reaches the density, which is what checks the parameters.
        return Named("#1", (total,), Piecewise((total,), (And(self.conditions),)))

    @property
    def normalized(self) -> Goal:
        """That the total mass is 1, under the parameter conditions."""
        return goal(self.conditions, self.expectation(lambda _: 1).eq(1))


def _with_end(bound: Condition) -> Condition:
    if isinstance(bound, Compare) and bound.op in ("<", ">"):
        return Compare(bound.lhs, "<=" if bound.op == "<" else ">=", bound.rhs)
    return bound


def _law(
    name: str,
    parameters: dict[str, Term],
    conditions: list[Condition],
    support: tuple[Term, Term],
    formula: Formula,
    discrete: bool = False,
    closed: bool = True,
) -> Distribution:
    """A parameter whose key ends in `=` is shown with it."""
    shown = [
        (rf"\mathrm{{{key[:-1]}}}=" if key.endswith("=") else "") + f"#{position}"
        for position, key in enumerate(parameters, 2)
    ]
    label = rf"\mathrm{{{name}}}(#1; {', '.join(shown)})"
    values = tuple(parameters.values())
    return Distribution(label, values, tuple(conditions), *support, discrete, formula, closed)


def _one_of(law: str, **options: TermLike | None) -> tuple[str, Term]:
    given = [(key, as_term(value)) for key, value in options.items() if value is not None]
    if len(given) != 1:
        raise GpverifyError(f"{law} needs exactly one of {' or '.join(f'{k}=' for k in options)}")
    return given[0]


def _natural(n: Term) -> list[Condition]:
    return [IsInteger(n), n >= 0]


_HALF_LINE, _LINE, _UNIT = (ZERO, OO), (-OO, OO), (ZERO, ONE)


def Poisson(mean: TermLike) -> Distribution:
    m = as_term(mean)
    return _law(
        "Poisson", {"m": m}, [m >= 0], _HALF_LINE, lambda k: exp(-m) * m**k / factorial(k), True
    )


def NegativeBinomial(
    size: TermLike, *, success: TermLike | None = None, mean: TermLike | None = None
) -> Distribution:
    """The failures before success number `size`, which need not be an integer."""
    r = as_term(size)
    key, value = _one_of("NegativeBinomial", success=success, mean=mean)
    if key == "success":
        p, q, conditions = value, 1 - value, [value > 0, value <= 1]
    else:
        p, q, conditions = r / (r + value), value / (r + value), [value >= 0]

    def mass(k: Term) -> Term:
        return gamma(r + k) / (factorial(k) * gamma(r)) * q**k * p**r

    parameters = {"r": r, "p" if key == "success" else "mean=": value}
    return _law("NB", parameters, [r > 0, *conditions], _HALF_LINE, mass, True)


def Bernoulli(success: TermLike) -> Distribution:
    p = as_term(success)
    return _law(
        "Bern", {"p": p}, [p >= 0, p <= 1], _UNIT, lambda k: p**k * (1 - p) ** (1 - k), True
    )


def Binomial(trials: TermLike, success: TermLike) -> Distribution:
    n, p = as_term(trials), as_term(success)

    def mass(k: Term) -> Term:
        return binomial(n, k) * p**k * (1 - p) ** (n - k)

    return _law("Bin", {"n": n, "p": p}, [*_natural(n), p >= 0, p <= 1], (ZERO, n), mass, True)


def BetaBinomial(trials: TermLike, first: TermLike, second: TermLike) -> Distribution:
    n, a, b = as_term(trials), as_term(first), as_term(second)

    def mass(k: Term) -> Term:
        return binomial(n, k) * beta(a + k, b + n - k) / beta(a, b)

    conditions = [*_natural(n), a > 0, b > 0]
    return _law("BetBin", {"n": n, "a": a, "b": b}, conditions, (ZERO, n), mass, True)


def Hypergeometric(*, total: TermLike, marked: TermLike, draws: TermLike) -> Distribution:
    """The marked items among those drawn without replacement."""
    size, good, n = as_term(total), as_term(marked), as_term(draws)

    def mass(k: Term) -> Term:
        return binomial(good, k) * binomial(size - good, n - k) / binomial(size, n)

    conditions = [IsInteger(size), *_natural(good), *_natural(n), good <= size, n <= size]
    return _law("HyperGeom", {"N": size, "K": good, "n": n}, conditions, (ZERO, n), mass, True)


def Geometric(success: TermLike, *, start: int = 0) -> Distribution:
    """The failures before the first success, or with `start=1` the trials up to it."""
    p = as_term(success)
    if start not in (0, 1):
        raise GpverifyError("Geometric starts at 0 (failures) or at 1 (trials)")

    def mass(k: Term) -> Term:
        return p * (1 - p) ** (k - 1 if start else k)

    name = "Geom_1" if start else "Geom"
    return _law(name, {"p": p}, [p > 0, p <= 1], (as_term(start), OO), mass, True)


def DiscreteUniform(lower: TermLike, upper: TermLike) -> Distribution:
    a, b = as_term(lower), as_term(upper)
    conditions = [IsInteger(a), IsInteger(b), a <= b]
    return _law("DU", {"a": a, "b": b}, conditions, (a, b), lambda _: 1 / (b - a + 1), True)


def Uniform(lower: TermLike, upper: TermLike) -> Distribution:
    a, b = as_term(lower), as_term(upper)
    return _law("U", {"a": a, "b": b}, [a < b], (a, b), lambda _: 1 / (b - a))


def Gamma(
    shape: TermLike, *, rate: TermLike | None = None, scale: TermLike | None = None
) -> Distribution:
    a = as_term(shape)
    key, b = _one_of("Gamma", rate=rate, scale=scale)

    def density(x: Term) -> Term:
        if key == "rate":
            return b**a * x ** (a - 1) * exp(-b * x) / gamma(a)
        return x ** (a - 1) * exp(-x / b) / (gamma(a) * b**a)

    parameters = {"a": a, "b" if key == "rate" else "scale=": b}
    return _law("Gamma", parameters, [a > 0, b > 0], _HALF_LINE, density)


def InverseGamma(shape: TermLike, scale: TermLike) -> Distribution:
    a, b = as_term(shape), as_term(scale)

    def density(x: Term) -> Term:
        return b**a * x ** (-a - 1) * exp(-b / x) / gamma(a)

    return _law("InvGamma", {"a": a, "b": b}, [a > 0, b > 0], _HALF_LINE, density, closed=False)


def Exponential(*, rate: TermLike | None = None, scale: TermLike | None = None) -> Distribution:
    key, b = _one_of("Exponential", rate=rate, scale=scale)
    if key == "rate":
        return _law("Exp", {"b": b}, [b > 0], _HALF_LINE, lambda x: b * exp(-b * x))
    return _law("Exp", {"scale=": b}, [b > 0], _HALF_LINE, lambda x: exp(-x / b) / b)


def ChiSquared(degrees: TermLike) -> Distribution:
    k = as_term(degrees)

    def density(x: Term) -> Term:
        return x ** (k / 2 - 1) * exp(-x / 2) / (2 ** (k / 2) * gamma(k / 2))

    return _law("ChiSq", {"k": k}, [k > 0], _HALF_LINE, density)


def Beta(first: TermLike, second: TermLike) -> Distribution:
    a, b = as_term(first), as_term(second)

    def density(x: Term) -> Term:
        return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)

    return _law("Beta", {"a": a, "b": b}, [a > 0, b > 0], _UNIT, density)


def _bell(x: Term, mean: Term, key: str, spread: Term) -> Term:
    if key == "variance":
        return exp(-((x - mean) ** 2) / (2 * spread)) / sqrt(2 * PI * spread)
    if key == "sd":
        return exp(-((x - mean) ** 2) / (2 * spread**2)) / (sqrt(2 * PI) * spread)
    return sqrt(spread / (2 * PI)) * exp(-spread * (x - mean) ** 2 / 2)


def Normal(
    mean: TermLike,
    *,
    variance: TermLike | None = None,
    sd: TermLike | None = None,
    precision: TermLike | None = None,
) -> Distribution:
    m = as_term(mean)
    key, s = _one_of("Normal", variance=variance, sd=sd, precision=precision)
    parameters = {"m": m, "v" if key == "variance" else f"{key}=": s}
    return _law("N", parameters, [s > 0], _LINE, lambda x: _bell(x, m, key, s))


def LogNormal(
    location: TermLike, *, variance: TermLike | None = None, sd: TermLike | None = None
) -> Distribution:
    """The parameters are those of the logarithm."""
    m = as_term(location)
    key, s = _one_of("LogNormal", variance=variance, sd=sd)
    parameters = {"m": m, "v" if key == "variance" else "sd=": s}
    return _law(
        "LogN",
        parameters,
        [s > 0],
        _HALF_LINE,
        lambda x: _bell(log(x), m, key, s) / x,
        closed=False,
    )


def StudentT(degrees: TermLike) -> Distribution:
    n = as_term(degrees)

    def density(x: Term) -> Term:
        height = gamma((n + 1) / 2) / (gamma(n / 2) * sqrt(n * PI))
        return height * (1 + x**2 / n) ** (-(n + 1) / 2)

    return _law("t", {"n": n}, [n > 0], _LINE, density)


def FisherF(numerator: TermLike, denominator: TermLike) -> Distribution:
    m, n = as_term(numerator), as_term(denominator)

    def density(x: Term) -> Term:
        shape = x ** (m / 2 - 1) * (1 + m * x / n) ** (-(m + n) / 2)
        return (m / n) ** (m / 2) * shape / beta(m / 2, n / 2)

    return _law("F", {"m": m, "n": n}, [m > 0, n > 0], _HALF_LINE, density)


def _located(name: str, location: TermLike, scale: TermLike, standard: Formula) -> Distribution:
    m, s = as_term(location), as_term(scale)
    return _law(name, {"m": m, "s": s}, [s > 0], _LINE, lambda x: standard((x - m) / s) / s)


def Cauchy(location: TermLike, scale: TermLike) -> Distribution:
    return _located("Cauchy", location, scale, lambda z: 1 / (PI * (1 + z**2)))


def Laplace(location: TermLike, scale: TermLike) -> Distribution:
    return _located("Laplace", location, scale, lambda z: exp(-abs(z)) / 2)


def Logistic(location: TermLike, scale: TermLike) -> Distribution:
    return _located("Logistic", location, scale, lambda z: exp(-z) / (1 + exp(-z)) ** 2)


def Gumbel(location: TermLike, scale: TermLike) -> Distribution:
    return _located("Gumbel", location, scale, lambda z: exp(-z - exp(-z)))


def Wald(drift: TermLike, threshold: TermLike) -> Distribution:
    """The time at which Brownian motion with this drift first reaches the threshold."""
    g, a = as_term(drift), as_term(threshold)

    def density(x: Term) -> Term:
        return a / sqrt(2 * PI * x**3) * exp(-((a - g * x) ** 2) / (2 * x))

    return _law("Wald", {"g": g, "a": a}, [g > 0, a > 0], _HALF_LINE, density, closed=False)


def ExGaussian(mean: TermLike, sd: TermLike, rate: TermLike) -> Distribution:
    """The sum of a normal variable and an exponential one."""
    m, s, b = map(as_term, (mean, sd, rate))

    def density(x: Term) -> Term:
        tail = erfc((m + b * s**2 - x) / (sqrt(2) * s))
        return b / 2 * exp(b * (m - x) + (b * s) ** 2 / 2) * tail

    return _law("ExGauss", {"m": m, "s": s, "b": b}, [s > 0, b > 0], _LINE, density)


def InverseGaussian(mean: TermLike, shape: TermLike) -> Distribution:
    m, s = as_term(mean), as_term(shape)

    def density(x: Term) -> Term:
        return sqrt(s / (2 * PI * x**3)) * exp(-s * (x - m) ** 2 / (2 * m**2 * x))

    return _law("InvGauss", {"m": m, "s": s}, [m > 0, s > 0], _HALF_LINE, density, closed=False)


def Pareto(*, minimum: TermLike, shape: TermLike) -> Distribution:
    m, a = as_term(minimum), as_term(shape)
    parameters = {"min=": m, "shape=": a}
    return _law("Pareto", parameters, [m > 0, a > 0], (m, OO), lambda x: a * m**a / x ** (a + 1))


def Weibull(*, shape: TermLike, scale: TermLike) -> Distribution:
    k, s = as_term(shape), as_term(scale)

    def density(x: Term) -> Term:
        return k / s * (x / s) ** (k - 1) * exp(-((x / s) ** k))

    return _law("Weibull", {"shape=": k, "scale=": s}, [k > 0, s > 0], _HALF_LINE, density)


def Rayleigh(scale: TermLike) -> Distribution:
    s = as_term(scale)
    return _law(
        "Rayleigh", {"s": s}, [s > 0], _HALF_LINE, lambda x: x / s**2 * exp(-(x**2) / (2 * s**2))
    )
