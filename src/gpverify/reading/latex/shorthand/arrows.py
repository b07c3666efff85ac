"""An arrow between members: "tends to", which is a limit, or "gives", which begins a statement."""

import re
from dataclasses import replace

from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import heads, only_head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, Token, split

RANDOM = re.compile("[U-Z].*|.*[\u0302\u0304].*")  # `X_n`, a mean or an estimate


def without_arrows(chain: Chain) -> list[Chain]:
    """The chain, cut at each arrow whose meaning is clear."""
    found: list[Chain] = []
    at = 0
    while at < len(chain.signs):
        if chain.signs[at].op != "→":
            at += 1
            continue
        if limit := _as_limit(chain, at):
            found += [chain.part(0, at)] if at else []
            chain = limit
        elif _gives(chain, at):
            found += [chain.part(0, at)] if at else []
            chain = replace(chain.part(at + 1, len(chain.signs)), link="⇒")
        else:
            at += 1
            continue
        at = 0
    return [*found, chain]


def _names(*members: Span) -> set[str]:
    return {head.name for member in members for head, _ in heads(member.tokens)}


def approach_in(condition: Span) -> Span | None:
    """The `n → ∞` of "as n → ∞"."""
    tokens = [t for t in condition.tokens if t.text not in ("as", "for", "when")]
    sides = split(tokens, "→↓↑")
    is_approach = len(sides) == 2 and only_head(sides[0]) and sides[1]
    return condition.part(tokens) if is_approach else None


def _as_limit(chain: Chain, at: int) -> Chain | None:
    """The chain from this arrow on, with `lim f = L` for `f → L as n → ∞`."""
    sign, member, target = chain.signs[at], chain.members[at], chain.members[at + 1]
    stated = [span(sign.note)] if sign.note else chain.conditions
    approaches = [approach for condition in stated if (approach := approach_in(condition))]
    if len(approaches) != 1:
        return None
    (approach,) = approaches
    variable = next(heads(approach.tokens))[0].name
    # `x/(n+1) → x/n` is only asymptotic, and random variables converge in several senses.
    if variable not in _names(member) - _names(target):
        return None
    if any(map(RANDOM.fullmatch, _names(member))):
        return None
    others = sorted(_names(member) - _names(target) - {variable, "e", "π"} - v.WORDS)
    doubt = f"{others[0]} may vary with {variable}" if others else ""  # `k/n → 1/2`
    word = Token("name", "lim", member.start, member.start, doubt=doubt)
    below = approach.bracketed._replace(text="{", close="}")
    tokens = word, Token("sign", "_", word.start, word.start), below, member.bracketed
    text = rf"\lim_{{{approach.text}}} \left({member.text}\right)"
    rest = chain.part(at, len(chain.signs))
    return replace(
        rest,
        members=(replace(member, tokens=tokens, text=text), *rest.members[1:]),
        signs=(replace(sign, op="=", note=""), *rest.signs[1:]),
        conditions=tuple(c for c in chain.conditions if not approach_in(c)),
    )


def _gives(chain: Chain, at: int) -> bool:
    """Whether an arrow leads to a relation that loses no symbol, as a limit would lose its own."""
    after = chain.signs[at + 1 : at + 2]
    if not after or after[0].op == "→" or chain.signs[at].note:
        return False
    if not at:
        return not chain.members[0].tokens and bool(only_head(chain.members[1].tokens))
    if any(map(approach_in, chain.conditions)) or chain.signs[at - 1].op == "→":
        return False
    if chain.signs[at].starts_row:
        return True
    return _names(chain.members[at]) <= _names(*chain.members[at + 1 : at + 4])
