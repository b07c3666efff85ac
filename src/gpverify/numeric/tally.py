"""The count of a search: points that agreed, points left undecided, and kinds of data."""

from collections import Counter
from fractions import Fraction

from gpverify.numeric.arithmetic.reals import AT_BOUNDARY, NOT_SMOOTH, TOO_CLOSE
from gpverify.numeric.decide import SCOUT_DIGITS, Point, evaluate
from gpverify.numeric.evaluation.outcomes import Truth
from gpverify.numeric.sampling.point_text import write_values
from gpverify.numeric.sampling.sample import Sample
from gpverify.syntax.queries import families
from gpverify.syntax.terms import Condition, Indexed, Integral, Product

_KINDS = ("empty", "all zero", "mixed", "impossible")
_SUSPICIOUS = (AT_BOUNDARY, NOT_SMOOTH, TOO_CLOSE)
_ORDINARY = 4  # further out, a tail can be too small to see


class Tally:
    """`weak` counts the agreeing points at which both sides were merely 0.

    `suspicion` tells of an ordinary point that was undecided in the way that a failure would be.
    """

    def __init__(self, conclusion: Condition) -> None:
        self.points = self.weak = self.undecided = 0
        self.digits: int | None = None
        self.reason = self.suspicion = ""
        self._kinds = Counter[str]()
        parts = list(conclusion.walk())
        self._has_data = any(isinstance(part, Indexed) for part in parts)
        self._products = list(
            dict.fromkeys(p for p in parts if isinstance(p, Product) and families(p))
        )
        # A product under an integral is tried at one value of the variable.
        self._inside = {
            part.var.name: Fraction(1, 2) for part in parts if isinstance(part, Integral)
        }

    def agree(self, sample: Sample, truth: Truth) -> None:
        self.points += 1
        self.weak += truth.zero
        self.digits = min(truth.digits, self.digits or truth.digits)
        if self._has_data:
            self._kinds.update(self._kinds_of(sample))

    def pass_over(self, sample: Sample, reason: str) -> None:
        self.undecided += 1
        self.reason = self.reason or reason
        if reason in _SUSPICIOUS and not self.suspicion and sample.is_within(_ORDINARY):
            point = ", ".join(f"{name} = {x}" for name, x in write_values(sample.values).items())
            self.suspicion = f"it may fail at {point}, where {reason}"

    @property
    def samples(self) -> dict[str, int]:
        return {kind: self._kinds[kind] for kind in _KINDS} if self._has_data else {}

    def _kinds_of(self, sample: Sample) -> list[str]:
        values = {each: sample.values[each] for each in sample.members}
        zeros = {each.name for each, value in values.items() if value == 0}
        others = {each.name for each, value in values.items() if value != 0}
        if not zeros:
            return [] if values else ["empty"]
        kinds = ["mixed"] if zeros & others else [] if others else ["all zero"]
        point = Point({**self._inside, **sample.point.values}, sample.point.member)
        if any(evaluate(each, point, SCOUT_DIGITS, 50_000).sign == 0 for each in self._products):
            kinds.append("impossible")
        return kinds
