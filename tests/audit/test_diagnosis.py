from fractions import Fraction

import pytest

from gpverify import (
    Γ,
    define,
    exp,
    factorial,
    integral,
    log,
    natural,
    nonnegative,
    oo,
    pi,
    positive,
    positive_integer,
    real,
    sqrt,
    summation,
)
from gpverify.audit.diagnosis.repairs import diagnose, holding_condition
from gpverify.audit.settings import Precision
from gpverify.authoring.declarations import declared_hypotheses
from gpverify.claims.statements import Relation
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.syntax.terms import Defined, Number, as_term

a, b, t = positive("a b t")
x, z, E, (i, k), n = *real("x z"), nonnegative("E"), natural("i k"), positive_integer("n")
y, e = real.family("y"), nonnegative.family("e")
total = summation(i, 1, n)
A = define("A", a + k)


def relation(lhs, op, rhs, variables=()):
    lhs, rhs = as_term(lhs), as_term(rhs)
    return Relation(lhs, op, rhs, declared_hypotheses([lhs, rhs]), variables)


def messages(*parts):
    statement = relation(*parts)
    witness = check(statement.goal(), Effort()).witness
    return [repair.message for repair in diagnose(statement, witness, Precision())]


SLIPS = {
    "sign": ((x - z) ** 2, "=", x**2 + 2 * x * z + z**2, "should be x^2 - 2·x·z + z^2"),
    "wrong symbol": (t**A / Γ(a + k), "=", t ** (a + k) / Γ(a), "Γ(a) should be Γ(A)"),
    "off by one": (t**a / t, "=", t ** (a - 2), "on the right, a - 2 should be a - 1"),
    "rate for scale": (b * exp(-b * t), "=", exp(-t / b) / b, "b should be 1/b throughout"),
    "factor": (
        sqrt(2 * pi * t) * exp(a),
        "=",
        sqrt(t) * exp(a),
        "the left side is √(2·π) times the right",
    ),
    "power of a factor": ((b * t) ** a * E, "=", t**a * E, "the left side is b^a times the right"),
    "missing term": (log(a * b * t), "=", log(a) + log(t), "is the left minus ln(b)"),
    "inside a sum": (
        total((y[i] - x) ** 2),
        "=",
        total(y[i] ** 2 - x * y[i] + x**2),
        "x·y_i should be 2·x·y_i",
    ),
    "lower bound": (
        summation(k, 2, n)(k**2),
        "=",
        n * (n + 1) * (2 * n + 1) / 6,
        "the lower bound 2 should be 1",
    ),
    "inside an integral": (
        integral(t, 0, oo)(t**a * exp(b * t)),
        "=",
        Γ(a + 1) / b ** (a + 1),
        "b·t should be -",
    ),
    "proportional": (t**k * t ** (a - 1) / factorial(k), "∝", t ** (a + k), (t,), "should be"),
    "lost factor": (t**k * exp(-t) * log(1 + t), "∝", t**k * exp(-t), (t,), "factor ln(1 + t)"),
    "digits": (log(as_term(2)), "=", Number(Fraction("0.639"), 3), "0.639 should be 0.693"),
    "stray constant": (t**3 / t**4, "=", t**2 / (2 * t**3), "2·t^3 should be t^3"),
    "zero exposure": (E / (b + E), "=", 1 / (b / E + 1), "holds if E > 0"),
    "sign of a difference": (sqrt((a - b) ** 2), "=", a - b, "holds if a ≥ b"),
    "one point": ((a**2 - 9) / (a - 3), "=", a + 3, "holds if a ≠ 3"),
    "small count": (2**k, ">", 2 * k + 1, "holds if k ≥ 3"),
    "threshold": (k**2, "<", 50 * k + 1, "holds if k ≤ 50"),
    "members": (total(e[i] / e[i]), "=", n, "holds if e_i > 0"),
    "strictness": (x**2 + 1, ">", 2 * x, "holds with ≥ as its relation"),
    "direction": (log(t), ">=", t - 1, "holds with ≤ as its relation"),
}


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_a_slip_is_named(slip):
    (message,) = messages(*slip[:-1])
    assert slip[-1] in message


@pytest.mark.parametrize(
    "parts",
    [
        (a, "=", b),
        (a, ">", 1),
        (a, "<=", b),
        (log(t), "=", 1),
        (exp(a) * Γ(b), "=", log(t + 2)),
        (t**n, "=", n * t),
        (x**2, "<=", 0 * x - x**4),
    ],
)
def test_no_repair_empties_the_step_or_its_domain(parts):
    assert [m for m in messages(*parts) if "relation" not in m] == []


def test_a_repair_that_only_the_screen_accepts_is_withheld():
    # Without the factor 2 it would hold at all positive points, but not at x = 0 or below.
    assert messages(2 * sqrt(x**2) / x, "=", exp(x) * exp(-x)) == []


@pytest.mark.parametrize(
    ("lhs", "rhs", "expected"),
    [
        (sqrt(x**2), x, "holds if x ≥ 0"),
        (log(x**2), 2 * log(abs(z) * x / z), None),
        (sqrt(x**2 * z**2) + abs(x), x * z + x, "holds if x ≥ 0 and z ≥ 0"),
    ],
)
def test_the_condition_under_which_a_guessed_domain_holds(lhs, rhs, expected):
    repair = holding_condition(Relation(lhs, "=", rhs, (Defined(lhs), Defined(rhs))), Precision())
    assert (repair and repair.message) == expected


def test_no_repair_writes_what_an_author_would_not():
    found = messages(a + b / n + t / n, "=", a + (b + t) / sqrt(n))
    assert found
    assert not any("n·n" in message or "√(n^2)" in message for message in found)
