"""Named blocks, which MyST, reStructuredText, bookdown, Quarto and MkDocs write in their own ways.

A block holds text and math unless its name is known to mean code.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gpverify.errors import GpverifyError
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Boundary, Prose
from gpverify.reading.source.running_text import OUTER_OPENER, read_running_text

MAX_NESTING = 30  # of blocks, quotes and lists within each other

# Sphinx's and MyST's directives for code, and the engines of knitr and Quarto.
_CODE = re.compile(
    r"code(?:-block|-cell)?|sourcecode|literalinclude|highlight|doctest|test(?:code|setup|output)"
    r"|i?python3?|jupyter-\w+|plot|nb(?:in|out)put|graphviz|(?:di)?graph|mermaid|uml|tikz|toctree"
    r"|bibliography|productionlist|auto\w+|r|rscript|rcpp|julia|ojs|dot|stan|sql|(?:ba|z)?sh|c|cc"
    r"|cpp|css|js|node|d3|sass|scss|go|perl|ruby|scala|haskell|fortran\d*|octave|matlab|sas|stata"
    r"|awk|sed|cat|comment|verbatim|embed|exec|glue|webr(?:-r)?|pyodide(?:-python)?|shinylive-\w+"
)
_KINDS = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition",
    "cnj": "conjecture", "def": "definition", "exm": "example", "exr": "exercise",
    "sol": "solution", "soln": "solution", "rem": "remark", "proof": "proof", "ex": "exercise",
}  # fmt: skip
_OPTION = re.compile(r"[ \t]*(?::|#\| *)([\w-]+):(?:[ \t]+(.*))?(?:\n|\Z)")
_LATE_OPTION = re.compile(r"^[ \t]*:[a-z-]{3,}:(?:[ \t].*)?$", re.MULTILINE)
_YAML_OPTIONS = re.compile(r"[ \t]*---+[ \t]*\n(.*?)^[ \t]*---+[ \t]*(?:\n|\Z)", re.S | re.M)
_GAP = re.compile(r"(?P<gap>\n\s*\n)|(?P<opens>\{|\\begin\b)|(?P<closes>\}|\\end\b)|\\.|%.*")
_GOES_ON = re.compile(
    r"[&=<>+]|\\(?:\\|[lg]eq?|approx|propto|equiv|sim|times|cdot|right)(?![A-Za-z])"
)
_UNFINISHED = ("=", "+", "-", "<", ">", "&", "\\\\", r"\times", r"\cdot")


@dataclass(frozen=True)
class NamedBlock:
    name: str  # in lower case
    argument: Mapped  # what follows the name on its line
    options: dict[str, str]
    body: Mapped

    @classmethod
    def of(cls, name: str, argument: Mapped, content: Mapped) -> "NamedBlock":
        """The block whose content may start with options, as `:label: a` or between `---`."""
        if header := _YAML_OPTIONS.match(content.text):
            options, end = dict(re.findall(r"(?m)^ *([\w-]+): *(.*)", header[1])), header.end()
        else:
            options, end = leading_options(content.text, 0)
        return cls(name.lower(), argument, options, content[end:])

    @property
    def is_code(self) -> bool:
        return is_code(self.name)


def is_code(name: str) -> bool:
    return bool(_CODE.fullmatch(name.lower()))


def leading_options(text: str, position: int) -> tuple[dict[str, str], int]:
    """The options on the lines from `position` on, and where they end."""
    options = {}
    while option := _OPTION.match(text, position):
        options[option[1]], position = option[2] or "", option.end()
    return options, position


def kind_of(name: str, title: str = "") -> str:
    """What a block is: `theorem` for `prf:theorem`, `#thm-bayes`, or a note titled "Theorem 2"."""
    words = re.findall(r"[.#:{\s]([a-z]+)", f" {name.lower()}")
    titled = re.findall(r"^\W*([a-z]+)", title.lower())
    for word in (words[::-1] if ":" in name else words) + titled:
        if word in _KINDS or word in _KINDS.values():
            return _KINDS.get(word, word)
    return words[-1] if words else "div"


def mark_boundary(kind: str, opens: bool, document: Document) -> None:
    document.pieces += [Prose("\n\n"), Boundary(kind, opens)]


@contextmanager
def within(kind: str, document: Document) -> Iterator[None]:
    mark_boundary(kind, True, document)
    try:
        yield
    finally:
        mark_boundary(kind, False, document)


def read_math(block: NamedBlock, document: Document) -> None:
    """Add the displays of a math block, in which a blank line starts another equation."""
    tex = Mapped.join([block.argument, block.body[:0].replaced_by("\n"), block.body])
    tex = tex.sub(_LATE_OPTION)
    if re.match(rf"\s*(?:{OUTER_OPENER})", tex.text):
        read_running_text(tex, document)
        return
    for equation in _equations(tex):
        indent = len(equation) - len(equation.text.lstrip())
        if indent < len(equation):
            location = equation.locate(indent)
            with document.reporting(location):
                document.formula(document.macros.expand(equation), location, display=True)


def include(name: str, place: Mapped, document: Document, optional: bool = False) -> None:
    """Add the pieces of the file that is named at this place."""
    with document.reporting(place.locate(0)):
        if path := _admitted(name, place, document, optional):
            document.read(path)


def included_text(name: str, place: Mapped, document: Document, optional: bool) -> list[Mapped]:
    """The text of the file that is named at this place, for a formula to take in."""
    path = _admitted(name, place, document, optional)
    if path is None:
        return []
    with document.opened(path) as passages:
        return [Mapped.of(passage) for passage in passages]


def _admitted(name: str, place: Mapped, document: Document, optional: bool) -> Path | None:
    """The file beside the one that names it, beside the page, or in a folder above."""
    beside, root = Path(place.locate(0).path), document.files.root(document.path.parent)
    above = [folder for folder in beside.resolve().parents if folder.is_relative_to(root)]
    near = [beside.parent, document.path.parent]
    if document.path.suffix.lower() == ".qmd":  # Quarto starts from the page, even within a part
        near.reverse()
    folders = above[::-1] if name.startswith("/") else near + above
    paths = (folder / (name.lstrip("/") + suffix) for suffix in ("", ".tex") for folder in folders)
    path = next(filter(document.files.is_file, paths), None)
    if path:
        document.admit(path, name)
    elif not optional:
        raise GpverifyError(f"cannot find the included file {name}")
    return path


def _equations(tex: Mapped) -> Iterator[Mapped]:
    text, start, depth = tex.text, 0, 0
    for mark in _GAP.finditer(text):
        depth += bool(mark["opens"]) - bool(mark["closes"])
        if mark["gap"] and depth <= 0:
            before = text[max(0, mark.start() - 40) : mark.start()].rstrip()
            after = text[mark.end() : mark.end() + 200].lstrip()
            if not (before.endswith(_UNFINISHED) or _GOES_ON.match(after)):
                yield tex[start : mark.start()]
                start = mark.end()
    yield tex[start:]
