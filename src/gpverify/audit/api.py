"""The audit as a function, for scripts and notebooks."""

import os
from pathlib import Path

from gpverify.audit.results import Audit
from gpverify.audit.run import run
from gpverify.audit.running.discovery import default_paths
from gpverify.audit.settings import load_settings
from gpverify.authoring.claims import source_of
from gpverify.errors import GpverifyError


def check(*targets: object, k: str | None = None, **settings: object) -> Audit:
    """Check files, folders or claims built in Python, and return the results.

    The settings are those of `[tool.gpverify]`, as in `check("notes.md", assume=["a > 0"])`.
    """
    if "report" in settings:
        raise GpverifyError("write a report with gpverify.report.write.write(audit, path)")
    paths = [Path(target) for target in targets if isinstance(target, str | os.PathLike)]
    chosen = load_settings(Path(), settings, paths)
    claims = [target for target in targets if not isinstance(target, str | os.PathLike)]
    extra = [source_of(claims)] if claims else []
    return run(paths if targets else default_paths(chosen), chosen, k, extra=extra)
