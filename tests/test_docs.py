"""The examples in the README and the manual run as they are shown."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gpverify import check

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    fences = re.findall(r"^(`{3,})(\w*)\n(.*?)^\1$", page.read_text("utf-8"), re.S | re.M)
    return [body for _, language, body in fences if language in languages]


def pages_with(*languages):
    chosen = [page for page in PAGES if blocks(page, *languages)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


def run(*words):
    command = [sys.executable, "-X", "utf8", *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "proofs").mkdir()
    (tmp_path / "proofs" / "one.py").write_text("from gpverify import *\nclaim('one', exp(0) > 0)")
    # The cross-check of the bundled proofs has its own test, and would double the time here.
    (tmp_path / "pyproject.toml").write_text("[tool.gpverify]\ncross-check = false\n")
    monkeypatch.chdir(tmp_path)


@pages_with("python")
def test_python_examples_run(page):
    code = "\n".join(blocks(page, "python"))
    Path("test_page.py").write_text(code, "utf-8")
    if re.search(r"^def test_", code, re.M):
        done = run("-m", "pytest", "test_page.py")
        assert done.returncode == 0, done.stdout
    else:
        audit = check("test_page.py", jobs=1)
        assert (audit.errors, audit.counts["refuted"], audit.counts["open"]) == ((), 0, 0)


@pages_with("sh")
def test_commands_run(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("gpverify "):
            done = run("-m", *shlex.split(line, comments=True))
            assert done.returncode in (0, 1), done.stdout + done.stderr
            assert done.stdout
            assert not done.stderr


@pages_with("console")
def test_shown_output_is_the_real_output(page):
    for block in blocks(page, "console"):
        command, _, shown = block.partition("\n")
        assert run("-m", *shlex.split(command.removeprefix("$ "))).stdout == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([\w./-]+\.\w{2,})(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
