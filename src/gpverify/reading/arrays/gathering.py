"""Gathers the premises of each section with arrays, in the order of the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from gpverify.claims.chance import moment
from gpverify.library.arrays import ARRAY_LAWS, NORMAL
from gpverify.reading.arrays.gaussians import Gaussians
from gpverify.reading.arrays.notation.forms import (
    Form,
    factors,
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
from gpverify.reading.arrays.premises import (
    EQUALS,
    Definition,
    Fact,
    Law,
    defined_name,
    definiteness,
    is_slope,
    law_of,
)
from gpverify.reading.arrays.survey import Section, Survey
from gpverify.reading.arrays.words.descriptions import Read
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.tokens import Span, has, plain, split
from gpverify.reading.page import english
from gpverify.reading.page.nearby import Nearby
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link, Links
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import definite, op
from gpverify.syntax.names import SLOT
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import ONE, Opaque, Symbol, Term

_MEMBERS_READ, _FEW_LETTERS = 40, 5
_INDEPENDENT = re.compile(r"(?<!not )\b(?:i\.? ?i\.? ?d|independent)")
_SINGULAR = re.compile(r"\bsvd\b|singular[ -]value decomposition")
_SPECTRAL = re.compile(r"(?:spectral|eigen(?:value)?)[ -]?decomposition|spectral theorem")
_THIN = re.compile(r"\b(?:thin|reduced|compact|economy|truncat|rank)")
_GIVES = re.compile(r" ?(?:would )?(?:gives?|yields?|leads? to|corresponds? to|recovers?)\b")
_NOISES = frozenset("εϵeEuηξN")


class Premises:
    """All that the sections with arrays say, by the name that it is about."""

    def __init__(self, blocks: Sequence[Block], links: Links, survey: Survey) -> None:
        self._survey = survey
        self.definitions: Nearby[Definition] = Nearby()
        self.facts: Nearby[Fact] = Nearby()
        self.laws: Nearby[Law] = Nearby()  # by their variable, and by the names in their parameters
        self.gaussians = Gaussians()
        self.barren: dict[Fact, bool] = {}  # whether a row holds whatever its letters are
        self.qualities: Nearby[str] = Nearby()
        self.slopes: Nearby[Link] = Nearby()  # by the section's number
        self.unread: Nearby[Block] = Nearby()  # relations that cannot be read, by their letters
        self._introduced: Nearby[Block] = Nearby()  # "let A be a matrix"
        self._roles: dict[int, Literal["definition", "given"]] = {}
        self._spelt: set[int] = set()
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
                    is_next = bool(_GIVES.match(block.after)) and block.sentence.strip().endswith(
                        one.words
                    )
                    self.add(
                        replace(fact, is_case=one.is_case, is_special=is_special, is_next=is_next)
                    )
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
                self.gaussians.read(block, chain, links, read)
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
        if id(link.chain) in self._spelt:
            return "given"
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
            for x in factors(term)
            if isinstance(x, Opaque) and x.name == Form.LAW
        ):
            if key(law.args[1]) and isinstance(left, Opaque) and is_call(left) and len(links) <= 2:
                given = [x for x in left.args if x != law.args[1]]
                self._add_law(
                    Law(law.args[1], key(law.args[0]) or "", law.args[2:], block, chain), given
                )
        if left is not None and self._spells_out_factor(link, [left, *[x for _, x in values]]):
            return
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
            if any(
                isinstance(x, Opaque) and is_call(x) and function_of(x) == name
                for _, x in values[-1:]
            ):
                self._roles[id(chain)] = "definition"  # `K = K(θ)` only says that K changes
                return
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
                if usable:
                    self._add_decomposition(link, usable[-1][1])
                return
        if left is None or not values:
            written = {head.name for member in chain.members for head, _ in heads(member.tokens)}
            if len(written) <= _FEW_LETTERS and not is_slope(left) and "(" not in link.left.key[:2]:
                for name in sorted(written):
                    self.unread.add(name, block, block)
        elif not (block.is_result or is_slope(left) or "const" in values[-1][0].key):
            self._add_equation(link, left, *values[-1])

    def _add_decomposition(self, link: Link, value: Term) -> None:
        """`UDVᵀ` and `QΛQᵀ` have orthonormal columns, where the words name the decomposition."""
        block, parts = link.block, [*factors(value)]
        words = f"{block.sentence} {block.after.partition('.')[0]}"
        if len(parts) != 3 or getattr(parts[2], "op", "") != "transpose":
            return
        left, middle, right = parts[0], parts[1], t.as_term(parts[2].children[0])
        said = (_SPECTRAL if left == right else _SINGULAR).search(words)
        if not (said and all(isinstance(x, Symbol) for x in (left, middle, right))):
            return
        found = [
            (op("transpose", x) * x).eq(form(Form.IDENTITY)) for x in dict.fromkeys((left, right))
        ]
        if left == right and not _THIN.search(words):
            self.qualities.add(key(left) or "", block, "square")
        elif _THIN.search(words):
            self.qualities.add(key(left) or "", block, "thin")
        self.qualities.add(key(middle) or "", block, "spectrum")
        if left == right or _THIN.search(words):
            self.qualities.add(key(middle) or "", block, "square")
        for condition in found:
            self.add(Fact(condition, block, f"{link.left.text}: {said[0]}"))
        for name in sorted(keys(value)):
            self.qualities.add(name, block, "factor")

    def _spells_out_factor(self, link: Link, members: Sequence[Term]) -> bool:
        """Take an inline `VᵀV = VVᵀ = I` as part of the decomposition that brings V in."""
        block, chain, names = link.block, link.chain, keys(add_all(members))
        if (
            block.formula.display
            or getattr(members[-1], "name", "") != Form.IDENTITY
            or len(names) != 1
        ):
            return False
        if "factor" not in self.qualities.near(min(names), block):
            return False
        for member, written in zip(members[:-1], chain.members, strict=False):
            self.add(Fact(member.eq(members[-1]), block, f"{written.text} = I", "given", chain))
        self._spelt.add(id(chain))
        return True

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
