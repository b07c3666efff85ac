"""Sides that agree to the working digits may still differ further out."""

from contextlib import suppress

from gpverify.numeric.domains import is_costly
from gpverify.numeric.evaluation import Point, decide
from gpverify.numeric.solving import UnsolvableError, ground
from gpverify.syntax.terms import Apply, Condition, Iterated, Limit, Number

_FINEST_DIGITS = 400
# The most operations that the evaluation before may have taken, for each rise in precision.
_DOUBLING_COST, _FINEST_COST = 300_000, 60_000


def parting_digits(
    conclusion: Condition, point: Point, digits: int, first: int | None = None
) -> int | None:
    """The digits at which the conclusion is seen to be false, if an affordable number shows it.

    It tries `first`, then `digits`, twice as many (more if a constant is long), and the finest.
    """
    finer = 2 * digits + _longest_constant(conclusion)
    ladder = [(first or digits, None), (digits, None), (finer, _DOUBLING_COST)]
    is_slow = conclusion.free or any(isinstance(p, Iterated | Limit) for p in conclusion.walk())
    if finer < _FINEST_DIGITS and not (is_slow and is_costly(conclusion)):
        ladder.append((_FINEST_DIGITS, _FINEST_COST))
    cost = 0
    for level, affordable in dict.fromkeys(ladder):
        if affordable is not None and cost > affordable:
            break
        truth = decide(conclusion, point, level)
        if truth.holds is False:
            return level
        if truth.certain and truth.certified:
            break
        cost = truth.cost
    return None


def _longest_constant(conclusion: Condition) -> int:
    """The most digits in a constant such as `0.0001` or `10^-80`, when it is written out."""
    bits = 0
    for part in conclusion.walk():
        if isinstance(part, Number | Apply) and not part.free:
            with suppress(UnsolvableError):
                if isinstance(number := ground(part, {}), Number):
                    bits = max(bits, *map(int.bit_length, number.value.as_integer_ratio()))
    return min(bits * 3 // 10, 1000)
