"""The HTML report: one file that needs no network and no script."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gpverify.audit.results import VERDICTS, Audit, ClaimResult, Kind, StepResult, Verdict
from gpverify.errors import Location
from gpverify.report import phrases, summaries
from gpverify.report.html import layout as graph
from gpverify.report.html import mathml, plot

LARGE = 1_000  # steps; above this, files start folded and only decided steps are typeset
PROMISES: dict[Verdict, str] = {
    "refuted": "fails at an exact point",
    "open": "not decided",
    "assumed": "taken without a check",
    "tested": "agreed at every point tried",
    "proved": "derived for the whole domain",
}
KINDS: dict[Kind, str] = {
    "definition": "taken as definitions",
    "model": "taken as the model",
    "theorem": "taken as known theorems",
    "equation": "taken as equations being solved",
    "trusted": "trusted by the author",
}


@dataclass(frozen=True)
class Chain:
    """A claim with its steps. `own` is its verdict leaving aside what it uses."""

    claim: ClaimResult
    anchor: str
    steps: list[StepResult]
    own: Verdict


def render(audit: Audit) -> str:
    audit = replace(audit, steps=tuple(map(copy, audit.steps)))  # each is found by its identity
    step_ids = _anchors("step", (s.name or s.claim or str(s.location) for s in audit.steps))
    anchor_of = {id(step): anchor for step, anchor in zip(audit.steps, step_ids, strict=True)}
    chains = _chains(audit)
    files = summaries.coverage(audit)
    by_file = defaultdict(list)
    for chain in chains:
        by_file[chain.claim.path].append(chain)
    labels = [phrases.clip(phrases.claim_label(claim), 28) for claim in audit.claims]
    named = {step.name: anchor_of[id(step)] for step in audit.steps if step.name}
    named |= {chain.claim.name: chain.anchor for chain in chains if chain.claim.name}
    paths = [file.path for file in files]

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.filters |= {
        "anchor": lambda step: anchor_of[id(step)],
        "typeset": mathml.typeset,
        "typeset_source": mathml.typeset_source,
        "chart": plot.chart,
        "number": "{:,}".format,
    }
    environment.globals |= {
        "phrases": phrases,
        "summaries": summaries,
        "graph": graph,
        "promises": PROMISES,
        "kinds": defaultdict(lambda: "resting on an assumed step", KINDS),
        "named": named,
        "chains": chains,
        "large": len(audit.steps) > LARGE,
    }
    return environment.get_template("report.html").render(
        audit=audit,
        files=files,
        file_anchors=dict(zip(paths, _anchors("file", paths), strict=True)),
        neediest=sorted(files, key=summaries.neediest_first),
        by_file=by_file,
        facts=Counter(fact for step in audit.steps for fact in step.facts),
        labels=labels,
        drawing=graph.draw([claim.uses for claim in audit.claims], labels),
    )


def _printable(value: object) -> object:
    if isinstance(value, str | Location) and not isinstance(value, Markup):
        return phrases.printable(str(value))
    return value


def _chains(audit: Audit) -> list[Chain]:
    anchors = _anchors("claim", (c.name or f"{c.path}:{c.line}" for c in audit.claims))
    chains = []
    for claim, anchor in zip(audit.claims, anchors, strict=True):
        steps = [audit.steps[position] for position in claim.steps]
        own = min((step.verdict for step in steps), key=VERDICTS.index, default=claim.verdict)
        chains.append(Chain(claim, anchor, steps, own))
    return chains


def _anchors(prefix: str, names: Iterable[str]) -> list[str]:
    """Distinct, readable ids, which last as long as the names do."""
    seen: Counter[str] = Counter()
    anchors = []
    for name in names:
        slug = re.sub(r"\W+", "-", name).strip("-")[-80:]
        seen[slug] += 1
        anchors.append(f"{prefix}-{slug}" + (f".{seen[slug]}" if seen[slug] > 1 else ""))
    return anchors
