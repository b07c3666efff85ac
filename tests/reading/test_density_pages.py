"""Densities, probabilities and unknown functions on pages with no directives."""

from functools import partial
from pathlib import Path

import pytest
from judging import judgements, last_step

PAGES = sorted((Path(__file__).parents[1] / "data" / "abstract").iterdir())
TEST = r"We have $P(D) = 0.01$, $P(+ \mid D) = 0.95$ and $P(+ \mid D^c) = 0.05$. "
BOUND = r"Define the ELBO $$ L(q) = E_q[\log p(x, z)] - E_q[\log q(z)] $$ Then "
PREDICTIVE = r"$$ p(\tilde y | y) = \int p(\tilde y | \theta) p(\theta | y) d\theta $$"

PASSES = [
    r"$$ p(\theta | y) \propto p(y | \theta) p(\theta) $$",
    r"$$ \log p(\theta | y) = \log p(y | \theta) + \log p(\theta) + \text{const} $$",
    r"$$ \pi(\theta | x) = \frac{f(x | \theta) \pi(\theta)}{\int f(x | u) \pi(u) du} $$",
    r"$$ P(A) = \sum_{i=1}^n P(A | B_i) P(B_i) $$",
    r"$\tilde y$ and $y$ are conditionally independent given $\theta$. " + PREDICTIVE,
    r"The observations are iid. " + PREDICTIVE,
    r"Since $x \perp y \mid z$, we get $$ p(x | y, z) = p(x | z) $$",
    r"For the Markov chain $X \to Y \to Z$, $$ I(X; Z) \le I(X; Y) $$",
    r"The data are iid. Hence $$ \log p(y | \theta) = \sum_{i=1}^n \log p(y_i | \theta) $$",
    BOUND + r"$$ \log p(x) = L(q) + KL(q(z) || p(z | x)) $$",
    r"The score of a density: $$ \int \frac{\partial}{\partial \theta} f(x; \theta) dx = 0 $$",
    TEST + r"Therefore $$ P(D \mid +) \approx 0.161 $$",
    r"$$ P(a < X \le b) = F_X(b) - F_X(a) $$",
    r"$$ MSE(\hat\theta) = Var(\hat\theta) + Bias(\hat\theta)^2 $$",
    r"Given $Z$, $N$ has mean $Z$ and variance $Z$. $$ Var(N) = E[Z] + Var(Z) $$",
    r"$$ \frac{d}{dx} f(g(x)) = f'(g(x)) g'(x) $$",
    r"For survival, $S(t) = 1 - F(t)$. $$ \frac{f(t)}{S(t)} = -\frac{d}{dt} \log S(t) $$",
]
REFUTED = [
    r"$$ p(\theta | y) = \frac{p(y | \theta) p(y)}{p(\theta)} $$",
    BOUND + r"$$ \log p(x) = L(q) - KL(q(z) || p(z | x)) $$",
    r"$$ I(X; Y) = H(X) + H(X | Y) $$",
    r"$$ P(A \cup B) = P(A) + P(B) + P(A \cap B) $$",
    r"$$ P(Z \ge 5) = 1 + P(Z < 5) $$",
    TEST
    + r"Therefore $$ P(D \mid +) = \frac{0.95 \times 0.01}{0.95 \times 0.01 + 0.05 \times 0.01} $$",
    r"$$ Var(X - Y) = Var(X) + Var(Y) + 2 Cov(X, Y) $$",
    r"$$ \frac{d}{dx} \frac{f(x)}{g(x)} = \frac{f'(x) g(x) + f(x) g'(x)}{g(x)^2} $$",
]
HOLDS_IF = [
    (PREDICTIVE, " ⊥ y | θ"),
    ("The chain rule gives $$ p(x, y, z) = p(x) p(y | x) p(z | y) $$", "z ⊥ x | y"),
    (r"$$ p(\theta | y) \propto p(y | \theta) $$", "θ is uniform"),
    (r"$$ p(\theta | y) = p(y | \theta) p(\theta) $$", "a constant is dropped"),
    (r"$$ P(A \cup B) = P(A) + P(B) $$", "A and B are disjoint"),
    (r"$$ P(Z \ge 5) = 1 - P(Z \le 5) $$", "no single value"),
]
# Each is right on some page, and wrong on another.
OPEN = [
    r"Let q be the posterior. $$ \log p(x) = E_{q(z)}[\log p(x, z) - \log q(z)] $$",
    r"The channel is noiseless: $$ H(X) - H(X | Y) = H(X) $$",
    r"An event with $$ p(E) = p(E)^2 $$ has a special probability.",
    r"Exactly one of them occurs, $$ P(A \cup B) - P(A) = 1 - P(A) $$",
    r"We have $P(A) = 0.3$. For a second die, $$ P(A^c) = 5/6 $$",
    r"With compact support, $$ \int_a^b f(x) g'(x) dx = -\int_a^b f'(x) g(x) dx $$",
    r"$$ \lim_{h \to 0} 2 G(x - h) = 2 G(x) $$",
    r"A density. $$ \int_0^\infty p(\theta | y) d\theta = \int_0^1 p(\theta | y) d\theta $$",
    r"A density. $$ \sum_{i=1}^n p(x_i) = 1 $$",
    r"A density. $$ \sum_{k=0}^n k P(X = k) = E[X] $$",
    r"A density. $$ KL(p_\theta(x) \| p(x)) = 0 $$",
    r"A density. $$ E_q[x] = E[x] $$",
    r"The data are iid. $$ p(\tilde y | y, \theta) = p(\tilde y | y) p(y) / p(y) $$",
    r"They are not independent. $$ \log p(y_{1:n} | \theta) = \sum_{i=1}^n \log p(y_i | \theta) $$",
    r"The polynomial has $$ \int p(x) dx = 1 $$",
]


@pytest.fixture
def last(tmp_path):
    return partial(last_step, tmp_path)


@pytest.mark.parametrize("text", PASSES)
def test_a_step_follows_from_the_page(last, text):
    assert last(text).judgement.verdict in ("proved", "tested")


@pytest.mark.parametrize("text", REFUTED)
def test_a_wrong_rule_is_refuted(last, text):
    assert last(text).judgement.verdict == "refuted"


@pytest.mark.parametrize(("text", "condition"), HOLDS_IF)
def test_a_usual_condition_is_named(last, text, condition):
    judgement = last(text).judgement
    assert judgement.verdict == "open"
    assert "holds if" in judgement.reason
    assert condition in judgement.reason


@pytest.mark.parametrize("text", OPEN)
def test_a_step_stays_open_when_the_page_may_say_more(last, text):
    assert last(text).judgement.verdict == "open"


def test_a_factorisation_is_the_model_and_a_premise(last):
    model = "Assume the model $$ p(x, y, z) = p(z) p(x | z) p(y | z) $$"
    assert last(model).judgement.verdict == "assumed"
    judged = last(model + " Then $$ p(x | y, z) = p(x | z) $$")
    assert judged.judgement.verdict == "proved"
    assert "p(x, y, z)" in judged.reading.premises[0].text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_correct_page_passes_and_its_slip_is_refuted(page):
    failing = {step.judgement.verdict for step in judgements(page)}
    assert failing - {"proved", "tested", "assumed"} == (
        {"refuted"} if ".bad." in page.name else set()
    )
