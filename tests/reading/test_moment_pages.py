"""Moments and events on pages with no directives, where the words give the model."""

from functools import partial

import pytest
from judging import last_step

PAIR = "Let $X$ and $Y$ be independent random variables. "
SAMPLE = r"Let $X_1, \dots, X_n$ be i.i.d. with mean $\mu$ and variance $\sigma^2$. "
ADDS = "$$ Var(X + Y) = Var(X) + Var(Y) $$"
TOTAL = r"\sum_{i=1}^n X_i"
SCALES = "$$ E[nX] = n E[X] $$"
DECLARED = "<!-- gpverify: assume X, Y \\text{ random} -->\n\n"

PROVED = [
    "Let $N$ be a constant. $$ E[NX] = N E[X] $$",
    "Let $X$ be a random variable and $n$ a number. " + SCALES,
    "With the random slope $b$, $$ E[bX + Y] = E[bX] + E[Y] $$",
    DECLARED + PAIR + ADDS,
    "$$ Var(aX + b) = a^2 Var(X) $$",
    r"$$ E[(X - \mu)^2] = E[X^2] - 2\mu E[X] + \mu^2 $$",
    r"Write $E[X] = \mu$. $$ E[(X - \mu)^2] = E[X^2] - \mu^2 $$",
    r"Let $\mu = E[X]$. $$ E[(X - \mu)^2] = E[X^2] - \mu^2 $$",
    PAIR + ADDS,
    "If $X$ and $Y$ are uncorrelated, then " + ADDS,
    "Suppose $X$ is independent of $Y$. $$ E[XY] = E[X] E[Y] $$",
    SAMPLE + rf"$$ Var({TOTAL}) = n \sigma^2 $$",
    SAMPLE + r"$$ E[\bar X^2] = \mu^2 + \sigma^2 / n $$",
    "$W$ has mean 3 and variance 2. $$ E[(W + 1)^2] = 18 $$",
    r"$$ Var(\theta) = E[Var(\theta | y)] + Var(E[\theta | y]) $$",
    r"$$ P(A \text{ or } B) = P(A) + P(B) - P(A \text{ and } B) $$",
    r"$$ Var(X) = E[X^2] - \mu_X^2 $$",
    "Let $e_t$ be white noise with variance $v$. $$ Cov(e_t + a e_{t-1}, e_{t-1}) = a v $$",
]
MASSES = r"$$ \begin{array}{c|cc} x & 0 & 4 \\ \hline f(x) & 3/4 & 1/4 \end{array} $$ So "
# Each has a slip that no condition and nothing unread accounts for.
SLIPS = [
    (r"If these are events, $$ P(A \cup B) = P(A) + P(B) SLIP P(A \cap B) $$", "-", "+"),
    (r"When the divisor is positive, $$ P(A | B) = P(B | A) P(SLIP) / P(B) $$", "A", "A^c"),
    ("We do not know the law, but $$ Var(Y) = E[Var(Y | X)] SLIP Var(E[Y | X]) $$", "+", "-"),
    (r"$$ E[(X - a)^2] = E[X^2] - SLIP a E[X] + a^2 $$", "2", ""),
    (r"By Cauchy-Schwarz, $$ Cov(X, Y)^2 SLIP Var(X) Var(Y) $$", r"\le", r"\ge"),
    (r"Let $d > 0$. $$ P(X \le -d) \le P(|X| SLIP d) $$", r"\ge", r"\le"),
    (MASSES + "$$ Var(X) = SLIP $$", "3", "4"),
    ("Let $P(X = 1) = 0.5$ and $P(X = 3) = 0.5$. So $$ E[X^2] = SLIP $$", "5", "4"),
]
REFUTED = [
    DECLARED + ADDS,
    DECLARED + PAIR + "$$ Var(X - Y) = Var(X) - Var(Y) $$",
    "$$ Var(aX + b) = a Var(X) $$",
    PAIR + "$$ Var(X - Y) = Var(X) - Var(Y) $$",
    SAMPLE + rf"$$ Var({TOTAL}) = n^2 \sigma^2 $$",
    "$W$ has mean 3 and variance 2. $$ E[(W + 1)^2] = 16 $$",
]
HOLDS_IF = [
    (ADDS, "X and Y are independent"),
    ("If $X$ and $Y$ are independent, all is easy. " + ADDS, "X and Y are independent"),
    (PAIR + "Now let them be dependent. " + ADDS, "X and Y are independent"),
    (PAIR + "\n\n# Next\n\n" + ADDS, "X and Y are independent"),
    ("$X$ and $Y$ are not independent. " + ADDS, "X and Y are independent"),
    ("$X$ and $Y$ are independent given $Z$. " + ADDS, "X and Y are independent"),
    ("$$ Var(X) = E[X^2] $$", "E[X] = 0"),
    ("$$ E[NX] = N E[X] $$", "N is constant"),
    (r"$$ E[\sum_{i=1}^N X_i] = \sum_{i=1}^N E[X_i] $$", "N is constant"),
    (r"$$ E[\hat\theta X] = \hat\theta E[X] $$", "θ̂ is constant"),
    ("$$ E[xy] = x E[y] $$", "x is constant"),
    ("Let $n$ be the random number of claims. " + SCALES, "n is constant"),
    ("We draw $n$ at random. " + SCALES, "n is constant"),
    ("Let $n \\sim Poi(3)$.\n\n# Next\n\n" + SCALES, "n is constant"),
    ("Let $n = X^2$. " + SCALES, "n is constant"),
    (SCALES + " Also $Var(n) = 3$.", "n is constant"),
    ("Here $E[Y | n] > 0$. " + SCALES, "n is constant"),
    ("With the random intercept $b$, $$ Var(aX + b) = a^2 Var(X) $$", "b is constant"),
    (r"Let $X \sim N(1, 1)$. Here $P(t > 1) = 0.5$. $$ E[tX] = t $$", "t is constant"),
    (r"$$ E[(X - \mu)^2] = E[X^2] - \mu^2 $$", "E[X] = μ"),
]
# Each is true for a reason that is not read, or is false: it must be neither passed nor refuted.
OPEN = [
    "Let $P(X = 1) = 0.5$ and $P(X = 3) = 0.25$. So $$ E[X] = 2.25 $$",
    "$X$ and $Y$ are copies. $$ Cov(X, Y) = E[XY] - E[X] E[X] $$",
    r"Equality holds, so $$ E[X^2] \le E[X]^2 $$",
    DECLARED + r"With $m$ the mean, $$ E[X] + m = 2m $$",
    "$X$ is an indicator. $$ E[X^2] = E[X] $$",
    "Let $X \\sim \\mathrm{Poi}(a)$.\n\n# Later\n\n$$ Var(X) = E[X] $$",
    "$X$ and $Y$ have the same distribution. $$ E[X + Y] = 2 E[X] + 0 E[Y] $$",
    r"Let $X$ be a random variable with $X^2 = X$. $$ E[X^3] = E[X] $$",
    "The square of $X$ has mean 1. $$ E[X] = 1 $$",
    "$X$ has mean 2 thousand. $$ E[X + 1] = 2001 $$",
    SAMPLE + r"Here $\mu = \sigma$. $$ E[X_1^2] = 2 \sigma^2 + 0 \mu $$ $$ E[X_1^2] = 2 m^2 $$",
    r"$$ Var(X + \varepsilon) = Var(X) $$",
    r"$$ Var(2\theta) = 2 Var(\theta) + \theta $$",
    "$X$ is Cauchy. $$ E[X - X] = E[X] - E[X] $$",
    r"$$ P(A) = P(A | B_1) P(B_1) + P(A | B_2) P(B_2) $$",
    r"$$ E[X] = np $$",
    "We observe $B = b$. $$ P(A = a, B = b) = P(A = a) $$",
    r"$$ Cov(\lambda X, X + Y) = Cov(X, \lambda X + \lambda Y) $$",
    "$$ Var(X_t - X_s) = 2 Var(X_t) - 2 Cov(X_t, X_s) $$",
    "**Theorem.** It holds that $$ E[X] = 3 $$ **Proof.** $$ E[2X] = 6 $$",
    "Let $X$ be a random variable. From the table, $$ E[X] = 7/2 $$",
    "$X$ has mean 2. From the table, $$ Var(X + 1) = 3 $$",
    "$X$ has variance 2 and $Y$ has variance 3. From the table, $$ Var(X + Y) = 7 $$",
    "From the table, $$ Var(X) = E[(X - 2)^2] $$",
    "From the table, $$ E[X^2] = 2 E[X]^2 $$",
    "$$ E[g(X) Y] = g(X) E[Y] $$",
    "Let us note that $$ E[XY] = E[X] + E[Y] + m $$",
]


@pytest.fixture
def last(tmp_path):
    return partial(last_step, tmp_path)


@pytest.mark.parametrize("text", PROVED)
def test_a_step_follows_from_the_words(last, text):
    assert last(text).judgement.verdict == "proved"


@pytest.mark.parametrize("text", REFUTED)
def test_a_slip_is_refuted_when_nothing_else_is_said(last, text):
    assert last(text).judgement.verdict == "refuted"


@pytest.mark.parametrize(("text", "condition"), HOLDS_IF)
def test_a_usual_condition_that_is_not_in_force_leaves_the_step_open(last, text, condition):
    judgement = last(text).judgement
    assert (judgement.verdict, judgement.reason) == ("open", f"it holds if {condition}")


@pytest.mark.parametrize("text", OPEN)
def test_a_step_stays_open_when_the_page_may_say_more(last, text):
    assert last(text).judgement.verdict == "open"


@pytest.mark.parametrize(("text", "right", "wrong"), SLIPS)
def test_an_excuse_lapses_where_one_edit_makes_a_theorem(last, text, right, wrong):
    assert last(text.replace("SLIP", right)).judgement.verdict == "proved"
    assert last(text.replace("SLIP", wrong)).judgement.verdict == "refuted"


def test_a_row_that_needs_an_independence_of_which_nothing_is_said_is_suspect(last):
    row = "$$ Cov(X, Y) = E[XY] - E[X] E[Y] = E[XY] - E[XY] $$"
    assert last(row).judgement.suspect
    assert not last("The errors were met before. " + row).judgement.suspect


def test_a_pass_names_its_premises_and_its_constants(last):
    reading = last(PAIR + "$$ Var(X + Y + c) = Var(X) + Var(Y) $$").reading
    assert reading.note == "with c constant"
    assert "X ⊥ Y" in [premise.text for premise in reading.premises]
