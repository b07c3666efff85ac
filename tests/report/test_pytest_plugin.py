"""The plugin, run as a user would run it."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest

from gpverify import pytest_plugin
from gpverify.pytest_items import Collection

PROOF = """\
from gpverify import calc, model, real

x = real("x")
square = (
    calc("square", (x + 1) ** 2)
    .eq(x**2 + 2 * x + 1, name="expand")
    .eq(x**2 + 3 * x + 1, name="slip")
)
model("counts", "The counts are independent.")
"""
NOTES = """\
<!-- gpverify: assume a > 0 -->
$$ (a + 1)^2 = a^2 + 2a + 1 $$

$$ 1 + \\strange{a} = 2 \\strange{b} $$
"""
RAISES = "raise RuntimeError('it ran')\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in {"pyproject.toml": "", **files}.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(content, encoding="utf-8")

    return write


def run(*args):
    """pytest's output, and each item's outcome and message by its name."""
    Path("results.xml").unlink(missing_ok=True)
    plugins = {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_PLUGINS": "gpverify.pytest_plugin",
        "PYTEST_ADDOPTS": "--junitxml=results.xml -ra -p no:cacheprovider",
    }
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")} | plugins
    command = [sys.executable, "-m", "pytest", *args]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
    ran = Path("results.xml").exists()
    cases = ElementTree.parse("results.xml").iter("testcase") if ran else ()
    outcomes = {case.get("name"): case[0].tag if len(case) else "passed" for case in cases}
    return done.stdout + done.stderr, outcomes


def collected(*args):
    output, _ = run("--collect-only", "-q", *args)
    return [line for line in output.splitlines() if "::" in line]


def test_a_project_that_does_not_opt_in_pays_nothing(project):
    test = (
        "import sys\ndef test_modules():\n"
        "    assert [m for m in sys.modules if 'gpverify.' in m] == ['gpverify.pytest_plugin']\n"
    )
    project({"test_it.py": test, "proofs/a.py": RAISES, "notes.md": NOTES})
    assert run()[1] == {"test_modules": "passed"}


def test_each_step_is_an_item_also_under_xdist(project):
    broken = "import gpverify; " + RAISES
    project({"proofs/a.py": PROOF, "proofs/broken.py": broken, "docs/conf.py": RAISES})
    output, outcomes = run("--gpverify", "-p", "xdist", "-n", "2")
    assert outcomes == {
        "square[expand]": "passed",
        "square[slip]": "failure",
        "counts": "skipped",
        "input-error": "failure",
    }
    for part in ("proofs/a.py:7: refuted", "witness:   x = ", "proofs/a.py:9: assumed"):
        assert part in output
    assert "proofs/broken.py:1: " in output
    assert "docs/conf.py" not in output


def test_configured_paths_join_the_tests_and_can_be_selected(project):
    settings = '[tool.pytest.ini_options]\ntestpaths = ["tests"]\ngpverify_paths = ["proofs"]\n'
    test = "def test_it(): pass"
    project({"pyproject.toml": settings, "proofs/a.py": PROOF, "tests/test_it.py": test})
    chain = ["proofs/a.py::square[expand]", "proofs/a.py::square[slip]"]
    assert collected("-k", "square or test_it") == ["tests/test_it.py::test_it", *chain]
    assert collected("proofs/a.py::square") == chain
    assert collected("tests") == ["tests/test_it.py::test_it"]
    assert not list(Path().glob(".gpverify*"))  # nothing was checked, so nothing was cached


def test_names_and_paths_stay_text(project):
    proof = PROOF.replace('"square"', r'"a\n::error::\x1b[2J##[error]"')
    project({"proofs/##[error]\x1b[2J.py": proof})
    output, outcomes = run("--gpverify", "-q", "-k", "slip")
    assert list(outcomes.values()) == ["failure"]
    assert not re.search(r"^::|##\[|\x1b", output, re.M)


def test_allow_open_skips_an_open_step(project):
    project({"notes.md": NOTES})
    assert run("--gpverify", "notes.md")[1] == {"line-2": "passed", "line-4": "failure"}
    project({"pyproject.toml": '[tool.gpverify]\nallow-open = true\npaths = ["notes.md"]'})
    assert run("--gpverify")[1] == {"line-2": "passed", "line-4": "skipped"}


def test_a_baseline_excuses_only_what_it_knew(project):
    project({"proofs/a.py": PROOF})
    command = [sys.executable, "-m", "gpverify", "check", "--jobs=1", "--report=old.json"]
    assert subprocess.run(command, capture_output=True, timeout=120).returncode == 1
    settings = '[tool.gpverify]\nbaseline = "old.json"\njobs = 1'
    worse = PROOF.replace('(x + 1) ** 2)\n    .eq(x**2 + 2 * x + 1, name="expand")', "x)")
    project({"pyproject.toml": settings, "proofs/a.py": worse + 'calc("new", x).eq(x + 1)\n'})
    output, outcomes = run("--gpverify")
    assert outcomes == {
        "square[slip]": "skipped",
        "counts": "skipped",
        "new": "failure",
        "baseline": "failure",
    }
    assert "was proved, now gone: expand" in output


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("alow-open = true", "pyproject.toml:2: [tool.gpverify]: unknown setting alow-open"),
        ('paths = ["missing"]', "missing: cannot be read"),
        ('paths = ["empty"]', "empty: no step was found"),
    ],
)
def test_a_wrong_setting_never_passes(project, settings, message):
    project({"pyproject.toml": f"[tool.gpverify]\n{settings}", "empty/a.csv": ""})
    output, outcomes = run("--gpverify")
    assert message in output
    assert set(outcomes.values()) <= {"failure"}


def test_a_run_that_checks_nothing_fails(project):
    assumed = "from gpverify import model\nmodel('counts', 'The counts are independent.')\n"
    project({"proofs/a.py": assumed})
    output, outcomes = run("--gpverify")
    assert outcomes == {"counts": "failure"}
    assert "proofs/a.py:2: nothing was checked" in output


def test_pytest_6_is_refused_only_when_a_project_opts_in(monkeypatch):
    old = SimpleNamespace(__version__="6.2.5", UsageError=pytest.UsageError)
    monkeypatch.setitem(sys.modules, "pytest", old)
    plugin, parser = runpy.run_path(pytest_plugin.__file__), Mock()
    plugin["pytest_addoption"](parser)
    assert parser.addini.call_args.kwargs["type"] in ("pathlist", "args", "linelist")
    plugin["pytest_configure"](SimpleNamespace(getoption=lambda _: False, getini=lambda _: []))
    with pytest.raises(pytest.UsageError, match=r"need pytest 7 or later, not 6\.2\.5"):
        plugin["pytest_configure"](SimpleNamespace(getoption=lambda _: True))


def test_no_hook_needs_more_than_pluggy_1_0():
    hooks = [getattr(member, "pytest_impl", None) for member in vars(Collection).values()]
    assert {bool(options["wrapper"]) for options in hooks if options} == {False}
