"""Tokens of LaTeX math, with source offsets. Brackets and environments make them a tree."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from gpverify.reading.latex.lexing import vocabulary as v

Kind = Literal["name", "digit", "sign", "prose", "group", "environment"]


class Token(NamedTuple):
    """A group has its brackets in `text` and `close`; an environment has its name in `text`."""

    kind: Kind
    text: str
    start: int
    end: int
    items: tuple[Token, ...] = ()
    close: str = ""
    upright: bool = False
    operator: bool = False  # a name set with \operatorname
    note: str = ""  # what is written above a relation sign, or the count under an ellipsis
    spaced: bool = False  # words with a space at an end, as in `\text{ cm}`
    narrow: bool = False  # a gap of less than a `\quad`
    apart: bool = False  # it follows a wide space, so it is no factor of what stands before
    doubt: str = ""  # why the author may have meant something else by it

    @property
    def sign(self) -> str:
        return self.text if self.kind == "sign" else ""

    @property
    def opener(self) -> str:
        return self.text if self.kind == "group" else ""

    @property
    def closed(self) -> bool:
        """Whether a group's brackets match, unlike those of `[0, 1)`."""
        return self.text + self.close not in ("(]", "[)")

    @property
    def name(self) -> str:
        return self.text if self.kind == "name" else ""


Tokens = Sequence[Token]


@dataclass(frozen=True)
class Span:
    """A stretch of a formula. `text` is its source, which begins at offset `start`."""

    tokens: tuple[Token, ...]
    start: int
    end: int
    text: str

    @cached_property
    def key(self) -> str:
        return plain(self.tokens)

    @property
    def bracketed(self) -> Token:
        return Token("group", "(", self.start, self.end, self.tokens, ")")

    def part(self, tokens: Tokens) -> Span:
        if tokens and tuple(tokens) == self.tokens and self.end - self.start != len(self.text):
            return self  # it was restated, so its text is not that of the source
        start, end = (tokens[0].start, tokens[-1].end) if tokens else (self.start, self.start)
        return Span(tuple(tokens), start, end, self.text[start - self.start : end - self.start])


def plain(tokens: Tokens) -> str:
    """Canonical plain text: the same for all spellings of a formula."""
    parts = []
    for before, token in zip((None, *tokens), tokens, strict=False):
        if token.kind in ("group", "environment"):
            inside = plain(token.items)
            short = before and before.sign in ("_", "^") and len(token.items) == 1
            bare = short and token.text == "{"
            parts.append(inside if bare else f"{token.text}{inside}{token.close}")
        elif token.sign == v.REPEATING:
            parts.append(f"{token.text}{token.note}")
        elif token.sign not in v.LAYOUT:
            parts.append(token.text.replace("∣", "|"))
    return "".join(parts).replace("\\{", "{").replace("\\}", "}")


def split(tokens: Tokens, signs: Container[str]) -> list[list[Token]]:
    """The stretches between these signs."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "sign" and token.text in signs:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def has(tokens: Tokens, signs: Container[str]) -> bool:
    return any(token.kind == "sign" and token.text in signs for token in tokens)


def unbraced(token: Token) -> Tokens:
    """The tokens of a command's argument."""
    return token.items if token.opener == "{" else (token,)


def descend(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.items:
            yield from descend(token.items)
