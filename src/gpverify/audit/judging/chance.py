"""The proof and the numeric evidence for a statement about every law or every smooth function."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from gpverify.audit.judging.tasks import Task
from gpverify.audit.settings import Precision
from gpverify.claims.chance import declared_random, involves_chance, with_random_symbols
from gpverify.claims.statements import Goal
from gpverify.kernel.chance.density_reduction import density_reduction
from gpverify.kernel.chance.reduction import by_densities, by_moments, reduction
from gpverify.kernel.errors import Rejected
from gpverify.kernel.theorem import Theorem
from gpverify.numeric import corners
from gpverify.numeric.chance.check import check_on_tables
from gpverify.numeric.chance.check import failing_tables as failing_moment_tables
from gpverify.numeric.chance.tables import Table
from gpverify.numeric.check import fails_almost_everywhere
from gpverify.numeric.counters import shortfall
from gpverify.numeric.decide import SCOUT_DIGITS
from gpverify.numeric.evidence import Effort, Evidence
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Information, Total, has_densities
from gpverify.syntax.queries import quantified_conjuncts
from gpverify.syntax.traversal import replace_parts
from gpverify.tactics.prove import FAILING, NOT_SOUGHT, NUMERIC_ONLY, Unproved, prove

_PROVED_TABLES, _SEARCHED_TABLES, _TESTED_TABLES, _SURE_FAILURES = 10, 40, 100, 6
_SMOOTH = ("add", "mul", "neg", "div", "pow", "exp", "log", "sqrt", "e", "pi")
_TESTED_GRIDS, _TESTED_POINTS = 25, 25
_SCREENED_TABLES, _DEAR_POINTS = 5, 2
_TABLE = "probability table"
_REGULAR = "the law is taken as regular: its moments exist, and those that divide are not 0"
_POSITIVE = "the laws are taken as regular: their densities are positive, and their totals converge"
_SMOOTH_FUNCTIONS = "its unknown functions are taken as smooth"


class Weighed(NamedTuple):
    evidence: Evidence
    proof: Theorem | Unproved
    fails_throughout: bool  # for generic values of the symbols whose domain is guessed
    unit: str  # what the evidence counts
    premise: str  # what a pass takes for granted


def seems_to_hold(goal: Goal, precision: Precision) -> bool:
    """Whether a few tables or functions agree with it. This only screens candidates."""
    effort = Effort(SCOUT_DIGITS, _SCREENED_TABLES, precision.seed, aimed=False, shrinks=False)
    goal = typed(goal)
    if has_densities(goal.conclusion):
        from gpverify.numeric.chance.density_check import Check

        return Check(goal).run(effort).outcome == "agreed"
    if involves_chance(goal.conclusion):
        return check_on_tables(goal, effort)[0].outcome == "agreed"
    from gpverify.numeric.chance.smooth_check import check_on_functions

    return check_on_functions(goal, effort)[0].outcome == "agreed"


def failing_tables(goal: Goal, precision: Precision) -> Iterator[Table]:
    goal = typed(goal)
    if has_densities(goal.conclusion):
        from gpverify.numeric.chance.density_check import Check

        return Check(goal).failing_tables(precision.seed)
    return failing_moment_tables(goal, precision.seed)


def typed(goal: Goal) -> Goal:
    """The goal with its random letters marked as such."""
    keys = frozenset(declared_random(goal.hypotheses))
    hypotheses = tuple(with_random_symbols(part, keys) for part in goal.hypotheses)
    return Goal(hypotheses, with_random_symbols(goal.conclusion, keys))


def weigh(goal: Goal, task: Task, precision: Precision) -> Weighed:
    nodes = (*goal.hypotheses, goal.conclusion)
    if not any(map(involves_chance, nodes)):
        return Weighed(*_of_functions(goal, task, precision), "point", _SMOOTH_FUNCTIONS)
    stated, goal = goal, typed(goal)
    if not has_densities(goal.conclusion):
        return Weighed(*_of_moments(goal, task, precision), _TABLE, _REGULAR)
    if captured := _captured(stated.conclusion):
        reason = f"{captured} is put into a total over itself"
        return Weighed(Evidence("undecided", reason=reason), Unproved(reason), False, _TABLE, "")
    return Weighed(*_of_densities(goal, task, precision), _TABLE, _POSITIVE)


def _captured(conclusion: t.Condition) -> t.Term | None:
    """A variable that a definition has brought into a total over it, where it means another."""
    for whole in (part for part in conclusion.walk() if isinstance(part, Total)):
        outside = replace_parts(whole.body, lambda x: t.ONE if isinstance(x, t.Moment) else None)
        for variable in whole.over:
            if isinstance(variable, t.RandomSymbol) and variable.name in outside.free:
                return variable
    return None


def _of_functions(
    goal: Goal, task: Task, precision: Precision
) -> tuple[Evidence, Theorem | Unproved, bool]:
    from gpverify.numeric.chance import smooth_check

    effort = Effort(precision.digits, _PROVED_TABLES, precision.seed, False, not task.in_brief)
    is_dear = smooth_check.has_nested_integrals(goal)
    first = replace(effort, points=_DEAR_POINTS) if is_dear else effort
    evidence, tried = smooth_check.check_on_functions(goal, first)
    proof = _attempted(task, evidence, lambda: prove(goal, task.hints))
    if is_dear and evidence.outcome == "agreed" and isinstance(proof, Theorem):
        evidence, tried = smooth_check.check_on_functions(goal, effort)
    elif is_dear and evidence.outcome == "agreed":
        reason = "it agreed where it was tried, but nested integrals take too long to test in full"
        evidence = replace(evidence, outcome="undecided", reason=reason)
    elif isinstance(proof, Unproved) and evidence.outcome == "agreed":
        is_testable = smooth_check.can_be_tested(goal)
        # A false equation fails at most points, so a search for a witness alone can be short.
        is_short = not is_testable and getattr(goal.conclusion, "op", "") == "="
        wanted = _PROVED_TABLES if is_short else _TESTED_POINTS
        effort = replace(effort, points=max(wanted, precision.examples), aimed=True)
        evidence, tried = smooth_check.check_on_functions(goal, effort)
        if evidence.outcome == "agreed" and not is_testable:
            reason = "it holds for a few functions, which cannot stand for all of them here"
            evidence = replace(evidence, outcome="undecided", reason=reason)
    is_guessed = bool(evidence.witness and task.reading.guessed) and not task.in_brief
    return evidence, proof, is_guessed and fails_almost_everywhere(tried, effort)


def _of_densities(
    goal: Goal, task: Task, precision: Precision
) -> tuple[Evidence, Theorem | Unproved, bool]:
    from gpverify.numeric.chance.density_check import Check

    def by_reduction() -> Theorem | Unproved:
        proof = prove(density_reduction(goal).goal, task.hints)
        return by_densities(goal, proof) if isinstance(proof, Theorem) else proof

    check = Check(goal)
    evidence = check.run(Effort(points=_PROVED_TABLES, seed=precision.seed))
    proof = _attempted(task, evidence, by_reduction)
    if isinstance(proof, Unproved) and evidence.outcome == "agreed":
        evidence = check.run(
            Effort(points=max(_TESTED_GRIDS, precision.examples), seed=precision.seed)
        )
        if evidence.outcome == "agreed" and check.is_general and _is_identity(goal.conclusion):
            evidence = _unless_cornered(evidence, _where_defined(goal))
        elif evidence.outcome == "agreed":
            evidence = _unfair(evidence, shortfall(check.missing))
    # The first tables have only positive constants.
    return evidence, proof, not evidence.points


def _where_defined(goal: Goal) -> Goal:
    """Beside densities, constants of which nothing is said are taken where the step is defined."""
    said = frozenset[str]().union(*[hypothesis.free for hypothesis in goal.hypotheses])
    parts = [x for x in goal.conclusion.walk() if isinstance(x, t.Apply) and x.free - said]
    return Goal((*goal.hypotheses, *map(t.Defined, parts)), goal.conclusion)


def _is_identity(conclusion: t.Condition) -> bool:
    """Whether it is an equation or a proportion, in which a value meets no corner or root."""
    for node in conclusion.walk():
        if isinstance(node, t.Apply) and node.op not in (*_SMOOTH, "logb") and node.sort.random:
            return False
        if isinstance(node, t.Compare) and node.op not in ("=", "!="):
            return False
        if isinstance(node, Information) and any(
            isinstance(x, t.Apply) for x in node.children[:-1]
        ):
            return False
    return not isinstance(conclusion, t.Compare) or conclusion.op == "="


def _unfair(evidence: Evidence, why: str = "") -> Evidence:
    reason = why or f"it holds on {evidence.points} tables, which cannot stand for every law here"
    return replace(evidence, outcome="undecided", reason=reason)


def _unless_cornered(evidence: Evidence, goal: Goal) -> Evidence:
    def is_provable(part: Goal) -> bool:
        known = tuple(x for x in part.hypotheses if not involves_chance(x))
        is_plain = not involves_chance(part.conclusion)
        return is_plain and isinstance(prove(Goal(known, part.conclusion)), Theorem)

    why = corners.doubt(goal, is_provable)
    return (
        _unfair(evidence, f"it holds on {evidence.points} tables, but {why}") if why else evidence
    )


def _of_moments(
    goal: Goal, task: Task, precision: Precision
) -> tuple[Evidence, Theorem | Unproved, bool]:
    guessed = bool(task.reading.guessed) and not task.in_brief
    effort = Effort(points=_PROVED_TABLES, seed=precision.seed, shrinks=not task.in_brief)
    evidence, _ = check_on_tables(goal, effort)
    proof = _attempted(task, evidence, lambda: _prove(goal, task))
    if isinstance(proof, Unproved) and evidence.outcome == "agreed":
        is_testable = _can_be_tested(goal)
        wanted = max(_TESTED_TABLES, precision.examples) if is_testable else _SEARCHED_TABLES
        evidence, _ = check_on_tables(goal, replace(effort, points=wanted), in_full=is_testable)
        if evidence.outcome == "agreed":
            evidence = _unless_cornered(evidence, goal) if is_testable else _unfair(evidence)
    if evidence.witness and guessed:
        # A rational identity that fails anywhere fails almost everywhere.
        if _is_rational(goal) and not evidence.witness.undefined:
            return evidence, proof, True
        generic, failures = check_on_tables(goal, Effort(points=2, seed=precision.seed), True)
        if failures >= _SURE_FAILURES and not generic.points:
            return generic, proof, True
    return evidence, proof, False


def _is_rational(goal: Goal) -> bool:
    conclusion = goal.conclusion
    return (
        isinstance(conclusion, t.Compare)
        and conclusion.op == "="
        and all(
            node.op in ("add", "mul", "neg", "div") or (node.op == "pow" and not node.args[1].free)
            if isinstance(node, t.Apply)
            else not isinstance(node, t.Indicator | t.Piecewise | t.Iterated)
            and getattr(node, "kind", "") not in ("SD", "Corr")
            for node in conclusion.walk()
        )
    )


def _prove(goal: Goal, task: Task) -> Theorem | Unproved:
    plain = reduction(goal).goal
    proof, sharp = prove(plain, task.hints), False
    if isinstance(proof, Unproved) and (fuller := reduction(goal, sharp=True).goal) != plain:
        proof, sharp = prove(fuller, task.hints), True
    return by_moments(goal, proof, sharp) if isinstance(proof, Theorem) else proof


def _attempted(
    task: Task, evidence: Evidence, search: Callable[[], Theorem | Unproved]
) -> Theorem | Unproved:
    if evidence.witness:
        return FAILING
    if evidence.outcome == "undecided" and task.in_brief:
        return NOT_SOUGHT
    if task.numeric_only:
        return NUMERIC_ONLY
    try:
        return search()
    except Rejected as rejection:
        return Unproved(rejection.reason)
    except RecursionError:
        return Unproved("it is too deeply nested for the kernel")


def _can_be_tested(goal: Goal) -> bool:
    """Whether small tables are fair to the step.

    They are for a smooth identity. They miss the tails that break an inequality, and they meet
    a stated independence or moment in special ways.
    """
    conclusion, kinds = goal.conclusion, declared_random(goal.hypotheses)
    for _, part in quantified_conjuncts(*goal.hypotheses):
        if involves_chance(part) and not isinstance(part, t.IsRandom | t.Defined):
            return False
    said = set[str]().union(*kinds.values())
    if "uncorrelated" in said or (len(kinds) > 1 and not said <= {"random", "event"}):
        return False
    for node in conclusion.walk():
        if isinstance(node, t.Apply) and node.op not in _SMOOTH:
            return False
        if isinstance(node, t.Apply) and node.op in ("log", "sqrt") and node.sort.random:
            return False
        is_event = isinstance(node, t.Compare) and node is not conclusion and node.sort.random
        if is_event and said != {"event"}:
            return False
    return isinstance(conclusion, t.Compare) and conclusion.op == "="
