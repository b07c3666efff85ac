"""Cited inequalities and addition formulas."""

from fractions import Fraction

from gpverify.library.function_names import cos, sin, ψ
from gpverify.library.integrals_and_sums import Fact
from gpverify.library.principles import Principle
from gpverify.syntax.operators import gamma, log
from gpverify.syntax.terms import PI, IsInteger, Symbol

x, y = Symbol("x"), Symbol("y")
_STIRLING_ERROR = log(gamma(x + 1)) - (x + Fraction(1, 2)) * log(x) + x - log(2 * PI) / 2
_ROBBINS = "Robbins, A remark on Stirling's formula (1955)"
_BINET = "Binet's formula for ψ"

# Each is a statement about x.
GAMMA_BOUNDS = (
    Fact(
        "stirling-lower",
        "Stirling's formula is too small",
        (x > 0,),
        _STIRLING_ERROR > 0,
        "Binet's formula for ln Γ",
    ),
    Fact(
        "stirling-upper",
        "The error of Stirling's formula",
        (x > 0,),
        1 / (12 * x) > _STIRLING_ERROR,
        "Binet's formula for ln Γ",
    ),
    Fact(
        "robbins",
        "Robbins's lower bound",
        (IsInteger(x), x >= 1),
        1 / (12 * x + 1) < _STIRLING_ERROR,
        _ROBBINS,
    ),
)
DIGAMMA_BOUNDS = (
    Fact("digamma-lower", "A lower bound on ψ", (x > 0,), ψ(x) > log(x) - 1 / x, _BINET),
    Fact("digamma-upper", "An upper bound on ψ", (x > 0,), ψ(x) < log(x) - 1 / (2 * x), _BINET),
)
ANGLE_SUMS = {
    name: Fact(
        f"{name}-sum", f"The addition formula for {name}", (), left.eq(right), "Euler's formula"
    )
    for name, left, right in [
        ("sin", sin(x + y), sin(x) * cos(y) + cos(x) * sin(y)),
        ("cos", cos(x + y), cos(x) * cos(y) - sin(x) * sin(y)),
    ]
}
CAUCHY_SCHWARZ = Principle("Cauchy-Schwarz inequality", "Lagrange's identity")
