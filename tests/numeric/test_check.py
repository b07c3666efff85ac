import os
import subprocess
import sys
from fractions import Fraction

import pytest
from formulas import sequent

from gpverify.claims.statements import Relation, goal
from gpverify.numeric.check import check, fails_almost_everywhere
from gpverify.numeric.evidence import Effort
from gpverify.numeric.replay import values_at
from gpverify.syntax.operators import OPERATORS, binomial, exp, factorial, gamma, log, sqrt
from gpverify.syntax.terms import (
    ONE,
    OO,
    PI,
    TRUE,
    ZERO,
    Defined,
    Derivative,
    ForAll,
    Indexed,
    Integral,
    IsInteger,
    Product,
    Sum,
    Symbol,
    as_term,
)

a, b, i, k, n, p, t, x, y = map(Symbol, "abiknptxy")
e_i, y_i, p_i = (Indexed(name, (i,)) for name in "eyp")
y_ik = Indexed("y", (i, k))
TEN = as_term(10)
PROVED = Effort(points=10, aimed=False)


def natural(term, least=0):
    return IsInteger(term) & (term >= least)


def each(condition):
    return ForAll(i, condition, -OO, OO)


def total(body):
    return Sum(i, body, TRUE, ONE, n)


def product(body, where=TRUE):
    return Product(i, body, where, ONE, n)


DATA = (natural(n), each(e_i >= 0), each(natural(y_i)))
TERM = e_i**y_i / factorial(y_i)

FAILURES = {
    "closed bound": ((b > 0, x >= 0), (1 / (b / x + 1)).eq(x / (b + x)), {"b": "1", "x": "0"}),
    "two bounds at once": ((a >= 0, b >= 0), ((a + b) / (a + b)).eq(1), {"a": "0", "b": "0"}),
    "rational root": ((p > 0, p < 1), ((11 * p - 4) / (11 * p - 4)).eq(1), {"p": "4/11"}),
    "irrational root": ((x > 0,), ((x**2 - 3) / (x**2 - 3)).eq(1), {"x": "sqrt(3)"}),
    "pole of gamma": ((a > 3,), (gamma(a - 6) * (a - 6)).eq(gamma(a - 5)), {"a": "4"}),
    "equal parameters": ((a > 0, b > 0), ((a**2 - b**2) / (a - b)).eq(a + b), {"a": "1", "b": "1"}),
    "dependent bound": (
        (natural(n, 1), natural(k), k <= n),
        (binomial(n, k + 1) / (n - k)).eq(binomial(n, k) / (k + 1)),
        None,
    ),
    "empty sample": ((natural(n),), (n * (total(y_i) / n)).eq(total(y_i)), {"n": "0"}),
    "impossible data": (
        DATA,
        product(TERM).eq(product(TERM, e_i > 0)),
        {"n": "1", "e_1": "0", "y_1": "1"},
    ),
    "long sum": ((natural(n, 1),), total(1 / i) < 6, {"n": "227"}),
    "huge count": ((natural(n),), n**2 <= 10**12 + n, {"n": "1000001"}),
    "narrow dip": ((), (x - 17) ** 2 > TEN**-8, {"x": "17"}),
    "transcendental dip": ((x > 0,), x * log(x) > -Fraction(36787, 100000), None),
    "touching point": ((x > 0,), exp(7 * x - 3) > 7 * x - 2, {"x": "3/7"}),
    "difference of 1e-80": ((x > 0,), exp(x).eq(exp(x) * (1 + TEN**-80)), {"x": "1"}),
    "difference of 1e-300": ((x > 0,), exp(x).eq(exp(x) + TEN**-300), {"x": "1"}),
    "one integer in the middle": ((natural(n),), ((n - 731) / (n - 731)).eq(1), {"n": "731"}),
    "simplex": (
        (natural(n, 1), each(p_i > 0), total(p_i).eq(1)),
        total(p_i**2).eq(1 / n),
        None,
    ),
    "a bound with a small exponent": (
        (x >= 0, a > 0),
        Defined(x ** (a - 1)),
        {"x": "0", "a": "1/2"},
    ),
    "narrow valley": ((), (x - 31) ** 2 + (y + 7 * x) ** 2 > TEN**-2, {"x": "31", "y": "-217"}),
    "a long constant sample": ((natural(n),), total(y_i) ** 2 <= 25 * total(y_i**2), None),
    "a tail of 1e-200": ((x > 0,), (x * OPERATORS["erf"](as_term(21))).eq(x), {"x": "1"}),
    "cube root": ((x > 0,), ((x**3 - 5) / (x**3 - 5)).eq(1), {"x": "root(5, 3)"}),
    "root at e": ((x > 0,), ((log(x) - 2) / (log(x) - 2)).eq(1), {"x": "exp(2)"}),
    "touching at 1/e": ((x > 0,), x * log(x) > -exp(-ONE), {"x": "exp(-1)"}),
    "a sum that grows slowly": ((natural(n, 1),), total(1 / i) < 25, {"n": "40427833596"}),
    "a term of 1e-900": ((x >= 2000,), log(1 + exp(x)).eq(x), {"x": "2000"}),
    "a tail of 1e-1500": ((x >= 60,), OPERATORS["erf"](x).eq(1), {"x": "60"}),
    "a truncated integral": ((), Integral(x, exp(-x), ZERO, as_term(300)).eq(1), {}),
    "root among two reals": (
        (a > 0, b > 0),
        Defined(1 / (a**2 - 2 * b**2)),
        {"a": "sqrt(2)", "b": "1"},
    ),
    "root at π": ((x > 0,), Defined(1 / (x - PI)), {"x": "pi"}),
    "root of a cosine": ((x > 0, x < 3), Defined(1 / (2 * OPERATORS["cos"](x) - 1)), {"x": "pi/3"}),
    "an integral that grows slowly": ((x > 1,), Integral(t, 1 / t, ONE, x) < 100, None),
    "a far jump": ((x > 500,), OPERATORS["floor"](x + TEN**-9).eq(OPERATORS["floor"](x)), None),
    "an index that is not whole": ((t > 0,), Defined(Indexed("y", (t,))), None),
    "no symbols": ((), sqrt(2).eq(Fraction(99, 70)), {}),
}


@pytest.mark.parametrize(("hypotheses", "conclusion", "values"), FAILURES.values(), ids=FAILURES)
def test_a_false_goal_gets_a_simple_witness_that_replays(hypotheses, conclusion, values):
    false = goal(hypotheses, conclusion)
    witness = check(false, Effort()).witness
    assert witness is not None
    assert values is None or witness.values == values
    assert witness.lhs != witness.rhs or witness.undefined or conclusion.op != "="
    replay = values_at(false, witness.values)
    assert (replay.holds, replay.unmet) == (False, ())


TRUTHS = {
    "one count": ((natural(n),), total(i).eq(n * (n + 1) / 2)),
    "chain of bounds": ((a > 0, a < b, b < x, x < TEN**-6), log(x - a) > log(x - b)),
    "nonlinear bound": ((b > 0, 2 * t < b**2), (sqrt(b**2 - 2 * t) ** 2).eq(b**2 - 2 * t)),
    "absolute bound": ((abs(x - 500) < 1,), x > 499),
    "equality": ((x > 0, y > 0, (x + y).eq(1)), (x * y).eq(x - x**2)),
    "irrational equality": ((x > 0, y > 0, (x**2 + y**2).eq(1)), sqrt(1 - x**2).eq(y)),
    "simplex": ((natural(n, 1), each(p_i > 0), total(p_i).eq(1)), total(a * p_i).eq(a)),
    "counts with a total": (
        (natural(n, 1), each(natural(y_i)), total(y_i).eq(20)),
        total(y_i + 1).eq(20 + n),
    ),
    "a symbol for a total": ((*DATA, t.eq(total(e_i**2))), total(2 * e_i**2).eq(2 * t)),
    "possible data": ((*DATA, each(e_i**y_i > 0)), product(TERM).eq(product(TERM, e_i > 0))),
    "one member": (
        (*DATA, n >= 1, Indexed("e", (ONE,)).eq(0), Indexed("y", (ONE,)) >= 1),
        product(TERM).eq(0),
    ),
    "some index": (
        (*DATA, ~ForAll(i, ~(e_i.eq(0) & (y_i > 0)), ONE, n)),
        product(TERM).eq(0),
    ),
    "a table whose rule names its indices in another order": (
        (natural(n, 1), ForAll(k, ForAll(i, y_ik > 0, ONE, n), ONE, 2 * ONE)),
        total(Sum(k, abs(y_ik), TRUE, ONE, 2 * ONE)).eq(Sum(k, total(y_ik), TRUE, ONE, 2 * ONE)),
    ),
    "members below a symbol": ((natural(n), each((y_i > 0) & (y_i < t))), total(y_i) <= n * t),
    "ordered sample": (
        (natural(n, 1), ForAll(i, y_i < Indexed("y", (i + 1,)), ONE, n - 1)),
        total(y_i) <= n * Indexed("y", (n,)),
    ),
    "where defined": (
        (Defined(log(a) + log(b) + log(t) + log(x) + log(y)),),
        (log(a) + log(b) + log(t) + log(x) + log(y)).eq(log(a * b * t * x * y)),
    ),
    "even numbers": ((IsInteger(n / 2),), (as_term(-1) ** n).eq(1)),
    "equality at a point": ((x > 0,), log(x) <= x - 1),
}


@pytest.mark.parametrize("effort", [Effort(), PROVED], ids=["unproved", "proved"])
@pytest.mark.parametrize(("hypotheses", "conclusion"), TRUTHS.values(), ids=TRUTHS)
def test_a_true_goal_agrees_at_the_points_promised(hypotheses, conclusion, effort):
    evidence = check(goal(hypotheses, conclusion), effort)
    assert (evidence.outcome, evidence.exhaustive) == ("agreed", False), evidence
    assert evidence.points >= effort.points
    assert evidence.digits >= 30


@pytest.mark.parametrize(
    ("hypotheses", "conclusion", "points"),
    [
        ((), exp(log(2)).eq(2), 1),
        ((x.eq(0) | x.eq(1),), (x**2).eq(x), 2),
        (((x**2).eq(2),), (x**4).eq(4), 2),
        ((natural(n), n <= 3, natural(k), k <= n), binomial(n, k) >= 1, 10),
        ((n.eq(3), each(natural(y_i) & (y_i <= 1))), total(y_i**2).eq(total(y_i)), 8),
    ],
)
def test_a_small_domain_is_exhausted(hypotheses, conclusion, points):
    evidence = check(goal(hypotheses, conclusion), Effort())
    assert (evidence.outcome, evidence.exhaustive, evidence.points) == ("agreed", True, points)


@pytest.mark.parametrize(
    "hypotheses",
    [(x > 1, x < 0), (x > 0, y > 1, y < 0), (natural(x), x > 0, x < 1), (as_term(1) < 0,)],
)
@pytest.mark.parametrize("conclusion", [x.eq(x), x.eq(x + 1)])
def test_an_empty_domain_neither_agrees_nor_fails(hypotheses, conclusion):
    evidence = check(goal(hypotheses, conclusion), Effort())
    assert (evidence.outcome, evidence.points) == ("undecided", 0)


def test_contradictory_bounds_on_a_family_leave_no_point_even_with_an_empty_sample():
    hypotheses = natural(n), each(y_i > 1), each(y_i < 0)
    assert check(goal(hypotheses, total(y_i).eq(1)), Effort()).outcome == "undecided"


def test_a_rule_for_all_members_binds_an_empty_sample_too():
    hypotheses = natural(n), each((y_i > 0) & (y_i < t))
    assert check(goal(hypotheses, t + total(y_i) > 0), Effort()).outcome == "agreed"


def test_a_point_that_cannot_be_decided_is_no_failure():
    evidence = check(goal((x > 0,), exp(log(x)) < x), Effort())
    assert evidence.outcome != "agreed"
    assert evidence.witness is None or evidence.witness.certified == "exact"


def test_an_equation_that_only_nearly_holds_admits_no_witness():
    hypotheses = (x > 0, OPERATORS["erf"](x**9).eq(1) | x.eq(1))
    assert check(goal(hypotheses, x.eq(1)), Effort()).witness is None


def test_a_denominator_with_a_zero_that_has_no_formula_does_not_agree():
    wobble = exp(x) - x - 2
    evidence = check(goal((), (wobble / wobble).eq(1)), Effort())
    assert evidence.outcome == "undecided"
    assert "changes sign" in evidence.reason
    assert check(goal((wobble.ne(0),), (wobble / wobble).eq(1)), Effort()).outcome == "agreed"


def test_a_suggested_point_is_tried():
    floor = OPERATORS["floor"]
    rare = goal((x > 0,), floor(exp(x) + x).ne(22036))
    assert check(rare, PROVED).outcome == "agreed"
    assert check(rare, PROVED, [{"x": Fraction(10), "other": ONE.value}]).witness.values == {
        "x": "10"
    }


def test_even_a_proved_step_reaches_each_kind_of_data():
    split = product(TERM).eq(product(e_i**y_i) / product(factorial(y_i)))
    assert all(check(goal(DATA, split), PROVED).samples.values())
    samples = check(goal((*DATA, each(e_i**y_i > 0)), split), PROVED).samples
    assert [kind for kind, count in samples.items() if count] == ["empty", "all zero", "mixed"]


def test_proportionality_is_checked_in_its_variable():
    hypotheses = x > 0, a > 0
    assert check(Relation(a * x, "∝", x, hypotheses, (x,)).goal(), Effort()).outcome == "agreed"
    assert check(Relation(a + x, "∝", x, hypotheses, (x,)).goal(), Effort()).outcome == "failed"


@pytest.mark.parametrize(
    ("conclusion", "expected"),
    [
        (((a + b) ** 2).eq(a**2 + b**2), True),
        (total(a * y_i + b).eq(a * total(y_i) + b), True),
        (((x - a) ** 2).eq((b - a) ** 2), True),
        (sqrt(x**2).eq(x), False),
        (sqrt(x**2).eq(-x), False),
        (abs(x - 1000).eq(x - 1000), False),
        (sqrt((a - b) ** 2).eq(b - a), False),
        ((abs(a) + abs(b) + abs(x)).eq(a - b + x), False),
        (OPERATORS["floor"](x).eq(ZERO), False),
        (OPERATORS["floor"](x).eq(x), False),
    ],
)
def test_regions_count_as_holding_and_coincidences_do_not(conclusion, expected):
    assert fails_almost_everywhere(goal((natural(n),), conclusion), Effort()) is expected


def test_random_points_depend_on_the_seed_alone_and_leave_no_files(tmp_path):
    script = (
        "from gpverify.numeric.sampling.draws import seeded_draw\n"
        "for seed in (0, 1): print([seeded_draw(seed, case)(100) for case in range(40)])"
    )
    runs = [
        subprocess.run(
            [sys.executable, "-c", imports + script],
            cwd=tmp_path,
            env={**os.environ, "PYTHONHASHSEED": hash_seed},
            capture_output=True,
            text=True,
            check=True,
        ).stdout.splitlines()
        for hash_seed, imports in (("1", ""), ("2", "import gpverify.numeric.check\n"))
    ]
    assert runs[0] == runs[1]
    assert runs[0][0] != runs[0][1]
    assert not list(tmp_path.iterdir())


def test_sides_that_part_far_out_are_shown_by_their_gap():
    witness = check(goal((x >= 2000,), log(1 + exp(x)).eq(x)), Effort()).witness
    assert (witness.lhs, witness.rhs) == ("2000 + 2.58e-869", "2000")


def test_an_index_inside_an_integral_is_not_aimed_at():
    mass = Integral(x, Sum(k, x**k, TRUE, ZERO, ONE), ZERO, ONE)
    assert check(goal((), (a * mass).eq(3 * a / 2)), Effort(points=5)).outcome == "agreed"


def test_a_family_with_no_values_gives_no_point_to_aim_from():
    empty = (natural(n), each(y_i >= 0), each(y_i < 0))
    evidence = check(goal(empty, product(y_i, y_i > 0).eq(product(y_i))), Effort())
    assert (evidence.outcome, evidence.points) == ("undecided", 0)


CUBIC = x**3 + x - 1


@pytest.mark.parametrize("side", [CUBIC**-1, 1 / CUBIC**2, log(abs(CUBIC)), 1 / (CUBIC * CUBIC)])
def test_a_zero_with_no_closed_form_is_not_passed_over(side):
    evidence = check(goal((x > 0,), (2 * side).eq(side + side)), Effort())
    assert evidence.outcome == "undecided"
    assert "changes sign" in evidence.reason


def test_a_jump_at_an_ordinary_point_is_not_passed_over():
    mass = Integral(x, a**2 * exp(-(a**2) * x), ZERO, OO)
    evidence = check(goal((), Derivative(a, mass, a).eq(0)), Effort(points=5))
    assert evidence.outcome == "undecided"
    assert "may fail at a = 0" in evidence.reason


@pytest.mark.parametrize(
    "line",
    [
        "x >= 10**6 ⊢ tanh(x) == 1",
        "x >= 10**6 ⊢ tanh(x) >= 1",
        "x >= 10**6 ⊢ exp(exp(-x)) == 1",
        "x >= 10**6 ⊢ log(1 + exp(x)) == x",
        "x >= 10**6 ⊢ zeta(x) == 1",
        "x >= 10**6 ⊢ 2*atan(exp(x)) == pi",
        "x >= 2000 ⊢ lowergamma(2, x) == 1",
        "⊢ Int(x, 0, 100, exp(-x**2)) == sqrt(pi)/2",
    ],
)
def test_a_part_that_no_precision_shows_does_not_agree(line):
    evidence = check(sequent(line), Effort(points=10))
    assert evidence.outcome == "undecided"
    assert "too near a simpler value" in evidence.reason


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("x >= 1000 ⊢ 2*cosh(x) == exp(x)", "failed"),
        ("x >= 1000 ⊢ exp(-x**2)*tanh(x) == exp(-x**2)", "failed"),
        ("x >= 10**6 ⊢ exp(-x)*exp(-x) == exp(-2*x)", "agreed"),
        ("x > 0 ⊢ tanh(x) == 1 - 2/(exp(2*x) + 1)", "agreed"),
        ("⊢ Int(x, 0, 1, x**4000*(1 - x)**5000) == beta(4001, 5001)", "agreed"),
    ],
)
def test_a_tiny_factor_hides_nothing(line, outcome):
    assert check(sequent(line), Effort(points=10)).outcome == outcome


def test_points_that_would_take_too_long_end_by_their_budget(monkeypatch):
    x, a = Symbol("x"), Symbol("a")
    area = Integral(x, a * x, ZERO, ONE)
    halved = goal((), area.eq(a / 2))
    assert check(halved, Effort(points=10)).outcome == "agreed"
    monkeypatch.setattr("gpverify.numeric.check._AGREEMENT_BUDGET", 10)
    evidence = check(halved, Effort(points=10))
    assert (evidence.outcome, evidence.points) == ("undecided", 1)
    assert "too long" in evidence.reason
