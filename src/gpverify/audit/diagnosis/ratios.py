"""Why two sides are not proportional: their ratios at two points."""

from collections.abc import Iterable
from dataclasses import replace

from gpverify.audit.judging.tasks import Task
from gpverify.audit.judging.verdicts import as_written, failure, judge
from gpverify.audit.results import Judgement
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation
from gpverify.syntax.chance.laws import names_a_law
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Symbol, Term


def with_ratios(statement: Relation, judgement: Judgement, precision: Precision) -> Judgement:
    """The judgement, with a witness against the claim that the two ratios are equal."""
    if statement.op != "∝" or not judgement.witness or judgement.witness.undefined:
        return judgement
    copies = statement.second_values()
    other: dict[str, Term] = {name: Symbol(copy) for name, copy in copies.items()}
    ratio = statement.lhs / statement.rhs
    # A copy is another value of a variable, and has no law of its own.
    hypotheses = [
        h
        for h in statement.goal().hypotheses
        if not (names_a_law(h) and h.free & {*copies.values()})
    ]
    equal = Relation(ratio, "=", substitute(ratio, other), tuple(hypotheses))
    found = judge(Task(Reading(equal)), precision).witness
    if not found or found.undefined or found.lhs == found.rhs:
        return judgement

    def at(names: Iterable[str]) -> str:
        """A table has the first value of a variable in its outcome."""
        pairs = zip(copies, names, strict=True)
        values = [f"{name} = {found.values[key]}" for name, key in pairs if key in found.values]
        return ", ".join(values) or "the outcome"

    ratios = f"{found.lhs} at {at(copies)}", f"{found.rhs} at {at(copies.values())}"
    witness = replace(found, lhs="", rhs="", ratios=ratios)
    if judgement.witness.lhs:
        witness = as_written(witness, statement, found.values, precision)
    reason = judgement.reason.replace(failure(judgement.witness), failure(found))
    return replace(judgement, reason=reason, witness=witness)
