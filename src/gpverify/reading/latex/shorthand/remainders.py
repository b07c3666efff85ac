"""The remainders `O(h)` and `o(h)` of a member, each made a symbol times its order."""

from dataclasses import dataclass, replace

from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens

_LETTERS = ("O", "𝒪", "𝓞", "o")


@dataclass(frozen=True)
class Remainder:
    name: str  # of the symbol that stands for its bounded, or else vanishing, factor
    vanishes: bool
    order: Span


def with_factors(member: Span, stem: str) -> tuple[Span, list[Remainder]]:
    """The member with `(C · (h))` for each `O(h)`. The names of the factors begin with `stem`."""
    found: list[Remainder] = []

    def restated(tokens: Tokens) -> tuple[Token, ...]:
        done: list[Token] = []
        for token in tokens:
            is_script = [x.sign for x in done[-2:-1]] in (["_"], ["^"])
            letter = done[-1].name if done and not is_script else ""
            order = member.part(token.items)
            if letter in _LETTERS and token.opener == "(" and letter not in order.names:
                start, name = done.pop().start, stem + "′" * len(found)
                found.append(Remainder(name, letter == "o", order))
                factor = Token("name", name, start, start, upright=True)
                items = factor, Token("sign", "·", start, start), token
                done.append(token._replace(start=start, items=items))
            else:
                done.append(token._replace(items=restated(token.items)) if token.items else token)
        return tuple(done)

    if member.names.isdisjoint(_LETTERS):
        return member, []
    return replace(member, tokens=restated(member.tokens), text=f"{member.text}%{stem}"), found
