"""A page may use a customary name for something of its own."""

import pytest
from judging import last_step

RISKS = r"Let $RR = R_1/R_0$ and $R = R_0 + R_1$. Then $$ R = R_0 (RR @ 1) $$"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Let $$ B(p, q) = p (1 - q) $$ Then $$ B(p, 0) = p $$", "proved"),
        (r"Let $$ B(p, q) = p (1 - q) $$ Then $$ B(p, q) + pq = 2p $$", "refuted"),
        (r"Let $$ \psi(u) = e^{-u} / 2 $$ Then $$ \psi(0) = 1/2 $$", "proved"),
        (r"Let $a > 0$. $$ B(a, 1) = 1/a $$", "proved"),
        (r"Let $a, b > 0$. $$ B(a, b) = \Gamma(a) \Gamma(b) / \Gamma(a + b + 1) $$", "refuted"),
        (r"Let $x > 0$. $$ \psi(x) = \psi(x + 1) + 1/x $$", "refuted"),
        (r"Let $$ \phi(t) = t^2 - 1 $$ Then $$ \phi(1) = 1 $$", "refuted"),
        (r"$$ KL(p(x) \| p(x)) = 1 $$", "open"),
        (r"Let $\psi(t) = \log E[e^{tX}]$. Then $$ \psi(0) + 1 = 1 $$", "open"),
        (
            r"Let $\Gamma(h)$ be the autocovariance. It is even: $$ \Gamma(-h) = \Gamma(h) $$",
            "open",
        ),
        (r"Let $\Gamma(h)$ be the gamma function. Then $$ \Gamma(3) = 3 $$", "refuted"),
        (r"Let $\Phi$ be the normal distribution function. Then $$ \Phi(0) = 1 $$", "refuted"),
        (r"Let $e$ be the error rate. Then $$ 1 - (1 - e)^2 \le e $$", "open"),
        (r"Let $\pi$ be the prevalence. Then $$ \frac{\pi}{1 - \pi} > 0 $$", "open"),
        (r"Here $[x]$ is the integer part. So $$ [7/2] + 1 = 4 $$", "open"),
        (r"The data are centred. So $$ \sum_{i=1}^n (x_i - \bar x) = \sum_{i=1}^n x_i $$", "open"),
        (RISKS.replace("@", "+"), "proved"),
        (RISKS.replace("@", "-"), "refuted"),
        (r"$$ 0 \log 0 = 0 $$", "open"),
        (r"By convention, $$ 0/0 = 0 $$", "open"),
        (r"By convention, $$ 0! = 0 $$", "refuted"),
    ],
)
def test_the_meaning_that_a_page_gives_comes_first(tmp_path, text, expected):
    assert last_step(tmp_path, text).judgement.verdict == expected


def test_two_arguments_stay_apart_after_a_sentence_that_made_them_equal(tmp_path):
    text = r"The best fit puts $m = y$. The loss is $$ d(y, m) = (y - m)^2 = y^2 - m^2 $$"
    assert last_step(tmp_path, text).judgement.verdict in ("open", "refuted")


def test_the_probability_of_an_event_is_no_definition_though_its_law_is_not_read(tmp_path):
    text = (
        r"It fails at $T_1 \sim Exp(a)$ or at $T_2 \sim Exp(b)$, whichever comes first."
        r" $$ P(T_1 < T_2) = a / b $$"
    )
    assert last_step(tmp_path, text).judgement.verdict == "open"
