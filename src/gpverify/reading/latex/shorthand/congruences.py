"""`a ≡ b (mod n)` says that a and b leave the same remainder."""

from dataclasses import replace

from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens


def as_remainders(chain: Chain) -> Chain:
    """`(a) mod n = (b) mod n`, if the chain ends in a modulus. `r = a mod n` stays as it is."""
    parts = [_parted(member.tokens) for member in chain.members]
    modulus = parts[-1][1]
    if not modulus or not chain.signs or not all(value for value, _ in parts):
        return chain
    written = chain.members[-1].part(modulus)
    is_bare = chain.members[-1].tokens[-1].opener != "(" and chain.signs[0].op == "="
    if is_bare and (only_head(parts[0][0]) or any(other for _, other in parts[:-1])):
        return chain
    is_shared = all(chain.members[-1].part(n).key == written.key for _, n in parts if n)
    if not is_shared or any(sign.op not in ("=", "≡", "!=") for sign in chain.signs):
        return chain
    members = [
        _remainder(member, value, written)
        for member, (value, _) in zip(chain.members, parts, strict=True)
    ]
    signs = [replace(sign, op="=") if sign.op == "≡" else sign for sign in chain.signs]
    return replace(chain, members=tuple(members), signs=tuple(signs))


def _parted(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """The value and the modulus of `b mod n` or `b (mod n)`."""
    if tokens and tokens[-1].opener == "(" and [t.name for t in tokens[-1].items[:1]] == ["mod"]:
        return tokens[:-1], tokens[-1].items[1:]
    at = next((n for n, token in enumerate(tokens) if token.name == "mod"), len(tokens))
    return tokens[:at], tokens[at + 1 :]


def _remainder(member: Span, value: Tokens, modulus: Span) -> Span:
    word = Token("name", "bmod", member.end, member.end)
    inside = member.part(value)
    return replace(
        member,
        tokens=(inside.bracketed, word, modulus.bracketed),
        text=rf"({inside.text}) \bmod {modulus.text}",
    )
