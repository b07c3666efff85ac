"""Units and currencies. A chain that has only one is about its numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing import words
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, split

# In `$5k` and `ln 2 = 1 bit` the number depends on the unit.
_RESCALED = re.compile(r"[$£€¥][\d.,]+(?:[kKmMB]|bn)|(?:ln|exp).* bits?$|log_2.* nats?$")


def without_unit(chain: Chain) -> Chain:
    """`3 × 4 = 12` for `3 × 4 cm = 12 cm`, with the unit as a remark. `1 h = 60 min` stays."""
    found = [unit for member in chain.members for unit in _units(member.tokens)]
    if len({unit.text for unit in found}) != 1:
        return chain
    unit = found[0].text
    uses = [t for member in chain.members for t in descend(member.tokens) if t.text == unit]
    if len(uses) > len(found) or not all(_is_in_each_term(m.tokens, unit) for m in chain.members):
        return chain
    text = " ".join(member.key for member in chain.members)
    if _RESCALED.search(f"{text} {unit}") or (len(found) == 1 and _is_converted(chain, unit)):
        return chain
    members = tuple(replace(m, tokens=tuple(_stripped(m.tokens, unit))) for m in chain.members)
    return replace(chain, members=members).remarking(unit)


def _is_converted(chain: Chain, unit: str) -> bool:
    """Whether it starts as `2 hours = 120` does, which leaves the other unit to the prose."""
    first = chain.members[0].tokens
    is_plain = all(token.kind == "digit" or token.sign == "." for token in first[:-1])
    return bool(chain.signs and first and first[-1].text == unit and is_plain)


def _units(tokens: Tokens) -> Iterator[Token]:
    for n, token in enumerate(tokens):
        before = tokens[n - 1] if n else None
        is_last = n + 1 == len(tokens) or tokens[n + 1].sign in v.ARITHMETIC | {"^", ","}
        is_counted = before is not None and (before.kind == "digit" or before.sign == "%")
        if token.sign in v.CURRENCIES or (is_counted and is_last and _is_unit(token)):
            yield token
        elif token.kind == "group" and not (before and (before.sign == "_" or before.name)):
            yield from _units(token.items)


def _is_unit(token: Token) -> bool:
    """Whether this is like `kg`, `apples` or `miles per hour`, rather than `size` or `million`."""
    if token.kind == "prose":
        is_other = words.CALCULATING.match(token.text) or words.LINKING.match(token.text)
        return not is_other and bool(re.fullmatch(r"[^\W\d]+(?:[ /-][^\W\d]+)*\.?", token.text))
    is_plural = token.spaced and bool(re.fullmatch("[a-z]{3,}s|people|children", token.name))
    return token.upright and (token.name in v.UNITS or is_plural)


def _is_in_each_term(tokens: Tokens, unit: str) -> bool:
    """In `50 + 5 hours` the word is a variable."""
    terms = [term for term in split(tokens, "+-±∓") if term]
    having = [any(token.text == unit for token in descend(term)) for term in terms]
    return unit in v.CURRENCIES or all(having) or not any(having)


def _stripped(tokens: Tokens, unit: str) -> Iterator[Token]:
    rest = list(reversed(tokens))
    while rest:
        token = rest.pop()
        if token.text != unit:
            yield token._replace(items=tuple(_stripped(token.items, unit)))
        elif unit not in v.CURRENCIES and len(rest) > 1 and rest[-1].sign == "^":
            del rest[-2:]  # cm²
