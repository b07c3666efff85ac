"""The ASCII spelling of a replay command, which any terminal or log can print and take back."""

import re

from gpverify.syntax.names import latex_to_text, name_to_latex

_ESCAPE = re.compile(r"\\u([0-9a-f]{4})|\\U(00(?:0[0-9a-f]|10)[0-9a-f]{4})")


def escape(text: str) -> str:
    r"""`text` with each character outside ASCII written as in `\u00e9`."""
    return re.sub(r"[^\0-\x7f]", lambda char: _code(ord(char[0])), text)


def _code(point: int) -> str:
    return f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"


def unescape(text: str) -> str:
    """The inverse of `escape`."""
    return _ESCAPE.sub(lambda code: chr(int(code[1] or code[2], 16)), text)


def spell(name: str) -> str:
    r"""A symbol's name in LaTeX, such as `\alpha_0`, if it needs that and reads back the same."""
    if name.isascii():
        return name
    latex = re.sub(r"([_^])\{(\d)\}", r"\1\2", name_to_latex(name))
    # A comma outside braces, as in the space `\,`, would end the assignment.
    return latex if latex_to_text(latex) == name and r"\," not in latex else name
