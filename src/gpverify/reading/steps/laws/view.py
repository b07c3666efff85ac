"""A scope in which some of the page's laws hold, with the page's definitions put in."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from gpverify.claims.causes import Cause
from gpverify.claims.chance import key_of
from gpverify.reading.evidence.definitions import PageDefinition
from gpverify.reading.latex.grammar import chance
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.grammar.parser import PrecedenceParser
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, plain, split
from gpverify.reading.latex.symbols.table import SQUARED, Drawn
from gpverify.reading.page import english
from gpverify.reading.page.formulas import BAR
from gpverify.reading.steps.chance.ranges import Range, listed_ranges
from gpverify.reading.steps.laws.model import Place, Stated
from gpverify.reading.steps.readings import MAX_DEFINITIONS
from gpverify.syntax.names import SLOT, family_key, name_to_latex
from gpverify.syntax.terms import Indexed, Symbol

_SUCCESS = re.compile(r"(?i:^(?:b[ei]|geo|nb|neg)).*[(,]p\)$")
_NEW_DATA = re.compile(
    r"predict|\b(?:new|next|future|further|additional|another) (?:\w+ )?"
    r"(?:observation|draw|sample|trial|data|measurement|toss|flip)"
)
_TOTAL = re.compile(r"\b(?:total(?:l?ing)?|sum(?:ming to)?)(?: count| of| is)? $")


@dataclass(frozen=True)
class View:
    """The laws under which a relation is read, and the `given` that all its quantities share."""

    laws: tuple[Stated, ...]
    given: frozenset[str] = frozenset()
    is_derived: bool = False


class Viewed:
    """`keys` are those of the random letters. With `distant`, values from afar are put in too."""

    def __init__(self, place: Place, view: View, written: list[Tokens], distant: bool) -> None:
        self._place, self._view, self._distant = place, view, distant
        self.scope = place.scope.copy()
        self.doubt: Refusal | None = None
        self.used: list[PageDefinition] = []
        for head in (head for law in view.laws for head in law.heads if chance.index_of(head)):
            self.scope.observe(f"{name_to_latex(head.base)}_i")
        self._parser = PrecedenceParser(self.scope, {}, abstract=True)
        self.subjects = {
            law: [statements.variable(self._parser, head) for head in law.heads]
            for law in view.laws
        }
        self.parents = {law: self._parents(law) for law in view.laws}
        self.declared = self.scope.drawn.keys if self.scope.drawn else frozenset[str]()
        variables = [x for law in view.laws for x in (*self.subjects[law], *self.parents[law])]
        self.keys = self.declared.union(map(key_of, variables))
        formulas = [*written, *[law.law.tokens for law in view.laws]]
        names = set[str]().union(*[_names(tuple(tokens)) for tokens in formulas])
        self.scope.random |= dict.fromkeys(self.keys - self.scope.random.keys(), "random")
        self.scope.drawn = self.drawn = self._drawn(names)
        self._define(sorted(names))

    def with_singles(self, letters: frozenset[str]) -> None:
        self.scope.drawn = replace(self.drawn, singles=letters)

    def ranges(self, laws: Iterable[Stated]) -> list[Range]:
        """The members for which these laws are stated. Words may add a new observation."""
        model, block, found = self._place.model, self._place.link.block, list[Range]()
        for law in laws:
            listed, (first, *others) = law.heads, law.heads
            if law.is_family and not (others or isinstance(first, chance.Listed)):
                ends = model.size(law, model.last_of_sentence(law.block), since=law.block)
                listed = [chance.Listed(first.token, first=ends[0], last=ends[1])] if ends else []
            is_extended = _NEW_DATA.search(model.words(law.block, block))
            own = listed_ranges(listed, self.scope)
            found += [replace(x, last=None) if is_extended else x for x in own]
        return found

    def _parents(self, law: Stated) -> list[Symbol | Indexed]:
        """What is given, by the names of the variables: `X` for `X = x`, and for `x`."""
        found = []
        drawn = {key_of(x) for own in self.subjects.values() for x in own}
        for item in split(law.given, ",") if law.given and not self._view.is_derived else ():
            if len(listed := statements.listed(split(item, "=")[0])) != 1:
                raise Refusal("what is given is no list of variables", law.given[0].start)
            own = statements.variable(self._parser, listed[0])
            capital = replace(own, name=own.name[0].upper() + own.name[1:])
            found.append(capital if key_of(own) not in drawn and key_of(capital) in drawn else own)
        return found

    def _drawn(self, written: set[str]) -> Drawn:
        model, block, ranges = self._place.model, self._place.link.block, self.scope.usage.ranges
        sizes: dict[str, tuple[Tokens, Tokens]] = {}
        for law, (first, *others) in self.subjects.items():
            if isinstance(first, Indexed) and first.free and not others:
                usual = (span("1").tokens, span("n").tokens) if "n" in written - law.uses else None
                if size := model.size(law, block) or ranges.get(min(first.free)) or usual:
                    sizes[first.name] = size
                    ranges.setdefault(min(first.free), size)
        letters = {key.removesuffix(SLOT).removesuffix(SQUARED) for key in self.keys}
        constants = set[str]().union(*[law.uses for law in self._view.laws]) - letters
        constants |= self.scope.drawn.constants if self.scope.drawn else set()
        obscure = (
            model.obscure.union(model.called_random(block), *[law.names for law in model.laws])
            - letters
            - constants
        )
        return Drawn(
            self.keys,
            frozenset([*constants, *map(family_key, constants)]),
            sizes,
            self._view.given,
            frozenset(obscure),
            aliases={x: name for x, name in model.aliases(block).items() if name in self.keys},
            has_density_f=bool(english.DENSITY.search(self._place.link.words)),
            is_of_page=True,
        )

    def _define(self, pending: list[str]) -> None:
        """Put in the definition of each name that is written, and of those in the definitions."""
        link, scope, seen = self._place.link, self.scope, set[str]()
        while pending and len(self.used) < MAX_DEFINITIONS:
            name = pending.pop(0)
            if name in seen or name in scope.declared or scope.value_of(name):
                continue
            seen.add(name)
            choices = self._place.equations.choices(name, link.block, link.chain, self._distant)
            if definition := next(filter(self._serves, choices), None):
                with suppress(Refusal):
                    scope.define_as(definition.left, definition.right, stated=False)
                    self.used.append(definition)
                    pending += sorted(definition.uses)
            elif name == "q" and not choices and self._is_failure(name):
                self._by_custom(name, "1 - p")
            elif not choices:
                self._define_statistic(name)

    def _serves(self, definition: PageDefinition) -> bool:
        name, view = definition.name, self._view
        if {name, name.upper(), name + SQUARED} & self.keys and name not in self.drawn.constants:
            # The value that was observed is data. Any other equation is a change of variable.
            is_own = name in self.keys and (view.is_derived or name.endswith(SLOT))
            return not (definition.uses or is_own)
        if name in self.drawn.constants and definition.uses & self.keys and not view.is_derived:
            self.doubt = Refusal(f"{definition} ties a parameter to the data", 0, Cause.CIRCULAR)
            return False
        link, block = self._place.link, self._place.link.block
        is_number = definition.chain and not definition.chain.members[-1].names
        where = definition.block
        is_aside = is_number and not (where.formula.display or where.is_in_sentence_of(block))
        if is_aside and link.sign.op == "=" and name in self.drawn.constants & link.right.names:
            # A result in terms of a parameter is meant for all its values.
            self.doubt = Refusal(f"it may hold only for {definition}", 0, Cause.AMBIGUOUS)
            return False
        is_later = definition.block.order > block.order and not definition.block.explains(block)
        if is_later and name in self.drawn.constants and not view.is_derived:
            return False  # it may be solved for from this very step
        reached = set(definition.uses)
        for used in self.used * len(self.used):
            reached |= used.uses if used.name in reached else set()
        return name not in reached

    def _define_statistic(self, name: str) -> None:
        """`ȳ` is the mean of a sample, and after "totalling s" the s is its sum."""
        sizes, block = self.drawn.sizes, self._place.link.block
        letter = name.removesuffix(BAR) if name.endswith(BAR) else ""
        if not letter and len(sizes) == 1 and name not in self.keys | self.drawn.constants:
            mentions = [b for b in self._place.model.section(block) if _TOTAL.search(b.before)]
            letter = (
                min(sizes) if any(b.members[0].key == name for b in mentions if b.members) else ""
            )
        size = sizes.get(letter) or sizes.get(letter.upper())
        if size and plain(size[0]) == "1":
            n = plain(size[1])
            total = rf"\sum_{{i=1}}^{{{n}}} {name_to_latex(letter)}_i"
            value = rf"\frac{{1}}{{{n}}} {total}" if name.endswith(BAR) else total
            self._by_custom(name, value)

    def _is_failure(self, name: str) -> bool:
        """Whether p is the chance of a success in some law, and this name is in none."""
        has_success = any(_SUCCESS.search(law.law.key) for law in self._view.laws)
        return has_success and name not in self.keys | self.drawn.constants

    def _by_custom(self, name: str, value: str) -> None:
        left, right, block = span(name_to_latex(name)), span(value), self._place.link.block
        self.scope.define_as(left, right, stated=False)
        self.used.append(PageDefinition(name, left, right, frozenset(), block, None))


@lru_cache(maxsize=256)
def _names(tokens: tuple[Token, ...]) -> set[str]:
    """The symbols and families that may stand in a formula, read or not."""
    found = {token.name for token in descend(tokens)} - {""}
    for head, _ in heads(tokens):
        found |= {head.name, *[family_key(head.base)] * bool(head.below)}
    return found
