"""The set over which an optimum is taken, and the words that may narrow it."""

import re

from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import split
from gpverify.reading.latex.readings import parse_conditions
from gpverify.reading.latex.scope import Scope
from gpverify.reading.latex.shorthand.optima import Optimum
from gpverify.reading.page.outline import Block, last_sentences
from gpverify.syntax.terms import Condition, Defined, IsInteger, Symbol

_INDICES = frozenset("ijkln")
_CONSTRAINED = re.compile(r"subject\W+to|\bs\.\W*t\b|(?<!un)constrain|feasible|restrict|\blocal")
_NARROWED = re.compile(
    r"\b(?:over|among|range|between|interval|positive|(?:non-?)?negative|integer|whole|domain"
    r"|at (?:least|most)|such that|exceed|allowed|admissible|bound|grid|discrete|only)"
)


def constraints(optimum: Optimum, scope: Scope) -> tuple[Condition, ...] | None:
    """What is written below the operator, or None if that cannot be read."""
    if optimum.constraint is None:
        return ()
    written = optimum.constraint.part(split(optimum.constraint.tokens, ":")[-1])
    try:
        found = [c for c in parse_conditions(written, scope) if not isinstance(c, Defined)]
    except Refusal:
        return None
    is_listed = written.key.count("≤") == 2 and optimum.names[0] in _INDICES
    return (*found, IsInteger(Symbol(optimum.names[0]))) if is_listed else tuple(found)


def is_constrained(block: Block) -> bool:
    """Whether a constraint may stand elsewhere than below the operator."""
    return bool(_CONSTRAINED.search(f"{_words(block)} {block.formula.tex}"))


def may_count(name: str) -> bool:
    return name.lower() in _INDICES


def may_be_narrowed(block: Block) -> bool:
    return bool(_NARROWED.search(_words(block)))


def _words(block: Block) -> str:
    return f"{last_sentences(block.before, 3)} {block.after.partition('. ')[0]}"
