"""Densities, information and unknown functions under directives, and in Python."""

from fractions import Fraction
from random import Random

import pytest
from cases import load
from judging import verdict

from gpverify.audit.diagnosis.abstract import repairs
from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import judge
from gpverify.audit.settings import Precision
from gpverify.authoring import public as gp
from gpverify.authoring.declarations import declared_hypotheses
from gpverify.claims.chance import declared_random, with_random_symbols
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Goal, Relation
from gpverify.kernel.chance.density_reduction import density_reduction
from gpverify.kernel.chance.marginals import Independences
from gpverify.kernel.chance.reduction import by_densities, reduction
from gpverify.kernel.chance.totals import Totals
from gpverify.kernel.errors import Rejected
from gpverify.kernel.theorem import Theorem
from gpverify.numeric.chance.density_check import Check
from gpverify.numeric.chance.smooth_check import check_on_functions
from gpverify.numeric.evidence import Effort
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Total, has_densities
from gpverify.syntax.operators import exp, log
from gpverify.tactics.prove import context_of, prove

XYZ = r"x, y, z, w \text{ random}"
CAPITALS = r"X, Y, Z \text{ random}"
SAMPLE = r"X_i \text{ iid}; N \text{ random}; N \in \mathbb{N}; E[X_i] = 2; Var(X_i) = 3"
SMOOTH = r"f, g \text{ smooth}; a, b \in \mathbb{R}"

# What is assumed anyway, the step, the side condition, and a weaker one that does not suffice.
CONDITIONAL = [
    (XYZ, "p(x | y, z) = p(x | z)", r"x \perp y \mid z", r"x \perp y"),
    (XYZ, "p(x | y) = p(x)", r"x \perp y, z", r"x \perp y \mid z"),
    (XYZ, "p(x | y, z) = p(x)", r"x \perp y; x \perp z \mid y", r"x \perp y; x \perp z"),
    (XYZ, r"p(x | y) = \sum_z p(x | z) p(z | y)", r"x \perp y \mid z", r"z \perp y"),
    (XYZ, "q(x | y, z) = q(x | z)", "q(x, y | z) = q(x | z) q(y | z)", r"x \perp y \mid z"),
    (XYZ, "p(z | x, y) = p(z | y)", "p(x, y, z) = p(x) p(y | x) p(z | y)", "p(x, y) = p(x) p(y)"),
    (XYZ, r"p(z | x, y) \propto p(z | x) p(y | z)", r"x \perp y \mid z", r"x \perp y"),
    (CAPITALS, "H(X, Y) = H(X) + H(Y)", r"X \perp Y", r"X \perp Y \mid Z"),
    (CAPITALS, r"I(X; Z) \le I(X; Y)", r"X \perp Z \mid Y", r"X \perp Y"),
    (SAMPLE, r"Var(\sum_{i=1}^N X_i) = 3 E[N] + 4 Var(N)", r"X_i \perp N", r"N \ge 0"),
]
TRUE = [
    (XYZ, r"p(x) = \iint p(x, y | z) p(z) \, dy \, dz"),
    (XYZ, r"\log p(x) \ge E_{q(z)}[\log p(x, z) - \log q(z)]"),
    (XYZ, r"\langle \ln p(x) \rangle_{q(x)} = -H[q(x)] - KL[q(x) \| p(x)]"),
    (XYZ + r"; a \in \mathbb{R}", r"\sum_x p_a(x) \frac{\partial}{\partial a} \log p_a(x) = 0"),
    (CAPITALS, r"H(X | Y) = -\sum_{x, y} p_{X,Y}(x, y) \log p_{X|Y}(x | y)"),
    (CAPITALS, r"E[X] = \sum_y E[X | Y = y] P(Y = y)"),
    (CAPITALS, r"H(X | Y) \ge 0"),
    (CAPITALS, "Var(X) = M_X''(0) - M_X'(0)^2"),
    (CAPITALS + r"; a \in \mathbb{R}; t > 0", r"P(X \ge a) \le e^{-ta} M_X(t)"),
    (r"A_i \text{ events}; n \in \mathbb{N}_+", r"P(\bigcup_{i=1}^n A_i) \le \sum_{i=1}^n P(A_i)"),
    (SMOOTH, r"\frac{d}{da} f(a g(a)) = f'(a g(a)) (g(a) + a g'(a))"),
]
# Each is false for some law or function, and small tables may not show that.
NEVER_PASSES = [
    (XYZ, r"\int p(x | y) \, dy = 1"),
    (XYZ, r"\sum_x p(x)^2 = 1"),
    (XYZ, r"p(x, y) \le p(x)"),
    (XYZ, r"p(x) > 0"),
    (XYZ, r"-\int p(x) \log p(x) \, dx \ge 0"),
    (XYZ, r"KL(q(z) \| p(z | x)) \le 0"),
    (CAPITALS, r"h(X) \ge 0"),
    (CAPITALS, "h(2X) = h(X)"),
    (CAPITALS, r"\int f_X(2x) \, dx = 1"),
    (CAPITALS, r"E[X] = \int x P(X = x) \, dx"),
    (CAPITALS, r"\sum_x P(X \le x) p(x) = 1"),
    (CAPITALS, r"\sum_x \sum_y P(X = x) P(X = y) x y = E[X^2]"),
    (CAPITALS + r"; a, t \in \mathbb{R}", r"P(X \ge a) \le e^{-ta} M_X(t)"),
    (r"x_i \text{ random}; i, j \in \mathbb{N}", r"\sum_{x_i} p(x_i) p(x_j) = p(x_j)"),
    (SMOOTH, r"\frac{d}{da} |f(a)| = f'(a)"),
]


def is_derived(step):
    """Whether the kernel alone proves the step, so that no table can hide a wrong rule."""
    if not step.readings:
        return False
    goal = step.readings[0].statement.goal()
    keys = frozenset(declared_random(goal.hypotheses))
    *given, conclusion = (with_random_symbols(x, keys) for x in (*goal.hypotheses, goal.conclusion))
    goal = Goal(tuple(given), conclusion)
    try:
        if keys:
            goal = (
                density_reduction(goal) if has_densities(conclusion) else reduction(goal, True)
            ).goal
        return isinstance(prove(goal), Theorem)
    except Rejected:
        return False


@pytest.mark.parametrize(("assumed", "formula", "needed", "weaker"), CONDITIONAL)
def test_a_rule_needs_its_side_condition(step_of, assumed, formula, needed, weaker):
    assert verdict(step_of(f"{assumed}; {needed}", formula)) == "proved"
    without = step_of(f"{assumed}; {weaker}", formula)
    assert not is_derived(without)
    assert verdict(without) == "refuted"


def test_a_constant_under_a_derivative_must_be_defined(step_of):
    assumed = XYZ + r"; a, b \in \mathbb{R}"
    formula = r"\frac{\partial}{\partial a} (p_a(x) + p(x)/b) = \frac{\partial}{\partial a} p_a(x)"
    assert verdict(step_of(assumed + r"; b \ne 0", formula)) == "proved"
    assert not is_derived(step_of(assumed, formula))
    assert verdict(step_of(assumed, formula)) != "proved"


@pytest.mark.parametrize(("assumed", "formula"), TRUE)
def test_true_steps_are_proved(step_of, assumed, formula):
    assert verdict(step_of(assumed, formula)) == "proved"


@pytest.mark.parametrize(("assumed", "formula"), NEVER_PASSES)
def test_a_step_that_small_tables_flatter_does_not_pass(step_of, assumed, formula):
    step = step_of(assumed, formula)
    assert not is_derived(step)
    assert verdict(step) not in ("proved", "tested")


@pytest.mark.parametrize(
    ("assumed", "formula"),
    [
        (CAPITALS + "; a > 0", r"h(aX) = h(X) + \log a"),
        (CAPITALS, r"\int f_X(2x) \, dx = 1/2"),
        (SMOOTH + "; a < b; f'(a) > 0", "f(a) < f(b)"),
        (SMOOTH, r"\int_0^\infty f'(a) \, da = -f(0)"),
    ],
)
def test_what_a_table_or_a_function_cannot_stand_for_is_not_refuted(step_of, assumed, formula):
    assert verdict(step_of(assumed, formula)) == "open"


def test_the_labelled_steps(step_of):
    found = {
        case.id: verdict(
            step_of("; ".join(case.assume), f"{case.lhs} {case.rel} {case.rhs}", case.define)
        )
        for case in load("abstract")
    }
    false = {case.id for case in load("abstract") if not case.holds}
    assert {name for name, result in found.items() if result == "refuted"} == false
    assert [name for name, result in found.items() if result == "open"] == ["abstract-23"]


def test_a_witness_is_a_table_on_which_the_sides_can_be_worked_out(step_of):
    witness = judge(Task(step_of(XYZ, "p(x | y) = p(y | x)").readings[0]), Precision()).witness
    values = dict(witness.values)
    x, y = values.pop("the outcome").strip("()").split(", ")
    masses = {tuple(name[2:-1].split(", ")): Fraction(mass) for name, mass in values.items()}
    assert sum(masses.values()) == 1
    below = [sum(mass for row, mass in masses.items() if own in row) for own in (y, x)]
    assert [Fraction(witness.lhs), Fraction(witness.rhs)] == [masses[x, y] / b for b in below]


@pytest.mark.parametrize(
    ("assumed", "formula", "repair"),
    [
        (XYZ, "p(x, y) = p(x) p(x | y)", "p(x) should be p(y)"),
        (CAPITALS, "Var(2X + Y) = 4 Var(X) + Var(Y) + 2 Cov(X, Y)", "should be 4·Cov(X, Y)"),
        (SMOOTH, r"\frac{d}{da} f(-a) = f'(-a)", "should be -"),
    ],
)
def test_a_refuted_step_gets_a_repair(step_of, assumed, formula, repair):
    (found,) = repairs(step_of(assumed, formula).readings[0].statement, Precision())
    assert repair in found.message


def test_the_kernel_takes_only_the_theorem_of_the_reduced_goal():
    own = (t.RandomSymbol("x"),)
    with pytest.raises(Rejected):
        by_densities(Goal((), Density("p", own, own).eq(1)), prove(Goal((), t.ONE.eq(1))))


def test_the_kernel_and_the_tables_agree_on_generated_densities():
    """The normal form of any formula must have the formula's own value on every table."""
    random, variables = Random(3), [t.RandomSymbol(name) for name in "xyzw"]

    def density():
        own = tuple(random.sample(variables, random.randint(1, 3)))
        cut = random.randint(1, len(own))
        return Density(random.choice("pppq"), own[:cut], own[:cut], own[cut:], own[cut:])

    def positive(depth):
        if not depth:
            return density()
        one, other = positive(depth - 1), positive(random.randrange(depth))
        over = tuple(random.sample(variables, random.randint(1, 2)))
        return random.choice(
            [one * other, one / other, Total("sum", over, one * other), one + other]
        )

    shrunk = 0
    for _ in range(60):
        a, b, c, d = random.sample(variables, 4)
        stated = [
            t.Independent((a,), (b,), (c,)),
            t.Independent((a,), (b, d)),
            t.Independent((a,), (b, c), (d,)),
        ]
        hypotheses = (*map(t.IsRandom, variables), random.choice(stated))
        mean = Total("sum", (a, b), density() * log(positive(1)))
        term = random.choice([positive(2), positive(3), mean, Information("I", (a,), (b,), (d,))])
        reduced = Totals(Independences(hypotheses)).reduced(term)
        shrunk += str(reduced).count("∑") < str(term).count("∑")
        goal = Goal(hypotheses, term.eq(reduced))
        assert Check(goal).run(Effort(points=2)).outcome == "agreed", goal
    assert shrunk > 2


def test_the_kernel_and_concrete_functions_agree_on_generated_derivatives():
    from gpverify.kernel.calculus.derivatives import differentiate

    random, x = Random(4), t.Symbol("x")

    def formula(depth):
        if not depth:
            return random.choice([x, 2 * x, x**2])
        one, other = formula(depth - 1), formula(random.randrange(depth))
        call = t.Opaque(random.choice("fg"), (one,), smooth=True)
        return random.choice([call, call * other, call + other, exp(call / 9)])

    for _ in range(12):
        term = formula(2)
        slope = differentiate(context_of(()), term, x)
        primed = [part for part in slope.walk() if getattr(part, "name", "").endswith("′")]
        assert primed
        goal = Goal((), t.Derivative(x, term, x).eq(_with_derivatives(slope)))
        assert check_on_functions(goal, Effort(points=4, aimed=False))[0].outcome == "agreed", goal


def _with_derivatives(node):
    """The term with a derivative at a point for each f′."""
    node = node.with_children(map(_with_derivatives, node.children))
    if isinstance(node, t.Opaque) and node.name.endswith("′"):
        u = t.Symbol("u")
        return t.Derivative(u, t.Opaque(node.name[:-1], (u,), True), node.args[0])
    return node


def test_python_states_the_same_things():
    x, y, z = gp.random_variable("x y z")
    p, q, f, a = gp.density("p"), gp.density("q"), gp.function("f", smooth=True), gp.real("a")

    def verdict_of(lhs, op, rhs, *given):
        hypotheses = (*declared_hypotheses([lhs, rhs, *given]), *given)
        return judge(Task(Reading(Relation(lhs, op, rhs, hypotheses))), Precision()).verdict

    through = p(x, given=y), "=", gp.total(z)(p(x, given=z) * p(z, given=y))
    assert verdict_of(*through) == "refuted"
    assert verdict_of(*through, gp.independent(x, y, given=z)) == "proved"
    assert verdict_of(gp.divergence(q(z), p(z, given=x)), ">=", t.ZERO) == "proved"
    assert (
        verdict_of(gp.mutual_information(x, y), "=", gp.entropy(x) - gp.entropy(x, given=y))
        == "proved"
    )
    assert (
        verdict_of(gp.derivative(a)(f(a) ** 2), "=", 2 * f(a) * gp.derivative(a)(f(a))) == "proved"
    )
    with pytest.raises(gp.GpverifyError, match="not a random variable"):
        p(a)
