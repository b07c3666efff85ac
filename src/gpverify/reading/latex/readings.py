"""Reading one member of a chain, or one condition, in every reasonable way."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from gpverify.claims.causes import Cause
from gpverify.claims.claims import ANY_PART, Convention, Unread
from gpverify.reading.latex.grammar import functions
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.grammar.parser import PrecedenceParser
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import MAX_READINGS, Refusal
from gpverify.reading.latex.lexing.tokens import Span, Tokens, without_layout
from gpverify.reading.latex.scope import Scope
from gpverify.syntax.terms import Condition, Term

_REREAD_CHARACTERS = 100_000  # so that a very long formula is read in fewer ways


@dataclass(frozen=True)
class Variant:
    """One reading. `requires` is what its notation presupposes, such as a density's support."""

    term: Term
    note: str = ""
    requires: tuple[Condition, ...] = ()
    conventions: tuple[Convention, ...] = ()
    strain: str = ""  # why it is too unlikely to let a step pass


@dataclass(frozen=True)
class Parsed:
    """The readings, likeliest first.

    A refusal beside readings means that the author may have meant yet another one, so that a step
    must not be refuted.
    """

    variants: tuple[Variant, ...]
    refusal: Refusal | None = None


@dataclass(frozen=True)
class Request:
    """The arguments and the result of a call of `parse`."""

    tex: Span
    scope: Scope
    abstract: bool
    read: Callable[[Parser, Tokens], Term] | None
    parsed: Parsed


_RECORD: ContextVar[list[Request] | None] = ContextVar("record", default=None)


@contextmanager
def recording() -> Iterator[list[Request]]:
    """The members that are read meanwhile, so that an edited one can be read in the same way."""
    record: list[Request] = []
    token = _RECORD.set(record)
    try:
        yield record
    finally:
        _RECORD.reset(token)


def parse(
    tex: str | Span,
    scope: Scope,
    abstract: bool = False,
    read: Callable[[Parser, Tokens], Term] | None = None,
    grammar: Callable[[Scope, dict[Hashable, int], bool], Parser] = PrecedenceParser,
) -> Parsed:
    """With `abstract`, an undefined call such as `p(y|m)` is an unknown, beside a refusal.

    `read` reads something other than a term, and `grammar` makes the parser of terms.
    """
    variants: dict[Term, Variant] = {}
    doubt: Refusal | None = None
    # Each entry departs from the likeliest reading at one more place than the one it came from.
    pending: deque[dict[Hashable, int]] = deque([{}])
    length = len(tex if isinstance(tex, str) else tex.text)
    for _ in range(min(2 * MAX_READINGS, 1 + _REREAD_CHARACTERS // (length + 1))):
        if not pending or len(variants) == MAX_READINGS:
            break
        chosen = pending.popleft()
        parser = grammar(scope, chosen, abstract)
        try:
            formula = span(tex)
            tokens = without_layout(formula.tokens)
            term = read(parser, tokens) if read else parser.whole(tokens, formula.end)
            term = parser.measured(term, formula.start)
        except Refusal as refusal:
            doubt = doubt or refusal
            continue
        doubt = doubt or parser.doubt
        places = list(parser.places.items())
        notes = [n[min(chosen.get(place, 0), len(n) - 1)] for place, n in places]
        note = "; ".join(dict.fromkeys(filter(None, [*notes, *parser.notes])))
        variants.setdefault(
            term,
            Variant(term, note, tuple(parser.requires), tuple(parser.conventions), parser.strain),
        )
        last = max((n for n, (place, _) in enumerate(places) if place in chosen), default=-1)
        for place, options in places[last + 1 : last + 2 + 2 * MAX_READINGS]:
            pending += [{**chosen, place: option} for option in range(1, len(options))]
    if pending:
        message = "the formula has too many readings: add brackets"
        doubt = doubt or Refusal(message, span(tex).start, Cause.AMBIGUOUS)
    parsed = Parsed(tuple(variants.values()), doubt)
    if variants and grammar is PrecedenceParser and (record := _RECORD.get()) is not None:
        record.append(Request(span(tex), scope, abstract, read, parsed))
    return parsed


def proviso_of(*variants: Variant) -> Unread | None:
    strain = next((variant.strain for variant in variants if variant.strain), None)
    return (
        Unread(Cause.AMBIGUOUS, f"it holds if {strain}", suspect_for=ANY_PART) if strain else None
    )


def parse_term(tex: str | Span, scope: Scope | None = None) -> Term:
    """The likeliest reading."""
    if scope is None:
        scope = Scope()
        scope.observe(tex)
    parsed = parse(tex, scope)
    if not parsed.variants:
        assert parsed.refusal
        raise parsed.refusal
    return parsed.variants[0].term


def parse_conditions(tex: str | Span, scope: Scope) -> tuple[Condition, ...]:
    """The conditions as `assume` would read them, without assuming them."""
    return scope.conditions(span(tex))


def parse_distribution(tex: str | Span, scope: Scope) -> tuple[str, tuple[Term, ...]]:
    """The name of a law, as the library's conventions spell it, and its arguments."""
    tokens = without_layout(span(tex).tokens)
    return functions.distribution(PrecedenceParser(scope, {}, False), tokens)
