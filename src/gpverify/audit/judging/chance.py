"""The proof and the numeric evidence for a statement about moments or probabilities."""

from dataclasses import replace

from gpverify.audit.judging.tasks import Task
from gpverify.audit.settings import Precision
from gpverify.claims.chance import declared_random, involves_chance, with_random_symbols
from gpverify.claims.statements import Goal
from gpverify.kernel.chance.reduction import by_moments, reduction
from gpverify.kernel.errors import Rejected
from gpverify.kernel.theorem import Theorem
from gpverify.numeric.chance.check import check_on_tables
from gpverify.numeric.evidence import Effort, Evidence
from gpverify.syntax import terms as t
from gpverify.syntax.queries import quantified_conjuncts
from gpverify.tactics.prove import Unproved, prove

_PROVED_TABLES, _SEARCHED_TABLES, _TESTED_TABLES, _SURE_FAILURES = 10, 40, 100, 6
_SMOOTH = ("add", "mul", "neg", "div", "pow", "exp", "log", "sqrt", "e", "pi")


def weigh(
    goal: Goal, task: Task, precision: Precision
) -> tuple[Evidence, Theorem | Unproved, bool]:
    """The tables' evidence, the proof, and whether a failure was seen on every generic table."""
    keys = frozenset(declared_random(goal.hypotheses))
    typed = [with_random_symbols(part, keys) for part in (*goal.hypotheses, goal.conclusion)]
    goal, guessed = Goal(tuple(typed[:-1]), typed[-1]), bool(task.reading.guessed)
    evidence, _ = check_on_tables(goal, Effort(points=_PROVED_TABLES, seed=precision.seed))
    proof = Unproved("it fails") if evidence.witness else _prove(goal, task)
    if isinstance(proof, Unproved) and evidence.outcome == "agreed":
        is_testable = _can_be_tested(goal)
        wanted = max(_TESTED_TABLES, precision.examples) if is_testable else _SEARCHED_TABLES
        effort = Effort(points=wanted, seed=precision.seed)
        evidence, _ = check_on_tables(goal, effort)
        if evidence.outcome == "agreed" and not is_testable:
            reason = f"it holds on {evidence.points} tables, which cannot stand for every law here"
            evidence = replace(evidence, outcome="undecided", reason=reason)
    if evidence.witness and guessed:
        generic, failures = check_on_tables(goal, Effort(points=2, seed=precision.seed), True)
        if failures >= _SURE_FAILURES and not generic.points:
            return generic, proof, True
    return evidence, proof, False


def _prove(goal: Goal, task: Task) -> Theorem | Unproved:
    if task.numeric_only:
        return Unproved("it is a numeric check, not a proof")
    try:
        plain = reduction(goal).goal
        proof, sharp = prove(plain, task.hints), False
        if isinstance(proof, Unproved) and (fuller := reduction(goal, sharp=True).goal) != plain:
            proof, sharp = prove(fuller, task.hints), True
        return by_moments(goal, proof, sharp) if isinstance(proof, Theorem) else proof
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
