"""The proofs that ship with gpverify, and the tutorial's example."""

from fractions import Fraction
from itertools import cycle
from pathlib import Path

import pytest

import gpverify
from gpverify.audit import session
from gpverify.audit.judging.cross_checking import is_due
from gpverify.authoring.loading import bundled
from gpverify.proofs import negative_binomial as software

CLAIMS = """
mix-model mix-reparam mix-prior-form mix-total-probability mix-substitute mix-constants mix-merge
mix-complete mix-unit-integral mix-collect mix-odds mix-marginal mix-is-nb mix-hyper-likelihood
nb-is-mixture mix-posterior pred-model pred-integral mix-predictive sample-model gamma-kernel
gamma-norm zero-exposure-mass poisson-norm q-continuous q-continuous-zero empty-sample
lik-continuous lik-borel boxes-exhaust data-discrete preimage-union lik-joint-measurable kernel-sum
box-sums-increase kernel-measurable kernel-additive kernel-mass kernel bayes-model
impossible-likelihood impossible-evidence cases-exhaustive lik-factor c-filtered c-positive
joint-kernel params-positive evidence evidence-positive posterior-density posterior-norm null-data
bayes-kernel prior-recovered nb-norm evidence-norm nb-recurrence nb-pgf nb-mean nb-var post-moments
post-mode shrinkage pred-nb sequential-batch order-and-padding total-is-nb counts-dependent
unit-invariance prior-iff geometric poisson-limit zero-exposure-limit vague-limit nb-scipy nb-r
nb-stan
"""
ASSUMED = {"mix-model", "pred-model", "sample-model", "mix-hyper-likelihood", "kernel-sum"}
BOX_CHECKS = {"box-sums-numeric", "preimage-numeric"}


@pytest.fixture(scope="module")
def audit(request):
    """Without --full, only every fifth step that is due is cross-checked."""
    turns = cycle([True] + [request.config.getoption("--full")] * 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(session, "is_due", lambda *args: is_due(*args) and next(turns))
        return gpverify.check(bundled(), jobs=1, cache=False)


def test_every_claim_of_the_derivations_is_there(audit):
    named = {name for step in audit.steps for name in (step.claim, step.name)}
    assert len(set(CLAIMS.split()) & named) == 78


def test_every_claim_has_a_title(audit):
    assert [claim.name for claim in audit.claims if not claim.title] == []


def test_all_is_proved_but_assumptions_and_box_checks(audit):
    weaker = {step.claim: step.verdict for step in audit.steps if step.verdict != "proved"}
    assert weaker == dict.fromkeys(ASSUMED, "assumed") | dict.fromkeys(BOX_CHECKS, "tested")
    assert audit.exit_code == 0


def test_every_formula_step_is_confirmed_by_sympy_or_mpmath(audit, request):
    is_full = request.config.getoption("--full")
    steps = [s for s in audit.steps if s.kind == "formula" and (is_full or s.cross_check)]
    assert [str(s.location) for s in steps if s.disagreement or not s.confirmed_by] == []
    equations = [s for s in steps if s.formula.relation and s.formula.relation.text == "="]
    assert len(equations) > (70 if is_full else 10)
    assert 2 * sum("sympy" in step.confirmed_by for step in equations) >= len(equations)


def test_the_points_reach_every_kind_of_sample(audit):
    (step,) = (step for step in audit.steps if step.claim == "lik-factor")
    assert all(step.samples[kind] for kind in ("empty", "all zero", "mixed", "impossible"))


def test_the_posterior_lists_what_it_rests_on(audit):
    (claim,) = (claim for claim in audit.claims if claim.name == "bayes-kernel")
    assert {"bayes-theorem", "euler-integral", "countable-choice"} <= {f.name for f in claim.facts}
    assert any("independent" in assumption for assumption in claim.assumes)


def test_the_scipy_formulas_are_scipys():
    stats = pytest.importorskip("scipy.stats")
    shape, chance = Fraction(5, 2), Fraction(3, 7)
    mass = gpverify.to_sympy(software.nbinom(3, shape, chance))
    density = gpverify.to_sympy(software.scipy_gamma(3, shape, chance))
    assert float(mass) == pytest.approx(stats.nbinom(n=2.5, p=3 / 7).pmf(3))
    assert float(density) == pytest.approx(stats.gamma(2.5, scale=3 / 7).pdf(3))


def test_the_beta_binomial_example_is_proved():
    example = Path(__file__).parents[2] / "examples/beta_binomial.py"
    steps = gpverify.check(example, jobs=1, cache=False, cross_check=False).steps
    assert [step.verdict for step in steps] == ["assumed"] + ["proved"] * 8
