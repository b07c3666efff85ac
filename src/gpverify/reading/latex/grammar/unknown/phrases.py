"""What stands in a density and is not understood, as a variable that is named by its writing."""

import re
from itertools import zip_longest
from unicodedata import normalize

from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain
from gpverify.syntax.terms import RandomSymbol, Symbol, Term

QUOTE = "“"
_AND, _OR = re.compile(r"\band\b|\\?&"), re.compile(r"\bn?or\b|[∪∨]")


def listed(tokens: Tokens) -> Tokens:
    """The tokens with a comma for each "and", unless an "or" may bind less tightly."""
    if any(_OR.search(token.text) for token in tokens):
        return tokens
    found: list[Token] = []
    for token, after in zip_longest(tokens, tokens[1:]):
        comma = token._replace(kind="sign", text=",")
        if token.kind != "prose" and not (token.name and " " in token.text):
            found.append(comma if token.name == "and" else token)
            continue
        *firsts, last = map(str.strip, _AND.split(token.text))
        for part in firsts:
            found += [token._replace(kind="prose", text=part), comma] if part else [comma]
        is_marked = firsts and after and after.sign == "^"  # as the `test⁺` of "sick and test⁺"
        token = token._replace(kind="name", upright=True) if is_marked else token
        found += [token._replace(text=last)] if last else []
    return found


def variable(p: Parser, tokens: Tokens) -> tuple[Term, Term] | None:
    """It and its value, unless a sum, an integral or a derivative around it may change it."""
    is_bound = any(normalize("NFKD", name)[0] in _letters(tokens) for name in p.bound)
    if (
        is_bound
        or not _says_what_it_is_of(tokens)
        or any(token.fault or token.doubt for token in descend(tokens))
    ):
        return None
    name = f"{QUOTE}{plain(tokens)}”"
    return RandomSymbol(name), Symbol(name)


def _says_what_it_is_of(tokens: Tokens) -> bool:
    """An event, a set or words do. The `1` and `x + 1` of `p(1, x + 1)` go by their places."""
    is_worded = any(x.kind == "prose" or (x.upright and len(x.name) > 2) for x in tokens)
    is_named = is_worded or only_head(tokens) or tokens[0].opener == r"\{"
    return bool(is_named) or has(tokens, v.RELATIONS)


def _letters(tokens: Tokens) -> str:
    """Those of its names, and those that stand alone in its words."""
    found = [token.name or " ".join(re.findall(r"\b\w\b", token.text)) for token in descend(tokens)]
    return normalize("NFKD", "".join(found))
