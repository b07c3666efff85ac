"""The readings of one relation under some of the page's laws."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from typing import Literal

from gpverify.claims.causes import Cause
from gpverify.claims.chance import key_of, variables_in
from gpverify.claims.claims import Reading
from gpverify.claims.statements import Proposition, Relation
from gpverify.library.joint_laws import distribution
from gpverify.reading.evidence.definitions import PageDefinition
from gpverify.reading.evidence.restrictions import for_all, interior, is_contradictory
from gpverify.reading.latex.grammar.laws import quantities, statements
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Tokens, plain, split
from gpverify.reading.latex.readings import Variant, parse, parse_conditions
from gpverify.reading.latex.symbols.table import SQUARED
from gpverify.reading.steps import constants
from gpverify.reading.steps.chance.ranges import beyond
from gpverify.reading.steps.excusing.excuses import ABSORBED_CONSTANT
from gpverify.reading.steps.laws import rewriting
from gpverify.reading.steps.laws.independence import independence
from gpverify.reading.steps.laws.model import Place, Stated, name_of
from gpverify.reading.steps.laws.rewriting import Unmatched
from gpverify.reading.steps.laws.view import View, Viewed
from gpverify.reading.steps.premises import Premises, Setting
from gpverify.reading.steps.readings import premise_of, switches
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Members
from gpverify.syntax.chance.laws import HasLaw, Independence, names_a_law
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import Condition, Indexed, Symbol, Term

_MOST_READINGS, _MOST_COMBINED = 12, 2000


@dataclass(frozen=True)
class Claimed:
    """`left op right`. For `~`, what is `given` stands apart and the right side is a law."""

    left: Span
    op: t.Comparison | Literal["∝", "~"]
    right: Span
    given: Tokens = ()
    varying: tuple[str, ...] = ()  # the parameters of a likelihood, which may drop what lacks them
    conditions: tuple[Span, ...] = ()  # beside those that are written


@dataclass(frozen=True)
class Read:
    """`laws` are those that the readings need."""

    readings: tuple[Reading, ...]
    laws: tuple[Stated, ...]
    unmatched: Unmatched
    doubt: Refusal | None
    used: tuple[PageDefinition, ...]


class LawReader:
    """Raises `Refusal` if the relation is not about these laws alone."""

    def __init__(self, place: Place, view: View, claimed: Claimed, distant: bool) -> None:
        self._place, self._view, self._claimed = place, view, claimed
        written = [claimed.left.tokens, claimed.right.tokens, claimed.given]
        self._viewed = Viewed(place, view, written, distant)
        self._keys, self._doubt = self._viewed.keys, self._viewed.doubt

    @property
    def definitions(self) -> list[str]:
        return list(map(str, self._viewed.used))

    def read(self) -> Read:
        found = self._read()
        # In `f(x | θ) = θe^{-θx}` the x is one observation, and no sample.
        families = {key[:-1].lower() for key in self._keys if key.endswith(SLOT)}
        if singles := frozenset(x for x in found.unmatched.foreign if x.lower() in families):
            self._viewed.with_singles(singles)
            found = self._read()
        return found

    def _variants(
        self, span: Span, read: Callable[[Parser, Tokens], Term] | None = None
    ) -> Sequence[Variant]:
        parsed = parse(span, self._viewed.scope, read=read)
        if not parsed.variants:
            raise parsed.refusal or Refusal("it cannot be read", span.start)
        self._doubt = self._doubt or parsed.refusal
        return [
            replace(variant, term=rewriting.with_variables(variant.term, self._keys))
            for variant in parsed.variants
        ]

    def _read(self) -> Read:
        claimed, link = self._claimed, self._place.link
        if claimed.op == "~":
            lefts = self._variants(claimed.left, self._as_mean)
            is_discrete = "discrete" in link.block.sentence
            rights = self._variants(claimed.right, partial(_as_term, is_discrete=is_discrete))
            rights = rights if self._view.laws else rights[:1]  # as a directive's law is read
        else:
            lefts, rights = self._variants(claimed.left), self._variants(claimed.right)
        sides = unfold(lefts[0].term), unfold(rights[0].term)
        drawn = [key_of(x) for own in self._viewed.subjects.values() for x in own]
        if not rewriting.is_about(
            sides, self._viewed.declared.union(drawn), self._viewed.drawn.constants
        ):
            raise Refusal("it holds no quantity of the model", 0)
        meanings = self._meanings(names(*sides) | variables_in(*sides))
        if members := beyond(self._viewed.ranges(meanings), *sides):
            raise Refusal(f"no law is stated for {members[0]}", 0)
        choices: Sequence[tuple[Symbol, ...]] = [()]
        if bare := constants.stripped(*sides) if claimed.op == "=" else None:
            sides = bare
        if claimed.varying:
            choices = [
                tuple(
                    Symbol(x + SQUARED if x + SQUARED in self._keys else x) for x in claimed.varying
                )
            ]
        elif claimed.op == "∝" or bare:
            head = unfold(self._variants(link.chain.members[0])[0].term)
            is_log = bare and isinstance(head, t.Apply) and head.op == "log"
            choices = rewriting.proportional_in(head.children[0] if is_log else head, self._is_data)
        readings = [*islice(self._readings(lefts, rights, meanings, choices), _MOST_READINGS + 1)]
        if not readings:
            raise Refusal("the variable of ∝ is not known", 0, Cause.AMBIGUOUS)
        if len(readings) > _MOST_READINGS:
            self._doubt = Refusal("it has too many readings", 0, Cause.AMBIGUOUS)
        stated = [h for h in readings[0].statement.hypotheses if names_a_law(h)]
        unmatched = rewriting.unmatched(sides, stated, self._keys)
        return Read(
            tuple(readings[:_MOST_READINGS]),
            tuple(meanings),
            unmatched,
            self._doubt,
            tuple(self._viewed.used),
        )

    def _is_data(self, variable: Term) -> bool:
        """Whether no other variable is drawn from it."""
        model = self._place.model
        own = model.law_of(getattr(variable, "name", "").removesuffix(SQUARED))
        is_parent = any(own in model.parents(law) for law in self._view.laws)
        return bool(own) and not (is_parent or self._view.is_derived)

    def _as_mean(self, p: Parser, tokens: Tokens) -> Term:
        """The left side of a `~`, carried through the parser as the mean of that quantity."""
        listed = statements.listed(tokens)
        subject: Term
        if len(listed) == 1 and listed[0].power:
            subject = statements.variable(p, listed[0])
        else:
            subject = quantities.quantity(p, tokens, tokens[0])
        given, event = quantities.conditioning(p, self._claimed.given, tokens[0])
        return t.Moment("E", (subject,), tuple(given), event)

    def _meanings(self, wanted: frozenset[str]) -> dict[Stated, Sequence[Variant]]:
        """The laws of these variables and of their ancestors, each in every way it may be meant."""
        viewed, found = self._viewed, dict[Stated, Sequence[Variant]]()
        for law in self._view.laws * len(self._view.laws):
            if law not in found and not wanted.isdisjoint(map(key_of, viewed.subjects[law])):
                found[law] = self._variants(law.law, partial(_as_term, is_discrete=law.is_discrete))
                wanted |= names(found[law][0].term, *viewed.parents[law])
        return {law: found[law] for law in self._view.laws if law in found}

    def _readings(
        self,
        lefts: Sequence[Variant],
        rights: Sequence[Variant],
        meanings: dict[Stated, Sequence[Variant]],
        choices: Sequence[tuple[Symbol, ...]],
    ) -> Iterator[Reading]:
        options = [list(enumerate(variants)) for variants in (lefts, rights, *meanings.values())]
        combined = sorted(
            islice(product(*options), _MOST_COMBINED), key=lambda one: sum(n for n, _ in one)
        )
        premises = [law.premise for law in meanings]
        premises += filter(None, map(premise_of, self._viewed.used))
        said = independence(self._place.model, meanings, self._place.link.block)
        for picked, variables in product(combined, choices):
            left, right, *own = variants = [variant for _, variant in picked]
            conventions = tuple(dict.fromkeys(c for v in variants for c in v.conventions))
            if not switches(conventions):
                pairs = zip(meanings, own, strict=True)
                laws = [
                    one for law, meaning in pairs for one in self._stated(law, meaning.term, said)
                ]
                reading = self._reading(left, right, laws, variables)
                reading = replace(reading, conventions=conventions, premises=tuple(premises))
                is_lenient = variables and self._claimed.op == "="
                yield from _up_to_constant(reading, variables) if is_lenient else [reading]
                yield from () if variables else self._as_kernel(reading)

    def _as_kernel(self, reading: Reading) -> list[Reading]:
        """`p(y | θ) = θ^y (1 - θ)^{n - y}` keeps no constant, and may be meant up to one."""
        match reading.statement:
            case Relation(Density(variables=own, given_values=[Symbol() as given]), "=", kernel):
                is_bare = rewriting.keeps_no_constant(unfold(kernel), given.free, additive=False)
                if is_bare and all(map(self._is_data, own)):
                    lenient = constants.up_to_constant(reading, (given,), additive=False)
                    return [replace(lenient, proviso=ABSORBED_CONSTANT)]
        return []

    def _stated(
        self, law: Stated, meaning: Term, said: Mapping[str, Independence]
    ) -> Iterator[HasLaw]:
        assert isinstance(meaning, t.Named)
        viewed, values = self._viewed, {}
        parents, subjects = tuple(viewed.parents[law]), viewed.subjects[law]
        for parent, item in zip(parents, split(law.given, ","), strict=False):
            value = plain(split(item, "=")[-1]).replace("^2", SQUARED)
            if value != plain(item).replace("^2", SQUARED) or value != parent.name:
                if value in meaning.free:  # Y | X = x ~ Poi(x)
                    values[value] = parent
                elif len(split(item, "=")) > 1:
                    raise Refusal("the law is stated for one value of what is given", 0)
        parameters = tuple(substitute(x, values) for x in meaning.args[1:])
        is_alone = len(self._keys) == len(subjects) == 1
        for head, subject in zip(law.heads, subjects, strict=True):
            own = said[name_of(head)]
            if own == "members" or is_alone:  # a lone variable is independent of nothing
                is_family = isinstance(subject, Indexed) and subject.free
                own = "members" if is_family and own != "unstated" else "unstated"
            yield HasLaw(subject, meaning.label, parameters, parents, t.TRUE, own)

    def _reading(
        self, left: Variant, right: Variant, laws: list[HasLaw], variables: tuple[Symbol, ...]
    ) -> Reading:
        op, claim = self._claimed.op, None
        if isinstance(left.term, t.Moment) and isinstance(right.term, t.Named) and op == "~":
            mean, law = left.term, right.term
            claim = HasLaw(mean.args[0], law.label, law.args[1:], mean.given, mean.event)
            in_range = [
                c for c in distribution(claim).conditions if names(c).isdisjoint(self._keys)
            ]
            right = replace(right, requires=(*right.requires, *filter(names, in_range)))
        found = self._premises(left, right, laws)
        values, random = (
            rewriting.values_in(left.term, right.term),
            self._keys - self._viewed.declared,
        )
        kept = [h for h in found.hypotheses if names(h) & random <= values]
        kept = [h for h in kept if not any(name + SQUARED in random for name in names(h))]
        hypotheses = (*kept, *map(_for_every_member, laws))
        statement: Relation | Proposition
        if op == "~":
            assert claim is not None
            statement = Proposition(claim, hypotheses)
        else:
            statement = Relation(
                found.sides[0], op, found.sides[1], hypotheses, variables * (op == "∝")
            )
        meant = f"∝ in {', '.join(v.name for v in variables)}" if op == "∝" else ""
        defined = f"with {', '.join(self.definitions)}" if self.definitions else ""
        note = "; ".join(filter(None, [meant, left.note, right.note, defined]))
        guessed = [x for x in found.guessed if self._keys.isdisjoint([x, x + SLOT, x + SQUARED])]
        return Reading(statement, note, guessed=tuple(guessed))

    def _premises(self, left: Variant, right: Variant, laws: list[HasLaw]) -> Premises:
        """What the page says of the letters in the sides and in the laws."""
        place, chain = self._place, self._place.link.chain
        try:
            written = (*chain.conditions, *self._claimed.conditions)
            local = [c for one in written for c in parse_conditions(one, place.scope)]
        except Refusal as refusal:
            local, self._doubt = [], refusal
        usual = [for_all(c) for law in laws for c in interior(distribution(law).conditions)]
        usual += rewriting.likely_ranges([left.term, right.term], laws)
        others = [x for law in laws for x in law.parameters]
        others += map(Symbol, sorted(t.And(tuple(usual)).free))
        for part in (part for side in (left, right) for part in unfold(side.term).walk()):
            if isinstance(part, Members):
                member = Indexed(part.name, (Symbol("i"),))
                others.append(t.Sum(Symbol("i"), member, t.TRUE, part.lower, part.upper))
            elif isinstance(part, t.RandomSymbol):
                others.append(Indexed(part.name, (t.ONE,)) if part.indices else Symbol(part.name))
        setting = Setting(
            self._viewed.scope, place.domains, place.link.block, local, chain.universal
        )
        rest = Variant(t.Apply("add", (t.ZERO, *others)), requires=tuple(usual))
        found = setting.premises(left, right, rest)
        if local and is_contradictory(found.hypotheses):  # as in `f(x) = 0 for x < 0`
            about = names(*local) - names(*others)
            kept = [h for h in found.hypotheses if h in local or names(h).isdisjoint(about)]
            found = replace(found, hypotheses=tuple(kept))
        if found.doubt:
            self._doubt = self._doubt or Refusal(found.doubt.reason, 0, found.doubt.cause)
        return found


def _up_to_constant(reading: Reading, variables: tuple[Symbol, ...]) -> list[Reading]:
    """With `+ const`, or if a likelihood has kept no constant at all, it is meant up to one."""
    assert isinstance(reading.statement, Relation)
    left, right = unfold(reading.statement.lhs), unfold(reading.statement.rhs)
    is_said = bool(constants.stripped(left, right))
    is_log = is_said or (isinstance(left, t.Apply) and left.op == "log")
    lenient = constants.up_to_constant(reading, variables, additive=is_log)
    if is_said or rewriting.keeps_no_constant(right, names(*variables), additive=is_log):
        return [lenient]
    return [reading, replace(lenient, proviso=ABSORBED_CONSTANT)]


def _as_term(p: Parser, tokens: Tokens, is_discrete: bool) -> Term:
    """A law, carried through the parser as a term with its label and its parameters."""
    law = statements.law(p, tokens, is_discrete)
    return t.Named(law.label, (t.ZERO, *law.parameters), t.Apply("add", law.parameters))


def _for_every_member(law: HasLaw) -> Condition:
    is_family = isinstance(law.subject, Indexed) and law.subject.free
    return t.ForAll(Symbol(min(law.subject.free)), law, -t.OO, t.OO) if is_family else law
