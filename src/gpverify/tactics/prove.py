"""The way in to the prover: a goal goes in, and a theorem or a reason comes out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType

from gpverify.claims.claims import Hints
from gpverify.claims.statements import Goal
from gpverify.kernel import logic
from gpverify.kernel.errors import Candidate, Exhausted, Rejected, SymbolValues
from gpverify.kernel.theorem import MAX_OPERATIONS, Context, ProofSession, Theorem
from gpverify.syntax.terms import (
    FALSE,
    Condition,
    Term,
)
from gpverify.tactics.advice.adviser import Heuristics
from gpverify.tactics.lemmas import Lemma
from gpverify.tactics.search import Search

Analysis = Callable[[Context, Term], Theorem | None]
_MOST_NESTED = 2  # analyses of one term


@dataclass(frozen=True)
class Unproved:
    """`candidates` are points, by symbol name, at which a side condition may fail."""

    reason: str
    candidates: tuple[SymbolValues, ...] = ()


FAILING = Unproved("it fails")
NUMERIC_ONLY = Unproved("it is a numeric check, not a proof")
NOT_SOUGHT = Unproved("no proof was sought, since it could not be confirmed")
TOO_LONG = Unproved("the search for a proof reached its limit: split the step into smaller ones")


def prove(
    goal: Goal,
    hints: Hints = Hints(),
    lemmas: Mapping[str, Goal] = MappingProxyType({}),
    guess: bool = False,
    aims: bool = False,
) -> Theorem | Unproved:
    """A theorem with the goal's conclusion. `lemmas` are taken as given, if they are needed.

    With `guess`, SymPy is asked about the integrals and series that the search could not do.
    With `aims`, a failure comes with its candidates.
    """
    given = [Lemma(g, partial(_as_given, name, g)) for name, g in lemmas.items()]
    analysed: dict[Term, Theorem | None] = {}

    def analyse(context: Context, node: Term) -> Theorem | None:
        analysed[node] = None  # which stays so if the analysis is rejected
        analysed[node] = _analyse(context, node)
        return analysed[node]

    outcome = _attempt(goal, hints, [], analyse, aims)
    if given and isinstance(outcome, Unproved):
        outcome = _attempt(goal, hints, given, _analyse, aims)
    if guess and analysed and isinstance(outcome, Unproved):
        from gpverify.tactics.calculus.guessing import analyse_or_guess, has_guess, is_open

        own = set(goal.conclusion.walk())
        unsolved = [node for node, found in analysed.items() if node in own and is_open(found)]
        if any(has_guess(node, goal.hypotheses) for node in unsolved):
            guessed = _attempt(goal, hints, [], analyse_or_guess)
            return guessed if isinstance(guessed, Theorem) else outcome
    return outcome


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


def context_of(hypotheses: Iterable[Condition], analyse: Analysis | None = None) -> Context:
    """A context for a new proof, in which the kernel can call on the tactics."""
    bounded = partial(_without_regress, analyse or _analyse, [])
    return Context(hypotheses, ProofSession(bounded, Search(depth=0).derive, Heuristics()))


def _without_regress(
    analyse: Analysis, under_way: list[Term], context: Context, node: Term
) -> Theorem | None:
    """A side condition of an analysis may ask for the same one, in an ever larger context."""
    if under_way.count(node) >= _MOST_NESTED:
        raise Rejected("the argument is circular")
    under_way.append(node)
    try:
        return analyse(context, node)
    finally:
        under_way.pop()


def _attempt(
    goal: Goal, hints: Hints, lemmas: list[Lemma], analyse: Analysis, aims: bool = False
) -> Theorem | Unproved:
    context = context_of(goal.hypotheses, analyse)
    try:
        for hint in hints.lemmas:
            with suppress(Rejected):
                own = Context(hint.hypotheses, context.session)
                theorem = Search(tuple(lemmas)).start(own, hint.conclusion, Hints())
                lemmas = [*lemmas, Lemma(hint, partial(_as_proved, theorem))]
        return Search(tuple(lemmas)).start(context, goal.conclusion, hints)
    except Rejected as rejection:
        return Unproved(rejection.reason, _found(context, rejection.candidates) if aims else ())
    except (Exhausted, RecursionError):
        return TOO_LONG
    finally:
        context.session.release()


def _found(context: Context, candidates: Iterable[Candidate]) -> tuple[SymbolValues, ...]:
    points: dict[object, SymbolValues] = {}
    context.session.budget = MAX_OPERATIONS
    for candidate in candidates:
        with suppress(Rejected, Exhausted, RecursionError):
            points.setdefault(tuple((point := candidate()).items()), point)
    return tuple(filter(None, points.values()))


def _as_given(name: str, goal: Goal, context: Context, values: Mapping[str, Term]) -> Theorem:
    return logic.lemma(context, name, goal, values)


def _as_proved(theorem: Theorem, context: Context, values: Mapping[str, Term]) -> Theorem:
    return logic.specialise(context, theorem, values)


def _analyse(context: Context, node: Term) -> Theorem | None:
    from gpverify.tactics.calculus.dispatch import analyse  # loaded only for calculus

    return analyse(context, node)
