"""`a ± b` and `(l, u)` each stand for two values, so a link between two of them is two links."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from gpverify.reading.latex.chains import Chain, Sign
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, descend, has, split

_SIGNS = {"±": "-+", "∓": "+-"}  # at the lower end, and at the upper
_OTHER_ORDER = "the two values of ± may come in the other order"
_SPELLING = re.compile(r"\\(?:pm|mp)(?![A-Za-z])|[±∓]")


def both_ends(chain: Chain) -> list[Chain]:
    """The chain, with each run of links between two-valued members stated once for each end."""
    links = range(len(chain.signs))
    if not any(_is_double(chain, link) for link in links):
        return [chain]
    found = []
    for is_double, group in groupby(links, lambda link: _is_double(chain, link)):
        run = list(group)
        part = chain.part(run[0], run[-1] + 1)
        found += [_at_end(part, 0), _at_end(part, 1)] if is_double else [part]
    return found


def twins(chains: Sequence[Chain]) -> Sequence[Chain]:
    """The two ends of the `±` that a display closes with, if it does."""
    last = chains[-2:]
    return last if len(last) == 2 and last[0].signs and last[0].signs == last[1].signs else ()


def as_sequel(chains: Sequence[Chain], before: Sequence[Chain]) -> Sequence[Chain]:
    """A display that is only an interval `(l, u)` goes on from the `±` of the one before."""
    if not (len(chains) == 1 and not chains[0].signs and twins(before)):
        return chains
    (interval,) = chains[0].members
    ends = [interval.part(end) for end in _ends(interval)]
    if not ends or any(token.name for token in descend(interval.tokens)):
        return chains
    return [Chain((Span((), e.start, e.start, ""), e), (Sign("≈", e.start),)) for e in ends]


def _is_double(chain: Chain, link: int) -> bool:
    left, right = chain.members[link : link + 2]
    if chain.signs[link].op not in ("=", "≈", "→") or chain.signs[link].note:
        return False
    if chain.signs[link].op == "→" and any(token.name for token in descend(left.tokens)):
        return False  # it puts values in, or is a limit
    if _signs(left.tokens) or _signs(right.tokens):
        if all(_signs(side.tokens) or _ends(side) for side in (left, right)):
            return True
        # `(±2)² = 4` holds for both signs, but `x = 1 ± 2` and `√4 = ±2` mean something else.
        is_even = left.key.endswith(")^2") or left.key.startswith(("|", "cos("))
        return is_even and bool(_signs(left.tokens)) and chain.signs[link].op == "="
    # Without a decimal, `(a, b)` may be an inner product or a common divisor.
    is_worked = bool(re.search(r"\d\.\d", left.key + right.key))
    return is_worked and chain.signs[link].op != "→" and bool(_ends(left) and _ends(right))


def _signs(tokens: Tokens) -> list[Token]:
    return [token for token in descend(tokens) if token.sign in _SIGNS]


def _ends(member: Span) -> list[list[Token]]:
    """The ends of `(l, u)` or `[l, u]`."""
    if len(member.tokens) != 1 or member.tokens[0].opener not in ("(", "["):
        return []
    ends = split(member.tokens[0].items, ",")
    return ends if len(ends) == 2 and all(ends) and not _signs(member.tokens) else []


def _at_end(chain: Chain, end: int) -> Chain:
    doubt = next(filter(None, (_doubt(member.tokens) for member in chain.members)), "")
    if any(map(_ends, chain.members)) and any("∓" in member.key for member in chain.members):
        doubt = _OTHER_ORDER
    members = []
    for member in chain.members:
        if ends := _ends(member):
            members.append(replace(member.part(ends[end]), start=member.start, end=member.end))
            continue
        text = _SPELLING.sub(lambda sign: _spelt(sign[0], end), member.text)
        members.append(replace(member, tokens=_signed(member.tokens, end, doubt), text=text))
    signs = tuple(replace(sign, op="=") if sign.op == "→" else sign for sign in chain.signs)
    return replace(chain, members=tuple(members), signs=signs)


def _spelt(sign: str, end: int) -> str:
    return _SIGNS["±" if sign in ("±", r"\pm") else "∓"][end].ljust(len(sign))


def _signed(tokens: Tokens, end: int, doubt: str) -> tuple[Token, ...]:
    return tuple(
        token._replace(text=_SIGNS[token.sign][end], doubt=doubt)
        if token.sign in _SIGNS
        else token._replace(items=_signed(token.items, end, doubt))
        for token in tokens
    )


def _doubt(tokens: Tokens) -> str:
    """Why the upper sign of this member may not go with the upper sign of another."""
    signs = _signs(tokens)
    if len(signs) > 1 and not any(token.name for token in descend(tokens)):
        return "several ± may be margins of error, which do not simply add"
    centre, *margins = split(tokens, _SIGNS)
    if margins and has(margins[-1], "%") and not has(centre, "%"):
        return "the margin may be a percentage of the value before it"
    if len(signs) == 1 and _may_turn(tokens):
        return _OTHER_ORDER
    return ""


def _may_turn(tokens: Tokens) -> bool:
    """Whether a minus or a division can reverse a `±`, as in `(2 ± 4)/(-2)` and `1/(3 ± 1)`."""
    at = next(n for n, token in enumerate(tokens) if _signs([token]))
    if tokens[at].sign:
        factor = split(tokens[at + 1 :], "+")[0]
        return has(list(descend(factor)), "-") or any(t.name in ("ln", "log") for t in factor)
    others = list(descend([*tokens[:at], *tokens[at + 1 :]]))
    is_divisor = has(tokens[:at], "/") or (at > 1 and tokens[at - 2].sign == r"\frac")
    return is_divisor or has(others, "-") or _may_turn(tokens[at].items)
