"""The names of LaTeX's environments for math."""

import re
from collections.abc import Iterator

from gpverify.reading.source.mapped import Mapped

# Most of these may have a star. `split` to `gathered` belong in another, but MathJax takes them.
DISPLAYS = (
    "equation|align|alignat|xalignat|xxalignat|flalign|gather|multline|eqnarray|displaymath"
    "|subeqnarray|equationarray|IEEEeqnarray|empheq|numcases|subnumcases|dmath|dseries|darray"
    "|split|aligned|alignedat|gathered|multlined|IEEEeqnarraybox"
)
DISPLAY_OPENER = rf"\$\$|\\\[|\\begin\s*\{{(?:{DISPLAYS})\*?\}}"
# These only number the displays in them.
WRAPPERS = ("subequations", "dgroup", "dgroup*")

_MATH = re.compile(rf"(?:{DISPLAYS}|math)\*?")
_WHOLE_DISPLAY = re.compile(
    rf"(?P<display>\\begin\{{((?:{DISPLAYS})\*?)\}}(?:(?!\\begin\{{\2\}}).)*?\\end\{{\2\}}"
    r"|\\\[(?:[^\\]|\\[^][])*+\\\]|\$\$[^$]++\$\$)|\$[^$]++\$|\\.|%[^\n]*",
    re.DOTALL,
)


def displays_in(code: Mapped) -> Iterator[Mapped]:
    """The complete displays in a picture or a package, whose other text is no prose."""
    matches = _WHOLE_DISPLAY.finditer(code.text)
    return (code[match.start() : match.end()] for match in matches if match["display"])


def is_math_environment(name: str) -> bool:
    return _MATH.fullmatch(name) is not None


def closer_of(opener: str) -> str:
    r"""What ends the math that `$`, `$$`, `\(`, `\[` or `\begin{…}` starts."""
    return opener.replace("[", "]").replace("(", ")").replace(" ", "").replace(r"\begin", r"\end")


def never_closed(opener: str) -> str:
    return f"this {opener} is never closed: add {closer_of(opener)}"
