"""Run a Python proof file and collect what it claims."""

import importlib
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import gpverify.proofs as proofs
from gpverify.authoring import public
from gpverify.authoring.claims import unfinished
from gpverify.authoring.recording import Script, recording
from gpverify.authoring.static_scan import main_guards
from gpverify.claims.claims import Claim, Source
from gpverify.errors import GpverifyError, Location, Problem

_ROOT_PACKAGE = "_gpverify_folders"
_NOT_MAIN = (
    'a proof file is imported, so claims under `if __name__ == "__main__"` are never made: '
    "move them out of it"
)


def bundled() -> Path:
    """The folder of the proofs that ship with gpverify."""
    return Path(proofs.__path__[0])


def load(path: Path) -> Source:
    """The claims of a file, up to its first exception, and those of the files that it imports."""
    file = path.resolve()
    module = ModuleType(file.stem)
    module.__file__ = str(file)
    main = Script(str(file), vars(module))
    with recording(main) as scripts, _importing_from(file, module, scripts):
        try:
            with redirect_stdout(sys.stderr):
                code = file.read_bytes()
                exec(compile(code, file, "exec", dont_inherit=True), vars(module))
            main.problems += [
                Problem(Location(main.path, line), _NOT_MAIN)
                for line in main_guards(code, file, vars(module))
            ]
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            main.problems.append(_problem(error, main.path))

    # A file that is imported under two names runs twice, and its first run counts.
    runs: dict[Path, Script] = {}
    for script in scripts:
        runs.setdefault(Path(script.path).resolve(), script)
    del runs[file]
    problems = [
        Problem(replace(problem.location, path=str(path)), problem.message)
        for problem in main.problems
    ]
    problems += [
        Problem(Location(str(path), builder.claim.location.line), unfinished(builder.claim))
        for builder in main.builders
        if not builder.claim.steps and not main.problems
    ]
    imported = [claim for at, run in runs.items() for claim in _claims(run, _shown(at, path))]
    title = str(module.__doc__ or "").strip().partition("\n")[0]
    return Source(str(path), _claims(main, str(path)), tuple(problems), title, tuple(imported))


def _shown(file: Path, beside: Path) -> str:
    """The path of an imported file, written as the user wrote the path of the importing one."""
    folder = beside.resolve().parent
    if file.is_relative_to(folder) and beside.parent.resolve() == folder:
        return str(beside.parent / file.relative_to(folder))
    if not beside.is_absolute() and file.is_relative_to(Path.cwd()):
        return os.path.relpath(file)
    return str(file)


def _claims(script: Script, path: str) -> tuple[Claim, ...]:
    """The script's finished claims, placed at `path`."""
    claims = []
    for claim in (builder.claim for builder in script.builders if builder.claim.steps):
        steps = tuple(replace(s, location=replace(s.location, path=path)) for s in claim.steps)
        claims.append(replace(claim, location=replace(claim.location, path=path), steps=steps))
    return tuple(claims)


def _problem(error: BaseException, path: str) -> Problem:
    """The exception at the last line of the file that was running."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame.lineno or 0 for frame in frames if frame.filename == path]
    line = own[-1] if own else 0
    match error:
        case SyntaxError() if not own:
            line, message = error.lineno or 0, f"syntax error: {error.msg}"
        case OSError() if not own:
            message = f"cannot read the file: {error.strerror}"
        case GpverifyError():
            message = error.message
        case SystemExit():
            message = "the file exits here, so nothing after this line was checked"
        case NameError(name=str(name)) if name in public.__all__:
            message = f"{name} is not imported: add `from gpverify import {name}`"
        case NameError(name=str(name)):
            message = f'{name} is undeclared: declare it, as in {name} = real("{name}")'
        case _:
            message = f"{type(error).__name__}: {error}"
    imports = [frame for frame in frames if frame.name == "<module>"]
    if imports and imports[-1].filename != path:
        message += f" (while importing {imports[-1].filename}:{imports[-1].lineno})"
    return Problem(Location(path, line), message)


@contextmanager
def _importing_from(file: Path, module: ModuleType, scripts: Sequence[Script]) -> Iterator[None]:
    """Let `module` import fresh copies of the files around it, and leave none of them behind."""
    neighbours = {entry.stem for entry in file.parent.glob("*.py")}
    neighbours |= {entry.parent.name for entry in file.parent.glob("*/__init__.py")}
    neighbours -= {"gpverify", "__main__", *sys.stdlib_module_names}

    def is_local(name: str) -> bool:
        top = name.partition(".")[0]
        return top in neighbours or top == _ROOT_PACKAGE or name.startswith(proofs.__name__)

    hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if is_local(name)}
    before = set(sys.modules)
    # Each folder down to the file's stands in as a package, so that relative imports work.
    package = _ROOT_PACKAGE
    for folder in reversed(file.parents):
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(folder)]
        module.__package__ = package
        package += "._"
    module.__name__ = f"{module.__package__}.{file.stem}"
    sys.modules[module.__name__] = module
    saved = sys.path[:], sys.dont_write_bytecode
    sys.path.insert(0, str(file.parent))
    sys.dont_write_bytecode = True  # a cached copy would hide an edit made in the same second
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = saved
        recorded = {script.namespace.get("__name__") for script in scripts}
        for name in set(sys.modules) - before:
            home = Path(getattr(sys.modules[name], "__file__", None) or "").parent
            if is_local(name) or name in recorded or home == file.parent:
                del sys.modules[name]
        sys.modules.update(hidden)
