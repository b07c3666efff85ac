"""Evaluation at a point or between two ends, as in `F|_{x=a}` and `[F]_a^b`."""

from collections.abc import Callable
from typing import Literal

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar.binders.integrals import between, bound, likely_variable
from gpverify.reading.latex.grammar.binders.scripts import without_label
from gpverify.reading.latex.grammar.binders.ties import check_untied
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing.cursor import Cursor, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, split
from gpverify.syntax.infinities import direction
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import (
    Apply,
    Derivative,
    Limit,
    Named,
    Number,
    Symbol,
    Term,
)

Side = Literal["both", "above", "below"]
_EVALUATION = r"\left[#1\right]_{#2}^{#3}"


def evaluated(cursor: Cursor, group: Token) -> bool:
    """Whether the scripts after a bracket are the ends at which it is evaluated."""
    first, second = cursor.peek().sign, cursor.peek(2).sign
    return group.opener in ("[", "(", ".", r"\{") and "_" in (first, first == "^" and second)


def evaluation(p: Parser, cursor: Cursor, group: Token) -> Term:
    return _evaluate(p, cursor, group, lambda: p.whole(group.items, group.end))


def evaluation_bar(p: Parser, cursor: Cursor, terms: list[Term | Token], starts: list[int]) -> None:
    """Apply the `|_a^b` that stands here to the last of `terms`, or to all of them."""
    stop, bar = cursor.at, cursor.take()
    first = len(terms) - 1
    while first and not _is_evaluation(terms[first - 1]):
        first -= 1
    if first < len(terms) - 1 and p.choose(p.place(bar), ["", "the bar covers one term"]):
        first = len(terms) - 1
    tokens = cursor.tokens[starts[first] : stop]
    terms[first:] = [_evaluate(p, cursor, bar, lambda: p.whole(tokens))]
    del starts[first + 1 :]


def _is_evaluation(term: Term | Token) -> bool:
    parts = term.walk() if isinstance(term, Term) else ()
    return any(isinstance(part, Named) and part.label == _EVALUATION for part in parts)


def _evaluate(p: Parser, cursor: Cursor, at: Token, read: Callable[[], Term]) -> Term:
    below, above, primes = cursor.scripts()
    if primes:
        raise Refusal("an evaluation with a prime cannot be read", at.start)
    labels = [sides[0] for end in (below, above) if len(sides := split(end, "=")) == 2]
    named = only_head(labels[0]) if labels else None
    if not below or not (named or above):
        raise Refusal(
            "a bracket with a subscript is an entry of a matrix", at.start, Cause.MATRICES
        )
    name = named.name if named else likely_variable(p, read().free, [*below, *above], at)
    ends = [without_label(end, [name], at) for end in (below, above) if end]
    with p.binding({name: Bound()}):
        body = read()
    check_untied(p, name, body, at, is_partial=True)

    def value(lower: Term) -> Term:
        if isinstance(body, Derivative) and body.at == body.var == Symbol(name):
            return Derivative(body.var, body.body, lower)
        return substitute(body, {name: lower})

    def difference(lower: Term, upper: Term) -> Term:
        change = _at(p, body, name, upper, "below", at) - _at(p, body, name, lower, "above", at)
        return Named(_EVALUATION, (body, lower, upper), change)

    return between(p, [bound(p, end) for end in ends], difference if above else value)


def _at(p: Parser, body: Term, name: str, end: Term, side: Side, at: Token) -> Term:
    """An antiderivative at one end: its limit there, if the end is infinite or may be singular."""
    if direction(end):
        return Limit(Symbol(name), body, end)
    singular = any(
        isinstance(node, Apply)
        and node.op in ("log", "logb", "div", "pow", "tan", "atanh")
        and name in node.args[node.op == "div"].free
        and not (node.op == "pow" and isinstance(node.args[1], Number))
        for node in unfold(body).walk()
    )
    notes = ["", f"the value at {end} is a limit"]
    if singular and p.choose(p.place(at, side), notes):
        return Limit(Symbol(name), body, end, side)
    return substitute(body, {name: end})
