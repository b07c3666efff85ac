import pickle
from fractions import Fraction

import pytest

from gpverify.claims.statements import Relation
from gpverify.errors import GpverifyError
from gpverify.syntax.operators import factorial, gamma, rgamma
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import ONE, TRUE, Apply, Named, Number, Sum, Symbol

x, y, i, n = map(Symbol, "xyin")


def test_terms_stay_as_written_also_through_pickling():
    assert pickle.loads(pickle.dumps(x / x)) == Apply("div", (x, x))
    assert x + y != y + x


@pytest.mark.parametrize(
    ("build", "fix"),
    [
        (lambda: x + 0.5, "Fraction"),
        (lambda: x * (x == y), "x.eq"),
        (lambda: 0 < x < 1, r"\(0 < x\) & \(x < 1\)"),
        (lambda: x + (x > 0), "indicator"),
        (lambda: gamma(x, y), "1 argument"),
    ],
)
def test_python_values_are_refused_with_the_fix(build, fix):
    with pytest.raises(GpverifyError, match=fix):
        build()


def test_substitution_avoids_capture_and_reaches_the_bounds():
    result = substitute(Sum(i, x * i, TRUE, ONE, i), {"x": i, "i": n})
    assert result == Sum(Symbol("i′"), i * Symbol("i′"), TRUE, ONE, n)


def test_a_label_is_dropped_when_it_would_hide_a_substitution():
    f = Named("f(#1)", (x,), x * y)
    assert substitute(f, {"x": n}) == Named("f(#1)", (n,), n * y)
    assert substitute(f, {"y": n}) == x * n


def test_only_a_dividing_gamma_becomes_reciprocal():
    assert unfold(x / (y * factorial(n))) == x / y * rgamma(n + 1)
    assert unfold(x / (y + gamma(n))) == x / (y + gamma(n))


def test_a_bare_decimal_is_compared_to_the_digits_it_shows():
    decimal = Number(Fraction("3.14"), 2)
    assert Relation(x, "=", decimal).goal().conclusion == (abs(x - decimal) <= Fraction(1, 200))
    assert Relation(x, "=", decimal * y).goal().conclusion == x.eq(decimal * y)
    assert Relation(x, "<", decimal).goal().conclusion == (x < decimal)
