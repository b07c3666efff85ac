"""The HTML report in Chromium, with its script and without."""

import json
import shutil
from contextlib import chdir
from dataclasses import replace

import pytest
from report.audits import SMALL, book, saying

from gpverify import check
from gpverify.audit.results import Formula, Math
from gpverify.report import write

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")

LONG = " + ".join(f"x^{{{power}}}" for power in range(2, 26))
NOTES = rf"""# Squares

<!-- gpverify: assume x > 0 -->
Define the **area** `by hand`<script>document.title = "run"</script> as
$$ f(x) = (x - 1)^2 $$

Multiplying out gives
$$
\begin{{aligned}}
f(x) &= (x + 1)(x + 1) \\
     &= x^2 + 2x + 1 .
\end{{aligned}}
$$

A column is no product:
$$ \begin{{pmatrix}} a \\ b \end{{pmatrix}} \approx \begin{{cases}} c & d \\ u & v \end{{cases}} $$

Euler found
$$ \int_0^\infty t^{{x-1}} e^{{-t}} \, dt = \Gamma(x) $$

A long sum wraps:
$$ {LONG} + x = x + {LONG} $$

A long fraction cannot:
$$ \frac{{{LONG}}}{{2}} = \frac{{1}}{{2}} ({LONG}) $$
"""
CELLS = [
    {"cell_type": "markdown", "source": "A zebra is counted."},
    {"cell_type": "code", "source": "1 + 1"},
    {"cell_type": "markdown", "source": "Then\n\n$$ (y + 2)^2 = y^2 + 4y + 5 $$"},
]


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("project")):
        (deep := folder / "course" / "week one").mkdir(parents=True)
        (deep / "notes.md").write_text(NOTES)
        (deep / "lab.ipynb").write_text(json.dumps({"cells": CELLS}))
        return check("course", jobs=1, cache=False)


@pytest.fixture(scope="module")
def large(audit):
    """Sixty files of other steps, and then the two documents."""
    pages = book(60)
    shift = len(pages.steps)
    claims = [replace(c, steps=tuple(n + shift for n in c.steps)) for c in audit.claims]
    files = [replace(audit.files[0], path=f"page{n}.md", sheets=(), title="") for n in range(60)]
    steps = (*pages.steps, *audit.steps)
    return replace(
        audit, steps=steps, claims=(*pages.claims, *claims), files=(*files, *audit.files)
    )


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    tabs, errors = [], []

    def opened(audit, script=True, width=1280):
        write.write(audit, tmp_path / "audit.html")
        size = {"width": width, "height": 720}
        tabs.append(
            tab := browser.new_page(java_script_enabled=script, offline=True, viewport=size)
        )
        tab.set_default_timeout(20_000)
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", lambda message: errors.append(message.text))
        tab.goto((tmp_path / "audit.html").as_uri())
        return tab

    yield opened
    for tab in tabs:
        tab.close()
    assert errors == []


either_way = pytest.mark.parametrize("script", [True, False], ids=["script", "no script"])


def unit(page, words):
    """The display that follows these words."""
    return page.locator(f".unit:has-text('{words}') + .unit.display")


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def is_in_view(page, locator):
    return bottom(page.locator("nav")) - 1 <= locator.bounding_box()["y"] < 650


def test_the_first_screen_says_what_matters(show):
    page = show(SMALL, script=False)
    header = page.locator("header")
    assert bottom(header) <= 720
    for words in ("1 step refuted", "the sides differ", "omits b > 0", "counts are independent"):
        assert words in header.inner_text()
    page.locator(".graph a", has_text="model").locator("text").click()
    assert page.url.endswith("#claim-model")


@either_way
def test_the_first_screen_leads_to_the_line_of_a_mistake_and_to_its_fix(show, audit, script):
    page = show(audit, script)
    entry = page.locator(".first li", has_text="notes.md:5")
    assert "(x - 1)^2 should be (x + 1)^2" in entry.inner_text()
    assert bottom(entry) < 720
    entry.locator("a").click()
    card = page.locator(".failure:target")
    assert is_in_view(page, card)
    assert card.locator(".edit code").all_inner_texts() == [
        "− $$ f(x) = (x - 1)^2 $$",
        "+ $$ f(x) = (x + 1)^2 $$",
    ]
    card.locator(".onward").click()
    expect(unit(page, "Multiplying out").locator(".step.refuted .body")).to_be_in_viewport()


@either_way
def test_a_document_is_shown_with_a_verdict_at_each_sign(show, audit, script):
    page = show(audit, script)
    text = page.locator(".file", has_text="Squares").inner_text()
    order = [text.index(words) for words in ("Define the area by hand", "Multiplying", "Euler")]
    assert order == sorted(order)
    assert "gpverify:" not in text
    assert page.title().startswith("gpverify audit")
    chain = unit(page, "Multiplying out")
    wrong, right = chain.locator(".pin").all()
    assert [pin.get_attribute("title") for pin in (wrong, right)] == [
        "refuted, line 10",
        "proved, line 11",
    ]
    assert wrong.bounding_box()["x"] == pytest.approx(right.bounding_box()["x"], abs=1)
    assert bottom(wrong) < right.bounding_box()["y"]
    assert "mistake on line 5" in chain.locator("aside").inner_text()
    definition = unit(page, "Define the")
    note, formula = definition.locator("aside"), definition.locator(".text")
    assert "(x - 1)^2 should be (x + 1)^2" in note.inner_text()
    assert note.bounding_box()["x"] > formula.bounding_box()["x"] + formula.bounding_box()["width"]
    assert not chain.locator(".step.proved").is_visible()
    right.click()
    expect(chain.locator(".step.proved .proof")).to_be_visible()


def test_a_notebook_is_shown_cell_by_cell(show, audit):
    page = show(audit)
    notebook = page.locator(".file", has_text="zebra")
    assert notebook.locator(".origin").all_inner_texts() == ["cell 1", "cell 3"]
    note = notebook.locator("aside").inner_text()
    assert "cell 3, line 3" in note
    assert "4y + 5 should be y^2 + 4y + 4" in note


def test_rows_and_columns_stay_rows_and_columns(show, audit):
    page = show(audit)
    for place in (unit(page, "A column").locator(".text"), page.locator(".rows .math:has(mtable)")):
        at = {name: place.locator(f"mi:text-is('{name}')").bounding_box() for name in "abcduv"}
        assert at["a"]["y"] < at["b"]["y"] - 8
        assert at["c"]["y"] < at["u"]["y"] - 8
        assert at["u"]["x"] < at["v"]["x"] - 15
    assert r"a \\ b" in unit(page, "A column").locator(".step").text_content()


def test_users_text_runs_nothing(show):
    page = show(saying("<img src=x onerror=\"document.title='run'\"><script>1</script>"))
    assert page.title().startswith("gpverify audit")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


@either_way
def test_a_tile_filters_and_the_filter_stays_in_sight(show, audit, script):
    page = show(audit, script)
    assert not page.locator(".clear").is_visible()
    page.check("#only-proved")
    assert page.locator(".unit:visible").count() == 4
    assert not page.locator("#refuted").is_visible()
    page.locator("#derivations .unit:visible").last.scroll_into_view_if_needed()
    expect(page.locator(".clear")).to_be_in_viewport()
    assert "Only proved" in page.locator(".clear").inner_text()
    page.emulate_media(media="print")
    assert page.locator(".unit:visible").count() == page.locator(".unit").count()
    page.emulate_media(media="screen")
    page.check("#all")
    assert page.locator(".unit:visible").count() == page.locator(".unit").count()


@either_way
def test_a_link_shows_what_a_filter_hid(show, script):
    page = show(SMALL, script)
    page.check("#only-refuted")
    assert page.locator(".step:visible").count() == 1
    page.goto(f"{page.url}#claim-mean")
    expect(page.locator("#claim-mean .step")).to_be_visible()
    page.goto(page.url.replace("#claim", "#step"))
    assert "12 points, to 48 digits" in page.locator("#step-mean").inner_text()


def test_search_and_the_file_filter_in_a_large_report(show, large):
    assert len(large.steps) > 1000
    page = show(large)
    shown = page.locator("#derivations .item:visible")
    page.fill("#search", "ZEBRA")
    assert shown.all_inner_texts() == ["A zebra is counted."]
    page.fill("#search", r"\int_0^\infty t^{x - 1}")
    assert shown.count() == 1
    page.fill("#search", "")
    page.select_option("#file", label="page7.md")
    assert shown.count() == 20
    page.check("#only-assumed")
    assert shown.count() == page.locator("#assumptions .item:visible").count() == 7
    assert "Only assumed: 7 places" in page.locator(".clear").inner_text()


@pytest.mark.parametrize(("width", "script"), [(1280, True), (390, False)])
def test_links_and_focus_land_below_the_bar_in_a_large_report(show, large, width, script):
    page = show(large, script, width)
    for name in ("page31.md", "lab.ipynb"):
        page.locator("#coverage table a", has_text=name).click()
        title = page.locator(".file:has(> :target) > summary")
        assert name in title.inner_text()
        assert is_in_view(page, title)
    for _ in range(14):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").bounding_box()["y"] >= bottom(page.locator("nav")) - 1


def test_lists_say_what_they_list(show, audit):
    page = show(audit)
    assumed, cited = (
        page.locator("#assumptions .item", has_text=words) for words in ("notes.md:5", "euler")
    )
    assert "".join(assumed.locator("math").all_text_contents()) == "f(x)=(x−1)2"
    assert "∫" in "".join(cited.locator("math").all_text_contents())
    assert sorted(page.locator("#coverage table a").all_inner_texts()) == ["lab.ipynb", "notes.md"]
    assert "course/week one/" in page.locator("header").inner_text()
    assert "<!-- gpverify: trust" in page.locator("#open .command").inner_text()


def test_a_phone_cuts_nothing_off_and_shows_where_to_scroll(show, audit):
    page = show(audit, width=390)
    unit(page, "Euler").locator(".pin").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    overflow = "all => all.map(one => one.scrollWidth - one.clientWidth)"
    assert set(page.locator("dt:text-is('Domain') + dd:visible").evaluate_all(overflow)) == {0}
    boxes = [one.bounding_box() for one in unit(page, "A long sum").locator(".text math").all()]
    tops = sorted({round(box["y"]) for box in boxes if box["height"] > 12})
    lowest = {top: max(b["y"] + b["height"] for b in boxes if b["y"] < top - 8) for top in tops[2:]}
    assert lowest
    assert all(top - above >= 4 for top, above in lowest.items())

    def has_shadow(scroller):
        scroller.scroll_into_view_if_needed()
        box = scroller.bounding_box()
        edge = {"x": box["x"] + box["width"] - 4, "y": box["y"] + 3, "width": 3, "height": 2}
        return page.screenshot(clip=edge) != page.screenshot(clip=edge | {"x": edge["x"] - 40})

    wide = unit(page, "A long fraction").locator(".lines")
    assert has_shadow(wide)
    wide.evaluate("one => one.scrollLeft = 1e4")
    assert not has_shadow(wide)


def test_dark_on_screen_and_light_on_paper_where_no_formula_meets_its_line_number(show):
    wide = Math("", rf"\frac{{{LONG} + {LONG}}}{{2}}")
    step = replace(SMALL.steps[-1], formula=Formula(wide))
    page = show(replace(SMALL, steps=(*SMALL.steps[:-1], step)), width=720)

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert background() == "rgb(255, 255, 255)"
    assert not page.locator("nav").is_visible()
    row = page.locator("#claim-mean summary")
    formula = row.locator("math").bounding_box()
    assert bottom(row.locator(".where")) <= formula["y"]
    assert formula["x"] + formula["width"] <= 720
