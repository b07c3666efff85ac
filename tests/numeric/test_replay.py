from fractions import Fraction

import pytest

from gpverify.claims.statements import goal
from gpverify.errors import GpverifyError
from gpverify.numeric.evidence import Witness
from gpverify.numeric.plot import plot
from gpverify.numeric.replay import parse_assignments, values_at
from gpverify.numeric.sampling.point_text import read_value, write_value
from gpverify.syntax.operators import exp, sqrt
from gpverify.syntax.terms import ONE, OO, TRUE, ForAll, Indexed, IsInteger, Sum, Symbol

a, b, i, n = map(Symbol, "abin")
y_i = Indexed("y", (i,))
MEAN = goal(
    (IsInteger(n), n >= 0, ForAll(i, y_i >= 0, -OO, OO), a > 0),
    (Sum(i, y_i, TRUE, ONE, n) / n).eq(a),
)


@pytest.mark.parametrize(
    "text", ["0", "-3/7", "10^40", "1/10^9", "sqrt(2)", "1/2 - sqrt(5/4)", "log(3)/2", "pi/2"]
)
def test_a_value_is_written_as_it_is_read(text):
    assert write_value(read_value(text)) == text


def test_decimals_are_read_exactly():
    assert [read_value(t) for t in ("0.1", "2.5e-3")] == [Fraction(1, 10), Fraction(1, 400)]


@pytest.mark.parametrize("text", ["", "x", "print(1)", "1 +", "True", "2j", "(" * 900, "9" * 5000])
def test_other_text_is_refused(text):
    with pytest.raises(GpverifyError, match="cannot read the value"):
        read_value(text)


def test_assignments_may_have_commas_and_signs_inside_brackets():
    assert parse_assignments(" a=2, x_{1,2} = root(2, 3),p(X=0)=1/2") == {
        "a": "2",
        "x_{1,2}": "root(2, 3)",
        "p(X=0)": "1/2",
    }


@pytest.mark.parametrize("text", ["a", "a=", "=2", "a=(1, b=2", "a=1,, b"])
def test_malformed_assignments_are_refused(text):
    with pytest.raises(GpverifyError, match="write it like"):
        parse_assignments(text)


def test_both_sides_at_a_point():
    replay = values_at(MEAN, {"n": "2", "y_1": "1", "y_2": "1/2", "a": "0.75"})
    assert (replay.lhs, replay.rhs, replay.holds, replay.unmet) == ("3/4", "3/4", True, ())


@pytest.mark.parametrize(
    ("conclusion", "sides"),
    [
        ((exp(a) * exp(-a) / 4).eq(a / 2), ("0.25", "0.5")),
        ((exp(a) * exp(-a) * 100).eq(a * 10), ("100", "10")),
        ((exp(a) * exp(-a) * Fraction(101, 10)).eq(a), ("10.1", "1")),
        ((a < 0) | (a > 2), ("", "")),
    ],
)
def test_sides_are_shown_alike_and_a_logical_statement_has_none(conclusion, sides):
    replay = values_at(goal((), conclusion), {"a": "1"})
    assert (replay.lhs, replay.rhs, replay.holds) == (*sides, False)


def test_an_undefined_side_names_the_subterm():
    replay = values_at(MEAN, {"n": "0", "a": "1"})
    assert (replay.lhs, replay.holds) == ("undefined", False)
    assert "/n is undefined" in replay.undefined


def test_a_point_outside_the_domain_is_flagged():
    assert len(values_at(MEAN, {"n": "1", "y_1": "-1", "a": "-1"}).unmet) == 2


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"n": "2", "y_1": "1", "a": "1"}, "no value is given for y_2"),
        ({"n": "0"}, "no value is given for a"),
        ({"z": "1"}, "no symbol z: it has a, n, y_1"),
    ],
)
def test_a_missing_or_unknown_name_is_an_error(values, message):
    with pytest.raises(GpverifyError, match=message):
        values_at(MEAN, values)


def test_a_plot_follows_the_variable_that_matters_and_stays_in_the_domain():
    slip = goal((a > 0, b > 0), (exp(a) * b).eq(exp(a) * sqrt(b)))
    drawn = plot(slip, Witness({"a": "1", "b": "2"}, "", ""))
    assert (drawn.variable, drawn.at, drawn.discrete) == ("b", 2, False)
    assert min(drawn.xs) > 0
    assert [l / r for l, r in zip(drawn.lhs, drawn.rhs, strict=True)] == pytest.approx(
        [x**0.5 for x in drawn.xs]
    )


def test_a_plot_leaves_a_gap_where_a_side_is_undefined():
    drawn = plot(goal((a >= 0,), (a / a).eq(1)), Witness({"a": "0"}, "", ""))
    assert (drawn.xs[0], drawn.lhs[:2], drawn.rhs[0]) == (0, (None, 1), 1)


def test_there_is_no_plot_without_a_variable():
    assert plot(goal((), sqrt(2).eq(1)), Witness({}, "", "")) is None
