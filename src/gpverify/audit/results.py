"""The results of an audit. They are plain data, and the JSON report holds these fields."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Final, Literal, get_args

from gpverify.claims.claims import AssumedKind, Convention, Premise
from gpverify.claims.pages import Change, Sheet, Spot
from gpverify.crosscheck.findings import Finding, Library
from gpverify.errors import Location, Problem
from gpverify.numeric.evidence import Plot, Witness

SCHEMA = 1
Verdict = Literal["refuted", "open", "assumed", "tested", "proved"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)  # weakest first
Passing = Literal["proved", "tested"]
PASSING: tuple[Passing, ...] = get_args(Passing)
UNDONE: Final = "the next step undoes this slip", "this step undoes the slip before it"
Kind = Literal["formula", "structural", "counterexample", "unread"] | AssumedKind


@dataclass(frozen=True)
class Math:
    """A formula as plain text and as LaTeX."""

    text: str
    latex: str


@dataclass(frozen=True)
class Formula:
    """A step as it was read. A statement that is not a relation has only `lhs`."""

    lhs: Math
    relation: Math | None = None
    rhs: Math | None = None

    @property
    def text(self) -> str:
        return " ".join(part.text for part in (self.lhs, self.relation, self.rhs) if part)


@dataclass(frozen=True)
class Inference:
    """A line of a proof tree, which is listed conclusion first with premises one level deeper."""

    depth: int
    rule: str
    conclusion: str
    side_conditions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Citation:
    """A fact of the library that a proof rests on."""

    name: str
    reference: str
    statement: Math | None = None


@dataclass(frozen=True)
class Repair:
    """A change that mends a failing step, and the verdict that the mended step earned."""

    message: str
    verdict: Passing
    edit: bool = False  # it changes the formula, and adds no condition
    change: Change | None = None  # the edit of a document
    carried_to: Location | None = None  # the next step, if that passes only with the slip in it
    condition: str = ""  # the hypotheses that it adds, in LaTeX


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """What checking found about a statement, wherever it stands."""

    verdict: Verdict
    reason: str
    witness: Witness | None = None
    cause: str | None = None  # the value of a `Cause`; a stored report may hold one that is retired
    directives: tuple[str, ...] = ()  # would settle an open step
    proof: tuple[Inference, ...] = ()
    facts: tuple[Citation, ...] = ()
    lemmas: tuple[str, ...] = ()  # the claims and steps that the proof itself took as given
    points: int = 0
    digits: int | None = None
    samples: dict[str, int] = field(default_factory=dict)
    repairs: tuple[Repair, ...] = ()
    plot: Plot | None = None
    suspect: bool = False  # open, but it looks wrong
    conflict: bool = False  # both proved and refuted, which is a bug in gpverify


@dataclass(frozen=True, kw_only=True)
class StepResult(Judgement):
    """A step and its verdict. `key` identifies it by name or content, wherever its line is."""

    path: str
    line: int
    cell: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    claim: str | None = None
    name: str | None = None
    key: str = ""
    kind: Kind = "formula"
    written: str = ""
    formula: Formula | None = None
    example: Math | None = None  # what a counterexample shows, if its formula is a denial
    continues: bool = False
    domain: tuple[Math, ...] = ()
    definitions: tuple[Math, ...] = ()
    reading: str = ""
    conventions: tuple[Convention, ...] = ()
    uses: tuple[str, ...] = ()
    premises: tuple[Premise, ...] = ()  # what the page says that the reading used
    rules: tuple[str, ...] = ()  # the reader's rules that gave the step its role or its excuse
    replay: str | None = None  # the command that evaluates both sides at the witness
    blamed: Spot | None = None  # the mistake; steps that fail for one mistake have the same
    advice: str = ""  # what to do about an open step
    insertion: Change | None = None  # directives for an open step, ready to paste
    cross_check: tuple[Finding, ...] = ()  # what SymPy and mpmath made of a step that passes
    confirmed_by: tuple[Library, ...] = ()  # those of them that found it to hold

    @property
    def location(self) -> Location:
        return Location(self.path, self.line, self.cell)

    @property
    def standing(self) -> str:
        """The verdict, or "suspect" for an open step that looks wrong."""
        return "suspect" if self.suspect else self.verdict

    @property
    def disagreement(self) -> str:
        """What the cross-check holds against the step, if anything."""
        return "; ".join(str(found) for found in self.cross_check if found.holds is False)


@dataclass(frozen=True, kw_only=True)
class ClaimResult:
    """A claim, as strong as its weakest step and dependency.

    `steps` and `uses` are positions in the audit's `steps` and `claims`. `facts` and `assumes`
    include those of its dependencies.
    """

    name: str | None
    title: str = ""
    path: str
    line: int
    cell: int | None = None
    verdict: Verdict
    steps: tuple[int, ...]
    uses: tuple[int, ...] = ()
    facts: tuple[Citation, ...] = ()
    assumes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class FileResult:
    path: str
    title: str = ""
    includes: tuple[str, ...] = ()  # the files that were read as parts of it
    unread: tuple[Location, ...] = ()  # its open steps that have no reading
    stepless_displays: tuple[Location, ...] = ()  # in which no relation was found
    unchecked_inline: tuple[Location, ...] = ()  # the inline relations that are not steps
    sheets: tuple[Sheet, ...] = ()  # a document's text, which only the HTML report holds


@dataclass(frozen=True)
class Regression:
    """A step that is worse than in the baseline. `was` is None if new, `now` None if it is gone."""

    location: Location
    label: str
    was: Verdict | None
    now: Verdict | None


@dataclass(frozen=True)
class Edited:
    """A step that differs from the baseline's, and is no worse."""

    location: Location
    part: Literal["statement", "domain"]
    was: str
    now: str


@dataclass(frozen=True, kw_only=True)
class Audit:
    """A whole run. `regressions` is None unless a baseline was given."""

    schema: int = SCHEMA
    exit_code: int = 3
    steps: tuple[StepResult, ...]
    claims: tuple[ClaimResult, ...] = ()
    files: tuple[FileResult, ...] = ()
    passed_over: dict[str, int] = field(default_factory=dict)  # unread files, by suffix
    errors: tuple[Problem, ...] = ()
    regressions: tuple[Regression, ...] | None = None
    edited: tuple[Edited, ...] = ()
    command: str = ""  # reproduces the run
    settings: dict[str, int | float | bool | list[str]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def counts(self) -> dict[Verdict, int]:
        """The number of steps with each verdict."""
        found = Counter(step.verdict for step in self.steps)
        return {verdict: found[verdict] for verdict in VERDICTS}
