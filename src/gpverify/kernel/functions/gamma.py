"""The records of Γ and its relatives: factorials, binomials, B, ψ and the incomplete forms."""

from fractions import Fraction
from math import factorial as exact_factorial
from math import floor
from operator import methodcaller

from gpverify.kernel.algebra.polynomials import Poly
from gpverify.kernel.functions.record import (
    HALF,
    MAX_SHIFT,
    Arithmetic,
    Function,
    Smooth,
    bounded_by,
    implies,
    positive,
    same_sign,
)
from gpverify.kernel.functions.sign_sets import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    SIGNS,
    Signs,
)
from gpverify.library.function_names import (
    erf,
    lowergamma,
    polygamma,
    uppergamma,
    ψ,
)
from gpverify.syntax.operators import beta, exp, gamma, log, rgamma, sqrt
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import (
    PI,
    ZERO,
    Condition,
    IsInteger,
    Number,
    Term,
    as_term,
)

MAX_FACTORIAL = 2000  # that is worked out exactly


def _shift(ring: Arithmetic, x: Poly) -> int:
    """Which way to shift the argument of Γ or ψ: to the least offset ≥ 0 that keeps it off 0."""
    offset = floor(x.offset)
    if abs(offset) > MAX_SHIFT or any(base.poly for base in x.bases):  # a fraction has no offset
        return 0
    if offset >= 1 and ring.ask((x - 1).term.ne(0)):
        return -1
    return int(offset < 0 or (offset < 3 and not ring.ask(x.term.ne(0))))


def _reciprocal_gamma(ring: Arithmetic, x: Poly) -> Term | None:
    if x.number is not None and x.number.denominator == 1 and x.number <= MAX_FACTORIAL:
        return Number(Fraction(1, exact_factorial(int(x.number) - 1))) if x.number > 0 else ZERO
    if x.number is not None and x.number.denominator == 2 and 0 < x.number <= MAX_FACTORIAL:
        k = floor(x.number)
        return Fraction(4**k * exact_factorial(k), exact_factorial(2 * k)) / sqrt(PI)
    if x.number is None and all(value % 2 == 0 for powers, value in x if powers):
        return 2 ** (1 - x.term) * sqrt(PI) * rgamma(x.term / 2) * rgamma((x.term + 1) / 2)
    if ring.ask((x.term <= 0) & IsInteger(x.term)):
        return ZERO
    step = _shift(ring, x)
    return rgamma((x + step).term) * (x if step > 0 else x - 1).term ** step if step else None


def _shifted_polygamma(ring: Arithmetic, order: int, x: Poly) -> Term | None:
    call = ψ if order == 0 else lambda at: polygamma(order, at)
    if x.number == HALF and order == 0:
        return ψ(1) - 2 * log(2)
    if x.number == 1 and order == 1:
        return PI**2 / 6
    step = _shift(ring, x)
    jump = (-1) ** order * exact_factorial(order) / (x if step > 0 else x - 1).term ** (order + 1)
    return call((x + step).term) - step * jump if step else None


def _binomial(ring: Arithmetic, top: Poly, bottom: Poly) -> Term | None:
    n, k, count = top.term, bottom.term, bottom.number
    if count is not None and count.denominator == 1 and count <= MAX_SHIFT:
        return multiply_all((n - j) / (j + 1) for j in range(int(count))) if count >= 0 else ZERO
    if ring.ask((n > -1) | ~IsInteger(n)):
        return gamma(n + 1) * rgamma(k + 1) * rgamma(n - k + 1)
    if ring.ask(IsInteger(k) & (k >= 0) & (n < 0)):
        return as_term(-1) ** k * gamma(k - n) * rgamma(k + 1) * rgamma(-n)
    return None


def _lower_gamma(ring: Arithmetic, shape: Poly, end: Poly) -> Term | None:
    x = end.term
    if x == ZERO:
        return ZERO
    if shape.number in (1, HALF):
        return 1 - exp(-x) if shape.number == 1 else sqrt(PI) * erf(sqrt(x))
    a = (shape - 1).term
    if 1 <= shape.offset <= MAX_SHIFT and ring.ask(a > 0):
        return a * lowergamma(a, x) - x**a * exp(-x)
    return None


def _polygamma(ring: Arithmetic, order: Poly, x: Poly) -> Term | None:
    if order.number not in range(MAX_SHIFT):
        return None
    return _shifted_polygamma(ring, int(order.offset), x) if order else ψ(x.term)


def _double_factorial(ring: Arithmetic, n: Poly) -> Term | None:
    if ring.ask(IsInteger(half := n.scaled(HALF).term)):
        return 2**half * gamma(half + 1)
    if ring.ask(IsInteger(half := (n + 1).scaled(HALF).term)):
        return 2**half * gamma(half + HALF) / sqrt(PI)
    return None


def _upper_gamma(ring: Arithmetic, a: Poly, x: Poly) -> Term | None:
    return gamma(a.term) - lowergamma(a.term, x.term) if ring.ask(a.term > 0) else None


def _incomplete_beta(_: Arithmetic, x: Poly, a: Poly, b: Poly) -> Term | None:
    return x.term * beta(a.term, b.term) if x.number in (0, 1) else None


def _binomial_axioms(v: Term, n: Term, k: Term) -> list[Condition]:
    outside = (k < 0) | (IsInteger(n) & (n >= 0) & (k > n))
    return [
        implies((k > -1) & (n - k > -1) & (n > -1), v > 0),
        implies(IsInteger(k) & outside, v.eq(0)),
    ]


def _stirling(x: Term) -> Term:
    return sqrt(2 * PI) * exp((x - HALF) * log(x) - x) * (1 + 1 / (12 * x) + bounded_by(x**-2))


def _beta_by_gamma(a: Term, b: Term) -> Term:
    return gamma(a) * gamma(b) * rgamma(a + b)


def _positive_on_positives(*args: Signs) -> Signs:
    return POSITIVE if all(x <= POSITIVE for x in args) else ANY


RECORDS = {
    "gamma": Function(
        sign=lambda x: POSITIVE if x <= POSITIVE else SIGNS["!="],
        integer="on integers",
        axioms=lambda v, x: [v.ne(0), implies(x > 0, v > 0)],
        ball=methodcaller("gamma"),
        definition=lambda x: rgamma(x) ** -1,
        continuous=True,
        smooth=Smooth(lambda x: gamma(x) * ψ(x)),
        at_infinity=_stirling,
        above_zero=lambda x: gamma(x + 1) / x,
    ),
    "rgamma": Function(
        sign=_positive_on_positives,
        axioms=lambda v, x: [
            implies(x > 0, v > 0),
            implies(v.eq(0), IsInteger(x)),
            implies(IsInteger(x) & (x <= 0), v.eq(0)),
        ],
        ball=methodcaller("rgamma"),
        reduction=_reciprocal_gamma,
        continuous=True,
        smooth=Smooth(lambda x: -rgamma(x) * ψ(x), gamma.domain),
        at_infinity=lambda x: 1 / _stirling(x),
        above_zero=lambda x: x * rgamma(x + 1),
    ),
    "factorial": Function(
        sign=lambda x: POSITIVE if x <= NONNEGATIVE else SIGNS["!="],
        integer="on integers",
        axioms=lambda v, x: [
            v.ne(0),
            implies(x > -1, v > 0),
            implies(IsInteger(x), v >= x),
            implies(x.eq(0) | x.eq(1), v.eq(1)),
        ],
        ball=lambda x: (x + 1).gamma(),
        definition=lambda x: gamma(x + 1),
        continuous=True,
        smooth_form=lambda x: gamma(x + 1),
    ),
    "factorial2": Function(sign=positive, integer="always", reduction=_double_factorial),
    "binomial": Function(
        integer="on integers",
        axioms=_binomial_axioms,
        ball=lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
        reduction=_binomial,
        continuous_at_fixed=1,
        smooth_form=lambda n, k: gamma(n + 1) * rgamma(k + 1) * rgamma(n - k + 1),
    ),
    "beta": Function(
        sign=_positive_on_positives,
        axioms=lambda v, a, b: [implies((a > 0) & (b > 0), v > 0)],
        ball=lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
        definition=_beta_by_gamma,
        continuous=True,
        smooth_form=_beta_by_gamma,
    ),
    "digamma": Function(
        ball=methodcaller("digamma"),
        reduction=lambda ring, x: _shifted_polygamma(ring, 0, x),
        continuous=True,
        smooth=Smooth(lambda x: polygamma(1, x)),
        at_infinity=lambda x: log(x) - 1 / (2 * x) + bounded_by(x**-2),
        above_zero=lambda x: ψ(x + 1) - 1 / x,
    ),
    "polygamma": Function(
        axioms=lambda v, n, x: [implies(n.eq(1), v > 0)],
        reduction=_polygamma,
        continuous_at_fixed=0,
        smooth=Smooth(lambda n, x: polygamma(n + 1, x), position=1),
    ),
    "lowergamma": Function(
        axioms=lambda v, _, x: [same_sign(v, x)],
        ball=lambda a, x: x.gamma_lower(a),
        reduction=_lower_gamma,
        continuous=True,
        smooth=Smooth(lambda a, x: x ** (a - 1) * exp(-x), lambda _, x: x > 0, 1),
        at_infinity=lambda a, x: gamma(a) - uppergamma(a, x),
        above_zero=lambda a, x: x**a * (1 / a + bounded_by(x)),
    ),
    "uppergamma": Function(
        sign=_positive_on_positives,
        axioms=lambda v, *_: [v > 0],
        ball=lambda a, x: x.gamma_upper(a),
        reduction=_upper_gamma,
        continuous_at_fixed=0,
        smooth=Smooth(lambda a, x: -(x ** (a - 1)) * exp(-x), lambda _, x: x > 0, 1),
        at_infinity=lambda a, x: x ** (a - 1) * exp(-x) * (1 + bounded_by(1 / x)),
        above_zero=lambda a, x: gamma(a) - lowergamma(a, x),
    ),
    "betainc": Function(
        axioms=lambda v, x, *_: [same_sign(v, x)],
        reduction=_incomplete_beta,
        continuous=True,
        smooth=Smooth(
            lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1), lambda x, *_: (x > 0) & (x < 1)
        ),
        above_zero=lambda x, a, _: x**a * (1 / a + bounded_by(x)),
    ),
}
