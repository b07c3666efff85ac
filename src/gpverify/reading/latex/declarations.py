"""What the tokens of an assumption declare, before it is parsed."""

from collections.abc import Iterable

from gpverify.reading.latex.grammar.unknown.any_call import call_text
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import arguments, heads, only_head
from gpverify.reading.latex.lexing.tokens import Tokens, has, split
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS, family_name, is_atom, pattern_of
from gpverify.syntax.names import SLOT, family_key


def declared_by(tokens: Tokens) -> Iterable[str]:
    """The names, families and calls that an assumption is about."""
    members = split(tokens, v.RELATIONS | {","})
    for head, after in heads(tokens):
        name = head.name
        pattern = pattern_of(head, INDEX_LETTERS)
        call = after.opener in ("(", "[") and not head.power
        if call and (arguments(after)[1] or is_atom(after.items) or has(after.items, v.RELATIONS)):
            if head.base not in v.FUNCTIONS and head.base not in "ΓψΦBℝℕℤ":
                yield call_text(head, after)
        elif name in ("e", "π"):
            alone = any((only := only_head(member)) and only.name == name for member in members)
            first = next(heads(tokens))[0].name == name or has(tokens, ",")
            if alone and first:
                yield name
        elif SLOT in pattern:
            yield family_key(family_name(head, pattern))
        elif head.base not in v.WORDS and head.base not in "ℝℕℤΓ" and name not in ("i", "j"):
            yield name


def nonnegative_by(tokens: Tokens) -> Iterable[str]:
    """The names and families of `a, b > 0` or `0 ≤ a < 1`."""
    signs = [token.sign for token in tokens if token.sign in v.RELATIONS]
    members = split(tokens, v.RELATIONS)
    if not signs or not (set(signs) <= {"<", "≤"} or set(signs) <= {">", "≥"}):
        return
    lowest, *others = members if signs[0] in "<≤" else members[::-1]
    items = [item for member in others for item in split(member, ",")]
    if all(token.kind == "digit" or token.sign == "." for token in lowest):
        for item in items if all(is_atom(item) for item in items) else ():
            yield from declared_by(item)
