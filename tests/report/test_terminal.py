import io
import subprocess
import sys
from dataclasses import replace

import pytest
from report.audits import ASSUMED, OPEN, PROVED, REFUTED, SMALL, audit_of, book

from gpverify.audit.results import Regression
from gpverify.errors import Location, Problem
from gpverify.numeric.evidence import Witness
from gpverify.report import phrases, summaries, terminal


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def printed(capsys):
    def run(audit, **options):
        terminal.print_audit(audit, **options)
        return capsys.readouterr().out

    return run


def test_a_refuted_step_comes_first_with_all_that_mends_it(printed):
    first = printed(SMALL).split("\n\n")[0]
    assert first.splitlines() == [
        "refuted notes.md:8 kernel",
        r"  written    = \Gamma(a) b^a",
        "  read as    Γ(a)/b^a = Γ(a) b^a",
        "  domain     a > 0, b > 0",
        "  reason     the sides differ",
        "  witness    a = 1, b = 2",
        "  left       1/2",
        "  right      2",
        "  certified  by exact arithmetic",
        "  repair     replace a by -a in the exponent (then proved)",
        "  replay     gpverify explain notes.md:8 --at 'a=1, b=2'",
    ]


def test_the_summary_counts_each_verdict(printed):
    assert printed(SMALL).splitlines()[-2:] == [
        "5 steps in 2 files: 1 refuted, 1 open, 1 assumed, 1 tested, 1 proved",
        "1 step refuted, 1 step open.",
    ]


def test_the_undefined_subterm_is_named(printed):
    witness = Witness({"E": "0"}, "1", "undefined", "b/E divides by zero")
    assert "undefined  b/E divides by zero" in printed(audit_of(replace(REFUTED, witness=witness)))


def test_errors_and_regressions_have_their_places(printed):
    errors = (Problem(Location("a.ipynb", 2, 5), "bad"), Problem(Location("b.md", 0), "binary"))
    worse = (Regression(Location("c.md", 4), "mean", "proved", None),)
    out = printed(audit_of(PROVED, errors=errors, regressions=worse))
    for line in ("a.ipynb:cell 5:2: bad", "b.md: binary", "c.md:4 mean: was proved, now gone"):
        assert line in out


def test_a_book_fits_a_few_screens_unless_verbose(printed):
    out = printed(book())
    assert len(out.splitlines()) < 100
    assert "1,400  matrices" in out
    assert "above line 14:\n         <!-- gpverify: define f(x) = 2x -->" in out
    lines = printed(book(), verbose=True).splitlines()
    assert sum(line.startswith(tuple(phrases.MARKS)) for line in lines) == 4000


def test_a_conflict_is_never_folded_into_a_group(printed):
    conflict = replace(OPEN, conflict=True, reason="a bug in gpverify", line=99)
    assert printed(audit_of(*[OPEN] * 20, conflict)).startswith("open    notes.md:99")


def test_the_directive_that_settles_most_ranks_first_and_trust_never_does():
    def asking(directive):
        return replace(OPEN, insertion=replace(OPEN.insertion, new=f"% gpverify: {directive}"))

    audit = audit_of(*[asking("trust me")] * 3, asking("assume a > 0"), OPEN, OPEN)
    assert [len(one.steps) for one in summaries.suggestions(audit)] == [2, 1]


@pytest.mark.parametrize(
    ("audit", "expected"),
    [
        (audit_of(), "Nothing was checked"),
        (audit_of(ASSUMED), "Nothing was checked"),
        (audit_of(ASSUMED, regressions=()), "Nothing was checked"),
        (audit_of(PROVED, ASSUMED), "No step is refuted or open; 1 assumed"),
        (audit_of(REFUTED, regressions=()), "1 step refuted, none worse than the baseline"),
    ],
)
def test_the_outcome_claims_no_more_than_was_checked(audit, expected):
    assert phrases.outcome(audit) == expected


def test_one_step_in_full(capsys):
    terminal.print_step(replace(PROVED, uses=("model",)))
    out = capsys.readouterr().out
    assert "    fact: ∫ … = Γ(a)/b^a\n      needs b > 0\n      ring: a = a\n" in out
    for part in ("12 points, to 48 digits", "boundary: 4", "DLMF 5.2.1", "uses       model"):
        assert part in out


def test_output_survives_an_ascii_stream(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    terminal.print_audit(SMALL)
    assert rb"\u0393(a)/b^a" in stream.buffer.getvalue()


def test_colour_and_progress_only_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "TTY_COMPATIBLE", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for stream, drawn in ((Terminal(), True), (io.StringIO(), False)):
        monkeypatch.setattr(sys, "stdout", stream)
        monkeypatch.setattr(sys, "stderr", stream)
        with terminal.progress() as update:
            update(3, 7)
        terminal.print_audit(audit_of(replace(REFUTED, name="[blink]x[/blink]")))
        assert ("3/7" in stream.getvalue()) == drawn
        assert ("\x1b[1;31mrefuted" in stream.getvalue()) == drawn
        assert "[blink]x[/blink]" in stream.getvalue()


def test_piped_output_imports_nothing_heavy():
    script = (
        "import sys; from gpverify.audit.results import Audit;"
        "from gpverify.report import terminal, write; terminal.print_audit(Audit(steps=()));"
        "sys.exit(len({'rich', 'jinja2', 'latex2mathml'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
