import pytest

from gpverify.audit.judging.dependencies import Graph
from gpverify.audit.judging.readings import StepJudge
from gpverify.audit.results import PASSING
from gpverify.audit.running import calls
from gpverify.audit.running.cache import Cache
from gpverify.audit.settings import Settings


class InProcess:
    """Stands in for a worker. It seeks repairs, which are slow, only if they settle a verdict."""

    def __init__(self, step=None):
        excuse = step and step.excuse_if_false
        self.repairs = excuse and excuse.unless_repaired

    def call(self, seconds, load, *args):
        return args[1] if load is calls.advise and not self.repairs else load()(*args)


@pytest.fixture
def judged():
    """The audit's verdict on each step of a source, with `holds` for proved or tested."""

    def verdicts(source):
        graph = Graph([source])
        judge = StepJudge(graph, Settings(), Cache(None))
        steps = [id for position in range(len(graph.claims)) for id in graph.steps_of(position)]
        found = [judge.step(InProcess(graph.step(id)), id).judgement.verdict for id in steps]
        return ["holds" if verdict in PASSING else verdict for verdict in found]

    return verdicts
