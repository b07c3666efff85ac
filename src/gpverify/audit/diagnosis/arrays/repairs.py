"""Checked repairs of a step about arrays: an edit, or a condition under which it holds."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, combinations, islice

from gpverify.audit.diagnosis.arrays.edits import edits, misprints, wrong_parts
from gpverify.audit.judging.verdicts import passing_verdict
from gpverify.audit.results import Repair
from gpverify.audit.settings import Precision
from gpverify.claims.arrays import dimensions
from gpverify.claims.claims import Reading, Slip
from gpverify.claims.statements import Relation
from gpverify.numeric.arrays.check import Screen
from gpverify.syntax.arrays.nodes import array_symbols, definite, distinct_parts, op, transposed
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    ONE,
    ZERO,
    ArraySymbol,
    Compare,
    Condition,
    Derivative,
    Named,
    Node,
    Term,
)

_MOST_EDITS, _MOST_JUDGED, _MOST_CONDITIONS = 600, 3, 12
_SMALL = 7  # nodes in a side that may well state a property, as `AB` and `Av` do
ANY: tuple[Slip, ...] = ("sign", "number", "symbol", "part")


def repairs(reading: Reading, precision: Precision) -> tuple[Repair, ...]:
    found = [*islice(mending_edits(reading, ANY, precision), 1)]
    return (*found, *islice(_conditions(reading, precision), 1))


def mending_edits(
    reading: Reading, slips: Collection[Slip], precision: Precision, telling: bool = False
) -> Iterator[Repair]:
    """With `telling`, only those that nothing but a slip is likely to need."""
    statement = reading.statement
    if not isinstance(statement, Relation) or statement.op != "=":
        return
    sides = statement.lhs, statement.rhs
    screen = Screen(statement, bool(reading.guessed), precision.seed)
    # A step that takes a symmetric matrix for granted may have a slip as well.
    if telling and reading.guessed and (symmetries := _unstated_symmetries(statement)):
        narrowed = replace(statement, hypotheses=(*statement.hypotheses, *symmetries))
        if not (other_screen := Screen(narrowed, True)).passes(narrowed.goal().conclusion):
            statement, screen = narrowed, other_screen
    stated = [x for x in statement.hypotheses if isinstance(x, Compare)]
    letters = list(array_symbols(*map(unfold, sides), *map(unfold, stated)))
    sizes = dimensions(*sides)
    judged, wanted = 0, {*slips, *["symbol"] * ("part" in slips)}
    for place in (1, 0):
        other = sides[1 - place]
        found = [x for x in edits(sides[place], other, letters, sizes) if x.slip in wanted]
        found += wrong_parts(sides[place], other, letters, sizes) if "part" in slips else ()
        for edit in islice(found, _MOST_EDITS):
            if telling and (_is_idle(edit.side, other) or (edit.slip == "part" and other == ZERO)):
                continue
            lhs, rhs = (other, edit.side) if place else (edit.side, other)
            if judged < _MOST_JUDGED and screen.passes(unfold(lhs.eq(rhs))):
                judged += 1
                mended = replace(reading, statement=replace(statement, lhs=lhs, rhs=rhs))
                if verdict := passing_verdict(mended, precision):
                    yield Repair(
                        f"on the {('left', 'right')[place]}, {edit.message}", verdict, edit=True
                    )


def edited_sides(reading: Reading, precision: Precision) -> Iterator[tuple[Term, Term]]:
    """A side of an equation before and after each edit that passes the screen."""
    statement = reading.statement
    assert isinstance(statement, Relation)
    sides = statement.lhs, statement.rhs
    screen = Screen(statement, bool(reading.guessed), precision.seed)
    letters = list(array_symbols(*map(unfold, sides)))
    for side, other in (sides[::-1], sides):
        usual = (edit.side for edit in edits(side, other, letters, dimensions(*sides)))
        for new in islice(chain(usual, misprints(side, other, letters)), _MOST_EDITS):
            if screen.passes(unfold(new.eq(other))):
                yield side, new


def _unstated_symmetries(statement: Relation) -> list[Condition]:
    """For each square matrix that is never transposed, and of which nothing is known."""
    goal = statement.goal()
    parts, stated = (
        distinct_parts(goal.conclusion),
        [x for x in goal.hypotheses if isinstance(x, Compare)],
    )
    return [
        x.eq(transposed(x))
        for x in array_symbols(goal.conclusion)
        if x.rows == x.columns and not x.indices and transposed(x) not in parts
        if x not in array_symbols(*stated)
    ]


def _is_idle(changed: Term, other: Term) -> bool:
    """Whether the edit only makes two short sides alike, as a swap does for `AB = BA`."""
    return _size(other) + _size(changed) <= _SMALL or (changed == other and _size(other) <= _SMALL)


def _size(term: Node) -> int:
    """As it is written, but for a derivative, which is never a mere property of its letters."""
    if isinstance(term, Named | ArraySymbol):
        return 1 + _SMALL * any(map(_is_slope, distinct_parts(term)))
    return 1 + _SMALL * _is_slope(term) + sum(map(_size, term.children))


def _is_slope(term: Node) -> bool:
    return isinstance(term, Derivative) or getattr(term, "op", "") == "gradient"


def _conditions(reading: Reading, precision: Precision) -> Iterator[Repair]:
    statement = reading.statement
    assert isinstance(statement, Relation)
    for said, conditions in islice(_candidates(statement), _MOST_CONDITIONS):
        if not set(conditions) <= set(statement.hypotheses):
            narrowed = replace(statement, hypotheses=(*statement.hypotheses, *conditions))
            if verdict := passing_verdict(replace(reading, statement=narrowed), precision):
                yield Repair(f"holds if {said}", verdict)


def _candidates(statement: Relation) -> Iterator[tuple[str, list[Condition]]]:
    matrices = [
        x for x in array_symbols(statement.goal().conclusion) if x.columns != ONE and not x.indices
    ]
    squares = [x for x in matrices if x.rows == x.columns]
    known = {
        x
        for x in squares
        for strictly in (True, False)
        if definite(x, strictly) in statement.hypotheses
    }
    for x in (x for x in squares if x not in known):
        yield f"{x} is symmetric", [x.eq(transposed(x))]
    for x in matrices:
        if x in known:
            yield f"{x} is positive definite", [definite(x)]
        else:
            said = f"{x} is invertible" if x in squares else f"{x} has full column rank"
            yield said, [op("rank", x).eq(x.columns)]
    for a, b in combinations(squares, 2):
        if a.rows == b.rows and not {a, b} <= known:
            yield f"{a} and {b} commute", [(a * b).eq(b * a)]
