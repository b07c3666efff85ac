"""SymPy's guesses prove more, and only what the kernel has checked."""

import pytest
from cases import load
from formulas import formula, sequent

from gpverify.kernel.theorem import Theorem
from gpverify.symbolic import guesses
from gpverify.tactics.prove import prove


def test_most_hard_closed_forms_are_proved():
    # The search fails on the other two, and only after it has spent its whole budget.
    cases = [case for case in load("closed-forms") if case.id not in ("form-01", "form-08")]
    proofs = {case.id: prove(case.relation().goal(), guess=True) for case in cases}
    assert [id for id, proof in proofs.items() if not isinstance(proof, Theorem)] == []


@pytest.mark.parametrize(
    "line",
    [
        "⊢ Int(x, -1, 2, 1/(x**3 + x**2 + x)**2) == Int(x, -1, 2, 1/(x**3 + x**2 + x)**2)",
        "pos(a, b) ⊢ Int(x, 0, oo, 1/((x**2 + a**2)*(x**2 + b**2))) == pi*(1/b - 1/a)/(2*(a**2 - b**2))",  # noqa: E501
        "⊢ Sum(k, 1, oo, k*factorial(k)) == -1",
    ],
)
def test_a_guess_hides_no_pole_and_no_divergence(line):
    assert not isinstance(prove(sequent(line), guess=True), Theorem)


@pytest.mark.parametrize(
    "line",
    ["⊢ Sum(k, 1, oo, 1/(k*(k + 1))**2) == pi**2/3 - 3", "⊢ Int(x, 0, 1, sqrt(1 - x**2)) == pi/4"],
)
def test_a_guess_proves_what_the_search_alone_does_not(line):
    assert not isinstance(prove(sequent(line)), Theorem)
    assert isinstance(prove(sequent(line), guess=True), Theorem)


def test_a_wrong_guess_proves_nothing(monkeypatch):
    monkeypatch.setattr(guesses, "guesses", lambda *_: iter([formula("x")]))
    assert not isinstance(
        prove(sequent("⊢ Int(x, 0, 1, 1/(1 + x**2)**3) == 1"), guess=True), Theorem
    )


@pytest.mark.parametrize(
    "line",
    [
        "a > 0 ⊢ Int(x, 0, 1, x**a*exp(sin(x))) == 1",
        "⊢ Int(x, 0, 1, exp(t_[1]*x**3)) == 1",
        "⊢ Int(x, 0, 1, x**2) == 1",
    ],
)
def test_sympy_is_not_asked_where_it_cannot_help(line, monkeypatch):
    monkeypatch.setattr(guesses, "guesses", lambda *_: pytest.fail("SymPy was asked"))
    assert not isinstance(prove(sequent(line), guess=True), Theorem)
