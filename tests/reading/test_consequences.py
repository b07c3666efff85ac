"""What follows from a page's own formulas: related functions, sequences, laws and integrands."""

import pytest
from judging import judgements

BINOMIAL = r"$$ \ell(a) = y \log a + (n-y)\log(1-a) $$ "
PRIOR = r"$$ p(y \mid \lambda) = \lambda e^{-\lambda y}, \quad p(\lambda) = b e^{-b\lambda} $$ "
RAMP = r"Let $X$ have density $f(x) = 2x$ for $0 < x < 1$. Then "
GAMMA = r"Let $X \sim \text{Gamma}(a,b)$. "
NORMAL_EQUATIONS = (
    r"Setting both derivatives to zero gives the normal equations "
    r"$$ \begin{align} \sum_{i=1}^n y_i &= n a + b \sum_{i=1}^n x_i \\ "
    r"\sum_{i=1}^n x_i y_i &= a \sum_{i=1}^n x_i + b \sum_{i=1}^n x_i^2 \end{align} $$ "
)
# Each page passes with the first of the two texts in place of @, and is refuted with the second.
PAIRS = [
    (r"We solve $$ u^2 - 7u + 10 = 0 $$ The roots are $$ u_1 = 2, \quad u_2 = @ $$", "5", "-5"),
    (r"$$ u_{n+1} = a u_n + b $$ Its fixed point is $$ u^* = b/(1 @ a) $$", "-", "+"),
    (r"Let $T \sim Exp(3)$, where 3 is the rate. Then $$ E[T] = @ $$", "1/3", "3"),
    (r"Let $T \sim Exp(3)$, with a mean of 3 days. Then $$ E[T] = @ $$", "3", "1/3"),
    (r"$$ v_t = r_t + g v_{t+1} = r_t + g r_{t+1} + g^@ v_{t+2} $$", "2", "3"),
    (r"$$ I_n = n I_{n-1} $$ So $$ I_n = n (n @ 1) I_{n-2} $$", "-", "+"),
    (r"Solve the system $$ 3u + v = 9 $$ $$ u - v = 3 $$ Adding gives $$ 4u = @ $$", "12", "6"),
    (r"Vans pass at 4 per hour, so $T \sim Exp(4)$. Then $$ E[T] = @ $$", "1/4", "4"),
    (r"A fuse has mean life 50 days, so $T \sim Exp(1/50)$. Then $$ E[T] = @ $$", "50", "1/50"),
    (r"The standard deviation is 2, so $U \sim N(7, 4)$. Then $$ Var(U) = @ $$", "4", "16"),
    (r"The standard deviation is 2, so $U \sim N(7, 2)$. Then $$ Var(U) = @ $$", "4", "2"),
    (r"The toss on which the first head shows is $N \sim Geom(1/2)$. So $$ E[N] = @ $$", "2", "1"),
    (r"$$ u_t = a u_{t-1} + w_t $$ Hence $$ u_t = a^2 u_{t-2} + @ w_{t-1} + w_t $$", "a", "a^2"),
    (
        r"$$ \ln(w/(1 - w)) = a \Rightarrow w (1 + e^a) = e^a \Rightarrow w = e^a/(@ + e^a) $$",
        "1",
        "2",
    ),
    (
        r"$$ \ln L = -n \ln v - s/v $$ $$ \frac{\partial \ln L}{\partial v} = -n/v + s/v^@ $$",
        "2",
        "3",
    ),
    (r"Let $Z_1, \ldots, Z_k$ be independent standard normals. Then $$ E[Z_1^4] = @ $$", "3", "2"),
    (r"$$ e^{2a} = (1 - w)/w \Rightarrow a = @ \ln((1 - w)/w) $$", r"\frac12", ""),
    (r"$$ w e^a = (1 - w) e^{-a} \Rightarrow w = 1/(1 + e^{@2a}) $$", "", "-"),
    (NORMAL_EQUATIONS + r"Solving gives $$ a = \bar y @ b \bar x $$", "-", "+"),
    (r"$$ v(0) = a v(0) + s \Rightarrow v(0) = s/(1 @ a) $$", "-", "+"),
    (r"$$ u_i = i/m $$ So $$ u_{i+1} + u_i = (2i @)/m $$", "+ 1", ""),
    (r"$$ \prod_{i=1}^n 2^{1 - u_i} = 2^{\sum_{i=1}^n 1 @ u_i} $$", "-", "+"),
    (r"$$ 0.4132 = @\% $$", "41", "43"),
    (r"$$ \binom{4}{2} .5^4 = @ $$", "0.375", "0.25"),
    (r"$$ \frac{d}{du} \Phi(u^2) = @ u \varphi(u^2) $$", "2", ""),
    (
        r"$$ h = 2x, \quad m = w h, \quad L = (m - y)^2 $$ "
        r"$$ \frac{\partial L}{\partial h} = 2 (m - y) @ $$",
        "w",
        "h",
    ),
    (r"$$ \begin{align} 2(a+b) &= 2a @ 2b & \text{Expand} \\ &= 2b @ 2a \end{align} $$", "+", "-"),
    (r"$$ \begin{align} & 3! = @ \\ & \vdots \\ & 5! = 120 \end{align} $$", "6", "9"),
    (r"$$ \int x e^{-x} \, dx = -x e^{-x} @ \int e^{-x} \, dx $$", "+", "-"),
    (r"$$ \int a e^{-ax} dx = -@ e^{-ax} + C $$", "", "a"),
    (r"$$ f(x, y) = x^2 y $$ $$ f_{xy} = @ $$", "2x", "2y"),
    (BINOMIAL + r"$$ \ell_a(a) = y/a @ (n-y)/(1-a) $$", "-", "+"),
    (BINOMIAL + r"The observed information is $$ J(a) = y/a^2 + (n-y)/(1-a)^@ $$", "2", "1"),
    (r"$$ F(x) = 1 - e^{-ax}, \quad x > 0 $$ Its density is $$ f(x) = @ e^{-ax} $$", "a", ""),
    (r"The density is $$ f(x) = 3x^2, \quad 0 < x < 1 $$ so the cdf is $$ F(x) = @x^3 $$", "", "3"),
    (r"$$ S(t) = e^{-t^2} $$ The hazard is $$ h(t) = @t $$", "2", ""),
    (r"$$ F(x) = 1 - e^{-ax} $$ Inverting, $$ F^{-1}(u) = @\ln(1-u)/a $$", "-", ""),
    (r"$$ L(a) = a^n e^{-a} $$ $$ \frac{d \log L}{da} = n/a @ 1 $$", "-", "+"),
    (PRIOR + r"$$ p(\lambda \mid y) \propto \lambda^@ e^{-(b+y)\lambda} $$", "1", "2"),
    (r"$$ \text{Var}(X) = E[(X - E[X])^@] $$", "2", "3"),
    (r"Let $X \sim \text{Exp}(a)$. Its density is $$ f_X(x) = @ a e^{-ax} $$", "", "2"),
    (
        "$$ a = 1/(1 + e^{-h}) $$\n\n# Next\n\n" r"$$ p(a|y) \propto a^y a^b \propto a^{y+b@} $$",
        "",
        "-1",
    ),
    (PRIOR + r"$$ p(y) = b/(b+y)^@ $$", "2", "1"),
    (r"$$ a_{n+1} = 2a_n + 1, \quad a_0 = 0 $$ Hence $$ a_n = @ - 1 $$", "2^n", "2^{n+1}"),
    (r"$$ a_{n+1} = 2a_n + 1, \quad a_1 = 1 $$ Hence $$ a_n = @ $$", "2^n - 1", "n^2"),
    (r"$$ x_t = b x_{t-1} + e_t = b^2 x_{t-2} + @ e_{t-1} + e_t $$", "b", "b^2"),
    (r"$$ m_n = \frac1n \sum_{i=1}^n x_i $$ So $$ m_{n+1} = (n m_n + x_{n+1})/(@) $$", "n+1", "n"),
    (RAMP + r"$$ E(X) = @ $$", "2/3", "3/4"),
    (RAMP + r"$$ P(X > 1/2) = @ $$", "0.75", "0.25"),
    (RAMP + r"$$ E[\ln X] = @ $$", "-1/2", "1/2"),
    (r"The mgf is $$ M(t) = (1 - p + p e^t)^n $$ so $$ \text{Var}(X) = np(1 @ p) $$", "-", "+"),
    (GAMMA + r"Its mean is $a/b$ and its variance is $a/b^@$.", "2", "3"),
    (
        r"Let $X \sim \text{Bin}(n,p)$. The standard deviation is $$ \sigma = (np(1-p))^{@} $$",
        "1/2",
        "2",
    ),
    (r"$$ \text{dpois}(y, a) = a^y e^{@a}/y! $$", "-", ""),
    (r"<!-- gpverify: assume x > 0 --> Solve $$ 2x + 1 = 7 \Rightarrow x = @ $$", "3", "4"),
    (r"$$ \text{dnorm}(0, 0, s^2/k) = (2 \pi s^2/k)^{@1/2}, \quad k > 0 $$", "-", ""),
    (
        r"Let $K \sim \text{Poi}(a)$. On the non-negative integers, its mass function is "
        r"$$ P(K = k) = a^k e^{@a}/k! $$",
        "-",
        "",
    ),
    (r"The transition matrix $F$ is not symmetric. $$ (Fx)^T = x^T F@ $$", "^T", ""),
    (r"<!-- gpverify: assume a, b > 0 --> Solving, $$ (a+b)^2 = a^2 + @ab + b^2 $$", "2", "3"),
    (r"$$ SE = s/\sqrt{n} $$ So $$ SE^2 = s^@/n $$", "2", "3"),
    (r"Let $S > 0$ and $E > 0$. $$ (S+E)^2 = S^2 + @SE + E^2 $$", "2", ""),
    (r"$$ E(X - EX)^2 = EX^2 @ (EX)^2 $$", "-", "+"),
    (r"$$ \text{Cov}(X, Y) = E(X - EX)(Y - EY) = EXY @ EXEY $$", "-", "+"),
    (r"$$ E[(\hat a - a)^2] = E[(\hat a - E\hat a)^2] @ (E\hat a - a)^2 $$", "+", "-"),
    (r"$$ E(g(X) + h(X)) = Eg(X) @ Eh(X) $$", "+", "-"),
    (r"Let $X \sim \text{Poisson}(a)$. Then $$ EX^2 = a @ a^2 $$", "+", "-"),
    (r"For independent $X$ and $Y$, $$ E(XY) = @EX\,EY $$", "", "2"),
    (r"$$ \hat a = S/E $$ so $$ E\hat a = @S $$", "", "-"),
    (r"For every real $x \neq 0$, $$ \log x^2 = 2 \log @ $$", "|x|", "x"),
    (r"The labels $y$ are $\pm 1$. Then $$ (y - f)^2 = (1 @ yf)^2 $$", "-", "+"),
    (r"The label is $y \in \{-1, +1\}$. Then $$ (y - f)^2 = (1 @ yf)^2 $$", "-", "+"),
    (r"$$ \frac{10}{50} \times 100 = @\% $$", "20", "25"),
    (r"$$ \E{X + Y} = \E[X] @ \E[Y] $$", "+", "-"),
    (r"$$ \norm{\bx - \by}^2 = \norm{\bx}^2 - @\bx^\T \by + \norm{\by}^2 $$", "2", ""),
    (r"$$ \begin{aligned} \half \eps + \eps &= @\eps/2 \nn \end{aligned} $$", "3", "5"),
    (r"$$ b = E\hat a - a $$ $$ E[(\hat a - a)^2] = \text{Var}(\hat a) @ b^2 $$", "+", "-"),
    (r"$$ P(A \mid B) P(B) = @P(A \,\&\, B) $$", "", "2"),
    (r"$$ P(A \cup B) = P(A) + P(B) @ P(AB) $$", "-", "+"),
    (
        PRIOR.replace("=", r"\propto") + r"$$ p(\lambda \mid y) \propto p(\lambda) "
        r"p(y \mid \lambda) \propto \lambda^@ e^{-(b+y)\lambda} $$",
        "1",
        "2",
    ),
    (r"Dropping constants, $$ p(a|y) \propto 2 a^y a^b \propto a^{y+b@} $$", "", "-1"),
    (r"They add up to $$ 1/a + 1/b = (a @ b)/(ab) $$", "+", "-"),
    (r"$$ Q(m) = (y - m)^2 = m^2 @ 2my + \text{const} $$", "-", "+"),
    (r"$$ z_i = (x_i - m)/s $$ $$ \frac{\partial z_i}{\partial m} = @1/s $$", "-", ""),
    (
        r"We see $x_1, \dots, x_n$. $$ \sum (x_i - \bar x)^2 = \sum x_i^2 - @ \bar x^2 $$",
        "n",
        "(n-1)",
    ),
    (r"With $Z$ standard normal, $$ P(Z > 2.26) = @ $$", "0.0119", "0.119"),
    (r"From the normal table, $$ P(Z > 2.26) = @ $$", "0.0119", "0.119"),
    (r"$$ 96 \times 363 + 96 = 34{,}@ $$", "944", "848"),
    (r"For $0 < r < 1$, $$ (1-r) \sum_{n=N+1}^\infty r^{n-1} = r^{N@} $$", "", "-1"),
    (r"$$ \int_0^t c^{x+s} ds = c^x (c^t @ 1)/\ln c $$", "-", "+"),
    (r"$$ G \doteq (a + b)^2 $$ So $$ G = a^2 + @ab + b^2 $$", "2", "3"),
    (r"Of the incorrectly classified, $$ (1-a)(1+a) = 1 @ a^2 $$", "-", "+"),
    (r"What dropout adds is $$ (1-a)(1+a) = 1 - @a^2 $$", "", "2"),
    (r"$$ (\mathbf{P}_{k|k-1} \mathbf{H})^T = \mathbf{H}^T @\mathbf{P}_{k|k-1}^T $$", "", "2"),
    (
        r"Let $P$ be a matrix. $$ \begin{aligned} v &= r + g P v \\ (I - g P) v &= r \\ "
        r"v &= (I @ g P)^{-1} r \end{aligned} $$",
        "-",
        "+",
    ),
    (
        r"$$ L(w) = \sum_{i=1}^m y^{(i)} w^T x^{(i)} + b $$ "
        r"$$ \nabla_w L(w) = \sum_{i=1}^m @ x^{(i)} $$",
        "y^{(i)}",
        "",
    ),
    (r"It bends at $z = \pm 1$. $$ \frac{d}{dz} z^3 = 3 z^@ $$", "2", "4"),
    (r"$$ EN^2 - (EN)^2 = E(N @ EN)^2 $$", "-", "+"),
    (r"We want $$ 2 e^{-n} = d $$ so we set $$ n = \ln(@/d) $$", "2", "1"),
    (r"For an integer $n \ge 1$, $$ \cos(n\pi) = (-1)^{n@} $$", "", "+1"),
    (r"$$ g(w) = Gw + Hw^2/2 $$ where $H > 0$. It is minimised at $$ w^* = @G/H $$", "-", ""),
    (r"In the same way, $$ (a+b)^2 = a^2 + 2ab + b@ $$", "^2", ""),
    (r"$$ MSE(\hat\theta) = Var(\hat\theta) @ Bias^2(\hat\theta) $$", "+", "-"),
]
# These pass, and are suspect with the second text.
DOUBTED = [
    (r"$$ \prod_{i=1}^n a^{y_i} e^{-a} = a^{\sum_{i=1}^n y_i} e^{-@a} $$", "n", ""),
    (r"Up to a constant, $$ b(y - w)^2 = bw^2 - 2@wy + by^2 $$", "b", ""),
    (r"$$ m = ab, \quad v = ab^2 $$ Dividing, $$ b = v/m, \quad a = m@/v $$", "^2", ""),
    (r"If the groups are balanced, $$ (a+b)^2 - (a-b)^2 + a^2 = 4ab + a@ $$", "^2", "^2 b"),
    (r"$$ \sum_i (x_i - c)^2 = \sum_i (x_i^2 - 2cx_i + @) $$", "c^2", r"\sqrt{c}"),
    (
        r"Let $S$ be a matrix. The data were centred. "
        r"$$ V S S V^T + X = V S@ V^T + X $$",
        "^2",
        "",
    ),
    (r"For any square matrix $A$, $$ \nabla_x x^T A x = (A + A@) x $$", "^T", ""),
    (r"For any joint law, $$ \text{Var}(X+Y) = \text{Var}X + \text{Var}Y @ $$", "+ 2Cov(X,Y)", ""),
    (r"The method of moments has $$ m = a/b, \quad v = a/b^2 $$ so $$ \hat a = m@/v $$", "^2", ""),
    (r"We saw $k = 12$ of $n = 40$. Take $$ p = k/n $$ In our data, $$ p = @ $$", "0.3", "0.35"),
    (
        r"$$ \sum_{x \in A} (a x + b) f(x) = a \sum_{x \in A} x f(x) @ b \sum_{x \in A} f(x) $$",
        "+",
        "-",
    ),
    (r"$$ \sum_{i \in S} (y_i - c) = \sum_{i \in S} y_i @ |S| c $$", "-", "+"),
    (r"$$ \int (x - m) f(x) dx = \int x f(x) dx @ m \int f(x) dx $$", "-", "+"),
]
# The last step of each would pass, or be refuted, under a reading that the page does not bear out.
OPEN = [
    r"$$ e^{jw} - e^{-jw} = 2j \sin w $$",
    r"Let $E$ be a constant. $$ E(n + 1) = En + 1 $$",
    r"$$ \frac{0.2}{50} \times 100 = 40\% $$",
    r"We have $y_i$ and $b_1, \dots, b_p$. $$ \sum (y_i - m) = \sum y_i - pm $$",
    r"The grid is $x_0, x_1, \dots, x_N$. $$ \sum (x_i + c) = \sum x_i + Nc $$",
    r"Let $P_{k|k-1} > 0$. $$ \sum_{k=1}^n P_{k|k-1} = n P_{k|k-1} $$",
    r"Let $P(H) = 1/2$ and $P(T) = 1/2$. $$ P(HHT) = P(HT) $$",
    r"$$ \log p(y) = -y^2/2 + \text{const} $$ So $$ \int_{-\infty}^\infty p(y) dy = 1 $$",
    r"$$ n = v/d $$ We have $v = 10$ and $d = 3$. Rounding up gives $$ n = 4 $$",
    r"$$ \bD(X + Y) = \bD(X) + \bD(Y) $$",
    r"$$ R = \text{Var}(\hat y) $$ The vector $\hat y$ gives $$ R = \sum_i (\hat y_i - c)^2 $$",
    r"It solves $\pi P = \pi$, and is $$ \pi = \begin{pmatrix} a & b \end{pmatrix} $$",
    r"Suppose $$ 2x > 10 \iff x > 4 $$",
    r"Suppose $$ 2x > 10 $$ or equivalently $$ x > 4 $$",
    r"Suppose $$ 2x > 10 $$ This holds if and only if $$ x > 4 $$",
    r"Let $A$ and $B$ be the covariances of multivariate laws. $$ (A+B)^2 = A^2 + 2AB + B^2 $$",
    r"We work after centring. Then $$ \sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n x_i^2 + nc^2 $$",
    r"Write $p$ and $q$ for the chances of success and failure. Then $$ pq^2 + qp^2 = pq $$",
    r"We work in GF(2). Then $$ (a+b)^2 = a^2 + b^2 $$",
    r"$$ \sum_{i \in S} y_i = \sum_{i \in T} y_i $$",
    r"$$ \sum_{i \in S} (y_{i+1} - y_i) = y_{|S|+1} - y_1 $$",
    r"$$ \int f(x) dx + 1 = \int f(x) dx + 2 $$",
    r"$$ x_1 + x_2 - \dots + x_n = \sum_{i=1}^n x_i $$",
    r"$$ a = 3, \quad b = 12 $$ The total is $$ a + b = 16 $$",
    r"$$ a = 9 $$ Its square is $$ a^2 = 82 $$",
    r"$$ p(y_1, \dots, y_n \mid m) \propto e^{m \sum_{i=1}^n y_i - nm^2/2} "
    r"\propto e^{m \sum_{i=1}^n y_i} $$",
    r"$$ \int_c^d \int_a^b f(x,y) dx dy = \int_a^b \int_c^d f(x,y) dy dx $$",
    r"Let $P$ be the transition matrix. $$ P P \mathbf{1} = P \mathbf{1} $$",
    r"$$ 2 \text{ hours} = 120 $$",
    r"$$ 2x + \foo = 7 \Rightarrow 2x = 6 $$",
    r"<!-- gpverify: assume X \text{ random} --> $$ E[X^2] < \infty $$",
    r"Let $A$ and $B$ be two observables. $$ (A+B)^2 = A^2 + 2AB + B^2 $$",
    r"Work in a field of characteristic two. Then $$ (a+b)^2 = a^2 + b^2 $$",
    r"$$ \int_A g(x) dx = \int_B g(x) dx $$",
    r"$$ a_{n+1} = 2a_n + 1 $$ Hence $$ a_n = 2^n - 1 $$",
    r"The pdf is $f(x) = c x^2$ for $0 < x < 2$. So $$ E[X] = 3/2 $$",
    RAMP
    + r"$$ E(X) = 2/3 $$ That is all. Suppose instead that it is uniform. Now $$ E(X^2) = 1/3 $$",
    GAMMA + r"Now take its square. The mean is $$ m = a(a+1)/b^2 $$",
    r"$$ F(x) = 1 - e^{-ax} $$ In the tail this flattens, and the density is $$ f(x) = a $$",
    r"$$ F(x) = 1 - e^{-ax} $$ So the density of the minimum is $$ f(x) = n a e^{-nax} $$",
]


@pytest.mark.parametrize(("text", "right", "wrong"), PAIRS + DOUBTED)
def test_the_right_page_passes_and_the_slip_is_found(judged_page, text, right, wrong):
    verdicts = {found.verdict for found in judged_page(text.replace("@", right))}
    assert verdicts - {"assumed"} in ({"proved"}, {"tested"}, {"proved", "tested"})
    failing = judged_page(text.replace("@", wrong))
    if (text, right, wrong) in DOUBTED:
        assert any(found.suspect for found in failing)
    else:
        assert any(found.verdict == "refuted" for found in failing)


@pytest.mark.parametrize("text", OPEN)
def test_what_the_page_does_not_fix_is_open(judged_page, text):
    assert judged_page(text)[-1].verdict == "open"


def test_a_fault_in_reading_one_formula_leaves_the_others_checked(judged_page, monkeypatch):
    from gpverify.reading.steps import build

    def broken(link):
        return {}[link.left.key] if link.left.key == "a+a" else None

    monkeypatch.setattr(build, "nonstandard", broken)
    first, second = judged_page("$$ a + a = 2c $$ $$ b + b = 3b $$")
    assert (first.cause, second.verdict) == ("internal error", "refuted")


def test_a_root_that_a_row_loses_is_noted(tmp_path):
    path = tmp_path / "page.md"
    path.write_text(r"$$ x^2 = 3x \Rightarrow x = 3 $$", encoding="utf-8")
    row = judgements(path)[-1]
    assert row.judgement.verdict == "proved"
    assert "may lose other" in row.reading.note


@pytest.mark.parametrize(("rate", "is_proved"), [("r > 0", True), ("r < 0", False)])
def test_a_normal_tail_has_its_transform_at_a_positive_rate_only(judged_page, rate, is_proved):
    step = r"$$ \int_{-\infty}^\infty e^{-rx} \operatorname{erfc}(-x) dx = 2 e^{r^2/4}/r $$"
    (found,) = judged_page(f"<!-- gpverify: assume {rate} --> {step}")
    assert (found.verdict in ("proved", "tested")) == is_proved


def test_a_logarithm_defines_its_density(judged_page):
    page = (
        r"$$ \log p(y \mid a) = y \log a + \text{const} $$ "
        r"$$ \frac{d}{da} \log p(y \mid a) = @y/a $$"
    )
    verdicts = [judged_page(page.replace("@", sign))[-1].verdict for sign in ("", "-")]
    assert verdicts == ["proved", "refuted"]


def test_a_witness_respects_the_definitions(judged_page):
    (found,) = judged_page(r"Write $q = 1 - p$. $$ (p + q)(p - q) q = (p^2 + q^2) q $$")
    assert found.verdict == "refuted"
    assert "q" not in found.witness.values


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X, Y, Z$ be uniform. From the normal table, $$ P(Z > 0.25) = 0.75 $$",
        r"We need $$ ns^2 = 1 $$ A ReLU halves the variance, so we set $$ s = \sqrt{2/n} $$",
        r"The method of moments uses $m = a/2$. A shrinkage estimator is $$ \tilde a = 3m/2 $$",
        r"$$ z = x/s $$ Here $x = 12$ and $s = 2$. The critical value is $$ z = 1.96 $$",
        r"For all events in a partition, $$ P(A \cup B) = P(A) + P(B) $$",
    ],
)
def test_what_may_be_right_raises_no_alarm(judged_page, text):
    assert not any(found.verdict == "refuted" or found.suspect for found in judged_page(text))


def test_an_unclosed_expectation_hides_no_other(judged_page):
    page = r"$$ E[((X - 1)^2] = E[(1 - X)^2] $$ Also $$ E[X^2 - 4X] = E[X^2] - 3E[X] $$"
    assert judged_page(page)[-1].verdict == "refuted"


def test_weights_may_have_a_total_of_one(judged_page):
    page = r"$$ \sum_{j=1}^m w_j (x_j @ c) = \sum_{j=1}^m w_j x_j + c $$"
    (right,), (wrong,) = (judged_page(page.replace("@", sign)) for sign in "+-")
    assert (right.verdict, right.suspect) == ("open", False)
    assert right.directives == (r"assume \sum_{j=1}^{m} w_{j} = 1",)
    assert wrong.verdict == "refuted"


@pytest.mark.parametrize(("factor", "is_suspect"), [("b^a", False), ("b^{a-1}", True)])
def test_a_formula_under_the_name_of_a_law_is_its_density(judged_page, factor, is_suspect):
    table = (
        "**Exponential**, rate $b$.\n$$ f(x) = b e^{-bx}, \\quad x > 0 $$\n\n"
        "**Gamma**, shape $a$.\n"
        f"$$ f(x) = {factor} x^{{a-1}} e^{{-bx}} / \\Gamma(a), \\quad x > 0 $$"
    )
    total = judged_page(table)[-1]
    assert (total.verdict, total.suspect) == ("open" if is_suspect else "proved", is_suspect)


@pytest.mark.parametrize("opener", [r"\question Now", r"\exercise{Odds} Now", r"\problem[2] Now"])
def test_a_command_for_an_exercise_starts_a_scope(tmp_path, opener):
    page = tmp_path / "sheet.tex"
    page.write_text(rf"\[ q = 1 - p \] {opener} \[ p q = p (2 - p) \]", encoding="utf-8")
    assert judgements(page)[-1].judgement.verdict == "open"


@pytest.mark.parametrize(
    ("copied", "is_suspect"),
    [
        (r"\sum_{j=1}^m a (x_j + y_j)^2 / b", False),
        (r"\sum_{j=1}^m a (x_j - y_j)^2 / b", True),
        (r"\sum_{j=1}^m a (x_j + y_j)^3 / b", True),
        (r"\sum_{j=2}^m a (x_j + y_j)^2 / b", False),
    ],
)
def test_a_miscopied_stretch_of_an_unread_step_is_suspect(judged_page, copied, is_suspect):
    page = rf"$$ \loss{{u}} c + \sum_{{j=1}}^m a (x_j + y_j)^2 / b = \risk{{w}} + {copied} $$"
    (step,) = judged_page(page)
    assert (step.verdict, step.suspect) == ("open", is_suspect)


@pytest.mark.parametrize(
    "page",
    [r"$$ \bar X_n \to \mu $$", r"$$ (1-q)^m \to e^{-a} $$ $$ m q \to a $$"],
)
def test_a_limit_is_neither_a_definition_nor_a_first_row(judged_page, page):
    assert judged_page(page)[0].verdict == "open"


@pytest.mark.parametrize(("sign", "expected"), [("", "open"), ("-", "refuted")])
def test_a_row_may_rest_on_weights_that_add_up_to_one(judged_page, sign, expected):
    page = (
        r"Let $M = \sum_{j=1}^J m_j$. We require "
        rf"$$ \sum_{{j=1}}^J m_j = c \sum_{{j=1}}^J w_j \Rightarrow c = {sign}M $$"
    )
    assert judged_page(page)[-1].verdict == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (r"Solve $(u + 2)^2 = 4$. So $$ u + 2 = 2 $$ or $$ u + 2 = -2 $$", "proved"),
        (r"$$ u_{n+1} = a u_n + w_n $$ The steady state is $$ u^* = w/(1 - a) $$", "open"),
        (r"We solve $$ u^3 = 3u $$ The derivative has roots $$ u_1 = 1 $$", "assumed"),
        (r"We solve $$ u^2 = 2 $$ The roots are $$ u_1 = 1.4, \quad u_2 = -1.4 $$", "open"),
        (r"Ascent: $$ u_{t+1} = (1 + a) u_t $$ Descent gives $$ u_{t+1} = (1 - a) u_t $$", "open"),
        (
            r"Let $u > c$. Then $$ |u - c| = u - c $$ Below the centre, $$ |u - c| = c - u $$",
            "open",
        ),
        (r"Let $I_n$ be the income. Then $$ a (I_n - c) = a I_n - ac $$", "open"),
        (r"We have $$ np = 6, \quad np(1 - p) = 3 $$ Dividing, $$ p = 0.7 $$", "open"),
        (r"The standard deviation is 4, so $\bar U \sim N(0, 4)$. $$ Var(\bar U) = 4 $$", "proved"),
        (rf"$$ u_t = {' + '.join(['u_{t-1}^2'] * 30)} $$ So $$ u_t = u_{{t-6}} $$", "open"),
        (r"Solve $$ 2u + 3 = 11 $$ or $$ u = 5 $$", "refuted"),
        (r"$$ a_n = 2 a_{n-1} $$ $$ a_n = 3 a_{n-1} + 4 a_{n-2} $$", "open"),
        (r"$$ a_n = a_{n-1} + a_{n-2} $$ So $$ \sum_{k=1}^n a_k = a_{n+2} - 1 $$", "open"),
        (
            r"Let $b_0 = 7$, $b_1 = 2$, $b_n = 2 b_{n-1}$. Then for $n \ge 1$ $$ b_n = 2^n $$",
            "open",
        ),
    ],
)
def test_what_a_row_or_a_member_is_compared_with(judged_page, page, expected):
    verdicts = [step.verdict for step in judged_page(page)]
    assert expected in verdicts
    assert verdicts.count("refuted") == (expected == "refuted")


@pytest.mark.parametrize(
    "page",
    [
        r"$$ E[g(U)] \ge g(E[U]) = J $$ We may also write $$ J = a + b $$",
        r"We minimise the squares. The normal equations give $$ \hat b = u/v $$",
        r"$$ \log p(x) \ge E_q[\log p(x, z)/q(z)] = J $$ Also $$ J = E_q[\log p(x|z)] $$",
        r"Solve the system $$ au + v = 1 $$ $$ u - v = 0 $$ $$ (a + 1) u = 2 $$",
        r"$$ L(w) = w^k (1 - w) $$ The log-likelihood is $$ \ln L = k \ln w - \ln(1 - w) $$",
        r"The draws are alike, whence $$ m = u/v $$",
    ],
)
def test_a_result_that_nothing_can_be_compared_with_is_no_definition(judged_page, page):
    assert judged_page(page)[-1].verdict == "open"


def test_a_system_has_a_display_for_each_of_three_unknowns(judged_page):
    page = r"Solve the system $$ x + y = z $$ $$ x - y = 2z $$ $$ x + z = 5 $$ $$ 5z = 7 $$"
    assert [step.verdict for step in judged_page(page)] == ["assumed"] * 3 + ["open"]
