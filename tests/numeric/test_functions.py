from fractions import Fraction

import pytest

from gpverify.numeric.arithmetic.functions import FUNCTIONS
from gpverify.numeric.decide import Point, decide, evaluate
from gpverify.numeric.sampling.solve import solve
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import ONE, ArraySymbol, RandomSymbol, Symbol, as_term

x = Symbol("x")


def test_every_operator_has_one_record():
    assert FUNCTIONS.keys() == OPERATORS.keys()
    for name, function in FUNCTIONS.items():
        assert function.partials is None or len(function.partials) == OPERATORS[name].arity


@pytest.mark.parametrize("name", [name for name, f in FUNCTIONS.items() if f.inverse])
def test_the_solver_undoes_a_function_by_its_inverse(name):
    third = Fraction(1, 3)
    (root,) = solve(OPERATORS[name](x), OPERATORS[name](third))
    assert decide(as_term(root).eq(third), Point({})).holds


@pytest.mark.parametrize("term", [RandomSymbol("X"), ArraySymbol("A", ONE, ONE)])
def test_only_scalars_are_evaluated(term):
    value = evaluate(term + 1, Point({}))
    assert value.kind == "unknown"
    assert "only scalars" in value.reason
