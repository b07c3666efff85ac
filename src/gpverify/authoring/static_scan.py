"""What can be told about a Python file from its text, without running it."""

import ast
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType

# These make claims, and are unlikely names for anything else.
_CLAIMING = {"calc", "claim", "counterexample", "cited"}
_ADDING_STEPS = {
    "also",
    "eq",
    "ne",
    "le",
    "lt",
    "ge",
    "gt",
    "propto",
    "implies",
    "solved_by",
    "iff",
}


def is_proof(file: Path, seen: set[Path] | None = None) -> bool:
    """Whether a file imports gpverify, itself or through its neighbours, or makes a claim."""
    seen = {file.resolve()} if seen is None else seen
    try:
        nodes = list(ast.walk(_parsed(file.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return True  # it cannot run either, and loading it says why
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        match node:
            case ast.Call(
                ast.Name(name) | ast.Attribute(_, name), [ast.Constant(str()) | ast.JoinedStr(), *_]
            ) if name in _CLAIMING - own:
                return True
    for level, parts in _imports(nodes):
        if level == 0 and parts[0] == "gpverify":
            return True
        for module in _modules(file, level, parts):
            if module not in seen and module.is_file():
                seen.add(module)
                if is_proof(module, seen):
                    return True
    return False


def _parsed(code: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # such as of "\\sigma" in a plot's label
        return ast.parse(code)


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[int, list[str]]]:
    """The number of leading dots and the parts of each dotted name that is imported."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            yield from ((node.level, [*package, alias.name]) for alias in node.names)


def _modules(file: Path, level: int, parts: list[str]) -> Iterator[Path]:
    """The files of the project that an import may run."""
    above = list(file.resolve().parents)
    for folder in above[level - 1 : level] if level else [above[0], Path.cwd()]:
        if level:
            yield folder / "__init__.py"
        for depth in range(1, len(parts) + 1):
            yield folder.joinpath(*parts[:depth]).with_suffix(".py")
            yield folder.joinpath(*parts[:depth], "__init__.py")


def main_guards(code: bytes, file: Path, namespace: Mapping[str, object]) -> Iterator[int]:
    """The lines of each `if __name__ == "__main__"` that makes claims, given the file's globals."""
    for node in ast.walk(_parsed(code)):
        if isinstance(node, ast.If) and any(map(_asks_for_main, ast.walk(node.test))):
            inside = [part for statement in node.body for part in ast.walk(statement)]
            names = {part.id for part in inside if isinstance(part, ast.Name)}
            names |= {part.attr for part in inside if isinstance(part, ast.Attribute)}
            if _claims(names, namespace, file.parent, set()):
                yield node.lineno


def _asks_for_main(node: ast.AST) -> bool:
    match node:
        case ast.Compare(left, [ast.Eq() | ast.In()], [right]):
            return "__main__" in ast.unparse(node) and "__name__" in map(ast.unparse, (left, right))
    return False


def _claims(
    names: set[str], namespace: Mapping[str, object], folder: Path, seen: set[CodeType]
) -> bool:
    """Whether code with these names makes claims, itself or through functions of the folder."""
    from gpverify.authoring import claims, solving  # not needed by a run that only finds its files

    modules = claims.__name__, solving.__name__
    for name in names:
        value = namespace.get(name)
        if isinstance(value, FunctionType) and value.__module__ not in modules:
            code = value.__code__
            if code not in seen and Path(code.co_filename).is_relative_to(folder):
                seen.add(code)
                if _claims(set(_names(code)), value.__globals__, folder, seen):
                    return True
        elif isinstance(value, FunctionType) or (value is None and name in _CLAIMING):
            return True
    has_chain = any(type(namespace.get(name)).__module__ in modules for name in names)
    return has_chain and not names.isdisjoint(_ADDING_STEPS)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
