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
