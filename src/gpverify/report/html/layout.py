"""A layered drawing of which claims rest on which. The template draws it.

Claims stand in rows below what they use. An edge that other edges imply is left out, and the long
edges of one claim share a lane between the boxes of each row that they cross.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

LARGEST = 400  # claims; a larger drawing could not be read
HEIGHT, PITCH, GAP, LANE = 26, 80, 9, 2
ROW_WIDTH = 840  # of the boxes in one row


@dataclass(eq=False)
class Slot:
    """A claim's box, or a lane for its edges. `x` is the middle and `y` the top."""

    claim: int
    row: int
    width: float
    x: float = 0
    neighbours: list["Slot"] = field(default_factory=list)

    @property
    def y(self) -> int:
        return self.row * PITCH + GAP


@dataclass(frozen=True)
class Drawing:
    """`edges` maps a claim and one that uses it to an SVG path."""

    width: int
    height: int
    boxes: list[Slot]
    edges: dict[tuple[int, int], str]


def draw(uses: Sequence[Sequence[int]], labels: Sequence[str]) -> Drawing | None:
    """Lay out the claims that use or are used by another. None if there are none or too many."""
    linked = {end for claim, used in enumerate(uses) for one in used for end in (claim, one)}
    if not 0 < len(linked) <= LARGEST:
        return None
    direct = _reduce({claim: uses[claim] for claim in sorted(linked)})
    boxes = _assign_rows(direct, {claim: 32 + 6.7 * len(labels[claim]) for claim in direct})
    slots = {(box.claim, box.row): box for box in boxes.values()}
    routes = {}
    for claim, used in direct.items():
        for one in used:
            crossed = range(boxes[one].row, boxes[claim].row)
            route = [slots.setdefault((one, row), Slot(one, row, LANE)) for row in crossed]
            routes[one, claim] = [*route, boxes[claim]]
    for route in routes.values():
        for upper, lower in pairwise(route):
            if lower not in upper.neighbours:
                upper.neighbours.append(lower)
                lower.neighbours.append(upper)
    rows: list[list[Slot]] = [[] for _ in range(1 + max(box.row for box in boxes.values()))]
    for slot in slots.values():
        rows[slot.row].append(slot)
    width = round(max(sum(slot.width + GAP for slot in row) for row in rows) * 1.08) + 2 * GAP
    _arrange(rows, width)
    height = (len(rows) - 1) * PITCH + HEIGHT + 2 * GAP
    edges = {ends: _path(route) for ends, route in routes.items()}
    return Drawing(width, height, list(boxes.values()), edges)


def _reduce(uses: Mapping[int, Sequence[int]]) -> dict[int, list[int]]:
    """The claims, each after those it uses, without implied edges or those that close a cycle."""
    direct: dict[int, list[int]] = {}
    ancestors: dict[int, set[int]] = {}

    def visit(claim: int) -> None:
        ancestors[claim] = set()
        for one in uses[claim]:
            if one not in ancestors:
                visit(one)
        used = [one for one in dict.fromkeys(uses[claim]) if one in direct]
        implied = set().union(*(ancestors[one] for one in used))
        direct[claim] = [one for one in used if one not in implied]
        ancestors[claim] = implied.union(used)

    for claim in uses:
        if claim not in ancestors:
            visit(claim)
    return direct


def _assign_rows(direct: Mapping[int, list[int]], widths: Mapping[int, float]) -> dict[int, Slot]:
    """Each claim in the first row with room, then lowered towards its users to shorten edges."""
    boxes: dict[int, Slot] = {}
    taken: dict[int, float] = defaultdict(float)
    users = defaultdict(list)
    for claim, used in direct.items():
        row = 1 + max((boxes[one].row for one in used), default=-1)
        while taken[row] and taken[row] + widths[claim] > ROW_WIDTH:
            row += 1
        boxes[claim] = Slot(claim, row, widths[claim])
        taken[row] += widths[claim]
        for one in used:
            users[one].append(boxes[claim])
    for claim, box in reversed(boxes.items()):
        if len(users[claim]) > len(direct[claim]):
            below = range(box.row + 1, min(user.row for user in users[claim]))
            taken[box.row] -= box.width
            box.row = max((r for r in below if taken[r] + box.width <= ROW_WIDTH), default=box.row)
            taken[box.row] += box.width
    return boxes


def _arrange(rows: list[list[Slot]], width: float) -> None:
    """Move each slot towards its neighbours above, then below, and at last on both sides."""
    for row in rows:
        _pack(row, dict.fromkeys(row, width / 2), width)
    for side in [-1, 1] * 6 + [0] * 12:
        for row in reversed(rows) if side == 1 else rows:
            wanted = {}
            for slot in row:
                near = [one.x for one in slot.neighbours if side in (0, one.row - slot.row)]
                wanted[slot] = fmean(near or [slot.x])
            row.sort(key=wanted.__getitem__)
            _pack(row, wanted, width)


def _pack(row: list[Slot], wanted: Mapping[Slot, float], width: float) -> None:
    """Place a row in order and without overlap, as near as least squares allows to `wanted`."""
    offset = 0.0
    pools: list[list[float]] = []  # runs of touching slots, as the shifts that each one wants
    for slot in row:
        slot.x = offset + (slot.width + GAP) / 2
        offset += slot.width + GAP
        pools.append([wanted[slot] - slot.x])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    shifts = [shift for pool in pools for shift in [fmean(pool)] * len(pool)]
    for slot, shift in zip(row, shifts, strict=True):
        slot.x += min(max(shift, 0), width - offset)


def _path(route: list[Slot]) -> str:
    path = f"M{route[0].x:.0f} {route[0].y + HEIGHT}"
    for upper, lower in pairwise(route):
        start, end = upper.y + HEIGHT, lower.y - 6
        if lower is route[-1]:  # arrows fan in along the top of the box
            reach = lower.width / 2 - 10
            x = lower.x + min(max((upper.x - lower.x) / 6, -reach), reach)
        else:
            x = lower.x
        middle = (start + end) // 2
        path += f"V{start}C{upper.x:.0f} {middle} {x:.0f} {middle} {x:.0f} {end}"
    return path + "v1"
