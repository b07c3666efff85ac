"""The definitions, conditions and laws that a page gives its arrays."""

import re
from dataclasses import dataclass
from typing import Literal

from gpverify.claims.claims import Premise
from gpverify.library.arrays import ARRAY_LAWS
from gpverify.reading.arrays.notation.forms import (
    BINDERS,
    Form,
    form,
    function_of,
    is_call,
    key,
)
from gpverify.reading.arrays.notation.spelling import DEFINITE
from gpverify.reading.arrays.words.descriptions import Read
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.cursor import Cursor
from gpverify.reading.latex.lexing.cursor import arguments as argument_tokens
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, plain, split
from gpverify.reading.page import english
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import definite
from gpverify.syntax.terms import ONE, Condition, Opaque, Symbol, Term

EQUALS = ("=", ":=", "≡")
DENSITIES = frozenset(["p", "P", "q", "π", "Pr"])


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
    is_next: bool = False  # as in "a diagonal V gives", which says nothing of earlier formulas

    @property
    def premise(self) -> Premise | None:
        place = self.block.formula.location if self.block else None
        return Premise(place, " ".join(self.text.split())) if place else None

    def reaches(self, link: Link) -> bool:
        block = self.block
        if block and self.is_next and block.order > link.block.order:
            return False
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


def arguments(density: Term) -> tuple[list[Term], list[Term]] | None:
    """The variables of a call such as `p(w | t)`, and what is given."""
    if not (isinstance(density, Opaque) and is_call(density)):
        return None
    signs = density.name.rpartition(" ")[2]
    count = len(re.split("[|;]", signs)[0]) + 1
    return [*density.args[:count]], [*density.args[count:]]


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
    parameters = [read(member.part(part)) for part in argument_tokens(group)[0] if part]
    found = tuple(x for x in parameters if x is not None)
    return (head.letters, found) if len(parameters) == len(found) == len(law.shapes) - 1 else None


def law_of(link: Link, read: Read) -> tuple[Term | None, list[Term], str, tuple[Term, ...]] | None:
    """The variable, what it is given, and the name and parameters in `x | y ~ N(m, S)`."""
    if not (law := stated_law(link.right, read)):
        return None
    variable, *known = split(link.left.tokens, "|∣")
    given = [read(link.left.part(x)) for part in known for x in split(part, ",") if x]
    return read(link.left.part(variable)), [x for x in given if x is not None], *law
