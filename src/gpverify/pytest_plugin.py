"""The pytest plugin. It imports nothing else of gpverify unless a project opts in.

Every pytest loads this module, so it uses nothing that an old pytest lacks.
"""

from __future__ import annotations

import pytest

_TOO_OLD = not hasattr(pytest, "version_tuple")  # which came with pytest 7


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gpverify").addoption(
        "--gpverify",
        action="store_true",
        help="also test each step that `gpverify check` finds, given the same paths",
    )
    meaning = "proofs and documents whose steps are always tests"
    if _TOO_OLD:
        parser.addini("gpverify_paths", meaning, type="args")
    else:
        parser.addini("gpverify_paths", meaning, type="paths")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("gpverify") or config.getini("gpverify_paths"):
        if _TOO_OLD:
            raise pytest.UsageError(
                f"gpverify's steps need pytest 7 or later, not {pytest.__version__}: "
                "upgrade pytest, or run `gpverify check`"
            )
        from gpverify.pytest_items import Collection

        config.addinivalue_line("markers", "gpverify: a step of a derivation")
        config.pluginmanager.register(Collection(config), "gpverify-collection")
