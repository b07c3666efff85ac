"""How large the lengths and dimensions of a step must get before small cases stand for all."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from math import ceil

from gpverify.claims.arrays import dimensions
from gpverify.claims.chance import involves_chance
from gpverify.claims.statements import Goal
from gpverify.numeric.decide import Point, decide
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, distinct_parts, has_arrays
from gpverify.syntax.chance.densities import Members
from gpverify.syntax.queries import conjuncts, signed_summands

_STEPPED = ("min", "max", "floor", "ceil", "binomial")
_TRIED = 4  # values after each number that is written, among which the allowed ones are sought


@lru_cache(maxsize=256)
def counters(conclusion: t.Condition) -> frozenset[str]:
    """The free symbols in the dimensions and in the ends of the ranges."""
    runs = [x for x in distinct_parts(conclusion) if isinstance(x, Members | t.Iterated)]
    sizes = [*dimensions(conclusion), *[end for x in runs for end in (x.lower, x.upper)]]
    return frozenset[str]().union(*[size.free for size in sizes]) & conclusion.free


def targets(goal: Goal, names: Collection[str], count: int = 3) -> dict[str, int]:
    """The value that each counter must reach, as far as the hypotheses on it alone allow.

    It is at least the `count`-th, and is past each number that a counter is set against.
    """
    largest, found = max(_marks(goal.conclusion, frozenset(names)), default=0), {}
    for name in sorted(names):
        own = [c for c in conjuncts(*goal.hypotheses) if c.free == {name} and _is_plain(c)]
        starts = {1, largest, *_numbers(*own)}
        values = sorted({start + k for start in starts for k in range(-1, _TRIED) if start + k > 0})
        allowed = [
            value
            for value in values
            if all(decide(c, Point({name: Fraction(value)})).holds is not False for c in own)
        ]
        if allowed:
            far = (value for value in islice(allowed, count - 1, None) if value > largest)
            found[name] = next(far, allowed[-1])
    return found


def shortfall(missing: Mapping[str, int]) -> str:
    """Why a step is not tested, if these targets were not reached."""
    listed = ", ".join(f"{name} = {value}" for name, value in missing.items())
    return listed and f"it holds in small cases, but could not be tried with {listed}"


def _is_plain(condition: t.Condition) -> bool:
    return not (involves_chance(condition) or has_arrays(condition) or condition.family_names)


def _marks(conclusion: t.Condition, names: frozenset[str]) -> Iterator[int]:
    """The numbers in indices and sizes, and those that meet a counter in a sum or comparison."""
    for node in distinct_parts(conclusion):
        match node:
            case t.RandomSymbol() | t.Indexed() | t.ArraySymbol() | Members():
                yield from _numbers(*node.children)
            case t.Iterated():
                yield from _numbers(node.lower, node.upper)
            case ArrayOp("entry", (_, *places)):
                yield from _numbers(*places)
            case _ if names.isdisjoint(node.free):
                pass
            case t.Compare(op=op) if op != "=" or node is not conclusion:
                yield from _numbers(node)
            case t.Apply(op) if op in _STEPPED:
                yield from _numbers(node)
            case t.Apply("add"):
                parts = [part for part, _ in signed_summands(node)]
                if any(part.free and part.free <= names and not part.sort.random for part in parts):
                    yield from _numbers(*[part for part in parts if isinstance(part, t.Number)])


def _numbers(*nodes: t.Node) -> list[int]:
    return [ceil(abs(x.value)) for x in distinct_parts(*nodes) if isinstance(x, t.Number)]
