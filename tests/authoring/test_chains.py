from fractions import Fraction

import pytest
import sympy as sp

import gpverify as gp
from gpverify import GpverifyError, calc, claim, from_sympy, to_sympy
from gpverify.authoring.claims import source_of
from gpverify.claims.claims import Reference
from gpverify.syntax.terms import OO, ForAll, IsInteger, Number

x, z, n, i = gp.positive("x"), gp.real("z"), gp.natural("n"), gp.integer("i")
e = gp.nonnegative.family("e")


def test_every_public_name_resolves():
    assert all(getattr(gp, name) is not None for name in gp.__all__)
    assert not hasattr(gp, "nothing")


def test_hypotheses_are_the_declared_domains_and_what_is_given():
    chain = calc("c", x, given=x < 5).le(x + n, given=[(n > 1) & (n < 4)]).ge(n, name="last")
    natural = (IsInteger(n), n >= 0)
    assert chain.statement(0).hypotheses == (x > 0, *natural, x < 5, n > 1, n < 4)
    assert chain.statement("last").hypotheses == (x > 0, *natural, x < 5)
    assert (chain.statement().lhs, chain.statement().op, chain.last) == (x + n, ">=", n)
    with pytest.raises(GpverifyError, match="no step 'other'"):
        chain.statement("other")


def test_bound_symbols_add_no_hypothesis_and_families_add_one():
    total = gp.define("E", gp.integral(x, 0, 1)(gp.summation(i, 1, 3)(x * e[i])))
    assert claim("c", total >= 0).statement().hypotheses == (ForAll(i, e[i] >= 0, -OO, OO),)


def test_only_consecutive_links_continue():
    chain = calc("c", x).eq(x).eq(x).also(x > 0).eq(x)
    assert [step.continues for step in chain.claim.steps] == [False, True, False, False]


def test_reasons_are_sorted_into_uses_and_hints():
    first = claim("first", x > 0)
    second = claim("second", x > -1, uses=first)
    by = [second, "named", gp.cases(gp.define("N", n).eq(0), n > 0), gp.induction(n), n >= 0]
    third = claim("third", x + n > 0, by=by)
    (step,) = third.claim.steps
    assert step.uses == (Reference("second", second.claim.location), "named")
    assert (step.hints.cases, step.hints.induction) == ((n.eq(0), n > 0), n)
    assert [lemma.conclusion for lemma in step.hints.lemmas] == [n >= 0]
    assert [claim.name for claim in source_of([third]).imported] == ["second", "first"]


def test_assumptions_keep_their_kind_and_reason():
    assumed = [
        gp.model("m", "counts are\n   independent"),
        gp.definition("d", "K is a sum"),
        gp.cited("t", "Gibbs' inequality", gp.log(x) <= x - 1, reference="Gibbs"),
        claim("u", x > 1, by=gp.trusted("by Fubini")),
    ]
    assert [
        (a.claim.steps[0].unchecked_because.kind, a.claim.steps[0].unchecked_because.reason)
        for a in assumed
    ] == [
        ("model", "counts are independent"),
        ("definition", "K is a sum"),
        ("theorem", "Gibbs' inequality (Gibbs)"),
        ("trusted", "by Fubini"),
    ]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: claim("c", x + gp.natural("x") > 0), "declared both positive and natural"),
        (lambda: claim("c", from_sympy(sp.Symbol("w")) > 0), "w is undeclared"),
        (lambda: claim("c", x + 1), "claims nothing"),
        (lambda: calc(x, x), "needs a name"),
        (lambda: calc("c", x).propto(x), "in which variable"),
        (lambda: gp.model("m", x > 0), "words in quotes"),
        (lambda: claim("c", x > 0).note(3), "words in quotes"),
        (lambda: sum(e), "no last member"),
        (lambda: gp.number(0.25), "takes text"),
        (lambda: gp.number("1e999999999"), "takes text"),
        (lambda: gp.integral(x + 1, 0, 1)(x), "declared symbol"),
        (lambda: gp.limit(x, 0, "+"), "above"),
        (lambda: gp.piecewise(x), "takes pairs"),
        (lambda: gp.positive(""), "names as text"),
        (lambda: gp.sample_space(e[i]), "sample_space"),
        (lambda: from_sympy(sp.Float(0.5)), "not exact"),
        (lambda: from_sympy(sp.I), "no way to write"),
        (lambda: source_of([x]), "cannot check"),
    ],
)
def test_mistakes_are_refused_with_the_fix(build, message):
    with pytest.raises(GpverifyError, match=message):
        build()


def test_a_formula_that_doubles_at_each_level_is_refused():
    term = x
    for _ in range(60):
        term = term / term
    with pytest.raises(GpverifyError, match="parts"):
        claim("c", term > 0)


def test_a_decimal_is_exact_and_keeps_its_digits():
    assert gp.number("0.250") == Number(Fraction(1, 4), 3)
    assert gp.number("1e-3") == Number(Fraction(1, 1000))


def test_a_chain_renders_as_aligned_latex():
    square = gp.define("f", lambda t: t * t)
    latex = calc("c", square(x)).eq(x**2).ge(0)._repr_latex_()
    assert latex.startswith(r"$$\begin{aligned} f(x) &= x^")
    assert r"\\  &\geq 0" in latex


X, Z = sp.Symbol("x", positive=True), sp.Symbol("z", real=True)
N, I = sp.Symbol("n", integer=True, nonnegative=True), sp.Symbol("i", integer=True)


@pytest.mark.parametrize(
    "expression",
    [
        X**N * sp.exp(-X) / sp.factorial(N),
        sp.gamma(X) / (X + 1) ** 2 - sp.Rational(2, 3) * sp.sqrt(X) + sp.pi * sp.Abs(Z),
        sp.Integral(sp.exp(-(Z**2)), (Z, -sp.oo, sp.oo)),
        sp.Sum(sp.IndexedBase("e", nonnegative=True)[I], (I, 1, N)),
        sp.Product(X + I, (I, 0, N)),
        sp.Limit(sp.sin(Z) / Z, Z, 0, "-"),
        sp.Derivative(sp.Function("f")(Z), Z),
        sp.Piecewise((Z, Z > 1), (0, True)),
        sp.betainc(X, 2, 0, Z) + sp.Max(X, Z) + sp.binomial(N, 2),
        sp.Ne(Z, 1) & ((Z < X) | sp.Eq(N, 2)),
    ],
)
def test_sympy_round_trip(expression):
    assert to_sympy(from_sympy(expression)) == expression


def test_domains_cross_to_sympy_and_back():
    assert from_sympy(to_sympy(n)).domain == "natural"
    assert from_sympy(sp.Symbol("x"), x).domain == "positive"


@pytest.mark.parametrize(
    "random",
    [
        gp.random_variable("X") + 1,
        gp.random_variable.family("X")[1],
        gp.expectation(gp.random_variable("X")),
        gp.event("A"),
    ],
)
def test_what_is_random_does_not_cross_to_sympy(random):
    with pytest.raises(GpverifyError, match="no way to write"):
        to_sympy(random)


def test_a_random_variable_has_no_declared_sample_space():
    for data in [(gp.random_variable("X"),), (gp.random_variable.family("X")[i], n)]:
        with pytest.raises(GpverifyError, match="declared natural or integer"):
            gp.sample_space(*data)


def test_a_backward_range_stays_empty_in_sympy():
    assert to_sympy(gp.summation(i, 5, n)(i)).subs(N, 1).doit() == 0


@pytest.mark.parametrize(("kind", "value"), [(sp.Sum, -7), (sp.Product, sp.Rational(1, 12))])
def test_a_backward_range_of_sympy_keeps_its_value(kind, value):
    k = sp.Symbol("k", integer=True)
    assert to_sympy(from_sympy(kind(k, (k, 5, 2)))).doit() == value


@pytest.mark.parametrize(
    "symbol", [sp.Symbol("z", negative=True), sp.Symbol("z", nonzero=True), sp.Idx("z", (1, 5))]
)
def test_a_domain_of_sympy_is_never_widened_in_silence(symbol):
    with pytest.raises(GpverifyError, match="given="):
        from_sympy(symbol + 1)
    assert from_sympy(symbol, z) == z


def test_an_integer_tends_to_infinity_along_the_integers():
    sin, floor = gp.functions.sin, gp.functions.floor
    assert gp.limit(n, OO)(sin(gp.pi * n)).body == sin(gp.pi * floor(n))
    assert gp.limit(x, OO)(sin(gp.pi * x)).body == sin(gp.pi * x)
