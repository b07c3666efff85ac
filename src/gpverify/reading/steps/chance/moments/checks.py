"""The check of a relation between moments or probabilities, under what its section says.

It passes if it holds for every joint law that fits those premises. It is refuted only if nothing
else is said of its letters, and it fails under the usual unstated conditions too.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.chance import declared_random, moments_in
from gpverify.claims.claims import Assumed, Unread
from gpverify.claims.statements import is_about_chance
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.evidence.random_variables import RandomVariables, Words
from gpverify.reading.latex.grammar.chance import index_of
from gpverify.reading.page import english
from gpverify.reading.page.formulas import BAR, Formulas, letters
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance import cues
from gpverify.reading.steps.chance.cues import has_unknown_call
from gpverify.reading.steps.chance.definitions import Definition, customary, expanded
from gpverify.reading.steps.chance.excuses import in_general
from gpverify.reading.steps.chance.letters import (
    outside_moments,
)
from gpverify.reading.steps.chance.moments import events
from gpverify.reading.steps.chance.moments.finite import plain_tables
from gpverify.reading.steps.chance.moments.givens import Givens
from gpverify.reading.steps.chance.moments.history import History
from gpverify.reading.steps.chance.moments.hypotheses import (
    is_worth_checking,
    may_say_more,
    model_of,
    provided,
    provisos,
    said_of_all,
    sides_of,
    supposed,
    under,
    under_directives,
    without_idle_values,
)
from gpverify.reading.steps.chance.moments.known import Setting
from gpverify.reading.steps.chance.moments.model import Fact, described
from gpverify.reading.steps.chance.moments.shapes import is_a_rule
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.reading.steps.readings import Readings, RelationReader, WrittenRelation
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    Moment,
    Named,
    Term,
)

_UNREAD = (Cause.EXPECTATIONS, Cause.ABSTRACT, Cause.MISSING, Cause.NOT_DERIVED, Cause.DERIVED_LAW)
_SUMMED = re.compile(r"∑_\{i=1\}\^([nNm])([U-Z])_i")
_MOST_READINGS = 6


class MomentChecks:
    """Show it every link of a page in order, with the check that the link got as plain algebra."""

    def __init__(
        self,
        blocks: Sequence[Block],
        words: RandomVariables,
        equations: Equations,
        domains: Domains,
    ) -> None:
        self._words, self._equations, self._domains = words, equations, domains
        self._givens, self._tables = Givens(blocks), plain_tables(blocks)[::-1]

    def reviewed(
        self, link: Link, relation: WrittenRelation, check: Check, formulas: Formulas
    ) -> Check:
        history, written = self._givens.history(link), letters(link.left, link.right)
        if any(is_about_chance(reading.statement) for reading in check.readings[:1]):
            facts, _ = self._facts(self._words.at(link.block), history, formulas)
            return under_directives(check, facts, written & history.laws, formulas.scope)
        history.own_laws.note(link, self._equations.cases, formulas)
        if summary := self._as_characteristic(link, relation, check, formulas):
            return summary
        if link.is_head and (defining := self._as_definition(link, check, formulas)):
            return defining
        named = [*customary(link.left, link.right), *history.names.values()]
        named += [d for d in history.transformed.values() if d.right.key in link.right.key]
        sides = [
            cues.with_variances(side, link, formulas.scope) for side in (link.left, link.right)
        ]
        (left, used), (right, more) = (expanded(side, named) for side in sides)
        self._givens.note_transformation(link, left, right)
        has_moments = used or more or cues.may_have_moments(link.left, link.right)
        if link.sign.op not in ("=", "≈", *INEQUALITIES) or not has_moments:
            self._givens.note(link, check, formulas)
            return check
        words = self._words.at(link.block)
        reader = self._reader(link, formulas, words)
        is_rewritten = used or more or sides != [link.left, link.right]
        relation = replace(relation, left=left, right=right) if is_rewritten else relation
        read = _resting_on(reader.inferred(relation), [*used, *more])
        if not any(moments_in(*read.written)):
            self._givens.note(link, check, formulas)
            return check
        while self._tables and self._tables[-1].order < link.block.order:
            table = self._tables.pop()
            self._givens.histories[table.section].data.note_table(table, formulas)
        if worked := history.data.reviewed(link, read, check, reader.formulas):
            return self._with_general(link, worked, reader, relation, words)
        if fixed := self._under_own_law(link, relation, read, check, reader.formulas):
            return fixed
        if link.sign.op == "≈":
            return check
        is_open = isinstance(check.unchecked, Unread) and check.unchecked.cause in _UNREAD
        is_open = is_open or _takes_operator_for_number(check)
        is_open = is_open or (has_unknown_call(check) and not isinstance(check.unchecked, Assumed))
        facts, obscure = self._facts(words, history, reader.formulas)
        if reader.formulas.scope.unknowns.subscript:  # its law is not the one of the premises
            return (is_open and self._check(link, read, [], obscure, words)) or check
        facts += supposed(link, reader.formulas, read.written)
        is_open = is_open or _is_identity_taken_for_definition(link, check, read)
        if given := self._givens.as_given(link, read, facts, formulas.scope):
            return replace(check, unchecked=given) if is_open else check
        found = self._check(link, read, facts, obscure, words) if is_open else None
        if found and read.used:  # what holds of any T needs no definition of T
            plain = self._check(link, reader.inferred(relation, False), facts, obscure, words)
            general = [replace(r, helps_only=True) for r in (plain.readings if plain else ())]
            own = {reading.statement for reading in found.readings}
            extra = [r for r in general if not r.proviso and r.statement not in own]
            found = replace(found, readings=(*found.readings, *extra))
        if found and not (check.unchecked or check.is_as_written):  # it may follow from a row
            rows = [replace(r, helps_only=True) for r in check.readings if r.premises]
            found = replace(found, readings=(*found.readings, *rows))
        if found is None or found.excuse:
            if found is None or link.is_imposed or not _is_a_rule(found):
                history.obscure |= written - cues.OPERATORS
            self._givens.take_as_premise(link, read, facts, formulas.scope)
        return found or self._with_general(link, check, reader, relation, words)

    def _with_general(
        self,
        link: Link,
        check: Check,
        reader: RelationReader,
        relation: WrittenRelation,
        words: Words,
    ) -> Check:
        """A step that the page's values let algebra check may hold of every law, without them."""
        is_exact = link.sign.op != "≈" and not check.unchecked
        if not (is_exact and any(reading.premises for reading in check.readings)):
            return check
        plain = self._check(link, reader.inferred(relation, False), [], set(), words)
        general = [r for r in (plain.readings if plain else ()) if not (r.proviso or r.premises)]
        helping = [replace(reading, helps_only=True) for reading in general]
        return replace(check, readings=(*check.readings, *helping))

    def _under_own_law(
        self,
        link: Link,
        relation: WrittenRelation,
        read: Readings,
        check: Check,
        formulas: Formulas,
    ) -> Check | None:
        """The check of a value that a density or a mass function on the page fixes."""
        law = self._givens.history(link).own_laws.of(link, read.sides)
        is_rule = all(any(moments_in(side)) for side in read.written)
        is_settled = not (check.unchecked or check.excuse) or link.is_announced
        if law is None or is_rule or is_settled or link.sign.op not in ("=", "≈"):
            return None
        reader = RelationReader(Formulas(formulas.scope, law.read), self._equations, self._domains)
        found = reader.inferred(relation)
        is_compared = found.readings and (link.sign.op == "=" or not names(*found.sides))
        return law.check(link, found) if is_compared else None

    def _as_characteristic(
        self, link: Link, relation: WrittenRelation, check: Check, formulas: Formulas
    ) -> Check | None:
        """The check of "its mean is m = …" under a law that the page writes out."""
        is_result = isinstance(check.unchecked, Unread) and check.unchecked.cause in _UNREAD
        said = is_result and self._givens.history(link).own_laws.characteristic(link)
        if not said:
            return None
        law, left, right = said
        scope = self._reader(link, formulas, self._words.at(link.block)).formulas.scope
        reader = RelationReader(Formulas(scope, law.read), self._equations, self._domains)
        found = reader.inferred(replace(relation, left=left, right=right))
        return replace(law.check(link, found), is_as_written=False) if found.readings else None

    def _as_definition(self, link: Link, check: Check, formulas: Formulas) -> Check | None:
        def reading_moments() -> Formulas:
            return self._reader(link, formulas, self._words.at(link.block)).formulas

        return self._givens.as_definition(link, check, reading_moments)

    def _reader(self, link: Link, formulas: Formulas, words: Words) -> RelationReader:
        """A reader of moments, for which X̄ is the mean of a sample `X_1, …, X_n` of the words."""
        scope = formulas.scope.copy()
        scope.guesses_random = True
        scope.unknowns = cues.unknowns_of(link, scope.unknowns)
        for head in (head for one in words.descriptions for head in one.subjects):
            if index_of(head):  # `e_t` is a family, so that `e_{t-1}` is one of its members
                scope.observe(f"{name_to_latex(head.base)}_i")
        summed = {x: n for side in (link.left, link.right) for n, x in _SUMMED.findall(side.key)}
        for letter, size in (summed | dict(words.samples)).items():
            total = rf"\frac{{1}}{{{size}}} \sum_{{i=1}}^{{{size}}} {name_to_latex(letter)}_i"
            for mean in (letter + BAR, f"{letter}{BAR}_{size}"):
                choices = self._equations.choices(mean, link.block, link.chain, distant=True)
                if not (choices or scope.is_value(mean)):
                    scope.define_as(name_to_latex(mean), total, stated=False)
        return RelationReader(Formulas(scope), self._equations, self._domains)

    def _facts(
        self, words: Words, history: History, formulas: Formulas
    ) -> tuple[list[Fact], set[str]]:
        """The premises at a place, and the letters of which they may not say everything."""
        facts, obscure = list(history.facts), history.obscure | history.laws | words.obscure
        for description in words.descriptions:
            own, is_whole = described(description, formulas)
            facts += own
            obscure |= set() if is_whole else description.letters
        return facts, obscure

    def _is_unprepared(self, link: Link) -> bool:
        """Whether it is a row of a derivation, on a page that says nothing of independence."""
        return not (link.is_head or self._words.may_relate)

    def _check(
        self, link: Link, read: Readings, facts: list[Fact], obscure: set[str], words: Words
    ) -> Check | None:
        inside = names(*[arg for moment in moments_in(*read.written) for arg in moment.args])
        pulled_out = inside & outside_moments(*read.written)
        if (
            pulled_out
            and english.HAS_PRIOR.search(link.block.sentence)
            and not self._words.at(link.block).descriptions
        ):
            return None  # the θ of `E[θX] = θE[X]` is then no constant
        history = self._givens.history(link)
        facts = [fact for fact in facts if fact.chain is not link.chain]
        facts += said_of_all(link, read, facts, words, history)
        models = [
            (reading, model)
            for reading in read.readings[: 1 if read.unread else _MOST_READINGS]
            if (model := model_of(reading, facts, history))
        ]
        if not models or words.has_heavy_tails or not any(is_worth_checking(*m) for m in models):
            return None
        readings = [under(reading, *model) for reading, model in models]
        fullest = next((n for n, m in enumerate(models) if sides_of(m[0]) == _unfolded(read)), None)
        found, bearing = models[fullest or 0][1]
        base = readings[fullest or 0]
        # What fails with every definition put in fails with fewer.
        readings = [
            replace(r, helps_only=True) if n < (fullest or 0) and r.choices == base.choices else r
            for n, r in enumerate(readings)
        ]
        readings += [] if read.unread else provisos(base, found, self._is_unprepared(link))
        if bearing:  # a step that needs no premise should not rest on one, or be spoilt by one
            general = under(models[0][0], models[0][1][0], ())
            readings.insert(0, replace(general, helps_only=True))
        if [] != (fewer := without_idle_values(bearing, sides_of(base))) != bearing:
            readings.append(replace(under(models[fullest or 0][0], found, fewer), helps_only=True))
        if events.is_probability_rule(sides := _unfolded(read)):
            readings += [provided(base, found, *usual) for usual in events.unstated(sides)]
            is_short = len(link.chain.signs) == 1 and len(list(moments_in(*sides))) < 4
            may_be_even = is_short or words.may_be_alike
            halves = [provided(base, found, *x) for x in events.even_odds(sides) if may_be_even]
            readings += [replace(reading, helps_only=True) for reading in halves]
            readings = [replace(reading, guessed=()) for reading in readings]
        excuse = together(read.unread, in_general(link, bool(bearing)))
        setting = Setting(link, sides, found, bearing, facts, history, words)
        is_whole = fullest is not None and len(models) == len(read.readings)
        if not (is_whole and setting.is_all_known(obscure, self._givens.modelled)):
            lapses_for, suspect_for = setting.slips(obscure) if is_whole else ((), ())
            more = replace(may_say_more(found), lapses_for=lapses_for, suspect_for=suspect_for)
            if is_whole and (rough := setting.rough_reading(base)):
                readings, more = [*readings, rough], replace(more, suspect=True)
            excuse = together(excuse, more)
        return Check(Readings(), tuple(readings), excuse)


def _takes_operator_for_number(check: Check) -> bool:
    """Whether algebra could read `E[X²]` only as a product, for want of a definition."""
    is_missing = not check.unchecked and check.excuse and check.excuse.cause == Cause.MISSING
    return bool(is_missing) and any(
        "E" in names(*r.statement.formulas()) for r in check.readings[:1]
    )


def _is_identity_taken_for_definition(link: Link, check: Check, read: Readings) -> bool:
    """`E[XY] = E[X]E[Y]` defines nothing, since its left side has a meaning already."""
    why, (left, right) = check.unchecked, read.written
    is_customary = getattr(left, "kind", "") in ("Var", "Cov", "Corr", "SD")
    if not (isinstance(why, Assumed) and why.kind == "definition"):
        return False
    if "defin" in link.words and not is_customary:
        return False
    is_shared = not names(unfold(left)).isdisjoint(
        x for x in names(unfold(right)) if x[0].isupper()
    )
    if isinstance(left, Named):  # as a generating function is
        return isinstance(unfold(left), Moment) and is_shared and any(moments_in(right))
    is_related = is_shared or getattr(left, "kind", "") != "P"
    return isinstance(left, Moment) and is_related and any(moments_in(right))


def _is_a_rule(check: Check) -> bool:
    """Whether it has the shape of a general rule, and so says nothing new of its letters."""
    reading = check.readings[0]
    random = frozenset(declared_random(reading.statement.hypotheses))
    return is_a_rule(sides_of(reading), random)


def _resting_on(read: Readings, used: Sequence[Definition]) -> Readings:
    premises = tuple(dict.fromkeys(one.premise for one in used if one.premise))
    notes = [f"with {one.left.key} in its usual sense" for one in used if not one.premise]
    readings = [
        replace(
            r,
            premises=(*r.premises, *premises),
            note="; ".join(filter(None, dict.fromkeys([r.note, *notes]))),
        )
        for r in read.readings
    ]
    return replace(read, readings=tuple(readings))


def _unfolded(read: Readings) -> tuple[Term, ...]:
    return tuple(map(unfold, read.sides))
