"""The cross-check of one goal."""

from gpverify.claims.statements import Goal
from gpverify.crosscheck.at_points import at_drawn_points
from gpverify.crosscheck.findings import Finding
from gpverify.crosscheck.identities import as_identity


def cross_check(goal: Goal, seed: int = 0) -> tuple[Finding, Finding]:
    return as_identity(goal), at_drawn_points(goal, seed)
