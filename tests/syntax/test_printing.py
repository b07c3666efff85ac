from fractions import Fraction

import pytest

from gpverify.syntax.names import latex_to_text, name_to_latex
from gpverify.syntax.printing import to_latex, to_text
from gpverify.syntax.terms import ONE, TRUE, Indexed, Named, Sum, Symbol, as_term

a, b, i = Symbol("a"), Symbol("β"), Symbol("i")
total = Sum(i, Indexed("y", (i,)), TRUE, ONE, a)


@pytest.mark.parametrize(
    ("term", "text", "latex"),
    [
        (a - (b - 1), "a - (β - 1)", r"a - (\beta - 1)"),
        (a / (2 * b), "a/(2·β)", r"\frac{a}{2 \beta}"),
        ((-a) ** 2 - a**2, "(-a)^2 - a^2", "(-a)^{2} - a^{2}"),
        (as_term(Fraction(-1, 2)) ** a, "(-1/2)^a", r"\left(-\frac{1}{2}\right)^{a}"),
        (total * a, "(∑_{i=1}^a y_i)·a", r"\left(\sum_{i=1}^{a} y_{i}\right) a"),
        (Named(r"\mathrm{Ga}(#1)", (b,), a), "Ga(β)", r"\mathrm{Ga}(\beta)"),
        ((a > 0) & ((b < 1) | a.ne(b)), "a > 0 and (β < 1 or a ≠ β)", None),
    ],
)
def test_brackets_keep_the_structure(term, text, latex):
    assert to_text(term) == text
    assert latex in (None, to_latex(term))


@pytest.mark.parametrize(
    ("name", "latex"),
    [("ȳ_1", r"\bar{y}_{1}"), ("SS_res", r"\mathrm{SS}_{\mathrm{res}}"), ("𝒩", r"\mathcal{N}")],
)
def test_names(name, latex):
    assert name_to_latex(name) == latex
    assert name_to_latex(latex_to_text(latex)) == latex


def test_a_name_cannot_carry_markup():
    assert name_to_latex(r"\x{$}") == r"\backslash x\{\$\}"
