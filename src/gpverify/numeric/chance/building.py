"""Grows a table one variable at a time, with the hypotheses built in. They are checked after."""

from collections.abc import Iterator
from contextlib import suppress
from math import isqrt
from random import Random

from flint import fmpq, fmpq_mat

from gpverify.claims.chance import moments_in, probability
from gpverify.numeric.arithmetic.reals import NIL, UNIT
from gpverify.numeric.chance import event_tables
from gpverify.numeric.chance.requirements import Requirements, covariance, mean, members_in
from gpverify.numeric.chance.tables import LARGEST_COUNT, Bound, Column, Table, Unusable
from gpverify.numeric.sampling.unknowns import Key
from gpverify.syntax import terms as t

Law = dict[fmpq, fmpq]  # the probability of each value
_MOST_OUTCOMES, _CROWDED = 600, 12
_VALUES = [fmpq(x) for x in (0, 1, 2, -1, 3, -2, 4, 5, -3, 7, 12)] + [fmpq(1, 2), fmpq(1, 4)]


class Builder:
    """`points` values go to a variable, times `scale`.

    A `fair` table has a parity: only pairs are independent.
    """

    def __init__(
        self,
        table: Table,
        wanted: Requirements,
        random: Random,
        points: int,
        fair: bool,
        scale: fmpq,
    ) -> None:
        self._table, self._wanted, self._random = table, wanted, random
        self._points, self._fair, self._scale = points, fair, scale
        self._common: dict[str, Law] = {}
        self._stated = list(self._stated_moments())

    def build(self) -> None:
        wanted = self._wanted
        givens = {key for _, _, given in wanted.independences for key in given}
        for node, _, bound in self._stated:
            for part in (*node.given, node.event):
                givens |= {key for key, _ in members_in(part, self._table, bound)}
        tied = {key for left, right, _ in wanted.independences for key in left + right}
        order = self._random.sample(wanted.variables, len(wanted.variables))
        for key in sorted(order, key=lambda key: (key not in givens, key not in tied)):
            self._add(key)
        if self._are_linear() and wanted.unmet(chance=True):
            event_tables.fill(self._table, wanted.variables, self._stated, self._random)

    def _are_linear(self) -> bool:
        """Whether only probabilities of a few events are stated, and no independence."""
        wanted = self._wanted
        return (
            0 < len(wanted.variables) <= event_tables.MOST_EVENTS
            and all(wanted.is_a(key, "event") for key in wanted.variables)
            and not wanted.independences
            and len(self._stated) > 1
            and all(
                node.kind == "P" and not (node.given or value.free)
                for node, value, _ in self._stated
            )
        )

    def _stated_moments(self) -> Iterator[tuple[t.Moment, t.Term, Bound]]:
        """Each moment that a hypothesis gives a value, as `Cov(X_i, X_j) = ρ for i ≠ j` does."""
        for part, bound in self._wanted.instances:
            if isinstance(part, t.Or) and part.parts:
                *guards, part = part.parts
                if any(moments_in(*guards)) or any(self._table.truths(t.Or(tuple(guards)), bound)):
                    continue
            if isinstance(part, t.Compare) and part.op == "=":
                for node, value in ((part.lhs, part.rhs), (part.rhs, part.lhs)):
                    if isinstance(node, t.Moment):
                        yield node, value, bound

    def _add(self, key: Key) -> None:
        table = self._table
        targets = list(self._targets(key))
        parents = self._parents(key)
        if self._wanted.is_a(key, "iid") and key[0] in self._common:
            laws = [self._common[key[0]]] * len(table.weights)
        elif self._fair and len(table.columns) == 2 == len(self._wanted.variables) - 1:
            unequal = NIL if self._wanted.is_a(key, "event") else -UNIT
            pairs = zip(*table.columns.values(), strict=True)
            laws = [{UNIT if a == b else unequal: UNIT} for a, b in pairs]
        else:
            laws = self._laws(key, parents, targets)
            self._common[key[0]] = laws[0]
        rows = [(k, value, p) for k, law in enumerate(laws) for value, p in law.items()]
        if len(rows) > _MOST_OUTCOMES:
            raise Unusable("the table is too large")
        table.weights = [table.weights[k] * p for k, _, p in rows]
        table.columns = {name: [old[k] for k, _, _ in rows] for name, old in table.columns.items()}
        table.columns[key] = [value for _, value, _ in rows]

    def _parents(self, key: Key) -> list[Key]:
        """The earlier variables on which its law depends."""
        barred: set[Key] = set()
        for left, right, _ in self._wanted.independences:
            barred.update(right if key in left else left if key in right else ())
        if self._fair or self._wanted.is_a(key, "iid", "uncorrelated"):
            return []
        free = [other for other in self._table.columns if other not in barred]
        return [other for other in free if self._random.random() < 0.85]

    def _targets(self, key: Key) -> Iterator[tuple[str, Key, list[bool], Column]]:
        """A variable's stated moments: the kind, its partner, where it holds, and the value."""
        table = self._table
        for node, value, bound in self._stated:
            with suppress(Unusable):  # it is about a variable that comes later, or about a formula
                args = list(node.args)
                match args:
                    case [t.Indicator(t.And((one, other)))] if node.event == t.TRUE:
                        # P(A ∩ B) = v asks of the later event that P(B | A) = v / P(A).
                        if key in dict(members_in(one, table, bound)):
                            one, other = other, one
                        node, value = probability(other, event=one), value / probability(one)
                        args = list(node.args)
                match args:
                    case [t.Indicator(t.Compare(event, "!=", t.Number(0)))]:
                        args = [event]
                    case [t.Apply("pow", (base, t.Number(2)))] if node.kind == "E":
                        args = [base]
                keys = [table.key(arg, bound) for arg in args]
                if key in keys:
                    keys.remove(key)
                    kind = "E²" if node.kind == "E" and args != list(node.args) else node.kind
                    where, values = table.truths(node.event, bound), table.values(value, bound)
                    yield kind, (*keys, key)[0], where, values

    def _laws(
        self, key: Key, parents: list[Key], targets: list[tuple[str, Key, list[bool], Column]]
    ) -> list[Law]:
        """The variable's law at each outcome so far."""
        table, is_event = self._table, self._wanted.is_a(key, "event")
        stated: list[dict[str, fmpq]] = [{} for _ in table.weights]
        links: dict[Key, fmpq] = {}
        for kind, other, where, values in targets:
            for k, own in enumerate(stated):
                value = values[k % len(values)]
                if isinstance(value, fmpq) and where[k % len(where)]:
                    if other == key:
                        name = {"P": "E", "Cov": "Var", "SD": "Var"}.get(kind, kind)
                        own[name] = value**2 if kind == "SD" else value
                    elif other in table.columns and (kind == "Cov" or not value):
                        links[other] = value
        for own in (own for own in stated if "E²" in own):
            own.setdefault("Var", own["E²"] - own.setdefault("E", NIL) ** 2)
        is_even = all(own == stated[0] for own in stated)
        if is_even and not is_event and (stated[0] or links):
            return self._regressed(key, parents, stated[0], links)
        laws: dict[int, Law] = {}
        marks = [[own.get(kind, NIL) for own in stated] for kind in ("E", "Var")]
        is_crowded = len(table.weights) >= _CROWDED and len(parents) > 1
        for cell in table.cells([*marks, *[table.columns[parent] for parent in parents]]):
            law = self._law(key, stated[cell[0]], 1 if is_crowded else self._points)
            laws |= dict.fromkeys(cell, law)
        return [laws[k] for k in range(len(table.weights))]

    def _regressed(
        self, key: Key, parents: list[Key], stated: dict[str, fmpq], links: dict[Key, fmpq]
    ) -> list[Law]:
        """A linear function of earlier variables plus noise, which keeps the stated moments."""
        table, slopes = self._table, {}
        if any(links.values()):
            matrix = fmpq_mat([[covariance(table, a, b) for b in links] for a in links])
            if not matrix.det():
                raise Unusable("the stated covariances are degenerate")
            solved = matrix.solve(fmpq_mat([[value] for value in links.values()]))
            slopes = {other: solved[row, 0] for row, other in enumerate(links)}
        elif parents and not links:
            slopes = {self._random.choice(parents): self._random.choice([UNIT, -UNIT, UNIT / 2])}
        shifts = [NIL] * len(table.weights)
        for other, slope in slopes.items():
            centre = mean(table, other)
            shifts = [
                s + slope * (x - centre) for s, x in zip(shifts, table.columns[other], strict=True)
            ]
        if "Var" in stated:
            explained = sum((w * s * s for w, s in zip(table.weights, shifts, strict=True)), NIL)
            if explained > stated["Var"] and not links:
                shifts, explained = [NIL] * len(shifts), NIL
            stated = {**stated, "Var": stated["Var"] - explained}
        noise = self._law(key, stated, self._points)
        return [{value + shift: p for value, p in noise.items()} for shift in shifts]

    def _law(self, key: Key, stated: dict[str, fmpq], points: int) -> Law:
        random, centre, variance = self._random, stated.get("E"), stated.get("Var")
        if self._wanted.is_a(key, "event"):
            drawn = UNIT / 2 if self._fair else fmpq(random.randint(1, 2 * points), 2 * points + 1)
            p = drawn if centre is None else centre
            if not 0 <= p <= 1:
                raise Unusable("a stated probability is not one")
            return {value: mass for value, mass in ((UNIT, p), (NIL, 1 - p)) if mass}
        if self._fair and not stated:
            return {UNIT: UNIT / 2, -UNIT: UNIT / 2}
        pool = self._allowed(key)
        values = random.sample(pool[: 3 * self._points - 2], min(points, len(pool)))
        marks = [mark for mark in self._wanted.thresholds[key] if mark not in values]
        if marks and random.random() < 0.8:
            mark = random.choice(marks) + random.choice([0, 0, 1, -1])
            values[0] = values[0] if mark in values else mark
        shares = [
            1 if points == 2 and random.random() < 0.6 else random.randint(1, 3) for _ in values
        ]
        law = {value: fmpq(share, sum(shares)) for value, share in zip(values, shares, strict=True)}
        own = sum((value * p for value, p in law.items()), NIL)
        if variance is not None:
            return self._with_variance(values[0] if centre is None else centre, variance)
        if centre is None:
            return law
        if own > 0 and centre > 0 and min(pool) >= 0:  # scaling keeps the sign
            return {value * centre / own: p for value, p in law.items()}
        return {value - own + centre: p for value, p in law.items()}

    def _with_variance(self, centre: fmpq, variance: fmpq) -> Law:
        """Values a below and b above the mean have variance ab, and a third may sit at the mean."""
        if variance < 0:
            raise Unusable("a stated variance is negative")
        if not variance:
            return {centre: UNIT}
        rest = UNIT if self._points == 2 else fmpq(self._random.randint(1, 3), 4)
        below = self._random.choice([UNIT, UNIT, 2 * UNIT, UNIT / 2])
        root = fmpq(isqrt(int(variance.p)), isqrt(int(variance.q)))
        if self._points == 2 and root**2 == variance and self._random.random() < 0.5:
            below = root  # a fair coin is the easiest to check by hand
        above = variance / rest / below
        law = {centre - below: rest * above / (below + above), centre: 1 - rest}
        law[centre + above] = rest * below / (below + above)
        return {value: p for value, p in law.items() if p}

    def _allowed(self, key: Key) -> list[fmpq]:
        """The values that meet the hypotheses on this variable alone, such as `X > 0`."""
        pool = [self._scale * value for value in _VALUES]
        pool = _VALUES[: LARGEST_COUNT + 1] if key in self._wanted.counts else pool
        for part, bound in self._wanted.instances:
            if (
                isinstance(part, t.Compare | t.Or | t.IsInteger)
                and part.sort.random
                and not any(moments_in(part))
            ):
                with suppress(Unusable):
                    trial = Table(self._table.constant, [UNIT] * len(pool), {key: pool})
                    pool = [x for x, ok in zip(pool, trial.truths(part, bound), strict=False) if ok]
            if not pool:
                raise Unusable("no value was found for a variable")
        return pool
