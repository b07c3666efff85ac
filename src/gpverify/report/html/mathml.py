"""LaTeX to MathML in which users' text stays text.

latex2mathml's own serialiser lets raw HTML through. We walk its element tree instead, keep only
listed tags and attributes, and escape all text.
"""

import re
from collections.abc import Sequence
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
    "m(row|i|n|o|text|space|frac|sqrt|root|sub|sup|subsup|under|over|underover"
    "|table|tr|td|style|phantom)"
)
_ATTRIBUTE = re.compile(
    "accent|accentunder|displaystyle|form|linethickness|mathvariant|m(in|ax)size|movablelimits"
    "|stretchy|width|columnalign"
)
_PLAIN_VALUE = re.compile(r"[a-z-]+|-?\d(\.\d+)?(em)?")
_REFERENCE = re.compile("&#x[0-9A-Fa-f]{1,6};")  # how the converter spells its own symbols
_UNTRUSTED = re.compile(r"\\(def|let|(re)?newcommand|newenvironment|DeclareMathOperator)(?![a-z])")
# Capital Greek letters, and the converter's spelling of a lone letter in \mathrm.
_UPRIGHT = re.compile("&#x0*(39[1-9A-F]|3A[0-9]|[46][1-9A-F]|[57][0-9A]);")
_LIMITS = {"msub": "munder", "msubsup": "munderover"}
_ENCLOSURES = {"box": "boxed", "updiagonalstrike": "struck", "downdiagonalstrike": "struck"}
_FIRST_MARKER = 0xF0000
MARKER = re.compile("[\U000f0000-\U000ffffd]")
_LABEL = re.compile(
    r"\\(?:label|tag\*?|vspace\*?)\s*\{[^{}]*\}|\(\\?#eq:[^()]*\)"
    r"|\\(?:nonumber|notag|qedhere|allowbreak|displaybreak|ensuremath|protect|xspace)(?![A-Za-z])"
)
_MATH_IN_TEXT = re.compile(r"\\(?:text[a-z]*|mbox)\{((?:[^{}$]*\$[^$]*\$)+[^{}$]*)\}")
_INNER = r"\{(?:aligned|split|align|gathered|multlined|eqnarray)\*?\}"
_MATRIX = r"\{[pbBvV]matrix\*?\}"
# What the converter lacks or misplaces, in terms of what it has.
_RESPELT = {
    re.compile(pattern): spelling
    for pattern, spelling in {
        rf"\\begin{_INNER}": r"\\begin{array}{rlrlrl}",
        rf"\\end{_INNER}": r"\\end{array}",
        r"\\(begin|end)\{[dr]cases\*?\}": r"\\\1{cases}",
        rf"\\begin{_MATRIX}": r"{\g<0>",
        rf"\\end{_MATRIX}": r"\g<0>}",
        r"\\\\\s*(?=\\end\b)": " ",
        r"\\(?:mathbbm|mathds|Bbb)(?![A-Za-z])": r"\\mathbb",
        r"\\operatorname\*?\s*\{arg(?:\\[,;!]|\s|~)*(max|min)\}": r"\\arg\\\1",
        r"\\arg(?![A-Za-z])": r"\\operatorname{arg}",
        r"(?<!\\)\\\n": r"\\ ",
        r"\\(?:pmb|symbf)(?![A-Za-z])": r"\\boldsymbol",
        r"\\(?:textnormal|textup|textsc|emph|(?:short)?intertext)(?![A-Za-z])": r"\\text",
        r"\\(?:eq|[cC])?ref\{([^{}]*)\}": r"\\text{(\1)}",
        r"\\(?:text)?color\{[^{}]*\}|\\(?:math[clr]lap|smash|lefteqn)(?![A-Za-z])": " ",
        r"(?<!\\)\\_(?=\{)": "_",
    }.items()
}
_BRACKETS = frozenset("()[]{}|‖")
_BREAKS = frozenset("+−·⋅×=<>≤≥≠∧∨⟹⇒")


@lru_cache(maxsize=4096)
def typeset(formula: Math) -> Markup:
    """The formula in pieces that a browser may wrap between, or as text if it does not convert."""
    if formula.latex in ("", rf"\text{{{formula.text}}}"):  # words, which may wrap anywhere
        return Markup('<span class="words">{}</span>').format(printable(formula.text))
    converted = _converted(MARKER.sub("?", formula.latex), display=True)
    if converted is None or 'class="unknown"' in converted:
        return Markup("<code>{}</code>").format(printable(formula.text))
    return Markup(converted)


def marker(number: int) -> str:
    """A character of private use, which stands for a mark until the formula is converted."""
    return chr(_FIRST_MARKER + number)


def with_marks(latex: str, marks: Sequence[Markup], display: bool = True) -> Markup:
    """An author's LaTeX, with a mark for each marker. A command that is not known stays as text."""
    converted = _converted(latex, display) if latex.strip() else ""
    if converted is None:
        converted = f"<code>{escape(printable(latex))!s}</code>"
    return Markup(MARKER.sub(lambda found: marks[ord(found[0]) - _FIRST_MARKER], converted))


def without_labels(latex: str) -> str:
    return _LABEL.sub(" ", latex)


@lru_cache(maxsize=4096)
def _converted(latex: str, display: bool) -> str | None:
    if len(latex) > LONGEST or _UNTRUSTED.search(latex):
        return None
    latex = _MATH_IN_TEXT.sub(_outside_text, without_labels(latex))
    for pattern, spelling in _RESPELT.items():
        latex = pattern.sub(spelling, latex)
    try:
        [row] = convert_to_element(latex)
        _mend_spacing(row)
        pieces = ["".join(map(_markup, piece)) for piece in _pieces(row) if piece]
    except Exception:  # the converter's errors share no base class
        return None
    has_rows = any(space.get("linebreak") for space in row.iter("mspace"))
    if has_rows or any(element.text == "&" for element in row.iter("mi")):
        return None  # flattened rows or columns would be other mathematics
    if len(MARKER.findall("".join(pieces))) != len(MARKER.findall(latex)):
        return None
    opener = '<math displaystyle="true">' if display else "<math>"
    return "<wbr>".join(f"{opener}{piece}</math>" for piece in pieces)


def _outside_text(found: re.Match[str]) -> str:
    parts = enumerate(found[1].split("$"))
    return "".join(f" {part} " if n % 2 else rf"\text{{{part}}}" for n, part in parts if part)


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
            elif child.tag == "mi" and _text(child) == "~":
                child.tag, child.text = "mo", "∼"
        if all(child.tag != "mtable" for child in row):
            for child in row:  # only `\left` and `\right` make a bracket grow
                if child.tag == "mo" and _text(child) in _BRACKETS and not child.attrib:
                    child.set("stretchy", "false")


def _pieces(row: Element) -> list[list[Element]]:
    """A row, cut before an operator or a factor once enough has gathered; later in brackets."""
    pieces: list[list[Element]] = [[]]
    gathered = depth = 0
    for child in row:
        if gathered > (0 if _is_marker(child) else 40 if depth else 10) and _may_break(
            pieces[-1][-1], child
        ):
            child.set("form", "infix")
            pieces.append([])
            gathered = 0
        pieces[-1].append(child)
        gathered += sum(1 for _ in child.iter())
        base = child[0] if child.tag == "msup" and len(child) else child
        depth += {"(": 1, ")": -1}.get(_text(base), 0)
    return pieces


def _may_break(before: Element, after: Element) -> bool:
    if _is_marker(before) or _is_marker(after):
        return _is_marker(after)
    closes = before.tag != "mo" or _text(before) in (")", "!")
    if after.tag == "mo":
        return closes and _text(after) in _BREAKS
    return closes and before.tag not in ("mi", "mn", "mspace") and after.tag != "mrow"


def _is_marker(element: Element) -> bool:
    return bool(MARKER.fullmatch(_text(element)))


def _text(element: Element) -> str:
    def character(found: re.Match[str]) -> str:
        return MARKER.sub("?", unescape(found[0]))

    return printable(_REFERENCE.sub(character, element.text or ""))


def _markup(element: Element) -> str:
    tag = element.tag if _TAG.fullmatch(element.tag) else "mrow"
    content = _text(element)
    if _is_marker(element):
        return f"<mtext>{content}</mtext>"
    if tag == "mi" and len(content) > 1 and content.startswith("\\"):
        return f'<mtext class="unknown">{escape(content)!s}</mtext>'
    if tag in _LIMITS and len(element) and _text(element[0]) in ("∑", "∏", "lim"):
        tag = _LIMITS[tag]
    if tag == "mi" and _UPRIGHT.fullmatch(element.text or ""):
        element.set("mathvariant", "normal")
    if element.get("mathvariant") == "double-struck":  # a variant that browsers have dropped
        content = content.replace("1", "𝟙")
    look = "function" if tag == "mi" and len(content) > 1 else None
    look = look or _ENCLOSURES.get(element.get("notation", "").partition(" ")[0])
    attributes = f' class="{look}"' if look else ""
    attributes += "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if _ATTRIBUTE.fullmatch(name) and _PLAIN_VALUE.fullmatch(value)
    )
    return f"<{tag}{attributes}>{escape(content)!s}{''.join(map(_markup, element))}</{tag}>"
