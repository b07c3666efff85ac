"""A finite joint law, and the value of a formula on it, straight from the definitions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import starmap
from math import prod
from operator import add, mul
from typing import Any, TypeAlias, TypeVar

from flint import fmpq

from gpverify.claims.chance import involves_chance
from gpverify.numeric.arithmetic.reals import NIL, UNIT, to_fmpq, to_fraction
from gpverify.numeric.decide import Point, decide, evaluate
from gpverify.numeric.evaluation.compiler import COMPARISONS
from gpverify.numeric.sampling.unknowns import Key, label_of
from gpverify.syntax import terms as t

Exact: TypeAlias = fmpq | t.Term  # an irrational number is kept as a term with no symbols
Column: TypeAlias = Sequence[Exact]  # a value for each outcome, or one for all
Bound: TypeAlias = Mapping[str, fmpq]
Tag: TypeAlias = tuple[int, int] | t.Term  # a value in a form that is quick to hash
T = TypeVar("T")

LARGEST_COUNT = 2  # of a variable that ends a sum
_LONGEST_SUM, _HIGHEST_POWER = 12, 64
_JOINS = {"add": add, "mul": mul}
_ONLY_RATIONAL = frozenset([fmpq])


class Unusable(Exception):
    """The table says nothing about the step, as when what is conditioned on is impossible."""


class Irregular(Unusable):
    """A part of the formula that depends on the law is undefined on this table."""


class NoValue(Exception):
    """A constant part of the formula is undefined, whatever the law."""


@dataclass
class Table:
    """The outcomes' positive `weights`, each variable's column, and the values of constants.

    Once these are final, `known` may be set to a dictionary, in which values are then kept.
    """

    constant: Callable[[Key], fmpq]
    weights: list[fmpq] = field(default_factory=lambda: [UNIT])
    columns: dict[Key, list[fmpq]] = field(default_factory=dict)
    known: dict[tuple[object, ...], Column] | None = None

    def key(self, variable: t.Term, bound: Bound) -> Key:
        if not isinstance(variable, t.RandomSymbol | t.Indexed):
            raise Unusable(f"{variable} is not a variable")
        return variable.name, tuple(self.whole(index, bound) for index in variable.indices)

    def column(self, key: Key) -> list[fmpq]:
        if key not in self.columns:
            raise Unusable(f"{label_of(key)} is not in the table")
        return self.columns[key]

    def rational(self, term: t.Term, bound: Bound) -> fmpq:
        first, *others = self.values(term, bound)
        if not isinstance(first, fmpq) or any(other != first for other in others):
            raise Unusable(f"{term} is not a rational constant")
        return first

    def whole(self, term: t.Term, bound: Bound) -> int:
        if (value := self.rational(term, bound)).q != 1:
            raise Unusable(f"{term} is not an integer")
        return int(value.p)

    def steps(self, node: t.Iterated | t.ForAll, bound: Bound) -> list[Bound]:
        """The bound indices, with each value of the node's own."""
        is_random = isinstance(node, t.Sum) and isinstance(node.upper, t.RandomSymbol)
        lower = self.whole(node.lower, bound)
        upper = LARGEST_COUNT if is_random else self.whole(node.upper, bound)
        if upper - lower > _LONGEST_SUM:
            raise Unusable("a sum is too long")
        return [{**bound, node.var.name: fmpq(k)} for k in range(lower, upper + 1)]

    def values(self, term: t.Term, bound: Bound) -> Column:
        if self.known is None or not term.children:
            return self._values(term, bound)
        key = term, *[(name, tag(x)) for name, x in bound.items() if name in term.free]
        if (column := self.known.get(key)) is None:
            column = self.known[key] = self._values(term, bound)
        return column

    def _values(self, term: t.Term, bound: Bound) -> Column:
        match term:
            case t.Number(value):
                return [to_fmpq(value)]
            case t.Symbol(name):
                return [bound[name] if name in bound else self.constant((name, ()))]
            case t.Indexed():
                return [self.constant(self.key(term, bound))]
            case t.RandomSymbol():
                return self.column(self.key(term, bound))
            case t.Apply(_, args):
                return _applied_to_columns(term, [self.values(arg, bound) for arg in args])
            case t.Indicator(condition):
                return [UNIT if holds else NIL for holds in self.truths(condition, bound)]
            case t.Iterated(var, body, where, _, upper):
                if isinstance(upper, t.RandomSymbol):
                    if not all(self.truths(upper <= LARGEST_COUNT, bound)):
                        raise Unusable("a sum is too long")
                    body = t.Indicator(var <= upper) * body
                steps = [s for s in self.steps(term, bound) if self._is_kept(where, s)]
                join, start = (add, NIL) if isinstance(term, t.Sum) else (mul, UNIT)
                rows = rows_of([[start], *[self.values(body, step) for step in steps]])
                return [joined(join, row) for row in rows]
            case t.Moment():
                return self._moment(term, bound)
        raise Unusable(f"{term} cannot be evaluated on a probability table")

    def _is_kept(self, where: t.Condition, bound: Bound) -> bool:
        if where.sort.random:
            raise Unusable("a sum has a random condition")
        return all(self.truths(where, bound))

    def truths(self, condition: t.Condition, bound: Bound, strict: bool = True) -> list[bool]:
        """Whether the condition holds, at each outcome or at all.

        A comparison of an undefined term is false, or if `strict` an error.
        """
        try:
            return self._truths(condition, bound, strict)
        except NoValue:
            if strict and not isinstance(condition, t.Defined):
                raise
            return [False]

    def _truths(self, condition: t.Condition, bound: Bound, strict: bool) -> list[bool]:
        match condition:
            case t.Compare(lhs, op, rhs):
                sides = [self.values(lhs, bound), self.values(rhs, bound)]
                if all(map(is_rational, sides)):
                    return list(starmap(COMPARISONS[op], rows_of(sides)))
                return each_distinct(lambda row: _compared(row[0], op, row[1]), sides)
            case t.IsInteger(term):
                return list(map(_is_whole, self.values(term, bound)))
            case t.Defined(term):
                return self.truths(term.eq(term), bound)
            case t.Not(part):
                return [not holds for holds in self.truths(part, bound, strict)]
            case t.And(parts) | t.Or(parts):
                join = all if isinstance(condition, t.And) else any
                rows = rows_of([[join([])], *[self.truths(part, bound, strict) for part in parts]])
                return [join(row) for row in rows]
            case t.ForAll(_, body):
                columns = [self.truths(body, step, strict) for step in self.steps(condition, bound)]
                return [all(row) for row in rows_of([[True], *columns])]
        raise Unusable(f"{condition} cannot be evaluated on a probability table")

    def satisfies(self, condition: t.Condition) -> bool:
        return all(self.truths(condition, {}))

    def refutes(self, condition: t.Condition) -> bool:
        """Whether the condition has a truth here, and is false."""
        try:
            return not self.satisfies(condition)
        except (Unusable, NoValue):
            return False

    def shown_sides(self, relation: t.Compare, outcome: int) -> list[str]:
        columns = [self.values(side, {}) for side in (relation.lhs, relation.rhs)]
        return [_text_of(column[outcome % len(column)]) for column in columns]

    def cells(self, columns: Iterable[Column]) -> list[list[int]]:
        """The outcomes, grouped by their values in these columns."""
        tagged: list[Sequence[Tag | None]] = [[None] * len(self.weights)]
        for column in columns:
            if not is_rational(column):
                raise Unusable("what is conditioned on is not rational")
            tagged.append(tags(column))
        groups: defaultdict[tuple[Tag, ...], list[int]] = defaultdict(list)
        for outcome, row in enumerate(rows_of(tagged)):
            groups[row].append(outcome)
        return list(groups.values())

    def masses(self, columns: Iterable[Column]) -> list[fmpq]:
        """At each outcome, the probability of its values in these columns."""
        found = list(self.weights)
        for cell in self.cells(columns):
            mass = reduce(add, map(self.weights.__getitem__, cell))
            for outcome in cell:
                found[outcome] = mass
        return found

    def _moment(self, node: t.Moment, bound: Bound) -> Column:
        size = len(self.weights)
        args = [stretched(self.values(arg, bound), size) for arg in node.args]
        inside = stretched(self.truths(node.event, bound), size)
        cells = self.cells([self.values(part, bound) for part in node.given])
        result: list[Exact] = [NIL] * size
        for cell in cells:
            if not (kept := [k for k in cell if inside[k]]):
                raise Unusable(f"what {node} is conditional on is impossible")
            columns = [[arg[k] for k in kept] for arg in args]
            value = _statistic(node, [self.weights[k] for k in kept], columns)
            for outcome in cell:
                result[outcome] = value
        return result if len(cells) > 1 else result[:1]

    def are_independent(self, left: list[Key], right: list[Key], given: list[Key]) -> bool:
        """Whether P(l, r, g) P(g) = P(l, g) P(r, g) at every outcome that occurs."""
        groups = left + right + given, given, left + given, right + given
        masses = [self.masses(self.columns[key] for key in keys) for keys in groups]
        return all(a * b == c * d for a, b, c, d in zip(*masses, strict=True))

    def marginal(self, key: Key) -> dict[Tag, fmpq]:
        column = self.columns[key]
        return dict(zip(tags(column), self.masses([column]), strict=True))


def tag(value: Exact) -> Tag:
    return (int(value.p), int(value.q)) if isinstance(value, fmpq) else value


def untagged(value: Tag) -> Exact:
    return fmpq(*value) if isinstance(value, tuple) else value


def tags(column: Column) -> list[Tag]:
    """A column repeats a few objects, so each is tagged once."""
    distinct = dict(zip(map(id, column), column, strict=True))
    by_identity = dict(zip(distinct, map(tag, distinct.values()), strict=True))
    return list(map(by_identity.__getitem__, map(id, column)))


def is_rational(values: Iterable[Exact]) -> bool:
    return _ONLY_RATIONAL.issuperset(map(type, values))


def each_distinct(function: Callable[[Sequence[Exact]], T], columns: Sequence[Column]) -> list[T]:
    """The function of each row, worked out once for rows that are the same."""
    labels = list(rows_of([*map(tags, columns)]))
    found = {
        x: function(row) for x, row in dict(zip(labels, rows_of(columns), strict=True)).items()
    }
    return list(map(found.__getitem__, labels))


def as_term(value: Exact) -> t.Term:
    return t.Number(to_fraction(value)) if isinstance(value, fmpq) else value


def _text_of(value: Exact) -> str:
    return evaluate(as_term(value), Point({}), 20).text()


def stretched(column: Sequence[Any], size: int) -> Sequence[Any]:
    return column if len(column) == size else [column[0]] * size


def rows_of(columns: Sequence[Sequence[Any]]) -> Iterable[tuple[Any, ...]]:
    size = max(map(len, columns))
    return zip(*[stretched(column, size) for column in columns], strict=True)


def joined(join: Callable[[Any, Any], Any], values: Sequence[Exact]) -> Exact:
    return reduce(join, values if is_rational(values) else map(as_term, values))


def _statistic(node: t.Moment, weights: list[fmpq], columns: Sequence[Column]) -> Exact:
    total = sum(weights, NIL)

    def mean(*factors: Column) -> Exact:
        if all(map(is_rational, factors)):
            return reduce(add, _combined(mul, [weights, *factors])) / total
        terms = [joined(mul, row) for row in zip(weights, *factors, strict=True)]
        return joined(mul, [joined(add, terms), 1 / total])

    def centred(column: Column) -> Column:
        shift = -mean(column)
        return [joined(add, [value, shift]) for value in column]

    if node.kind in ("E", "P"):
        return mean(columns[0])
    spreads = [centred(column) for column in columns]
    covariance = mean(spreads[0], spreads[-1])
    if node.kind == "SD":
        return applied(t.Apply("sqrt", (node,)), [covariance])
    if node.kind == "Corr":
        variances = joined(mul, [mean(spread, spread) for spread in spreads])
        root = applied(t.Apply("sqrt", (node,)), [variances])
        return applied(node / node, [covariance, root])
    return covariance


def _combined(join: Callable[[Any, Any], Any], columns: Sequence[Column]) -> list[fmpq]:
    """The sum or product of each row of rational columns."""
    size = max(map(len, columns))
    first, *others = (stretched(column, size) for column in columns)
    for column in others:
        first = list(map(join, first, column))
    return list(first)


def _applied_to_columns(term: t.Apply, columns: Sequence[Column]) -> Column:
    if not columns:
        return [applied(term, ())]
    if term.op in _JOINS and all(map(is_rational, columns)):
        return _combined(_JOINS[term.op], columns)
    if term.op in ("neg", "div") and all(map(is_rational, columns)):
        return [applied(term, row) for row in rows_of(columns)]
    return each_distinct(partial(applied, term), columns)


def applied(term: t.Term, args: Sequence[Exact]) -> Exact:
    """The operator of the term, applied to these values of its arguments."""
    assert isinstance(term, t.Apply)
    rational = [arg for arg in args if isinstance(arg, fmpq)]
    if len(rational) == len(args):
        match term.op, rational:
            case "neg", [x]:
                return -x
            case "add", _:
                return sum(rational, NIL)
            case "mul", _:
                return prod(rational, start=UNIT)
            case "div", [top, bottom] if bottom:
                return top / bottom
            case "pow", [base, power] if power.q == 1 and 0 <= power <= _HIGHEST_POWER:
                return base ** int(power.p)
    if term.op == "log" and rational and rational[0] > 0:
        return NIL if rational[0] == UNIT else t.Apply("log", (as_term(rational[0]),))
    if term.op in ("add", "mul", "neg"):
        return -args[0] if term.op == "neg" else t.Apply(term.op, tuple(map(as_term, args)))
    closed = t.Apply(term.op, tuple(map(as_term, args)))
    value = evaluate(closed, Point({}), 15)
    if value.kind == "number":
        return value.number if isinstance(value.number, fmpq) else closed
    # A regular law keeps its variables where they are defined, and moments that divide off 0.
    culprit = term.args[-1] if term.op == "div" else term
    if value.kind == "unknown" or involves_chance(culprit):
        raise (Unusable if value.kind == "unknown" else Irregular)(f"{term} has no value")
    raise NoValue(f"{term} is undefined ({value.reason})")


def _is_whole(value: Exact) -> bool:
    if isinstance(value, fmpq):
        return bool(value.q == 1)
    if (holds := decide(t.IsInteger(value), Point({})).holds) is None:
        raise Unusable("a value is too close to an integer")
    return holds


def _compared(left: Exact, op: t.Comparison, right: Exact) -> bool:
    if isinstance(left, fmpq) and isinstance(right, fmpq):
        return bool(COMPARISONS[op](left, right))
    truth = decide(t.Compare(as_term(left), op, as_term(right)), Point({}))
    if truth.holds is None or not (truth.holds or truth.certified):
        raise Unusable("two values are too close to tell apart")
    return truth.holds
