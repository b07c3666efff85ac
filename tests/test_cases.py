"""The labelled cases as documents, through the whole audit."""

from cases import load

from gpverify import check
from gpverify.audit.diagnosis.mending.blame import Mender
from gpverify.audit.judging.readings import StepJudge

CASES = load("gamma-poisson") + load("traps")


def audited(cases, folder):
    for case in cases:
        given = [("assume", case.assume), ("define", case.define)]
        head = "".join(f"<!-- gpverify: {verb} {tex} -->\n" for verb, texs in given for tex in texs)
        (folder / f"{case.id}.md").write_text(
            f"{head}$$ {case.lhs} {case.rel} {case.rhs} $$", "utf-8"
        )
    return check(".", jobs=1).steps


def test_true_cases_are_proved_and_false_ones_refuted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Repairs cost more than verdicts, so the next test seeks them for a sample.
    monkeypatch.setattr(Mender, "search", lambda *_: None)
    monkeypatch.setattr(StepJudge, "_diagnose", lambda _self, _worker, _id, judged: judged)
    expected = {f"{case.id}.md": "proved" if case.holds else "refuted" for case in CASES}
    assert {step.path: step.verdict for step in audited(CASES, tmp_path)} == expected


def test_most_false_cases_get_a_repair(tmp_path, monkeypatch, sample):
    monkeypatch.chdir(tmp_path)
    steps = audited(sample((case for case in CASES if not case.holds), 10), tmp_path)
    assert {step.verdict for step in steps} == {"refuted"}
    assert sum(bool(step.repairs) for step in steps) > len(steps) / 2
