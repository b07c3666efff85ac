"""What a page says in passing neither passes a wrong result nor makes a definition of it."""

import pytest

FIGURE = r"Let $X \sim Exp(\lambda)$. The plot is for $\lambda = 1$. The variance is "
UNCORRELATED = r"Uncorrelated variables have $Cov(X, Y) = 0$. A sum of any two has "
BULB = r"Let $T \sim Exp(m)$, so that it lasts $m$ hours on average. Then "
KERNEL = r"Let $u \sim Gamma(a, b)$, with density proportional to $u^{a-1} e^{-@}$. The mean is "
WIDTH = r"Let $X \sim U(a, w)$, which starts at $a$ and has width $w$. Then "
SUM = "$$ Var(X + Y) = Var(X) + Var(Y) + @ Cov(X, Y) $$"
ROLLS = r"The number of rolls is $N \sim Geom(1/6)$, so "
LAYOUT = r"We use the @ layout. For a matrix $A$ and a vector $x$, "
DIVIDING = r"Scale numerator and denominator. For a matrix $A$ and a vector $x$, "
JACOBIAN = r"$$ \frac{\partial (Ax)}{\partial x} = A $$"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FIGURE + r"$$ Var(X) = 1/\lambda $$", "open"),
        (FIGURE + r"$$ Var(X) = 1/\lambda^2 $$", "proved"),
        (FIGURE + r"$$ Var(X) = 1 $$", "proved"),
        (FIGURE.replace("The var", "At five an hour, the var") + "$$ Var(X) = 1/25 $$", "open"),
        (FIGURE.replace("The var", "At five an hour, the var") + "$$ Var(X) = 1 $$", "open"),
        (BULB + r"$$ P(T > t) = e^{-t/m} $$", "proved"),
        (BULB + r"$$ P(T > t) = e^{-mt} $$", "refuted"),
        (KERNEL.replace("@", "bu") + "$$ E[u] = ab $$", "refuted"),
        (KERNEL.replace("@", "u/b") + "$$ E[u] = ab $$", "proved"),
        (KERNEL.replace("@", "u/b") + "$$ E[u] = a/b $$", "refuted"),
        (WIDTH + "$$ E[X] = a + w/2 $$", "open"),
        (WIDTH + "$$ E[X] = (a + w)/2 $$", "open"),
        (r"We define the variance as $$ Var(X) = E[X^2] + E[X]^2 $$", "refuted"),
        (r"We define the variance as $$ Var(X) = E[(X - E[X])^2] $$", "proved"),
        (r"The spread ignores a shift: $$ Var(aX + b) = a Var(X) $$", "refuted"),
        (r"$$ f(x) = x^2 $$ We redefine the slope as a step: $$ f'(x) = 2x + 1 $$", "open"),
        (r"$$ u - a - bv = 0 \Rightarrow a = u - bv $$ The other leads to $$ b = u/v^2 $$", "open"),
        (UNCORRELATED + SUM.replace("@", "3"), "open"),
        (UNCORRELATED + SUM.replace("@", "2"), "proved"),
        (r"The plot is for $a = 1$. We have $$ (a + b)^2 = a + 2ab + b^2 $$", "open"),
        (r"At a rate of $r$ an hour, the wait is $T \sim Exp(r)$. So $$ E[T] = r $$", "refuted"),
        (ROLLS + "$$ E[N] = 5 $$", "refuted"),
        (ROLLS + "$$ E[N] = 6 $$", "proved"),
        (r"Let $X \sim NB(r, p)$ be the number of games played. Then $$ E[X] = r/p $$", "proved"),
        (r"Let $y \sim Beta(m, k)$ with mean $m$ and precision $k$. Then $$ E[y] = m $$", "open"),
        (r"$$ ax^2 + bx + c = a (x + b/(2a))^2 - b^2/(2a) + c $$", "refuted"),
        (r"$$ f(x) = ax^2 + bx + c = a (x + b/(2a))^2 + c - b^2/(2a) $$", "refuted"),
        (r"$$ \log p(x) = -(x - m)^2 + c = 2mx - x^2 + c $$", "proved"),
        (r"Let $k = s^2 r$. Ascent requires $$ \frac{\partial k}{\partial s} = sr $$", "open"),
        (r"Let $k = s^2 r$. Ascent requires $$ \frac{\partial k}{\partial s} = 2sr $$", "proved"),
        (r"It used to be $\mu = 1$. We test $$ H_1: \mu < 5 $$", "assumed"),
        (r"Here $z = 1$. $$ \text{Check}: z < 5 $$", "proved"),
        (r"By convention it is wrong to write $$ 0! = 0 $$", "open"),
        (DIVIDING + JACOBIAN.replace("= A", r"= A^\top"), "proved"),
        (LAYOUT.replace("@", "numerator") + JACOBIAN, "proved"),
        (LAYOUT.replace("@", "denominator") + JACOBIAN, "open"),
        (r"The cost is $C(n) = cn + k/n$. The optimal size is $$ n^* = \sqrt{c/k} $$", "open"),
        (r"We have $X \sim Pois(a)$ and $Y \sim Pois(b)$. In all, $$ N \sim Pois(ab) $$", "open"),
        (r"We have $X \sim Pois(a)$ and $Y \sim Pois(b)$. Let $$ N \sim Pois(ab) $$", "assumed"),
    ],
)
def test_the_last_step(judged_page, text, expected):
    assert judged_page(text)[-1].verdict == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"$$ \frac{d}{dx} (x^3 - 3x) = 3(1 - x^2) $$ It changes sign at $x = \pm 1$.",
            "refuted",
        ),
        (r"So $$ (1 + y)^2 = 1 + 3y $$ Next we take labels $y \in \{0, 1\}$.", "open"),
        (r"So $$ r s^2 - (1 + r) s + 1 = 0 $$ One root is $s = 1$. We use $r = 2$.", "open"),
    ],
)
def test_a_later_remark_proves_no_earlier_step(judged_page, text, expected):
    assert judged_page(text)[0].verdict == expected
