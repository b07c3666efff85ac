"""Any text gives a term or a located refusal, and a printed term is read back."""

import random
from fractions import Fraction

import pytest
from cases import scope_of
from latex2mathml.converter import convert

from gpverify.claims.causes import Cause
from gpverify.reading.latex.display import split_display
from gpverify.reading.latex.lexing import refusal as limits
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.readings import parse
from gpverify.reading.latex.scope import Scope
from gpverify.syntax import terms as t
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.printing import to_latex

VOCABULARY = r"""
x y n i d e f p T 1 2 0.5 + - / ^ _ ! ' | , ; : . = < ( ) [ ] { } & $ % # \\ \{ \} (x) {x} {n} {}
_i _{i=1}^n _0^1 ^2 dx f(x) x_i (x,y) \frac \sqrt \sum \prod \int \lim _{x\to0} \ln \exp \max \cdot
\ldots \left \right \left( \right) \left. \right| \hat \mathrm \mathbb \text \text{if} \quad \in
\mathbb{N} \infty \choose \binom \Gamma \Phi \Delta \partial \overset \underbrace \not \mid \forall
\begin{cases} \end{cases} \begin{array} \end{array} \frac{d}{dx} \mathrm{Gam}(x;a,b) \substack
\neg \lor 1_ I ² ½ λ √ \ {)} \eqref \label {\rm ABC \operatorname
"""
FRAGMENTS = VOCABULARY.split()
SYMBOLS = [t.Symbol(name) for name in ("x", "y", "λ", "a_0", "σ̂", "RSS")]
INDEX = t.Symbol("j")


def test_any_text_gives_a_term_or_a_located_refusal():
    draw = random.Random(1)
    for _ in range(3000):
        tex = " ".join(draw.choices(FRAGMENTS, k=draw.randint(1, 9)))
        scope = scope_of(define=["f(x) = x^2"])
        scope.observe(tex)
        members = [member for chain in split_display(tex) for member in chain.members]
        for parsed in (parse(member, scope) for member in (tex, *members)):
            assert parsed.variants or 0 <= parsed.refusal.offset <= len(tex), tex
            assert all(to_latex(variant.term) for variant in parsed.variants)
        for directive, text in [(scope.assume, tex), (scope.define, f"g(x) = {tex}")]:
            try:
                directive(text)
            except Refusal:
                continue
            assert all(refusal.message for _, refusal in scope.validate())


def random_term(draw, depth):
    if depth == 0:
        numbers = [t.as_term(draw.randint(0, 12)), t.Number(Fraction(5, 4), 2)]
        return draw.choice([*SYMBOLS, *numbers, t.PI, t.EULER, t.Indexed("z", (INDEX,))])
    a, b, c = (random_term(draw, draw.randrange(depth)) for _ in range(3))
    x = SYMBOLS[0]
    operator = OPERATORS[draw.choice(sorted(OPERATORS.keys() - {"oo", "rgamma", "add", "mul"}))]
    bessel = operator.name.startswith("bessel") or operator.name == "polygamma"
    args = (t.ONE, b) if bessel else (a, b, c)[: 2 if operator.arity is None else operator.arity]
    return draw.choice(
        [
            *[operator(*args), t.Apply("add", (a, b, c)), t.Apply("mul", (a, b, c))] * 3,
            *[a / b, a**b, -a, t.Apply("add", (a, -b))],
            t.Sum(INDEX, a, t.TRUE, t.ONE, SYMBOLS[1]),
            t.Product(INDEX, a, b > 0, t.ZERO, SYMBOLS[1]),
            t.Integral(x, a, b, t.OO),
            t.Limit(x, a, t.ONE, "above"),
            t.Derivative(x, t.Apply("mul", (x, a)), x),
            t.Indicator(a <= b),
            t.Piecewise((a, b), (c > 0, t.TRUE)),
        ]
    )


def test_a_printed_term_is_read_back():
    draw = random.Random(2)
    scope = scope_of([rf"{to_latex(x)} \in \mathbb{{R}}" for x in (*SYMBOLS, INDEX)] + ["z_j > 0"])
    scope.declare(INDEX.name)
    for number in range(600):
        term = random_term(draw, 3)
        tex = to_latex(term)
        assert [variant.term for variant in parse(tex, scope).variants][:1] == [term], tex
        if number < 100:
            assert "\\" not in convert(tex), tex


@pytest.mark.parametrize(
    "tex",
    [
        "(" * 50_000 + "x" + ")" * 50_000,
        "x^{" * 50_000,
        r"\hat{" * 50_000,
        r"\ln " * 5_000 + "x",
        "|" * 5_000 + "x",
        "-" * 5_000 + "x",
        "x" + "/2" * 5_000,
        "x" + "! " * 5_000,
        "9" * 5_000,
        "x+" * 300_000,
    ],
    ids=lambda tex: tex[:6],
)
def test_limits_are_refusals(tex):
    assert parse(tex, Scope()).refusal.cause == Cause.TOO_LARGE


def test_a_term_that_grows_through_definitions_is_refused():
    scope = Scope()
    for n in range(1, 31):
        scope.define(f"a_{{{n}}} = a_{{{n - 1}}} + a_{{{n - 1}}}")
    assert parse("a_{30}", scope).refusal.cause == Cause.TOO_LARGE


def test_a_long_flat_formula_is_read():
    (variant,) = parse(" + ".join([r"\frac{a}{2} \ln x"] * 2000), Scope()).variants
    assert len(variant.term.args) == 2000


def test_too_many_readings_leave_a_doubt():
    parsed = parse(" + ".join(["a/bc"] * 8), Scope())
    assert len(parsed.variants) == limits.MAX_READINGS
    assert parsed.refusal.cause == Cause.AMBIGUOUS
