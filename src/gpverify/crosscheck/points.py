"""The points of a goal's domain: a Hypothesis strategy, and the boundary as explicit examples."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeAlias
from zlib import crc32

from hypothesis import strategies

from gpverify.claims.statements import Goal
from gpverify.crosscheck.evaluation import Bound, Evaluator, Unknown, is_finite
from gpverify.crosscheck.functions import MP, CannotEvaluate, Real, Undefined, whole
from gpverify.drawing import below
from gpverify.syntax import terms as t
from gpverify.syntax.queries import conjuncts, quantified_conjuncts

# Binary fractions, so that sums and products of them are exact.
_ORDINARY = 1.375, 0.625, 2.375, 0.875, 1.625, 3.125, 0.375, 2.0, 3.0, 1.0, 4.0
_SPECIAL = 0.0, -0.625, -1.0, -2.375, -3.0, 0.5, 0.75
_BOUNDARIES = 0.0, 1.0
_PERIOD = 4  # after which a family's values repeat
_NUDGES = 0, 1, -1, 1 / 8, -1 / 8, 1 / 1024, -1 / 1024  # from where a hypothesis turns true
_BUDGET = 60_000

Name: TypeAlias = tuple[str, bool]  # with whether it is that of a family
Draft: TypeAlias = Mapping[Name, Sequence[float]]  # a symbol's value, or a family's in turn
Instance: TypeAlias = tuple[t.Condition, Bound]


@dataclass(frozen=True)
class Point:
    """The values of a draft, but for the `changes` that the hypotheses asked for."""

    draft: Draft
    changes: Mapping[Unknown, Real] = field(default_factory=dict)

    def __call__(self, unknown: Unknown) -> Real:
        if unknown in self.changes:
            return self.changes[unknown]
        name, indices = unknown
        values = self.draft[name, bool(indices)]
        place = sum(index * weight for weight, index in enumerate(indices, 1)) - 1
        return MP.mpf(values[place % len(values)])

    def but(self, changes: Mapping[Unknown, Real]) -> "Point":
        return Point(self.draft, {**self.changes, **changes})


class Domain:
    """Each name's own range gives its values. Hypotheses that tie names are met afterwards."""

    def __init__(self, goal: Goal) -> None:
        everything = t.And((*goal.hypotheses, goal.conclusion))
        names = [(name, False) for name in sorted(everything.free)]
        names += [(name, True) for name in sorted(everything.family_names)]
        self._ranges: dict[Name, list[t.Condition]] = {name: [] for name in names}
        self._ties: list[t.Condition] = []
        for hypothesis in conjuncts(*goal.hypotheses):
            self._file(hypothesis)
        ends = [end for p in everything.walk() if isinstance(p, t.Iterated) for end in p.outer]
        self._sizes = {name for end in ends for name in end.free}
        self._values = {name: self._choices(name) for name in names}

    def _file(self, hypothesis: t.Condition) -> None:
        if isinstance(hypothesis, t.ForAll) and not is_finite(hypothesis):
            for _, body in quantified_conjuncts(hypothesis):
                members = {part for part in body.walk() if isinstance(part, t.Indexed)}
                indices = {i for member in members for i in member.indices}
                if len(members) != 1 or {p for p in body.walk() if type(p) is t.Symbol} - indices:
                    raise CannotEvaluate(f"no point can be drawn that meets {hypothesis}")
                self._ranges[members.pop().name, True].append(body)
            return
        self._ties.append(hypothesis)
        is_plain = not any(isinstance(part, t.Binder | t.Indexed) for part in hypothesis.walk())
        if len(hypothesis.free) == 1 and is_plain:
            self._ranges[min(hypothesis.free), False].append(hypothesis)

    def _allows(self, name: Name, value: Real) -> bool:
        evaluator = Evaluator(lambda u: MP.mpf(value if bool(u[1]) == name[1] else 1), _BUDGET)
        return all(map(evaluator.holds, self._ranges[name]))

    def _choices(self, name: Name) -> list[float]:
        """A name's values. The first is ordinary, and differs from name to name."""
        ordinary = [x for x in _ORDINARY if self._allows(name, x)]
        if name[0] not in self._sizes and (fractions := sum(x % 1 > 0 for x in ordinary) or 3):
            start = crc32(name[0].encode()) % fractions
            ordinary = ordinary[start:] + ordinary[:start]
        found = ordinary + [x for x in _SPECIAL if self._allows(name, x)]
        if not found and name[1]:
            raise CannotEvaluate(f"no value was found for the members of {name[0]}")
        return found or list(_ORDINARY)

    def _draft(self, name: Name, choices: Sequence[int]) -> list[float]:
        values = self._values[name]
        return [values[(choice + place) % len(values)] for place, choice in enumerate(choices)]

    def drafts(self) -> strategies.SearchStrategy[Draft]:
        def values_of(name: Name) -> strategies.SearchStrategy[list[float]]:
            choices = [below(len(self._values[name]))] * (_PERIOD if name[1] else 1)
            return strategies.tuples(*choices).map(lambda drawn: self._draft(name, drawn))

        return strategies.fixed_dictionaries({name: values_of(name) for name in self._values})

    def boundary(self) -> Iterator[Draft]:
        """An ordinary point with one name at the end of its range, such as E = 0 or n = 0.

        A family is there with its first member, and then with all.
        """
        base = {name: self._draft(name, [0] * (_PERIOD if name[1] else 1)) for name in self._values}
        for name, values in self._values.items():
            ends = [
                x for x in _BOUNDARIES if x in values and (not x or x in (min(values), max(values)))
            ]
            for end in ends if len(values) > 1 else ():
                yield {**base, name: [end, *base[name][1:]]}
                if name[1]:
                    yield {**base, name: [end]}

    def point(self, draft: Draft) -> Point | None:
        """A point near the draft at which all hypotheses hold, if one is found."""
        point, met = Point(draft), list[Instance]()
        evaluator = Evaluator(point, _BUDGET * (1 + len(self._ties)))

        def meets(candidate: Point, instances: Sequence[Instance]) -> bool:
            evaluator.source, evaluator.read = candidate, {}
            return all(evaluator.holds(*instance) for instance in instances)

        try:
            for tie in self._ties:
                evaluator.source = point
                for instance in list(_instances(evaluator, tie, {})):
                    if not meets(point, [instance]):
                        moves = self._moves(point, instance, list(evaluator.read))
                        mended = next((m for m in moves if meets(m, [instance, *met])), None)
                        if mended is None:
                            return None
                        point = mended
                    met.append(instance)
        except Undefined:
            return None
        # A changed size has other instances.
        return point if not point.changes or meets(point, [(c, {}) for c in self._ties]) else None

    def _moves(self, point: Point, failing: Instance, read: list[Unknown]) -> Iterator[Point]:
        """Other values for what a false hypothesis read: a member, a whole family, a symbol."""
        members = [unknown for unknown in reversed(read) if unknown[1]]
        families = [[m for m in members if m[0] == name] for name in dict(members)]
        symbols = [unknown for unknown in reversed(read) if not unknown[1]]
        for group in [[m] for m in members] + families + [[s] for s in symbols]:
            name = group[0][0], bool(group[0][1])

            def moved(value: Real, group: list[Unknown] = group) -> Point:
                return point.but(dict.fromkeys(group, MP.mpf(value)))

            yield from map(moved, self._values[name])
            if (root := _root(failing, moved, point(group[0]))) is not None:
                near = (root + nudge for nudge in _NUDGES)
                yield from (moved(value) for value in near if self._allows(name, value))


def _instances(evaluator: Evaluator, condition: t.Condition, bound: Bound) -> Iterator[Instance]:
    for part in conjuncts(condition):
        if isinstance(part, t.ForAll):
            for each in evaluator.each(part, bound):
                yield from _instances(evaluator, part.body, each)
        else:
            yield part, bound


def _root(instance: Instance, moved: Callable[[Real], Point], start: Real) -> Real | None:
    """The value at which the two sides of a comparison meet."""
    condition, bound = instance
    if not isinstance(condition, t.Compare):
        return None
    gap = condition.lhs - condition.rhs
    if any(isinstance(part, t.Integral) for part in gap.walk()):
        return None
    with suppress(Undefined, CannotEvaluate, ValueError, ZeroDivisionError):
        root = MP.findroot(lambda x: Evaluator(moved(x), _BUDGET).value(gap, bound), start)
        return root if (near := whole(root)) is None else MP.mpf(near)
    return None
