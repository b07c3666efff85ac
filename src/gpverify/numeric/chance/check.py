"""The numeric check of a goal about random quantities: constants first, and then a table."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from random import Random

from flint import fmpq

from gpverify.claims.chance import involves_chance
from gpverify.claims.statements import Goal
from gpverify.numeric.arithmetic.reals import NIL, UNIT, to_fmpq
from gpverify.numeric.chance.building import Builder
from gpverify.numeric.chance.requirements import Instance, Requirements
from gpverify.numeric.chance.tables import NoValue, Table, Unusable
from gpverify.numeric.counters import counters, shortfall, targets
from gpverify.numeric.evidence import Effort, Evidence, Witness
from gpverify.numeric.sampling.unknowns import Key, label_of
from gpverify.syntax import terms as t
from gpverify.syntax.queries import quantified_conjuncts

_PLAIN = [fmpq(*x) for x in ((2,), (3,), (1, 2), (1, 3), (4,), (3, 4), (2, 5), (5,))]
_SPECIAL = [fmpq(*x) for x in ((1,), (2,), (-1,), (0,), (1, 2), (3,), (-2,), (-1, 2))]
_SCALES = [fmpq(*x) for x in ((1,), (1,), (7,), (-7,), (1, 7), (60,), (-60,))]
_USUAL_TABLES = 12  # after which some have values of other scales, and long sums
_MOST_TERNARY = 4  # variables that each take three values, or one more in a varied table
_SMALL_TABLES = 6  # tried first, so that a witness can be checked by hand
_FAILURES = 6  # among which the smallest is shown
_SPARE_ATTEMPTS, _HOPELESS, _REPAIRS = 90, 40, 6


def check_on_tables(
    goal: Goal, effort: Effort, generic: bool = False, in_full: bool = False
) -> tuple[Evidence, int]:
    """The evidence, and how many tables failed. `generic` constants are positive and not 1.

    `in_full`, agreement needs a table that is not binary, and each counter at its target.
    """
    agreed, reason = 0, "no table that satisfies the hypotheses was found"
    failures: list[Witness] = []
    missing, is_binary = targets(goal, counters(goal.conclusion)) if in_full else {}, in_full
    for attempt in range(attempts := _SPARE_ATTEMPTS + 3 * effort.points):
        own = _Attempt(goal, attempt, effort.seed, generic, missing)
        try:
            witness = own.run()
        except Unusable as why:
            reason = f"no table that satisfies the hypotheses was found: {why}"
            # At this rate, not half of the tables that are wanted would be found.
            is_rare = agreed < max(1, effort.points * attempt // attempts // 2)
            if attempt >= _HOPELESS and is_rare and not failures:
                break
            continue
        agreed += witness is None
        is_binary &= own.points == 2
        missing = {x: n for x, n in missing.items() if own.constants.get((x, ()), NIL) < n}
        failures += [witness] if witness else []
        is_late = (attempt >= _SMALL_TABLES and not generic) or not effort.shrinks
        if len(failures) >= _FAILURES or (is_late if failures else agreed >= effort.points):
            break
    if failures:
        smallest = min(failures, key=lambda found: len(str(found.values)))
        return Evidence("failed", agreed, witness=smallest), len(failures)
    if agreed < effort.points:
        few = f"only {agreed} of {effort.points} tables satisfied the hypotheses"
        return Evidence("undecided", agreed, reason=few if agreed else reason), 0
    if missing or is_binary:
        reason = shortfall(missing) or "it has too many variables for any to take three values"
        return Evidence("undecided", agreed, reason=reason), 0
    return Evidence("agreed", agreed), 0


def failing_tables(goal: Goal, seed: int) -> Iterator[Table]:
    """Those among the first tables that meet the hypotheses, and on which the goal fails."""
    for number in range(_HOPELESS):
        attempt = _Attempt(goal, number, seed, generic=False)
        with suppress(Unusable):
            attempt.build()
            if attempt.table.refutes(goal.conclusion):
                yield attempt.table


class _Attempt:
    def __init__(
        self, goal: Goal, number: int, seed: int, generic: bool, far: Mapping[str, int] = {}
    ) -> None:
        """Some of the later attempts give the counters their `far` values."""
        self._is_varied = number >= _USUAL_TABLES and number % 4 == 3 and not generic
        self._far = far if number >= _USUAL_TABLES and number % 4 == 2 else {}
        self.points = 2  # the values that a variable takes
        self._goal, self._random = goal, Random(f"{seed} {number}")
        self._is_small, self._generic = number < _SMALL_TABLES or number % 4 == 0, generic
        self._is_fair = number % 8 == 4 and not generic
        self.constants: dict[Key, fmpq] = {}
        self.table = Table(self._constant)
        self._parts = [
            p for p in quantified_conjuncts(*goal.hypotheses) if not involves_chance(p[1])
        ]

    def build(self) -> Requirements:
        """Make a table that meets the hypotheses."""
        goal, table = self._goal, self.table
        try:
            wanted = Requirements(goal.hypotheses, goal.conclusion, table)
            self._meet(wanted, chance=False)
            if not (self._is_small or len(wanted.variables) > _MOST_TERNARY + self._is_varied):
                self.points = 4 if self._is_varied and len(wanted.variables) < 3 else 3
            Builder(table, wanted, self._random, self.points, self._is_fair, self._scale()).build()
            self._meet(wanted, chance=True)
            # Meeting a hypothesis may have changed a constant that another one or a range uses.
            again = Requirements(goal.hypotheses, goal.conclusion, table)
            is_same = again.variables == wanted.variables and again.instances == wanted.instances
            if not is_same or wanted.unmet(chance=False) or not again.is_structure_met():
                raise Unusable("the independence or the laws that are stated were not met")
        except NoValue as fault:
            raise Unusable(str(fault)) from None
        table.known = {}
        return wanted

    def run(self) -> Witness | None:
        wanted = self.build()
        try:
            truths, undefined = self.table.truths(self._goal.conclusion, {}), None
        except NoValue as fault:
            truths, undefined = (
                self.table.truths(self._goal.conclusion, {}, strict=False),
                str(fault),
            )
        return None if all(truths) else self._witness(wanted, truths, undefined)

    def _scale(self) -> fmpq:
        return self._random.choice(_SCALES) if self._is_varied else UNIT

    def _constant(self, key: Key) -> fmpq:
        """A constant's value, drawn when it is first needed from those that its bounds allow."""
        if key not in self.constants:
            usual = self._generic or self._random.random() < 0.5
            pool = _PLAIN[: 4 if self._is_small else None] if usual else _SPECIAL
            stated = [n.value for _, p in self._parts for n in p.walk() if isinstance(n, t.Number)]
            near = [to_fmpq(x) + d for x in stated for d in (1, 0, -1)]
            drawn = self._random.sample(pool, len(pool))
            first = fmpq(self._far[key[0]]) if key[0] in self._far else drawn[0]
            first *= UNIT if key[0] in counters(self._goal.conclusion) else self._scale()
            for value in [first, *drawn, *_PLAIN, *near, *_SPECIAL]:
                self.constants[key] = value
                if self._is_allowed(key):
                    break
        return self.constants[key]

    def _is_allowed(self, key: Key) -> bool:
        def known(other: Key) -> fmpq:
            if other not in self.constants:
                raise Unusable("it has no value yet")
            return self.constants[other]

        for quantifiers, part in self._parts:
            bound = {q.var.name: fmpq(i) for q, i in zip(quantifiers, key[1], strict=False)}
            if key[0] in part.free or (key[1] and quantifiers):
                try:
                    if not all(Table(known).truths(part, bound)):
                        return False
                except (Unusable, NoValue):
                    continue
        return True

    def _meet(self, wanted: Requirements, chance: bool) -> None:
        for _ in range(_REPAIRS):
            if (unmet := wanted.unmet(chance)) is None:
                return
            if not self._solve(unmet):
                break
        raise Unusable(f"{unmet and unmet[0]} was not met")

    def _solve(self, instance: Instance) -> bool:
        """Meet an equation, such as `μ = E[X²]`, through a constant in which it is linear."""
        equation, bound = instance
        if not (isinstance(equation, t.Compare) and equation.op == "="):
            return False
        gap = equation.lhs - equation.rhs
        names = gap.free | {part.name for part in gap.walk() if isinstance(part, t.Indexed)}
        for key in [key for key in reversed(self.constants) if key[0] in names]:
            start, before = self.constants[key], self.table.rational(gap, bound)
            try:
                self.constants[key] = start + 1
                if slope := self.table.rational(gap, bound) - before:
                    self.constants[key] = start - before / slope
                    if not self.table.rational(gap, bound) and self._is_allowed(key):
                        return True
            except (Unusable, NoValue):
                pass
            self.constants[key] = start
        return False

    def _witness(self, wanted: Requirements, truths: list[bool], undefined: str | None) -> Witness:
        values = {label_of(key): str(value) for key, value in sorted(self.constants.items())}
        conclusion, outcome = self._goal.conclusion, truths.index(False)
        rows = list(self._rows(wanted))
        values |= {
            f"P({row})": str(p)
            for row, p in sorted(zip(rows, self.table.weights, strict=True))
            if row
        }
        if len(truths) > 1:
            values["the outcome"] = f"({rows[outcome]})"
        sides = ["undefined" if undefined else ""] * 2
        if isinstance(conclusion, t.Compare) and not undefined:
            sides = self.table.shown_sides(conclusion, outcome)
        return Witness(
            values, sides[0], sides[1], undefined, "ball" if "." in "".join(sides) else "exact"
        )

    def _rows(self, wanted: Requirements) -> Iterator[str]:
        columns = sorted(self.table.columns.items())
        for outcome in range(len(self.table.weights)):
            yield ", ".join(
                label_of(key) + ("" if column[outcome] else "ᶜ")
                if wanted.is_a(key, "event")
                else f"{label_of(key)}={column[outcome]}"
                for key, column in columns
            )
