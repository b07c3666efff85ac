"""Maxima and minima over an index, and the arguments at which they are reached."""

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import conditions
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, plain, split
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Number, Term, UnknownCall, as_term

_MAX_VALUES = 32


def starts(cursor: Cursor) -> bool:
    name, after = cursor.peek().name, cursor.peek(1)
    if name in ("max", "min"):
        return after.sign == "_"
    return name in ("argmax", "argmin", "sup", "inf") or (
        name == "arg" and after.name in ("max", "min")
    )


def read(p: Parser, cursor: Cursor) -> Term:
    """A maximum over listed values is written out. Any other is one unknown quantity."""
    start, word = cursor.at, cursor.take()
    name = word.text + (cursor.take().text if word.text == "arg" else "")
    below, above, _ = cursor.scripts()
    listed = _listed(p, below, above, word) if name in ("max", "min") else None
    if listed is None:
        return _unknown(p, cursor, start, name, below)
    index, values = listed
    with p.binding({index: Bound(counts=True)}):
        factors = p.factors(
            cursor,
            lambda ahead: cursor.peek(ahead + 1).sign == "_" and cursor.peek(ahead).name == name,
        )
    body = p.fold(factors)
    rest = cursor.tokens[cursor.at :]
    is_single = len(factors) == 1 or index in factors[-1].term.free
    later = next((n for n, t in enumerate(rest) if t.name in ("max", "min")), len(rest))
    if not is_single or any(token.name == index for token in descend(rest[:later])):
        raise Refusal(f"the reach of {name} is unclear: add brackets", word.start, Cause.AMBIGUOUS)
    parts = [substitute(body, {index: value}) for value in values]
    return p.measured(OPERATORS[name](*parts), word.start) if len(parts) > 1 else parts[0]


def _listed(p: Parser, below: Tokens, above: Tokens, at: Token) -> tuple[str, list[Term]] | None:
    """The index and values of `i = 1, …, 4`, `1 ≤ i ≤ 4` or `x ∈ {a, b}`."""
    signs = [token.text for token in below if token.sign in v.RELATIONS]
    sides = split(below, v.RELATIONS)
    head = only_head(sides[signs == ["≤", "≤"]])
    is_set = signs == ["∈"] and [token.opener for token in sides[1]] == [r"\{"]
    if head is None:
        return None
    if signs == ["≤", "≤"] and not above:
        ends = p.aside(sides[0]), p.aside(sides[2])
    elif signs == ["="] and above:
        ends = p.aside(sides[1]), p.aside(above)
    elif (is_set or signs == ["="]) and not above and "," in plain(sides[1]):
        values = conditions.items(p, sides[1][0].items if is_set else sides[1], at)
        if isinstance(values, list):
            return head.name, values
        ends = values.lower, values.upper
    else:
        return None
    # `0 ≤ x ≤ 1` is an interval: only a letter that counts runs over the integers.
    if signs == ["≤", "≤"] and head.name not in ("i", "j", "k", "l", "m", "n"):
        return None
    match ends:
        case Number(low), Number(high) if low.denominator == high.denominator == 1:
            if 0 <= high - low < _MAX_VALUES:
                return head.name, [as_term(n) for n in range(int(low), int(high) + 1)]
    return None


def _unknown(p: Parser, cursor: Cursor, start: int, name: str, below: Tokens) -> Term:
    """The rest of the formula as one unknown, which serves to name it and for little else."""
    word, body = cursor.tokens[start], cursor.tokens[cursor.at :]
    cursor.at = len(cursor.tokens)
    refusal = Refusal(f"{name} over a range that is not listed is not checked", word.start)
    varying = any(token.name in p.bound for token in descend([*below, *body]))
    if varying or not p.abstract:
        own = [head.name for head, _ in heads(split(below, v.RELATIONS)[0])]
        with p.binding(dict.fromkeys(own, Bound(counts=True))):
            p.whole(body, word.end)  # if that is about matrices or densities, so is the step
        raise refusal
    p.suspect(refusal)
    return UnknownCall(plain(cursor.tokens[start:]), function=name, args=(None,), separators="")
