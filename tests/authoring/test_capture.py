"""A binder inside a Python function does not capture the symbols of its arguments."""

import gpverify as gp
from gpverify.library.distributions import Uniform
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import Integral, Symbol

x, other = Symbol("x", "real"), Symbol("x′")
over_x = gp.integral(x, 0, 1)
renamed = gp.integral(other, 0, 1)(x * other)


def test_a_defined_function_keeps_its_argument_free():
    g = gp.define("g", lambda t: over_x(t * x))
    assert unfold(g(x)) == renamed
    assert unfold(gp.define("h", lambda t: g(t))(x)) == renamed


def test_an_expectation_keeps_its_variable_apart():
    mean = Uniform(0, 1).expectation(lambda t: over_x(t * x))
    assert [node for node in mean.body.walk() if isinstance(node, Integral)] == [renamed]


def test_a_variable_that_is_passed_to_be_bound_is_bound():
    square = gp.define("S", x * x)
    total = gp.define("T", lambda v: gp.integral(v, 0, 1)(square))
    assert total(x).body == over_x(square)
