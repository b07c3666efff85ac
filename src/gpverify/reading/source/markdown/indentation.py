"""Which indented lines of a Markdown text are clearly code."""

import re

from gpverify.reading.source.running_text import DISPLAY_OPENER

_CANDIDATE = re.compile(r"^(?: {0,3}\t| {4})[ \t]*\S", re.MULTILINE)
# What other dialects indent text under: "(a)", "iv.", "(@)", a definition, a footnote, an HTML
# tag, a div or an environment. Each is made a bullet, under which CommonMark indents text too.
_OTHER_ITEMS = re.compile(
    r"^([ \t]*)(?:(?:\(?(?:[A-Za-z]|[ivxlIVXL]+|#|@[\w-]*)[.)]|\(\d+\)|[:~])(?=[ \t])"
    r"|\[\^[^\]\n]+\]:|:::+(?= *[\w{])|\\(?=begin\{|item\b)"
    r"|<(?=(?:details|summary|div|center|blockquote|[ou]l|li|p|t[rd]|table|figure)\b))[ \t]*",
    re.MULTILINE,
)
_MATH = re.compile(
    rf"^[ \t]*(?:{DISPLAY_OPENER})|\$\$[^$\n]*=[^$\n]*\$\$|\\\[[^\n[]*=[^\n[]*\\\]"
    r"|\A[ \t]*\$[^\s$][^$]*[^\s$]\$[\s.,]*\Z",
    re.MULTILINE,
)


def indented_code(text: str) -> dict[int, int]:
    """The offsets at which each block of indented code starts and ends.

    A block that holds a display, or is one formula, is math that was indented for the looks of it.
    """
    if not _CANDIDATE.search(text):
        return {}
    from markdown_it import MarkdownIt

    starts = [0, *(end.end() for end in re.finditer("\n", text)), len(text)]
    tokens = MarkdownIt().disable("inline").parse(_OTHER_ITEMS.sub(r"\1- ", text))
    lines = [token.map for token in tokens if token.type == "code_block" and token.map]
    blocks = [(starts[first], starts[last]) for first, last in lines]
    return {start: end for start, end in blocks if not _MATH.search(text[start:end])}


def dedented(width: int) -> re.Pattern[str]:
    """What to take off each line to indent it by that many columns less."""
    return re.compile(rf"^(?: {{0,3}}\t| {{1,4}}){{1,{max(1, -(-width // 4))}}}", re.MULTILINE)


def indented_end(text: str, start: int, width: int) -> int:
    """Where the lines from `start` on stop being blank or indented by more than `width`."""
    for line in re.compile(r"^([ \t]*+)\S", re.MULTILINE).finditer(text, start):
        if len(line[1].expandtabs(4)) <= width:
            return line.start()
    return len(text)
