"""How a page relates its events and variables: in words, in symbols, or by taking an extreme."""

import pytest
from judging import last_step

ADDS = "$$ Var(X + Y) = Var(X) + Var(Y) $$"
UNION = r"$$ P(A \cup B) = P(A) + P(B) $$"
CASES = "Let $B_1$, $B_2$, $B_3$ partition the sample space. "
TOTAL = "P(A | B_1) P(B_1) + P(A | B_2) P(B_2)"
SAMPLE = r"Let $X_1, \dots, X_n$ be a random sample from a distribution with mean $\mu$. "
UNIFORM = r"Let $X_1, \dots, X_n$ be iid $U(0, b)$ and $M = \max_i X_i$. "
WAITS = r"Let $T_1, \dots, T_k$ be independent exponential with rate $r$. "
PRIOR = r"Let $y_1, \dots, y_n$ be i.i.d. $N(m, 1)$ given $m$, with prior $m \sim N(0, 1)$. "
NEXT = PRIOR + "We predict that "
MASS = r"Let $$ P\{N = n\} = 2^{-n}, \quad n = 1, 2, \dots $$ So "

# The first filling holds, and the second is refuted.
SLIPS = [
    ("Let $X$ be a random variable whose variance exists. $$ Var(aX) = SLIP Var(X) $$", "a^2", "a"),
    (
        "Take a random variable $X$ of odd shape. For any random variable $X$, "
        "$$ Var(X) = E[X^2] SLIP E[X]^2 $$",
        "-",
        "+",
    ),
    (r"Let $A$ and $B$ be mutually exclusive. $$ P(A \cup B) = P(A) SLIP P(B) $$", "+", "-"),
    ("For independent variables, $$ Var(X - Y) = Var(X) SLIP Var(Y) $$", "+", "-"),
    ("The variance scales: $$ V(aX) = SLIP V(X) $$", "a^2", "a"),
    (r"$$ P(A) = 1 SLIP P(\text{not } A) $$", "-", "+"),
    (SAMPLE + r"$$ E[\bar X_n] = SLIP \mu $$", "", "2"),
    (
        r"Let $X_i$ be iid. $$ Var(2 X_1 + X_2) = SLIP Var(X_1) \quad \text{by independence} $$",
        "5",
        "3",
    ),
    ("Suppose $E[X] = 1$. Suppose $E[X^2] = 3$. Then $$ Var(2X) = SLIP $$", "8", "12"),
    (MASS + "$$ P(N > k) = 2^{SLIP} $$", "-k", "k"),
    (UNIFORM + r"$$ P(M \le t) = (t / b)^{SLIP} $$", "n", "n - 1"),
    (UNIFORM + r"$$ E[M] = \frac{n b}{n SLIP 1} $$", "+", "-"),
    (UNIFORM + r"$$ E[X_{(1)}] = \frac{SLIP b}{n + 1} $$", "", "n"),
    (WAITS + r"$$ E[\min(T_1, \dots, T_k)] = SLIP $$", "1 / (k r)", "k / r"),
    (WAITS + "$$ f_{T_{(1)}}(t) = SLIP r e^{-k r t} $$", "k", ""),
    ("For $X$ exponential with rate $r$ and $r > 0$, $$ E[X^2] = SLIP / r^2 $$", "2", "1"),
    (NEXT + r"$$ y_{n+1} | y_{1:n} \sim N(n \bar y / (n + 1), 1 SLIP 1 / (n + 1)) $$", "+", "-"),
]
HOLD = [
    "Let $P(A) = 1/4$. Now suppose that it is another event. $$ P(A) + P(A^c) = 1 $$",
    r"If $A \cap B = \emptyset$, then " + UNION,
    r"If $A \subset B$, then $$ P(B \setminus A) = P(B) - P(A) $$",
    r"If $X \perp Y$, then " + ADDS,
    r"For disjoint events, $$ P(A \cup B \cup C) = P(A) + P(B) + P(C) $$",
    "By independence, " + ADDS,
    CASES + f"$$ P(A) = {TOTAL} + P(A | B_3) P(B_3) $$",
    r"Consider an iid sample $X_1, \dots, X_n$ with mean 3. $$ E[\bar X] = 3 $$",
    r"Let $X_i$ have mean 0 for $i \le 3$. $$ E[\sum_{i=1}^3 X_i] = 0 $$",
    r"$$ E[\frac{1}{B} \sum_{i=1}^B X_i] = \frac{1}{B} \sum_{i=1}^B E[X_i] $$",
    r"Let $X$ have mean 0 and variance 1. $$ P(|X| \ge \epsilon) \le 1 / \epsilon^2 $$",
    "For example, let $E[X] = 0$. $$ E[X]^2 - 2 E[X]^2 = -E[X]^2 $$",
]
OPEN = [
    r"$$ c^2 (P(X \in (-\infty, a)) + P(X \in (b, \infty))) \ge c^2 (1 - P(X \in (a, b))) $$",
    "Let $A$ and $B$ be disjoint. That is easy. For any two events, " + UNION,
    "Let $A$ and $B$ be disjoint. That is easy. If they overlap, " + UNION,
    "Let $A$ and $B$ be disjoint. That is easy. If $A$ and $B$ are independent, " + UNION,
    "Let $Y$ be twice $X$. By independence, " + ADDS,
    r"Let $X$ have mean $m$. Then $$ E[X^2] = m^2 $$ So $$ Var(X) = 0 $$",
    "Let $A$ and $B$ be disjoint from $C$. " + UNION,
    "Let $A$ and $B$ be almost disjoint. " + UNION,
    "$A$ and $B$ are not mutually exclusive. " + UNION,
    r"If $A \cap B = \emptyset$, all is easy. Now take any two. " + UNION,
    r"We ask whether $X \perp Y$. " + ADDS,
    r"If $X \perp Y \mid Z$, then " + ADDS,
    "$X$ and $Z$ are independent. By independence, " + ADDS,
    "$X$ and $Y$ are independent given $Z$. By independence, " + ADDS,
    "Let $X + Y = 1$. By independence, " + ADDS,
    "For pairwise independent variables, $$ E[XYZ] = E[X] E[Y] E[Z] $$",
    CASES + f"$$ P(A) = {TOTAL} $$",
    r"Let $X_i$ have mean 0 for $i \le 3$. $$ E[\sum_{i=1}^5 X_i] = 0 $$",
    r"Let $X_i$ have zero mean for $i > 1$. $$ E[\sum_{i=1}^5 X_i] = 0 $$",
    r"Let $X_i$ have zero mean for $i \in S$. $$ E[\sum_{i=1}^5 X_i] = 0 $$",
    r"Suppose $E[X_i] = 0$ for $i < 5$. $$ E[\sum_{i=1}^5 X_i] = 0 $$",
    r"Let $X$ have mean 0 for $a = 0$. $$ E[X + a] = a $$",
    "Let $X$ be a random variable of vanishing first moment. $$ Var(X) = E[X^2] + E[X]^2 $$",
    "Let $V$ be a potential. $$ E[V(X + Y)] = E[V(X)] + E[V(Y)] $$",
    PRIOR + r"$$ y_{n+1} | y_{1:n} \sim N(0, 1) $$",
    r"Let $X_1, \dots, X_n \sim U(0, 1)$. $$ P(\max(X_1, \dots, X_n) \le t) = t^n $$",
    UNIFORM + r"Sort them in decreasing order. $$ E[X_{(1)}] = \frac{n b}{n + 1} $$",
    UNIFORM + r"$$ E[M - X_1] = \frac{n b}{n + 1} - \frac{b}{2} $$",
]


def verdict(folder, page):
    found = last_step(folder, page).judgement.verdict
    return "holds" if found in ("proved", "tested") else found


@pytest.mark.parametrize(("page", "right", "wrong"), SLIPS)
def test_a_slip_is_refuted_and_the_right_step_holds(tmp_path, page, right, wrong):
    found = [verdict(tmp_path, page.replace("SLIP", filling)) for filling in (right, wrong)]
    assert found == ["holds", "refuted"]


@pytest.mark.parametrize("page", HOLD)
def test_what_the_page_supposes_is_a_premise(tmp_path, page):
    assert verdict(tmp_path, page) == "holds"


@pytest.mark.parametrize("page", OPEN)
def test_what_it_does_not_quite_say_is_none(tmp_path, page):
    assert verdict(tmp_path, page) == "open"


def test_a_law_takes_its_parameters_from_the_run_of_displays_after_it(judged_page):
    page = PRIOR + (
        r"Then $$ m | y_{1:n} \sim N(c, v) $$ where $$ c = n \bar y / (n + 1), $$ $$ v = SLIP $$"
    )
    found = [judged_page(page.replace("SLIP", v))[0].verdict for v in ("1 / (n + 1)", "1 / n")]
    assert found == ["proved", "refuted"]
