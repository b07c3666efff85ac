"""Raising the precision: sides such as tanh 60 and 1 agree to 50 digits, and differ later."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import log

from gpverify.numeric.arithmetic.functions import COSTS, FUNCTIONS
from gpverify.numeric.arithmetic.reals import log_size
from gpverify.numeric.arithmetic.records import Trait
from gpverify.numeric.decide import SCOUT_DIGITS, Point, decide, evaluate
from gpverify.numeric.evaluation.compiler import infinity
from gpverify.numeric.sampling.domain import is_costly
from gpverify.numeric.sampling.unknowns import UnsolvableError, partially_evaluate
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Apply, Condition, Integral, Iterated, Limit, Number, Sum, Term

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
        if level >= _most_digits(conclusion):
            level = digits + _slightest(conclusion, point)[0]
        worthwhile = finest < level < _most_digits(conclusion) and cost < _DOUBLING_COST
        if worthwhile and decide(conclusion, point, level).holds is False:
            return level
    return None


def unseen_part(conclusion: Condition, point: Point, digits: int) -> Term | None:
    """A part that is too slight, beside the rest, for any affordable precision to show it."""
    decades, part = _slightest(conclusion, point)
    return part if digits + decades >= _most_digits(conclusion) else None


def _slightest(conclusion: Condition, point: Point) -> tuple[int, Term | None]:
    """The part with the least effect, and the decades by which that is below its own value."""

    def size(term: Term) -> float | None:
        value = evaluate(term, point, SCOUT_DIGITS, _FINEST_COST if is_costly(term) else _PART_COST)
        return log_size(value.ball) / log(10) if value.sign and value.ball is not None else None

    found: tuple[int, Term | None] = 0, None
    parts = (part for part in dict.fromkeys(conclusion.walk()) if isinstance(part, Term))
    for part in islice(filter(_scales, parts), _MOST_PARTS):
        sizes = [x for x in map(size, _scales(part)) if x is not None]
        if sizes and (top := max(sizes) if _is_sum(part) else 0) - min(sizes) > found[0]:
            found = int(min(top - min(sizes), _ELEMENTARY_DIGITS)), part
    return found


def _is_sum(term: Term) -> bool:
    return isinstance(term, Integral | Sum) or (isinstance(term, Apply) and term.op == "add")


def _scales(part: Term) -> list[Term]:
    """Terms that may be lost in a part: beside the largest in a sum, and else beside 1."""
    match part:
        case Apply("add", args):
            return list(args)
        case Apply("pow", (_, exponent)):
            return [exponent]
        case Apply(op, args):
            gap, is_smooth = FUNCTIONS[op].gap, Trait.ENTIRE in FUNCTIONS[op].traits
            return [*args * is_smooth, *([gap(*args)] if gap else [])]
        case Integral() | Sum() if ends := _at_ends(part):
            return [part, *ends]
    return []


def _at_ends(part: Integral | Iterated) -> list[Term]:
    ends = [end for end in (part.lower, part.upper) if not infinity(end)]
    return [substitute(part.body, {part.var.name: end}) for end in ends]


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
            yield from _at_ends(part)


def _longest_constant(conclusion: Condition) -> int:
    """The most digits in a constant such as `0.0001` or `10^-80`, when it is written out."""
    bits = 0
    for part in conclusion.walk():
        if isinstance(part, Number | Apply) and not part.free:
            with suppress(UnsolvableError):
                if isinstance(number := partially_evaluate(part, {}), Number):
                    bits = max(bits, *map(int.bit_length, number.value.as_integer_ratio()))
    return min(bits * 3 // 10, 1000)
