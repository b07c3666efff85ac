"""The settings in a site's JavaScript and in Sphinx's `conf.py`. Neither is ever run."""

import ast
import re
import warnings
from collections.abc import Iterator

from gpverify.reading.source.book.tables import Tree, definitions

_TABLE = re.compile(r"""\b([mM]acros|environments)["']?\]?\s*[:=]\s*(?=\{)""")
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|String\.raw`(?P<raw>[^`]*)`|(?P<word>\w+)|(?P<sign>[][{}:,+])"""
    r"""|(?P<quote>["'`])(?P<string>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)?""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([\\\"'`]))")


def script_definitions(script: str) -> Iterator[str]:
    """The definitions in the tables that a script gives MathJax or KaTeX."""
    position = 0
    while table := _TABLE.search(script, position):
        rows, position = _rows(script, table.end())
        yield from definitions({table[1]: rows})


def _rows(script: str, start: int) -> tuple[Tree, int]:
    """The table at `start`, as in `{RR: "\\\\mathbb{R}", abs: ["|#1|", 1]}`, and its end."""
    rows: dict[str, Tree] = {}
    row: list[str] = []
    depth, joins = 0, False
    for token in _TOKEN.finditer(script, start):
        sign = token["sign"]
        depth += (sign in ("{", "[")) - (sign in ("}", "]"))
        if depth == 0 or (depth == 1 and sign == ","):
            if row:
                rows[row[0]] = list(row[1:])
            row = []
            if depth == 0:
                return rows, token.end()
        elif not sign and token.lastgroup:
            text = token["raw"] or token["word"] or _unescaped(token["string"] or "")
            row.append(row.pop() + text if joins and row else text)
        joins = sign == "+"
    return rows, len(script)


def _unescaped(string: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), string)


def python_settings(source: str) -> Tree:
    """The literal values that a Python file assigns, each under its name or key."""
    with warnings.catch_warnings(action="ignore"):  # of escapes such as "\d" in its strings
        module = ast.parse(source)
    settings: list[Tree] = []
    for node in ast.walk(module):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            target: ast.expr = node.targets[0] if isinstance(node, ast.Assign) else node.target
            value = _literal(node.value)
            while isinstance(target, ast.Subscript):
                value = {str(_literal(target.slice)): value}
                target = target.value
            settings.append({target.id: value} if isinstance(target, ast.Name) else value)
    return settings


def _literal(node: ast.expr | None) -> Tree:
    match node:
        case ast.Constant(value):
            return str(value)
        case ast.List(items) | ast.Tuple(items):
            return [_literal(item) for item in items]
        case ast.Dict(keys, values):
            return {str(_literal(k)): _literal(v) for k, v in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("dict"), _, keywords):
            return {keyword.arg or "": _literal(keyword.value) for keyword in keywords}
        case ast.BinOp(left, ast.Add(), right):
            parts = [_literal(left), _literal(right)]
            if all(isinstance(part, str) for part in parts):
                return "".join(map(str, parts))
    return []
