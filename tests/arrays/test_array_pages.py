"""Steps and pages about arrays, from their text to their verdicts. All are model-labelled."""

import json
from pathlib import Path

import pytest
from array_steps import judgements, page_of, verdicts

HERE = Path(__file__).parent
CASES = [json.loads(x) for x in (HERE.parent / "data/arrays.jsonl").read_text("utf-8").splitlines()]
SLIPS = json.loads((HERE / "pages/slips.json").read_text("utf-8"))
SNIPPETS = [x.split("|", 1) for x in (HERE / "pages/snippets.txt").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_true_step_passes_and_a_false_one_is_refuted(case):
    formula = f"{case['lhs']} {case['rel']} {case['rhs']}"
    found = verdicts(page_of(formula, case["assume"], case["define"]))
    assert found in (("proved", "tested") if case["holds"] else ("refuted",))


@pytest.mark.parametrize("name", SLIPS)
def test_a_correct_page_raises_no_alarm(name):
    found = verdicts((HERE / f"pages/{name}.md").read_text("utf-8")).split()
    assert "proved" in found
    assert not {"refuted", "suspect"} & set(found)


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_in_a_page_is_found(name):
    text = (HERE / f"pages/{name}.md").read_text("utf-8").replace(*SLIPS[name])
    if name == "backprop":  # a missing transpose, where nothing rules out a symmetric matrix
        assert any("symmetric" in one.reason for _, one in judgements(text))
    else:
        assert "refuted" in verdicts(text)


@pytest.mark.parametrize(("expected", "text"), SNIPPETS)
def test_what_the_words_say_decides_the_verdict(expected, text):
    assert verdicts(text.replace("¶", "\n\n")) == expected


def test_the_example_is_proved_without_directives():
    text = (HERE.parents[1] / "examples/bayesian-regression.md").read_text("utf-8")
    assert set(verdicts(text).split()) == {"proved"}
