"""Steps at the edge of what a verdict may claim."""

import gpverify as gp
from gpverify.audit.judging.dependencies import chain_ends
from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import judge
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation

λ, x, k = gp.positive("λ"), gp.real("x"), gp.integer("k")


def verdict(argument, **options):
    return judge(Task(Reading(argument.statement()), **options), Precision()).verdict


def test_a_structural_claim_needs_a_point_in_its_domain():
    never = λ**2 + gp.functions.sin(λ) ** 2 + gp.functions.cos(λ) ** 2 < 1
    assert verdict(gp.claim("c", gp.continuous(1 / (λ - 1), λ), given=never)) == "open"
    assert verdict(gp.claim("c", gp.continuous(1 / (λ - 1), λ), given=λ > 2)) == "proved"


def test_a_side_that_may_be_infinite_is_no_counterexample():
    harmonic = gp.summation(k, 1, gp.oo)(1 / k)
    assert verdict(gp.claim("c", harmonic <= gp.oo), expect_failure=True) == "open"


def test_a_chain_through_infinity_says_nothing_of_its_ends():
    endless = gp.limit(x, gp.oo)(x)
    assert chain_ends([Relation(endless, "=", gp.oo), Relation(gp.oo, "=", endless)]) is None


def test_an_odd_fractional_power_of_a_negative_number_refutes_nothing():
    assert verdict(gp.claim("c", ((x**3) ** gp.number("1/3")).eq(x))) == "open"
    assert verdict(gp.claim("c", ((x ** gp.number("1/2")) ** 2).eq(x))) == "refuted"


def test_sides_that_level_off_together_still_differ_almost_everywhere():
    slip = Relation(gp.functions.erf(x + 1), "=", gp.functions.erf(x))
    assert judge(Task(Reading(slip, guessed=("x",))), Precision()).verdict == "refuted"
