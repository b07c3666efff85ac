"""The two ways in which a rule fails to give a theorem."""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

SymbolValues: TypeAlias = dict[str, Fraction]
# A point that is sought only on demand. It is empty if none is found.
Candidate: TypeAlias = Callable[[], SymbolValues]


class Rejected(Exception):
    """A rule does not apply. `candidates` are points at which a side condition may fail."""

    def __init__(self, reason: str, candidates: tuple[Candidate, ...] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.candidates = candidates


class Exhausted(Exception):
    """The proof has used up its operations."""
