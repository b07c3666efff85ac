"""What is printed can be used, whatever the encoding of the output."""

import io
import shlex
import signal
import sys
from pathlib import Path

import pytest

from gpverify.audit.spelling import escape, spell, unescape
from gpverify.cli import main
from gpverify.numeric.replay import parse_assignments

PAGE = r"""<!-- gpverify: assume \bar{x} > 0 -->
$$ (\alpha_0 + \bar{x})^2 = \alpha_0^2 + \bar{x}^2 $$
"""
PROOF = r"""from gpverify import *
(ж, a, b), θ, i = real("ж \\alpha α"), real.family("θ"), natural("i")
calc("slip", summation(i, 1, 2)(θ[i]) + ж + a).eq(θ[1] + b)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def in_cp1252(*words):
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
        assert main([*words, "--jobs=1"]) == 1
        return sys.stdout.buffer.getvalue()

    return in_cp1252


@pytest.mark.parametrize(("name", "text"), [("é заметки.md", PAGE), ("a.py", PROOF)], ids=[0, 1])
def test_the_printed_command_replays(run, name, text):
    Path(name).write_text(text, encoding="utf-8")
    lines = run("check", name, "--assume=α_0 > 0").splitlines()
    [command] = [line.decode("ascii") for line in lines if line.startswith(b"  replay")]
    assert b"the step fails here" in run(*shlex.split(command)[2:])


def test_annotations_are_in_utf_8(run):
    Path("é.md").write_text(PAGE, encoding="utf-8")
    assert run("check", "é.md", "--format=github").decode().startswith("::error file=é.md,")


@pytest.mark.parametrize(
    ("name", "spelled"),
    [
        ("y_12", "y_12"),
        ("α_0", r"\alpha_0"),
        ("x\u0304", r"\bar{x}"),
        ("θ_{1,2}", r"\theta_{1,2}"),
        ("é😀", r"\u00e9\U0001f600"),
    ],
)
def test_names_in_ascii(name, spelled):
    assert escape(spell(name)) == spelled
    assert unescape(escape(name)) == name
    assert parse_assignments(f"{spelled}=1, b=2") == {spelled: "1", "b": "2"}
