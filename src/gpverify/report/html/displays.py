"""An author's formula in its own rows and columns, with marks at its relation signs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from gpverify.report.html import mathml

_OUTER = (
    "equation|displaymath|math|subequations|eqnarray|(?:fl)?align|aligned|split|multline|gather"
)
_WRAPPER = re.compile(
    rf"\s*\\begin ?\{{(?P<name>(?:{_OUTER}|gathered|multlined|(?P<counted>align(?:ed)?at))\*?)\}}"
    r"(?:\[[tbc]\])?(?(counted)\{\d+\})(?P<body>.*)\\end ?\{(?P=name)\}"
    r"(?P<stop>(?:[\s.,;]|\\[,;:])*)",
    re.DOTALL,
)
_LABEL = re.compile(r"(?:\\(?:label|tag\*?)\s*\{|\(\\?#(?=eq:))([^{}()]{1,60})[})]")
_LAYOUT = re.compile(
    r"(?P<opens>\{|\\begin\b|\\left\b)|(?P<closes>\}|\\end\b|\\right\b)|(?P<cell>&)"
    r"|(?P<row>\\\\\*?(?: *\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?)|\\.",
    re.DOTALL,
)


@dataclass(frozen=True)
class Row:
    """`left` is what stands before the row's first `&`, if it has one."""

    left: Markup | None
    rest: Markup


def inline(tex: str, marks: Mapping[int, Markup]) -> Markup:
    """`marks` go before the characters at these offsets."""
    return mathml.with_marks(_marked(tex, marks), _in_order(marks), display=False)


def rows(tex: str, marks: Mapping[int, Markup]) -> list[Row]:
    text, gap, shown = _marked(tex, marks), r" \qquad ", _in_order(marks)
    while (whole := _WRAPPER.fullmatch(text)) and _is_balanced(whole["body"]):
        text = whole["body"].rstrip().removesuffix("\\\\") + " " + whole["stop"]
        gap = " " if whole["name"].startswith("eqnarray") else gap
    found = []
    for first, *others in _cells(text):
        # Columns come in pairs, with a gap before each pair.
        rest = "".join(cell + (" " if n % 2 else gap) for n, cell in enumerate(others[:-1]))
        if others:
            left = mathml.with_marks(first, shown)
            found.append(Row(left, mathml.with_marks(rest + others[-1], shown)))
        elif first.strip():
            found.append(Row(None, mathml.with_marks(first, shown)))
    return found


def labels(tex: str) -> str:
    """What references call the display, as in "(eq:mean)"."""
    return " ".join(f"({label})" for label in _LABEL.findall(tex)[:3])


def _in_order(marks: Mapping[int, Markup]) -> list[Markup]:
    return [marks[offset] for offset in sorted(marks)]


def _marked(tex: str, marks: Mapping[int, Markup]) -> str:
    tex, offsets = mathml.MARKER.sub("?", tex), sorted(marks)
    parts = [tex[start:end] for start, end in zip([0, *offsets], [*offsets, None], strict=True)]
    marked = "".join(f"{part} {mathml.marker(n)} " for n, part in enumerate(parts[:-1])) + parts[-1]
    return mathml.without_labels(marked)


def _is_balanced(tex: str) -> bool:
    """Whether no environment ends in it that did not begin in it."""
    depth = 0
    for edge in re.findall(r"\\(begin|end)\b", tex):
        depth += 1 if edge == "begin" else -1
        if depth < 0:
            return False
    return True


def _cells(tex: str) -> list[list[str]]:
    found: list[list[str]] = [[]]
    depth = start = 0
    for mark in _LAYOUT.finditer(tex):
        depth = max(0, depth + bool(mark["opens"]) - bool(mark["closes"]))
        if not depth and (mark["cell"] or mark["row"]):
            found[-1].append(tex[start : mark.start()])
            found += [[]] if mark["row"] else []
            start = mark.end()
    found[-1].append(tex[start:])
    return found
