"""The ratio or difference of two sides, where one or two of their own parts make it up."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement

from gpverify.audit.diagnosis.screen import Proposal, Screen, close, with_sides
from gpverify.claims.slips import places, size
from gpverify.claims.statements import Relation
from gpverify.syntax.operators import log, sqrt
from gpverify.syntax.terms import ONE, PI, Apply, Term, as_term

_MOST_PARTS = 50
_CONSTANTS = PI, sqrt(PI), sqrt(2), sqrt(2 * PI), log(2), log(2 * PI)
_DENOMINATOR = 120  # a multiple of each that a small constant factor may have


def factor_proposals(statement: Relation, screen: Screen) -> Iterator[Proposal]:
    """Those that pass the screen, the shortest first."""
    lhs, rhs, at = statement.lhs, statement.rhs, screen.points[0]
    left, right = at(lhs), at(rhs)
    if not (math.isfinite(left) and math.isfinite(right) and left and right):
        return
    pieces = [(piece, at(piece)) for piece in _pieces(lhs, rhs) if 0 < abs(at(piece)) < math.inf]
    # With a piece that equals a whole side, any two sides would have a ratio.
    pieces = [
        (p, x)
        for p, x in pieces
        if not p.free or not any(close(abs(x), abs(y)) for y in (left, right))
    ]
    most = max(4, (size(lhs) + size(rhs)) // 3)
    for search in (_multiples, _pairs):
        options = [
            *[
                (f, f * lhs, rhs, "the right side is {} times the left")
                for f in search(right / left, pieces)
            ],
            *[
                (f, lhs, f * rhs, "the left side is {} times the right")
                for f in search(left / right, pieces)
            ],
            *[
                (d, lhs + d, rhs, "the right side is the left plus {}")
                for d in search(right - left, pieces)
            ],
            *[
                (d, lhs - d, rhs, "the right side is the left minus {}")
                for d in search(left - right, pieces)
            ],
        ]
        options.sort(key=lambda option: len(str(option[0])))
        for part, new_lhs, new_rhs, words in options:
            if size(part) <= most and part not in (lhs, rhs) and screen.passes(new_lhs, new_rhs):
                shown = f"({part})" if _is(part, "add") else str(part)
                yield Proposal(words.format(shown), with_sides(statement, new_lhs, new_rhs))


def lost_factor_proposals(statement: Relation, screen: Screen) -> Iterator[Proposal]:
    """For `∝`, a part of the left side that was dropped as if it were a constant."""
    lhs, rhs = statement.lhs, statement.rhs
    names = {variable.name for variable in statement.variables}
    for piece in _pieces(lhs, rhs):
        for factor in (piece, 1 / piece) if piece.free & names else ():
            if screen.passes(lhs, factor * rhs):
                words = f"the right side lacks the factor {factor}, which is not constant"
                yield Proposal(words, with_sides(statement, lhs, factor * rhs))


def _is(term: Term, op: str) -> bool:
    return isinstance(term, Apply) and term.op == op


def _pieces(lhs: Term, rhs: Term) -> list[Term]:
    free = lhs.free | rhs.free
    written = dict.fromkeys(place.term for side in (rhs, lhs) for place in places(side))
    parts = [t for t in written if t.free and t.free <= free and not _is(t, "neg")]
    parts = sorted((t for t in parts if not {t, -t} & {lhs, rhs}), key=size)[:_MOST_PARTS]
    atoms = [part for part in parts if size(part) == 1][:8]
    return [
        *parts,
        *_CONSTANTS,
        *[new for atom in atoms for new in (atom + 1, atom - 1, log(atom))],
    ]


def _multiples(target: float, pieces: list[tuple[Term, float]]) -> Iterator[Term]:
    """A small rational, or such a multiple of one piece, that has the target value."""
    for piece, value in [(ONE, 1.0), *pieces]:
        scaled = target / value * _DENOMINATOR
        if 1 <= abs(scaled) <= 100 * _DENOMINATOR and close(scaled, round(scaled)):
            multiple = Fraction(round(scaled), _DENOMINATOR)
            if piece == ONE:
                yield as_term(multiple)
            else:
                part = piece if abs(multiple) == 1 else abs(multiple) * piece
                yield part if multiple > 0 else -part


def _pairs(target: float, pieces: list[tuple[Term, float]]) -> Iterator[Term]:
    """A product, quotient or power of two pieces that has the target value."""
    for (a, x), (b, y) in combinations_with_replacement(pieces, 2):
        if close(x * y, target):
            yield a**2 if a == b else a * b
        for (p, u), (q, v) in (((a, x), (b, y)), ((b, y), (a, x))):
            if close(u / v, target):
                yield p / q
            if u > 0 and target > 0 and close(v * math.log(u), math.log(target)):
                yield p**q
