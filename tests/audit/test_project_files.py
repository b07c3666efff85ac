"""Which files a run reads, runs, remembers and replaces."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

from gpverify.audit.results import Audit
from gpverify.audit.running.discovery import discover
from gpverify.audit.settings import load_settings
from gpverify.authoring.loading import load
from gpverify.cli import main
from gpverify.errors import GpverifyError
from gpverify.report import write as files

TRUE, FALSE = "$$ 2 + 3 = 5 $$\n", "$$ 2 + 3 = 6 $$\n"
HEADER = "from gpverify import *\nx = positive('x')\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)


@pytest.fixture
def check(capsys):
    def run(*options):
        code = main(["check", *options, "--format", "json", "--jobs", "1"])
        return code, [step["verdict"] for step in json.loads(capsys.readouterr().out)["steps"]]

    return run


def write(texts):
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def test_an_included_file_is_checked_once_and_afresh_after_an_edit(check, monkeypatch):
    write({"a.qmd": "{{< include _part.qmd >}}", "_part.qmd": TRUE})
    assert check(".") == (0, ["proved"])
    with monkeypatch.context() as patch:
        patch.delattr(subprocess, "Popen")
        assert check(".") == (0, ["proved"])
    write({"_part.qmd": FALSE})
    assert check("a.qmd") == (1, ["refuted"])
    assert check("_part.qmd") == (1, ["refuted"])


def test_a_file_that_was_looked_for_and_then_appears_is_read(check):
    write({"a.tex": r"\usepackage{own} \newcommand{\n}{5}" + TRUE})
    assert check("a.tex") == (0, ["proved"])
    write({"own.sty": FALSE})
    assert check("a.tex") == (1, ["refuted", "proved"])


def test_files_that_include_each_other_are_still_checked(check):
    write({"a.tex": r"\input{b}", "b.tex": FALSE + r"\input{a}"})
    assert check(".") == (2, ["refuted"])


def test_notes_named_as_the_report_are_checked_and_kept(check):
    write({"docs/notes.md": FALSE})
    assert check("docs", "--report", "docs/notes.md") == (2, ["refuted"])
    assert Path("docs/notes.md").read_text() == FALSE


@pytest.mark.parametrize("name", [f"audit{suffix}" for suffix in files.SUFFIXES])
def test_a_report_replaces_only_a_report(name):
    for _ in range(2):
        files.write(Audit(steps=()), name)
    assert discover([Path()]) == ([], [])
    write({name: "## gpverify: how we use it\n"})
    with pytest.raises(GpverifyError, match="not a report"):
        files.write(Audit(steps=()), name)


def test_a_report_with_notes_added_is_the_authors():
    report = files.render(Audit(steps=(), command="gpverify check"), ".md")
    write({"plain.md": report, "noted.md": report + "\n" + FALSE})
    assert discover([Path()]) == ([Path("noted.md")], [])


def test_in_a_folder_only_proofs_are_run():
    proofs = {
        "proofs/broken.py": "def (",
        "proofs/direct.py": "from gpverify.library import distributions",
        "proofs/installed.py": "from our_package import *\nclaim('c', x > 0)",
        "proofs/sibling.py": "from direct import *",
        "proofs/sub/relative.py": "from .. import sibling",
    }
    write(
        proofs | {"proofs/plot.py": "import style  # no gpverify", "proofs/style.py": "import plot"}
    )
    assert discover([Path()]) == (list(map(Path, proofs)), [])


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("claim('c', x > 1)", [6]),
        ("import gpverify as g; g.claim('c', x > 1)", [6]),
        ("main()", [6]),
        ("chain.eq(2 * x)", [6]),
        ("print(check(chain))", []),
    ],
)
def test_claims_that_only_a_script_would_make_are_an_error(body, lines):
    above = "chain = calc('k', x).eq(x)\ndef main():\n    [claim(n, x > 1) for n in 'ab']\n"
    write({"p.py": f"{HEADER}{above}if __name__ == '__main__':\n    {body}"})
    assert [problem.location.line for problem in load(Path("p.py")).problems] == lines


def test_a_link_is_followed_only_within_the_project():
    write({"private.md": "", "p/pyproject.toml": "", "p/README.md": "", "p/docs/a.txt": ""})
    Path("p/docs/in.md").symlink_to("../README.md")
    Path("p/docs/out.md").symlink_to("../../private.md")
    found, (problem,) = discover([Path("p/docs")])
    assert (found, problem.location.path) == ([Path("p/docs/in.md")], "p/docs/out.md")
    assert discover([Path("p/docs/out.md")]) == ([Path("p/docs/out.md")], [])


def test_a_path_takes_the_settings_of_its_own_project(check):
    table = "[tool.gpverify]\n"
    write({"pyproject.toml": table + "seed = 1", "plain/pyproject.toml": "[project]"})
    write({"p/pyproject.toml": table + "assume = ['x > 0']", "p/a.md": r"$$ \sqrt{x^2} = x $$"})
    assert check("p/a.md") == (0, ["proved"])
    assert main(["explain", "p/a.md:1", "--jobs", "1"]) == 0
    assert load_settings(Path(), paths=[Path("plain/a.md")]).seed == 1
    with pytest.raises(GpverifyError, match="one project at a time"):
        load_settings(Path(), paths=[Path("a.md"), Path("p/a.md")])


def test_the_baseline_misses_no_step_of_a_removed_input(check):
    write({"a.tex": TRUE + r"\input{part}", "part.tex": "$$ 1 + 1 = 2 $$", "b.md": "$$ 2 < 3 $$"})
    check("a.tex", "b.md", "--report", "base.json")
    assert check("b.md", "--baseline", "base.json")[0] == 0
    write({"a.tex": TRUE})
    assert check("a.tex", "--baseline", "base.json")[0] == 1
    older = json.loads(Path("base.json").read_text())
    older["files"] = [{"path": file["path"]} for file in older["files"]]
    write({"base.json": json.dumps(older)})
    assert check("a.tex", "b.md", "--baseline", "base.json")[0] == 1


def test_a_worse_run_does_not_become_its_own_baseline(check):
    both = ("a.md", "--baseline", "base.json", "--report", "base.json")
    write({"a.md": TRUE})
    check("a.md", "--report", "base.json")
    write({"a.md": TRUE + FALSE})
    assert [check(*both)[0], check(*both)[0]] == [1, 1]
    write({"a.md": TRUE + "\n$$ 1 + 1 = 2 $$"})
    assert check(*both)[0] == 0
    assert len(json.loads(Path("base.json").read_text())["steps"]) == 2


@pytest.mark.parametrize("part", [["a.md"], ["a.md", "b.md", "-k", "a.md"]])
def test_a_run_of_a_part_does_not_replace_the_baseline(check, part):
    write({"a.md": TRUE, "b.md": "$$ 1 + 1 = 2 $$"})
    check("a.md", "b.md", "--report", "base.json")
    whole = Path("base.json").read_text()
    assert check(*part, "--baseline", "base.json", "--report", "base.json") == (0, ["proved"])
    assert Path("base.json").read_text() == whole


def test_lemmas_of_one_name_are_told_apart(capsys):
    uses = ["first", "second", "[second, first]", "'lemmas.bound'"]
    write(
        {
            "one/lemmas.py": HEADER + "bound = claim('bound', x > 1)",
            "two/lemmas.py": HEADER + "bound = claim('bound', x > 0)",
            "p.py": HEADER
            + "from one.lemmas import bound as first\nfrom two.lemmas import bound as second\n"
            + "".join(f"claim('c{n}', x > -1, uses={use})\n" for n, use in enumerate(uses)),
        }
    )
    main(["check", "p.py", "--format", "json", "--jobs", "1"])
    report = json.loads(capsys.readouterr().out)
    verdicts = [step["verdict"] for step in report["steps"]]
    assert verdicts == ["open", "proved", "open", "open", "refuted", "proved"]
    assert "several claims are named lemmas.bound" in report["errors"][0]["message"]
