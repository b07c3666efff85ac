"""Each rule of calculus applies with its side conditions, and is rejected without one."""

from dataclasses import replace

import pytest

from gpverify.kernel.calculus.derivatives import derivative, differentiable, locally
from gpverify.kernel.calculus.integrals import (
    converges,
    fundamental,
    interchange,
    linear,
    pieces_of,
    reverse,
    shift,
    split,
    substitution,
    telescope,
)
from gpverify.kernel.calculus.limits import limit
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import evident, provable
from gpverify.kernel.side_conditions.solver import enter
from gpverify.syntax.operators import OPERATORS, exp, gamma, log, sqrt
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    Defined,
    Derivative,
    Integral,
    IsInteger,
    Limit,
    Product,
    Sum,
    Symbol,
    as_term,
)
from gpverify.tactics.prove import context_of

a, b, k, n, t, x, y = map(Symbol, "abkntxy")
sin, sign, floor = (OPERATORS[name] for name in ("sin", "sign", "floor"))


def integral(body, lower=0, upper=OO):
    return Integral(x, as_term(body), as_term(lower), as_term(upper))


def series(body, lower=0, upper=OO):
    return Sum(k, as_term(body), TRUE, as_term(lower), as_term(upper))


def known(context, node):
    return evident(context, Defined(node))


def needs(condition, apply, value=None, given=()):
    """The rule gives the value with the condition, and is rejected without it."""
    context = context_of((*given, condition))
    theorem = apply(context)
    if value is not None:
        assert provable(context, theorem.conclusion.rhs.eq(value))
    with pytest.raises(Rejected):
        apply(context_of(given))


def test_linearity_needs_the_bodies_to_agree():
    needs(
        a.eq(2),
        lambda c: linear(c, integral(a * exp(-x)), [(as_term(2), known(c, integral(exp(-x))))]),
        2,
    )


def test_linearity_needs_the_same_range():
    part = integral(exp(-x), a)
    needs(a.eq(0), lambda c: linear(c, integral(exp(-x)), [(ONE, known(c, part))]), 1)


def test_linearity_needs_a_defined_constant():
    part = integral(0, 0, 0)
    needs(a > 0, lambda c: linear(c, part, [(log(a), known(c, part))]), 0)


def test_a_constant_is_not_captured_by_the_variable():
    context, part = context_of(()), integral(exp(-x))
    with pytest.raises(Rejected):
        linear(context, integral(x * exp(-x)), [(x, known(context, part))])


def test_linearity_needs_defined_ends():
    needs(a > 0, lambda c: linear(c, integral(0, 0, log(a)), []), 0)


def test_a_premise_may_not_assume_more():
    node = integral(exp(-a * x))
    with pytest.raises(Rejected):
        linear(context_of(()), node, [(ONE, known(context_of((a > 0,)), node))])


def test_a_series_is_split_only_inside_its_range():
    whole = series(as_term(2) ** -k)

    def apply(context):
        return split(context, whole, n, [None, *(known(context, p) for p in pieces_of(whole, n))])

    needs(n >= 0, apply, given=(IsInteger(n),))


def test_a_split_needs_the_right_pieces():
    context, whole = context_of(()), integral(exp(-x))
    first, _ = pieces_of(whole, ONE)
    with pytest.raises(Rejected):
        split(context, whole, ONE, [None, known(context, first), known(context, whole)])
    with pytest.raises(Rejected):
        split(context, whole, ONE, [None, known(context, first), None])


def test_a_shift_needs_whole_steps():
    new = series(exp(-a - k))
    needs(IsInteger(a), lambda c: shift(c, series(exp(-k), a), a, False, known(c, new)))


def test_a_shift_moves_the_ends():
    new = series(exp(-a - k))
    given = (IsInteger(a),)
    needs(a.eq(0), lambda c: shift(c, series(exp(-k)), a, False, known(c, new)), given=given)


def test_a_substitution_needs_a_direction():
    new = integral(a * exp(-a * x), 0, 1)
    needs(a > 0, lambda c: substitution(c, integral(exp(-x), 0, a), a * x, known(c, new)))


@pytest.mark.parametrize(
    ("old", "change", "new"),
    [
        (integral(exp(-x)), 2 * x, integral(exp(-2 * x))),  # no Jacobian
        (integral(exp(-x)), x + 1, integral(exp(-x - 1))),  # other ends
        (integral(1, -2, 2), x + sign(x), integral(1, -1, 1)),  # a jump
    ],
)
def test_a_wrong_substitution_is_rejected(old, change, new):
    context = context_of(())
    premise = known(context, new)
    with pytest.raises(Rejected):
        substitution(context, old, change, premise)


def test_an_antiderivative_must_be_smooth_throughout():
    needs(a > 0, lambda c: fundamental(c, integral(x**-2, a, 2), -1 / x), 1 / a - ONE / 2, (a < 1,))


def test_an_antiderivative_must_have_limits():
    node = integral(a * exp(-a * x))
    needs(a > 0, lambda c: fundamental(c, node, -exp(-a * x)), 1, (a.ne(0),))
    with pytest.raises(Rejected, match="diverges"):
        fundamental(context_of(()), integral(1 / x, 1), log(x))


def test_an_antiderivative_is_differentiated():
    needs(a.eq(2), lambda c: fundamental(c, integral(x, 0, 1), x**2 / a), ONE / 2, (a > 0,))


@pytest.mark.parametrize(
    ("node", "condition", "given"),
    [
        (integral(x**a, 0, 1), a > -1, a >= -1),
        (integral(x**a, 1), a < -1, a <= -1),
        (integral((1 - x) ** a * log(x + 1), 0, 1), a > -1, a >= -1),
        (integral(exp(a * x), -OO, 0), a > 0, a >= 0),
        (integral(1 / (x - a), 0, 1), a > 1, a > 0),
        (integral(1 / x, a, b), b > 0, a > 0),
        (series(k**a, 1), a < -1, a <= -1),
        (series(a**k), abs(a) < 1, abs(a) <= 1),
        (series(exp(-k) / (k - a)), a < 0, a < 5),
        (series(exp(a * k), -OO, 0), a > 0, a.ne(0)),
    ],
)
def test_convergence(node, condition, given):
    needs(condition, lambda c: converges(c, node), given=(given,))


def test_only_an_integral_is_reversed():
    context = context_of(())
    theorem = reverse(context, known(context, integral(x, 0, 1)))
    assert theorem.conclusion.lhs == integral(x, 1, 0)
    with pytest.raises(Rejected):
        reverse(context, known(context, series(k, 0, 1)))


@pytest.mark.parametrize(
    ("body", "condition", "given", "slope"),
    [
        (sqrt(x), x > 0, x >= 0, 1 / (2 * sqrt(x))),
        (abs(x), x > 0, x >= 0, 1),
        (x**a, x > 0, (x >= 0) & (a > 2), a * x ** (a - 1)),
        (a**x, a > 0, (a >= 0) & (x > 0), a**x * log(a)),
        (x + log(a), a > 0, TRUE, 1),
        (Product(k, x - k, TRUE, ONE, as_term(2)), x > 2, x > 1, 2 * x - 3),
        (Integral(t, sign(t), ONE, x), x > 0, x >= 0, 1),
        (Derivative(y, y + sqrt(x), y), x > 0, x >= 0, 0),
    ],
)
def test_derivative(body, condition, given, slope):
    needs(condition, lambda c: derivative(c, Derivative(x, body, x)), slope, (given,))


def test_a_function_is_replaced_only_on_a_neighbourhood():
    node = Derivative(t, abs(t), x)

    def apply(context, region=t > 0):
        return locally(context, node, [region], evident(context.assume(region), abs(t).eq(t)))

    needs(x > 0, apply, 1, (x >= 0,))
    with pytest.raises(Rejected, match="strict"):
        apply(context_of((x >= 0,)), t >= 0)


@pytest.mark.parametrize(
    ("node", "condition", "given", "value"),
    [
        (Limit(x, x**a, ZERO, "above"), a > 0, a >= 0, 0),
        (Limit(x, sqrt(x), a), a > 0, a >= 0, sqrt(a)),
        (Limit(x, sign(x), a), a > 0, a >= 0, 1),
        (Limit(x, gamma(x), a), a > 0, a >= 0, gamma(a)),
        (Limit(x, a**x, OO), a >= 0, abs(a) < 1, 0),
        (Limit(x, 1 / (a * x + 1), OO), a > 0, a >= 0, 0),
        (Limit(x, log(a) / x, OO), a > 0, TRUE, 0),
        (Limit(x, x**a * sin(x), OO), a < 0, a <= 0, 0),
        (Limit(x, exp(a * floor(x) - a * x), OO), a.eq(0), a >= 0, 1),
    ],
)
def test_limit(node, condition, given, value):
    needs(condition, lambda c: limit(c, node), value, (given,))


def test_a_limit_is_not_taken_over_a_variable_of_the_hypotheses():
    with pytest.raises(Rejected, match="new variable"):
        limit(context_of((x > 0,)), Limit(x, sign(x), ZERO))


def test_a_body_is_replaced_only_where_the_variable_ends_up():
    context, node = context_of(()), Limit(x, sign(x), ZERO, "above")
    equation = evident(context.assume(x > 0), sign(x).eq(1))
    assert limit(context, node, [x > 0], equation).conclusion.rhs == ONE
    with pytest.raises(Rejected):
        limit(context, replace(node, side="both"), [x > 0], equation)


def test_a_finite_sum_is_integrated_term_by_term_only_if_each_term_converges():
    def apply(context):
        terms = series(exp(-(k + a) * x), 0, 2)
        inner, terms = enter(context, terms)
        return interchange(context, integral(terms), known(inner, integral(terms.body)))

    needs(a > 0, apply, given=(a >= 0,))


@pytest.mark.parametrize("terms", [series(exp(-x)), series(exp(-x), 0, floor(x))])
def test_only_a_finite_sum_of_fixed_length_is_integrated_term_by_term(terms):
    context = context_of(())
    premise = known(context, integral(exp(-x)))
    with pytest.raises(Rejected):
        interchange(context, integral(terms), premise)


def test_differentiation_under_the_integral_needs_a_smooth_body_on_a_closed_range():
    node = Derivative(x, Integral(t, sqrt(t + x), ZERO, ONE), x)
    needs(x > 0, lambda c: derivative(c, node), given=(x >= 0,))
    jumps = Derivative(x, Integral(t, x**2 * exp(-(x**2) * t), ZERO, OO), x)
    with pytest.raises(Rejected):
        derivative(context_of((Defined(jumps.body),)), jumps)


def test_a_body_is_defined_only_if_its_derivative_exists():
    node = Derivative(x, log(x), x)
    needs(Defined(node), lambda c: differentiable(c, node))
    assert provable(context_of((Defined(node), x.ne(0))), node.eq(1 / x))


def test_only_a_sequence_may_alternate():
    context = context_of(())
    assert limit(context, Limit(x, (-1) ** floor(x) / floor(x), OO)).conclusion.rhs == ZERO
    with pytest.raises(Rejected):
        limit(context, Limit(x, (-1) ** x / x, OO))


def test_a_series_telescopes_only_if_its_tail_has_a_limit():
    node = series(k**a - (k + 1) ** a, 1)
    needs(a < 0, lambda c: telescope(c, node, k**a), 1, (a.ne(0),))
    with pytest.raises(Rejected, match="telescope"):
        telescope(context_of((a < 0,)), replace(node, upper=as_term(9)), k**a)
    with pytest.raises(Rejected):
        telescope(context_of((a < 0,)), node, 2 * k**a)
