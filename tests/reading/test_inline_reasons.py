"""A page written in prose, whose names are supplied by `--define` and `--assume`."""

import pytest

from gpverify.reading.documents import read

DEFINE = [r"T = \sum_{i=1}^n t_i"]
ASSUME = ["r > 0", r"t_i \ge 0"]
PAGE = "An idle unit has $t_i = 0$. Its probability under rate $r$ is small. {}"


@pytest.fixture
def page(tmp_path):
    def source(words, assume=ASSUME):
        (tmp_path / "page.md").write_text(PAGE.format(words), encoding="utf-8")
        return read(tmp_path / "page.md", assume, DEFINE)

    return source


@pytest.mark.parametrize(
    ("words", "verdicts"),
    [
        ("Because $r + T > 0$, we may divide.", ["holds"]),
        ("Because $r - T > 0$, we may divide.", ["open"]),
        ("Stop when $r - T > 0$.", []),
    ],
)
def test_a_reason_about_declared_symbols_is_checked(page, judged, words, verdicts):
    assert judged(page(words)) == verdicts


def test_a_reason_about_undeclared_symbols_is_only_counted(page, judged):
    source = page("Because $r + T > 0$, we may divide.", assume=[])
    assert (judged(source), len(source.unchecked_inline)) == ([], 1)


@pytest.mark.parametrize(
    "words", ["Its probability under parameter $x$ is small.", "If some $x_i < 1$, we stop."]
)
def test_words_about_something_else_narrow_no_domain(tmp_path, words):
    (tmp_path / "page.md").write_text(f"{words} In any event $$(x + x_i)^2 = (x_i + x)^2$$")
    (claim,) = read(tmp_path / "page.md").claims
    assert "< 1" not in str([*map(str, claim.steps[0].readings[0].statement.hypotheses)])
