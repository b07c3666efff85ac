"""From pages to verdicts: what is claimed, assumed or left open, and over which domain."""

import re
from pathlib import Path

import pytest

from gpverify.reading.documents import read

PAGES = Path(__file__).parent / "pages"


def steps_of(source):
    return [step for claim in source.claims for step in claim.steps]


@pytest.fixture
def page(tmp_path):
    def source(text, **options):
        path = tmp_path / "page.md"
        path.write_text(re.sub(r"@(\w+.*)", r"<!-- gpverify: \1 -->", text), encoding="utf-8")
        return read(path, **options)

    return source


@pytest.fixture
def verdicts(page, judged):
    def found(text, **options):
        source = page(text, **options)
        assert source.problems == ()
        return " ".join(judged(source))

    return found


@pytest.mark.parametrize("name", ["paper.tex", "chapter.qmd"])
def test_each_marked_line_of_a_whole_document(name, judged):
    source = read(PAGES / name)
    assert source.problems == ()
    lines = enumerate((PAGES / name).read_text().splitlines(), 1)
    marks = {n: m[1] for n, line in lines if (m := re.search(r"% ([a-z ]+)$", line))}
    found = {}
    for step, verdict in zip(steps_of(source), judged(source), strict=True):
        found.setdefault(step.location.line, []).append(verdict)
    assert {line: " ".join(found.pop(line)) for line in marks} == marks
    assert "refuted" not in str(found)


def test_a_step_stands_at_its_relation_sign(page):
    steps = steps_of(page("\n$$ a + a\n= 2a\n\\\\ = a \\cdot 2 $$"))
    assert [(step.location.line, step.continues) for step in steps] == [(3, False), (4, True)]


def test_an_inline_claim_is_a_step_if_it_can_be_checked_and_is_counted_otherwise(page):
    source = page("Let $a = 2$ and $b > 0$. We have $1 + 1 = 3$,\nand $P(A) P(B) = P(C)$.")
    assert [step.written for step in steps_of(source)] == ["1 + 1 = 3"]
    assert [place.line for place in source.unchecked_inline] == [2]


DIRECTIVES = [
    ("@assume x, y > 0\n$$ y = 2x $$", "refuted"),
    ("@define y = 2x\n@assume x > 0\n$$ y - x = x $$", "holds"),
    ("@assume x \\in \\mathbb{R}\n$$ \\sqrt{x^2} = x $$", "refuted"),
    ("@assume x \\in \\mathbb{R}\n$$ \\sqrt{x^2} = x \\quad \\text{for } x > 0 $$", "holds"),
    ("@assume A, B > 0\nThese matrices are $1 \\times 1$: $$ |A| B = B A $$", "holds"),
    ("@assume x \\in \\mathbb{R}\n$$ \\mathrm{Gam}(x; 3/2, 1) > 0 $$", "refuted"),
    ("@define g(x) = x^2\n$$ \\frac{d g(3)}{dx} = 6 $$", "open"),
    (
        "@assume c > 0\n@define \\hat\\lambda = c\n@define \\mathrm{LL}(\\lambda) = \\ln \\lambda\n"
        "$$ \\frac{d^2 \\mathrm{LL}(\\hat\\lambda)}{d\\lambda^2} = -1/c^2 $$",
        "holds",
    ),
    ("@trust by hand\n$$ 1 = 2 $$\n$$ 1 = 2 $$", "assumed refuted"),
    ("@assume x > 0\n$$ |x| = x $$\n@reset\n$$ |x| = x $$", "holds open"),
    ("$$ |x| = x $$\n@assume x > 0\n$$ |x| = x $$", "open holds"),
]
DOMAINS = [
    (r"Let $x > 0$. $$ \sqrt{x^2} = x $$", "holds"),
    (r"Let $x$ and $y$ be positive. $$ \sqrt{x^2 y^2} = x y $$", "holds"),
    (r"For a positive integer $k$, $$ (-1)^{2k} = 1 $$", "holds"),
    (r"Let $z \sim \mathrm{Gam}(a, b)$. $$ |a b z| = a b z $$", "holds"),
    (r"$$ \sqrt{x^2} = x $$", "open"),
    (r"Let $x < 1$. $$ \sqrt{x^2} = x $$", "refuted"),
    (r"If $x > 0$, $$ |x| = x. $$ If $x < 0$, $$ |x| = -x. $$", "holds holds"),
    (r"If $x > 0$, $$ |x| = x. $$ Always, $$ \sqrt{x^2} = x. $$", "holds open"),
    (r"$$ \sum_{i=1}^m i = \frac{m(m+1)}{2} $$", "holds"),
    (r"Let $u \sim \mathrm{Beta}(a, b)$. $$ \int u^{a-1} (1-u)^{b-1} du = B(a, b) $$", "holds"),
    (r"Let $u \sim \mathrm{Exp}(c)$. $$ \int_{\mathbb{R}} c e^{-c u} du = 1 $$", "holds"),
    (r"Let $0 \leq r \leq 1$. $$ \frac{2}{1 - r} = 2 \frac{1}{1 - r} $$", "holds"),
    (r"Let $t \geq 0$. $$ \frac{t}{t + 1} = \frac{1}{1 + 1/t} $$", "refuted"),
    (r"$$ |x| = x $$ is true. It is odd for $x > 0$.", "open"),
    (r"As $z$ is binary, $$ z^3 + z = 2 z^2 $$", "holds"),
    (r"Let $m > 0$. $$ \sum_{i=1}^m 1 = m $$", "holds"),
    (r"Let $y \sim \mathrm{Bin}(m, r)$ with $r < 1/2$. $$ |r| = r $$", "holds"),
    (r"Let us show that $x^2 \geq 3x$. $$ x^2 \geq 3x $$", "open open"),
    (r"Let $x, y < 0$ and $x + y > 1$. $$ x + y = y + x $$", "holds"),
    (r"$$ \int e^{-u} du = 1 $$", "open"),
]
DEFINITIONS = [
    (r"$$ q = (a + b)^2 = s^2 $$ where $s = a + b$.", "assumed holds"),
    (r"$$ q = (a + b)^2 = s^3 $$ where $s = a + b$.", "assumed refuted"),
    (r"$$ q = (a + b)^2 = s \cdot s $$ where $s$ is their sum.", "assumed open"),
    (r"$$ q = 2 \sum_{j=1}^m w_j = 2 m \bar{w} $$", "assumed holds"),
    (r"$$ q = \sum_{j=1}^m c \, w_j = c $$ as the weights sum to one.", "assumed open"),
    (r"$$ g(t) = t^3 $$ $$ g'(t) = 3 t^2 $$ $$ g''(t) = 3 t $$", "assumed holds refuted"),
    (r"With $u = 2v$ and $v = u/2$, $$ q = u^2 = 4 v^2 $$", "holds assumed holds"),
    (r"At $t = 0$, $$ q = a e^t = a \cdot 1 $$", "assumed holds"),
    (r"Let $X \sim \mathrm{Exp}(c)$. $$ q = 2 f_X(t) = 2 c e^{-ct} $$", "assumed holds"),
    (
        r"Let $y \sim \mathrm{Mult}(n, p)$. $$ q = n + \sum_{j=1}^k y_j = n + n + 0 y_1 $$",
        "assumed open",
    ),
    (r"$$ q = \int_0^1 2u \, du = \int_0^{u^2} dv $$", "assumed refuted"),
    (r"$$ e = y - m $$ $$ r = e^2 = (m - y)^2 $$", "assumed assumed holds"),
    (r"Let $\pi$ be a probability. $$ o = |1 - \pi| = 1 - \pi $$", "assumed holds"),
    (r"$$ q = v (a + b) = a b $$ where $1/v = 1/a + 1/b$.", "assumed holds"),
    (r"When the groups match, $$ v = 1/a + 1/b = 4/(a + b) $$", "assumed open"),
    (r"With $u = s + t$, $$ q = u + s = u + t $$ since they agree.", "assumed open"),
    (r"With Euler's constant $\gamma$, $$ q = \psi(2) = 1 - \gamma $$", "assumed holds"),
    (
        r"$$ \ell(a, s^2) = a \ln s^2 - a^2 $$ $$ \frac{d\ell}{da} = \ln s^2 + 2a $$",
        "assumed refuted",
    ),
    (r"It peaks at $t = c$. $$ 1 = 1 $$ $$ q = t (t + c) = 2 t c $$", "holds assumed open"),
]
QUANTITIES = [
    (r"$$ q = (a + b)^2 $$ and so $$ q = a^2 + 2ab + b^2 $$", "assumed holds"),
    (r"$$ q = (a + b)^2 $$ and so $$ q = a^2 + b^2 $$", "assumed refuted"),
    (r"$$ q = (a + b)^2 $$ but if they disagree, $$ q = a^2 + b^2 $$", "assumed open"),
    ("$$ q = (a + b)^2 $$\n\n# Next\n\n$$ q = a^2 + b^2 $$", "assumed assumed"),
    (r"One is $$ y = 2x + 1 $$ and the other is $$ y = 3x - 1 $$", "assumed open"),
    (r"$$ g(x) = x^2 $$ $$ g(x) = x^3 $$", "assumed open"),
    (r"$$ q = (a + b)^2 $$ which is $$ = a^2 + b^2 $$", "assumed refuted"),
    (r"At rate $c$, $$ p(t|c) = c e^{-ct} $$ so $$ p(t|c) \propto e^{-ct} $$", "assumed holds"),
]
PROPORTIONS = [
    ("@assume t, a, b > 0\n$$ b t^a e^{-t} e^{-bt} \\propto t^a e^{-(b+1)t} $$", "holds"),
    ("@assume t, a, b > 0\n$$ b t^a e^{-t} e^{-bt} \\propto t^{a+1} e^{-(b+1)t} $$", "refuted"),
    ("@assume u, v > 0\n$$ u^2 v \\propto (u v)^2 $$", "open"),
    (r"$$ p(t) \propto e^{-t} $$ so $$ p(t) = 7 e^{-t} $$", "assumed open"),
]
EQUATIONS = [
    (r"$$ (a + b)^2 = a^2 + b^2 $$", "refuted"),
    (r"$$ \int_0^\infty e^{-c u} du = c^2 $$", "refuted"),
    (r"We solve $$ x^2 + x = 2x + 3 $$", "assumed"),
    (r"We have $$ x^2 + x = 2x + 3 $$", "open"),
    (r"$$ 0 = 2x - c $$", "open"),
    (r"$$ x^2 = 2x \Rightarrow x = 2 $$", "assumed holds"),
    (r"$$ 3x + c = x + 2c \\ 2x = c \\ x = c/2 $$", "assumed holds holds"),
    (r"$$ z^2 - 3z + 2 = (z - 1)(z - 2) = 0 $$", "holds open"),
    (r"$$ p + q = 1 $$ $$ s = (p + q)^2 = p + q $$", "assumed assumed holds"),
    (r"$$ w = 3 \sqrt{2} = 3 \cdot 1.41 = 4.24 = 2 \cdot 2.22 $$", "assumed holds holds refuted"),
    (r"$$ x \wedge y + x \vee y = x + y $$", "holds"),
    (r"$$ x > 0 \wedge y > 0 $$", "assumed assumed"),
    (r"$$ q = 2 C_n^3 = n C_n^2 $$", "assumed open"),
    (r"$$ \ln \mathcal{N}(x; 0, 1) = \mathcal{N}(\ln x; 0, 1) / x $$", "holds"),
    (r"$$ e^{-10} \approx 4.54 \times 10^{-5} $$", "holds"),
    (r"$$ \Phi_{m,s}(m + s) - \Phi_{m,s}(m - s) = 0.68 $$", "open"),
    (r"$$ \Phi(\infty) = 1 $$ $$ \arctan(\infty) - \arctan(-\infty) = \pi $$", "holds holds"),
    (r"$$ \infty - \infty = 0 $$", "refuted"),
    (r"$$ 216.09 \approx 217 $$", "open"),
    (r"So $$ 1000/7 = 143 $$ and $$ 1000/7 = 144 $$ and $$ 2/3 = 67\% $$", "holds refuted holds"),
    (r"$$ x \leq c $$", "assumed"),
    (r"$$ \ln 2 \approx 0.693 $$ $$ \ln 2 \approx 0.694 $$", "holds refuted"),
]
ELLIPSES = [
    (r"$$ 1 + x + \frac{x^2}{2!} + \cdots = e^x $$", "holds"),
    (r"$$ x - \frac{x^3}{3!} + \frac{x^5}{5!} - \cdots = \sin x $$", "holds"),
    (r"Let $0 < r < 1$. $$ 1 + r + r^2 + \ldots = \frac{r}{1 - r} $$", "open"),
    (r"$$ 1 + 5x + x^2 + \ldots = 4x + \frac{1}{1 - x} $$", "open"),
    (r"Let $a > 0$. $$ a(a+1)\cdots(a+m-1) = \Gamma(a+m)/\Gamma(a) $$", "holds"),
    (r"Let $a > 0$. $$ a(a+1)\cdots(a+m) = \Gamma(a+m)/\Gamma(a) $$", "refuted"),
    ("@assume n \\in \\mathbb{N}_0\n$$ n(n-1)(n-2) \\cdots 2 \\cdot 1 = n! $$", "holds"),
    (
        "@assume n \\in \\mathbb{N}_0\n@assume r > 1\n"
        r"$$ 1 + r + r^2 + \cdots + r^n = \frac{r^{n+1} - 1}{r - 1} $$",
        "holds",
    ),
]
NUMBERS = [
    (r"$$ 1{,}500 \cdot 2 = 3\,000 $$ $$ 1\,500 \cdot 2 = 3,000,000 $$", "holds refuted"),
    (r"$$ 1{,}500 \cdot 2 = 3 $$", "open"),
    (r"$$ \max(1,200) = 200 $$", "holds"),
    ("@assume m \\geq 1\n$$ \\sum_{i=1}^m 1 = m $$ $$ \\sum_{i=0}^{m-1} 1 = m $$", "open open"),
    (r"$$ \psi^{-1}(x) \psi(x) = 1 $$ $$ \Gamma^{-1}(x) \Gamma(x) = 1 $$", "open holds"),
    (
        r"$$ q = \sum_{k=0}^\infty \frac{\ln k!}{k!} = -\sum_{k=0}^\infty \frac{\ln k!}{k!} $$",
        "assumed refuted",
    ),
    (
        r"Let $\pi \in (0, 1)$. $$ \ln \frac{1 - \pi}{2\pi} = \ln(1 - \pi) - \ln(8 \arctan 1) $$",
        "holds",
    ),
]
_THEOREM = r"**Theorem.** Let $X \sim \text{my-Law}(c, d)$. Then $$ m = e^c $$ **Proof.** "
SLIPS = [
    (r"$$ \mathrm{E}(X^2) = c^2 + d $$ and $$ \mathrm{E}(X) = c $$", "open open"),
    (
        r"$$ H(X) = c $$ $$ q = 2 H(X) = 2c $$ $$ r = 2 H(Y) = 2c $$",
        "assumed assumed holds assumed open",
    ),
    (r"$$ s = (p + q)^n = 1^n $$", "assumed open"),
    (r"$$ s = x (p + q)^2 = x \cdot 1^2 $$", "assumed open"),
    (r"$$ s = p q = p (1 - p) $$", "assumed open"),
    (r"$$ s = p (q + p) = p (p + p) $$", "assumed refuted"),
    (_THEOREM + "We get $$ m = e^d $$", "assumed refuted"),
    (_THEOREM + "We get $$ m = e^u $$", "assumed open"),
    (_THEOREM + "The estimate for $m$ is $$ m = e^{-c} $$", "assumed refuted"),
    (_THEOREM + "The value for the other tail is $$ m = e^{-c} $$", "assumed open"),
    (r"Let $g = \sum_{j=1}^m w_j / m$. $$ q = 2 g = 2 \sum_{j=1}^m w_j $$", "assumed refuted"),
]
MATRICES = [
    (r"For matrices $A$ and $B$, $$ A B + B A = 2 A B $$", "refuted"),
    (r"Let $A \in \mathbb{R}^{2 \times 2}$. $$ A c A^{-1} = c A A^{-1} $$", "holds"),
    (r"$$ \mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A} $$", "open"),
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *DIRECTIVES,
        *DOMAINS,
        *DEFINITIONS,
        *QUANTITIES,
        *PROPORTIONS,
        *EQUATIONS,
        *ELLIPSES,
        *NUMBERS,
        *SLIPS,
    ],
)
def test_verdicts(verdicts, text, expected):
    assert verdicts(text) == expected


@pytest.mark.parametrize(("text", "expected"), MATRICES)
def test_matrices_are_not_read_as_numbers(judged, page, text, expected):
    assert judged(page(text)) == [expected]


def test_a_declared_boundary_is_checked_beside_inferred_domains(verdicts):
    text = r"Let $z \sim \mathrm{Gam}(a, b)$. $$ \frac{t}{t + b} = \frac{1}{1 + b/t} $$"
    assert verdicts(text) == "holds"
    assert verdicts(text, assume=[r"t \geq 0"]) == "refuted"


def test_conflicting_conditions_are_never_assumed_together(page):
    (step,) = steps_of(page("Let $x > 1$. Let $x < 0$. $$ x + x = 2x $$"))
    assert list(map(str, step.readings[0].statement.hypotheses)) == ["x < 0"]


def test_a_missing_definition_names_its_directive(page):
    (step,) = steps_of(page(r"$$ \int_0^1 f(x) dx = 1 $$"))
    assert step.unchecked_because.directives == ("define f(x) = ...",)


@pytest.mark.parametrize(
    "directive",
    ["assume x", "assume x > ", "assume 1 < x < 0", "define 2 = x", "define y = y + 1", "trust me"],
)
def test_a_bad_directive_is_a_problem_at_its_line(page, directive):
    source = page(f"$$ 1 = 1 $$\n@{directive}\n")
    assert [problem.location.line for problem in source.problems] == [2]
    assert len(source.claims) == 1


def test_a_bad_option_is_a_problem_even_on_an_empty_page(page):
    (problem,) = page("", assume=["x"]).problems
    assert "--assume x" in problem.message


SHIFT = "@assume a > 0\n@define f(x) = x + a\n"
MEAN = "@assume a, w > 0\n@define "
DECAY = "@assume t \\in \\mathbb{N}_+\n@define a_t = 1 - b_t\n"
AS_WRITTEN = [
    (SHIFT + "@define g(a) = f(a)\n$$ g(2) = 4 $$ $$ g(2) = 2 + a $$", "refuted holds"),
    (SHIFT + "@define g(a) = f(a)\n@define h(a) = g(a)\n$$ h(2) = 2 + a $$", "holds"),
    (SHIFT + "@define g(a) = a f(1)\n$$ g(2) = 6 $$ $$ g(a) = a + a^2 $$", "open holds"),
    (SHIFT + "@define g(a) = f(1)\n$$ g(2) = 3 $$", "holds"),
    (SHIFT + r"$$ \int_0^1 f(a) da = 1 $$ $$ \int_0^1 f(0) da = 1/2 $$", "open holds"),
    ("@define L = e^{-u}\n$$ \\int_0^\\infty L \\, du = 1 $$", "holds"),
    ("@assume x > 0\n@define g(t) = \\int_0^1 t x dx\n$$ g(x) = 1/3 $$", "refuted"),
    (MEAN + "E[u] = a\n$$ 2 E[w u] = 2 a $$ $$ 2 E[u] = 2 a $$", "open holds"),
    (MEAN + "\\mathrm{Var}(u) = u\n$$ 2 \\mathrm{Var}(w) = 2 w $$", "open"),
    (MEAN + "P(A) = a\n$$ 2 P(A^c) = 2 a $$", "open"),
    (MEAN + "E[u|y] = a + y\n$$ E[u|3] = a + 3 $$", "holds"),
    (MEAN + "f(x) = a\n$$ f(2w) = a $$", "holds"),
    (DECAY + "$$ a_{t+1} + b_{t+1} = 1 $$ $$ a_2 + b_2 = 1 $$", "holds holds"),
    (r"Let $a_t = 1 - b_t$. $$ \sum_{s=1}^3 a_s = 3 - \sum_{s=1}^3 b_s $$", "holds"),
    ("@assume x \\prec 0\n$$ x + x = 3x $$\n@reset\n$$ x + x = 2x $$", "open holds"),
    ("@assume M = M^T\n$$ (M M)^T = M M $$", "holds"),
    ("@assume a, b, T > 0\n$$ (a b)^T = a^T b^T $$", "holds"),
    ("@trust by hand\n\n# Next\n\n$$ 1 = 2 $$", "refuted"),
    ("@assume x > 0\n\n# Next\n\nLet $x < 0$. $$ |x| = x $$", "open"),
    ("Let $x < 0$.\n@assume x > 0\n$$ |x| = x $$", "holds"),
    ("@assume x > 0\n$$ 2x \\equiv x + 1 $$ $$ 2x \\equiv x + x $$", "refuted holds"),
    ("@assume x > 0\n$$ 2x \\overset{\\eqref{eq:def}}{=} x + 1 $$", "refuted"),
    ("@assume x, y > 0\n$$ y := 2x $$", "assumed"),
]


@pytest.mark.parametrize(("text", "expected"), AS_WRITTEN)
def test_definitions_and_directives_reach_no_further_than_written(judged, page, text, expected):
    assert " ".join(judged(page(text))) == expected
