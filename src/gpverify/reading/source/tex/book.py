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

_WHOLE = re.compile(r"^[^%\n]*?\\(?:documentclass\b|begin\{document\})", re.MULTILINE)
_BODY = re.compile(r"^[^%\n]*?\\begin\{document\}|\Z", re.MULTILINE)
_NAMED = re.compile(
    r"^%+ *!\s*(?:TeX|Rnw) +root *= *(.*\S)|^[^%\n]*?\\documentclass\s*\[([^][]+)\]\s*\{subfiles\}"
    r"|\bset_parent\([\"']([^\"']+)",
    re.IGNORECASE | re.MULTILINE,
)
_INCLUDES = re.compile(r"\\(?:input|include|sub(?:file|import)|import|SweaveInput)")
_LIKELY = re.compile(r"main|book|thesis|master|root|index|notes|paper", re.IGNORECASE)


def borrow_macros(text: str, document: Document) -> None:
    """Give a file without a class the macros that are in force where its book includes it."""
    named = _NAMED.search(text)
    if _WHOLE.search(text) and not (named and "{subfiles}" in text):
        return
    with document.borrowing():
        if named:
            name = named[named.lastindex or 0]
            paths = (document.path.parent / (name + suffix) for suffix in ("", ".tex"))
            main = next(filter(document.files.is_file, paths), document.path).resolve()
            is_near = main != document.path.resolve() and main.parent in _folders(document)
            if is_near and _take(main, document, is_named=True):
                return
        for main in _candidates(document):
            if _take(main, document, is_named=False):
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


def _take(main: Path, document: Document, is_named: bool) -> bool:
    """Keep the macros of this file, if it turns out to be the chapter's book."""
    document.main = main
    with suppress(GpverifyError), document.borrowing(), document.opened(main) as passages:
        text = without_chunks(Mapped.join(map(Mapped.of, passages)))
        if _WHOLE.search(text.text) and (is_named or _INCLUDES.search(text.text)):
            macros, is_book = _macros_before_chapter(text, document)
            # An author often comments out all chapters but one. The preamble still holds for them.
            if not is_book and (is_named or _mentions(text.text, main, document.path)):
                body = _BODY.search(text.text)
                macros, _ = _macros_before_chapter(text[: body.end() if body else 0], document)
                is_book = True
            if is_book:
                macros.memory.meanings.keep_from(0)
                document.macros = macros
                return True
    document.main = document.path
    return False


def _macros_before_chapter(book: Mapped, document: Document) -> tuple[Macros, bool]:
    """The macros up to where the chapter is included, and whether it is."""
    macros = Macros()
    try:
        macros.expand_file(book, Inclusions(document, wanted=document.path.resolve()).commands)
    except Reached:
        return macros, True
    return macros, False


def _mentions(text: str, main: Path, chapter: Path) -> bool:
    name = chapter.resolve().relative_to(main.parent).with_suffix("").as_posix()
    return bool(
        re.search(rf"{_INCLUDES.pattern}\*?\{{(?:\./)?{re.escape(name)}(?:\.tex)?\}}", text)
    )
