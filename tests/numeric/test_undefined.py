"""An undefined term means the same at a point, on a table and beside matrices."""

import pytest

from gpverify import (
    arrays,
    claim,
    defined,
    expectation,
    indicator,
    is_integer,
    log,
    matrix,
    nonnegative,
    piecewise,
    positive_integer,
    random_variable,
    real,
    sqrt,
)
from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import judge
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading

c, x, n, X = real("c"), nonnegative("x"), positive_integer("n"), random_variable("X")
A = matrix("A", n, n)
SINGULAR, INVERTS = arrays.det(A).eq(0), (A @ arrays.inverse(A)).eq(arrays.identity(n))
CANCELS = (expectation(c * X) / c).eq(expectation(X))


def verdict(condition, given=()):
    statement = claim("it", condition, given=given).statement()
    return judge(Task(Reading(statement)), Precision()).verdict


@pytest.mark.parametrize(
    ("condition", "given"),
    [
        (c.eq(0) | (c / c).eq(1), ()),
        (piecewise((x * log(x), x > 0), otherwise=0) <= x**2, ()),
        (SINGULAR | INVERTS, ()),
        (~defined(arrays.inverse(A)), SINGULAR),
        (indicator(defined(arrays.inverse(A))).eq(0), SINGULAR),
        (c.eq(0) | CANCELS, ()),
        (~defined(expectation(X) / c), c.eq(0)),
        (is_integer(sqrt(X) * sqrt(X)), (is_integer(X), X > 0)),
    ],
)
def test_a_true_condition_is_not_refuted(condition, given):
    assert verdict(condition, given) != "refuted"


@pytest.mark.parametrize(
    "condition",
    [
        (0 * log(x)).eq(0),
        indicator(x > 0) * x * log(x) <= x**2,
        INVERTS,
        arrays.det(A).eq(1) | INVERTS,
        defined(arrays.inverse(A)),
        CANCELS,
        c.eq(1) | CANCELS,
    ],
)
def test_a_side_that_is_undefined_refutes_even_beside_a_factor_0(condition):
    assert verdict(condition) == "refuted"
