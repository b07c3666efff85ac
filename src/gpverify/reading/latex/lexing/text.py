"""What a `\\text{…}` holds: a number, a name, a sign, or words with formulas between them."""

import re
from collections.abc import Callable, Iterator

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing import words
from gpverify.reading.latex.lexing.tokens import Token, Tokens

Math = Callable[[int, int], Tokens]  # the tokens between two offsets of the text

_NUMBER = re.compile(
    r"\s*[-−+]?(?:\\\$|[£€¥])?(?:[1-9]\d{0,2}(?:(?:,|\{,\})\d{3})+|\d*)(?:\.\d+)?"
    r"(?<=\d)(?: ?\\%)?\s*",
    re.ASCII,
)
_CALL = re.compile(r"(\w+)\(([^()]+)\)")
_FORMULA_THEN_WORDS = re.compile(r"\s*\$[^$]*\$[^$]*[A-Za-z]{2}")
_PIECE = re.compile(r"\$([^$]*)\$|\\\(([^$]{0,999}?)\\\)|(?:\\\$|(?!\\\()[^$])+")
_SIGNS = (",", ".", ";", "=", "+", "-", r"\%", r"\$")


def tokens_of(whole: Token, source: str, math: Math, before: Tokens, after: str) -> Tokens:
    """`whole` spans the command. `before` are the last tokens, and `after` is the next lexeme."""
    text = words.unstyled(source)
    call, bare = _CALL.fullmatch(text), text.strip()
    name = whole._replace(kind="name", text=bare, upright=True)
    if _NUMBER.fullmatch(source):
        is_argument = any(token.sign[:1] in ("\\", "^", "_") for token in before[-2:])
        return _number(whole, math(0, len(source)), is_argument)
    if call and call[1] in v.WORDS and (argument := words.phrase_name(call[2])):  # log(cost)
        group = Token("group", "(", whole.start, whole.end, (name._replace(text=argument),), ")")
        return [name._replace(text=call[1]), group]
    if bare in ("mod", "modulo", "log", "ln", "exp"):
        return [name._replace(text=bare[:3])]
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", text) and _is_name(text, after):
        return [name]
    if bare in _SIGNS:
        return [whole._replace(text=v.SPELLINGS.get(bare, bare))]
    solid = [token for token in before if token.sign not in ("&", v.GAP)]
    is_comment = solid and solid[-1].kind != "sign" and _FORMULA_THEN_WORDS.match(source)
    # The x of `a = b \text{$x$ cancels}` is no factor of b.
    lead = [whole._replace(kind="prose", text="where")] if is_comment else []
    return [*lead, *sentence(whole, source, math)]


def sentence(whole: Token, source: str, math: Math) -> Iterator[Token]:
    """Words, and the formulas between them."""
    for piece in _PIECE.finditer(source):
        text = words.unstyled(piece[0])
        if piece.lastindex:
            yield from math(*piece.span(piece.lastindex))
        elif text.strip():
            spaced = whole.spaced or text != text.strip()
            yield whole._replace(kind="prose", text=" ".join(text.split()), spaced=spaced)


def _number(whole: Token, items: Tokens, is_argument: bool) -> Tokens:
    """`\\text{1,200}`. Its commas become digits with no text, so that they part nothing."""
    found = [t._replace(kind="digit", text="") if t.sign == "," else t for t in items]
    found[0] = found[0]._replace(start=whole.start)
    found[-1] = found[-1]._replace(end=whole.end)
    if is_argument and len(found) > 1:
        return [Token("group", "{", whole.start, whole.end, tuple(found), "}")]
    return found


def _is_name(word: str, after: str) -> bool:
    """Whether one word set as text is a symbol or function wherever it stands."""
    if word.lower() in v.CONNECTIVES:
        return False
    called = after in ("(", "[", "_", "^", r"\left")
    return called or len(word) == 1 or word in v.WORDS or not word.islower()
