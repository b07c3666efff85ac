"""Which letters of each section are arrays, and what is said of their shapes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from gpverify.reading.arrays.kinds import Basis, Vote, array_kind, by_default, fitted, votes
from gpverify.reading.arrays.notation import grammar
from gpverify.reading.arrays.notation.forms import Form, changing, is_bold, is_capital, key, keys
from gpverify.reading.arrays.notation.spelling import (
    Habits,
    has_notation,
    may_be_array,
    transposing_marks,
    with_differentials,
)
from gpverify.reading.arrays.shapes import Kind, Letters, Shaper
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.arrays.words.descriptions import (
    Description,
    Descriptions,
    Read,
    has_orthonormal_columns,
)
from gpverify.reading.evidence.matrices import (
    calls_an_array,
    declared_arrays,
    inverted_calls,
    matrices_by_use,
    unnamed_matrices,
)
from gpverify.reading.latex.lexing.cursor import arguments, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Token, plain, split, unbraced
from gpverify.reading.latex.readings import Parsed
from gpverify.reading.latex.scope import Scope
from gpverify.reading.latex.symbols.table import unsquared
from gpverify.reading.latex.symbols.usage import is_transpose
from gpverify.reading.page.outline import Block
from gpverify.syntax.arrays.nodes import Shape, shape
from gpverify.syntax.names import SLOT
from gpverify.syntax.terms import ONE, ZERO, Term

_DISPLAYS_RECALLED = 8
_TRANSPOSE = re.compile(r"⊤|\^\{?-?[T𝐓]")
_ACTED_ON = re.compile(r"matri\w+ \w+ing$")  # "the matrix multiplying y"
_BLOCK, _NUMBER = re.compile(r"[ΣΛ]_\w\w"), Vote(Basis.NUMBER, "scalar")
_OTHER_THAN_IDENTITY = re.compile(r" (?:be|is|denotes?) (?:the|an?) (?![^.]*(?:identity|matri))")
_SIGMOID = re.compile("sigmoid|logistic")


@dataclass
class Section:
    """`arrays` are the names that may not be read as numbers. `inherited` are from earlier on."""

    habits: Habits
    arrays: frozenset[str] = frozenset()
    votes: dict[str, Vote] = field(default_factory=dict)
    shapes: dict[str, Shape] = field(default_factory=dict)
    inherited: dict[str, Shape] = field(default_factory=dict)
    descriptions: list[Description] = field(default_factory=list)
    has_bold: bool = False
    matrix_functions: frozenset[str] = frozenset()  # as A is in `A(t)⁻¹`, among matrices
    names: frozenset[str] = frozenset()  # all that its formulas have
    changing: frozenset[str] = (
        frozenset()
    )  # the letters whose differential or derivative is written

    def vote(self, name: str) -> Vote:
        """Where arrays are bold, a capital that is not is a number."""
        if name.startswith("∂"):  # `∂L/∂Y` is shaped like Y
            basis, kind = self.vote(name.rpartition("∂")[2])
            return Vote(min(basis, Basis.USE), kind)
        found = self.votes.get(name) or by_default(name)
        function, _, inside = name.partition("(")
        if found.basis == Basis.DEFAULT and inside and function.upper() in self.matrix_functions:
            is_array = function.isupper() or not inside.islower()  # as k(x, X) is beside K(X, X)
            return Vote(Basis.POSITION, array_kind(function)) if is_array else found
        return (
            Vote(Basis.DEFAULT, "scalar")
            if self.has_bold and found.basis == Basis.DEFAULT
            else found
        )

    def cast(self, name: str, vote: Vote) -> None:
        if vote.basis > self.votes.get(name, by_default(name)).basis:
            self.votes[name] = vote


class Survey:
    """A section with no sign of arrays has no entry."""

    def __init__(self, blocks: Sequence[Block], scope: Scope) -> None:
        self._scope, self._parsed = scope, dict[tuple[object, ...], Parsed]()
        self.sections: dict[int, Section] = {}
        members = [member for block in blocks for member in block.members]
        self._habits = Habits(
            transposing_marks(members),
            has_number_t="T" in scope.usage.values,
            has_sequence_i=scope.usage.has_sequence_i or any(map(_explains_i, blocks)),
        )
        self._members, self._blocks, self._is_ready = members, blocks, False
        self._before: dict[int, dict[int, str]] = {}  # the words before each display of a section
        self._first: dict[tuple[int, str], Block] = {}
        self._earlier: dict[str, Vote] = {}
        self._earlier_shapes: dict[str, Shape] = {}
        for number, run in groupby(blocks, lambda block: block.section):
            if section := self._section([*run]):
                self.sections[number] = section

    def parse(self, member: Span, section: Section, scope: Scope | None = None) -> Parsed:
        """`scope` has the directives, which the survey itself does not know."""
        if scope and (scope.declared or scope.definitions):
            return grammar.read(member, scope, section.habits)
        if (place := (member.text, member.doubts, id(section.habits))) not in self._parsed:
            self._parsed[place] = grammar.read(member, self._scope, section.habits)
        return self._parsed[place]

    def likeliest(self, member: Span, section: Section, scope: Scope | None = None) -> Term | None:
        variants = self.parse(member, section, scope).variants if member.tokens else ()
        return variants[0].term if variants else None

    def section_at(self, block: Block) -> Section:
        if block.section not in self.sections:
            self.sections[block.section] = Section(self._page_habits())
        return self.sections[block.section]

    def words_near(self, block: Block) -> str:
        """The words of its section that lead up to a formula, and those after it."""
        displays = self._before.get(block.section, {})
        earlier = [displays.get(block.display - k, "") for k in range(_DISPLAYS_RECALLED, 0, -1)]
        return " ".join([*earlier, block.before, block.after])

    @cached_property
    def has_transposes(self) -> bool:
        return bool(self._habits.marks) or any(_TRANSPOSE.search(m.key) for m in self._members)

    def mentions(self, words: re.Pattern[str]) -> bool:
        """Whether the page has such words anywhere."""
        return bool(words.search(self._prose))

    @cached_property
    def _prose(self) -> str:
        return " ".join({block.display: block.before for block in self._blocks}.values())

    def first_use(self, block: Block, name: str) -> bool:
        return self._first.get((block.section, name), block) is block

    def _page_habits(self) -> Habits:
        if not self._is_ready:
            self._is_ready = True
            found = {head.base for member in self._members for head, _ in heads(member.tokens)}
            lefts = [
                c.members[0].tokens
                for b in self._blocks
                for c in b.chains
                if c.signs and c.signs[0].op in ("=", ":=", "≡")
            ]
            calls = (only_head(left[:-1]) for left in lefts if left[1:] and _lists_names(left[-1]))
            acronyms = {left[0].name for left in lefts if len(left) == 1 and len(left[0].name) > 2}
            self._habits = replace(
                self._habits,
                letters=frozenset(name for name in found if len(name) == 1),
                acronyms=frozenset(acronyms),
                functions=frozenset(head.name for head in calls if head),
                has_sigmoid=any(_SIGMOID.search(block.before) for block in self._blocks),
            )
        return self._habits

    def _section(self, blocks: list[Block]) -> Section | None:
        members = [member for block in blocks for member in block.members]
        noted = [member for member in members if has_notation(member, self._habits)]
        named = {
            head.name
            for block in blocks
            for x in declared_arrays(block)
            for head, _ in heads(x.tokens)
        }
        named |= unnamed_matrices(blocks)
        is_said = any(calls_an_array(x) or has_orthonormal_columns(x) for x in blocks)
        capitals = {name for name in self._earlier if is_capital(name)}
        if not (
            noted
            or named
            or is_said
            or (capitals and any(_are_multiplied(m, capitals) for m in members))
        ):
            return None
        self._before[blocks[0].section] = {block.display: block.before for block in blocks}
        found = []
        for block in blocks:
            found += (own := [pair for member in block.members for pair in heads(member.tokens)])
            for head, _ in own:
                self._first.setdefault((block.section, head.name), block)
        named |= {h.name for h, after in found if is_transpose(h.power) and after.name != h.base}
        if noted:  # in `w^T X`, the T is no number, whatever else the page calls T
            named |= {h.name for h, after in found if plain(h.power) == "T" and may_be_array(after)}
        written = {head.name for head, _ in found}
        if (
            named
            or any("matri" in block.before for block in blocks)
            or any("I_" in m.key for m in noted)
        ):
            named |= matrices_by_use(blocks)
        named |= capitals & written.union(*filter(capitals.issuperset, written))
        lefts = [chain.members[0] for block in blocks for chain in block.chains if chain.signs]
        called = frozenset(named & inverted_calls(members))
        habits = with_differentials(self._page_habits(), members, lefts)
        arrays = frozenset(named | {*filter(is_bold, written)})
        section = Section(replace(habits, arrays=arrays, functions=habits.functions | called))
        section.matrix_functions = called
        section.has_bold = sum(map(is_bold, written)) > 1
        self._cast_votes(section, blocks, named)
        sure = {
            name
            for name, vote in section.votes.items()
            if vote.kind != "scalar" and (vote.basis >= Basis.USE or is_capital(name))
        }
        is_plain = not any(
            has_notation(m, self._habits) and not has_only_inner_products(m) for m in noted
        )
        sure = set() if is_plain and not (named or is_said) else sure
        section.arrays = frozenset(named | {name.replace(SLOT, "_i") for name in sure})
        self._earlier |= {name: section.votes[name] for name in sure}
        self._earlier_shapes |= section.shapes
        return section

    def _cast_votes(self, section: Section, blocks: list[Block], named: set[str]) -> None:
        def read(member: Span) -> Term | None:
            return self.likeliest(member, section)

        section.descriptions = Descriptions(blocks, read).found
        for block in blocks:
            for chain in block.chains:
                for left, sign, right in zip(
                    chain.members, chain.signs, chain.members[1:], strict=False
                ):
                    for array, size in memberships(left, right, read) if sign.op == "∈" else ():
                        section.descriptions.append(Description(array, block, shape=size))
                    is_complex = sign.op == "∈" and right.key.startswith("ℂ")
                    for item in split(left.tokens, ",") if is_complex else ():
                        if item and (z := read(left.part(item))) is not None:
                            section.descriptions.append(Description(z, block, quality="complex"))
        for said in section.descriptions:
            name = key(said.name) or ""
            if said.shape and section.shapes.setdefault(name, said.shape) != said.shape:
                section.votes[name] = Vote(Basis.WORDS, kind_of(said.shape))  # it has two shapes
            elif said.shape:
                section.cast(name, Vote(Basis.SHAPE, kind_of(said.shape)))
            elif said.kind and (is_capital(name) or not _ACTED_ON.search(said.words)):
                section.cast(name, Vote(Basis.WORDS, said.kind))
        section.shapes = {
            n: size for n, size in section.shapes.items() if section.votes[n].basis == Basis.SHAPE
        }
        terms = [
            term
            for block in blocks
            for member in block.members
            if (term := read(member)) is not None
        ]
        section.names = present = frozenset[str]().union(*map(keys, terms))
        section.changing = frozenset(k for x, _ in changing(*terms) if (k := key(x)))
        for length in (x for pair in section.shapes.values() for x in pair):
            for name in keys(length):
                section.cast(name, Vote(Basis.NUMBER, "scalar"))

        def is_array(name: str) -> bool:
            return name in named or (
                section.votes.get(name, by_default(name)) > Vote(Basis.DEFAULT, "vector")
                and section.vote(name).kind != "scalar"
            )

        for _ in range(2):  # the second time, with the arrays that the first has found
            for name, vote in [
                pair for term in dict.fromkeys(terms) for pair in votes(term, is_array)
            ]:
                is_doubtful = (
                    section.has_bold and not is_bold(name) and vote.basis == Basis.POSITION
                )
                if not is_doubtful:
                    section.cast(name, vote)
        blocks_named = [name for name in sorted(present) if _BLOCK.fullmatch(name)]
        if any(x[2] == x[3] and section.votes.get(x) == _NUMBER for x in blocks_named):
            for name in blocks_named:  # one is divided by, so they are all entries
                section.cast(name, _NUMBER)
        for name in sorted(present):
            if name in self._earlier:
                section.cast(name, Vote(Basis.POSITION, self._earlier[name].kind))
            if name in named:
                section.cast(name, Vote(Basis.POSITION, array_kind(name)))
            old = self._earlier_shapes.get(name)
            if old and name not in section.shapes and kind_of(old) == section.vote(name).kind:
                section.inherited[name] = old
        for block in blocks:
            for chain in (
                chain for chain in block.chains if chain.signs and chain.signs[0].op in ("=", ":=")
            ):
                self._cast_by_value(section, read(chain.members[0]), read(chain.members[1]))

    def _cast_by_value(self, section: Section, left: Term | None, right: Term | None) -> None:
        """A name that is set equal to a formula of arrays is of its kind."""
        name = None if left is None else key(left)
        if not name or right is None or section.vote(name).basis >= Basis.WORDS:
            return
        known = {k: section.vote(k) for k in keys(right)}
        is_built = getattr(right, "name", "") in (Form.DIAG, Form.GRID) or not known
        if is_built or any(v.kind != "scalar" and v.basis > Basis.DEFAULT for v in known.values()):
            try:
                value, changed = fitted(
                    known, lambda kinds: Shaper(Letters(kinds, {}, {})).sides(right, ZERO)[0]
                )
            except (Misfit, Refusal):
                return
            if (kind := kind_of(shape(value))) != "scalar":
                section.votes[name] = Vote(max(Basis.USE, section.vote(name).basis), kind)
            elif known:
                section.cast(name, Vote(Basis.NUMBER, "scalar"))
            for other, kind in changed.items():
                section.cast(other, Vote(Basis.POSITION, kind))


def kind_of(size: Shape) -> Kind:
    if size[1] == ONE:
        return "scalar" if size[0] == ONE else "vector"
    return "row" if size[0] == ONE else "matrix"


def memberships(left: Span, right: Span, read: Read) -> Iterator[tuple[Term, Shape]]:
    """The names and the shape in `A, B ∈ ℝ^{m×n}`."""
    tokens = right.tokens
    if len(tokens) != 3 or tokens[0].name not in ("ℝ", "R", "𝐑", "ℜ") or tokens[1].sign != "^":
        return
    sizes = [read(right.part(part)) for part in split(unbraced(tokens[2]), "×")]
    if len(sizes) <= 2 and sizes[0] is not None and sizes[-1] is not None:
        for name in (read(left.part(item)) for item in split(left.tokens, ",") if item):
            if name is not None and key(name):
                yield name, (sizes[0], sizes[-1] if sizes[1:] else ONE)


def _lists_names(group: Token) -> bool:
    return group.opener == "(" and all(only_head(unsquared(part)) for part in arguments(group)[0])


def _are_multiplied(member: Span, capitals: set[str]) -> bool:
    """Whether a matrix of an earlier section is used as no number would be, as in `AB` or `|A|`."""
    return any(
        (len(head.name) > 1 and capitals.issuperset(head.name))
        or (
            head.name in capitals
            and (
                after.name in capitals
                or f"|{head.name}|" in member.key
                or f"{head.name}^{{-1}}" in member.key
            )
        )
        for head, after in heads(member.tokens)
    )


def has_only_inner_products(member: Span) -> bool:
    """`yᵀy` alone is read as one number, too."""
    rest = re.sub(r"([a-zα-ω])\^[T⊤]\1", "", member.key)
    return (
        rest != member.key
        and not re.search(r"\^\{?-?[T⊤]|[‖⊗∇]|tr|det|matrix", rest)
        and not any(map(is_bold, rest))
    )


def _explains_i(block: Block) -> bool:
    """Whether it is the `I_n` of "let I_n be the income", which is no identity."""
    is_lone = len(block.members) == 1 and re.fullmatch(r"I_\w", block.members[0].key)
    return bool(is_lone and _OTHER_THAN_IDENTITY.match(block.after))
