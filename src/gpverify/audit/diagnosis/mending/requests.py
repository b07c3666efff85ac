"""What a worker is asked about a failing step of a document, and what it answers."""

from dataclasses import dataclass
from pathlib import Path

from gpverify.audit.judging.tasks import bare
from gpverify.audit.results import Passing
from gpverify.claims.claims import Consulted, Step
from gpverify.claims.pages import Change, StepKey
from gpverify.errors import Location


@dataclass(frozen=True)
class CheckedPage:
    """A document, and what is known of its steps. `failing` are refuted or suspect.

    The diagnosis of each of the `editable` has found an edit of its terms.
    """

    file: Path
    consulted: tuple[Consulted, ...]
    assume: tuple[str, ...]
    define: tuple[str, ...]
    refuted: frozenset[StepKey]
    failing: frozenset[StepKey]
    passing: frozenset[StepKey]
    others: frozenset[StepKey]
    editable: frozenset[StepKey]


@dataclass(frozen=True)
class FailingStep:
    """`places` are those of its chain, of its premises, and of the steps that use either."""

    key: StepKey
    content: object
    places: frozenset[Location]


@dataclass(frozen=True)
class Mend:
    """An edit, and the verdict of each step that it makes pass. `breaks` passed without it.

    It `is_carried` if that step only works on from the edited member, which no premise can excuse.
    It `is_local` if it rests on nothing but the steps at the failing step's `places`, and what they
    used before the edit.
    """

    change: Change
    mended: tuple[tuple[StepKey, Passing], ...]
    breaks: Location | None = None
    is_carried: bool = False
    is_local: bool = False

    @property
    def steps(self) -> set[StepKey]:
        return {key for key, _ in self.mended}


def content(step: Step | None) -> object:
    """All that a step's verdict depends on."""
    return step and (bool(step.unchecked_because), [bare(reading) for reading in step.readings])


def premises(step: Step) -> set[Location]:
    return {premise.location for reading in step.readings for premise in reading.premises}
