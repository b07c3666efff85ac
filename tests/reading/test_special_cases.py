"""What was supposed for one case, or of one variable, does not decide the steps of another."""

import pytest


@pytest.mark.parametrize(
    "earlier",
    [
        "Let $Y \\sim Bernoulli(p)$.\n\n# Squares\n\n",
        "Let $y \\in \\{0, 1\\}$.\n\n# Squares\n\n",
        r"Let $Y \sim Bernoulli(p)$. Now let $Y$ be uniform on an interval. ",
        r"Let $Y \sim Bernoulli(p)$. Now take $Y \sim N(0, 1)$. ",
    ],
)
def test_the_few_values_of_an_earlier_variable_pass_no_step(judged_page, earlier):
    step = r"We have $$ (y+1)^2 = y^@ + 2y + 1 $$"
    verdicts = [judged_page(earlier + step.replace("@", n))[-1].verdict for n in "234"]
    assert verdicts == ["proved", "open", "open"]
    assert (
        judged_page(earlier.split(". ")[0].split("\n")[0] + step.replace("@", "3"))[-1].verdict
        == "proved"
    )


@pytest.mark.parametrize(
    "cases",
    [
        r"It is $x$ if $x \ge 0$, and it is $-x$ if $x < 0$. We have",
        r"If $x \ge 0$, it is $x$. If $x < 0$, it is $-x$. In the first case",
    ],
)
@pytest.mark.parametrize("sign", ["", "-"])
def test_the_last_of_two_cases_is_not_taken_for_granted(judged_page, cases, sign):
    assert judged_page(rf"{cases} $$ \sqrt{{x^2}} = {sign}x $$")[-1].verdict == "open"


# With the first text for @ the step holds in general, and with the second only in the case.
LEFT = [
    (r"Assume $a = b$. $$ (a+b)^2 = 4a^2 $$", r"(a+b)^2 = a^2 + 2a@ + b^2", "b", "a"),
    (r"Suppose $x > 0$. $$ |x| = x $$", r"\sqrt{x^2} = @", "|x|", "x"),
    (r"Suppose $E[X] = 0$. $$ Var(X) = E[X^2] $$", r"Var(X) = E[X^2] @ E[X]^2", "-", "+"),
    (r"Let $X$ have mean zero. $$ Var(X) = E[X^2] $$", r"Var(X) = E[X^2] @ E[X]^2", "-", "+"),
    (r"Let $X \sim N(0,1)$. $$ E[X^2] = 1 $$", r"Var(X) = E[X^2] @ E[X]^2", "-", "+"),
    (r"Suppose $p(x,y) = p(x)p(y)$. $$ p(x|y) = p(x) $$", r"p(x,y) = p(x|y) p(y@)", "", "|x"),
    (
        r"Let $A$ be a symmetric matrix. $$ \nabla_x x^\top A x = 2Ax $$",
        r"\nabla_x x^\top A x = (A + A@) x",
        r"^\top",
        "",
    ),
    (
        r"Suppose the matrices satisfy $AB = BA$. $$ (A+B)^2 = A^2 + 2AB + B^2 $$",
        r"(A-B)^2 = A^2 - AB - @ + B^2",
        "BA",
        "AB",
    ),
]


@pytest.mark.parametrize("words", ["In general,", "Without this assumption,"])
@pytest.mark.parametrize(("case", "step", "general", "special"), LEFT)
def test_the_general_case_owes_nothing_to_the_special_one(
    judged_page, words, case, step, general, special
):
    def verdict(words, text):
        return judged_page(f"{case}\n\n{words} $$ {step.replace('@', text)} $$")[-1].verdict

    assert verdict(words, general) == "proved"
    assert verdict(words, special) in ("open", "refuted")


def test_a_model_outlasts_a_more_general_formula(judged_page):
    page = r"Let $X \sim Bin(n,p)$. $$ P(X=0) = (1-p)^n $$ In general, "
    page += r"$$ P(X=k) = \binom{n}{k} p^k (1-p)^{n@k} $$"
    assert [judged_page(page.replace("@", sign))[-1].verdict for sign in "-+"] == [
        "proved",
        "refuted",
    ]


@pytest.mark.parametrize("opening", ["If $a > b$, then", "Let $a > b$. Then"])
@pytest.mark.parametrize("value", "ab")
def test_the_opposite_case_is_neither_passed_nor_blamed(judged_page, opening, value):
    page = rf"{opening} $$ \max(a,b) = a $$ Otherwise, $$ \max(a,b) = {value} $$"
    last = judged_page(page)[-1]
    assert (last.verdict, last.suspect) == ("open", False)


@pytest.mark.parametrize("case", ["If $x < 0$,", "If $x$ is negative,", "For negative $x$,"])
def test_a_case_overrides_an_earlier_range(judged_page, case):
    page = rf"Let $x > 0$. Then $$ |x| = x $$ {case} $$ \sqrt{{x^2}} = @x $$"
    assert [judged_page(page.replace("@", s))[-1].verdict for s in ("-", "")] == [
        "proved",
        "refuted",
    ]


def test_a_matrix_that_is_introduced_anew_loses_its_properties(judged_page):
    page = "Let $A$ be a symmetric matrix.\n\n# Next\n\n@"
    page += r"$$ \nabla_x x^\top A x = 2A^\top x $$"
    said = ["", "Let $A$ be a square matrix. "]
    assert [judged_page(page.replace("@", s))[-1].verdict for s in said] == ["proved", "refuted"]


TAIL = r"Let $T \sim Exp(2)$, with rate 2. $$ P(T > 1) = e^{-2} $$"
# A first case, the words that turn from it, and a step whose first text is right only in that case.
TURNED = [
    (TAIL, "After the upgrade the rate is halved, and so", "P(T > 1) = e^{-@}", "2", "1"),
    (TAIL, "A better bulb lasts twice as long. Its life has", "P(T > 2) = e^{-@}", "4", "2"),
    (
        r"Let $\sigma = 10$ and $n = 25$.",
        "With four times as many observations, the standard error is",
        r"\sigma/\sqrt{n} = 10/\sqrt{@}",
        "25",
        "100",
    ),
    (r"Start at $w = 5$. $$ 2w = 10 $$", "After one update $w = 4$, and", "3w = @", "15", "12"),
    (
        r"Let $X \sim Bin(10, 0.1)$. Approximately, $X \sim Poisson(1)$.",
        "The exact value is",
        "P(X = 0) = @",
        "e^{-1}",
        "0.9^{10}",
    ),
    (
        r"Let $A$ be a symmetric matrix. $$ x^\top A y = y^\top A x $$",
        "Now suppose that $A$ is not symmetric. Then",
        r"\nabla_x (x^\top A x) = (A + A@) x",
        "",
        r"^\top",
    ),
    (
        r"Suppose $A$ and $B$ are independent. $$ P(A \cap B) = P(A) P(B) $$",
        "Suppose instead that $A$ and $B$ are mutually exclusive. Then",
        r"P(A \cup B) = P(A) + P(B) @",
        "- P(A) P(B)",
        "",
    ),
    (
        r"$\ell(p) = y \log p + (1-y) \log(1-p)$. Case 1: $y = 1$. Then $$ \ell(p) = \log p $$",
        "Case 2: $y = 0$. Then",
        r"\ell'(p) = @",
        "1/p",
        "-1/(1-p)",
    ),
    (r"Let $X \sim Exp(1)$. $$ E[X] = 1 $$", "Among the long lifetimes,", "E[X] = @", "1", "3"),
]


@pytest.mark.parametrize(("case", "words", "step", "old", "new"), TURNED)
def test_the_first_case_decides_nothing_after_a_turn(judged_page, case, words, step, old, new):
    def last(text):
        return judged_page(f"{case}\n\n{words} $$ {step.replace('@', text)} $$")[-1]

    assert last(old).verdict in ("open", "refuted")
    assert last(new).verdict in ("open", "proved", "tested")
    assert not last(new).suspect


@pytest.mark.parametrize("words", ["Hence", "Recall that for the bulb,", "The second factor gives"])
def test_other_words_keep_to_the_case(judged_page, words):
    page = f"{TAIL}\n\n{words} $$ P(T > 2) = e^{{-@}} $$"
    assert [judged_page(page.replace("@", n))[-1].verdict for n in "43"] == ["proved", "refuted"]


def test_a_case_outside_the_support_is_checked_there(judged_page):
    page = r"Let $X \sim Exp(\lambda)$. For $x < 0$, $$ P(X > x) = @ $$"
    verdicts = [judged_page(page.replace("@", x))[-1].verdict for x in ("1", r"e^{-\lambda x}")]
    assert verdicts == ["proved", "refuted"]


def test_a_subset_is_no_arbitrary_event(judged_page):
    step = r"Then $$ P(A \cap B) = P(A) $$"
    assert judged_page(r"Suppose $A \subseteq B$. " + step)[-1].verdict == "proved"
    assert judged_page(r"Here $A \subseteq B$. " + step)[-1].verdict == "open"


@pytest.mark.parametrize(
    "page",
    [
        r"Let $0 < x < 1$. Then $$ x^2 < x $$ Now let $x > 0$. Then $$ x^3 < x $$",
        r"Let $a = 1$. $$ 2a = 2 $$ Then $$ 3a = 3 \text{ for } a = 2 $$",
        r"Let $a = 1$. $$ 2a = 2 $$ Then $$ 3a = 3 \text{ for } a > 2 $$",
        r"Let $a = 1$. $$ 2a = 2 $$ For $a \ge 2$, we have $$ 3a = 3 $$",
        r"Let $X \sim Exp(1)$. $$ E[X] = 1 $$ Then $$ E[X] = 1 \quad \text{if } X \sim Exp(2) $$",
        r"Let $X \sim Exp(1)$. $$ E[X] = 1 $$ Then $$ E[X] = 1 $$ if $X \sim Exp(2)$.",
        r"Let $x, y \in \mathbb{R}$. Then $$ \log (xy) = \log x + \log y $$",
        r"Let $\|\cdot\|$ be any norm, and $x$ a vector. $$ \|x\|^2 = x^\top x $$",
    ],
)
def test_a_step_that_is_stated_more_widely_than_it_holds_is_open(judged_page, page):
    assert judged_page(page)[-1].verdict == "open"


@pytest.mark.parametrize(
    "page",
    [
        r"Let $0 < x < 1$. Then $$ x^2 < x $$ Since $x > 0$, $$ x^3 < x $$",
        r"Let $a = 1$. $$ 2a = 2 $$ For $a > 0$, we have $$ 3a = 3 $$",
        r"For $x \neq 0$, $$ \log x^2 = 2 \log |x| $$",
    ],
)
def test_a_condition_that_agrees_with_the_case_keeps_it(judged_page, page):
    assert judged_page(page)[-1].verdict == "proved"


COIN = r"Let $X \sim Bin(10, 0.5)$. Then $$ Var(X) = 2.5 $$" + "\n\n"


@pytest.mark.parametrize("value", ["2.5", "1.6"])
def test_a_moment_that_is_worked_out_again_needs_new_facts(judged_page, value):
    page = COIN + "My uncle's coin is bent, and lands heads once in five throws. For his, "
    last = judged_page(f"{page} $$ Var(X) = {value} $$")[-1]
    assert (last.verdict, last.suspect) == ("open", False)


def test_a_new_law_decides_a_moment_that_is_worked_out_again(judged_page):
    page = COIN + "My uncle's coin is bent, and lands heads once in five throws. "
    page += r"Let $X \sim Bin(10, 0.2)$. Then $$ Var(X) = @ $$"
    verdicts = [judged_page(page.replace("@", x))[-1].verdict for x in ("1.6", "2.5")]
    assert verdicts[0] == "proved"
    assert verdicts[1] in ("open", "refuted")


def test_the_value_of_an_example_proves_no_rule(judged_page):
    page = r"For example, if $X$ is a sign, then $E[X] = 0$. Expanding the square,"
    page += r" $$ E[(X - E[X])^2] = E[X^2 - 2 E[X] X @ E[X]^2] $$"
    verdicts = [judged_page(page.replace("@", sign))[-1].verdict for sign in "+-"]
    assert verdicts[0] == "proved"
    assert verdicts[1] in ("open", "refuted")
