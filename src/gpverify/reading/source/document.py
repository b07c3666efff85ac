"""A document as it is being read: its pieces so far, its macros, and the files it includes."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gpverify.errors import GpverifyError, Location, Problem
from gpverify.reading.source.files import MAX_TEXT, ProjectFiles
from gpverify.reading.source.mapped import Mapped, Passage
from gpverify.reading.source.pieces import Directive, Formula, Piece, Prose, Unreadable
from gpverify.reading.source.tex.expansion.input import without_comments
from gpverify.reading.source.tex.expansion.notes import MARK, Doubt, Note
from gpverify.reading.source.tex.macros import Macros

MAX_INCLUSIONS = 1000
MAX_NESTING = 20

_UNKNOWN = r"\unexpanded "  # stands for what could not be expanded; the parser refuses it
_BARE_VERBS = ("suppose", "claim", "reset")
_VERBS = ("assume", "define", "trust", *_BARE_VERBS)
_DIRECTIVE = re.compile(r"\s*gpverify\b\s*(:?)\s*(\S*)(.*)", re.DOTALL | re.IGNORECASE)


class Document:
    """The pieces of a file and of all that it includes. `scan` adds those of one passage."""

    def __init__(self, path: Path, scan: Callable[[Passage, "Document"], None]) -> None:
        self.path = path
        self.main = path  # the file that its book is made from
        self.pieces: list[Piece] = []
        self.included: list[Path] = []
        self.passages: dict[tuple[str, int | None], Passage] = {}  # by path and cell
        self.files = ProjectFiles()
        self.macros = Macros()
        self.lenders = {path.resolve()}  # the files whose macros need not be borrowed again
        self._scan = scan
        self._open: list[Path] = []
        self.size = 0  # characters read

    @contextmanager
    def reporting(self, location: Location) -> Iterator[None]:
        """Turn an input error into a problem at this place, and go on."""
        try:
            yield
        except GpverifyError as error:
            self.pieces.append(Problem(location, error.message))

    @contextmanager
    def borrowing(self) -> Iterator[None]:
        """Keep only the macros of what is read meanwhile: it is no part of this document."""
        pieces, included, was = len(self.pieces), len(self.included), self.files.is_borrowing
        size, self.files.is_borrowing = self.size, True
        try:
            yield
        finally:
            del self.pieces[pieces:], self.included[included:]
            self.size, self.files.is_borrowing = size, was

    def define(self, text: Mapped) -> None:
        """Record the definitions in a text that is no part of the page."""
        with self.borrowing(), self.reporting(text.locate(0)):
            self.macros.expand(text, prose=True)

    def prose(self, text: Mapped) -> None:
        """Add words, and what their expansion noted in them. Their macros are already expanded."""
        position = 0
        for mark in MARK.finditer(text.text):
            self.pieces.append(Prose(text.text[position : mark.start()]))
            self._add_notes(mark[0])
            position = mark.end()
        self.pieces.append(Prose(text.text[position:]))

    def formula(self, tex: Mapped, location: Location, display: bool) -> None:
        """Add math whose macros are already expanded. `location` is that of its opening mark."""
        tex = without_comments(tex)
        if "\x01" in tex.text:
            notes = self._add_notes(tex.text)
            if any(isinstance(note, Problem) for note in notes):
                return
            plain = tex.sub(MARK)
            doubts = [n for n in notes if isinstance(n, Doubt) and n.concerns(plain.text)]
            if doubts and display:
                written = " ".join(plain.text.split())
                self.pieces.append(Unreadable(location, doubts[0].reason, written))
                return
            tex = tex.sub(MARK, _UNKNOWN) if doubts else plain
        self.pieces.append(Formula(tex, location, display))

    def _add_notes(self, text: str) -> list[Note]:
        """Add the pieces that the marks in a text stand for, and give all their notes."""
        notes = list(dict.fromkeys(self.macros.memory.notes.within(text)))
        self.pieces += [note for note in notes if not isinstance(note, Doubt)]
        return notes

    def directive(self, comment: Mapped, location: Location) -> None:
        """Add the directive that the text of a comment holds, if any. It is not yet expanded."""
        if found := self.directive_in(comment, location):
            self.pieces.append(found)

    def directive_in(self, comment: Mapped, location: Location) -> Directive | Problem | None:
        match = _DIRECTIVE.match(comment.text)
        if match is None or not (match[1] or match[2] in _VERBS):
            return None
        verb, argument = match[2].lower(), match[3].strip()
        if not match[1] or verb not in _VERBS:
            return Problem(location, f"expected `gpverify:` and then one of {', '.join(_VERBS)}")
        if verb in _BARE_VERBS and argument:
            return Problem(location, f"{verb} takes no argument")
        if verb not in _BARE_VERBS and not argument:
            return Problem(location, f"{verb} needs a {'reason' if verb == 'trust' else 'formula'}")
        if verb != "trust":
            argument = self.macros.expand(comment.replaced_by(argument)).sub(MARK, _UNKNOWN).text
        return Directive(verb, argument, location)

    @contextmanager
    def opened(self, path: Path) -> Iterator[list[Passage]]:
        """The passages of a file, which may not include itself while they are read."""
        passages = self.files.passages(path)
        self.size += sum(len(passage.text) for passage in passages)
        for passage in () if self.files.is_borrowing else passages:
            self.passages.setdefault((passage.start.path, passage.start.cell), passage)
        self._open.append(path.resolve())
        try:
            yield passages
        finally:
            self._open.pop()

    def read(self, path: Path) -> None:
        """Add the pieces of a file."""
        with self.reporting(Location(str(path), 0)), self.opened(path) as passages:
            for passage in passages:
                self._scan(passage, self)

    def admit(self, path: Path, name: str) -> None:
        """Count the file as included, or else say which limit forbids that."""
        if not path.resolve().is_relative_to(self.files.root(self.main.resolve().parent)):
            raise GpverifyError(f"{name} lies outside the project, so it is not included")
        if path.resolve() in self._open:
            raise GpverifyError(f"{name} includes itself")
        if len(self._open) > MAX_NESTING or len(self.included) >= MAX_INCLUSIONS:
            raise GpverifyError(f"over {MAX_INCLUSIONS} inclusions, or over {MAX_NESTING} deep")
        if self.size > MAX_TEXT:
            raise GpverifyError(f"{name} is not included: the document is already too large")
        self.included.append(path)
