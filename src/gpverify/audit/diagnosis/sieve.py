"""A quick test of edited statements, which spares most of them a judgement."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice
from math import isfinite

from gpverify.audit.diagnosis.screen import Screen
from gpverify.audit.judging.tasks import claimed
from gpverify.audit.judging.verdicts import has_law, passing_verdict
from gpverify.audit.settings import Precision
from gpverify.claims.arrays import is_about_arrays
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Relation, Structural, is_about_chance, is_abstract
from gpverify.numeric.chance.concrete import Functions, unknown_calls
from gpverify.numeric.check import check
from gpverify.numeric.evidence import Effort
from gpverify.syntax.terms import Condition, Defined

_POINTS, _TABLES = 5, 2
_VARIED = 4  # a choice of unknown functions that are positive, and satisfy no simple identity


def seems_to_pass(reading: Reading, precision: Precision, is_thorough: bool = True) -> bool:
    """Whether a few points agree with it. Where those are dear, it is judged if `is_thorough`."""
    statement = claimed(reading)
    found: bool | None
    if isinstance(statement, Structural) or is_about_arrays(statement):
        found = None
    elif has_law(statement):
        from gpverify.audit.judging import laws

        found = laws.seems_to_hold(statement, precision)
    elif is_abstract(statement):
        from gpverify.audit.judging import chance

        found = chance.seems_to_hold(statement.goal(), precision)
    else:
        effort = Effort(precision.digits, _POINTS, precision.seed, aimed=False, shrinks=False)
        found = check(statement.goal(), effort).outcome == "agreed"
    if found is None and is_thorough:
        return bool(passing_verdict(reading, precision))
    return bool(found)


class Sieve:
    """The tables or functions on which an abstract relation fails, where most edits fail too."""

    def __init__(self, failing: Relation, precision: Precision) -> None:
        self._failing, self._precision = failing, precision

    def rules_out(self, edited: Relation) -> bool:
        failing = self._failing
        is_alike = _stated(edited) == _stated(failing) and _calls(edited) <= _calls(failing)
        return is_alike and self._test(edited)

    @cached_property
    def _test(self) -> Callable[[Relation], bool]:
        failing = self._failing
        if not is_abstract(failing) or has_law(failing) or is_about_arrays(failing):
            return lambda _: False
        return self._on_tables() if is_about_chance(failing) else self._on_functions()

    def _on_tables(self) -> Callable[[Relation], bool]:
        from gpverify.audit.judging.chance import failing_tables, typed
        from gpverify.numeric.chance.tables import Irregular, NoValue, Unusable

        tables = list(islice(failing_tables(self._failing.goal(), self._precision), _TABLES))

        def fails(edited: Relation) -> bool:
            """An edit that is undefined on each table, as `log(-p(x))` is, mends nothing either."""
            conclusion, undefined = typed(edited.goal()).conclusion, 0
            for table in tables:
                try:
                    if not table.satisfies(conclusion):
                        return True
                except (Irregular, NoValue):
                    undefined += 1
                except Unusable:
                    pass
            return 0 < undefined == len(tables)

        return fails

    def _on_functions(self) -> Callable[[Relation], bool]:
        failing = self._failing
        calls = unknown_calls(*failing.formulas(), *failing.hypotheses)
        concrete = Functions(calls, _VARIED, self._precision.seed).put_in
        lhs, rhs = concrete(failing.lhs), concrete(failing.rhs)
        hypotheses = tuple(map(concrete, failing.hypotheses))
        is_exact = failing.op == "=" and not failing.rounded
        plain = replace(failing, lhs=lhs, rhs=rhs, hypotheses=hypotheses)
        screen = Screen.of(plain) if is_exact else None

        def fails(edited: Relation) -> bool:
            with suppress(KeyError):  # a symbol that was bound, and has no value at this point
                sides = concrete(edited.lhs), concrete(edited.rhs)
                for at in screen.points[:1] if screen and edited.op == "=" else ():
                    return all(isfinite(at(side)) for side in sides) and not at.agree(*sides)
            return False

        return fails


@lru_cache(maxsize=2)
def _calls(relation: Relation) -> set[tuple[str, int]]:
    return {(call.name, len(call.args)) for call in unknown_calls(*relation.formulas())}


def _stated(relation: Relation) -> list[Condition]:
    return [h for h in relation.hypotheses if not isinstance(h, Defined)]
