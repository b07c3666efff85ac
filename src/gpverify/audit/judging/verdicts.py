"""One statement's verdict, from the kernel and the numeric check together."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from gpverify.audit.judging.proof_trees import proved_by
from gpverify.audit.judging.tasks import (
    PROVED_POINTS,
    TESTED_POINTS,
    TESTED_POINTS_WITH_INTEGRAL,
    Task,
    claimed,
)
from gpverify.audit.results import PASSING, Judgement, Passing
from gpverify.audit.settings import Precision
from gpverify.claims.arrays import is_about_arrays
from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading
from gpverify.claims.measure_statements import Property
from gpverify.claims.statements import (
    FormulaStatement,
    Goal,
    Proposition,
    Relation,
    Statement,
    Structural,
    is_abstract,
)
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.kernel.theorem import Context, Given, Theorem, states
from gpverify.numeric.check import check, fails_almost_everywhere
from gpverify.numeric.evidence import Effort, Evidence, Witness
from gpverify.numeric.replay import Replay, values_at
from gpverify.numeric.sampling.domain import is_costly
from gpverify.syntax.chance.laws import names_a_law
from gpverify.syntax.infinities import direction
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import TRUE, Apply, Defined, Term
from gpverify.tactics.prove import FAILING, NOT_SOUGHT, NUMERIC_ONLY, Unproved, contradictory, prove

_CONFLICT = Judgement(
    verdict="open",
    reason="both proved and refuted: this is a bug in gpverify, please report it",
    cause=Cause.CONFLICT,
    conflict=True,
)
Values = TypeVar("Values", Witness, Replay)


def passing_verdict(reading: Reading, precision: Precision) -> Passing | None:
    """The verdict of a reading if it passes. A failure is not looked into."""
    verdict = judge(Task(reading, in_brief=True), precision).verdict
    return verdict if verdict in PASSING else None


def has_law(statement: FormulaStatement) -> bool:
    return any(map(names_a_law, (*statement.hypotheses, *statement.formulas())))


def judge(task: Task, precision: Precision) -> Judgement:
    statement = claimed(task.reading)
    if isinstance(statement, Structural):
        return _judge_structure(statement, task)
    if is_about_arrays(statement):
        from gpverify.audit.judging.arrays import weigh

        return _judge_weighed(*weigh(statement.goal(), task, precision), task, "point")
    if has_law(statement):
        return _judge_under_laws(statement, task, precision)
    goal = statement.goal()
    if is_abstract(statement):
        return _judge_abstract(goal, task, precision)
    evidence, proof = _weigh(goal, task, precision)
    proved = _stands_alone(proof)
    effort = _effort(goal, task, precision, proved)
    if evidence.outcome == "undecided" and not evidence.points:
        stated = task.reading.statement
        assert not isinstance(stated, Structural)
        if contradictory(stated.goal().hypotheses):
            return _contradiction(stated)
    if evidence.witness and not (evidence.witness.certified or proved or task.in_brief):
        from gpverify.audit.judging.second_opinion import reviewed

        if isinstance(review := reviewed(evidence.witness, goal), str):
            reason = f"it seems that it {failure(evidence.witness)}: {review}"
            return Judgement(verdict="open", reason=reason, cause=Cause.UNSETTLED)
        evidence = replace(evidence, witness=review)
    if evidence.witness and proved:
        judgement = _CONFLICT
    elif evidence.witness and task.in_brief:
        judgement = Judgement(verdict="open", reason=failure(evidence.witness))
    elif evidence.witness and (doubtful := _doubtful_failure(statement, evidence, task, precision)):
        return doubtful
    elif task.expect_failure:
        judgement = _judge_counterexample(evidence, proved)
    elif evidence.witness:
        judgement = _judge_failure(evidence.witness, task.reading, goal, effort)
    else:
        judgement = _judge_agreement(evidence, proof)
    return replace(
        judgement,
        witness=(found := evidence.witness)
        and as_written(found, statement, found.values, precision),
        points=evidence.points,
        digits=evidence.digits,
        samples=evidence.samples,
    )


def _weigh(goal: Goal, task: Task, precision: Precision) -> tuple[Evidence, Theorem | Unproved]:
    evidence = check(goal, _effort(goal, task, precision, proved=True))
    # A witness that ball or exact arithmetic does not certify may meet a proof.
    if evidence.witness and (evidence.witness.certified or task.in_brief):
        return evidence, FAILING
    tested = _effort(goal, task, precision, proved=False)
    if task.in_brief and evidence.outcome == "undecided":
        # A proof that no points confirm changes only the reason, so the points go first.
        evidence = check(goal, tested) if evidence.points else evidence
        return evidence, _prove(goal, task, True) if evidence.outcome == "agreed" else NOT_SOUGHT
    proof = _prove(goal, task, evidence.outcome == "agreed")
    if not (_stands_alone(proof) or evidence.witness):
        evidence = check(goal, tested, proof.candidates if isinstance(proof, Unproved) else ())
    return evidence, proof


def _stands_alone(proof: Theorem | Unproved) -> bool:
    """A proof that leans on other claims is only as good as they are, so it is tested in full."""
    return isinstance(proof, Theorem) and not proof.lemmas


def _judge_under_laws(statement: FormulaStatement, task: Task, precision: Precision) -> Judgement:
    from gpverify.audit.judging.laws import weigh

    evidence, proof, fails_throughout = weigh(statement, task, precision)
    judgement = _judge_weighed(evidence, proof, fails_throughout, task, "point")
    return replace(judgement, digits=evidence.digits)


def _judge_abstract(goal: Goal, task: Task, precision: Precision) -> Judgement:
    from gpverify.audit.judging.chance import weigh

    evidence, proof, fails_throughout, unit, premise = weigh(goal, task, precision)
    judgement = _judge_weighed(evidence, proof, fails_throughout, task, unit)
    if judgement.verdict in PASSING and isinstance(goal.conclusion, Defined):
        reason = "it says that a moment is finite, which is presumed of a law that is not named"
        return Judgement(verdict="open", reason=reason, cause=Cause.EXPECTATIONS)
    if judgement.verdict in PASSING and not task.expect_failure:
        return replace(judgement, reason=f"{judgement.reason}; {premise}")
    return judgement


def _judge_weighed(
    evidence: Evidence, proof: Theorem | Unproved, fails_throughout: bool, task: Task, unit: str
) -> Judgement:
    guessed, witness = task.reading.guessed, evidence.witness
    if witness and isinstance(proof, Theorem):
        judgement = _CONFLICT
    elif task.expect_failure:
        judgement = _judge_counterexample(evidence, isinstance(proof, Theorem))
    elif witness and guessed and not fails_throughout:
        judgement = _failure_on_part(witness, task.reading)
    elif witness:
        judgement = Judgement(verdict="refuted", reason=failure(witness))
    else:
        judgement = _judge_agreement(evidence, proof, unit)
    return replace(judgement, witness=witness, points=evidence.points)


def _doubtful_failure(
    statement: FormulaStatement, evidence: Evidence, task: Task, precision: Precision
) -> Judgement | None:
    """An open verdict, if the witness shows no more than a side that some authors would accept."""
    assert evidence.witness
    if _may_be_infinite(statement, evidence.witness, precision):
        reason = "it has no finite value, but was not shown to tend to that infinity"
        return Judgement(verdict="open", reason=reason, cause=Cause.DIVERGENCE)
    if not task.expect_failure and (power := _odd_root(evidence.negative_base)) is not None:
        reason = f"{failure(evidence.witness)}; write {power} as a root if the real one is meant"
        return Judgement(verdict="open", reason=reason, cause=Cause.AMBIGUOUS)
    return None


def as_written(
    found: Values, statement: FormulaStatement, point: Mapping[str, str], precision: Precision
) -> Values:
    """The same with the values of the author's two sides, where the goal compares others."""
    if not isinstance(statement, Relation):
        return found
    if not (statement.rounded or statement.infinite or statement.op == "∝"):
        return found
    goal, sides = statement.goal(), unfold(statement.lhs.eq(statement.rhs))
    copies = goal.conclusion.free - sides.free  # the second values of the variables of ∝
    first = {name: value for name, value in point.items() if name not in copies}
    replay = values_at(Goal(goal.hypotheses, sides), first, precision.digits)
    lhs, rhs = (
        str(side) if direction(side) else text
        for side, text in ((statement.lhs, replay.lhs), (statement.rhs, replay.rhs))
    )
    return replace(found, lhs=lhs, rhs=rhs)


def _may_be_infinite(statement: FormulaStatement, witness: Witness, precision: Precision) -> bool:
    """Whether the step allows its side to be ±∞, and that has no number at the witness."""
    if not (isinstance(statement, Relation) and statement.infinite) or statement.op in ("<", ">"):
        return False
    finite = Goal(statement.goal().hypotheses, Defined(unfold(statement.infinite[0])))
    return not values_at(finite, witness.values, precision.digits).holds


def _odd_root(power: Term | None) -> Term | None:
    """The power, if it is such as x^(1/3), which some authors allow for negative x."""
    match power:
        case Apply("pow", (_, exponent)) if (value := literal(exponent)) is not None:
            return power if value.denominator % 2 else None
    return None


def _prove(goal: Goal, task: Task, guess: bool) -> Theorem | Unproved:
    if task.numeric_only:
        return NUMERIC_ONLY
    lemmas = {name: s.goal() for name, s in task.lemmas if not isinstance(s, Structural)}
    try:
        proof = prove(goal, task.hints, lemmas, guess, aims=True)
    except RecursionError:
        return Unproved("it is too deeply nested for the kernel")
    return _accepted(proof, goal, task)


def _accepted(proof: Theorem | Unproved, goal: Goal, task: Task) -> Theorem | Unproved:
    """The search's theorem, if it states the goal and takes no more as given than the lemmas."""
    lemmas = {Given(name, lemma.unfolded()) for name, lemma in task.lemmas}
    if isinstance(proof, Theorem) and not (states(proof, goal) and set(proof.given) <= lemmas):
        return Unproved("the search proved something else, which is a bug in gpverify")
    return proof


def _effort(goal: Goal, task: Task, precision: Precision, proved: bool) -> Effort:
    costly = is_costly(goal.conclusion)
    points = PROVED_POINTS if proved else TESTED_POINTS_WITH_INTEGRAL if costly else TESTED_POINTS
    points = max(points, precision.examples)
    return Effort(precision.digits, points, precision.seed, not proved, shrinks=not task.in_brief)


def _judge_agreement(
    evidence: Evidence, proof: Theorem | Unproved, unit: str = "point"
) -> Judgement:
    if evidence.outcome == "agreed":
        points = f"{evidence.points} {unit}{'s' * (evidence.points != 1)}"
        agreed = f"agreed at {points}{', the whole domain' * evidence.exhaustive}"
        if isinstance(proof, Theorem):
            return proved_by(proof, f"derived by the kernel; {agreed}")
        return Judgement(verdict="tested", reason=f"{agreed}; not proved: {proof.reason}")
    if isinstance(proof, Theorem):
        reason = f"derived by the kernel, but not confirmed numerically: {evidence.reason}"
        return replace(proved_by(proof, reason), verdict="open", cause=Cause.UNCONFIRMED)
    reason = f"not proved: {proof.reason}; not settled numerically: {evidence.reason}"
    return Judgement(verdict="open", reason=reason, cause=Cause.UNSETTLED)


def _judge_failure(witness: Witness, reading: Reading, goal: Goal, effort: Effort) -> Judgement:
    statement = reading.statement
    if not reading.guessed:
        return Judgement(verdict="refuted", reason=failure(witness))
    if (
        isinstance(statement, Relation)
        and statement.op != "!="
        and fails_almost_everywhere(goal, effort)
    ):
        reason = f"{failure(witness)}, and almost everywhere else"
        return Judgement(verdict="refuted", reason=reason)
    return _failure_on_part(witness, reading)


def _failure_on_part(witness: Witness, reading: Reading) -> Judgement:
    reason = f"{failure(witness)}, but no domain is stated for {', '.join(reading.guessed)}"
    return Judgement(verdict="open", reason=reason, cause=Cause.FAILS_ON_PART)


def _judge_counterexample(evidence: Evidence, proved: bool) -> Judgement:
    if witness := evidence.witness:
        reason = f"as expected, the statement {failure(witness)}"
        return Judgement(verdict="proved" if witness.certified else "tested", reason=reason)
    found = "the statement is proved" if proved else "none was found"
    reason = f"a counterexample was expected, but {found}"
    return Judgement(verdict="open", reason=reason, cause=Cause.NO_COUNTEREXAMPLE)


def _judge_structure(statement: Structural, task: Task) -> Judgement:
    from gpverify.kernel.measure.continuity import held
    from gpverify.tactics.measure import derive

    domain = Proposition(TRUE, statement.hypotheses).goal()
    if contradictory(domain.hypotheses):
        return _contradiction(statement)
    claim = statement.unfolded()
    assert isinstance(claim, Property)
    goal = Goal(claim.hypotheses, held(Context(claim.hypotheses), claim))
    proof = _accepted(derive(statement, dict(task.lemmas)), goal, task)
    if isinstance(proof, Unproved):
        return Judgement(verdict="open", reason=proof.reason, cause=Cause.MISSING_PREMISE)
    if check(domain, Effort(points=1, aimed=False)).outcome != "agreed":
        reason = "derived, but no point was found that satisfies the hypotheses"
        return Judgement(verdict="open", reason=reason, cause=Cause.UNCONFIRMED)
    return proved_by(proof, "derived by the kernel")


def _contradiction(statement: Statement) -> Judgement:
    listed = ", ".join(map(str, statement.hypotheses))
    reason = f"the hypotheses are contradictory: no point satisfies {listed}"
    return Judgement(verdict="open", reason=reason, cause=Cause.CONTRADICTORY)


def failure(witness: Witness) -> str:
    """Where a statement fails, and the subterm at fault if there is one."""
    point = ", ".join(f"{name} = {value}" for name, value in witness.values.items())
    fails = f"fails at {point}" if point else "fails as it stands"
    return f"{fails}: {witness.undefined}" if witness.undefined else fails
