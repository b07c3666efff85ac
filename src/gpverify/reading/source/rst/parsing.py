"""The blocks of reStructuredText, as docutils finds them. No directive or role is run."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives, states

_DIRECTIVE_NAME = re.compile(r"(?<![\w.:+-])([\w.:+-]{1,80}?) ?::(?=\s|\Z)")
_ERROR = 3  # docutils' level from which it leaves out what it complains of


@dataclass(frozen=True)
class Part:
    """Lines that start at about `line`, without the indentation and marks of what holds them."""

    kind: Literal["text", "title", "comment", "directive"]
    lines: list[str]  # the first of a directive is what follows its name
    line: int
    name: str = ""  # of a directive
    level: int = 0  # of a title


class _Kept(nodes.inline):
    def __init__(self, part: Part) -> None:
        super().__init__("", "\n".join(part.lines))
        self.part = part


def _kept_text(text: str, lineno: int, memo: Any, parent: Any) -> tuple[list[Any], list[Any]]:
    """Leaves inline markup as it was written, since docutils gives it no places."""
    return [_Kept(Part("text", text.split("\n"), lineno))], []


class _KeptDirective(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        gap = max(0, self.content_offset + 1 - self.lineno)
        return [_Kept(Part("directive", [""] * gap + list(self.content), self.lineno, self.name))]


def parts(text: str) -> Iterator[Part]:
    """All but code, in order. Lines must end in a line feed, and hold no tabs."""
    # docutils has one table of directives. Documents are read in workers, which share it with none.
    for name in set(_DIRECTIVE_NAME.findall(text)):
        directives.register_directive(name.lower(), _KeptDirective)
    tree = utils.new_document("", _settings())
    inliner = states.Inliner()  # it cannot be subclassed: it builds patterns from its own class
    inliner.parse = _kept_text  # type: ignore[method-assign]
    Parser(inliner=inliner).parse(text, tree)
    return _parts(tree, 0)


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # never
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = sys.maxsize
    return settings


def _parts(node: nodes.Node, level: int) -> Iterator[Part]:
    if isinstance(node, _Kept):
        part = node.part
        is_title = isinstance(node.parent, nodes.title)
        yield Part("title", part.lines, part.line, level=level) if is_title else part
    elif isinstance(node, nodes.comment):
        yield Part("comment", node.astext().split("\n"), node.line or 0)
    elif isinstance(node, nodes.system_message):
        if node["level"] >= _ERROR:  # such as a table with a crooked border
            for left_out in node.findall(nodes.literal_block):
                yield Part("text", left_out.astext().split("\n"), node.get("line", 0))
    else:
        for child in node.children:
            yield from _parts(child, level + isinstance(node, nodes.section))
