"""The integrals and sums that proofs may cite. Each is inert data, and is tested by sampling."""

from dataclasses import dataclass
from functools import cached_property

from gpverify.claims.statements import Goal, goal
from gpverify.library.function_names import (
    atan,
    besselk,
    betainc,
    cos,
    erf,
    lowergamma,
    polygamma,
    sign,
    sin,
    uppergamma,
    zeta,
    ψ,
)
from gpverify.syntax.operators import OPERATORS, beta, binomial, exp, gamma, log, rgamma, sqrt
from gpverify.syntax.terms import (
    ONE,
    OO,
    PI,
    TRUE,
    ZERO,
    Compare,
    Condition,
    Integral,
    IsInteger,
    Sum,
    Symbol,
    Term,
    TermLike,
    as_term,
)


@dataclass(frozen=True)
class Fact:
    """Wherever the hypotheses are true, the two sides are defined and compare as stated.

    A `weighted` sum over k has the factor C(k, m) in its body, for any natural number m.
    """

    name: str
    title: str
    hypotheses: tuple[Condition, ...]
    conclusion: Compare
    reference: str
    weighted: bool = False

    @cached_property
    def goal(self) -> Goal:
        return goal(self.hypotheses, self.conclusion)


a, b, c, k, m, n, r, s, x, y, z = map(Symbol, "abckmnrsxyz")


def _integral(body: Term, lower: Term = ZERO, upper: Term = OO) -> Term:
    return Integral(x, body, lower, upper)


def _sum(body: Term, lower: Term = ZERO, upper: Term = OO) -> Term:
    return Sum(k, body, TRUE, lower, upper)


def _natural(*terms: Term) -> tuple[Condition, ...]:
    return tuple(condition for term in terms for condition in (IsInteger(term), term >= 0))


def _fact(
    name: str,
    title: str,
    reference: str,
    when: tuple[Condition, ...],
    lhs: Term,
    rhs: TermLike,
    weighted: bool = False,
) -> Fact:
    return Fact(name, title, when, lhs.eq(as_term(rhs)), reference, weighted)


_EULER = x ** (s - 1) * exp(-r * x)
_BETA = x ** (a - 1) * (1 - x) ** (b - 1)
_BETA_PRIME = x ** (a - 1) * (1 + x) ** (-a - b)
# Sums carry the weight C(k, m). Its multiples over m make up every polynomial in k.
_WEIGHT = binomial(k, m)

_TABLE = (
    _fact(
        "euler-integral", "Euler's integral", "DLMF 5.9.1",
        (s > 0, r > 0), _integral(_EULER), gamma(s) / r**s,
    ),
    _fact(
        "euler-log", "Euler's integral with a logarithm", "DLMF 5.9.1, differentiated in the shape",
        (s > 0, r > 0), _integral(_EULER * log(x)), gamma(s) / r**s * (ψ(s) - log(r)),
    ),
    _fact(
        "euler-log-squared", "Euler's integral with a squared logarithm",
        "DLMF 5.9.1, differentiated twice in the shape",
        (s > 0, r > 0), _integral(_EULER * log(x) ** 2),
        gamma(s) / r**s * ((ψ(s) - log(r)) ** 2 + polygamma(1, s)),
    ),
    _fact(
        "lower-gamma", "The lower incomplete Gamma integral", "DLMF 8.2.1",
        (s > 0, r > 0, c >= 0), _integral(_EULER, ZERO, c),
        lowergamma(s, r * c) / r**s,
    ),
    _fact(
        "upper-gamma", "The upper incomplete Gamma integral", "DLMF 8.2.2",
        (r > 0, (c > 0) | (c.eq(0) & (s > 0))), _integral(_EULER, c),
        uppergamma(s, r * c) / r**s,
    ),
    _fact(
        "beta-integral", "The Beta integral", "DLMF 5.12.1",
        (a > 0, b > 0), _integral(_BETA, ZERO, ONE), beta(a, b),
    ),
    _fact(
        "beta-log", "The Beta integral with a logarithm", "DLMF 5.12.1, differentiated in a shape",
        (a > 0, b > 0), _integral(_BETA * log(x), ZERO, ONE), beta(a, b) * (ψ(a) - ψ(a + b)),
    ),
    _fact(
        "beta-log-squared", "The Beta integral with a squared logarithm",
        "DLMF 5.12.1, differentiated twice in a shape",
        (a > 0, b > 0), _integral(_BETA * log(x) ** 2, ZERO, ONE),
        beta(a, b) * ((ψ(a) - ψ(a + b)) ** 2 + polygamma(1, a) - polygamma(1, a + b)),
    ),
    _fact(
        "beta-log-log", "The Beta integral with both logarithms",
        "DLMF 5.12.1, differentiated in each shape",
        (a > 0, b > 0), _integral(_BETA * log(x) * log(1 - x), ZERO, ONE),
        beta(a, b) * ((ψ(a) - ψ(a + b)) * (ψ(b) - ψ(a + b)) - polygamma(1, a + b)),
    ),
    _fact(
        "incomplete-beta", "The incomplete Beta integral", "DLMF 8.17.1",
        (a > 0, b > 0, c >= 0, c <= 1), _integral(_BETA, ZERO, c), betainc(c, a, b),
    ),
    _fact(
        "beta-reflection", "The symmetry of the incomplete Beta function", "DLMF 8.17.4",
        (a > 0, b > 0, x >= 0, x <= 1), betainc(x, a, b) + betainc(1 - x, b, a), beta(a, b),
    ),
    _fact(
        "beta-half-line", "The Beta integral over the half-line", "DLMF 5.12.3",
        (a > 0, b > 0), _integral(_BETA_PRIME), beta(a, b),
    ),
    _fact(
        "beta-half-line-log", "The Beta integral over the half-line, with ln x",
        "DLMF 5.12.3, differentiated in the shapes",
        (a > 0, b > 0), _integral(_BETA_PRIME * log(x)), beta(a, b) * (ψ(a) - ψ(b)),
    ),
    _fact(
        "beta-half-line-log-squared", "The Beta integral over the half-line, with (ln x)²",
        "DLMF 5.12.3, differentiated twice in the shapes",
        (a > 0, b > 0), _integral(_BETA_PRIME * log(x) ** 2),
        beta(a, b) * ((ψ(a) - ψ(b)) ** 2 + polygamma(1, a) + polygamma(1, b)),
    ),
    _fact(
        "beta-half-line-log1p", "The Beta integral over the half-line, with ln(1 + x)",
        "DLMF 5.12.3, differentiated in a shape",
        (a > 0, b > 0), _integral(_BETA_PRIME * log(1 + x)), beta(a, b) * (ψ(a + b) - ψ(b)),
    ),
    _fact(
        "gaussian-moment", "The moments of the Gaussian integral", "DLMF 5.9.1, on each half-line",
        (r > 0, *_natural(m)), _integral(x**m * exp(-r * x**2), -OO),
        (1 + (-1) ** m) / 2 * gamma((m + 1) / 2) / r ** ((m + 1) / 2),
    ),
    _fact(
        "gaussian-cosine", "The Fourier transform of a Gaussian", "Laplace's cosine integral",
        (r > 0,), _integral(cos(c * x) * exp(-r * x**2), -OO),
        sqrt(PI / r) * exp(-(c**2) / (4 * r)),
    ),
    _fact(
        "normal-tail", "The Laplace transform of a normal tail", "By parts, from Gauss's integral",
        (r > 0, c > 0), _integral(exp(-r * x) * (1 - erf(a - c * x)), -OO),
        2 / r * exp(r**2 / (4 * c**2) - r * a / c),
    ),
    _fact(
        "bessel-integral", "The integral of the modified Bessel function K", "DLMF 10.32.10",
        (a > 0, b > 0), _integral(x ** (s - 1) * exp(-a * x - b / x)),
        2 * (b / a) ** (s / 2) * besselk(s, 2 * sqrt(a * b)),
    ),
    _fact(
        "von-mises", "The integral of the Bessel function I₀", "DLMF 10.32.1, over a period",
        (), _integral(exp(z * cos(x + a)), c, c + 2 * PI), 2 * PI * OPERATORS["besseli"](0, z),
    ),
    _fact(
        "dirichlet-integral", "Dirichlet's integral", "Dirichlet's integral",
        (), _integral(sin(a * x) / x), sign(a) * PI / 2,
    ),
    _fact(
        "exponential-series", "The exponential series", "DLMF 4.2.19",
        _natural(m), _sum(_WEIGHT * z**k * rgamma(k + 1)), z**m * exp(z) * rgamma(m + 1),
        weighted=True,
    ),
    _fact(
        "exponential-tail", "The exponential series without its first term", "DLMF 4.2.19",
        (), _sum(z ** (k + 1) * rgamma(k + 2)), exp(z) - 1,
    ),
    _fact(
        "geometric-series", "The geometric series", "the geometric series, differentiated m times",
        (z > -1, z < 1, *_natural(m)), _sum(_WEIGHT * z**k), z**m / (1 - z) ** (m + 1),
        weighted=True,
    ),
    _fact(
        "binomial-series", "The binomial series", "DLMF 4.6.7",
        (a > 0, z > -1, z < 1, *_natural(m)), _sum(_WEIGHT * gamma(a + k) * rgamma(k + 1) * z**k),
        gamma(a + m) * rgamma(m + 1) * z**m / (1 - z) ** (a + m),
        weighted=True,
    ),
    _fact(
        "newton-series", "The binomial series, for any exponent", "DLMF 4.6.7",
        (z > -1, z < 1, *_natural(m)), _sum(_WEIGHT * binomial(a, k) * z**k),
        binomial(a, m) * z**m * (1 + z) ** (a - m),
        weighted=True,
    ),
    _fact(
        "gauss-sum", "Gauss's hypergeometric sum", "DLMF 15.4.20",
        (a > 0, b > 0, c > a + b + m, *_natural(m)),
        _sum(_WEIGHT * gamma(a + k) * gamma(b + k) * rgamma(c + k) * rgamma(k + 1)),
        gamma(a + m) * gamma(b + m) * gamma(c - a - b - m)
        * rgamma(m + 1) * rgamma(c - a) * rgamma(c - b),
        weighted=True,
    ),
    _fact(
        "logarithmic-series", "The logarithmic series", "DLMF 4.6.1",
        (z >= -1, z < 1), _sum(z ** (k + 1) / (k + 1)), -log(1 - z),
    ),
    _fact(
        "arctangent-series", "The series of the arctangent", "DLMF 4.24.3",
        (z > 0, z <= 1), _sum((-z) ** k / (2 * k + 1)), atan(sqrt(z)) / sqrt(z),
    ),
    _fact(
        "zeta-series", "The series of the zeta function", "DLMF 25.2.1",
        (s > 1,), _sum((k + 1) ** -s), zeta(s),
    ),
    _fact(
        "digamma-series", "The series of the digamma function", "DLMF 5.7.6",
        (a > 0, b > 0, a.ne(b)), _sum(1 / ((k + a) * (k + b))), (ψ(a) - ψ(b)) / (a - b),
    ),
    _fact(
        "trigamma-series", "The series of the trigamma function", "DLMF 5.15.1",
        (a > 0,), _sum((k + a) ** -2), polygamma(1, a),
    ),
    _fact(
        "geometric-sum", "The finite geometric sum", "the finite geometric sum",
        (z.ne(1), IsInteger(n), n >= -1), _sum(z**k, ZERO, n), (1 - z ** (n + 1)) / (1 - z),
    ),
    _fact(
        "geometric-sum-weighted", "The finite geometric sum with weights k",
        "the finite geometric sum, differentiated",
        (z.ne(1), IsInteger(n), n >= -1), _sum(k * z**k, ZERO, n),
        (z - z ** (n + 1) * (n + 1 - n * z)) / (1 - z) ** 2,
    ),
    _fact(
        "binomial-theorem", "The binomial theorem", "DLMF 1.2.2",
        (*_natural(n, m), (n >= m) | (x + y).ne(0)),
        _sum(_WEIGHT * binomial(n, k) * x**k * y ** (n - k), ZERO, n),
        binomial(n, m) * x**m * (x + y) ** (n - m),
        weighted=True,
    ),
    _fact(
        "binomial-integrated", "The binomial theorem, integrated", "DLMF 1.2.2",
        _natural(n), _sum(binomial(n, k) * x ** (k + 1) * y ** (n - k) / (k + 1), ZERO, n),
        ((x + y) ** (n + 1) - y ** (n + 1)) / (n + 1),
    ),
    _fact(
        "vandermonde", "Vandermonde's convolution", "the Chu-Vandermonde identity",
        _natural(n, m), _sum(_WEIGHT * binomial(a, k) * binomial(b, n - k), ZERO, n),
        binomial(a, m) * binomial(a + b - m, n - m),
        weighted=True,
    ),
    _fact(
        "beta-binomial", "The beta-binomial sum", "the Chu-Vandermonde identity",
        (a > 0, b > 0, *_natural(n, m)),
        _sum(_WEIGHT * binomial(n, k) * gamma(a + k) * gamma(b + n - k), ZERO, n),
        binomial(n, m) * beta(a + m, b) * gamma(a + b + n),
        weighted=True,
    ),
)  # fmt: skip

FACTS = {fact.name: fact for fact in _TABLE}
