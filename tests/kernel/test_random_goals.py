"""Whatever the kernel derives about random terms, the numeric check must not refute."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from formulas import formula

from gpverify.kernel.algebra import normal_form, simplified
from gpverify.kernel.theorem import Exhausted, Rejected, Theorem
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.syntax.statements import Goal, goal
from gpverify.syntax.terms import Compare, Defined, as_term
from gpverify.tactics.prove import context_of, contradictory, prove

DOMAINS = {
    "x": ["x > 0", "x >= 0", "x <= 0", "x < 0", "x != 0", "(x >= 0) & (x <= 1)", "x == x"],
    "y": ["y > 0", "y >= 0", "y > x", "y >= x", "whole(y)", "x + y == 1", "y == y"],
    "n": ["nat(n)", "nat(n)", "nat(n) & (n >= 1)", "whole(n)"],
    "t_": ["each(t_[i] > 0)", "each(t_[i] >= 0)", "each(nat(t_[i]))", "each(t_[i] <= x, 1, n)"],
}
LEAVES = ["x", "x", "y", "y", "n", "n", "0", "1", "2", "(-1)", "(1/2)", "(-3/2)", "4"]
SHAPES = [
    *["A + B", "A - B", "A*B", "A/B", "A**B"] * 3,
    *["A**2", "A**n", "1 - A", "A + 1", "sqrt(A)", "abs(A)", "exp(A)", "log(A)"] * 2,
    *["gamma(A)", "1/factorial(A)", "binomial(A, B)", "beta(A, B)", "digamma(A)", "root(A, 3)"],
    *["max(A, B)", "sign(A)", "floor(A)", "one_if(A > B)", "one_if(A == B)", "cos(A)", "erf(A)"],
    "cases(A, x > 0, B, otherwise)",
]
RANGES = ["1, n", "1, n", "0, n", "2, n + 1", "0, n - 1", "n, 3", "-1, 1"]
FILTERS = ["", "", "", ", t_[i] > 0", ", i != 2"]
# Laws that need side conditions, and some that are plainly wrong.
LAWS = [
    ("(A*B)**C", "A**C*B**C"),
    ("(A**B)**C", "A**(B*C)"),
    ("A**(B - C)", "A**B/A**C"),
    ("A**(B + 1)", "A*A**B"),
    ("sqrt(A**2)*B", "A*B"),
    ("sqrt(A*B)", "sqrt(abs(A))*sqrt(abs(B))"),
    ("log(A**B)", "B*log(abs(A))"),
    ("log(A/B)", "log(A) - log(B)"),
    ("exp(B*log(A))", "A**B"),
    ("(A**2 - B**2)/(A - B)", "A + B"),
    ("(A + B)**2", "A**2 + B**2"),
    ("gamma(A + 1)", "A*gamma(A)"),
    ("binomial(A, B)", "binomial(A, A - B)"),
    ("abs(A + B)", "abs(A) + abs(B)"),
    ("Sum(i, 1, n, A*t_[i] + B)", "A*Sum(i, 1, n, t_[i]) + n*B"),
    ("Sum(i, 0, n, A + t_[i])", "A + t_[0] + Sum(i, 1, n, A + t_[i])"),
    ("Prod(i, 1, n, A**t_[i])", "A**Sum(i, 1, n, t_[i])"),
    ("Prod(i, 1, n, (A*t_[i])**B)", "A**(n*B)*Prod(i, 1, n, t_[i])**B"),
    ("Prod(i, 1, n, t_[i], t_[i] > 0)", "Prod(i, 1, n, t_[i])"),
]


def filled(pattern, parts):
    return "".join(f"({parts[letter]})" if letter in parts else letter for letter in pattern)


def random_text(random, depth, inside=False):
    if depth == 0 or random.random() < 0.15:
        return random.choice(LEAVES + ["i", "i", "t_[i]", "t_[i]", "t_[i + 1]"] * 2 * inside)
    if not inside and random.random() < 0.2:
        kind, ends, where = map(random.choice, (["Sum", "Prod"], RANGES, FILTERS))
        return f"{kind}(i, {ends}, {random_text(random, depth - 1, True)}{where})"
    parts = {letter: random_text(random, depth - 1, inside) for letter in "AB"}
    return filled(random.choice(SHAPES), parts)


def random_hypotheses(random):
    return tuple(formula(random.choice(choices)) for choices in DOMAINS.values())


def normal_forms(random):
    term = formula(random_text(random, random.choice([2, 3, 3])))
    stated = goal((*random_hypotheses(random), Defined(term)), Defined(term))
    context, term = context_of(stated.hypotheses), stated.conclusion.term
    with suppress(Rejected, Exhausted):
        yield Goal(stated.hypotheses, term.eq(simplified(context, term)))
        yield Goal(stated.hypotheses, normal_form(context, term).conclusion)


def laws(random):
    parts = {letter: random_text(random, random.choice([0, 0, 1])) for letter in "ABC"}
    lhs, rhs = (formula(filled(side, parts)) for side in random.choice(LAWS))
    rhs = random.choice([rhs, rhs, rhs, -rhs, rhs + Fraction(1, 10**30)])
    given = random.choice([(), (Defined(lhs),), (Defined(lhs), Defined(rhs))])
    yield from if_proved(goal((*random_hypotheses(random), *given), lhs.eq(rhs)))


def comparisons(random):
    lhs = formula(random_text(random, 2))
    rhs = random.choice([as_term(0), as_term(1), formula(random_text(random, 1))])
    given = (*random_hypotheses(random), *random.choice([(), (Defined(lhs - rhs),)]))
    for op in random.sample(["<", "<=", ">", ">=", "!="], 2):
        yield from if_proved(goal(given, Compare(lhs, op, rhs)))


def if_proved(candidate):
    if not contradictory(candidate.hypotheses) and isinstance(prove(candidate), Theorem):
        yield candidate


@pytest.mark.parametrize("source", [normal_forms, laws, comparisons])
def test_nothing_derived_is_refuted(source, request):
    count = 1000 if request.config.getoption("--full") else 16
    derived = [found for seed in range(count) for found in source(Random(seed))]
    outcomes = [(check(found, Effort(points=15, aimed=False)), found) for found in derived]
    refuted = [(str(g.conclusion), e.witness) for e, g in outcomes if e.outcome == "failed"]
    assert refuted == []
    assert sum(evidence.outcome == "agreed" for evidence, _ in outcomes) > count // 8
