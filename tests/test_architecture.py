import ast
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from types import SimpleNamespace

import pytest

import gpverify

ROOT = Path(gpverify.__file__).parent
LAYERS = [
    "errors",
    "syntax",
    "claims",
    "drawing",
    "symbolic",
    "library",
    "crosscheck",
    "kernel",
    "tactics",
    "numeric",
    "authoring",
    "reading",
    "audit",
    "report",
    "pytest_items",
    "pytest_plugin",
    "cli",
    "testing",
]
MOST_MODULES = 13  # in a package, beside its sub-packages
FILES = {
    ".".join(file.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in sorted(ROOT.rglob("*.py"))
}


@cache
def contents(module):
    """A module's import statements, strings and names. Whole trees would slow the collector."""
    statements, strings, names = [], set(), set()
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        match node:
            case ast.Name(name) | ast.Attribute(attr=name):
                names.add(name)
            case ast.Constant(str(text)):
                strings.add(text)
            case ast.Import() | ast.ImportFrom():
                statements.append(node)
    return SimpleNamespace(imports=statements, strings=strings, names=names)


@cache
def imports(module):
    """All that a module imports, inside functions and for type checkers too."""
    found = set()
    for node in contents(module).imports:
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        else:
            assert not node.level, f"{module} has a relative import"
            named = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name if name in FILES else node.module for name in named}
    return found


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def violations(layer, *forbidden):
    modules = [module for module in FILES if within(module, f"gpverify.{layer}")]
    assert modules
    return [(m, name) for m in modules for name in imports(m) if within(name, *forbidden)]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_from_those_before_it(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    assert violations(layer, *[f"gpverify.{name}" for name in later]) == []


def test_every_module_belongs_to_a_layer():
    tops = {module.split(".")[1] for module in FILES if module != "gpverify"}
    assert tops - set(LAYERS) == {"__main__", "proofs"}


def test_the_numeric_check_shares_nothing_with_the_kernel():
    assert violations("numeric", "gpverify.kernel", "gpverify.tactics", "sympy", "z3") == []


def test_the_cross_check_uses_neither_our_kernel_nor_our_evaluator():
    reached, pending = set(), [module for module in FILES if within(module, "gpverify.crosscheck")]
    while pending:
        reached |= (new := imports(pending.pop()) - reached)
        pending += new & FILES.keys()
    assert {"sympy", "mpmath", "hypothesis"} <= reached
    ours = [f"gpverify.{layer}" for layer in ("kernel", "tactics", "numeric")]
    assert [name for name in reached if within(name, *ours, "flint", "z3")] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: imports(module) & FILES.keys() for module in FILES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


def test_no_module_of_ours_is_reached_through_a_string():
    named = [
        (module, text)
        for module in FILES
        for text in contents(module).strings
        if (file := FILES.get(text.partition(":")[0])) and file.stem != "__init__"
    ]
    dynamic = [
        module
        for module in FILES
        if not within(module, "gpverify.authoring")  # which imports users' proof files
        if contents(module).names & {"import_module", "__import__", "resolve_name"}
    ]
    assert (named, dynamic) == ([], [])


@pytest.mark.parametrize("package", [m for m, file in FILES.items() if file.stem == "__init__"])
def test_a_package_is_small_and_says_what_belongs_in_it(package):
    assert ast.get_docstring(ast.parse(FILES[package].read_bytes()))
    assert len(list(FILES[package].parent.glob("[!_]*.py"))) <= MOST_MODULES
