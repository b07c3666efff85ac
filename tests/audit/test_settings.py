from pathlib import Path

import pytest

from gpverify.audit.running.discovery import discover
from gpverify.audit.settings import load_settings
from gpverify.errors import GpverifyError


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def test_settings_are_found_from_a_subfolder_and_the_caller_wins(monkeypatch):
    write("pyproject.toml", '\ufeff[tool.gpverify]\npaths = ["docs"]\nseed = 3\nassume = ["a > 0"]')
    write("src/empty")
    monkeypatch.chdir("src")
    settings = load_settings(Path(), {"seed": 5, "assume": ["b > 0"]})
    assert Path(settings.paths[0]) == Path("../docs")
    assert (settings.seed, settings.assume) == (5, ("a > 0", "b > 0"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("alow-open = true", "did you mean allow-open"),
        ("digits = 5", ">= 30"),
        ('paths = "docs"', "expected array"),
    ],
)
def test_a_bad_setting_is_an_error_at_its_line(line, message):
    write("pyproject.toml", f"[project]\n\n[tool.gpverify]\nseed = 1\n{line}\n")
    with pytest.raises(GpverifyError, match=message) as caught:
        load_settings(Path())
    assert str(caught.value.location) == "pyproject.toml:5"


def test_python_runs_only_when_named_or_in_a_proofs_folder():
    for name in ["docs/conf.py", "docs/A.MD", "docs/a.txt", "proofs/deep/p.py", ".git/x.md"]:
        write(name, "import gpverify")
    assert discover([Path()]) == ([Path("docs/A.MD"), Path("proofs/deep/p.py")], [])
    assert discover([Path("docs/conf.py")]) == ([Path("docs/conf.py")], [])


def test_a_project_below_a_folder_called_proofs_does_not_run_its_scripts(monkeypatch):
    write("proofs/project/docs/conf.py", "import gpverify")
    monkeypatch.chdir("proofs/project")
    assert discover([Path("docs").resolve(), Path()]) == ([], [])


def test_bad_paths_are_problems_and_link_loops_end():
    write("docs/a.md")
    Path("docs/again").symlink_to(".")
    Path("docs/loop.md").symlink_to("loop.md")
    files, problems = discover([Path("docs"), Path("missing.md"), Path("docs/a.md")])
    assert files == [Path("docs/a.md")]
    assert [problem.location.path for problem in problems] == ["docs/loop.md", "missing.md"]
