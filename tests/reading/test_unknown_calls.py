"""Calls, events and constants of which a page says little, in steps that need no more."""

import pytest
from judging import last_step

COIN = r"$$ p(y | a) = a^y (1-a)^{1-y} $$ So $$ \prod_{j=1}^m p(y_j | a) = \prod_{j=1}^m "
SQUARE = r"$$ (\sum_{k=1}^m G_{kj}(\mathbf{u}))^2 = \sum_{k=1}^m \sum_{k'=1}^m G_{kj}(\mathbf{u}) "
JENSEN = (
    r"$$ \sum_{i=1}^m \log E_{{q(z_i)}}[p(x_i, z_i) / q(z_i)] {} "
    r"\sum_{i=1}^m E_{{q(z_i)}}[\log p(x_i, z_i) - \log q(z_i)] $$"
).replace("{i=1}", "{{i=1}}")
PRODUCT = r"$$ \frac{d}{dt} [g(t) h(t)] = g(t) \frac{dh}{dt}(t) "
SCALED = r"With a normalising constant $Z$, $$ p(a | y) = \frac{1}{Z} p(y | a) p(a) $$"
COUNTED = r"So $$ p(a | \sum Y_i = 9) = p(\sum Y_i = 9 | a) "
ALARM = r"So $$ P(\text{on fire} | \text{bell$^+$}) = P(\text{on fire and bell$^+$}) / "
KERNEL = r"$$ p(\theta | y) \propto "

PASSES = [
    COIN + r"a^{y_j} (1-a)^{1-y_j} $$",
    SQUARE + r"G_{k'j}(\mathbf{u}) $$",
    JENSEN.format(r"\ge"),
    PRODUCT + r"+ \frac{dg}{dt} h(t) $$",
    r"$$ \frac{d}{dt} F(u(t)) = \frac{dF}{du}(u(t)) \frac{du}{dt} $$",
    SCALED,
    COUNTED + r"p(a) / p(\sum Y_i = 9) $$",
    ALARM + r"P(\text{bell$^+$}) $$",
    r"$$ P(A \cap B) = P(A | B) P(B) $$",
    KERNEL + r"c \theta^a \propto \theta^a $$",
    KERNEL + r"\kappa(a, b) \theta^a \propto \theta^a $$",
    KERNEL + r"\theta^{a-1} (1-\theta)^{b-1} \propto \mathcal{B}(\theta; a, b) $$",
    r"$$ x + h f(x) - h g(x) = x + h (f(x) - g(x)) $$",
    r"$$ \log p(x) \ge E_{q(z)}[\log p(x, z) - \log q(z)] $$ Call the last line $L$. "
    r"Then $$ \log p(x) - L = KL(q(z) \| p(z | x)) $$",
]
REFUTED = [
    COIN + r"a^{y_j} (1-a)^{y_j} $$",
    JENSEN.format(r"\le"),
    PRODUCT + r"- \frac{dg}{dt}(t) h(t) $$",
    COUNTED + r"p(\sum Y_i = 9) / p(a) $$",
    r"$$ \log p(x) \ge E_{q(z)}[\log \frac{q(z)}{p(x, z)}] \quad \text{(Jensen's inequality)} $$",
    r"$$ \sum_{i=1}^m E_{q(z_i)}[\log p(z_i) + \log q(z_i)] "
    r"= -\sum_{i=1}^m KL(q(z_i) \| p(z_i)) $$",
]
SUSPECT = [
    ALARM + r"P(\text{on fire}) $$",
    r"Given $Y = y$, $$ f_{X|Y}(x | y) = \frac{f_{X,Y}(x, y)}{f_X(x)}, \quad 0 < x < y $$",
]
OPEN = [
    SQUARE + r"G_{kj}(\mathbf{u}) $$",
    r"$$ p(y | a) = \binom{m}{y} a^y (1-a)^{m-y} $$ "
    r"So $$ \prod_{j=1}^m p(y_j | a) = \prod_{j=1}^m a^{y_j} (1-a)^{1-y_j} $$",
    r"$$ \frac{d}{dt} F(u(t)) = \frac{dF}{dt} \frac{du}{dt} $$",
    r"$$ a g'S(x) + g' = g'(a S(x) + 1) $$",
    r"$$ q_i^l(x) q_i^l(x) + 1 = q_i^{2l}(x) + 1 $$",
    KERNEL + r"\kappa(a, \theta) \theta^a \propto \theta^a $$",
    r"So $$ p(a | y > a) \propto p(y > a | a) p(a) p(y > a) $$",
    r"The probability is $$ p(x > 5 | x > 3, y) = p(x > 5 | y) / p(x > 3 | y) $$",
    r"So the probability is $$ p(1, 0, 2) = p(0, 1, 2) $$",
    r"So $$ p(x + y) = \int p(x + y | y) p(y) dy $$",
    r"So $$ p(a) p(y | a) = p(y | a) $$",
    r"Let $A$ and $B$ be events. Then $$ P(A \cap B) = P(A) P(B) $$",
]


@pytest.mark.parametrize("page", PASSES)
def test_passes(page, tmp_path):
    assert last_step(tmp_path, page).judgement.verdict in ("proved", "tested")


@pytest.mark.parametrize("page", REFUTED)
def test_refuted(page, tmp_path):
    assert last_step(tmp_path, page).judgement.verdict == "refuted"


@pytest.mark.parametrize("page", [*SUSPECT, *OPEN])
def test_open(page, tmp_path):
    judged = last_step(tmp_path, page).judgement
    assert (judged.verdict, judged.suspect) == ("open", page in SUSPECT)


@pytest.mark.parametrize("name", ["Z", "Z(y)", r"\log Z"])
def test_a_normaliser_with_a_formula_is_not_dropped(name, judged_page):
    judged = judged_page(SCALED + rf" where ${name} = \int p(y | a) da$.")
    assert judged[0].verdict == "open"
