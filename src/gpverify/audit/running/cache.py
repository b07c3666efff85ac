"""The result cache: one JSON file an entry, in a folder that ignores itself in git.

An entry is signed with a secret that is kept outside the project. So one that is damaged, in the
wrong place or written by somebody else is a miss. No failure to use the cache is an error.
"""

import contextlib
import hmac
import os
import shutil
import tempfile
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Literal, TypeVar

import msgspec
from platformdirs import user_cache_path

T = TypeVar("T")
Shelf = Literal["judgements", "documents"]

FOLDER = ".gpverify_cache"
HOME_VARIABLE = "GPVERIFY_HOME"
_SECRET_BYTES = 32
_LIBRARIES = ("gpverify", "sympy", "z3-solver", "mpmath", "gmpy2", "python-flint", "hypothesis")
# These parts make statements or show results, so they cannot change a statement's judgement.
_NOT_JUDGING = {
    "reading",
    "authoring",
    "report",
    "proofs",
    "cli",
    "pytest_plugin",
    "pytest_items",
    "testing",
}


@cache
def versions() -> dict[str, str]:
    """The versions of all that can change a verdict."""
    return {name: version(name) for name in _LIBRARIES} | {"python": python_version()}


def digest(*parts: object) -> str:
    """A hash of plain data whose `repr` is the same in every process."""
    return sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()


@cache
def build(shelf: Shelf, package: Path = Path(__file__).parents[2]) -> str:
    """A hash of the code that a shelf's entries depend on. Two commits may share a version."""
    left_out = _NOT_JUDGING if shelf == "judgements" else set()
    code = sha256()
    for file in sorted(package.rglob("*.py")):
        if file.relative_to(package).parts[0].removesuffix(".py") not in left_out:
            code.update(file.read_bytes())
    return digest(versions(), code.hexdigest())[:16]


class Cache:
    """One shelf of a project's cache. With no root, or no secret, it holds nothing."""

    def __init__(self, root: Path | None, shelf: Shelf = "judgements") -> None:
        self._shelf = shelf
        self._secret = _secret() if root and not (root / FOLDER).is_symlink() else b""
        self._folder = root / FOLDER / f"{shelf}-{build(shelf)}" if root and self._secret else None

    def get(self, key: str, kind: type[T]) -> T | None:
        if self._folder is None:
            return None
        try:
            if not (entry := self._folder / key).is_file():
                return None
            signature, _, data = entry.read_bytes().partition(b"\n")
            is_ours = hmac.compare_digest(signature, self._signature(key, data))
            return msgspec.json.decode(data, type=kind) if is_ours else None
        except (OSError, msgspec.DecodeError):
            return None

    def put(self, key: str, value: object) -> None:
        if self._folder is None or self._folder.is_symlink():
            return
        with contextlib.suppress(OSError, UnicodeError):
            data = msgspec.json.encode(value)
            if not self._folder.is_dir():
                self._create(self._folder)
            _write_new(self._folder / key, self._signature(key, data) + b"\n" + data)

    def _create(self, folder: Path) -> None:
        """Make this build's folder, and drop those of other builds."""
        folder.mkdir(parents=True, exist_ok=True)
        _write_new(folder.parent / ".gitignore", b"*\n")
        for other in folder.parent.glob(f"{self._shelf}-*"):
            if other != folder:
                shutil.rmtree(other, ignore_errors=True)

    def _signature(self, key: str, data: bytes) -> bytes:
        message = f"{build(self._shelf)} {key} ".encode() + data
        return hmac.new(self._secret, message, sha256).hexdigest().encode()


def _write_new(file: Path, data: bytes) -> None:
    """Replace the file, never writing through a link that stands in its place."""
    file.unlink(missing_ok=True)
    with file.open("xb") as stream:
        stream.write(data)


def _secret() -> bytes:
    """This user's secret, made on first use. It is empty if none can be kept."""
    try:
        home = Path(os.environ.get(HOME_VARIABLE) or user_cache_path("gpverify", appauthor=False))
        if not home.is_absolute():  # it would lie in the folder that is being checked
            return b""
        file = home / "secret"
        if not file.exists() or file.stat().st_size != _SECRET_BYTES:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=home)  # which only this user can read
            with os.fdopen(handle, "wb") as stream:
                stream.write(os.urandom(_SECRET_BYTES))
            Path(draft).replace(file)
        return file.read_bytes()
    except (OSError, RuntimeError):  # the latter if the user has no home folder
        return b""
