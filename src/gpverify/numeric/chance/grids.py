"""A table of all combinations of some variables' values, and densities and totals on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import add, mul

from flint import fmpq

from gpverify.numeric.arithmetic.reals import NIL, UNIT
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
from gpverify.numeric.sampling.unknowns import Key
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total
from gpverify.syntax.operators import log
from gpverify.syntax.substitution import fresh, substitute

Law = tuple[str, tuple[Exact, ...]]  # a letter, and the values of its parameters
Masses = dict[tuple[Tag, ...], Exact]

_MOST_WORK, _SYMBOLIC = 3000, 12


@dataclass
class Grid(Table):
    """`law` gives the mass of each outcome. Under a derivative, values are terms in its symbol."""

    law: Callable[[Law], Sequence[Exact]] = lambda _: ()
    functions: Functions | None = None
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

    def refutes(self, condition: t.Condition) -> bool:
        self.work[0] = 0
        return super().refutes(condition)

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
                return self._density(term, bound)
            case Total(_, over, body):
                return self._total(self.keys(over, bound), self.values(body, bound))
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
        left, right, given = (self._columns(x, bound) for x in (node.left, node.right, node.given))
        masses = self.masses
        ratios = [b / a for a, b in zip(masses(left + given), masses(given), strict=True)]
        if node.kind == "I":
            finer = zip(ratios, masses(left + right + given), masses(right + given), strict=True)
            ratios = [ratio * a / b for ratio, a, b in finer]
        shares: defaultdict[fmpq, fmpq] = defaultdict(fmpq)
        for ratio, weight in zip(ratios, self.weights, strict=True):
            shares[ratio] += weight
        terms = [joined(mul, [w, log(as_term(r))]) for r, w in shares.items() if r != UNIT]
        nats = joined(add, [NIL, *terms])
        return nats if node.base == t.EULER else as_term(nats) / log(node.base)


def _symbolic(term: t.Term, op: str, args: Sequence[Exact]) -> Exact:
    if any(isinstance(arg, t.Term) and arg.free for arg in args):
        return t.Apply(op, tuple(map(as_term, args)))
    return applied(term, args)


def _slope(var: t.Symbol, value: t.Term, point: t.Term) -> t.Term:
    own = fresh(var.name, value.free | point.free)
    return t.Derivative(own, substitute(value, {var.name: own}), point)
