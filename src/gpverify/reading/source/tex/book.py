"""Finds the main file of the book that a LaTeX chapter belongs to, and takes its macros."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gpverify.errors import GpverifyError
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.tex.commands.inclusions import Inclusions, Reached
from gpverify.reading.source.tex.commands.verbatim import without_chunks
from gpverify.reading.source.tex.macros import Macros

MAX_FOLDERS_UP = 3
MAX_CANDIDATES = 50  # in one folder

_CLASS = re.compile(r"^[^%\n]*\\documentclass\b(?![^{}]*\{subfiles\})", re.MULTILINE)
_NAMED = re.compile(
    r"^%+ *!\s*(?:TeX|Rnw) +root *= *(.*\S)|^[^%\n]*\\documentclass\s*\[([^][]+)\]\s*\{subfiles\}"
    r"|\bset_parent\([\"']([^\"']+)",
    re.IGNORECASE | re.MULTILINE,
)
_INCLUDES = re.compile(r"\\(?:input|include|sub(?:file|import)|import|SweaveInput)|child\s*=")
_LIKELY = re.compile(r"main|book|thesis|master|root|index|notes|paper", re.IGNORECASE)


def borrow_macros(text: str, document: Document) -> None:
    """Give a file without a class the macros that are in force where its book includes it."""
    if _CLASS.search(text):
        return
    chapter = document.path
    with document.borrowing():
        if named := _NAMED.search(text):
            name = named[named.lastindex or 0]
            paths = (chapter.parent / (name + suffix) for suffix in ("", ".tex"))
            main = next(filter(document.files.is_file, paths), None)
            if main and main.resolve().parent in _folders(document):
                _take(main, document, is_certain=True)
                return
        for main in _candidates(document):
            if _take(main, document, is_certain=False):
                return


def _folders(document: Document) -> list[Path]:
    """The chapter's folder and a few above it, as far as they lie in its project."""
    folder = document.path.resolve().parent
    folders = [folder, *folder.parents[:MAX_FOLDERS_UP]]
    root = document.files.project(folder)
    return [above for above in folders if root is None or above.is_relative_to(root)]


def _candidates(document: Document) -> Iterator[Path]:
    chapter = document.path.resolve()
    for folder in _folders(document):
        paths = [path for path in document.files.latex_files(folder) if path != chapter]
        paths.sort(key=lambda path: not _LIKELY.search(path.stem))
        yield from paths[:MAX_CANDIDATES]


def _take(main: Path, document: Document, is_certain: bool) -> bool:
    """Keep the macros of this file, if it includes the chapter or is certain to be its book."""
    macros, is_book = Macros(), is_certain
    document.main = main
    inclusions = Inclusions(document, wanted=document.path.resolve())
    with suppress(GpverifyError), document.borrowing(), document.opened(main) as (passage,):
        if is_certain or (_CLASS.search(passage.text) and _INCLUDES.search(passage.text)):
            try:
                macros.expand_file(without_chunks(Mapped.of(passage)), inclusions.commands)
            except Reached:
                is_book = True
    if is_book:
        macros.memory.meanings.keep_from(0)
        document.macros = macros
    else:
        document.main = document.path
    return is_book
