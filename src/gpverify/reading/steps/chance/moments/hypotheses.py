"""The readings of a step about moments, with the hypotheses that a page gives them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from gpverify.claims.causes import Cause
from gpverify.claims.chance import declared_random, moments_in
from gpverify.claims.claims import Premise, Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.evidence.random_variables import Words
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.readings import parse_conditions
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page.formulas import RANDOM_LETTERS, Formulas, letters, subject
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance.letters import (
    Letters,
    for_every_index,
    generic,
    outside_moments,
    sorted_letters,
)
from gpverify.reading.steps.chance.moments import events
from gpverify.reading.steps.chance.moments.history import History, bases, is_plain
from gpverify.reading.steps.chance.moments.model import Fact, by_custom, of_all, usual_conditions
from gpverify.reading.steps.chance.ranges import beyond
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.names import SLOT
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import names, quantified_conjuncts
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    Condition,
    Derivative,
    Independent,
    Integral,
    IsInteger,
    Iterated,
    Limit,
    Moment,
    Named,
    Symbol,
    Term,
)


def under_directives(check: Check, facts: list[Fact], with_law: set[str], scope: Scope) -> Check:
    """Directives say what is random. What the words add is a premise all the same."""
    first = check.readings[0].statement
    random = frozenset(declared_random(first.hypotheses))
    bearing = [f for f in facts if f.random & random and f.condition not in first.hypotheses]
    unread = [f for f in facts if f.is_partial or beyond(f.ranges, *first.formulas())]
    bearing = [f for f in bearing if f not in unread]
    bearing = [f for f in bearing if {"random"} not in declared_random([f.condition]).values()]
    readings = check.readings
    if bearing:
        others = frozenset(name for fact in bearing for name in fact.random) - random
        added = [*Letters(others, *[frozenset()] * 3).hypotheses(), *[f.condition for f in bearing]]
        readings = tuple(replace(r, helps_only=True) for r in readings) + tuple(
            replace(
                r,
                statement=replace(r.statement, hypotheses=(*r.statement.hypotheses, *added)),
                premises=(*r.premises, *[fact.premise for fact in bearing]),
            )
            for r in readings
        )
    # No table stands for a named law, and an undeclared μ may be a mean.
    described = {name.replace(SLOT, "_i") for fact in unread for name in fact.random & random}
    unknown = sorted({*with_law, *described, *scope.undeclared(*first.formulas())})
    reason = f"the page may say more of {', '.join(unknown)} than was read"
    excuse = Unread(Cause.EXPECTATIONS, reason, ("trust ...",)) if unknown else None
    return replace(check, readings=readings, excuse=together(check.excuse, excuse))


def supposed(link: Link, formulas: Formulas, sides: Sequence[Term]) -> Iterator[Fact]:
    """What "if X ≤ Y" after a relation between moments, or "X ≥ 0 ⇒" before it, says of the law."""
    random = frozenset(x for x in names(*moments_in(*sides)) if x[0] in RANDOM_LETTERS)
    if outside_moments(*sides) & random or any(node.given for node in moments_in(*sides)):
        return  # the condition may pick some outcomes only
    written, position = list(link.chain.conditions), link.block.position(link.chain)
    if link.chain.link == "⇒" and position:
        first, *_, last = link.block.chains[position - 1].members * 2
        written += [span(link.block.formula.tex[first.start : last.end])] if first.tokens else []
    for member in written:
        with suppress(Refusal):
            for condition in parse_conditions(member, formulas.scope):
                if (held := names(condition) & random) and not any(moments_in(condition)):
                    premise = Premise(link.block.locate(link.chain), str(condition))
                    yield Fact(for_every_index(unfold(condition)), held, premise)


def said_of_all(
    link: Link, read: Readings, facts: Sequence[Fact], words: Words, history: History
) -> list[Fact]:
    """What "for independent variables" gives, unless the page relates the letters otherwise."""
    if not (words.of_all and read.readings) or read.used:
        return []
    sides = sides_of(read.readings[0])
    found = sorted_letters(sides, {name for fact in facts for name in fact.random}, ())
    related = history.obscure | history.laws | history.defined.keys() | words.qualified
    related = related.union(*[bases(f.random) for f in facts if len(f.random) > 1])
    for sentence in (x for x in words.in_force[:-1] if not x.descriptions):
        named = letters(*[m for b in sentence.blocks if not b.formula.display for m in b.members])
        related |= named if len(named) > 1 else set()  # as by "let Y be twice X"
    is_conditional = any(node.given for node in moments_in(*sides))
    if found is None or is_conditional or related & bases(found.every):
        return []
    return of_all(words.of_all, found, Premise(link.block.formula.location, ""))


def sides_of(reading: Reading) -> tuple[Term, ...]:
    assert isinstance(reading.statement, Relation)
    return unfold(reading.statement.lhs), unfold(reading.statement.rhs)


def model_of(
    reading: Reading, facts: Sequence[Fact], history: History
) -> tuple[Letters, list[Fact]] | None:
    """The random letters of a reading, and the facts that bear on them."""
    sides = sides_of(reading)
    if any(isinstance(x, Integral | Derivative | Limit) for side in sides for x in side.walk()):
        return None
    facts = [fact for fact in facts if not fact.is_partial]
    stated = {name for fact in facts for name in fact.random}
    values = names(*[fact.condition for fact in facts]) - stated
    with_law = {name for name in names(*sides) if bases([name]) & history.laws}
    found = sorted_letters(sides, stated | with_law, values)
    if found is None or _has_observed_value(reading, found):
        return None
    bearing = [fact for fact in facts if fact.random & found.every]
    bearing = [f for f in bearing if f.valued is None or f.random <= found.every]
    bearing = [f for f in bearing if not beyond(f.ranges, *sides)]
    bearing = [f for f in bearing if not _is_about_others(f, found.every)]
    others = frozenset(name for fact in bearing for name in fact.random) - found.every
    return replace(found, random=found.random | others), bearing


def _is_about_others(fact: Fact, present: frozenset[str]) -> bool:
    """Whether it says that the step's letters are independent of some that it does not have."""
    (_, part), *_ = quantified_conjuncts(fact.condition)
    sides = [part.left, part.right] if isinstance(part, Independent) else []
    return any(names(*side).isdisjoint(present) for side in sides)


def without_idle_values(bearing: Sequence[Fact], sides: Sequence[Term]) -> list[Fact]:
    """The facts, but for those that give a moment a value in symbols that the step lacks."""
    present = names(*sides)
    own = [names(fact.condition) - fact.random if fact.valued else present for fact in bearing]
    return [fact for fact, held in zip(bearing, own, strict=True) if not held or held & present]


def _has_observed_value(reading: Reading, found: Letters) -> bool:
    """Whether `X = 3` or `X = x`, which is an observation, has been put into a moment of X."""
    return any(
        names(part).isdisjoint(found.every) or (subject(unfold(part)) or "")[:1].islower()
        for moment in moments_in(*reading.statement.formulas())
        for part in moment.walk()
        if isinstance(part, Named) and part.label[:1].isupper()
    )


def is_worth_checking(reading: Reading, model: tuple[Letters, list[Fact]]) -> bool:
    """`E[X] = np` is sure to fail if nothing is known of X, or only its probabilities are."""
    (found, bearing), sides = model, sides_of(reading)
    left, right = map(names, sides)
    kinds = {moment.kind == "P" for moment in moments_in(*sides)}
    is_valued = any(fact.valued and (fact.valued.kind == "P") in kinds for fact in bearing)
    is_built = any(not is_plain(moment) for moment in moments_in(*sides))
    other = sides[0] if left else sides[1]
    is_bounded = cast(Relation, reading.statement).op != "=" and kinds == {False}
    is_closed = not (left and right) and (
        bool(bearing) or is_built or is_bounded or not isinstance(other, Moment)
    )
    is_bound = bool(bearing) and cast(Relation, reading.statement).op != "=" and kinds == {True}
    is_related = any(fact.random >= found.every and not fact.valued for fact in bearing)
    is_bound = is_bound or (is_bounded and is_related) or not found.every
    return bool(left & right & found.every) or is_valued or is_closed or is_bound


def under(reading: Reading, found: Letters, bearing: Sequence[Fact]) -> Reading:
    statement = reading.statement
    own = [h for h in statement.hypotheses if names(h).isdisjoint(found.every)]
    stated = [fact.condition for fact in bearing]
    usual = by_custom(found, {n for n in names(*sides_of(reading)) - names(*stated) if "_" in n})
    hypotheses = dict.fromkeys(
        [*own, *found.hypotheses(), *stated, *usual, *events.presupposed(sides_of(reading))]
    )
    hypotheses |= dict.fromkeys(_counts(sides_of(reading), found))
    hypotheses |= dict.fromkeys(events.impossible(stated, found.events))
    inside = names(*[arg for moment in moments_in(*sides_of(reading)) for arg in moment.args])
    taken = found.guessed | (inside & outside_moments(*sides_of(reading))) - found.every
    constants = ", ".join(sorted(n.replace(SLOT, "_i") for n in taken - names(*usual, *stated)))
    notes = [reading.note, f"with {constants} constant" if constants else ""]
    notes += [f"with {condition}, by custom" for condition in usual]
    return replace(
        reading,
        statement=replace(statement, hypotheses=tuple(hypotheses)),
        note="; ".join(filter(None, notes)),
        guessed=tuple(n for n in reading.guessed if found.every.isdisjoint([n, n + SLOT])),
        premises=tuple(dict.fromkeys([*reading.premises, *[f.premise for f in bearing]])),
    )


def _counts(sides: Sequence[Term], found: Letters) -> list[Condition]:
    """The random end of a sum is a whole number, and not negative."""
    ends = [x.upper for side in sides for x in side.walk() if isinstance(x, Iterated)]
    random = [end for end in ends if isinstance(end, Symbol) and end.name in found.random]
    return [condition for end in random for condition in (IsInteger(end), end >= 0)]


def provisos(reading: Reading, found: Letters, is_unprepared: bool) -> list[Reading]:
    """A step that `is_unprepared` for independence is suspect if it needs any."""
    is_equation = cast(Relation, reading.statement).op == "="
    usual = usual_conditions(found, reading.statement.hypotheses, sides_of(reading), is_equation)
    made = []
    for words, conditions in usual:
        one = provided(reading, found, words, conditions)
        if one.proviso and is_unprepared and any(isinstance(x, Independent) for x in conditions):
            one = replace(one, proviso=replace(one.proviso, rule="unprepared", suspect=True))
        made.append(one)
    return made


def provided(
    reading: Reading, found: Letters, words: str, conditions: Sequence[Condition]
) -> Reading:
    statement = reading.statement
    return replace(
        reading,
        statement=replace(statement, hypotheses=(*statement.hypotheses, *conditions)),
        proviso=Unread(Cause.UNSTATED_CONDITION, f"it holds if {words}", _declarations(found)),
    )


def _declarations(found: Letters) -> tuple[str, ...]:
    kinds = {"random": found.random, "events": found.events}
    listed = {kind: [to_latex(generic(key)) for key in sorted(kinds[kind])] for kind in kinds}
    return tuple(
        rf"assume {', '.join(own)} \text{{ {kind}}}" for kind, own in listed.items() if own
    )


def may_say_more(found: Letters) -> Unread:
    listed = ", ".join(sorted(name.replace(SLOT, "_i") for name in found.every))
    reason = f"the page may say more of {listed} than was read"
    cause = Cause.ABSTRACT if found.events else Cause.EXPECTATIONS
    return Unread(cause, reason, _declarations(found))
