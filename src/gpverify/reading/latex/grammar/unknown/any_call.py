"""A call that has no definition, as one unknown quantity or as an unknown function."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from unicodedata import normalize

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import functions
from gpverify.reading.latex.grammar.definitions import DENSITIES
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Head, arguments, heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS, SEQUENCE_LETTERS
from gpverify.syntax.names import font_of, name_to_latex
from gpverify.syntax.terms import Named, Opaque, Symbol, Term, UnknownCall

# Their values depend on which letters they are given, and not just on those letters' values.
_OPERATORS = DENSITIES | v.MOMENTS | {"E", "V", "H", "h", "I", "KL", "D"}
_BLANK = "·"


def as_quantity(p: Parser, head: Head, group: Token) -> UnknownCall:
    """A call with no definition, as one unknown. That fails if it varies, as in `∫ f(x) dx`."""
    text = call_text(head, group)
    varying = any(token.name in p.bound for token in descend([*head.below, group]))
    varying = varying or any(h.name in p.bound for h, _ in heads(group.items))
    if varying or text not in p.table.declared:
        refusal = undefined(head, group)
        if varying or not p.abstract:
            raise refusal
        p.suspect(refusal)
    parts, separators = arguments(group)
    args = tuple(map(p.aside, parts))
    return UnknownCall(text, function=_function_text(head), args=args, separators=separators)


def call_text(head: Head, group: Token) -> str:
    """The name of a call that is taken as one unknown quantity."""
    return _function_text(head) + plain([group])


def _function_text(head: Head) -> str:
    return head.name + (f"^{{{plain(head.power)}}}" if head.power else "")


def undefined(head: Head, group: Token) -> Refusal:
    text = call_text(head, group)
    spelt = text if "\\" in text else name_to_latex(text)  # commands are LaTeX already
    directive = f"define {spelt} = ..."
    if head.base in DENSITIES or has(group.items, v.RELATIONS):
        message = f"{text} is a probability or density with no formula"
        return Refusal(message, head.token.start, Cause.ABSTRACT, (directive,))
    return Refusal(f"{text} has no definition", head.token.start, Cause.MISSING, (directive,))


def as_function(p: Parser, head: Head, group: Token) -> Term:
    """The call as written stays the term's name, so that no repair goes inside."""
    body, power, text = _pointwise(p, head, group), head.power, call_text(head, group)
    if body is None or plain(power) == "-1":
        power = power if plain(power).isdigit() and head.base not in _OPERATORS else ()
        body = _by_its_writing(p, replace(head, power=()) if power else head, group)
    if p.table.unknowns.any_range and head.base in DENSITIES:  # its integral is over all values
        p.suspect(undefined(head, group))
    shown = replace(head, power=()).name + plain([group]) if power else text
    return p.power(Named(name_to_latex(shown), (), body), power)


def _by_its_writing(p: Parser, head: Head, group: Token) -> Term:
    """One function for all calls that are written alike, but for the letters of their indices."""
    indices: list[Term] = []

    def blanked(tokens: Tokens, is_script: bool) -> tuple[Token, ...]:
        found: list[Token] = []
        for at, token in enumerate(tokens):
            is_inside = is_script or (at > 0 and tokens[at - 1].sign == "_")
            is_primed = plain(tokens[at + 1 : at + 2]) == "'"
            if token.sign == "'" and found and found[-1].name == _BLANK and is_script:
                continue
            name = token.name + "′" * (is_primed and is_script)
            if is_inside and _is_index(p, name):
                indices.append(Symbol(name))
                token = token._replace(text=_BLANK)
            found.append(token._replace(items=blanked(token.items, is_inside)))
        return tuple(found)

    pattern = replace(head, below=blanked(head.below, is_script=True))
    inside = group._replace(items=blanked(group.items, is_script=False))
    gone = {str(x)[0] for x in indices} - {token.name for token in descend([inside])}
    others = [x for x in _quantities(p, head, group) if str(x).removesuffix("′") not in gone]
    args = (*indices, *dict.fromkeys(others))
    if not args:
        return Symbol(call_text(head, group))
    return Opaque(call_text(pattern, inside), args, smooth=True)


def _is_index(p: Parser, name: str) -> bool:
    is_counting = name in p.bound and p.bound[name].counts
    return name.removesuffix("′") in INDEX_LETTERS or (is_counting and name in SEQUENCE_LETTERS)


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
