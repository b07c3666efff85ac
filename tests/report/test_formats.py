import json
import re
from dataclasses import is_dataclass, replace
from pathlib import Path
from typing import get_args, get_type_hints
from xml.etree import ElementTree

import msgspec
import pytest
from report.audits import OPEN, PROVED, REFUTED, SMALL, TESTED, audit_of, book, saying

from gpverify.audit.results import Audit, Regression
from gpverify.audit.settings import KEYS
from gpverify.claims.claims import Premise
from gpverify.errors import GpverifyError, Location, Problem
from gpverify.report import write
from gpverify.report.github import annotations

DOCS = Path(__file__).parents[2] / "docs"
WEAKENED = Regression(TESTED.location, "mean", "proved", "tested")
GONE = Regression(Location("old.md", 2), "variance", "proved", None)


def junit(audit):
    root = ElementTree.fromstring(write.render(audit, ".xml"))
    return root, [case[0].tag for case in root.iter("testcase")]


def levels(audit):
    return re.findall(r"^::(\w+) file=(.*?),title", annotations(audit), re.M)


def test_json_reads_back_as_the_same_audit():
    assert msgspec.json.decode(write.render(SMALL, ".json"), type=Audit) == SMALL


@pytest.mark.parametrize("suffix", [".html", ".md", ".xml", "github"])
def test_a_suspect_step_is_shown_with_its_evidence_straight_after_the_refuted(suffix):
    premise = Premise(Location("notes.md", 3), "q = 1 - p")
    suspect = replace(
        REFUTED, verdict="open", suspect=True, reason="looks odd", premises=(premise,)
    )
    audit = audit_of(replace(OPEN, reason="is far", cause="is far"), suspect, REFUTED)
    text = annotations(audit) if suffix == "github" else write.render(audit, suffix)
    assert "suspect" in text
    assert "line 3: q = 1 - p" in re.sub("</?(span|code).*?>", "", text)
    assert suffix == ".xml" or text.index(REFUTED.reason) < text.index("odd") < text.index("is far")


def test_json_has_no_nan():
    step = replace(REFUTED, plot=replace(REFUTED.plot, lhs=(float("nan"), float("inf"))))
    assert (
        json.loads(write.render(audit_of(step), ".json"))["steps"][0]["plot"]["lhs"] == [None] * 2
    )


def test_the_documented_schema_is_that_of_the_results():
    def in_json(kind):
        return {name: hint for name, hint in get_type_hints(kind).items() if name != "sheets"}

    def classes(hint):
        if is_dataclass(hint):
            yield hint
        inner = in_json(hint).values() if is_dataclass(hint) else get_args(hint)
        for part in inner:
            yield from classes(part)

    manual = (DOCS / "reports.md").read_text(encoding="utf-8")
    sections = re.findall(r"^### (\w+)\n(.*?)(?=^#|\Z)", manual, re.M | re.S)
    documented = {name: set(re.findall(r"^\| `(\w+)`", body, re.M)) for name, body in sections}
    assert documented == {
        kind.__name__.removesuffix("Result"): set(in_json(kind)) for kind in classes(Audit)
    }


def test_every_setting_is_documented():
    table = (DOCS / "ci.md").read_text(encoding="utf-8").partition("## Settings")[2]
    assert re.findall(r"^\| `([\w-]+)`", table, re.M) == [key.replace("_", "-") for key in KEYS]


def test_junit_has_a_case_for_each_step():
    root, tags = junit(SMALL)
    assert tags == ["system-out", "failure", "failure", "skipped", "system-out"]
    assert [root.get(name) for name in ("tests", "failures", "skipped")] == ["5", "2", "1"]
    assert "a = 1, b = 2" in root.find(".//testcase[@line='8']/failure").text


@pytest.mark.parametrize(
    ("audit", "expected"),
    [
        (audit_of(OPEN, settings={"allow-open": True}, exit_code=0), ["skipped"]),
        (
            audit_of(replace(OPEN, conflict=True), settings={"allow-open": True}, exit_code=3),
            ["failure"],
        ),
        (audit_of(REFUTED, regressions=(), exit_code=0), ["skipped"]),
        (audit_of(TESTED, regressions=(WEAKENED, GONE), exit_code=1), ["failure", "failure"]),
        (audit_of(errors=(Problem(Location("a.py", 1), "raised"),), exit_code=2), ["error"]),
        (audit_of(exit_code=3), ["failure"]),
        (audit_of(OPEN, settings={"allow-open": True}, exit_code=3), ["skipped", "failure"]),
    ],
)
def test_junit_is_red_exactly_when_the_run_is(audit, expected):
    assert junit(audit)[1] == expected


def test_annotations_stand_at_file_and_line():
    assert levels(SMALL) == [("error", "notes.md,line=8"), ("error", "notes.md,line=15")]
    assert "witness:   a = 1, b = 2%0A" in annotations(SMALL)
    assert levels(replace(SMALL, settings={"allow-open": True}))[1][0] == "warning"
    assert levels(audit_of(replace(REFUTED, path="a,b%:.md"))) == [
        ("error", "a%2Cb%25%3A.md,line=8")
    ]


def test_a_notebook_annotation_names_the_cell():
    audit = audit_of(replace(REFUTED, path="n.ipynb", cell=3))
    assert levels(audit) == [("error", "n.ipynb")]
    assert "(cell 3%2C line 8)" in annotations(audit)


def test_only_regressions_are_errors_against_a_baseline():
    assert levels(replace(SMALL, regressions=(WEAKENED, GONE))) == [
        ("error", "model.py,line=9"),
        ("error", "old.md,line=2"),
        ("warning", "notes.md,line=8"),
        ("warning", "notes.md,line=15"),
    ]


def test_markdown_has_the_witness_and_a_bounded_size():
    assert "witness: `a = 1, b = 2`" in write.render(SMALL, ".md")
    long = saying("é" * 5000)
    lists = {name: getattr(long, name) * 200 for name in ("steps", "errors", "regressions")}
    for audit in (book(), replace(long, **lists)):
        report = write.render(audit, ".md")
        assert len(report.encode()) < 65_536
        assert "more, which the HTML report lists" in report


def test_the_suffix_chooses_the_format(tmp_path):
    write.write(SMALL, tmp_path / "new" / "AUDIT.XML")
    assert (tmp_path / "new" / "AUDIT.XML").read_bytes().startswith(b"<?xml")
    with pytest.raises(GpverifyError, match=r"\.html"):
        write.write(SMALL, tmp_path / "audit.pdf")


def test_a_failed_write_leaves_the_earlier_report(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "audit.json"
    write.write(SMALL, path)
    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(GpverifyError, match="No space left"):
        write.write(audit_of(PROVED), path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["file/audit.md", "folder.md"])
def test_an_unwritable_path_is_a_clear_error(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "folder.md").mkdir()
    with pytest.raises(GpverifyError, match="cannot write the report"):
        write.write(SMALL, tmp_path / name)


@pytest.mark.parametrize(
    ("repositories", "workspace", "expected"),
    [
        (["."], None, "book/part/notes.md"),
        ([], ".", "book/part/notes.md"),
        (["book"], ".", "part/notes.md"),  # checked out below the workspace
        ([".", "book"], ".", "book/part/notes.md"),  # a submodule
    ],
)
def test_annotations_name_files_from_the_repository_root(
    repositories, workspace, expected, tmp_path, monkeypatch
):
    (tmp_path / "book/part").mkdir(parents=True)
    for folder in repositories:
        (tmp_path / folder / ".git").mkdir()
    monkeypatch.chdir(tmp_path / "book/part")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path / workspace) if workspace else "")
    assert levels(audit_of(REFUTED)) == [("error", f"{expected},line={REFUTED.line}")]


def test_a_junit_class_is_the_file_and_its_package_the_folder():
    root, _ = junit(audit_of(replace(REFUTED, path="docs/v1.2/notes.md")))
    case = next(root.iter("testcase"))
    assert (case.get("classname"), case.get("file")) == ("docs.v1_2.notes_md", "docs/v1.2/notes.md")
