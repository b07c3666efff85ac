"""The laws of counts and shares take a row as they take a column."""

import pytest

from gpverify.library.arrays import DIRICHLET
from gpverify.syntax.terms import ONE, ArraySymbol, ForAll, Symbol


@pytest.mark.parametrize("is_row", [False, True])
def test_the_simplex_has_every_entry(is_row):
    size = Symbol("k")
    shape = (ONE, size) if is_row else (size, ONE)
    each, total = DIRICHLET.support(ArraySymbol("x", *shape), ArraySymbol("a", *shape))
    assert isinstance(each, ForAll)
    assert each.upper == total.lhs.upper == size
