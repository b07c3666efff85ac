"""The check of a relation between densities with no formula, under what its section says.

It passes if it holds for all laws with the stated independences. It is refuted only if it is a
general rule that fails under the usual unstated conditions too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from gpverify.claims.causes import Cause
from gpverify.claims.chance import involves_chance, moments_in
from gpverify.claims.claims import Assumed, Premise, Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.evidence.random_variables import RandomVariables
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.readings import Parsed
from gpverify.reading.latex.scope import Scope, definable
from gpverify.reading.page.formulas import Formulas, letters
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link
from gpverify.reading.steps import constants
from gpverify.reading.steps.chance.cues import OPERATORS, has_unknown_call
from gpverify.reading.steps.chance.definitions import Definition, expanded, named_in_words
from gpverify.reading.steps.chance.densities import doubts, model, notation, shapes, termwise
from gpverify.reading.steps.chance.densities.notation import densities_in, key, variables_of
from gpverify.reading.steps.chance.densities.section import Section, premise_at
from gpverify.reading.steps.chance.densities.statements import (
    Sides,
    declaration,
    lacks_a_constant,
    reading_of,
    under,
)
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.excuses import ABSORBED_CONSTANT
from gpverify.reading.steps.readings import Readings, RelationReader, WrittenRelation
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import (
    Density,
    Information,
    has_densities,
)
from gpverify.syntax.operators import log
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import unfold

_OF_CHANCE = re.compile(
    r"probabilit|densit|distribut|likelihood|prior|posterior|entropy|random|bayes|marginal"
    r"|information|divergence|elbo|markov|jensen|expect|variational"
)
_CONDITIONAL = re.compile(r"[pqP]\([^()]*(?:\||\\mid)|\\sim\b|\\mathbb\{E\}")
_BINARY = re.compile(r"binary|two.class|bernoulli|two (?:classes|values|states)")
_DISCRETE = re.compile(r"discrete|mass|pmf")
_MOST_READINGS = 6
_MANY_READINGS = Unread(Cause.AMBIGUOUS, "it has too many readings: add brackets")


class DensityChecks:
    """Show it every link of a page in order, with the check that the link has got so far."""

    def __init__(self, blocks: Sequence[Block], words: RandomVariables) -> None:
        self._words, self._blocks = words, blocks
        self._sections: defaultdict[int, Section] = defaultdict(Section)
        self._noted = 0  # how many blocks were searched for a joint density with no relation sign
        self._shown: Block | None = None  # the last display among them
        self._is_of_chance = any(
            _OF_CHANCE.search(b.before + b.after[:200]) or _CONDITIONAL.search(b.formula.tex)
            for b in blocks
        )

    def reviewed(
        self, link: Link, relation: WrittenRelation, check: Check, reader: RelationReader
    ) -> Check:
        section, op, scope = self._sections[link.block.section], link.sign.op, reader.formulas.scope
        members = [link.left, link.right]
        if op == "⊥" or (
            op == "→"
            and link.is_head
            and "markov chain" in link.block.sentence + link.block.after[:40]
        ):
            section.note_separation(link, self._words.at(link.block), scope)
        self._note_words(link.block, scope)
        is_defined = any(
            d.left.tokens[0].name in letters(*members) for d in section.definitions.values()
        )
        if op not in ("=", ":=", "∝", *INEQUALITIES) or not (
            is_defined or notation.may_have_densities(*members)
        ):
            is_value = link.left.key != link.right.key == link.left.key.lower()  # given Y = y
            is_tying = link.is_head and op == "=" and letters(link.right) and not is_value
            section.tied |= {link.left.key} if is_tying else set()
            return check
        is_first = link.left.key not in section.seen
        section.seen |= {link.left.key} if link.is_head else set()
        section.seen |= {link.right.key} if link.index and link.is_last and op == "=" else set()
        why = check.unchecked or check.excuse
        if why is None or (isinstance(why, Assumed) and why.kind not in ("definition", "equation")):
            return check
        may_define = link.is_head and op in ("=", ":=") and is_first
        if may_define and (given := self._as_definition(link, section, scope)):
            return check if isinstance(why, Assumed) else Check(check.read, unchecked=given)
        found, doubt, scope = self._read(link, members, section, scope)
        is_unread = isinstance(why, Unread) and (check.unchecked or has_unknown_call(check))
        is_unread = is_unread and (not found or any(moments_in(*found[0].terms)))
        if is_unread and (phrased := self._of_phrases(link, relation, section, reader)):
            return phrased
        if not found:
            return check
        left, right = found[0].terms
        if link.is_head and op in ("=", "∝") and isinstance(left, Density):
            others = {density.law for density in densities_in(right)} - {left.law}
            section.mixes_laws |= bool(others) and not notation.has_total(right)
            said = self._words.at(link.block)
            if op == "=" and (given := section.as_model(link, said, left, right)):
                return Check(check.read, unchecked=given)
        if left == right and link.left.tokens[0].name != link.right.tokens[0].name:
            texts = [sentence.text for sentence in self._words.at(link.block).in_force]
            if isinstance(left, Density) and not any(map(_DISCRETE.search, texts)):
                return check  # P(X = x) is f_X(x) only for a discrete X
        if op == ":=" or not _is_worth_checking(found[0].terms, check):
            return check
        is_chosen = link.is_imposed and isinstance(left, Density)
        is_loose = shapes.loose_names(found[0].terms) and not self._is_normalised(link, found[0])
        if isinstance(why, Assumed) and (is_chosen or is_loose):
            return check
        is_open = isinstance(why, Assumed) or check.unchecked or has_unknown_call(check)
        made = self._check(link, relation, found, section, reader, scope)
        if made.readings and not is_open:
            helping = [replace(r, helps_only=True) for r in made.readings if not r.proviso]
            return replace(check, readings=(*check.readings, *helping))
        if (
            isinstance(why, Assumed)
            and made.excuse
            and len({d.law for d in densities_in(left, right)}) > 1
        ):
            return check
        return replace(made, excuse=doubt or made.excuse) if made.readings else check

    def _of_phrases(
        self, link: Link, relation: WrittenRelation, section: Section, reader: RelationReader
    ) -> Check | None:
        """A rule such as Bayes' holds whatever its events are, so these need not be understood."""
        members, scope = [link.left, link.right], reader.formulas.scope.copy()
        scope.unknowns = replace(scope.unknowns, any_argument=True)
        found, doubt, scope = self._read(link, members, replace(section), scope)
        if link.sign.op not in ("=", "∝") or not found or doubt:
            return None
        if not shapes.rearranges_phrases(found[0].terms):
            return None
        made = self._check(link, relation, found, section, reader, scope)
        return made if made.readings else None

    def _is_normalised(self, link: Link, sides: Sides) -> bool:
        """Whether `=` has a factor that the words call normalising, and no formula gives."""
        name = shapes.normaliser(*sides.terms) if link.is_head and link.sign.op == "=" else None
        if name is None:
            return False
        members = [m for b in self._blocks for c in b.chains if c.signs for m in c.members]
        given = re.compile(rf"(?:ln|log|1/|\\frac\{{1\}})?[ ({{]*{name}")
        if any(given.match(m.key) and not notation.may_have_densities(m) for m in members):
            return False
        own = [block for block in self._blocks if block.section == link.block.section]
        return any("normali" in block.before + block.after[:200] for block in own)

    def _note_words(self, upto: Block, scope: Scope) -> None:
        """Note "the joint density is p(z) p(x | z)" and "call the first sum F"."""
        for block in self._blocks[self._noted : upto.order]:
            members = block.members
            if named := named_in_words(block, self._shown):
                self._sections[block.section].definitions[named.left.key] = named
            self._shown = block if block.formula.display else self._shown
            is_said = re.search(r"joint(?: \w+){0,3} (?:is|as|be)[ :]*$", block.sentence)
            if is_said and len(members) == 1 and notation.may_have_densities(*members):
                term = Formulas(notation.scope_for(scope, members, {})).likeliest(members[0])
                term = term and model.general(notation.with_one_sense([unfold(term)])[0])
                if term and (whole := model.joint_of(term)) and model.is_factorisation(whole, term):
                    stated = whole.eq(term), Premise(block.formula.location, members[0].text)
                    self._sections[block.section].factorisations.append(stated)
        self._noted = max(self._noted, upto.order)

    def _as_definition(self, link: Link, section: Section, scope: Scope) -> Assumed | None:
        """The role of `L(q) = E_q[…]`, which gives a first value to a name with no meaning."""
        is_claimed = (link.is_consequence or link.block.is_result) and not link.is_announced
        if not definable(link.left) or (is_claimed and link.sign.op == "="):
            return None
        guessing = notation.scope_for(scope, [link.left, link.right], section.usual)
        guessing.unknowns = replace(guessing.unknowns, functions=frozenset())
        left = Formulas(guessing).likeliest(link.left)
        if left is not None and involves_chance(left):
            return None
        if link.left.tokens[0].name in {*OPERATORS, *guessing.unknowns.laws, *"fHhI", "KL"}:
            return None
        if link.left.key in link.right.key and len(link.left.key) > 1:
            return None
        found, _, _ = self._read(link, [link.right, link.right], section, scope)
        if not found or names(found[0].terms[0]) & {link.left.key}:
            return None
        premise = premise_at(link, f"{link.left.text} = {link.right.text}")
        section.definitions[link.left.key] = Definition(link.left, link.right, premise)
        return Assumed("definition", f"it gives {link.left.key} a value")

    def _read(
        self, link: Link, members: Sequence[Span], section: Section, scope: Scope
    ) -> tuple[list[Sides], Unread | None, Scope]:
        """The readings of two members with the section's definitions put in."""
        defined = list(section.definitions.values())
        whole, used = zip(*[expanded(member, defined) for member in members], strict=True)
        scope = notation.scope_for(scope, whole, section.usual)
        left, right = parsed = [Formulas(scope).parse(member) for member in whole]
        premises = dict.fromkeys(d.premise for d in (*used[0], *used[1]) if d.premise)
        found = list(_pairs(left, right, tuple(premises), section))
        terms = found[0].terms if found else ()
        is_plain = not any(d.given for d in densities_in(*terms)) and not notation.has_operator(
            *whole
        )
        is_plain = is_plain and not any(Information in map(type, x.walk()) for x in terms)
        if not any(map(has_densities, terms)) or (is_plain and not self._is_of_chance):
            return [], None, scope
        section.usual = section.usual | dict(scope.unknowns.usual)
        refusal = next((side.refusal for side in parsed if side.refusal), None)
        doubt = _MANY_READINGS if len(found) > _MOST_READINGS else None
        return found[:_MOST_READINGS], refusal.unread() if refusal else doubt, scope

    def _check(
        self,
        link: Link,
        relation: WrittenRelation,
        found: Sequence[Sides],
        section: Section,
        reader: RelationReader,
        scope: Scope,
    ) -> Check:
        terms = found[0].terms
        facts = section.facts(link, terms, self._words.at(link.block), scope)
        stated, premises = [c for c, _ in facts], tuple(premise for _, premise in facts)
        head = (
            Formulas(scope).likeliest(link.chain.members[0])
            if link.chain.members[0].tokens
            else None
        )
        domain = reader.domain_of(relation, terms).hypotheses
        readings: list[Reading] = []
        op = "∝" if self._is_normalised(link, found[0]) else link.sign.op
        for sides in found:
            plain = reading_of(sides, op, head, domain)
            if plain is None:
                return Check(Readings())
            readings += [replace(under(plain, []), helps_only=bool(facts))]
            readings += [replace(under(plain, stated), premises=plain.premises + premises)] * bool(
                facts
            )
        first = reading_of(found[0], op, head, domain)
        assert first
        if each := termwise.of_one_term(first):
            readings.insert(0, replace(under(each, []), helps_only=each.helps_only or bool(facts)))
        independent = model.all_independent(terms)
        excuse = doubts.excuse(link, terms, stated, section, may_be_rule=independent is not None)
        # What fails with all variables independent fails with any of the guesses too.
        options = [(*guess, True) for guess in model.unstated(terms, stated)]
        options += [("its variables are independent", independent, False)] if independent else []
        options += [(*flat, bool(excuse)) for flat in model.flat_priors(terms)]
        if (listed := model.only_listed_values(terms)) is not None:
            if any(_BINARY.search(s.text) for s in self._words.at(link.block).in_force):
                readings.append(under(first, [*stated, listed]))
            options.insert(0, (str(listed), [*stated, listed], True))
        for words, conditions, is_implied in options:
            proviso = Unread(
                Cause.UNSTATED_CONDITION, f"it holds if {words}", (declaration(terms),)
            )
            readings.append(
                replace(under(first, conditions), proviso=proviso, helps_only=is_implied)
            )
        if op == "=" and lacks_a_constant(*terms):
            lenient = reading_of(
                found[0], "∝" if isinstance(terms[0], Density) else "+", terms[0], domain
            )
            readings += (
                [replace(under(lenient, stated), proviso=ABSORBED_CONSTANT)] if lenient else []
            )
        return Check(Readings(), tuple(readings), excuse)


def _pairs(
    left: Parsed, right: Parsed, premises: tuple[Premise, ...], section: Section
) -> Iterator[Sides]:
    for choice in sorted(product(range(len(left.variants)), range(len(right.variants))), key=sum):
        one, other = left.variants[choice[0]], right.variants[choice[1]]
        conventions = tuple(dict.fromkeys((*one.conventions, *other.conventions)))
        if len({c.subject for c in conventions}) < len(conventions):
            continue
        a, b = notation.with_one_sense([one.term, other.term])
        section.samples |= notation.samples_in(a, b)
        a, b = (notation.with_samples(side, section.samples) for side in (a, b))
        note = "; ".join(dict.fromkeys(filter(None, (one.note, other.note))))
        statement = Relation(a, "=", b, (*one.requires, *other.requires))
        reading = Reading(
            statement, note, (choice[0], choice[1]), (), conventions, premises=premises
        )
        yield Sides((unfold(a), unfold(b)), (a, b), reading)


def _is_worth_checking(sides: Sequence[t.Term], check: Check) -> bool:
    """`p(x) = 2x` is sure to fail. `∫ p(x) dx = 1` says nothing of a formula that p was given."""
    bare = constants.stripped(*sides) or sides
    has = [has_densities(side) or any(moments_in(side)) for side in bare]
    for slope in (x for side in bare for x in side.walk() if isinstance(x, t.Derivative)):
        points = [x for d in densities_in(slope) for x in d.values + d.given_values]
        if slope.var.name in names(*points, *moments_in(slope)):
            return False  # a table has no slope between its points
    variables = set(map(key, variables_of(*bare))) | set("UVWXYZ")
    if any(not variables_of(m) and variables.isdisjoint(names(m)) for m in moments_in(*bare)):
        return False  # nothing says what is random in that moment
    if all(has) and shapes.calls(bare[0]) != shapes.calls(bare[1]):
        return False
    if all(has):
        return not any(isinstance(x, t.Integral | t.Limit) for side in bare for x in side.walk())
    number = bare[has.index(False)] if any(has) else bare[0]
    is_total = notation.has_total(*bare) and not (check.readings or check.read.used)
    return is_total and number in (t.ZERO, t.ONE, log(t.ONE))
