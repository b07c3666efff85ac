"""The places at which a page turns from one situation to another, as "if instead" does."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from gpverify.reading.latex.chains import Chain
from gpverify.reading.page.digressions import is_plain
from gpverify.reading.page.formulas import MOMENT
from gpverify.reading.page.outline import Block, last_sentences

_PARTS_OF_FORMULAS = (
    r"terms?|sums?|integrals?|factors?|lines?|steps?|equations?|(?:in)?equality|derivatives?"
    r"|partial|moments?|order|parts?|sides?|hand|way|words|variable|condition|expression|form\w*"
    r"|unknown|constraint|solution|method|approach|proof|property|fact|result|identity|one|thing|central|two|\$"
    r"|(?:is|was|has|and|gives)\b"
)
# Words after which what was supposed or found before need not hold.
_CHANGING = re.compile(
    r"\b(?:instead(?! of)|the alternative|(?:by|in) contrast|whereas|no longer|no such|merely"
    r"|(?:if|when|suppose|assume|whose)\b[^.,]{0,40}(?:\bnot|n't)(?!\.)|do not commute|be any"
    r"|now,? (?:we )?(?:suppose|assume|draw)(?! (?:also|further|in addition))"
    r"|(?:suppose|assume) now|for (?:an? )?(?:general|arbitrary) (?:\$|sequence)"
    rf"|(?:(?:the|a) (?:second|better|different)|another|any other) (?!(?:{_PARTS_OF_FORMULAS}))"
    r"|after (?:the |one |an? )?(?:update|upgrade|change|cent(?:r|er)ing)|we update"
    r"|halved|(?:doubl|tripl|quadrupl)(?:ing|ed)|(?:twice|times) as|corrected|repeating"
    r"|swapping(?! the (?:order|sum|int))"
    r"|without replacement|marginally|unconditionally|the exact (?:value|probability|answer)"
    r"|with the (?!same)[a-z']+ prior|for the (?!same|normal|posterior|prior)[a-z']+ distribution"
    r"|biased|unequal|heteros[ck]edastic|in that case)"
)
# Words that open the next case or part, which keeps the data but not the results of the last.
_NEXT_CASE = re.compile(r"\bcase (?:[2-9]|ii|b)\b|(?:^|\. )\W*\([b-f]\) |\bunder \$")
_CONDITION = re.compile(r"([^=~]+)(?:~(.+)|=([-\d./]+))")
_UNFINISHED = re.compile(rf"{MOMENT.pattern}|[∑∫∏∇]")
_WORD = re.compile(r"[a-z]{2,}")
_SHORT_CASE = 3  # displays
_WORDS_APART = 6  # more than it takes to link two formulas, and enough to change the subject


class Turns:
    """Only the two sentences that lead up to a display count: earlier ones are often asides."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._changes: list[int] = []  # the order of the first formula after the words
        self._cases: list[int] = []
        self._values: list[int] = []  # of the formulas that give a name another number or law
        self._numbered: list[int] = []  # of the cases that are marked as such
        self._displays = {block.order: block.display for block in blocks}
        self._earlier: dict[int, tuple[Block, Chain]] = {}  # by the identity of a chain
        self._outdated: dict[int, int] = {}  # where its left side comes to another number
        self._read_outcomes(blocks)
        self._read_numbers(blocks)
        leading: list[Block] = []
        values: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
        for place, block in enumerate(blocks):
            leading.append(block)
            for name, value in _statements(block):
                known = values[block.section, name]
                self._values += [block.order] if known and value not in known else []
                known.add(value)
            if block.formula.display:
                self._read(leading)
                leading = []
                for name, value in _statements_after(block, blocks[place + 1 : place + 2]):
                    if values[block.section, name] - {value}:
                        self._changes.append(block.order)
                        self._cases.append(block.order)
        self._changes.sort()
        self._cases.sort()

    def _read_outcomes(self, blocks: Sequence[Block]) -> None:
        """A moment that is worked out twice shows a turn, in whatever words that is made."""
        last: dict[tuple[int, str, str], tuple[Block, Chain, int]] = {}
        words, spelt = 0, -1
        for block in blocks:
            words += len(_WORD.findall(block.before.rpartition("$")[2]))
            for chain in filter(_is_outcome, block.chains):
                key = block.section, block.part, chain.members[0].key
                is_plain_lead = chain.members[-1].names or is_plain(block.sentence)
                if key in last and words - last[key][2] >= (_WORDS_APART if is_plain_lead else 1):
                    earlier, stated, _ = last[key]
                    self._earlier[id(chain)] = earlier, stated
                    if spelt < earlier.order and _are_different_numbers(stated, chain):
                        self._changes.append(block.order)
                        self._cases.append(block.order)
                last[key] = block, chain, words
            if any(not MOMENT.match(name) for name, _ in _statements(block)):
                spelt = block.order

    def _read_numbers(self, blocks: Sequence[Block]) -> None:
        """A quantity that comes to another number has lost the old one."""
        last: dict[tuple[int, str], Chain] = {}
        for block in blocks:
            for chain in filter(_is_equation, block.chains):
                key = block.section, chain.members[0].key
                if key in last and _are_different_numbers(last[key], chain):
                    self._outdated[id(last[key])] = block.order
                if block.formula.display or MOMENT.match(key[1]):
                    last[key] = chain

    def worked_out_before(self, chain: Chain) -> tuple[Block, Chain] | None:
        """Where the moment or probability that a chain works out had its value, some way back."""
        return self._earlier.get(id(chain))

    def is_outdated(self, chain: Chain, block: Block) -> bool:
        return self._outdated.get(id(chain), block.order) < block.order

    def _read(self, leading: Sequence[Block]) -> None:
        words = last_sentences(leading[-1].before, 2)
        for pattern in (_CHANGING, _NEXT_CASE):
            for found in pattern.finditer(words):
                after = leading[-1 - min(words.count("$", found.start()), len(leading) - 1) :]
                # A change that formulas spell out leaves the rest as it was.
                is_spelt = any(any(_statements(block)) for block in after)
                is_change = pattern is _CHANGING and not is_spelt
                self._changes += [after[0].order] if is_change else []
                self._cases.append(after[0].order)
                self._numbered += [after[0].order] if pattern is _NEXT_CASE else []

    def is_short_case(self, block: Block, later: Block) -> bool:
        """Whether a turn, and then `later`, soon follow. In a proof, only a new case is a turn."""
        if later.display - block.display > 3 * _SHORT_CASE:
            return False
        orders = self._numbered if block.part == "proof" else self._cases
        place = bisect_right(orders, block.order)
        following = orders[place : place + 1]
        return any(self._displays[order] - block.display <= _SHORT_CASE for order in following)

    def changes(self, earlier: Block, later: Block) -> bool:
        """Whether words between two formulas change the situation, and no formula says how."""
        return _has_between(self._changes, earlier, later)

    def separate(self, earlier: Block, later: Block, by_values: bool) -> bool:
        """Whether another case begins between two formulas, in words or else by a new value."""
        orders = [self._cases, self._values] if by_values else [self._cases]
        return any(_has_between(own, earlier, later) for own in orders)


def _is_outcome(chain: Chain) -> bool:
    """Whether it gives a moment, probability or gradient a value that is fully worked out."""
    left, value = chain.members[0].key, chain.members[-1].key
    is_moment = MOMENT.match(left) or left.startswith("∇")
    return bool(_is_equation(chain) and is_moment and not _UNFINISHED.search(value))


def _is_equation(chain: Chain) -> bool:
    has_subject = chain.signs and chain.members[0].names
    return bool(has_subject) and all(sign.op in ("=", "≈") for sign in chain.signs)


def _are_different_numbers(first: Chain, second: Chain) -> bool:
    ends = first.members[-1], second.members[-1]
    return ends[0].key != ends[1].key and not (ends[0].names or ends[1].names)


def _statements(block: Block) -> list[tuple[str, str]]:
    """What an inline formula gives a number or a law, with that number or law."""
    chains = () if block.formula.display else block.chains
    return [
        (chain.members[0].key, chain.members[-1].key)
        for chain in chains
        if len(chain.signs) == 1
        if chain.signs[0].op == "~" or (chain.signs[0].op == "=" and not chain.members[1].names)
    ]


def _statements_after(display: Block, following: Sequence[Block]) -> list[tuple[str, str]]:
    """Those of an "if X ~ …" or "for a = 2" that ends a display or its sentence."""
    written = (_CONDITION.fullmatch(x.key) for chain in display.chains for x in chain.conditions)
    found = [(match[1], match[2] or match[3]) for match in written if match]
    for block in following:
        found += _statements(block) if block.is_in_sentence_of(display) else []
    return found


def _has_between(orders: Sequence[int], earlier: Block, later: Block) -> bool:
    return bisect_right(orders, earlier.order) < bisect_right(orders, later.order)
