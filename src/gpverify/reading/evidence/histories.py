"""Follows each quantity from display to display, and from a proof to its theorem."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from gpverify.reading.latex.display import Chain
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page.formulas import quantity
from gpverify.reading.page.outline import Block

_RECALLED = 2  # earlier values that a new one may continue


@dataclass(frozen=True)
class Statement:
    """A chain of equalities, or of proportions, that ends in a value of its first member."""

    block: Block
    chain: Chain

    @property
    def value(self) -> Span:
        return self.chain.members[-1]

    @property
    def line(self) -> int:
        return self.block.locate(self.chain, -1).line

    @property
    def is_proportion(self) -> bool:
        return any(sign.op == "∝" for sign in self.chain.signs)


class Quantities:
    """Chains are told apart by identity, since a page may repeat one word for word."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._displays = [block for block in blocks if block.formula.display]
        self._earlier: dict[int, list[Statement]] = {}
        self._theorems: dict[int, list[Statement]] = {}
        self._openings: dict[int, Span] = {}
        histories: defaultdict[tuple[int, str, str], list[Statement]] = defaultdict(list)
        last: Chain | None = None
        for block in self._displays:
            for chain in (chain for chain in block.chains if chain.signs):
                if last and not chain.members[0].tokens:
                    self._openings[id(chain)] = last.members[-1]
                last = chain
                if chain.members[0].tokens and all(s.op in ("=", "∝", ":=") for s in chain.signs):
                    history = histories[block.section, block.part, quantity(chain.members[0])]
                    recalled = history[-_RECALLED:][::-1]
                    if chain.signs[0].op != "∝":  # a proportion cannot vouch for an equality
                        recalled = list(takewhile(lambda s: not s.is_proportion, recalled))
                    self._earlier[id(chain)] = recalled
                    history.append(Statement(block, chain))
        for (section, part, key), history in histories.items():
            if part == "proof" and (stated := histories.get((section, "theorem", key))):
                self._meet(history[-1], stated[-_RECALLED:][::-1])

    def _meet(self, last: Statement, stated: list[Statement]) -> None:
        chain = last.chain
        stated = [statement for statement in stated if not statement.is_proportion]
        if len(chain.signs) == 1 and not self._earlier[id(chain)]:
            self._earlier[id(chain)] = stated
        elif not last.is_proportion:
            self._theorems[id(chain)] = stated

    def opening(self, chain: Chain) -> Span:
        """Its first member, or the last one before it if it begins with a relation sign."""
        return self._openings.get(id(chain), chain.members[0])

    def earlier(self, chain: Chain) -> list[Statement]:
        """The latest statements with the same left side."""
        return self._earlier.get(id(chain), [])

    def theorem(self, chain: Chain) -> list[Statement]:
        """What the theorem states, if this is its proof's last word on the quantity."""
        return self._theorems.get(id(chain), [])

    def between(self, statement: Statement, block: Block) -> str:
        """The words that lead from an earlier statement to a display."""
        start = bisect_right(self._displays, statement.block.order, key=lambda b: b.order)
        stop = bisect_right(self._displays, block.order, key=lambda b: b.order)
        if statement.block.part != block.part:
            return block.sentence
        return " ".join(other.before for other in self._displays[max(start, stop - 8) : stop])
