from itertools import permutations

import pytest
from cases import scope_of

from gpverify.claims.causes import Cause
from gpverify.reading.evidence.restrictions import points_of_densities
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.readings import parse, parse_conditions, parse_term
from gpverify.reading.latex.scope import Scope, definable
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import Symbol, UnknownCall


def meaning(tex, *define, assume=()):
    scope = scope_of(assume, define)
    scope.observe(tex)
    return str(unfold(parse_term(tex, scope)))


@pytest.mark.parametrize(
    ("tex", "conditions"),
    [
        (r"\alpha, \beta > 0", "α > 0; β > 0"),
        (r"0 < a, b < 1", "0 < a; 0 < b; a < 1; b < 1"),
        (r"a > 0, b \leq 1", "a > 0; b ≤ 1"),
        (r"n \in \mathbb{N}_0", "n ∈ ℤ; n ≥ 0"),
        (r"x \in (0, 1]", "x > 0; x ≤ 1"),
        (r"0 \le x < \infty", "0 ≤ x"),
        (r"x \in \mathbb{R} \setminus \{0\}", "x ≠ 0"),
        (r"k = 0, 1, \ldots, n", "k ∈ ℤ; k ≥ 0; k ≤ n; n ∈ ℤ"),
        (r"x \in \{-1, 1\}", "x = -1 or x = 1"),
        (r"x \notin \{-1, 1\}", "¬(x = -1 or x = 1)"),
        (r"x < 0 \text{ or } x > 1", "x < 0 or x > 1"),
        (r"y_i > 0 \text{ for all } i", "y_i > 0 for all i"),
        (r"y_i > 0, \; i = 1, \dots, n", "y_i > 0 for i = 1, …, n; n ∈ ℤ"),
        (r"x_1, \ldots, x_n > 0", "x_i > 0 for all i"),
    ],
)
def test_conditions(tex, conditions):
    assert "; ".join(map(str, parse_conditions(tex, Scope()))) == conditions


@pytest.mark.parametrize(
    ("tex", "define", "expected"),
    [
        (r"\pi(2)", [r"\pi(\lambda) = \lambda^2"], "2^2"),
        (r"f(k|\lambda) f(n|a,b)", [r"f(n|\lambda) = \lambda^n", "f(n|a,b) = a"], "λ^k·a"),
        (r"p(X=0)", ["p(x) = q^x"], "q^0"),
        (r"p(1-p)", ["p(x) = q^x"], "p·(1 - p)"),
        (r"U_1 + \sum_{j=1}^n U_j", ["U_i = x_i^2"], "x_1^2 + ∑_{j=1}^n x_j^2"),
        (r"\alpha_{n2}", [r"\alpha_{nj} = y_j"], "y_2"),
        (r"s^2 + s", ["s^2 = v"], "v + √(v)"),
        (r"g(0, v)", [r"g(m, \sigma^2) = m/\sigma"], "0/√(v)"),
        (r"g(2) g^{-1}(3)", ["g(x) = x^2", r"g^{-1}(y) = \sqrt{y}"], "2^2·√(3)"),
        (r"f^{(2)}(x)", ["f(x) = x^3"], "d/dx d/dx x^3"),
        (r"a_{n+1}", ["a_n = 1/n"], "1/(n + 1)"),
        (r"f'(2x)", ["f(x) = x^2"], "(d/du u^2)|_{u=2·x}"),
        (r"\frac{dL(\hat\mu)}{d\mu}", [r"L(\mu) = \mu^2"], "(d/dμ μ^2)|_{μ=μ̂}"),
        (r"\int_0^1 z \, dz", ["z = x^2"], "∫_0^1 z dz"),
        (r"\int_0^1 g(1) \, dz", ["z = x^2", "g(t) = z t"], "∫_0^1 z·1 dz"),
        (r"f(t)", [r"f(x) = \int_0^1 x t \, dt"], "∫_0^1 t·t′ dt′"),
    ],
)
def test_definitions(tex, define, expected):
    assert meaning(tex, *define) == expected


def test_the_order_of_directives_does_not_matter():
    directives = [("assume", "y_1 > S"), ("define", r"S = \sum_{i=1}^n y_i"), ("assume", "n > 0")]
    for order in permutations(directives):
        scope = Scope()
        for verb, tex in order:
            getattr(scope, verb)(tex)
            scope.hypotheses(parse_term("n", scope))
        found = {str(unfold(h)) for h in scope.hypotheses(parse_term("n", scope))}
        assert found == {"y_1 > ∑_{i=1}^n y_i", "n > 0"}


def test_hypotheses_are_those_that_bear_on_a_term():
    scope = scope_of(["a < b", "b < 1", "c > 0", r"x \in \mathbb{R}"])
    term = parse_term("a + x + z", scope)
    assert [str(h) for h in scope.hypotheses(term)] == ["a < b", "b < 1"]
    assert scope.undeclared(term) == ("z",)


def test_a_free_index_stays_in_the_range_of_its_family():
    scope = scope_of(["y_i > 0"])
    found = scope.hypotheses(parse_term(r"y_j / \sum_{i=1}^n y_i", scope))
    assert [str(h) for h in found] == ["y_i > 0 for all i", "j ∈ ℤ", "j ≥ 1", "j ≤ n"]


def test_a_constant_is_a_symbol_only_when_an_assumption_is_about_it():
    assert parse_term(r"e \pi", scope_of(["x > e", r"0 < x < \pi"])).free == set()
    assert parse_term(r"e \pi", scope_of(["e > 0", r"0 < \pi < 1"])).free == {"e", "π"}


@pytest.mark.parametrize("call", ["p(y)", r"p(\lambda|y)", r"p(y_i|\lambda)"])
def test_a_density_from_the_page_is_known_by_its_arguments(call):
    scope = Scope()
    scope.define(r"p(\lambda) = e^{-\lambda}", stated=False)
    scope.define(r"p(y|\lambda) = \lambda^y", stated=False)
    assert parse(call, scope).refusal.cause == Cause.ABSTRACT


def test_circular_definitions_are_reported_and_dropped():
    scope = Scope()
    for tex in ("a = b + 1", "b = 2a", "c = 1"):
        scope.define(tex)
    faults = [(tex, refusal.cause) for tex, refusal in scope.validate()]
    assert faults == [("a = b + 1", Cause.CIRCULAR), ("b = 2a", Cause.CIRCULAR)]
    assert [scope.is_defined(name) for name in "abc"] == [False, False, True]


def test_malformed_directives_are_refused():
    with pytest.raises(Refusal, match="needs a relation"):
        Scope().assume("a + b")
    with pytest.raises(Refusal, match="left side"):
        Scope().define("a + b = 1")
    assert not definable("p(1-p)")


def test_a_copy_is_independent():
    scope = scope_of(["a > 0"])
    other = scope.copy()
    other.assume("a < 1")
    other.observe("x_i")
    assert len(scope.hypotheses(parse_term("a"))) == 1
    assert parse_term("x_1", scope).free == {"x_1"}


def test_a_sample_is_not_an_argument_to_replace():
    scope = scope_of(define=[r"L(y) = \sum_{i=1}^n y_i"])
    assert parse("L(y)", scope).variants
    assert parse("L(z)", scope).refusal.cause == Cause.MISSING


def test_a_member_of_a_family_as_a_variable():
    assert meaning(r"\frac{d}{db_1} b_1^2 - b_1", assume=["b_i > 0"]).count("|_{u=b_1}") == 1
    with pytest.raises(Refusal, match="other members"):
        meaning(r"\int_0^1 b_1 \sum_{i=1}^n b_i \, db_1")


def test_an_assumption_on_one_member_does_not_declare_its_family():
    scope = scope_of(["y_1 > 0"])
    scope.observe(r"\sum_{i=1}^3 y_i")
    assert scope.undeclared(parse_term("y_1", scope)) == ()
    assert scope.undeclared(parse_term(r"\sum_{i=1}^3 y_i", scope)) == ("y",)


def test_a_declared_letter_that_is_summed_over_is_still_an_index():
    scope = scope_of(["k > 0", "p_k > 0"])
    assert str(scope.hypotheses(parse_term("p_1", scope))[1]) == "p_k > 0"
    scope.observe(r"\sum_{k=1}^n p_k")
    assert [str(h) for h in scope.hypotheses(parse_term("p_1", scope))] == ["p_k > 0 for all k"]


def test_a_letter_used_as_a_variable_is_no_constant_and_has_no_domain():
    scope = Scope()
    scope.variables.add("e")
    assert scope.undeclared(parse_term("2e", scope)) == ("e",)


def test_a_call_with_too_many_arguments_is_refused():
    scope = scope_of(define=["g(a,b,c,m,n,u,v,w,x,y) = a b c m n u v w x y"])
    assert parse("g(0,1,2,3,4,5,6,7,8,9)", scope).refusal.cause == Cause.TOO_LARGE


@pytest.mark.parametrize(
    ("tex", "function", "args", "separators"),
    [
        ("p(y|m)", "p", ["y", "m"], "|"),
        ("f(g(x),2)", "f", ["g(x)", "2"], ","),
        ("P(X>0)", "P", ["None"], ""),
    ],
)
def test_an_unknown_call_keeps_its_parts_and_unfolds_to_one_symbol(tex, function, args, separators):
    (variant,) = parse(tex, Scope(), abstract=True).variants
    call = variant.term
    assert isinstance(call, UnknownCall)
    assert (call.function, [*map(str, call.args)], call.separators) == (function, args, separators)
    assert (str(call), call.free, unfold(call)) == (tex, {tex}, Symbol(tex))


def test_the_arguments_of_an_unknown_call_add_no_readings_or_conventions():
    (variant,) = parse(r"f(a/bc, \log x, N(x; 0, s))", Scope(), abstract=True).variants
    assert None not in variant.term.args
    assert (variant.requires, variant.conventions) == ((), ())


@pytest.mark.parametrize(
    ("tex", "points"), [("N(x; 0, 1)", ["x"]), ("f(x; 2)", ["x"]), ("g(x, 2)", [])]
)
def test_a_density_has_a_point(tex, points):
    term = parse_term(tex, scope_of((), ("f(u; a) = a u", "g(u, a) = a u")))
    assert [point.name for point in points_of_densities(term)] == points


def test_a_fault_in_nested_definitions_names_the_innermost():
    scope = Scope()
    scope.define("a = b + 1")
    scope.define(r"b = c \oplus 1")
    refusal = parse("a", scope).refusal
    assert refusal.message == "in the definition of b: \\oplus cannot be read here"
