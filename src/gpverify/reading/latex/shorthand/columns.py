"""One number above another in round brackets: a binomial coefficient, unless it is a vector."""

from collections.abc import Iterator
from dataclasses import replace

from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain, split


def as_binomials(chain: Chain) -> Chain:
    """The chain with `\\binom` for each column, if they all count and it has no other array."""
    tokens = [token for member in chain.members for token in descend(member.tokens)]
    arrays = [token for token in tokens if token.kind == "environment" and token.text != "cases"]
    columns = [entries for entries in map(_entries, tokens) if entries]
    if not columns or len(columns) != len(arrays) or has(tokens, ["‖", "⊤"]):
        return chain
    is_whole = [len(m.tokens) == 1 and bool(_entries(m.tokens[0])) for m in chain.members]
    if any(is_whole) and any(only_head(member.tokens) for member in chain.members):
        return chain  # `v = (3 \\ 1)`
    doubt = ""
    if sum(plain(top).isdecimal() for top, _ in columns) > 1 or has(tokens, "|"):
        if all(is_whole):
            return chain
        doubt = "these columns may be vectors"
    members = [replace(m, tokens=tuple(_converted(m.tokens, doubt))) for m in chain.members]
    return replace(chain, members=tuple(members))


def _converted(tokens: Tokens, doubt: str) -> Iterator[Token]:
    for token in tokens:
        if entries := _entries(token):
            parts = [
                token._replace(kind="group", text="{", items=tuple(e), close="}") for e in entries
            ]
            binomial = Token("sign", r"\binom", token.start, token.start, doubt=doubt), *parts
            yield token._replace(kind="group", text="{", items=binomial, close="}")
        else:
            yield token._replace(items=tuple(_converted(token.items, doubt)))


def _entries(token: Token) -> list[list[Token]]:
    """The two entries of a column in round brackets, if they could be counts."""
    is_bracketed = token.opener == "(" and len(token.items) == 1
    inner = token.items[0] if is_bracketed else token
    names = ("array", "matrix", "smallmatrix") if is_bracketed else ("pmatrix",)
    if inner.kind != "environment" or inner.text not in names or has(inner.items, "&"):
        return []
    rows = [[t for t in row if t.sign != v.GAP] for row in split(inner.items, [v.ROW]) if row]
    return rows if len(rows) == 2 and _counts(plain(rows[0]), plain(rows[1])) else []


def _counts(upper: str, lower: str) -> bool:
    """Whether two entries look like 6 over 2 or n over k, rather than x over y."""
    if upper.isdecimal() and lower.isdecimal() and len(upper + lower) < 20:
        return int(upper) >= max(int(lower), 2)
    is_total = upper.lstrip("2")[:1] in ("n", "N", "m") or (upper.isdecimal() and upper[0] != "0")
    return is_total and upper != "1" and "_" not in upper and not {".", "∑"} & set(lower)
