"""The pytest plugin. It imports nothing else of gpverify unless a project opts in."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gpverify").addoption(
        "--gpverify",
        action="store_true",
        help="also test each step that `gpverify check` finds, given the same paths",
    )
    parser.addini(
        "gpverify_paths", "proofs and documents whose steps are always tests", type="paths"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("gpverify") or config.getini("gpverify_paths"):
        from gpverify.report.pytest_items import Collection

        config.addinivalue_line("markers", "gpverify: a step of a derivation")
        config.pluginmanager.register(Collection(config), "gpverify-collection")
