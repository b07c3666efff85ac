"""LaTeX to MathML in which users' text stays text.

latex2mathml's own serialiser lets raw HTML through. We walk its element tree instead, keep only
listed tags and attributes, and escape all text.
"""

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from gpverify.audit.results import Math
from gpverify.report.text import printable

LONGEST = 4_000  # characters of LaTeX; a longer formula is shown as text

_TAG = re.compile(
    "m(row|i|n|o|text|space|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td|style)"
)
_ATTRIBUTE = re.compile(
    "accent|accentunder|displaystyle|form|linethickness|mathvariant|m(in|ax)size|movablelimits"
    "|stretchy|width"
)
_PLAIN_VALUE = re.compile(r"[a-z-]+|-?\d?\.?\d{1,3}(em)?")
_REFERENCE = re.compile("&#x[0-9A-Fa-f]{1,6};")  # how the converter spells its own symbols
_UNTRUSTED = re.compile(r"\\(def|let|(re)?newcommand|newenvironment|DeclareMathOperator)(?![a-z])")
_BREAKS = frozenset("+−·⋅×=<>≤≥≠∧∨⟹⇒")


@lru_cache(maxsize=4096)
def typeset(formula: Math) -> Markup:
    """The formula in pieces that a browser may wrap between, or as text if it does not convert."""
    plain = Markup("<code>{}</code>").format(printable(formula.text))
    if not 0 < len(formula.latex) <= LONGEST or _UNTRUSTED.search(formula.latex):
        return plain
    try:
        [row] = convert_to_element(formula.latex)
        pieces = ["".join(map(_markup, piece)) for piece in _pieces(row)]
    except Exception:  # the converter's errors share no base class
        return plain
    return Markup("<wbr>".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces))


def _pieces(row: Element) -> list[list[Element]]:
    """A long row, cut before its operators and thin spaces."""
    if sum(1 for _ in row.iter()) < 30:
        return [list(row)]
    pieces: list[list[Element]] = [[]]
    for child in row:
        after_operand = pieces[-1] and (pieces[-1][-1].tag != "mo" or _text(pieces[-1][-1]) in ")!")
        if after_operand and (child.tag == "mspace" or _text(child) in _BREAKS):
            child.set("form", "infix")
            pieces.append([])
        pieces[-1].append(child)
    return pieces


def _text(element: Element) -> str:
    return printable(_REFERENCE.sub(lambda found: unescape(found[0]), element.text or ""))


def _markup(element: Element) -> str:
    tag = element.tag if _TAG.fullmatch(element.tag) else "mrow"
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if _ATTRIBUTE.fullmatch(name) and _PLAIN_VALUE.fullmatch(value)
    )
    return f"<{tag}{attributes}>{escape(_text(element))!s}{''.join(map(_markup, element))}</{tag}>"
