"""A member as the eye groups it: sums of terms, terms of factors, factors with their scripts.

This is coarser than the grammar and knows no meanings, so it serves for every notation.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.tokens import Token, Tokens, without_layout

BIG_OPERATORS = ("∑", "∏", "∫")
_ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1}
_SEPARATORS = frozenset([",", ";", "|", "∣", ":", *v.RELATIONS])
_FUNCTION_LETTERS = frozenset(["Γ", "E", "P", "d", "∂"])


@dataclass(frozen=True)
class Factor:
    """`head` is a name, a numeral, a bracket, or a command with its arguments."""

    head: tuple[Token, ...]
    scripts: tuple[Token, ...] = ()  # marks and their arguments, as in `_`, `i`, `^`, `2`

    @property
    def start(self) -> int:
        return self.head[0].start

    @property
    def end(self) -> int:
        return (self.scripts or self.head)[-1].end

    @property
    def is_numeral(self) -> bool:
        return self.head[0].kind == "digit"

    @property
    def is_operand(self) -> bool:
        first = self.head[0]
        return first.kind in ("name", "digit", "group", "environment") or first.sign in _ARGUMENTS

    @property
    def is_symbol(self) -> bool:
        name = self.head[0].name
        is_word = name in v.WORDS or name in v.PREFIX_FUNCTIONS or name in _FUNCTION_LETTERS
        return bool(name) and not is_word

    @property
    def name_end(self) -> int:
        """The end of the head with its subscript."""
        has_subscript = len(self.scripts) > 1 and self.scripts[0].sign == "_"
        return self.scripts[1].end if has_subscript else self.head[-1].end

    def script(self, mark: str) -> tuple[Token, Token] | None:
        pairs = zip(self.scripts, self.scripts[1:], strict=False)
        return next((pair for pair in pairs if pair[0].sign == mark), None)


@dataclass(frozen=True)
class Summand:
    sign: Token | None
    factors: tuple[Factor, ...]

    @property
    def start(self) -> int:
        return self.factors[0].start

    @property
    def end(self) -> int:
        return self.factors[-1].end


@dataclass(frozen=True)
class Sum:
    """`mark` is the command or script that it is an argument of, and `owner` the factor with that.

    A `bare` argument has no braces, as in `x^2`.
    """

    summands: tuple[Summand, ...]
    mark: str = ""
    owner: Factor | None = None
    parent: "Sum | None" = None
    bare: bool = False

    @property
    def start(self) -> int:
        return (self.summands[0].sign or self.summands[0]).start

    @property
    def end(self) -> int:
        return self.summands[-1].end

    @cached_property
    def is_bound(self) -> bool:
        is_script = self.mark in ("_", "^")
        return is_script and bool(self.owner and self.owner.head[0].sign in BIG_OPERATORS)

    @cached_property
    def is_index(self) -> bool:
        is_own = self.mark == "_" and not self.is_bound
        return is_own or bool(self.parent and self.parent.is_index)


def sums(
    tex: str,
    tokens: Tokens,
    mark: str = "",
    owner: Factor | None = None,
    parent: Sum | None = None,
    bare: bool = False,
) -> Iterator[Sum]:
    """Every sum in these tokens, at any depth."""
    for summands in _split(tokens):
        yield (whole := Sum(summands, mark, owner, parent, bare))
        for factor in (factor for summand in summands for factor in summand.factors):
            for role, token in _insides(factor):
                if token.kind in ("group", "environment"):
                    yield from sums(tex, token.items, role, factor, whole)
                else:
                    inner = _unbraced(tex, token)
                    yield from sums(tex, [inner], role, factor, whole, inner is token)


def _insides(factor: Factor) -> Iterator[tuple[str, Token]]:
    first = factor.head[0]
    if first.sign in _ARGUMENTS:
        yield from ((first.sign, token) for token in factor.head[1:])
    elif first.items:
        yield "", first
    yield from filter(None, (_script(factor, mark) for mark in "_^"))


def _script(factor: Factor, mark: str) -> tuple[str, Token] | None:
    return (mark, pair[1]) if (pair := factor.script(mark)) else None


def _unbraced(tex: str, token: Token) -> Token:
    """The lexer makes one token of `{x}`."""
    text = tex[token.start : token.end]
    if not (text.startswith("{") and text.endswith("}")) or text.startswith(r"{\rm"):
        return token
    return token._replace(start=token.start + 1, end=token.end - 1)


def _split(tokens: Tokens) -> Iterator[tuple[Summand, ...]]:
    summands: list[Summand] = []
    sign: Token | None = None
    factors: list[Factor] = []
    for factor in (*_factors(tokens), None):
        text = factor.head[0].sign if factor else ","
        if factor and text not in ("+", "-") and text not in _SEPARATORS:
            factors.append(factor)
            continue
        summands += [Summand(sign, tuple(factors))] if factors else []
        sign, factors = factor.head[0] if factor and text in ("+", "-") else None, []
        if text in _SEPARATORS and summands:
            yield tuple(summands)
            summands = []


def _factors(tokens: Tokens) -> Iterator[Factor]:
    tokens = without_layout(tokens)
    at = 0
    while at < len(tokens):
        start, first = at, tokens[at]
        at += 1 + _ARGUMENTS.get(first.sign, 0)
        while first.kind == "digit" and _goes_on(tokens, at):
            at += 1
        middle = at
        while at < len(tokens) and tokens[at].sign in ("_", "^", "!", "'", "′"):
            at += 2 if tokens[at].sign in ("_", "^") else 1
        yield Factor(tuple(tokens[start:middle]), tuple(tokens[middle:at]))


def _goes_on(tokens: Tokens, at: int) -> bool:
    """Whether the token at this position is part of the numeral before it."""
    if at >= len(tokens) or tokens[at].start != tokens[at - 1].end:
        return False
    is_point = tokens[at].sign == "." and [t.kind for t in tokens[at + 1 : at + 2]] == ["digit"]
    return is_point or tokens[at].kind == "digit"
