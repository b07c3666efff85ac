"""The numeric check of a goal about densities, on tables with positive masses.

An integral over all values is a sum there, as it is for a density that is constant on unit cells.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import prod
from random import Random

from flint import fmpq

from gpverify.claims.chance import involves_chance, moments_in
from gpverify.claims.statements import Goal
from gpverify.numeric.arithmetic.reals import UNIT
from gpverify.numeric.chance.cells import Cells
from gpverify.numeric.chance.concrete import Functions, unknown_calls
from gpverify.numeric.chance.grids import Grid, Law
from gpverify.numeric.chance.networks import Draws, Network, Separation, factorisation, lay_out
from gpverify.numeric.chance.requirements import Requirements, members_in
from gpverify.numeric.chance.tables import Bound, NoValue, Table, Unusable, stretched, untagged
from gpverify.numeric.counters import counters, targets
from gpverify.numeric.evidence import Effort, Evidence, Witness
from gpverify.numeric.sampling.unknowns import Key, label_of
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total, has_densities

_SUPPORTS = [(1, 2, 3, 4), (-1, 2, 0, 5), (3, 1, 6, 2), (2, -3, 1, 4)]
_REALS = [
    fmpq(*x) for x in ((2,), (1, 2), (3,), (1, 3), (3, 4), (-1,), (5, 2), (-1, 2), (0,), (1,))
]
_SMALL_TABLES, _USUAL_TABLES, _SPARE_TABLES, _DRAWS = 4, 12, 40, 60
_MOST_OUTCOMES, _ROOMY, _USUAL_VARIABLES = 520, 30, 6
_SHOWN_OUTCOMES, _WORK_PER_TABLE = 32, 1000
_NARROW = fmpq(1, 10**6)  # the width of a cell that is nearly a point
_NO_DENSITY = "it fails on a table, which does not stand for a density where a value is used"


class Check:
    def __init__(self, goal: Goal) -> None:
        self.goal, self._is_general = goal, True
        self.cells = Cells(goal)
        # What the tables that agreed still lack: a counter at its target, and a third value.
        self.missing = targets(goal, counters(goal.conclusion), count=2)
        self.binary = {
            x.name for x in goal.conclusion.walk() if isinstance(x, t.RandomSymbol | Members)
        }
        parts = [part for node in (goal.conclusion, *goal.hypotheses) for part in node.walk()]
        self.densities = [part for part in parts if isinstance(part, Density)]
        counts = [i for x in parts if isinstance(x, t.RandomSymbol | t.Indexed) for i in x.indices]
        counts += [
            end for x in parts if isinstance(x, Members | t.Iterated) for end in (x.lower, x.upper)
        ]
        counts += [x.term for x in parts if isinstance(x, t.IsInteger)]
        self.integers = frozenset[str]().union(*[x.free for x in counts])
        runs = [x for x in goal.conclusion.walk() if isinstance(x, Members | t.Iterated)]
        self._short = {x for x in runs if x.lower.free | x.upper.free <= goal.conclusion.free}
        self.calls = unknown_calls(goal.conclusion, *goal.hypotheses)
        self.events = [x for x in parts if isinstance(x, t.Compare) and x.op == "="]
        is_continuous = any(isinstance(x, Total) and x.kind == "integral" for x in parts)
        arguments = [value for d in self.densities if is_continuous for _, value in d.arguments]
        arguments += [
            x for i in parts if isinstance(i, Information) and i.kind == "h" for x in i.left
        ]
        is_mixed = any(d.parameters for d in self.densities) and any(
            isinstance(x, t.Moment | Information) for x in parts
        )
        moved = [x for x in arguments if isinstance(x, t.Apply) and x.sort.random]
        self._refusal = f"a table has no Jacobian for {moved[0]}" if moved else ""
        if is_mixed and not moved:
            self._refusal = "it is not said at which parameters a mean is taken"

    @property
    def is_general(self) -> bool:
        """Whether the tables that agreed could have been any that fit, and were not all tiny."""
        return self._is_general and not (self._short or self.missing or self.binary)

    def note(self, grid: Grid, is_general: bool, widened: set[str]) -> None:
        """Count a table that agreed. A range from 1 must get two members, and any other one."""
        self._is_general &= is_general
        self.binary -= widened
        self.missing = {x: n for x, n in self.missing.items() if grid.constant((x, ())) < n}
        for run in list(self._short):
            length = grid.whole(run.upper, {}) - grid.whole(run.lower, {}) + 1
            if length > (run.lower == t.ONE):
                self._short.remove(run)

    def run(self, effort: Effort) -> Evidence:
        if self._refusal:
            return Evidence("undecided", reason=self._refusal)
        agreed, work, reason = 0, 0, ""
        budget, attempts = _WORK_PER_TABLE * effort.points, effort.points + _SPARE_TABLES
        for number in range(attempts):
            if work > budget:
                reason = f"the tables are too large: {agreed} of {effort.points} were checked"
                return Evidence("undecided", agreed, reason=reason)
            # At this rate, not half of the tables that are wanted would be found.
            if number >= 2 * _USUAL_TABLES and agreed < effort.points * number // attempts // 2:
                break
            is_thrifty = work > _WORK_PER_TABLE * agreed * 3 // 4
            try:
                attempt = self._sized(number, effort.seed, is_thrifty)
                try:
                    witness = attempt.run()
                finally:
                    work += attempt.grid.work[0]
            except (Unusable, NoValue) as why:
                reason = f"no table that satisfies the hypotheses was found: {why}"
                if number - agreed > _SPARE_TABLES // 4 and not agreed:
                    break
                continue
            if witness and not attempt.stands_for_density():
                return Evidence("undecided", agreed, reason=_NO_DENSITY)
            if witness:
                return Evidence("failed", agreed, witness=witness)
            if (agreed := agreed + 1) == effort.points:
                return Evidence("agreed", agreed)
        few = f"only {agreed} of {effort.points} tables satisfied the hypotheses"
        return Evidence("undecided", agreed, reason=few if agreed else reason)

    def failing_tables(self, seed: int) -> Iterator[Grid]:
        """Those among the first tables on which the goal fails."""
        for number in range(0 if self._refusal else _SPARE_TABLES // 4):
            with suppress(Unusable, NoValue):
                if (attempt := self._sized(number, seed)).run():
                    yield attempt.grid

    def _sized(self, number: int, seed: int, is_thrifty: bool = False) -> "_Attempt":
        draws = _DRAWS if self.integers else 1
        is_far = number >= _USUAL_TABLES and number % 3 == 0 and bool(self.missing)
        for draw in range(draws):
            attempt = _Attempt(self, f"{seed} {number} {draw}", number, is_thrifty)
            if is_far and draw < draws // 2:
                name = list(self.missing)[draw % len(self.missing)]
                attempt.constants[name, ()] = fmpq(self.missing[name])
            try:
                attempt.choose_sizes(is_choosy=draw < draws // 2 and number % 8 != 7 and not is_far)
            except (Unusable, NoValue) as why:
                fault = why
            else:
                return attempt
        raise fault


class _Attempt:
    def __init__(self, check: Check, seed: str, number: int, is_thrifty: bool) -> None:
        """One that `is_thrifty` gives a variable a third value only if none has yet."""
        self._is_thrifty = is_thrifty
        self._check, self._goal, self._seed, self._number = check, check.goal, seed, number
        self._random, self._is_small = Random(seed), number < _SMALL_TABLES
        self._has_parity = number % 8 == 5
        self.constants: dict[Key, fmpq] = {}
        self._supports: dict[Key, list[fmpq]] = {}
        self.grid = Grid(
            self._constant, functions=Functions(check.calls, 0, 0), cells_of=check.cells
        )
        if number >= _SMALL_TABLES:
            self.grid.functions = Functions(check.calls, number, 0)
        self._separations: list[Separation] = []
        self._built: list[t.Condition] = []  # the hypotheses that the networks stand for

    def _constant(self, key: Key) -> fmpq:
        """A constant's value, drawn when first needed. A variable's value is a possible one."""
        if key not in self.constants:
            pool = _REALS[: 4 if self._is_small else None]
            if key[0] in self._check.integers and not key[1]:
                pool = list(map(fmpq, (1, 2, 2, 2, 3, 3, 4)))
            else:
                owners = [x for x, value in self._pairs() if getattr(value, "name", "") == key[0]]
                names = [getattr(x, "name", "") for x in owners]
                pool = next((x for k, x in self._supports.items() if k[0] in names), pool)
            self.constants[key] = self._random.choice(pool)
        return self.constants[key]

    def _pairs(self) -> list[tuple[t.Term, t.Term]]:
        """Each variable with a value that it is said to take."""
        pairs = [pair for density in self._check.densities for pair in density.arguments]
        pairs += [(x.lhs, x.rhs) for x in self._check.events if isinstance(x.lhs, t.RandomSymbol)]
        return [(x, value) for x, value in pairs if not value.sort.random]

    def choose_sizes(self, is_choosy: bool) -> None:
        """Draw the indices, and find the variables, which must be few if it `is_choosy`."""
        goal, grid = self._goal, self.grid
        self._wanted = wanted = Requirements(goal.hypotheses, goal.conclusion, grid)
        for part, bound in wanted.instances:
            if not involves_chance(part) and part.free <= self._check.integers | bound.keys():
                if not part.family_names and not all(grid.truths(part, bound)):
                    raise Unusable(f"{part} was not met")
            elif (found := factorisation(part, grid, bound)) is not None:
                self._separations += found
                self._built.append(part)
                covered = {key for one in found for key in one.own + one.kept + one.barred}
                families = {name for name, indices in covered if indices}
                families = families if t.Product in map(type, part.walk()) else set()
                used = [key for key, _ in members_in(goal.conclusion, grid, {})]
                if any(key[0] in families and key not in covered for key in used):
                    raise Unusable("an index is outside the range of the factorisation")
        for node in goal.conclusion.walk():
            if isinstance(node, Density) and node.free <= goal.conclusion.free:
                keys = grid.keys(node.variables + node.given, {})
                if len(set(keys)) < len(keys):
                    raise Unusable(f"two variables of {node} are the same")
        if len(wanted.variables) > _USUAL_VARIABLES and is_choosy:
            raise Unusable("the table is too large")
        for left, right, given in wanted.independences:
            self._separations.append(Separation("p", tuple(left), tuple(given), tuple(right)))

    def run(self) -> Witness | None:
        grid, wanted = self.grid, self._wanted
        widened = self._widened()
        self._supports = {
            key: self._support(key, key in widened) for key in sorted(wanted.variables)
        }
        if prod(map(len, self._supports.values())) > _MOST_OUTCOMES:
            raise Unusable("the table is too large")
        lay_out(grid, self._supports)
        shared = {key[0] for key in wanted.variables if wanted.is_a(key, "iid")}
        flat = self._flat()
        draws = grid.law = Draws(grid, self._seed, 3 if self._is_small else 12, shared, flat)
        keys = sorted(self._supports, key=lambda key: key not in flat)
        for letter in sorted({"p", *[density.law for density in self._check.densities]}):
            own = [one for one in self._separations if one.letter == letter]
            draws.networks[letter] = Network(keys, own, self._random, self._has_parity)
        grid.weights = [mass for mass in draws(("p", ())) if isinstance(mass, fmpq)]
        grid.known = {}
        is_general = all(network.is_general for network in draws.networks.values())
        is_general = is_general and not (shared and len({k[0] for k in wanted.variables}) > 1)
        self._verify([x for x in wanted.instances if not (is_general and x[0] in self._built)])
        truths = grid.truths(self._goal.conclusion, {})
        if all(truths):
            self._check.note(grid, is_general, {name for name, _ in widened})
            return None
        self._verify(wanted.instances)
        return self._witness(truths)

    def stands_for_density(self) -> bool:
        """Whether the failure on this table is one for densities too."""
        cells = self._check.cells
        if not cells.by_value:
            return True
        widths = dict.fromkeys(cells.by_value, _NARROW)
        narrow = replace(self.grid, known={}, widths=widths, work=[0])
        with suppress(Unusable, NoValue):
            formulas = (x for x in self._wanted.instances if not isinstance(x[0], t.Independent))
            is_met = all(all(narrow.truths(*x)) for x in formulas)
            return is_met and cells.have_limit() and narrow.refutes(self._goal.conclusion)
        return False

    def _widened(self) -> list[Key]:
        """The variables that get a third value. Where there are many, they take turns."""
        keys = sorted(self._wanted.variables)
        if self._is_small or self._has_parity:
            return []
        if 2 ** len(keys) < _ROOMY and not self._is_thrifty:
            is_late = self._number >= _USUAL_TABLES
            lacking = self._check.binary if is_late else set()
            return [key for key in keys if self._random.random() < 0.5 or key[0] in lacking]
        waiting = [key for key in keys if key[0] in self._check.binary]
        is_due = self._number >= _USUAL_TABLES and 3 * 2 ** (len(keys) - 1) <= _MOST_OUTCOMES
        if not (waiting and is_due):
            return []
        first = self._random.choice(waiting)
        is_shared = self._wanted.is_a(first, "iid")
        return [key for key in keys if key[0] == first[0]] if is_shared else [first]

    def _verify(self, instances: list[tuple[t.Condition, Bound]]) -> None:
        grid = self.grid
        for part, bound in instances:
            match part:  # `E[X] = μ` gives the constant its value
                case t.Compare(known, "=", t.Symbol(name)) if (name, ()) not in self.constants:
                    if name not in bound and name not in known.free:
                        self.constants[name, ()] = grid.rational(known, bound)
            if not isinstance(part, t.Independent) and not all(grid.truths(part, bound)):
                raise Unusable(f"{part} was not met")
        if not self._wanted.is_structure_met():
            raise Unusable("the independence that is stated was not met")

    def _flat(self) -> set[Key]:
        """The variables that a hypothesis such as `p(θ) = c` makes uniform."""
        found: set[Key] = set()
        for part, bound in self._wanted.instances:
            match part:
                case t.Compare(Density(_, variables, values), "=", t.Symbol()) if (
                    variables == values
                ):
                    found.update(self.grid.keys(variables, bound))
        return found

    def _support(self, key: Key, is_wide: bool) -> list[fmpq]:
        """The values that are written for a variable, and then others that the hypotheses allow."""
        if self._wanted.is_a(key, "event"):
            return [fmpq(0), UNIT]
        written = [
            self.grid.rational(value, {})
            for x, value in self._pairs()
            if getattr(x, "name", "") == key[0] and not (value.free or value.family_names)
        ]
        pool = list(
            dict.fromkeys(
                [*written, *map(fmpq, _SUPPORTS[self._number % 4 * (not self._is_small)])]
            )
        )
        for part, bound in self._wanted.instances:
            if part.sort.random and not (has_densities(part) or any(moments_in(part))):
                with suppress(Unusable):
                    trial = Table(self._constant, [UNIT] * len(pool), {key: pool})
                    truths = stretched(trial.truths(part, bound), len(pool))
                    pool = [x for x, holds in zip(pool, truths, strict=True) if holds]
            if not pool:
                raise Unusable("no value was found for a variable")
        return sorted(pool[: max(2 + is_wide, len(set(written)) + 1)])

    def _witness(self, truths: list[bool]) -> Witness:
        grid, conclusion, outcome = self.grid, self._goal.conclusion, truths.index(False)
        values = {label_of(key): str(value) for key, value in sorted(self.constants.items())}
        values |= grid.functions.shown() if grid.functions else {}
        alone = replace(grid, known={}, marginals={}, work=[0])
        sides = ["", ""]
        if isinstance(conclusion, t.Compare):
            sides = alone.shown_sides(conclusion, outcome)
        else:
            alone.truths(conclusion, {})
        used: defaultdict[Law, set[Key]] = defaultdict(set)
        for law, keys in alone.marginals:
            if not any(isinstance(x, t.Term) and x.free for x in law[1]):
                used[law].update(keys)
        if not used or any(moments_in(conclusion)) or Information in map(type, conclusion.walk()):
            used["p", ()] = set(grid.columns)
        for law, held in used.items():
            keys = tuple(sorted(held))
            masses = grid.marginal_of(law, keys)
            tail = "; " * bool(law[1]) + ", ".join(map(str, law[1]))
            for row, mass in list(masses.items())[:_SHOWN_OUTCOMES]:
                at = ", ".join(
                    f"{label_of(k)}={untagged(x)}" for k, x in zip(keys, row, strict=True)
                )
                values[f"{law[0]}({at}{tail})"] = str(mass)
        if len(truths) > 1:
            at = ", ".join(f"{label_of(k)}={column[outcome]}" for k, column in grid.columns.items())
            values["the outcome"] = f"({at})"
        return Witness(
            values, sides[0], sides[1], None, "ball" if "." in "".join(sides) else "exact"
        )
