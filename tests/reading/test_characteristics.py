"""What words name of the law at hand: its mode, its hazard, its Fisher information."""

import pytest
from judging import judgements

EXP = r"Let $X \sim \text{Exp}(a)$. "
GAMMA = r"Let $X \sim \text{Gamma}(a,b)$. "
BINOMIAL = r"Let $Y \sim \text{Bin}(n,p)$. "
SAMPLE = r"Let $X_1,\dots,X_n \sim \text{Poi}(a)$ be independent. "
RAMP = r"Let $X$ have density $f(x) = 2x$ for $0 < x < 1$. "
CDF = r"The cdf is $$ F(x) = 1 - e^{-ax}, \quad x > 0 $$ "
KERNEL = r"$$ p(a \mid y) \propto a^y e^{-2a} $$ "
# Each page passes with the first of the two texts in place of @, and is refuted with the second.
PAIRS = [
    (EXP + r"The median is $$ m = \frac{\ln @}{a} $$", "2", "3"),
    (EXP + r"The quantile function is $$ Q(p) = -\frac{\ln(1-p)}{@a} $$", "", "2"),
    (EXP + r"The survival function is $$ S(t) = e^{-@at} $$", "", "2"),
    (r"Let $X \sim \text{Poi}(a)$. The skewness is $$ \gamma = @/\sqrt{a} $$", "1", "3"),
    (GAMMA + r"The mode of $X$ is $$ \mathrm{mode}(X) = (a @ 1)/b $$", "-", "+"),
    (BINOMIAL + r"The second moment is $$ m = np(1 @ p) + n^2p^2 $$", "-", "+"),
    (BINOMIAL + r"The pgf is $$ G(s) = (1 - p @ ps)^n $$", "+", "-"),
    (BINOMIAL + r"The MLE is $$ \hat p = (y@)/n $$", "", "+1"),
    (BINOMIAL + r"The Jeffreys prior is $$ \pi(p) \propto p^{-@}(1-p)^{-1/2} $$", "1/2", "1"),
    (SAMPLE + r"The Fisher information is $$ I(a) = n/a^@ $$", "1", "2"),
    (SAMPLE + r"The maximum likelihood estimator is $$ \hat a = @ $$", r"\bar X", r"1/\bar X"),
    (
        r"Let $X \sim \text{Bin}(10, 0.6)$. The mean and variance are "
        r"$$ \mu = 6, \quad \sigma^2 = @ $$",
        "2.4",
        "2.8",
    ),
    (RAMP + r"The mean is $$ \mu = 2/3 $$ and the variance is $$ \sigma^2 = 1/@ $$", "18", "12"),
    (RAMP + r"The median is $$ m = 1/\sqrt{@} $$", "2", "3"),
    (
        r"The density is $f(x) = cx$ for $0 < x < 1$. The normalising constant is $$ c = @ $$",
        "2",
        "3",
    ),
    (CDF + r"The quantile function is $$ Q(p) = -\ln(1 @ p)/a $$", "-", "+"),
    (r"The cdf is $$ F(x) = x^2, \quad 0 < x < 1 $$ We compute $$ P(X > 1/2) = @ $$", "3/4", "1/4"),
    (r"The reliability is $$ R(t) = e^{-t^2} $$ The failure rate is $$ h(t) = @t $$", "2", "3"),
    (r"Let $a_1 = 1$ and $$ a_{n+1} = 2a_n + 1 $$ So $$ a_2 = 3, \quad a_3 = @ $$", "7", "14"),
    (KERNEL + r"which is the kernel of a $\text{Gamma}(y + @, 2)$.", "1", "2"),
    (KERNEL + r"So the posterior is gamma with shape $y + @$ and rate $2$.", "1", "2"),
    (
        r"$$ \log p(a \mid y) = y \log a - 2a + \text{const} $$ "
        r"So $$ a \mid y \sim \text{Gamma}(y + 1, @) $$",
        "2",
        "3",
    ),
]
# The last step of each is true, or may be, of something else than the law before it.
OPEN = [
    r"Let $X \sim N(m, s^2)$ and $Y = e^X$. The mean is $$ u = e^{m + s^2/2} $$",
    r"Let $X \sim N(m, s^2)$ and $Y = e^X$. The mode is $$ u = e^{m - s^2} $$",
    r"Let $X \sim \text{Poi}(a)$. The median is $$ m = a $$",
    r"Let $X \sim \text{Poi}(a)$. The mode is $$ m = a - 1 $$",
    r"Let $X_1,\dots,X_{10} \sim \text{Poi}(a)$ be iid. "
    r"The Fisher information is $$ I(a) = 10/a $$",
    r"Let $X_i \sim U(0, b)$. The MLE is $$ \hat b = \max(X_1, X_2) $$",
    r"Let $X_i \sim \text{Bern}(p)$. The MLE is $$ \hat p = \frac{1}{N}\sum_{i=1}^N x_i $$",
    r"Let $X \sim \text{Bern}(p)$. The MLE is $$ \hat p = x/n $$",
    r"Let $X \sim N(\mu,\sigma^2)$. The Jeffreys prior is $$ p(\sigma) \propto \sigma^{-2} $$",
    GAMMA + r"The likelihood's mode is $$ m = a/b $$",
    EXP + r"The inverse cdf is $$ G(u) = -\ln(1-u)/a $$",
    EXP + r"The cdf is $$ F_Y(y) = 1 - e^{-ay/2} $$",
    GAMMA + r"The mode is $$ m = -a/b $$",
    GAMMA + r"Now cut it off at one. The skewness is $$ g = 1/a $$",
    KERNEL + r"So the posterior mode is $$ \hat a = y/3 $$",
    CDF + r"We compute $$ P(X \le -1) = 0 $$",
    r"The density is $$ f(x) = a e^{-ax} $$ The cdf is $$ F(x) = 1 - e^{-2ax} $$",
    r"$$ L(w) = (y - wx)^2 $$ The gradient is $$ g = 2x(y - wx) $$",
    r"Let $x_t = b x_{t-1} + e_t$. Substituting once, $$ x_t = b^2 x_{t-2} + e_{t-1} + e_t $$",
]
DEFINITIONS = [
    r"Let $Z \sim N(0, 1)$. $$ X = m + sZ $$ The mean is $$ m = 5 $$",
    r"The hazard is $$ h(t) = a t $$",
    r"Let $X \sim N(\mu, \sigma^2)$. The skewness is $$ \gamma = \mu_3/\sigma^3 $$",
    GAMMA + r"The sample mean is $$ m = (a + b)/2 $$",
]


@pytest.fixture
def verdicts(tmp_path):
    def of(text):
        path = tmp_path / "page.md"
        path.write_text(text, encoding="utf-8")
        return [judged.judgement.verdict for judged in judgements(path)]

    return of


@pytest.mark.parametrize(("text", "right", "wrong"), PAIRS)
def test_the_right_value_passes_and_the_slip_is_refuted(verdicts, text, right, wrong):
    found = verdicts(text.replace("@", right))
    assert found[-1] in ("proved", "tested")
    assert "refuted" not in found
    assert verdicts(text.replace("@", wrong))[-1] == "refuted"


@pytest.mark.parametrize("text", OPEN)
def test_what_the_law_may_not_fix_is_open(verdicts, text):
    assert verdicts(text)[-1] == "open"


@pytest.mark.parametrize("text", DEFINITIONS)
def test_a_characteristic_may_still_be_defined(verdicts, text):
    assert verdicts(text)[-1] == "assumed"
