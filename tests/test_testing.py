import math
import random
import sys

import flint
import mpmath
import pytest
from hypothesis import given, settings, strategies

from gpverify import (
    GpverifyError,
    calc,
    exp,
    factorial,
    log,
    natural,
    nonnegative,
    positive,
    positive_integer,
    product,
    real,
    summation,
)
from gpverify.testing import Mismatch, check_function, points

x, (i, k, n) = real("x"), natural("i k n")
rate, mean, size = positive("rate"), nonnegative("mean"), positive_integer("size")
y, e, p = natural.family("y"), nonnegative.family("e"), positive.family("p")
POISSON = exp(-mean) * mean**k / factorial(k)


def mismatch(*args, **options):
    with pytest.raises(Mismatch) as caught:
        check_function(*args, **options)
    return caught.value


def in_logs(k, mean):
    return math.exp(k * math.log(mean) - mean - math.lgamma(k + 1))


def test_a_right_function_passes_and_gets_ints_and_floats():
    def poisson(k, mean):
        assert (type(k), type(mean)) == (int, float)
        return in_logs(k, mean) if mean else float(k == 0)

    assert check_function(poisson, POISSON) >= 100


def test_an_exception_at_a_bound_is_reported_with_its_cause():
    found = mismatch(in_logs, POISSON)
    assert found.arguments == {"mean": 0.0, "k": 0}
    assert isinstance(found.__cause__, ValueError)
    assert "but the formula gives 1.0" in str(found)
    assert check_function(in_logs, POISSON, given=mean > 0) >= 100


def test_a_failure_is_shrunk_and_gives_the_relative_error():
    found = mismatch(lambda rate: rate, 1 / rate)
    assert (found.arguments, found.relative_error) == ({"rate": 2.0}, 3.0)
    assert (
        str(found)
        == "<lambda>(rate=2.0) returned 2.0, but the formula gives 0.5 (relative error 3)"
    )


def test_a_failure_that_only_a_drawn_point_shows_is_found_the_same_way_each_time():
    found = [mismatch(lambda x: x + (2.2 < x < 2.9), x).arguments for _ in range(2)]
    assert found[0] == found[1]
    assert 2.2 < found[0]["x"] < 2.9


def test_small_values_get_no_absolute_tolerance_unless_asked():
    tiny = exp(-100 - rate)
    assert mismatch(lambda: 0.0, tiny).relative_error == 1
    assert check_function(lambda: 0.0, tiny, atol=1e-40)


def test_cancellation_in_the_code_is_found():
    assert mismatch(lambda rate: math.log(1 + rate**3), log(1 + rate**3)).arguments["rate"] < 0.01
    assert check_function(lambda rate: math.log1p(rate**3), log(1 + rate**3))


def test_nan_is_no_agreement():
    assert math.isnan(mismatch(lambda: math.nan, rate).got)


def test_where_the_formula_is_undefined_the_function_can_be_made_to_refuse():
    def lenient(x):
        return 1 / (x - 3) if x != 3 else 0.0

    assert check_function(lenient, 1 / (x - 3))
    assert check_function(lambda x: 1 / (x - 3), 1 / (x - 3), must_refuse=True)
    found = mismatch(lenient, 1 / (x - 3), must_refuse=True)
    assert (found.arguments, found.expected) == ({"x": 3.0}, None)


def test_families_arrive_as_whole_lists_even_under_a_filter():
    def exposed(n, y, e):
        assert len(y) == len(e) == n
        return math.prod(count + 1 for count, time in zip(y, e, strict=True) if time)

    assert check_function(exposed, product(i, 1, n, where=e[i] > 0)(y[i] + 1))
    assert mismatch(lambda y: max(y) * 0 + sum(y), summation(i, 1, n)(y[i])).arguments == {"y": []}


def test_a_claim_lends_its_last_member_and_its_hypotheses():
    claim = calc("root", abs(x), given=x < 0).eq(-x)
    assert check_function(lambda x: abs(x), claim)
    assert mismatch(lambda x: x, claim).arguments == {"x": -1.0}


@pytest.mark.parametrize(
    ("function", "formula", "options", "message"),
    [
        (lambda scale: scale, rate, {}, "wrap the function as lambda rate"),
        (math.exp, exp(x), {}, "wrap the function as lambda x"),
        (lambda: 0, rate, {"given": rate < 0}, "no point was found"),
        (lambda: 0, rate, {"rtol": -1}, "cannot be negative"),
        (lambda: 0, calc("bound", x).le(abs(x)), {}, "does not end in an equation"),
    ],
)
def test_misuse_is_explained(function, formula, options, message):
    with pytest.raises(GpverifyError, match=message):
        check_function(function, formula, **options)


@settings(database=None, derandomize=True, max_examples=30, deadline=None)
@given(points(summation(i, 1, size)(p[i] * y[i]), given=summation(i, 1, size)(p[i]).eq(1)))
def test_the_strategy_builds_constrained_families(point):
    assert len(point["p"]) == len(point["y"]) == point["size"] >= 1
    assert min(point["p"]) > 0
    assert sum(point["p"]) == pytest.approx(1)
    assert all(type(count) is int and count >= 0 for count in point["y"])


@settings(deadline=None, database=None, derandomize=True)
@given(strategies.sampled_from([7001, 7002]))  # seeds whose points no other test has drawn
def test_a_check_inside_a_hypothesis_test_leaves_the_process_as_it_was(seed):
    def state():
        precisions = mpmath.mp.prec, flint.ctx.prec
        return random.getstate(), precisions, sys.getrecursionlimit(), repr(settings())

    before = state()
    assert check_function(lambda rate: math.log(rate), log(rate), examples=3, seed=seed) >= 3
    assert state() == before
