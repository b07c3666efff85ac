"""The value of a term with vectors and matrices, straight from the definitions."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from operator import add

from flint import arb, fmpq

from gpverify.numeric.arithmetic.functions import OPERATIONS
from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    CannotEvaluate,
    Imprecise,
    NoValue,
    Real,
    Undefined,
    ball,
    integer,
    known_sign,
    sign,
    to_fmpq,
)
from gpverify.numeric.arrays import calculus
from gpverify.numeric.arrays import matrices as m
from gpverify.numeric.arrays.matrices import Matrix
from gpverify.numeric.evaluation.compiler import COMPARISONS
from gpverify.numeric.sampling.unknowns import Key
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, block_rows, letters_of

AGREED_DIGITS = 30
_MOST_TERMS, _MOST_POWER, _MOST_OPERATIONS = 200, 64, 60_000


class World:
    """Where the values come from. A random letter has one for each outcome, of these `weights`."""

    def __init__(self) -> None:
        self.weights: list[fmpq] = [UNIT]
        self.random: frozenset[str] = frozenset()
        self.is_estimated = False  # some error was estimated, not bounded
        self.operations = self.spent = 0  # on the formula in hand, and on all

    def value(self, key: Key, size: tuple[int, int], outcome: int) -> Matrix:
        raise NotImplementedError


class Evaluator:
    """Values at one point. An inner one differs from its parent only in some letters."""

    def __init__(self, world: World) -> None:
        self.world, self.outcome, self.derivatives = world, 0, 0
        self._own: Mapping[Key, Matrix] = {}
        self._parent: Evaluator | None = None
        self._changed: frozenset[str] = frozenset()
        self._is_outcome = False  # whether only the outcome differs, which no moment depends on
        self._known: dict[t.Term, Matrix] = {}

    def inner(self, values: Mapping[Key, Matrix], outcome: int | None = None) -> "Evaluator":
        other = Evaluator(self.world)
        other._parent, other._own = self, {**self._own, **values}
        other._changed = frozenset(name for name, _ in values)
        other.outcome, other.derivatives = self.outcome, self.derivatives
        if outcome is not None:
            other.outcome, other._changed = outcome, self.world.random
            other._is_outcome = not values
        return other

    def value(self, term: t.Term) -> Matrix:
        if self._parent and (
            (self._is_outcome and type(term) is t.Moment)
            or self._changed.isdisjoint(letters_of(term))
        ):
            return self._parent.value(term)
        if (found := self._known.get(term)) is None:
            self.world.operations += 1
            self.world.spent += 1
            if self.world.operations > _MOST_OPERATIONS:
                raise CannotEvaluate("it takes too many operations on matrices")
            try:
                found = self._known[term] = self._computed(term)
            except NoValue as fault:
                fault.culprit = term if fault.culprit is None else fault.culprit
                raise
        return found

    def number(self, term: t.Term) -> Real:
        if term.sort.shape:
            raise Undefined("a number is needed, not an array", term)
        return self.value(term)[0, 0]  # type: ignore[no-any-return]

    def whole(self, term: t.Term) -> int:
        if (found := integer(self.number(term))) is None:
            raise Undefined("an integer is needed", term)
        return found

    def dimension(self, term: t.Term) -> int:
        if (found := self.whole(term)) < 1:
            raise Undefined("a dimension must be positive", term)
        if found > m.MOST_ENTRIES**0.5:
            raise CannotEvaluate(f"a dimension is over {m.MOST_ENTRIES**0.5:.0f}")
        return found

    def key(self, term: t.Symbol | t.Indexed | t.ArraySymbol) -> Key:
        return term.name, () if isinstance(term, t.Symbol) else tuple(map(self.whole, term.indices))

    def _computed(self, term: t.Term) -> Matrix:
        match term:
            case t.Number(value):
                return m.scalar(to_fmpq(value))
            case t.Symbol() | t.Indexed() | t.ArraySymbol():
                if (key := self.key(term)) in self._own:
                    return self._own[key]
                rows, columns = [*map(self.dimension, term.sort.shape)] or [1, 1]
                return self.world.value(key, (rows, columns), self.outcome)
            case t.Apply(op, args):
                return self._applied(op, args)
            case ArrayOp():
                return self._array(term)
            case t.Iterated():
                return self._iterated(term)
            case t.Moment():
                return self._moment(term)
            case t.Indicator(condition):
                return m.scalar(int(self.holds(condition, strict=True)))
            case t.Piecewise(values, guards):
                for case, guard in zip(values, guards, strict=True):
                    if self.holds(guard, strict=True):
                        return self.value(case)
                raise Undefined("no case applies")
            case t.Derivative(var, body, at):
                return self._slopes(body, (var.name, ()), at)[0]
        raise CannotEvaluate(f"{term} is not evaluated beside vectors and matrices")

    def _applied(self, op: str, args: tuple[t.Term, ...]) -> Matrix:
        if not any(arg.sort.shape for arg in args):
            return m.scalar(OPERATIONS[op](*map(self.number, args)))
        match op:
            case "add" if all(arg.sort.shape for arg in args):
                return reduce(m.add, map(self.value, args))
            case "neg":
                return -self.value(args[0])
            case "mul":
                return self._product(args)
            case "div":
                return m.scale(self.value(args[0]), OPERATIONS["div"](UNIT, self.number(args[1])))
            case "pow":
                return self._power(self.value(args[0]), self.number(args[1]))
            case "add":
                raise Undefined("a number and an array cannot be added")
        raise CannotEvaluate(f"{op} of an array is not evaluated")

    def _product(self, factors: tuple[t.Term, ...]) -> Matrix:
        """As in `xᵀy A`, a run of arrays that comes to 1 × 1 is a number."""
        number: Real = UNIT
        run, rows = None, None
        for factor in factors:
            if not factor.sort.shape:
                number = number * self.number(factor)
                continue
            value = self.value(factor)
            run, rows = (
                (value, factor.sort.shape[0]) if run is None else (m.multiply(run, value), rows)
            )
            if rows == factor.sort.shape[1] == t.ONE:
                number, run = number * run[0, 0], None
        return m.scalar(number) if run is None else m.scale(run, number)

    def _power(self, base: Matrix, exponent: Real) -> Matrix:
        halves = integer(2 * exponent)
        if halves is None or abs(halves) > 2 * _MOST_POWER:
            raise CannotEvaluate("a matrix is raised only to small multiples of 1/2")
        self.world.is_estimated |= bool(halves % 2)
        return m.power(m.root(base), halves) if halves % 2 else m.power(base, halves // 2)

    def _array(self, term: ArrayOp) -> Matrix:
        args = term.args
        match term.op:
            case "identity":
                return m.identity(self.dimension(args[0]))
            case "ones" | "zeros":
                rows, columns = map(self.dimension, args)
                return m.of(rows, columns, [int(term.op == "ones")] * (rows * columns))
            case "unit":
                length = self.dimension(args[1])
                return m.unit(length, 1, self._place(args[0], length))
            case "blocks":
                return m.joined([[*map(self.value, row)] for row in block_rows(args)])
            case "kronecker":
                return m.kronecker(*map(self.value, args))
            case "hadamard":
                return m.hadamard(*map(self.value, args))
            case "gradient" | "integral":
                assert isinstance(args[1], t.ArraySymbol)
                return self._calculus(term, args[1])
        a = self.value(args[0])
        rows, columns = m.size(a)
        match term.op:
            case "transpose":
                return a.transpose()
            case "inverse":
                return m.inverse(a)
            case "diag" if columns == 1:
                return m.diagonal_matrix(a.entries())
            case "diagonal":
                return m.of(rows, 1, m.diagonal(a))
            case "vec":
                return m.of(rows * columns, 1, a.transpose().entries())
            case "entry":
                return m.scalar(a[self._place(args[1], rows), self._place(args[2], columns)])
            case "trace":
                return m.scalar(reduce(add, m.diagonal(a)))
            case "det":
                m.square(a)
                return m.scalar(a.det())
            case "rank" if m.is_exact(a):
                return m.scalar(a.rank())
            case "norm":
                return m.scalar(OPERATIONS["sqrt"](sum((x * x for x in a.entries()), NIL)))
            case "norm1" if columns == 1:
                return m.scalar(sum(map(abs, a.entries()), NIL))
            case "definiteness":
                return m.scalar(m.definiteness(a))
        raise CannotEvaluate(f"the {term.op} of this array is not evaluated")

    def _place(self, index: t.Term, length: int) -> int:
        if not 1 <= (found := self.whole(index)) <= length:
            raise Undefined(f"the index {index} is not between 1 and {length}")
        return found - 1

    def _calculus(self, term: ArrayOp, variable: t.ArraySymbol) -> Matrix:
        body, key = term.args[0], self.key(variable)
        rows, columns = map(self.dimension, (variable.rows, variable.columns))
        self.world.is_estimated = True
        if term.op == "integral":
            return m.scalar(calculus.integral(body, variable.name, rows, self._function(key)))
        slopes = self._slopes(body, key, term.args[2])
        if not body.sort.shape:
            return m.of(rows, columns, [slope[0, 0] for slope in slopes])
        if columns > 1 or slopes[0].ncols() > 1:
            raise CannotEvaluate("this derivative has more than two indices")
        return m.joined([[slope.transpose()] for slope in slopes])

    def _function(self, key: Key, depth: int = 0) -> Callable[[t.Term, Matrix], Matrix]:
        def at(term: t.Term, point: Matrix) -> Matrix:
            inner = self.inner({key: point})
            inner.derivatives += depth
            return inner.value(term)

        return at

    def _slopes(self, body: t.Term, key: Key, at: t.Term) -> list[Matrix]:
        self.world.is_estimated, function = True, self._function(key, 1)
        return calculus.slopes(lambda x: function(body, x), self.value(at), self.derivatives)

    def _range(self, node: t.Iterated | t.ForAll) -> Iterator["Evaluator"]:
        if t.OO in (*node.lower.walk(), *node.upper.walk()):
            raise CannotEvaluate("an infinite range is not evaluated beside vectors and matrices")
        indices = range(self.whole(node.lower), self.whole(node.upper) + 1)
        if len(indices) > _MOST_TERMS:
            raise CannotEvaluate(f"a range has more than {_MOST_TERMS} terms")
        return (self.inner({(node.var.name, ()): m.scalar(index)}) for index in indices)

    def _iterated(self, term: t.Iterated) -> Matrix:
        kept = (at for at in self._range(term) if at.holds(term.where, strict=True))
        parts = [at.value(term.body) for at in kept]
        if isinstance(term, t.Product) and term.sort.shape:
            raise CannotEvaluate("the order of a product of matrices over an index is not known")
        if isinstance(term, t.Product):
            return reduce(m.multiply, parts, m.scalar(1))
        if parts:
            return reduce(m.add, parts)
        rows, columns = [*map(self.dimension, term.sort.shape)] or [1, 1]
        return m.of(rows, columns, [0] * (rows * columns))

    def outcomes(self) -> list["Evaluator"]:
        return [self.inner({}, outcome) for outcome in range(len(self.world.weights))]

    def _moment(self, term: t.Moment) -> Matrix:
        if term.given or term.event != t.TRUE or term.kind not in ("E", "Var", "Cov"):
            raise CannotEvaluate(
                "of random vectors, only plain means and covariances are evaluated"
            )
        if self.world.random & {name for name, _ in self._own}:
            raise CannotEvaluate("a random letter is bound")

        def mean(values: list[Matrix]) -> Matrix:
            return reduce(m.add, map(m.scale, values, self.world.weights))

        outcomes = self.outcomes()
        columns = [[at.value(arg) for at in outcomes] for arg in term.args]
        if term.kind == "E":
            return mean(columns[0])
        one, other = columns[0], [x.transpose() for x in columns[-1]]
        if one[0].ncols() > 1 or other[0].nrows() > 1:
            raise CannotEvaluate("only columns have a covariance matrix")
        return m.subtract(mean([*map(m.multiply, one, other)]), m.multiply(mean(one), mean(other)))

    def holds(self, condition: t.Condition, strict: bool = False) -> bool:
        """A comparison of an undefined term is false, or with `strict` an error."""
        match condition:
            case t.And(parts):
                return all([self.holds(part, strict) for part in parts])  # noqa: C419
            case t.Or(parts):
                return any([self.holds(part, strict) for part in parts])  # noqa: C419
            case t.Not(part):
                return not self.holds(part, strict)
        try:
            match condition:
                case t.ForAll():
                    return all(at.holds(condition.body, strict) for at in self._range(condition))
                case t.Compare():
                    return self._compared(condition)
                case t.IsInteger(term):
                    return integer(self.number(term)) is not None
                case t.Defined(term):
                    return self.value(term) is not None
        except Undefined:
            if strict and not isinstance(condition, t.Defined):
                raise
            return False
        raise CannotEvaluate(f"{condition} is not decided beside vectors and matrices")

    def gap(self, lhs: t.Term, rhs: t.Term) -> Matrix:
        """The difference of two sides. The number 0 may stand for an array of zeros."""
        left, right = self.value(lhs), self.value(rhs)
        if t.ZERO in (lhs, rhs):
            return left if rhs == t.ZERO else -right
        if m.size(left) != m.size(right) or bool(lhs.sort.shape) != bool(rhs.sort.shape):
            if m.size(left) == m.size(right):
                raise CannotEvaluate("a number is compared with an array of one entry")
            raise Undefined(
                "the sides are {} × {} and {} × {}".format(*m.size(left), *m.size(right))
            )
        return m.subtract(left, right)

    def _compared(self, condition: t.Compare) -> bool:
        lhs, op, rhs = condition.lhs, condition.op, condition.rhs
        gaps = self.gap(lhs, rhs).entries()
        if op not in ("=", "!=") and (lhs.sort.shape or rhs.sort.shape):
            raise CannotEvaluate("arrays are compared only by = and ≠")
        signs = [*map(known_sign, gaps)]
        if None in signs and not any(signs):
            # Balls that overlap agree if they are tight. That cannot settle a strict relation.
            sizes = [abs(ball(x)) for side in (lhs, rhs) for x in self.value(side).entries()]
            largest = max((x.lower() for x in sizes if x > 0), default=arb(1))
            is_tight = all(abs(ball(x)) < largest / 10**AGREED_DIGITS for x in gaps)
            if not is_tight or op in ("!=", "<", ">"):
                raise Imprecise("the sides cannot be told apart")
            return True
        return bool(COMPARISONS[op](sign(next(filter(known_sign, gaps), NIL)), 0))
