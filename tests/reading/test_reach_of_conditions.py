"""How far a condition reaches: not back from a later sentence, nor past words that leave it."""

import pytest

ROOT = r"$$ \sqrt{u^2} = u $$"
SQUARE = r"$$ (z - g)^2 = z - 2zg + g^2 $$"
CROSS = r"$$ (u - c)^2 = u^2 - c^2 $$"
ADDING = r"$$ Var(U - V) = Var(U) + Var(V) $$"
SLOPE = r"$$ \frac{d}{du} \frac{k}{2} u^2 = u $$"
# The last formula is proved with the first of the two texts in place of @, and not with the second.
PAIRS = [
    (ROOT + " @", "for $u > 0$.", "For $u > 0$ the scale reads too low."),
    (SLOPE + " where @", "$k = 1$.", "$k = 1$ gives the standard case."),
    (r"At the peak, $u = c$. @ " + CROSS, "So", "Away from the peak,"),
    (r"Let $z \in \{0, 1\}$. @ " + SQUARE, "Then", "For regression, the target is real, and"),
    (r"Let $U$ and $V$ be independent. @ " + ADDING, "Then", "Now drop this assumption. Then"),
    (r"If the scale is fair then $u = c$. @ " + CROSS, "So", "Fair or not,"),
    (r"Assume $u > 0$. @ " + ROOT, "Then", "For negative inputs,"),
    (r"Exercise 1. Assume $u > 0$. @ Show that " + ROOT, "", "\n\nExercise 2."),
]


@pytest.mark.parametrize(("page", "within", "beyond"), PAIRS)
def test_a_condition_proves_only_what_it_reaches(judged_page, page, within, beyond):
    assert judged_page(page.replace("@", within))[-1].verdict == "proved"
    assert judged_page(page.replace("@", beyond))[-1].verdict in ("open", "refuted")


@pytest.mark.parametrize(
    ("words", "formula"),
    [
        ("Let $s$ be a Rademacher variable. Then", "(s + g)^2 = 1 + 2sg + g^2"),
        ("Let $z$ be the treatment indicator. Then", "(z - g)^2 = z - 2zg + g^2"),
        ("The data are centred. Hence", r"\sum_{i=1}^n (u_i + 1)^2 = n + \sum_{i=1}^n u_i^2"),
        ("One factor is under a stop-gradient, so", r"\frac{d}{du} (u \cdot u) = u"),
        ("It starts from rest, so", r"\sum_{t=1}^n (u_t - u_{t-1}) = u_n"),
        ("Let $u_i$ be the residuals. Then", r"\sum_{i=1}^n (u_i + 1)^2 = n + \sum_{i=1}^n u_i^2"),
        ("All arithmetic is modulo 2, so", "(u + v)^2 = u^2 + v^2"),
    ],
)
def test_a_condition_in_words_excuses_a_step_that_fails_without_it(judged_page, words, formula):
    assert judged_page(f"{words} $$ {formula} $$")[-1].verdict == "open"
    assert judged_page(f"We have $$ {formula} $$")[-1].verdict == "refuted"
