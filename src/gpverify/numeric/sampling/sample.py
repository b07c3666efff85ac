"""Building a point of a domain, one unknown at a time."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from gpverify.numeric.decide import SCOUT_DIGITS, Exact, Point, decide
from gpverify.numeric.evaluation.compiler import size
from gpverify.numeric.sampling.domain import Domain, FamilyRule
from gpverify.numeric.sampling.draws import Draw, Style, fixed_draw, pick
from gpverify.numeric.sampling.narrowing import approximate, entangled, narrow
from gpverify.numeric.sampling.regions import INTEGERS, RationalInterval, Region
from gpverify.numeric.sampling.unknowns import (
    Unknown,
    UnsolvableError,
    indices_of,
    integer_value,
    member,
    partially_evaluate,
    unknowns_in,
)
from gpverify.syntax.nodes import remembered
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Condition, ForAll, Indexed, Symbol, as_term

Chooser = Callable[[Unknown, Region], Exact | None]
ValueRequest = Style | Exact
MAX_MEMBERS = 5000
_HYPOTHESIS_BUDGET = 500_000
_EQUATION_DIGITS = 60
_MODERATE = 10
_NARROWING_COST, _DECIDING_COST = 10, 100  # of a node, and of a call


class Sample:
    """A point. A family member gets its value when it is first read."""

    def __init__(self, domain: Domain, choose: Chooser, first: Collection[Unknown] = ()) -> None:
        self.domain = domain
        self.values: dict[Unknown, Exact] = {}
        self.refused = False  # whether some unknown was left without a value
        self.doubtful = False  # whether a hypothesis could not be decided
        self.inexact = False  # whether a hypothesis was only seen to agree
        self._work = 0  # of building it, in the evaluator's operations
        self._choose = choose
        self._known_bounds: dict[Unknown, Region] = {}
        self._first = [unknown for unknown in first if isinstance(unknown, Symbol)]
        self._exceptions = domain.exceptions if len(self._first) == len(first) else []
        self._constraints = list(domain.constraints)
        self._entangled: dict[Condition, list[Unknown]] = {}
        self._unwritten: set[Condition] = set()  # those that cannot be written out as yet

    def read(self, unknown: Unknown) -> Exact:
        if unknown not in self.values:
            region = self._region(unknown)
            self.doubtful |= len(self.values) > MAX_MEMBERS
            possible = region.intervals and not (self.refused or self.doubtful)
            value = self._choose(unknown, region) if possible else None
            self.refused |= value is None
            if region.integer:  # it may be a bound or an index
                self._unwritten.clear()
            self.values[unknown] = Fraction(0) if value is None else value
        return self.values[unknown]

    def _region(self, unknown: Unknown) -> Region:
        domain, values = self.domain, self.values
        if isinstance(unknown, Symbol):
            conditions = [c for c in domain.constraints if unknown.name in c.free]
        else:
            conditions = [c for c in self._constraints if self._narrows(c, unknown)]
            for rule in domain.rules:
                if rule.region is None and unknown.name in rule.families:
                    conditions += rule.instances([indices_of(unknown)], values)
        region = domain.region(unknown, values)
        for condition in conditions:
            repeats = len(values) if families(condition) else 1
            self._work += _NARROWING_COST * (size(condition) * repeats + _NARROWING_COST)
            region &= narrow(condition, unknown, values, self._bounds)
        return region

    def _narrows(self, condition: Condition, member: Indexed) -> bool:
        """Writing out a sum of squares for each member that is read would take quadratic time."""
        if member.name not in families(condition) or condition in self._unwritten:
            return False
        if condition not in self._entangled:
            self._work += _NARROWING_COST * size(condition)
            try:
                self._entangled[condition] = entangled(condition, self.values)
            except UnsolvableError:
                self._unwritten.add(condition)
                return False
        return all(other in self.values or other == member for other in self._entangled[condition])

    def _bounds(self, unknown: Unknown) -> Region:
        if unknown not in self._known_bounds:
            self._known_bounds[unknown] = self.domain.region(unknown, self.values)
        return self._known_bounds[unknown]

    def _read_definition(self, symbol: Symbol, outer: tuple[Unknown, ...] = ()) -> None:
        """Give values to what a symbol is defined by, last to those that are defined in turn."""
        definitions, outer = self.domain.definitions, (*outer, symbol)
        with suppress(UnsolvableError):
            formula = partially_evaluate(definitions[symbol], self.values)
            for unknown in sorted(unknowns_in(formula), key=definitions.__contains__):
                if unknown not in outer:
                    if isinstance(unknown, Symbol) and unknown in definitions:
                        self._read_definition(unknown, outer)
                    self.read(unknown)

    @remembered
    def point(self) -> Point:
        symbols = {symbol.name: self.values[symbol] for symbol in self.domain.symbols}
        return Point(symbols, lambda family, indices: self.read(member(family, indices)))

    def _meets(self, condition: Condition) -> bool:
        truth = decide(condition, self.point, SCOUT_DIGITS, _HYPOTHESIS_BUDGET)
        self._work += _DECIDING_COST + truth.cost
        if truth.holds and not truth.certain:
            # An equation between inexact values is believed only far beyond chance agreement.
            self.inexact = True
            truth = decide(condition, self.point, _EQUATION_DIGITS, _HYPOTHESIS_BUDGET)
        self.doubtful |= truth.holds is None
        return truth.holds is True and not self.refused

    def settle(self) -> bool:
        """Give each symbol a value. True if the hypotheses are sure to hold so far."""
        if self.domain.is_barren:
            self.doubtful = True
            return False
        is_found = self._settle()
        self.domain.count(is_found, self._work)
        return is_found

    def _settle(self) -> bool:
        for symbol in self._first + self.domain.symbols:
            if symbol in self.domain.definitions and symbol not in self._first:
                self._read_definition(symbol)
            self.read(symbol)
            if self.refused:
                return False
        for rule in self._exceptions:
            self._plant_exception(rule)
        finite = [rule.whole for rule in self.domain.rules if rule.region is None]
        return all(self._meets(c) for c in self.domain.constraints + finite if c is not None)

    def _plant_exception(self, rule: ForAll) -> None:
        """Choose the index at which the rule is to fail, which chance would seldom provide."""
        with suppress(UnsolvableError):
            first, last = (integer_value(end, self.values) for end in (rule.lower, rule.upper))
            indices = INTEGERS & Region(
                (RationalInterval(Fraction(first), Fraction(last), True, True),)
            )
            if indices.intervals and (index := self._choose(rule.var, indices)) is not None:
                self._constraints.append(~substitute(rule.body, {rule.var.name: as_term(index)}))

    def confirm(self) -> bool:
        """Whether the point is in the domain, now that its members have been read.

        A rule over an infinite range is checked at those members, and at least at one.
        """
        for rule in self.domain.rules:
            if rule.region is None and rule.whole is None:
                read = [m for m in self.members if m.name in rule.families]
                instances = rule.instances(map(indices_of, read), self.values)
                if not (all(map(self._meets, instances)) if instances else self._could_meet(rule)):
                    return False
        firsts = [member(name, (1,) * rank) for name, rank in self.domain.families.items()]
        return not self.refused and all(self._bounds(first).intervals for first in firsts)

    def _could_meet(self, rule: FamilyRule) -> bool:
        near = [(index,) * len(rule.binders) for index in range(1, 8)]
        first = rule.instances(near, self.values)[:1] if rule.families else []
        for index in range(3 * len(first)):
            probe = PointRequest().sample(self.domain, fixed_draw(index))
            probe.values.update(self.values)
            if probe._meets(first[0]):
                return True
        self.doubtful = True
        return False

    @property
    def can_refute(self) -> bool:
        """At an extreme point, such as x = 1000 in tanh x = 1, a false equation agrees too."""
        return not self.inexact or self.is_within(_MODERATE)

    def is_within(self, factor: int) -> bool:
        """Whether each value is 0, or within this factor of ±1."""
        values = map(approximate, self.values.values())
        return all(not x or Fraction(1, factor) <= abs(x) <= factor for x in values)

    @property
    def members(self) -> list[Indexed]:
        return [unknown for unknown in self.values if isinstance(unknown, Indexed)]


@dataclass(frozen=True)
class PointRequest:
    """Wishes for a point. One that the domain does not allow gives way to `style`.

    The members of a family take the wishes of its pattern in turn. `reach` is how far out an
    extreme value goes, if not as far as usual.
    """

    wanted_values: Mapping[Unknown, ValueRequest] = field(default_factory=dict)
    patterns: Mapping[str, tuple[ValueRequest, ...]] = field(default_factory=dict)
    style: Style = "generic"
    reach: int | None = None

    def sample(self, domain: Domain, draw: Draw) -> Sample:
        def choose(unknown: Unknown, region: Region) -> Exact:
            wanted = self._wish(unknown)
            if not isinstance(wanted, str):
                if (at := approximate(wanted)) is not None and at in region:
                    return wanted
                wanted = self.style
            return pick(region, wanted, draw, self._reach(domain, unknown, region, wanted))

        exact = [
            unknown for unknown, wanted in self.wanted_values.items() if not isinstance(wanted, str)
        ]
        return Sample(domain, choose, exact)

    def _wish(self, unknown: Unknown) -> ValueRequest:
        if unknown in self.wanted_values or isinstance(unknown, Symbol):
            return self.wanted_values.get(unknown, self.style)
        pattern = self.patterns.get(unknown.name, (self.style,))
        return pattern[(sum(indices_of(unknown)) - 1) % len(pattern)]

    def _reach(self, domain: Domain, unknown: Unknown, region: Region, style: Style) -> int:
        if most := domain.longest(unknown):
            return self.reach or (most // 3 if style == "wild" else most)
        if style == "wild":
            modest = isinstance(unknown, Indexed) or (domain.costly and not region.integer)
            return self.reach or (100 if modest else 1000)
        return self.reach or (1000 if domain.costly and not region.integer else 100_000)


def moved(base: Sample, unknown: Unknown, value: Exact) -> PointRequest:
    """The same point but for one value, as far as the hypotheses allow."""
    wanted_values: dict[Unknown, ValueRequest] = {unknown: value}
    wanted_values.update((other, kept) for other, kept in base.values.items() if other != unknown)
    return PointRequest(wanted_values)


def build_point(
    domain: Domain, request: PointRequest, index: int, attempts: int = 3
) -> Sample | None:
    """The point of a request, with its free values drawn again if the hypotheses refuse them."""
    for attempt in range(attempts):
        sample = request.sample(domain, fixed_draw(index + 1000 * attempt))
        if sample.settle():
            return sample
    return None


class Enumeration:
    """The points of a countable domain in order, with at most `width` values of an interval.

    Use each point before taking the next, since members are chosen as they are read. Once they
    are all used, `complete` says whether they were the whole domain.
    """

    def __init__(self, domain: Domain, width: int) -> None:
        self.complete = False
        self._domain, self._width = domain, width
        self.whole_so_far = True
        self.uncountable = False
        self._path: list[tuple[Exact, Iterator[Exact]]] = []
        self._depth = 0

    def __iter__(self) -> Iterator[Sample]:
        while True:
            self._depth = 0
            yield Sample(self._domain, self._choose)
            while self._path and (value := next(self._path[-1][1], None)) is None:
                self._path.pop()
            if not self._path:
                self.complete = self.whole_so_far
                return
            assert value is not None
            self._path[-1] = value, self._path[-1][1]

    def _choose(self, _: Unknown, region: Region) -> Exact | None:
        if self._depth == len(self._path):
            count = region.size
            width = count if count is not None and count <= 4 * self._width else self._width
            self.whole_so_far &= width == count
            if not region.countable:
                self.uncountable = True
                return None
            options = region.members(width)
            self._path.append((next(options), options))
        self._depth += 1
        return self._path[self._depth - 1][0]
