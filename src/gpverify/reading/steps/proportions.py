"""The variables in which a `∝` is meant."""

import re

from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.scope import definable
from gpverify.syntax.queries import signed_factors
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import Symbol, Term

Choices = tuple[tuple[Symbol, ...], ...]

# The letters that texts keep for the unknown, the commonest first.
_CUSTOMARY = ("θ", "λ", "μ", "p", "π", "φ", "ϕ", "τ", "σ", "x", "z")


def variables(head: Span, left: Term | None, right: Term | None) -> tuple[Choices, bool]:
    """The reasonable choices, and whether they are more than a guess.

    One writes `∝` to drop the factors without the variable, so it is in the most of those left.
    `head` is the start of the chain, and names the candidates if it is a call such as `p(λ|y)`.
    """
    sides = [side.free for side in (left, right) if side is not None]
    shared = frozenset.intersection(*sides) if sides else frozenset[str]()
    named = _named(head, shared)
    singles = [name for group in named for name in group] if named else sorted(shared)
    candidates = list(dict.fromkeys([*named, *[(name,) for name in singles]]))
    kept = [factor.free for factor, _ in signed_factors(unfold(right))] if right is not None else []
    scores = [sum(not free.isdisjoint(candidate) for free in kept) for candidate in candidates]
    best = [c for c, score in zip(candidates, scores, strict=True) if score == max(scores)]
    is_sure = bool(named) or len(best) == 1
    customary: list[tuple[str, ...]] = [(name,) for name in _CUSTOMARY if (name,) in best]
    if not is_sure and customary:
        best, is_sure = customary[:1], len(customary) == 1
    elif not is_sure and best:
        best = [tuple(name for (name,) in best)]
    return tuple(tuple(map(Symbol, choice)) for choice in best), is_sure


def _named(head: Span, shared: frozenset[str]) -> list[tuple[str, ...]]:
    """The `shared` names in each group of arguments: (μ, σ) and (y) for `p(μ, σ|y)`."""
    call = re.search(r"\((.*)\)", head.key) if definable(head) else None
    groups = [group.split(",") for group in re.split("[|;]", call[1])] if call else []
    return [found for group in groups if (found := tuple(n for n in group if n in shared))]
