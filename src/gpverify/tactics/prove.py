"""The way in to the prover: a goal goes in, and a theorem or a reason comes out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType

from gpverify.claims.claims import Hints
from gpverify.claims.statements import Goal
from gpverify.kernel import logic
from gpverify.kernel.errors import Exhausted, Rejected, SymbolValues
from gpverify.kernel.theorem import Context, ProofSession, Theorem
from gpverify.syntax.terms import (
    FALSE,
    Condition,
    Term,
)
from gpverify.tactics.advice.adviser import Heuristics
from gpverify.tactics.lemmas import Lemma
from gpverify.tactics.search import Search


@dataclass(frozen=True)
class Unproved:
    """`candidates` are points, by symbol name, at which a side condition may fail."""

    reason: str
    candidates: tuple[SymbolValues, ...] = ()


def prove(
    goal: Goal, hints: Hints = Hints(), lemmas: Mapping[str, Goal] = MappingProxyType({})
) -> Theorem | Unproved:
    """A theorem with the goal's conclusion. `lemmas` are taken as given, if they are needed."""
    given = [Lemma(g, partial(_as_given, name, g)) for name, g in lemmas.items()]
    outcome = _attempt(goal, hints, [])
    return _attempt(goal, hints, given) if given and isinstance(outcome, Unproved) else outcome


def contradictory(hypotheses: Iterable[Condition]) -> bool:
    """True only if no point satisfies the hypotheses."""
    context = Context(hypotheses, ProofSession(adviser=Heuristics()))
    try:
        logic.impossible(context, FALSE)
        return True
    except (Rejected, Exhausted, RecursionError):
        return False
    finally:
        context.session.release()


def context_of(hypotheses: Iterable[Condition]) -> Context:
    """A context for a new proof, in which the kernel can call on the tactics."""
    return Context(hypotheses, ProofSession(_analyse, Search(depth=0).derive, Heuristics()))


def _attempt(goal: Goal, hints: Hints, lemmas: list[Lemma]) -> Theorem | Unproved:
    context = context_of(goal.hypotheses)
    try:
        for hint in hints.lemmas:
            with suppress(Rejected):
                own = Context(hint.hypotheses, context.session)
                theorem = Search(tuple(lemmas)).start(own, hint.conclusion, Hints())
                lemmas = [*lemmas, Lemma(hint, partial(_as_proved, theorem))]
        return Search(tuple(lemmas)).start(context, goal.conclusion, hints)
    except Rejected as rejection:
        return Unproved(rejection.reason, rejection.candidates)
    except (Exhausted, RecursionError):
        return Unproved(
            "the search for a proof reached its limit: split the step into smaller ones"
        )
    finally:
        context.session.release()


def _as_given(name: str, goal: Goal, context: Context, values: Mapping[str, Term]) -> Theorem:
    return logic.lemma(context, name, goal, values)


def _as_proved(theorem: Theorem, context: Context, values: Mapping[str, Term]) -> Theorem:
    return logic.specialise(context, theorem, values)


def _analyse(context: Context, node: Term) -> Theorem | None:
    from gpverify.tactics.calculus.dispatch import analyse  # loaded only for calculus

    return analyse(context, node)
