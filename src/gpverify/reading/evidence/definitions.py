"""A name that a page sets equal to a formula, and the steps that may rely on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from gpverify.reading.latex.chains import ARROWS, Chain
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page import english
from gpverify.reading.page.outline import Block


@dataclass(frozen=True)
class PageDefinition:
    """`left` stands for `right`. `name` is its symbol or family, or the letter of its function."""

    name: str
    left: Span
    right: Span
    uses: frozenset[str]
    block: Block
    chain: Chain | None  # None for notation that needs no definition
    has_gap: bool = False  # its cases may leave some arguments without a value
    usual: str | None = None  # the one range that is stated for its argument
    inner: tuple["PageDefinition", ...] = ()  # of the functions that `right` calls, innermost first

    @cached_property
    def is_case(self) -> bool:
        """Whether the definition only fixes a case, as `t = 0` does."""
        if self.chain is None:
            return False
        is_special = self.chain.link == ":" or english.SPECIAL.search(self.block.sentence)
        return bool(is_special) or not self.uses

    def serves(self, block: Block, chain: Chain) -> bool:
        """Whether a chain may use it at all. A plain number holds to the end of its section."""
        is_ahead = self.block.section == block.section and self.block.order <= block.order
        is_datum = is_ahead and not self.uses
        reaches = block.is_beside(self.block) or not self.is_case or is_datum
        reaches = reaches or self.is_cited_in(chain)
        if self.is_case and self.block.order > block.order:
            reaches = reaches and not english.AS_SPECIAL_CASE.match(self.block.after)
        is_derived = any(later.link in ARROWS for later in self._rows_after(block, chain))
        return self.chain is not chain and reaches and not is_derived

    def is_cited_in(self, chain: Chain) -> bool:
        """Whether a reference over one of the chain's signs points to it."""
        labels = self.block.labels if self.chain else ()
        return bool(labels) and any(r in labels for s in chain.signs for r in s.references)

    def follows(self, block: Block, chain: Chain) -> bool:
        return self.block.order > block.order or bool(self._rows_after(block, chain))

    def _rows_after(self, block: Block, chain: Chain) -> Sequence[Chain]:
        """The chains of a formula that follow `chain`, up to the one that holds the definition."""
        if self.block is not block or self.chain is None or not block.holds(chain):
            return ()
        return block.chains[block.position(chain) + 1 : block.position(self.chain) + 1]

    def is_local_to(self, block: Block, chain: Chain) -> bool:
        """Whether a refutation may rest on it: it leads up to the formula, or explains it."""
        if self.chain is None or (self.block is not block and self.is_cited_in(chain)):
            return True
        if later := self._rows_after(block, chain):
            between = block.formula.tex[chain.members[-1].end : later[-1].members[0].start]
            return "\\\\" not in between or any(row.link in ("where", "with") for row in later)
        is_earlier = self.block.order <= block.order
        if self.is_case:
            is_earlier = is_earlier and block.is_beside(self.block)
        same_section = self.block.section == block.section
        return same_section and (is_earlier or self.block.explains(block))

    @property
    def is_by_cases(self) -> bool:
        return self.right.key.startswith("cases")

    @property
    def is_function(self) -> bool:
        *_, before, last = (self.left.tokens[0], *self.left.tokens)
        return last.opener in ("(", "[") and before.sign not in ("^", "_")

    def __str__(self) -> str:
        if self.chain is None:
            return f"{self.left.key} in its usual sense"
        return f"{self.left.key} from line {self.block.locate(self.chain).line}"
