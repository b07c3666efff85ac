"""The LaTeX definitions in a tree of settings, whether that was YAML, JavaScript or Python."""

import re
from collections.abc import Iterator

Tree = str | list["Tree"] | dict[str, "Tree"]

DEFINES = re.compile(
    r"\\(?:(?:new|renew|provide)(?:command|environment)|[gex]?def|let|Declare[A-Z]\w+"
    r"|(?:New|Renew)Document\w+)(?![A-Za-z])"
)
_TABLES = ("macros", "math", "katex_macros")  # the keys of MathJax and KaTeX, MyST, and Sphinx


def entries(tree: Tree, key: str = "") -> Iterator[tuple[str, Tree]]:
    """Each part of a tree, under its nearest key."""
    yield key, tree
    if isinstance(tree, dict):
        for name, value in tree.items():
            yield from entries(value, name)
    elif isinstance(tree, list):
        for item in tree:
            yield from entries(item, key)


def definitions(tree: Tree) -> Iterator[str]:
    """The LaTeX that a tree holds as text, and a definition for each row of its macro tables."""
    for key, value in entries(tree):
        if isinstance(value, str) and DEFINES.search(value):
            yield value
        elif isinstance(value, dict) and key.lower() in _TABLES:
            named = {n: m for n, m in value.items() if key != "math" or n.startswith("\\")}
            yield from filter(None, map(_command, named, named.values()))
        elif isinstance(value, dict) and key == "environments":
            yield from filter(None, map(_environment, value, value.values()))


def _command(name: str, meaning: Tree) -> str | None:
    """`meaning` is the body, or `[body, arguments, default]`, or MyST's `{macro: body}`."""
    parts = _strings(meaning.get("macro", []) if isinstance(meaning, dict) else meaning)
    if not parts or not re.fullmatch(r"\\?[A-Za-z]+", name):
        return None
    body, *signature = parts
    signature = signature or sorted(re.findall(r"#(\d)", body))[-1:]
    return "\\renewcommand{\\" + name.lstrip("\\") + "}" + _bracketed(signature) + "{" + body + "}"


def _environment(name: str, meaning: Tree) -> str | None:
    if len(parts := _strings(meaning)) < 2:
        return None
    begin, end, *signature = parts
    return rf"\newenvironment{{{name}}}{_bracketed(signature)}{{{begin}}}{{{end}}}"


def _strings(tree: Tree) -> list[str]:
    return [item for item in (tree if isinstance(tree, list) else [tree]) if isinstance(item, str)]


def _bracketed(signature: list[str]) -> str:
    return "".join(f"[{part}]" for part in signature[:2])
