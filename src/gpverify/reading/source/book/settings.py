"""Finds the settings of a page's book, and borrows the macros that they hold or name."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gpverify.errors import GpverifyError, Location
from gpverify.reading.source.book.scripts import python_settings, script_definitions
from gpverify.reading.source.book.tables import DEFINES, Tree, definitions, entries
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped, Passage

if TYPE_CHECKING:
    import yaml

MAX_SETTINGS = 100_000  # values in one YAML file, with its aliases written out

_SETTINGS = (
    "_config.yml", "_quarto.yml", "_metadata.yml", "myst.yml", "mkdocs.yml", "_output.yml",
    "_site.yml", "_bookdown.yml", "conf.py",
)  # fmt: skip
_JEKYLL_TEMPLATES = (
    "_layouts/default.html", "_layouts/post.html", "_includes/head.html",
    "_includes/head-custom.html", "_includes/head/custom.html", "_includes/mathjax.html",
    "_includes/katex.html",
)  # fmt: skip
_CHAPTERS = ("rmd_files", "html", "latex")  # bookdown lists them once, or for each format
# The keys under which settings name a file that every page gets.
_NAMES_A_FILE = re.compile(
    r"in_header|before_body|include-(?:in-header|before-body)|file|path|extends|metadata-files"
    rf"|extra_javascript|html_js_files|mathjax_config_path|{'|'.join(_CHAPTERS)}"
)
_FOLDERS_OF_SCRIPTS = (".", "docs", "_static")
_MAY_DEFINE = re.compile(rf"{DEFINES.pattern}|[mM]acros|\bmath:")
_MAY_NAME_A_FILE = re.compile(r"\.(?:tex|sty|html|js|ya?ml|[Rq]?md)\b")
_INPUT = re.compile(r"\\(?:input|usepackage)\b")


def borrow_from_book(document: Document) -> None:
    """Define the macros of the settings above a page, of which the nearest have the last word."""
    for folder in reversed(_folders(document)):
        for name in _SETTINGS:
            _borrow_file(folder / name, document)
        if document.files.is_file(folder / "_config.yml"):
            for name in _JEKYLL_TEMPLATES:
                _borrow_file(folder / name, document)
        if _has_first_chapter(folder, document):
            _borrow_file(folder / f"index{document.path.suffix}", document)


def borrow_from_yaml(text: Mapped, document: Document) -> None:
    """Define the macros that some YAML holds, and those of the files that it names."""
    if not (
        _MAY_DEFINE.search(text.text) or _MAY_NAME_A_FILE.search(text.text) or "\\" in text.text
    ):
        return
    import yaml

    try:
        # Jekyll takes tabs where the standard does not. Composing builds no objects.
        root = yaml.compose(text.text.replace("\t", " "), yaml.BaseLoader)
        _borrow_tree(_tree(root, [MAX_SETTINGS]), text, document)
    except (yaml.YAMLError, RecursionError):
        if DEFINES.search(text.text):  # LaTeX was pasted in, as Pandoc's users often do
            document.define(text)


def is_jekyll(document: Document) -> bool:
    """Whether kramdown renders the page. Jupyter Book's settings have the same file name."""
    if "_posts" in document.path.resolve().parts:
        return True
    settings = (_text(folder / "_config.yml", document) for folder in _folders(document))
    return any(re.search(r"kramdown|jekyll", text) for text in settings)


def sphinx_settings(document: Document) -> str:
    """The text of the `conf.py` above a page."""
    return "\n".join(_text(folder / "conf.py", document) for folder in _folders(document))


def _folders(document: Document) -> list[Path]:
    """From the page's folder up to its project's."""
    folder = document.path.parent.resolve()
    root = document.files.root(folder)
    return [above for above in (folder, *folder.parents) if above.is_relative_to(root)]


def _has_first_chapter(folder: Path, document: Document) -> bool:
    """Whether the folder is a book whose chapters are joined into one, after its index."""
    suffix = document.path.suffix.lower()
    if suffix == ".qmd":
        return bool(re.search(r"type: *book", _text(folder / "_quarto.yml", document)))
    return suffix == ".rmd" and (
        document.files.is_file(folder / "_bookdown.yml")
        or "bookdown" in _text(folder / f"index{document.path.suffix}", document)
    )


def _text(path: Path, document: Document) -> str:
    """The text of a file of the project, or nothing if there is none that can be read."""
    files = document.files
    if files.is_file(path) and path.resolve().is_relative_to(files.root(document.path.parent)):
        with document.borrowing(), suppress(GpverifyError):
            return files.text(path)
    return ""


def _borrow_file(path: Path, document: Document) -> None:
    if path.resolve() in document.lenders or not (written := _text(path, document)):
        return
    document.lenders.add(path.resolve())
    text, suffix = Mapped.of(Passage(written, Location(str(path), 1))), path.suffix.lower()
    if suffix in (".yml", ".yaml"):
        borrow_from_yaml(text, document)
    elif suffix == ".py":
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            _borrow_tree(python_settings(written), text, document)
    elif suffix in (".js", ".html"):
        for definition in script_definitions(written):
            document.define(text.replaced_by(definition))
        if suffix == ".html" and DEFINES.search(written):
            document.define(text)
    elif suffix in (".tex", ".sty") or path.stem == "index" or _MAY_DEFINE.search(written):
        with document.borrowing():
            document.read(path)


def _borrow_tree(tree: Tree, place: Mapped, document: Document) -> None:
    folder = Path(place.locate(0).path).parent
    for key, value in entries(tree):
        if not isinstance(value, str):
            continue
        if _NAMES_A_FILE.fullmatch(key) and _MAY_NAME_A_FILE.search(value):
            if key in _CHAPTERS and (folder / value).resolve() == document.path.resolve():
                break  # a chapter has the macros of those before it
            if key not in ("file", "path") or not value.endswith("md"):  # not a table of contents
                for below in _FOLDERS_OF_SCRIPTS:
                    _borrow_file(folder / below / value, document)
        elif _INPUT.search(value):
            for name in re.findall(r"\\(?:input|usepackage)\{([\w./-]+)\}", value):
                for suffix in ("", ".tex", ".sty"):
                    _borrow_file(folder / (name + suffix), document)
        elif "<script" in value:
            for definition in script_definitions(value):
                document.define(place.replaced_by(definition))
    for definition in definitions(tree):
        document.define(place.replaced_by(definition))


def _tree(node: "yaml.Node | None", budget: list[int]) -> Tree:
    import yaml

    budget[0] -= 1
    if budget[0] < 0:
        raise yaml.YAMLError("too many values")
    if isinstance(node, yaml.MappingNode):
        pairs = [(key, value) for key, value in node.value if isinstance(key, yaml.ScalarNode)]
        return {key.value: _tree(value, budget) for key, value in pairs}
    if isinstance(node, yaml.SequenceNode):
        return [_tree(item, budget) for item in node.value]
    return node.value if node else ""
