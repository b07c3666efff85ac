"""What the constructs of the grammar share: the state of one reading, and the ways to recurse.

Constructs take the abstract `Parser`. `parser.py` implements it, and so may import them all.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Convention
from gpverify.reading.latex.lexing.cursor import Cursor
from gpverify.reading.latex.lexing.refusal import (
    MAX_DEPTH,
    MAX_NESTING,
    MAX_NODES,
    Refusal,
    too_deep,
)
from gpverify.reading.latex.lexing.tokens import Token, Tokens
from gpverify.reading.latex.symbols.table import Definition, Table
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import N
from gpverify.syntax.terms import Condition, ForAll, Node, Symbol, Term


class Bound(NamedTuple):
    """A bound name: an index if `counts`, and with the ends of its range where it has one."""

    counts: bool = False
    ends: tuple[Term, Term] | None = None
    parameter: bool = False
    argument: str = ""  # the symbol that a call has passed for a parameter


class Factor(NamedTuple):
    """`joint` is the sign before the factor, or empty. It stands at `start` of the cursor."""

    joint: str
    term: Term
    start: int
    first: Token


class ParseState:
    """One reading of a formula: its bound names, choices made, doubts and limits.

    `chosen` gives the option to take at each ambiguous place, where it is not the first.
    `abstract` allows calls of unknown functions.
    """

    def __init__(self, table: Table, chosen: Mapping[Hashable, int], abstract: bool) -> None:
        self.table, self.chosen, self.abstract = table, chosen, abstract
        self.places: dict[Hashable, Sequence[str]] = {}
        self.conventions: dict[Convention, None] = {}
        self.doubt: Refusal | None = None
        self.strain = ""  # what makes this reading too unlikely to let a step pass
        self.requires: list[Condition] = []
        self.bound: dict[str, Bound] = {}
        self.expanding: list[Definition] = []
        self.expansions: dict[tuple[Definition, Hashable], tuple[Term, list[Condition]]] = {}
        self.consulted: set[str] = set()
        self.summed: frozenset[str] = frozenset()  # the values that a `∑` over all values binds
        self.notes: list[str] = []  # what the reading presupposes, in words
        self.is_guessing = table.unknowns.is_guess  # whether any name may be a variable
        self.depth = 0
        self._visits: dict[Hashable, int] = {}
        self._sizes: dict[int, tuple[Node, int, int]] = {}

    def choose(self, place: Hashable, notes: Sequence[str]) -> int:
        """Which of the options, described by `notes`, this reading takes."""
        if len(notes) < 2:
            return 0
        self.places.setdefault(place, notes)
        return min(self.chosen.get(place, 0), len(notes) - 1)

    def follow(self, subject: str, meanings: Sequence[str], stated: bool = False) -> int:
        """Like `choose`, for a choice that the whole page must make in one way."""
        rank = self.choose((subject, *meanings), [""] * len(meanings))
        self.conventions[Convention(subject, meanings[rank], rank, stated)] = None
        return rank

    def place(self, token: Token, question: str = "") -> Hashable:
        return self.expanding[-1] if self.expanding else None, token.start, token.text, question

    def written_as(self, name: str) -> str:
        """The symbol that the call being read has passed for a parameter, or else the name."""
        return self.bound.get(name, Bound()).argument or name

    def suspect(self, refusal: Refusal) -> None:
        """Record that the author may mean something that no reading covers."""
        self.doubt = self.doubt or refusal

    def require(self, condition: Condition) -> None:
        """Record what the notation presupposes, for every value of the indices around it."""
        for name, bound in reversed(self.bound.items()):
            if name in condition.free and not bound.parameter:
                if not (bound.counts and bound.ends):
                    return
                condition = ForAll(Symbol(name), condition, *bound.ends)
        general = condition.free or families(condition)
        if general and condition not in self.requires:
            self.requires.append(condition)

    @contextmanager
    def binding(self, names: Mapping[str, Bound]) -> Iterator[None]:
        outer = self.bound
        self.bound = {**outer, **names}
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def unbinding(self, name: str) -> Iterator[None]:
        outer = self.bound
        self.bound = {other: bound for other, bound in outer.items() if other != name}
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def guessing(self) -> Iterator[None]:
        outer, self.is_guessing = self.is_guessing, True
        try:
            yield
        finally:
            self.is_guessing = outer

    def enter(self, token: Token) -> None:
        """Go one level deeper. Trying several reaches may visit a token again, but not often."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise too_deep(token.start)
        place = self.place(token)
        self._visits[place] = visits = self._visits.get(place, 0) + 1
        if visits > 64:
            raise Refusal(
                "the formula nests too many open-ended operators", token.start, Cause.TOO_LARGE
            )

    def measured(self, term: N, offset: int) -> N:
        """The term, unless it is too large or too deep once its definitions are written out."""
        pending: list[Node] = [term]
        while pending:
            node = pending[-1]
            waiting = [child for child in node.children if id(child) not in self._sizes]
            if waiting:
                pending += waiting
                continue
            parts = [self._sizes[id(child)] for child in pending.pop().children]
            size = 1 + sum(part[1] for part in parts)
            depth = 1 + max((part[2] for part in parts), default=0)
            if size > MAX_NODES or depth > MAX_DEPTH:
                limit = f"{MAX_NODES:,} parts" if size > MAX_NODES else f"{MAX_DEPTH} levels"
                raise Refusal(
                    f"written out, the formula has more than {limit}", offset, Cause.TOO_LARGE
                )
            self._sizes[id(node)] = node, size, depth
        return term


class Parser(ParseState, ABC):
    """The entry points through which a construct reads the terms inside it."""

    _aside: "Parser | None" = None

    def aside(self, tokens: Tokens) -> Term | None:
        """The likeliest term for these tokens, if any, without a trace on this reading."""
        other = self._aside = self._aside or type(self)(self.table, {}, abstract=True)
        other._aside = other  # one for all levels, so that its limits bound the work
        depth = other.depth = self.depth
        try:
            return other.measured(other.whole(tokens), 0)
        except Refusal:
            return None
        finally:
            other.depth = depth

    @abstractmethod
    def whole(self, tokens: Tokens, end: int = 0) -> Term:
        """The term that these tokens are, all of them. A missing term is reported at `end`."""

    @abstractmethod
    def signed(self, cursor: Cursor, read: Callable[[Cursor], Term]) -> Term:
        """What `read` finds after any signs, with those signs applied."""

    @abstractmethod
    def product(self, cursor: Cursor) -> Term:
        """The product that starts at the cursor."""

    @abstractmethod
    def factors(self, cursor: Cursor, stops: Callable[[int], bool] | None = None) -> list[Factor]:
        """Factors to the end of the product, or to one at which `stops(ahead)` holds."""

    @abstractmethod
    def run(self, cursor: Cursor) -> list[Factor]:
        """Factors that stand side by side, up to a sign or an operator with a reach of its own."""

    @abstractmethod
    def fold(self, factors: Iterable[Factor]) -> Term:
        """The product of these factors, with their slashes and ellipses."""

    @abstractmethod
    def reach(
        self,
        cursor: Cursor,
        factors: list[Factor],
        operator: Token,
        likeliest: int,
        others: Iterable[int] | None = None,
    ) -> Term:
        """The product of as many factors as the operator covers in this reading.

        `likeliest` and `others` count factors. The cursor goes back to the first one left out.
        """

    @abstractmethod
    def denominator(self, cursor: Cursor) -> Term:
        """What a slash divides by: `a/bc` is `a/(bc)` or `(a/b)c`."""

    @abstractmethod
    def power(self, base: Term, exponent: Tokens) -> Term:
        """The base raised to a superscript, which may be empty."""
