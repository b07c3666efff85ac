"""A run says which math and which files it did not read."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from gpverify.audit.results import Audit, FileResult
from gpverify.audit.run import run
from gpverify.audit.settings import Settings
from gpverify.errors import Location
from gpverify.report import json as json_report
from gpverify.report import markdown, terminal
from gpverify.report.html import page

FILES = {
    "a.qmd": "$$2 + 3 = 5$$\n\n$$x^2 + 1$$\n\n{{< include part.inc >}}",
    "part.inc": "\n\\be \\frac{a}{b} = c \\ee",
    "slides.pdf": "",
    "notes.typ": "",
    "more/Notes.TYP": "",
    "plot.png": "",
    "audit.html": "<title>gpverify audit: earlier</title>",
}


@pytest.fixture(scope="module")
def audits(tmp_path_factory):
    """A first run, and one from the cache."""
    folder = tmp_path_factory.mktemp("book")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return [run([Path()], Settings(root=str(folder), jobs=1)) for _ in range(2)]


def texts(audit, capsys):
    terminal.print_audit(audit)
    return capsys.readouterr().out, markdown.render(audit), page.render(audit)


def test_the_json_report_locates_what_was_not_read(audits):
    for audit in audits:
        stored = json.loads(json_report.render(audit))
        (file,) = stored["files"]
        assert [(at["path"], at["line"]) for at in file["unread"]] == [("part.inc", 2)]
        assert [(at["path"], at["line"]) for at in file["stepless_displays"]] == [("a.qmd", 3)]
        assert stored["passed_over"] == {".typ": 2, ".pdf": 1}
        assert stored["exit_code"] == 3


def test_every_report_says_what_was_not_read(audits, capsys):
    for text in texts(audits[0], capsys):
        assert "1 open step with no reading, at line 2" in text
        assert "1 display with no relation, at line 3" in text
        assert "Files passed over: 2 .typ, 1 .pdf" in text


def test_a_long_list_of_inline_relations_is_cut_except_in_html(capsys):
    places = tuple(Location("a.ipynb", line, 4) for line in (1, 1, 2, 3, 4, 5, 6))
    audit = Audit(steps=(), files=(FileResult("a.ipynb", unchecked_inline=places),))
    start = "7 inline relations not checked, at cells 4:1, 4:2, 4:3"
    ends = " and 3 more", ", 4:4, 4:5 and 1 more", ", 4:4, 4:5, 4:6."
    for text, end in zip(texts(audit, capsys), ends, strict=True):
        assert start + end in text
    for text in texts(replace(audit, files=(FileResult("a.ipynb"),)), capsys):
        assert "not read" not in text
