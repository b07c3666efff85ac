"""Keeps the outcome of each search for a mend, so that an edit elsewhere does not repeat it.

An outcome is filed under what bears on its step, with lines counted from that step. It is used
only if each line that it names still reads as it did.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from gpverify.audit.diagnosis.mending.requests import Mend
from gpverify.audit.running.cache import Cache, digest
from gpverify.claims.claims import Source
from gpverify.errors import Location


@dataclass(frozen=True)
class Outcome:
    """`mend` is None if the search found nothing. `lines` are the texts of those that it names."""

    origin: Location
    mend: Mend | None
    lines: tuple[str | None, ...]


class Memory:
    def __init__(self, source: Source, cache: Cache) -> None:
        self._cache = cache
        self._lines = {(start.path, start.cell): text.split("\n") for start, text in source.texts}

    def key(self, origin: Location, bearing: Iterable[tuple[Location, object]]) -> str:
        """`bearing` has each place that matters to the step at `origin`, with what is known."""
        top = replace(origin, line=0)
        filed = [(_moved(at, origin, top), self._line(at), known) for at, known in bearing]
        return digest("mend", sorted(map(repr, filed)))

    def get(self, key: str, origin: Location) -> Outcome | None:
        stored = self._cache.get(key, Outcome)
        if stored is None or stored.mend is None:
            return stored
        now = self._outcome(origin, _moved_mend(stored.mend, stored.origin, origin))
        return now if now.lines == stored.lines else None

    def put(self, key: str, origin: Location, mend: Mend | None) -> None:
        """A mend that brings in another definition is not kept, since the key does not cover it."""
        if mend is None or mend.is_local:
            self._cache.put(key, self._outcome(origin, mend))

    def _outcome(self, origin: Location, mend: Mend | None) -> Outcome:
        return Outcome(origin, mend, tuple(map(self._line, _places(mend))) if mend else ())

    def _line(self, place: Location) -> str | None:
        lines = self._lines.get((place.path, place.cell), [])
        return lines[place.line - 1] if 0 < place.line <= len(lines) else None


def _places(mend: Mend) -> Iterator[Location]:
    start = mend.change.location
    yield from (replace(start, line=line) for line in range(start.line, mend.change.end_line + 1))
    yield from (place for (place, _), _ in mend.mended)
    yield from filter(None, [mend.breaks])


def _moved(place: Location, old: Location, new: Location) -> Location:
    """Where it stands once the text around `old` has moved to `new`."""
    is_beside = replace(place, line=old.line) == old
    return replace(place, line=place.line + new.line - old.line) if is_beside else place


def _moved_mend(mend: Mend, old: Location, new: Location) -> Mend:
    change, start = mend.change, _moved(mend.change.location, old, new)
    end_line = change.end_line + start.line - change.location.line
    return replace(
        mend,
        change=replace(change, location=start, end_line=end_line),
        mended=tuple(((_moved(at, old, new), nth), verdict) for (at, nth), verdict in mend.mended),
        breaks=mend.breaks and _moved(mend.breaks, old, new),
    )
