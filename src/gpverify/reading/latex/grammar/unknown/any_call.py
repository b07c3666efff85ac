"""A call of anything that has no definition, as a function about which nothing is known."""

from contextlib import suppress
from dataclasses import replace

from gpverify.reading.latex.grammar import functions
from gpverify.reading.latex.grammar.definitions import DENSITIES
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Head, arguments
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, descend, has, plain
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.terms import Named, Opaque, Symbol, Term

# Their values depend on which letters they are given, and not just on those letters' values.
_OPERATORS = DENSITIES | v.MOMENTS | {"E", "V", "H", "h", "I", "KL", "D"}


def as_function(p: Parser, head: Head, group: Token, text: str) -> Term:
    """`text` is the call as written. It stays the term's name, so that no repair goes inside."""
    body, power = _pointwise(p, head, group), head.power
    if body is None or plain(power) == "-1":
        written = descend([*head.below, *head.label, *head.power, group])
        letters = {token.name for token in written if token.name in p.bound or token.name[1:] == ""}
        args = tuple(map(Symbol, sorted(letters - {""})))
        body, power = Opaque(text, args, smooth=True) if args else Symbol(text), ()
    shown = replace(head, power=()).name + plain([group]) if power else text
    return p.power(Named(name_to_latex(shown), (), body), power)


def _pointwise(p: Parser, head: Head, group: Token) -> Term | None:
    """The call at its arguments, if they are numbers and nothing in its name varies."""
    parts, separators = arguments(group)
    scripts = descend([*head.below, *head.label])
    is_plain = group.opener == "(" and all(parts) and not has(group.items, v.RELATIONS)
    if head.base in _OPERATORS or not is_plain or any(t.name in p.bound for t in scripts):
        return None
    if any(t.name in "ijkl" and t.name for t in descend(head.below)):
        return None  # f_i is another function at each i, also where i is free
    with suppress(Refusal):
        args = tuple(p.whole(part, group.end) for part in parts)
        if head.primes and not separators:
            return functions.primed(lambda x: Opaque(head.stem, (x,), True), args[0], head.primes)
        return Opaque(head.name + separators, args, smooth=True)
    return None
