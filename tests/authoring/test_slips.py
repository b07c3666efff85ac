"""The false cases of data/gamma-poisson.jsonl, written in Python."""

import json
from pathlib import Path

import pytest
from gpverify.proofs.mixture import C as constant
from gpverify.proofs.mixture import E, odds, prior_form
from gpverify.proofs.notation import (
    NB,
    F,
    P,
    S,
    a,
    b,
    c,
    c_all,
    g,
    j,
    k,
    n,
    over_λ,
    posterior,
    prior,
    λ,
    ℓ,
)
from gpverify.proofs.notation import E as total_exposure

import gpverify as gp
from gpverify import Γ, exp, factorial, oo, summation

line_6, line_7, written_prior = odds.first, odds.statement(0).rhs, prior_form.first
merged = exp(-λ * (E + b)) * λ ** (k + a - 1)
mixed, rate = over_λ(P(k, λ * E) * written_prior), gp.nonnegative("r")
apart = over_λ(λ**k * exp(-λ * E) * λ ** (a - 1) * exp(-λ * b))
coefficient = Γ(a + k) / (factorial(k) * Γ(a))
A, B = a + S, b + total_exposure
joint = c_all * b**a / Γ(a) * λ ** (A - 1) * exp(-B * λ)

SLIPS = {
    "slip-lost-jacobian": ((b * λ) ** (a - 1) * exp(-λ * b) / Γ(a), prior),
    "slip-lost-exposure-power": (mixed, b**a / (factorial(k) * Γ(a)) * apart),
    "slip-unit-exposure-rate": (
        constant * apart,
        constant * over_λ(exp(-λ * (1 + b)) * λ ** (k + a - 1)),
    ),
    "slip-gamma-as-factorial": (over_λ((b + E) ** (k + a) / Γ(a + k + 1) * merged), 1),
    "slip-odds-at-zero-exposure": (line_6, line_7),
    "slip-scale-for-rate": (
        mixed,
        coefficient * (b * E / (1 + b * E)) ** k * (1 / (1 + b * E)) ** a,
    ),
    "slip-predictive-stale-rate": (
        over_λ(P(j, λ * F) * g(λ, a + k, b + E)),
        NB(j, a + k, b, F),
        E > 0,
    ),
    "slip-nb-sum-from-one": (summation(k, 1, oo)(line_6), 1),
    "slip-n-for-total-exposure": (ℓ, c_all * λ**S * exp(-n * λ)),
    "slip-filtered-c-everywhere": (ℓ, c * λ**S * exp(-total_exposure * λ)),
    "slip-improper-rate": (
        over_λ(λ ** (a + k - 1) * exp(-(rate + E) * λ)),
        Γ(a + k) / (rate + E) ** (a + k),
    ),
    "slip-cancel-zero-c": (joint / (c_all * b**a * Γ(A) / (Γ(a) * B**A)), posterior),
}


@pytest.fixture(scope="module")
def results():
    chains = [gp.calc(name, lhs, given=given).eq(rhs) for name, (lhs, rhs, *given) in SLIPS.items()]
    return {step.claim: step for step in gp.check(*chains, jobs=1, cache=False).steps}


def test_every_false_case_is_refuted(results):
    lines = (Path(__file__).parents[1] / "data/gamma-poisson.jsonl").read_text("utf-8").splitlines()
    false = [case["id"] for case in map(json.loads, lines) if not case["holds"]]
    assert {name: step.verdict for name, step in results.items()} == dict.fromkeys(false, "refuted")


def test_the_last_line_fails_at_zero_exposure(results):
    witness = results["slip-odds-at-zero-exposure"].witness
    assert (witness.values["E"], witness.rhs) == ("0", "undefined")
    assert "b/E" in witness.undefined.replace(" ", "")
