"""A point that satisfies the hypotheses: dimensions first, then numbers and matrices as needed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from flint import fmpq, fmpq_mat

from gpverify.claims.arrays import dimensions, random_names
from gpverify.claims.statements import Goal
from gpverify.numeric.arithmetic.reals import CannotEvaluate, NoValue, to_fmpq
from gpverify.numeric.arrays import laws
from gpverify.numeric.arrays import matrices as m
from gpverify.numeric.arrays.drawing import Drawer, Traits, traits_of
from gpverify.numeric.arrays.evaluation import Evaluator, World
from gpverify.numeric.arrays.matrices import Matrix
from gpverify.numeric.counters import counters
from gpverify.numeric.sampling.unknowns import Key
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import (
    ArrayOp,
    array_symbols,
    distinct_parts,
    has_arrays,
    letters_of,
    transposed,
)
from gpverify.syntax.queries import quantified_conjuncts

_PLAIN = [fmpq(*x) for x in ((2,), (3,), (1, 2), (1, 3), (4,), (3, 4), (2, 5), (5,), (7,))]
_SPECIAL = [fmpq(*x) for x in ((1,), (-1,), (0,), (-2,), (-1, 2), (-3,), (10,), (1, 10))]
SMALL, USUAL, LARGE = 2, 5, 60  # bounds on the entries that are drawn
_ROUNDS, _MOST_UNKNOWNS, _MOST_OPERATIONS = 3, 36, 6000
Hypothesis = tuple[tuple[t.ForAll, ...], t.Condition]


class Plan:
    """What every point of one goal has in common."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.random = goal, random_names(goal)
        self.traits, nodes = traits_of(goal.hypotheses), (*goal.hypotheses, goal.conclusion)
        parts = list(quantified_conjuncts(*goal.hypotheses))
        self.independent = {
            name
            for _, part in parts
            if isinstance(part, t.Independent)
            for name in letters_of(part)
        }
        self.parts = [p for p in parts if not isinstance(p[1], t.IsRandom | t.Independent)]
        self.parts.sort(key=lambda p: (has_arrays(p[1]), isinstance(p[1], t.Defined)))
        self.wasted = 0  # operations on points that did not meet the hypotheses
        self.arrays = list(array_symbols(*nodes))
        self.sizes = sorted({name for size in dimensions(*nodes) for name in size.free})
        self.numbers = [
            to_fmpq(x.value) + step
            for _, part in parts
            for x in part.walk()
            if isinstance(x, t.Number) and not has_arrays(part)
            for step in (1, 0, -1)
        ]
        kinds = {getattr(x, "op", type(x)) for x in distinct_parts(*nodes)}
        self.has_calculus = not kinds.isdisjoint(["gradient", "integral", t.Derivative])
        is_costly = self.has_calculus or self.random or "kronecker" in kinds
        self.longest = 3 if is_costly else 5
        self.counters = counters(goal.conclusion)
        # Solving several equations for one letter reaches only the solutions with generic others.
        self.solved: t.Condition | None = None
        self.is_supported = all(map(_is_memberwise, self.parts)) and all(
            part.kind == "random"
            and isinstance(part.subject, t.ArraySymbol)
            and not part.subject.indices
            for _, part in parts
            if isinstance(part, t.IsRandom)
        )


def _is_endless(quantifier: t.ForAll) -> bool:
    return t.OO in (*quantifier.lower.walk(), *quantifier.upper.walk())


def _is_memberwise(hypothesis: Hypothesis) -> bool:
    """Whether a claim about all members ties none to another, so that a few stand for all."""
    endless = {q.var.name for q in hypothesis[0] if _is_endless(q)}
    members = [x for x in hypothesis[1].walk() if isinstance(x, t.Indexed | t.ArraySymbol)]
    return all(isinstance(i, t.Symbol) for x in members for i in x.indices if i.free & endless)


class Point(World):
    """`generic` points have no special values, and dimensions that differ where they can.

    `far` gives some counters their values.
    """

    def __init__(self, plan: Plan, drawer: Drawer, far: Mapping[str, int] = {}) -> None:
        super().__init__()
        self.plan, self.random = plan, plan.random
        self._drawer, self._far = drawer, far
        self.values: dict[Key, Matrix] = {}
        self.columns: dict[str, list[Matrix]] = {}  # of the random letters, by outcome
        self.laws: list[laws.Law] = []  # which are independent of each other
        self._small, self._trying = drawer.largest == SMALL, False

    def value(self, key: Key, size: tuple[int, int], outcome: int) -> Matrix:
        if key[0] in self.columns:
            return self.columns[key[0]][outcome]
        if key not in self.values:
            if self._trying or key[0] in self.random:
                raise CannotEvaluate(f"{key[0]} has no value yet")
            self._draw(key, size)
        if m.size(self.values[key]) != size:
            raise CannotEvaluate(f"{key[0]} has two shapes")
        return self.values[key]

    def reaches(self, name: str, least: int) -> bool:
        return (name, ()) not in self.values or bool(self.values[name, ()][0, 0] >= least)

    def _draw(self, key: Key, size: tuple[int, int]) -> None:
        drawer, random = self._drawer, self._drawer.random
        if any(x.name == key[0] and len(x.indices) == len(key[1]) for x in self.plan.arrays):
            traits = self.plan.traits.get(key[0], Traits())
            rank = None if traits.rank is None else Evaluator(self).whole(traits.rank)
            self.values[key] = drawer.matrix(*size, traits, rank)
            return
        pool = _PLAIN[: 4 if self._small else None]
        pool = pool if drawer.generic or random.random() < 0.5 else _SPECIAL
        drawn = random.sample(pool, len(pool))
        first = drawn[0] if key[0] in self.plan.counters else drawn[0] / drawer.scale()
        self._choose(key, [first, *drawn, *_PLAIN, *self.plan.numbers, *_SPECIAL])

    def _choose(self, key: Key, values: list[fmpq]) -> None:
        """Take the first value that no hypothesis on the numbers so far rules out."""
        about = [p for p in self.plan.parts if key[0] in letters_of(p[1]) and not has_arrays(p[1])]
        self._trying = True
        try:
            for value in [fmpq(self._far[key[0]]), *values] if key[0] in self._far else values:
                self.values[key] = m.scalar(value)
                if not any(map(self._is_ruled_out, about)):
                    return
        finally:
            self._trying = False

    def _is_ruled_out(self, hypothesis: Hypothesis) -> bool:
        with suppress(NoValue):
            for at in self._instances(hypothesis):
                with suppress(NoValue):
                    if not at.holds(hypothesis[1]):
                        return True
        return False

    def build(self, equal_sizes: bool) -> Evaluator:
        """The evaluator at this point. Raises `NoValue` if the hypotheses could not be met."""
        random, count = self._drawer.random, len(self.plan.sizes)
        least = 2 if self._drawer.generic else 1
        longest = max(3 if self._small else self.plan.longest, min(least + count - 1, 5))
        pool = list(range(least, longest + 1)) * count
        sizes = random.sample(pool[: max(count, longest - least + 1)], count)
        sizes = random.choices(sizes[:2], k=count) if equal_sizes else sizes
        for name, size in zip(self.plan.sizes, sizes, strict=True):
            self._choose((name, ()), [fmpq(x) for x in (size, *range(1, 11))] + self.plan.numbers)
        if self.random:
            self._build_law()
        if any(quantifiers for quantifiers, _ in self.plan.parts):
            with suppress(NoValue):  # this draws the members that the conclusion speaks of
                Evaluator(self).holds(self.plan.goal.conclusion)
        for _ in range(_ROUNDS + len(self.plan.parts)):
            if (unmet := self.unmet(root := Evaluator(self))) is None:
                return root
            if not self._solve(unmet):
                break
        raise CannotEvaluate(f"{unmet and unmet[1]} was not met")

    def _instances(
        self, hypothesis: Hypothesis, at: Evaluator | None = None
    ) -> Iterator[Evaluator]:
        """An evaluator for each index and outcome at which a hypothesis has to hold."""
        quantifiers, part = hypothesis
        at = at or Evaluator(self)
        if not quantifiers:
            yield from at.outcomes() if self.random & letters_of(part) and _varies(part) else [at]
            return
        first, drawn = quantifiers[0], {i for _, indices in self.values for i in indices}
        lower = -(10**6) if first.lower == -t.OO else at.whole(first.lower)
        upper = 10**6 if first.upper == t.OO else at.whole(first.upper)
        indices = sorted(drawn | {max(lower, 1)}) if _is_endless(first) else range(lower, upper + 1)
        for index in (i for i in indices if lower <= i <= upper):
            inner = at.inner({(first.var.name, ()): m.scalar(index)})
            yield from self._instances((quantifiers[1:], part), inner)

    def unmet(self, root: Evaluator) -> Hypothesis | None:
        self.operations = 0
        for hypothesis in self.plan.parts:
            if not all(at.holds(hypothesis[1]) for at in self._instances(hypothesis, root)):
                return hypothesis
        return None

    def _equations(self) -> list[tuple[t.Term, t.Term]]:
        plain = [part for quantifiers, part in self.plan.parts if not quantifiers]
        return [(x.lhs, x.rhs) for x in plain if isinstance(x, t.Compare) and x.op == "="]

    def _build_law(self) -> None:
        at, stated = Evaluator(self), dict[tuple[object, ...], t.Term]()
        for pair in self._equations():
            for one, other in (pair, pair[::-1]):
                if isinstance(one, t.Moment) and self.random.isdisjoint(letters_of(other)):
                    stated[one.kind.replace("Cov", "Var"), *dict.fromkeys(one.args)] = other
        arrays = [x for x in self.plan.arrays if x.name in self.random]
        parts, shared = [], {}
        for x in arrays:
            size = at.dimension(x.rows), at.dimension(x.columns)
            if not isinstance(covariance := stated.get(("Var", x), x), t.ArraySymbol):
                parts.append(laws.with_covariance(x.name, at.value(covariance)))
            elif x.name in self.plan.independent:
                parts.append(laws.any_law({x.name: size}, self._drawer))
            else:
                shared[x.name] = size
        parts += [laws.any_law(shared, self._drawer)] if shared else []
        self.weights, self.columns = laws.independently(parts)
        for x in arrays:
            values = self.columns[x.name]
            shift = self._drawer.plain(*m.size(values[0]))
            if (mean := stated.get(("E", x))) is not None:
                shift = -Evaluator(self).gap(t.Moment("E", (x,), (), t.TRUE), mean)
            for columns in (self.columns, *[own for _, own in parts if x.name in own]):
                columns[x.name] = [m.add(value, shift) for value in columns[x.name]]
        self.laws = parts

    def _solve(self, hypothesis: Hypothesis) -> bool:
        """Meet an equation through a side that is a name, or a letter that it is linear in."""
        quantifiers, equation = hypothesis
        if not (isinstance(equation, t.Compare) and equation.op == "=") or quantifiers:
            return False
        for one, other in ((equation.lhs, equation.rhs), (equation.rhs, equation.lhs)):
            if isinstance(one, ArrayOp) and one.op == "transpose":
                one, other = one.args[0], transposed(other)
            if isinstance(one, t.Symbol | t.ArraySymbol) and self._is_free(one.name, other):
                self.values[Evaluator(self).key(one)] = Evaluator(self).value(other)
                return True
        names = letters_of(equation)
        keys = [key for key in self.values if key[0] in names]
        self._drawer.random.shuffle(keys)
        keys.sort(
            key=lambda k: (k[0] in self.plan.sizes, self._is_tied(k[0]), self.values[k].ncols() > 1)
        )
        return any(self._solve_for(key, equation) for key in keys)

    def _is_tied(self, name: str) -> bool:
        traits = self.plan.traits.get(name, Traits())
        return traits.semidefinite or traits.orthonormal or traits.idempotent

    def _is_free(self, name: str, value: t.Term) -> bool:
        """Whether the name may simply be given the value."""
        if name in (*letters_of(value), *self.random, *self.plan.sizes) or value == t.ZERO:
            return False
        is_loose = isinstance(value, t.Moment) or not self._is_tied(name)
        return is_loose or self._drawer.random.random() < 0.5

    def _solve_for(self, key: Key, unmet: t.Condition) -> bool:
        """Move to a solution, other than 0, of all the equations that this letter is in."""
        equations = [e for e in self._equations() if key[0] in letters_of(e[0]) | letters_of(e[1])]
        before = self.values[key]
        rows, columns = m.size(before)
        if (count := rows * columns) > _MOST_UNKNOWNS or self.spent > _MOST_OPERATIONS:
            return False

        def residue(value: Matrix) -> list[fmpq]:
            self.values[key], self.operations, at = value, 0, Evaluator(self)
            gaps = [at.gap(*equation) for equation in equations]
            if not all(map(m.is_exact, gaps)):
                raise CannotEvaluate("an equation is not rational")
            return [x for gap in gaps for x in gap.entries()]

        with suppress(NoValue):
            start = residue(before)
            moved = [residue(m.add(before, m.unit(rows, columns, k))) for k in range(count)]
            system = [[*[row[i] - x for row in moved], -x] for i, x in enumerate(start)]
            if (step := self._solution(fmpq_mat(system), count)) is not None:
                value = m.add(before, m.of(rows, columns, step))
                held = {name for pair in equations for x in pair for name in letters_of(x)}
                is_forced = held <= {key[0], *self.plan.sizes}
                if (any(value.entries()) or is_forced) and not any(residue(value)):
                    if len(start) > 1 and not is_forced:
                        self.plan.solved = unmet
                    return True
        self.values[key] = before
        return False

    def _solution(self, system: Matrix, count: int) -> list[fmpq] | None:
        """The solution of an augmented system whose free unknowns are 0."""
        reduced, rank = system.rref()
        found = [fmpq(0)] * count
        for row in reduced.tolist()[:rank]:
            if (pivot := next(k for k, x in enumerate(row) if x)) == count:
                return None
            found[pivot] = row[count]
        return found


def _varies(node: t.Node) -> bool:
    """Whether some array stands outside the moments."""
    return isinstance(node, t.ArraySymbol) or (
        not isinstance(node, t.Moment) and any(map(_varies, node.children))
    )
