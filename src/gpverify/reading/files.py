"""From a path to its text: one passage for most files, one for each Markdown cell of a notebook."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from gpverify.syntax.errors import GpverifyError, Location

MEGABYTE = 1 << 20
MAX_TEXT = 5 * MEGABYTE
MAX_NOTEBOOK = 50 * MEGABYTE  # its outputs count, though they are not read

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")
_SPACES = re.compile("[\xa0\u2000-\u200b\u202f\u205f\u3000\ufeff]")


@dataclass(frozen=True)
class Passage:
    """Text with plain spaces and line ends, and the place where it starts."""

    text: str
    start: Location


def passages(path: Path) -> list[Passage]:
    """The text of a document. A file that cannot be read raises an error that says why."""
    is_notebook = path.suffix.lower() == ".ipynb"
    try:
        text = _text(path, MAX_NOTEBOOK if is_notebook else MAX_TEXT)
    except OSError as error:
        raise GpverifyError(f"cannot read this file: {error.strerror}") from error
    cells = _markdown_cells(text) if is_notebook else {None: text}
    if sum(map(len, cells.values())) > MAX_TEXT:
        raise _too_large(MAX_TEXT)
    return [Passage(_plain(text), Location(str(path), 1, cell)) for cell, text in cells.items()]


def project_root(path: Path) -> Path:
    """The nearest folder above a file with a pyproject.toml or .git, else the file's own folder."""
    folders = path.resolve().parents
    marked = (f for f in folders if (f / "pyproject.toml").exists() or (f / ".git").exists())
    return next(marked, folders[0])


def _text(path: Path, limit: int) -> str:
    if path.stat().st_size > limit:
        raise _too_large(limit)
    if not path.is_file():
        raise GpverifyError("this is not a regular file")
    # Formulas look like noise to the library, so its threshold for noise is lifted.
    match = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=100.0).best()
    if match is None or _CONTROL.search(text := str(match)):
        raise GpverifyError("this is not text in UTF-8, UTF-16 or Windows-1252")
    return text


def _too_large(limit: int) -> GpverifyError:
    return GpverifyError(f"this file is larger than the limit of {limit // MEGABYTE} MB: split it")


def _plain(text: str) -> str:
    return _SPACES.sub(" ", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))


def _markdown_cells(text: str) -> dict[int | None, str]:
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        return {n: "".join(cell["source"]) for n, cell in cells if cell["cell_type"] == "markdown"}
    except json.JSONDecodeError as error:
        raise GpverifyError(f"this notebook is not valid JSON: {error}") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise GpverifyError("this is not a notebook: expected cells with a source each") from error
