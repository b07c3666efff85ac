from typing import get_args

import pytest

from gpverify.syntax import terms as t
from gpverify.syntax.sorts import Sort
from gpverify.syntax.variants import AnyCondition, AnyTerm, unhandled

n, x, X = t.Symbol("n"), t.Symbol("x"), t.RandomSymbol("X")


def test_a_formula_of_real_symbols_is_a_scalar():
    assert t.Sum(n, x**n, t.TRUE, t.ZERO, t.OO).sort.is_scalar
    assert not (x > 0).sort.is_event


def test_whatever_holds_a_random_variable_is_random():
    assert (x * X + 1).sort == Sort(random=True)
    assert (x < X).sort.is_event
    assert t.Indicator(x < X).sort == Sort(random=True)
    assert t.Named("Y", (), X**2).sort == Sort(random=True)


def test_an_array_knows_its_shape():
    vector = t.ArraySymbol("y", n, t.ONE)
    assert vector.sort == Sort((n, t.ONE))
    assert str(vector.sort) == "an array of shape n × 1"
    assert vector != t.ArraySymbol("y", t.ONE, n)


def test_the_unions_list_every_class_of_node():
    classes = {c for c in vars(t).values() if isinstance(c, type) and issubclass(c, t.Node)}
    concrete = {c for c in classes if not any(o is not c and issubclass(o, c) for o in classes)}
    concrete ^= {t.Symbol, t.UnknownCall}  # an unknown call is handled as the symbol that it is
    assert concrete == {*get_args(AnyTerm), *get_args(AnyCondition)}


def test_an_unhandled_node_is_an_error():
    with pytest.raises(TypeError, match="Symbol"):
        unhandled(x)
