"""The proof and the numeric evidence for a statement under named laws."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import ceil
from typing import NamedTuple

from gpverify.audit.judging.tasks import (
    PROVED_POINTS,
    TESTED_POINTS,
    TESTED_POINTS_WITH_INTEGRAL,
    Task,
)
from gpverify.audit.settings import Precision
from gpverify.claims.statements import FormulaStatement, Goal, Structural
from gpverify.kernel.binders import is_finite
from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.kernel.laws.reduction import by_named_laws, reductions, require_well_formed
from gpverify.kernel.theorem import Theorem
from gpverify.library.joint_laws import MayDepend, Undetermined
from gpverify.numeric.check import check, fails_almost_everywhere
from gpverify.numeric.decide import SCOUT_DIGITS
from gpverify.numeric.evidence import Effort, Evidence
from gpverify.numeric.laws.rough import check_roughly
from gpverify.numeric.laws.trials import Trial, further_sizes, possible_laws, sizes, trials
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    FALSE,
    Compare,
    Condition,
    Integral,
    Iterated,
    Node,
    Symbol,
    Term,
    as_term,
)
from gpverify.tactics.prove import FAILING, NOT_SOUGHT, NUMERIC_ONLY, Unproved, prove

# Points that must agree over all sample sizes, by how deeply the integrals nest.
_PROVED_POINTS = PROVED_POINTS, PROVED_POINTS, 3
_TESTED_POINTS = TESTED_POINTS, TESTED_POINTS_WITH_INTEGRAL, 6
_SCREENED_POINTS = 3
_FURTHER_POINTS = 6, 3, 1  # at each size that is tried beyond those
_LEAST_SIZES = 3  # at which an unproved step about a sample must agree


class Weighed(NamedTuple):
    """`fails_throughout` says that a failure was seen at every generic point."""

    evidence: Evidence
    proof: Theorem | Unproved
    fails_throughout: bool = False


def weigh(narrowed: FormulaStatement, task: Task, precision: Precision) -> Weighed:
    """`narrowed` is the statement as claimed, which may be only where its sides are defined.

    That is costly to sample, and seldom needed.
    """
    stated = task.reading.statement
    assert not isinstance(stated, Structural)
    found = _weighed(stated, task, precision, is_narrowed=narrowed == stated)
    if narrowed != stated and (witness := found.evidence.witness) and witness.undefined:
        found = _weighed(narrowed, task, precision, is_narrowed=True)
    if found.evidence.outcome == "undecided":
        return found._replace(evidence=replace(found.evidence, witness=None))
    return found


def seems_to_hold(statement: FormulaStatement, precision: Precision) -> bool | None:
    """Whether a few points agree with it at one size, or None if integrals nest in it."""
    effort = Effort(SCOUT_DIGITS, _SCREENED_POINTS, precision.seed, aimed=False, shrinks=False)
    try:
        made = [trial for size in sizes(statement)[:3][-1:] for trial in trials(statement, size)]
    except Undetermined:
        return False
    if any(_depth(trial) > 1 for trial in made):
        return None
    return all(check(trial.goal, effort).outcome == "agreed" for trial in made)


def _weighed(
    statement: FormulaStatement, task: Task, precision: Precision, is_narrowed: bool
) -> Weighed:
    try:
        require_well_formed(statement)
        wanted = sizes(statement)
    except (Rejected, Undetermined) as why:
        return Weighed(Evidence("undecided", reason=str(why)), Unproved("the model is unclear"))
    try:
        groups, reason = _groups(statement, wanted)
    except MayDepend as why:
        return _without_independence(statement, wanted, str(why), precision)
    evidence = (
        _tried(groups, _PROVED_POINTS, precision)
        if groups
        else Evidence("undecided", reason=reason)
    )
    witness = evidence.witness
    is_certain = witness and (
        witness.certified or task.in_brief or (witness.undefined and not is_narrowed)
    )
    is_certain = is_certain and (evidence.outcome == "failed" or not is_narrowed)
    made = [trial for group in groups for trial in group]
    is_partial = any(trial.is_partial for trial in made)
    # The rough check of nested integrals would only try the same points again.
    is_stuck = not (evidence.points or witness or is_partial) and all(_depth(x) > 1 for x in made)
    proof: Theorem | Unproved = FAILING if is_certain else NOT_SOUGHT
    if not (is_certain or (is_stuck and task.in_brief)):
        proof = _prove(statement, task, bool(witness))
    if isinstance(proof, Unproved) and not (witness or is_stuck):
        groups, reason = _groups(statement, wanted, in_full=True)
        evidence = _tried(groups, _TESTED_POINTS, precision)
        if evidence.outcome == "agreed" and len(groups) < min(_LEAST_SIZES, len(wanted)):
            evidence = replace(evidence, outcome="undecided", reason=reason)
        elif evidence.outcome == "agreed":
            evidence = _beyond(statement, groups, precision) or evidence
    if (
        task.in_brief
        or evidence.outcome != "failed"
        or not task.reading.guessed
        or (not is_narrowed and evidence.witness and evidence.witness.undefined)
    ):
        return Weighed(evidence, proof)
    # Sides may agree for a sample of 1 by accident, and differ there only because n > 1 is meant.
    effort = Effort(precision.digits, seed=precision.seed)
    everywhere = all(
        any(_fails_throughout(trial, effort) for trial in group) for group in groups[-2:]
    )
    return Weighed(evidence, proof, everywhere and (len(groups) > 1 or len(wanted) == 1))


def _groups(
    statement: FormulaStatement, wanted: list[dict[str, Term]], in_full: bool = False
) -> tuple[list[list[Trial]], str]:
    """The trials at each size that has any, and why another size has none."""
    groups, reason = [], "no small sample size satisfies the hypotheses"
    for size in wanted:
        try:
            groups.append(_shallow(trials(statement, size, in_full)))
        except MayDepend:
            raise
        except Undetermined as why:
            reason = str(why)
    return groups, reason


def _beyond(
    statement: FormulaStatement, groups: list[list[Trial]], precision: Precision
) -> Evidence | None:
    """The evidence at the first larger size that does not agree."""
    tried = [{name: as_term(int(x)) for name, x in group[0].fixed.items()} for group in groups]
    try:
        for size in further_sizes(statement, tried) if tried else ():
            group = _shallow(trials(statement, size, in_full=True))
            if (found := _tried([group], _FURTHER_POINTS, precision)).outcome != "agreed":
                return found
    except Undetermined as why:
        return Evidence(
            "undecided", reason=f"it holds for small samples, but not all were tried: {why}"
        )
    return None


def _without_independence(
    statement: FormulaStatement, wanted: list[dict[str, Term]], why: str, precision: Precision
) -> Weighed:
    """One joint law with the stated margins can refute it, but none can stand for all."""
    with suppress(Undetermined):
        for size in wanted[1:3] or wanted:
            for trial in possible_laws(statement, size):
                found = _tried([_shallow([trial])], _PROVED_POINTS, precision)
                if found.outcome == "failed":
                    return Weighed(found, FAILING)
    return Weighed(Evidence("undecided", reason=why), Unproved(why))


def _fails_throughout(trial: Trial, effort: Effort) -> bool:
    if _depth(trial) < 2:
        goal = _solved(trial.goal)
        return fails_almost_everywhere(goal, effort, _off_support(goal.conclusion))
    rough = check_roughly(trial.goal, 1)  # its first point is a generic one
    return bool(rough.witness and not rough.witness.undefined)


def _off_support(claim: Condition) -> Condition:
    """Where two formulas agree only because a law gives both of them the value 0."""
    match claim:
        case Compare(lhs, "=", rhs) if lhs.free and rhs.free:
            return lhs.eq(0) & rhs.eq(0)
    return FALSE


def _solved(goal: Goal) -> Goal:
    """The goal with `2x + 1` for y, after a hypothesis `y = 2x + 1` that no generic point meets."""
    for known in goal.hypotheses:
        match known:
            case Compare(Symbol(name), "=", value) if name not in value.free:
                rest = [substitute(h, {name: value}) for h in goal.hypotheses if h != known]
                return Goal(tuple(rest), substitute(goal.conclusion, {name: value}))
    return goal


def _depth(trial: Trial) -> int:
    """How deeply its integrals and series nest."""

    def depth(node: Node) -> int:
        is_series = isinstance(node, Iterated) and not is_finite(node)
        return max(map(depth, node.children), default=0) + (is_series or isinstance(node, Integral))

    return depth(trial.goal.conclusion)


def _shallow(group: list[Trial]) -> list[Trial]:
    if any(_depth(trial) >= len(_PROVED_POINTS) for trial in group):
        raise Undetermined("it needs more than two integrals inside each other")
    return group


def _tried(groups: Sequence[list[Trial]], points: Sequence[int], precision: Precision) -> Evidence:
    """The evidence of the trials at all sizes together. The first failure ends it."""
    found: list[Evidence] = []
    for trial in (trial for group in groups for trial in group):
        depth = _depth(trial)
        each = ceil(max(points[depth], precision.examples) / min(len(groups), _LEAST_SIZES))
        effort = Effort(precision.digits, each, precision.seed, points is _TESTED_POINTS)
        goal = trial.goal
        evidence = check_roughly(goal, each, effort.aimed) if depth > 1 else check(goal, effort)
        if trial.is_bound:
            if evidence.outcome == "agreed":
                continue
            why = (evidence.witness and evidence.witness.undefined) or evidence.reason
            return replace(evidence, outcome="undecided", reason=f"a mean may not exist: {why}")
        if witness := evidence.witness:
            if not (trial.sure and (trial.sure_of_faults or not witness.undefined)):
                doubt = witness.undefined or "it fails unless a hypothesis narrows the parameters"
                return Evidence("undecided", reason=doubt, witness=witness)
            values = trial.fixed | witness.values
            values |= {"the quantity compared": trial.about} if trial.about else {}
            return replace(evidence, witness=replace(witness, values=values))
        found.append(evidence)
    if len(groups) > _LEAST_SIZES and not found[0].points:  # no point has a sample of 1
        found = found[sum(not trial.is_bound for trial in groups[0]) :]
    if undecided := [evidence for evidence in found if evidence.outcome != "agreed"]:
        return undecided[0]
    digits = min((evidence.digits for evidence in found if evidence.digits), default=None)
    is_whole = len(found) == 1 and found[0].exhaustive and not groups[0][0].fixed
    return Evidence("agreed", sum(evidence.points for evidence in found), digits, is_whole)


def _prove(statement: FormulaStatement, task: Task, is_doubted: bool) -> Theorem | Unproved:
    """What seems to fail gets one second opinion, and no search."""
    if task.numeric_only:
        return NUMERIC_ONLY
    failures = []
    try:
        for goal in islice(reductions(statement), 1 if is_doubted else None):
            if isinstance(proof := prove(goal, task.hints), Theorem):
                return by_named_laws(statement, proof)
            failures.append(proof)
    except Rejected as rejection:
        failures.append(Unproved(rejection.reason))
    except (RecursionError, Exhausted):
        failures.append(Unproved("it is too large for the kernel"))
    return failures[0]
