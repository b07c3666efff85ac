import pytest

from gpverify.claims.slips import KINDS, variations
from gpverify.syntax.operators import exp, gamma
from gpverify.syntax.terms import ONE, OO, TRUE, ZERO, Indexed, Integral, Named, Sum, Symbol

a, b, i, n, x = map(Symbol, "abinx")
y_i = Indexed("y", (i,))
KERNEL = Integral(x, x ** (a - 1) * exp(-(b * x)), ZERO, OO)


@pytest.mark.parametrize(
    ("kind", "term", "expected"),
    [
        ("sign", a - b, a + b),
        ("sign", exp(-x), exp(x)),
        ("swapped symbols", gamma(a) / b, gamma(b) / a),
        ("swapped symbols", gamma(a) / b, gamma(b) / b),
        ("off-by-one", x ** (a - 1), x**a),
        ("off-by-one", Sum(i, y_i, TRUE, ONE, n), Sum(i, y_i, TRUE, ONE, n - 1)),
        ("inverted", b * exp(b), (1 / b) * exp(1 / b)),
        ("bound", Integral(x, x, ZERO, a), Integral(x, x, ZERO, OO)),
        ("bracket", a + b * x, (a + b) * x),
        ("constant", gamma(a), gamma(a / 2)),
        ("dropped factor", a * b * x, a * x),
        ("dropped term", a + b + x, a + x),
        ("power", a * b, a**2 * b),
        ("function", exp(a), a),
        ("added factor", a + b, b * a + b),
    ],
)
def test_each_kind_makes_its_edit(kind, term, expected):
    assert expected in [edit.term for edit in variations(term, kinds=[kind])]


def test_every_edit_changes_the_text_and_frees_no_bound_variable():
    term = a * KERNEL + Sum(i, y_i * b, TRUE, ONE, n)
    edits = list(variations(term))
    assert {edit.kind for edit in edits} == set(KINDS)
    assert all(edit.term != term and edit.term.free <= term.free for edit in edits)


def test_a_name_is_edited_as_a_whole():
    name = Named("A", (), a + n)
    assert {edit.old for edit in variations(name, [b])} == {name}
