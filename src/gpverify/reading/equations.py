"""What a page sets its names equal to, and the other equations that tie its symbols together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from gpverify.reading import wording
from gpverify.reading.formulas import Formulas, names, quantity, subject
from gpverify.reading.latex.display import Chain
from gpverify.reading.latex.lexer import span
from gpverify.reading.latex.scope import definable
from gpverify.reading.latex.tokens import Span, descend
from gpverify.reading.nearby import Nearby
from gpverify.reading.outline import Block
from gpverify.reading.solving import evaluates
from gpverify.syntax.printing import to_latex
from gpverify.syntax.terms import ONE, TRUE, Indexed, Sum, Symbol, Term

EQUALS = ("=", ":=", "=:", "≡")
_BAR = "\u0304"


@dataclass(frozen=True)
class Definition:
    """`left` stands for `right`. `name` is its symbol or family, or the letter of its function."""

    name: str
    left: Span
    right: Span
    uses: frozenset[str]
    block: Block
    chain: Chain | None
    local: bool = False  # it fixes a case, such as `t = 0`, for the display beside it

    @property
    def is_function(self) -> bool:
        return self.left.tokens[-1].opener in ("(", "[")

    def __str__(self) -> str:
        if self.chain is None:
            return f"{self.left.key} in its usual sense"
        return f"{self.left.key} from line {self.block.locate(self.chain).line}"


@dataclass(frozen=True)
class Tie:
    """An equation between these names, whether or not it can be used."""

    names: frozenset[str]
    subject: str | None
    unreadable: bool
    block: Block
    chain: Chain


class Equations:
    def __init__(self, blocks: Sequence[Block], formulas: Formulas) -> None:
        self._formulas = formulas
        self.symbols: Nearby[Definition] = Nearby()
        self.functions: Nearby[Definition] = Nearby()
        self.ties: Nearby[Tie] = Nearby()
        self._customs: Nearby[Definition] = Nearby()  # notation that needs no definition
        for block in blocks:
            for chain in block.chains:
                if chain.signs and chain.signs[0].op in EQUALS:
                    self._read(block, chain)
                self._read_means(block, chain)
                self._read_density(block, chain)

    def choices(self, name: str, block: Block, chain: Chain) -> list[Definition]:
        """The different definitions of a name that a chain may rely on, the likeliest first."""
        found = [
            definition
            for definition in self.symbols.near(name, block) or self._customs.near(name, block)[:1]
            if definition.chain is not chain
            and (not definition.local or block.is_beside(definition.block))
        ]
        return _distinct(found, lambda definition: definition.right.key)

    def called(self, members: Sequence[Span], block: Block, chain: Chain) -> list[Definition]:
        """The nearest definition of each function that these members may call."""
        letters = {token.name for member in members for token in descend(member.tokens)}
        found = [
            definition
            for letter in sorted(letters)
            for definition in self.functions.near(letter, block)
            if definition.block.order <= block.order or definition.block.explains(block)
            if not (definition.block.is_result and block.part == "proof")
            if definition.chain is not chain
            and quantity(definition.left) != quantity(chain.members[0])
        ]
        if any("f_" in member.key for member in members) and chain.members[0].key[:2] != "f_":
            found += self._customs.near("f()", block)
        return _distinct(found, lambda definition: definition.left.key)[::-1]

    def _read(self, block: Block, chain: Chain) -> None:
        count = next((n for n, s in enumerate(chain.signs) if s.op not in EQUALS), len(chain.signs))
        members = chain.members[: count + 1]
        terms = [self._formulas.likeliest(member) for member in members]
        is_case = chain.link == ":" or bool(wording.SPECIAL.search(block.sentence))
        for position, (member, term) in enumerate(zip(members, terms, strict=True)):
            name = subject(term)
            is_end = position in (0, count) or term is None
            if not (definable(member) and (name or term is None) and is_end):
                continue
            values = [
                (other, names(value))
                for other, value in zip(members, terms, strict=True)
                if other is not member and value is not None and name not in names(value)
                if value.free & {"i", "j"} <= {token.name for token in descend(member.tokens)}
            ]
            if position and name and (subject(terms[0]) or chain.signs[-1].op == "="):
                values = []
            filed = self.symbols if name else self.functions
            key = name or next((t.name for t in descend(member.tokens) if t.name), "")
            for value, uses in (
                (values[:1] + values[1:][-1:]) if not chain.conditions or name else ()
            ):
                local = bool(name) and (is_case or not uses)
                filed.add(key, block, Definition(key, member, value, uses, block, chain, local))
        first, last = terms[0], terms[-1]
        if first is not None:
            tied = names(first) | (names(last) if last is not None else frozenset())
            is_identity = last is not None and (
                names(first) == names(last) or evaluates(first, last)
            )
            if subject(first) or not is_identity:
                for name in [subject(first)] if subject(first) else sorted(tied):
                    self.ties.add(
                        str(name), block, Tie(tied, subject(first), last is None, block, chain)
                    )

    def _read_means(self, block: Block, chain: Chain) -> None:
        """Where `x_i` is summed from 1 to n, a bar over x stands for the mean of those terms."""
        for member in chain.members:
            term = self._formulas.likeliest(member) if "sum" in member.text else None
            for total in term.walk() if term else ():
                if isinstance(total, Sum) and total.lower == ONE and total.where == TRUE:
                    for mean, value in _means(total):
                        left, right = span(to_latex(mean)), span(to_latex(value))
                        found = Definition(mean.name, left, right, names(value), block, None)
                        self._customs.add(mean.name, block, found)

    def _read_density(self, block: Block, chain: Chain) -> None:
        """After `X ~ Law(a, b)`, `f_X(x)` is `Law(x; a, b)`."""
        if [sign.op for sign in chain.signs] == ["~"] and chain.members[0].key in set("UVWXYZ"):
            name, law = chain.members[0].key, chain.members[1].text
            if chain.members[1].key.startswith(("ln", "log")):
                return  # called, the log-normal's name would read as a logarithm
            left = span(f"f_{name}({name.lower()})")
            right = span(law.replace("(", f"({name.lower()};", 1))
            if (density := self._formulas.likeliest(right)) is not None:
                self._customs.add(
                    "f()", block, Definition("f", left, right, names(density), block, None)
                )


def _means(total: Sum) -> Iterator[tuple[Symbol, Term]]:
    for part in dict.fromkeys(total.body.walk()):
        is_term = isinstance(part, Indexed) and part.indices == (total.var,)
        if is_term and isinstance(part, Indexed) and isinstance(total.upper, Symbol):
            yield (
                Symbol(part.name + _BAR),
                1 / total.upper * Sum(total.var, part, TRUE, ONE, total.upper),
            )


def _distinct(found: list[Definition], key: Callable[[Definition], str]) -> list[Definition]:
    first: dict[str, Definition] = {}
    for definition in found:
        first.setdefault(key(definition), definition)
    return list(first.values())
