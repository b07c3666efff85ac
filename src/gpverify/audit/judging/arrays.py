"""The proof and the numeric evidence for a statement about vectors and matrices."""

from dataclasses import replace

from gpverify.audit.judging.tasks import (
    PROVED_POINTS,
    TESTED_POINTS,
    TESTED_POINTS_WITH_INTEGRAL,
    Task,
)
from gpverify.audit.settings import Precision
from gpverify.claims.arrays import random_names, with_dimensions
from gpverify.claims.statements import Goal
from gpverify.kernel.theorem import Theorem
from gpverify.numeric import corners
from gpverify.numeric.arrays.check import check_on_matrices, generic_failure
from gpverify.numeric.arrays.points import Plan
from gpverify.numeric.evidence import Effort, Evidence
from gpverify.syntax.terms import Compare
from gpverify.tactics.arrays.prove import prove_with_arrays
from gpverify.tactics.prove import FAILING, NOT_SOUGHT, NUMERIC_ONLY, Unproved


def weigh(
    goal: Goal, task: Task, precision: Precision
) -> tuple[Evidence, Theorem | Unproved, bool]:
    """The evidence, the proof, and whether a failure was seen at every generic point."""
    goal, shrinks = with_dimensions(goal), not task.in_brief
    evidence = check_on_matrices(goal, Effort(points=PROVED_POINTS, seed=precision.seed), shrinks)
    proof: Theorem | Unproved = FAILING
    if task.numeric_only:
        proof = NUMERIC_ONLY
    elif evidence.outcome == "undecided" and not evidence.points:
        proof = NOT_SOUGHT
    elif not evidence.witness:
        proof = prove_with_arrays(goal)
    if isinstance(proof, Unproved) and evidence.outcome == "agreed":
        evidence = _searched(goal, precision, shrinks)
    is_weighed = evidence.witness and task.reading.guessed and shrinks
    if is_weighed and (witness := generic_failure(goal, precision.seed)):
        return replace(evidence, witness=witness), proof, True
    return evidence, proof, False


def _searched(goal: Goal, precision: Precision, shrinks: bool) -> Evidence:
    """The full search. Where no points can stand for all, they only seek a witness."""
    is_equation = isinstance(goal.conclusion, Compare) and goal.conclusion.op == "="
    is_costly = Plan(goal).has_calculus or (is_equation and random_names(goal))
    wanted = TESTED_POINTS_WITH_INTEGRAL if is_costly else TESTED_POINTS
    effort = Effort(points=max(wanted, precision.examples), seed=precision.seed)
    # Small laws are special, and an inequality may fail only on rare or large matrices.
    is_testable = is_equation and not random_names(goal)
    evidence = check_on_matrices(goal, effort, shrinks, in_full=is_testable)
    if evidence.outcome != "agreed":
        return evidence
    if not is_testable:
        reason = f"it holds at {evidence.points} points, which cannot stand for all here"
    elif why := corners.doubt(goal, lambda part: isinstance(prove_with_arrays(part), Theorem)):
        reason = f"it holds at {evidence.points} points, but {why}"
    else:
        return evidence
    return replace(evidence, outcome="undecided", reason=reason)
