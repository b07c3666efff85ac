"""The command line, end to end."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from gpverify.cli import main

TRUE = "<!-- gpverify: assume a > 0 -->\n\n$$ \\Gamma(a+1) = a \\Gamma(a) $$\n"
FALSE = "<!-- gpverify: assume b > 0 -->\n<!-- gpverify: assume E \\geq 0 -->\n"
FALSE += "$$ \\frac{E}{b+E} = (b/E+1)^{-1} $$\n"
OPEN = "$$ \\int f(x) \\, dx = \\int g(x) \\, dx $$\n"
HEADER = "from gpverify import *\nx = positive('x')\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)


@pytest.fixture
def check(capsys):
    def run(files, *options):
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        code = main(["check", *files, "--format", "json", "--jobs", "1", *options])
        return code, json.loads(capsys.readouterr().out)

    return run


def proof(body):
    return HEADER + dedent(body).lstrip("\n")


def verdicts(report):
    return [step["verdict"] for step in report["steps"]]


def test_exit_codes_and_their_precedence(check):
    assert check({"true.md": TRUE})[0] == 0
    assert check({"true.md": TRUE, "open.md": OPEN})[0] == 3
    assert check({"true.md": TRUE, "open.md": OPEN}, "--allow-open")[0] == 0
    assert check({"open.md": OPEN}, "--allow-open")[0] == 3
    assert check({"open.md": OPEN, "false.md": FALSE})[0] == 1
    code, report = check({"false.md": FALSE}, "missing.md")
    assert (code, verdicts(report)) == (2, ["refuted"])


@pytest.mark.parametrize("options", [[], ["a.md", "--digits", "3"], ["a.md", "--report", "a.pdf"]])
def test_wrong_usage_is_one_line(capsys, options):
    assert main(["check", *options]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_a_witness_replays_and_hypotheses_are_explained(check, capsys):
    _, report = check({"false.md": FALSE, "true.md": TRUE})
    step = report["steps"][0]
    assert (step["line"], step["witness"]["values"]["E"]) == (3, "0")
    assert main(shlex.split(step["replay"])[1:]) == 1
    assert "right = undefined" in capsys.readouterr().out
    assert main(["explain", "true.md:3"]) == 0
    assert "a > 0 is needed: with a ≥ 0 the step fails at a = 0" in capsys.readouterr().out


def test_faulty_proof_files_are_located_and_the_others_checked(check):
    code, report = check(
        {
            "raises.py": proof("claim('kept', x > 0)\n1 / 0"),
            "dies.py": "import os\nos._exit(0)",
            "vacuous.py": proof("claim('never', x.eq(1), given=[x < 0])"),
            "circle.py": proof("claim('p', x > 0, uses=['q'])\nclaim('q', x > 0, uses=['p'])"),
            "unknown.py": proof("claim('r', x > 0, uses=['kep'])"),
        }
    )
    errors = {
        (e["location"]["path"], e["location"]["line"]): e["message"] for e in report["errors"]
    }
    assert code == 2
    assert "ZeroDivisionError" in errors["raises.py", 4]
    assert "died" in errors["dies.py", 0]
    assert "contradictory" in errors["vacuous.py", 3]
    assert "circular dependency" in errors["circle.py", 3]
    assert "did you mean kept" in errors["unknown.py", 3]
    assert verdicts(report) == ["proved", "open", "open", "open", "open"]


def test_a_broken_claim_weakens_all_that_use_it(check):
    body = """
        setting = model('setting', 'x is a rate')
        base = claim('base', (x + x).eq(2 * x), uses=[setting])
        middle = claim('middle', x > 0, uses=[base])
        claim('top', x >= 0, uses=[middle])
    """
    _, report = check({"p.py": proof(body)})
    assert verdicts(report) == ["assumed", "proved", "proved", "proved"]
    assert report["claims"][-1]["assumes"] == ["setting: x is a rate"]
    _, report = check({"p.py": proof(body.replace("2 * x", "3 * x"))})
    assert verdicts(report) == ["assumed", "refuted", "open", "open"]
    assert report["steps"][-1]["reason"] == "it rests on middle, which is open"


def test_a_proof_that_takes_an_assumption_as_given_is_only_assumed(check):
    body = """
        y = real('y')
        bound = cited('bound', 'a bound', functions.cosh(y) <= exp(y**2 / 2), reference='a text')
        claim('leans', functions.cosh(y) <= exp(y**2 / 2), uses=bound)
    """
    _, report = check({"p.py": proof(body)})
    assert verdicts(report) == ["assumed", "assumed"]
    assert report["steps"][1]["lemmas"] == ["bound"]


def test_an_expected_counterexample_passes_only_with_a_witness(check):
    body = "counterexample('no', x > 1)\ncounterexample('yes', x > 0)"
    _, report = check({"p.py": proof(body)})
    assert verdicts(report) == ["proved", "open"]
    assert report["steps"][0]["witness"]


def test_a_slip_that_the_next_step_undoes_is_pointed_out(check):
    _, report = check({"p.py": proof("calc('c', x + x).eq(3 * x).eq(2 * x)")})
    assert verdicts(report) == ["refuted", "refuted"]
    assert "conclusion survives" in report["steps"][0]["repairs"][-1]["message"]


def test_a_member_is_read_one_way_throughout_its_chain(check):
    page = "<!-- gpverify: assume a, b, c > 0 -->\n$$ \\frac{a}{bc} = a/bc = \\frac{ac}{b} $$"
    assert sorted(verdicts(check({"a.md": page})[1])) == ["open", "proved"]


def test_a_guessed_domain_refutes_only_what_fails_almost_everywhere(check):
    page = "$$ \\sqrt{x^2} = x $$\n\n$$ (y+1)^2 = y^2 + 3y + 1 $$\n\n$$ \\frac{z^2}{z} = z $$"
    first, second, third = verdicts(check({"a.md": page})[1])
    assert first not in ("refuted", "proved", "tested")
    assert (second, third) == ("refuted", "proved")


def test_the_baseline_is_a_ratchet(check):
    check({"a.md": TRUE + FALSE}, "--report", "base.json")
    assert check({"a.md": "Moved.\n\n" + TRUE + FALSE}, "--baseline", "base.json")[0] == 0
    code, report = check({"a.md": FALSE}, "--baseline", "base.json")
    assert (code, [change["now"] for change in report["regressions"]]) == (1, [None])


def test_a_stored_report_of_the_first_schema_opens_whole():
    import msgspec

    from gpverify.audit.running.baseline import load_baseline

    file = Path(__file__).parent.parent / "data" / "report-schema-1.json"
    stored, loaded = json.loads(file.read_bytes()), msgspec.json.encode(load_baseline(file))

    def holds(whole, part):
        if isinstance(part, dict):
            return all(key in whole and holds(whole[key], value) for key, value in part.items())
        if isinstance(part, list):
            return len(whole) == len(part) and all(map(holds, whole, part))
        return whole == part

    assert holds(json.loads(loaded), stored)


def test_the_cache_saves_work_and_never_changes_a_verdict(check, monkeypatch):
    _, fresh = check({"a.md": TRUE + FALSE})
    assert Path(".gpverify_cache/.gitignore").read_text() == "*\n"
    with monkeypatch.context() as patch:
        patch.delattr(subprocess, "Popen")
        assert check({"a.md": TRUE + FALSE})[1] == fresh
    for entry in Path(".gpverify_cache").glob("*/*"):
        entry.write_bytes(entry.read_bytes().replace(b'"refuted"', b'"proved"'))
    assert check({"a.md": TRUE + FALSE})[1] == fresh
    assert check({"a.md": TRUE + FALSE}, "--no-cache", "--jobs", "2")[1] == fresh


def test_a_time_out_is_open_and_is_not_cached(check):
    code, report = check({"a.md": TRUE}, "--timeout", "0.0001")
    assert (code, report["steps"][0]["cause"]) == (3, "time limit")
    assert check({"a.md": TRUE})[0] == 0


def test_a_pattern_selects_steps(check):
    code, report = check({"p.py": proof("claim('good', x > 0)\nclaim('bad', x > 1)")}, "-k", "GO*D")
    assert (code, verdicts(report)) == (0, ["proved"])


def test_an_unwritable_report_fails_the_run_but_loses_no_result(check):
    Path("taken.html").mkdir()
    code, report = check({"a.md": TRUE}, "--report", "taken.html")
    assert (code, verdicts(report)) == (2, ["proved"])


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
def test_an_interrupt_leaves_no_process():
    Path("p.py").write_text("import os\nprint(os.getpid(), flush=True)\nwhile True: pass")
    command = [sys.executable, "-m", "gpverify", "check", "p.py"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        worker = int(process.stderr.readline())
        process.terminate()
        assert process.stderr.read() == "gpverify: interrupted\n"
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_closed_pipe_ends_quietly():
    Path("a.md").write_text(OPEN)
    command = [sys.executable, "-m", "gpverify", "check", "a.md"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode != 0
