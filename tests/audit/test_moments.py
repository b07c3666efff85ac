"""Moments and events under directives: what is proved, what is refuted, and what stays open."""

from fractions import Fraction
from random import Random

import pytest
from judging import verdict

from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import judge
from gpverify.audit.settings import Precision
from gpverify.authoring import public as gp
from gpverify.authoring.declarations import declared_hypotheses
from gpverify.claims.chance import declared_random, moment, with_random_symbols
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Goal, Relation
from gpverify.kernel.chance.reduction import by_moments, reduction
from gpverify.kernel.errors import Rejected
from gpverify.kernel.theorem import Theorem
from gpverify.numeric.chance.check import check_on_tables
from gpverify.numeric.evidence import Effort
from gpverify.syntax.terms import Independent, IsRandom, RandomSymbol, as_term
from gpverify.tactics.prove import prove

XYZ = r"X, Y, Z \text{ random}; a, b \in \mathbb{R}"
ABC = r"A, B, C \text{ events}"
FAMILY = r"X_i \text{ random}; n \in \mathbb{N}_+"
SUM = r"\sum_{i=1}^n X_i"

# What is assumed anyway, the step, the side condition, and a weaker one that does not suffice.
CONDITIONAL = [
    (XYZ, "E[XY] = E[X] E[Y]", r"X \perp Y", r"X \perp Z"),
    (XYZ, "E[X^2 Y] = E[X^2] E[Y]", r"X \perp Y", "Cov(X, Z) = 0"),
    (XYZ, "E[XYZ] = E[X] E[YZ]", r"X \perp Y, Z", r"X \perp Y; X \perp Z"),
    (XYZ, "Var(X + Y) = Var(X) + Var(Y)", "Cov(X, Y) = 0", r"X \perp Y \mid Z"),
    (XYZ, "E[XY | Z] = E[X | Z] E[Y | Z]", r"X \perp Y \mid Z", r"X \perp Y"),
    (XYZ, "E[X | Y, Z] = E[X | Z]", r"X \perp Y \mid Z", r"X \perp Y"),
    (XYZ, "E[Y | X] = E[Y]", r"X \perp Y", r"X \perp Y \mid Z"),
    (XYZ, "E[XY] = a E[X^2]", "E[Y | X] = a X", "E[Y | Z] = a Z"),
    (XYZ, "E[X^2] = 2 + a^2", "E[X] = a; Var(X) = 2", "E[Y] = a; Var(X) = 2"),
    (XYZ, r"Var(X/a) = Var(X)/a^2", "a > 0", "b > 0"),
    (XYZ, r"P(a < X \le b) = P(X \le b) - P(X \le a)", "a < b", "a > 0"),
    (XYZ + "; a > 0", r"P(X \ge a) \le E[X]/a", r"X \ge 0", r"Y \ge 0"),
    (XYZ, r"P(|X - E[X]| \ge a) \le Var(X)/a^2", "a > 0", "a < 0"),
    (XYZ, r"E[1/X] \ge 1/E[X]", "X > 0", "X < 0"),
    (XYZ, "E[X^2] = E[X]", "X^2 = X", "Y^2 = Y"),
    (XYZ, "E[e^{a(X + Y)}] = E[e^{aX}] E[e^{aY}]", r"X \perp Y", r"X \perp Z"),
    (XYZ, "P(aX > a) = P(X > 1)", "a > 0", r"a \ne 0"),
    (ABC, r"P(A \cap B) = P(A) P(B)", r"A \perp B", r"A \perp B \mid C"),
    (ABC, r"P(A | B \cap C) = P(A | C)", r"A \perp B \mid C", r"A \perp B"),
    (ABC, r"P(A \cup B) = P(A) + P(B)", r"P(A \cap B) = 0", r"A \perp B"),
    (FAMILY, rf"Var({SUM}) = \sum_{{i=1}}^n Var(X_i)", r"X_i \text{ uncorrelated}", "E[X_i] = 0"),
    (FAMILY, rf"E[{SUM}] = n E[X_1]", r"X_i \text{ iid}", r"X_i \text{ independent}"),
    (FAMILY, "E[X_1^2 X_2] = E[X_1^2] E[X_2]", r"X_i \text{ independent}", "E[X_i] = 1"),
    (FAMILY, "E[X_3] = 5", "E[X_i] = 5", "E[X_1] = 5"),
]
TRUE = [
    (XYZ, "Var(aX + b) = a^2 Var(X)"),
    (XYZ, r"\mathbb{E}(X - a)^2 = Var(X) + (\mathbb{E}X - a)^2"),
    (XYZ, "Var(Y) = E[Var(Y | X)] + Var(E[Y | X])"),
    (XYZ, "E[E[Y | X, Z] | X] = E[Y | X]"),
    (XYZ, r"\operatorname{SD}(-3X) = 3 \operatorname{SD}(X)"),
    (XYZ, "Corr(X, 2X + 1) = 1"),
    (XYZ, r"P(X > a) = 1 - P(X \le a)"),
    (XYZ, r"E[X^2] \ge E[X]^2"),
    (XYZ, r"E[e^X] \ge e^{E[X]}"),
    (XYZ + "; X > 0", r"E[\ln X] \le \ln(E[X])"),
    (XYZ, r"Var(E[Y | X]) \le Var(Y)"),
    (ABC, r"P(A | B) = \frac{P(B | A) P(A)}{P(B | A) P(A) + P(B | A^c) P(A^c)}"),
    (ABC, r"P(A, B, C) = P(A) P(B | A) P(C | A, B)"),
    (ABC, r"P(A \setminus B) = P(A) - P(A \cap B)"),
    (ABC, r"P(A \cup B) \le P(A) + P(B)"),
    (
        FAMILY + r"; X_i \text{ iid}",
        r"E[\sum_{j=1}^n (X_j - \frac{1}{n} \sum_{i=1}^n X_i)^2] = (n - 1) Var(X_1)",
    ),
]
FALSE = [
    (XYZ, "Var(aX + b) = a Var(X)"),
    (XYZ, "E[E[Y | X] | Z] = E[Y | Z]"),
    (XYZ, "E[XY | Z] = X E[Y | Z]"),
    (XYZ, r"P(X > a) = 1 - P(X < a)"),
    (XYZ, r"\operatorname{SD}(aX) = a \operatorname{SD}(X)"),
    (XYZ + "; X > 0", r"E[\sqrt{X}] \ge \sqrt{E[X]}"),
    (XYZ, r"E[e^X] > e^{E[X]} + 1"),
    (XYZ + "; X > 0; Y > 0", r"E[X] E[Y] \le E[XY]"),
    (ABC, "P(A | B) = P(B | A)"),
    (FAMILY + r"; X_i \text{ iid}", rf"Cov(X_1, {SUM}) = n Var(X_1)"),
    (FAMILY + r"; X_i \text{ iid}", rf"Cov(X_2, {SUM}) = Var(X_1)"),
]
NEVER_PASSES = [
    (XYZ, "P(X > 1000) = 0"),
    (XYZ, r"E[X^2] \le 1000"),
    (XYZ + r"; X \perp Y; X \perp Z", r"E[X^2 Y^2 Z^2] = E[X^2] E[Y^2 Z^2]"),
    (XYZ + "; Cov(X, Y) = 0", "E[X^2 Y] = E[X^2] E[Y]"),
    (ABC + r"; A \perp B \mid C", r"P(A | B \cap C^c) = P(A | C^c)"),
    (FAMILY + r"; X_i \text{ uncorrelated}", "E[X_1^2 X_2] = E[X_1^2] E[X_2]"),
    (r"X \text{ random}; Y > 0", "Var(2Y) = 2 Var(Y)"),
]


def is_derived(goal):
    """Whether the kernel alone proves the goal, so that no table can hide a wrong rule."""
    keys = frozenset(declared_random(goal.hypotheses))
    typed = tuple(with_random_symbols(part, keys) for part in (*goal.hypotheses, goal.conclusion))
    try:
        return isinstance(prove(reduction(Goal(typed[:-1], typed[-1]), sharp=True).goal), Theorem)
    except Rejected:
        return False


@pytest.mark.parametrize(("assumed", "formula", "needed", "weaker"), CONDITIONAL)
def test_a_rule_needs_its_side_condition(step_of, assumed, formula, needed, weaker):
    assert verdict(step_of(f"{assumed}; {needed}", formula)) == "proved"
    without = step_of(f"{assumed}; {weaker}", formula)
    assert not is_derived(without.readings[0].statement.goal())
    assert verdict(without) == "refuted"


@pytest.mark.parametrize(("assumed", "formula"), TRUE)
def test_true_steps_are_proved(step_of, assumed, formula):
    assert verdict(step_of(assumed, formula)) == "proved"


@pytest.mark.parametrize(("assumed", "formula"), FALSE)
def test_false_steps_are_refuted_and_not_derived(step_of, assumed, formula):
    step = step_of(assumed, formula)
    assert verdict(step) == "refuted"
    assert not is_derived(step.readings[0].statement.goal())


@pytest.mark.parametrize(("assumed", "formula"), NEVER_PASSES)
def test_a_step_that_small_tables_flatter_does_not_pass(step_of, assumed, formula):
    assert verdict(step_of(assumed, formula)) in ("open", "refuted")


def test_a_witness_is_a_table_that_meets_the_hypotheses(step_of):
    step = step_of(r"X \text{ random}; E[X] = 1; Var(X) = 3", "E[X^2] = 3")
    witness = judge(Task(step.readings[0]), Precision()).witness
    law = {Fraction(row[4:-1]): Fraction(p) for row, p in witness.values.items()}
    assert [sum(p * x**k for x, p in law.items()) for k in range(3)] == [1, 1, 4]
    assert (witness.lhs, witness.rhs, witness.certified) == ("4", "3", "exact")


def test_the_kernel_takes_only_the_theorem_of_the_reduced_goal():
    X = RandomSymbol("X")
    goal = Goal((IsRandom(X),), moment("E", X).eq(0))
    with pytest.raises(Rejected):
        by_moments(goal, prove(Goal((), as_term(0).eq(0))))


def test_the_kernel_and_the_tables_agree_on_generated_moments():
    """The reduction of any moment must have the moment's own value on every table."""
    from gpverify.kernel.chance.expectation import Expectations
    from gpverify.kernel.chance.joint_law import JointLaw

    random, variables = Random(5), [RandomSymbol(name) for name in "XYZ"]

    def quantity(depth):
        if not depth:
            return random.choice([*variables, as_term(2)])
        one, other = quantity(depth - 1), quantity(random.randrange(depth))
        given = random.sample(variables, random.randrange(3))
        moments = [moment("E", one, given=given), moment("Cov", one, other, given=given)]
        return random.choice([one + other, one * other, one * other, *moments])

    for _ in range(40):
        x, y, z = random.sample(variables, 3)
        stated = [Independent((x,), (y,)), Independent((x,), (y,), (z,)), Independent((x,), (y, z))]
        hypotheses = (*map(IsRandom, variables), random.choice(stated))
        term = moment("E", quantity(2), given=random.sample(variables, random.randrange(3)))
        goal = Goal(hypotheses, term.eq(Expectations(JointLaw(hypotheses)).reduced(term)))
        assert check_on_tables(goal, Effort(points=4))[0].outcome == "agreed", goal


def test_python_states_the_same_things():
    X, Y = gp.random_variable("X Y")
    sample, n, i = gp.random_variable.family("W"), gp.positive_integer("n"), gp.integer("i")
    A, B = gp.event("A B")
    total = gp.summation(i, 1, n)(sample[i])

    def verdict_of(lhs, rhs, *given):
        hypotheses = (*declared_hypotheses([lhs, rhs, *given]), *given)
        return judge(Task(Reading(Relation(lhs, "=", rhs, hypotheses))), Precision()).verdict

    spread = gp.variance(X - Y), gp.variance(X) + gp.variance(Y)
    assert verdict_of(*spread) == "refuted"
    assert verdict_of(*spread, gp.independent(X, Y)) == "proved"
    assert verdict_of(gp.variance(total), n * gp.variance(sample[1]), gp.iid(sample)) == "proved"
    assert verdict_of(gp.probability(A, ~B), gp.probability(A), gp.independent(A, B)) == "proved"
    with pytest.raises(gp.GpverifyError, match="not a random variable"):
        gp.independent(X, n)
