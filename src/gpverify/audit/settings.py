"""Settings, from `[tool.gpverify]` in the nearest pyproject.toml and from the caller."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from gpverify.errors import GpverifyError, Location


@dataclass(frozen=True)
class Precision:
    """The settings that can change a verdict. `examples` only adds to what a verdict promises."""

    digits: int = 50
    examples: int = 0
    seed: int = 0


@dataclass(frozen=True)
class Settings:
    paths: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    allow_open: bool = False
    baseline: str | None = None
    report: tuple[str, ...] = ()
    jobs: Annotated[int, Meta(ge=1, le=1024)] = field(default_factory=lambda: _usable_cores())
    digits: Annotated[int, Meta(ge=30, le=1000)] = 50
    examples: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    seed: Annotated[int, Meta(ge=0)] = 0
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 30.0
    cache: bool = True
    cross_check: bool | None = None  # if None, for Python proofs alone
    root: str = "."  # the project's folder, which is found and not set

    @property
    def precision(self) -> Precision:
        return Precision(self.digits, self.examples, self.seed)


KEYS = [f.name for f in fields(Settings) if f.name != "root"]
MAX_DEFAULT_JOBS = 8  # each worker holds about 100 MB of libraries


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_DEFAULT_JOBS)


def load_settings(
    folder: Path, overrides: Mapping[str, object] = {}, paths: Sequence[Path] = ()
) -> Settings:
    """The project's settings under the caller's. `assume` and `define` add to the project's.

    A path that lies in a project with settings of its own takes those, and not the folder's.
    """
    folder = folder.resolve()
    around = _nearest(folder)
    nearest = set(map(_nearest, paths))
    files = {file if file and file != around and _read(file) else around for file in nearest}
    if len(files) > 1:
        other = min(os.path.relpath(file) for file in files if file and file != around)
        raise GpverifyError(f"{other} covers only some of the paths: check one project at a time")
    file = files.pop() if files else around
    values = _read(file) if file else {}
    given = _validated(overrides, KEYS)
    for key in ("assume", "define"):
        given[key] = values.get(key, []) + given.get(key, [])
    root = file.parent if file else folder
    return msgspec.convert(values | given | {"root": str(root)}, Settings)


def _nearest(path: Path) -> Path | None:
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link belongs to the project that holds it)
    files = (folder / "pyproject.toml" for folder in (path, *path.parents))
    return next(filter(os.path.isfile, files), None)


def _read(file: Path) -> dict[str, Any]:
    """The table, with its paths made relative to the working folder."""
    lines: list[str] = []
    try:
        text = file.read_text(encoding="utf-8-sig")
        lines = text.splitlines()
        table = tomllib.loads(text).get("tool", {}).get("gpverify", {})
        values = _validated(table, [key.replace("_", "-") for key in KEYS])
    except (OSError, ValueError, AttributeError) as error:
        raise GpverifyError(f"cannot read the settings: {error}", _place(file, 0)) from None
    except _BadSetting as error:
        start = next((n for n, line in enumerate(lines) if "tool.gpverify" in line), 0)
        found = (n for n in range(start, len(lines)) if lines[n].lstrip().startswith(error.key))
        place = _place(file, next(found, start) + 1)
        raise GpverifyError(f"[tool.gpverify]: {error.message}", place) from None
    for key in values.keys() & {"paths", "report"}:
        values[key] = [os.path.relpath(file.parent / path) for path in values[key]]
    if "baseline" in values:
        values["baseline"] = os.path.relpath(file.parent / values["baseline"])
    return values


def _place(file: Path, line: int) -> Location:
    return Location(os.path.relpath(file), line)


class _BadSetting(GpverifyError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def _validated(table: Mapping[str, object], keys: list[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in keys:
            near = get_close_matches(key, keys, n=1)
            advice = f"did you mean {near[0]}?" if near else f"the settings are {', '.join(keys)}"
            raise _BadSetting(key, f"unknown setting {key}: {advice}")
        name = key.replace("-", "_")
        try:
            values[name] = msgspec.to_builtins(value, enc_hook=os.fspath)
            msgspec.convert({name: values[name]}, Settings)
        except (msgspec.ValidationError, TypeError) as error:
            wanted = str(error).partition(" - at ")[0].replace("`", "").lower()
            raise _BadSetting(key, f"{key} cannot be {value!r}: {wanted}") from None
        if isinstance(values[name], tuple):
            values[name] = list(values[name])
    return values
