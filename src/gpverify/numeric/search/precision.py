"""Raising the precision: sides such as tanh 60 and 1 agree to 50 digits, and differ later."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import log

from gpverify.numeric.arithmetic.functions import COSTS, FUNCTIONS
from gpverify.numeric.arithmetic.reals import log_size
from gpverify.numeric.decide import SCOUT_DIGITS, Point, decide, evaluate
from gpverify.numeric.evaluation.compiler import infinity
from gpverify.numeric.sampling.domain import is_costly
from gpverify.numeric.sampling.unknowns import UnsolvableError, partially_evaluate
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Apply, Condition, Integral, Iterated, Limit, Number, Term

_FINEST_DIGITS = 400
# The most operations that the evaluation before may have taken, for each rise in precision.
_DOUBLING_COST, _FINEST_COST = 300_000, 60_000
_PART_COST, _MOST_PARTS = 2_000, 60
_ELEMENTARY_DIGITS, _COSTLY_DIGITS = 30_000, 600


def parting_digits(
    conclusion: Condition, point: Point, digits: int, first: int | None = None
) -> int | None:
    """The digits at which the conclusion is seen to be false, if an affordable number shows it.

    It tries `first`, then `digits`, twice as many (more if a constant is long), the finest, and as
    many as it takes to see the smallest part of the formula beside the largest.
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
    else:
        finest, level = level, digits + _spread(conclusion, point)
        worthwhile = finest < level < _most_digits(conclusion) and cost < _DOUBLING_COST
        if worthwhile and decide(conclusion, point, level).holds is False:
            return level
    return None


def _most_digits(conclusion: Condition) -> int:
    """Those that the slowest function in it can give quickly."""
    if is_costly(conclusion):
        return _COSTLY_DIGITS
    slowest = max(COSTS.get(p.op, 1) if isinstance(p, Apply) else 1 for p in conclusion.walk())
    return _ELEMENTARY_DIGITS // slowest


def _spread(conclusion: Condition, point: Point) -> int:
    """The decades that the parts of the formula span."""
    decades = [0.0]
    for term in islice(dict.fromkeys(_extremes(conclusion)), _MOST_PARTS):
        value = evaluate(term, point, SCOUT_DIGITS, _PART_COST)
        if value.sign and value.ball is not None:
            decades.append(log_size(value.ball) / log(10))
    return int(min(max(decades) - min(decades), _ELEMENTARY_DIGITS))


def _extremes(conclusion: Condition) -> Iterator[Term]:
    """Its parts, how near its limit a function that levels off is, and the ends of a sum."""
    for part in conclusion.walk():
        if isinstance(part, Apply) and not is_costly(part):
            yield part
            if gap := FUNCTIONS[part.op].gap:
                yield gap(*part.args)
        elif isinstance(part, Integral | Iterated):
            ends = [end for end in (part.lower, part.upper) if not infinity(end)]
            yield from (substitute(part.body, {part.var.name: end}) for end in ends)


def _longest_constant(conclusion: Condition) -> int:
    """The most digits in a constant such as `0.0001` or `10^-80`, when it is written out."""
    bits = 0
    for part in conclusion.walk():
        if isinstance(part, Number | Apply) and not part.free:
            with suppress(UnsolvableError):
                if isinstance(number := partially_evaluate(part, {}), Number):
                    bits = max(bits, *map(int.bit_length, number.value.as_integer_ratio()))
    return min(bits * 3 // 10, 1000)
