"""The members of a page's chains as terms, each parsed once."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Tokens, split
from gpverify.reading.latex.readings import Parsed, parse
from gpverify.reading.latex.scope import Scope
from gpverify.syntax.names import ACCENTS, family_key
from gpverify.syntax.terms import Apply, Indexed, Named, Number, Opaque, Symbol, Term

BAR = ACCENTS["bar"]
MOMENT = re.compile(r"(?:E|𝔼|P|Pr|ℙ|Var|Cov)[(\[]")  # the start of one, or of a probability
RANDOM_LETTERS = frozenset("UVWXYZ")


def letters(*members: Span) -> set[str]:
    """The names that are written in these members, whatever they stand for."""
    return set[str]().union(*[member.names for member in members])


def subject(term: Term | None) -> str | None:
    """The name that a left side such as `a_n`, `y_i` or `σ²` gives a value."""
    match term:
        case Symbol(name):
            return name
        case Indexed(name):
            return family_key(name)
        case Apply("pow", (Symbol() | Indexed() as base, Number(value))) if value == 2:
            return subject(base)
    return None


def is_unknown_call(term: Term) -> bool:
    return isinstance(term, Named) and isinstance(term.body, Opaque)


def called_at(law: Span, point: str) -> str:
    """`Law(x; a)` for `Law(a)`."""
    return law.text.replace("(", f"({point};", 1)


def quantity(member: Span) -> str:
    """The same text for `E(X)` and `E[X]`, however they are spelt."""
    return member.key.replace("[", "(").replace("]", ")")


class Formulas:
    """Remembers what it has parsed, so make a new one when the scope changes."""

    def __init__(self, scope: Scope, read: Callable[[Parser, Tokens], Term] | None = None) -> None:
        """`read` gives each member another meaning than its own."""
        self.scope, self._read = scope, read
        self._parsed: dict[tuple[object, ...], Parsed] = {}
        self._scopes: dict[tuple[object, ...], Scope] = {(): scope}

    def parse(
        self,
        member: Span,
        definitions: Sequence[tuple[Span, Span]] = (),
        abstract: bool = False,
        reals: Sequence[str] = (),
    ) -> Parsed:
        """`definitions` come from the page, and give way to those of directives.

        `reals` are names that the formula's own conditions declare, as "for n ∈ ℝ" does.
        """
        setting = *reals, *[(left.text, right.text) for left, right in definitions]
        key = member.text, member.doubts, abstract, setting
        if key not in self._parsed:
            if setting not in self._scopes:
                self._scopes[setting] = self._with(definitions, reals)
            self._parsed[key] = parse(member, self._scopes[setting], abstract, self._read)
        return self._parsed[key]

    def _with(self, definitions: Sequence[tuple[Span, Span]], reals: Sequence[str]) -> Scope:
        scope = self.scope.copy()
        for name in reals:
            scope.declare(name)
        for left, right in definitions:
            if not self.scope.is_defined(left):
                with suppress(Refusal):
                    scope.define_as(left, right, stated=False)
        return scope

    @cached_property
    def with_any_call(self) -> "Formulas":
        """These formulas, in which a call that has no definition is of an unknown function."""
        scope = self.scope.copy()
        scope.unknowns = replace(scope.unknowns, any_call=True)
        return Formulas(scope)

    def likeliest(self, member: Span) -> Term | None:
        variants = self.parse(member).variants
        return variants[0].term if variants else None

    def listed(self, listing: Span) -> list[Term]:
        """The items of `a` or `a, b` that can be read."""
        terms = [self.likeliest(listing.part(item)) for item in split(listing.tokens, ",")]
        return [term for term in terms if term is not None]

    def is_name(self, member: Span) -> bool:
        return subject(self.likeliest(member)) is not None
