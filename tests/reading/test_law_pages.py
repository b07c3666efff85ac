"""Pages with no directives whose `~` statements and words give one joint law."""

from dataclasses import replace
from pathlib import Path

import pytest

from gpverify.reading.documents import read

COUNTS = (
    r"Let $y_i \mid \lambda \sim Poi(e_i \lambda)$ for $i = 1, \dots, n$, and "
    r"$\lambda \sim Gamma(a, b)$ with rate $b$. "
)
S, E = r"\sum_{i=1}^n y_i", r"\sum_{i=1}^n e_i"
COIN = r"Let $y \mid \theta \sim Bin(n, \theta)$ and $\theta \sim Beta(a, b)$. "
BELL = r"Let $X \sim N(\mu, \sigma^2)$. "
WAIT = r"Let $T \sim Exp(\lambda)$, with rate $\lambda$. "
TWO = r"Let $X \sim Poi(a)$ and $Y \sim Poi(b)$"
SAMPLE = r"Let $X_1, \dots, X_n$ be iid $N(\mu, \sigma^2)$. "

# The model, a claim, and the same with a slip.
CLAIMS = [
    (COUNTS, rf"\lambda \mid y \sim Gamma(a + {S}, b + {E})", (E, "n")),
    (COUNTS, rf"E[\lambda \mid y_1, \dots, y_n] = \frac{{a + {S}}}{{b + {E}}}", ("a +", "a - 1 +")),
    (COUNTS, r"p(\lambda \mid y) \propto p(y \mid \lambda) p(\lambda)", (r" p(\lambda)", "")),
    (COUNTS, r"Var(y_1) = e_1 a/b + e_1^2 a/b^2", ("e_1^2", "e_1")),
    (COIN, r"p(y) = \binom{n}{y} \frac{B(a + y, b + n - y)}{B(a, b)}", ("n - y", "n")),
    (COIN, r"p(\theta \mid y) = Beta(\theta; a + y, b + n - y)", ("n - y", "n")),
    (COIN, r"y \sim BetaBin(n, a, b)", ("a, b)", "b, a)")),
    (BELL, r"M_X(t) = e^{\mu t + \sigma^2 t^2 / 2}", (" / 2", "")),
    (BELL, r"\frac{X - \mu}{\sigma} \sim N(0, 1)", (r"{\sigma}", r"{\sigma^2}")),
    (BELL, r"h(X) = \frac{1}{2} \ln(2 \pi e \sigma^2)", (" e ", " ")),
    (BELL + "Put $Y = e^X$. ", r"E[Y] = e^{\mu + \sigma^2/2}", ("+", "-")),
    (WAIT, r"F_T(t) = 1 - e^{-\lambda t}", ("1 - ", "")),
    (
        WAIT + r"Put $Y = \sqrt{T}$. For $y > 0$, ",
        r"f_Y(y) = 2 \lambda y e^{-\lambda y^2}",
        ("2 \\", "\\"),
    ),
    (TWO + " be independent. ", r"X + Y \sim Poi(a + b)", ("a + b)", "ab)")),
    (SAMPLE, r"\bar X \sim N(\mu, \sigma^2/n)", ("/n", "/n^2")),
    ("Suppose $N$ is Poisson with mean 3. ", r"P(N \ge 2) = 0.80", ("80", "58")),
    (r"Let $X \sim Bin(10, 0.3)$. ", r"Var(X) = 2.1", ("2.1", "3.0")),
    (
        r"Let $\sigma^2 \sim InvGamma(a, b)$ and $x \mid \sigma^2 \sim N(0, \sigma^2)$. ",
        r"\sigma^2 \mid x \sim InvGamma(a + 1/2, b + x^2/2)",
        ("a + 1/2", "a + 1"),
    ),
    (
        r"The posterior is $\theta \mid \text{data} \sim Beta(c, d)$. ",
        r"E[\theta \mid \text{data}] = \frac{c}{c + d}",
        ("{c}", "{d}"),
    ),
    (
        COUNTS,
        rf"\log p(\lambda | y) = (a + {S} - 1) \ln(\lambda) - (b + {E}) \lambda + C",
        (" - 1", ""),
    ),
    (
        r"Let $x_i \sim Exp(\theta)$, $i = 1, \dots, n$, with a $Gamma(a, b)$ prior on $\theta$. ",
        r"E[\tilde x \mid x] = \frac{b + n \bar x}{a + n - 1}",
        (" - 1", ""),
    ),
    (r"Let $X \sim N(\mu = 1, \sigma = 2)$. ", "SD(X) = 2", ("2", r"\sqrt{2}")),
    ("", r"KL(Poi(a) \| Poi(b)) = a \ln(a/b) + b - a", ("b - a", "a - b")),
    (r"Let $X \sim N(0, 1)$. ", r"P(|X| < 1) = 68\%", ("68", "86")),
    (r"Let $X \sim Bern(1/2)$. ", "H(X) = 1", ("1", "2")),
    (WAIT + "Put $Y = 2T + 1$. ", r"F_Y(y) = 1 - e^{-\lambda (y - 1)/2}", ("1 - ", "2 - ")),
    (r"Let $X \sim Bin(n, p)$. ", "Var(X) = npq", ("npq", "nq")),
    ("", "Gamma(a + a, b) = Gamma(2a, b)", ("2a", "a")),
]
# Each fails under the laws as they were read, and may be right all the same.
NOT_REFUTED = [
    r"Let $X \sim U(1, 6)$ be the roll of a die. $$ Var(X) = \frac{35}{12} $$",
    r"Let $X \sim Beta(1, 1)$. After three heads, $$ E[X] = 4/5 $$",
    r"Let $X \sim Poi(a)$. Only positive counts are kept, so $$ E[X] = a / (1 - e^{-a}) $$",
    r"Let $y \sim Poi(t)$ and $t \sim Gamma(a, b)$. We count on two days, with total $y$. "
    r"$$ t \mid y \sim Gamma(a + y, b + 2) $$",
    r"Let $X \sim Poi(a)$. The truncated law has $$ P(X = k) = \frac{a^k}{(e^a - 1) k!} $$",
    r"Let $X \sim Poi(2)$ be the calls in an hour. In three hours, $$ P(X = 0) = e^{-6} $$",
    r"Let $X \sim Bin(20, 0.1)$. Therefore $$ P(X = 0) \approx 0.135 $$",
    r"Let $X \sim U(0, 1)$. Set $$ X = 2X $$ So $$ E[X] = 1 $$",
    r"Let $X \sim U(0, 100/3)$. So $$ E[X] = 17 $$",
    r"Let $X_1, \dots, X_n$ be iid $Bern(p)$. Then $$ \bar X \sim N(p, p(1 - p)/n) $$",
    COIN + r"$$ p(\theta | y) = p(y | \theta) p(\theta) $$ up to a constant.",
    COIN + r"$$ p(y | \theta) = \theta^y (1 - \theta)^{n - y} $$",
    r"Let $\lambda \sim Gamma(2, 1)$ and $y | \lambda \sim Poi(\lambda)$. With $y = 3$, "
    r"$$ \lambda | y \sim Gamma(5, 2) $$ Next, $y = 1$, so $$ \lambda | y \sim Gamma(6, 3) $$",
    TWO + r". $$ X + Y \sim Poi(a + 2b) $$",
    BELL + r"Now let $X$ be the number of heads. $$ E[X] = 2\mu $$",
    BELL + "\n\n# Next\n\n" + r"$$ E[X] = 2\mu $$",
    BELL + r"$$ E[X] = 2\mu $$ where $X \sim N(2\mu, 1)$.",
    BELL + r"In the standard case, $$ E[X^2] = 1 + \mu^2 $$",
    BELL + r"The peak is halved where $$ f_X(w) = \frac{1}{2 \sqrt{2\pi} \sigma} $$",
    BELL + r"For large $\mu$, approximately $$ X^2 \sim N(\mu^2, 4\mu^2\sigma^2) $$",
    BELL + r"$$ E[XY] = 0 $$",
    BELL + r"Under the alternative, $X \sim N(\mu + 1, \sigma^2)$. The null has $$ E[X] = \mu $$",
    r"Let $X \sim LogN(\mu, \sigma^2)$. A normal law has $$ E[X] = \mu $$",
    COIN
    + r"Three of ten tosses were heads, so $$ p(\theta|y) \propto \theta^{a+2} (1-\theta)^{b+6} $$",
    COIN + r"$$ E[y] = n\theta $$",
    COIN + r"$$ \theta | y \sim Beta(a + y, b + n - y) $$ Now $$ E[\theta] > a/(a + b) $$",
    r"Let $x \sim Bin(n, \theta)$, with a flat prior. The marginal is $$ p(x) = \frac{1}{n + 1} $$",
    r"Let $X_i \overset{iid}{\sim} Poi(a)$. For different members, $$ Cov(X_i, X_j) = 0 \cdot a $$",
    r"Let $Z \sim N(0, 1)$. From the table, $$ P(Z \le 4/3) = 0.9082 $$",
]
# Each would hold under a law that the page does not give.
NOT_PASSED = [
    # It has three values, and the first five moments of that law.
    r"Let $X \sim Bern(1/2 + \sqrt{3}/6)$ and $Y \sim Bern(1/2 - \sqrt{3}/6)$ be independent. "
    r"Then $$ \sqrt{3}(X + Y - 1) \sim N(0, 1) $$",
    r"Let $e \sim N(0, 1)$, and let $x$ be random. $$ E[x^2 e^2] = x^2 $$",
    TWO + r". $$ X + Y \sim Poi(a + b) $$",
    TWO + r", which are not independent. $$ E[XY] = ab $$",
    r"Let $X \sim Poi(2)$. Now let $X \sim Poi(3)$. $$ E[X^2] = 6 $$",
    r"Let $X \sim Cauchy(0, 1)$. $$ E[X] = 0 $$",
    r"Let $X \sim U(0, 1)$. $$ E[X^2] = 1/2 $$",
    r"Let $X \sim Poi(t)$. $$ \int_0^1 E[X] \, dt = 1/2 $$",
    r"Let $\theta \sim Beta(a, b)$. $$ E[\theta \mid x] = a/(a + b) $$",
    r"The posterior is $\theta \mid x \sim Beta(a, b)$. $$ E[\theta \mid z] = a/(a + b) $$",
    r"Let $X \overset{a}{\sim} N(\mu, \sigma^2)$. $$ E[X^3] = \mu^3 + 3\mu\sigma^2 $$",
]


@pytest.fixture
def last(tmp_path, judged):
    def verdict(text):
        (tmp_path / "page.md").write_text(text, encoding="utf-8")
        source = read(tmp_path / "page.md")
        assert not source.problems
        return judged(source)[-1]

    return verdict


@pytest.mark.parametrize(("model", "claim", "slip"), CLAIMS)
def test_a_claim_passes_and_its_slip_is_refuted(last, model, claim, slip):
    assert last(f"{model}Then $$ {claim} $$") == "holds"
    assert last(f"{model}Then $$ {claim.replace(*slip, 1)} $$") == "refuted"


@pytest.mark.parametrize("page", NOT_REFUTED)
def test_what_the_page_may_mean_otherwise_is_not_refuted(last, page):
    assert last(page) in ("open", "assumed")


@pytest.mark.parametrize("page", NOT_PASSED)
def test_no_law_is_made_up(last, page):
    assert last(page) != "holds"


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("The only parameter gives", "refuted"),
        ("By equation (3),", "refuted"),
        ("Doubled,", "open"),
    ],
)
def test_words_excuse_a_slip_only_if_they_can_account_for_it(last, words, verdict):
    assert last(rf"Let $X \sim Poi(a)$. {words} $$ E[X] = 2a $$") == verdict


def test_a_wrong_posterior_is_refuted_once(tmp_path, judged):
    page = COIN + r"Then $$ \theta | y \sim Beta(a + y, b + n) $$ So $$ E[\theta | y] = "
    (tmp_path / "page.md").write_text(page + r"\frac{a + y}{a + y + b + n} $$", encoding="utf-8")
    assert judged(read(tmp_path / "page.md")) == ["refuted", "holds"]


COUNTED = r"Let $x_1, \dots, x_n$ be iid $Poi(\lambda)$. "
TOTAL = r"\sum_{i=1}^n x_i"
KERNEL = rf"\lambda^{{{TOTAL}}} e^{{-n\lambda}}"


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        (rf"The likelihood is $$ L(\lambda) = {KERNEL} / \prod_{{i=1}}^n x_i! $$", "holds"),
        (rf"The likelihood is $$ L(\lambda) = {KERNEL} $$", "holds"),
        (rf"The likelihood is $$ L(\lambda) = 2 {KERNEL} $$", "open"),
        (rf"The likelihood is $$ L(\lambda) = {KERNEL} \lambda $$", "refuted"),
        (rf"The log-likelihood is $$ \ell(\lambda) = \ln(\lambda) {TOTAL} - n\lambda $$", "holds"),
        (rf"The log-likelihood is $$ \ell(\lambda) = \ln(\lambda) {TOTAL} - \lambda $$", "refuted"),
        (rf"The negative log-likelihood is $$ \ell(\lambda) = n\lambda - {TOTAL} $$", "assumed"),
    ],
)
def test_a_likelihood_is_the_density_of_the_sample(last, words, verdict):
    assert last(COUNTED + words) == verdict


@pytest.mark.parametrize(("law", "verdict"), [("b + n - y", "holds"), ("b + n + y", "refuted")])
def test_a_posterior_that_is_only_named_is_a_claim(last, law, verdict):
    assert last(COIN + f"The posterior is $Beta(a + y, {law})$.") == verdict


PAGES = Path(__file__).parent / "pages" / "laws"
EXAMPLE = Path(__file__).parents[2] / "examples" / "gamma-poisson.md"


@pytest.mark.parametrize(
    ("name", "right", "wrong", "left_open"),
    [
        ("thinning.md", r"N) = \lambda p.", r"N) = \lambda p^2.", 0),
        ("precision.tex", r"\tau^{N/2}", r"\tau^{N}", 0),
        ("bulbs.Rmd", "0.659", "0.377", 0),
        ("maximum.tex", "{3n}", "{6n}", 1),  # the maximum of a sample is not read
        ("shrinkage.qmd", r"(1 - B_j) \sigma_j^2", r"B_j \sigma_j^2", 0),
    ],
)
def test_whole_pages(tmp_path, judged, name, right, wrong, left_open):
    """The pages are model-written and model-labelled."""
    verdicts = judged(read(PAGES / name))
    assert (verdicts.count("refuted"), verdicts.count("open")) == (0, left_open)
    text = (PAGES / name).read_text(encoding="utf-8")
    (tmp_path / name).write_text(text.replace(right, wrong), encoding="utf-8")
    assert "refuted" in judged(read(tmp_path / name))


# A slip in each claim of the example, in order.
EXAMPLE_SLIPS = [
    (r"(e_i \lambda)^{y_i}", r"\lambda^{y_i}"),
    (r"= \lambda^S \exp(-T \lambda) \prod", r"= \lambda^S \exp(T \lambda) \prod"),
    (r"&\propto p(y \mid \lambda) \, p(\lambda)", r"&\propto p(y \mid \lambda) / p(\lambda)"),
    (r"\lambda^{a - 1}", r"\lambda^{a}"),
    (r"\lambda^{a + S - 1}", r"\lambda^{a + S}"),
    (r"{Gamma}(a + S, b + T)", r"{Gamma}(a + S, b + n)"),
    (r"y] = \frac{a + S}{b + T}", r"y] = \frac{a + S - 1}{b + T}"),
    (r"\frac{T}{b + T}", r"\frac{b}{b + T}"),
    (r"{(b + T)^2}", r"{b + T}"),
    (r"\, p(\lambda) \, d", r"\, p(\lambda)^2 \, d"),
    (r"b^a \, ", ""),
    (r"\frac{t}{b + T + t}", r"\frac{t}{b + T}"),
    (r"y] = t \, ", r"y] = t^2 \, "),
    (r"1 + \frac{t}", r"1 - \frac{t}"),
    ("P(w = 0) = 1", "P(w = 0) = e^{-a/b}"),
    (r"0 \sim \mathrm{Gamma}(a, b)", r"0 \sim \mathrm{Gamma}(a, b + 1)"),
    (r"0] = \frac{a}{b}", r"0] = \frac{b}{a}"),
]


def claims_of(source):
    """Each step that is checked, as a source of its own."""
    steps = [(claim, step) for claim in source.claims for step in claim.steps]
    alone = [replace(claim, steps=(step,)) for claim, step in steps if not step.unchecked_because]
    return [replace(source, claims=(claim,)) for claim in alone]


def test_the_example_passes_with_no_directives(judged):
    source = read(EXAMPLE)
    assert "gpverify" not in EXAMPLE.read_text(encoding="utf-8")
    assert [v for v in judged(source) if v != "assumed"] == ["holds"] * len(EXAMPLE_SLIPS)


@pytest.mark.parametrize("number", range(len(EXAMPLE_SLIPS)))
def test_a_slip_in_any_claim_of_the_example_is_refuted(tmp_path, judged, number):
    (right, wrong), text = EXAMPLE_SLIPS[number], EXAMPLE.read_text(encoding="utf-8")
    assert text.count(right) == 1
    (tmp_path / "page.md").write_text(text.replace(right, wrong), encoding="utf-8")
    assert judged(claims_of(read(tmp_path / "page.md"))[number]) == ["refuted"]


def test_an_entropy_may_take_the_base_of_the_logarithm_beside_it(tmp_path, judged):
    path = tmp_path / "page.md"
    text = r"Let $X \sim U(a, b)$. Then $$ \mathrm{h}(X) = -\int p(x) \log_b p(x) \, dx $$"
    path.write_text(text, encoding="utf-8")
    assert "refuted" not in judged(read(path))
