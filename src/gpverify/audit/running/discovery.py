"""From the paths that a user names to the files to check."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from gpverify.audit.running.own_reports import is_report
from gpverify.audit.settings import Settings
from gpverify.authoring.static_scan import is_proof
from gpverify.claims.claims import Consulted
from gpverify.errors import GpverifyError, Location, Problem
from gpverify.reading.source.files import ProjectFiles

DOCUMENTS = (".md", ".markdown", ".qmd", ".rmd", ".rst", ".tex", ".rnw", ".ipynb")
_NAMED_ONLY = (".py", ".txt")
_WITHOUT_WRITING = {  # pictures, data, settings and what a build leaves
    ".png", ".jpg", ".jpeg", ".gif", ".svg", ".eps", ".ico", ".webp", ".mp4",
    ".csv", ".tsv", ".dat", ".rds", ".rda", ".rdata", ".npy", ".parquet", ".zip", ".gz",
    ".json", ".toml", ".yml", ".yaml", ".cfg", ".ini", ".lock", ".css", ".bib", ".bst",
    ".aux", ".log", ".out", ".toc", ".pyc",
}  # fmt: skip
_NOT_THE_USERS = ("node_modules", "__pycache__", "site-packages")


def default_paths(settings: Settings) -> list[Path]:
    if settings.paths:
        return [Path(path) for path in settings.paths]
    if Path("proofs").is_dir():
        return [Path("proofs")]
    raise GpverifyError(
        "nothing to check: name a file or folder, set paths under [tool.gpverify] in "
        "pyproject.toml, make a proofs folder, or try --bundled"
    )


def shown(path: str | Path) -> str:
    """A path as results give it: with forward slashes, and relative if it is below this folder."""
    path = Path(os.path.normpath(path))
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def shown_place(location: Location) -> Location:
    return replace(location, path=shown(location.path))


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def discover(paths: Iterable[Path]) -> tuple[list[Path], list[Problem]]:
    """Each file once, in a stable order, and what was wrong with the paths."""
    files: dict[str, Path] = {}
    problems: list[Problem] = []

    def complain(path: str | Path, message: str) -> None:
        problems.append(Problem(Location(shown(path), 0), message))

    def unreadable(error: OSError) -> None:
        complain(error.filename, f"cannot be read: {error.strerror}")

    for path in paths:
        root = ProjectFiles().root(path) if os.path.isdir(path) else None  # noqa: PTH112
        below = (file for file, is_wanted in _below(path, unreadable) if is_wanted)
        for file in below if root else [path]:
            try:
                file.stat()
            except OSError as error:
                unreadable(error)
                continue
            if not file.is_file():
                complain(file, "is not a regular file")
            elif root and not file.resolve().is_relative_to(root):
                complain(file, "is a link that leads out of the project: name it to have it read")
            elif root and (not is_proof(file) if is_python(file) else is_report(file)):
                continue
            elif file.suffix.lower() not in DOCUMENTS + _NAMED_ONLY:
                complain(file, f"is none of {', '.join(DOCUMENTS + _NAMED_ONLY)}")
            else:
                files.setdefault(os.path.realpath(file), Path(shown(file)))
    return list(files.values()), problems


def passed_over(paths: Iterable[Path], read: Iterable[str]) -> dict[str, int]:
    """How many files of each kind lie unread in these folders, the commonest kind first."""
    seen = set(map(os.path.realpath, read))
    kinds: Counter[str] = Counter()
    for top in filter(os.path.isdir, paths):
        for file, is_wanted in _below(top, lambda error: None):
            kind, target = file.suffix.lower(), os.path.realpath(file)
            if is_wanted or not kind or kind in _WITHOUT_WRITING or target in seen:
                continue
            seen.add(target)
            if os.path.isfile(file) and not is_report(file):  # noqa: PTH113
                kinds[kind] += 1
    return dict(kinds.most_common())


def included(file: str | Path, consulted: Iterable[Consulted]) -> tuple[str, ...]:
    """The other files that were read with a document."""
    own = os.path.realpath(file)
    parts = (part for part in consulted if part.sha256 and not part.borrowed)
    return tuple(shown(part.path) for part in parts if part.target != own)


class Inclusions:
    """The files that others include. Each is read there, with the macros and directives above."""

    def __init__(self) -> None:
        self._parts: set[str] = set()

    def __contains__(self, file: Path) -> bool:
        return not is_python(file) and os.path.realpath(file) in self._parts

    def add(self, file: Path, consulted: Iterable[Consulted]) -> None:
        """Note what a document includes. Of two that include each other, the first is kept."""
        if file not in self:
            self._parts.update(map(os.path.realpath, included(file, consulted)))


def _below(top: Path, unreadable: Callable[[OSError], None]) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it is a document or a Python file in a folder called `proofs`.

    Links to folders are left.
    """
    for name, folders, names in os.walk(top, onerror=unreadable):
        folder = Path(name)
        folders[:] = sorted(f for f in folders if _is_users(folder / f))
        # Only folders of the project count: it may itself be kept below one called proofs.
        inside = Path(os.path.relpath(folder)).parts
        if ".." in inside:
            inside = (top.resolve().name, *folder.relative_to(top).parts)
        runs = "proofs" in inside or folder.resolve().name == "proofs"
        for file in (folder / n for n in sorted(names) if not n.startswith(".")):
            yield file, file.suffix.lower() in DOCUMENTS or (runs and is_python(file))


def _is_users(folder: Path) -> bool:
    hidden = folder.name.startswith(".") or folder.name in _NOT_THE_USERS
    return not hidden and not os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110
