"""The HTML report: one file that needs no network, and works without its script."""

import re
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import groupby, takewhile
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gpverify.audit.results import VERDICTS, Audit, ClaimResult, Kind, Math, StepResult, Verdict
from gpverify.errors import Location
from gpverify.report import phrases, summaries
from gpverify.report.html import displays, documents, mathml, plot
from gpverify.report.html import layout as graph

LARGE = 1_000  # steps; above this, files start folded and the details of steps are plain text
_TEMPLATES = Path(__file__).with_name("templates")
_DECLARED = r"[^ ]+ (?:∈ ℤ|[>≥] 0|≥ 1|random)"
_DECLARATION = re.compile(rf"{_DECLARED}(?: and {_DECLARED})*(?: for all \w+)?|wherever .*")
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


@dataclass(frozen=True)
class Shown:
    """A file in the report: its page if it is a document, and the chains that are on no page."""

    file: summaries.Coverage
    anchor: str
    page: documents.Page | None
    chains: list[Chain]

    @cached_property
    def steps(self) -> list[StepResult]:
        listed = [step for chain in self.chains for step in chain.steps]
        return [*(self.page.steps if self.page else ()), *listed]


def render(audit: Audit) -> str:
    audit = replace(audit, steps=tuple(map(copy, audit.steps)))  # each is found by its identity
    step_ids = _anchors("step", (s.name or s.claim or str(s.location) for s in audit.steps))
    anchor_of = {id(step): anchor for step, anchor in zip(audit.steps, step_ids, strict=True)}
    chains, mistakes = _chains(audit), summaries.mistakes(audit)
    files = summaries.coverage(audit)
    shown, file_anchors = _files(files, documents.pages(audit, mistakes), chains)
    home = {id(step): one.anchor for one in shown for step in one.steps}
    mistake_of = {id(step): mistake for mistake in mistakes for step in mistake.steps}
    labels = [phrases.clip(phrases.claim_label(claim), 28) for claim in audit.claims]
    named = {step.name: anchor_of[id(step)] for step in audit.steps if step.name}
    named |= {chain.claim.name: chain.anchor for chain in chains if chain.claim.name}
    folder = _common_folder([file.path for file in files])
    script = (_TEMPLATES / "report.js").read_text("utf-8")

    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.filters |= {
        "anchor": lambda step: anchor_of[id(step)],
        "home": lambda step: home[id(step)],
        "mistake": lambda step: mistake_of.get(id(step)),
        "sentence": _sentence,
        "having": _having,
        "runs": _runs,
        "short": lambda place: str(place).removeprefix(folder),
        "telling_first": _telling_first(audit),
        "typeset": mathml.typeset,
        "typeset_source": mathml.typeset_source,
        "chart": plot.chart,
        "number": "{:,}".format,
    }
    environment.tests["mistaken"] = lambda step: id(step) in mistake_of
    environment.globals |= {
        "phrases": phrases,
        "summaries": summaries,
        "displays": displays,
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
        shown=shown,
        folder=folder,
        mistakes=mistakes,
        file_anchors=file_anchors,
        neediest=sorted(files, key=summaries.neediest_first),
        facts=Counter(fact for step in audit.steps for fact in step.facts),
        labels=labels,
        drawing=graph.draw([claim.uses for claim in audit.claims], labels),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _files(
    files: Sequence[summaries.Coverage],
    pages: Mapping[str, documents.Page],
    chains: Sequence[Chain],
) -> tuple[list[Shown], dict[str, str]]:
    """The files to show, and the anchor of each path. An included file is on its host's page."""
    paths = [file.path for file in files]
    anchors = dict(zip(paths, _anchors("file", paths), strict=True))
    placed = {id(step) for page in pages.values() for step in page.steps}
    rest = defaultdict(list)
    for chain in chains:
        if steps := [step for step in chain.steps if id(step) not in placed]:
            rest[chain.claim.path].append(replace(chain, steps=steps))
    hosts = {path: page.file.path for page in pages.values() for path in page.file.includes}
    hosts = {path: host for path, host in hosts.items() if path not in pages and not rest[path]}
    shown = [
        Shown(file, anchors[file.path], pages.get(file.path), rest[file.path])
        for file in files
        if file.path not in hosts
    ]
    return shown, {path: anchors[hosts.get(path, path)] for path in paths}


def _common_folder(paths: Sequence[str]) -> str:
    folders = zip(*[path.split("/")[:-1] for path in paths], strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda n: len(set(n)) == 1, folders))


def _sentence(words: str) -> Markup:
    """Advice, with what it has between backticks as code."""
    parts = enumerate(phrases.printable(f"{words[:1].upper()}{words[1:]}.").split("`"))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in parts)


def _having(steps: Iterable[StepResult]) -> str:
    """The classes by which filters find an element that shows these steps."""
    found = {step.verdict for step in steps}
    return " ".join(f"has-{verdict}" for verdict in VERDICTS if verdict in found)


def _runs(steps: Iterable[StepResult]) -> list[tuple[Verdict, int]]:
    """The verdicts in the order of the page, each with how often it comes in a row."""
    return [(verdict, len(list(run))) for verdict, run in groupby(s.verdict for s in steps)]


def _telling_first(audit: Audit) -> Callable[[Iterable[Math]], list[Math]]:
    """Sorts hypotheses: those that only declare a symbol last, and else the rarest first."""
    uses = Counter(condition.text for step in audit.steps for condition in step.domain)
    return lambda domain: sorted(
        domain, key=lambda one: (bool(_DECLARATION.fullmatch(one.text)), uses[one.text])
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
