"""What a worker can be asked to do.

Each function here imports and returns the one that does the work. It is called in the worker, so
the parent process never loads the kernel, the numerics or the reader.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from gpverify.audit.diagnosis.mending.requests import CheckedPage, FailingStep, Mend
from gpverify.audit.judging.tasks import Task
from gpverify.audit.results import Judgement
from gpverify.audit.running.serving import extend_time_limit
from gpverify.audit.settings import Precision
from gpverify.claims.claims import Reading, Slip, Source
from gpverify.claims.statements import FormulaStatement, Goal
from gpverify.crosscheck.findings import Finding
from gpverify.errors import GpverifyError

CHARACTERS_A_SECOND = 2000  # a tenth of the pace at which dense mathematics is read


def load_python() -> Callable[[Path], Source]:
    from gpverify.authoring.loading import load

    return load


def read_document() -> Callable[[Path, Sequence[str], Sequence[str]], Source]:
    from gpverify.reading.documents import read

    def allow_for(characters: int) -> None:
        extend_time_limit(characters / CHARACTERS_A_SECOND)

    return partial(read, on_size=allow_for)


def judge() -> Callable[[Task, Precision], Judgement]:
    from gpverify.audit.judging import verdicts

    return verdicts.judge


def advise() -> Callable[[Reading, Judgement, Precision], Judgement]:
    from gpverify.audit.diagnosis import advice

    return advice.advise


def mend() -> Callable[[CheckedPage, FailingStep, Precision], Mend | None]:
    from gpverify.audit.diagnosis.mending import search

    return search.mend


def near_miss() -> Callable[[Reading, tuple[Slip, ...], Precision], Judgement]:
    from gpverify.audit.diagnosis import near_misses

    return near_misses.near_miss


def as_identity() -> Callable[[Goal], Finding]:
    from gpverify.crosscheck import identities

    return identities.as_identity


def at_drawn_points() -> Callable[[Goal, int], Finding]:
    from gpverify.crosscheck import at_points

    return at_points.at_drawn_points


def sympy_expression() -> Callable[[FormulaStatement, Precision], list[str]]:
    from gpverify.crosscheck.identities import expression

    return lambda statement, _: [expression(statement.goal())]


def both_sides() -> Callable[[FormulaStatement, str, Precision], list[str] | GpverifyError]:
    from gpverify.audit.explain import hypotheses

    return hypotheses.both_sides


def needed_hypotheses() -> Callable[[FormulaStatement, Precision], list[str]]:
    from gpverify.audit.explain import hypotheses

    return hypotheses.needed_hypotheses
