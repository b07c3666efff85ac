"""What helps an author with a failing step: checked repairs, and a plot."""

from dataclasses import replace

from gpverify.audit.diagnosis import abstract
from gpverify.audit.diagnosis.ratios import with_ratios
from gpverify.audit.diagnosis.repairs import diagnose, holding_condition
from gpverify.audit.judging.tasks import claimed
from gpverify.audit.results import Judgement
from gpverify.audit.settings import Precision
from gpverify.claims.arrays import is_about_arrays
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation, is_abstract
from gpverify.numeric.plot import plot


def advise(reading: Reading, judgement: Judgement, precision: Precision) -> Judgement:
    statement, witness = claimed(reading), judgement.witness
    if is_about_arrays(statement):
        from gpverify.audit.diagnosis.arrays.repairs import repairs as of_arrays

        is_refuted = judgement.verdict == "refuted" and isinstance(statement, Relation)
        return replace(judgement, repairs=of_arrays(reading, precision) if is_refuted else ())
    if not (isinstance(statement, Relation) and witness):
        return judgement
    if judgement.verdict == "refuted":
        judgement = with_ratios(statement, judgement, precision)
        witness = judgement.witness or witness
    if is_abstract(statement):
        is_refuted = judgement.verdict == "refuted"
        return replace(
            judgement, repairs=abstract.repairs(statement, precision) if is_refuted else ()
        )
    if judgement.verdict == "refuted":
        return replace(
            judgement,
            repairs=diagnose(statement, witness, precision),
            plot=plot(statement.goal(), witness),
        )
    if condition := holding_condition(statement, precision):
        reason = f"{judgement.reason}; it {condition.message}"
        directives = (f"assume {condition.condition}",)
        return replace(judgement, reason=reason, repairs=(condition,), directives=directives)
    return judgement
