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
from gpverify.numeric.arrays.check import check_on_matrices, generic_failure
from gpverify.numeric.arrays.points import Plan
from gpverify.numeric.evidence import Effort, Evidence
from gpverify.syntax.terms import Compare
from gpverify.tactics.arrays.prove import prove_with_arrays
from gpverify.tactics.prove import NOT_SOUGHT, Unproved


def weigh(
    goal: Goal, task: Task, precision: Precision
) -> tuple[Evidence, Theorem | Unproved, bool]:
    """The evidence, the proof, and whether a failure was seen at every generic point."""
    goal, shrinks = with_dimensions(goal), not task.in_brief
    evidence = check_on_matrices(goal, Effort(points=PROVED_POINTS, seed=precision.seed), shrinks)
    proof: Theorem | Unproved = Unproved("it fails")
    if task.numeric_only:
        proof = Unproved("it is a numeric check, not a proof")
    elif evidence.outcome == "undecided" and not evidence.points:
        proof = NOT_SOUGHT
    elif not evidence.witness:
        proof = prove_with_arrays(goal)
    if isinstance(proof, Unproved) and evidence.outcome == "agreed":
        is_equation = isinstance(goal.conclusion, Compare) and goal.conclusion.op == "="
        # An equation about random vectors is never tested, so its points only seek a witness.
        is_costly = Plan(goal).has_calculus or (is_equation and random_names(goal))
        wanted = TESTED_POINTS_WITH_INTEGRAL if is_costly else TESTED_POINTS
        effort = Effort(points=max(wanted, precision.examples), seed=precision.seed)
        evidence = check_on_matrices(goal, effort, shrinks)
        if evidence.outcome == "agreed" and (random_names(goal) or not is_equation):
            # Small laws are special, and an inequality may fail only on rare or large matrices.
            reason = f"it holds at {evidence.points} points, which cannot stand for all here"
            evidence = replace(evidence, outcome="undecided", reason=reason)
    is_weighed = evidence.witness and task.reading.guessed and shrinks
    if is_weighed and (witness := generic_failure(goal, precision.seed)):
        return replace(evidence, witness=witness), proof, True
    return evidence, proof, False
