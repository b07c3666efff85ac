"""A sign or number that changes inside a stretch which is otherwise copied to the next member.

Most of a row is copied from the row before. This needs no reading of either, so it points at slips
in steps that cannot be checked.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher

from gpverify.claims.claims import Unread
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.tokens import Tokens, plain
from gpverify.reading.page import english
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.excusing.excuse_rules import Excuse

_ON_EACH_SIDE, _AROUND = 3, 10  # symbols that must be copied beside a change
_SHOWN = 6
_LONGEST = 600  # symbols in a member, past which comparing is slow
_SIGNS = {"+", "-"}


def miscopy(link: Link) -> Unread | None:
    """The change, unless other signs change too, as they do when brackets are opened."""
    old, new = (tuple(_symbols(side.tokens)) for side in (link.left, link.right))
    if link.sign.op != "=" or not all(_AROUND < len(side) < _LONGEST for side in (old, new)):
        return None
    if english.DENIAL.search(link.block.sentence):
        return None
    parts = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    changes = {
        at: (old[a:b], new[c:d]) for at, (kind, a, b, c, d) in enumerate(parts) if kind != "equal"
    }
    is_alone = sum(not _SIGNS.isdisjoint(x + y) for x, y in changes.values()) == 1
    for at, (gone, made) in changes.items():
        is_sign = {*gone, *made} == _SIGNS and is_alone
        if not (len(gone) == len(made) == 1 and (is_sign or (gone[0] + made[0]).isdigit())):
            continue
        before = old[parts[at - 1][1] : parts[at][1]] if at else ()
        after = old[parts[at][2] : parts[at + 1][2]] if at + 1 < len(parts) else ()
        is_framed = (at < 2 or len(before) >= _ON_EACH_SIDE) and (
            at + 2 >= len(parts) or len(after) >= _ON_EACH_SIDE
        )
        if is_framed and len(before + after) >= _AROUND:
            place = "".join([*before[-_SHOWN:], *made, *after[:_SHOWN]])
            return Excuse.MISCOPIED.given(
                "trust ...", suspect=True, old=gone[0], new=made[0], place=place
            )
    return None


def _symbols(tokens: Tokens) -> Iterator[str]:
    """The same for all spellings. A number is one symbol, and so is a range or an index."""
    at, is_operator = 0, False
    while at < len(tokens):
        token, at = tokens[at], at + 1
        script = tokens[at : at + 1] if token.sign in ("_", "^") else ()
        if script and (is_operator or token.sign == "_"):
            yield plain([token, *script])
            at += 1
            continue
        is_operator = token.sign in ("∑", "∏", "∫")
        if token.kind == "digit":
            start, is_script = at - 1, at > 1 and tokens[at - 2].sign == "^"
            while not is_script and at < len(tokens) and tokens[at].kind == "digit":
                at += 1
            yield plain(tokens[start:at])
        elif token.text == "{" and len(inner := [*_symbols(token.items)]) < 2:
            yield from inner
        elif token.items:
            opener, closer = "{}" if token.text == "{" else "()"
            yield from (opener, *_symbols(token.items), closer)
        elif token.sign not in v.LAYOUT and token.sign not in v.TIMES:
            yield plain([token])
