"""A place in a list of tokens, and the parts of TeX's grammar that need no symbol table."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, plain, split, unbraced
from gpverify.syntax.names import with_script
from gpverify.syntax.nodes import remembered


class Scripts(NamedTuple):
    below: Tokens = ()
    above: Tokens = ()
    primes: int = 0


class Cursor:
    """`end` is the offset to blame when the tokens run out."""

    def __init__(self, tokens: Tokens, end: int = 0) -> None:
        self.tokens, self.at = list(tokens), 0
        end = tokens[-1].end if tokens else end
        self.stop = Token("sign", "", end, end)
        self.bars = 0  # plain `|` that are open

    def peek(self, ahead: int = 0) -> Token:
        at = self.at + ahead
        return self.tokens[at] if 0 <= at < len(self.tokens) else self.stop

    @property
    def done(self) -> bool:
        return self.at >= len(self.tokens)

    def take(self) -> Token:
        at, self.at = self.at, self.at + 1
        return self.tokens[at] if at < len(self.tokens) else self.stop

    def skip(self, sign: str) -> bool:
        found = self.peek().sign == sign
        self.at += found
        return found

    def argument(self) -> Tokens:
        """The argument of a command or script: a brace group or one token."""
        token = self.take()
        if token.sign in (r"\frac", r"\sqrt") and self.peek().kind != "sign":
            return [token, *[self.take() for _ in range(2 if token.sign == r"\frac" else 1)]]
        if token is self.stop or not unbraced(token):
            raise Refusal("an argument is missing", token.start)
        return unbraced(token)

    def scripts(self) -> Scripts:
        below: Tokens = ()
        above: Tokens = ()
        primes = 0
        while self.peek().sign in ("'", "_", "^"):
            if self.skip("'"):
                primes += 1
            elif not below and self.skip("_"):
                below = self.argument()
            elif not above and self.skip("^"):
                above = self.argument()
                if all(token.sign == "'" for token in above):
                    above, primes = (), primes + len(above)
            else:
                break
        return Scripts(below, above, primes)

    def head(self) -> "Head":
        token = self.take()
        if token.kind != "name":
            raise Refusal("a symbol is expected here", token.start)
        if self.peek().text not in ("'", "_", "^"):
            return Head(token)
        below, above, primes = self.scripts()
        if _is_label(above) and token.text != "e":
            return Head(token, below, above, (), primes)
        return Head(token, below, (), above, primes)


@dataclass(frozen=True)
class Head:
    """A letter or word with its scripts. A `label` is a superscript that is part of the name."""

    token: Token
    below: Tokens = ()
    label: Tokens = ()
    power: Tokens = ()
    primes: int = 0

    @property
    def base(self) -> str:
        return self.token.text

    @property
    def stem(self) -> str:
        """The name without primes."""
        return self._scripted if self.below or self.label else self.token.text

    @remembered
    def _scripted(self) -> str:
        below = "".join(plain(piece) for piece in pieces(self.below))
        return with_script(with_script(self.base, "_", below), "^", plain(self.label))

    @remembered
    def name(self) -> str:
        return self.stem + "′" * self.primes

    @property
    def letters(self) -> str:
        """The base without its font."""
        return unicodedata.normalize("NFKD", self.base)


def _is_label(above: Tokens) -> bool:
    if len(above) != 1:
        return False
    (token,) = above
    if token.opener == "(":
        digits = all(item.kind == "digit" for item in token.items)
        return bool(token.items) and (digits or [i.kind for i in token.items] == ["name"])
    word = token.kind == "prose" or (token.upright and token.text.islower() and token.name[1:])
    return bool(word) or token.sign in ("*", "+", "-", r"\dagger", r"\circ")


def pieces(script: Tokens) -> list[Tokens]:
    """The parts of a subscript that could each be an index: `0`, `j` in `0j`; `i+1` in `i+1,j`."""
    if not script or (len(script) == 1 and script[0].kind in ("name", "digit")):
        return [list(script)] if script else []
    if has(script, "|∣") and has(script, "+-"):  # the times of a filter, as in `k|k-1`
        return [[script[0]._replace(kind="name", text=plain(script).replace("∣", "|"))]]
    found: list[Tokens] = []
    for part in split(script, ","):
        text = plain(part)
        word = len(part) > 2 and text.isascii() and text.isalpha() and "j" not in text
        if word:
            found.append([part[0]._replace(text=text)])
        elif has(part, v.ARITHMETIC | {r"\frac", "."}):
            found.append(part)
        else:
            found += _single_pieces(part)
    return found


def _single_pieces(part: Tokens) -> list[list[Token]]:
    found: list[list[Token]] = []
    for token in part:
        last = found[-1][-1] if found else None
        digits = last and last.kind == token.kind == "digit"
        if last and (digits or {last.sign, token.sign} & {"_", "^"} or token.sign == "'"):
            found[-1].append(token)
        elif token.opener == "(":
            opening = token._replace(kind="sign", items=(), close="")
            found += [[opening], list(token.items), [opening._replace(text=")")]]
        else:
            found.append([token])
    return found


def heads(tokens: Tokens) -> Iterator[tuple[Head, Token]]:
    """Each name outside subscripts, with the token after it."""
    return iter(_all_heads(tuple(tokens)))


@lru_cache(maxsize=1 << 12)
def _all_heads(tokens: tuple[Token, ...]) -> tuple[tuple[Head, Token], ...]:
    return tuple(_heads(tokens))


def _heads(tokens: Tokens) -> Iterator[tuple[Head, Token]]:
    cursor = Cursor(tokens)
    while not cursor.done:
        if cursor.peek().kind != "name":
            token = cursor.take()
            if token.text == "^" and plain([cursor.peek()]) in ("T", "{T}"):
                cursor.take()  # (AB)^T may be a transpose
            if token.items:
                yield from _heads(token.items)
            continue
        try:
            head = cursor.head()
        except Refusal:
            continue
        yield head, cursor.peek()
        if head.power and plain(head.power) != "T":  # which may be a transpose
            yield from _heads(head.power)


def only_head(tokens: Tokens) -> Head | None:
    """The name that these tokens are, if they are nothing else."""
    cursor = Cursor(tokens)
    try:
        head = cursor.head()
    except Refusal:
        return None
    return head if cursor.done and not head.power else None


def arguments(group: Token) -> tuple[list[list[Token]], str]:
    """The arguments of a call, and the separators between them."""
    items = group.items
    bars = [n for n, token in enumerate(items) if token.sign == "|"]
    if len(bars) == 2 and bars[1] == bars[0] + 1:
        items = (*items[: bars[0]], items[bars[0]]._replace(text="‖"), *items[bars[1] + 1 :])
    separators = {",", ";", "∣", "‖", *("|" if len(bars) % 2 else "")}
    between = "".join(token.text for token in items if token.sign in separators)
    return split(items, separators), between.replace("∣", "|")
