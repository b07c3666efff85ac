"""What a report needs of a document beside its claims: how it looks, and where directives go."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from gpverify.claims.pages import Markup, Sheet, ShownFormula, Slot, Spot
from gpverify.errors import Location
from gpverify.reading.page.outline import Block, Item
from gpverify.reading.source.mapped import Passage
from gpverify.reading.source.pieces import Boundary, Formula, Heading, Piece, Prose

Passages = Mapping[tuple[str, int | None], Passage]  # by path and cell

_LATEX = (".tex", ".sty", ".ltx", ".rnw")
_REACH = 200  # characters in which a formula's delimiter is looked for
_OPENER = re.compile(
    r"(?:\$\$|\$`?|\\\\?[\[(]|(?:\{math\}|:math:)`+|(?:```+|~~~+|:::+) *\{?math\}?[^\n]*"
    r"(?:\n[ \t]*:[\w-]+:[^\n]*)*)\s*\Z"
)
_CLOSER = re.compile(r"\s*(?:\$\$|`?\$|\\\\?[\])]|```+|~~~+|:::+)(?: *\{#[^{}\n]*\})?|`+")
_MATH_BLOCK = re.compile(r"[ \t>]*(?:(?:```+|~~~+|:::+|///+) *\{?\.?math\b|\.\. +math::|<math\b)")
_BLOCK_END = re.compile(r"[ \t>]*(?:```+|~~~+|:::+|///+) *$")
_DISPLAY_MARK = re.compile(r"\$\$|\\\]|\\end\{|\|")
_LINES_OF_A_BLOCK = 40


def sheets(
    pieces: Sequence[Piece], items: Sequence[Item], passages: Passages, suffix: str
) -> tuple[Sheet, ...]:
    """Markdown is shown from its own text. Other formats are shown as they were scanned."""
    blocks = {id(item.formula): item for item in items if isinstance(item, Block)}
    formulas = [piece for piece in pieces if isinstance(piece, Formula)]
    shown = {id(formula): _shown(formula, blocks.get(id(formula))) for formula in formulas}
    if not passages:
        return ()
    if suffix in (*_LATEX, ".rst"):
        start = next(iter(passages.values())).start
        return (_scanned(pieces, shown, start, "markdown" if suffix == ".rst" else "latex"),)
    own = defaultdict(list)
    for formula in formulas:
        own[formula.location.path, formula.location.cell].append(formula)
    return tuple(_cut(passage, own[place], shown) for place, passage in passages.items())


def _shown(formula: Formula, block: Block | None) -> ShownFormula:
    offsets = sorted({s.offset for chain in (block.chains if block else ()) for s in chain.signs})
    signs = tuple((offset, formula.spot(offset)) for offset in offsets)
    return ShownFormula(formula.tex, formula.location, formula.display, signs)


def _scanned(
    pieces: Sequence[Piece], shown: Mapping[int, ShownFormula], start: Location, markup: Markup
) -> Sheet:
    words: list[list[str]] = [[]]
    formulas = []
    for piece in pieces:
        if isinstance(piece, Formula):
            formulas.append(shown[id(piece)])
            words.append([])
        elif isinstance(piece, Prose):
            words[-1].append(piece.text)
        elif isinstance(piece, Heading) and markup == "latex":
            words[-1].append(f"\n\n\\{'sub' * (piece.level - 2)}section{{{piece.text}}}\n\n")
        elif isinstance(piece, Heading):
            words[-1].append(f"\n\n{'#' * min(6, max(1, piece.level))} ")
        elif isinstance(piece, Boundary):
            words[-1].append("\n\n")
    return Sheet(start, markup, tuple(map("".join, words)), tuple(formulas))


def _cut(passage: Passage, own: Sequence[Formula], shown: Mapping[int, ShownFormula]) -> Sheet:
    """The passage's text, with each formula and its delimiters taken out."""
    text, position = passage.text, 0
    words, formulas = [], []
    for start, end, formula in sorted(_ranges(passage, own), key=lambda found: found[0]):
        if start >= position:
            if opener := _OPENER.search(text, max(position, start - _REACH), start):
                closer = _CLOSER.match(text, end)
                start, end = opener.start(), closer.end() if closer else end
            words.append(text[position:start])
            formulas.append(shown[id(formula)])
            position = end
    markup: Markup = "latex" if passage.suffix in _LATEX else "markdown"
    return Sheet(passage.start, markup, (*words, text[position:]), tuple(formulas))


def _ranges(passage: Passage, own: Sequence[Formula]) -> Iterator[tuple[int, int, Formula]]:
    for formula in own:
        if found := formula.source.range_in(passage):
            yield *found, formula


def slot(place: Location, formula: Formula | None, passages: Passages, suffix: str) -> Slot | None:
    """Above the line on which the math opens, or just before it if that line holds other math."""
    passage = passages.get((place.path, place.cell))
    if passage is None or not 0 < place.line <= len(passage.lines):
        return None
    suffix = passage.suffix if passage.suffix in (*_LATEX, ".md", ".rst") else suffix
    line, is_display = _opening_line(passage.lines, place.line, suffix), True
    text = passage.lines[line - 1]
    lead, column = text[: len(text) - len(text.lstrip(" \t>"))], 1
    if formula and (found := formula.source.range_in(passage)):
        opener = _OPENER.search(passage.text, max(0, found[0] - _REACH), found[0])
        at_line, at = passage.line_and_column(opener.start() if opener else found[0])
        is_display = formula.display
        if at_line == line and suffix != ".rst" and _DISPLAY_MARK.search(text, 0, at - 1):
            lead, column = "", at
    spot = Spot(Location(place.path, line, place.cell), column)
    if suffix in _LATEX:
        return Slot(spot, f"{lead}% gpverify: ", "\n", is_display)
    if suffix == ".rst":
        return Slot(spot, f"{lead}.. gpverify: ", "\n\n", is_display)
    return Slot(spot, f"{lead}<!-- gpverify: ", " -->\n" if column == 1 else " --> ", is_display)


def _opening_line(lines: Sequence[str], line: int, suffix: str) -> int:
    """The line of the fence or directive that opens a math block around this one, else itself."""
    for number in () if suffix in _LATEX else range(line, max(0, line - _LINES_OF_A_BLOCK), -1):
        text = lines[number - 1]
        if _MATH_BLOCK.match(text):
            return number
        if _BLOCK_END.match(text) or (suffix == ".rst" and text[:1].strip()):
            break
    return line
