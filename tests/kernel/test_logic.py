"""Each rule with its side conditions, and with one of them missing."""

from dataclasses import replace
from functools import partial

import pytest
from formulas import formula, sequent

from gpverify.kernel import logic
from gpverify.kernel.algebra.rules import algebra, compare, normal_form
from gpverify.kernel.binders import canonical
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import arithmetic, evident
from gpverify.kernel.side_conditions.solver import enter
from gpverify.kernel.termwise import cauchy_schwarz, congruence, partial_sum, reindex, termwise
from gpverify.kernel.theorem import Context, ProofSession, Theorem
from gpverify.library.inequalities import ANGLE_SUMS, DIGAMMA_BOUNDS
from gpverify.syntax.terms import FALSE, ONE, TRUE, Not, Symbol

f = formula
n = Symbol("n")


def given(text=""):
    return Context(f(f"[{text}]"))


def shown(context, text):
    return evident(context, f(text))


def assert_needs(hypothesis, apply, others=""):
    """The rule applies with the hypothesis, and is rejected without it."""
    assert isinstance(apply(given(f"{hypothesis}, {others}")), Theorem)
    with pytest.raises(Rejected):
        apply(given(others))


def test_only_a_rule_makes_a_theorem():
    with pytest.raises(TypeError):
        Theorem((), FALSE, "", (), (), (), ())
    with pytest.raises(TypeError):
        replace(shown(given(), "1 > 0"), conclusion=FALSE)


def test_algebra_needs_both_sides_defined():
    assert_needs("x != 0", lambda context: algebra(context, f("x/x"), ONE))
    assert_needs("x != 0", lambda context: algebra(context, f("1/x"), f("1/x")))
    assert_needs("x != 0", lambda context: normal_form(context, f("x/x")))
    assert_needs("x != 0", lambda context: arithmetic(context, f("1/x**2 > 0")))


def test_logs_and_squares_need_signs():
    assert_needs("x > 0", lambda context: compare(context, f("2*x > x"), "squares"), "x != 0")
    assert_needs("x > 0", lambda context: compare(context, f("2*x > x"), "logs"), "x != 0")


def test_an_instance_needs_the_hypotheses_and_defined_values():
    fact = DIGAMMA_BOUNDS[0]
    assert_needs("x > 1", lambda context: logic.instance(context, fact, {"x": f("x - 1")}))
    theorem = shown(given(), "u == u")
    assert_needs("x != 0", lambda context: logic.specialise(context, theorem, {"u": f("1/x")}))
    assert_needs("u > 0", lambda context: logic.lemma(context, "l", sequent("u > 0 ⊢ u > 1"), {}))


def test_facts_and_lemmas_reach_every_theorem_that_rests_on_them():
    context, fact = given("u > 0"), ANGLE_SUMS["sin"]
    cited = logic.instance(context, fact, {})
    both = logic.conjoin(context, cited, logic.lemma(context, "l", sequent("⊢ u > 1"), {}))
    theorem = logic.cut(context, [], both)
    assert (theorem.facts, theorem.lemmas) == ((fact,), ("l",))


def test_a_premise_may_assume_no_more_than_the_context():
    premise = shown(given("x > 0"), "x == abs(x)")
    assert_needs("x > 0", lambda context: logic.transitive(context, premise))
    assert_needs("x > 0", lambda context: logic.conjoin(context, premise))
    bound = shown(given("x > 1"), "x > 0")
    assert_needs("x > 1", lambda context: logic.cut(context, [bound], premise))
    assert_needs("x > 0", lambda context: logic.cut(context, [], premise))


def test_transitivity_needs_the_ends_to_meet():
    context = given("a == b, b == c")
    ab, bc = shown(context, "a == b"), shown(context, "b == c")
    assert logic.transitive(context, ab, bc).conclusion == f("a == c")
    with pytest.raises(Rejected):
        logic.transitive(context, bc, ab)


def test_rewriting_leaves_bound_variables_alone():
    context, goal = given("k == 1"), f("k + Sum(k, 1, 3, k) > 0")
    rewritten = shown(context, "1 + Sum(k, 1, 3, k) > 0")
    assert logic.transport(context, goal, [shown(context, "k == 1")], rewritten).conclusion == goal
    with pytest.raises(Rejected):
        logic.transport(context, f("k > 1"), [shown(context, "k == 1")], shown(context, "1 > 0"))


def test_cases_must_be_exhaustive_and_agree():
    signs = f("[x > 0, x < 0]")

    def apply(context, conclusions=("x**2 > 0", "x**2 > 0")):
        pairs = zip(signs, conclusions, strict=True)
        return logic.cases(context, signs, [shown(context.assume(s), c) for s, c in pairs])

    assert_needs("x != 0", apply)
    with pytest.raises(Rejected):
        apply(given("x != 0"), ("x > 0", "x < 0"))


def test_the_connectives_check_their_premises():
    context, true = given(), shown(given(), "1 > 0")
    assert logic.disjoin(context, f("(x > 0) | (1 > 0)"), true)
    with pytest.raises(Rejected):
        logic.disjoin(context, f("(x > 0) | (x > 1)"), true)
    with pytest.raises(Rejected):
        logic.refute(context, f("x > 0"), true)
    assert_needs("x < 0", lambda context: logic.impossible(context, FALSE), "x > 0")


def test_generalisation_needs_a_new_variable():
    context, statement = given("i > 5"), f("each(i > 5, 1, 9)")
    with pytest.raises(Rejected):
        logic.generalise(context, statement, shown(context, "i > 5"))
    assert_needs(
        "m != 0", lambda c: logic.generalise(c, f("each(1 > 0, 1, 1/m)"), shown(c, "1 > 0"))
    )


def test_a_counterexample_is_chosen_only_from_a_false_statement():
    statement = f("each(x_[i] > 0, 1, n)")
    theorem = shown(given().assume(logic.counterexample(given(), statement, TRUE)), "n >= 1")
    assert logic.choose(Context([Not(statement)]), statement, theorem).conclusion == f("n >= 1")
    with pytest.raises(Rejected):
        logic.choose(given(), statement, theorem)


def test_induction_needs_an_integer_from_the_start_on():
    def apply(context):
        goals = logic.induction_goals(context, f("n**2 >= n"), n, 0)
        return logic.induction(context, f("n**2 >= n"), n, 0, [evident(*goal) for goal in goals])

    assert_needs("whole(n)", apply, "n >= 0")
    assert_needs("n >= 0", apply, "whole(n)")


def test_the_step_of_an_induction_gets_no_hypothesis_that_failed_before():
    goal = f("n < 0")  # true at no n ≥ 3, and the base n = 0 is vacuous
    _, (step, wanted) = logic.induction_goals(given("nat(n), n >= 3"), goal, n, 0)
    with pytest.raises(Rejected):
        evident(step, wanted)


def test_equal_bodies_need_convergence():
    def apply(context):
        inner, node = enter(context, f("Sum(k, 1, oo, x_[k]/k*k)"))
        return congruence(context, node, algebra(inner, node.body, f("x_[k]")))

    assert_needs("defined(Sum(k, 1, oo, x_[k]))", apply)


def test_comparison_of_integrals_needs_an_ascending_range():
    left, right = f("Int(x, a, b, 0*x)"), f("Int(x, a, b, x**2)")

    def apply(context):
        return termwise(context, left, right, shown(enter(context, left)[0], "0*x <= x**2"))

    assert_needs("a < b", apply, "defined(Int(x, a, b, 0*x)), defined(Int(x, a, b, x**2))")


def test_comparison_of_products_needs_factors_that_are_not_negative():
    left, right = f("Prod(k, 1, 2, c)"), f("Prod(k, 1, 2, c + 1)")
    assert_needs("c > 0", lambda c: termwise(c, left, right, shown(c, "c <= c + 1")))


def test_an_index_moves_by_integers():
    total = f("Sum(k, 1, 3, k)")
    assert_needs("whole(m)", lambda context: reindex(context, total, f("m"), reflect=False))
    reflected = reindex(given(), total, f("4"), reflect=True).conclusion.rhs
    assert canonical(reflected) == canonical(f("Sum(j, 4 - 3, 4 - 1, 4 - j)"))


def test_cauchy_schwarz_needs_one_range_and_defined_terms():
    u, v = f("Sum(k, 1, 3, k)"), f("Sum(k, 1, 3, k/c)")
    assert_needs("c != 0", lambda context: cauchy_schwarz(context, u, v))
    with pytest.raises(Rejected):
        cauchy_schwarz(given(), u, f("Sum(k, 1, 4, k)"))


def test_a_partial_sum_needs_signs_and_convergence():
    apply, converges = (
        partial(partial_sum, node=f("Sum(k, 1, 5, x_[k])")),
        "defined(Sum(k, 1, oo, x_[k]))",
    )
    assert_needs("each(x_[i] >= 0)", apply, converges)
    assert_needs(converges, apply, "each(x_[i] >= 0)")
    assert apply(given(f"{converges}, each(x_[i] >= 0)")).conclusion.op == "<="


def test_what_the_tactics_return_is_checked():
    irrelevant = shown(given(), "1 == 1")
    context = Context((), ProofSession(lambda *_: irrelevant, lambda *_: irrelevant))
    for text in "x > 0", "defined(Sum(k, 1, oo, 1/k))":
        with pytest.raises(Rejected):
            shown(context, text)
