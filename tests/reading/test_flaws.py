"""Flaws that show without reading a formula, and the correct writing that looks like them."""

import pytest

from gpverify.reading.documents import read
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.steps.flaws.standard import table
from gpverify.reading.steps.flaws.standard.sketches import sketch

INTEGRALS = r"$$ a = \int_0^1 g(u) \, du $$ " * 5
SUMS = r"$$ a = \sum_{n=1}^N u_n $$ $$ b = \sum_{k=1}^K w_k $$ " * 4
GRID = r"$$ A = \begin{pmatrix} a_{11} & a_{12} & \cdots & a_{1n} \\ @ \end{pmatrix} $$"
BELL = r"$$ p(x) = \frac{1}{\sqrt{2\pi\sigma^2}} \exp\left(@\right) $$"
MANY = r"$$ p(x) = \frac{1}{(2\pi)^{d/2} |S|^{1/2}} \exp(-\frac12 (x - m)^\top @ (x - m)) $$"
# Each page has the flaw with the second of its texts in place of @, and none with the first.
PAIRS = [
    ("unmatched-bracket", r"The mass $g(u; \theta_1@$ is small.", ")", "))"),
    ("unmatched-bracket", r"We take $u \sim N(m, s^2@$ here.", ")", ""),
    ("unmatched-bracket", r"$$ a = @ u, v \rangle + b $$", r"\langle", ""),
    ("crossed-brackets", r"$$ m = E[g(u@ $$", ")]", "])"),
    ("unbraced-argument", r"$$ m = 2/\sqrt@ $$", "{a}", "(a)"),
    ("unbraced-argument", r"$$ m = u_@ $$", "{(1)}", "(1)"),
    ("half-fraction", r"$$ m = g(y + \frac@, 1) $$", "{1}{2}", "{1/2}"),
    ("bare-command", r"$$ m = g(u \mid @theta) $$", "\\", ""),
    ("uneven-derivative", r"$$ h = \frac{\partial^2 g}{@} $$", r"\partial u^2", r"\partial u"),
    ("uneven-derivative", r"$$ h = \frac{\partial@ g}{\partial u \partial v} $$", "^2", ""),
    ("lost-differential", INTEGRALS + r"$$ b = \int_0^1 h(u) @ $$", r"\, du", ""),
    ("lost-index", r"$$ \prod_{i=1}^n g(y_i) = \prod_{i=1}^n h(y_i) t(@) $$", "y_i", "y"),
    ("frozen-factor", r"$$ r_k = \frac{w_k g(u_k)}{\sum_{j=1}^m w_@ g(u_j)} $$", "j", "k"),
    ("multiplied-logarithms", r"$$ \log g(u) = @_{i=1}^n \log h(u_i) $$", r"\sum", r"\prod"),
    ("odd-bound", SUMS + r"$$ c = \sum_{n=1}^@ u_n^2 $$", "N", "K"),
    ("broken-pattern", r"$$ m = g(u_1, u_2, \ldots, @_n) $$", "u", "v"),
    (
        "broken-pattern",
        GRID,
        "a_{21} & a_{22} & \\cdots & a_{2n}",
        r"a_{21} & a_{22} & \cdots & a_{1n}",
    ),
    (
        "broken-pattern",
        GRID,
        r"a_{21} & a_{22} & \cdots & a_{2n}",
        r"a_{22} & a_{22} & \cdots & a_{2n}",
    ),
    ("nonstandard", r"$$ P(X = k) = \binom{n}{k} p^k (1 - p)^{n @} $$", "- k", ""),
    (
        "nonstandard",
        r"By Taylor, $$ g(u) \approx g(m) + g'(m)(u - m) + @ g''(m)(u - m)^2 $$",
        r"\frac12",
        "",
    ),
    ("nonstandard", BELL, r"-\frac{(x - \mu)^2}{2\sigma^2}", r"-\frac{(x - \mu)^2}{\sigma^2}"),
    ("nonstandard", BELL, r"-\frac{(x - w^T u)^2}{2\sigma^2}", r"\frac{(x - w^T u)^2}{2\sigma^2}"),
    ("nonstandard", BELL, r"-\frac{(x - \mu)^2}{2\sigma^2}", r"-\frac{x - \mu}{2\sigma^2}"),
    ("nonstandard", MANY, "S^{-1}", "S"),
    (
        "nonstandard",
        r"$$ \ell(m) = -\frac{n}{2} \log(2\pi v) - \frac{1}{2v} \sum_{i=1}^n (y_i - m)@ $$",
        "^2",
        "",
    ),
    ("nonstandard", r"$$ P(X = k) = \binom{n}{k} p^k (1 - p)^{n @ k} $$", "-", "+"),
    ("nonstandard", r"$$ P(N = k) = \frac{a^k e^{@a}}{k!} $$", "-", ""),
    ("nonstandard", r"$$ p(u) = \frac{b^a}{\Gamma(@)} u^{a-1} e^{-bu} $$", "a", "b"),
    ("nonstandard", r"The sigmoid is $$ \sigma(z) = 1/(1 + e^{@z}) $$", "-", ""),
    ("nonstandard", r"The variance is $$ s^2 = \frac1n \sum_i (u_i - \bar u)@ $$", "^2", ""),
    ("nonstandard", r"The loss is $$ L = -[y \log p + (1 - y) \log(@p)] $$", "1 - ", ""),
    (
        "nonstandard",
        r"The correlation is $$ \rho = \frac{Cov(X, Y)}{@{Var(X) Var(Y)}} $$",
        r"\sqrt",
        "",
    ),
    ("nonstandard", r"$$ BIC = k \ln n @ 2 \ln L $$", "-", "+"),
]
CORRECT = [
    r"$$ m = g(y_{11}, y_{12}, \ldots, y_{22}) + h(u_1, u_1, \ldots, u_n) $$",
    r"It is large (e.g. $m = E[X])$ and finite.",
    r"The vector $(u_1 = 1$, $u_2 = 2)$ is sorted.",
    r"We take $E[X_1 + X_2$] as the target, with bins $(0-10]$ and $u \in [\log(2), \infty[$.",
    r"$$ a) \quad m = 0.5 \quad (\text{by symmetry)} $$",
    r"$$ L = \big[a^2 + b^2 $$ $$ + c^2\big] $$",
    r"$$ y = b_0 + b_11\{x > 0\} + w_{delta} $$",
    r"$$ h = \frac{\partial^2 g}{\partial u_i u_j} + \frac{\partial g}{\partial \sigma^2} $$",
    INTEGRALS + r"$$ r = \int g^2 $$",
    r"$$ s = \sum_{i=1}^n K(x - x_i) $$",
    r"$$ r_k = \frac{e^{u_k v_k}}{\sum_{j=1}^m e^{u_k v_j}} $$",
    r"$$ f(x) = \frac{1}{\sqrt{2\pi}} e^{-(x - 1)^2/2} $$",
    r"$$ f(x) = \frac{2}{\sqrt{2\pi}} e^{-x^2/2} $$",
    r"$$ p(x) = \frac{1}{2\pi |S|^{1/2}} \exp(-\frac12 (x - m)^\top S^{-1} (x - m)) $$",
    r"$$ \ell = -\frac{n}{2} \log(2\pi v) - \frac{R}{2v} $$",
    r"$$ p(u \mid k) = (n + 1) \binom{n}{k} u^k (1 - u)^{n - k} $$",
    r"The variance of the mean is $$ s^2 = \frac{1}{n(n-1)} \sum_{i=1}^n (u_i - \bar u)^2 $$",
    r"The variance is $$ s^2 = \frac{1}{9} \sum_{i=1}^{10} (u_i - \bar u)^2 $$",
    r"The correlation is $$ \rho = \frac{Cov(X, Y)}{\sqrt{V(X) V(Y)}} $$",
    r"With a reference class the softmax is $$ p_k = \frac{e^{z_k}}{1 + \sum_j e^{z_j}} $$",
    r"$$ BIC = -2 \ln L + (p + 1) \ln n $$",
]


def suspects(judgements):
    return [judgement.reason for judgement in judgements if judgement.suspect]


@pytest.mark.parametrize(("rule", "page", "right", "wrong"), PAIRS)
def test_a_flaw_is_suspect_and_its_mend_is_not(judged_page, tmp_path, rule, page, right, wrong):
    assert suspects(judged_page(page.replace("@", right))) == []
    assert suspects(judged_page(page.replace("@", wrong)))
    claims = read(tmp_path / "page.md").claims
    assert any(rule in step.rules for claim in claims for step in claim.steps)


@pytest.mark.parametrize("page", CORRECT)
def test_correct_writing_is_not_suspect(judged_page, page):
    assert suspects(judged_page(page)) == []


def test_a_near_miss_is_told_in_the_authors_names(judged_page):
    (reason,) = suspects(judged_page(MANY.replace("@", "S")))
    assert "the normal law" in reason
    assert "/S" in reason


@pytest.mark.parametrize("standard", table.STANDARDS, ids=lambda standard: standard.name)
def test_each_standard_form_can_be_read(standard):
    assert all(sketch(span(form)) for form in standard.forms)


def test_trust_covers_a_flaw(judged_page):
    page = "<!-- gpverify: trust as printed -->\n" r"$$ g(u \mid theta), \quad m = \sqrt(a) $$"
    assert [judgement.verdict for judgement in judged_page(page)] == ["assumed"]


@pytest.mark.parametrize("page", [r"Here $\tau >> t$.", r"Let $u = $ 5.", r"So $P(Y = $ no)."])
def test_an_inline_relation_that_lacks_a_side_is_no_step(judged_page, page):
    assert judged_page(page) == []
