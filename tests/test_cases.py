"""The labelled cases as documents, through the whole audit."""

from cases import load

from gpverify import check


def test_true_cases_are_proved_and_false_ones_refuted_mostly_with_a_repair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = {f"{case.id}.md": case for case in load("gamma-poisson") + load("traps")}
    for name, case in cases.items():
        given = [("assume", case.assume), ("define", case.define)]
        head = "".join(f"<!-- gpverify: {verb} {tex} -->\n" for verb, texs in given for tex in texs)
        (tmp_path / name).write_text(f"{head}$$ {case.lhs} {case.rel} {case.rhs} $$", "utf-8")
    steps = check(".", jobs=1).steps
    expected = {name: "proved" if case.holds else "refuted" for name, case in cases.items()}
    assert {step.path: step.verdict for step in steps} == expected
    repaired = [bool(step.repairs) for step in steps if step.verdict == "refuted"]
    assert sum(repaired) > len(repaired) / 2
