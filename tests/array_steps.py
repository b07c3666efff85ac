"""Steps about arrays for tests, from a short notation, and their verdicts in this process."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from gpverify.audit.judging.dependencies import Graph
from gpverify.audit.judging.readings import StepJudge
from gpverify.audit.running import calls
from gpverify.audit.running.cache import Cache
from gpverify.audit.settings import Settings
from gpverify.claims.arrays import with_dimensions
from gpverify.reading.documents import read


def source_of(text, suffix=".md"):
    with TemporaryDirectory() as folder:
        path = Path(folder, f"page{suffix}")
        path.write_text(text, "utf-8")
        found = read(path)
    assert not found.problems
    return found


def page_of(formula, assume="", define=()):
    """`assume` is parted by semicolons, and `A: m n` is short for A ∈ ℝ^{m×n}."""

    def spelt(tex):
        if shaped := re.fullmatch(r"([^:]+): (\S+)(?: (\S+))?", tex):
            size = r" \times ".join(filter(None, shaped.groups()[1:]))
            return rf"{shaped[1]} \in \mathbb{{R}}^{{{size}}}"
        return tex

    parts = assume.split(";") if isinstance(assume, str) else assume
    given = [("assume", spelt(x.strip())) for x in parts if x.strip()]
    given += [("define", tex) for tex in define]
    return "".join(f"<!-- gpverify: {verb} {tex} -->\n" for verb, tex in given) + f"$$ {formula} $$"


def goal_of(formula, assume=""):
    (step,) = source_of(page_of(formula, assume)).claims[-1].steps
    assert step.readings, step.unchecked_because
    return with_dimensions(step.readings[0].statement.goal())


class InProcess:
    def __init__(self, repairs):
        self._repairs = repairs

    def call(self, seconds, load, *args):
        return args[1] if load is calls.advise and not self._repairs else load()(*args)


def judgements(text, suffix=".md", repairs=False):
    """The line and the judgement of each step of a page."""
    graph = Graph([source_of(text, suffix)])
    judge = StepJudge(graph, Settings(), Cache(None))
    steps = [id for position in range(len(graph.claims)) for id in graph.steps_of(position)]
    return [
        (graph.step(id).location.line, judge.step(InProcess(repairs), id).judgement) for id in steps
    ]


def verdicts(text):
    """The verdicts of a page's claims, with `suspect` apart from `open`."""
    found = [judgement for _, judgement in judgements(text) if judgement.verdict != "assumed"]
    return " ".join("suspect" if one.suspect else one.verdict for one in found)
