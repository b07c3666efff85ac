"""LaTeX to MathML in which users' text stays text.

latex2mathml's own serialiser lets raw HTML through. We walk its element tree instead, keep only
listed tags and attributes, and escape all text.
"""

import re
from functools import lru_cache
from html import unescape
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from gpverify.audit.results import Math
from gpverify.report.phrases import clip, printable

LONGEST = 4_000  # characters of LaTeX; a longer formula is shown as text

_TAG = re.compile(
    "m(row|i|n|o|text|space|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td|style)"
)
_ATTRIBUTE = re.compile(
    "accent|accentunder|displaystyle|form|linethickness|mathvariant|m(in|ax)size|movablelimits"
    "|stretchy|width"
)
_PLAIN_VALUE = re.compile(r"[a-z-]+|-?\d(\.\d+)?(em)?")
_REFERENCE = re.compile("&#x[0-9A-Fa-f]{1,6};")  # how the converter spells its own symbols
_UNTRUSTED = re.compile(r"\\(def|let|(re)?newcommand|newenvironment|DeclareMathOperator)(?![a-z])")
# Capital Greek letters, and the converter's spelling of a lone letter in \mathrm.
_UPRIGHT = re.compile("&#x0*(39[1-9A-F]|3A[0-9]|[46][1-9A-F]|[57][0-9A]);")
_LIMITS = {"msub": "munder", "msubsup": "munderover"}
_BREAKS = frozenset("+−·⋅×=<>≤≥≠∧∨⟹⇒")


@lru_cache(maxsize=4096)
def typeset(formula: Math) -> Markup:
    """The formula in pieces that a browser may wrap between, or as text if it does not convert."""
    if not formula.latex:  # a statement in words
        return Markup('<span class="words">{}</span>').format(printable(formula.text))
    plain = Markup("<code>{}</code>").format(printable(formula.text))
    if len(formula.latex) > LONGEST or _UNTRUSTED.search(formula.latex):
        return plain
    try:
        [row] = convert_to_element(formula.latex)
        _mend_spacing(row)
        pieces = ["".join(map(_markup, piece)) for piece in _pieces(row)]
    except Exception:  # the converter's errors share no base class
        return plain
    if any(_text(element).startswith(("\\", "&")) for element in row.iter("mi")):
        return plain  # an author's own macro, or alignment
    return Markup("<wbr>".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces))


def typeset_source(latex: str) -> Markup:
    """An author's LaTeX, or its source if it does not convert."""
    return typeset(Math(clip(latex, LONGEST), latex))


def _mend_spacing(formula: Element) -> None:
    """Rows come flat, so a browser would take the sign in `(-x)` for a subtraction."""
    for row in formula.iter("mrow"):
        for before, child in pairwise(row):
            if _text(child) == "−" and before.tag == "mo" and _text(before) not in ")]|!":
                child.set("form", "prefix")
            elif _text(child) == ";":
                child.tag = "mo"


def _pieces(row: Element) -> list[list[Element]]:
    """A row, cut before an operator or a factor once enough has gathered; later in brackets."""
    pieces: list[list[Element]] = [[]]
    gathered = depth = 0
    for child in row:
        if gathered > (40 if depth else 10) and _may_break(pieces[-1][-1], child):
            child.set("form", "infix")
            pieces.append([])
            gathered = 0
        pieces[-1].append(child)
        gathered += sum(1 for _ in child.iter())
        base = child[0] if child.tag == "msup" and len(child) else child
        depth += {"(": 1, ")": -1}.get(_text(base), 0)
    return pieces


def _may_break(before: Element, after: Element) -> bool:
    closes = before.tag != "mo" or _text(before) in (")", "!")
    if after.tag == "mo":
        return closes and _text(after) in _BREAKS
    return closes and before.tag not in ("mi", "mn", "mspace") and after.tag != "mrow"


def _text(element: Element) -> str:
    return printable(_REFERENCE.sub(lambda found: unescape(found[0]), element.text or ""))


def _markup(element: Element) -> str:
    tag = element.tag if _TAG.fullmatch(element.tag) else "mrow"
    content = _text(element)
    if tag in _LIMITS and len(element) and _text(element[0]) in ("∑", "∏", "lim"):
        tag = _LIMITS[tag]
    if tag == "mi" and _UPRIGHT.fullmatch(element.text or ""):
        element.set("mathvariant", "normal")
    if element.get("mathvariant") == "double-struck":  # a variant that browsers have dropped
        content = content.replace("1", "𝟙")
    attributes = ' class="function"' if tag == "mi" and len(content) > 1 else ""
    attributes += "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if _ATTRIBUTE.fullmatch(name) and _PLAIN_VALUE.fullmatch(value)
    )
    return f"<{tag}{attributes}>{escape(content)!s}{''.join(map(_markup, element))}</{tag}>"
