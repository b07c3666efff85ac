"""The members of a family that a list such as `X_1, …, X_n` is about, and those beyond it.

A hypothesis holds at every index. That is harmless as long as a step keeps to the listed members.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading, Step, Unread
from gpverify.numeric.laws.polynomials import rational
from gpverify.reading.latex.grammar.chance import Listed, declaration
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.grammar.parser import PrecedenceParser
from gpverify.reading.latex.lexing.cursor import Head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Tokens, has
from gpverify.reading.latex.scope import Scope
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Members
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.traversal import replace_parts

_COUNTERS = frozenset("ijklrst")  # a sum up to one of these is a partial sum
_LARGE = t.as_term(1000)


@dataclass(frozen=True)
class Range:
    """The first and the last index of a family. None is no end."""

    name: str
    first: t.Term | None
    last: t.Term | None

    def excludes(self, index: t.Term, is_end: bool) -> bool:
        """A free index is meant within the range. The end of a sum has to show that it is."""
        first, last = self.first, self.last
        if first is not None and (index == -t.OO or _exceeds(first, index, first.free)):
            return True
        if last is None:
            return False
        known = _COUNTERS | last.free | (first.free if first is not None else set())
        is_unbounded = index == t.OO or not index.free <= known
        return (is_end and is_unbounded) or _exceeds(index, last, last.free)


def _exceeds(high: t.Term, low: t.Term, sizes: frozenset[str]) -> bool:
    """Whether it does where the `sizes` are large. If only other letters decide, it does not."""
    others = (high.free | low.free) - sizes
    if others and not (high.free & low.free):
        return False
    values = {name: _LARGE if name in sizes else t.ONE for name in sizes | others}
    difference = rational(substitute(high - low, values))
    return difference is not None and difference > 0


def listed_ranges(heads: Iterable[Head], scope: Scope) -> tuple[Range, ...]:
    def end(tokens: Tokens) -> t.Term | None:
        try:
            return (
                unfold(PrecedenceParser(scope, {}, abstract=True).whole(tokens)) if tokens else None
            )
        except Refusal:
            return None

    return tuple(Range(x.base, end(x.first), end(x.last)) for x in heads if isinstance(x, Listed))


def assumed_ranges(assumption: str, scope: Scope) -> tuple[Range, ...]:
    """Those of an `assume` that relates a list of variables, or gives it a law."""
    tokens = span(assumption).tokens
    if declared := declaration(tokens):
        return listed_ranges(declared[1] if declared[0] not in ("random", "event") else (), scope)
    return listed_ranges(statements.stated_names(tokens)[0] if has(tokens, "~") else (), scope)


def beyond(ranges: Sequence[Range], *nodes: t.Node) -> list[t.Indexed]:
    """The members in these formulas that are outside a range of their family."""
    return [
        t.Indexed(name, (index,))
        for node in (nodes if ranges else ())
        for name, index, is_end in _indices(unfold(node) if isinstance(node, t.Term) else node)
        if any(x.name == name and x.excludes(index, is_end) for x in ranges)
    ]


def _indices(node: t.Node) -> Iterator[tuple[str, t.Term, bool]]:
    """Each family with an index of it, and whether that is the end of a sum or of a list."""
    if isinstance(node, Members):
        yield from ((node.name, end, True) for end in (node.lower, node.upper))
    elif isinstance(node, t.Indexed | t.RandomSymbol) and len(node.indices) == 1:
        yield node.name, node.indices[0], False
    for name, index, is_end in (x for child in node.children for x in _indices(child)):
        if isinstance(node, t.Iterated) and node.var.name in index.free:
            for end in (node.lower, node.upper):
                yield name, substitute(index, {node.var.name: end}), True
        else:
            yield name, index, is_end


def within(ranges: Sequence[Range], step: Step) -> Step:
    """The step, which is open if it holds only by taking an unlisted member for a listed one."""
    readings = [x for reading in step.readings for x in _within(ranges, reading)]
    return replace(step, readings=tuple(readings))


def _within(ranges: Sequence[Range], reading: Reading) -> Iterator[Reading]:
    statement = reading.statement
    members = [] if reading.proviso else beyond(ranges, *statement.formulas())
    families = {member.name for member in members}

    def unrelated(node: t.Node) -> t.Node | None:
        if isinstance(node, t.IsRandom | HasLaw) and isinstance(x := node.subject, t.Indexed):
            return t.IsRandom(x) if x.free and x.name in families else None
        return None

    weaker = tuple(replace_parts(x, unrelated) for x in statement.hypotheses) if members else ()
    if weaker in ((), statement.hypotheses):
        yield reading
        return
    yield replace(reading, statement=replace(statement, hypotheses=weaker), helps_only=True)
    reason = f"it holds if what is assumed of the listed members holds of {members[0]} too"
    yield replace(reading, proviso=Unread(Cause.UNSTATED_CONDITION, reason, ("trust ...",)))
