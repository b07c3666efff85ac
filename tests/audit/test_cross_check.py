"""The cross-check in SymPy, mpmath and Hypothesis: by itself, and as part of a run."""

import json

import pytest
from formulas import formula, sequent

from gpverify.audit.running import calls
from gpverify.audit.running.workers import Worker
from gpverify.claims.chance import moment
from gpverify.claims.statements import Goal
from gpverify.cli import main
from gpverify.crosscheck.at_points import at_drawn_points
from gpverify.crosscheck.evaluation import Evaluator
from gpverify.crosscheck.functions import MP, function_for
from gpverify.crosscheck.identities import as_identity
from gpverify.crosscheck.points import Domain
from gpverify.drawing import drive
from gpverify.library.distributions import Exponential
from gpverify.symbolic.budget import GaveUp, within
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import IsRandom, Symbol

TRUE = [
    "pos(a, b) ⊢ log(a*b) - log(a) - log(b) == 0",
    "⊢ Int(x, -oo, oo, exp(-(x - 1000)**2*10**4)) == sqrt(pi)/100",
    "⊢ Int(x, -oo, oo, 1/(1 + x**2)) == pi",
    "⊢ Int(x, 0, 1, 1/sqrt(x*(1 - x))) == pi",
    "⊢ Int(x, 2, -1, abs(x)) == -5/2",
    "⊢ Sum(k, 1, oo, 1/k**2) == pi**2/6",
    "⊢ Sum(k, -oo, oo, 2**-abs(k)) == 3",
    "⊢ Lim(x, oo, (1 + a/x)**x) == exp(a)",
    "x > 0 ⊢ D(x, log(gamma(x))) == digamma(x)",
    "x + y == 1, x > 0 ⊢ x**2 - y**2 == x - y",
    "nat(n), n >= 100 ⊢ 2**n > n**9",
    "defined(sqrt(x)) ⊢ sqrt(x)**2 == abs(x)",
    "⊢ root(x**3, 3) == x",
    "x >= 10**40 ⊢ sqrt(x**2 + 1) - x == 1/(sqrt(x**2 + 1) + x)",
    "⊢ Int(x, -oo, oo, x/(1 + x**2)**2) == 0",
]
FALSE = [
    ("E >= 0 ⊢ E/E == 1", "at E = 0"),
    ("nat(n), each(t_[i] > 0) ⊢ Sum(i, 1, n, t_[i]) > 0", "at n = 0"),
    ("nat(n), each(t_[i] >= 0) ⊢ Prod(i, 1, n, t_[i]) > 0", "t_1 = 0"),
    ("⊢ sqrt(x**2) == x", "x = -"),
    ("⊢ Int(x, -oo, oo, exp(-(x - 1000)**2*10**4)) == 0", "as it stands"),
    ("x > 0 ⊢ exp(x)*(1 + 1/10**35) == exp(x)", "at x ="),
]
UNTOLD = ["⊢ Sum(k, 0, oo, 2**k) == -1", "⊢ Int(x, -oo, oo, x/(1 + x**2)) == 0"]


@pytest.mark.parametrize("line", TRUE)
def test_mpmath_confirms_a_true_step(line):
    found = at_drawn_points(sequent(line), 0)
    assert found.holds, found


@pytest.mark.parametrize(("line", "where"), FALSE)
def test_mpmath_finds_where_a_false_step_fails(line, where):
    found = at_drawn_points(sequent(line), 0)
    assert found.holds is False
    assert where in found.words


@pytest.mark.parametrize("line", UNTOLD)
def test_what_diverges_is_not_confirmed(line):
    assert at_drawn_points(sequent(line), 0).holds is None


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("pos(a, b) ⊢ Int(x, 0, oo, x**(a - 1)*exp(-b*x)) == gamma(a)/b**a", True),
        ("nat(n), x > 0 ⊢ Prod(i, 1, n, x**t_[i]) == x**Sum(j, 1, n, t_[j])", True),
        ("p > 0, p < 1 ⊢ sqrt((1 - p)**2) == 1 - p", True),
        ("p > 0 ⊢ sqrt((1 - p)**2) == 1 - p", None),
        ("nat(n), each(t_[i] >= 0) ⊢ Sum(i, 1, n, t_[i]) > 0", None),
        ("nat(n), x > 0 ⊢ D(x, Prod(i, 1, n, x + t_[i])) == 0", None),
    ],
)
def test_sympy_confirms_an_identity_under_its_hypotheses(line, holds):
    assert as_identity(sequent(line)).holds is holds


def test_a_zero_divisor_that_rounding_hides_is_no_disagreement():
    assert (
        at_drawn_points(sequent("⊢ 1/(sqrt(2)**2*sqrt(3)**2*sqrt(7)**2 - 42) == 5"), 0).holds
        is None
    )


def test_a_step_that_cannot_be_converted_says_so():
    x = Symbol("X")
    goal = Goal((IsRandom(x),), moment("E", 2 * x).eq(2 * moment("E", x)))
    for found in (as_identity(goal), at_drawn_points(goal, 0)):
        assert found.holds is None
        assert found.words.startswith("not converted")


def test_the_moments_of_one_named_law_are_written_out():
    x, rate, law = Symbol("X"), Symbol("r"), Exponential(rate=Symbol("r"))
    given = (rate > 0, IsRandom(x), HasLaw(x, law.label, law.parameters))
    true, false = (Goal(given, moment("Var", x).eq(1 / rate**k)) for k in (2, 1))
    assert (as_identity(true).holds, at_drawn_points(true, 0).holds) == (True, True)
    assert (as_identity(false).holds, at_drawn_points(false, 0).holds) == (None, False)
    assert at_drawn_points(Goal(given, moment("E", x).eq(x)), 0).holds is None


def test_every_operator_has_a_function():
    assert all(callable(function_for(op)) for op in OPERATORS)
    assert Evaluator(lambda _: None, 100).value(formula("binomial(-3, -5) + lowergamma(1, 0)")) == 0


def test_drawn_points_meet_hypotheses_that_chance_would_not():
    line = "nat(n), n >= 2, each(nat(y_[i])), each(e_[i] >= 0), Sum(i, 1, n, e_[i]) == 0"
    goal = sequent(f"{line}, each((e_[i] > 0) | (y_[i] == 0), 1, n) ⊢ n == n")
    domain, points = Domain(goal), []
    drive(lambda draft: points.append(domain.point(draft)), domain.drafts(), 10, 0)
    assert sum(point is not None for point in points) >= 8
    assert {point(("y", (2,))) for point in filter(None, points)} == {MP.zero}


def test_sympy_is_stopped_by_its_budget():
    def endless():
        while True:
            (lambda: None)()

    with pytest.raises(GaveUp, match="budget"):
        within(1000, endless)


@pytest.mark.parametrize("calls", range(100, 104))
def test_the_budget_is_not_lost_in_a_generator_that_is_closed(calls):
    def abandoning():
        for _ in range(1000):
            any(x for x in (1, 2))
            (lambda: None)()

    with pytest.raises(GaveUp):
        within(calls, abandoning)


def test_a_document_is_cross_checked_on_request_and_once(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.md").write_text("$$(x + 1)^2 = x^2 + 2x + 1$$\n")

    def confirmed(*options):
        assert main(["check", "page.md", "--format=json", "--jobs=1", *options]) == 0
        return json.loads(capsys.readouterr().out)["steps"][0]["confirmed_by"]

    assert confirmed() == []
    assert confirmed("--cross-check") == ["sympy", "mpmath"]
    assert not (tmp_path / ".hypothesis").exists()

    (tmp_path / "page.md").write_text("Moved.\n\n$$(x + 1)^2 = x^2 + 2x + 1$$\n")
    asked, call = [], Worker.call
    monkeypatch.setattr(Worker, "call", lambda *args: asked.append(args[2]) or call(*args))
    assert confirmed("--cross-check") == ["sympy", "mpmath"]
    assert asked == [calls.read_document]

    assert main(["explain", "page.md:3"]) == 0
    assert "Eq((x + 1)**2, x**2 + 2*x + 1)" in capsys.readouterr().out


def test_a_disagreement_is_shown_and_changes_no_verdict(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # True, but mpmath's digits lose the small term.
    (tmp_path / "page.md").write_text("$$1 + 10^{-400} > 1$$\n")
    reports = ["--report=a.md", "--report=a.html"]
    assert main(["check", "page.md", "--cross-check", "--jobs=1", *reports]) == 0
    texts = [capsys.readouterr().out, *[(tmp_path / f"a.{x}").read_text() for x in ("md", "html")]]
    assert all("mpmath: it fails as it stands" in x and "1 disagreement" in x for x in texts)
    for form in ("concise", "github"):
        assert (
            main(["check", "page.md", "--cross-check", f"--format={form}", "--report=a.xml"]) == 0
        )
        for text in (capsys.readouterr().out, (tmp_path / "a.xml").read_text()):
            assert "mpmath: it fails as it stands" in text
