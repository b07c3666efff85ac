"""What a proof file declares and claims while it runs, and where each call stands."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, Protocol

from gpverify.claims.claims import Claim
from gpverify.errors import GpverifyError, Location, Problem
from gpverify.syntax.names import SLOT
from gpverify.syntax.terms import Domain

_FOLDER = str(Path(__file__).parent)


class Builder(Protocol):
    """What holds a claim while a file adds steps to it."""

    claim: Claim


@dataclass
class Script:
    """One run of one Python file. `namespace` holds its globals."""

    path: str
    namespace: dict[str, Any]
    builders: list[Builder] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    declared: dict[str, tuple[Domain, Location]] = field(default_factory=dict)
    named: dict[str, Location] = field(default_factory=dict)


_SCRIPTS: ContextVar[list[Script] | None] = ContextVar("scripts", default=None)


@contextmanager
def recording(main: Script) -> Iterator[list[Script]]:
    """Collect `main`, and every file that declares or claims something meanwhile."""
    scripts = [main]
    token = _SCRIPTS.set(scripts)
    try:
        yield scripts
    finally:
        _SCRIPTS.reset(token)


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if not frame.f_code.co_filename.startswith(_FOLDER):
            yield frame
        frame = frame.f_back


def current_script() -> Script | None:
    """The file whose top level is running, or None if no proof file is being loaded."""
    scripts = _SCRIPTS.get()
    if scripts is None:
        return None
    top = next(
        frame
        for frame in _callers()
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename[0] != "<"
    )
    for script in scripts:
        if script.namespace is top.f_globals:
            return script
    scripts.append(Script(top.f_code.co_filename, top.f_globals))
    return scripts[-1]


def here() -> Location:
    """The author's call. One made by another file's helper counts as the call of that helper."""
    script = current_script()
    frame = next(f for f in _callers() if script is None or f.f_code.co_filename == script.path)
    return Location(frame.f_code.co_filename, frame.f_lineno)


def complain(message: str) -> None:
    """Report a mistake and let the file go on. With no file being loaded, raise it."""
    script = current_script()
    if script is None:
        raise GpverifyError(message, here())
    script.problems.append(Problem(here(), message))


def note_declaration(name: str, domain: Domain) -> None:
    if script := current_script():
        earlier, location = script.declared.setdefault(name, (domain, here()))
        if earlier != domain:
            complain(
                f"{name.replace(SLOT, '[i]')} is declared {domain} here "
                f"but {earlier} on line {location.line}: "
                "use another name, or declare the wider domain and narrow it with given="
            )


def is_new_name(name: str) -> bool:
    """Reserve the name of a claim or step in its file, or complain that it is taken."""
    if not isinstance(name, str) or not name.strip():
        raise GpverifyError(f'a claim or step needs a name, as in calc("name", ...), not {name}')
    if script := current_script():
        if earlier := script.named.get(name):
            complain(f"the name {name!r} is already used on line {earlier.line}: choose another")
            return False
        script.named[name] = here()
    return True
