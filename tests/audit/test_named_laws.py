"""Named laws under directives: the kernel's side conditions, and the numerics beside it."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from cases import load

from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import judge
from gpverify.audit.settings import Precision
from gpverify.authoring import public as gp
from gpverify.authoring.declarations import declared_hypotheses
from gpverify.claims.chance import moment
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Goal, Proposition, Relation, goal
from gpverify.kernel.errors import Rejected
from gpverify.kernel.laws.reduction import by_named_laws, reductions
from gpverify.kernel.theorem import Theorem
from gpverify.library.distribution_names import CONVENTIONS
from gpverify.library.joint_laws import distribution
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.numeric.laws.generating import of_law
from gpverify.numeric.laws.polynomials import POWER_MEANS, power_mean
from gpverify.numeric.laws.rough import check_roughly
from gpverify.numeric.laws.trials import trials
from gpverify.reading.documents import read
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import OO, ForAll, Indexed, Sum, Symbol, as_term
from gpverify.tactics.prove import prove

PAIR = r"a > 0; b > 0; X \sim Poi(a); Y \sim Poi(b)"
BELLS = r"X \sim N(0, 1); Y \sim N(0, 1)"
COUNT = r"n \in \mathbb{N}_+; a > 0"
FAMILY = COUNT + r"; X_i \sim Poi(a)"
SAMPLE = COUNT + r"; X_i \overset{iid}{\sim} Poi(a)"
RATE = r"a > 0; b > 0; \lambda \sim Gamma(a, b)"
TWICE = RATE + r"; y \mid \lambda \sim Poi(\lambda); z \mid \lambda \sim Poi(\lambda)"
DATA = RATE + r"; n, k \in \mathbb{N}_+; y_i \mid \lambda \overset{iid}{\sim} Poi(\lambda)"
CHILD = r"X_i \overset{iid}{\sim} N(0, 1); Z \mid X_1 \sim N(X_1, 1)"
SUM = r"\sum_{i=1}^n X_i"

# What is assumed anyway, the step, the side condition, and a weaker one that does not suffice.
CONDITIONAL = [
    (PAIR, "E[XY] = ab", r"X \perp Y", "a > 1"),
    (PAIR, r"X + Y \sim Poi(a + b)", r"X \perp Y", "a > 1"),
    (PAIR, r"E[X \mid Y] = a", r"X \perp Y", "a > 1"),
    (
        BELLS + r"; Z \sim N(0, 1)",
        "E[XYZ] = 0",
        r"X \perp Y, Z; Y \perp Z",
        r"X \perp Y; X \perp Z; Y \perp Z",
    ),
    (TWICE, r"Cov(y, z) = a/b^2", r"y \perp z \mid \lambda", r"y \perp z"),
    (FAMILY, f"Var({SUM}) = na", r"X_i \text{ independent}", "a > 1"),
    (FAMILY, rf"{SUM} \sim Poi(na)", r"X_i \text{ iid}", "a > 1"),
    (SAMPLE + r"; k \in \mathbb{Z}", r"E[X_k \mid X_1] = a", "k > 1", "k > 0"),
    (SAMPLE + r"; k \in \mathbb{Z}", r"E[X_k X_1] = a^2", "k > 1", "k > 0"),
    (DATA, r"E[y_k \mid y_{1:n}] = \frac{a + \sum_{i=1}^n y_i}{b + n}", "k > n", r"k \ge n"),
    (CHILD + r"; k \in \mathbb{N}_+; Z \perp X_k \mid X_1", "E[Z X_k] = 0", "k > 1", "k > 0"),
    (
        SAMPLE + r"; k \in \mathbb{Z}",
        r"\sum_{i=k}^{k+n} E[X_i \mid X_1] = (n + 1) a",
        "k > 1",
        "k > 0",
    ),
    (CHILD, "E[Z X_2] = 0", r"Z \perp X_2 \mid X_1", r"Z \perp X_3 \mid X_1"),
    (
        r"t_i \overset{iid}{\sim} N(0, 1)",
        "E[y_1 t_2] = 0",
        r"y_i \mid t_i \overset{ind}{\sim} N(t_i, 1)",
        r"y_i \mid t_i \sim N(t_i, 1)",
    ),
    (RATE, r"E[1/\lambda] = b/(a - 1)", "a > 1", r"a \ne 1"),
    (RATE + r"; t \in \mathbb{R}", r"M_\lambda(t) = (b/(b - t))^a", "t < b", r"t \ne b; a = 2"),
    (r"X \sim t_\nu", "E[X] = 0", r"\nu > 1", r"\nu > 0"),
    (r"s \sim Pareto(1, c); X \mid s \sim N(0, s^2)", "E[X] = 0", "c > 2", "c > 0"),
    (r"X \sim N(0, 1); Y \sim Gamma(a, 1); X \perp Y", "E[X/Y] = 0", "a > 1", "a > 0"),
    (r"X \sim U(c, 1); Y \mid X \sim Poi(X); c < 1", "E[Y] = (c + 1)/2", "c > 0", "c > -1"),
    (r"X \sim Exp(1); c \in \mathbb{R}", r"cX \sim Exp(1/c)", "c > 0", r"c \ne 0"),
    (
        r"X \sim U(0, 1); Y = X^2; y \in \mathbb{R}",
        r"f_Y(y) = \frac{1}{2\sqrt{y}}",
        "0 < y < 1",
        "y > 0",
    ),
]
FALSE = [
    (r"X \sim Exp(1); Y \mid X \sim Poi(X)", r"E[Y \mid X = -1] = -1"),
    (r"N \sim Poi(2); X_i \overset{iid}{\sim} Poi(1)", r"E[\sum_{i=1}^N X_i] = 1"),
    (r"X \sim N(0, 1); Y = X^2; y > 0", r"f_Y(y) = \frac{e^{-y/2}}{2 \sqrt{2 \pi y}}"),
    (r"X \sim N(0, 1)", r"|X| \sim N(0, 1)"),
    (r"X \sim N(0, 1)", r"X \sim Poi(1)"),
    (r"X \sim U(0, 2)", r"X \sim U(0, 1)"),
    (r"X \sim Pareto(1, 2)", r"X \sim Pareto(2, 2)"),
    (r"X \sim Exp(1)", r"X \mid X > 1 \sim Exp(1)"),
    (r"X \sim Poi(1); k \in \mathbb{R}; k > 0", r"P(X = k) = e^{-1}/k!"),
    (r"X \sim Exp(1); x \in \mathbb{R}", r"f_X(x) = e^{-x}"),
    (r"X \sim Cauchy(0, 1)", "E[X] = 0"),
    (r"X \sim Geom(1/2)", r"E[(-2)^X / (X + 1)] = \frac{\ln 2}{2}"),
    (r"\theta \sim Exp(1); x \mid \theta \sim U(0, \theta)", r"\theta \mid x \sim Exp(1)"),
    (
        r"\theta \sim Pareto(1, 1); x \mid \theta \sim U(0, \theta)",
        r"\theta \mid x \sim Pareto(1, 2)",
    ),
    (r"N \sim Poi(1); K \mid N \sim Bin(N, 1/2)", r"E[N \mid K] = 1/2"),
    (TWICE + r"; y \perp z \mid \lambda", r"E[z \mid y] = a/b"),
    (TWICE + r"; y \perp z \mid \lambda", r"p(y, z) = p(y) p(z)"),
    (SAMPLE, rf"E[X_1 {SUM}] = n a^2"),
    (SAMPLE, rf"E[e^{{{SUM}}} X_1] = a e^{{n a (e - 1)}}"),
    (SAMPLE + r"; i \in \mathbb{N}; i > 1", r"i + \sum_{i=1}^n E[X_i \mid X_1] = i + n a"),
    (r"t > 0; X \sim Poi(t)", r"\int_0^1 E[X] \, dt = 1/2"),
    (r"\theta > 0; X \mid \theta \sim Poi(\theta)", r"E[X] = \theta"),
]
# The kernel must not prove these, whatever the numerics make of them.
UNDECIDED = {
    r"N \sim Poi(2); X_i \overset{iid}{\sim} Poi(1)",
    r"X \sim Geom(1/2)",
    r"t > 0; X \sim Poi(t)",
    r"\theta > 0; X \mid \theta \sim Poi(\theta)",
}


@pytest.fixture
def step_of(tmp_path):
    def step_of(assumed, formula):
        parts = [part.strip() for part in assumed.split(";")]
        lines = [
            f"<!-- gpverify: {'define' if p[:3] == 'Y =' else 'assume'} {p} -->" for p in parts
        ]
        (tmp_path / "page.md").write_text("\n".join([*lines, "", f"$$ {formula} $$\n"]), "utf-8")
        source = read(tmp_path / "page.md")
        assert not source.problems
        return source.claims[0].steps[0]

    return step_of


def verdict(step):
    return judge(Task(step.readings[0]), Precision()).verdict if step.readings else "open"


def is_derived(statement):
    """Whether the kernel alone proves it, so that the numerics cannot hide a wrong rule."""
    try:
        return any(isinstance(prove(goal), Theorem) for goal in reductions(statement))
    except Rejected:
        return False


@pytest.mark.parametrize(("assumed", "formula", "needed", "weaker"), CONDITIONAL)
def test_a_rule_needs_its_side_condition(step_of, assumed, formula, needed, weaker):
    assert verdict(step_of(f"{assumed}; {needed}", formula)) == "proved"
    without = step_of(f"{assumed}; {weaker}", formula)
    assert not any(is_derived(reading.statement) for reading in without.readings[:1])
    assert verdict(without) in ("refuted", "open")


@pytest.mark.parametrize(("assumed", "formula"), FALSE)
def test_a_false_step_is_refuted_and_not_derived(step_of, assumed, formula):
    step = step_of(assumed, formula)
    assert not any(is_derived(reading.statement) for reading in step.readings[:1])
    assert assumed in UNDECIDED or verdict(step) == "refuted"


@pytest.mark.parametrize("case", load("named-laws"), ids=lambda case: case.id)
def test_labelled_steps(step_of, case):
    found = verdict(step_of("; ".join(case.assume), f"{case.lhs} {case.rel} {case.rhs}"))
    assert found in (("proved", "tested") if case.holds else ("refuted",))


def test_the_kernel_takes_only_the_theorem_of_a_reduced_goal(step_of):
    statement = step_of(r"X \sim Poi(2)", "E[X] = 3").readings[0].statement
    with pytest.raises(Rejected):
        by_named_laws(statement, prove(Goal((), as_term(0).eq(0))))


LAWS = {
    (law := meaning.build(*map(Symbol, "abc"[: len(meaning.parameters)]))).label: law
    for meanings in CONVENTIONS.values()
    for meaning in reversed(meanings)
}


@pytest.mark.parametrize("label", LAWS)
def test_each_law_is_rebuilt_from_its_label(label):
    law, x = LAWS[label], Symbol("x")
    rebuilt = distribution(HasLaw(x, label, law.parameters))
    same = goal((*law.conditions, *law.support(x)), rebuilt.density(x).eq(law.density(x)))
    assert check(same, Effort(points=3, aimed=False)).outcome == "agreed"


@pytest.mark.parametrize("label", POWER_MEANS)
def test_the_table_of_moments_agrees_with_quadrature(label):
    law = LAWS[label]
    total = law.expectation(lambda x: x + 2 * x**2 + 3 * x**3 + 5 * x**4)
    tabled = sum(c * power_mean(law, k) for k, c in enumerate((1, 2, 3, 5), 1))
    assert (
        check(goal(law.conditions, total.eq(tabled)), Effort(30, 4, aimed=False)).outcome
        == "agreed"
    )


@pytest.mark.parametrize("label", [label for label in POWER_MEANS if "Bet" not in label])
def test_the_generating_functions_agree_with_the_table_of_moments(label):
    law = LAWS[label]
    at = as_term(Fraction(1, 10**12))
    series = 1 + at * power_mean(law, 1) + at**2 * power_mean(law, 2) / 2
    close = abs(gp.exp(of_law(law, at)[0]) - series) < at**2 / 10**4
    moderate = [(x > Fraction(1, 9)) & (x < 9) for x in law.parameters]
    found = check(goal((*law.conditions, *moderate), close), Effort(30, 3, aimed=False))
    assert found.outcome == "agreed"


@pytest.mark.parametrize("seed", range(8))
def test_the_kernel_and_the_numerics_agree_on_generated_moments(seed, request):
    """Both lower a moment of a random hierarchy, and must give it the same value."""
    random = Random(seed)
    a, b, u, n, i, w = map(Symbol, "abuniw")
    y = [Indexed("y", (index,)) for index in (as_term(1), as_term(2), i)]
    prior = random.choice([gp.Gamma(a, rate=b), gp.Beta(a, b)])
    data = random.choice([gp.Poisson(2 * u), gp.Normal(u, variance=b), gp.Gamma(u + 1, rate=a)])
    if prior.upper != OO:
        data = gp.Binomial(3, u)
    laws = [
        HasLaw(x, law.label, law.parameters, independence="all")
        for x, law in ((u, prior), (y[2], data), (w, gp.Poisson(b)))
    ]
    hypotheses = (gp.is_integer(n), n >= 1, laws[0], ForAll(i, laws[1], -OO, OO), laws[2])
    total = gp.summation(i, 1, n)(y[2])
    for _ in range(10 if request.config.getoption("--full") else 1):
        given = random.choice([(), (), (u,), (w,), *[(y[1],)] * data.discrete])
        parts = [u, w, y[0], *[total] * (y[1] not in given)]
        one, other = random.choice(parts) + random.choice(parts), random.choice(parts)
        term = random.choice(
            [moment("E", one * other, given=given), moment("Cov", one, other, given=given)]
        )
        statement, size = Relation(term, "=", a, hypotheses), {"n": as_term(random.choice([1, 2]))}
        symbolic = substitute(next(reductions(statement)).conclusion.lhs, size)
        (trial,) = trials(statement, size)
        same = replace(trial.goal, conclusion=unfold(symbolic).eq(trial.goal.conclusion.lhs))
        assert check_roughly(same, 1).outcome == "agreed", term


def python_statement(claim, *given):
    return Proposition(claim, (*declared_hypotheses([claim, *given]), *given))


def test_a_member_of_a_sum_may_be_the_parent_of_another_variable():
    n, i = gp.positive_integer("n"), gp.integer("i")
    X, Z = gp.random_variable.family("X"), gp.random_variable("Z")
    given = gp.drawn(X[i], gp.Normal(0, sd=1)), gp.drawn(Z, gp.Normal(X[1], sd=1))
    assert is_derived(python_statement(gp.expectation(Z * (X[1] + X[2])).eq(1), *given))
    mixed = gp.expectation(Z * gp.summation(i, 1, n)(X[i]))  # which is 1 too
    assert not is_derived(python_statement(mixed.eq(0), *given))


def test_a_random_filter_is_not_taken_out_of_a_moment():
    N, X, i = gp.random_variable("N"), gp.random_variable.family("X"), gp.integer("i")
    given = gp.drawn(N, gp.Poisson(2)), gp.drawn(X[i], gp.Normal(0, sd=1))
    gains = Sum(i, X[i], X[i] > 0, as_term(1), N)
    with pytest.raises(Rejected, match="whole sample"):
        next(reductions(python_statement(gp.expectation(gp.exp(gains)).eq(1), *given)))


def test_python_states_laws():
    a, b = gp.positive("a b")
    n, i = gp.positive_integer("n"), gp.integer("i")
    λ, y = gp.random_variable("λ"), gp.random_variable.family("y")
    given = (gp.drawn(λ, gp.Gamma(a, rate=b)), gp.drawn(y[i], gp.Poisson(λ)))
    total, data = gp.summation(i, 1, n)(y[i]), gp.sample(y, n)

    def found(claim):
        return judge(Task(Reading(python_statement(claim, *given))), Precision()).verdict

    posterior = gp.Gamma(a + total, rate=b + n)
    assert found(gp.distributed(λ, posterior, data)) == "proved"
    assert found(gp.density()(λ, given=data).eq(posterior.pdf(λ))) == "proved"
    assert found(gp.distributed(λ, gp.Gamma(a + total, rate=b), data)) == "refuted"
    with pytest.raises(gp.GpverifyError, match="not a random variable"):
        gp.drawn(a, gp.Poisson(1))
