from gpverify.syntax import queries
from gpverify.syntax import terms as t
from gpverify.syntax.intervals import Range
from gpverify.syntax.traversal import rebuild, replace_parts

a, b, c, i = map(t.Symbol, "abci")


def test_conjuncts_see_through_negated_alternatives():
    condition = (a > 0) & ~((b > 0) | ~(c > 0))
    assert list(queries.conjuncts(condition, t.TRUE)) == [a > 0, ~(b > 0), c > 0]


def test_a_quantified_conjunction_comes_apart_and_back():
    each = t.ForAll(i, (a > i) & (b > i), t.ONE, c)
    parts = [queries.quantified(*found) for found in queries.quantified_conjuncts(each)]
    assert parts == [t.ForAll(i, a > i, t.ONE, c), t.ForAll(i, b > i, t.ONE, c)]


def test_sums_and_products_come_apart_with_their_signs():
    assert list(queries.operands("mul", a * (b * c))) == [a, b, c]
    assert list(queries.signed_summands(a - (b - c))) == [(a, False), (b, True), (c, False)]
    assert list(queries.signed_factors(a / (b / c))) == [(a, False), (b, True), (c, False)]


def test_an_infinite_end_of_a_range_asks_nothing():
    assert Range(True, t.ZERO, t.OO).conditions(a) == (t.IsInteger(a), a >= 0)
    assert Range(False, -t.OO, b, (False, False)).conditions(a) == (a < b,)


def test_replacing_spares_a_binder_s_variable_and_a_scope_that_is_not_entered():
    integral = t.Integral(a, a * b, t.ZERO, b)
    assert replace_parts(integral, {b: c}.get) == t.Integral(a, a * c, t.ZERO, c)
    assert replace_parts(integral, {a: c}.get).var == a
    assert replace_parts(integral, {b: c}.get, lambda _: False) == t.Integral(a, a * b, t.ZERO, c)


def test_rebuilding_starts_from_the_inside():
    assert rebuild((a + b) * c, lambda node: {a: b, b + b: c}.get(node, node)) == c * c
