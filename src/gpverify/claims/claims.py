"""Claims: what Python proofs and documents both turn into. They are plain, picklable data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from gpverify.claims.causes import Cause
from gpverify.claims.pages import Sheet, Slot
from gpverify.claims.statements import Goal, Statement
from gpverify.errors import Extent, Location, Problem
from gpverify.syntax.terms import Condition, Symbol

Slip = Literal["sign", "number", "symbol", "part"]  # a part is a factor, power, bracket or index
SIGN_OR_NUMBER: tuple[Slip, ...] = ("sign", "number")
ANY_PART: tuple[Slip, ...] = (*SIGN_OR_NUMBER, "part")
AssumedKind = Literal["definition", "model", "theorem", "equation", "trusted"]


@dataclass(frozen=True)
class Reference:
    """A claim that was handed over as an object. Its place tells it from others of its name."""

    name: str
    location: Location

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Convention:
    """A choice that a page makes once, such as the meaning `log to base 2` for `log`."""

    subject: str
    meaning: str
    rank: int = 0  # among the meanings that the page leaves possible; 0 is the likeliest
    stated: bool = False  # the words or the notation at this place leave no other


@dataclass(frozen=True)
class Unread:
    """Why a step cannot be checked.

    `directives` would settle the step, as in `define f(x) = ...`.
    """

    cause: Cause
    reason: str
    directives: tuple[str, ...] = ()
    rule: str = ""  # the name of the rule that gave it
    suspect: bool = False  # as an excuse it is too weak to explain a failure
    unless_repaired: bool = False  # as an excuse it lapses if a small edit makes an identity
    only_if_undefined: bool = False  # as an excuse it lapses if both sides have a value
    # As an excuse it lapses, or leaves the step suspect, if the step is an identity but for this.
    lapses_for: tuple[Slip, ...] = ()
    suspect_for: tuple[Slip, ...] = ()


@dataclass(frozen=True)
class Premise:
    """A definition, supposition or earlier row that a reading rests on."""

    location: Location
    text: str


@dataclass(frozen=True)
class Reading:
    """One way to read a step.

    `choices` says which reading of its left and of its right member this is, so that a member can
    be read one way throughout a chain. `guessed` names the symbols and families whose domain
    nobody stated: such a step is refuted only if it is an identity that fails almost everywhere.
    `universal` names those among them for all of whose values the step is claimed.
    """

    statement: Statement
    note: str = ""
    choices: tuple[int, int] = (0, 0)
    guessed: tuple[str, ...] = ()
    conventions: tuple[Convention, ...] = ()
    universal: tuple[str, ...] = ()
    premises: tuple[Premise, ...] = ()
    helps_only: bool = False  # it can make its step pass, and counts for nothing otherwise
    proviso: Unread | None = None  # if only such a reading holds, the step is open for this reason

    def keeps_to(self, meanings: Mapping[str, str]) -> bool:
        """Whether it gives these subjects these meanings, wherever the page states no other."""
        unstated = (c for c in self.conventions if not c.stated)
        return all(meanings.get(c.subject, c.meaning) == c.meaning for c in unstated)


@dataclass(frozen=True)
class Assumed:
    """Why a step is taken without a check."""

    kind: AssumedKind
    reason: str


@dataclass(frozen=True)
class Hints:
    """Optional help for the proof search. A wrong hint can only leave a step unproved."""

    lemmas: tuple[Goal, ...] = ()  # proved first, then used
    cases: tuple[Condition, ...] = ()  # proved to be exhaustive, then taken in turn
    induction: Symbol | None = None


@dataclass(frozen=True)
class Step:
    """One relation sign of a chain, or one statement. The first reading is the likeliest."""

    location: Location
    readings: tuple[Reading, ...] = ()
    name: str | None = None
    written: str = ""  # the author's LaTeX or words
    unchecked_because: Assumed | Unread | None = None  # if set, the readings are only shown
    extent: Extent | None = None  # in a document; it starts on the line of `location`
    continues: bool = False  # its left member is the right member of the step before
    uses: tuple[str | Reference, ...] = ()  # names of claims or steps
    hints: Hints = Hints()
    expect_failure: bool = False  # passes only when a witness is found
    numeric_only: bool = False  # a sampled check that is not meant as a proof
    # Why the step is open rather than refuted, when the reader cannot be sure what is claimed.
    excuse_if_false: Unread | None = None
    rules: tuple[str, ...] = ()  # the names of the reader's rules that decided its role


@dataclass(frozen=True)
class Claim:
    """A chain of steps, or a single one. `notes` are the author's findings."""

    location: Location
    steps: tuple[Step, ...]
    name: str | None = None
    title: str = ""
    uses: tuple[str | Reference, ...] = ()
    notes: tuple[str, ...] = ()
    scope: Location | None = None  # claims of one file with the same scope share their conventions
    slot: Slot | None = None  # in a document


@dataclass(frozen=True)
class Consulted:
    """A file that was read or looked for, and what was found. Only one that was read has a hash."""

    path: str
    target: str  # where its links lead
    kind: Literal["file", "other", "absent"]
    sha256: str | None = None
    borrowed: bool = False  # read only for its macros, as a book's settings are


@dataclass(frozen=True)
class Source:
    """A loaded file. `imported` holds the claims of other files that its own may use."""

    path: str
    claims: tuple[Claim, ...] = ()
    problems: tuple[Problem, ...] = ()
    title: str = ""
    imported: tuple[Claim, ...] = ()
    consulted: tuple[Consulted, ...] = ()  # all that a document's claims depend on
    unchecked_inline: tuple[Location, ...] = ()  # the inline relations that are not steps
    stepless_displays: tuple[Location, ...] = ()  # in which no relation was found
    sheets: tuple[Sheet, ...] = ()
    texts: tuple[tuple[Location, str], ...] = ()  # of each file or cell of a document, by its start
