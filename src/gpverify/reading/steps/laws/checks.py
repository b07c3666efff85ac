"""The check of each relation that the page's laws decide."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import cast

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Assumed, Reading
from gpverify.claims.statements import Statement, Structural, is_about_chance
from gpverify.library.joint_laws import MayDepend, Undetermined
from gpverify.numeric.laws.trials import sizes, trials
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.latex.grammar.chance import KINDS
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.grammar.laws.quantities import DENSITY_LETTERS, OPERATORS, given_keys
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.scope import Scope
from gpverify.reading.latex.symbols.usage import AVERAGED
from gpverify.reading.page.characteristics import turning
from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block
from gpverify.reading.page.subjects import POSTERIOR, READ_OFF
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.steps.chance.constants import Constants
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.laws.customs import (
    as_posterior,
    characteristic,
    last_posterior,
    likelihoods,
    with_futures,
    written,
)
from gpverify.reading.steps.laws.excuses import (
    LIMITING,
    altered_in_words,
    because,
    excuse_for,
    with_rounding,
)
from gpverify.reading.steps.laws.extremes import of_one_member
from gpverify.reading.steps.laws.labelled import LabelledLaws
from gpverify.reading.steps.laws.model import PageModel, Place, Stated
from gpverify.reading.steps.laws.readings import Claimed, LawReader, Read
from gpverify.reading.steps.laws.stating import (
    Kind,
    as_prior,
    combines,
    is_law,
    is_predictive,
    kind_of,
    premise_at,
    stated_by,
)
from gpverify.reading.steps.laws.view import View
from gpverify.reading.steps.laws.words import laws_in_words
from gpverify.syntax.chance.laws import HasLaw, names_a_law
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Comparison, Node
from gpverify.syntax.traversal import replace_parts

_IF_INDEPENDENT = because(Cause.UNSTATED_CONDITION, "it holds if the variables are independent")
_MAY_DEPEND = because(
    Cause.UNSTATED_CONDITION, "it is not said how the variables depend on each other"
)
_JOINT_PRIOR = because(Cause.RELATED_IN_WORDS, "it may be the prior of several parameters")
_NOT_WORKED_OUT = because(Cause.DERIVED_LAW, "the model fixes this, but it could not be worked out")
_EVENT = re.compile(r"(?:P|Pr|ℙ)[(\[]([^|;]*[<>≤≥][^|;]*)[)\]]")
_GREEK = re.compile("[α-ωϕϑ]")
_MOST_HELPING, _MOST_RIVALS = 3, 3


class LawChecks:
    """Show it every link of a page in order, with the role and the check that it has so far."""

    def __init__(self, blocks: Sequence[Block], equations: Equations, domains: Domains) -> None:
        self._model, self._equations, self._domains = PageModel(blocks), equations, domains
        self._worded, self._constants = list(laws_in_words(blocks)), Constants(blocks)
        self._labelled = LabelledLaws()

    def reviewed(self, link: Link, rule: Rule, check: Check, scope: Scope) -> tuple[Rule, Check]:
        while self._worded and self._worded[0].block.order <= link.block.order:
            self._model.suppose(self._worded.pop(0))
        place = Place(link, scope, self._model, self._equations, self._domains)
        if closed := self._labelled.reviewed(place, check):
            return rule, closed
        is_settled = rule.role == "supposition" or _can_refute(check)
        if rule == Rule.RESULT and self._is_parameter(link):
            reason = Rule.FIRST_VALUE.reason.format(left=link.left.key)
            return Rule.FIRST_VALUE, Check(check.read, unchecked=Assumed("definition", reason))
        stated = stated_by(link)
        if link.left.key == READ_OFF or (rule == Rule.KERNEL and not link.is_head):
            return rule, check
        if link.left.key == POSTERIOR and not (rule == Rule.KERNEL and is_settled):
            found = self._of_posterior(place, stated, check) if stated else None
        elif link.left.key == POSTERIOR:
            found = None
        elif stated and (prior := as_prior(stated, place)):
            self._model.suppose(prior)
            found = None
        elif stated:
            found = self._of_law(place, stated, rule, None if is_settled else check)
        else:
            found = None if is_settled else self._of_relation(place, check)
        if found is None and rule == Rule.NAMED_DENSITY:
            return rule, check.excused(altered_in_words(link, self._model.laws))
        is_unclaimed = found is None and rule in (Rule.FIRST_VALUE, Rule.FIRST_LAW)
        if is_unclaimed and (
            is_predictive(stated, place) or combines(stated, place)
            if stated
            else _is_of_model(place)
        ):
            return Rule.DERIVED_LAW, replace(check, unchecked=_NOT_WORKED_OUT)
        if found is None:
            return rule, check
        if link.sign.op != "∝" or not characteristic(place):  # Jeffreys' prior holds θ fixed
            found = self._constants.guarded(link, found, scope)
        return Rule.DERIVED_LAW if check.unchecked else rule, found

    def _is_parameter(self, link: Link) -> bool:
        """Whether it is the `A = …` of "so θ | y ~ Gam(A, B) with A = …"."""
        laws = [
            law for law in self._model.derived[-1:] if link.block.display - law.block.display < 2
        ]
        is_explained = link.block.sentence.rstrip(" ,:").endswith(("with", "where"))
        return is_explained and any(link.left.key in law.uses for law in laws)

    def _of_posterior(self, place: Place, said: Stated, check: Check) -> Check | None:
        if not (statements.named(said.law.tokens) and (stated := as_posterior(said, self._model))):
            return None
        self._model.derive(stated)
        claimed = Claimed(written(stated), "~", stated.law, stated.given)
        return self._decided(place, claimed, [View(tuple(self._model.laws))], check)

    def _of_relation(self, place: Place, check: Check) -> Check | None:
        link, op = place.link, place.link.sign.op
        if op == "=" and is_law(link.left) and is_law(link.right):
            # `N(a + a, 1) = N(2a, 1)` says that a variable with the one law has the other.
            variable = span(r"\Xi")
            law = Stated(variable.tokens, (), link.left, link.block, premise_at(link))
            return self._decided(place, Claimed(variable, "~", link.right), [View((law,))], check)
        views = self._views(place)[-1:]
        for likelihood in likelihoods(place):
            if found := self._decided(place, likelihood, views, check):
                return found
        if op in ("=", "≈", "∝", *INEQUALITIES) and any(
            map(_has_quantity, (link.left, link.right))
        ):
            claimed = Claimed(link.left, cast(Comparison, op.replace("≈", "=")), link.right)
            if extreme := of_one_member(place, claimed):
                return self._decided(place, extreme, views, check)
            if found := self._decided(place, claimed, self._views(place), check):
                return found
        return self._in_words(place, views, check)

    def _in_words(self, place: Place, views: Sequence[View], check: Check) -> Check | None:
        """The check of a relation whose left side only the words explain."""
        block, named = place.link.block, characteristic(place)
        if named and (found := self._decided(place, named, views, check)):
            law = self._model.laws[-1]
            is_joint = named.varying and any(map(_GREEK.match, law.uses - {*named.varying}))
            return found.excused(turning(law.block, block), _JOINT_PRIOR if is_joint else None)
        if (last := last_posterior(place)) and (named := characteristic(place, last)):
            view = View((last,), given_keys(last.given), is_derived=True)
            if found := self._decided(place, named, [view], check):
                return found.excused(turning(last.block, block))
        return None

    def _views(self, place: Place) -> list[View]:
        """Each law that was derived for a variable of the relation, and then the whole model."""
        present = {name.upper() for name in letters(place.link.left, place.link.right)}
        views = [
            View((law,), given_keys(law.given), is_derived=True)
            for law in reversed(self._model.derived)
            if any(head.base.upper() in present for head in law.heads)
        ]
        return views + [View(with_futures(place))] * bool(self._model.laws or place.scope.drawn)

    def _of_law(
        self, place: Place, stated: Stated, rule: Rule, check: Check | None
    ) -> Check | None:
        """Note a law, and check it if the model determines it."""
        model, link, found = self._model, place.link, None
        kind, is_known = (
            kind_of(stated, place, rule.role == "claim"),
            statements.named(stated.law.tokens),
        )
        is_marked = bool(stated.note) and not statements.is_independence(stated.note)
        if kind == Kind.SUPPOSED:
            if is_known and not (is_marked or LIMITING.search(stated.sentence)):
                model.suppose(stated)
            else:
                model.forget(stated.names)
            return None
        if kind == Kind.CLAIMED and is_known and check:
            claimed = Claimed(link.left.part(stated.subject), "~", stated.law, stated.given)
            views = self._views(place)
            found = self._decided(place, claimed, views[-1:] + views[:-1], check, is_marked)
        if link.index:  # Z = (X - μ)/σ ~ N(0, 1)
            stated = replace(stated, subject=link.chain.members[0].tokens)
        if is_known and len(stated.heads) == 1:
            model.derive(stated)
        return found

    def _decided(
        self,
        place: Place,
        claimed: Claimed,
        views: Sequence[View],
        check: Check,
        is_marked: bool = False,
    ) -> Check | None:
        """The first view that determines the relation decides it. The others can help it pass."""
        found = [(view, reads) for view in views if (reads := _reads(place, view, claimed))]
        if not found:
            return None
        (view, reads), is_rounded = found[0], place.link.sign.op == "≈"
        readings = list(dict.fromkeys(reading for read in reads for reading in read.readings))
        excuse = excuse_for(reads, place, is_marked)
        is_distant = excuse and excuse.cause == Cause.DISTANT_PREMISE
        may_depend = _may_depend(readings[0])
        is_factorisation = may_depend and claimed.op != "~"
        if isinstance(check.unchecked, Assumed) and (
            is_distant or is_factorisation or self._renews(place, reads[0])
        ):
            return None
        present = letters(place.link.left, place.link.right)
        if is_distant and all(law.uses.isdisjoint(present) for law in reads[0].laws):
            return None  # nothing shows that it is about those laws
        if may_depend:
            apart = [replace(_apart(reading), proviso=_IF_INDEPENDENT) for reading in readings]
            if reads[0].laws:  # where directives give the model, nothing is left unstated
                readings, excuse = [readings[0], *apart], excuse or _MAY_DEPEND
        readings += self._under_rivals(place, view, claimed, reads[0])
        own = [r for reading in readings for r in with_rounding(reading, is_rounded)]
        others = [r for _, more in found[1:] for r in more[-1].readings[:_MOST_HELPING]]
        others = [r for reading in others for r in with_rounding(reading, is_rounded)[:1]]
        earlier = [] if check.unchecked else list(check.readings)
        if not own:
            return None
        if earlier and excuse and not excuse.lapses_for:  # its own excuse may yield to a slip
            kept = check.excuse or (None if is_distant else excuse)
            return replace(check, readings=(*earlier, *_helping(own + others)), excuse=kept)
        return Check(check.read, (*_helping(earlier), *own, *_helping(others)), excuse, None, False)

    def _renews(self, place: Place, read: Read) -> bool:
        """Whether `p(θ) = …` may give θ another prior. Its old law is then forgotten."""
        link, left = place.link, place.link.left.tokens
        if len(read.laws) != 1 or not link.is_head or left[0].name not in DENSITY_LETTERS:
            return False
        is_own = bool(statements.listed(left[-1].items))
        if is_new := is_own and self._model.may_be_replaced(read.laws[0], link.block):
            self._model.forget(read.laws[0].names)
        return is_new

    def _under_rivals(
        self, place: Place, view: View, claimed: Claimed, read: Read
    ) -> Iterator[Reading]:
        """A variable may have had another law, as it does under each of two hypotheses."""
        for rival in [] if view.is_derived else self._model.replaced[-_MOST_RIVALS:]:
            if any(law.names == rival.names for law in read.laws):
                laws = tuple(rival if law.names == rival.names else law for law in view.laws)
                reason = f"it holds under the earlier law on line {rival.premise.location.line}"
                proviso = because(Cause.DISTANT_PREMISE, reason)
                for one in _reads(place, View(laws), claimed):
                    yield from (replace(_apart(r), proviso=proviso) for r in one.readings[:2])


def _has_quantity(member: Span) -> bool:
    return "⟨" in member.key or (
        not member.names.isdisjoint(OPERATORS)
        and any(
            (head.base in (*OPERATORS, "D") and after.opener in ("(", "[", r"\{"))
            or (head.base in KINDS and after.name in AVERAGED)
            for head, after in heads(member.tokens)
        )
    )


def _is_of_model(place: Place) -> bool:
    """Whether it gives a formula for the probability of an event that the laws in force fix."""
    link, model = place.link, place.model
    event = _EVENT.fullmatch(link.left.key)
    if not event or link.is_announced or _has_quantity(link.right) or not link.right.names:
        return False
    laws = [law for law in model.laws if not model.doubt(law, link.block)]
    drawn = {name for law in laws for name in law.names} | model.obscure
    drawn |= {name.partition("_")[0] for name in drawn}
    held = {name for name in link.left.names - KINDS.keys() if name[0].isupper()} - drawn
    for name in [*held]:
        for definition in place.equations.choices(name, link.block, link.chain, False)[:1]:
            random = {x.removesuffix(SLOT) for x in definition.uses if x[0].isupper()}
            held -= {name} if random and random <= drawn else set()
    return not held and bool(drawn) and any(letter.isupper() for letter in event[1])


def _can_refute(check: Check) -> bool:
    is_firm = not check.excuse or check.excuse.only_if_undefined
    if not check.readings or check.unchecked:
        return False
    # What fails for some joint law may hold for the page's.
    statement = check.readings[0].statement
    return is_firm and (
        not is_about_chance(statement) or any(map(names_a_law, statement.hypotheses))
    )


def _helping(readings: Sequence[Reading]) -> list[Reading]:
    return [replace(reading, helps_only=True) for reading in readings if not reading.proviso]


def _reads(place: Place, view: View, claimed: Claimed) -> list[Read]:
    """The relation under the definitions at hand, and then under more distant ones and values."""
    found: list[Read] = []
    used = None
    for distant in (False, True):
        with suppress(Refusal):
            reader = LawReader(place, view, claimed, distant)
            if reader.definitions != used:
                used = reader.definitions
                found.append(reader.read())
    if claimed.op != "∝":  # with a name that no law holds, any other relation is sure to fail
        found = [read for read in found if not read.unmatched.foreign]
    found = [read for read in found if not read.unmatched.foreign] or found
    try:
        bearing = _bearing(_apart(found[-1].readings[0]).statement) if found else frozenset()
    except Undetermined:
        return []
    return [
        replace(read, unmatched=replace(read.unmatched, lost=read.unmatched.lost & bearing))
        for read in found
    ]


@lru_cache(maxsize=64)
def _bearing(statement: Statement) -> frozenset[str]:
    """The names on which its values depend. Raises `Undetermined` if the laws give none."""
    assert not isinstance(statement, Structural)
    if not (wanted := sizes(statement)):
        raise Undetermined("no size fits")
    made = trials(statement, size := wanted[:2][-1])
    return names(*[side for trial in made for side in trial.statement.formulas()]).union(size)


def _may_depend(reading: Reading) -> bool:
    try:
        _bearing(reading.statement)
    except Undetermined as why:
        return isinstance(why, MayDepend)
    return False


def _apart(reading: Reading) -> Reading:
    """The reading with each variable independent of the others, given its parents."""

    def apart(node: Node) -> Node | None:
        return replace(node, independence="all") if isinstance(node, HasLaw) else None

    stated = tuple(replace_parts(hypothesis, apart) for hypothesis in reading.statement.hypotheses)
    return replace(reading, statement=replace(reading.statement, hypotheses=stated))
