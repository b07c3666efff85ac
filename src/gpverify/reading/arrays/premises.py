"""The definitions, conditions and laws that a page gives its arrays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gpverify.claims.chance import moment
from gpverify.claims.claims import Premise
from gpverify.library.arrays import ARRAY_LAWS, NORMAL
from gpverify.reading.arrays.descriptions import Read
from gpverify.reading.arrays.notation.forms import (
    BINDERS,
    Form,
    form,
    function_of,
    is_bold,
    is_call,
    is_capital,
    key,
    keys,
    letter_of,
    undecorated,
)
from gpverify.reading.arrays.notation.spelling import DEFINITE
from gpverify.reading.arrays.survey import Section, Survey
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.cursor import Cursor, arguments, heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, has, plain, split
from gpverify.reading.page import english
from gpverify.reading.page.nearby import Nearby
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link, Links
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import definite
from gpverify.syntax.names import SLOT
from gpverify.syntax.terms import ONE, Condition, Opaque, Symbol, Term

EQUALS = ("=", ":=", "≡")
DENSITIES = frozenset(["p", "P", "q", "π", "Pr"])
_MEMBERS_READ, _FEW_LETTERS = 40, 5
_INDEPENDENT = re.compile(r"(?<!not )\b(?:i\.? ?i\.? ?d|independent)")
_NOISES = frozenset("εϵeEuηξN")


@dataclass(frozen=True, eq=False)
class Fact:
    """A condition. A "row" is an earlier claim, which may help a step pass but refutes none."""

    condition: Condition
    block: Block | None
    text: str
    basis: Literal["given", "law", "row"] = "given"
    chain: Chain | None = None
    is_case: bool = False
    is_special: bool = False  # a property such as symmetry, which a later general case gives up

    @property
    def premise(self) -> Premise | None:
        place = self.block.formula.location if self.block else None
        return Premise(place, " ".join(self.text.split())) if place else None

    def reaches(self, link: Link) -> bool:
        block = self.block
        if block and block.is_left_behind_by(link.block):
            is_assumed = self.chain and english.ASSUMING.search(block.sentence)
            if self.is_special or self.basis == "row" or (is_assumed and self.basis == "given"):
                return False
        if block is None or (
            link.block.is_beside(block) and block is not link.block and self.basis != "row"
        ):
            return True
        if block is link.block and self.chain:
            is_earlier = block.position(self.chain) < block.position(link.chain)
            return self.chain is not link.chain and (is_earlier or self.basis != "row")
        return not self.is_case and (
            block.order < link.block.order
            or (self.chain is None and block.section == link.block.section)
        )


@dataclass(frozen=True, eq=False)
class Definition:
    """`left` is a name, a call, `σ²` or `S⁻¹`. `value` is None if it cannot be read."""

    left: Term
    value: Span | None
    block: Block | None
    chain: Chain | None
    text: str
    is_case: bool = False
    noise: str = ""  # the ε of a model such as `y = Xβ + ε`, whose y is otherwise taken as data
    is_derived: bool = False  # it is presented as following from what stands before it

    @property
    def premise(self) -> Premise | None:
        place = self.block and self.chain and self.block.locate(self.chain)
        return Premise(place, " ".join(self.text.split())) if place else None

    def is_local_to(self, link: Link) -> bool:
        block = self.block
        if block is None or block is link.block:
            return True
        if block.is_result and link.block.part == "proof":
            return False
        is_earlier = block.section == link.block.section and block.order < link.block.order
        return link.block.is_beside(block) or (is_earlier and not self.is_case)


@dataclass(frozen=True)
class Law:
    variable: Term
    name: str
    parameters: tuple[Term, ...]
    block: Block
    chain: Chain

    @property
    def density(self) -> Term:
        return form(Form.LAW, Symbol(self.name), self.variable, *self.parameters)


def defined_name(left: Term) -> str | None:
    """What a left side can define: a name, or the function of a call."""
    match left:
        case t.Apply("pow", (base, exponent)) if exponent in (-ONE, t.as_term(2)) and not is_call(
            base
        ):
            return key(base)
        case Opaque() if is_call(left):
            return f"{function_of(left)}()"
        case t.Indexed(_, indices) if not all(isinstance(i, Symbol) for i in indices):
            return None
    return key(left)


def is_slope(term: t.Node | None) -> bool:
    return isinstance(term, Opaque) and term.name in BINDERS[:2]


def definiteness(member: Span, read: Read) -> list[Condition]:
    """The conditions in `A, B ≻ 0`. `A ⪰ B` is one on their difference."""
    signs = [token.sign for token in member.tokens if token.sign in DEFINITE]
    if len(signs) != 1:
        return []
    left, right = split(member.tokens, DEFINITE)
    matrices, other = [read(member.part(x)) for x in split(left, ",")], read(member.part(right))
    if other is None or any(x is None for x in matrices):
        return []
    is_zero = plain(right) in ("0", "𝟎")
    return [
        definite(x if is_zero else x - other, DEFINITE[signs[0]]) for x in matrices if x is not None
    ]


def stated_law(member: Span, read: Read) -> tuple[str, tuple[Term, ...]] | None:
    """The name and the parameters in `N(m, S)`."""
    cursor = Cursor(member.tokens)
    try:
        head, group = cursor.head(), cursor.take()
    except Refusal:
        return None
    if not ((law := ARRAY_LAWS.get(head.letters)) and cursor.done):
        return None
    parameters = [read(member.part(part)) for part in arguments(group)[0] if part]
    found = tuple(x for x in parameters if x is not None)
    return (head.letters, found) if len(parameters) == len(found) == len(law.shapes) - 1 else None


def law_of(link: Link, read: Read) -> tuple[Term | None, list[Term], str, tuple[Term, ...]] | None:
    """The variable, what it is given, and the name and parameters in `x | y ~ N(m, S)`."""
    if not (law := stated_law(link.right, read)):
        return None
    variable, *known = split(link.left.tokens, "|∣")
    given = [read(link.left.part(x)) for part in known for x in split(part, ",") if x]
    return read(link.left.part(variable)), [x for x in given if x is not None], *law


class Premises:
    """All that the sections with arrays say, by the name that it is about."""

    def __init__(self, blocks: Sequence[Block], links: Links, survey: Survey) -> None:
        self._survey = survey
        self.definitions: Nearby[Definition] = Nearby()
        self.facts: Nearby[Fact] = Nearby()
        self.laws: Nearby[Law] = Nearby()  # by their variable, and by the names in their parameters
        self.qualities: Nearby[str] = Nearby()
        self.slopes: Nearby[Link] = Nearby()  # by the section's number
        self.unread: Nearby[Block] = Nearby()  # relations that cannot be read, by their letters
        self._introduced: Nearby[Block] = Nearby()  # "let A be a matrix"
        self._roles: dict[int, Literal["definition", "given"]] = {}
        said: dict[int, list[tuple[Section, int]]] = {}
        for section in survey.sections.values():
            for k, description in enumerate(section.descriptions):
                said.setdefault(description.block.order, []).append((section, k))
        for block in (block for block in blocks if block.section in survey.sections):
            section = survey.sections[block.section]

            def read(member: Span, section: Section = section) -> Term | None:
                return survey.likeliest(member, section)

            for _, k in said.get(block.order, ()):
                one = section.descriptions[k]
                if one.condition is not None:
                    fact = Fact(one.condition, block, f"{one.name}: {one.words}")
                    is_special = isinstance(one.condition, t.Compare) and one.condition.op == "="
                    self.add(replace(fact, is_case=one.is_case, is_special=is_special))
                if one.kind and english.introduces(block.sentence, block.after):
                    self._introduced.add(key(one.name) or "", block, block)
                if one.quality:
                    self.qualities.add(key(one.name) or "", block, one.quality)
            for chain in block.chains:
                for member in _perpendicular(chain):
                    for head, _ in heads(member.tokens):
                        self.qualities.add(head.name, block, "special")
                for member in (*chain.members[:1], *chain.conditions):
                    for condition in definiteness(member, read):
                        self.add(
                            Fact(
                                condition,
                                block,
                                member.text,
                                is_case=english.opens_case(block.sentence),
                            )
                        )
                if chain.signs:
                    self._read(links.of(chain), read)

    def add(self, fact: Fact) -> None:
        assert fact.block
        for name in sorted(keys(fact.condition)):
            self.facts.add(name, fact.block, fact)

    def about(self, name: str, link: Link) -> list[Fact]:
        """The facts on a name that reach a link. "Let A be a matrix" ends earlier sections'."""
        anew = [b for b in self._introduced.near(name, link.block) if b.order <= link.block.order]
        start = max((block.section for block in anew), default=0)
        near = self.facts.near(name, link.block)
        return [f for f in near if f.reaches(link) and not (f.block and f.block.section < start)]

    def role(self, link: Link) -> str | None:
        return self._roles.get(id(link.chain)) if link.is_head else None

    def _read(self, links: Sequence[Link], read: Read) -> None:
        link, chain, block = links[0], links[0].chain, links[0].block
        if link.sign.op == "~":
            if (found := law_of(link, read)) and found[0] is not None and key(found[0]):
                self._add_law(Law(found[0], found[2], found[3], block, chain), found[1])
            return
        count = next((k for k, sign in enumerate(chain.signs) if sign.op not in EQUALS), len(links))
        if not (count and link.is_head):
            return
        listed = split(link.left.tokens, ",")[-1] if not block.formula.display else link.left.tokens
        left = read(link.left.part(listed))
        members = chain.members[1 : count + 1][-_MEMBERS_READ:]
        values = [(member, term) for member in members if (term := read(member)) is not None]
        for law in (
            x
            for _, term in values[:1]
            for x in _factors(term)
            if isinstance(x, Opaque) and x.name == Form.LAW
        ):
            if key(law.args[1]) and isinstance(left, Opaque) and is_call(left) and len(links) <= 2:
                given = [x for x in left.args if x != law.args[1]]
                self._add_law(
                    Law(law.args[1], key(law.args[0]) or "", law.args[2:], block, chain), given
                )
        if is_slope(left) and values:
            self.slopes.add(str(block.section), block, links[count - 1])
        name = None if left is None else defined_name(left)
        if name and isinstance(left, t.Apply):  # `H² = …` and `S⁻¹ = …` are claims about H and S
            is_square = is_capital(name) and left.args[1] != -ONE
            known = [
                d
                for d in self.definitions.near(name, block)
                if d.block and d.block.section == block.section
            ]
            name = None if is_square or any(d.left != left for d in known) else name
        if name and left is not None:
            usable = [(m, x) for m, x in values if keys(left).isdisjoint(keys(x))]
            if not values and "matrix" in members[-1].key:  # it only shows its entries
                self._roles[id(chain)] = "definition"
                return
            if usable or not values:
                value = usable[-1][0] if usable else None
                is_bare = (
                    bool(usable) and not keys(usable[-1][1]) and "matrix" not in usable[-1][0].key
                )
                is_case = (
                    is_bare or chain.link == ":" or bool(english.SPECIAL.search(block.sentence))
                )
                noise = _noise(left, usable[-1][1]) if usable else ""
                shown = plain(listed) if has(link.left.tokens, ",") else link.left.text
                text = f"{shown} = {(value or members[-1]).text}"
                self.definitions.add(
                    name,
                    block,
                    Definition(
                        left,
                        value,
                        block,
                        chain,
                        text,
                        is_case,
                        noise,
                        link.is_consequence and not link.is_announced,
                    ),
                )
                self._roles[id(chain)] = "definition"
                return
        if left is None or not values:
            written = {head.name for member in chain.members for head, _ in heads(member.tokens)}
            if len(written) <= _FEW_LETTERS and not is_slope(left) and "(" not in link.left.key[:2]:
                for name in sorted(written):
                    self.unread.add(name, block, block)
        elif not (block.is_result or is_slope(left) or "const" in values[-1][0].key):
            self._add_equation(link, left, *values[-1])

    def _add_equation(self, link: Link, left: Term, member: Span, right: Term) -> None:
        block, is_alone = link.block, len(link.chain.signs) == 1
        is_said = link.is_imposed or (
            link.is_announced and not block.formula.display and not link.is_consequence
        )
        if (
            isinstance(left, t.Moment)
            and all(map(key, left.args))
            and is_alone
            and not link.is_consequence
        ):
            is_plain = not any(isinstance(x, t.Moment) for x in right.walk())
            has_value = any(self.definitions.near(k, block) for k in keys(left))
            stated = (
                f.condition
                for k in keys(left)
                for f in self.facts.near(k, block)
                if f.basis != "row"
            )
            is_said |= is_plain and not has_value and not any(left in c.children for c in stated)
        is_identity = keys(left) == keys(right) and len(keys(left)) > 1 and len(member.tokens) > 4
        if is_said and is_alone:
            self._roles[id(link.chain)] = "given"
        elif is_identity:
            return
        is_case = bool(english.SPECIAL.search(block.sentence))
        basis: Literal["given", "row"] = "given" if is_said and is_alone else "row"
        self.add(
            Fact(
                left.eq(right),
                block,
                f"{link.left.text} = {member.text}",
                basis,
                link.chain,
                is_case,
            )
        )

    def _add_law(self, law: Law, given: Sequence[Term]) -> None:
        name, block = key(law.variable) or "", law.block
        held = frozenset[str]().union(*map(keys, law.parameters))
        is_posterior = any(
            name in keys(other.density)
            for x in given
            for other in self.laws.near(key(x) or "", block)
        )
        is_derived = any(d.block is not block for d in self.definitions.near(name, block))
        if is_posterior or is_derived or english.DERIVED_LAW.search(block.sentence):
            return
        is_plain = not any(
            key(other.variable) == k for k in held for other in self.laws.near(k, block)
        )
        for about in sorted({name, *held}):
            self.laws.add(about, block, law)
        if block.is_result:  # it is no premise of its own proof
            return
        for parameter, size in zip(law.parameters, ARRAY_LAWS[law.name].shapes[1:], strict=True):
            if re.fullmatch(r"(.)\1", size):
                self.add(
                    Fact(definite(parameter), block, f"the law of {law.variable}", "law", law.chain)
                )
        if ARRAY_LAWS[law.name] is NORMAL and is_plain and not self.definitions.near(name, block):
            for one in (law, *_stacked(law)):
                mean, covariance = one.parameters
                for said in (
                    moment("E", one.variable).eq(mean),
                    moment("Var", one.variable).eq(covariance),
                ):
                    self.add(Fact(said, block, f"the law of {law.variable}", "given", law.chain))


def _perpendicular(chain: Chain) -> list[Span]:
    """What a statement or its conditions call orthogonal or independent."""
    members = chain.members if any(sign.op == "⊥" for sign in chain.signs) else ()
    return [*members, *[condition for condition in chain.conditions if has(condition.tokens, "⊥")]]


def _stacked(law: Law) -> Iterator[Law]:
    """The law of the vector ε, if its entries ε_i are independent and N(0, σ²)."""
    entry, (mean, variance) = law.variable, law.parameters
    words = f"{law.block.sentence} {' '.join(sign.note for sign in law.chain.signs)}"
    is_number = not any(is_capital(x) or is_bold(x) or SLOT in x for x in keys(variance))
    is_noise = mean == t.ZERO and is_number and _INDEPENDENT.search(words)
    if is_noise and isinstance(entry, t.Indexed) and len(entry.indices) == 1:
        spread = variance * form(Form.IDENTITY)
        yield replace(law, variable=Symbol(entry.name), parameters=(mean, spread))


def _noise(left: Term, value: Term) -> str:
    is_sum = isinstance(value, t.Apply) and value.op == "add"
    name = key(value.children[-1]) if is_sum and not is_call(left) else None
    return name if name and letter_of(name) in _NOISES and undecorated(name) == name else ""


def _factors(term: Term) -> Iterator[Term]:
    if isinstance(term, t.Apply) and term.op == "mul":
        yield from (x for part in term.args for x in _factors(part))
    else:
        yield term.args[0] if isinstance(term, Opaque) and term.name == Form.DOT else term
