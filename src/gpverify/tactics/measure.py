"""The search for structural proofs: apply the rule of each kind, and prove what it asks for."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from gpverify.claims.measure_statements import Holds, Property
from gpverify.claims.statements import Goal, Statement, Structural
from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.kernel.measure.continuity import held
from gpverify.kernel.measure.rules import conclude, recall
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.terms import Condition
from gpverify.tactics.prove import Unproved, context_of, prove


def derive(statement: Structural, lemmas: Mapping[str, Statement]) -> Theorem | Unproved:
    """A proof of the statement. It draws on a lemma only where it finds no proof without."""
    assert isinstance(statement, Property)
    claim = statement.unfolded()
    formulas = {name: s.goal() for name, s in lemmas.items() if not isinstance(s, Structural)}
    properties = {name: s.unfolded() for name, s in lemmas.items() if isinstance(s, Property)}

    def supply(context: Context, wanted: Condition) -> Theorem:
        if isinstance(wanted, Holds):
            return context.memo(wanted, lambda: structural(context, wanted.property))
        return context.memo(("premise", wanted), lambda: formula(context, wanted))

    def structural(context: Context, wanted: Property) -> Theorem:
        try:
            return conclude(context, wanted, supply)
        except Rejected:
            for name, earlier in properties.items():
                if replace(earlier, hypotheses=wanted.hypotheses) == wanted:
                    with suppress(Rejected):
                        return recall(context, name, earlier)
            raise

    def formula(context: Context, wanted: Condition) -> Theorem:
        # The range of a parameter that is integrated out says nothing about the premise.
        gone = {claim.parameter.name} - wanted.free if claim.parameter else set()
        hypotheses = tuple(h for h in context.hypotheses if h.free.isdisjoint(gone))
        proof = prove(Goal(hypotheses, wanted), lemmas=formulas)
        if isinstance(proof, Unproved):
            raise Rejected(proof.reason)
        return proof

    try:
        context = context_of(claim.hypotheses)
        return supply(context, held(context, claim))
    except Rejected as rejection:
        return Unproved(rejection.reason)
    except Exhausted:
        return Unproved("the search used up its budget of operations")
