"""A search for points that the hypotheses keep refusing ends by its budget, and shows nothing."""

from formulas import sequent

from gpverify.numeric.check import check, fails_almost_everywhere
from gpverify.numeric.evidence import Effort
from gpverify.numeric.sampling import domain


def test_a_search_that_was_cut_short_neither_agrees_nor_fails_throughout(monkeypatch):
    true, false = (sequent(f"sin(x*y) > 99/100 ⊢ {claim}") for claim in ("x != 0", "x == y + 1"))
    monkeypatch.setattr(domain, "_WASTE", 300)
    assert check(true, Effort()).outcome == "undecided"
    assert not fails_almost_everywhere(false, Effort())
