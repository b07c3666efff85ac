"""Macros that a page does not define, but whose names say what they are, as `\\E` and `\\bx` do.

A site often defines them out of sight, in its theme.
"""

import re

from gpverify.syntax.names import LETTERS

_PLAIN = {
    other: meaning
    for meaning, others in {
        r"\mathbb{E}": "E EE Ex Expect bbE",
        r"\mathbb{P}": "P PP Prob prob bbP",
        r"\mathbb{R}": "R RR Reals reals bbR",
        r"\epsilon": "eps",
        r"\varepsilon": "veps",
        r"\mid": "given",
        r"\frac{1}{2}": "half",
        r"\mathrm{d}": "dd dif diff ud",
        r"\mathbf{0}": "bzero vzero",
        r"\mathbf{1}": "bone vone",
    }.items()
    for other in others.split()
}
_TRANSPOSES = frozenset(["T", "trans", "transp", "transpose", "tran"])
_NORMAL = frozenset(["N", "Normal", "normal", "gauss", "Gauss", "calN", "cN"])
_UNNUMBERED = frozenset(["nn", "non", "nonum"])
BOLD = frozenset(["bb", "bs", "mb", "mbf", "vb", "vect", "vct", "mat", "mtx"])  # of an argument
_LETTER = "|".join([*LETTERS, "[A-Za-z]"])
_BOLD_LETTER = re.compile(rf"(?!m[a-z]$)(?:[bvm]|bf|bm|vec|mat)({_LETTER})")
_SCRIPT_LETTER = re.compile("(?:cal|mc|c)([A-Z])")
_OPERATORS = frozenset("DEHILNPV")  # before a bracket, such a letter need be no matrix


def meaning(word: str, before: str, after: str) -> str | None:
    """The TeX for a macro without arguments, given the spellings of its neighbours."""
    is_called = after in ("(", "[", r"\left")
    if word in _TRANSPOSES:
        is_script = before == "^" or (not before and after == "}")
        return r"\top" if is_script else r"^\top" if before and after != "{" else None
    if word in _UNNUMBERED:
        return "" if after in ("", r"\\") or after.startswith(r"\end") else None
    if word in _NORMAL and is_called:
        return r"\mathcal{N}"
    if letter := _SCRIPT_LETTER.fullmatch(word):
        return rf"\mathcal{{{letter[1]}}}"
    letter = _BOLD_LETTER.fullmatch(word) if after != "{" else None
    if letter and not (is_called and letter[1] in _OPERATORS):
        return rf"\mathbf{{{LETTERS.get(letter[1], letter[1])}}}"
    return _PLAIN.get(word)
