"""Short pages whose words change what a formula means. The labels are model-labelled."""

import pytest

from gpverify.reading.documents import read

RIGHT = [
    r"Here $x$ lies on the unit circle with $y$, so $$ (x+y)^2 = 1 + 2xy $$",
    r"The labels are signs, so $$ (y - f)^2 = (1 - yf)^2 $$",
    (
        r"Under the null hypothesis the means agree, so $$ (x - \mu_1) - (x - \mu_2) = \mu_1 - "
        r"\mu_2 $$"
    ),
    r"At the break-even point, revenue equals cost: $$ 3(q + 2) = 2q + 6 $$",
    r"The two lines cross where $$ 2(x + 1) = 3x + 2 $$",
    r"Find all $x$ with $$ (x+1)^2 = x^2 + 1 $$",
    r"Exercise. For which $a$ and $b$ is $$ (a+b)^2 = a^2 + b^2 $$ true?",
    r"The decision boundary is the set of points satisfying $$ (x - 1)^2 = (x + 1)^2 $$",
    r"To first order in $h$, $$ \frac{1}{1+h} = 1 - h $$",
    (
        r"The mode is where successive terms tie, $$ \frac{\lambda^{k}}{k!} = "
        r"\frac{\lambda^{k+1}}{(k+1)!} $$"
    ),
    r"A median splits the mass evenly: $$ 1 - e^{-\lambda m} = e^{-\lambda m} $$",
    r"Modulo 2 we have $$ (x + 1)^2 = x^2 + 1 $$",
    r"Put $x = r\cos\theta$ and $y = r\sin\theta$. Then $$ dx\,dy = r\,dr\,d\theta $$",
    r"Let $z = xy$. Then $$ dz = y\,dx + x\,dy $$",
    r"The vectors $u$ and $v$ are perpendicular, so $$ \|u+v\|^2 = \|u - v\|^2 $$",
]
PASSING = [
    r"Choose $c$ such that $$ 2c + 1 = 7 $$ Then $$ c = 3 $$",
    r"In each group, $$ n(a+b) = na + nb $$",
    r"$$ \begin{align} b &= 2m + 1 \\ b &= 3b - 4m - 2 \\ b &= 2m + 1 \end{align} $$",
    r"Let $x > 0$. $$ x^2 = 9 \iff x = 3 $$",
    r"We have $$ 2x + 1 = 7 \iff x = 3 $$",
    r"Suppose that $$ x + y = 10 $$ and $$ x - y = 2 $$ Adding, $$ 2x = 12 $$ so $$ x = 6 $$",
    r"The risk is $$ R(c) = c^2 v + (1-c)^2 m^2 $$ The minimum is at $$ c^* = \frac{m^2}{v+m^2} $$",
    r"The data matrix has $N$ rows and $K$ columns. Counting entries, $$ N(K+1) = NK + N $$",
    r"For matrices, $$ (A+B)C = AC + BC $$",
    r"For matrices, $$ (AB)^{-1} = B^{-1}A^{-1} $$",
]
WRONG = [
    r"We solve $$ x^2 = 4x $$ $$ \iff x = 4 $$",
    (
        r"The log-likelihood is $$ \ell(p) = k \ln p + (n-k)\ln(1-p) $$ We set $$ \ell'(p) = "
        r"\frac{k}{p} + \frac{n-k}{1-p} = 0 $$"
    ),
    r"For matrices we expand $$ (A+B)^2 = A^2 + 2AB + B^2 $$",
    r"The transition matrices of the two chains are $P$ and $Q$. Then $$ (P+Q)(P-Q) = P^2 - Q^2 $$",
    r"Let $A, B$ be $n \times n$ and invertible. $$ (AB)^{-1} = A^{-1}B^{-1} $$",
    r"Let $S$ and $T$ be linear operators. Then $$ (S+T)^2 = S^2 + 2ST + T^2 $$",
    (
        r"Write $\Sigma$ for the covariance and $K$ for the Kalman gain matrix. $$ K\Sigma K^{-1} "
        r"= \Sigma $$"
    ),
    (
        r"The precision matrices are $\Lambda_1$ and $\Lambda_2$. $$ (\Lambda_1^{-1} + "
        r"\Lambda_2^{-1})^{-1} = \Lambda_1 \Lambda_2 (\Lambda_1 + \Lambda_2)^{-1} $$"
    ),
    (
        r"Let $x \sim N(\mu, \Sigma)$ in $d$ dimensions, with prior covariance $\Sigma_0$. $$ "
        r"\Sigma \Sigma_0 \Sigma^{-1} = \Sigma_0 $$"
    ),
    r"Let $A_1, \dots, A_k$ be matrices. $$ A_1 A_2 = A_2 A_1 $$",
    r"Both $A$ and $B$ are positive definite. $$ A^{1/2} B A^{1/2} = AB $$",
    r"$X$ and $Y$ are independent once $Z$ is known. $$ E[XY] = E[X]E[Y] $$",
    (
        r"It is tempting to think that $X$ and $Y$ are independent, but they share a cause. We "
        r"have $$ \operatorname{Var}(X+Y) = \operatorname{Var}(X) + \operatorname{Var}(Y) $$"
    ),
    r"The weight $w$ is drawn at random too. $$ E[wX] = w E[X] $$",
    r"Let $x$ be real. $$ x^2 = 9 \iff x = 3 $$",
    r"Suppose that $$ x + y = 10 $$ and $$ x - y = 2 $$ Hence $$ 2x = 8 $$",
    r"The risk is $$ R(c) = c^2 v + (1-c)^2 m^2 $$ It is minimised at $$ c = \frac{v}{v+m^2} $$",
    r"The risk is $$ R(c) = c^2 v + (1-c)^2 m^2 $$ The minimum is at $$ c^* = \frac{v}{v+m^2} $$",
    r"For matrices, $$ (A+B)(A-B)x = A^2x - B^2x $$",
    r"Let $g$ and $h$ be elements of a group. Then $$ (gh)^{-1} = g^{-1}h^{-1} $$",
    r"Let $G$ be a finite group and $g, h \in G$. Then $$ ghg^{-1} = h $$",
    r"In any ring, $$ (a+b)^2 = a^2 + 2ab + b^2 $$",
    r"For quaternions $p$ and $q$, $$ pq - qp = 0 $$",
    r"Let $\sigma, \tau \in S_n$. $$ \sigma\tau = \tau\sigma $$",
    r"Let $A$ and $B$ be sets. $$ (A - B) + B = A $$",
    r"We multiply out, such that $$ (a+b)^2 = a^2 + ab + b^2 $$",
    r"$$ y = 2x $$ such that $$ (a+b)^2 = a^2 + ab + b^2 $$",
    r"For complex $z$, $$ |z|^2 = z^2 $$",
    r"Let $z \in \mathbb{C}$. Then $$ |z|^2 = z^2 $$",
    r"Let $z$ be a complex number. Then $$ \sqrt{z^2} = |z| $$",
    (
        r"Suppose $X$ and $Y$ are independent under the prior. Under the posterior, $$ E[XY] = "
        r"E[X]E[Y] $$"
    ),
    (
        r"Under the null, $X$ and $Y$ are independent. Under the alternative, $$ "
        r"\operatorname{Cov}(X,Y) = 0 $$"
    ),
    (
        r"Suppose $X$ and $Y$ are independent. Now let $Y$ be a function of $X$. $$ E[XY] = "
        r"E[X]E[Y] $$"
    ),
    r"Are $X$ and $Y$ independent? Only then would it help. We have $$ E[XY] = E[X]E[Y] $$",
    r"Few people believe that $X$ and $Y$ are independent. We have $$ E[XY] = E[X]E[Y] $$",
    (
        r"For fixed $\theta$, $X$ and $Y$ are independent. Averaging over the prior, $$ E[XY] = "
        r"E[X]E[Y] $$"
    ),
    "## Matrix algebra\n\n$$ (AB)^{-1} = A^{-1}B^{-1} $$",
    "## Matrices\n\n$$ \\frac{1}{n} S \\Psi S^{-1} = \\frac{1}{n} \\Psi $$",
    "Let $A$ and $B$ be matrices.\n\n## Products\n\n$$ ABA^{-1} = B $$",
]


@pytest.fixture
def verdicts(tmp_path, judged):
    def of(text):
        path = tmp_path / "page.md"
        path.write_text(text, encoding="utf-8")
        return set(judged(read(path)))

    return of


@pytest.mark.parametrize("text", RIGHT)
def test_a_relation_that_the_words_make_true_is_open(verdicts, text):
    assert verdicts(text) == {"open"}


@pytest.mark.parametrize("text", PASSING)
def test_right_working_passes(verdicts, text):
    assert verdicts(text) - {"assumed"} == {"holds"}


def test_a_row_is_not_proved_by_its_own_solution(verdicts):
    text = r"$$ \begin{align} b &= 2m + 1 \\ b &= 3b - 4m \\ b &= 2m \end{align} $$"
    assert "holds" not in verdicts(text)


@pytest.mark.parametrize("text", WRONG)
def test_a_slip_fails_the_page(verdicts, text):
    assert verdicts(text) & {"open", "refuted"}
