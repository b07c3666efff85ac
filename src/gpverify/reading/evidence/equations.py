"""What a page sets its names equal to, and the other equations that tie its symbols together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from gpverify.reading.evidence import sequences
from gpverify.reading.evidence.cases import Cases
from gpverify.reading.evidence.definitions import PageDefinition
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, has
from gpverify.reading.latex.scope import definable
from gpverify.reading.page import english
from gpverify.reading.page.formulas import (
    BAR,
    RANDOM_LETTERS,
    Formulas,
    called_at,
    is_unknown_call,
    letters,
    quantity,
    subject,
)
from gpverify.reading.page.nearby import Nearby
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.differences import evaluates
from gpverify.syntax.names import with_script
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import names
from gpverify.syntax.terms import ONE, TRUE, Apply, Indexed, Sum, Symbol, Term

_SLOPE = re.compile(r"[∂∇]|\\frac\{?d")
_OTHER_BASE = re.compile(r"\b(?:bits?|base|common log\w*|decibels?)\b")
_LAST_CONSTANT = re.compile(r"\+\s*\\\w+\{\s*[cC]onst\w*\.?\s*\}\s*$")
_EQUALS = ("=", ":=", "=:", "≡")
_MOST_INNER = 6  # functions that one definition may call, at any depth
_MEMBERS_READ = 200  # of a chain, in search of its last value


@dataclass(frozen=True)
class Constraint:
    """An equation between these names, whether or not it can be used."""

    names: frozenset[str]
    subject: str | None
    unreadable: bool
    block: Block
    chain: Chain


class Equations:
    def __init__(self, blocks: Sequence[Block], formulas: Formulas) -> None:
        self._formulas, self.cases = formulas, Cases(blocks)
        self._other_means = {
            member.key
            for block in blocks
            if not block.formula.display and english.calls_other_mean(block.before, block.after)
            for member in block.members[:1]
        }
        self.constraints: Nearby[Constraint] = Nearby()
        self._symbols: Nearby[PageDefinition] = Nearby()
        self._functions: Nearby[PageDefinition] = Nearby()
        self._logarithms: Nearby[PageDefinition] = Nearby()
        self._results: Nearby[PageDefinition] = Nearby()  # names that end a chain
        self._customs: Nearby[PageDefinition] = Nearby()
        self._densities: Nearby[PageDefinition] = Nearby()
        self._sequences: Nearby[PageDefinition] = Nearby()  # a member's first formula
        self._moved: dict[tuple[int, int], PageDefinition | None] = {}
        for block in blocks:
            for chain in block.chains:
                count = len(list(takewhile(lambda sign: sign.op in _EQUALS, chain.signs)))
                if count:
                    self._read_logarithm(block, chain, chain.members[count])
                if count and not self._read_reciprocal(block, chain):
                    self._read_definitions(block, chain, chain.members[: count + 1])
                    self._read_result(block, chain, *chain.members[count - 1 : count + 1])
                    self._read_constraint(block, chain, chain.members[count])
                self._read_means(block, chain)
                self._read_density(block, chain)
                if chain.members[0].key == "γ" and "euler" in block.sentence + block.after[:60]:
                    euler = -OPERATORS["digamma"](1)
                    self._customs.add("γ", block, _from_terms("γ", Symbol("γ"), euler, block, None))

    def choices(self, name: str, block: Block, chain: Chain, distant: bool) -> list[PageDefinition]:
        """The different definitions of a name that a chain may rely on, the likeliest first."""
        near = self._symbols.near(name, block)
        found = [
            d for d in near if d.serves(block, chain) and (distant or d.is_local_to(block, chain))
        ]
        found = [d for d in found if not (d.follows(block, chain) and self._inverts(d))]
        found = [d for d in found if all(self._is_current(one, block) for one in d.inner)]
        found.sort(key=lambda definition: not definition.is_cited_in(chain))
        named = [d for d in self._results.near(name, block) if d.serves(block, chain)]
        found = found or [d for d in named if d.is_local_to(block, chain)][:1]
        found = found or self._at_other_index(name, block, chain)
        found = found or self._customs.near(name, block)[:1]
        return _distinct(found, lambda definition: definition.right.key)

    def _at_other_index(self, name: str, block: Block, chain: Chain) -> list[PageDefinition]:
        """After `x_t = a x_{t-1}`, that of `x_{t-1}`, if the chain has the `x_{t-2}` it brings."""
        if not (wanted := sequences.member(name)):
            return []
        written = set[sequences.Member]().union(
            *[sequences.members_in(side, wanted.sequence) for side in chain.members]
        )
        for source in self._sequences.near(wanted.sequence, block):
            own = sequences.member(source.name)
            if own and own != wanted and source.is_local_to(block, chain):
                moved = self._move(source, name, wanted.offset - own.offset)
                is_met = moved and sequences.members_in(moved.right, wanted.sequence) <= written
                return [moved] if moved and is_met else []
        return []

    def _move(self, source: PageDefinition, name: str, by: int) -> PageDefinition | None:
        if (key := (id(source), by)) not in self._moved:
            own = sequences.member(source.name)
            assert own
            left, right = (
                sequences.shifted(x, own.letter, by) for x in (source.left, source.right)
            )
            value = self._formulas.likeliest(right)
            self._moved[key] = None
            if value is not None:
                moved = replace(source, name=name, left=left, right=right, uses=names(value))
                self._moved[key] = moved
        return self._moved[key]

    def substitution(self, name: str, block: Block, chain: Chain) -> PageDefinition | None:
        """The definition that brings in a new variable, as "let q = 1 - p" does, if one does."""
        for definition in self.choices(name, block, chain, distant=False)[:1]:
            source = definition.block
            is_near = source.section == block.section and (
                source.order < block.order or source.explains(block)
            )
            if is_near and definition.chain and english.INTRODUCING.search(source.sentence):
                return definition
        return None

    def _inverts(self, definition: PageDefinition) -> bool:
        """Whether it solves earlier definitions for one of their symbols, and so may be wrong."""
        block = definition.block
        earlier = [d for name in definition.uses for d in self._symbols.near(name, block)]
        using = [d for d in earlier if d.chain and definition.name in d.uses]
        return any(d.chain and definition.follows(d.block, d.chain) for d in using)

    def called(
        self, members: Sequence[Span], block: Block, chain: Chain, distant: bool
    ) -> list[PageDefinition]:
        """The nearest definition of each function that these members may call."""
        head = quantity(chain.members[0])
        found = [
            definition
            for letter in sorted(letters(*members))
            for definition in self._functions.near(letter, block)
            if definition.serves(block, chain) and quantity(definition.left) != head
            if definition.is_local_to(block, chain)
            or (distant and definition.block.order <= block.order)
            if not (definition.block.is_result and block.part == "proof")
        ]
        keys = "".join(member.key for member in members)
        found += [
            definition
            for letter in sorted(letters(*members) if _SLOPE.search(keys) else ())
            for definition in self._logarithms.near(letter, block)
            if definition.serves(block, chain) and definition.is_local_to(block, chain)
            if keys.count(definition.left.key) == _count_of_logarithms(definition.left.key, keys)
        ]
        if any("f_" in member.key for member in members) and not head.startswith("f_"):
            laws = self._densities.near("f", block)
            found += [law for law in laws if not any(_are_rivals(law, other) for other in laws)]
        found = _distinct(found, lambda definition: definition.left.key)
        found = [d for d in found if all(self._is_current(one, block) for one in d.inner)]
        return found[::-1]

    def is_function_of(self, letter: str, variable: str, block: Block) -> bool:
        """Whether the section has defined `letter(variable)`, and no symbol of that name."""
        found = [d for d in self._formulas_of(letter, block) if d.block.section == block.section]
        is_called = any(d.left.key == f"{letter}({variable})" for d in found)
        return is_called and not self._symbols.near(letter, block)

    def _is_current(self, function: PageDefinition, block: Block) -> bool:
        """Whether no other formula has been given for it since."""
        near = self._formulas_of(function.name, block)
        return not any(function.block.order < d.block.order < block.order for d in near)

    def _formulas_of(self, letter: str, block: Block) -> list[PageDefinition]:
        """Those of a function itself, and not of its derivative or its inverse."""
        return [d for d in self._functions.near(letter, block) if not has(d.left.tokens, "'′^")]

    def _read_definitions(self, block: Block, chain: Chain, members: Sequence[Span]) -> None:
        """A call may be defined anywhere in a chain, a symbol only at its start or by `=:`."""
        terms = [self._formulas.likeliest(member) for member in members]
        self._read_composition(block, chain, members, terms)
        for position, (left, term) in enumerate(zip(members, terms, strict=True)):
            name = subject(term)
            is_symbol = name and (position == 0 or chain.signs[position - 1].op == "=:")
            is_call = (term is None or is_unknown_call(term)) and letters(left)
            if not ((is_symbol or is_call) and definable(left)):
                continue
            values = (
                (right, names(value))
                for right, value in zip(members, terms, strict=True)
                if value is not None and name not in names(value) and right is not left
                if value.free & {"i", "j"} <= letters(left)
            )
            readable = list(islice(values, _MEMBERS_READ))
            key = name or left.tokens[0].name
            for right, uses in readable[:1] + readable[1:][-1:]:
                whole, has_gap, usual = self.cases.completed(block, chain, left, right)
                if not is_symbol and chain.conditions and whole is right:
                    continue  # it holds under a condition that is no range of its argument
                if whole is not right and (value := self._formulas.likeliest(whole)) is not None:
                    uses = names(value) - {name}
                definition = PageDefinition(key, left, whole, uses, block, chain, has_gap, usual)
                (self._symbols if name else self._functions).add(key, block, definition)
                own = sequences.member(key)
                if own and right is members[1] and not definition.is_case and whole is right:
                    self._sequences.add(own.sequence, block, definition)

    def _read_composition(
        self, block: Block, chain: Chain, members: Sequence[Span], terms: Sequence[Term | None]
    ) -> None:
        """`f(z) = 2 g(z)` or `L = 2 g(z)`, which can be read only once g is defined."""
        left, right = members[:2]
        symbol = subject(terms[0])
        is_named = definable(left) and (symbol or terms[0] is None or is_unknown_call(terms[0]))
        if not is_named or chain.conditions or any(term is not None for term in terms[1:]):
            return
        name = symbol or left.tokens[0].name
        called = [
            definition
            for letter in sorted(letters(right) - {name})
            for definition in self._formulas_of(letter, block)[:1]
            if definition.is_local_to(block, chain) and not definition.is_case
        ]
        inner = _distinct([x for d in called for x in (*d.inner, d)], lambda d: d.left.key)
        if 0 < len(inner) <= _MOST_INNER:
            found = self._formulas.parse(right, [(d.left, d.right) for d in inner]).variants
            if found and symbol not in (uses := names(found[0].term)):
                whole = PageDefinition(name, left, right, uses, block, chain, inner=tuple(inner))
                (self._symbols if symbol else self._functions).add(name, block, whole)

    def _read_result(self, block: Block, chain: Chain, value: Span, last: Span) -> None:
        """`… = 1 - r = s` defines s, unless something else does."""
        term, name = self._formulas.likeliest(value), subject(self._formulas.likeliest(last))
        if not name or term is None or not names(term) or name in names(term) or subject(term):
            return
        if definable(last) and term.free & {"i", "j"} <= letters(last):
            definition = PageDefinition(name, last, value, names(term), block, chain)
            self._results.add(name, block, definition)

    def _read_reciprocal(self, block: Block, chain: Chain) -> bool:
        """`1/v = …` defines v, since a precision is often given in place of a variance."""
        first, value = map(self._formulas.likeliest, chain.members[:2])
        match first:
            case Apply("div", (one, inverse)) if one == ONE and value is not None:
                name = subject(inverse)
                if name and names(value) and name not in names(value):
                    self._symbols.add(
                        name, block, _from_terms(name, inverse, 1 / value, block, chain)
                    )
                    return True
        return False

    def _read_logarithm(self, block: Block, chain: Chain, value: Span) -> None:
        """`log p(y | θ) = …` or `log L = …` serves its derivatives, which no constant changes."""
        first = chain.members[0]
        if len(first.tokens) < 2 or first.tokens[0].name not in ("log", "ln") or chain.conditions:
            return
        call, term = first.part(first.tokens[1:]), self._formulas.likeliest(value)
        is_unknown = definable(call) and self._formulas.likeliest(call) is None
        is_unknown = (is_unknown and call.tokens[-1].opener == "(") or call.key in ("L", "ℒ")
        if is_unknown and term is not None and not _OTHER_BASE.search(block.before):
            # A last "const" may differ from place to place, but is one number in this formula.
            exponent = _LAST_CONSTANT.sub("+ C", value.text)
            key, right = call.tokens[0].name, span(rf"\exp\left({exponent}\right)")
            definition = PageDefinition(key, call, right, names(term), block, chain)
            self._logarithms.add(key, block, definition)

    def _read_constraint(self, block: Block, chain: Chain, end: Span) -> None:
        first, last = map(self._formulas.likeliest, (chain.members[0], end))
        if first is None:
            return
        name = subject(first)
        tied = names(first) if last is None else names(first, last)
        is_identity = last is not None and (names(first) == names(last) or evaluates(first, last))
        for key in [name] if name else () if is_identity else sorted(tied):
            self.constraints.add(key, block, Constraint(tied, name, last is None, block, chain))

    def _read_means(self, block: Block, chain: Chain) -> None:
        """Where `x_i` is summed from 1 to n, a bar over x stands for the mean of those terms."""
        terms = [self._formulas.likeliest(m) for m in chain.members if "∑" in m.key]
        for total in (node for term in terms if term is not None for node in term.walk()):
            if isinstance(total, Sum) and total.lower == ONE and isinstance(total.upper, Symbol):
                for part in dict.fromkeys(total.body.walk()):
                    if isinstance(part, Indexed) and part.indices == (total.var,):
                        name = part.name + BAR
                        if name in self._other_means:
                            continue
                        mean = 1 / total.upper * Sum(total.var, part, TRUE, ONE, total.upper)
                        for own in (name, with_script(name, "_", total.upper.name)):
                            custom = _from_terms(own, Symbol(own), mean, block, None)
                            self._customs.add(own, block, custom)

    def _read_density(self, block: Block, chain: Chain) -> None:
        """After `X ~ Law(a, b)`, `f_X(x)` is `Law(x; a, b)`."""
        if [sign.op for sign in chain.signs] != ["~"]:
            return
        name, law = chain.members[0].key, chain.members[1]
        # Called, the name of the log-normal would read as a logarithm.
        if name in RANDOM_LETTERS and not law.key.startswith(("ln", "log")):
            taken = letters(law)
            point = next((x for x in (name.lower(), *"tuvws") if x not in taken), "ξ")
            left = span(f"f_{name}({point})")
            right = span(called_at(law, point))
            if (density := self._formulas.likeliest(right)) is not None:
                definition = PageDefinition("f", left, right, names(density), block, None)
                self._densities.add("f", block, definition)


def _count_of_logarithms(call: str, text: str) -> int:
    return text.count(f"log{call}") + text.count(f"ln{call}")


def _are_rivals(first: PageDefinition, second: PageDefinition) -> bool:
    """Whether one variable has two laws, each for its own case, such as "under the null"."""
    is_same = first.left.key.partition("(")[0] == second.left.key.partition("(")[0]
    is_near = first.block.display == second.block.display
    if not (is_same and is_near) or first.right.key == second.right.key:
        return False
    blocks = first.block, second.block
    return all(english.HYPOTHESIS.search(b.whole_sentence) for b in blocks)


def _from_terms(
    name: str, left: Term, right: Term, block: Block, chain: Chain | None
) -> PageDefinition:
    return PageDefinition(
        name, span(to_latex(left)), span(to_latex(right)), names(right), block, chain
    )


def _distinct(
    found: list[PageDefinition], key: Callable[[PageDefinition], str]
) -> list[PageDefinition]:
    first: dict[str, PageDefinition] = {}
    for definition in found:
        first.setdefault(key(definition), definition)
    return list(first.values())
