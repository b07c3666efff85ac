"""The two sides of a claim about a variable that it binds, from which another statement is made.

The new statement has readings of two kinds. A `passing` one is enough for the claim. A `telling`
one is only necessary: its failure refutes the claim, and its success leaves that open.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from unicodedata import normalize

from gpverify.claims.chance import involves_chance
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Relation, Statement
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.evidence.restrictions import compatible
from gpverify.reading.latex.grammar.binders.limits import COUNTING
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.tokens import Span, Tokens, has
from gpverify.reading.page.formulas import Formulas, letters
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.checks import Checks
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.readings import TOO_MANY_READINGS, Readings, WrittenRelation
from gpverify.syntax.names import family_key
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Condition, IsInteger, Opaque, Term, UnknownCall

_NOISE = re.compile(r"\+[εϵe𝛆𝛜](?:_\w)?$")
_WORD = re.compile("[a-z]{3}")
_MOST_READINGS = 3


@dataclass(frozen=True)
class Sides:
    """One reading of two members, with the page's definitions put in."""

    left: Term
    right: Term
    reading: Reading
    doubt: Unread | None  # why the author may have meant another
    hidden: frozenset[str]  # names that depend on the variables, by a definition that is not read

    @property
    def hypotheses(self) -> tuple[Condition, ...]:
        return self.reading.statement.hypotheses

    @property
    def are_formulas(self) -> bool:
        """Whether nothing in them is unknown or random."""
        parts = [*self.left.walk(), *self.right.walk()]
        is_unknown = self.hidden or any(isinstance(x, Opaque | UnknownCall) for x in parts)
        return not (is_unknown or any(map(involves_chance, (self.left, self.right))))

    def under(self, conditions: Sequence[Condition]) -> "Sides":
        """With further hypotheses, which take the place of those that they rule out."""
        kept = list(conditions)
        for condition in self.hypotheses:
            kept += [condition] if condition not in kept and compatible(condition, kept) else []
        statement = replace(self.reading.statement, hypotheses=tuple(kept))
        return replace(self, reading=replace(self.reading, statement=statement))

    def apart_from(self, name: str) -> "Sides":
        """Without what the page says of a variable, whose range is given here."""
        kept = tuple(c for c in self.hypotheses if name not in c.free or isinstance(c, IsInteger))
        statement = replace(self.reading.statement, hypotheses=kept)
        guessed = tuple(other for other in self.reading.guessed if other != name)
        return replace(self, reading=replace(self.reading, statement=statement, guessed=guessed))

    def passing(self, statement: Statement, note: str) -> Reading:
        """It is claimed on all of its hypotheses, so that an undefined part is a failure."""
        return replace(self._stating(statement, note), guessed=(), helps_only=True)

    def telling(self, statement: Statement, note: str, proviso: Unread) -> Reading:
        free = {*self.reading.guessed} & _letters_of(statement)
        reading = self._stating(statement, note)
        return replace(reading, guessed=tuple(sorted(free)), proviso=proviso)

    def _stating(self, statement: Statement, note: str) -> Reading:
        note = f"{note}; {self.reading.note}".rstrip("; ")
        return replace(self.reading, statement=statement, note=note, universal=())


def _letters_of(statement: Statement) -> frozenset[str]:
    return frozenset().union(*[x.free | x.family_names for x in statement.formulas()])


@dataclass(frozen=True)
class Restater:
    """Reads other members in the place of a link's own."""

    link: Link
    blocks: Sequence[Block]
    formulas: Formulas
    checks_with: Callable[[Formulas, Equations], Checks]
    equations: Callable[[bool], Equations]  # given whether they may call unknown functions

    def sides(
        self, left: Span, right: Span, variables: Sequence[str], any_call: bool = False
    ) -> list[Sides]:
        """The likeliest readings. No value that the page has given a variable is put in."""
        bound = {name: Bound(counts=name in COUNTING) for name in variables}
        scope = (self.formulas.with_any_call if any_call else self.formulas).scope.copy()
        for name in (data := self._observed(variables)):
            scope.declare(name)
        formulas = Formulas(scope, partial(_read, bound))
        reader = self.checks_with(formulas, self.equations(any_call)).reader
        relation = WrittenRelation(self.link.block, self.link.chain, left, "=", right)
        read, far = reader.inferred(relation), reader.inferred(relation, distant=True)
        is_far = any(d not in read.used and not d.uses.isdisjoint(bound) for d in far.used)
        doubt = read.unread
        if far.readings and (is_far or not read.readings or _calls(far) < _calls(read)):
            read, doubt = far, far.unread or _distant(far)
        if not read.readings:
            return []
        present = names(*read.sides)
        others = present - set(bound) - data
        hidden = frozenset(x for x in others if self._depends(x, variables, {x}))
        found = [
            Sides(r.statement.lhs, r.statement.rhs, r, doubt, hidden)
            for r in read.readings
            if isinstance(r.statement, Relation) and not r.proviso
            if names(*r.statement.formulas()) == present
        ]
        distinct = {(x.left, x.right): x for x in reversed(found)}
        found = [x for x in found if distinct[x.left, x.right] is x]
        if len(found) > _MOST_READINGS:
            return [replace(x, doubt=doubt or TOO_MANY_READINGS) for x in found[:_MOST_READINGS]]
        return found

    def _observed(self, variables: Sequence[str]) -> set[str]:
        """The y of a model `y = … + ε` in the variables. It is data, and stays as they vary."""
        chains = [x.members for block in self.blocks for x in block.chains if len(x.signs) == 1]
        models = [x for x in chains if _NOISE.search(x[1].key) and x[1].names & {*variables}]
        found = [head for x in models if (head := only_head(x[0].tokens))]
        return {name for head in found for name in (head.name, family_key(head.base))}

    def _components(self, variables: Sequence[str]) -> set[str]:
        """The letters of `θ = (μ, σ)`."""
        chains = [x.members for block in self.blocks for x in block.chains if x.signs]
        values = [x[1] for x in chains if x[0].key in variables and x[1].tokens]
        lists = [x for x in values if x.tokens[0].items and has(x.tokens[0].items, ",")]
        return {*map(letter, letters(*lists))}

    def _depends(self, name: str, variables: Sequence[str], seen: set[str]) -> bool:
        """Whether its script, or an equation that may be unread, ties a name to a variable."""
        script = "".join(re.split("[_^]", name)[1:])
        if any(x in script and not _WORD.search(script) for x in variables):
            return True
        near = self.equations(False).constraints.near(name, self.link.block)
        if letter(name) in self._components(variables):
            return True
        own = [c for c in near if c.subject == name and c.chain is not self.link.chain]
        others = {x for c in own for x in c.names | letters(*c.chain.members)} - seen
        seen |= others
        return not others.isdisjoint(variables) or any(
            self._depends(other, variables, seen) for other in sorted(others)
        )


def _distant(read: Readings) -> Unread:
    return Excuse.DISTANT.given(names=", ".join(map(str, read.used)))


def _calls(read: Readings) -> int:
    return sum(isinstance(x, Opaque | UnknownCall) for side in read.sides for x in side.walk())


def _read(bound: Mapping[str, Bound], p: Parser, tokens: Tokens) -> Term:
    with p.binding(bound):
        return p.whole(tokens)


def letter(name: str) -> str:
    """The first letter of a name, without its font or accent."""
    return normalize("NFKD", name)[0]


def firm(excuses: Iterable[Unread | None]) -> Unread | None:
    """The strongest excuse. An edit of a restated claim shows no slip, so none makes it lapse."""
    found = sorted(filter(None, excuses), key=lambda excuse: excuse.suspect)
    plain = (replace(x, lapses_for=(), suspect_for=(), unless_repaired=False) for x in found)
    return next((replace(x, only_if_undefined=False) for x in plain), None)
