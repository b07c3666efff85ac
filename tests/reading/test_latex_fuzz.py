"""Any text gives a term or a located refusal, and a printed term is read back."""

from fractions import Fraction

import pytest
from cases import scope_of
from hypothesis import strategies
from latex2mathml.converter import convert

from gpverify.claims.causes import Cause
from gpverify.drawing import below, drive, one_of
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
    def read(tex):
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

    drive(read, strategies.lists(one_of(FRAGMENTS), min_size=1, max_size=9).map(" ".join), 1200, 1)


X, Y = SYMBOLS[:2]
NUMBERS = [*map(t.as_term, (0, 1, 2, 3, 7, 12)), t.Number(Fraction(5, 4), 2)]
LEAVES = [*SYMBOLS, *NUMBERS, t.PI, t.EULER, t.Indexed("z", (INDEX,))]
CALLED = sorted(OPERATORS.keys() - {"oo", "rgamma", "add", "mul"})
SHAPES = [
    *[lambda *parts: t.Apply("add", parts), lambda *parts: t.Apply("mul", parts)] * 2,
    lambda a, b, _: a / b,
    lambda a, b, _: a**b,
    lambda a, *_: -a,
    lambda a, b, _: t.Apply("add", (a, -b)),
    lambda a, *_: t.Sum(INDEX, a, t.TRUE, t.ONE, Y),
    lambda a, b, _: t.Product(INDEX, a, b > 0, t.ZERO, Y),
    lambda a, b, _: t.Integral(X, a, b, t.OO),
    lambda a, *_: t.Limit(X, a, t.ONE, "above"),
    lambda a, *_: t.Derivative(X, t.Apply("mul", (X, a)), X),
    lambda a, b, _: t.Indicator(a <= b),
    lambda a, b, c: t.Piecewise((a, b), (c > 0, t.TRUE)),
]


@strategies.composite
def terms(draw, depth):
    if depth == 0:
        return draw(one_of(LEAVES))
    a, b, c = (draw(terms(draw(below(depth)))) for _ in range(3))
    if draw(below(4)) < 3:
        return draw(one_of(SHAPES))(a, b, c)
    operator = OPERATORS[draw(one_of(CALLED))]
    if operator.name.startswith("bessel") or operator.name == "polygamma":
        return operator(t.ONE, b)
    return operator(*(a, b, c)[: 2 if operator.arity is None else operator.arity])


def test_a_printed_term_is_read_back():
    scope = scope_of([rf"{to_latex(x)} \in \mathbb{{R}}" for x in (*SYMBOLS, INDEX)] + ["z_j > 0"])
    scope.declare(INDEX.name)

    def read_back(term):
        tex = to_latex(term)
        assert [variant.term for variant in parse(tex, scope).variants][:1] == [term], tex
        assert "\\" not in convert(tex), tex

    drive(read_back, terms(3), 400, 2)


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
