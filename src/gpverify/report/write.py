"""Report files: the format follows the suffix, and a write is all or nothing."""

import os
from contextlib import suppress
from pathlib import Path

from gpverify.audit.results import Audit
from gpverify.audit.running.own_reports import is_report
from gpverify.errors import GpverifyError

SUFFIXES = (".html", ".md", ".json", ".xml")


def render(audit: Audit, suffix: str) -> str:
    """The report in the format that `suffix` names. Only that format's module is imported."""
    match suffix.lower():
        case ".html":
            from gpverify.report.html.page import render
        case ".md":
            from gpverify.report.markdown import render
        case ".json":
            from gpverify.report.json import render
        case ".xml":
            from gpverify.report.junit import render
        case _:
            raise GpverifyError(f"a report's name must end in one of {', '.join(SUFFIXES)}")
    return render(audit)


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
