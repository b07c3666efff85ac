"""Steps that a page implies without writing a sign for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from gpverify.claims.claims import Assumed, Step, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.evidence.cases import Cases
from gpverify.reading.evidence.histories import Quantities
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.page import english
from gpverify.reading.roles import densities, slopes
from gpverify.reading.roles.classify import Classified, Classifier
from gpverify.reading.roles.fixed import recurrences
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.roles.table import Equation, undecorated
from gpverify.reading.steps import rows
from gpverify.reading.steps.chance.checks import ChanceChecks
from gpverify.reading.steps.checks import Check, Checks
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.readings import WrittenRelation
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Symbol

_SET_TO_ZERO = (Rule.STATIONARY, Rule.FIRST_ROW, Rule.IMPOSED)
_MOST_SKIPPED = 3


@dataclass(frozen=True)
class Implied:
    """A step that is shown at `link` as `written`."""

    link: Link
    written: str
    rule: Rule
    check: Check


class ImpliedSteps:
    def __init__(
        self, classifier: Classifier, quantities: Quantities, cases: Cases, chance: ChanceChecks
    ) -> None:
        self._chance = chance
        self._classifier, self._quantities, self._cases = classifier, quantities, cases

    def of(
        self, links: Sequence[Link], steps: Sequence[Step], head: Classified, checks: Checks
    ) -> Iterator[Implied]:
        """Those of a chain, given its own steps and the role of its first link."""
        yield from self._against_theorem(links[-1], checks)
        if isinstance(steps[0].unchecked_because, Assumed):
            yield from self._total_mass(links[0], checks)
        if head.rule in _SET_TO_ZERO and len(links) == 1:
            yield from self._against_slope(links[0], checks)
        if head.row and links[0].is_equivalent and not _is_doubtful(steps[0]):
            yield from self._converse(links[0], head.row, checks)
        if head.rule == Rule.CLOSED_FORM:
            yield from self._first_members(links[0], checks)
        yield from self._across_unread(links, steps, checks)

    def _against_theorem(self, last: Link, checks: Checks) -> Iterator[Implied]:
        """From a proof's last value of a quantity to its theorem's."""
        if stated := self._quantities.theorem(last.chain):
            first = last.chain.members[0]
            relation = WrittenRelation(last.block, last.chain, first, "=", last.right)
            check = checks.compared(last, relation, stated, self._classifier.table(last))
            check = self._chance.compared(last, stated[0].value, check, checks.reader.formulas)
            written = f"{stated[0].value.text} = {last.right.text}"
            yield Implied(last, written, Rule.CONCLUSION, check)

    def _first_members(self, link: Link, checks: Checks) -> Iterator[Implied]:
        table = self._classifier.table(link)
        for written, meaning in recurrences.first_members(link, table):
            yield Implied(link, written, Rule.FIRST_MEMBER, checks.restated(link, meaning, table))

    def _total_mass(self, link: Link, checks: Checks) -> Iterator[Implied]:
        """What the words call a density has total 1, for positive values of its parameters."""
        total = densities.total_mass(link, self._cases, checks.reader.formulas)
        relation = total and WrittenRelation(link.block, link.chain, total, "=", span("1"))
        read = relation and checks.reader.inferred(relation)
        if not (relation and read and read.readings) or checks.is_excused(relation, link, read):
            return
        readings = []
        for reading in read.readings:
            stated = cast(Relation, reading.statement)
            free = stated.lhs.free.intersection(reading.guessed)
            hypotheses = (*stated.hypotheses, *[Symbol(name) > 0 for name in sorted(free)])
            narrowed = replace(stated, hypotheses=tuple(dict.fromkeys(hypotheses)))
            readings.append(replace(reading, statement=narrowed))
        excuse = Excuse.UNNORMALISED.given("trust ...", suspect=True)
        check = Check(read, tuple(readings), excuse, is_as_written=False)
        yield Implied(link, rf"\int {link.left.text} = 1", Rule.TOTAL_MASS, check)

    def _against_slope(self, link: Link, checks: Checks) -> Iterator[Implied]:
        """A condition that comes of setting a derivative to zero agrees with that derivative."""
        relation, table = checks.relation(link), self._classifier.table(link)
        own = checks.reader.inferred(relation)
        if link.sign.op != "=" or not own.readings or slopes.is_slope(link.left):
            return
        if not english.VANISHING.search(link.words or link.block.sentence):
            return
        unknowns, found = set(map(undecorated, names(*own.written))), []
        for source, slope in slopes.candidates(link, table):
            read = checks.reader.inferred(replace(relation, left=slope, right=span("0")))
            if read.readings and set(map(undecorated, names(*read.written))) == unknowns:
                found.append(checks.row(link, Equation(source, read, given=True), table))
        if usable := [
            c for c in found if not c.unchecked and Excuse.HARD_PREMISE.label not in c.rules
        ]:
            readings = tuple(dict.fromkeys(r for check in usable for r in check.readings))
            written = rf"\text{{slope}} = 0 \Rightarrow {link.left.text} = {link.right.text}"
            yield Implied(link, written, Rule.ZERO_SLOPE, replace(usable[0], readings=readings))

    def _converse(self, link: Link, row: Equation, checks: Checks) -> Iterator[Implied]:
        """After ⇔ or "equivalently", the row before follows from this one too."""
        relation = checks.relation(link)
        own = checks.reader.inferred(relation)
        if not own.readings or link.sign.op == "∝":
            return
        start = self._classifier.table(link).start_of(row)
        found = list(rows.solutions(checks.reader, relation, rows.solved_for(own, row), row, start))
        readings = [replace(r, note=f"it gives line {row.link.line} back") for r in found]
        if readings:
            excuse = Excuse.ONE_WAY.given("trust ...", suspect=True, line=row.link.line)
            both = (*readings, *map(rows.for_positive_symbols, readings))
            earlier = f"{row.link.left.text} {row.link.sign.op} {row.link.right.text}"
            written = rf"{link.left.text} {link.sign.op} {link.right.text} \Rightarrow {earlier}"
            yield Implied(link, written, Rule.CONVERSE, Check(own, both, excuse, None, False))

    def _across_unread(
        self, links: Sequence[Link], steps: Sequence[Step], checks: Checks
    ) -> Iterator[Implied]:
        """In `a = ? = b`, the members on each side of one that cannot be read are equal."""
        start = 0
        while start < len(links):
            is_unread = isinstance(steps[start].unchecked_because, Unread)
            ends = range(start + 1, min(start + 1 + _MOST_SKIPPED, len(links)) if is_unread else 0)
            for end in ends:
                if links[end].sign.op != "=" or links[start].sign.op != "=":
                    break
                if not steps[end].unchecked_because:
                    break
                if implied := self._bridge(replace(links[start], skips=end - start), checks):
                    yield implied
                    start = end
                    break
            start += 1

    def _bridge(self, link: Link, checks: Checks) -> Implied | None:
        relation = checks.relation(link)
        if not (link.left.tokens and link.right.tokens):
            return None
        read = checks.reader.inferred(relation)
        if not read.readings or (read.unread and not read.unread.lapses_for):
            return None
        found = self._classifier.classify(link, relation, checks.reader)
        if found.rule.role != "claim" or found.rule.is_uncheckable:
            return None
        check = checks.of(link, found, self._classifier.table(link), is_sure=False)
        if check.unchecked or (check.excuse and not check.excuse.suspect and read.one_sided_names):
            return None
        written = f"{link.left.text} = {link.right.text}"
        check = check.excused(Excuse.UNREAD_BETWEEN.given("trust ...", suspect=True))
        return Implied(link, written, Rule.ACROSS, replace(check, is_as_written=False))


def _is_doubtful(step: Step) -> bool:
    """Whether the step may not be about the row before at all."""
    excuse = step.excuse_if_false
    is_firm = excuse and not excuse.suspect and excuse.rule != Excuse.CONDITION_IN_WORDS.label
    return bool(step.unchecked_because or is_firm)
