"""What is checked for a claim: its readings under its premises, and what excuses a failure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Assumed, Premise, Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.evidence.histories import Quantities, Statement
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.shorthand import differentials
from gpverify.reading.page import english
from gpverify.reading.page.digressions import digression
from gpverify.reading.roles.classify import INEQUALITIES, Classified
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.roles.slopes import is_slope
from gpverify.reading.roles.table import Equation, Meaning, SectionTable
from gpverify.reading.steps import constants, rows
from gpverify.reading.steps.differences import looks_like_identity
from gpverify.reading.steps.excusing import context_excuses, excuses
from gpverify.reading.steps.excusing.excuse_rules import Excuse, together
from gpverify.reading.steps.excusing.excuses import Excuses
from gpverify.reading.steps.numbers import with_rounding
from gpverify.reading.steps.proportions import variables, with_nonzero_constants
from gpverify.reading.steps.readings import Readings, RelationReader, WrittenRelation
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Comparison, Condition, Iterated, Named

_NO_VARIABLE = Unread(
    Cause.AMBIGUOUS, "the variable of ∝ is not named: begin with a call, as in p(x) ∝"
)
_NOT_NUMBERS = Unread(Cause.APPROXIMATION, "≈ does not say how close its sides are", ("trust ...",))
_DIFFERENTIALS = Unread(
    Cause.MISSING, "it may relate two differentials: define one variable in terms of the other"
)
_SEVERAL_DIFFERENTIALS = Unread(
    Cause.AMBIGUOUS, "it may relate the differentials of several variables", ("trust ...",)
)
_UP_TO_CONSTANT = (Rule.LOGARITHM, Rule.SAMPLE_LIKELIHOOD, Rule.BARE_FUNCTION)
_LIKELY = 3  # of a relation's readings, which are also tried up to a constant


@dataclass(frozen=True)
class Check:
    """`read` is the relation under local premises. With `unchecked`, readings are only shown."""

    read: Readings
    readings: tuple[Reading, ...] = ()
    excuse: Unread | None = None
    unchecked: Assumed | Unread | None = None
    is_as_written: bool = True  # its sides are the members of its chain

    @property
    def rules(self) -> tuple[str, ...]:
        why = self.unchecked or self.excuse
        return (why.rule,) if isinstance(why, Unread) and why.rule else ()

    @property
    def may_be_open(self) -> bool:
        """Whether it is a claim whose failure would not be reported."""
        return isinstance(self.unchecked or self.excuse, Unread)

    def excused(self, *excuses: Unread | None) -> "Check":
        return self if self.unchecked else replace(self, excuse=together(self.excuse, *excuses))

    def without_provisos(self) -> "Check":
        """Suspect where it holds only under an unstated condition, since the words deny any."""
        readings = [
            replace(r, proviso=replace(r.proviso, suspect=True))
            if r.proviso and r.proviso.cause == Cause.UNSTATED_CONDITION
            else r
            for r in self.readings
        ]
        return replace(self, readings=tuple(readings))

    def suspected(self, flaw: Unread) -> "Check":
        """The check of an ill-formed relation, which is suspect unless it passes or is refuted."""
        if self.unchecked:
            return replace(self, unchecked=flaw)
        return replace(self, excuse=self.excuse and flaw)


class Checks:
    def __init__(self, reader: RelationReader, excuses: Excuses, quantities: Quantities) -> None:
        self.reader, self._excuses, self._quantities = reader, excuses, quantities

    def relation(self, link: Link) -> WrittenRelation:
        op = cast(Comparison, link.sign.op) if link.sign.op in INEQUALITIES else "="
        relation = WrittenRelation(link.block, link.chain, link.left, op, link.right)
        if link.sign.op == "=" and (pair := differentials.variables(link.left, link.right)):
            return self._between_differentials(relation, *pair)
        if differentials.are_several(link.left, link.right):
            is_number = self.reader.formulas.scope.is_value("d")
            relation = relation if is_number else replace(relation, doubt=_SEVERAL_DIFFERENTIALS)
        return self._proportion(relation) if link.sign.op == "∝" else relation

    def _between_differentials(self, relation: WrittenRelation, *pair: str) -> WrittenRelation:
        """`du = 2x dx` says that `du/dx = 2x`, if the page gives u in terms of x, or x of u."""
        for name, by in (pair, pair[::-1]):
            if self.reader.is_defined_by(relation, name, by):
                left = differentials.as_derivative(relation.left, by)
                return replace(
                    relation, left=left, right=differentials.as_derivative(relation.right, by)
                )
        is_number = self.reader.formulas.scope.is_value("d")
        return relation if is_number else replace(relation, doubt=_DIFFERENTIALS)

    def of(self, link: Link, found: Classified, table: SectionTable, is_sure: bool) -> Check:
        """`is_sure` says that a directive calls the relation a claim, so nothing excuses it."""
        relation, rule = self.relation(link), found.rule
        if rule == Rule.DECLARED and (read := self.reader.declared(relation)):
            is_closed = read.readings and not names(*read.sides) and not is_sure
            excuse = read.unread or (context_excuses.in_words(link) if is_closed else None)
            return self._finished(link, Check(read, read.readings, excuse))
        if rule == Rule.RETURNING:
            check = self.compared(link, relation, self._quantities.earlier(link.chain), table)
        elif rule == Rule.KERNEL and found.meaning:
            check = self._law(link, found.meaning, table)
        elif found.row and (vanishing := self._vanishing(link, found.row)):
            check = self.row(link, vanishing, table)
        elif found.row:
            check = self.row(link, found.row, table, is_guess=rule == Rule.ESTIMATE)
            if found.doubt and check.excuse:
                check = replace(check, excuse=found.doubt)
        elif found.meaning:
            check = self.restated(link, found.meaning, table, absorbs=rule in _UP_TO_CONSTANT)
            if rule == Rule.INVERTED and check.excuse and excuses.is_about_symbols(check.excuse):
                check = replace(check, excuse=replace(check.excuse, suspect=True))
        else:
            check = self._claim(link, relation, table)
            if rule == Rule.SELF_REFERENCE and _is_given_again(link):
                own = tuple(reading for reading in check.readings if not reading.helps_only)
                check = replace(check, readings=own)
            is_one_sided = check.excuse and check.excuse.rule == Excuse.ONE_SIDED.label
            if rule == Rule.INVERTED and is_one_sided and context_excuses.inverts(link, check.read):
                check = replace(check, excuse=None)
            is_solved = link.is_consequence or english.SOLVED_FOR.search(link.words)
            if rule == Rule.INVERTED and is_solved and Excuse.DEPENDENT.label in check.rules:
                check = replace(check, excuse=check.excuse and replace(check.excuse, suspect=True))
            if rule == Rule.SELF_REFERENCE and link.after_arrow and is_one_sided:
                check = replace(check, excuse=None)  # a solution is no update
            if check.read.readings:
                check = check.excused(
                    context_excuses.of_values(link, check.read, table.valued),
                    context_excuses.of_role(link, rule, check.read),
                    context_excuses.of_recurrences(check.read, table.recurrences),
                )
            if check.excuse and _is_declared_reason(link, check):
                check = replace(check, excuse=replace(check.excuse, suspect=True))
        if not check.unchecked and (unreal := self._excuses.of_not_real(link)):
            return replace(check, unchecked=unreal)
        if is_sure and check.readings and not isinstance(check.unchecked, Assumed):
            return replace(check, excuse=check.read.unread, unchecked=None)
        return check

    def restated(
        self, link: Link, meaning: Meaning, table: SectionTable, absorbs: bool = False
    ) -> Check:
        relation = replace(
            self.relation(link), left=meaning.left, right=meaning.right or link.right
        )
        relation = self._proportion(relation) if relation.op == "∝" else relation
        last = max(meaning.sources, key=lambda source: source.number, default=None)
        turns = digression(last.block, link.block, also=meaning.words) if last else None
        check = self._claim(link, relation, table, absorbs).excused(turns, meaning.doubt)
        stated = [Premise(x.location, f"{x.left.text} = {x.right.text}") for x in meaning.sources]
        readings = tuple(
            replace(r, statement=_narrowed(r, meaning.domain), premises=(*stated, *r.premises))
            for r in check.readings
        )
        return replace(check, readings=readings, is_as_written=False)

    def compared(
        self,
        link: Link,
        relation: WrittenRelation,
        earlier: Sequence[Statement],
        table: SectionTable,
    ) -> Check:
        """Compare the right side with earlier values of the same quantity. Any of them may do."""
        first, *others = [self._compared_with(link, relation, one, table) for one in earlier]
        usable = [check for check in (first, *others) if not check.unchecked]
        if not first.readings or not usable:
            return first
        readings = dict.fromkeys(reading for check in usable for reading in check.readings)
        excuse = first.unchecked if isinstance(first.unchecked, Unread) else first.excuse
        return replace(first, readings=tuple(readings), excuse=excuse, unchecked=None)

    def _compared_with(
        self, link: Link, relation: WrittenRelation, statement: Statement, table: SectionTable
    ) -> Check:
        asked = replace(relation, left=statement.value, besides=statement.chain)
        asked = self._proportion(asked) if relation.op == "∝" else asked
        check = replace(self._claim(link, asked, table), is_as_written=False)
        if not check.readings:
            return check
        if not check.unchecked and check.read.readings:
            words = self._quantities.between(statement, link.block)
            excuse = self._excuses.of_return(link, statement, check.read, words)
            is_of_data = not names(*check.read.sides)  # which another case may have changed
            check = (
                replace(check, excuse=excuse) if excuse and is_of_data else check.excused(excuse)
            )
        origin = f"{relation.left.key} as on line {statement.line}"
        premise = Premise(statement.location, f"{relation.left.text} = {statement.value.text}")
        noted = [
            replace(r, note=f"{origin}; {r.note}".rstrip("; "), premises=(premise, *r.premises))
            for r in check.readings
        ]
        return replace(check, readings=tuple(noted))

    def _claim(
        self, link: Link, relation: WrittenRelation, table: SectionTable, absorbs: bool = False
    ) -> Check:
        """A relation under the local definitions and equations, and then under distant ones."""
        read, far = self.reader.inferred(relation), self.reader.inferred(relation, distant=True)
        if not far.readings and not read.readings:
            return Check(read, unchecked=read.unread or _NO_VARIABLE)
        if read.readings and self._excuses.is_worked_from_data(relation, read, far):
            excuse = together(far.unread, context_excuses.in_words(link), excuses.of_data(far))
            return self._finished(link, Check(far, far.readings, excuse))
        if read.readings and self._excuses.is_stray(link.block, read):
            plain = self.reader.inferred(relation, definitions=False)
            return self._finished(link, Check(plain, plain.readings, plain.unread))
        own = list(read.readings)
        helping = [replace(r, helps_only=bool(own)) for r in far.readings if r not in own]
        excuse = self._excuses.of_claim(relation, link, read, far)
        if read.readings and relation.op != "∝":
            present = names(*read.written)
            given = [e for e in table.equations if e.link.chain is not link.chain]
            given = [e for e in given if e.names <= present and e.link.sign.op == "="]
            given = [e for e in given if e.given or table.recent(link, present) is e]
            given += [e for e in table.cited(link) if e not in given and e.names & present]
            own += rows.consequences(self.reader, relation, read, given[-2:]) if given else ()
            excuse = together(excuse, _unusable(given[-2:]))
        if read.readings and relation.op == "=":
            helping += self._excuses.with_usual_totals(read.readings[0])
            bare = None if constants.is_coefficient(link) else constants.stripped(*read.sides)
            if bare and (lenient := self._up_to_constant(link, read, additive=True)):
                own += lenient
                plain = replace(read, sides=bare, unread=constants.other_doubt(read.unread, link))
                excuse = self._excuses.of_claim(relation, link, plain, far)
                excuse = None if excuses.is_about_symbols(excuse) else excuse
            elif absorbs or any(sign.op == "∝" for sign in link.chain.signs[: link.index]):
                is_log = absorbs and link.left.tokens[0].name not in ("L", "ℒ")
                lenient = self._up_to_constant(link, read, additive=is_log)
                own += [replace(r, proviso=excuses.ABSORBED_CONSTANT) for r in lenient]
        check = Check(read, tuple(map(with_nonzero_constants, (*own, *helping))), excuse)
        left, right = map(names, (far if far.readings else read).sides)
        # With a symbol of its own on each side, as in `a + x = a + y`, a check is sure to fail.
        is_swap = excuse and "symbol" in excuse.suspect_for and len(left ^ right) == 2
        is_apart = left - right and right - left and not is_swap
        if excuse and is_apart and len(own) == len(read.readings):
            return replace(check, unchecked=replace(excuse, suspect=False))
        return self._finished(link, check)

    def is_excused(self, relation: WrittenRelation, link: Link, read: Readings) -> bool:
        return bool(self._excuses.of_claim(relation, link, read, read))

    def _law(self, link: Link, meaning: Meaning, table: SectionTable) -> Check:
        """A named law's density is proportional to the kernel that the page has derived."""
        kernel, density, (source,) = meaning.left, meaning.right, meaning.sources
        assert density
        assert meaning.variable
        variables = ((meaning.variable,),)
        relation = WrittenRelation(link.block, link.chain, kernel, "∝", density, variables)
        check = self._claim(link, replace(relation, besides=source.chain), table)
        premise = Premise(source.location, f"the kernel {kernel.text}")
        readings = [replace(r, premises=(premise, *r.premises)) for r in check.readings]
        if check.excuse and check.read.sides and excuses.is_about_symbols(check.excuse):
            has_lost = names(check.read.sides[1]) < names(check.read.sides[0])
            check = replace(check, excuse=replace(check.excuse, suspect=has_lost))
        return replace(check, readings=tuple(readings), is_as_written=False).excused(meaning.doubt)

    def _vanishing(self, link: Link, row: Equation) -> Equation | None:
        """In `g'(x) = 2x - 4 ⇒ x = 2`, the derivative has been set to zero without a word."""
        if row.given or not is_slope(row.link.left) or is_slope(link.left):
            return None
        value = row.link.chain.members[-1]
        read = self.reader.inferred(
            replace(self.relation(link), left=value, op="=", right=span("0"))
        )
        is_formula = read.readings and names(read.written[0])
        return Equation(row.link, read, given=True) if is_formula else None

    def row(self, link: Link, row: Equation, table: SectionTable, is_guess: bool = True) -> Check:
        """A row passes if it follows from the row before, or picks some of its solutions."""
        relation = self.relation(link)
        plain = self.reader.inferred(relation)
        if not plain.readings or relation.op == "∝":
            return Check(plain, unchecked=plain.unread or _NO_VARIABLE)
        if link.sign.op == "≈":
            return Check(plain, unchecked=_NOT_NUMBERS)
        earlier = [e for e in table.equations if e.link.chain is not link.chain]
        read, others = rows.solved_for(plain, row), rows.companions(row, earlier)
        found = [*rows.consequences(self.reader, relation, read, [row])]
        # `x² = 9 ⇔ x = 3` loses a root, so x is not taken as positive or as defined by its square.
        is_exact = (
            link.chain.link == "⇔" and len(row.names) == 1 and names(*read.written) == row.names
        )
        found = found[:1] if is_exact else found
        for fullest in [reading for reading in found if not reading.helps_only][-1:]:
            found += self._excuses.with_usual_totals(fullest)
        picking = [*rows.solutions(self.reader, relation, read, row, table.start_of(row))]
        is_root = link.sign.op == row.op == "=" and link.chain.link != "⇔"
        if link.may_be_solution and row.op != "=":  # a choice need only meet the inequality
            is_root, picking = True, [*picking, *map(rows.for_positive_symbols, picking)]
        narrower = None if is_root else Excuse.NARROWER.given("trust ...", line=row.link.line)
        found += [replace(reading, proviso=narrower) for reading in picking]
        if others:
            found += rows.consequences(self.reader, relation, read, [*others, row])
        unused = _unusable([row, *others, Equation(link, read, given=False)])
        if not found:
            return replace(self._claim(link, relation, table), excuse=unused)
        if not (read.one_sided_names or (is_exact and plain.used)):
            found += plain.readings
        far, start = self.reader.inferred(relation, distant=True), table.start_of(row)
        are_earlier = all(d.block.order < start and not d.is_case for d in far.used)
        if far.used and are_earlier and not far.one_sided_names:
            found += [replace(reading, helps_only=True) for reading in far.readings]
        bare = self.reader.inferred(relation, definitions=False)
        excuse = self._excuses.of_row(link, read, bare, row, others, is_guess)
        if read.one_sided_names and looks_like_identity(*row.read.written):  # it fixes nothing
            excuse = together(excuse, Excuse.OTHER_CASE.given("suppose", line=row.link.line))
        distinct = {reading.statement: reading for reading in reversed(found)}
        readings = tuple(r for r in found if distinct[r.statement] is r)
        return Check(read, readings, together(unused, excuse), is_as_written=False)

    def _finished(self, link: Link, check: Check) -> Check:
        """The check with the rounding of worked numbers allowed for."""
        approximate = link.sign.op == "≈"
        found: list[Reading] = []
        for reading in check.readings:
            statement = cast(Relation, reading.statement)
            if statement.op == "=" and not names(statement.lhs, statement.rhs):
                found += with_rounding(reading, link)
            elif not approximate or statement.rounded:
                # Without its values, s/n = 0.8 holds on a strip, which excuses nothing.
                is_bare = statement.rounded and found and not found[0].guessed
                found.append(replace(reading, helps_only=True) if is_bare else reading)
        if not found:
            return Check(check.read, unchecked=_NOT_NUMBERS)
        if all(reading.helps_only for reading in found):
            found = [replace(reading, helps_only=False) for reading in found]
            return replace(
                check, readings=tuple(found), excuse=together(check.excuse, _NOT_NUMBERS)
            )
        return replace(check, readings=tuple(found))

    def _up_to_constant(self, link: Link, read: Readings, additive: bool) -> list[Reading]:
        sides = (constants.stripped(*read.sides) if additive else None) or read.sides
        head = link.chain.members[0]
        is_log = head.tokens and head.tokens[0].name in ("ln", "log")
        choices, is_sure = variables(head.part(head.tokens[1:]) if is_log else head, *sides)
        found = [
            constants.up_to_constant(reading, choice, additive)
            for reading in read.readings[:_LIKELY]
            for choice in choices
            if choice and names(*choice) <= names(*reading.statement.formulas()[:2])
        ]
        return found if is_sure else [replace(r, proviso=excuses.ABSORBED_CONSTANT) for r in found]

    def _proportion(self, relation: WrittenRelation) -> WrittenRelation:
        left, right = map(self.reader.formulas.likeliest, (relation.left, relation.right))
        choices, is_sure = variables(relation.chain.members[0], left, right)
        return replace(relation, op="∝", variables=choices, doubt=None if is_sure else _NO_VARIABLE)


def _narrowed(reading: Reading, domain: Sequence[Condition]) -> Relation:
    statement = cast(Relation, reading.statement)
    return replace(statement, hypotheses=tuple(dict.fromkeys((*statement.hypotheses, *domain))))


def _is_given_again(link: Link) -> bool:
    """Whether a later row has the same left side. Such a row cannot vouch for this one."""
    later = link.block.chains[link.block.position(link.chain) + 1 :]
    return any(chain.members[0].key == link.left.key for chain in later)


def _is_declared_reason(link: Link, check: Check) -> bool:
    """Whether it is such as "because $a + S > 0$", where directives define S and declare the rest.

    The page's own equations, such as a case `y_i = 0`, then hardly excuse a failure.
    """
    if link.sign.op not in INEQUALITIES or not check.read.readings or check.read.used:
        return False
    reading, parts = check.read.readings[0], [p for s in check.read.written for p in s.walk()]
    sizes = names(*[part.upper for part in parts if isinstance(part, Iterated)])
    return (
        any(isinstance(part, Named) for part in parts)
        and sizes.issuperset(reading.guessed)
        and excuses.is_about_symbols(check.excuse)
        and bool(english.GIVES_REASON.search(link.block.sentence))
    )


def _unusable(premises: Sequence[Equation]) -> Unread | None:
    lines = [e.link.line for e in premises if not rows.can_be_used(e.link, e.read)]
    return Excuse.HARD_PREMISE.given("trust ...", line=lines[0]) if lines else None
