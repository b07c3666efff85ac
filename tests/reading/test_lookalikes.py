"""Notation that looks like something else gets no wrong verdict: it is read rightly, or is open."""

import pytest

from gpverify.reading.documents import read


@pytest.fixture
def source(tmp_path):
    def page(text, directives=""):
        orders = [
            x if x.startswith("define") else f"assume {x}" for x in directives.split("; ") if x
        ]
        body = text.replace("$$ $$", "$$\n\n$$") if "$$" in text else f"$${text}$$"
        path = tmp_path / "page.md"
        path.write_text(
            "".join(f"<!-- gpverify: {x} -->\n" for x in orders) + body, encoding="utf-8"
        )
        return read(path)

    return page


def solving(rows):
    return f"Solve\n\n$$\\begin{{aligned}} {rows} \\end{{aligned}}$$"


@pytest.mark.parametrize(
    "rows",
    [
        r"2x + 6 &= 10 & -6 \\ 2x &= RESULT",
        r"2x + 6 &= 10 && -6 \\ 2x &= RESULT",
        r"2x - 6 &= -2 \qquad +6 \\ 2x &= RESULT",
        r"3x &= x + 4 & -x \\ 2x &= RESULT",
        r"2x + 6 &= 10 & | -6 \\ 2x &= RESULT",
        r"4x &= 8 \qquad /2 \\ 2x &= RESULT",
        r"4x &= 8 & | :2 \\ 2x &= RESULT",
        r"2x + 6 &= 10 \\ -6 & \quad -6 \\ 2x &= RESULT",
    ],
)
def test_an_operation_beside_a_row_is_no_part_of_it(source, judged, rows):
    assert judged(source(solving(rows.replace("RESULT", "4")))) == ["assumed", "holds"]
    assert judged(source(solving(rows.replace("RESULT", "-2"))))[-1] in ("open", "refuted")


@pytest.mark.parametrize(
    "text",
    [
        solving(r"2x + 6 &= 10 \\ 2x &= 4 & -6 \\ x &= 2"),
        "Solve\n\n$$2x + 6 = 10$$ $$2x = 4 \\qquad /2$$\n\nso\n\n$$x = 2$$",
        r"\begin{aligned} 6 &= 2 & \cdot 3 \end{aligned}",
        r"\begin{aligned} x + x &= 2x & x \end{aligned}",
        r"\begin{aligned} 3 &= 5 - \\ &- 2 \end{aligned}",
    ],
)
def test_a_last_column_or_repeated_minus_refutes_nothing(source, judged, text):
    assert "refuted" not in judged(source(text))


def test_a_column_of_terms_is_still_read(source, judged):
    rows = r"\begin{aligned} (x+1)^2 &= x^2 + 2x & +1 \\ (x+2)^2 &= x^2 + 4x + 4 & -4 \end{aligned}"
    assert judged(source(rows)) == ["holds", "open"]


@pytest.mark.parametrize("name", ["df", "df_1", "dof", "se", "SS_B", "MS"])
def test_an_abbreviation_is_one_name(source, judged, name):
    page = source(rf"$${name} = 10 - 1$$ $$\frac{{162}}{{{name}^2}} = 2$$")
    assert judged(page) == ["assumed", "holds"]


@pytest.mark.parametrize(
    ("directives", "text"),
    [
        ("", "(c + d)f = cf + df"),
        (r"d, f \in \mathbb{R}", "df = fd"),
        ("define f(x) = x^2", r"\frac{df}{dx} = 2x"),
        ("", r"\int_0^1 f \, df = \frac12"),
        ("", "se^{-s} = s/e^s"),
    ],
)
def test_its_letters_may_still_be_a_product_or_a_differential(source, judged, directives, text):
    assert judged(source(text, directives)) == ["holds"]


@pytest.mark.parametrize(
    ("directives", "text"),
    [
        (r"x \in \mathbb{R}; define s^2 = x^2", "s = |x|"),
        (r"A \in \mathbb{R}^{n \times n}; define s^2 = \mathrm{tr}(A)^2", r"s = |\mathrm{tr}(A)|"),
    ],
)
def test_the_sign_of_a_root_is_a_hypothesis(source, judged, directives, text):
    page = source(text, directives)
    assert "s ≥ 0" in map(str, page.claims[-1].steps[0].readings[0].statement.hypotheses)
    assert judged(page) == ["holds"]


@pytest.mark.parametrize(
    ("domain", "text", "expected"),
    [
        ("s > 0", "s = |x|", "holds"),
        (r"s \in \mathbb{R}_+", "s = |x|", "holds"),
        ("s < 0", "s = -|x|", "holds"),
        ("s < 0", "s = |x|", "refuted"),
        (r"s \in \mathbb{R}", "s = |x|", "refuted"),
        (r"s \in \mathbb{R}", "|s| = |x|", "holds"),
    ],
)
def test_a_declared_root_keeps_its_domain(source, judged, domain, text, expected):
    assert judged(source(text, rf"x \in \mathbb{{R}}; {domain}; define s^2 = x^2")) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"0.5 \not\approx 0.9", "open"),
        (r"0.5 \not\approx 0.5", "open"),
        (r"0.1 \lesssim 0.5", "open"),
        (r"2.5 \not> 3.5", "holds"),
        (r"2.5 \not\le 3.5", "refuted"),
        (r"x > 1 \Leftarrow x > 0", "open"),
        ("3 != 6", "open"),
        ("3!=6", "holds"),
        (r"10 \% 3 = 1", "open"),
        ("6 : 2 = 3", "open"),
        ("2 : 4 = 1 : 2", "open"),
        (r"\frac12 = 1 : 2", "open"),
        ("n = 1: 1 + 1 = 2", "holds"),
        ("log2(8) = 3", "open"),
        (r"\log10(100) = 2", "open"),
        ("1e3 = 1000", "open"),
        ("x1 + x2 = 3x", "open"),
        (r"\ln x1 = \ln x", "open"),
        (r"n2^{n-1} = \frac{n 2^n}{2}", "holds"),
        ("√16 = 4", "holds"),
        ("2½ = 2.5", "open"),
        (r"\frac{\cancel{6}^{3}}{\cancel{2}} = 3", "open"),
    ],
)
def test_signs_and_numerals(source, judged, text, expected):
    assert judged(source(text))[-1] == expected


@pytest.mark.parametrize(
    ("directives", "text", "expected"),
    [
        ("", r"10 + \cdots + 1 = 55", "open"),
        ("", r"1 - 2 + 3 - \cdots + 9 = 41", "open"),
        ("", r"1 - 2 + 3 - 4 + \cdots - 10 = -5", "open"),
        ("", r"1 + x^2 + \cdots + x^{10} = \sum_{k=0}^5 x^{2k}", "open"),
        ("", r"2 + \cdots + 8 + 10 = 30", "open"),
        ("", r"1 - x - x^2 - \cdots - x^5 = 1 - \sum_{k=1}^5 x^k", "holds"),
        ("", r"\sum_{k \in \{1, \ldots, 3, 10\}} k = 16", "open"),
        ("", r"\sum_{k \in \{3, \ldots, 1\}} k = 6", "open"),
        ("", r"\sum_{k \in \{1, \ldots, 3, 4\}} k = 10", "holds"),
        (r"x_i \in \mathbb{R}; x_2, \ldots, x_n > 0", "|x_1| = x_1", "open"),
        (r"a, x_1, \ldots, x_n > 0", "|a| = a", "holds"),
        (r"x_1, \ldots, x_n, y_1, \ldots, y_m > 0", "|x_1 y_1| = x_1 y_1", "holds"),
        ("", r"\begin{cases} -x & \text{otherwise} \\ x & x > 0 \end{cases} = |x|", "holds"),
        ("", r"\int_0^1 dx \frac{1}{1+x} = \ln 2", "holds"),
        ("", r"\int_0^1 dx \int_0^x dy \, y = \frac16", "holds"),
        ("", r"\int_0^1 x \, dx \, e^x = 1", "holds"),
        ("", r"\int_0^1 x \, dx \int_0^1 x \, dx = \frac13", "refuted"),
    ],
)
def test_lists_cases_and_the_reach_of_an_integral(source, judged, directives, text, expected):
    assert judged(source(text, directives))[-1] == expected
