"""The names of LaTeX's environments for math."""

import re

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


def is_math_environment(name: str) -> bool:
    return _MATH.fullmatch(name) is not None
