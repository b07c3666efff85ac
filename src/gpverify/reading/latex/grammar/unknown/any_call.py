"""A call of anything that has no definition, as a function about which nothing is known."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from unicodedata import normalize

from gpverify.reading.latex.grammar import functions
from gpverify.reading.latex.grammar.definitions import DENSITIES
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Head, arguments, heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax.names import font_of, name_to_latex
from gpverify.syntax.terms import Named, Opaque, Symbol, Term

# Their values depend on which letters they are given, and not just on those letters' values.
_OPERATORS = DENSITIES | v.MOMENTS | {"E", "V", "H", "h", "I", "KL", "D"}


def as_function(p: Parser, head: Head, group: Token, text: str) -> Term:
    """`text` is the call as written. It stays the term's name, so that no repair goes inside."""
    body, power = _pointwise(p, head, group), head.power
    if body is None or plain(power) == "-1":
        args = tuple(dict.fromkeys(_quantities(p, head, group)))
        body, power = Opaque(text, args, smooth=True) if args else Symbol(text), ()
    shown = replace(head, power=()).name + plain([group]) if power else text
    return p.power(Named(name_to_latex(shown), (), body), power)


def _quantities(p: Parser, head: Head, group: Token) -> Iterator[Term]:
    """What a call may vary with: each name in it, and each variable with such a letter."""
    written = [*head.below, *head.label, *head.power, *group.items]
    for inner, _ in heads(written):
        if sum(map(str.isalpha, inner.letters)) == 1:
            try:
                scripts = [("_", inner.below), ("^", inner.label)]
                yield p.whole([inner.token, *_scripted(inner.token, scripts, inner.primes)])
            except Refusal:
                yield Symbol(inner.name)
    letters = {normalize("NFKD", token.name)[0] for token in descend(written) if token.name}
    in_scripts = {token.name for inner, _ in heads(written) for token in descend(inner.below)}
    varying = {name for name in p.bound if normalize("NFKD", name)[0] in letters}
    bold = {
        normalize("NFKC", name)
        for token in descend(written)
        if (name := token.name) and font_of(name[0])
    }
    yield from map(Symbol, sorted((in_scripts & INDEX_LETTERS) | varying | bold))


def _scripted(at: Token, scripts: list[tuple[str, Tokens]], primes: int) -> Iterator[Token]:
    for sign, items in scripts:
        if items:
            yield Token("sign", sign, at.end, at.end)
            yield Token("group", "{", at.end, items[-1].end, tuple(items), "}")
    yield from [Token("sign", "'", at.end, at.end)] * primes


def _pointwise(p: Parser, head: Head, group: Token) -> Term | None:
    """The call at its arguments, if they are numbers and nothing in its name varies."""
    parts, separators = arguments(group)
    scripts = descend([*head.below, *head.label])
    is_plain = group.opener == "(" and all(parts) and not has(group.items, v.RELATIONS)
    if head.base in _OPERATORS or not is_plain or any(t.name in p.bound for t in scripts):
        return None
    if any(t.name in INDEX_LETTERS for t in descend(head.below)):
        return None  # f_i is another function at each i, also where i is free
    with suppress(Refusal):
        args = tuple(p.whole(part, group.end) for part in parts)
        if head.primes and not separators:
            return functions.primed(lambda x: Opaque(head.stem, (x,), True), args[0], head.primes)
        return Opaque(head.name + separators, args, smooth=True)
    return None
