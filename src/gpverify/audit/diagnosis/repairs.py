"""What is wrong with a false step. A repair is offered only once it has been checked in full."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import isfinite

from gpverify.audit.diagnosis.conditions import condition_proposals
from gpverify.audit.diagnosis.edits import edit_proposals
from gpverify.audit.diagnosis.screen import Proposal, Screen, with_sides
from gpverify.audit.judging.verdicts import passing_verdict
from gpverify.audit.results import Repair
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation
from gpverify.numeric.decide import Point, evaluate
from gpverify.numeric.evidence import Witness
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import Comparison, Number

_MOST_CHECKS = 3  # of each kind of repair
_OTHER_RELATIONS: dict[str, tuple[tuple[Comparison, str], ...]] = {
    "<": (("<=", "≤"), (">", ">"), (">=", "≥")),
    ">": ((">=", "≥"), ("<", "<"), ("<=", "≤")),
    "<=": ((">=", "≥"),),
    ">=": (("<=", "≤"),),
}


def diagnose(statement: Relation, witness: Witness, precision: Precision) -> tuple[Repair, ...]:
    """The likeliest small change that mends a refuted step, if one is found."""
    if statement.rounded and (mended := _first_repair(_digit_proposals(statement), precision)):
        return (mended,)
    screen = Screen.of(statement) if statement.op in ("=", "∝") else None
    conditions, edits = condition_proposals(statement, witness), None
    if screen is None:
        kinds = [edits := _relation_proposals(statement), conditions]
    elif screen.passes(statement.lhs, statement.rhs):
        kinds = [conditions]  # it holds in general, so every edit that changes nothing would pass
    else:
        kinds = [edits := edit_proposals(statement, screen), conditions]
        if screen.holds_somewhere(statement.lhs, statement.rhs) or witness.undefined:
            kinds.reverse()
    for proposals in kinds:
        if repair := _first_repair(proposals, precision):
            return (replace(repair, edit=proposals is edits),)
    return ()


def holding_condition(statement: Relation, precision: Precision) -> Repair | None:
    """A condition under which a step holds that fails on a part of its domain."""
    return _first_repair(condition_proposals(statement, None), precision)


def _relation_proposals(statement: Relation) -> Iterator[Proposal]:
    for op, sign in _OTHER_RELATIONS.get(statement.op, ()):
        yield Proposal(f"holds with {sign} as its relation", replace(statement, op=op))


def _digit_proposals(statement: Relation) -> Iterator[Proposal]:
    """The right digits for a decimal that stands for a constant."""
    for shown, other in ((statement.rhs, statement.lhs), (statement.lhs, statement.rhs)):
        if isinstance(shown, Number) and shown.places and not other.free:
            value = float(evaluate(unfold(other), Point({})))
            if isfinite(value):
                right = Number(Fraction(f"{value:.{shown.places}f}"), shown.places)
                lhs, rhs = (other, right) if shown is statement.rhs else (right, other)
                yield Proposal(f"{shown} should be {right}", with_sides(statement, lhs, rhs))


def _first_repair(proposals: Iterable[Proposal], precision: Precision) -> Repair | None:
    tried: set[Relation] = set()
    for proposal in proposals:
        statement = proposal.statement
        if statement not in tried:
            tried.add(statement)
            if verdict := passing_verdict(Reading(statement), precision):
                return Repair(proposal.message, verdict, condition=proposal.condition)
        if len(tried) == _MOST_CHECKS:
            break
    return None
