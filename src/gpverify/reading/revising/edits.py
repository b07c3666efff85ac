"""An edit of a formula, as TeX to read and as a change to the author's own text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gpverify.claims.pages import Change
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Formula

_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")
_CONTEXT = 40  # characters that a change may grow to, so that its place is plain


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a formula's TeX, in which macros are expanded."""

    formula: Formula
    start: int
    end: int

    @property
    def tex(self) -> str:
        return self.formula.tex[self.start : self.end]

    @property
    def source(self) -> Mapped:
        return self.formula.source[self.start : self.end]

    def in_file(self) -> tuple[int, int] | None:
        """Where the author wrote just this. A part of a macro's body has no such place."""
        whole = self.formula.source
        passage = whole.passage_at(self.start)
        found = self.source.range_in(passage)
        if found is None or passage.text[slice(*found)] == self.tex:
            return found
        beside = whole[max(0, self.start - 1) : self.start], whole[self.end : self.end + 1]
        for other in (part.range_in(passage) for part in beside if part.text):
            if other and other[0] < found[1] and found[0] < other[1]:
                return None
        return found

    def written(self) -> str | None:
        found = self.in_file()
        return found and self.formula.source.passage_at(self.start).text[slice(*found)]


@dataclass(frozen=True)
class Edit:
    """`parts` in the place of `old`. The likelier the slip, the lower the `cost`.

    `around` are ever wider stretches that hold `old`.
    """

    old: Excerpt
    parts: tuple[str | Excerpt, ...]
    cost: float
    around: tuple[Excerpt, ...] = ()

    def applied_to(self, whole: Excerpt) -> str:
        """The TeX of a stretch that holds the edit."""
        tex = self.old.formula.tex
        parts = [part if isinstance(part, str) else part.tex for part in self.parts]
        return _joined([tex[whole.start : self.old.start], *parts, tex[self.old.end : whole.end]])

    def formula(self) -> Formula:
        """The edited formula. What is new stands at the place of what it replaces."""
        old, source = self.old, self.old.formula.source
        whole = self.applied_to(Excerpt(old.formula, 0, len(source)))
        new = whole[old.start : len(whole) - (len(source) - old.end)]
        middle = old.source.replaced_by(new)
        return replace(
            old.formula, source=Mapped.join([source[: old.start], middle, source[old.end :]])
        )

    def change(self) -> Change | None:
        """The edit in the author's notation, unless it would cut into a macro."""
        passage = self.old.formula.source.passage_at(self.old.start)
        inner = self.old.in_file()
        parts = [part if isinstance(part, str) else part.written() for part in self.parts]
        if inner is None or None in parts:
            return None
        text, (start, end) = passage.text, inner
        for found in (wider.in_file() for wider in self.around):
            holds = found and found[0] <= start and end <= found[1]
            if found and holds and found[1] - found[0] <= _CONTEXT:
                start, end = (start, end) if "\n" in text[slice(*found)] else found
        before, after = text[max(0, start - 20) : start], text[end : end + 1]
        middle = [text[start : inner[0]], *filter(None, parts), text[inner[1] : end]]
        new = _joined([before, *middle, after])
        new = new[len(before) : len(new) - len(after)]
        line, column = passage.line_and_column(start)
        return Change(
            replace(passage.start, line=line),
            column,
            *passage.line_and_column(end),
            text[start:end],
            new,
            passage.lines[line - 1],
        )


def _joined(parts: Sequence[str]) -> str:
    r"""The parts in a row, with a space where `\alpha` would run into `x`."""
    text = ""
    for part in parts:
        runs_on = part[:1].isalpha() and _ENDS_IN_COMMAND.search(text[-30:])
        text += f" {part}" if runs_on else part
    return text
