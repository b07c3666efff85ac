"""The result cache: one JSON file an entry, in a folder that ignores itself in git.

An entry carries a checksum over its key and data, so one that is damaged, half written or in the
wrong place is a miss. The cache is only a saving, and no failure to use it is an error.
"""

import contextlib
import shutil
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import TypeVar

import msgspec

T = TypeVar("T")

FOLDER = ".gpverify_cache"
_LIBRARIES = ("gpverify", "sympy", "z3-solver", "mpmath", "gmpy2", "python-flint", "hypothesis")


@cache
def versions() -> dict[str, str]:
    """The versions of all that can change a verdict."""
    return {name: version(name) for name in _LIBRARIES} | {"python": python_version()}


def digest(*parts: object) -> str:
    """A hash of plain data whose `repr` is the same in every process."""
    return sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()


@cache
def _build() -> str:
    """Tells apart installs from two commits that have the same version number."""
    files = sorted(Path(__file__).parent.parent.rglob("*.py"))
    code = sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return digest(versions(), code)[:16]


class Cache:
    """With no root, it holds nothing."""

    def __init__(self, root: Path | None) -> None:
        usable = root is not None and not (root / FOLDER).is_symlink()
        self._folder = root / FOLDER / _build() if root and usable else None

    def get(self, key: str, kind: type[T]) -> T | None:
        if self._folder is None:
            return None
        try:
            checksum, _, data = (self._folder / key).read_bytes().partition(b"\n")
            return msgspec.json.decode(data, type=kind) if checksum == _sum(key, data) else None
        except (OSError, msgspec.DecodeError):
            return None

    def put(self, key: str, value: object) -> None:
        if self._folder is None or self._folder.is_symlink():
            return
        with contextlib.suppress(OSError, UnicodeError):
            data = msgspec.json.encode(value)
            if not self._folder.is_dir():
                self._create(self._folder)
            _write_new(self._folder / key, _sum(key, data) + b"\n" + data)

    @staticmethod
    def _create(folder: Path) -> None:
        """Make this build's folder, and drop those of other builds."""
        folder.mkdir(parents=True, exist_ok=True)
        _write_new(folder.parent / ".gitignore", b"*\n")
        for other in folder.parent.iterdir():
            if other != folder and other.is_dir():
                shutil.rmtree(other, ignore_errors=True)


def _write_new(file: Path, data: bytes) -> None:
    """Replace the file, never writing through a link that stands in its place."""
    file.unlink(missing_ok=True)
    with file.open("xb") as stream:
        stream.write(data)


def _sum(key: str, data: bytes) -> bytes:
    return sha256(key.encode() + data).hexdigest().encode()
