"""Steps as first courses write them. Each comes right and with a slip."""

import pytest

EVENTS = r"Suppose $P(A) = 0.3$, $P(B) = 0.5$ and "
ROWS = "| $x$ | 0 | 1 | 2 |\n|---|---|---|---|\n| $P(X = x)$ | 0.5 | 0.3 | 0.2 |\n\n"
COLUMNS = "| $x$ | $P(X = x)$ |\n|:--|--:|\n| -1 | 1/4 |\n| 3 | 3/4 |\n\n"
# A page, and what is right and wrong at its @.
PAGES = [
    (EVENTS + r"$P(A \cap B) = 0.1$. Then $$ P(A \cup B) = @ $$", "0.7", "0.8"),
    (EVENTS + r"$P(A \cap B) = 0$. Then $$ P(A \cup B) = @ $$", "0.8", "0.65"),
    (EVENTS + r"$P(A \cup B) = 0.7$. Then $$ P(A \cap B) = @ $$", "0.1", "0.15"),
    (EVENTS + r"$P(B \mid A) = 0.2$. Then $$ P(A \mid B) = @ $$", "0.12", "0.2"),
    (
        EVENTS + r"$P(A \cap B) = 0.1$. $$ P(A \mid B) = P(A \cap B)/P(B) = 0.2 $$"
        r" The chance of the first alone is $$ P(A \cap B^c) = @ $$",
        "0.2",
        "0.15",
    ),
    (ROWS + "So $$ Var(X) = @ $$", "0.61", "1.1"),
    (COLUMNS + "So $$ E[X] = @ $$", "2", "5/2"),
    (
        r"Let $s(z) = e^z$, so $$ s'(z) = e^z $$ With $$ L = y s(2z) $$"
        r" we get $$ \frac{\partial L}{\partial z} = @ $$",
        "2y e^{2z}",
        "y e^{2z}",
    ),
    (r"Let $g(z) = z^3$ and $$ f(z) = y g(z) $$ Then $$ f'(z) = @ $$", "3yz^2", "2yz^2"),
    (
        r"Let $s(z) = 1/(1 + e^{-z})$ and $$ L(z) = -y \log s(z) - (1 - y) \log(1 - s(z)) $$"
        r" Then $$ \frac{dL}{dz} = @ $$",
        "s(z) - y",
        "y - s(z)",
    ),
    (r"Let $V$ be uniform on $(0, 3)$. Then $$ E[V^2] = @ $$", "3", "9"),
    (r"Let $V$ be chi-squared with $k$ degrees of freedom. Then $$ Var(V) = @ $$", "2k", "k"),
    (r"We have $n = 36$ and $s = 4.8$. $$ SE = \frac{s}{@} = 0.8 $$", r"\sqrt{n}", "n"),
    (
        r"Take $$ S = \begin{bmatrix} 2 & 1 \\ 1 & 3 \end{bmatrix} $$ So $$ \det(2 \pi S) = @ $$",
        r"20 \pi^2",
        r"10 \pi",
    ),
    (
        r"Dropping what is free of $t$, $$ p(t \mid y) \propto e^{-nt} e^{-bt} = e^{-(b + @)t} $$",
        "n",
        "1",
    ),
]


@pytest.mark.parametrize(("page", "right", "wrong"), PAGES)
def test_the_step_is_proved_and_its_slip_refuted(judged_page, page, right, wrong):
    verdicts = [judged_page(page.replace("@", x))[-1].verdict for x in (right, wrong)]
    assert verdicts == ["proved", "refuted"]


@pytest.mark.parametrize(
    "page",
    [
        r"Suppose $P(A) = 0.3$ and $P(A \cap B) = 0.4$. Then $$ P(B \mid A) = 4/3 $$",
        ROWS.replace("0.2", "0.3") + "So $$ E[X] = 0.9 $$",
        r"$$ P(A) = 1 - 0.2 = 0.8 $$ The chance of two in a row is $$ P(B) = 0.6 $$",
        r"Let $X \sim Poisson(m)$. The information is minus the mean of that: $$ I(m) = 1/m^2 $$",
        EVENTS + r"$P(A \cap B) = 0$. If they are independent, $P(A \cap B) = 0.15$, and"
        r" $$ P(A \cup B) = 0.8 $$",
        r"Subtract: $$ D_{\mathrm{KL}}(q \| p) = (m^2 + s^2)/2 $$",
        r"The chance of one message is $$ P(N = 1) = 6e^{-2} $$",
        r"Let $X$ have density $f(x) = ax^{-a-1}$. The median $m$ is $$ m = 2^{-1/a} $$",
        r"Let $V$ be uniform on $\{0, 3\}$. Then $$ E[V^2] = 3 $$",
        r"Let $g(z) = z^3$ and $$ f(z) = y g(z) $$ Now let $g(z) = z^2$. Then $$ f'(z) = 2yz $$",
        r"Let $g(z) = z^3$ and $$ f(z) = y g(z) $$ Now let $g(z) = z^2$. Then $$ f'(z) = 3yz^2 $$",
    ],
)
def test_a_step_whose_premises_are_in_doubt_is_open(judged_page, page):
    assert judged_page(page)[-1].verdict == "open"


def test_data_may_follow_a_calculation_if_the_words_say_so(judged_page):
    page = r"$$ P(A) = 1 - 0.2 = 0.8 $$ We are also told that $$ P(B) = 0.6 $$"
    assert judged_page(page)[-1].verdict == "assumed"


def test_the_equations_of_a_system_are_no_rows_of_each_other(judged_page):
    page = r"First-step analysis gives $$ a = 1 + a/2 + b/2, $$ $$ b = 1 + a/2 $$ So $$ b = 4 $$"
    assert not any(step.verdict == "refuted" or step.suspect for step in judged_page(page))


@pytest.mark.parametrize(("value", "is_suspect"), [("19", True), ("25.2", False)])
def test_a_number_that_the_data_fix_is_suspect_unless_it_is_near(judged_page, value, is_suspect):
    page = r"Let $X$ and $Y$ be returns with $Var(X) = 4.1$, $Var(Y) = 9$ and $Cov(X, Y) = 0$."
    last = judged_page(rf"{page} Then $$ Var(2X - Y) = {value} $$")[-1]
    assert (last.verdict == "refuted" or last.suspect) == is_suspect


DATA = r"Let $P(A) = 0.4$, $P(B) = 0.5$ and $P(A \cap B) = 0.2$. Then $P(A \cup B) = 0.7$." + "\n\n"
SQUARE = r"Let $f(x) = x^2$ and $h(x) = f(x)^2$. Then $h'(x) = 4x^3$." + "\n\n"
KEY = r"$A = \begin{pmatrix} 1 & 1 \\ 0 & 1 \end{pmatrix}$"
# A page whose words say more than is read, with what is right and wrong at its @.
QUALIFIED = [
    (DATA + r"Let $P(A) = 0.6$, with $B$ independent. Then $$ P(A \cup B) = @ $$", "0.8", "0.9"),
    (DATA + r"Now let $A$ and $B$ be disjoint. Then $$ P(A \cap B^c) = @ $$", "0.4", "0.2"),
    (
        r"Here $P(R) = 0.3$ and $P(L \mid R) = 0.5$. In the south, $P(R^c) = 0.9$."
        r" So $$ P(L \cap R) = @ $$",
        "0.05",
        "0.2",
    ),
    (
        r"Here $P(B) = 0.17$ and $P(A \cap B) = 0.06$. Then $$ P(A \mid B) = @ $$",
        "1/3",
        "0.5",
    ),
    (SQUARE + r"Now take $f(x) = \sin x$. Then $$ h'(x) = @ $$", r"2 \sin x \cos x", "4x^3"),
    (r"Let $f(x, y) = x^2 y$ and $y = 3x$. Then $$ \frac{df}{dx} = @ $$", "9x^2", "2xy"),
    (r"Let $y(t) = e^t$ and $g(t) = y(1 - y)$. Then $$ g'(t) = @ $$", "e^t - 2e^{2t}", "0"),
    (r"With $P = 1000$ and $r = 5$ percent, $$ I = Pr = @ $$", "50", "5000"),
    (r"With $P(D) = 0.5$% and $P(T \mid D) = 0.9$, so $$ P(T \cap D) = @ $$", "0.0045", "0.45"),
    (r"With $s = 4$ cm and $n = 25$, $$ s/\sqrt{n} = @ \text{ mm} $$", "8", "9"),
    (r"$X$ is in thousands." + f"\n\n{ROWS}So $$ E[X] = @ $$", "700", "800"),
    (ROWS + r"Now let $X$ be the score of a die. Then $$ E[X] = @ $$", "3.5", "0.7"),
    (ROWS + "and for the other shop\n\n" + COLUMNS + "So $$ E[X] = @ $$", "0.7", "2"),
    ("The density joins these points.\n\n" + COLUMNS + "So $$ E[X] = @ $$", "1", "2"),
    (
        r"Let $X$ and $Y$ be uniform on $(0, 1)$ and $(0, 2)$, respectively. So $$ E[Y] = @ $$",
        "1",
        "1/2",
    ),
    (r"The sum of $X$ and $Y$ is Poisson with mean 4. So $$ E[Y] = @ $$", "1", "4"),
    (r"Twice $X$ is exponential with mean 2. So $$ E[X] = @ $$", "1", "2"),
    (r"A digit $D$ is uniform on $[0, 9]$. So $$ P(D \le 4) = @ $$", "1/2", "4/9"),
    (
        r"If $X \sim N(0, s^2)$, then $$ E[X^2] = s^2 $$"
        r" For $X \sim N(m, s^2)$ we get $$ E[(2X)^2] = @ $$",
        "4(s^2 + m^2)",
        "4s^2",
    ),
    (
        r"$$ P(W) = 0.9^2 = 0.81, \quad P(V) = 0.19 $$ In parallel, either one will do:"
        r" $$ P(V) = 0.1^2 = 0.01 $$ so $$ 200 P(W) = @ $$",
        "198",
        "162",
    ),
    (rf"Let {KEY}. Working mod 2, $$ \mathrm{{tr}}(A^2) = @ $$", "0", "2"),
]


@pytest.mark.parametrize(("page", "right", "wrong"), QUALIFIED)
def test_words_that_are_not_followed_give_no_wrong_verdict(judged_page, page, right, wrong):
    steps = judged_page(page.replace("@", right))
    assert not any(step.verdict == "refuted" or step.suspect for step in steps)
    assert judged_page(page.replace("@", wrong))[-1].verdict in ("open", "refuted")


def test_a_decimal_under_a_law_is_right_to_its_last_digit(judged_page):
    page = r"Let $X \sim Beta(12, 8)$. Then $$ E[X] = @ $$"
    verdicts = [judged_page(page.replace("@", x))[-1].verdict for x in ("0.6", "0.7", "0.5")]
    assert verdicts == ["proved", "open", "open"]


def test_a_stationary_law_is_not_the_number_pi(judged_page):
    page = r"Let $$ P = \begin{pmatrix} 0.8 & 0.2 \\ 0.6 & 0.4 \end{pmatrix} $$"
    steps = judged_page(page + r" Then $$ \pi P = \pi $$")
    assert not any(step.verdict == "refuted" or step.suspect for step in steps)
