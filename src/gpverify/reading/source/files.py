"""From a path to its text: one passage for most files, one for each text cell of a notebook."""

import logging
import os
import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from gpverify.claims.claims import Consulted
from gpverify.errors import GpverifyError, Location
from gpverify.reading.source.mapped import Passage
from gpverify.reading.source.notebooks import text_cells

MEGABYTE = 1 << 20
MAX_TEXT = 5 * MEGABYTE
MAX_NOTEBOOK = 50 * MEGABYTE  # its outputs count, though they are not read

_ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # the last takes any bytes, so nothing is guessed
_MARKS_OF_A_PROJECT = ("pyproject.toml", ".git")
_MARKS_OF_A_BOOK = (
    "_bookdown.yml", "_config.yml", "_quarto.yml", "conf.py", "mkdocs.yml", "myst.yml",
)  # fmt: skip
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")
_SPACES = re.compile("[\x01\x02\xa0\u2000-\u200b\u202f\u205f\u3000\ufeff]")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of an empty file


class ProjectFiles:
    """The reader's only way to the disk. It records all that it finds, for the cache to check."""

    def __init__(self) -> None:
        self.consulted: dict[Consulted, None] = {}
        self.is_borrowing = False  # whether files are now read for their macros alone

    def is_file(self, path: Path) -> bool:
        return self._look(path).kind == "file"

    def project(self, folder: Path) -> Path | None:
        """The nearest folder from this one up that is a project, or else a book."""
        folder = folder.resolve()
        for marks in (_MARKS_OF_A_PROJECT, _MARKS_OF_A_BOOK):
            for above in (folder, *folder.parents):
                if any(self._look(above / name).kind != "absent" for name in marks):
                    return above
        return None

    def root(self, folder: Path) -> Path:
        """The folder that inclusions may not leave."""
        return self.project(folder) or folder.resolve()

    def latex_files(self, folder: Path) -> list[Path]:
        """The LaTeX files in a folder, without links."""
        names = _latex_names(folder)
        self.consulted[replace(_found(str(folder)), sha256=_digest(names), borrowed=True)] = None
        return [folder / name for name in names]

    def passages(self, path: Path) -> list[Passage]:
        """The text of a document. A file that cannot be read raises an error that says why."""
        suffix = path.suffix.lower()
        if suffix != ".ipynb":
            return [Passage(_plain(self.text(path)), Location(str(path), 1), suffix)]
        cells = text_cells(self.text(path, MAX_NOTEBOOK))
        if sum(len(cell.text) for cell in cells) > MAX_TEXT:
            raise _too_large(MAX_TEXT)
        return [Passage(_plain(c.text), Location(str(path), 1, c.number), c.suffix) for c in cells]

    def text(self, path: Path, limit: int = MAX_TEXT) -> str:
        from bs4.dammit import UnicodeDammit

        found = self._look(path)
        data = _contents(path, limit)
        digest = sha256(data).hexdigest()
        self.consulted[replace(found, sha256=digest, borrowed=self.is_borrowing)] = None
        text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
        if _CONTROL.search(text):
            raise GpverifyError("this is not text in UTF-8, UTF-16 or Windows-1252")
        return text

    def _look(self, path: Path) -> Consulted:
        self.consulted[found := _found(str(path))] = None
        return found


def is_unchanged(file: Consulted) -> bool:
    """Whether consulting the file now would find the same."""
    if _found(file.path) != replace(file, sha256=None, borrowed=False):
        return False
    if file.sha256 is None:
        return True
    if file.kind == "other":
        return file.sha256 == _digest(_latex_names(Path(file.path)))
    try:
        data = _contents(Path(file.path), MAX_NOTEBOOK)
    except GpverifyError:
        return False
    return file.sha256 == sha256(data).hexdigest()


def _latex_names(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except OSError:
        return []
    return sorted(name for name in names if name.lower().endswith((".tex", ".rnw")))


def _digest(names: list[str]) -> str:
    return sha256(os.fsencode("/".join(names))).hexdigest()


def _found(path: str) -> Consulted:
    target = os.path.realpath(path)
    if os.path.isfile(path):  # noqa: PTH113 (unlike Path.is_file, it never raises)
        return Consulted(path, target, "file")
    return Consulted(path, target, "other" if os.path.lexists(path) else "absent")


def _contents(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise _too_large(limit)
        if not path.is_file():
            raise GpverifyError("this is not a regular file")
        return path.read_bytes()
    except OSError as error:
        raise GpverifyError(f"cannot read this file: {error.strerror}") from error


def _too_large(limit: int) -> GpverifyError:
    return GpverifyError(f"this file is larger than the limit of {limit // MEGABYTE} MB: split it")


def _plain(text: str) -> str:
    return _SPACES.sub(" ", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
