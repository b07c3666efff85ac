"""The theorems about matrices that proofs cite, and the densities of vectors and matrices."""

from collections.abc import Callable
from dataclasses import dataclass

from gpverify.library.principles import Principle
from gpverify.syntax.arrays.nodes import definite, op, shape, transposed
from gpverify.syntax.operators import exp, factorial, gamma, sqrt
from gpverify.syntax.substitution import fresh, multiply_all
from gpverify.syntax.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    And,
    Condition,
    ForAll,
    IsInteger,
    Named,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
)

DETERMINANTS = Principle(
    "determinants-and-inverses",
    "det(AB) = det A det B, det(I + AB) = det(I + BA), and Schur's formulas for blocks; a matrix "
    "is invertible if it is positive definite or its determinant is not 0",
)
GAUSSIAN_INTEGRAL = Principle(
    "gaussian-integral-in-n-dimensions",
    "for a positive definite P, exp(-xᵀPx/2) has the total (2π)^(n/2)/√(det P), and as a density "
    "the mean 0 and the covariance P⁻¹",
)
CAUCHY_SCHWARZ = Principle(
    "cauchy-schwarz-for-arrays",
    "the Cauchy-Schwarz inequality: |uᵀv| ≤ ‖u‖ ‖v‖, and ‖AB‖ ≤ ‖A‖ ‖B‖ in the Frobenius norm",
)


def _always(*_: Term) -> list[Condition]:
    return []


@dataclass(frozen=True)
class ArrayLaw:
    """A density. Each function takes the point and then the parameters.

    `shapes` gives the rows and columns of each of those, as letters, and is empty for a number.
    `formula` is the density on the `support`, for parameters that meet the `conditions`.
    """

    label: str
    shapes: tuple[str, ...]
    formula: Callable[..., Term]
    conditions: Callable[..., list[Condition]]
    support: Callable[..., list[Condition]] = _always

    def on_support(self, *args: Term) -> Term:
        return self._named(args, self.formula(*args))

    def density(self, *args: Term) -> Term:
        """0 outside the support. A law with all of space as its support is just its formula."""
        if not (support := self.support(*args)):
            return self.on_support(*args)
        inside = Piecewise((self.formula(*args), ZERO), (And(tuple(support)), TRUE))
        return self._named(args, Piecewise((inside,), (And(tuple(self.conditions(*args))),)))

    def _named(self, args: tuple[Term, ...], body: Term) -> Term:
        parameters = ", ".join(f"#{n}" for n in range(2, len(args) + 1))
        return Named(f"{self.label}(#1; {parameters})", args, body, True)


def _det(matrix: Term) -> Term:
    return op("det", matrix)


def _distance(x: Term, centre: Term, spread: Term) -> Term:
    return multiply_all([transposed(x - centre), op("inverse", spread), x - centre])


def _normal(x: Term, mean: Term, covariance: Term) -> Term:
    scale = sqrt((2 * PI) ** shape(x)[0] * _det(covariance))
    return exp(-_distance(x, mean, covariance) / 2) / scale


def _student(x: Term, centre: Term, spread: Term, degrees: Term) -> Term:
    n = shape(x)[0]
    scale = gamma(degrees / 2) * sqrt((degrees * PI) ** n * _det(spread))
    kernel = (1 + _distance(x, centre, spread) / degrees) ** (-(degrees + n) / 2)
    return gamma((degrees + n) / 2) * kernel / scale


def _matrix_normal(x: Term, mean: Term, rows: Term, columns: Term) -> Term:
    n, p = shape(x)
    distance = op("trace", multiply_all([op("inverse", columns), _distance(x, mean, rows)]))
    return exp(-distance / 2) / sqrt((2 * PI) ** (n * p) * _det(columns) ** n * _det(rows) ** p)


def _index(*terms: Term) -> Symbol:
    return fresh("j", frozenset[str]().union(*[term.free for term in terms]))


def multivariate_gamma(a: Term, p: Term) -> Term:
    j = _index(a, p)
    return PI ** (p * (p - 1) / 4) * Product(j, gamma(a + (1 - j) / 2), TRUE, ONE, p)


def _wishart(x: Term, scale: Term, degrees: Term) -> Term:
    p = shape(x)[0]
    kernel = _det(x) ** ((degrees - p - 1) / 2) * exp(-op("trace", op("inverse", scale) * x) / 2)
    total = 2 ** (degrees * p / 2) * _det(scale) ** (degrees / 2)
    return kernel / (total * multivariate_gamma(degrees / 2, p))


def _inverse_wishart(x: Term, scale: Term, degrees: Term) -> Term:
    inverse = op("inverse", x)
    return _wishart(inverse, op("inverse", scale), degrees) * _det(inverse) ** (shape(x)[0] + 1)


def _column(vector: Term) -> Term:
    """Counts and shares are often written as a row."""
    rows, columns = shape(vector)
    return transposed(vector) if rows == ONE != columns else vector


def _over_entries(kind: type[Sum | Product], body: Callable[..., Term], *vectors: Term) -> Term:
    j, vectors = _index(*vectors), tuple(map(_column, vectors))
    entries = [op("entry", vector, j, ONE) for vector in vectors]
    return kind(j, body(*entries), TRUE, ONE, shape(vectors[0])[0])


def _total(vector: Term) -> Term:
    return _over_entries(Sum, lambda x: x, vector)


def _each(vector: Term, holds: Callable[[Term], Condition]) -> Condition:
    j, vector = _index(vector), _column(vector)
    return ForAll(j, holds(op("entry", vector, j, ONE)), ONE, shape(vector)[0])


def _dirichlet(x: Term, weights: Term) -> Term:
    return gamma(_total(weights)) * _over_entries(
        Product, lambda x, a: x ** (a - 1) / gamma(a), x, weights
    )


def _multinomial(x: Term, trials: Term, shares: Term) -> Term:
    return factorial(trials) * _over_entries(Product, lambda x, p: p**x / factorial(x), x, shares)


def _on_simplex(x: Term) -> list[Condition]:
    return [_each(x, lambda entry: entry > 0), _total(x).eq(1)]


def _wishart_conditions(x: Term, scale: Term, degrees: Term) -> list[Condition]:
    return [definite(scale), degrees > shape(x)[0] - 1]


def _is_definite(x: Term, *_: Term) -> list[Condition]:
    return [definite(x)]


NORMAL = ArrayLaw(r"\mathcal{N}", ("n1", "n1", "nn"), _normal, lambda x, m, s: [definite(s)])
STUDENT = ArrayLaw("t", ("n1", "n1", "nn", ""), _student, lambda x, m, s, v: [definite(s), v > 0])
MATRIX_NORMAL = ArrayLaw(
    r"\mathcal{MN}",
    ("np", "np", "nn", "pp"),
    _matrix_normal,
    lambda x, m, u, v: [definite(u), definite(v)],
)
WISHART = ArrayLaw(r"\mathcal{W}", ("nn", "nn", ""), _wishart, _wishart_conditions, _is_definite)
INVERSE_WISHART = ArrayLaw(
    r"\mathrm{IW}", ("nn", "nn", ""), _inverse_wishart, _wishart_conditions, _is_definite
)
DIRICHLET = ArrayLaw(
    r"\mathrm{Dir}",
    ("n1", "n1"),
    _dirichlet,
    lambda x, a: [_each(a, lambda entry: entry > 0)],
    lambda x, a: _on_simplex(x),
)
MULTINOMIAL = ArrayLaw(
    r"\mathrm{Mult}",
    ("n1", "", "n1"),
    _multinomial,
    lambda x, n, p: [IsInteger(n), n >= 0, *_on_simplex(p)],
    lambda x, n, p: [_each(x, lambda k: IsInteger(k) & (k >= 0)), n.eq(_total(x))],
)
# By the letters of the name, in any font.
ARRAY_LAWS = {
    name: law
    for names, law in (
        ("N MVN Normal Gaussian MvNormal", NORMAL),
        ("t St MVT", STUDENT),
        ("MN", MATRIX_NORMAL),
        ("W Wishart Wi", WISHART),
        ("IW InvWishart", INVERSE_WISHART),
        ("Dir Dirichlet", DIRICHLET),
        ("Mult Multi Multinomial Mu", MULTINOMIAL),
    )
    for name in names.split()
}
