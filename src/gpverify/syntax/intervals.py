"""A range of real numbers or integers, and the conditions for lying in it."""

from dataclasses import dataclass

from gpverify.syntax.infinities import direction
from gpverify.syntax.terms import Condition, IsInteger, Term


@dataclass(frozen=True)
class Range:
    """From `lower` to `upper`, over the integers if `whole`. `closed` says which ends belong."""

    whole: bool
    lower: Term
    upper: Term
    closed: tuple[bool, bool] = (True, True)

    def conditions(self, x: Term) -> tuple[Condition, ...]:
        """What it takes for `x` to lie in the range. An infinite end asks nothing."""
        found: list[Condition] = [IsInteger(x)] if self.whole else []
        if direction(self.lower) >= 0:
            found.append(x >= self.lower if self.closed[0] else x > self.lower)
        if direction(self.upper) <= 0:
            found.append(x <= self.upper if self.closed[1] else x < self.upper)
        return tuple(found)
