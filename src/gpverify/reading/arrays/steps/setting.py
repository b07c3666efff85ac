"""What is known of the arrays at one relation of a page."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from gpverify.reading.arrays.directed import Directed
from gpverify.reading.arrays.gathering import Premises
from gpverify.reading.arrays.kinds import Basis, Vote, votes
from gpverify.reading.arrays.notation import grammar
from gpverify.reading.arrays.notation.forms import INDICES, key, keys, letter_of, substituted
from gpverify.reading.arrays.premises import Definition, Fact
from gpverify.reading.arrays.survey import Section, Survey, kind_of
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.readings import Parsed
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.readings import RelationReader, WrittenRelation
from gpverify.syntax.arrays.nodes import Shape, distinct_parts, op
from gpverify.syntax.names import SLOT
from gpverify.syntax.terms import Moment, Node, Symbol, Term

_BLOCK = re.compile(r"(.)_(\w)(\w)")
_SHIFTED = re.compile(r"(.+)_\{([a-z])([+-]\d)\}")


@dataclass(frozen=True)
class Setting:
    """`scalars` knows the domains of the numbers."""

    link: Link
    relation: WrittenRelation
    survey: Survey
    premises: Premises
    directed: Directed
    scalars: RelationReader

    @cached_property
    def section(self) -> Section:
        return self.survey.section_at(self.link.block)

    def parse(self, member: Span, section: Section | None = None) -> Parsed:
        section, scope = section or self.section, self.scalars.formulas.scope
        if self.directed.names:
            return grammar.read(member, scope, self.directed.habits(section.habits))
        return self.survey.parse(member, section, scope)

    def likeliest(self, member: Span, section: Section | None = None) -> Term | None:
        variants = self.parse(member, section).variants if member.tokens else ()
        return variants[0].term if variants else None

    def definitions(self, name: str) -> list[Definition]:
        """The definitions of a name but for the chain's own: the local ones, the latest first."""
        if name in self.directed.definitions:
            return [self.directed.definitions[name]]
        link = self.link
        near = [
            d for d in self.premises.definitions.near(name, link.block) if d.chain is not link.chain
        ]
        near = [d for d in near if not d.is_case or d.is_local_to(link)]
        near = [d for d in near if not (d.is_derived and self._is_ahead(d))]
        near = [d for d in near if not self._is_later_row(d)]
        return sorted(near, key=lambda d: (not d.is_local_to(link), self._is_ahead(d)))

    def _is_later_row(self, definition: Definition) -> bool:
        """Whether it stands below in this display, where it may be what the rows lead to."""
        block, chain = self.link.block, definition.chain
        if not (chain and definition.block is block and self._is_ahead(definition)):
            return False
        rows = block.chains[block.position(self.link.chain) + 1 : block.position(chain) + 1]
        between = block.formula.tex[self.link.chain.members[-1].end : chain.members[0].start]
        return "\\\\" in between and all(row.link not in ("where", "with") for row in rows)

    def _is_ahead(self, definition: Definition) -> bool:
        block, chain = self.link.block, definition.chain
        if definition.block is block and chain:
            return block.position(chain) > block.position(self.link.chain)
        return bool(definition.block and definition.block.order > block.order)

    @cached_property
    def values(self) -> Callable[[str, bool], list[tuple[Definition, Term]]]:
        """The definitions of a name that can be read, local or also distant, with their values."""
        return cache(self._read_values)

    def _read_values(self, name: str, distant: bool) -> list[tuple[Definition, Term]]:
        found = []
        for definition in self.definitions(name):
            if not (distant or definition.is_local_to(self.link)):
                break
            section = self.survey.section_at(definition.block) if definition.block else None
            value = self.likeliest(definition.value, section) if definition.value else None
            if value is not None:
                found.append((definition, value))
            elif not (distant or name.endswith("()")):
                break
        if self.definitions(name) or name in self.declared:
            return found
        return [*self._mirrored(name), *self._shifted(name, distant)]

    def _mirrored(self, name: str) -> Iterator[tuple[Definition, Term]]:
        """The block `Σ_yx` of a covariance matrix is the transpose of `Σ_xy`."""
        if (block := _BLOCK.fullmatch(name)) and letter_of(name) == "Σ" and block[2] > block[3]:
            other = f"{block[1]}_{block[3]}{block[2]}"
            if other in self.section.names and not self.definitions(other):
                custom = Definition(Symbol(name), None, self.link.block, None, "")
                yield custom, op("transpose", Symbol(other))

    def _shifted(self, name: str, distant: bool) -> Iterator[tuple[Definition, Term]]:
        """`P_t = A_t⁻¹` at `t - 1`. A letter with no index may hide one, so then it only helps."""
        if not (shifted := _SHIFTED.fullmatch(name)):
            return
        stem, index, step = shifted.groups()
        for definition, value in self.values(f"{stem}_{index}", distant)[:1]:
            moved = {
                k: Symbol(f"{k[:-1]}{{{index}{step}}}")
                for k in keys(value)
                if k.endswith(f"_{index}")
            }
            rest = keys(value) - moved.keys()
            is_plain = not any(index in k or SLOT in k for k in rest) and isinstance(
                definition.left, Symbol
            )
            if moved and is_plain and (distant or not rest):
                yield replace(definition, left=Symbol(name)), substituted(value, moved)

    def facts(self, names: Iterable[str]) -> list[Fact]:
        near = (fact for name in sorted(names) for fact in self._facts(name))
        return [*self.directed.facts, *dict.fromkeys(near)]

    @cached_property
    def _facts(self) -> Callable[[str], list[Fact]]:
        @cache
        def reaching(name: str) -> list[Fact]:
            return self.premises.about(name, self.link)

        def is_in_force(fact: Fact) -> bool:
            """A moment has the nearest value. Two side by side, as of two laws, give it none."""
            moment = fact.condition.children[0]
            is_value = getattr(fact.condition, "op", "") == "=" and fact.basis == "given"
            if not (is_value and isinstance(moment, Moment) and keys(moment)):
                return True
            stated = (x for x in reaching(min(keys(moment))) if x.basis == "given")
            rivals = [x for x in stated if x.condition.children[0] == moment] or [fact]
            return {x.condition for x in rivals if x.block is rivals[0].block} == {fact.condition}

        return cache(lambda name: [*filter(is_in_force, reaching(name))])

    @cached_property
    def declared(self) -> frozenset[str]:
        """The names that directives declare or define, dimensions included."""
        directed, scope = self.directed, self.scalars.formulas.scope
        sizes = {name for size in directed.shapes.values() for x in size for name in x.free}
        return frozenset([*directed.shapes, *directed.definitions, *scope.declared, *sizes])

    def declares(self, *sides: Term) -> bool:
        """Whether directives cover every letter. The entries of a declared array are covered."""
        known = self.declared | INDICES
        return bool(self.declared) and all(
            name in known or name.rstrip(SLOT) in known or name.partition("(")[0] + "()" in known
            for side in sides
            for name in keys(side)
        )

    def qualities(self, name: str) -> list[str]:
        return self.premises.qualities.near(name, self.link.block)

    def shapes(self, with_inherited: bool) -> dict[str, Shape]:
        inherited = self.section.inherited if with_inherited else {}
        return inherited | self.section.shapes | self.directed.shapes

    def votes(self, *nodes: Node) -> dict[str, Vote]:
        """The kind of each letter. The formulas may come from further away than the section."""
        scope, found = self.scalars.formulas.scope, dict[str, Vote]()
        names = {name for part in distinct_parts(*nodes) if (name := key(part))}
        for name in sorted(names):
            found[name] = self.section.vote(name)
            if name in self.directed.shapes:
                found[name] = Vote(Basis.SHAPE, kind_of(self.directed.shapes[name]))
            elif name in scope.declared:
                found[name] = Vote(Basis.SHAPE, "scalar")
        for node in nodes:
            for name, vote in votes(
                node,
                lambda k: (
                    k in found and found[k].kind != "scalar" and found[k].basis > Basis.DEFAULT
                ),
            ):
                is_doubtful = self.section.has_bold and vote.basis == Basis.POSITION
                if name in found and vote.basis > found[name].basis and not is_doubtful:
                    found[name] = vote
        return found
