"""The laws that a page has named so far, as written, and how sure it is that they still hold."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gpverify.claims.claims import Premise
from gpverify.library.distribution_names import CONVENTIONS
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.evidence.random_variables import RandomVariables
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.grammar.laws.quantities import given_keys
from gpverify.reading.latex.grammar.laws.statements import BARS
from gpverify.reading.latex.lexing.cursor import Head, heads, only_head, pieces
from gpverify.reading.latex.lexing.tokens import Span, Tokens, descend, has, plain, split
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page import clauses
from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.syntax.names import with_script

_INTRODUCED = re.compile(r"\b(?:let|suppose|assume|if|consider|take|define|variables?)(?: that)? $")
_DESCRIBED = re.compile(
    r" (?:be|has|have|follows?|denotes?|represents?|is|are) (?!(?:\w+ )?independent)"
)
_NEW_PRIOR = re.compile(r"\b(?:prior|instead|now|different|another|alternativ\w+|other|new)\b")
_SENTENCE_END = re.compile(r"(?<!i\.e)(?<!e\.g)(?<!i\.d)[.?!] ")
_VALUED = re.compile(r"(?:P|Pr|ℙ)[(\[](\w)=([a-z])[|)\]]")
_CASE = re.compile(r"\b(?:under|null|alternative|hypothes[ie]s|otherwise|whereas|while)\b")
# Words after a law that leave it as it is.
_OF_THE_LAW = re.compile(
    r"^(?:[ ,(-]+(?:(?:be(?= the )|denotes?|represents?|counts?|models?) [^,.;]*"
    r"|be an?(?: [a-z]+){1,3}(?=,| ?$| of )|(?:implies|gives|means|yields|leads|has|have) .*"
    r"|if (?:and only if )?(?:its|(?:it|\$) has)(?: the)? (?:density|p[dm]f|probability).*"
    r"|(?!plus|minus|times|less)[a-z]+s(?:, and .*|(?=,| ?$))"  # what it counts
    r"|an?|the|our|be|is|are|as|and|two|all|mutually|identically|distribut\w+|prior"
    r"|posterior|likelihood|law|random|samples?|variables?|iid|i\.i\.d\.?|degrees? of freedom"
    r"|(?:conditionally )?independent\w*(?: of [^,.]*| given \$)?|(?:on|for|to|over) \$)(?![a-z]))*"
)
_LEADS_ON = re.compile(r", \w+(?<!ed):? ?")  # one word before a display is a verb, in any language
_ALTERING = r"(?:truncat|censor|clip|round(?:ed|ing|s)?\b|conditioned to|otherwise)"
_ALTERED_BEFORE = re.compile(
    rf"\b(?:{_ALTERING}\w* (?:[a-z]+ ){{0,2}}|with probability \S+ (?:let |we \w+ )?)$"
)
_ALTERED_AFTER = re.compile(
    rf"[^.$]*\b{_ALTERING}"
    rf"|[^.$]*\. (?:[a-z]+ ){{0,2}}(?:{_ALTERING}\w* it\b|it is (?:then )?{_ALTERING})"
)
_INDICES = frozenset("ijklt")
_RECALLED, _AHEAD = 80, 8  # formulas before and after a step that are looked at
_RANDOM = re.compile(r" (?:(?:is|are|be|an?|also|another|independent) )*random\b")
_FAR = 14  # displays, after which a law outside a proof may have been forgotten


@dataclass(frozen=True, eq=False)
class Stated:
    """`subject | given ~ law`. The `note` is what is written on the sign or beside the law."""

    subject: Tokens
    given: Tokens
    law: Span
    block: Block
    premise: Premise
    note: str = ""
    conditions: tuple[Span, ...] = ()
    is_worded: bool = False
    sequel: str | None = None  # the words after a law in words, which need not end at a formula

    @cached_property
    def heads(self) -> list[Head]:
        return statements.listed(self.subject)

    @cached_property
    def names(self) -> frozenset[str]:
        """Its variables. A family goes by its letter."""
        return frozenset(map(name_of, self.heads))

    @cached_property
    def uses(self) -> frozenset[str]:
        """The names in what is given and in the parameters."""
        parts = (statements.named(self.law.tokens) or ("", [self.law.tokens]))[1]
        found = [head for part in (self.given, *parts) for head, _ in heads(part)]
        capitals = [head.name[0].upper() + head.name[1:] for head, _ in heads(self.given)]
        return frozenset([*map(name_of, found), *capitals])

    @cached_property
    def sentence(self) -> str:
        return sentence_of(self.block)

    @property
    def is_discrete(self) -> bool:
        return bool(re.search("discrete|integer", self.sentence))

    @property
    def counts(self) -> bool:
        """Whether its values may be whole numbers only."""
        found = statements.named(self.law.tokens)
        return not found or self.is_discrete or CONVENTIONS[found[0]][0].is_discrete

    @property
    def is_family(self) -> bool:
        return len(self.heads) > 1 or self.names != {self.heads[0].name}


def name_of(head: Head) -> str:
    """`y` for `y_i` and `y_1` for `y_{1i}`, but `X_1` for `X_1`."""
    fixed = [
        plain(x) for x in pieces(head.below) if _INDICES.isdisjoint(t.name for t in descend(x))
    ]
    is_member = len(fixed) < len(pieces(head.below))
    return with_script(head.base, "_", "".join(fixed)) if is_member else head.name


@dataclass
class PageModel:
    """`laws` are supposed. Each of the `derived` holds by itself, given what it says is given."""

    blocks: Sequence[Block]
    laws: list[Stated] = field(default_factory=list)
    derived: list[Stated] = field(default_factory=list)
    replaced: list[Stated] = field(default_factory=list)
    obscure: set[str] = field(default_factory=set)  # variables whose law was not understood

    @cached_property
    def said(self) -> RandomVariables:
        return RandomVariables(self.blocks)

    def suppose(self, stated: Stated) -> None:
        """A law from another section is dropped as soon as this one names any."""
        if self.is_altered(stated):
            return self.forget(stated.names)
        section = stated.block.section
        old = [law for law in self.laws if law.names & stated.names]
        members = {head.base for head in stated.heads if head.name in stated.names and head.below}
        self.laws = [x for x in self.laws if not (x.names & members and x.heads[0].below)]
        if any(_are_cases(law, stated) for law in old):
            return self.forget(stated.names)
        self.replaced = [
            law
            for law in (*self.replaced, *old)
            if law.block.section == section and law.law.key != stated.law.key
            if not (law.is_worded and law.block.is_in_sentence_of(stated.block))
        ]
        self.laws = [x for x in self.laws if x not in old and x.block.section == section] + [stated]
        self.derived = [x for x in self.derived if x.block.section == section and not old]
        self.obscure -= stated.names

    def derive(self, stated: Stated) -> None:
        same = stated.names, given_keys(stated.given)
        self.derived = [x for x in self.derived if (x.names, given_keys(x.given)) != same]
        self.derived += [] if self.is_altered(stated) else [stated]

    def is_altered(self, stated: Stated) -> bool:
        """Whether its sentence goes on in words that may make another law of it."""
        block = stated.block
        after = block.after if stated.sequel is None else stated.sequel
        sentence = _SENTENCE_END.split(after)[0]
        if _ALTERED_BEFORE.search(block.sentence) or _ALTERED_AFTER.match(after):
            return True
        if block.formula.display:  # what follows is mostly a new sentence
            return bool(clauses.ALTERED.match(after))
        if _LEADS_ON.fullmatch(after):
            return False
        rests = sentence, _OF_THE_LAW.sub("", sentence)
        return not any(clauses.ends(block.sentence, rest) for rest in rests)

    def forget(self, names: frozenset[str]) -> None:
        self.laws = [law for law in self.laws if law.names.isdisjoint(names)]
        self.derived = [law for law in self.derived if law.names.isdisjoint(names)]
        self.obscure |= names

    def law_of(self, name: str) -> Stated | None:
        return next((law for law in self.laws if name in law.names), None)

    def parents(self, stated: Stated) -> list[Stated]:
        return [law for law in self.laws if law is not stated and law.names & stated.uses]

    def _place(self, block: Block) -> int:
        return bisect_left(self.blocks, block.order, key=lambda one: one.order)

    def between(self, first: Block, last: Block) -> Sequence[Block]:
        """The blocks from one to another, or only the last few, so that a long page stays fast."""
        end = self._place(last) + 1
        return self.blocks[max(self._place(first), end - _RECALLED) : end]

    def words(self, first: Block, last: Block) -> str:
        """The prose from the sentence of one formula to that of another."""
        shown = [b.before for b in self.between(first, last) if b.formula.display or b is last]
        return " ".join([first.sentence, *shown, _SENTENCE_END.split(last.after)[0]])

    def section(self, at: Block) -> list[Block]:
        return [b for b in self.between(self.blocks[0], at) if b.section == at.section]

    def _following(self, at: Block) -> Sequence[Block]:
        return self.blocks[self._place(at) + 1 : self._place(at) + 1 + _AHEAD]

    def called_random(self, at: Block) -> set[str]:
        """The letters that the words call random, with or without a law."""
        blocks = [b for b in self.section(at) if not b.formula.display and _RANDOM.match(b.after)]
        listed = [c.members[0] for block in blocks for c in block.chains if not c.signs]
        return {name_of(head) for member in listed for head in statements.listed(member.tokens)}

    def aliases(self, at: Block) -> dict[str, str]:
        """The letters for values, such as the k of a `P(N = k)` in this section."""
        near = [*self.section(at), *self._following(at)]
        members = [m for block in near if block.section == at.section for m in block.members]
        return {x: name for member in members for name, x in _VALUED.findall(member.key)}

    def last_of_sentence(self, block: Block) -> Block:
        """The formula that ends "X_i ~ N(0, 1) for i = 1, …, n"."""
        following = (
            self._following(block)[:1] if re.match(r",? (?:for |where )?\$", block.after) else ()
        )
        return following[0] if following else block

    def size(
        self, stated: Stated, at: Block, since: Block | None = None
    ) -> tuple[Tokens, Tokens] | None:
        """The first and last index of a family, from `y_1, …, y_n` or `i = 1, …, n`."""
        (letter,) = stated.names
        index = plain(stated.heads[0].below)
        written = [stated.subject, *[c.tokens for c in stated.conditions]]
        for block in reversed(self.between(since, at) if since else self.section(at)):
            own = [*block.members, *[c for chain in block.chains for c in chain.conditions]]
            written += [m.tokens for m in own]
            written += [t.items for m in own for t in m.tokens if has(t.items, "…")]
            written += [
                c.members[0].tokens + c.members[1].tokens
                for c in block.chains
                if c.signs and c.members[0].key == index
            ]
        for tokens in written:
            items = [item for item in split(split(tokens, BARS)[0], ",…=") if item]
            if not has(tokens, "…") or len(items) < 2:
                continue
            first, last = only_head(items[0]), only_head(items[-1])
            if first and last and first.base.lower() == last.base.lower() == letter.lower():
                if first.below and last.below:
                    return first.below, last.below
            elif items[0][0].name == index and len(items[0]) + len(items) > 3:
                return items[0][1:] or items[1], items[-1]
        return None

    def doubt(self, stated: Stated, at: Block) -> bool:
        """Whether a variable may have come to mean something else since its law was stated."""
        if stated.block.section != at.section:
            return True
        is_far = at.display - stated.block.display > _FAR and at.part != "proof"
        if is_far or self._place(at) - self._place(stated.block) >= _RECALLED:
            return True
        for block in [b for b in self._following(at) if b.explains(at) or b.is_in_sentence_of(at)]:
            laws = [chain for chain in block.chains if any(s.op == "~" for s in chain.signs)]
            if any(_gives_law(chain.members[0], stated) for chain in laws):
                return True
        for block in self.between(stated.block, at):
            updates = [
                c.members for c in block.chains if c.signs and c.members[0].key in stated.names
            ]
            if any(own.key in letters(value) for own, value, *_ in updates):  # as in X = 2X
                return True
            if (
                block is stated.block
                or block.formula.display
                or stated.block.is_in_sentence_of(block)
            ):
                continue
            is_named = any(not c.signs and _gives_law(c.members[0], stated) for c in block.chains)
            if is_named and _INTRODUCED.search(block.before) and _DESCRIBED.match(block.after):
                return True
        return False

    def may_be_replaced(self, stated: Stated, at: Block) -> bool:
        """Whether a formula for a variable's own density may be a new prior, and no restatement."""
        is_near = at.display - stated.block.display < 2
        return not is_near and bool(_NEW_PRIOR.search(at.before)) and at.part != "proof"


@dataclass(frozen=True)
class Place:
    """Where a relation stands, with all that the page has said there."""

    link: Link
    scope: Scope
    model: PageModel
    equations: Equations
    domains: Domains


def _are_cases(one: Stated, other: Stated) -> bool:
    """Whether two laws of one variable stand side by side, as those of two hypotheses do."""
    first, second = one.block, other.block
    is_beside = first is second or first.is_in_sentence_of(second)
    is_beside = is_beside or (
        first.display == second.display and bool(_CASE.search(other.sentence))
    )
    named = [statements.named(x.law.tokens) for x in (one, other)]
    kinds = {CONVENTIONS[found[0]][0].law for found in named if found}
    if one.is_worded and len(kinds) == 1 and not _CASE.search(other.sentence):
        return False  # the formula says it again
    return is_beside and (one.law.key, plain(one.given)) != (other.law.key, plain(other.given))


def sentence_of(block: Block) -> str:
    return f"{block.sentence} {_SENTENCE_END.split(block.after)[0]}"


def _gives_law(member: Span, stated: Stated) -> bool:
    listed = statements.listed(split(member.tokens, BARS)[0])
    return not stated.names.isdisjoint(map(name_of, listed))
