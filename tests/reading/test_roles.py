"""Roles follow from where a relation stands, claims from their premises, and no slip is silent."""

import re
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gpverify.audit.run import run
from gpverify.audit.settings import Settings
from gpverify.claims.claims import Assumed
from gpverify.reading.documents import read
from gpverify.reading.roles.rules import Rule
from gpverify.reading.steps.excusing.excuse_rules import Excuse


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "page.md"

    def source(text):
        path.write_text(text, encoding="utf-8")
        found = read(path)
        assert found.problems == ()
        return found

    return source


def steps_of(source):
    return [step for claim in source.claims for step in claim.steps]


@pytest.mark.parametrize("rule", Rule, ids=lambda rule: rule.label)
def test_each_rule_decides_its_example(page, rule):
    (step, *_) = [step for step in steps_of(page(rule.example)) if rule.label in step.rules]
    assert isinstance(step.unchecked_because, Assumed) == (rule.role != "claim")


@pytest.mark.parametrize("excuse", Excuse, ids=lambda excuse: excuse.label)
def test_each_excuse_keeps_its_example_open(page, judged, excuse):
    source = page(excuse.example)
    last = steps_of(source)[-1]
    provisos = [reading.proviso.rule for reading in last.readings if reading.proviso]
    assert excuse.label in (*last.rules, *provisos)
    assert list(judged(source))[-1] == "open"


def test_the_manual_lists_every_rule():
    manual = (Path(__file__).parents[2] / "docs" / "roles.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `([a-z-]+)`", manual, re.MULTILINE)
    assert listed == [rule.label for rule in (*Rule, *Excuse)]


# Each page holds with the first of the two texts in place of @, and is refuted with the second.
PAIRS = [
    (r"$$ y = (x + 1)^2 $$ Let's expand it: $$ y = x^2 @ 2x + 1 $$", "+", "-"),
    (r"$$ \int_{-\infty}^c \textsf{normal}(w \mid 0, 1) \, dw = \Phi(@) $$", "c", "-c"),
    (r"$$ \begin{align} y &= 1 - e^x \\ -y &= e^x @ 1 \end{align} $$", "-", "+"),
    (r"$$ \frac{\Gamma(a + n + 1)}{\Gamma(a + n)} c^y = (a + n @) c^y $$", "", "+ 1"),
    (r"$$ \begin{align} (x - m)/s &= z \\ \sqrt{x - m} &= \sqrt{@ sz} \end{align} $$", "", "2"),
    (r"Put $u = 1 + x^2$. $$ du = @ \, dx $$", "2x", "x"),
    (r"Substitute $x = e^t$, so that $$ dt = \frac{dx}{@} $$", "x", "2x"),
    (r"$$ x^2 - 1 = \factored{x} = (x - 1)(x @ 1) $$", "+", "-"),
    (r"$$ g(a) = a^3 - a $$ $$ \frac{dg}{da} = @ a^2 - 1 $$", "3", "2"),
    (r"$$ q = 1 - p \tag{1} $$" "\n\n# Next\n\n" r"$$ pq \overset{(1)}{=} p @ p^2 $$", "-", "+"),
    (r"$$ \ell(a) = n \ln a - ta $$ Set the derivative to zero: $$ n/a @ t = 0 $$", "-", "+"),
    (
        r"$$ \ell'(a) = n/a - t $$ This vanishes where $$ n @ t \hat a = 0 $$",
        "-",
        "+",
    ),
    (
        r"$$ \begin{align} L(a) &= e^{-ta} \\ \to \frac{d}{da} L(a) &= @ t e^{-ta} \end{align} $$",
        "-",
        "",
    ),
    (
        r"If $a > 0$ and $b > 0$, then $$ \int_0^\infty t^a e^{-bt} dt = \Gamma(@)/b^{a+1} $$",
        "a+1",
        "a",
    ),
    (r"The total must be $$ \sum_{k=0}^\infty \frac{m^k}{k!} e^{@} = 1 $$", "-m", "m"),
    (r"$$ \sum_{k=0}^n k \binom{n}{k} p^k (1-p)^{n-k} = @ $$", "np", "p"),
    (r"$$ \frac{a}{a+b} + \frac{b}{a+b} = @ $$", "1", "2"),
    (r"$$ g(x) = x^2 $$ Then $$ g(3) = @ $$", "9", "10"),
    (r"Let $c = x + 1$. Then $$ c^2 = x^2 + 2x + @ $$", "1", "2"),
    (r"$$ m = a z + b $$ Substituting $z = x/d$, $$ m = \frac{a x}{@} + b $$", "d", "d^2"),
    (r"$$ m = k s, \qquad v = k s^2 $$ Divide one by the other: $$ s = @ $$", "v/m", "m/v"),
    (r"$$ L(a) = a^n e^{-at} $$ Take logs: $$ \ell(a) = @ \ln a - at $$", "n", "2n"),
    (
        r"$$ \ell(a) = n \ln a - ta $$ The maximum is at $$ \hat a = @ $$ as it solves it.",
        "n/t",
        None,
    ),
    (r"Let $X \sim \mathrm{Poi}(m)$. $$ P(X = 2) = e^{@} m^2/2 $$", "-m", "m"),
    (r"$$ \sum_{i=1}^n w_i = 1 $$ $$ \sum_{i=1}^n w_i (c + d) = @ $$", "c + d", "c - d"),
    (r"$$ \ln p(w) = -(w - m)^2 + C = -w^2 + @ w m + C $$", "2", "3"),
    (
        r"Set the slope to zero: $$ k/p - m/(1-p) = 0 \\ k(1-p) = mp \\ \hat p = @ $$",
        "k/(k+m)",
        "(k+m)/k",
    ),
    (r"$$ 2x + 3 = y \Rightarrow x = @ $$", "(y - 3)/2", "(y + 3)/2"),
    (r"$$ a t = b \\ b = a t \\ t = @ $$", "b/a", "a/b"),
    (r"Let $c > 0$. $$ e^{-cn} \le 1/2 \implies n @ (\ln 2)/c $$", r"\ge", r"\le"),
    (r"Let $x > 0$. Then $$ \ln(1 + x) @ x $$", r"\le", r"\ge"),
    (r"The system $$ a + b = 3 \\ a - b = 1 $$ gives $$ a = @ $$", "2", "5"),
    (r"Set $$ \frac{d}{dp}(k \ln p - m p) = 0 $$ so $$ p = @ $$", "k/m", "m/k"),
    (r"$$ Q = (x - m)^2 $$ Then $$ \frac{\partial Q}{\partial m} = @ $$", "2(m - x)", "2(x - m)"),
    (r"$$ 5.2 \pm 2 \cdot 0.6 = 5.2 \pm 1.2 $$ The interval is $$ (4.0, @) $$", "6.4", "7.4"),
    (r"$$ K(u) = 1 - |u|, \quad |u| \le 1 $$ $$ \int_{-1}^1 u^2 K(u) \, du = @ $$", "1/6", "1/3"),
    (r"$$ \widehat{SE} = s/2 $$ So $$ 4 \widehat{SE} = @ $$", "2s", "3s"),
    (
        r"Let $a, b > 0$. $$ p(t | y) \propto t^y e^{-t} t^{a-1} e^{-bt} $$"
        r" $$ = t^{a+y-1} e^{-(b+1)t} $$ So $$ t | y \sim \mathrm{Gam}(@, b + 1) $$",
        "a + y",
        "a + y + 1",
    ),
    (
        r"$$ p(q | k) \propto q^k (1-q)^{n-k} $$ Thus $q | k \sim \mathrm{Beta}(k + 1, @)$.",
        "n - k + 1",
        "n - k",
    ),
    (r"Solve $$ x^2 - 5x + 6 = 0 \\ (x - 2)(x @ 3) = 0 \\ x = 2 \text{ or } x = 3 $$", "-", "+"),
    (r"Solve $$ (x - 2)(x - 3) = 0 \\ x = 2 \text{ or } x = @ $$", "3", "4"),
    (r"$$ 2x = 6 $$ $$ x = 3 $$ Next, $$ 5x = 10 \Rightarrow x = @ $$", "2", "3"),
    (r"$$ z = (x - m)/s $$ so $$ x = m @ zs $$", "+", "-"),
    (r"We set the derivative to zero, using $$ \frac{d}{dp} \ln p = @/p $$", "1", "2"),
    (r"With $n = 36$ and $s = 4.2$, $$ e = s/\sqrt{n} = 4.2/@ $$", "6", "36"),
    (r"$$ \sqrt{40} \approx @ $$", "6", "60"),
    (r"$$ 0.018/0.067 \approx @\% $$", "26.9", "2.69"),
    (r"$$ 1000 \cdot 1.05^{10} = @ $$", "1629", "1829"),
    (r"$$ \Phi(1.25) - \Phi(-1.5) \approx @ - 0.0668 $$", "0.8944", "0.9394"),
    (r"Its mean is $\int_0^1 u \, du = @$.", "1/2", "1/3"),
    (r"<!-- gpverify: claim --> The curves meet at $$ (x+1)^2 = x^2 + @ $$", "2x + 1", "7"),
]


@pytest.mark.parametrize(("text", "right", "wrong"), PAIRS)
def test_a_claim_passes_when_right_and_fails_when_wrong(page, judged, text, right, wrong):
    assert list(judged(page(text.replace("@", right))))[-1] == "holds"
    slip = list(judged(page(text.replace("@", wrong or f"2({right})"))))[-1]
    assert slip == ("refuted" if wrong else "open")


@pytest.mark.parametrize(
    "text",
    [
        "$$ \\ell(w) = k \\ln w $$\n\n## Counts\n\n$$ \\ell(m) = k \\ln m - m $$",
        "$$ q = 1 - p $$\n\n## Next\n\n$$ q + p = 2p $$",
        r"$$ 3x + c = x + 2c \\ 2x = c \\ x = c/2 $$ For a die, $c = 1/6$.",
        r"The system $$ a + b = 3 \\ a - b = 1 $$ gives $$ a = 2 $$",
        r"$$ \sum_{m=1}^\infty 2^m 2^{-m} = \sum_{m=1}^\infty 1 = \infty $$",
        r"$$ 1/3 + 1/3 = 0.66 $$",
        r"$$ 0.0803/0.0158 = 5.082 \approx 5.077 $$",
        r"$$ 0.2449 = 0.25 $$",
        r"$$ a = (x - b)/2 $$ and $$ b = (x - a)/2 $$ Eliminating one, $$ 4a = 2x - x + a $$",
        r"$$ g(x) = \begin{cases} x & 0 < x < 1 \\ 1 & 1 \le x < 2 \end{cases} $$"
        r" $$ \int_{-\infty}^\infty g(x) \, dx = 3/2 $$",
        r"The slope vanishes: $$ S/v^2 - n/v = 0 $$ The unbiased version is $$ \hat v = S/(n-1) $$",
        r"The slope vanishes: $$ k/p - n = 0 $$ so $$ \hat p = k/n $$ $$ \tilde p = (k+1)/n $$",
        r"$$ L(a) = e^{-at} $$ The negative log-likelihood is $$ \ell(a) = at $$",
        r"$$ \sqrt{a^2+b^2} = a + b $$ is a common mistake.",
        r"Which is right? (a) $2^3 = 6$ (b) $2^3 = 8$",
        r"With $p = 0.5$ we get $p(1-p) = 0.25$. A rarer event gives $p(1-p) = 0.09$.",
        r"It is $1/3 \approx 30\%$, and by Stirling $5! \approx 118$.",
        r"The data are binary. $$ \sum_{i=1}^n x_i = \sum_{i=1}^n \mathbb{1}(x_i = 1) $$",
        r"Setting the derivative to zero gives $$ k/p = m/(1-p) $$ and so $$ (1-p)k = mp $$",
        r"$$ g(Y = 0) = (1 + y)/n = 1/n $$",
        r"$$ p(y_1, \dots, y_n | m, s) = s^n e^{-nm} \propto e^{-nm} $$",
        r"$$ K(u) = 1 - |u|, \quad |u| \le 1 $$ $$ \int_{-2}^2 K(u) \, du = 1 $$",
        r"$$ s = \sum_{i=1}^n w_i $$ In turn, $w_1 = w_2$.",
        r"For a flat prior, $$ t^{a-1} (1-t)^{b-1} = t^0 (1-t)^0 $$",
        r"Then $ks = 1$ and $ks^2 = v$. Hence $$ s = v $$",
        r"$$ \int_0^1 c x^2 \, dx = 1 $$",
        r"$$ \int_1^\infty du/u = \lim_{u \to \infty} \ln u $$ So it does not converge.",
        r"We find $a = 1$ and $b = 2$. A new point gives the system $$ 3 = a + b \\ 4 = a - b $$",
        r"$P(X \le x) = x$ if $x \le 1$, and $P(X \le x) = 1$ if $x > 1$."
        r" $$ \int_0^1 P(X \le x) \, dx = 1/2 $$",
        r"If $u$ is where the graphs cross, then $$ e^{-ku} = 1 - e^{-ku} $$",
        r"<!-- gpverify: suppose --> $$ (a + b)^2 = a^2 + b^2 $$",
    ],
)
def test_an_innocent_page_is_not_refuted(page, judged, text):
    assert "refuted" not in list(judged(page(text)))


@pytest.mark.parametrize(
    "formula",
    [
        r"s = \sum_{i=1}^n y_i",
        r"s_j = \sum_{i=1}^n y_j",
        r"F(x) = \int_0^x g(x) \, dx = G(x)",
        r"\int g(x) \, dx = G(x)",
        r"\int_0^1 g(x_1, x_2) \, dx_2 = G(x_1)",
        r"\int_0^1 g(x) \, dx = [G(x)]_0^1",
        r"\sum_{i=1}^n y_i/n = E[y_i]",
    ],
)
def test_a_well_formed_relation_has_no_flaw(page, formula):
    rules = {rule for step in steps_of(page(f"$$ {formula} $$")) for rule in step.rules}
    assert rules.isdisjoint({"escaped-variable", "stray-index"})


@pytest.mark.parametrize(
    "text",
    [
        r"$$ (a+b)^2 = a^2 + b^2 \Rightarrow (a+b)^2 - a^2 = b^2 $$",
        r"$$ P(H | D) \sim P(D | H) P(H) $$",
        r"The mean of the count is $$ \mu = np $$",
        r"Take logs and differentiate: $$ g'(a) = n/a - t $$",
        r"The posterior is $$ a \mid y \sim N(m, v) $$",
        r"In a regression, $$ \hat b \sim N(b, v) $$",
        r"By the definition of independence, $$ p(x, y) = p(x) p(y) $$",
    ],
)
def test_a_result_that_cannot_be_checked_is_not_assumed(page, text):
    assert not any(isinstance(step.unchecked_because, Assumed) for step in steps_of(page(text)))


@pytest.mark.parametrize(
    ("formula", "verdicts"),
    [("a e^{-ax}", ["holds"]), ("e^{-ax}", ["open"]), ("c e^{-ax}", [])],
)
def test_a_density_has_total_one(page, judged, formula, verdicts):
    text = rf"Let $a > 0$. The density is $$ f(x) = {formula}, \quad x > 0 $$"
    assert judged(page(text)) == ["assumed", *verdicts]


@pytest.mark.parametrize(
    "text",
    [
        r"$$ y = 2x + 1 $$ $$ y = 2x + 1 \Rightarrow x = y/2 + 1 $$",
        r"$$ (a + b)^2 = a^2 + 2ab + b^2 \Rightarrow a = 5b $$",
        r"Suppose that $$ 2x + 2 = 2(x + 1) \Rightarrow x = 7 $$",
        r"Let $q = 1 - p$. Suppose that $$ 2p + 2q = 2 \Rightarrow p = 3q $$",
    ],
)
def test_no_row_passes_as_a_solution_of_an_identity(page, judged, text):
    assert judged(page(text))[-1] != "holds"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"$$ (\hat\mu - a)^2 + \hat s = \hat\mu^2 + 2 a \hat\mu + a^2 + \hat s $$", "refuted"),
        (r"$$ \sum_{i=1}^n (y_i - \hat m) = \sum_{i=1}^n y_i - n \hat m + 1 $$", "refuted"),
        (r"$$ (g(a) - r(b))^2 = g(a)^2 + 2 g(a) r(b) + r(b)^2 $$", "refuted"),
        (r"$$ (g(a) - r(b))^2 = g(a)^2 - 3 g(a) r(b) + r(b)^2 $$", "refuted"),
        (
            r"$$ \sum_{i=1}^n 2(y_i - g(x_i)) = 2 \sum_{i=1}^n y_i - 2 \sum_{i=1}^n g(x_i) $$",
            "holds",
        ),
        (
            r"$$ \sum_{i=1}^n 2(y_i - g(x_i)) = 2 \sum_{i=1}^n y_i - \sum_{i=1}^n g(x_i) $$",
            "refuted",
        ),
        (r"$$ \frac{d}{dx} \ln(1 + g(x)^2) = \frac{2 g(x) g'(x)}{1 + g(x)^2} $$", "holds"),
        (r"$$ \frac{d}{dx} \ln(1 + g(x)^2) = \frac{g(x) g'(x)}{1 + g(x)^2} $$", "refuted"),
        (r"$$ \sum_{k=1}^n g_k(x) = \sum_{j=1}^n g_k(x) $$", "open"),
        (r"$$ \sum_{k=1}^n c \, g_k(x) = n c \, g_k(x) $$", "open"),
        (r"$$ \int_0^1 x \, p(x) dx = \int_0^1 y \, p(y) dy $$", "open"),  # two densities
        (r"$$ \frac{\partial}{\partial a_1} [a_1 p(y \mid a_1)] = p(y \mid a_1) $$", "open"),
        (r"$$ \frac{\partial}{\partial x_j} [x_j \, p(x_j)] = p(x_j) $$", "open"),
        (r"$$ \frac{d}{d \hat a} [\hat a \, p(\hat a)] = p(\hat a) $$", "open"),
        (r"$$ c \, (g(x) + g(-x)) = 2c \, g(x) $$", "open"),  # g may be even
        (r"$$ \lim_{h \to 0} 2 G(x - h) = 2 G(x) $$", "open"),
        (r"$$ (a + b)^2 = a^2 + 2ab + b^2 \tail $$", "open"),
        (r"$$ (g(a) - r(b))^2 = g(a)^2 + r(b)^2 $$", "open"),  # they may be orthogonal
        (r"$$ c (g(a)^2 + 1) = c (g(a) + 1) $$", "open"),  # g may be 0 or 1
        (r"If the halves are equal, $$ (g(a) - r(b))^2 = (g(a) + r(b))^2 $$", "open"),
        (r"It is wrong that $$ (g(a) - r(b))^2 = g(a)^2 + 2 g(a) r(b) + r(b)^2 $$", "open"),
    ],
)
def test_unknown_symbols_do_not_excuse_a_sign_or_a_number(page, judged, text, verdict):
    assert judged(page(text)) == [verdict]


@pytest.mark.parametrize(
    "text",
    [
        r"$$ \int_0^1 c \, dx = \lim_{b \to 1} cb $$ Therefore if we take $c = 1$, it is one.",
        r"$$ \int_0^\infty \frac{2x}{1+x^2} dx = 2 \int_0^\infty \frac{x}{1+x^2} dx $$",
        r"$$ g(x) = x^2 - 4x $$ $$ g'(x) = 2x - 4 \implies x = 2 $$",
        r"$$ a + b = 1 ^ $$",
        "# A common mistake\n\n$$ (a + b)^2 = a^2 + b^2 $$",
        r"Half the class writes $$ (a + b)^2 = a^2 + b^2 $$",
        r"$$ (a + b)^2 = a^2 + b^2 $$ It looks fine. They should have expanded it.",
        r"$$ \begin{align} L(a) &= e^{a - a^2} \\ \Rightarrow \ell(a) &= a - a^2 \\"
        r" \Rightarrow \frac{d}{da} \ell(a) &= 1 - 2a \end{align} $$ So we get $\hat a = 1/2$.",
        r"Take $z_1, \dots, z_n$, where $z_i \in \mathbb{R}^d$ and $b \in \mathbb{R}^d$."
        r" $$ m_i = \sum_j b_j z_{ij} $$ That is, $$ m_i = b^T z_i $$",
        r"Then $$ du = 2x \, dx $$",
        r"$$ g(a) = 3 \ln a - 8a $$ $$ \frac{dg}{da} = \frac3a - 8 \to 0 = \frac3a - 8 $$",
        r"$$ \begin{align} 2a &= x - b \\ &= x - a/2 \\ 4a &= 2x - a \\ a &= 2x/5 \end{align} $$",
    ],
)
def test_working_that_is_right_is_not_refuted(page, judged, text):
    assert "refuted" not in judged(page(text))


@pytest.mark.parametrize(
    "text",
    [
        r"$$ g(a) = e^a $$ Its inverse: $$ g^{-1}(b) = \ln 2b $$",
        r"$$ L(a, b) = a^n e^{-ab} $$ Der Schätzer ist $$ \hat a = 2n/b $$",
        r"Let $X \sim Poi(2)$ and $Y \sim Poi(3)$. Their sum has the law $$ S \sim Poi(6) $$",
        r"For any two matrices, $$ ABA^{-1} = B $$",
        r"With a prior on $a$, $$ E[a X] = a E[X] $$",
        r"By the same reasoning we see that $$ y = 2x $$",
    ],
)
def test_a_first_value_that_was_worked_out_is_not_assumed(page, judged, text):
    assert judged(page(text))[-1] in ("open", "refuted")


def test_a_row_under_a_definition_starts_no_run(page, judged):
    text = r"$$ \begin{align} y &= 1 - x \\ -y &= x + 1 \\ x &= -y - 1 \end{align} $$"
    assert judged(page(text))[1] == "refuted"


def test_a_derivative_is_a_claim_although_rows_follow_it(page, judged):
    text = r"$$ g(a) = 3 \ln a - 8a $$ $$ \frac{dg}{da} = \frac3a - 7 $$ So $$ a = 3/7 $$"
    assert judged(page(text))[1] == "refuted"


@pytest.mark.parametrize(("sign", "is_suspect"), [("+", False), ("-", True)])
@pytest.mark.parametrize(
    "formula",
    [r"(a + b)^2 = a^2 @ 2ab + b^2 \tail", r"2 (\odd{x} + b) = 2 \odd{x} @ 2b"],
)
def test_a_slip_beside_an_unknown_macro_is_suspect(tmp_path, formula, sign, is_suspect):
    path = tmp_path / "page.md"
    path.write_text(f"$$ {formula.replace('@', sign)} $$", encoding="utf-8")
    (step,) = run([path], Settings(jobs=1, cache=False)).steps
    assert (step.verdict, step.suspect) == ("open", is_suspect)


def test_a_slip_that_is_carried_forward_is_refuted_once(page, judged):
    text = r"$$ 2x + 1 = y \Rightarrow 2x = y + 1 \Rightarrow x = (y + 1)/2 $$"
    assert list(judged(page(text))) == ["assumed", "refuted", "holds"]


def test_a_reading_names_its_premises_with_their_lines(page):
    (*_, step) = steps_of(page("Let $q = 1 - p$.\n\n$$ p + q = 2 - 1 $$"))
    (premise,) = step.readings[0].premises
    assert (premise.location.line, premise.text) == (1, "q = 1 - p")


OPENINGS = (
    "|If $a > 0$ and $b > 0$, then|Let $a > 0$.|Suppose $b > 0$. Now|For $a > 0$,|When $b > 1$,"
    "|Assuming $a > 0$,|Solving the integral,|Setting $c = 2$,"
)
LEADS = (
    "|we have|this gives|it must be that|the function satisfies|one finds|we arrive at|consider"
    "|we end up with|by definition|the equation|the condition becomes|recall that|where|so that"
    "|rearranging both sides gives|we get the system|the root of the matter is|it follows that"
    "|we require only algebra:"
)
FALSE = [
    r"(a+b)^2 = a^2 + b^2",
    r"\int_0^\infty t^a e^{-bt} dt = \Gamma(a)/b^a",
    r"\sum_{k=0}^\infty a^k e^a/k! = 1",
    r"\frac{a}{a+b} + \frac{b}{a+b} = 2",
    r"\sum_{k=0}^\infty k a^k e^{-a}/k! = a^2",
    r"\frac{d}{da} (a^2 b) = a",
    r"2^{10} = 1000",
    r"\sum_{k=1}^n k = 5",
]


@seed(0)
@settings(max_examples=300, deadline=None, database=None)
@given(
    st.sampled_from(OPENINGS.split("|")), st.sampled_from(LEADS.split("|")), st.sampled_from(FALSE)
)
def test_no_ordinary_wording_makes_a_false_identity_assumed(page, opening, lead, identity):
    step = steps_of(page(f"{opening} {lead}\n$$ {identity} $$\n"))[-1]
    assert not isinstance(step.unchecked_because, Assumed)
