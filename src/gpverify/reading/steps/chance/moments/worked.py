"""Worked calculations with probabilities that the page has given as data, as `P(D) = 0.01`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product

from gpverify.claims.causes import Cause
from gpverify.claims.chance import Variable, moments_in, occurs
from gpverify.claims.claims import Premise, Reading, Unread
from gpverify.claims.statements import Relation, last_place
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance.moments import finite
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.numbers import with_rounding
from gpverify.reading.steps.readings import Readings
from gpverify.syntax import terms as t
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import add_all, unfold
from gpverify.syntax.traversal import replace_parts

Row = list[Fraction]  # a coefficient for each way in which the events can occur or not
_SPARE = Fraction(6, 5)  # since a ratio does not move evenly
_MOST_EVENTS, _MOST_DISPLAYS = 6, 8
_NEW_NUMBER = re.compile(
    r"\d|\b(?:instead|(?:an)?other|suppose|different|table|among|second|new|half|twice|doubl\w+"
    r"|chang\w+|group|were|would|if|when|theoretical|for an?)\b"
)
_PART = re.compile(r"\$,? (?:and |or )?\((?:ii+|iv|[b-e])\) $")  # one of a list of cases
_ROUNDING = re.compile(r"round|decimal")
_OTHER_DATA = Unread(
    Cause.ABSTRACT, "it may use other data than the probabilities given before it", ("claim",)
)


@dataclass(frozen=True)
class Datum:
    probability: t.Moment
    value: t.Term
    premise: Premise
    block: Block
    is_given: bool  # and not worked out


class Data:
    """The probabilities to which a section has given a value."""

    def __init__(self) -> None:
        self._data: list[Datum] = []
        self._older: list[Datum] = []  # those from before the last new case
        self._worked: set[t.Term] = set()  # the sides that have been calculated from these data

    def reviewed(
        self, link: Link, read: Readings, check: Check, formulas: Formulas
    ) -> Check | None:
        """The check of a calculation from the data. A link that gives a value is noted."""
        why, left = check.unchecked or check.excuse, unfold(read.written[0])
        if link.sign.op not in ("=", "≈") or not read.readings:
            return None
        last = formulas.likeliest(link.chain.members[-1])
        is_equated = (
            all(sign.op in ("=", "≈") for sign in link.chain.signs) and not link.chain.conditions
        )
        is_equated = is_equated and not english.IF_AFTER.match(link.block.after)
        is_short = all(not m.tokens or m.tokens[0].name for m in link.chain.members[:-1])
        is_bare = (
            isinstance(read.written[1], t.Number)
            or last_place(read.written[1])
            or not link.block.formula.display
        )
        is_given = link.is_announced or (is_short and bool(is_bare) and not link.is_consequence)
        is_given = is_given and not (isinstance(why, Unread) and why.cause == Cause.NOT_DERIVED)
        is_stated = isinstance(left, t.Moment) and any(
            _replaces(left, datum.probability, is_given) for datum in self._data
        )
        is_datum = link.is_head and is_of_events(left) and is_given
        # What looks like one more datum is a claim if the earlier data fix it.
        may_follow = link.block.formula.display and not link.is_announced
        is_claim = why is not None and not (
            (is_datum and not may_follow) or (link.is_head and is_of_events(left) and is_stated)
        )
        found, doubt = self._readings(link, read.readings[0]) if is_claim else ([], None)
        doubt = doubt or (replace(_OTHER_DATA, suspect=True) if is_datum else None)
        is_number = last is not None and not names(unfold(last)) and not any(moments_in(last))
        if is_number and is_equated and is_of_events(left) and (link.is_head or is_given):
            assert isinstance(left, t.Moment)
            assert last is not None
            premise = Premise(
                link.block.locate(link.chain), f"{link.left.text} = {link.chain.members[-1].text}"
            )
            self._note(Datum(left, last, premise, link.block, is_given))
        if not found:
            return None
        both = [list(moments_in(side)) for side in read.written]
        if all(both) and not self._whole_law([*both[0], *both[1]]):
            return None  # a rule, which is checked for every law
        return Check(Readings(), tuple(found), read.unread or in_words(link) or doubt)

    def note_table(self, block: Block, formulas: Formulas) -> None:
        for node, mass in finite.masses(block, formulas):
            premise = Premise(block.formula.location, str(node.eq(mass)))
            self._note(Datum(node, mass, premise, block, is_given=True))

    def _whole_law(self, wanted: Sequence[t.Moment]) -> list[Datum]:
        """The probabilities of all values of these moments' one variable, if they are known."""
        points = {d: point for d in self._data if (point := finite.point_of(d.probability))}
        own = [datum for datum, (name, _) in points.items() if {name} == names(*wanted)]
        if len(own) < 2 or any(node.given for node in wanted):
            return []
        values = {exact_value(points[datum][1]) for datum in own} - {None}
        total = exact_value(add_all(datum.value for datum in own))
        return own if total == 1 and len(values) == len(own) else []

    def bears_on(self, sides: Sequence[t.Term]) -> bool:
        return bool(self._bearing(list(moments_in(*sides))))

    def _note(self, datum: Datum) -> None:
        """A second value starts a new case, for which what was worked out no longer holds."""
        others = [
            old
            for old in self._data
            if not _replaces(datum.probability, old.probability, datum.is_given)
        ]
        if len(others) < len(self._data) and datum.is_given:
            others, self._worked = [old for old in others if old.is_given], set()
            is_new = all(old.value != datum.value for old in self._data if old not in others)
            self._older = [*others] if is_new and not self._older else self._older
        self._data = [*others, datum]

    def _readings(self, link: Link, reading: Reading) -> tuple[list[Reading], Unread | None]:
        """The reading under the data, if they fix each of its probabilities, and any doubt."""
        statement = reading.statement
        assert isinstance(statement, Relation)
        sides = [unfold(statement.lhs), unfold(statement.rhs)]
        wanted = list(dict.fromkeys(moments_in(*sides)))
        data = (whole := self._whole_law(wanted)) or self._bearing(wanted)
        if not whole and not (data and all(map(is_of_events, wanted))):
            return [], None
        stated = {node: own for node in wanted if (own := _stated(node, data))}
        values = {node: value for node, (value, _) in stated.items()}
        used, is_derived = [datum for _, datum in stated.values()], len(stated) < len(wanted)
        if is_derived and whole:
            law = {
                x[1]: datum.value for datum in whole if (x := finite.point_of(datum.probability))
            }
            (name,), used = names(*wanted), whole
            mean = partial(finite.listed_mean, name, law)
            values = {node: finite.worked_out(node, mean) for node in wanted}
        elif is_derived:
            values, used = _derived(wanted, data)
        shown = {node: t.Named(to_latex(node), (), value) for node, value in values.items()}
        left, right = (replace_parts(side, shown.get) for side in sides)  # type: ignore[arg-type]
        if len(values) < len(wanted) or names(left, right):
            return [], None
        premises = tuple(dict.fromkeys(datum.premise for datum in used))
        plain = replace(
            reading, statement=Relation(left, "=", right), guessed=(), premises=premises
        )
        found = list(with_rounding(plain, link))
        if is_derived and not whole:  # then the kernel derives the values again
            found = [_from_data(one, statement, used) for one in found]
            found += _with_rounded_data(found[0], link, wanted, sides, used)
        is_mixed = any(datum in self._older for datum in used)
        return found, _OTHER_DATA if is_mixed else self._doubt(link, sides[0], data)

    def _doubt(self, link: Link, left: t.Term, data: Sequence[Datum]) -> Unread | None:
        """Words may have changed the data since, or the side may come up again in a new case."""
        last = max((datum.block for datum in data), key=lambda block: block.order)
        is_near = last.display == link.block.display  # then its own sentence goes on after it
        words = link.block.before[len(last.before) if is_near else 0 :]
        is_far = link.block.display - last.display > _MOST_DISPLAYS
        is_again = link.is_head and left in self._worked
        self._worked |= {left} if link.is_head else set()
        is_changed = last is not link.block and _NEW_NUMBER.search(
            words.partition(". ")[2] if is_near else words
        )
        is_part = _PART.search(link.block.before)
        return _OTHER_DATA if is_far or is_again or is_changed or is_part else None

    def _bearing(self, wanted: Sequence[t.Moment]) -> list[Datum]:
        reached = set(_events(*wanted))
        while True:
            found = [d for d in self._data if not reached.isdisjoint(_events(d.probability))]
            if reached >= (more := set(_events(*[d.probability for d in found]))):
                return found
            reached |= more


def is_of_events(node: t.Term) -> bool:
    """Whether it is the probability of an event, given at most another."""
    return isinstance(node, t.Moment) and node.kind == "P" and not node.given


def _events(*nodes: t.Node) -> Iterator[t.Condition]:
    """The simplest events in these probabilities."""
    for node in nodes:
        if isinstance(node, t.Moment | t.Indicator | t.And | t.Or | t.Not):
            yield from _events(*node.children)
        elif isinstance(node, t.Condition):
            yield node


def _rows(node: t.Moment, events: Sequence[t.Condition]) -> tuple[Row, Row]:
    """Where both the event and its condition occur, and where the condition does."""

    def holds(part: t.Node, cell: dict[t.Condition, bool]) -> bool:
        match part:
            case t.And(parts) | t.Or(parts):
                return (all if isinstance(part, t.And) else any)(holds(x, cell) for x in parts)
            case t.Not(inner) | t.Indicator(inner):
                return holds(inner, cell) == isinstance(part, t.Indicator)
        assert isinstance(part, t.Condition)
        return cell[part]

    cells = [dict(zip(events, x, strict=True)) for x in product([True, False], repeat=len(events))]
    known = [Fraction(holds(node.event, cell)) for cell in cells]
    return [k * holds(node.args[0], cell) for k, cell in zip(known, cells, strict=True)], known


def _is_same(one: t.Moment, other: t.Moment, complement: bool = False) -> bool:
    events = list(dict.fromkeys(_events(one)))
    are_alike = one.kind == other.kind == "P" and set(events) == set(_events(other))
    if not are_alike or len(events) > _MOST_EVENTS:
        return one == other and not complement
    both, known = _rows(one, events)
    both = [k - x for k, x in zip(known, both, strict=True)] if complement else both
    return (both, known) == _rows(other, events)


def _replaces(new: t.Moment, old: t.Moment, is_given: bool) -> bool:
    return _is_same(old, new) or (is_given and _is_same(old, new, complement=True))


def _stated(node: t.Moment, data: Sequence[Datum]) -> tuple[t.Term, Datum] | None:
    """The value as the page wrote it, or 1 minus that of the complement."""
    for complement, datum in product([False, True], data):
        if _is_same(node, datum.probability, complement):
            return 1 - datum.value if complement else datum.value, datum
    return None


def exact_value(number: t.Term) -> Fraction | None:
    from gpverify.numeric.decide import Point, evaluate

    return evaluate(unfold(number), Point({}), 15).exact


def _derived(
    wanted: Sequence[t.Moment], data: Sequence[Datum]
) -> tuple[dict[t.Moment, t.Term], list[Datum]]:
    """The values that the data fix. `P(A | B) = v` is linear: `P(A ∩ B) - v P(B) = 0`."""
    events = list(dict.fromkeys(_events(*wanted, *[datum.probability for datum in data])))
    is_named = all(isinstance(x, t.Compare) and x == occurs(x.lhs) for x in events)
    if len(events) > _MOST_EVENTS or not is_named:
        return {}, []
    basis: list[Row] = []

    def reduced(row: Row) -> Row:
        for other in basis:
            pivot = next(n for n, x in enumerate(other) if x)
            row = [x - y * row[pivot] / other[pivot] for x, y in zip(row, other, strict=True)]
        return row

    def fixed(node: t.Moment) -> Fraction | None:
        both, known = map(reduced, _rows(node, events))
        ratio = next((x / k for x, k in zip(both, known, strict=True) if k), None)
        return ratio if ratio is not None and both == [ratio * k for k in known] else None

    used = []
    for datum in data:
        value = exact_value(datum.value)
        if value is not None and fixed(datum.probability) is None:
            both, known = _rows(datum.probability, events)
            row = reduced([x - value * k for x, k in zip(both, known, strict=True)])
            basis += [row] if any(row) else []
            used.append(datum)
    return {node: t.Number(x) for node in wanted if (x := fixed(node)) is not None}, used


def _from_data(rounded: Reading, written: Relation, data: Sequence[Datum]) -> Reading:
    """The step as written, with the data for hypotheses and the same allowance for rounding."""
    assert isinstance(rounded.statement, Relation)
    stated = [datum.probability.eq(unfold(datum.value)) for datum in data]
    letters = [x.children[0] for x in _events(*[datum.probability for datum in data])]
    events = [t.IsRandom(x, "event") for x in dict.fromkeys(letters) if isinstance(x, Variable)]
    statement = replace(
        rounded.statement, lhs=written.lhs, rhs=written.rhs, hypotheses=(*events, *stated)
    )
    return replace(rounded, statement=statement)


def _with_rounded_data(
    reading: Reading,
    link: Link,
    wanted: Sequence[t.Moment],
    sides: Sequence[t.Term],
    data: Sequence[Datum],
) -> list[Reading]:
    """The step with room for each datum of two or more decimals to be half a last digit off."""

    def gap(data: Sequence[Datum]) -> Fraction | None:
        values = _derived(wanted, data)[0]
        closed = replace_parts(sides[0] - sides[1], values.get)  # type: ignore[arg-type]
        return exact_value(closed) if len(values) == len(wanted) else None

    fewest = 1 if _ROUNDING.search(link.block.before) else 2
    units = enumerate(last_place(datum.value) for datum in data)
    rounded = {place: unit for place, unit in units if unit and unit <= Fraction(1, 10**fewest)}
    if not rounded or (middle := gap(data)) is None:
        return []
    room = Fraction(0)
    for place, unit in rounded.items():
        moved = replace(data[place], value=data[place].value + t.Number(unit / 2))
        other = gap([*data[:place], moved, *data[place + 1 :]])
        room += abs(other - middle) if other is not None else 0
    statement = reading.statement
    if not room or not isinstance(statement, Relation):
        return []
    loose = replace(statement, tolerance=room * _SPARE + (last_place(sides[1]) or 0))
    return [replace(reading, statement=loose, proviso=Excuse.ROUNDED.given(), helps_only=True)]
