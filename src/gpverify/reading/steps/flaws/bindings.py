"""Letters that a sum, an integral or a function binds in one place and not in another."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from gpverify.claims.claims import Unread
from gpverify.reading.latex.lexing.tokens import (
    Span,
    Tokens,
    descend,
    first_summand,
    plain,
    unbraced,
)
from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.excusing.excuse_rules import Excuse

_BINDERS = ("∑", "∏", "∫")
_VARIABLES = frozenset("xyztuk")
_CALL = re.compile(r"(?![EPV])[^\W\d](?:_\w)?['′]*\(([a-zθ])(?:[;|].*)?\)")
_TAIL = re.compile(r"(?:Pr?|ℙ)[(\[][^|]*[<>≤≥][^|]*$")
_INDICES = frozenset("ijk")
_ONE_INDEX = re.compile(r"(\w)(?:[=∈].*)?")
# Notation that binds a letter in its own way, as `E[x]` and `[x^2]_0^1` do.
_BINDS_TOO = re.compile(
    r"(?:[E𝔼PℙHhV]|Var|var|Cov|cov|Pr|KL)[_(\[]|⟨|[|\])}][_^].*[_^]|lim|max|min|sup|inf"
)


@dataclass
class _Letters:
    """A side's letters. A sum is taken to reach to the end of its brackets, so few are free."""

    free: set[str] = field(default_factory=set)
    bound: set[str] = field(default_factory=set)
    # Each index that its sum does not use, with the letters that stand in the summand.
    idle: list[tuple[str, set[str]]] = field(default_factory=list)
    rebound: set[str] = field(default_factory=set)  # as i is in `∑_i ∑_i` and in `∑_{i=1}^i`
    is_clear: bool = True  # every sum and integral names its variable


class Mentions:
    """How many formulas of each section hold each letter."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.counts = Counter((b.section, name) for b in blocks for name in letters(*b.members))


def misbound(link: Link, mentions: Mentions) -> Unread | None:
    return _unused_argument(link, mentions) or _stray_letter(link)


def _unused_argument(link: Link, mentions: Mentions) -> Unread | None:
    """`g(t) = e^{-x}`, where x stands nowhere else in the section."""
    call = _CALL.fullmatch(link.left.key)
    if not (call and link.is_head and link.sign.op == "=" and link.block.formula.display):
        return None
    others = letters(link.left, *link.chain.conditions)
    right = _letters(link.right)
    if call[1] in letters(link.right) or not right.is_clear or _BINDS_TOO.search(link.right.key):
        return None
    for name in sorted(right.free & _VARIABLES - others):
        if mentions.counts[link.block.section, name] == 1:
            return Excuse.UNUSED_ARGUMENT.given(
                "trust ...", suspect=True, names=name, index=call[1]
            )
    return None


def _stray_letter(link: Link) -> Unread | None:
    if link.sign.op not in ("=", "∝", ":=") or not _has_binder(link.left, link.right):
        return None
    left, right, first = map(_letters, (link.left, link.right, link.chain.members[0]))
    for name in sorted(right.rebound | (left.rebound if link.is_head else set())):
        return Excuse.REBOUND_INDEX.given("trust ...", suspect=True, names=name)
    if not (left.is_clear and right.is_clear):
        return None
    stated = letters(*link.chain.conditions) | set(link.chain.universal)
    is_tail = _TAIL.match(link.chain.members[0].key)  # the w of `P(w < c)` is not free
    known = stated | left.free | (set() if is_tail else first.free)
    if not _BINDS_TOO.search(link.right.key):
        for name in sorted(left.bound & right.free - known):
            return Excuse.ESCAPED_VARIABLE.given("trust ...", suspect=True, names=name)
    sides = [(right, known), *[(left, stated | right.free)] * link.is_head]
    for side, elsewhere in sides:
        for index, inside in side.idle:
            for name in sorted(inside & (_INDICES | left.bound | right.bound) - elsewhere):
                return Excuse.STRAY_INDEX.given("trust ...", suspect=True, names=name, index=index)
    return None


def _has_binder(*sides: Span) -> bool:
    return any(sign in side.key for side in sides for sign in _BINDERS)


def _letters(side: Span) -> _Letters:
    found = _Letters()
    found.free = set(_free(side.tokens, frozenset(), found))
    return found


def _free(tokens: Tokens, outer: frozenset[str], found: _Letters) -> Iterator[str]:
    bound = outer
    position, firmly, previous = 0, bound, set[str]()  # a `+` may end the reach of a sum
    while position < len(tokens):
        token, position = tokens[position], position + 1
        firmly = outer if token.sign in ("+", "-") else firmly
        if token.sign in _BINDERS:
            scripts: dict[str, Tokens] = {}
            while position + 1 < len(tokens) and tokens[position].sign in ("_", "^"):
                scripts[tokens[position].sign] = unbraced(tokens[position + 1])
                position += 2
            body = tokens[position:]
            own = _variables(token.sign, scripts.get("_", ()), body, firmly, found)
            if token.sign == "∫":
                yield from _free([*scripts.get("_", ()), *scripts.get("^", ())], bound, found)
            else:
                upper = {t.name for t in scripts.get("^", ())[:1] if len(scripts["^"]) == 1}
                found.rebound |= own & (previous | (upper - bound))
                yield from _free(scripts.get("^", ()), bound, found)
                yield from _free(scripts.get("_", ()), bound | own, found)
            bound, firmly, previous = bound | own, firmly | own, own if token.sign != "∫" else set()
            continue
        previous = set()
        if token.name and token.name not in bound:
            yield token.name
        else:
            yield from _free(token.items, bound, found)


def _variables(
    sign: str, below: Tokens, body: Tokens, outer: frozenset[str], found: _Letters
) -> set[str]:
    """The letters that a sum, product or integral binds. What it shows is noted in `found`."""
    flat = list(descend(body))
    if sign == "∫":
        own = {b.name for a, b in pairwise(body) if a.name == "d" and b.name}
        found.is_clear &= bool(own and below)  # without bounds it may be an antiderivative
        found.is_clear &= not re.search(r"d\w_", plain(body))  # `dx_2` leaves x_1 free
    elif index := _ONE_INDEX.fullmatch(plain(below)):
        own = {index[1]}
        term = [*descend(first_summand(body))]
        if index[1] not in {t.name for t in flat} and not any(t.sign in _BINDERS for t in term):
            found.idle.append((index[1], {t.name for t in term} - outer))
    else:
        own, found.is_clear = set(), False
    found.bound |= own
    return own
