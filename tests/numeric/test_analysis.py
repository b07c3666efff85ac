"""Integrals, series, limits and derivatives against closed forms, over wide ranges."""

from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import pytest
from flint import ctx, fmpq

from gpverify.numeric.arithmetic.functions import OPERATIONS
from gpverify.numeric.calculus.dispatch import value as analysed
from gpverify.numeric.decide import Point, decide, evaluate
from gpverify.numeric.evaluation.frames import Frame
from gpverify.syntax.operators import OPERATORS, beta, binomial, exp, factorial, gamma, log, sqrt
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    EULER,
    ONE,
    OO,
    PI,
    TRUE,
    ZERO,
    Derivative,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Limit,
    Piecewise,
    Product,
    Sum,
    Symbol,
    as_term,
)

f = SimpleNamespace(**OPERATORS)
a, b, c, j, k, n, x, y = map(Symbol, "abcjknxy")
HALF = as_term(Fraction(1, 2))


def integral(body, lower=0, upper=OO, var=x):
    return Integral(var, as_term(body), as_term(lower), as_term(upper))


def over_reals(body, var=x):
    return integral(body, -OO, OO, var)


def total(body, lower=0, upper=OO, var=k, where=TRUE):
    return Sum(var, as_term(body), where, as_term(lower), as_term(upper))


def limit(body, to=OO, side="both"):
    return Limit(x, body, as_term(to), side)


def slope(body, var=a):
    return Derivative(var, body, var)


def normal(at, mean, deviation):
    return exp(-(((at - mean) / deviation) ** 2) / 2) / (deviation * sqrt(2 * PI))


def poisson(count, mean):
    return exp(-mean) * mean**count / factorial(count)


def points(ranges):
    for values in product(*[text.split() for text in ranges.values()]):
        yield Point({name: Fraction(value) for name, value in zip(ranges, values, strict=True)})


SHAPES, SCALES = "1e-3 1/2 1 7/3 40 1e5", "1e-9 1 1e9"
CENTRES, WIDTHS = "0 -7/3 1000 1e15", "1e-9 1 1e6"

IDENTITIES = {
    "gamma": (integral(x ** (a - 1) * exp(-b * x)), gamma(a) / b**a, {"a": SHAPES, "b": SCALES}),
    "gamma log": (
        integral(log(x) * x ** (a - 1) * exp(-x)),
        gamma(a) * f.digamma(a),
        {"a": SHAPES},
    ),
    "inverse gamma": (integral(x ** (-a - 1) * exp(-1 / x)), gamma(a), {"a": SHAPES}),
    "log gamma": (over_reals(exp(a * x - exp(x))), gamma(a), {"a": SHAPES}),
    "mixture": (
        integral(poisson(n, x) * x ** (a - 1) * exp(-x)),
        gamma(a + n) / factorial(n) / 2 ** (a + n),
        {"a": "1e-3 3 1e5", "n": "0 3 1e5"},
    ),
    "beta": (
        integral(x ** (a - 1) * (1 - x) ** (b - 1), 0, 1),
        beta(a, b),
        {"a": SHAPES, "b": "1e-3 3/2 1e5"},
    ),
    "beta prime": (
        integral(x ** (a - 1) * (1 + x) ** (-a - b)),
        beta(a, b),
        {"a": "1e-3 2 1e4", "b": "1e-3 2 1e4"},
    ),
    "semicircle": (integral((1 - x**2) ** (a - 1), -1, 1), beta(HALF, a), {"a": SHAPES}),
    "surd ends": (integral(1 / sqrt(2 - x**2), -sqrt(2), sqrt(2)), PI, {}),
    "log power": (integral((-log(x)) ** (a - 1), 0, 1), gamma(a), {"a": "1/4 1 7/3 100"}),
    "root log": (integral(sqrt(1 - x) * log(1 - x), 0, 1), Fraction(-4, 9), {}),
    "normal": (over_reals(normal(x, a, b)), 1, {"a": CENTRES, "b": WIDTHS}),
    "second moment": (over_reals(x**2 * normal(x, a, b)), a**2 + b**2, {"a": CENTRES, "b": WIDTHS}),
    "high moment": (
        over_reals(x ** (2 * n) * normal(x, 0, 1)),
        f.factorial2(2 * n - 1),
        {"n": "2 900"},
    ),
    "normal mgf": (over_reals(exp(a * x) * normal(x, 0, 1)), exp(a**2 / 2), {"a": "-1 1e4"}),
    "normal tail": (
        integral(normal(x, 0, 1), a),
        f.erfc(a / sqrt(2)) / 2,
        {"a": "-1e6 -1 0 5 1e4"},
    ),
    "normal entropy": (
        over_reals(-normal(x, a, b) * log(normal(x, a, b))),
        log(2 * PI * EULER * b**2) / 2,
        {"a": "0 1000", "b": "1e-3 5"},
    ),
    "lognormal": (
        integral(normal(log(x), a, b)),
        exp(a + b**2 / 2),
        {"a": "-300 0 20", "b": "1e-3 1 30"},
    ),
    "far modes": (
        over_reals(normal(x, 0, 1) + c * normal(x, a, b)),
        1 + c,
        {"a": "3 -1e6", "b": "1e-6 1 100", "c": "1e-20 1"},
    ),
    "gamma modes": (
        integral(exp(-x) + c * poisson(a, b * x) * b),
        1 + c,
        {"a": "50 1e5", "b": "1e-30 1 1e5", "c": "1e-20 1"},
    ),
    "cauchy": (over_reals(b / (b**2 + (x - a) ** 2)), PI, {"a": CENTRES, "b": WIDTHS}),
    "two cauchys": (
        over_reals(1 / ((1 + x**2) * (1 + (x - a) ** 2))),
        2 * PI / (4 + a**2),
        {"a": "1 300 1e9"},
    ),
    "student": (
        over_reals((1 + x**2 / a) ** (-(a + 1) / 2)),
        sqrt(a) * beta(HALF, a / 2),
        {"a": SHAPES},
    ),
    "logistic": (
        over_reals(exp(-(x - a) / b) / (1 + exp(-(x - a) / b)) ** 2),
        b,
        {"a": "0 1e6", "b": "1e-3 1 1e3"},
    ),
    "gumbel": (over_reals(exp(-(x - a) - exp(-(x - a)))), 1, {"a": "0 -50 1e6"}),
    "weibull": (integral(a * x ** (a - 1) * exp(-(x**a))), 1, {"a": "1/50 1 7/2 1000"}),
    "pareto": (integral(x ** (-a - 1), b), b**-a / a, {"a": SHAPES, "b": SCALES}),
    "log tail": (integral(1 / (x * log(x) ** 3), 2), 1 / (2 * log(2) ** 2), {}),
    "two scales": (integral(1 / ((x + a) * (x + 1))), log(a) / (a - 1), {"a": "1e-30 2 1e30"}),
    "bessel": (
        integral(x ** (a - 1) * exp(-b * (x + 1 / x) / 2)),
        2 * f.besselk(a, b),
        {"a": "-30 0 1/2", "b": "1e-6 1 1e4"},
    ),
    "planck": (integral(x**a / (exp(x) - 1)), gamma(a + 1) * f.zeta(a + 1), {"a": "1/4 1 3"}),
    "laplace": (over_reals(x * exp(-abs(x - a) / b)), 2 * a * b, {"a": "1/3 1e9", "b": WIDTHS}),
    "zero mean": (over_reals((x - a) * normal(x, a, 2)), 0, {"a": "0 1/3"}),
    "far bound": (integral(x * exp(-x), c), (c + 1) * exp(-c), {"c": "-5 1000 1e30"}),
    "long range": (integral(exp(-x), 0, c), 1 - exp(-c), {"c": "-1e3 1e-30 1 1e30"}),
    "reversed": (integral(exp(-x), OO, 0), -1, {}),
    "window": (
        integral(Indicator((x > a) & (x < a + b)) * exp(-x)),
        exp(-a) - exp(-a - b),
        {"a": "1 1e4", "b": "1e-12 3"},
    ),
    "inexact jump": (integral(Indicator(exp(-x) < a) * exp(-x)), a, {"a": "1/3 1e-9"}),
    "cases": (
        over_reals(Piecewise((x, 2 - x, ZERO), ((x >= 0) & (x < 1), (x >= 1) & (x < 2), TRUE))),
        1,
        {},
    ),
    "steps": (integral(f.floor(x), 0, n), n * (n - 1) / 2, {"n": "1 20"}),
    "least": (integral(f.min(x, a) * exp(-x)), 1 - exp(-a), {"a": "1e-3 5"}),
    "unsolved kink": (integral(abs(x * exp(x) - EULER), 0, 2), EULER**2 - 1 + 0 * PI, {}),
    "inner singularity": (
        integral(1 / sqrt(abs(x - a)), 0, 1),
        2 * sqrt(a) + 2 * sqrt(1 - a),
        {"a": "1/3"},
    ),
    "removable": (integral((x**2 - 1) / (x - 1), 0, 2), 4, {}),
    "log sine": (integral(log(f.sin(x)), 0, PI), -PI * log(2), {}),
    "damped wave": (integral(exp(-x) * f.cos(a * x)), 1 / (1 + a**2), {"a": "1 10"}),
    "von mises": (
        integral(exp(a * f.cos(x - b)), 0, 2 * PI),
        2 * PI * f.besseli(0, a),
        {"a": "1 1e4", "b": "0 2"},
    ),
    "skew normal": (over_reals(normal(x, 0, 1) * f.erfc(a * x)), 1, {"a": "1 1e4"}),
    "triangle": (integral(integral(x * exp(y), 0, x, y), 0, 1), HALF, {}),
    "separable": (over_reals(over_reals(exp(-(x**2) - y**2), y)), PI, {}),
    "compound": (integral(integral(x * exp(-x * y - x), var=y)), 1, {}),
    "poisson": (total(poisson(k, a)), 1, {"a": "1e-30 1e-3 1 50 400 1000 1e5 1e9"}),
    "poisson centre": (total((k - a) * poisson(k, a)), 0, {"a": "1/3 1000"}),
    "poisson modes": (
        total(poisson(k, 2) + poisson(k, a) * c),
        1 + c,
        {"a": "300 1e6", "c": "1e-20 1"},
    ),
    "exponential": (total(a**k / factorial(k)), exp(a), {"a": "-30 -1 0 1 700"}),
    "geometric": (total(a**k), 1 / (1 - a), {"a": "-0.999999 -1/2 0 0.7 0.8 0.9 0.99 0.999999999"}),
    "geometric mean": (total(k * a * (1 - a) ** (k - 1), 1), 1 / a, {"a": "1e-9 1/3 1"}),
    "negative binomial": (
        total(gamma(k + a) / (gamma(a) * factorial(k)) * b**k),
        (1 - b) ** -a,
        {"a": "1e-3 2 1e5", "b": "1e-3 1/2 0.999"},
    ),
    "binomial series": (
        total(binomial(a, k) * b**k),
        (1 + b) ** a,
        {"a": "-3 -1/2 0 5 7/2", "b": "-1/2 0.9"},
    ),
    "zeta": (total(k**-a, 1), f.zeta(a), {"a": "1.001 3/2 2 50"}),
    "telescope": (
        total(1 / k - 1 / (k + a), 1),
        f.digamma(a + 1) - f.digamma(1),
        {"a": "1/2 1000"},
    ),
    "alternating": (
        total((-1) ** (k + 1) / k**a, 1),
        (1 - 2 ** (1 - a)) * f.zeta(a),
        {"a": "1e-3 1/2 2"},
    ),
    "log two": (total((-1) ** (k + 1) / k, 1), log(2), {}),
    "lattice": (total(1 / (k**2 + a**2), -OO), PI / (a * f.tanh(PI * a)), {"a": "1/9 1000"}),
    "distant terms": (total(exp(-((k - n) ** 2))), total(exp(-(k**2)), -40, 40), {"n": "1e3 1e9"}),
    "even terms": (total(a**k / factorial(k), where=IsInteger(k / 2)), f.cosh(a), {"a": "1 90"}),
    "harmonic": (total(1 / k, 1, n), f.digamma(n + 1) - f.digamma(1), {"n": "0 9 500 12367 1e12"}),
    "squares": (total(k**2, 1, n), n * (n + 1) * (2 * n + 1) / 6, {"n": "1e3 1e12"}),
    "long binomial": (
        total(k * binomial(n, k) * a**k * (1 - a) ** (n - k), 0, n),
        n * a,
        {"n": "500 1e5", "a": "0 1e-6 1/3 1"},
    ),
    "long product": (Product(k, 1 + 1 / k, TRUE, ONE, n), n + 1, {"n": "500 1e12"}),
    "wallis": (Product(k, 4 * k**2 / (4 * k**2 - 1), TRUE, ONE, OO), PI / 2, {}),
    "cauchy product": (total(total(poisson(j, a) * poisson(k - j, 1), 0, k, j)), 1, {"a": "2"}),
    "double series": (
        total(total(a**k / factorial(j + k), var=j)),
        (a * exp(a) - EULER) / (a - 1),
        {"a": "1/2"},
    ),
    "equal divergence": (
        over_reals(normal(x, a, b) * log(normal(x, a, b) / normal(x, a, c))),
        log(c / b) + b**2 / (2 * c**2) - HALF,
        {"a": "0 1/3", "b": "1 7/3", "c": "7/3"},
    ),
    "nothing left": (integral((x + 1) ** 2 * exp(-x) - (x**2 + 2 * x + 1) * exp(-x)), 0, {}),
    "nothing summed": (total(poisson(k, 2) * k - poisson(k - 1, 2) * 2), 0, {}),
    "cliff": (
        total(exp(-exp((k - n) / a))),
        total(exp(-exp(k / a)), -600 * a, 9 * a) + n - 600 * a,
        {"n": "1e6", "a": "1 3"},
    ),
    "soft edge": (
        integral(1 / (1 + (x / b) ** a)),
        b * PI / a / f.sin(PI / a),
        {"a": "3 1e6", "b": "7"},
    ),
    "survival": (integral(f.uppergamma(a, x)), gamma(a + 1), {"a": "1/2 300"}),
    "incomplete": (
        integral(x ** (a - 1) * exp(-x), 0, a * b),
        f.lowergamma(a, a * b),
        {"a": "1/3 30 1e5", "b": "1e-3 0.99 1 3"},
    ),
    "upper incomplete": (
        integral(x ** (a - 1) * exp(-x), a * b),
        f.uppergamma(a, a * b),
        {"a": "1/3 224 225.5 1e5", "b": "1e-3 1 1.01 1e9"},
    ),
    "larger mode": (
        over_reals(f.max(normal(x, 0, 1), normal(x, a, b))),
        2,
        {"a": "1e8", "b": "1e-3"},
    ),
    "soft box": (
        over_reals(exp(-(x**2)) + f.erf((x - a) / b) - f.erf((x - a - b) / b)),
        sqrt(PI) + 2 * b,
        {"a": "100", "b": "1e-3"},
    ),
    "two roots": (
        integral(abs(1 - 1 / x) * normal(x - log(x), a, b)),
        2,
        {"a": "100 1e6", "b": "1e-3"},
    ),
    "double well": (
        over_reals(abs(x) * exp(-a * (x**2 - b) ** 2)),
        sqrt(PI / a) * f.erfc(-b * sqrt(a)) / 2,
        {"a": "1 1e6", "b": "1 1e6"},
    ),
    "lognormal modes": (
        integral((normal(log(x), 0, 1) + normal(log(x), a, b)) / x),
        2,
        {"a": "3 70 -700", "b": "1e-6 1e-2 2"},
    ),
    "mixture entropy": (
        over_reals((normal(x, 0, 1) + normal(x, a, 1)) * log(normal(x, 0, 1) + normal(x, a, 1))),
        -log(2 * PI * EULER),
        {"a": "100 1e9"},
    ),
    "beta modes": (
        integral(1 + x**a * (1 - x) ** b / beta(a + 1, b + 1), 0, 1),
        2,
        {"a": "7 1e3 1e7", "b": "3 1e6"},
    ),
    "fast wave": (
        over_reals(f.cos(a * x) ** 2 * normal(x, 9, 1)),
        (1 + f.cos(18 * a) * exp(-2 * a**2)) / 2,
        {"a": "1 30"},
    ),
    "dirichlet": (integral(f.sin(a * x) / x), PI / 2, {"a": "1e-3 1 50"}),
    "cauchy wave": (over_reals(f.cos(a * x) / (1 + x**2)), PI * exp(-abs(a)), {"a": "0 1/100 -3"}),
    "quantiles": (integral(f.erfinv(x) ** 2, -1, 1), 1, {}),
    "binary entropy": (integral(x * log(x) + (1 - x) * log(1 - x), 0, 1), -HALF, {}),
    "kumaraswamy": (
        integral(a * b * x ** (a - 1) * (1 - x**a) ** (b - 1), 0, 1),
        1,
        {"a": "1/9 2 500", "b": "1/9 1/2 40"},
    ),
    "largest": (
        integral(n * exp(-x) * (1 - exp(-x)) ** (n - 1)),
        1,
        {"n": "1/9 2 1e3 1e12"},
    ),
    "normal maximum": (
        over_reals(n * normal(x, 0, 1) * (f.erfc(-x / sqrt(2)) / 2) ** (n - 1)),
        1,
        {"n": "2 1e6"},
    ),
    "wald": (
        integral(sqrt(b / (2 * PI * x**3)) * exp(-b * (x - a) ** 2 / (2 * a**2 * x))),
        1,
        {"a": "1e-4 1 1e6", "b": "1e-4 1 1e6"},
    ),
    "sine power": (integral(f.sin(x) ** (a - 1), 0, PI), beta(a / 2, HALF), {"a": "1/2 3 1e4"}),
    "posterior": (
        integral(Product(j, poisson(j, x), TRUE, ONE, n)) * Product(j, factorial(j), TRUE, ONE, n),
        factorial(n * (n + 1) / 2) / n ** (n * (n + 1) / 2 + 1),
        {"n": "1 60"},
    ),
    "mixed counts": (total(integral(poisson(k, x) * exp(-a * x))), 1 / a, {"a": "9"}),
    "summed inside": (integral(exp(-x) * total(poisson(k, x) * k)), 1, {}),
    "simplex": (
        integral(integral(y ** (a - 1) * (1 - x - y) ** (b - 1), 0, 1 - x, y), 0, 1),
        beta(a, b) / (a + b),
        {"a": "1/2", "b": "1/3"},
    ),
    "correlated": (over_reals(over_reals(normal(y, x, a) * normal(x, 3, 1), y)), 1, {"a": "2"}),
    "central binomial": (total(binomial(2 * k, k) / 4**k / (k + 1)), 2, {}),
    "fourier": (
        total(a**k * f.cos(k * b)),
        (1 - a * f.cos(b)) / (1 - 2 * a * f.cos(b) + a**2),
        {"a": "1/2 0.99", "b": "1 1000"},
    ),
    "cosine signs": (total(f.cos(PI * k) / k**2, 1), -(PI**2) / 12, {}),
    "mixed signs": (total((-1) ** k / k + 1 / k**2, 1), PI**2 / 6 - log(2), {}),
    "two waves": (integral((f.sin(x) + f.sin(3 * x)) / x), PI, {}),
    "leibniz": (total((-1) ** k / (2 * k + 1)), PI / 4, {}),
    "log series": (total(a**k / k, 1), -log(1 - a), {"a": "-1 0.999999"}),
    "log zeta": (total(log(k) / k**2, 1), -Derivative(a, f.zeta(a), ONE + 1), {}),
    "vandermonde": (
        total(binomial(a, k) * binomial(b, n - k), -OO),
        binomial(a + b, n),
        {"a": "3 1e4", "b": "2e4", "n": "2 9000"},
    ),
    "yule": (total(a * beta(k, a + 1), 1), 1, {"a": "1/2 1 90"}),
    "long alternation": (total((-1) ** k * k, 1, 2 * n), n, {"n": "1e9"}),
    "compound interest": (limit((1 + a / x) ** x), exp(a), {"a": "-1000 0 1/3"}),
    "entropy at zero": (limit(x * f.logb(x, 2), 0), 0, {}),
    "sine": (limit((x - f.sin(x)) / x**3, 0), Fraction(1, 6), {}),
    "box-cox": (limit((a**x - 1) / x, 0), log(a), {"a": "1/2 7"}),
    "stirling": (limit(factorial(x) * exp(x) / x ** (x + HALF)), sqrt(2 * PI), {}),
    "poisson limit": (
        limit(binomial(x, n) * (a / x) ** n * (1 - a / x) ** (x - n)),
        poisson(n, a),
        {"a": "1/2 300", "n": "0 3 50"},
    ),
    "student limit": (limit(gamma((x + 1) / 2) / (gamma(x / 2) * sqrt(x))), sqrt(HALF), {}),
    "conjugate": (limit(sqrt(x**2 + a * x) - x), a / 2, {"a": "-9 1"}),
    "mills": (limit(x * f.erfc(x) * exp(x**2)), 1 / sqrt(PI), {}),
    "bounded wave": (limit(f.sin(x) / x + f.atan(x), -OO), -PI / 2, {}),
    "powers": (limit(a ** f.floor(x) + (-1) ** f.floor(x) / f.floor(x)), 0, {"a": "-0.99 0 1/2"}),
    "late terms": (
        limit(binomial(f.floor(x), n) / f.floor(x) ** n),
        1 / factorial(n),
        {"n": "2 90"},
    ),
    "scaled partial sums": (limit((1 - a) * total(a**k, 0, f.floor(x))), 1, {"a": "-1/2 0.9"}),
    "riemann sums": (
        limit(total((k / f.floor(x)) ** 2 / f.floor(x), f.floor(x), 2 * f.floor(x))),
        Fraction(7, 3),
        {},
    ),
    "growing range": (limit(integral(exp(-(y**2)), -x, x, y) ** 2), PI, {}),
    "bound from inside": (limit(integral(log(y), x, 1, y), 0, "above"), -1, {}),
    "tail": (limit(1 + integral(exp(-y), x, OO, y)), 1, {}),
    "a step that cannot be solved for": (
        total(f.erf((k + 1) * log(k + 1) - 10**5) - f.erf(k * log(k) - 10**5) + HALF**k, 1),
        2 + f.erf(as_term(10**5)),
        {},
    ),
    "whole partial sums": (limit(total(HALF**k, 0, f.floor(x))), 2, {}),
    "stirling's form": (limit(factorial(x) / (sqrt(2 * PI * x) * (x / EULER) ** x)), 1, {}),
    "partial sums": (limit(total(HALF**k, 0, x)), 2, {}),
    "log gamma slope": (slope(log(gamma(a))), f.digamma(a), {"a": SHAPES}),
    "third slope": (
        slope(slope(slope(normal(a, 0, 1)))),
        (3 * a - a**3) * normal(a, 0, 1),
        {"a": "0 2"},
    ),
    "smooth at zero": (slope(a * abs(a)), 2 * abs(a), {"a": "-1 0"}),
    "product slope": (slope(Product(k, a - k, TRUE, ZERO, ONE + 2)), -6, {"a": "0"}),
    "integral slope": (
        slope(integral(x ** (a - 1) * exp(-x))),
        gamma(a) * f.digamma(a),
        {"a": "1e-3 3 1e4"},
    ),
    "bound slope": (slope(integral(exp(-(x**2)), 0, a)), exp(-(a**2)), {"a": "0 2"}),
    "no swap": (slope(integral(a**3 * exp(-(a**2) * x))), 1, {"a": "0 1"}),
    "series slope": (slope(slope(total(a**k))), 2 / (1 - a) ** 3, {"a": "0 1/2"}),
    "slope inside": (integral(slope(-exp(-(x**2)), x)), 1, {}),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_identity_agrees_and_a_slightly_wrong_one_fails(name):
    lhs, rhs, ranges = IDENTITIES[name]
    lhs, rhs = unfold(lhs), unfold(as_term(rhs))
    for point in points(ranges):
        truth = decide(lhs.eq(rhs), point)
        assert truth.holds, (point.values, truth.reason, truth.lhs.text(), truth.rhs.text())
        assert truth.digits >= 35
    slip = Fraction(1, 10**25 if truth.cost < 20_000 else 100)  # a slight one costs more digits
    wrong = rhs * (1 + slip) if truth.rhs.sign else rhs + slip
    assert decide(lhs.eq(wrong), point).holds is False


@pytest.mark.parametrize("digits", [15, 50])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("gamma modes", {"a": "4e300", "b": "1e-20", "c": "1"}),
        ("long range", {"c": "-3e40"}),
        ("poisson modes", {"a": "8e39", "c": "1"}),
        ("lognormal modes", {"a": "1", "b": "3e300"}),
        ("lognormal modes", {"a": "-1e40", "b": "9e39"}),
        ("lognormal modes", {"a": "-9e300", "b": "4e40"}),
        ("kumaraswamy", {"a": "1e300", "b": "0.999"}),
        ("kumaraswamy", {"a": "24", "b": "4e300"}),
    ],
)
def test_mass_out_of_reach_does_not_refute(name, values, digits):
    lhs, rhs, _ = IDENTITIES[name]
    (point,) = points(values)
    assert decide(unfold(lhs.eq(rhs)), point, digits, budget=200_000).holds is not False


_DIP = Fraction(1, 1000) - x + EULER * log(x)  # positive only from 2.645 to 2.793
NARROW = {
    "many crests": (integral(10**6 * exp(10**12 * (f.cos(x) - 1)), 0, 1000), 399, 400),
    "uneven crests": (integral(1 + 10**6 * x * exp(10**12 * (f.cos(x**2) - 1)), 1, 10), 27, 28),
    "twin peaks": (integral(10**6 * exp(-(10**12) * _DIP**2), 1, 10), 130, 131),
    "wave and line": (integral(10**6 * exp(-(10**12) * (f.sin(x) - x / 10) ** 2), 1, 10), 7, 8),
}


@pytest.mark.parametrize("name", NARROW)
def test_narrow_peaks_are_all_counted_or_the_value_is_unknown(name):
    term, low, high = NARROW[name]
    inside = (term > Fraction(low)) & (term < Fraction(high))
    assert decide(inside, Point({})).holds is (None if "crests" in name else True)


FAULTS = {
    "cauchy mean": (over_reals(x / (1 + x**2)), "divergent"),
    "pole": (integral(1 / x, -1, 1), "divergent"),
    "double pole": (integral(exp(-x) / (x**2 - 2) ** 2), "divergent"),
    "gamma at zero": (integral(exp(-x) / x), "divergent"),
    "level": (integral(1), "divergent"),
    "barely": (integral(1 / (x * log(x)), 2), "divergent"),
    "late growth": (integral(exp(x / 10**9) * normal(log(x), 0, 1)), "divergent"),
    "beta end": (integral(1 / (1 - x), 0, 1), "divergent"),
    "log of negative": (integral(log(x - 1) * exp(-x)), "undefined"),
    "narrow hole": (integral(sqrt((x - 500) ** 2 - Fraction(1, 10**12)) * exp(-x)), "undefined"),
    "harmonic": (total(1 / k, 1), "divergent"),
    "growing": (total((3 * HALF) ** k), "divergent"),
    "grandi": (total((-1) ** k), "divergent"),
    "late terms": (total(factorial(k) / 10 ** (9 * k)), "divergent"),
    "alternating drift": (total((-1) ** k / sqrt(k) + 1 / k, 1), ("divergent", "unknown")),
    "distant pole": (total(HALF**k / (k - 5000)), "undefined"),
    "infinite limit": (limit(log(x)), "divergent"),
    "two limits": (limit((-1) ** f.floor(x)), "undefined"),
    "sawtooth": (limit(x - f.floor(x)), "unknown"),
    "root of a square": (Derivative(x, sqrt(x**2), ZERO), "undefined"),
    "jump": (limit(abs(x) / x, 0), "undefined"),
    "kink": (Derivative(x, abs(x), ZERO), "undefined"),
    "outside": (Derivative(x, log(x), -ONE), "undefined"),
    "border": (total(binomial(2 * k, k) / 4**k), "divergent"),
    "border ratio": (total(6**k / (2**k * 3**k)), "divergent"),
    "tangent": (integral(f.tan(x), 0, PI / 2), "divergent"),
    "logarithm's zero": (integral(1 / log(x), 0, 2), "divergent"),
    "exponential pole": (integral(exp(-x) / (exp(x) - 2)), "divergent"),
    "endless wave": (integral(f.sin(x)), "divergent"),
    "inner divergence": (integral(integral(exp((x - 1) * y), var=y), 0, 3), "divergent"),
    "divergent tail": (limit(integral(1 / y, x, OO, y)), "unknown"),
    "bound from outside": (limit(integral(sqrt(1 - y), 0, x, y), 1, "above"), "unknown"),
    "one to the infinity": (limit(total(1 / (k * (k + 1)), 1, f.floor(x)) ** x), "unknown"),
    "oscillation": (limit(f.sin(x)), "undefined"),
    "hidden mode": (
        over_reals(over_reals(normal(x, y, 1) * (normal(y, 0, 1) + normal(y, 1000, 1)), y)),
        "unknown",
    ),
    "hidden modes": (over_reals(total(HALF**k * normal(x, 1000 * k, 1))), "unknown"),
    "endless family": (total(Indexed("y", (k,))), "unknown"),
    "irregular": (total(f.floor(sqrt(k)), 1, 10**12), "unknown"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_no_value(name):
    term, kinds = FAULTS[name]
    assert evaluate(unfold(term), Point({}, lambda *_: Fraction(1))).kind in kinds


@pytest.mark.parametrize(
    "inner",
    [
        over_reals(3 * exp(-y * (x - 2) ** 2 + x)),
        integral(sqrt(2 * x) * x * exp(-(1 + y) * x)),
        integral((1 - x) ** HALF * exp(y * x), -OO, 1),
        integral(exp(1 - 3 * y * x), -1, y),
        integral((x + 1) * exp(-y * x)),
    ],
    ids=str,
)
def test_an_inner_closed_form_agrees_with_quadrature(inner):
    frames = [Frame({"y": fmpq(3, 2)}, None, OPERATIONS, 10**6, analysed, depth=d) for d in (0, 1)]
    with ctx.workprec(200):
        outer, closed = (analysed(inner, frame) for frame in frames)
        assert abs(outer / closed - 1) < 1e-30
    assert frames[0].estimated
