from dataclasses import replace

import pytest

from gpverify.audit.results import StepResult
from gpverify.audit.running.baseline import compare, load_baseline
from gpverify.errors import GpverifyError


def step(key, verdict, **more):
    return replace(StepResult(path="a.md", line=1, key=key, verdict=verdict, reason=""), **more)


def changes(old, new, allow_open=False):
    return [(change.was, change.now) for change in compare(old, new, allow_open)[0]]


def test_known_problems_moved_lines_and_renamed_files_are_no_change():
    old = [step("x", "refuted"), step("y", "open"), step("z", "proved")]
    assert changes(old, [replace(s, line=9, path="b.md") for s in reversed(old)]) == []


@pytest.mark.parametrize("now", ["tested", "assumed", "open", "refuted"])
def test_a_weaker_verdict_is_a_regression(now):
    assert changes([step("x", "proved")], [step("x", now)], allow_open=True) == [("proved", now)]


def test_a_second_copy_of_a_known_slip_is_new():
    assert changes([step("x", "refuted")], [step("x", "refuted")] * 2) == [(None, "refuted")]


def test_only_checked_steps_can_vanish():
    assert changes([step("x", "proved"), step("y", "refuted")], []) == [("proved", None)]


def test_a_new_open_step_fails_unless_allowed():
    assert changes([], [step("x", "open")]) == [(None, "open")]
    assert changes([], [step("x", "open")], allow_open=True) == []


def test_a_named_claim_may_be_rewritten_but_not_given_a_new_slip():
    assert changes([step("x", "proved", claim="c")], [step("y", "proved", claim="c")]) == []
    old, new = [step("x", "refuted", claim="c")], [step("y", "refuted", claim="c")]
    assert changes(old, new) == [(None, "refuted")]


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"schema": 2, "steps": []}'])
def test_what_is_not_a_report_is_refused(tmp_path, text):
    (tmp_path / "old.json").write_text(text)
    with pytest.raises(GpverifyError, match="baseline"):
        load_baseline(tmp_path / "old.json")
