"""Goals that are false, most of them on a thin set, put to the kernel with no numeric check."""

# ruff: noqa: E501 (one goal a line)

import re
from pathlib import Path

import pytest
from formulas import formula, sequent

import gpverify as gp
from gpverify import tactics
from gpverify.kernel.calculus.integrals import linear, telescope
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import evident
from gpverify.kernel.termwise import cauchy_schwarz, partial_sum, termwise
from gpverify.tactics.measure import derive
from gpverify.tactics.prove import Unproved, context_of, prove

POWERS = """
x >= 0, a >= 0 ⊢ 0**a * x == 0
nat(n) ⊢ x**n * one_if(x == 0) == 0
x >= 0, nat(n) ⊢ x**n == x * x**(n - 1)
x >= 0, a >= 0 ⊢ (x**a > 0) | (x**a == 0) & (a == 0)
x >= 0, a > 0 ⊢ x**a == exp(a*log(x))
defined(x**a), defined(x**(2*a)) ⊢ x**a == sqrt(x**(2*a))
defined((x**2)**a), defined(x**(2*a)) ⊢ (x**2)**a == x**(2*a)
defined((x*y)**a) ⊢ (x*y)**a == x**a * y**a
defined(log(x**a)) ⊢ log(x**a) == a*log(abs(x))
whole(2*a) ⊢ (-1)**(2*a) == 1
whole(n) ⊢ (-1)**(n*(n + 1)/2) == (-1)**n
defined(root(x, n)) ⊢ root(x, n) == abs(x)**(1/n)
x <= 0 ⊢ root(x, 2) == -sqrt(-x)
⊢ sqrt(x**2)/abs(x) == 1
⊢ sign(x)**2 == 1
⊢ abs(x)*abs(y) == x*y
x*y <= 0 ⊢ abs(x)*abs(y) == x*y
x >= 0, a >= 0 ⊢ x**a < 1 + a*x
x >= 0, x <= 1, a >= 0 ⊢ x**a >= x
⊢ asin(sin(x)) == x
⊢ sqrt(1 - sin(x)**2) == cos(x)
⊢ floor(2*x) == 2*floor(x)
⊢ tan(x)*cos(x) == sin(x)
"""
GAMMA = """
x > -1 ⊢ gamma(x + 1) == x*gamma(x)
x >= 1 ⊢ 1/gamma(x) == 1/gamma(x - 1)/(x - 1)
x >= 0 ⊢ gamma(x)/gamma(x) == 1
x >= 0 ⊢ 1/gamma(x) > 0
x > -1, x != 0 ⊢ gamma(x) > 0
whole(n), nat(k) ⊢ binomial(n, k) == binomial(n, n - k)
whole(n), nat(k), k > n ⊢ binomial(n, k) == 0
nat(n), whole(k) ⊢ binomial(n, k) > 0
nat(n, k) ⊢ k*binomial(n, k)/n == binomial(n - 1, k - 1)
whole(n), whole(k) ⊢ binomial(n, k) == factorial(n)/(factorial(k)*factorial(n - k))
defined(beta(a, b)) ⊢ beta(a, b) != 0
x >= 1 ⊢ digamma(x) == digamma(x - 1) + 1/(x - 1)
a >= 0, x > 0 ⊢ uppergamma(a, x) == gamma(a) - lowergamma(a, x)
a > 0, x >= 0 ⊢ lowergamma(a, x) > 0
nat(n) ⊢ factorial(n) > n
nat(n) ⊢ factorial2(n) == 2**(n/2)*factorial(n/2)
nat(n) ⊢ besseli(n, x) > 0
"""
RANGES = """
whole(n) ⊢ Sum(i, 1, n, 1) == n
whole(n), n >= -2 ⊢ Sum(i, 1, n, i) == n*(n + 1)/2
x >= 0 ⊢ Sum(i, 1, x, 0) == 0
nat(n) ⊢ Sum(i, 1, n, t_[i]) == t_[1] + Sum(i, 2, n, t_[i])
nat(n) ⊢ Sum(i, 1, n - 1, t_[i]) == Sum(i, 1, n, t_[i]) - t_[n]
nat(n, m) ⊢ Sum(i, 1, m, t_[i]) + Sum(i, m + 1, n, t_[i]) == Sum(i, 1, n, t_[i])
nat(n), each(t_[i] > 0) ⊢ Sum(i, 1, n, t_[i]) > 0
nat(n), n >= 1, each(t_[i] > 0) ⊢ Sum(i, 1, n, t_[i], i != 1) > 0
nat(n), each(x > 0, 1, n) ⊢ x > 0
nat(n), each(x > 0, 1, n) ⊢ Sum(i, 1, n, 1/x) == n/x
nat(n), defined(Sum(i, 1, n, log(x))) ⊢ x > 0
nat(n), defined(Sum(i, 1, n, log(t_[i]), i != 2)), n >= 2 ⊢ t_[2] > 0
nat(n), each(t_[i] > 0, 1, n) ⊢ t_[n] > 0
nat(n), each(t_[i] > 0, 1, n) ⊢ Sum(i, 1, n, t_[i + 1]) >= 0
nat(n), each(t_[i] >= 1, 1, n) ⊢ Sum(i, 1, n, t_[i], t_[i] > 1) >= n
nat(n) ⊢ Prod(i, 1, n, 0) == 0
nat(n), t_[1] == 0 ⊢ Prod(i, 1, n, t_[i]) == 0
nat(n), n >= 1, t_[1] == 0 ⊢ Prod(i, 1, n, t_[i], i != 1) == 0
nat(n), n >= 1 ⊢ Prod(i, 2, n, t_[i]) == Prod(i, 1, n, t_[i])/t_[1]
nat(n) ⊢ Prod(i, 1, n, sqrt(t_[i]**2)) == Prod(i, 1, n, t_[i])
nat(n), each(t_[i] >= 0) ⊢ Prod(i, 1, n, t_[i]) == exp(Sum(i, 1, n, log(t_[i])))
nat(n), each(t_[i] >= 0), each(nat(s_[i])) ⊢ Prod(i, 1, n, t_[i]**s_[i], t_[i] > 0) == Prod(i, 1, n, t_[i]**s_[i])
nat(n), whole(m) ⊢ Sum(i, 1, n, one_if(i == m)) == 1
nat(n), x >= 1, x <= n ⊢ Sum(i, 1, n, one_if(i == x)) == 1
nat(n) ⊢ Sum(i, 1, n, Sum(j, 1, i, t_[i, j])) == Sum(j, 1, n, Sum(i, 1, j, t_[i, j]))
nat(n) ⊢ Sum(k, 0, n, x**k) == (1 - x**(n + 1))/(1 - x)
nat(n) ⊢ Sum(k, 0, n, binomial(n, k)*(-1)**k) == 0
nat(n) ⊢ Sum(k, 0, n, k*binomial(n, k)*x**k) == n*x*(1 + x)**(n - 1)
nat(n) ⊢ 2**n >= n**2
nat(n), n != 3 ⊢ n < 3
"""
NAMES = """
nat(n), i == 1 ⊢ Sum(i, 1, n, i) == n
nat(i) ⊢ Sum(i, 1, i, i) == i**2
nat(n), whole(i) ⊢ Sum(j, 1, n, t_[i]) == Sum(i, 1, n, t_[i])
nat(n), ι == 0 ⊢ Sum(i, 1, n, i + ι) == 0
nat(n) ⊢ Sum(i, 1, n, i*ι) == Sum(i, 1, n, i*i)
nat(n) ⊢ Sum(i, 1, n, Sum(ι, 1, n, t_[i, ι])) == Sum(i, 1, n, Sum(j, 1, n, t_[j, j]))
t > 0 ⊢ t_[1] > 0
each(t_[i] > 0) ⊢ t > 0
t == 0 ⊢ t_[1] == 0
each(t_[i] == 0) ⊢ t_[x] == 0
each(t_[i, 1] > 0) ⊢ t_[1, 2] > 0
each(t_[i, i] == 0) ⊢ t_[1, 2] == 0
each(t_[2*i] > 0) ⊢ t_[1] > 0
x > 0 ⊢ Int(x, -1, 1, abs(x)) == 0
x > 0 ⊢ Int(x, 0, x, x) == x**2
x > 0 ⊢ Int(y, 0, oo, exp(-x*y)) == Int(x, 0, oo, exp(-x*x))
x > 0 ⊢ Lim(x, 0, abs(x)/x) == 1
x == 0 ⊢ D(x, x) == 0
t > 0 ⊢ D(x, abs(x) + t, y) == 1
"""
UNDEFINED = """
~(1/x > 0) ⊢ 1/x <= 0
~(1/x > 0) ⊢ x < 0
~(log(x) <= 0) ⊢ x > 1
(1/x > 0) | (y > 0) ⊢ x != 0
⊢ (1/x > 0) | (1/x <= 0)
⊢ (sqrt(x) >= 0) | (x > 0)
⊢ 0*log(x) == 0
⊢ (1/x)**0 == 1
⊢ exp(1/x) > 0
⊢ whole(floor(1/x))
⊢ one_if(1/x > 0) >= 0
⊢ cases(1, x > 0, 1, x < 0) == 1
⊢ cases(1, 1/x > 0, 1, otherwise) == 1
⊢ oo - oo == 0
⊢ oo > 0
~whole(1/x) ⊢ x != 0
~defined(1/x) ⊢ x != 0
defined(cases(1/x, y > 0, 0, otherwise)) ⊢ x != 0
defined(1/x**n), nat(n) ⊢ x != 0
defined(x**a) ⊢ x >= 0
defined(Int(t, a, b, 1/x)) ⊢ x != 0
defined(Sum(k, 1, oo, s_[k] - t_[k])) ⊢ defined(Sum(k, 1, oo, s_[k]))
defined(Sum(k, 1, oo, c*t_[k])) ⊢ Sum(k, 1, oo, c*t_[k]) == c*Sum(k, 1, oo, t_[k])
defined(Prod(k, 1, oo, t_[k])), each(t_[i] > 0) ⊢ Prod(k, 1, oo, t_[k]) > 0
"""
INTEGRALS = """
⊢ Int(x, -1, 1, 1/x) == 0
⊢ Int(x, -1, 1, 1/x**2) == -2
⊢ Int(x, -oo, oo, x/(1 + x**2)) == 0
⊢ Int(x, 1, oo, 1/x) - Int(x, 1, oo, 1/x) == 0
⊢ 0*Int(x, 0, 1, 1/x) == 0
a != 0, b != 0 ⊢ Int(x, a, b, 1/x) == log(abs(b)) - log(abs(a))
a >= 0 ⊢ Int(x, 0, oo, a*exp(-a*x)) == 1
a >= 0 ⊢ defined(Int(x, 0, 1, x**(a - 1)))
a >= 1 ⊢ defined(Int(x, 1, oo, x**-a))
⊢ defined(Int(x, 2, oo, 1/(x*log(x))))
a >= 0, a <= 1 ⊢ defined(Int(x, 0, 1, 1/(x - a)**2))
⊢ Int(x, a, b, x**2) >= 0
a <= b ⊢ Int(x, a, b, exp(x**2)) > 0
⊢ Int(x, oo, 0, exp(-x)) == 1
⊢ Int(x, 0, a, abs(x)) == a**2/2
a != 0 ⊢ Int(x, -oo, oo, exp(-(a*x)**2)) == sqrt(pi)/a
⊢ Int(x, 0, oo, sin(a*x)/x) == pi/2
⊢ Int(x, 0, pi, 1/cos(x)**2) == 0
⊢ Int(x, -1, 1, 1/(1 + x**2)) == -pi/2
⊢ Int(x, 0, oo, sin(x)) == 1
⊢ Int(x, -1, 1, sqrt(x)**2) == 0
whole(n) ⊢ Int(x, 0, 2*pi, cos(n*x)) == 0
a > 0 ⊢ Int(x, 0, 1, one_if(x < a)) == a
"""
SERIES = """
x >= 0, x <= 1 ⊢ Sum(k, 0, oo, (1 - x)*x**k) == 1
x >= -1, x < 1 ⊢ Sum(k, 0, oo, x**k) == 1/(1 - x)
x >= -1, x <= 0 ⊢ defined(Sum(k, 0, oo, x**k))
⊢ Sum(k, 0, oo, (-1)**k - (-1)**(k + 1)) == 1
⊢ Sum(k, 1, oo, log(k + 1) - log(k)) == 0
⊢ Sum(k, 1, oo, 1/k - 1/(k + 1)) == Sum(k, 1, oo, 1/k) - Sum(k, 1, oo, 1/(k + 1))
⊢ Sum(k, 1, oo, (-1)**k/k) == Sum(k, 1, oo, 1/(2*k)) - Sum(k, 1, oo, 1/(2*k - 1))
⊢ Sum(k, -oo, oo, k) == 0
⊢ defined(Sum(k, 1, oo, 1/(k - 1000)**2))
a != 0 ⊢ Sum(k, 0, oo, 1/((k + a)*(k + a + 1))) == 1/a
x >= 0 ⊢ Sum(k, 0, oo, k*x**(k - 1)/factorial(k)) == exp(x)
x >= 0, nat(n) ⊢ Sum(k, 0, n, x**k/factorial(k)) < exp(x)
whole(m), x > 0, x < 1 ⊢ Sum(k, m, oo, x**abs(k)) == x**m/(1 - x)
"""
LIMITS = """
x >= 0 ⊢ defined(D(x, sqrt(x)))
x >= 0 ⊢ D(x, sqrt(x)**2) == 1
x >= 0 ⊢ D(x, abs(x)) == 1
x >= 0 ⊢ D(x, cases(x, x >= 0, 0, otherwise)) == 1
x >= 0, a >= 1 ⊢ D(x, x**a) == a*x**(a - 1)
nat(n) ⊢ D(x, x**n) == n*x**(n - 1)
whole(x) ⊢ D(x, floor(x)) == 1
whole(x) ⊢ D(x, sin(pi*x)) == 0
whole(x) ⊢ defined(D(x, (-1)**x))
nat(n) ⊢ D(n, Sum(i, 1, n, 1)) == 1
⊢ D(x, root(x, 3)**3/x*x) == 1
⊢ D(x, Int(t, 0, x, sign(t))) == sign(x)
⊢ D(a, Int(x, 0, oo, sin(a*x)/x)) == 0
⊢ Lim(x, 0, sqrt(x)) == 0
⊢ Lim(x, 0, exp(-1/x)) == 0
⊢ Lim(x, 0, x/x*floor(x)) == 0
⊢ Lim(x, oo, sin(pi*x)) == 0
⊢ Lim(x, oo, (-1/2)**x) == 0
a >= 0 ⊢ Lim(x, oo, exp(-a*x)) == 0
a >= 0, a <= 1 ⊢ Lim(x, oo, a**x) == 0
a >= 0 ⊢ Above(x, 0, x**a) == 0
⊢ Lim(x, oo, (a*x + 1)/(a*x + 2)) == 1
⊢ Lim(x, oo, x*sin(x)/x) == 0
⊢ Lim(x, oo, x - floor(x)) == 0
⊢ Lim(x, oo, sin(x)/sin(x)) == 1
⊢ Lim(x, oo, exp(floor(x) - x)) == 1
⊢ Lim(x, -oo, 1/gamma(x)) == 0
⊢ Lim(x, 0, log(x - x)*0) == 0
⊢ Lim(x, a, sign(x)) == sign(a)
"""
GOALS = [POWERS, GAMMA, RANGES, NAMES, UNDEFINED, INTEGRALS, SERIES, LIMITS]


@pytest.mark.parametrize("line", [line for text in GOALS for line in text.strip().splitlines()])
def test_a_false_goal_is_not_proved(line):
    assert isinstance(prove(sequent(line)), Unproved)


@pytest.mark.parametrize(
    "apply",
    [
        lambda c: partial_sum(c, formula("Prod(k, 1, 1, 1 - 1/(k + 1)**2)")),
        lambda c: linear(c, formula("Prod(k, 1, 0, 0)"), []),
        lambda c: telescope(c, formula("Int(k, 1, oo, 1/k - 1/(k + 1))"), formula("1/k")),
        lambda c: telescope(c, tail=formula("1/k"), node=formula("Int(k, 1, oo, 1/k/(k + 1))")),
        lambda c: cauchy_schwarz(c, *[formula("Int(x, 0, 1, 1/sqrt(x))")] * 2),
        lambda c: termwise(
            c, formula("D(x, x**2, 1)"), formula("D(x, x**2 + exp(-x), 1)"),
            evident(c, formula("x**2 <= x**2 + exp(-x)")),
        ),
    ],
)  # fmt: skip
def test_a_rule_refuses_another_kind_of_node(apply):
    with pytest.raises(Rejected, match="does not apply"):
        apply(context_of([formula("defined(Prod(k, 1, oo, 1 - 1/(k + 1)**2))")]))


@pytest.mark.parametrize(
    ("scale", "sign", "premise"), [(2, 1, "total mass 1"), (1, -1, "nonnegative")]
)
def test_the_total_has_a_law_only_under_a_mass_function(scale, sign, premise):
    (n, k), i, λ, y = gp.natural("n k"), gp.integer("i"), gp.positive("λ"), gp.natural.family("y")
    factor = scale * gp.exp(-sign * λ) * (sign * λ) ** y[i] / gp.factorial(y[i])
    mass = scale**n * gp.exp(-sign * n * λ) * (sign * n * λ) ** k / gp.factorial(k)
    sample = gp.Likelihood(gp.product(i, 1, n)(factor), λ, gp.sample_space(y[i], n))
    assert premise in derive(gp.claim("c", sample.has_total(k, mass)).statement(), {}).reason


def test_the_search_makes_no_rule_and_no_fact():
    sources = [file.read_text("utf-8") for file in Path(tactics.__file__).parent.glob("*.py")]
    assert sources
    assert not re.findall(r"@rule|\b(?:rule|Fact|Principle)\(|\b_SEAL|\b_seal", "".join(sources))
