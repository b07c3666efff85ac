"""The part of a document that is read again for each edit, which is kept as short as will do."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from gpverify.audit.diagnosis.mending.requests import CheckedPage, FailingStep, content
from gpverify.audit.running.serving import extend_time_limit
from gpverify.errors import Location
from gpverify.reading.documents import as_directives
from gpverify.reading.revising.drafts import Draft, cut, window
from gpverify.reading.source.formats import scan
from gpverify.reading.source.pieces import Formula, Piece

_BEFORE, _AFTER = (600, 2500), 300  # characters of math around the places that bear on a step
_SHARE = 0.5  # of the usual part, above which a shorter one is not worth a try
_SECONDS_A_PIECE = 0.002


def draft_for(page: CheckedPage, step: FailingStep) -> tuple[Draft, bool]:
    """A draft, and whether it is of the whole document.

    A short one will do if the step is read in it just as in the document.
    """
    pieces = _pieces(page)
    start, end = window(pieces, step.key[0])
    usual = pieces[start:end]
    positions = _positions(usual, step.places)
    for before in _BEFORE if positions else ():
        kept = sorted({start + near for at in positions for near in _around(usual, at, before)})
        if _size([pieces[at] for at in kept]) < _SHARE * _size(usual):
            draft = _draft(page, tuple(kept))
            if content(draft.steps.get(step.key)) == step.content:
                return draft, False
    return _draft(page, tuple(range(start, end))), len(usual) == len(pieces)


def _positions(pieces: Sequence[Piece], places: Collection[Location]) -> set[int]:
    """Those of the formulas that hold these places."""
    openings = [(at, p.location) for at, p in enumerate(pieces) if isinstance(p, Formula)]
    found: set[int] = set()
    for place in places:
        own = [(at, x.line) for at, x in openings if replace(x, line=place.line) == place]
        line = max((line for _, line in own if line <= place.line), default=None)
        found.update(at for at, other in own if other == line)
    return found


def _around(pieces: Sequence[Piece], position: int, before: int) -> range:
    first, last, after = position, position + 1, _AFTER
    while first and before > 0:
        first -= 1
        before -= _size([pieces[first]])
    while last < len(pieces) and after > 0:
        after -= _size([pieces[last]])
        last += 1
    return range(first, last)


def _size(pieces: Sequence[Piece]) -> int:
    return sum(len(piece.tex) for piece in pieces if isinstance(piece, Formula))


@lru_cache(maxsize=1)
def _pieces(page: CheckedPage) -> Sequence[Piece]:
    pieces = scan(page.file).pieces
    extend_time_limit(len(pieces) * _SECONDS_A_PIECE)
    return pieces


@lru_cache(maxsize=len(_BEFORE) + 1)
def _draft(page: CheckedPage, kept: tuple[int, ...]) -> Draft:
    """The pieces at these positions, each after the directives that still hold there."""
    pieces, chosen = _pieces(page), list[Piece]()
    for previous, at in pairwise((-1, *kept)):
        skipped = pieces[previous + 1 : at + 1]
        chosen += cut(skipped, len(skipped) - 1, len(skipped))
    options = as_directives(page.file, page.assume, page.define)
    return Draft(chosen, options, {place for place, _ in page.failing})
