"""Names of symbols are plain text, such as `α_0`, `ȳ` or `p(y|m_1)`. This maps them to LaTeX."""

import re
import unicodedata
from functools import lru_cache

_GREEK_COMMANDS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell "
    "varepsilon vartheta varphi varrho"
)
_GREEK = "αβγδϵζηθικλμνξπρστυϕχψωΓΔΘΛΞΠΣΥΦΨΩℓεϑφϱ"
LETTERS = dict(zip(_GREEK_COMMANDS.split(), _GREEK, strict=True))
INVERSE = "^{-1}"  # ends the name of a function's inverse
ACCENTS = {
    "hat": "\u0302",
    "tilde": "\u0303",
    "bar": "\u0304",
    "breve": "\u0306",
    "dot": "\u0307",
    "ddot": "\u0308",
    "check": "\u030c",
    "vec": "\u20d7",
}
SIGNS = {
    "cdot": "·",
    "times": "×",
    "pm": "±",
    "mp": "∓",
    "bullet": "•",
    "infty": "∞",
    "partial": "∂",
    "ldots": "…",
    "sum": "∑",
    "prod": "∏",
    "int": "∫",
    "leq": "≤",
    "geq": "≥",
    "neq": "≠",
    "approx": "≈",
    "equiv": "≡",
    "propto": "∝",
    "sim": "~",
    "ll": "≪",
    "gg": "≫",
    "perp": "⊥",
    "in": "∈",
    "notin": "∉",
    "subset": "⊂",
    "cup": "∪",
    "cap": "∩",
    "setminus": "∖",
    "emptyset": "∅",
    "to": "→",
    "Rightarrow": "⇒",
    "Leftrightarrow": "⇔",
    "forall": "∀",
    "land": "∧",
    "lor": "∨",
    "neg": "¬",
    "top": "⊤",
    "otimes": "⊗",
    "nabla": "∇",
    "langle": "⟨",
    "rangle": "⟩",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "lceil": "⌈",
    "rceil": "⌉",
    "Vert": "‖",
}
FONTS = {"mathcal": "SCRIPT", "mathbb": "DOUBLE-STRUCK", "mathbf": "BOLD"}
SLOT = "□"  # In the name of a family, the place of an index that does not come last.

_MARKS = "".join(ACCENTS.values())
_COMMANDS = {char: f"\\{command} " for command, char in (LETTERS | SIGNS).items()}
_COMMANDS |= {char: f"\\{char}" for char in "#$%&_{}"}
_COMMANDS |= {"′": "'", "\\": r"\backslash ", "^": r"\wedge ", " ": r"\,", SLOT: r"\square "}
_ACCENT_COMMANDS = {mark: command for command, mark in ACCENTS.items()}
_PHRASE = r"^[^\W_]+(?: [^\W_]+)+"  # a name of several words
_PIECE = re.compile(
    rf"(?P<script>[_^])(?:\{{(?P<long>[^{{}}]*)\}}|(?P<short>(?:[^\W_]|[{_MARKS}•*{SLOT}])+))"
    rf"|(?P<base>{_PHRASE}|[A-Za-z]+|.)(?P<marks>[{_MARKS}]*)",
    re.DOTALL,
)


def family_key(name: str) -> str:
    """A family's name among those of symbols: `y□` for the `y_i`, which are unrelated to `y`."""
    return name + SLOT


def styled(char: str, font: str) -> str:
    """A letter or digit in one of `FONTS`, as Unicode has it; else unchanged."""
    plain = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(char, ""))
    for name in (f"MATHEMATICAL {FONTS[font]} {plain}", f"{FONTS[font]} {plain}"):
        try:
            return unicodedata.lookup(name)
        except KeyError:
            continue
    return char


def font_of(char: str) -> str | None:
    """The entry of `FONTS` that the character is set in."""
    name = "" if char.isascii() or char == "ℓ" else unicodedata.name(char, "")
    return next((font for font, word in FONTS.items() if word in name), None)


def with_script(name: str, sign: str, script: str) -> str:
    """`name` with a subscript (`_`) or superscript (`^`), in braces only where it needs them."""
    if not script:
        return name
    plain = all(char.isalnum() or char in f"{_MARKS}•*{SLOT}" for char in script)
    return f"{name}{sign}{script}" if plain else f"{name}{sign}{{{script}}}"


@lru_cache(maxsize=1 << 12)
def name_to_latex(name: str) -> str:
    """LaTeX for any name. No character of the name can act as markup."""
    parts = unicodedata.normalize("NFD", name).split("ᵀ")
    return tidy(r"{}^{\top} ".join(_pieces_to_latex(part, shortest_word=2) for part in parts))


def _pieces_to_latex(text: str, shortest_word: int) -> str:
    parts: list[str] = []
    scripts = ""
    for piece in _PIECE.finditer(text):
        if sign := piece["script"]:
            if sign in scripts or not parts:
                parts.append("{}")
            scripts += sign
            parts.append(f"{sign}{{{_pieces_to_latex(piece['long'] or piece['short'] or '', 3)}}}")
            continue
        base, scripts = piece["base"], ""
        if " " in base[1:]:
            base = rf"\text{{{base}}}"
        elif len(base) >= shortest_word:
            base = rf"\mathrm{{{base}}}"
        elif len(base) == 1 and (font := font_of(base)):
            base = rf"\{font}{{{_pieces_to_latex(unicodedata.normalize('NFKC', base), 2)}}}"
        base = _COMMANDS.get(base, base)
        for mark in piece["marks"]:
            base = rf"\{_ACCENT_COMMANDS[mark]}{{{base}}}"
        parts.append(base)
    return "".join(parts)


def tidy(latex: str) -> str:
    """Drop the space after a command where no letter follows."""
    return re.sub(r"(\\[A-Za-z]+) (?![A-Za-z])", r"\1", latex)


@lru_cache(maxsize=1 << 12)
def latex_to_text(label: str) -> str:
    """A plain rendering of a short LaTeX label. Placeholders such as `#1` are kept."""
    known = LETTERS | SIGNS | {"mid": "|", "left": "", "right": "", "quad": " "}
    text = re.sub(r"\\([A-Za-z]+) ?", lambda m: known.get(m[1], m[0]), label)
    text = re.sub(r"\\[,;: ]", " ", text).replace(r"\!", "")

    def apply(match: re.Match[str]) -> str:
        command, argument = match.groups()
        if command in FONTS:
            return "".join(styled(char, command) for char in argument)
        return argument + ACCENTS.get(command, "")

    replaced = 1
    while replaced:
        text, replaced = re.subn(r"\\([A-Za-z]+)\{([^{}]*)\}", apply, text)
    return re.sub(r"([_^])\{(\w+)\}", r"\1\2", text).replace("\\", "")


def has_accent(name: str) -> bool:
    """Whether it has a hat, a tilde or a bar, as an estimate or a mean does."""
    return any("\u0302" <= character <= "\u0305" for character in name)


def shown_name(name: str) -> str:
    """A family as one of its members."""
    if not name.endswith(SLOT):
        return name
    stem = name.removesuffix(SLOT)
    return (
        stem.replace(SLOT, "i", 1).replace(SLOT, "j")
        if SLOT in stem
        else with_script(stem, "_", "i")
    )
