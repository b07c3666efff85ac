"""What notation presupposes is shown or proved, and a declared domain is never narrowed."""

import pytest

from gpverify.cli import main
from gpverify.reading.documents import read

JUMP = r"\begin{cases} \sqrt{x} & x \ge 0 \\ 1 & x < 0 \end{cases}"
GAUSS = r"\int_{(-\infty-\mu)/s}^{(\infty-\mu)/s} e^{-z^2} \,dz"
SAMPLE = r"n \in \mathbb{N}_+; y_i > 0"
REALS = r"a \in \mathbb{R}; b \in \mathbb{R}"
MGF = r"\int_0^\infty e^{tx} b e^{-bx} dx = \frac{b}{b-t}"


@pytest.fixture
def page(tmp_path):
    def source(assume, formula):
        directives = [f"<!-- gpverify: assume {x} -->\n" for x in assume.split("; ") if x]
        path = tmp_path / "page.md"
        path.write_text("".join(directives) + f"\n$${formula}$$\n", encoding="utf-8")
        return read(path)

    return source


@pytest.fixture
def step(page):
    def only(assume, formula):
        (claim,) = page(assume, formula).claims
        (found,) = claim.steps
        return found

    return only


@pytest.mark.parametrize(
    ("assume", "formula", "expected"),
    [
        ("s < 0", r"\frac{d}{ds^2} s^3 > 0", "refuted"),
        ("s < 0", r"\frac{d}{ds^2} s = \frac{1}{2s}", "holds"),
        (r"s \neq 0", r"\frac{d}{ds^2} s = \frac{1}{2|s|}", "refuted"),
        (r"s \neq 0", r"\frac{\partial^2}{\partial(s^2)^2} s = -\frac{1}{4s^3}", "holds"),
        (r"s \in \mathbb{R}", r"\frac{d}{ds^2} s^4 = 2s^2", "holds"),
        ("", r"\frac{d}{ds^2} \ln s = \frac{1}{2s^2}", "holds"),
        (r"s < 0; \mu > 0", GAUSS + r" = \sqrt{\pi}", "refuted"),
        (r"s < 0; \mu > 0", GAUSS + r" = -\sqrt{\pi}", "holds"),
        (r"s \ge 0; \mu > 0", GAUSS + r" = \sqrt{\pi}", "refuted"),
        (r"s > 1; \mu > 0", GAUSS + r" = \sqrt{\pi}", "holds"),
        ("s < 0", r"\left[e^{-x}\right]_0^{\infty/s} = -1", "refuted"),
        ("", r"\lim_{x \to \infty/\ln(1/2)} e^x = 0", "holds"),
        ("", r"e^{\infty - \infty} = 1", "refuted"),
        ("", rf"\lim_{{x \to 0}} {JUMP} = 0", "refuted"),
        ("", r"\lim_{x \to 0} x \ln x = 0", "holds"),
        ("", r"\lim_{x \to 0} \frac{x^{3/3}}{|x|} = 1", "refuted"),
        (r"a \in \mathbb{N}_+", r"\lim_{x \to 0} \frac{x^a}{|x|^a} = 1", "refuted"),
        ("a > 0", r"\lim_{x \to 0} x^a = 0", "holds"),
        (r"m \in \mathbb{R}", r"\lim_{m \to \infty} \cos(2\pi m) = 1", "refuted"),
        ("", r"\lim_{t \to \infty} (\sin^2 t + \cos^2 t) = 1", "open"),
        ("", r"\lim_{t \to \infty} e^{-t} \cos t = 0", "holds"),
        (r"m \in \mathbb{Z}", r"\lim_{m \to \infty} \cos(2\pi m) = 1", "holds"),
        (r"t \in \mathbb{N}_0", r"\lim_{t \to \infty} (t - \lfloor t \rfloor) = 0", "holds"),
        ("n > 0", r"\lim_{n \to \infty} \sum_{k=0}^n 2^{-k} = 2", "holds"),
        (rf"{SAMPLE}; k \in \mathbb{{N}}_+", r"y_k \le \sum_{i=1}^n y_i", "refuted"),
        (rf"{SAMPLE}; j \in \mathbb{{N}}_+", r"y_j \le \sum_{i=1}^n y_i", "refuted"),
        (rf"{SAMPLE}; k = 1, \ldots, n", r"y_k \le \sum_{i=1}^n y_i", "holds"),
        (SAMPLE, r"y_j \le \sum_{i=1}^n y_i", "holds"),
        ("t > 0; y_i > 0", r"y_t + \lfloor t \rfloor = y_t + t", "open"),
        ("t > 0", r"\sum_{k=1}^t 1 = t", "open"),
        ("t > 0", r"\sum_{0 \le k < t} 1 = t", "refuted"),
        ("t > 0", r"\sum_{0 \le k < t} 1 = \lceil t \rceil", "holds"),
        ("t > 0", r"\sum_{k > t} 2^{-k} = 2^{-\lfloor t \rfloor}", "holds"),
        (r"n \in \mathbb{N}_0", r"\sum_{0 \le k < n} 1 = n", "holds"),
        (r"n \in \mathbb{N}_0", r"\sum_{1 \le k \le n/2} 1 = \lfloor n/2 \rfloor", "holds"),
        (REALS, r"\sum_{x \in \{a, b\}} 1 = 2", "refuted"),
        (REALS, r"\prod_{x \in \{a, -a\}} 2 = 4", "refuted"),
        (f"{REALS}; a < b", r"\sum_{x \in \{a, b\}} x = a + b", "holds"),
        ("", r"\sum_{x \in \{1, 3, 1\}} x = 4", "holds"),
        ("", r"|x| = -x \quad \text{for } x < y, y < 0", "holds"),
        ("", MGF, "holds"),
        ("", MGF + r" \quad \text{for all } t", "open"),
        ("", MGF + r" \quad \forall t", "open"),
        ("", r"e^{t + \ln a} = a e^t \quad \text{for all } t", "holds"),
        ("", r"(t + a)^2 = t^2 + a^2 \quad \text{for all } t", "refuted"),
        ("", r"\sum_{k=1}^n k = \frac{n(n+1)}{2} \quad \text{for all } n", "holds"),
    ],
)
def test_verdict(page, judged, assume, formula, expected):
    assert judged(page(assume, formula)) == [expected]


def test_a_presupposition_about_undeclared_symbols_is_a_hypothesis(step):
    (reading,) = step("", r"\sum_{x \in \{a, b\}} x = a + b").readings
    assert [str(condition) for condition in reading.statement.hypotheses] == ["a ≠ b"]


def test_a_bound_that_is_not_declared_an_integer_names_the_directive(step):
    doubt = step("t > 0", r"\sum_{k=1}^t 1 = t").excuse_if_false
    assert doubt.directives == (r"assume t \in \mathbb{Z}",)


def test_for_all_reaches_the_judge_in_a_whole_run(tmp_path, capsys):
    path = tmp_path / "page.md"
    path.write_text(rf"$${MGF} \quad \text{{for all }} t$$", encoding="utf-8")
    main(["check", str(path), "--jobs", "1", "--no-cache"])
    assert "0 refuted, 1 open" in capsys.readouterr().out
