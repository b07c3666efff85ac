"""The HTML report in Chromium, with JavaScript turned off."""

import shutil

import pytest
from report.audits import SMALL

from gpverify.report import write

playwright = pytest.importorskip("playwright.sync_api")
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


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser.new_page(java_script_enabled=False, offline=True)
        browser.close()


@pytest.fixture
def page(tab, tmp_path):
    write.write(SMALL, tmp_path / "audit.html")
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(media="screen", color_scheme="light")
    tab.goto((tmp_path / "audit.html").as_uri())
    return tab


def test_the_first_screen_says_what_matters(page):
    header = page.locator("header")
    box = header.bounding_box()
    assert box["y"] + box["height"] <= 720
    for words in ("1 step refuted", "the sides differ", "omits b > 0", "counts are independent"):
        assert words in header.inner_text()
    top, bottom = (part.bounding_box() for part in page.locator(".display mfrac > *").all())
    assert top["y"] < bottom["y"]


def test_filters_and_links(page):
    page.check("#only-refuted")
    assert page.locator(".step:visible").count() == 1
    assert page.locator(".step.refuted").is_visible()
    assert not page.locator("#step-mean").is_visible()
    page.goto(f"{page.url}#step-mean")  # a link opens its step, even one that the filter hid
    playwright.expect(page.locator("#step-mean")).to_be_visible()
    assert "12 points, to 48 digits" in page.locator("#step-mean").inner_text()
    page.locator(".graph a", has_text="model").locator("text").click()
    assert page.url.endswith("#claim-model")


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.locator(".step.refuted summary").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_dark_on_screen_and_light_on_paper(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.emulate_media(media="print")
    assert background() == "rgb(255, 255, 255)"
    assert not page.locator("nav").is_visible()
