"""Look-up of what a page says about a name, nearest first, in time independent of its length."""

from bisect import bisect_right
from collections import defaultdict
from typing import Generic, TypeVar

from gpverify.reading.page.outline import Block

T = TypeVar("T")

_REACH = 12  # statements about one name that are considered on each side of a display


class Nearby(Generic[T]):
    """Items filed under names. They must be added in the order of the page."""

    def __init__(self) -> None:
        self._filed: defaultdict[str, list[tuple[Block, T]]] = defaultdict(list)

    def add(self, name: str, block: Block, item: T) -> None:
        self._filed[name].append((block, item))

    def near(self, name: str, block: Block) -> list[T]:
        """What leads up to a block or explains it, then earlier items, then its section's rest."""
        if not (filed := self._filed.get(name)):
            return []
        split = bisect_right(filed, block.order, key=lambda entry: entry[0].order)
        earlier = filed[max(split - _REACH, 0) : split][::-1]
        later = [e for e in filed[split : split + _REACH] if e[0].section == block.section]

        def rank(other: Block) -> int:
            if block.is_beside(other):
                return 0
            return 1 if other.section == block.section else 2

        return [item for _, item in sorted(earlier + later, key=lambda entry: rank(entry[0]))]
