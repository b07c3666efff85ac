"""Report files: the format follows the suffix, and a write is all or nothing."""

import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from gpverify.audit.own_reports import is_report
from gpverify.audit.results import Audit
from gpverify.syntax.errors import GpverifyError

# Each module is imported when its format is asked for.
_MODULES = {".html": "html", ".md": "markdown", ".json": "json", ".xml": "junit"}
SUFFIXES = tuple(_MODULES)


def render(audit: Audit, suffix: str) -> str:
    """The report in the format that `suffix` names."""
    if (module := _MODULES.get(suffix.lower())) is None:
        raise GpverifyError(f"a report's name must end in one of {', '.join(SUFFIXES)}")
    report: str = import_module(f"gpverify.report.{module}").render(audit)
    return report


def write(audit: Audit, path: str | Path) -> None:
    """Write a report, making its folder if need be. It replaces nothing but an earlier report."""
    content = render(audit, Path(path).suffix).encode()
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.with_name(f".gpverify-{os.urandom(8).hex()}.tmp")
    try:
        if target.is_file() and target.stat().st_size and not is_report(Path(path)):
            raise GpverifyError(
                f"{path} is not a report of gpverify, so it is kept: "
                "give the report another name, or delete the file"
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise GpverifyError(f"cannot write the report {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
