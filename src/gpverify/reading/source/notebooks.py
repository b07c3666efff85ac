"""The cells of a notebook that hold text rather than code."""

import json
import re
from dataclasses import dataclass
from typing import Any

from gpverify.errors import GpverifyError

# A first line by which IPython renders a code cell, and the suffix of the format that follows.
MAGIC = re.compile(r"\s*%%(?:(?P<tex>latex)|markdown|html|HTML)\b.*")
_RAW_FORMATS = {"text/latex": ".tex", "text/restructuredtext": ".rst", "text/x-rst": ".rst"}
_RAW_CODE = ("text/x-python",)


@dataclass(frozen=True)
class Cell:
    number: int  # counted from 1, code cells included
    suffix: str  # of a file in the same format
    text: str


def text_cells(notebook: str) -> list[Cell]:
    try:
        cells = enumerate(json.loads(notebook)["cells"], 1)
        return [text for number, cell in cells if (text := _as_text(number, cell))]
    except json.JSONDecodeError as error:
        raise GpverifyError(f"this notebook is not valid JSON: {error}") from error
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise GpverifyError("this is not a notebook: expected cells with a source each") from error


def _as_text(number: int, cell: dict[str, Any]) -> Cell | None:
    if cell["cell_type"] == "markdown":
        return Cell(number, ".md", "".join(cell["source"]))
    text = "".join(cell.get("source", ""))
    if cell["cell_type"] == "raw":
        about = cell.get("metadata", {})
        kind = about.get("raw_mimetype") or about.get("format")
        return None if kind in _RAW_CODE else Cell(number, _RAW_FORMATS.get(kind, ".md"), text)
    if magic := MAGIC.match(text):
        blanked = re.sub(r"\S", " ", magic[0]) + text[magic.end() :]
        return Cell(number, ".tex" if magic["tex"] else ".md", blanked)
    return None
