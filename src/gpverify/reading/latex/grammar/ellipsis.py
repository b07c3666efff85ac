"""Sums, products and lists with an ellipsis, such as `x_1 + … + x_n`."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from gpverify.claims.causes import Cause
from gpverify.claims.chance import involves_chance
from gpverify.claims.statements import goal
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, plain, split
from gpverify.syntax.chance.densities import Density
from gpverify.syntax.operators import factorial
from gpverify.syntax.queries import families, operands
from gpverify.syntax.substitution import add_all, fresh, multiply_all, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    Apply,
    Condition,
    Indexed,
    Indicator,
    IsInteger,
    Moment,
    Named,
    Node,
    Number,
    Product,
    RandomSymbol,
    Sum,
    Symbol,
    Term,
    UnknownCall,
    as_term,
)

_FACTORIALS = {Fraction(math.factorial(n)): n for n in range(2, 13)}
_MAX_BLOCK = 4
_PATTERNED = Apply | Indexed | Named | Moment | Indicator | Condition | Density | RandomSymbol
_Run = tuple[Symbol, Term, Term, Term]  # the index, the general term and the bounds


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
    if Token not in map(type, items):
        return cast(list[Term], list(items))
    if repeated := _repeated(p, items, op):
        return [repeated]
    done: list[Term] = []
    items = _in_blocks(items, op)
    rest = iter(items)
    for item in rest:
        if not isinstance(item, Token):
            done.append(item)
            continue
        last, written = next(rest, item), len(done)
        if isinstance(last, Term):
            found = (_progression(done, last) or _stepping(done, last)) if done else None
        else:
            found = _series(done) if op == "add" and last is item else None
        if found is None:
            calls = [x for term in done[-1:] for x in term.walk() if isinstance(x, UnknownCall)]
            if calls and p.doubt and p.doubt.cause in (Cause.ABSTRACT, Cause.MISSING):
                raise p.doubt  # `p(x_1) ⋯ p(x_n)` is clear enough, but its factors are unknown
            raise Refusal("the pattern of this ellipsis is not clear", item.start)
        index, body, lower, upper = found
        if upper == OO:
            message = r"the terms of this series are a guess: write it with \sum"
            p.suspect(Refusal(message, item.start, Cause.AMBIGUOUS))
        elif not isinstance(upper, Number):
            p.require(IsInteger(upper))
            p.require(upper >= lower)
        is_followed = isinstance(upper, Number) and last is not items[-1]
        is_late = isinstance(lower, Number) and lower.value > 1 and not families(body)
        if is_late and written - len(done) == 1 and (done or is_followed):  # 1 + x² + … + x¹⁰
            message = r"these terms may not count in steps of one: write them with \sum or \prod"
            p.suspect(Refusal(message, item.start, Cause.AMBIGUOUS))
        done.append((Sum if op == "add" else Product)(index, body, TRUE, lower, upper))
    return done


def _repeated(p: Parser, items: Sequence[Term | Token], op: str) -> Term | None:
    """`p + ⋯ + p`, with a brace that says how many there are, or on a page that counts to n."""
    dots = [item for item in items if isinstance(item, Token)]
    terms = {item for item in items if isinstance(item, Term)}
    if len(dots) != 1 or len(terms) != 1 or items[-1] is dots[0]:
        return None
    written, term = dots[0].note, terms.pop()
    if not written:
        if "n" not in p.table.usage.counts or "n" in p.bound:
            return None
        message = "the number of terms is not stated, and was taken as n"
        p.suspect(Refusal(message, dots[0].start, Cause.UNBOUNDED))
    count = p.whole(span(written or "n").tokens)
    p.require(IsInteger(count))
    p.require(count >= 1)
    return count * term if op == "add" else term**count


def _in_blocks(items: Sequence[Term | Token], op: str) -> Sequence[Term | Token]:
    """`(a_1 + b_1) + ⋯ + (a_n + b_n)`, where the brackets are not written."""
    dots = [n for n, item in enumerate(items) if isinstance(item, Token)]
    if len(dots) != 1:
        return items
    at, join = dots[0], add_all if op == "add" else multiply_all
    terms = [item for item in items if isinstance(item, Term)]
    for size in range(1, min(at, len(terms) - at, _MAX_BLOCK) + 1):
        first, last = join(terms[at - size : at]), join(terms[at : at + size])
        if _progression([first], last):
            return [*terms[: at - size], first, items[at], last, *terms[at + size :]]
    return items


def _progression(before: list[Term], last: Term) -> _Run | None:
    """Terms that count up to the last. Those that the run covers are removed from `before`."""
    index = fresh("i", last.free | before[-1].free)
    ends: list[tuple[Term, Term]] = []
    body = _general(before[-1], last, index, ends)
    if not isinstance(body, Term) or len(set(ends)) != 1:
        return None
    start, upper = ends[0]
    lower = offset(start)[1]
    if offset(upper)[0] is None and offset(upper)[1] < lower:
        return None  # it counts down
    count = len(before) - 1
    while count and lower > 0 and agree(before[count - 1], _at(body, index, lower - 1)):
        lower, count = lower - 1, count - 1
    if count and _general(before[count - 1], last, index, []) == body:
        return None  # it skips
    del before[count:]
    return index, body, as_term(lower), upper


def _at(body: Term, index: Symbol, value: Fraction | int) -> Term:
    return substitute(body, {index.name: as_term(value)})


def _stepping(before: list[Term], last: Term) -> _Run | None:
    """Terms that rise or fall by one, as in `n (n-1) … (n-k+1)`."""
    base, shift = offset(before[-1])
    count = len(before) - 1
    if base is None or not count or offset(before[count - 1])[0] != base:
        return None
    step = shift - offset(before[count - 1])[1]
    if abs(step) != 1:
        return None
    while count and offset(before[count - 1]) == (base, shift - step):
        count, shift = count - 1, shift - step
    parts = list(operands("add", last))
    if base in parts:
        parts.remove(base)
    else:
        parts.append(-base)
    numbers = [part for part in parts if offset(part)[0] is None]
    rest = sum(offset(number)[1] for number in numbers) - shift
    parts = [part for part in parts if part not in numbers]
    first, index = before[count], fresh("i", last.free | base.free)
    if step < 0:
        parts = [_unsigned(part) if is_negation(part) else -part for part in parts]
    parts += [as_term(rest * step)] if rest or not parts else []
    del before[count:]
    return index, first + index if step > 0 else first - index, ZERO, add_all(parts)


def _unsigned(term: Term) -> Term:
    match term:
        case Apply("neg", (inner,)):
            return inner
    return term


def is_negation(node: object) -> bool:
    return isinstance(node, Apply) and node.op == "neg"


def _series(before: list[Term]) -> _Run | None:
    """Terms without end. The general term must give the last three that are written."""
    if len(before) < 3:
        return None
    index = fresh("i", frozenset[str]().union(*[term.free for term in before]))
    previous, last = map(_unsigned, before[-2:])
    sign = (-ONE) ** index if is_negation(before[-1]) != is_negation(before[-2]) else None
    tries = [(previous, last, 0), (None, last, 1), (None, last, 2)]
    tries.append((_over_factorial(previous), _over_factorial(last), 0))
    for earlier, latest, step in tries:
        body = _extended(earlier, latest, index, step)
        if isinstance(body, Term):
            body = body if sign is None else sign * body
            body = -body if is_negation(before[-1]) else body
            if all(agree(_at(body, index, -back), before[-1 - back]) for back in (1, 2)):
                before.pop()
                return index, body, ZERO, OO
    return None


def _over_factorial(term: Term) -> Term:
    """`x³/3!` for `x³/6`."""
    match term:
        case Apply("div", (top, Number(value))) if value in _FACTORIALS:
            return top / factorial(as_term(_FACTORIALS[value]))
    return term


def _extended(previous: Node | None, last: Node, index: Symbol, step: int) -> Node | None:
    """`last`, `index` terms on: its numbers grow as they did from `previous`, or else by `step`."""
    if isinstance(last, Number) and last != previous:
        if previous is not None and not isinstance(previous, Number):
            return None
        growth = (0 if last == ONE else step) if previous is None else last.value - previous.value
        return last + (index if growth == 1 else as_term(growth) * index) if growth else last
    if last == previous or (previous is None and not isinstance(last, Apply)):
        return last
    olds = [None] * len(last.children) if previous is None else previous.children
    if not isinstance(last, Apply) or len(olds) != len(last.children):
        return None
    parts = [_extended(a, b, index, step) for a, b in zip(olds, last.children, strict=True)]
    found = [part for part in parts if part is not None]
    return last.with_children(found) if len(found) == len(parts) else None


def agree(one: Term, other: Term) -> bool:
    """Whether two terms have the same value at a point that is in no way special."""
    from gpverify.numeric.replay import values_at

    if one == other or families(one) or families(other) or involves_chance(one + other):
        return one == other
    point = {name: f"7/{23 + 6 * n}" for n, name in enumerate(sorted(one.free | other.free))}
    return bool(values_at(goal((), one.eq(other)), point).holds)


def _general(first: Node, last: Node, index: Symbol, ends: list[tuple[Term, Term]]) -> Node | None:
    """What two terms share, with `index` where the first has a whole number and they differ."""
    if first == last:
        return first
    if isinstance(last, Apply) and last.op == "pow" and last.children[0] == first and first.free:
        first = last.with_children([first, ONE])
    if isinstance(first, Number) and first.value.denominator == 1 and isinstance(last, Term):
        ends.append((first, last))
        return index if isinstance(offset(last)[0], Symbol | Indexed | None) else None
    if not isinstance(first, _PATTERNED) or len(first.children) != len(last.children):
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
