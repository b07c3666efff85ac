"""Finds the pieces of a document with the scanner for its kind of file."""

from pathlib import Path

from gpverify.reading.source.book.settings import borrow_from_book
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped, Passage
from gpverify.reading.source.markdown.scanning import scan_markdown
from gpverify.reading.source.rst.scanning import scan_rst
from gpverify.reading.source.tex.scanning import scan_latex

_SCANNERS = {
    **dict.fromkeys((".tex", ".sty", ".ltx", ".rnw"), scan_latex),
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd"), scan_markdown),
    ".rst": scan_rst,
}


def scan(path: Path) -> Document:
    document = Document(path, _scan_passage)
    if _SCANNERS.get(path.suffix.lower()) is not scan_latex:
        borrow_from_book(document)
    document.read(path)
    return document


def _scan_passage(passage: Passage, document: Document) -> None:
    """An included file with another suffix, such as `.inc`, is in its document's format."""
    usual = _SCANNERS.get(document.path.suffix.lower(), scan_markdown)
    _SCANNERS.get(passage.suffix, usual)(Mapped.of(passage), document)
