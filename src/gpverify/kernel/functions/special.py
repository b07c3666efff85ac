"""The records of the error functions, the modified Bessel functions and ζ."""

from operator import methodcaller

from gpverify.kernel.algebra.polynomials import Poly
from gpverify.kernel.functions.record import (
    HALF,
    MAX_SHIFT,
    Arithmetic,
    Function,
    Smooth,
    bounded_by,
    bounded_odd,
    implies,
    odd,
    positive,
    sign_of_first,
    undone,
)
from gpverify.library.function_names import besselk, erf, erfc, erfinv
from gpverify.syntax.operators import exp, sqrt
from gpverify.syntax.terms import PI, Term


def _bell(x: Term) -> Term:
    return 2 / sqrt(PI) * exp(-(x**2))


def _bessel_k(_: Arithmetic, order: Poly, at: Poly) -> Term | None:
    n, x = order.term, at.term
    if order.lead < 0:
        return besselk(-n, x)
    if order.number == HALF:
        return sqrt(PI / (2 * x)) * exp(-x)
    if order.number and 1 < order.number < MAX_SHIFT:
        return besselk(n - 2, x) + 2 * (n - 1) / x * besselk(n - 1, x)
    return None


def _zeta(_: Arithmetic, s: Poly) -> Term | None:
    return PI**2 / 6 if s.number == 2 else PI**4 / 90 if s.number == 4 else None


RECORDS = {
    "erf": Function(
        sign=sign_of_first,
        increasing=True,
        axioms=bounded_odd,
        ball=methodcaller("erf"),
        reduction=lambda _, x: undone("erfinv", x) or odd(erf, x),
        continuous=True,
        smooth=Smooth(_bell),
        at_infinity=lambda x: 1 - erfc(x),
        at_minus_infinity=lambda x: erfc(-x) - 1,
    ),
    "erfc": Function(
        sign=positive,
        axioms=lambda v, x: bounded_odd(1 - v, x),
        ball=methodcaller("erfc"),
        definition=lambda x: 1 - erf(x),
        continuous=True,
        smooth=Smooth(lambda x: -_bell(x)),
        at_infinity=lambda x: _bell(x) / (2 * x) * (1 + bounded_by(x**-2)),
        at_minus_infinity=lambda x: 2 - erfc(-x),
    ),
    "erfinv": Function(
        sign=sign_of_first,
        increasing=True,
        ball=methodcaller("erfinv"),
        reduction=lambda _, x: undone("erf", x) or odd(erfinv, x),
        continuous=True,
        smooth=Smooth(lambda x: 1 / _bell(erfinv(x))),
    ),
    "besseli": Function(
        axioms=lambda v, n, x: [implies((n >= 0) & ((x > 0) | n.eq(0)), v > 0)],
        continuous_at_fixed=0,
    ),
    "besselk": Function(axioms=lambda v, *_: [v > 0], reduction=_bessel_k),
    "zeta": Function(
        axioms=lambda v, s: [implies(s > 1, v > 1)],
        ball=methodcaller("zeta"),
        reduction=_zeta,
        continuous=True,
    ),
}
