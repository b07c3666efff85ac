"""Finds the flaws of a page's formulas, and the step that each belongs to."""

from collections.abc import Iterator, Sequence

from gpverify.claims.claims import Unread
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.flaws import (
    bindings,
    brackets,
    calculus,
    indices,
    patterns,
    typesetting,
)
from gpverify.reading.steps.flaws.found import Flaw

_NEAR = 6  # formulas on each side, in which a bracket may be closed


class Flaws:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks, self._mentions = blocks, bindings.Mentions(blocks)
        self._differentials, self._bounds = calculus.Differentials(blocks), indices.Bounds(blocks)
        self._found = {block: [*self._search(at)] for at, block in enumerate(blocks)}

    def of_link(self, link: Link) -> Unread | None:
        """What is wrong with the form of a relation, whatever its role."""
        sides = (link.left, link.right) if link.is_head else (link.right,)
        own = (x for x in self._found[link.block] for s in sides if s.start <= x.offset < s.end)
        return next((one.why for one in own), None) or bindings.misbound(link, self._mentions)

    def outside_relations(self, block: Block) -> Flaw | None:
        """The first flaw in a part of the formula that is no side of a relation."""
        sides = [member for chain in block.chains if chain.signs for member in chain.members]
        found = self._found[block]
        own = [x for x in found if any(side.start <= x.offset < side.end for side in sides)]
        return next((x for x in found if all(x.why != other.why for other in own)), None)

    def _search(self, at: int) -> Iterator[Flaw]:
        block, near = self._blocks[at], self._blocks[max(at - _NEAR, 0) : at + _NEAR + 1]
        yield from brackets.unmatched(block, near)
        yield from brackets.crossed(block)
        yield from typesetting.unbraced_scripts(block)
        yield from typesetting.half_fractions(block)
        yield from typesetting.bare_commands(block)
        yield from calculus.uneven_derivatives(block)
        yield from self._differentials.lost(block)
        yield from indices.lost_indices(block)
        yield from indices.frozen_factors(block)
        yield from indices.multiplied_logarithms(block)
        yield from self._bounds.odd(block)
        yield from patterns.broken_patterns(block)
