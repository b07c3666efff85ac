"""A few points that satisfy some premises. What fails at one of them need not go to the solver."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import prod
from zlib import crc32

from flint import arb, ctx

from gpverify.kernel.binders import height
from gpverify.kernel.functions.sign_sets import SIGNS
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.syntax import terms as t
from gpverify.syntax.infinities import direction

# Sums and products of these are exact in balls. Each pool suits one kind of domain.
_POOLS = (
    (2, 3, 1, 4),
    (0.5, 0.25, 0.75, 0.125),
    (-1.5, 2.5, -0.5, 0.75, -2, 1.25),
    (0, 1),
    (1, 2, 0.375, -1, 3, 0),
)
_MOST_POINTS, _MOST_TRIES, _MOST_TERMS, _DEEPEST = 6, 20, 8, 2
_PERIOD = 3  # of a family, so that a few indices stand for all
_BITS = 64
Bound = Mapping[str, arb]


class _Unknown(Exception):
    """The value is undefined, or beyond this evaluator."""


class Examples:
    """The points are built when they are first needed."""

    def __init__(self, premises: Sequence[t.Condition]) -> None:
        self._points: list[_Point] = []
        self._tries = 0
        self._defined, self._rest = _definitions(premises)
        self._bounds: dict[str, list[t.Condition]] = {}
        for premise in self._rest:
            if len(own := premise.free | premise.family_names) == 1:
                self._bounds.setdefault(min(own), []).append(premise)

    def refute(self, condition: t.Condition) -> bool:
        """Whether the condition is certainly false at one of the points."""
        unknown = 0
        with ctx.workprec(_BITS):
            for point in self._all():
                try:
                    if not point.holds(condition, {}):
                        return True
                except _Unknown:
                    if (unknown := unknown + 1) > 1:
                        break
        return False

    def _all(self) -> Iterator["_Point"]:
        yield from self._points
        while len(self._points) < _MOST_POINTS and self._tries < _MOST_TRIES:
            point = _Point(self._tries, self._defined, self._bounds)
            is_example = self._is_example(point)
            self._tries += 1  # only now, so that a try that was cut short is made again
            if is_example:
                self._points.append(point)
                yield point

    def _is_example(self, point: "_Point") -> bool:
        """A premise that is not met moves to the front, since the next point may fail it too."""
        for position, premise in enumerate(self._rest):
            if not point.meets(premise):
                self._rest.insert(0, self._rest.pop(position))
                return False
        return all(point.meets(t.Defined(t.Symbol(name))) for name in self._defined)


@lru_cache(maxsize=256)
def examples(premises: tuple[t.Condition, ...]) -> Examples:
    return Examples(premises)


def _definitions(premises: Sequence[t.Condition]) -> tuple[dict[str, t.Term], list[t.Condition]]:
    """The values that the premises give to symbols, and the other premises."""
    defined: dict[str, t.Term] = {}
    rest: list[t.Condition] = []
    for premise in premises:
        match premise:
            case t.Compare(t.Symbol(name), "=", value) if name not in defined and not any(
                name in term.free for term in (value, *defined.values())
            ):
                defined[name] = value
            case _:
                rest.append(premise)
    return defined, rest


@lru_cache(maxsize=1 << 10)
def _allowed(conditions: tuple[t.Condition, ...], pool: tuple[float, ...]) -> list[float]:
    """The values of the pool that meet these conditions on one symbol or family."""
    return [x for x in pool if all(map(_Point(0, {}, {}, x).meets, conditions))]


class _Point:
    """Each symbol, member and call gets its value from its name, unless all have the `only` one."""

    def __init__(
        self,
        number: int,
        defined: Mapping[str, t.Term],
        bounds: Mapping[str, Sequence[t.Condition]],
        only: float | None = None,
    ) -> None:
        self._seed, self._defined, self._bounds, self._only = number, defined, bounds, only
        self._found: dict[t.Term, arb] = {}
        self._pools: dict[str, list[float]] = {}

    def _chosen(self, name: str, place: object = "") -> arb:
        if self._only is not None:
            return arb(self._only)
        if name not in self._pools:
            conditions, first = tuple(self._bounds.get(name, ())), self._seed % len(_POOLS)
            pools = (_allowed(conditions, pool) for pool in _POOLS[first:] + _POOLS[:first])
            self._pools[name] = next(filter(None, pools), [])
        if not (pool := self._pools[name]):
            raise _Unknown
        seed = crc32(f"{self._seed} {place} {name}".encode(errors="replace"))
        return arb(pool[seed % 1009 % len(pool)])

    def value(self, term: t.Term, bound: Bound) -> arb:
        if bound and not term.free.isdisjoint(bound):
            return self._computed(term, bound)
        if (found := self._found.get(term)) is None:
            found = self._found[term] = self._computed(term, {})
        return found

    def _computed(self, term: t.Term, bound: Bound) -> arb:
        match term:
            case t.Apply(op, args) if enclose := FUNCTIONS[op].ball:
                found: arb = enclose(*[self.value(arg, bound) for arg in args])
                if abs(found) < 1e12:
                    return found
            case t.Number(value):
                return arb(value.numerator) / value.denominator
            case t.Symbol(name) if name in bound:
                return bound[name]
            case t.Symbol(name) if name in self._defined:
                return self.value(self._defined[name], {})
            case t.Symbol(name):
                return self._chosen(name)
            case t.Indexed(name, indices):
                return self._chosen(name, [self._whole(i, bound) % _PERIOD for i in indices])
            case t.Opaque(name, args) if all(self.value(x, bound).is_exact() for x in args):
                return self._chosen(name, [float(self.value(x, bound)) for x in args])
            case t.Indicator(condition):
                return arb(int(self.holds(condition, bound)))
            case t.Piecewise(values, guards):
                for case, guard in zip(values, guards, strict=True):
                    if self.holds(guard, bound):
                        return self.value(case, bound)
            case t.Iterated(_, body, where) if height(term) + len(bound) <= _DEEPEST:
                scopes = self._scopes(term, bound)
                parts = [self.value(body, at) for at in scopes if self.holds(where, at)]
                return sum(parts, arb(0)) if isinstance(term, t.Sum) else prod(parts, start=arb(1))
        raise _Unknown

    def _whole(self, term: t.Term, bound: Bound) -> int:
        if not (value := self.value(term, bound)).is_integer():
            raise _Unknown
        return int(float(value))

    def _scopes(self, node: t.Iterated | t.ForAll, bound: Bound) -> list[Bound]:
        """An endless condition is tried at one period of its indices, and an endless sum not."""
        ends = [
            None if direction(end) else self._whole(end, bound) for end in (node.lower, node.upper)
        ]
        low, high = ends
        if None in ends and not (isinstance(node, t.ForAll) and _is_periodic(node)):
            raise _Unknown
        low = low if low is not None else 1 if high is None else high - _PERIOD + 1
        high = high if high is not None else low + _PERIOD - 1
        if high - low >= _MOST_TERMS:
            raise _Unknown
        return [{**bound, node.var.name: arb(index)} for index in range(low, high + 1)]

    def meets(self, condition: t.Condition) -> bool:
        """Whether it is certainly true here."""
        try:
            return self.holds(condition, {})
        except _Unknown:
            return False

    def holds(self, condition: t.Condition, bound: Bound) -> bool:
        match condition:
            case t.Compare(lhs, op, rhs):
                gap = self.value(lhs, bound) - self.value(rhs, bound)
                if gap.is_zero() or not gap.contains(0):
                    return (gap > 0) - (gap < 0) in SIGNS[op]
            case t.IsInteger(term):
                value = self.value(term, bound)
                if value.is_integer() or not value.contains_integer():
                    return value.is_integer()
            case t.Defined(t.Integral() | t.Limit() | t.Derivative() | t.Iterated()):
                return True  # the solver knows no better
            case t.Defined(term):
                return self.value(term, bound).is_finite()
            case t.And(parts) | t.Or(parts):
                join = all if isinstance(condition, t.And) else any
                return join([self.holds(part, bound) for part in parts])
            case t.Not(part):
                return not self.holds(part, bound)
            case t.ForAll():
                return all(self.holds(condition.body, at) for at in self._scopes(condition, bound))
        raise _Unknown


@lru_cache(maxsize=1 << 10)
def _is_periodic(node: t.ForAll) -> bool:
    """Whether its variable stands only as a whole index."""
    parts = list(node.body.walk())
    indices = sum(part.indices.count(node.var) for part in parts if isinstance(part, t.Indexed))
    return parts.count(node.var) == indices
