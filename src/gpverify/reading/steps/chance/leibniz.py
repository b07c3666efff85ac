"""Derivatives of unknown functions that are written as fractions, restated with primes."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from gpverify.reading.latex.lexing.cursor import arguments, heads, only_head
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain

_FRACTION = re.compile(r"\\frac\{([d∂])(?:\^([2-4]))?(\w)\}\{\1(\w)(?(2)\^\2)\}")


def with_primes(left: Span, right: Span, is_unknown: Callable[[str], bool]) -> tuple[Span, Span]:
    """`g′(x)` for `dg/dx(x)`, and for a bare `dg/dx` where each call of g is `g(x)`."""
    if not _FRACTION.search(left.key + right.key):
        return left, right
    calls: defaultdict[str, dict[str, Token]] = defaultdict(dict)
    for head, after in (*heads(left.tokens), *heads(right.tokens)):
        if after.opener == "(":
            calls[head.stem][plain([after])] = after
    usual = {name: group for name, own in calls.items() for group in own.values() if len(own) == 1}

    def restated(side: Span) -> Span:
        tokens = _primed(side.tokens, usual, is_unknown)
        text = side.text if tokens == side.tokens else f"{side.text} {plain(tokens)}"
        return Span(tokens, side.start, side.end, text)

    return restated(left), restated(right)


def _primed(
    tokens: Tokens, usual: Mapping[str, Token], is_unknown: Callable[[str], bool]
) -> tuple[Token, ...]:
    found, rest = list[Token](), list(tokens)
    while rest:
        first = rest[0]
        written = _FRACTION.fullmatch(plain(rest[:3])) if first.sign == r"\frac" else None
        if written and is_unknown(written[3]):
            is_called = len(rest) > 3 and rest[3].opener == "("
            point = rest[3] if is_called else usual.get(written[3])
            if point and _is_value_of(point, written[4], is_exact=not is_called):
                primes = [first._replace(text="'")] * int(written[2] or 1)
                call = rest[1].items[-1], *primes, point
                found.append(Token("group", "(", first.start, rest[2].end, call, ")"))
                del rest[: 3 + is_called]
                continue
        found.append(first._replace(items=_primed(first.items, usual, is_unknown)))
        del rest[0]
    return tuple(found)


def _is_value_of(point: Token, variable: str, is_exact: bool) -> bool:
    """Whether brackets hold the `u` of `df/du` or a call of it, or else a value such as `u_0`."""
    items = point.items
    is_call = len(items) == 2 and items[1].opener == "("
    head = only_head(items[:1] if is_call else items)
    if not head or arguments(point)[1]:
        return False
    return (head.name if is_exact else head.base) == variable
