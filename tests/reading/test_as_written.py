"""The statement checked is the statement written, in notation that is easy to misread."""

import re

import pytest

from gpverify.reading.documents import read

CASES = ("directives", "text", "expected")


@pytest.fixture
def last_verdict(tmp_path, judged):
    def verdict(directives, text):
        orders = [
            x if x.startswith("define") else f"assume {x}" for x in directives.split("; ") if x
        ]
        body = re.sub(r"\$\$.*?\$\$", r"\n\n\g<0>\n\n", text if "$" in text else f"$${text}$$")
        path = tmp_path / "page.md"
        path.write_text(
            "".join(f"<!-- gpverify: {x} -->\n" for x in orders) + body, encoding="utf-8"
        )
        return judged(read(path))[-1]

    return verdict


@pytest.mark.parametrize(
    CASES,
    [
        (
            "",
            r"$$\mathrm{Gam}(\lambda;a,b) \propto \frac{b^a}{\Gamma(a)} \lambda^{a} "
            r"e^{-b\lambda}$$",
            "refuted",
        ),
        (
            "",
            r"The posterior is $$p(\lambda|y) = \frac{\lambda^y e^{-\lambda}}{y!} \propto "
            r"\frac{\lambda^y}{y!}$$",
            "refuted",
        ),
        (
            r"\lambda,a,b>0; define p(\lambda|a,b) = "
            r"\frac{b^a}{\Gamma(a)}\lambda^{a-1}e^{-b\lambda}",
            r"p(\lambda|a,b) \propto b^a \lambda^{a-1}e^{-b\lambda}",
            "holds",
        ),
        (
            r"x,\theta>0",
            r"As a function of $x$, $$x e^{-\theta x} \propto e^{-\theta x}$$",
            "refuted",
        ),
        (
            r"x,\theta>0",
            r"As a function of $x$, $$\theta e^{-\theta x} \propto e^{-\theta x}$$",
            "holds",
        ),
        (
            r"\theta>0; y>0",
            r"$$\theta^2 e^{-y} y^3 \propto \theta e^{-y} y^3$$ as a function of $\theta$.",
            "refuted",
        ),
        (
            r"y \in \mathbb{N}_0; \lambda > 0; define p(y|\lambda) = \frac{\lambda^y "
            r"e^{-\lambda}}{y!}",
            r"p(y|\lambda) \propto \lambda^y e^{-\lambda}",
            "holds",
        ),
        (
            r"y \in \mathbb{N}_0; \lambda > 0; define p(y|\lambda) = \frac{\lambda^y "
            r"e^{-\lambda}}{y!}",
            r"p(y|\lambda) \propto \lambda^y / y!",
            "holds",
        ),
        (
            r"y \in \mathbb{N}_0; \lambda > 0; define p(y|\lambda) = \frac{\lambda^y "
            r"e^{-\lambda}}{y!}",
            r"p(y|\lambda) \propto \lambda^{y+1} e^{-\lambda}",
            "refuted",
        ),
    ],
)
def test_the_variable_of_a_proportion(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        (
            "",
            r"Let $f(x) = e^{-x}$ for $x > 0$, and $0$ otherwise. Let $t>0$. $$\int_{-t}^t "
            "f(x) dx = 1- e^{-t}$$",
            "holds",
        ),
        (
            "",
            r"Let $f(x) = 2x$ for $0 < x < 1$, and $0$ otherwise. $$\int_0^2 f(x) dx = 1$$",
            "holds",
        ),
        (
            r"x \in \mathbb{R}",
            r"Let $f(x) = x$ if $x > 0$, and $f(x) = -x$ if $x \le 0$. $$f(x) + f(-x) = x - "
            "x$$",
            "refuted",
        ),
        (
            r"n \in \mathbb{N}_+",
            r"Let $a_0 = 1$ and $a_k = k$ for $k \ge 1$. $$\sum_{k=0}^n a_k = 1+ "
            r"\frac{n(n+1)}{2}$$",
            "holds",
        ),
        (
            r"n \in \mathbb{N}_0; define a_n = n; define a_0 = 1",
            r"\sum_{k=0}^n a_k = n(n+1)/2",
            "refuted",
        ),
        (
            r"n \in \mathbb{N}_0; define a_n = n; define a_0 = 1",
            r"\sum_{k=0}^n a_k = 1+ n(n+1)/2",
            "holds",
        ),
        (
            r"x_i \in \mathbb{R}; define u_i = x_i; define u_1 = 0",
            r"\sum_{i=1}^2 u_i = x_1 + x_2",
            "refuted",
        ),
        (r"x \in \mathbb{R}; define f(x) = x^2; define f(0) = 1", "f(x) + x = x^2 + x", "refuted"),
        (r"x \in \mathbb{R}; define f(u,u) = u", "f(1,2) + x = 2 + x", "open"),
        (r"x \in \mathbb{R}; define f(u,u) = u", "f(2,2) + x = 2 + x", "holds"),
        ("", r"$$K(u) = 1 - |u|, \quad |u| \le 1$$ so $$\int_0^1 2 K(u) du = 1$$", "holds"),
        (
            "t > 0",
            r"$$f(x) = e^{-x}, \quad x > 0$$ so $$\int_{-t}^t f(x) dx = e^t - e^{-t}$$",
            "refuted",
        ),
        ("", r"$$p(t) = 2e^{-2t}, \quad t > 0$$ so $$p(t) e^{t} = 2e^{-t}$$", "holds"),
    ],
)
def test_a_definition_keeps_its_range_and_exceptions(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        ("", r"Let $0<p<1$ and $q = 1-p$. $$\frac{d}{dq}(pq) = p$$", "refuted"),
        ("", r"Let $0<p<1$ and $q = 1-p$. $$\frac{d}{dq}(pq) = p - q$$", "holds"),
        ("0<p<1; define q = 1-p", r"\frac{d}{dq} (pq) = p", "refuted"),
        (r"\sigma > 0; define \tau = 1/\sigma^2", r"\frac{d}{d\tau} \sigma^2 = -\sigma^4", "holds"),
        (r"x \in \mathbb{R}; define y = x^2", r"\frac{d}{dy} x^2 = 0", "refuted"),
        ("", r"Let $x>0$ and $u = x^2$. $$\int_0^1 x \, du = \int_0^1 2x^2 dx$$", "open"),
        ("x>0; define u = x^2", r"\int_0^1 x \, du = x", "open"),
        (r"x \in \mathbb{R}; define y = x^2", r"\lim_{y \to 0} (x+y) = x", "open"),
        ("x,a>0; define y = a x; define z = y + x", r"z \big|_{y=0} = 0", "open"),
        (
            r"x_i \in \mathbb{R}; n \in \mathbb{N}_+; define S=\sum_{i=1}^n x_i; define m = "
            "S/n",
            r"\frac{d}{dm} S = n",
            "open",
        ),
        (
            r"\lambda > 0; define u = \lambda x",
            r"\int_0^\infty \frac{u}{\lambda} e^{-u} du = \frac{1}{\lambda}",
            "holds",
        ),
        (r"x_i > 0; n \in \mathbb{N}_+", r"\frac{d}{d\bar{x}} \sum_{i=1}^n x_i = n - n", "open"),
    ],
)
def test_a_defined_variable_stays_tied_to_its_definition(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        ("", r"Let $n \ge 1$ be an integer. $$\cos(2\pi n) + n = 1 + n$$", "holds"),
        ("", "Let $n > 0$ be even. $$(-1)^n n = n$$", "open"),
        ("", r"Let $p > 0$ be a probability. $$\sqrt{(1-p)^2} = 1-p$$", "holds"),
        ("", "Let $a > 0$ and $b > 0$, with $a$ larger than $b$. $$|a-b| = a-b$$", "open"),
        ("", r"Let $x > 0$. Now let $x$ be any real number. $$\sqrt{x^2} + 1 = x + 1$$", "refuted"),
        (r"x \in \mathbb{R}", r"For $|x| < 1$, $$\sum_{k=0}^\infty x^k = \frac{1}{1-x}$$", "open"),
        ("x>0", r"$$\frac{x}{\sqrt{x^2 - 2x + 1}} = \frac{x}{x-1}$$ for $x > 1$.", "open"),
        (r"n \in \mathbb{Z}", "For even $n$, $$(-1)^n = 1$$", "open"),
        (r"x \in \mathbb{R}", r"$$\sqrt{x^2} = x$$ whenever $x \ge 0$.", "open"),
    ],
)
def test_words_about_a_domain_count(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        (r"n \in \mathbb{N}_0", r"\sum_{k \le n} \binom{n}{k} = 2^n", "holds"),
        (r"n \in \mathbb{N}_0", r"\sum_{k \le n} \binom{n}{k} = 2^n - 1", "refuted"),
        (r"n \in \mathbb{N}_0", r"\sum_{k < n} 2^k = 2^n - 2 + [n=0]", "open"),
        ("", r"\int_{x=0}^1 \int_{y=0}^2 x \, dx \, dy = 2", "refuted"),
        ("", r"\int_{x=0}^1 \int_{y=0}^2 x \, dx \, dy = 1", "holds"),
        ("", r"\int_{x=0}^{1} y \, dy = \frac{1}{2}", "open"),
        (
            "a>0",
            r"Let $\theta \sim \mathrm{Beta}(a,a)$. $$\int_{\mathbb{R}} \theta \, d\theta = "
            r"\frac{a}{2a}$$",
            "open",
        ),
        (r"a,b \in \mathbb{R}", r"\int_{[a,b]} 1 \, dx = b - a", "refuted"),
        (r"a,b \in \mathbb{R}", r"\int_{[a,b]} 1 \, dx = \max(b - a, 0)", "holds"),
        (
            r"a,b>0; k \in \mathbb{N}_0",
            r"\int_{\mathbb{R}} \mathrm{Poi}(k;\lambda) \mathrm{Gam}(\lambda;a,b) d\lambda = "
            r"\mathrm{NB}(k; a, b/(b+1))",
            "holds",
        ),
        (
            "a,b>0",
            r"\int_0^\infty \mathrm{Bern}(1;p) \mathrm{Beta}(p;a,b) dp = \frac{a}{a+b}",
            "holds",
        ),
    ],
)
def test_the_range_of_a_sum_or_integral(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        (r"x,y \in \mathbb{R}; define f(x) = x^2", r"\frac{df}{dx}(y) = 2y", "holds"),
        (r"x,y \in \mathbb{R}; define f(x) = x^2", r"\frac{df}{dx}(2x) = 4x", "holds"),
        (
            r"x,y \in \mathbb{R}; define f(x,y) = x y^2",
            r"\frac{\partial f}{\partial x}(y,x) = 2xy",
            "refuted",
        ),
    ],
)
def test_a_derivative_at_a_point(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        (
            r"x_i, x_{ij} \in \mathbb{R}; n \in \mathbb{N}_+",
            r"\sum_{i=1}^n (x_{2i-1} + x_{2i}) = \sum_{i=1}^{2n} x_i",
            "holds",
        ),
        (r"n \in \mathbb{N}_+; x_{ij} > 0; x_i \in \mathbb{R}", r"\sum_{i=1}^n x_{2i} > 0", "open"),
        (
            r"0< \beta_t < 1; t \in \mathbb{N}_+; define \alpha_t = 1-\beta_t",
            r"\prod_{s=1}^t \alpha_s > 0",
            "holds",
        ),
        (r"\lambda_k>0; k \in \mathbb{N}_+", r"\sum_{j=1}^k \lambda_j > 0", "holds"),
        (
            r"i \in \mathbb{N}_+; x_i \in \mathbb{R}",
            r"$$|x_i| + |x_{i+1}| = x_i + x_{i+1} \quad \text{for } x_i > 0$$",
            "open",
        ),
        (r"x_i > 0; n \in \mathbb{N}_+", r"\sum_{i=1}^n x_{2i} > 0", "holds"),
        (r"x_n > 0; n \in \mathbb{N}_+; x_i \in \mathbb{R}", "|x_1| = x_1", "refuted"),
    ],
)
def test_members_of_a_family(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        ("", r"\lim_{x \to 0} \frac{x^{1/3}}{|x|^{1/3}} = 1", "open"),
        ("", r"\lim_{x \to 0} e^{-1/x^{1/3}} = 0", "open"),
        (
            "",
            r"\lim_{n\to\infty} \sin(\pi n) + 1 = 1 \quad \text{for } n \in \mathbb{R}",
            "refuted",
        ),
        ("", r"\lim_{x \to 0} (1 + x^{1/3}) = 1", "holds"),
    ],
)
def test_limits(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        (
            r"x \in \mathbb{R}; y \in \mathbb{R}",
            r"Let $Y \sim \mathcal{N}(y, 1)$. $$\sqrt{2\pi} f_Y(x) + y = 1 + y$$",
            "open",
        ),
        (
            r"x,y \in \mathbb{R}",
            r"Let $X \sim \mathcal{N}(x, 1)$. $$\sqrt{2\pi} f_X(y) = e^{-(y-x)^2/2}$$",
            "holds",
        ),
        (
            r"y \in \mathbb{R}",
            r"Let $X \sim \mathcal{N}(0,1)$ under the null, and $X \sim \mathcal{N}(1,1)$ "
            r"under the alternative. Under the null, $$\sqrt{2\pi} f_X(y) = e^{-(y-1)^2/2}$$",
            "open",
        ),
        (
            r"n \in \mathbb{N}_+; x_i\in \mathbb{R}; w_i>0",
            r"Let $\bar{x}$ be the weighted mean, with weights $w_i$. $$\sum_{i=1}^n w_i x_i "
            r"= \bar{x} \sum_{i=1}^n w_i$$",
            "open",
        ),
        (
            r"n \in \mathbb{N}_+; x_i\in \mathbb{R}; w_i>0",
            r"Let $\bar{x}$ be the weighted mean. $$\sum_{i=1}^n x_i = n \bar{x}$$",
            "open",
        ),
    ],
)
def test_customary_notation(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected


@pytest.mark.parametrize(
    CASES,
    [
        (
            "x>0",
            r"Here $\log$ denotes the natural logarithm, and we measure in nats, not bits. "
            r"$$\log 8 = 3$$",
            "refuted",
        ),
        ("x>0", r"We do not use base 2 logarithms. $$\frac{d}{dx} \log x = \frac{1}{x}$$", "holds"),
        (
            r"x \in \mathbb{R}; \sigma>0",
            r"\mathcal{N}(x; 0, 2\sigma^2) = \frac{1}{2\sigma^2\sqrt{2\pi}} "
            r"e^{-x^2/(8\sigma^4)}",
            "refuted",
        ),
        (
            r"x \in \mathbb{R}; \sigma,n>0",
            r"\mathcal{N}(x; 0, \sigma^2/n) = \frac{\sqrt{\sigma^2/n}}{\sqrt{2\pi}} "
            r"e^{-x^2\sigma^2/(2n)}",
            "refuted",
        ),
        (
            "0<p<1",
            r"Let $X \sim \mathrm{Geom}(p)$ count the trials up to the first success. "
            r"$$\sum_{k=1}^\infty k f_X(k) = \frac{1-p}{p}$$",
            "refuted",
        ),
        (
            r"x,b>0; define g(x,c) = \mathrm{Exp}(x;c)",
            r"Here $b$ is the rate. $$b\, g(x,b) = e^{-x/b}$$",
            "refuted",
        ),
    ],
)
def test_conventions(last_verdict, directives, text, expected):
    assert last_verdict(directives, text) == expected
