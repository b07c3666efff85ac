"""Fonts, accents and frames, applied to the tokens of their argument."""

import re
from collections.abc import Sequence

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing import words
from gpverify.reading.latex.lexing.tokens import Token, has, plain
from gpverify.syntax.names import ACCENTS, FONTS, styled


def upright_word(font: Token, source: str, tex: str) -> Token | None:
    """The name or the prose that `\\mathrm{…}` holds, if it holds no formula."""
    text = " ".join(re.sub(r"\\[,;: ]|~", " ", source).split())
    if re.fullmatch(r"arg ?m(ax|in)", text):
        return font._replace(kind="name", text=text.replace(" ", ""))
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9. -]*[A-Za-z0-9.]", text):
        return None
    if text != source and not re.search("[A-Za-z]{3}", text):
        return None  # `\mathrm{\,dx}`
    if text.rstrip(".") in v.CONNECTIVES or "." in text or " " in text:
        return font._replace(kind="prose", text=text)
    if re.fullmatch(r"d[a-eg-z]|.-.*", text):
        return None
    operator = tex.startswith(r"\operatorname", font.start)
    spaced = font.spaced or text != source
    return font._replace(kind="name", text=text, upright=True, operator=operator, spaced=spaced)


def applied(command: Token, items: list[Token]) -> list[Token]:
    """The tokens of a command's argument as it sets them, or else the command, unread."""
    word = command.text[1:]
    if not items:
        return [command] if word in ACCENTS else []
    if word in ACCENTS:
        items = _accented(word, items)
    elif word in FONTS:
        items = _in_font(word, command, items)
    elif word == "mathrm":
        items[0] = items[0]._replace(upright=True)
    elif len(items) > 1 and not has(items, v.RELATIONS):
        return [Token("group", "{", command.start, command.end, tuple(items), "}")]
    if not items:
        return [command]
    items[0] = items[0]._replace(start=command.start)
    items[-1] = items[-1]._replace(end=command.end)
    return items


def _accented(accent: str, items: list[Token]) -> list[Token]:
    first, text = items[0], plain(items)
    if accent in ("bar", "dot") and all(item.kind == "digit" for item in items):
        return [first._replace(kind="sign", text=v.REPEATING, note=text)]
    if accent == "vec" and text in ("0", "1"):
        return [first._replace(kind="name", text="𝟎𝟏"[int(text)])]
    is_spelt = len(items) > 2 and text.isascii() and text.isalpha() and text[1:].islower()
    is_spelt |= accent == "hat" and len(items) > 1 and text.isalpha() and text.isupper()  # SE, OR
    is_word = is_spelt and all(len(item.name) == 1 for item in items)  # `\widehat{price}`
    if is_word or (len(items) == 1 and first.kind == "prose"):
        name = text if text.isalpha() and text.isupper() else words.phrase_name(text)
        word = first._replace(kind="name", text=f"{name}{ACCENTS[accent]}", upright=True)
        return [word] if name else []
    scripted = [item.sign for item in items[1::2]]
    # An estimate of σ² is the square of one of σ, but a mean of squares is no square of a mean.
    allowed = ([], ["_"], *([["^"], ["_", "^"], ["^", "_"]] if accent in ("hat", "tilde") else []))
    if first.kind != "name" or scripted not in allowed or len(items) % 2 == 0:
        return []
    return [first._replace(text=first.text + ACCENTS[accent]), *items[1:]]


def _in_font(font: str, command: Token, items: list[Token]) -> list[Token]:
    text = plain(items)
    if font == "mathbf" and re.fullmatch(r"[-+]?[\d.]*\d%?", text) and text not in ("0", "1"):
        return [Token("group", "{", 0, 0, tuple(items), "}")] if text[0] in "+-" else items
    if all(item.kind in ("name", "digit") for item in items):
        return [command._replace(kind="name", text="".join(styled(char, font) for char in text))]
    scripts = {item.sign for item in items[1::2]}
    if items[0].kind == "name" and scripts <= {"_", "^"} and len(items) % 2:
        return [*_in_font(font, command, items[:1]), *items[1:]]
    return _bold_letters(items) if font == "mathbf" and not has(items, v.RELATIONS) else []


def _bold_letters(items: Sequence[Token]) -> list[Token]:
    """A whole formula in bold, as in `\\mathbf{X^T X}`. Its scripts and words stay as they are."""
    found: list[Token] = []
    for item in items:
        if (found and found[-1].sign in ("_", "^")) or item.name in v.WORDS:
            found.append(item)
        elif item.name:
            found.append(item._replace(text="".join(styled(char, "mathbf") for char in item.text)))
        else:
            found.append(item._replace(items=tuple(_bold_letters(item.items))))
    return found
