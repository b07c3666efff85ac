"""What a section has said so far about its joint laws."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gpverify.claims.claims import Assumed, Premise
from gpverify.reading.evidence.random_variables import Words
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Token, has
from gpverify.reading.latex.scope import Scope
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance.definitions import Definition
from gpverify.reading.steps.chance.densities import model, notation
from gpverify.reading.steps.chance.densities.notation import densities_in, key, variables_of
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import (
    Density,
    Members,
)

_MODELLING = re.compile(
    r"factori[sz]|model|assum|suppos|independen|markov|\bi\.?i\.?d|generative|network|graph"
    r"|depends? only|not depend|\blet\b|mean.field|likelihood (?:function )?is|joint[\w ]* is"
)
_GENERAL = re.compile(
    r"(?:chain|product|multiplication) rule|always|in general|\bany\b"
    r"|show|prove|deriv|follows|\bf(?:ou|i)nd"
)


@dataclass
class Section:
    factorisations: list[tuple[t.Condition, Premise]] = field(default_factory=list)
    separations: list[tuple[model.Separation, Premise]] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    usual: dict[str, Token] = field(default_factory=dict)  # the last arguments of each law
    samples: dict[t.Term, Members] = field(default_factory=dict)  # y for y_1, …, y_n
    seen: set[str] = field(default_factory=set)  # the left sides of chains
    tied: set[str] = field(default_factory=set)  # names in relations that are not premises
    mixes_laws: bool = False  # one law has been given by another, as in q(z) = p(z | x)

    def note_separation(self, link: Link, said: Words, scope: Scope) -> None:
        tokens = span(link.block.formula.tex).tokens if len(link.block.chains) == 1 else ()
        own = said.in_force
        is_said = any(link.block in sentence.blocks and not sentence.is_passing for sentence in own)
        if tokens and is_said and not in_words(link):
            guessing = notation.scope_for(scope, [span(link.block.formula.tex)], {})
            one = model.written_separation(tokens, guessing)
            for found in [one] if one else model.written_chain(link.chain.members, guessing):
                self.separations.append((found, premise_at(link, str(t.Independent(*found)))))

    def as_model(self, link: Link, said: Words, left: t.Term, right: t.Term) -> Assumed | None:
        """The role of the first factorisation of some variables, where the words state a model."""
        whole, factors = model.general(left.eq(right)).children
        assert isinstance(whole, Density)
        assert isinstance(factors, t.Term)
        words = f"{link.block.sentence} {link.chain.remark} {link.block.after[:9]}"
        own = set(map(key, variables_of(whole)))
        is_new = not any(own <= set(map(key, variables_of(c))) for c, _ in self.factorisations)
        is_said = _MODELLING.search(words) and not _GENERAL.search(words)
        is_said = is_said and "∩" not in link.left.key  # events are independent by their words
        if not (is_new and is_said and model.is_factorisation(whole, factors)):
            return None
        stated = self._separations(link, said, Scope())
        if any(own >= set(map(key, variables_of(*sum(found, ())))) for found, _ in stated):
            return None  # it is meant to follow from those
        premise = premise_at(link, f"{link.left.text} = {link.right.text}")
        self.factorisations.append((whole.eq(factors), premise))
        return Assumed("model", "it says how a joint density factorises")

    def facts(
        self, link: Link, terms: Sequence[t.Term], said: Words, scope: Scope
    ) -> list[tuple[t.Condition, Premise]]:
        """What it says of the variables of these terms."""
        own = set(map(key, variables_of(*terms)))
        laws = {d.law for d in densities_in(*terms)} or {"p"}
        facts = [
            (condition, premise)
            for condition, premise in self.factorisations
            if densities_in(condition)[0].law in laws
            and own & set(map(key, variables_of(condition)))
        ]
        facts += [
            (model.as_equation(min(laws), separation), premise)
            for separation, premise in self._separations(link, said, scope)
            if all(own & set(map(key, side)) for side in separation[:2])
        ]
        usual = () if facts else model.customary(said, terms)
        facts += [(one, premise_at(link, f"{one}, as the words say")) for one in usual]
        return facts

    def _separations(
        self, link: Link, said: Words, scope: Scope
    ) -> list[tuple[model.Separation, Premise]]:
        if not scope.unknowns.is_guess:
            scope = notation.scope_for(scope, [link.left, link.right], {})
        found = list(self.separations)
        for separation, block in model.said_separations(said, scope):
            premise = Premise(block.formula.location, str(t.Independent(*separation)))
            found.append((separation, premise))
        for condition in link.chain.conditions:
            if has(condition.tokens, "⊥") and (
                own := model.written_separation(condition.tokens, scope)
            ):
                found.append((own, premise_at(link, str(t.Independent(*own)))))
        return found


def premise_at(link: Link, text: str) -> Premise:
    return Premise(link.block.locate(link.chain), " ".join(text.split()))
