"""Each notation in a true step and a false one. `«right|wrong»` marks where the two differ."""

import re

import pytest

from gpverify.reading.documents import read
from gpverify.reading.evidence.restrictions import compatible, for_all
from gpverify.reading.latex.display import split_display
from gpverify.reading.latex.readings import parse_term
from gpverify.syntax.printing import to_latex
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import ONE, IsInteger

_SLIP = re.compile("«(.*?)\\|(.*?)»")


@pytest.fixture
def verdicts(tmp_path, judged):
    def found(text):
        path = tmp_path / "page.md"
        path.write_text(text if "$$" in text else f"$$\n{text}\n$$\n", encoding="utf-8")
        source = read(path)
        assert source.problems == ()
        return judged(source)

    return found


SPACING = [
    r"(x+2)^2 = x^2+4x+«4|2» \hspace{2cm} (3)",
    r"2 \cdot 3 = «6|2» \qquad (3)",
    r"2 \cdot 3 = «6|2» \ \ \ \ldots (3.1a)",
    r"2 \cdot 3 = «6|2» \eqno(3)",
    r"(3) \qquad 2 \cdot 3 = «6|18»",
    r"\begin{aligned} 2 \cdot 3 &= «6|2» & (3) \end{aligned}",
    r"\sqrt{x^2} = «x|2x» ~~~~ x > 0",
    r"\sqrt{x^2} = «x|2x» \ \ x > 0",
    r"\sqrt{x^2} = «x|2x» \hskip 1cm x > 0",
    r"\sqrt{x^2} = «x|2x» \tag{if $x > 0$}",
    r"\int_0^1 x \quad dx = \frac{1}{«2|3»}",
    r"\sum_{i=1}^3 \quad i = «6|5»",
    r"2 + 2 = «4|5» \quad \text{Peano}",
    r"2 + 2 = «4|5», (\#eq:sum)",
    r"\text{Total} \quad 2 + 2 = «4|5» \text{ exactly}",
    r"\begin{aligned} 2 + 2 &= 1 + 3, & = «4|5» \end{aligned}",
    r"2 + 2 = «4|5» \index{sum}",
    r"\begin{aligned} 2 + 2 &= 1 + 3 \\[.5em] &= 3 + 1 \\[2\jot] &= «4|5» \end{aligned}",
    r"\begin{aligned} (x+1)^2 &= (x+1)(x+1) && 1 = 1 \cdot 1 \\ &= x^2+«2|3»x+1 \end{aligned}",
    r"\begin{aligned} (x+1)^2 &= x^2 && \text{by expanding} \\ &\quad + «2|3»x + 1 \end{aligned}",
    r"\begin{aligned} 2+2 &= 1+3 & 3+3 &= 1+5 \\ &= «4|6» & &= 6 \end{aligned}",
    r"\left\{ \begin{aligned} 2+2 &= 4 \\ 3+3 &= «6|7» \end{aligned} \right.",
    r"\left. \begin{aligned} 2+2 &= 4 \\ 3+3 &= «6|7» \end{aligned} \right\}",
    r"(x+1)^2 = \dots = x^2 + «2|3»x + 1",
]
DECORATIONS = [
    r"\underbrace{2x}_{\text{twice}} + \overbrace{x}^{\text{once}} = «3|2»x",
    r"\textcolor{red}{2x} + {\color[rgb]{0,0,1} x} = \colorbox{yellow}{$«3|2»x$}",
    r"\frac{\cancel{2} x}{\xcancel{2}} = \bbox[yellow]{«x|2x»}",
    r"\frac{1}{4} = \mathbf{«0.25|0.35»}",
]
WORDS = [
    r"0.5 \times \text{12,400} = «6200|6300»",
    r"\frac{200 + 300}{\text{2,000}} = «0.25|0.35»",
    r"\frac{\text{1,200}}{\text{300}} = «4|5»",
    r"\text{cost} + 2\text{cost} = «3|4»\text{cost}",
    r"\frac{\text{sample size}}{2} + \frac{\text{sample size}}{2} = «1|2» \cdot \text{sample size}",
    r"\frac{d}{d\textrm{size}} \textrm{size}^2 = «2|3» \textrm{size}",
    r"\textrm{exp(rate)}^2 = \exp(«2|3» \cdot \text{rate})",
    r"3 \times 4 = «12|13» \text{ cm}",
    r"3\,\mathrm{m} \times 4\,\mathrm{m} = «12|13»\,\mathrm{m}^2",
    r"3 \text{ apples} + 4 \text{ apples} = «7|8» \text{ apples}",
    r"120 / 2 = «60|70» \text{ miles per hour}",
    r"\$13 \times 5 = \$«65|75»",
    r"£2 + £3 = \pounds «5|6»",
]
NUMBERS = [
    r"\frac{1}{3} = 0.\overline{«3|6»}",
    r"\frac{1}{6} = 0.1\bar{«6|7»}",
    r"\frac{1}{7} = 0.\dot{1}4285\dot{«7|8»}",
    r"3 \cdot 4 = «2|3» \quad \text{mod } 5",
    r"3 \cdot 4 \equiv «7|8» \pmod{5}",
    r"17 \bmod 5 = «2|7»",
    r"\left(\begin{array}{c} 6 \\ 2 \end{array}\right) w^2 = «15|16» w^2",
    r"{}^6C_2 = «15|16»",
    r"2 \cdot {}_{10}C_{2} = «90|80»",
    r"^nC_1 = «n|2n»",
]
OPERATORS = [
    r"\underbrace{p + p + \cdots + p}_{n \text{ times}} = «|2» np",
    r"\underbrace{p \cdot p \cdots p}_{n-1} = p^{n«-|+»1}",
    r"a_1 + b_1 + \cdots + a_n + b_n = \sum_{i=1}^n (a_i «+|-» b_i)",
    r"b_1 x_{i1} + \cdots + b_p x_{ip} = «|2» \sum_{j=1}^p b_j x_{ij}",
    r"\sum_{i=1}^{i=4} i = «10|11»",
    r"|x| = \left\{ \begin{array}{ll} «|2» x & x > 0 \\ -«|2» x & x \le 0 \end{array}, \right.",
    r"\int_{0}^{1}{3u^2 du} = «1|2»",
    r"Put $h(u) = u^3$. Then $$\frac{dh}{du}(2u) = «12|24» u^2.$$",
    r"\frac{\partial}{\partial z_j} \sum_{k=1}^K z_k^2 = «2|3» z_j",
    r"\frac{\partial}{\partial z_j} \ln\sum_{k=1}^K e^{z_k} = e^{«|-»z_j} / \sum_k e^{z_k}",
    r"\frac{\partial}{\partial w_i} \sum_{i=1}^n w_i^2 x_i = «2|3» w_i x_i",
    r"\frac{\partial^2}{\partial x_j^2} x_j^3 = «6|3» x_j",
    r"\partial_x (x^2 y) = «2|3» x y",
    r"\left(\frac{d}{dx}\right)^2 x^3 = «6|3» x",
    r"\left. \frac{d^m}{du^m} e^{ku} \right|_{u=0} = «|2» k^m",
    r"\frac{d^n}{dx^n} x^n = «|2» n!",
    r"\frac{d^n}{dx^n} \frac{1}{1-x} = \frac{«|2» n!}{(1-x)^{n+1}}",
    r"\frac{d^n}{dx^n} \sin 2x = «2|3»^n \sin(2x + n\pi/2)",
    r"\sum_{t=1}^T (x_t - x_{t-1}) = x_T «-|+» x_0",
    r"\sum_{t=1}^T (x^{(t)} - x^{(t-1)}) = x^{(T)} «-|+» x^{(0)}",
    r"\left(\sum_{i=1}^n x_i\right)^2 = \sum_{i=1}^n x_i^2 + «2|3» \sum_{i<j} x_i x_j",
    r"\sum_{i=1}^n 2 x_i = «2|3» \sum x_i",
    r"\max_{1 \le k \le 4} k(4-k) = «4|3»",
    r"\min_{i=1,\dots,3} (i-2)^2 = «0|1»",
    r"\underset{x \in \{-1, 2\}}{\max} x^2 = «4|1»",
    r"\sum_{k=1}^4 [k > 2] \, k = «7|9»",
    r"\int_{\sigma^2=0}^{\infty} e^{-\sigma^2} d\sigma^2 = «1|0»",
    r"\int_{x=0}^{x=4} x \, dx = «8|4»",
    r"\frac{d}{d(\sigma^2)} \ln \sigma^2 = \frac{«1|2»}{\sigma^2}",
    r"\int_{-1}^2 \mathbb{1}_{\{x>0\}}(x) \, x \, dx = «2|\frac{8}{3}»",
    r"\int_{-1}^1 I_{x>0}(1-x) \, dx = «\frac{1}{2}|1»",
    r"x_1 + x_2 \cdots + x_n = «|2» \sum_{i=1}^n x_i",
    r"a - x_1 \cdots - x_n = a «-|+» \sum_{i=1}^n x_i",
    r"1 + 2 \ldots + 10 = «55|56»",
    r"|x| = \begin{cases} «x|2x» \quad x \ge 0 \\ -«x|2x», \; x < 0 \end{cases}",
]
TWO_VALUES = [
    r"3 \pm 2 \cdot 4 = 3 \pm «8|6»",
    r"(a \pm b)^2 = a^2 «\pm|\mp» 2ab + b^2",
    r"\cos(a \pm b) = \cos a \cos b «\mp|\pm» \sin a \sin b",
    r"10 \pm 2 \cdot 3 = (4, «16|15»)",
    r"10 \pm 2 \cdot 3 \to [«4|5», 16]",
    r"(e^{0.1}, e^{0.2}) = (1.105, «1.221|1.321»)",
    r"(\pm 2)^2 = «4|5»",
]
ARROWS = [
    r"\frac{m}{m+1} \to «1|2» \text{ as } m \to \infty",
    r"\frac{\sin x}{x} \longrightarrow «1|0» \quad (x \to 0)",
    r"\frac{\sin x}{x} \to «1|0», \quad x \to 0",
    r"\frac{2n}{n+1} = 2 - \frac{2}{n+1} \xrightarrow{n \to \infty} «2|1»",
    r"\frac{2n}{n+1} \xrightarrow[n \to \infty]{} «2|1»",
    r"\frac{2n}{n+1} \underset{n \to \infty}{\longrightarrow} «2|1»",
]


@pytest.mark.parametrize(
    "text", [*SPACING, *DECORATIONS, *WORDS, *NUMBERS, *OPERATORS, *TWO_VALUES, *ARROWS]
)
def test_a_true_step_holds_and_a_false_one_is_refuted(verdicts, text):
    true, false = (verdicts(_SLIP.sub(rf"\{n}", text)) for n in (1, 2))
    assert set(true) - {"assumed"} == {"holds"}
    assert "refuted" in false


@pytest.mark.parametrize(
    "text",
    [
        r"\sum_{\text{all } j} 2 w_j = «2|3» \sum_{\text{all } j} w_j",
        r"\sum_{\text{all } x} 2 x^2 = «2|3» \sum_x x^2",
        r"\sum_t (a_t + b_t) = \sum_t a_t «+|-» \sum_t b_t",
        r"\sum_{m=0}^\infty \frac{u^m}{m!} = 1 + u + \frac{u^2}{2} + \frac{u^3}{«6|3»} + \cdots",
        r"2 (x + \text{const}) = «2|3» x + 2 \cdot \text{const}",
    ],
)
def test_a_guessed_reading_can_pass_but_is_not_refuted(verdicts, text):
    true, false = (verdicts(_SLIP.sub(rf"\{n}", text)) for n in (1, 2))
    assert (true, false) == (["holds"], ["open"])


@pytest.mark.parametrize(
    "text",
    [
        r"\sum_x |x| = \sum_x x",
        r"\sum_{k > l \ge 1} a_k a_l = \sum_{k > l \ge 1} a_l a_k",
        r"\sum_{k=0}^{2}' 1 = 3",
        r"\int'_0^1 2x \, dx = 1",
        r"[x^2]_0^1' = 1",
        r"\lim_{x \to 1}^{2} x = 1",
        r"\sum_{i=1}^{2i=4} i = 3",
        r"[x]_{x^2=0}^{4} = 2",
        r"\int_{x^2=0}^{4} x \, dx = 2",
        r"\frac{\partial}{\partial(\sigma^2 x)} \sigma^2 = 1",
        r"1 - 2 \cdots + 9 = 5",
        r"0.333\ldots + 0.666\ldots = 1",
        r"\dot{(x + y)} = \dot{x} + \dot{y}",
        r"\max_{0 \le x \le 1} (x - x^2) = 0.5",
        r"\frac{d^n}{dx^n} e^{x^2} = e^{x^2}",
        r"x + x = 2x \text{ minus } y",
        r"x + x = 2x \quad \text{minus } y",
        r"x + x = 2x \text{ squared}",
        r"x \cdot x = x \qquad x",
        r"\begin{aligned} x \cdot x &= x && x \end{aligned}",
        r"1 + 1 = 2 \text{ million}",
        r"1 + 1 = 2 \text{ or } 3",
        r"\text{half of } 10 = 10",
        r"\sum_{n=1}^\infty \frac{1}{n^2} = \text{infinite}",
        r"2 + `r n` = 5",
        r"\sqrt{4} = 2 \pm 1",
    ],
)
def test_what_is_not_understood_stops_the_step(verdicts, text):
    assert verdicts(text) == ["open"]


@pytest.mark.parametrize(
    "text",
    [
        r"1 \text{ hour} = 60 \text{ minutes}",
        r"2\,\mathrm{m} = 200\,\mathrm{cm}",
        r"\$1 = 100 \text{ cents}",
        r"\frac{\pi}{2} = 90 \text{ degrees}",
        r"(x+1)^2 + \text{const} = x^2 + 2x + \text{const}",
        r"(-1)^n = 1 \quad \text{for } n \text{ even}",
        r"(-1)^n + 1 = 2 (-1)^n \quad \text{for even integers}",
        r"\sqrt{x^2} = x \quad \text{para } x > 0",
        r"\text{metade de } 10 = 5",
        r"\frac{2 \pm 4}{-2} = -1 \pm 2",
        r"\frac{6}{2 \pm 1} = (2, 6)",
        r"(3 \pm 3) + (2 \pm 4) = 5 \pm 5",
        r"2 \begin{pmatrix} 3 \\ 1 \end{pmatrix} = \begin{pmatrix} 6 \\ 2 \end{pmatrix}",
        r"(n + 5)^2 \equiv n^2 \pmod 5",
        r"\frac{x}{n+1} \to \frac{x}{n} \text{ as } n \to \infty",
        r"6 = 2 \ \ (3)",
        r"\sum_{k=1, l=1}^{2} k l^2 = \sum_{k=1, l=1}^{2} k^2 l",
        r"\sum_{k < l \le n} a_k a_l = \sum_{l < k \le n} a_k a_l",
        r"\mathbb{1}_{\{x>0\}}(y) \, |y| = \mathbb{1}_{\{x>0\}}(y) \, y",
        r"\ln 2 = 1 \text{ bit}",
        r"7 / 2 = 3 \text{ rounded down}",
        r"100 \pm 10\% = (90, 110)",
        r"5 \mp 2 = (3, 7)",
        r"\frac{k}{n} \to 0.5 \text{ as } n \to \infty",
        r"\frac{\partial}{\partial z_j} (z_i^2 + z_j) = 1",
    ],
)
def test_a_true_step_that_may_be_misread_is_not_refuted(verdicts, text):
    assert "refuted" not in verdicts(text)


def test_an_arrow_that_loses_no_symbol_begins_a_statement():
    assert [chain.link for chain in split_display(r"2u = 6 \longrightarrow u = 3")] == ["", "⇒"]
    (chain,) = split_display(r"a = \frac{1}{n} \to 0 = b")
    assert [sign.op for sign in chain.signs] == ["=", "→", "="]


def test_a_name_of_several_words_is_printed_as_it_is_read():
    term = parse_term(r"2 \cdot \text{sample size}")
    assert term.free == {"sample size"}
    assert parse_term(to_latex(term)) == term


@pytest.mark.parametrize(
    ("supposed", "step"),
    [
        ("$x_1 > 0$ and $x_2 < 0$", r"\sqrt{x_1^2} + \sqrt{x_2^2} = x_1 «-|+» x_2"),
        ("$x_1 < x_2$", r"\sqrt{(x_1 - x_2)^2} = «|2» (x_2 - x_1)"),
    ],
)
def test_each_member_of_a_family_keeps_its_own_condition(verdicts, supposed, step):
    text = rf"Let $x_1, \ldots, x_n$ be data, and $x_i$ one. Suppose {supposed}. Then $$ {step} $$"
    true, false = (verdicts(_SLIP.sub(rf"\{n}", text)) for n in (1, 2))
    assert true == ["holds"]
    assert false != ["holds"]


def test_a_condition_on_a_family_binds_each_of_its_members():
    member = parse_term("x_i")
    first = substitute(member, {"i": ONE})
    assert compatible(first > 1, [for_all(member > 0)])
    assert not compatible(first < 0, [for_all(member > 0)])
    assert not compatible(first < 1, [first > 0, for_all(IsInteger(member))])
