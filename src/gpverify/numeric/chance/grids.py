"""A table of all combinations of some variables' values, and densities and totals on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from operator import add, mul

from flint import fmpq

from gpverify.numeric.arithmetic.reals import NIL, UNIT
from gpverify.numeric.chance.cells import Cells
from gpverify.numeric.chance.concrete import Functions
from gpverify.numeric.chance.tables import (
    Bound,
    Column,
    Exact,
    Table,
    Tag,
    Unusable,
    applied,
    as_term,
    each_distinct,
    is_rational,
    joined,
    rows_of,
    stretched,
    tag,
    tags,
)
from gpverify.numeric.sampling.unknowns import Key, label_of
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total, varying
from gpverify.syntax.operators import log
from gpverify.syntax.substitution import fresh, substitute

Law = tuple[str, tuple[Exact, ...]]  # a letter, and the values of its parameters
Masses = dict[tuple[Tag, ...], Exact]

_MOST_WORK, _SYMBOLIC = 3000, 12


@dataclass
class Grid(Table):
    """`law` gives the mass of each outcome. Under a derivative, values are terms in its symbol.

    The cells of a continuous variable have a width of 1, unless `widths` has another for its name.
    """

    law: Callable[[Law], Sequence[Exact]] = lambda _: ()
    functions: Functions | None = None
    cells_of: Cells | None = None
    widths: Mapping[str, fmpq] = field(default_factory=dict)
    symbols: frozenset[str] = frozenset()  # by which a derivative is being taken
    marginals: dict[tuple[Law, tuple[Key, ...]], Masses] = field(default_factory=dict)
    work: list[int] = field(default_factory=lambda: [0])  # values that are not rational

    def keys(self, variables: Iterable[t.Term], bound: Bound) -> list[Key]:
        found: list[Key] = []
        for x in variables:
            if isinstance(x, Members):
                ends = self.whole(x.lower, bound), self.whole(x.upper, bound) + 1
                found += [(x.name, (index,)) for index in range(*ends)]
            else:
                found.append(self.key(x, bound))
        return found

    def satisfies(self, condition: t.Condition) -> bool:
        self.work[0] = 0
        return super().satisfies(condition)

    def _values(self, term: t.Term, bound: Bound) -> Column:
        column = self._on_grid(term, bound)
        if not isinstance(column[0], fmpq):
            self.work[0] += len(self.weights) * (_SYMBOLIC if self.symbols else 1)
            if self.work[0] > _MOST_WORK:
                raise Unusable("the table is too large")
        return column

    def _on_grid(self, term: t.Term, bound: Bound) -> Column:
        match term:
            case t.Symbol(name) if name in self.symbols:
                return [term]
            case Density():
                return self._scaled(self._density(term, bound), term.variables, bound, -1)
            case Total(_, over, body):
                total = self._total(self.keys(over, bound), self.values(body, bound))
                return self._scaled(total, over, bound, 1)
            case Information():
                return [self._information(term, bound)]
            case t.Opaque(name, args) if self.functions:
                return self.values(self.functions.at(name, args), bound)
            case t.Apply(op, args) if self.symbols and args:
                rows = rows_of([self.values(arg, bound) for arg in args])
                return [_symbolic(term, op, row) for row in rows]
            case t.Derivative(var, body, at):
                inner = replace(self, known={}, symbols=self.symbols | {var.name})
                rows = rows_of([inner.values(body, bound), self.values(at, bound)])
                return [_slope(var, as_term(value), as_term(point)) for value, point in rows]
        return super()._values(term, bound)

    def _volume(self, variables: Sequence[t.Term], bound: Bound) -> fmpq:
        keys = self.keys(variables, bound) if self.widths else ()
        return prod((self.widths.get(name, UNIT) for name, _ in keys), start=UNIT)

    def _scaled(self, column: Column, over: Sequence[t.Term], bound: Bound, power: int) -> Column:
        factor = self._volume(over, bound) ** power
        return column if factor == 1 else [joined(mul, [value, factor]) for value in column]

    def _columns(self, variables: Sequence[t.Term], bound: Bound) -> list[Column]:
        return [
            column
            for x in variables
            for column in (
                [self.column(key) for key in self.keys([x], bound)]
                if isinstance(x, Members)
                else [self.values(x, bound)]
            )
        ]

    def marginal_of(self, law: Law, keys: Sequence[Key]) -> Masses:
        if (law, tuple(keys)) not in self.marginals:
            cells: defaultdict[tuple[Tag, ...], list[Exact]] = defaultdict(list)
            for mass, *row in rows_of([self.law(law), *[tags(self.column(k)) for k in keys]]):
                cells[tuple(row)].append(mass)
            self.marginals[law, tuple(keys)] = {row: joined(add, x) for row, x in cells.items()}
        return self.marginals[law, tuple(keys)]

    def _density(self, node: Density, bound: Bound) -> Column:
        own, given = self.keys(node.variables, bound), self.keys(node.given, bound)
        if len({*own, *given}) < len(own + given):
            raise Unusable(f"two variables of {node} are the same")
        parameters = self._columns(node.parameters, bound)
        points = self._columns(node.values + node.given_values, bound)
        quotient, laws = node / node, dict[tuple[Tag, ...], tuple[Masses, Masses]]()

        def density(row: Sequence[Exact]) -> Exact:
            setting, values = row[1 : 1 + len(parameters)], row[1 + len(parameters) :]
            if not is_rational(values):
                raise Unusable(f"a table has no value for {node} between its points")
            if (label := tuple(map(tag, setting))) not in laws:
                law = node.law, tuple(setting)
                laws[label] = self.marginal_of(law, given), self.marginal_of(law, own + given)
            point, (of_given, of_all) = tuple(map(tag, values)), laws[label]
            if (below := of_given.get(point[len(own) :])) is None:
                raise Unusable(f"what {node} is conditional on is impossible")
            above = of_all.get(point, NIL)
            return _symbolic(quotient, "div", [above, below]) if given else above

        return each_distinct(density, [[NIL], *parameters, *points])

    def _total(self, over: Sequence[Key], body: Column) -> Column:
        body = stretched(body, len(self.weights))
        result = list(body)
        for cell in self.cells(column for key, column in self.columns.items() if key not in over):
            value = joined(add, [body[outcome] for outcome in cell])
            for outcome in cell:
                result[outcome] = value
        return result if any(value != result[0] for value in result) else result[:1]

    def _information(self, node: Information, bound: Bound) -> Exact:
        """The mean of `-log p(l | g)`, or of `log p(l | r, g)/p(l | g)`."""
        self._require_finite(node, bound)
        left, right, given = (self._columns(x, bound) for x in (node.left, node.right, node.given))
        masses = self.masses
        ratios = [b / a for a, b in zip(masses(left + given), masses(given), strict=True)]
        if node.kind != "I" and self.widths:
            volume = self._volume([x for part in node.left for x in varying(part)], bound)
            ratios = [ratio * volume for ratio in ratios]
        if node.kind == "I":
            finer = zip(ratios, masses(left + right + given), masses(right + given), strict=True)
            ratios = [ratio * a / b for ratio, a, b in finer]
        shares: defaultdict[fmpq, fmpq] = defaultdict(fmpq)
        for ratio, weight in zip(ratios, self.weights, strict=True):
            shares[ratio] += weight
        terms = [joined(mul, [w, log(as_term(r))]) for r, w in shares.items() if r != UNIT]
        nats = joined(add, [NIL, *terms])
        return nats if node.base == t.EULER else as_term(nats) / log(node.base)

    def _require_finite(self, node: Information, bound: Bound) -> None:
        """A continuous variable has no density given itself, and its `H` is not its `h`."""
        if self.cells_of is None:
            return
        others = node.right if node.kind == "I" else node.given
        left, rest = (
            [key for part in parts for key in self.keys(varying(part), bound)]
            for parts in (node.left, others)
        )
        for key in sorted(left):
            is_repeated = key in rest or (node.kind != "I" and left.count(key) > 1)
            if is_repeated and key[0] in self.cells_of.continuous:
                raise Unusable(f"the continuous {label_of(key)} stands twice in {node}")
            if node.kind == "H" and key[0] in self.cells_of.differential:
                raise Unusable(f"{label_of(key)} is taken as both discrete and continuous")


def _symbolic(term: t.Term, op: str, args: Sequence[Exact]) -> Exact:
    if any(isinstance(arg, t.Term) and arg.free for arg in args):
        return t.Apply(op, tuple(map(as_term, args)))
    return applied(term, args)


def _slope(var: t.Symbol, value: t.Term, point: t.Term) -> t.Term:
    own = fresh(var.name, value.free | point.free)
    return t.Derivative(own, substitute(value, {var.name: own}), point)
