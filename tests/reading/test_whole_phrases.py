"""A known word gives a premise only to its own subject, and only if its whole phrase is known."""

import pytest
from judging import last_step

SQUARE = r"Let $A$ and $B$ be $n \times n$ matrices and $x \in \mathbb{R}^n$. "
SYMMETRIC = r" Then $$ (Ax)^\top = x^\top A $$"
FORM = r" Then $$ x^\top A x \ge 0 $$"
SINGULAR = r" Then $$ \det(\Sigma) > 0 $$"
VECTORS = r"Let $x$ and $y$ be random vectors in $\mathbb{R}^n$. "
CENTRED = " Then $$ E[x + y] = E[x] $$"
PAIR = "Let $X$ and $Y$ be random variables. "
PRODUCT = " Then $$ E[XY] = E[X] E[Y] $$"
MEAN = " Then $$ E[X + Y] = E[X] $$"
TWO = r"Let $X \sim N(0,1)$ and $Y \sim N(0,1)$"
THREE = r"Let $X \sim N(0,1)$, $Y \sim N(0,1)$ and $Z \sim N(0,1)$. "
APART = " Then $$ E[XY] = 0 $$"
ONE = r"Let $X \sim N(0,1)$"
SECOND = " Then $$ E[X^2] = 1 $$"
SAMPLE = r"Let $X_1, \dots, X_n$ be iid with mean $\mu$. "
NORMALS = r"Let $X_1, \dots, X_n \overset{iid}{\sim} N(\mu, 1)$. "
LIKELIHOOD = r" $$ p(y_{1:n} \mid \theta) p(\theta) = p(\theta) \prod_{i=1}^n p(y_i \mid \theta) $$"
MARKOV = r" Then $$ p(x_3 \mid x_1, x_2) = p(x_3 \mid x_2) $$"


def assume(*assumptions):
    return "".join(f"<!-- gpverify: assume {x} -->\n" for x in assumptions)


PERPENDICULAR = assume(r"x, y \in \mathbb{R}^n", r"x \perp y")
LISTED = assume(r"n \in \mathbb{N}_+", r"X_1, \dots, X_n \text{ iid}", r"X_0 \text{ random}")

# Each is false, or true for a reason that is not read.
OPEN = [
    SQUARE + "Suppose $A$ is negative semidefinite." + FORM,
    SQUARE + "Suppose $A$ is negative semidefinite." + FORM.replace("ge", "le"),
    SQUARE + "Suppose $A$ is positive definite on a subspace." + FORM,
    SQUARE + "Suppose $A$ is conditionally positive definite." + FORM,
    SQUARE + "Suppose $A$ has zero diagonal. Then $$ \\operatorname{tr}(A + I) = n $$",
    *[
        SQUARE + words + SYMMETRIC
        for words in (
            "Let $A$ be a block diagonal matrix.",
            "Let $A$ be a lower triangular matrix with unit diagonal.",
            "Suppose $A$ is symmetric or triangular.",
            "Take a triangular or symmetric matrix $A$.",
            "Suppose $A$ is almost symmetric.",
            "Suppose $A$ is symmetric up to rounding.",
            "Suppose $A$ is symmetric, except in its first row.",
            "Suppose $A$ is diagonal in some basis.",
            "Suppose $A$ has symmetric blocks.",
            "Suppose $A$ is a symmetric matrix plus a nilpotent one.",
            "The square of $A$ is symmetric.",
            "The square of the matrix $A$ is symmetric.",
            "The product of $B$ and $A$ is symmetric.",
            "Either $B$ or $A$ is symmetric.",
            "We do not assume that $A$ is symmetric.",
            "Here $B$ and $A$ are symmetric and invertible, respectively.",
        )
    ],
    SQUARE + r"The first two columns of $A$ are orthonormal. Then $$ A^\top A x = x $$",
    SQUARE + r"Suppose $A$ is orthogonal to $B$. Then $$ A^\top A x = x $$",
    r"Let $\Sigma$ be a singular $n \times n$ covariance matrix." + SINGULAR,
    r"Let $\Sigma$ be an $n \times n$ covariance matrix. Suppose $\Sigma$ is singular." + SINGULAR,
    VECTORS + "The sum of $x$ and $y$ has mean zero." + CENTRED,
    VECTORS + "Suppose $y$ has zero-mean increments." + CENTRED,
    VECTORS + "Suppose $y$ has mean zero under the null." + CENTRED,
    PAIR + "Suppose $X$ or $Y$ has mean zero." + MEAN,
    PAIR + "The logarithm of the variable $Y$ has mean zero." + MEAN,
    PAIR + "Suppose $Y$ has mean zero, or $X$ does." + MEAN,
    PAIR + "Let $Y$ have mean 0 and variance 1, truncated to be positive." + MEAN,
    PAIR + "Suppose $X$ and $Y$ have independent signs." + PRODUCT,
    PAIR + "Suppose $X$ and $Y$ have independent errors." + PRODUCT,
    PAIR + "Suppose $X$ and $Y$ are independent only if the coin lands heads." + PRODUCT,
    PAIR + "Suppose $X$ and $Y$ are independent with probability one half." + PRODUCT,
    "Take linearly independent random variables $X$ and $Y$." + PRODUCT,
    "Let $X$ and $Y$ be independent under $H_0$. Under $H_1$ we have $$ E[XY] = E[X] E[Y] $$",
    "Under $H_0$, $X$ and $Y$ are independent. Under $H_1$ we have $$ E[XY] = E[X] E[Y] $$",
    assume(r"X, Y \text{ random}") + "Here $X$ and $Y$ are independent in law." + PRODUCT,
    "Let $X_t$ have independent increments. Then $$ Var(X_1 + X_2) = Var(X_1) + Var(X_2) $$",
    "Let $X_t$ have zero-mean increments. Then $$ E[X_1 + X_2] = 0 $$",
    THREE + "Suppose $X$ is independent of $Z$." + APART,
    THREE + "Suppose $X$ and $Y$ are independent of $Z$." + APART,
    THREE + "Suppose $X$ and $Z$ are independent, and $Y$ and $Z$ are independent." + APART,
    THREE + "Suppose $X$ is independent of $Z$. By independence, $$ E[XY] = 0 $$",
    THREE + "Suppose $X$ and $Y$ are independent given $Z$." + APART,
    TWO + ". The signs of $X$ and $Y$ are independent." + APART,
    TWO + ". Suppose $X^2$ and $Y$ are independent." + APART,
    r"Let $X_i \sim N(0,1)$. The errors $e_i$ are iid. Then $$ E[X_1 X_2] = 0 $$",
    "Let $X$ and $Y$ be independent (in the limit)." + PRODUCT,
    TWO + " be linearly independent." + APART,
    TWO + ", where the law of $X$ is independent of time." + APART,
    TWO + " come from independent trials of one subject." + APART,
    r"Let $X, Z \overset{iid}{\sim} N(0,1)$ and let $Y \sim N(0,1)$." + APART,
    r"Let $X_t \sim N(0,t)$ have independent increments. Then $$ Cov(X_1, X_2) = 0 $$",
    r"Let $X_i \sim N(0,1)$. The cost is independent of time. Then $$ E[X_1 X_2] = 0 $$",
    "The prior is independent of the sample size. The likelihood satisfies" + LIKELIHOOD,
    "Let $a$ and $b$ be independent. The likelihood satisfies" + LIKELIHOOD,
    "Let $x_t$ be a non-Markovian process." + MARKOV,
    "Let $x_t$ be a noisy measurement of a Markov chain." + MARKOV,
    *[
        ONE + words + SECOND
        for words in (
            ", truncated to be positive.",
            ", conditioned to exceed 1.",
            " with probability $1/2$, and otherwise let it equal 5.",
            ", cut off at 2.",
            ", winsorized at 2.",
            " before scaling.",
            " plus an outlier.",
            ", which is then rounded.",
            ". We then truncate it at 2.",
            " on weekdays.",
            " (winsorized at 2).",
        )
    ],
    "Let $X$ be normal with mean $0$ and variance $1$, rounded to the nearest integer." + SECOND,
    "Either $Y$ or $X$ is standard normal." + SECOND,
    SAMPLE + r"Then $$ E[\sum_{i=0}^n X_i] = (n + 1) \mu $$",
    SAMPLE + r"Then $$ E[\sum_{i=1}^n X_{i+1}] = n \mu $$",
    SAMPLE + r"Then $$ E[\sum_{i=1}^{2n} X_i] = 2 n \mu $$",
    SAMPLE + r"Then $$ E[X_{n+1} + X_1] = 2 \mu $$",
    r"Let $X_1, \dots, X_n$ be iid with mean 2. Then $$ E[X_0 + X_1] = 5 $$",
    r"Let $X_1, X_3, \dots, X_9$ be iid with mean 2. Then $$ E[X_2 + X_1] = 4 $$",
    NORMALS + r"Then $$ E[X_0 + X_1] = 2 \mu $$",
    NORMALS + r"Then $$ E[X_{n+1} + X_1] = 2 \mu $$",
    r"Let $X_i \sim N(\mu, 1)$ for $i = 1, \dots, n$. Then $$ E[X_0 + X_1] = 2 \mu $$",
    LISTED + "$$ E[X_0 X_1] = E[X_1]^2 $$",
    assume(r"X_1, \dots, X_3 \text{ independent}") + "$$ E[X_1 X_4] = E[X_1] E[X_4] $$",
    assume(r"X_1, \dots, X_3 \overset{iid}{\sim} N(0, 1)") + "$$ E[X_1 X_4] = 0 $$",
]
PASSING = [
    PERPENDICULAR + r"$$ \|x + y\|^2 = \|x\|^2 + \|y\|^2 $$",
    PERPENDICULAR + r"$$ E[x y^\top] = E[x] E[y]^\top $$",
    *[
        SQUARE + words + SYMMETRIC
        for words in (
            "Suppose $A$ is real, symmetric and sparse.",
            "Let $A$ be a symmetric weight matrix with positive entries.",
            "Let $A$ be a diagonal matrix containing the eigenvalues.",
            "Consider a symmetric positive definite matrix $A$.",
            "By assumption $A$ is symmetric.",
            "Here $C$ is the inverse of $B$ and $A$ is symmetric.",
            "Each of $B$ and $A$ is symmetric.",
            "Suppose $A$ is symmetric of size $n \\times n$.",
        )
    ],
    SQUARE + r"Since $A$ is symmetric, transposing gives $$ (Ax)^\top = x^\top A $$",
    SQUARE + "Let $A$ be a singular covariance matrix." + FORM,
    VECTORS + "Suppose $y$ has mean zero." + CENTRED,
    PAIR + "In this model $Y$ has mean zero." + MEAN,
    "Let $X$ and $Y$ be independent Poisson variables." + PRODUCT,
    "Let $X$ be independent of $Z$ and $Y$." + PRODUCT,
    "Under $H_0$, $X$ and $Y$ are independent." + PRODUCT,
    "Since $X$ and $Y$ are independent, a short calculation gives $$ E[XY] = E[X] E[Y] $$",
    TWO + " be independent." + APART,
    TWO + " (independent)." + APART,
    ONE + " be a standard normal variable." + SECOND,
    r"For $X \sim N(0,1)$ the second moment is $$ E[X^2] = 1 $$",
    "Let $X$ and $Y$ be independent (and integrable)." + PRODUCT,
    "When $X$ and $Y$ are independent the variances add: $$ Var(X + Y) = Var(X) + Var(Y) $$",
    TWO + ", independently." + APART,
    TWO + ", which are independent." + APART,
    TWO + ". By independence, $$ E[XY] = 0 $$",
    ONE + r", and let $Y \sim N(0,1)$ be independent of $X$." + APART,
    ONE + r". Let $Y$ be normal with mean 0 and variance 1, independent of $X$." + APART,
    r"Take independent normal variables $X \sim N(0,1)$ and $Y \sim N(0,1)$." + APART,
    r"Let $$ X \sim N(0,1), \quad Y \sim N(0,1) $$ independently." + APART,
    "Let $X$ and $Y$ be independent $N(0,1)$ random variables." + PRODUCT,
    r"With probability $p$ it is spam, so that $X \sim N(0,1)$." + SECOND,
    THREE + "Suppose $X$ and $Z$ are independent of $Y$." + APART,
    THREE + "Let $X$ and $Y$ be independent, and $Z$ be independent of $X$ and $Y$."
    " Then $$ Var(X + Y + Z) = 3 $$",
    r"Let $X_i \sim N(0,1)$ be independent. Then $$ E[X_1 X_2] = 0 $$",
    "The observations are independent given the parameter. So" + LIKELIHOOD,
    r"Let $y_1, \dots, y_n$ be iid given $\theta$. So" + LIKELIHOOD,
    ONE + " be the height of a tree." + SECOND,
    ONE + " and suppose that we observe it." + SECOND,
    SAMPLE + r"Then $$ E[X_{n-1} + X_n] = 2 \mu $$",
    SAMPLE + r"Then $$ E[X_0 + X_1] = E[X_0] + E[X_1] $$",
    r"Let $X_1, X_2, \dots$ be iid with mean $\mu$. Then $$ E[X_{n+1} + X_1] = 2 \mu $$",
    NORMALS + r"For a new observation, $$ E[X_{n+1} + X_1] = 2 \mu $$",
    LISTED + "$$ E[X_0 + X_1] = E[X_0] + E[X_1] $$",
    r"The number of calls $N$ is Poisson with mean $\lambda$. Then $$ Var(2N) = 4 \lambda $$",
    r"A day brings $N \sim Pois(\lambda)$ calls, and so $$ E[N^2] = \lambda + \lambda^2 $$",
    r"Let $X$ and $Y$ be uncorrelated with common variance $v$. Then $$ Var(X - Y) = 2v $$",
    r"Let $u_t$ be white noise: variance $v$, uncorrelated over time."
    " Then $$ Var(u_t - u_{t-1}) = 2v $$",
]


@pytest.mark.parametrize("text", OPEN)
def test_words_that_are_not_understood_neither_pass_nor_refute_a_step(tmp_path, text):
    assert last_step(tmp_path, text).judgement.verdict == "open"


@pytest.mark.parametrize("text", PASSING)
def test_a_whole_phrase_is_a_premise(tmp_path, text):
    assert last_step(tmp_path, text).judgement.verdict in ("proved", "tested")
