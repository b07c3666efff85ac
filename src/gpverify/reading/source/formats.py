"""Finds the pieces of a document with the scanner for its kind of file."""

from pathlib import Path

from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped, Passage
from gpverify.reading.source.markdown.scanning import scan_markdown
from gpverify.reading.source.tex.scanning import scan_latex

_SCANNERS = dict.fromkeys((".tex", ".sty", ".ltx"), scan_latex)


def scan(path: Path) -> Document:
    document = Document(path, _scan_passage)
    document.read(path)
    return document


def _scan_passage(passage: Passage, document: Document) -> None:
    _SCANNERS.get(passage.suffix, scan_markdown)(Mapped.of(passage), document)
