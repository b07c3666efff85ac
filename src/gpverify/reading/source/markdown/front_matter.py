"""The YAML at the top of a Markdown file: its title, its macros and its abstract."""

import re

from gpverify.reading.source.book.settings import borrow_from_yaml
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Heading
from gpverify.reading.source.running_text import OUTER_OPENER, read_running_text

_BLOCK = re.compile(r"\s*---[ \t]*\n(?=[\w#-])(.*?\n)(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_ABSTRACT = re.compile(r"^abstract: *[|>][-+]?((?:\n(?:[ \t].*)?$)+)", re.MULTILINE)
_YAML_LINES = re.compile(r"(?:(?:[ \t#-].*|[\w\"'][\w .\"'-]*:.*|[]}].*|)\n)++")


def read_front_matter(text: Mapped, document: Document) -> int:
    """Read the front matter, if there is any, and return where it ends."""
    block = _BLOCK.match(text.text)
    if block is None or not re.search(r"^[\w-]+:", block[1], re.MULTILINE):
        return 0
    if re.search(OUTER_OPENER, block[1]) and not _YAML_LINES.fullmatch(block[1]):
        return 0  # this is text between two rules
    if title := re.search(r"^title:(.*)", block[1], re.MULTILINE):
        document.pieces.append(Heading(title[1].strip(" \"'"), 0))
    borrow_from_yaml(text[slice(*block.span(1))], document)
    if abstract := _ABSTRACT.search(text.text, 0, block.end()):
        read_running_text(text[slice(*abstract.span(1))], document)
    return block.end()
