"""A document as it is being read: its pieces so far, its macros, and the files it includes."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gpverify.errors import GpverifyError, Location, Problem
from gpverify.reading.source.files import MAX_TEXT, ProjectFiles
from gpverify.reading.source.mapped import Mapped, Passage
from gpverify.reading.source.pieces import Directive, Formula, Piece, Prose
from gpverify.reading.source.tex.macros import Macros, without_comments

MAX_INCLUSIONS = 1000
MAX_NESTING = 20

_VERBS = ("assume", "define", "trust", "reset")
_DIRECTIVE = re.compile(r"\s*gpverify\b\s*(:?)\s*(\S*)(.*)", re.DOTALL | re.IGNORECASE)


class Document:
    """The pieces of a file and of all that it includes. `scan` adds those of one passage."""

    def __init__(self, path: Path, scan: Callable[[Passage, "Document"], None]) -> None:
        self.path = path
        self.pieces: list[Piece] = []
        self.included: list[Path] = []
        self.files = ProjectFiles()
        self.macros = Macros()
        self.lenders = {path.resolve()}  # the files whose macros need not be borrowed again
        self._scan = scan
        self._open: list[Path] = []
        self._size = 0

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
        self.files.is_borrowing = True
        try:
            yield
        finally:
            del self.pieces[pieces:], self.included[included:]
            self.files.is_borrowing = was

    def define(self, text: Mapped) -> None:
        """Record the definitions in a text that is no part of the page."""
        with self.borrowing(), self.reporting(text.locate(0)):
            self.macros.expand(text, prose=True)

    def prose(self, text: Mapped) -> None:
        """Add words. Their macros, if any, are already expanded."""
        self.pieces.append(Prose(text.text))

    def formula(self, tex: Mapped, location: Location, display: bool) -> None:
        """Add math whose macros are already expanded. `location` is that of its opening mark."""
        self.pieces.append(Formula(without_comments(tex), location, display))

    def directive(self, comment: Mapped, location: Location) -> None:
        """Add the directive that the text of a comment holds, if any. It is not yet expanded."""
        match = _DIRECTIVE.match(comment.text)
        if match is None or not (match[1] or match[2] in _VERBS):
            return
        verb, argument = match[2].lower(), match[3].strip()
        with self.reporting(location):
            if not match[1] or verb not in _VERBS:
                raise GpverifyError(f"expected `gpverify:` and then one of {', '.join(_VERBS)}")
            if verb == "reset" and argument:
                raise GpverifyError("reset takes no argument")
            if verb != "reset" and not argument:
                raise GpverifyError(f"{verb} needs a {'reason' if verb == 'trust' else 'formula'}")
            if verb != "trust":
                argument = self.macros.expand(comment.replaced_by(argument)).text
            self.pieces.append(Directive(verb, argument, location))

    def read(self, path: Path) -> None:
        """Add the pieces of a file."""
        with self.reporting(Location(str(path), 0)):
            passages = self.files.passages(path)
            self._open.append(path.resolve())
            for passage in passages:
                self._size += len(passage.text)
                self._scan(passage, self)
            self._open.pop()

    def include(self, name: str, beside: Path, optional: bool = False) -> None:
        """Add the pieces of the file that `beside` names, if it is within the limits."""
        folders = self.path.parent, beside.parent
        candidates = [folder / (name + suffix) for folder in folders for suffix in (".tex", "")]
        path = next(filter(self.files.is_file, candidates), None)
        if path is None:
            if optional:
                return
            raise GpverifyError(f"cannot find the included file {name}")
        if not path.resolve().is_relative_to(self.files.root(self.path.resolve().parent)):
            raise GpverifyError(f"{name} lies outside the project, so it is not included")
        if path.resolve() in self._open:
            raise GpverifyError(f"{name} includes itself")
        if len(self._open) > MAX_NESTING or len(self.included) >= MAX_INCLUSIONS:
            raise GpverifyError(f"over {MAX_INCLUSIONS} inclusions, or over {MAX_NESTING} deep")
        if self._size > MAX_TEXT:
            raise GpverifyError(f"{name} is not included: the document is already too large")
        self.included.append(path)
        self.read(path)
