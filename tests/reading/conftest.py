import pytest
from judging import InProcess, judgements

from gpverify.audit.judging.dependencies import Graph
from gpverify.audit.judging.readings import StepJudge
from gpverify.audit.results import PASSING
from gpverify.audit.running.cache import Cache
from gpverify.audit.settings import Settings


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


@pytest.fixture
def judged_page(tmp_path):
    def of(text):
        path = tmp_path / "page.md"
        path.write_text(text.replace("$$ $$", "$$\n\n$$"), encoding="utf-8")
        return [judged.judgement for judged in judgements(path)]

    return of
