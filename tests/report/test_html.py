import random
import re
from dataclasses import replace
from itertools import combinations

import pytest
from markupsafe import Markup
from report.audits import SMALL, audit_of, book, saying

from gpverify.audit.results import Math
from gpverify.claims.pages import Sheet, ShownFormula
from gpverify.errors import Location
from gpverify.numeric.evidence import Plot
from gpverify.report import terminal, write
from gpverify.report.html import layout, prose
from gpverify.report.html import plot as chart
from gpverify.report.html.mathml import typeset, typeset_source


@pytest.mark.parametrize(
    "audit", [SMALL, audit_of(), book(60), saying("a b")], ids=["small", "empty", "book", "twins"]
)
def test_every_link_has_exactly_one_target(audit):
    html = write.render(audit, ".html")
    ids = re.findall(r' id="([^"]*)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r' href="([^"]*)"', html)) <= {f"#{id}" for id in ids}
    assert len(re.findall('<details class="(?:item )?step', html)) == len(audit.steps)
    assert html.count("<script") == 1


def test_a_book_starts_folded_but_for_its_refuted_pages():
    html = write.render(book(), ".html")
    assert len(re.findall('class="group card file[^>]* open>', html)) == 4
    assert html.index('id="refuted"') < html.index('id="open"') < html.index('id="derivations"')
    assert len(html) < 1000 * 4000


@pytest.mark.parametrize(
    ("markup", "before", "after", "shown"),
    [
        ("markdown", "<!--\n::: note\n::: -->\n\nSo", "holds", "So"),
        ("markdown", "```{note}\n:class: tip\nSo", "\n```", "So"),
        ("markdown", "<div>\n```\nSo", "\n```\n</div>", "So"),
        ("markdown", "---\ntitle: a\n---\n| So |\n|---|\n| ", "|", "So"),
        ("latex", r"\usepackage{a}\begin{document}\emph{Caf\'e}\label{b}~50\%", "", "Café 50%"),
    ],
)
def test_a_formula_keeps_its_place_among_words_without_markup(markup, before, after, shown):
    place = Location("a", 1)
    sheet = Sheet(place, markup, (before, after), (ShownFormula("x", place, False),))
    [block] = prose.blocks(sheet)
    words = block.parts[: block.parts.index(0)]
    assert Markup().join(words).striptags() == shown


def test_typesetting_follows_the_conventions_of_print():
    html = typeset(Math("", r"\sum_{i=1}^n \Gamma(x) \mathrm{d} \mathbb{1}"))
    for part in ("<munderover><mo>∑", 'normal">Γ<', 'normal">d<', "<mi>x</mi>", "𝟙"):
        assert part in html


def test_a_long_formula_wraps_before_its_operators_and_loses_nothing():
    html = typeset(Math("", " + ".join(["x^2"] * 20)))
    assert re.sub("<.*?>", "", html) == "+".join(["x2"] * 20)
    assert html.count("<wbr>") == html.count('true"><mo form="infix">+') > 2


def test_a_curve_breaks_where_it_has_no_value():
    drawn = chart.chart(Plot("x", 2, (0, 1, 2, 3), (0, 1, None, 3), (None,) * 4))
    assert [len(run) for run in drawn.lhs] == [2, 1]
    assert drawn.rhs == []
    assert drawn.lhs[0][1][0] < drawn.at < drawn.lhs[1][0][0]
    assert drawn.lhs[0][1][1] > drawn.lhs[1][0][1]  # larger values stand higher
    assert [label for _, label in drawn.x.ticks(whole=True)] == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    "ys",
    [(0, 0), (5, 5), (1, 1 + 1e-15), (1e-200, 1e200), (-1e308, 1), (5e-324, 0), (1, float("nan"))],
)
def test_any_values_stay_inside_the_frame(ys):
    drawn = chart.chart(Plot("x", 0, (0, 1), ys, ys))
    heights = [y for run in drawn.lhs for _, y in run] + [y for y, _ in drawn.y.ticks()]
    assert len(heights) > 1
    assert all(chart.TOP <= y <= chart.BOTTOM for y in heights)


def test_a_plot_without_values_is_left_out():
    step = SMALL.steps[1]
    empty = replace(step, plot=Plot("x", 0, (0,), (None,), (None,)))
    assert "<figure" in write.render(audit_of(step), ".html")
    assert "<figure" not in write.render(audit_of(empty), ".html")


def test_ninety_claims_are_drawn_without_overlap_and_below_what_they_use():
    rng = random.Random(1)
    uses = [rng.sample(range(claim), min(claim, rng.randint(1, 3))) for claim in range(90)]
    drawing = layout.draw(uses, [f"claim-number-{claim}" for claim in range(90)])
    boxes = {box.claim: box for box in drawing.boxes}
    assert all(boxes[one].y < boxes[claim].y for claim in range(90) for one in uses[claim])
    assert all(b.width / 2 <= b.x <= drawing.width - b.width / 2 for b in drawing.boxes)
    for a, b in combinations(drawing.boxes, 2):
        assert a.y != b.y or abs(a.x - b.x) >= (a.width + b.width) / 2
    assert drawing.width < 1500


def test_implied_edges_lone_claims_and_cycles_are_left_out():
    drawing = layout.draw([[], [0], [0, 1], []], "abcd")
    assert set(drawing.edges) == {(0, 1), (1, 2)}
    assert len(drawing.boxes) == 3
    assert len(layout.draw([[1], [0]], "ab").edges) == 1
    assert layout.draw([[], []], "ab") is None


def test_a_counterexample_is_not_shown_as_a_proved_formula(capsys):
    audit = audit_of(replace(SMALL.steps[1], kind="counterexample", verdict="proved"))
    [summary] = re.findall(
        r'class="item step proved .*?>.*?</summary>', write.render(audit, ".html"), re.S
    )
    assert "not always true" in summary
    terminal.print_audit(audit, verbose=True)
    assert "It is not always true that Γ(a)/b^a = Γ(a) b^a" in capsys.readouterr().out


def test_unread_latex_is_typeset_unless_it_has_unknown_macros():
    assert "<mfrac>" in typeset_source(r"\frac{a}{b}")
    assert typeset_source(r"\mine{a}") == r"<code>\mine{a}</code>"


def test_a_sign_is_spaced_unlike_a_subtraction():
    assert typeset(Math("", "(-a) - b")).count('form="prefix">−') == 1


def test_a_chain_shows_the_conditions_that_each_step_adds():
    first, second, *rest = SMALL.steps
    narrower = replace(second, domain=(*second.domain, Math("b = 1", "b = 1")))
    html = write.render(replace(SMALL, steps=(first, narrower, *rest)), ".html")
    shown = re.findall(r'class="domain">(.*?)<', html)
    assert shown[:2] == ["for a &gt; 0, b &gt; 0", "and for b = 1"]
