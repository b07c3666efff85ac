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
    guess: str = ""  # the undefined macro that it is taken to stand for
    fault: str = ""  # why no meaning of it is likely enough to be read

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

    def __hash__(self) -> int:
        return hash((self.start, self.text))

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that are written in it, whatever they stand for."""
        return frozenset([token.text for token in descend(self.tokens) if token.kind == "name"])

    @cached_property
    def key(self) -> str:
        return plain(self.tokens)

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        """What its surroundings leave unclear. The same text may have none at another place."""
        return tuple(token.doubt for token in descend(self.tokens) if token.doubt)

    @cached_property
    def guesses(self) -> tuple[str, ...]:
        return tuple(token.guess for token in descend(self.tokens) if token.guess)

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
    text = before = ""
    for token in tokens:
        kind, own = token.kind, token.text
        if kind in ("group", "environment"):
            inside = plain(token.items)
            is_bare = own == "{" and before in ("_", "^") and len(token.items) == 1
            text += inside if is_bare else f"{own}{inside}{token.close}"
        elif kind != "sign" or own not in v.LAYOUT:
            text += own + token.note if own == v.REPEATING else own.replace("∣", "|")
        before = own if kind == "sign" else ""
    return text.replace("\\{", "{").replace("\\}", "}") if "\\" in text else text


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
    return bool([token for token in tokens if token.text in signs and token.kind == "sign"])


def without_layout(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.sign not in v.LAYOUT]


def around_bar(tokens: Tokens, others: str = "") -> list[list[Token]]:
    """Cut at a bar that conditions, and at `others`. Bars in pairs are absolute values."""
    is_single = sum(token.sign == "|" for token in tokens) == 1
    return split(tokens, f"∣{others}" + "|" * is_single)


def unbraced(token: Token) -> Tokens:
    """The tokens of a command's argument."""
    return token.items if token.opener == "{" else (token,)


def descend(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.items:
            yield from descend(token.items)


def first_summand(tokens: Tokens) -> Tokens:
    """The tokens before the next `+` or `-` outside brackets. A leading sign belongs to them."""
    signs = (at for at, token in enumerate(tokens) if at and token.sign in ("+", "-"))
    return tokens[: next(signs, len(tokens))]


def commands(tokens: Tokens, name: str) -> Iterator[tuple[Token, Tokens, Tokens]]:
    """Each use of a command with two arguments, at any depth, with those."""
    for at, token in enumerate(tokens):
        if token.items:
            yield from commands(token.items, name)
        elif token.sign == name:
            first, second, *_ = *map(unbraced, without_layout(tokens[at + 1 : at + 5])), (), ()
            yield token, first, second
