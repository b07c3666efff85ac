"""What a section has said so far: the names it has used, its laws, its functions and equations."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from gpverify.claims.claims import Unread
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.page.formulas import letters
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Condition, Symbol

_RECENT = 6  # chains after which an equation is no longer being solved
_MOST_KEPT = 8
# What makes an estimate or a solution of a symbol: θ̂, θ̃, θ*, θ_MLE, x_mode.
_DECORATION = re.compile("[\u0302\u0303]|" + r"\^\{?[*∗⋆]\}?|_\{?[A-Za-z]{2,}\}?")


def undecorated(name: str) -> str:
    return _DECORATION.sub("", name)


@dataclass(frozen=True, eq=False)
class Equation:
    """A relation that is no identity, and so is a premise of what follows it."""

    link: Link
    read: Readings
    given: bool  # the author supposes it, so it holds to the end of the section
    is_row: bool = False  # it continues an earlier one

    @property
    def op(self) -> str:
        """What is read from a proportion is that its slope is 0."""
        return self.link.sign.op.replace("∝", "=")

    @property
    def names(self) -> frozenset[str]:
        return names(*self.read.written)


@dataclass(frozen=True)
class Meaning:
    """What is checked in place of a relation's sides, going by these earlier links."""

    left: Span
    right: Span | None = None  # None for the right side as written
    sources: tuple[Link, ...] = ()
    doubt: Unread | None = None
    domain: tuple[Condition, ...] = ()
    variable: Symbol | None = None  # in which the sides are proportional
    words: re.Pattern[str] | None = None  # that keep to the subject of the sources


@dataclass
class SectionTable:
    written: set[str] = field(default_factory=set)  # the names in its relations
    ends: set[str] = field(default_factory=set)  # what displayed chains have come to
    solved: set[str] = field(default_factory=set)
    laws: dict[str, set[str]] = field(default_factory=dict)  # the letters in each variable's law
    named_laws: dict[str, Link] = field(default_factory=dict)  # `X ~ Law`, by its left side
    functions: dict[str, Link] = field(default_factory=dict)  # the latest value of each
    calls: dict[str, Link] = field(default_factory=dict)  # by name, as `F_X`, even if unread
    recurrences: dict[str, Link] = field(default_factory=dict)  # by sequence, as `x_t`
    valued: dict[str, Link] = field(default_factory=dict)  # left sides that came to a number
    kernels: dict[str, Link] = field(default_factory=dict)  # for `θ|y`, the last link of p(θ|y)
    densities: dict[str, Link] = field(default_factory=dict)  # as those, with logs of densities
    last_density: tuple[Span, Link] | None = None
    labelled: dict[str, list[Equation]] = field(default_factory=dict)
    slopes: list[Link] = field(default_factory=list)  # the latest chains that start with one
    equations: list[Equation] = field(default_factory=list)
    has_worked: bool = False  # a display has worked out a probability or a moment as a number

    def latest(self, letters: Collection[str]) -> Link | None:
        """The last definition of a function with one of these names."""
        found = [self.functions[letter] for letter in letters if letter in self.functions]
        return max(found, key=lambda link: link.number, default=None)

    def has_values(self, link: Link) -> bool:
        """Whether the symbols of a left side were just given numbers, and the right side is one."""
        given = [self.valued.get(head.name) for head, _ in heads(link.left.tokens)]
        is_near = [0 < link.number - x.number <= _RECENT for x in given if x]
        return bool(given) and sum(is_near) == len(given) and not link.right.names

    def cited(self, link: Link) -> list[Equation]:
        """The equations that a reference over the sign points to."""
        return [e for label in link.sign.references for e in self.labelled.get(label, ())]

    def add_equation(self, equation: Equation) -> None:
        for label in equation.link.block.labels if equation.link.sign.op == "=" else ():
            self.labelled.setdefault(label, []).append(equation)
        self.equations = [*self.equations[1 - _MOST_KEPT :], equation]

    def start_afresh(self, unknowns: Collection[str]) -> None:
        """A new equation in a name that has been solved for is a new problem."""
        reused = self.solved.intersection(map(undecorated, unknowns))
        self.solved -= reused
        self.equations = [e for e in self.equations if e.names.isdisjoint(reused)]

    def recent(self, link: Link, about: Collection[str]) -> Equation | None:
        """The latest equation that is still being solved, and has one of these names."""
        wanted = {*about, *map(undecorated, about)}
        found = [e for e in self.equations if 0 < link.number - e.link.number <= _RECENT]
        return next((e for e in reversed(found) if not e.names.isdisjoint(wanted)), None)

    def start_of(self, row: Equation) -> int:
        """The order of the block in which a row's run began."""
        before = [e for e in self.equations if e.given and e.link.number <= row.link.number]
        return (before[-1] if before else row).link.block.order

    def add_law(self, variables: Span, law: Span) -> None:
        for name in _bar_parts(variables)[0]:
            self.laws.setdefault(name, letters(variables, law))

    def is_posterior(self, variables: Span) -> bool:
        """Whether it is `θ | y`, where θ has a law already and the law of y depends on θ."""
        front, given = _bar_parts(variables)
        return any(
            name in self.laws and data not in self.laws[name] and name in self.laws.get(data, ())
            for name in front
            for data in given
        )


def _bar_parts(variables: Span) -> tuple[set[str], set[str]]:
    """The letters before and after the bar of `θ | y`."""
    front, *rest = map(variables.part, split(variables.tokens, "|∣"))
    return letters(front), letters(*rest)
