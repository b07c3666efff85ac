"""Tables, samples and matrices refute or pass only what they stand for. All are model-labelled."""

import pytest
from judging import verdict

TRUE_BUT_FAILING_IN_A_SMALL_CASE = [
    (r"X \sim N(0,1); Y \sim N(0,1); \operatorname{Cov}(X,Y) = 0", r"\operatorname{Var}(X+Y) = 2"),
    (
        r"X \sim N(0,1); Y \sim N(0,1); \rho \in \mathbb{R}; \operatorname{Cov}(X,Y) = \rho",
        r"\operatorname{Var}(X+Y) = 2 + 2\rho",
    ),
    (
        r"X_1 \sim N(0,1); X_2 \sim N(0,1); X_i \text{ independent}",
        r"\operatorname{Var}(X_1+X_2) = 2",
    ),
    (r"X \sim N(0,1); Y \sim N(0,1); X, Y \text{ uncorrelated}", r"E[XY] = 0"),
    (
        r"X \sim \mathrm{Poisson}(2); Y \sim \mathrm{Poisson}(2); E[XY] = 4",
        r"\operatorname{Var}(X-Y) = 4",
    ),
    (r"x, z \text{ random}", r"\int p(x) p(z) \frac{e^{-z^2/2}}{\sqrt{2\pi} p(z)} \, dz = p(x)"),
    (
        r"x \text{ random}",
        r"-\int p(x) \log p(x) \, dx \le \frac{1}{2}\log(2\pi e \operatorname{Var}(x))",
    ),
    (r"x \text{ random}", r"\int p(x)^2 \, dx \ge \frac{1}{4\sqrt{\operatorname{Var}(x)}}"),
]
FALSE_BEYOND_THE_SMALLEST_CASES = [
    (
        r"m, n \in \mathbb{N}_+; X_i \overset{iid}{\sim} \mathrm{Exp}(1)",
        r"E\left[\left(\sum_{i=1}^m X_i\right)^3\right] + E\left[\sum_{i=1}^n X_i\right] "
        r"= 6m^2 + n",
    ),
    (
        r"n \in \mathbb{N}_+; 0 < p < 1; X_i \overset{iid}{\sim} \mathrm{Bern}(p)",
        r"P\left(\sum_{i=1}^n X_i \le 4\right) = 1",
    ),
    (
        r"x_t \text{ random}; t \in \mathbb{N}_+; t \ge 4",
        r"p(x_t \mid x_{1:t-1}) = p(x_t \mid x_{t-3:t-1})",
    ),
    (r"X \in \mathbb{R}^{n \times 6}", r"\det(X^\top X) = 0"),
    (r"a, b, c, d, z \text{ random}", r"\sum_z (1 - p(z \mid a, b, c, d)) = 1"),
    (
        r"X_i \text{ iid}",
        r"\operatorname{Cov}(X_1, X_1^2 + X_2 + X_3 + X_4 + X_5)^2 "
        r"= \operatorname{Var}(X_1)\operatorname{Var}(X_1^2)",
    ),
    (r"X \text{ random}; a > 0", r"\operatorname{SD}((10-a)X) = (10-a)\operatorname{SD}(X)"),
    (r"X \text{ random}", r"E[((X+3)^2)^{1/2}] = E[X] + 3"),
    (r"X \text{ random}", r"\sqrt{(E[X]+3)^2} = E[X] + 3"),
    (r"x \in \mathbb{R}^n; c \in \mathbb{R}", r"\|(c+4)x\| = (c+4)\|x\|"),
    (r"x, k \in \mathbb{R}^n", r"\cos(2\pi k^\top x) = 1"),
    (r"A \in \mathbb{R}^{n \times n}; A \succ 0", r"\sqrt{(\log\det A)^2} = \log\det A"),
    (r"A \in \mathbb{R}^{n \times n}; A \succ 0", r"((A - I)^2)^{1/2} = A - I"),
    (r"A \in \mathbb{R}^{n \times n}; A \succ 0", r"(2A - I)^{-1}(2A - I) = I"),
    (r"Q \in \mathbb{R}^{4 \times 4}; Q^\top Q = I", r"\det(I - Q) = 0"),
    (r"A \in \mathbb{R}^{n \times n}", r"\operatorname{rank}(A^2) = \operatorname{rank}(A)"),
    (r"A, B \in \mathbb{R}^{n \times n}", r"\operatorname{rank}(AB) = \operatorname{rank}(BA)"),
    (r"A, B \in \mathbb{R}^{n \times n}; A \succ 0; AB = BA", r"B = B^\top"),
    (r"x, z \text{ random}", r"\int x^2 p(x) \, dx = \left(\int x p(x) \, dx\right)^2"),
]
FALSE_WHERE_NO_CASE_SHOWS_IT = [
    (r"\tau \sim \chi^2_1; Y \mid \tau \sim N(0, 1/\tau)", r"E[Y] = 0"),
    (
        r"a, b > 0; \tau \sim \mathrm{Gamma}(a,b); \mu \in \mathbb{R}; "
        r"Y \mid \tau \sim N(\mu, 1/\tau)",
        r"E[Y] = \mu",
    ),
    (
        r"a, b > 0; \lambda \sim \mathrm{Gamma}(a,b); "
        r"y_i \mid \lambda \overset{ind}{\sim} \mathrm{Exp}(\lambda)",
        r"E[y_1 - y_2] = 0",
    ),
    (
        r"a, b > 0; X \sim \mathrm{Gamma}(a,1); Y \sim \mathrm{Gamma}(b,1); X \perp Y",
        r"E\left[\frac{1}{X+Y}\right] = \frac{1}{a+b-1}",
    ),
    (r"X \text{ random}", r"I(X;X) = h(X)"),
    (r"X \text{ random}", r"h(X \mid X) = 0"),
    (r"X, Y \text{ random}", r"h(X, Y \mid Y) = h(X \mid Y)"),
    (
        r"A, B \in \mathbb{R}^{n \times n}",
        r"\operatorname{rank}(AB) = \min(\operatorname{rank}(A), \operatorname{rank}(B))",
    ),
    (r"X \text{ random}", r"\sqrt{(E[X]+3000)^2} = E[X]+3000"),
    (
        r"A, B \in \mathbb{R}^{n \times n}; x, y \in \mathbb{R}^n; A \succ 0; B \succ 0",
        r"(A - 17 I)^{-1}(A-17I) = I",
    ),
]
TRUE = [
    (
        r"a, b > 0; X \sim \mathrm{Gamma}(a,1); Y \sim \mathrm{Gamma}(b,1); X \perp Y",
        r"E[X/(X+Y)] = a/(a+b)",
    ),
    (
        r"n \in \mathbb{N}_+; 0<p<1; X_i \overset{iid}{\sim} \mathrm{Bern}(p)",
        r"P(\sum_{i=1}^n X_i = 0) = (1-p)^n",
    ),
    (
        r"A, B \in \mathbb{R}^{n \times n}; x, y \in \mathbb{R}^n",
        r"\operatorname{rank}(A^\top A) = \operatorname{rank}(A)",
    ),
    (r"x \in \mathbb{R}^n; x \ne 0", r"\nabla_x \|x\| = x/\|x\|"),
    (r"X_i \text{ iid}; n \in \mathbb{N}_+", r"E[\prod_{i=1}^n X_i] = E[X_1]^n"),
]


@pytest.mark.parametrize(("assumed", "formula"), TRUE_BUT_FAILING_IN_A_SMALL_CASE)
def test_a_case_that_breaks_a_hypothesis_refutes_nothing(step_of, assumed, formula):
    assert verdict(step_of(assumed, formula)) != "refuted"


@pytest.mark.parametrize(("assumed", "formula"), FALSE_BEYOND_THE_SMALLEST_CASES)
def test_the_search_goes_past_the_smallest_cases(step_of, assumed, formula):
    assert verdict(step_of(assumed, formula)) == "refuted"


@pytest.mark.parametrize(("assumed", "formula"), FALSE_WHERE_NO_CASE_SHOWS_IT)
def test_agreement_that_cannot_stand_for_all_is_no_pass(step_of, assumed, formula):
    assert verdict(step_of(assumed, formula)) in ("open", "refuted")


@pytest.mark.parametrize(("assumed", "formula"), TRUE)
def test_an_ordinary_step_passes(step_of, assumed, formula):
    assert verdict(step_of(assumed, formula)) in ("proved", "tested")
