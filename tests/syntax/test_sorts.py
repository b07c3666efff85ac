from typing import get_args

import pytest

from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import transposed
from gpverify.syntax.nodes import Sort
from gpverify.syntax.variants import AnyCondition, AnyTerm, unhandled

n, x, X = t.Symbol("n"), t.Symbol("x"), t.RandomSymbol("X")


def test_a_formula_of_real_symbols_is_a_scalar():
    assert t.Sum(n, x**n, t.TRUE, t.ZERO, t.OO).sort.is_scalar
    assert (x > 0).sort == Sort(truth=True)


def test_whatever_holds_a_random_variable_is_random():
    assert (x * X + 1).sort == Sort(random=True)
    assert (x < X).sort == Sort(random=True, truth=True)
    assert t.Indicator(x < X).sort == Sort(random=True)
    assert t.Named("Y", (), X**2).sort == Sort(random=True)


def test_an_array_knows_its_shape():
    vector = t.ArraySymbol("y", n, t.ONE)
    assert vector.sort == Sort((n, t.ONE))
    assert str(vector.sort) == "an array of shape n × 1"
    assert vector != t.ArraySymbol("y", t.ONE, n)


def test_a_product_of_arrays_has_the_outer_dimensions_and_is_a_scalar_if_they_are_1():
    A, y = t.ArraySymbol("A", x, n), t.ArraySymbol("y", n, t.ONE)
    assert (2 * A @ y).sort.shape == (x, t.ONE)
    assert (transposed(y) @ y).sort.is_scalar
    assert (transposed(y) @ y * A).sort.shape == (x, n)


def test_the_unions_list_every_class_of_node():
    def below(cls):
        return {cls}.union(*map(below, cls.__subclasses__()))

    classes = {c for c in below(t.Node) if c.__module__.startswith("gpverify.syntax")}
    concrete = {c for c in classes if not any(o is not c and issubclass(o, c) for o in classes)}
    concrete ^= {t.Symbol, t.UnknownCall}  # an unknown call is handled as the symbol that it is
    assert concrete == {*get_args(AnyTerm), *get_args(AnyCondition)}


def test_an_unhandled_node_is_an_error():
    with pytest.raises(TypeError, match="Symbol"):
        unhandled(x)
