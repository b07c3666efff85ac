"""The judgements of a page's steps, made in this process."""

from gpverify.audit.judging import verdicts
from gpverify.audit.judging.dependencies import Graph
from gpverify.audit.judging.readings import StepJudge
from gpverify.audit.judging.tasks import Task
from gpverify.audit.running import calls
from gpverify.audit.running.cache import Cache
from gpverify.audit.settings import Precision, Settings
from gpverify.reading.documents import read


class InProcess:
    """Stands in for a worker. It seeks repairs, which are slow, only if they settle a verdict."""

    def __init__(self, step=None):
        excuse = step and step.excuse_if_false
        self.repairs = excuse and excuse.unless_repaired

    def call(self, seconds, load, *args):
        return args[1] if load is calls.advise and not self.repairs else load()(*args)


def judgements(page, steps=slice(None)):
    graph = Graph([read(page)])
    judge = StepJudge(graph, Settings(), Cache(None))
    ids = [id for position in range(len(graph.claims)) for id in graph.steps_of(position)]
    return [judge.step(InProcess(graph.step(id)), id) for id in ids[steps]]


def last_step(folder, text):
    """Of a page with this text, in which each display gets a line of its own."""
    page = folder / "page.md"
    page.write_text(text.replace("$$ ", "\n$$ ") + "\n", encoding="utf-8")
    return judgements(page, slice(-1, None))[0]


def verdict(step):
    """Of the likeliest reading alone."""
    if step.unchecked_because:
        return "open"
    found = verdicts.judge(Task(step.readings[0]), Precision()).verdict
    return "open" if found == "refuted" and step.excuse_if_false else found
