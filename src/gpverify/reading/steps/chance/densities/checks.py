"""The check of a relation between densities with no formula, under what its section says.

It passes if it holds for all laws with the stated independences. It is refuted only if it is a
general rule that fails under the usual unstated conditions too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from gpverify.claims.causes import Cause
from gpverify.claims.chance import involves_chance, moments_in
from gpverify.claims.claims import SIGN_OR_NUMBER, Assumed, Premise, Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.evidence.random_variables import RandomVariables
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, Token, has
from gpverify.reading.latex.readings import Parsed
from gpverify.reading.latex.scope import Scope, definable
from gpverify.reading.page.formulas import Formulas, letters
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link
from gpverify.reading.steps import constants
from gpverify.reading.steps.chance.cues import OPERATORS, has_unknown_call
from gpverify.reading.steps.chance.definitions import Definition, expanded, named_in_words
from gpverify.reading.steps.chance.densities import model, notation, shapes
from gpverify.reading.steps.chance.densities.notation import densities_in, key, variables_of
from gpverify.reading.steps.chance.densities.statements import (
    Sides,
    declaration,
    lacks_a_constant,
    reading_of,
    under,
)
from gpverify.reading.steps.chance.excuses import SLIPS, in_general
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.reading.steps.excusing.excuses import ABSORBED_CONSTANT
from gpverify.reading.steps.readings import Readings, RelationReader, WrittenRelation
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import (
    Density,
    Information,
    Members,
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
_MODELLING = re.compile(
    r"factori[sz]|model|assum|suppos|independen|markov|\bi\.?i\.?d|generative|network|graph"
    r"|depends? only|not depend|\blet\b|mean.field|likelihood (?:function )?is|joint[\w ]* is"
)
_GENERAL = re.compile(
    r"(?:chain|product|multiplication) rule|always|in general|\bany\b"
    r"|show|prove|deriv|follows|\bf(?:ou|i)nd"
)
_SPECIAL = re.compile(
    r"\b(?:boundary|condition\b|requir|balance|determinis|function of|symmetr|station|equality"
    r"|tight|unnormali|uniform|flat|constant)"
)
_CHOOSING = re.compile(r"\b(?:if|iff|when|choos|choice|set(?:ting)?\b|optim|maximi|minimi|estimat)")
_BINARY = re.compile(r"binary|two.class|bernoulli|two (?:classes|values|states)")
_DISCRETE = re.compile(r"discrete|mass|pmf")
_BOUNDING = re.compile(r"jensen|inequality|bound|non-?negativ")
_MOST_READINGS = 6
_MANY_READINGS = Unread(Cause.AMBIGUOUS, "it has too many readings: add brackets")


@dataclass
class _Section:
    factorisations: list[tuple[t.Condition, Premise]] = field(default_factory=list)
    separations: list[tuple[model.Separation, Premise]] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    usual: dict[str, Token] = field(default_factory=dict)  # the last arguments of each law
    samples: dict[t.Term, Members] = field(default_factory=dict)  # y for y_1, …, y_n
    seen: set[str] = field(default_factory=set)  # the left sides of chains
    tied: set[str] = field(default_factory=set)  # names in relations that are not premises
    mixes_laws: bool = False  # one law has been given by another, as in q(z) = p(z | x)


class DensityChecks:
    """Show it every link of a page in order, with the check that the link has got so far."""

    def __init__(self, blocks: Sequence[Block], words: RandomVariables) -> None:
        self._words, self._blocks = words, blocks
        self._sections: defaultdict[int, _Section] = defaultdict(_Section)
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
            self._note_separation(link, section, scope)
        self._note_words(link.block, scope)
        is_defined = any(
            d.left.tokens[0].name in letters(*members) for d in section.definitions.values()
        )
        if op not in ("=", ":=", "∝", *INEQUALITIES) or not (
            is_defined or notation.may_have_densities(*members)
        ):
            is_tying = link.is_head and op == "=" and letters(link.right)
            section.tied |= {link.left.key} if is_tying else set()
            return check
        is_first = link.left.key not in section.seen
        section.seen |= {link.left.key} if link.is_head else set()
        why = check.unchecked or check.excuse
        if why is None or (isinstance(why, Assumed) and why.kind not in ("definition", "equation")):
            return check
        may_define = link.is_head and op in ("=", ":=") and is_first
        if may_define and (given := self._as_definition(link, section, scope)):
            return check if isinstance(why, Assumed) else Check(check.read, unchecked=given)
        found, doubt, scope = self._read(link, members, section, scope)
        if not found:
            return check
        left, right = found[0].terms
        if link.is_head and op in ("=", "∝") and isinstance(left, Density):
            others = {density.law for density in densities_in(right)} - {left.law}
            section.mixes_laws |= bool(others) and not notation.has_total(right)
            if op == "=" and (given := self._as_model(link, section, left, right)):
                return Check(check.read, unchecked=given)
        if left == right and link.left.tokens[0].name != link.right.tokens[0].name:
            said = [sentence.text for sentence in self._words.at(link.block).in_force]
            if isinstance(left, Density) and not any(map(_DISCRETE.search, said)):
                return check  # P(X = x) is f_X(x) only for a discrete X
        if op == ":=" or not _is_worth_checking(found[0].terms, check):
            return check
        is_chosen = link.is_imposed and isinstance(left, Density)
        if isinstance(why, Assumed) and (is_chosen or shapes.loose_names(found[0].terms)):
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

    def _note_separation(self, link: Link, section: _Section, scope: Scope) -> None:
        tokens = span(link.block.formula.tex).tokens if len(link.block.chains) == 1 else ()
        own = self._words.at(link.block).in_force
        is_said = any(link.block in sentence.blocks and not sentence.is_passing for sentence in own)
        if tokens and is_said and not in_words(link):
            guessing = notation.scope_for(scope, [span(link.block.formula.tex)], {})
            one = model.written_separation(tokens, guessing)
            for found in [one] if one else model.written_chain(link.chain.members, guessing):
                section.separations.append((found, _premise(link, str(t.Independent(*found)))))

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

    def _as_definition(self, link: Link, section: _Section, scope: Scope) -> Assumed | None:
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
        premise = _premise(link, f"{link.left.text} = {link.right.text}")
        section.definitions[link.left.key] = Definition(link.left, link.right, premise)
        return Assumed("definition", f"it gives {link.left.key} a value")

    def _as_model(
        self, link: Link, section: _Section, left: t.Term, right: t.Term
    ) -> Assumed | None:
        """The role of the first factorisation of some variables, where the words state a model."""
        whole, factors = model.general(left.eq(right)).children
        assert isinstance(whole, Density)
        assert isinstance(factors, t.Term)
        words = f"{link.block.sentence} {link.chain.remark} {link.block.after[:9]}"
        own = set(map(key, variables_of(whole)))
        is_new = not any(own <= set(map(key, variables_of(c))) for c, _ in section.factorisations)
        is_said = _MODELLING.search(words) and not _GENERAL.search(words)
        if not (is_new and is_said and model.is_factorisation(whole, factors)):
            return None
        stated = self._separations(link, section, Scope())
        if any(own >= set(map(key, variables_of(*sum(found, ())))) for found, _ in stated):
            return None  # it is meant to follow from those
        premise = _premise(link, f"{link.left.text} = {link.right.text}")
        section.factorisations.append((whole.eq(factors), premise))
        return Assumed("model", "it says how a joint density factorises")

    def _read(
        self, link: Link, members: Sequence[Span], section: _Section, scope: Scope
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
        section.usual |= scope.unknowns.usual
        refusal = next((side.refusal for side in parsed if side.refusal), None)
        doubt = _MANY_READINGS if len(found) > _MOST_READINGS else None
        return found[:_MOST_READINGS], refusal.unread() if refusal else doubt, scope

    def _separations(
        self, link: Link, section: _Section, scope: Scope
    ) -> list[tuple[model.Separation, Premise]]:
        if not scope.unknowns.is_guess:
            scope = notation.scope_for(scope, [link.left, link.right], {})
        found = list(section.separations)
        for separation, block in model.said_separations(self._words.at(link.block), scope):
            premise = Premise(block.formula.location, str(t.Independent(*separation)))
            found.append((separation, premise))
        for condition in link.chain.conditions:
            if has(condition.tokens, "⊥") and (
                own := model.written_separation(condition.tokens, scope)
            ):
                found.append((own, _premise(link, str(t.Independent(*own)))))
        return found

    def _check(
        self,
        link: Link,
        relation: WrittenRelation,
        found: Sequence[Sides],
        section: _Section,
        reader: RelationReader,
        scope: Scope,
    ) -> Check:
        terms = found[0].terms
        own, laws = (
            set(map(key, variables_of(*terms))),
            {d.law for d in densities_in(*terms)} or {"p"},
        )
        facts = [
            (condition, premise)
            for condition, premise in section.factorisations
            if densities_in(condition)[0].law in laws
            and own & set(map(key, variables_of(condition)))
        ]
        facts += [
            (model.as_equation(min(laws), separation), premise)
            for separation, premise in self._separations(link, section, scope)
            if all(own & set(map(key, side)) for side in separation[:2])
        ]
        usual = () if facts else model.customary(self._words.at(link.block), terms)
        facts += [(one, _premise(link, f"{one}, as the words say")) for one in usual]
        stated, premises = [c for c, _ in facts], tuple(premise for _, premise in facts)
        head = (
            Formulas(scope).likeliest(link.chain.members[0])
            if link.chain.members[0].tokens
            else None
        )
        domain = reader.domain_of(relation, terms).hypotheses
        readings: list[Reading] = []
        for sides in found:
            plain = reading_of(sides, link.sign.op, head, domain)
            if plain is None:
                return Check(Readings())
            readings += [replace(under(plain, []), helps_only=bool(facts))]
            readings += [replace(under(plain, stated), premises=plain.premises + premises)] * bool(
                facts
            )
        first = reading_of(found[0], link.sign.op, head, domain)
        assert first
        independent = model.all_independent(terms)
        excuse = in_general(link, bool(facts))
        is_rule = independent is not None and _is_refutable(link, terms, stated, section)
        # An entropy is 0 where one variable is a function of another, which tables do not allow.
        is_chosen = _CHOOSING.search(_around(link))
        if not is_rule or is_chosen or any(Information in map(type, side.walk()) for side in terms):
            shown = ", ".join(map(str, variables_of(*terms)))
            reason = f"the page may say more of {shown} than was read"
            slips = SLIPS if is_rule else () if _is_stated(link) else SIGN_OR_NUMBER
            more = Unread(Cause.ABSTRACT, reason, (declaration(terms),))
            excuse = together(
                excuse,
                replace(more, lapses_for=slips, suspect_for=() if link.is_head else ("part",)),
            )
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
        if link.sign.op == "=" and lacks_a_constant(*terms):
            lenient = reading_of(
                found[0], "∝" if isinstance(terms[0], Density) else "+", terms[0], domain
            )
            readings += (
                [replace(under(lenient, stated), proviso=ABSORBED_CONSTANT)] if lenient else []
            )
        return Check(Readings(), tuple(readings), excuse)


def _premise(link: Link, text: str) -> Premise:
    return Premise(link.block.locate(link.chain), " ".join(text.split()))


def _pairs(
    left: Parsed, right: Parsed, premises: tuple[Premise, ...], section: _Section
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


def _is_stated(link: Link) -> bool:
    """Whether it is imposed, solved or qualified, and so may be no identity."""
    is_solved = link.is_before_arrow or link.after_arrow
    return link.is_imposed or is_solved or bool(link.chain.conditions or link.chain.remark)


def _around(link: Link) -> str:
    return f"{link.block.sentence} {link.block.after.partition('. ')[0][:80]}"


def _is_refutable(
    link: Link, sides: Sequence[t.Term], stated: Sequence[t.Condition], section: _Section
) -> bool:
    words = _around(link)
    laws = {density.law for density in densities_in(*sides)}
    is_bound = link.sign.op in INEQUALITIES
    is_derived = not link.is_head or link.is_consequence or bool(_BOUNDING.search(words))
    bare = constants.stripped(*sides) or sides
    return not (
        _is_stated(link)
        or link.sign.note
        or _SPECIAL.search(words)
        or (len(laws) > 1 and section.mixes_laws)
        or (
            is_bound and not (is_derived and notation.has_total(*sides) and link.sign.op[-1] == "=")
        )
        or section.tied & set(map(str, variables_of(*sides)))
        or not shapes.is_general_rule(bare, stated, is_bound)
    )
