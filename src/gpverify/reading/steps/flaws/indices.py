"""Sums, products, indices and bounds that are at odds with the rest of their formula or page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.cursor import Cursor, Head, heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import (
    Token,
    Tokens,
    commands,
    descend,
    first_summand,
    has,
    plain,
)
from gpverify.reading.page.formulas import MOMENT
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.flaws.found import Flaw, flaw

_INDEX = re.compile(r"([^\W\d])(?:=([^,]+))?")
_LOGARITHM = re.compile("-?(?:log|ln|ℓ)")
_DATA = frozenset("xyz")  # letters whose members are seldom all alike, as those of σ may be
_USUAL = 4  # sums that make a habit


@dataclass(frozen=True)
class _Total:
    """A sum or product. Its term reaches to the next `+` or `-`."""

    sign: Token
    index: str
    lower: str
    upper: str
    term: Tokens

    @property
    def names(self) -> list[Head]:
        return [head for head, _ in heads(self.term)]

    @property
    def families(self) -> set[str]:
        return {head.base for head in self.names if _is_at(head, self.index)}


def _totals(tokens: Tokens) -> Iterator[_Total]:
    for at, token in enumerate(tokens):
        yield from _totals(token.items)
        if token.sign in ("∑", "∏") and (total := _total(token, tokens[at + 1 :])):
            yield total


def _total(sign: Token, rest: Tokens) -> _Total | None:
    cursor = Cursor(rest)
    try:
        below, above, _ = cursor.scripts()
    except Refusal:
        return None
    term = first_summand(rest[cursor.at :])
    index = _INDEX.fullmatch(plain(below))
    return index and _Total(sign, index[1], index[2] or "", plain(above), term)


def _is_at(head: Head, index: str) -> bool:
    return any(token.name == index for token in descend([*head.below, *head.label]))


def _totals_of(chain: Chain) -> list[_Total]:
    summing = (member for member in chain.members if "∑" in member.key or "∏" in member.key)
    return [total for member in summing for total in _totals(member.tokens)]


def lost_indices(block: Block) -> Iterator[Flaw]:
    """The x of `∏ g(x_i) = ∏ h(x)`, which its chain has nowhere else without an index."""
    for chain in block.chains:
        totals = _totals_of(chain) if len(chain.members) > 1 else []
        written = [head for member in chain.members if totals for head, _ in heads(member.tokens)]
        for total in totals:
            start, end = total.sign.start, total.term[-1].end if total.term else 0
            outside = [head for head in written if not start < head.token.start < end]
            indexed = {head.base for head in outside if _is_at(head, total.index)}
            lost = indexed - {head.name for head in outside}
            is_bound = has(total.term, "∫") or MOMENT.search(plain(total.term))
            for head in () if is_bound else total.names:
                if head.name in lost and head.letters in _DATA:
                    yield flaw(
                        head.token.start, Excuse.LOST_INDEX, names=head.name, index=total.index
                    )


def multiplied_logarithms(block: Block) -> Iterator[Flaw]:
    """`log L = ∏ log p_i`, where the product should have become a sum."""
    for chain in (chain for chain in block.chains if _LOGARITHM.match(chain.members[0].key)):
        for total in _totals_of(chain):
            if total.sign.sign == "∏" and _LOGARITHM.match(plain(total.term).lstrip("([")):
                yield flaw(total.sign.start, Excuse.MULTIPLIED_LOGARITHMS)


def frozen_factors(block: Block) -> Iterator[Flaw]:
    """The second π_k of `π_k f_k / ∑_j π_k f_j`: a normaliser sums all of its numerator."""
    for _, above, below in commands(block.tokens, r"\frac"):
        if below and below[0].sign == "∑" and (total := _total(below[0], below[1:])):
            yield from _frozen(above, total)


def _frozen(numerator: Tokens, total: _Total) -> Iterator[Flaw]:
    above, below = ([t for t in descend(side) if not t.items] for side in (numerator, total.term))
    if len(above) != len(below):
        return
    changes = {(a.text, b.text) for a, b in zip(above, below, strict=True) if a.text != b.text}
    if len(changes) != 1 or (change := changes.pop())[1] != total.index:
        return
    for factor in _factors(total.term):
        names = {token.name for token in descend(factor[1:])}
        if change[0] in names and total.index not in names:
            yield flaw(
                factor[0].start, Excuse.FROZEN_FACTOR, names=plain(factor), index=total.index
            )


def _factors(term: Tokens) -> list[list[Token]]:
    """Each name or bracket, with its scripts and arguments."""
    found: list[list[Token]] = []
    for token in term:
        if not found or (token.name and found[-1][-1].sign not in ("_", "^")):
            found.append([])
        found[-1].append(token)
    return found


class Bounds:
    """How far each index of a page usually runs."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._ends: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._of_family: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._mentions = Counter(
            (block.section, name) for block in blocks for m in block.members for name in m.names
        )
        for total in (t for block in blocks for c in block.chains for t in _totals_of(c)):
            if len(total.upper) == 1 and total.upper.isalpha() and total.lower == "1":
                self._ends[total.index][total.upper] += 1
                self._of_family[total.index, total.upper] |= total.families

    def odd(self, block: Block) -> Iterator[Flaw]:
        """`∑_{n=1}^K x_n` where n runs to N and K ends another index, or an N for n."""
        for total in (total for chain in block.chains for total in _totals_of(chain)):
            ends = self._ends[total.index]
            if not ends[total.upper]:
                continue
            usual, count = ends.most_common(1)[0]
            shared = total.families & self._of_family[total.index, usual]
            if count < _USUAL * ends[total.upper] or not shared:
                continue
            is_borrowed = total.index == usual.lower() and (
                self._ends[total.upper.lower()][total.upper] >= _USUAL
            )
            is_alone = self._mentions[block.section, total.upper] == 1
            is_alone &= not re.search(r"population|\b(?:whole|all)\b", block.sentence)
            if is_borrowed or (is_alone and total.upper == usual.swapcase()):
                parts = {"index": total.index, "old": usual, "new": total.upper}
                yield flaw(total.sign.start, Excuse.ODD_BOUND, **parts)
