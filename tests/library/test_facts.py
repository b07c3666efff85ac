"""Every entry of the library's tables agrees with the numeric check."""

import pytest

from gpverify.claims.statements import Goal
from gpverify.library.integrals_and_sums import FACTS
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.syntax.operators import binomial
from gpverify.syntax.terms import Symbol

QUICK = Effort(digits=30, points=6, aimed=False)


def agrees(goal):
    evidence = check(goal, QUICK)
    assert evidence.outcome == "agreed", evidence


@pytest.mark.parametrize("name", FACTS)
def test_fact(name):
    agrees(FACTS[name].goal)


def test_a_misquoted_fact_would_be_caught():
    fact = FACTS["euler-integral"].goal
    assert check(Goal(fact.hypotheses[:1], fact.conclusion), QUICK).outcome == "failed"


def test_the_weighted_facts_are_the_sums_with_the_weight():
    weight = binomial(Symbol("k"), Symbol("m"))
    for fact in FACTS.values():
        assert fact.weighted == (weight in fact.conclusion.lhs.walk()), fact.name
