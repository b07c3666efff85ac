"""The numeric check of a goal about vectors and matrices."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from random import Random

from flint import ctx

from gpverify.claims.arrays import with_dimensions
from gpverify.claims.statements import Goal, Relation
from gpverify.errors import GpverifyError
from gpverify.numeric.arithmetic.reals import CannotEvaluate, NoValue, Undefined
from gpverify.numeric.arrays import calculus, point_text
from gpverify.numeric.arrays import matrices as m
from gpverify.numeric.arrays.drawing import Drawer
from gpverify.numeric.arrays.evaluation import AGREED_DIGITS, Evaluator, World
from gpverify.numeric.arrays.matrices import Matrix
from gpverify.numeric.arrays.points import LARGE, SMALL, USUAL, Plan, Point
from gpverify.numeric.counters import shortfall, targets
from gpverify.numeric.evidence import Effort, Evidence, Witness
from gpverify.numeric.replay import Replay
from gpverify.numeric.sampling.unknowns import Key, label_of
from gpverify.syntax.terms import Compare, Condition, Defined

_BITS, _SCREENED = 320, 2
_SPARE_ATTEMPTS, _SMALLER_ATTEMPTS, _GENERIC_FAILURES = 120, 12, 5
_WASTED, _PATIENCE = 12_000, 12  # operations on unusable points, for each of the first usable ones
_USUAL_ATTEMPTS, _LONGEST = 12, 20  # later ones are varied, with dimensions up to this
_LEAST_GENERIC = 0.2  # of the points behind a pass
_SOUGHT = 50  # points, where none can lead to a pass
_TRIAL = 40  # attempts, from which it is judged whether enough points will be found
_NO_POINT = "no matrices that satisfy the hypotheses were found"


def check_on_matrices(
    goal: Goal, effort: Effort, shrinks: bool = True, in_full: bool = False
) -> Evidence:
    """`in_full`, the points must be able to stand for all that meet the hypotheses."""
    plan = Plan(goal)
    if not plan.is_supported:
        return Evidence("undecided", reason="no such random or recursive family is built")
    agreed, generic, reason = 0, 0, _NO_POINT
    missing = targets(goal, plan.counters) if effort.points > _USUAL_ATTEMPTS else {}
    for attempt in range(attempts := _SPARE_ATTEMPTS + 3 * effort.points):
        # The share of the attempts or of the operations that is gone, whichever is larger.
        gone = max(attempt / attempts, plan.wasted / (_WASTED * (1 + _PATIENCE)))
        is_hopeless = attempt >= _TRIAL and agreed < gone * effort.points // 2
        if is_hopeless or plan.wasted > _WASTED * (1 + min(agreed, _PATIENCE)):
            break
        is_late = attempt >= _USUAL_ATTEMPTS
        is_varied = is_late and (attempt % 2 == 1 or attempt % 12 == 4)
        drawer = Drawer(Random(f"{effort.seed} {attempt}"), USUAL, attempt % 3 != 1, is_varied)
        far = {x: n for x, n in missing.items() if is_late and attempt % 6 == 0 and n <= _LONGEST}
        try:
            witness = _tried(point := Point(plan, drawer, far), attempt % 4 == 3)
        except NoValue as why:
            reason = f"{_NO_POINT}: {why.reason}" if why.reason.endswith("met") else why.reason
            if attempt >= 8 and not agreed and not why.reason.endswith("met") and attempt % 8 == 0:
                break
            continue
        if witness:
            others = _smaller(plan, effort.seed) if shrinks else ()
            found = min([witness, *others], key=lambda w: len(str(w.values)))
            return Evidence("failed", agreed, witness=found)
        if drawer.generic:
            generic += 1
            missing = {x: n for x, n in missing.items() if not point.reaches(x, n)}
        is_unfair = in_full and plan.solved is not None  # so only a witness is sought
        if (agreed := agreed + 1) >= (_SOUGHT if is_unfair else effort.points):
            if in_full and (doubt := _doubt(plan, missing, generic / agreed)):
                return Evidence("undecided", agreed, reason=doubt)
            return Evidence("agreed", agreed, AGREED_DIGITS)
    few = f"only {agreed} of {effort.points} points could be checked: {reason}"
    return Evidence("undecided", agreed, reason=few if agreed else reason)


def _doubt(plan: Plan, missing: Mapping[str, int], generic_share: float) -> str:
    if plan.solved is not None:
        return f"it holds for some solutions of {plan.solved}, which cannot stand for all"
    if generic_share < _LEAST_GENERIC:
        return "it holds for the special matrices that met the hypotheses, but others may too"
    return shortfall(missing)


def generic_failure(goal: Goal, seed: int) -> Witness | None:
    """A witness, if the goal fails at every point tried that has no special value."""
    plan = Plan(goal)
    for equal_sizes in (False, True):
        failures: list[Witness] = []
        plan.wasted = 0
        for attempt in range(_SPARE_ATTEMPTS // 2):
            if plan.wasted > _WASTED * (1 + len(failures)):
                break
            try:
                drawer = Drawer(Random(f"generic {seed} {attempt}"), LARGE, True)
                witness = _tried(Point(plan, drawer), equal_sizes)
            except NoValue:
                continue
            if witness is None:
                return None
            if len(failures := [*failures, witness]) >= _GENERIC_FAILURES:
                return min(
                    [*failures, *_smaller(plan, seed, True)], key=lambda w: len(str(w.values))
                )
    return None


def _smaller(plan: Plan, seed: int, generic: bool = False) -> Iterator[Witness]:
    for attempt in range(_SMALLER_ATTEMPTS):
        try:
            drawer = Drawer(Random(f"small {seed} {attempt}"), SMALL, generic or attempt % 3 > 0)
            if found := _tried(Point(plan, drawer), attempt % 2 == 1):
                yield found
        except NoValue:
            continue


def _tried(point: Point, equal_sizes: bool) -> Witness | None:
    """The witness at one point, if the goal fails there."""
    plan = point.plan
    with ctx.workprec(calculus.BITS if plan.has_calculus else _BITS):
        try:
            at = point.build(equal_sizes)
        except NoValue:
            plan.wasted += point.spent
            raise
        known = len(point.values)
        found = _replayed(plan.goal.conclusion, at)
        if len(point.values) > known and not found.holds and point.unmet(Evaluator(point)):
            raise CannotEvaluate("a hypothesis on a member was not met")
        if found.holds:
            return None
        is_exact = "." not in found.lhs + found.rhs
        certified = None if point.is_estimated else "exact" if is_exact else "ball"
        values = point_text.written(point)
        return Witness(values, found.lhs, found.rhs, found.undefined, certified)  # type: ignore[arg-type]


def _replayed(conclusion: Condition, at: Evaluator, always_shown: bool = False) -> Replay:
    at.world.operations, undefined = 0, None
    try:
        holds = at.holds(conclusion, strict=True)
    except Undefined as fault:
        culprit = "" if fault.culprit is None else f"{fault.culprit} is undefined: "
        holds = at.holds(conclusion)  # another alternative may be true
        undefined = None if holds else culprit + fault.reason
    sides = ["", ""]
    if isinstance(conclusion, Compare) and (always_shown or not holds):
        for place, side in enumerate((conclusion.lhs, conclusion.rhs)):
            try:
                sides[place] = point_text.text(at.value(side), bool(side.sort.shape))
            except Undefined:
                sides[place] = "undefined"
    return Replay(sides[0], sides[1], holds, undefined)


class _Given(World):
    def __init__(self, values: Mapping[str, Matrix]) -> None:
        super().__init__()
        self._values = values

    def value(self, key: Key, size: tuple[int, int], outcome: int) -> Matrix:
        if (name := label_of(key)) not in self._values:
            raise GpverifyError(f"no value is given for {name}")
        if m.size(found := self._values[name]) != size:
            raise GpverifyError(
                "{} is {} × {}, but must be {} × {}".format(name, *m.size(found), *size)
            )
        return found


def values_at(goal: Goal, texts: Mapping[str, str]) -> Replay:
    """What a goal comes to at the values that a user has typed, such as `A=[1 2; 3 4]`."""
    world = _Given({name: point_text.read(name, text) for name, text in texts.items()})
    unmet = []
    with ctx.workprec(calculus.BITS):
        try:
            found = _replayed(goal.conclusion, Evaluator(world), always_shown=True)
        except NoValue as why:
            return Replay("unknown", "unknown", None, why.reason)
        for hypothesis in goal.hypotheses:
            try:
                unmet += [] if Evaluator(world).holds(hypothesis) else [str(hypothesis)]
            except (NoValue, GpverifyError):
                continue
    return Replay(found.lhs, found.rhs, found.holds, found.undefined, tuple(unmet))


class Screen:
    """A few generic points of a relation, at which many conclusions can be tried quickly."""

    def __init__(self, relation: Relation, where_defined: bool, seed: int = 0) -> None:
        defined = (Defined(side) for side in (relation.lhs, relation.rhs) if where_defined)
        goal = replace(relation, hypotheses=(*relation.hypotheses, *defined)).goal()
        plan = Plan(with_dimensions(goal))
        self._bits = calculus.BITS if plan.has_calculus else _BITS
        self._points: list[Evaluator] = []
        for attempt in range(_SPARE_ATTEMPTS // 3 if plan.is_supported else 0):
            point = Point(plan, Drawer(Random(f"screen {seed} {attempt}"), USUAL, True))
            with suppress(NoValue), ctx.workprec(self._bits):
                self._points.append(point.build(equal_sizes=attempt % 8 == 7))
            plan.wasted += point.spent
            if len(self._points) == _SCREENED or plan.wasted > _WASTED:
                break

    def passes(self, conclusion: Condition) -> bool:
        try:
            with ctx.workprec(self._bits):
                for at in self._points:
                    at.world.operations = 0
                    if not at.holds(conclusion):
                        return False
        except NoValue:
            return False
        return bool(self._points)
