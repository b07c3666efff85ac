"""What a fenced block of Markdown holds, by the words after its opening fence."""

import re
from collections.abc import Callable

from gpverify.reading.source.blocks import NamedBlock, include, kind_of, read_math, within
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.notebooks import MAGIC
from gpverify.reading.source.rst.scanning import scan_rst
from gpverify.reading.source.tex.scanning import scan_latex

_MATH = ("math", "katex", "mathjax", "latexmath")
_RAW_LATEX = ("=latex", "=tex", "=beamer")
# `{note} Title` in MyST, and `{theorem, name="Bayes"}` in knitr, whose options are not text.
_NAMED = re.compile(r"[ \t]*\{[ \t]*(?P<name>=?[A-Za-z][\w:+-]*)(?P<settings>[ ,].*(?=\})|)\}")
_LANGUAGE = re.compile(r"[ \t]*(?:\{[^.]*\.)?([\w-]*)")
_ENGINE = re.compile(r"""\bengine *= *["'](\w+)""")
_CHILD = re.compile(r"""\bchild *= *(c\([^()]*\)|"[^"]*"|'[^']*')""")
_NOT_RUN = re.compile(r"\beval *= *F(?:ALSE)?\b")

ScanMarkdown = Callable[[Mapped], None]


def block_of(info: Mapped, content: Mapped) -> NamedBlock | None:
    """The block that a fence opens, or None for a listing such as ```python."""
    if named := _NAMED.match(info.text):
        engine = _ENGINE.search(named["settings"])
        block = NamedBlock.of(engine[1] if engine else named["name"], info[named.end() :], content)
        if child := _CHILD.search(named["settings"]):
            block.options["child"] = child[1]
        if _NOT_RUN.search(named["settings"]):
            block.options["eval"] = "false"
        return block
    language = "".join(_LANGUAGE.findall(info.text)[:1]).lower()
    if language in _MATH:
        return NamedBlock.of("math", info[:0], content)
    if language == "eval_rst" or language.startswith("ad-"):  # recommonmark's, and Obsidian's
        return NamedBlock.of(language.removeprefix("ad-").replace("_", "-"), info[:0], content)
    return None


def read_block(block: NamedBlock, document: Document, scan_markdown: ScanMarkdown) -> None:
    argument = block.argument.text.strip()
    if block.name in _MATH:
        read_math(block, document)
    elif block.name in _RAW_LATEX or (block.name == "raw" and argument in ("latex", "tex")):
        scan_latex(block.body, document)
    elif block.name == "eval-rst":
        scan_rst(block.body, document)
    elif block.name == "include":
        if block.options.keys().isdisjoint(["literal", "code"]):
            include(argument, block.argument, document)
    elif block.is_code:
        _read_code(block, document, scan_markdown)
    else:
        with within(kind_of(block.name, argument), document):
            scan_markdown(block.argument)
            scan_markdown(Mapped.join([block.body[:0].replaced_by("\n\n"), block.body]))


def _read_code(block: NamedBlock, document: Document, scan_markdown: ScanMarkdown) -> None:
    """Code gives text only through knitr's child documents and IPython's `%%latex`."""
    if (children := block.options.get("child")) and block.options.get("eval") != "false":
        for name in re.findall(r"""[^\s"',()\[\]][^"',()\[\]]*\.\w+""", children):
            include(name, block.argument, document)
    elif block.name == "code-cell" and (magic := MAGIC.match(block.body.text)):
        if magic["tex"]:
            scan_latex(block.body[magic.end() :], document)
        else:
            scan_markdown(block.body[magic.end() :])
