"""Each relation sign of a page, with its two members and the words that lead up to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from gpverify.errors import Location
from gpverify.reading.latex.chains import ARROWS, Chain, Sign
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.scope import definable
from gpverify.reading.latex.shorthand.pairs import twins
from gpverify.reading.page import english
from gpverify.reading.page.outline import Block

_UNKNOWNS = frozenset("xyz")  # letters that are no coefficients
_HEADS_AHEAD = 8  # how far a run of rows is followed


@dataclass(frozen=True, eq=False)
class Link:
    """The sign at `index` of a chain. `number` counts the page's chains that have a sign."""

    block: Block
    chain: Chain
    index: int
    left: Span
    number: int
    words: str  # of its sentence, or between it and the chain before
    is_parallel: bool  # it stands beside the chain before, as in `a = 1, b = 2`
    skips: int = 0  # members between its two, which could not be read

    @property
    def sign(self) -> Sign:
        return self.chain.signs[self.index + self.skips]

    @property
    def right(self) -> Span:
        return self.chain.members[self.index + self.skips + 1]

    @property
    def location(self) -> Location:
        return self.block.locate(self.chain, self.index + self.skips)

    @property
    def line(self) -> int:
        return self.location.line

    @property
    def is_head(self) -> bool:
        """Whether it starts a chain, and does not carry on the display before."""
        return self.index == 0 and bool(self.chain.members[0].tokens)

    @property
    def is_last(self) -> bool:
        return self.index + self.skips == len(self.chain.signs) - 1

    @property
    def after_arrow(self) -> bool:
        return self.chain.link in ARROWS

    @property
    def is_equivalent(self) -> bool:
        """Whether ⇔, or words such as "equivalently", present it as saying what came before."""
        return self.chain.link == "⇔" or bool(english.EQUIVALENT.search(self.words))

    @property
    def is_later_row(self) -> bool:
        """Whether it stands under another relation of its display, and not beside one."""
        is_stacked = self.block.formula.display and not (self.is_parallel or self.chain.link)
        return is_stacked and self.block.position(self.chain) > 0

    @property
    def is_before_arrow(self) -> bool:
        following = self.block.chains[self.block.position(self.chain) + 1 :]
        return self.is_last and bool(following) and following[0].link in ARROWS

    @cached_property
    def is_consequence(self) -> bool:
        """Whether an arrow, or a word such as "hence", presents it as following from something."""
        return self.after_arrow or self.is_solution or english.last_cue(self.words) == "consequence"

    @cached_property
    def is_solution(self) -> bool:
        """Whether words such as "this holds if" present a name's value as a solution."""
        return bool(english.SOLVED.search(self.words)) and self._is_isolated

    @property
    def may_be_solution(self) -> bool:
        """Whether it is one, or a formula that is chosen, as after "so we set"."""
        is_chosen = english.CHOSEN.search(self.words) and self.right.names and self._is_isolated
        return self.is_solution or bool(is_chosen)

    @property
    def _is_isolated(self) -> bool:
        own = self.left.names
        is_name = len(own) == 1 and definable(self.left) and own.isdisjoint(self.right.names)
        return is_name and self.sign.op == "="

    @cached_property
    def is_announced(self) -> bool:
        """Whether words such as "let" or "where", or a label such as `H_0:`, introduce it."""
        is_labelled = self.chain.link == ":"
        is_cued = english.last_cue(self.words) == "definition" and not self.is_solution
        return is_labelled or self.is_imposed or is_cued

    @cached_property
    def is_imposed(self) -> bool:
        """Whether the words straight before it impose this very relation."""
        is_clause = self.words.endswith("such that ") and not self.block.formula.display
        is_said = english.imposes(self.words) and not (self.is_solution or self.is_equivalent)
        return self.sign.note.strip() == "!" or is_clause or is_said


class Links:
    """The links of a page, in order."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._of: dict[int, list[Link]] = {}
        self._heads: list[Link] = []
        shown: Chain | None = None  # the last chain of a display
        last: Sequence[Chain] = ()  # and all of its chains
        for block in blocks:
            words, before = block.sentence, None
            if is_second := bool(self._heads) and _is_imposed_too(block, self._heads):
                words = self._heads[-1].words
            ends = list(twins(last)) if len(block.chains) == 2 else []
            last = block.chains if block.formula.display else last
            for chain in (chain for chain in block.chains if chain.signs):
                parallel = _is_parallel(block, before, chain) if before else is_second
                words = words if parallel or before is None else ""
                words += f" {chain.link}" * (chain.link not in ("", "and", *ARROWS))
                members = list(chain.members)
                if shown and block.formula.display and not members[0].tokens:
                    members[0] = (ends.pop(0) if ends else shown).members[-1]
                self._of[id(chain)] = links = [
                    Link(block, chain, index, left, len(self._heads), words, parallel)
                    for index, left in enumerate(members[:-1])
                ]
                self._heads.append(links[0])
                shown, before = chain if block.formula.display else shown, chain

    def of(self, chain: Chain) -> list[Link]:
        return self._of.get(id(chain), [])

    def following(self, link: Link) -> list[Link]:
        """The first links of the next few chains in the same section."""
        heads = self._heads[link.number + 1 : link.number + 1 + _HEADS_AHEAD]
        return [head for head in heads if head.block.section == link.block.section]


def _is_imposed_too(block: Block, heads: Sequence[Link]) -> bool:
    """Whether it is the second display in "Suppose that $$…$$ and $$…$$", or one of a system."""
    last, between = heads[-1], block.before.strip(" ,.")
    if not (last.block.formula.display and last.block.display == block.display - 1):
        return False
    if between in ("", "and") and english.SEVERAL_EQUATIONS.search(last.words):
        rows = [head for head in heads[-_HEADS_AHEAD:] if head.words is last.words]
        unknowns = {name for row in rows for side in row.chain.members for name in side.names}
        # "The normal equations" may be one equation of matrices, and a lone name its solution.
        is_plain = all(map(str.islower, unknowns)) and len(block.chains) == 1
        # Letters may be coefficients, so a third display in the same ones may well be derived.
        has_news = any(side.names - unknowns for side in block.members)
        is_needed = len(rows) < len(unknowns) and (
            len(rows) == 1 or has_news or unknowns <= _UNKNOWNS
        )
        if is_plain and is_needed and not definable(block.chains[0].members[0]):
            return True
    return between == "and" and last.is_imposed


def _is_parallel(block: Block, before: Chain, chain: Chain) -> bool:
    """Whether two chains share a row, or are rows of what the words call a system."""
    between = block.formula.tex[before.members[-1].end : chain.members[0].start]
    is_beside = "\\\\" not in between or bool(english.SYSTEM.search(block.sentence))
    return is_beside and chain.link in ("", "and")
