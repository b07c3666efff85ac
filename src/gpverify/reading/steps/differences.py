"""Where two formulas differ, once what they visibly share is struck out."""

from collections import Counter
from fractions import Fraction
from math import isclose
from zlib import crc32

from gpverify.syntax.queries import families, names, signed_factors, signed_summands
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    OO,
    ZERO,
    Binder,
    Derivative,
    Indexed,
    Integral,
    Iterated,
    Limit,
    Node,
    Number,
    Symbol,
    Term,
)

_BUDGET = 10_000


def evaluates(*sides: Term) -> bool:
    """Whether a side is the kind of formula whose value is free of some of its symbols."""
    return any(
        isinstance(node, Integral | Limit | Derivative)
        or (isinstance(node, Iterated) and (node.upper == OO or node.lower == ZERO))
        for side in sides
        for node in side.walk()
    )


def brings_numbers(left: Term, right: Term) -> bool:
    """Whether the right side has a number that may be a symbol's value, as `15 z` for `σ z`."""
    own, other = ({n.value for n in side.walk() if isinstance(n, Number)} for side in (left, right))
    return bool(other - own - {0, 1, 2})


def idle_names(left: Term, right: Term, candidates: frozenset[str]) -> frozenset[str]:
    """The symbols that cancel from the difference of two sides, as k does from `x - kx/(kx²)`."""
    gap = unfold(left - right)
    if families(gap) or any(isinstance(part, Binder) for part in gap.walk()):
        return frozenset()
    usual = _generic_value(gap, gap)
    moved = {name: _generic_value(gap, gap, name) for name in candidates}
    return frozenset(name for name in moved if isclose(moved[name], usual, rel_tol=1e-12))


def looks_like_identity(left: Term, right: Term) -> bool:
    """Whether the sides agree at an arbitrary point."""
    left, right = unfold(left), unfold(right)
    whole = left - right
    return isclose(_generic_value(left, whole), _generic_value(right, whole), abs_tol=1e-12)


def _generic_value(term: Term, within: Term, moved: str = "") -> float:
    """At a point that is chosen for the formula around it, or with one symbol moved from there."""
    from gpverify.numeric.decide import SCOUT_DIGITS, Point, evaluate

    def member(family: str, indices: tuple[int, ...]) -> Fraction:
        return Fraction(1 + crc32(f"{family} {indices}".encode()) % 96, 97)

    counting = [
        part.indices if isinstance(part, Indexed) else (part.lower, part.upper)
        for part in within.walk()
        if isinstance(part, Indexed | Iterated)
    ]
    whole = {name for parts in counting for part in parts for name in part.free}
    point = {
        name: Fraction(2 + n) if name in whole else Fraction(7 * n + 5 * (name == moved), 97)
        for n, name in enumerate(sorted(within.free), 1)
    }
    return float(evaluate(term, Point(point, member), SCOUT_DIGITS, _BUDGET))


def differing_names(left: Term, right: Term) -> tuple[frozenset[str], frozenset[str]]:
    """The free names in the parts of each side that the other lacks."""
    own, other = _differing(unfold(left), unfold(right))
    return names(*own) & names(left), names(*other) & names(right)


def is_substitution(left: Term, right: Term) -> bool:
    """Whether symbols vanish as a relation would make them: `p + q` to 1, or `q` to `1 - p`."""
    own, other = _differing(unfold(left), unfold(right))
    gone = names(*own) & names(left)
    if not gone or not gone.isdisjoint(names(right)):
        return False
    if not names(*other):
        return len(gone) > 1
    return len(gone) == 1 and (len(other) > 1 or bool(other[0].children))


def is_specialised(left: Node, right: Node, gone: frozenset[str]) -> bool:
    """Whether numbers stand in place of the parts that hold these names: `x^0` for `x^{a-1}`."""
    if isinstance(right, Number) and isinstance(left, Term):
        return names(left) <= gone and (left == right or not evaluates(left))
    pairs = list(zip(left.children, right.children, strict=False))
    is_alike = pairs and _is_alike(left, right)
    return all(is_specialised(*pair, gone) for pair in pairs) if is_alike else left == right


def scale_names(total: Term) -> frozenset[str]:
    """The symbols that are only a factor of a sum or an integral, as c is of `∫ c x² dx`."""
    factors = [part for part, _ in signed_factors(total)]
    for part in list(factors):
        if isinstance(part, Integral | Iterated):
            factors += [inner for inner, _ in signed_factors(part.body)]
    uses = Counter(node for node in total.walk() if isinstance(node, Symbol))
    return frozenset(s.name for s in factors if isinstance(s, Symbol) and uses[s] == 1)


def _is_alike(left: Node, right: Node) -> bool:
    is_same = type(left) is type(right) and getattr(left, "op", "") == getattr(right, "op", "")
    return is_same and len(left.children) == len(right.children)


def _differing(left: Node, right: Node) -> tuple[list[Node], list[Node]]:
    if isinstance(left, Term) and isinstance(right, Term):
        for split in (signed_summands, signed_factors):
            own, other = Counter(split(left)), Counter(split(right))
            if own & other:
                return _closer([p for p, _ in own - other], [p for p, _ in other - own])
    if _is_alike(left, right):
        pairs = [(a, b) for a, b in zip(left.children, right.children, strict=True) if a != b]
        if len(pairs) == 1:
            return _differing(*pairs[0])
    return [left], [right]


def _closer(own: list[Node], other: list[Node]) -> tuple[list[Node], list[Node]]:
    return _differing(own[0], other[0]) if len(own) == len(other) == 1 else (own, other)
