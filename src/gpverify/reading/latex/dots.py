"""Sums, products and lists with an ellipsis, such as `x_1 + … + x_n`."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from gpverify.reading.latex.refusal import Refusal
from gpverify.reading.latex.tokens import Token, Tokens, has, plain, split
from gpverify.syntax.operators import factorial
from gpverify.syntax.rewriting import fresh, multiply_all, substitute
from gpverify.syntax.terms import (
    TRUE,
    Apply,
    Indexed,
    IsInteger,
    Named,
    Node,
    Number,
    Product,
    Sum,
    Symbol,
    Term,
    as_term,
)

if TYPE_CHECKING:
    from gpverify.reading.latex.parser import Parser


def offset(term: Term) -> tuple[Term | None, Fraction]:
    """A term as another plus a number."""
    match term:
        case Number(value):
            return None, value
        case Apply("neg", (Number(value),)):
            return None, -value
        case Apply("add", (rest, last)) if offset(last)[0] is None:
            return rest, offset(last)[1]
    return term, Fraction(0)


def filled(p: Parser, items: Sequence[Term | Token], op: str) -> list[Term]:
    """The terms or factors, with each ellipsis and the run around it made a ∑ or ∏."""
    done: list[Term] = []
    rest = iter(items)
    for item in rest:
        if not isinstance(item, Token):
            done.append(item)
            continue
        last = next(rest, item)
        found = _progression(done, last) if done and isinstance(last, Term) else None
        if found is None:
            raise Refusal("the pattern of this ellipsis is not clear", item.start)
        index, body, lower, upper = found
        if not isinstance(upper, Number):
            p.require(IsInteger(upper))
            p.require(upper >= lower)
        done.append((Sum if op == "add" else Product)(index, body, TRUE, lower, upper))
    return done


def _progression(before: list[Term], last: Term) -> tuple[Symbol, Term, Term, Term] | None:
    """The index, general term and bounds. The terms they cover are removed from `before`."""
    index = fresh("i", last.free | before[-1].free)
    ends: list[tuple[Term, Term]] = []
    body = _general(before[-1], last, index, ends)
    if not isinstance(body, Term) or len(set(ends)) != 1:
        return None
    start, upper = ends[0]
    lower = offset(start)[1]
    before.pop()
    while before and lower > 0 and before[-1] == substitute(body, {index.name: as_term(lower - 1)}):
        lower -= 1
        before.pop()
    earlier: list[tuple[Term, Term]] = []
    skips = before and _general(before[-1], last, index, earlier) == body
    return None if skips else (index, body, as_term(lower), upper)


def _general(first: Node, last: Node, index: Symbol, ends: list[tuple[Term, Term]]) -> Node | None:
    """What two terms share, with `index` where the first has a whole number and they differ."""
    if first == last:
        return first
    if isinstance(first, Number) and first.value.denominator == 1 and isinstance(last, Term):
        ends.append((first, last))
        return index if isinstance(offset(last)[0], Symbol | Indexed | None) else None
    if not isinstance(first, Apply | Indexed | Named) or len(first.children) != len(last.children):
        return None
    parts = [
        _general(a, b, index, ends) for a, b in zip(first.children, last.children, strict=True)
    ]
    if any(part is None for part in parts) or first.with_children(last.children) != last:
        return None
    return first.with_children([part for part in parts if part is not None])


def multinomial(p: Parser, total: Term, tokens: Tokens) -> Term:
    """`n` choose `k_1, …, k_m`."""
    if not has(tokens, ","):
        at = next(n for n, token in enumerate(tokens) if token.sign == "…")
        parts = [list(tokens[:at]), [tokens[at]], list(tokens[at + 1 :])]
    else:
        parts = split(tokens, ",")
    counts = [part[0] if plain(part) == "…" else p.whole(part, tokens[-1].end) for part in parts]
    factors = [count if isinstance(count, Token) else factorial(count) for count in counts]
    return factorial(total) / multiply_all(filled(p, factors, "mul"))
