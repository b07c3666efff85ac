"""A formula's bare shape: what it is if every name, call, vector and matrix is one number.

That needs nothing of the page, so it can be had where the formula cannot be read. It is only ever
evidence for a suspect step.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, descend, has, plain, split
from gpverify.reading.latex.readings import parse
from gpverify.reading.latex.scope import Scope
from gpverify.syntax.terms import Term

COUNT = "n"  # the length of every sum
_LETTERS = "ακνξρ"  # so a sketch has at most five names
_FUNCTIONS = ("exp", "log", "ln", "Γ")
_TRANSPOSES = ("T", "⊤", "𝖳", "𝐓")
_IDENTITY = ("I", "𝐈")


@dataclass(frozen=True)
class Sketch:
    """`written` gives what each letter of the readings stands for."""

    readings: tuple[Term, ...]
    written: dict[str, str]

    def spelt_out(self, text: str) -> str:
        """Text about a reading, in the author's own names."""
        return re.sub(f"([{_LETTERS}])(?:_i)?", lambda letter: self.written[letter[1]], text)


def sketch(member: Span, residuals: bool = False) -> Sketch | None:
    """With `residuals`, a bracketed difference such as `(y - wᵀx)` is one name."""
    try:
        sketcher = _Sketcher(member.tokens, residuals)
        tokens = sketcher.drawn(member.tokens)
    except Refusal:
        return None
    shape, scope = Span(tokens, 0, 0, plain(tokens)), Scope()
    scope.observe(shape)
    readings = tuple(variant.term for variant in parse(shape, scope).variants)
    written = dict(zip(_LETTERS, sketcher.names, strict=False))
    return Sketch(readings, written) if readings else None


class _Sketcher:
    def __init__(self, tokens: Tokens, residuals: bool) -> None:
        self.names: list[str] = []
        self._residuals = residuals
        self._indices: set[str] = set()
        self._counts: set[str] = set()
        self._note_ranges(tokens)

    def _note_ranges(self, tokens: Tokens) -> None:
        for at, token in enumerate(tokens):
            self._note_ranges(token.items)
            if token.sign in ("∑", "∏"):
                below, above, _ = Cursor(tokens[at + 1 :]).scripts()
                if plain(above).isdigit():
                    raise Refusal("its length may stand elsewhere as a number", token.start)
                self._indices.add(below[0].text if below else "i")
                self._counts |= {plain(above)} if above else {"n", "N", "m"}

    def drawn(self, tokens: Tokens) -> tuple[Token, ...]:
        cursor, found = Cursor(_with_bars_paired(tokens)), list[Token]()
        while not cursor.done:
            found += self._next(cursor)
        return tuple(found)

    def _next(self, cursor: Cursor) -> Iterator[Token]:
        start, token, after = cursor.at, cursor.peek(), cursor.peek(1)
        is_constant = after.sign == "^" if token.name == "e" else token.name == "π"
        is_constant &= after.sign != "_"
        is_beta = token.name == "B" and has(after.items, ",")
        if token.name in _FUNCTIONS or is_constant or is_beta or token.name == "det":
            cursor.take()
            yield from [token] * (token.name != "det")
            if is_beta:
                yield cursor.take()._replace(items=self.drawn(after.items))
        elif token.sign in ("∑", "∏"):
            cursor.take()
            cursor.scripts()
            if cursor.peek().sign in ("∑", "∏"):
                raise Refusal("it runs over a table", token.start)
            yield from (token, *span(f"_{{i=1}}^{COUNT}").tokens)
        elif token.name:
            head = cursor.head()
            call = [cursor.take()] if _is_call(cursor.peek()) else []
            # `Var(X)` is a square, beside a `σ_X` that is none.
            is_square = head.base.lower() == "var"
            key = ("SD" if is_square else head.name) + plain(call)
            name = self._named(key, [*head.below, *head.label, *call])
            yield from [_group([*name, *span("^2").tokens])] if is_square else name
            yield from self._power(head.power or cursor.scripts().above, cursor)
        elif token.kind == "group":
            is_script = start and cursor.peek(-1).sign == "^"
            is_residual = self._residuals and not is_script and _is_difference(token.items)
            cursor.take()
            key = f"({plain(token.items)})"
            inside = self._named(key, token.items) if is_residual else self.drawn(token.items)
            yield token._replace(items=tuple(inside))
            if cursor.peek().sign in ("_", "^", "'"):
                yield from self._power(cursor.scripts().above, cursor)
        elif token.kind in ("prose", "environment") or token.sign in ("∫", "∂", "…", "_"):
            raise Refusal("it has no plain shape", token.start)
        elif cursor.take().sign not in v.LAYOUT:
            yield token

    def _named(self, key: str, parts: Tokens) -> list[Token]:
        """The letter for a name, which is a member of a family if an index is among its parts."""
        if key in _IDENTITY:
            return [_group(span("1").tokens)]
        if key in self._counts - self._indices:
            return [*span(COUNT).tokens]
        self.names += [key] * (key not in self.names)
        if len(self.names) > len(_LETTERS):
            raise Refusal("it has too many names", 0)
        is_member = any(token.name in self._indices for token in descend(parts))
        return [*span(_LETTERS[self.names.index(key)] + "_i" * is_member).tokens]

    def _power(self, above: Tokens, cursor: Cursor) -> Iterator[Token]:
        if above and plain(above) not in _TRANSPOSES:
            yield from (*span("^").tokens, _group(self.drawn(above), "{}"))
        if cursor.peek().opener in ("(", "[", r"\{"):
            yield from span("·").tokens


def _group(items: Tokens, brackets: str = "()") -> Token:
    return Token("group", brackets[0], 0, 0, tuple(items), brackets[1])


def _with_bars_paired(tokens: Tokens) -> list[Token]:
    """`|a|`, `‖a‖` and `||a||` as groups."""
    doubled = {at + 1 for at, t in enumerate(tokens[:-1]) if t.sign == tokens[at + 1].sign == "|"}
    is_norm = len(doubled) % 2 == 0  # and not `|a||b|`
    parts = split([t for at, t in enumerate(tokens) if not (is_norm and at in doubled)], "|‖")
    if len(parts) % 2 == 0:
        return list(tokens)
    return [t for at, part in enumerate(parts) for t in ([_group(part, "||")] if at % 2 else part)]


def _is_call(group: Token) -> bool:
    """Whether it holds the arguments of the name before it, and is no factor."""
    is_listed = has(group.items, ",;∣") or sum(t.sign == "|" for t in group.items) == 1
    is_plain = not any(t.sign in v.ARITHMETIC or t.sign[:1] == "\\" for t in group.items)
    return group.opener in ("(", "[") and (is_listed or is_plain)


def _is_difference(tokens: Tokens) -> bool:
    first, *others = split(tokens, "-")
    are_named = all(any(token.name for token in descend(part)) for part in (first, *others))
    is_linear = "^2" not in plain(tokens) and not any(t.name in _FUNCTIONS for t in tokens)
    return bool(others) and are_named and is_linear
