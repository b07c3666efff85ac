"""What notation means. Each expected value is the printed term, with its brackets."""

import cases
import pytest

from gpverify.claims.causes import Cause
from gpverify.reading.evidence.restrictions import follows
from gpverify.reading.latex.grammar.provisos import settled
from gpverify.reading.latex.readings import parse, parse_distribution, parse_term
from gpverify.reading.latex.scope import Scope
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import OO, ZERO, Symbol, UnknownCall


def read(tex, *assume, define=(), **options):
    scope = cases.scope_of(assume, define)
    scope.observe(tex)
    return parse(tex, scope, **options)


def meanings(tex, *assume, define=()):
    """Each reading, where what its notation presupposes holds."""
    variants = read(tex, *assume, define=define).variants
    return [str(unfold(settled(v.term, v.requires, follows))) for v in variants]


@pytest.mark.parametrize(
    ("tex", "meaning"),
    [
        (r"2n! - x^2", "2·n! - x^2"),
        (r"-x^2", "-x^2"),
        (r"\frac12 x^23", "1/2·x^2·3"),
        (r"\lambda^ne^{-\lambda}", "λ^n·e^(-λ)"),
        (r"a \cdot -b", "a·(-b)"),
        (r"(t\lambda {)}^y\mathrm{/}y\mathrm{!}", "(t·λ)^y·(1/Γ(y + 1))"),
        (r"λ²·x₁ − √2 + ½ α", "λ^2·x_1 - √(2) + 1/2·α"),
        (r"\hat\beta_1 - \hat{\beta_{1}} + \mu_n^{(1)}", "β̂_1 - β̂_1 + μ_n^{(1)}"),
        (r"\sigma_{prior} \mathrm{SS}_\text{res} \Delta x", "σ_prior·SS_res·Δx"),
        (r"\exp[-x] \exp\{y\} \mathrm{exp}(z)^2", "exp(-x)·exp(y)·exp(z)^2"),
        (r"\ln x \ln y + \log_2 x + \sin^2 x", "ln(x)·ln(y) + log_{2}(x) + (sin(x))^2"),
        (r"|x| + 2|y - |z||", "|x| + 2·|y - |z||"),
        (r"{n \choose k} \sqrt[3]{x} \lfloor x \rfloor n!!", "C(n, k)·root(x, 3)·⌊x⌋·n!!"),
        (r"p(1-p) + \sigma^2(n-1)", "p·(1 - p) + σ^2·(n - 1)"),
        (r"x_1 + x_2 + \ldots + x_n", "∑_{i=1}^n x_i"),
        (r"1 \cdot 2 \cdots n", "∏_{i=1}^n i"),
        (r"\sum_{i=0}^n x_i - x_0", "∑_{i=0}^n x_i - x_0"),
        (r"\sum_{i=1}^n x_i / \sum_{i=1}^n y_i", "(∑_{i=1}^n x_i)/(∑_{i=1}^n y_i)"),
        (r"\sum_{1 \le i < j \le n} x_i x_j", "∑_{i=1}^n ∑_{j=i + 1}^n x_i·x_j"),
        (r"\sum_{k > 0} q^k + \sum_{x \in \{1,3\}} x", "∑_{k=1}^{∞} q^k + (1 + 3)"),
        (r"\sum_{j=1}^k y_j \prod_j y_j", "(∑_{j=1}^k y_j)·∏_{j=1}^k y_j"),
        (r"\int_0^1 \frac{dx}{1+x^2}", "∫_0^1 1/(1 + x^2) dx"),
        (r"\int_0^1 \int_0^x xy \, dy \, dx", "∫_0^1 ∫_0^x x·y dy dx"),
        (r"\int_{\mathbb{R}} \mathrm{d}x \, e^{-x^2}", "∫_{-∞}^{∞} e^(-x^2) dx"),
        (r"\int_{(-\infty-m)/s}^{0} z \, dz", "∫_{-∞}^0 z dz"),
        (r"\left. x^2 \right|_0^1 + x^3 \Big|_{x=a}^{2}", "(1^2 - 0^2) + (2^3 - a^3)"),
        (r"[e^{-x}]_0^\infty", "lim_{x→∞} e^(-x) - e^(-0)"),
        (r"\frac{\partial^2}{\partial x \partial y} x y", "d/dx d/dy (x·y)"),
        (r"\lim_{p \to 0} p \ln p", "lim_{p→0⁺} p·ln(p)"),
        (r"\lim_{x \to 0} |x| \ln(2+x)", "lim_{x→0} |x|·ln(2 + x)"),
        (r"\lim_{n\to\infty} \sum_{k=1}^n 2^{-k}", "lim_{n→∞} ∑_{k=1}^{⌊n⌋} 2^(-k)"),
        (r"1_{\{y=0\}} \mathbb{1}_{[0,1)}(x)", "𝟙[y = 0]·𝟙[x ≥ 0 and x < 1]"),
        (r"\begin{cases} 1, & x > 0 \\ 0 & \text{else} \end{cases}", "{1 if x > 0; 0 otherwise}"),
        (r"\Phi(x) + \mathrm{erf}^{-1}(x)", "(1 + erf(x/√(2)))/2 + erf^{-1}(x)"),
        (r"B(a,b) \gamma(a,x) \psi(a) K_p(x)", "B(a, b)·γ(a, x)·ψ(a)·K_{p}(x)"),
        (r"\Gamma{\left(a\right)} (x-1)_+ + 10\,000", "Γ(a)·max(x - 1, 0) + 10000"),
        (r"{\rm RSS} / SST", "RSS/SST"),
        (r"\int_0^1 a d \, dx", "∫_0^1 a·d dx"),
        (r"T \theta^T", "T·θ^T"),
        (r"y^\mathrm{T} y - 1", "yᵀy - 1"),
    ],
)
def test_notation_with_one_reading(tex, meaning):
    assert meanings(tex) == [meaning]
    assert read(tex).refusal is None


@pytest.mark.parametrize(
    ("tex", "readings"),
    [
        (r"a/bc", ["a/(b·c)", "a/b·c"]),
        (r"1/2x", ["1/2·x", "1/(2·x)"]),
        (r"\ln x!", ["ln(x!)", "ln(x)!"]),
        (r"\ln 2\pi", ["ln(2·π)", "ln(2)·π"]),
        (r"\ln \Gamma(a) b", ["ln(Γ(a))·b", "ln(Γ(a)·b)"]),
        (r"\ln x/y", ["ln(x)/y", "ln(x/y)"]),
        (r"\ln(x)^2", ["(ln(x))^2", "ln(x^2)"]),
        (r"\int_0^4 d s^2", ["∫_0^{√(4)} 1·d/ds s^2 ds", "∫_0^4 1·d/ds s^2 ds"]),
        (r"x^2/2y", ["x^2/(2·y)", "x^2/2·y"]),
        (r"\sum_{i=1}^n c - 1 + y_i", ["∑_{i=1}^n (c - 1 + y_i)", "∑_{i=1}^n c - 1 + y_i"]),
        (r"{a+b}c", ["a + b·c", "(a + b)·c"]),
        (r"\prod_{i=1}^n x_i \cdot c", ["(∏_{i=1}^n x_i)·c", "∏_{i=1}^n (x_i·c)"]),
        (r"\sum_{i=1}^n x_i - y_i", ["∑_{i=1}^n (x_i - y_i)", "∑_{i=1}^n x_i - y_i"]),
        (r"1/\sum_{i=1}^n x_i \cdot c", ["1/(∑_{i=1}^n x_i)·c", "1/(∑_{i=1}^n x_i·c)"]),
    ],
)
def test_ambiguous_notation_lists_its_readings(tex, readings):
    variants = read(tex).variants
    assert [str(variant.term).replace("(ln(x))!", "ln(x)!") for variant in variants] == readings
    assert all(variant.note for variant in variants[1:])


@pytest.mark.parametrize(
    ("tex", "cause", "at"),
    [
        (r"a + X^T X", Cause.MATRICES, "T"),
        (r"2\mathbf{x}", Cause.MATRICES, r"\mathbf"),
        (r"1 + \mathrm{Var}(X)", Cause.EXPECTATIONS, r"\mathrm"),
        (r"2 E[X^2]", Cause.EXPECTATIONS, "E"),
        (r"2 P(A|B)", Cause.ABSTRACT, "P"),
        (r"\int_0^1 x \, dF(x)", Cause.ABSTRACT, "dF"),
        (r"2 f(x+1)", Cause.MISSING, "f"),
        (r"2 u_a^{-1}(p + 1)", Cause.MISSING, "u_a"),
        (r"2 \mathcal{N}(0, 1)", Cause.ABSTRACT, r"\mathcal"),
        (r"2 \operatorname{Re} z", Cause.MISSING, r"\operatorname"),
        (r"2 I_n", Cause.MATRICES, "I_n"),
        (r"\frac{dy}{dx}", Cause.MISSING, r"\frac"),
        (r"\int_0^1 x_t \, dt", Cause.MISSING, r"t \,"),
        (r"2 \int x \, dx", Cause.UNBOUNDED, r"\int"),
        (r"A \cup B", Cause.SETS, r"\cup"),
        (r"a \pm b", Cause.AMBIGUOUS, r"\pm"),
        (r"a \foo b", Cause.UNKNOWN, r"\foo"),
        (r"\overline{xy}", Cause.UNKNOWN, r"\overline"),
        (r"1 + 3 + \dots + n", Cause.UNKNOWN, r"\dots"),
        (r"2 \cdot (a + b", Cause.UNKNOWN, "("),
    ],
)
def test_refusals_have_a_cause_and_a_place(tex, cause, at):
    parsed = read(tex)
    assert parsed.variants == ()
    assert parsed.refusal.cause == cause
    assert tex[parsed.refusal.offset :].startswith(at)


def test_a_missing_definition_names_its_directive():
    assert read(r"g(x, \theta)").refusal.directives == (r"define g(x,\theta) = ...",)


@pytest.mark.parametrize("tex", [r"e^{itx}", r"\sum_i x_i", r"2\frac{1}{2}", "2e-3", r"\phi(x)"])
def test_a_guess_comes_with_a_doubt(tex):
    parsed = read(tex)
    assert parsed.variants
    assert parsed.refusal


def test_abstract_calls_are_unknowns_only_outside_binders():
    assert read(r"p(y \mid m)", abstract=True).variants[0].term == UnknownCall("p(y|m)")
    assert read(r"p(y|m)", abstract=True).refusal.cause == Cause.ABSTRACT
    assert read(r"\int_0^1 p(y|m) \, dy", "p(y|m) > 0", abstract=True).variants == ()


def test_a_named_density_has_a_reading_for_each_convention():
    variants = read(r"\mathrm{Gam}(x; a, b)").variants
    rate, scale = [variant for variant in variants if variant.conventions[-1].rank == 0]
    assert "rate" in rate.conventions[0].meaning
    assert "scale" in scale.conventions[0].meaning
    assert [str(condition) for condition in rate.requires] == ["a > 0", "b > 0", "x > 0"]


def test_a_density_is_zero_where_an_integral_leaves_its_support():
    assert "0 otherwise" in meanings(r"\int_{-1}^1 \mathrm{Exp}(x; b) \, dx")[0]


def test_a_known_support_bounds_an_integral():
    scope = Scope()
    scope.supports["x"] = (ZERO, OO)
    assert str(parse_term(r"\int_{\mathcal{X}} e^{-x} dx", scope)) == "∫_0^{∞} e^(-x) dx"


def test_a_distribution_is_named_as_in_the_library():
    assert parse_distribution(r"\chi^2_n", Scope()) == ("χ²", (Symbol("n"),))
    assert parse_distribution(r"\ln \mathcal{N}(m, v)", Scope())[0] == "lnN"


@pytest.mark.parametrize("name", ["gamma-poisson", "traps"])
def test_each_labelled_case_is_read_in_one_way(name):
    assert {len(case.relations()) for case in cases.load(name)} == {1}


def test_capitals_are_a_product_once_each_is_declared():
    assert meanings("ABC^2", "A, B, C > 0") == ["A·B·C^2"]
