"""Rules about probabilities: which can be refuted, and what is often left unsaid about events."""

import re
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations

from gpverify.claims.chance import moments_in, occurs, probability
from gpverify.reading.steps.chance.letters import outside_moments
from gpverify.reading.steps.chance.moments.history import bases
from gpverify.reading.steps.chance.moments.worked import is_of_events
from gpverify.syntax import terms as t
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names, operands

SPECIAL = re.compile(
    r"disjoint|exclusive|partition|exhaust|independ|subset|impl(?:y|ies)|contain|symmetr|equally"
    r"|same|median|memoryless|integer|\b(?:if|iff|when(?:ever)?|case|solv\w+|want|need|find)\b"
)
_MOST_EVENTS, _MOST_RELATED = 3, 5


def _comparisons(*sides: t.Term) -> list[t.Compare]:
    parts = [part for node in moments_in(*sides) for part in node.walk()]
    return list(dict.fromkeys(part for part in parts if isinstance(part, t.Compare)))


def is_probability_rule(sides: Sequence[t.Term]) -> bool:
    """Whether both sides are in the probabilities of the same few events, and in nothing else.

    `P(X < 5) = P(X ≤ 4)` and `P(Z < -a) = P(Z > a)` are not: they may rest on the law.
    """
    moments, compared = list(moments_in(*sides)), _comparisons(*sides)
    outside = [x for side in sides for x in _outer(side) if isinstance(x, t.Number)]
    if not all(map(is_of_events, moments)) or outside_moments(*sides):
        return False
    if any(number != t.ONE for number in outside) or not all(map(names, sides)):
        return False
    if all(c == occurs(c.lhs) for c in compared):
        left, right = map(names, sides)
        # H_0 and H_1 may be all the cases, which matters only to a sum.
        is_apart = len(bases(left | right)) == len(left | right) or _is_product(sides)
        is_apart = is_apart and len(left | right) <= _MOST_EVENTS
        is_worded = any(not re.fullmatch(r"[A-Z](?:_.)?", name) for name in left | right)
        is_lone = all(isinstance(side, t.Moment) for side in sides)
        # In P(A) = P(A | B) P(B) + P(A | C) P(C), B and C may be all the cases.
        has_cases = len(left | right) > 2 and left != right
        return (
            is_apart
            and not (is_worded or is_lone or has_cases)
            and (left <= right or right <= left)
        )
    ends = [{frozenset(c.children) for c in _comparisons(side)} for side in sides]
    is_plain = all(not x.children and x != t.ZERO for c in compared for x in c.children)
    is_ordered = all(c.op not in ("=", "!=") for c in compared)
    has_one_variable = len({name for name in names(*sides) if name[0].isupper()}) == 1
    is_lone = all(isinstance(side, t.Moment) for side in sides)
    return ends[0] == ends[1] and is_plain and is_ordered and has_one_variable and not is_lone


def have_same_thresholds(sides: Sequence[t.Term]) -> bool:
    """Whether they may differ only by the probabilities of single values, which a density lacks."""
    left, right = (
        {frozenset(c.children) for c in _comparisons(side) if c != occurs(c.lhs)} for side in sides
    )
    return bool(left & right) and all(t.OO in x or -t.OO in x for x in left ^ right)


def _is_product(sides: Sequence[t.Term]) -> bool:
    parts = [part for side in sides for part in side.walk()]
    is_joined = any(isinstance(x, t.Or | t.And) and x.parts for x in parts)
    return not (is_joined or any(getattr(x, "op", "") == "add" for x in parts))


def _outer(node: t.Node) -> Iterator[t.Node]:
    yield node
    for child in () if isinstance(node, t.Moment) else node.children:
        yield from _outer(child)


def presupposed(sides: Sequence[t.Term]) -> list[t.Condition]:
    """`a < X ≤ b` is written only for a < b, and `|X| ≥ ε` only for ε > 0."""
    found: list[t.Condition] = []
    for part in (part for node in moments_in(*sides) for part in node.walk()):
        match part:
            case t.And((t.Compare(a, "<" | "<=", x), t.Compare(y, "<" | "<=", b))) | t.And(
                (t.Compare(x, ">" | ">=", a), t.Compare(y, "<" | "<=", b))
            ) if x == y:
                if names(a, b) and not any(name[0].isupper() for name in names(a, b)):
                    found.append(a < b)
            case t.Compare(t.Apply("abs"), "<" | "<=" | ">" | ">=", end):
                factors = [x for x in operands("mul", end) if isinstance(x, t.Symbol)]
                found += [x > 0 for x in factors if x.name[0].islower()]
    return found


def impossible(stated: Sequence[t.Condition], letters: Collection[str]) -> Iterator[t.Condition]:
    """What cannot occur cannot occur together with other events. The kernel is told so."""
    events = [occurs(t.Symbol(name)) for name in sorted(letters) if SLOT not in name]
    found: dict[frozenset[t.Condition], t.Condition] = {}
    for condition in stated if len(events) <= _MOST_RELATED else ():
        match condition:
            case t.Compare(t.Moment("P", (t.Indicator(t.And(parts)),), (), t.TRUE), "=", t.ZERO):
                others = [x for x in events if names(x).isdisjoint(names(*parts))]
                for count in range(1, len(others) + 1):
                    for more in combinations(others, count):
                        both = probability(t.And((*parts, *more))).eq(0)
                        found.setdefault(frozenset([*parts, *more]), both)
    yield from found.values()


def unstated(sides: Sequence[t.Term]) -> Iterator[tuple[str, list[t.Condition]]]:
    """Usual conditions on the events of a rule, in words and as hypotheses."""
    compared = _comparisons(*sides)
    events = [c for c in compared if c == occurs(c.lhs)]
    kept = {frozenset(x.parts) for x in sides[1].walk() if isinstance(x, t.And)}
    pairs = list(combinations(events, 2))
    # Nobody keeps a term in P(A ∩ B) that they take to be 0.
    is_added = not any(node.event.children for node in moments_in(*sides))
    is_added = is_added or any(isinstance(x, t.Or) for side in sides for x in side.walk())
    if pairs and is_added and not any(frozenset(pair) in kept for pair in pairs):
        listed = " and ".join(str(c.lhs) for c in events)
        yield f"{listed} are disjoint", [probability(a & b).eq(0) for a, b in pairs]
    written = [{*m.args[0].children, m.event} for m in moments_in(sides[1])]
    written += [set(x.parts) for x in sides[1].walk() if isinstance(x, t.And)]
    for a, b in pairs if len(events) == 2 and {~events[0], ~events[1]} not in written else ():
        yield f"{a.lhs} or {b.lhs} must occur", [probability(b, event=~a).eq(1)]
    for a, b in permutations(events, 2) if len(events) == 2 else ():
        if {a, ~b} not in written:
            yield f"{a.lhs} implies {b.lhs}", [probability(b, event=a).eq(1)]
    for a, b in pairs:
        priors = probability(a), probability(b)
        if len(bases(names(a, b))) == 1 and set(priors).isdisjoint(moments_in(*sides)):
            yield str(priors[0].eq(priors[1])), [prior.eq(Fraction(1, 2)) for prior in priors]
    if points := _no_points(compared):
        yield "no single value has a positive probability", points


def even_odds(sides: Sequence[t.Term]) -> Iterator[tuple[str, list[t.Condition]]]:
    """That an event is as likely as not, as in the equation for a median."""
    compared = _comparisons(*sides)
    recurring = [node for node in moments_in(sides[0]) if node in sides[1].walk()]
    for node in dict.fromkeys([*map(probability, compared[:_MOST_EVENTS]), *recurring]):
        half = node.eq(Fraction(1, 2))
        yield str(half), [half, *_no_points(compared)]


def _no_points(compared: Sequence[t.Compare]) -> list[t.Condition]:
    points = [probability(c.lhs.eq(c.rhs)).eq(0) for c in compared if c != occurs(c.lhs)]
    return list(dict.fromkeys(points))
