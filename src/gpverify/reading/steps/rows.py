"""Readings in which a relation follows from the equations before it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from gpverify.claims.claims import Premise, Reading
from gpverify.claims.statements import Relation
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Equation, undecorated
from gpverify.reading.steps.differences import looks_like_identity
from gpverify.reading.steps.readings import Readings, RelationReader, WrittenRelation
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import Compare, Comparison, Indexed, Iterated, Symbol, Term

_MOST_PREMISES = 4


def solved_for(read: Readings, row: Equation) -> Readings:
    """The sides with each estimate, such as `p̂`, as the unknown of the row that it solves."""
    unknowns: dict[str, Term] = {
        name: Symbol(undecorated(name))
        for side in (*read.written, *read.sides)
        for name in side.free
        if name not in row.names and undecorated(name) in row.names
    }
    written, sides = (
        [substitute(s, unknowns) for s in pair] for pair in (read.written, read.sides)
    )
    return replace(read, written=tuple(written), sides=tuple(sides))


def companions(row: Equation, equations: Sequence[Equation]) -> list[Equation]:
    """The equations, other than the one that a row came from, that share a symbol with it."""
    beside = [e for e in equations if e.link.number == row.link.number - row.link.is_parallel]
    starts = [e for e in equations if not e.is_row or (e in beside and e is not row)]
    origin = [e for e in starts if e.link.number <= row.link.number][-1:]
    found = [e for e in starts if e is not row and e.names & row.names]
    is_system = origin and origin[0].link.is_parallel
    return [e for e in found if is_system or e not in origin][-_MOST_PREMISES:]


def consequences(
    reader: RelationReader, relation: WrittenRelation, read: Readings, given: Sequence[Equation]
) -> Iterator[Reading]:
    """The relation where the equations hold: on any signs, and then for positive symbols."""
    # A premise that is rewritten with the relation itself would only say that it holds.
    is_circular = any(d.chain is relation.chain for e in given for d in e.read.used)
    for full in (False,) if is_circular else (False, True):
        goal = _condition(relation.op, read, full)
        hypotheses = [_condition(e.op, e.read, full) for e in given]
        if not all(map(_can_be_met, hypotheses)):
            continue
        lines = ", ".join(dict.fromkeys(str(e.link.line) for e in given))
        reading = _reading(reader, relation, goal, hypotheses, f"given line {lines}", given)
        yield reading
        positive = f"{reading.note}, for positive symbols, and may lose other solutions"
        yield replace(for_positive_symbols(reading), note=positive)


def for_positive_symbols(reading: Reading) -> Reading:
    """A narrower reading that can only help, since solving takes roots and logs without a word."""
    statement = cast(Relation, reading.statement)
    free = frozenset[str]().union(*[formula.free for formula in statement.formulas()])
    positive = [Symbol(name) > 0 for name in reading.guessed if name in free]
    more = tuple(dict.fromkeys((*statement.hypotheses, *positive)))
    return replace(reading, statement=replace(statement, hypotheses=more), helps_only=True)


def solutions(
    reader: RelationReader,
    relation: WrittenRelation,
    read: Readings,
    row: Equation,
    start: int,
) -> Iterator[Reading]:
    """The row before, where this one holds. `start` is the order of the run's first block."""
    if not (row.given or row.is_row or row.read.one_sided_names):
        return
    note = f"it picks solutions of line {row.link.line}, and may lose others"
    # A row such as `n = Sp` defines n too, and putting that in would make the run an identity.
    is_circular = any(d.block.order >= start for d in (*read.used, *row.read.used) if d.chain)
    for full in (False,) if is_circular else (False, True):
        hypotheses = [_condition(relation.op, read, full)]
        goal = _condition(row.op, row.read, full)
        # Every value would be a solution of an identity.
        if _can_be_met(hypotheses[0]) and not looks_like_identity(goal.lhs, goal.rhs):
            yield _reading(reader, relation, goal, hypotheses, note, [row])


def can_be_used(link: Link, read: Readings) -> bool:
    """Whether it can be a hypothesis in every reading, so that a refutation may rest on it."""
    return all(
        _can_be_met(_condition(Equation(link, read, False).op, read, full))
        for full in (False, True)
    )


def _can_be_met(equation: Compare) -> bool:
    """Whether points that satisfy it are found in good time: no sum over a table."""
    sums = [part for part in unfold(equation).walk() if isinstance(part, Iterated)]
    return not any(
        (isinstance(part, Iterated) and total.var.name in part.free)
        or (isinstance(part, Indexed) and len(part.indices) > 1)
        for total in sums
        for part in total.body.walk()
    )


def _condition(op: str, read: Readings, full: bool) -> Compare:
    left, right = read.sides if full else read.written
    return Compare(left, cast(Comparison, op), right)


def _reading(
    reader: RelationReader,
    relation: WrittenRelation,
    goal: Compare,
    hypotheses: Sequence[Compare],
    note: str,
    given: Sequence[Equation],
) -> Reading:
    terms = [side for condition in (goal, *hypotheses) for side in (condition.lhs, condition.rhs)]
    found = reader.domain_of(relation, terms)
    statement = Relation(goal.lhs, goal.op, goal.rhs, (*found.hypotheses, *hypotheses))
    # A row is claimed only where it is defined, since solving divides without a word.
    guessed = found.guessed or tuple(sorted(names(*terms)))
    premises = [Premise(e.link.location, _text(e)) for e in given]
    return Reading(statement, note, guessed=guessed, premises=tuple(premises))


def _text(equation: Equation) -> str:
    return str(_condition(equation.op, equation.read, full=False))
