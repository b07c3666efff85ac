import ast
from pathlib import Path

import pytest

import gpverify

ROOT = Path(gpverify.__file__).parent
LAYERS = [
    "syntax",
    "library",
    "kernel",
    "tactics",
    "numeric",
    "authoring",
    "reading",
    "audit",
    "report",
]


def imports(layer):
    for file in (ROOT / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{file.name} has a relative import"
                yield from ((file.name, f"{node.module}.{alias.name}") for alias in node.names)


def violations(layer, forbidden):
    return [(file, name) for file, name in imports(layer) if name.startswith(tuple(forbidden))]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_from_those_before_it(layer):
    later = [*LAYERS[LAYERS.index(layer) + 1 :], "cli", "pytest_plugin", "testing"]
    assert list(imports(layer))
    assert violations(layer, [f"gpverify.{name}" for name in later]) == []


def test_the_numeric_check_shares_nothing_with_the_kernel():
    assert violations("numeric", ["gpverify.kernel", "gpverify.tactics", "sympy", "z3"]) == []
