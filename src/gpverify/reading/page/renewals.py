"""Where a page gives a letter a new meaning, which outdates what was worked out from the old."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.tokens import has
from gpverify.reading.latex.scope import definable
from gpverify.reading.page.formulas import MOMENT
from gpverify.reading.page.outline import Block

_LET = re.compile(r"\blet (?:\$,? (?:and )?){0,6}$")
_BE = re.compile(r"(?:,? (?:and )?\$){0,6} (?:now )?(?:be|denote|count)\b")
_MOST_LETTERS = 16  # that one result is traced back to


class Renewals:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._orders: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
        self._uses: dict[tuple[int, str], frozenset[str]] = {}  # of a function's first formula
        formulas: dict[tuple[int, str], str] = {}
        for block in (block for block in blocks if not block.formula.display):
            for chain in block.chains:
                first, last = chain.members[0], chain.members[-1]
                if _defines_function(chain) or [sign.op for sign in chain.signs] == ["~"]:
                    key = block.section, first.key
                    if first.tokens and formulas.get(key, last.key) != last.key:
                        self._orders[block.section, first.tokens[0].name].append(block.order)
                    formulas[key] = last.key
                elif len(chain.members) == len(first.tokens) == 1 and _is_introduced(block):
                    self._orders[block.section, first.key].append(block.order)
        for block in blocks:
            for chain in filter(_defines_function, block.chains):
                key = block.section, chain.members[0].tokens[0].name
                self._uses.setdefault(key, frozenset(chain.members[-1].names))

    def outdate(self, letters: Iterable[str], earlier: Block, later: Block) -> bool:
        """Whether one of the letters, or a function that one calls, has been renewed between."""
        found = list(letters)
        for letter in found:
            orders = self._orders.get((earlier.section, letter), [])
            if bisect_right(orders, earlier.order) < bisect_right(orders, later.order):
                return True
            more = self._uses.get((earlier.section, letter), frozenset()).difference(found)
            found += sorted(more)[: max(_MOST_LETTERS - len(found), 0)]
        return False


def _defines_function(chain: Chain) -> bool:
    first = chain.members[0]
    if [sign.op for sign in chain.signs] != ["="] or len(first.tokens) != 2 or chain.conditions:
        return False
    is_call = first.tokens[1].opener == "(" and not has(first.tokens, "'′")
    return is_call and definable(first) and not MOMENT.match(first.key.replace("P(", "p("))


def _is_introduced(block: Block) -> bool:
    return bool(_LET.search(block.sentence) and _BE.match(block.after))
