"""Rules in running text are steps, whether or not they hold. Conditions there are not."""

import pytest
from judging import judgements


def standings(folder, text):
    (folder / "page.md").write_text(text + "\n", encoding="utf-8")
    found = [judged.judgement for judged in judgements(folder / "page.md")]
    return ["suspect" if one.suspect else one.verdict for one in found]


@pytest.mark.parametrize(
    ("page", "right", "wrong", "standing"),
    [
        ("For constants $a$ and $b$, $Var(aX+b) = ? Var(X)$.", "a^2", "a", "refuted"),
        (r"Note that $P(A \cup B) = P(A) + P(B) ? P(A \cap B)$.", "-", "+", "refuted"),
        (
            "For invertible matrices $A$ and $B$, $(AB)^{-1} = ?$. The two operations commute.",
            "B^{-1} A^{-1}",
            "A^{-1} B^{-1}",
            "suspect",
        ),
    ],
)
def test_a_rule_passes_when_right_and_is_reported_when_wrong(
    tmp_path, page, right, wrong, standing
):
    assert standings(tmp_path, page.replace("?", right)) == ["proved"]
    assert standings(tmp_path, page.replace("?", wrong)) == [standing]


@pytest.mark.parametrize(
    "page",
    [
        r"Two events are independent if $P(A \cap B) = P(A) P(B)$.",
        "We write things like $P(X, Y) = P(X) P(Y)$ for short.",
        "Hence $E[X^2] = Var(X)$ if $X$ is centred.",
        "Note that here $H(X) = H(Y)$.",
    ],
)
def test_a_property_of_its_letters_is_no_step(tmp_path, page):
    assert standings(tmp_path, page) == []
