"""Follows each quantity from display to display, and from a proof to its theorem."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from gpverify.errors import Location
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page import english
from gpverify.reading.page.formulas import letters, quantity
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
    def location(self) -> Location:
        return self.block.locate(self.chain, -1)

    @property
    def line(self) -> int:
        return self.location.line

    @property
    def is_proportion(self) -> bool:
        return any(sign.op == "∝" for sign in self.chain.signs)


class Quantities:
    """Chains are told apart by identity, since a page may repeat one word for word."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._displays = [block for block in blocks if block.formula.display]
        self._earlier: dict[int, list[Statement]] = {}
        self._theorems: dict[int, list[Statement]] = {}
        self._proofs: dict[int, int] = {}
        histories: defaultdict[tuple[int, str, str], list[Statement]] = defaultdict(list)
        for block in blocks:
            for chain in filter(_gives_value, block.chains):
                key = quantity(chain.members[0])
                history = histories[block.section, block.part, key]
                recalled = history[-_RECALLED:][::-1]
                if chain.signs[0].op != "∝":  # a proportion cannot vouch for an equality
                    recalled = list(takewhile(lambda s: not s.is_proportion, recalled))
                self._earlier[id(chain)] = recalled
                # An inline value such as `t = 0`, or "if x = y", only names a case.
                is_case = not letters(chain.members[-1]) or english.SPECIAL.search(block.sentence)
                if block.formula.display or not is_case:
                    history.append(Statement(block, chain))
        for (section, part, key), history in histories.items():
            shown = [statement for statement in history if statement.block.formula.display]
            if part == "proof" and shown and (stated := histories.get((section, "theorem", key))):
                self._meet(shown[-1], stated[-_RECALLED:][::-1])

    def _meet(self, last: Statement, stated: list[Statement]) -> None:
        chain = last.chain
        stated = [statement for statement in stated if not statement.is_proportion]
        if len(chain.signs) == 1 and not self._earlier[id(chain)]:
            self._earlier[id(chain)] = stated
        elif not last.is_proportion:
            self._theorems[id(chain)] = stated
        else:
            return
        self._proofs |= {id(statement.chain): last.line for statement in stated}

    def proved_on(self, chain: Chain) -> int | None:
        """The line of the proof that a theorem's statement is compared with."""
        return self._proofs.get(id(chain))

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
        if statement.block.part != block.part or statement.block.display == block.display:
            return block.sentence
        return " ".join(other.before for other in self._displays[max(start, stop - 8) : stop])


def _gives_value(chain: Chain) -> bool:
    is_equal = all(sign.op in ("=", "∝", ":=") for sign in chain.signs)
    return bool(chain.signs and chain.members[0].tokens) and is_equal
