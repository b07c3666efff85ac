"""Tells gpverify's reports from the user's files, which a report must never replace."""

import re
from pathlib import Path

_HEAD_BYTES = 2048
# Reports of every release start like this. A formatter or git may have changed the white space.
_HEADS = {
    ".md": rb"\s*## gpverify: .*\s+\|.* refuted *\|.* open *\|",
    ".html": rb"(?s).*<title>\s*gpverify audit: ",
    ".json": rb'\s*\{\s*"schema":\s*\d+,\s*"exit_code":',
    ".xml": rb'(?s).*<testsuites\s+name="gpverify"',
}
_ADDED_NOTES = rb"\nReproduce with `.*\n\s*\S"  # text after a Markdown report's last line


def is_report(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in _HEADS:
        return False
    try:
        with path.open("rb") as file:
            if not re.match(_HEADS[suffix], head := file.read(_HEAD_BYTES)):
                return False
            return suffix != ".md" or not re.search(_ADDED_NOTES, head + file.read())
    except OSError:
        return False
