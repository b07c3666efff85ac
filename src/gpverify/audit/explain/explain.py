"""One claim in full: its steps, what it rests on, the hypotheses it needs, or its values."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from gpverify.audit.judging.dependencies import Graph, StepId
from gpverify.audit.judging.propagation import weakest
from gpverify.audit.judging.tasks import claimed
from gpverify.audit.results import PASSING, StepResult
from gpverify.audit.running import calls
from gpverify.audit.running.discovery import default_paths, discover, shown
from gpverify.audit.running.workers import Aborted, Arguments
from gpverify.audit.session import Session
from gpverify.audit.settings import Precision, Settings
from gpverify.claims.statements import Structural
from gpverify.errors import GpverifyError, Location, Problem

Sections = dict[str, list[str]]


def explain(
    target: str, paths: Sequence[Path], settings: Settings, at: str | None
) -> Iterator[tuple[StepResult, Sections]]:
    """Each step of the claim or line, with titled lines to show below it."""
    where = place_of(target)
    files, problems = discover(paths or ([Path(where.path)] if where else default_paths(settings)))
    with Session(settings) as session:
        problems += [problem for source in session.load(files) for problem in source.problems]
        found = _find(session.graph, target, where, problems)
        for id in found:
            outcome = session.cross_checked({id[0]: session.check([id[0]])[0]})[id[0]]
            step, reading = outcome.steps[id[1]], session.judged[id].reading
            sections = {"Rests on": list(_dependencies(session, id))}
            sections["Assumes"] = [] if step.verdict == "assumed" else list(outcome.claim.assumes)
            sections["Notes"] = list(outcome.claim.notes) if id == found[-1] else []
            statement = claimed(reading) if reading else None
            if statement is None or isinstance(statement, Structural):
                if at is not None and len(found) == 1:
                    raise GpverifyError("this step has no formula to evaluate", step.location)
            elif at is not None:
                sections[f"At {at}"] = _ask(session, calls.both_sides, statement, at)
            elif step.verdict in PASSING and step.kind == "formula":
                sections["Hypotheses"] = _ask(session, calls.needed_hypotheses, statement)
            if statement is not None and not isinstance(statement, Structural) and at is None:
                sections["In SymPy"] = _ask(session, calls.sympy_expression, statement)
                sections["Cross-check"] = list(map(str, step.cross_check))
            yield step, {title: lines for title, lines in sections.items() if lines}


def place_of(target: str) -> Location | None:
    """The place that FILE:LINE or FILE:CELL:LINE names. Any other target is a name."""
    place = re.fullmatch(r"(.+?\.\w+):(?:(?:cell )?(\d+):)?(\d+)", target)
    return place and Location(shown(place[1]), int(place[3]), int(place[2]) if place[2] else None)


def _find(
    graph: Graph, target: str, where: Location | None, problems: Sequence[Problem]
) -> list[StepId]:
    steps = [id for position in range(len(graph.claims)) for id in graph.steps_of(position)]
    found, advice = _at_place(graph, steps, where) if where else _by_name(graph, steps, target)
    if found:
        return found
    if problems:
        raise GpverifyError(problems[0].message, problems[0].location)
    raise GpverifyError(f"no step {'at' if where else 'or claim is named'} {target}{advice}")


def _at_place(graph: Graph, steps: list[StepId], where: Location) -> tuple[list[StepId], str]:
    """The steps on a line, or of the claim that starts there, and a hint in case there are none."""

    def is_here(location: Location) -> bool:
        same_line = (shown(location.path), location.line) == (where.path, where.line)
        return same_line and where.cell in (None, location.cell)

    found = [id for id in steps if is_here(graph.step(id).location)]
    found = found or [id for id in steps if is_here(graph.claims[id[0]].location)]
    lines = sorted({graph.step(id).location.line for id in steps})
    nearest = min(lines, key=lambda line: abs(line - where.line), default=None)
    return found, "" if nearest is None else f": the nearest is on line {nearest}"


def _by_name(graph: Graph, steps: list[StepId], target: str) -> tuple[list[StepId], str]:
    """The steps that have a name or belong to its claim, and a hint in case there are none."""
    names = {id: (graph.claims[id[0]].name, graph.step(id).name) for id in steps}
    near = get_close_matches(target, [name for pair in names.values() for name in pair if name], 1)
    found = [id for id in steps if target in names[id]]
    return found, f": did you mean {near[0]}?" if near else ""


def _dependencies(session: Session, id: StepId) -> Iterator[str]:
    for use in session.graph.uses.get(id, []):
        (outcome,) = session.check([use.steps[0][0]])
        steps = [outcome.steps[index] for _, index in use.steps]
        yield f"{use.name}: {weakest(step.verdict for step in steps)} ({steps[0].location})"


def _ask(
    session: Session,
    function: Callable[[], Callable[[*Arguments, Precision], list[str] | GpverifyError]],
    *args: *Arguments,
) -> list[str]:
    settings = session.settings
    (reply,) = session.pool.map(
        lambda worker, _: worker.call(settings.timeout, function, *args, settings.precision), [None]
    )
    if isinstance(reply, GpverifyError):
        raise reply
    return [f"not settled: {reply.reason}"] if isinstance(reply, Aborted) else list(reply)
