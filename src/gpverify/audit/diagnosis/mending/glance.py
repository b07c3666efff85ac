"""A quick look at whether an edit of the text that a reading came from would make it hold."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from math import isfinite

from gpverify.audit.diagnosis.edits import edited_sides, idle_parts
from gpverify.audit.diagnosis.screen import Screen, with_sides
from gpverify.audit.diagnosis.sieve import Sieve, seems_to_pass
from gpverify.audit.judging.tasks import claimed
from gpverify.audit.settings import Precision
from gpverify.claims.arrays import is_about_arrays
from gpverify.claims.claims import Reading
from gpverify.claims.slips import size
from gpverify.claims.statements import Relation, is_abstract
from gpverify.numeric.sampling.domain import is_costly
from gpverify.reading.latex.readings import Request
from gpverify.reading.revising.drafts import terms_of, under
from gpverify.syntax.chance.laws import names_a_law
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Compare, Named, Node, Term
from gpverify.syntax.traversal import replace_parts

SLOW = 3  # judgements that one with an integral or a named law counts for
_ALIKE = 0.6  # of two texts, from 0 to 1


@dataclass(frozen=True)
class Part:
    """A term of a statement, and the variant of a member that it was made from."""

    term: Term
    request: Request
    variant: int
    place: str  # "left", "right" or "given"
    is_as_read: bool


class Glance:
    """Floating point decides where it can. Other statements are judged, within a budget."""

    def __init__(self, reading: Reading, precision: Precision, judgements: int) -> None:
        assert isinstance(reading.statement, Relation)
        self.reading, self.statement, self._precision = reading, reading.statement, precision
        self._judgements = judgements
        self._names = names(*self.statement.formulas(), *self.statement.hypotheses)
        self._seen = {self.statement}
        self._sieve = Sieve(self.statement, precision)

    def parts(self, requests: Sequence[Request]) -> Iterator[Part]:
        statement = self.statement
        read = [(term, r, n) for r in requests for n, term in enumerate(terms_of(r.parsed))]
        taken = {r.tex.text for term, r, _ in read if term in (statement.lhs, statement.rhs)}
        given = [h for h in statement.hypotheses if isinstance(h, Compare) and h.op == "="]
        sides = [(statement.rhs, "right"), (statement.lhs, "left")]
        for side, place in (*sides, *[(s, "given") for h in given for s in (h.rhs, h.lhs)]):
            found = exact = next((one for one in read if one[0] == side), None)
            if not found and place != "given":
                own, hypotheses = names(side), statement.hypotheses
                others = [
                    (under(term, hypotheses), request, n)
                    for term, request, n in read
                    if request.tex.text not in taken and names(term) == own
                ]
                found = _most_alike(side, others)
            if found:
                taken.add(found[1].tex.text)
                yield Part(side, found[1], found[2], place, is_as_read=bool(exact))

    def value_beside(self, part: Part) -> float | None:
        """The value of the other side, if that is a constant."""
        other = self.statement.lhs if part.place == "right" else self.statement.rhs
        if part.place == "given" or not self._screen:
            return None
        first, *rest = (at(other) for at in self._screen.points)
        return first if isfinite(first) and all(x == first for x in rest) else None

    def is_spent(self, parts: Iterable[Part]) -> bool:
        """Whether no more edits of these parts can be looked at."""
        if self._screen and all(part.place != "given" for part in parts):
            return self._screen.exhausted
        return self._judgements <= 0

    @cached_property
    def is_blind(self) -> bool:
        """Whether the failure is too slight or too rare to see, so that idle edits look good."""
        screen = self._screen
        is_close = screen and _passes(screen, self.statement)
        return bool(is_close) and seems_to_pass(self.reading, self._precision)

    def may_hold(self, changes: Sequence[tuple[Part, Term]], may_cancel: bool) -> bool:
        """Whether the statement looks true with these terms in it, and still says something.

        Only the likeliest slips may hide a term that cancels another, as in `a + b - b`.
        """
        old = self.statement
        lhs, rhs, hypotheses = old.lhs, old.rhs, old.hypotheses
        terms: list[tuple[Term, Term]] = []
        for part, edited in changes:
            term = edited if part.is_as_read else under(edited, hypotheses)
            if not names(term) <= self._names:
                return False
            terms.append((term, part.term))
            lhs = term if part.place == "left" else lhs
            rhs = term if part.place == "right" else rhs
            if part.place == "given":
                swap: dict[Node, Node] = {part.term: term}
                hypotheses = tuple(replace_parts(h, swap.get) for h in hypotheses)
        new = with_sides(replace(old, hypotheses=hypotheses), lhs, rhs)
        if new in self._seen or (lhs == rhs and _is_bare(lhs) and lhs.free):
            return False
        screen = self._screen if hypotheses == old.hypotheses else None
        if screen and (screen.exhausted or not _passes(screen, new)):
            return False
        if any(idle_parts(now) > idle_parts(before) + may_cancel for now, before in terms):
            return False
        self._seen.add(new)
        return bool(screen) or self._is_judged_to_hold(new)

    def _is_judged_to_hold(self, statement: Relation) -> bool:
        has_law = any(map(names_a_law, statement.hypotheses))
        is_slow = has_law or any(map(is_costly, statement.formulas()))
        self._judgements -= SLOW if is_slow else 1
        if self._judgements < 0 or self._sieve.rules_out(statement):
            return False
        return seems_to_pass(replace(self.reading, statement=statement), self._precision)

    @cached_property
    def has_calls(self) -> bool:
        """Whether a side applies a name, whose arguments no edit of its term enters."""
        parts = (part for side in self.statement.formulas() for part in side.walk())
        return any(isinstance(part, Named) and part.args for part in parts)

    @cached_property
    def can_suggest(self) -> bool:
        if is_about_arrays(self.statement):
            return self.statement.op == "="
        return bool(self._screen) and not (self.has_calls or self.statement.rounded)

    def suggestions(self, has_edit: bool) -> Iterator[tuple[Term, Term]]:
        """A side before and after each edit of its term that makes the statement look true.

        Of a statement about numbers, the diagnosis has told already whether it `has_edit`.
        """
        if self.can_suggest and is_about_arrays(self.statement):
            from gpverify.audit.diagnosis.arrays import repairs

            yield from repairs.edited_sides(self.reading, self._precision)
        elif self.can_suggest and has_edit and (screen := self._new_screen()):
            yield from edited_sides(self.statement, screen)

    @cached_property
    def _screen(self) -> Screen | None:
        return self._new_screen()

    def _new_screen(self) -> Screen | None:
        """If a slip leaves one side without a value, the points are those of the other."""
        whole = self.statement
        if is_abstract(whole) or is_about_arrays(whole):
            return None
        for lhs, rhs in ((whole.lhs, whole.rhs), (whole.lhs, whole.lhs), (whole.rhs, whole.rhs)):
            statement = claimed(replace(self.reading, statement=with_sides(whole, lhs, rhs)))
            assert isinstance(statement, Relation)
            screen = Screen.of(statement) if names(lhs, rhs) == names(*whole.formulas()) else None
            if screen and any(isfinite(screen.points[0](side)) for side in (lhs, rhs)):
                return screen
        return None


def _passes(screen: Screen, statement: Relation) -> bool:
    with suppress(KeyError):  # a symbol that was bound, and has no value at these points
        if unit := statement.rounded:
            at = screen.points[0]
            return abs(at(statement.lhs) - at(statement.rhs)) <= unit / 2 * (1 + 1e-9)
        return screen.passes(statement.lhs, statement.rhs)
    return False


def _is_bare(term: Term) -> bool:
    return size(term) <= 2 and not isinstance(term, Named)


def _most_alike(
    side: Term, read: Sequence[tuple[Term, Request, int]]
) -> tuple[Term, Request, int] | None:
    """For a side that was simplified under its hypotheses after it was read."""
    scored = [(SequenceMatcher(None, str(side), str(one[0])).ratio(), one) for one in read]
    likeness, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if likeness >= _ALIKE else None
