"""The largest and the least member of an iid sample, in terms of the law of one member."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from gpverify.library.distribution_names import CONVENTIONS
from gpverify.reading.latex.grammar import chance
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, descend, has, plain
from gpverify.reading.page.formulas import BAR
from gpverify.reading.steps.laws.independence import independence
from gpverify.reading.steps.laws.model import Place, Stated
from gpverify.reading.steps.laws.readings import Claimed

_MARK = Token("name", "□", 0, 0)  # stands for the extreme, however it is spelt
_LONGEST = 7  # tokens of a spelling
_CUE = re.compile(r"max|min|_\(")
_DESCENDING = re.compile(r"decreasing|descending|revers|largest to|_\(1\)[≥>]")
_OPPOSITE = {"≤": ">", "<": "≥", ">": "≤", "≥": "<"}


@dataclass(frozen=True)
class _Extreme:
    law: Stated
    size: Tokens
    is_largest: bool
    spellings: re.Pattern[str]

    def marked(self, tokens: Tokens) -> tuple[Token, ...]:
        found, at = list[Token](), 0
        while at < len(tokens):
            ends = range(min(at + _LONGEST, len(tokens)), at, -1)
            end = next((n for n in ends if self.spellings.fullmatch(plain(tokens[at:n]))), None)
            after = tokens[end] if end and end < len(tokens) else None
            is_owner = bool(found) and found[-1].sign == "_"
            if end and (is_owner or not (after and (after.sign == "_" or after.opener == "("))):
                found.append(_MARK)
                at = end
            else:
                items = self.marked(tokens[at].items)
                is_braced = tokens[at].opener == "{" and items == (_MARK,)
                found.append(_MARK if is_braced else tokens[at]._replace(items=items))
                at += 1
        return tuple(found)

    def rewritten(self, tokens: Tokens) -> tuple[Token, ...]:
        """The marked tokens, with each probability, density and moment that can be worked out."""
        found, at = list[Token](), 0
        while at < len(tokens):
            length, formula = self._quantity(tokens[at:])
            found += formula or [tokens[at]._replace(items=self.rewritten(tokens[at].items))]
            at += length if formula else 1
        return tuple(found)

    def _quantity(self, tokens: Tokens) -> tuple[int, Tokens]:
        """The length of the one that these tokens start with, and its formula."""
        first, *rest = tokens
        if plain(tokens[:3]) in ("F_□", "f_□") and rest[2:] and rest[2].opener == "(":
            point = rest[2].items
            if first.name == "F":
                return 4, self._probability("≤", point)
            tail = r"\le" if self.is_largest else ">"
            density = rf"(N P(V {tail} T)^{{N - 1}} f_{{V}}(T))"
            return 4, () if self.law.counts else self._filled(density, T=point)
        kind = chance.kind_of(first) if rest and rest[0].opener in ("(", "[") else None
        inside = rest[0].items if kind else ()
        if kind == "P" and inside[:1] == (_MARK,) and inside[2:] and inside[1].sign in _OPPOSITE:
            is_simple = not has(inside[2:], {*_OPPOSITE, ",", "∩", "∪"})
            return 2, self._probability(inside[1].sign, inside[2:]) if is_simple else ()
        if kind in ("E", "Var", "SD") and (twin := self._twin()):
            return 2, (first, rest[0]._replace(items=_with(inside, {_MARK.name: twin})))
        return 0, ()

    def _probability(self, op: str, point: Tokens) -> Tokens:
        """The largest is small if all are, and the least is large if all are."""
        if (op in "<≤") == self.is_largest:
            return self._filled(f"(P(V {op} T)^N)", T=point)
        return self._filled(f"(1 - P(V {_OPPOSITE[op]} T)^N)", T=point)

    def _twin(self) -> Tokens:
        """A function of one member that has the law of the extreme, if one is known."""
        name, parts = statements.named(self.law.law.tokens) or ("", [])
        law = CONVENTIONS[name][0].law
        if law == "Exponential" and not self.is_largest:
            return self._filled("(V / N)")
        if law != "Uniform" or len(parts) != 2 or self.law.counts or has(parts[0], "="):
            return ()
        start, end = (_bracketed(part) for part in (parts if self.is_largest else parts[::-1]))
        return self._filled(r"(A + (B - A) (\frac{V - A}{B - A})^{\frac{1}{N}})", A=start, B=end)

    def _filled(self, formula: str, **parts: Tokens) -> Tokens:
        member = self.law.heads[0].token, *span("_1").tokens
        return _with(span(formula).tokens, {"V": member, "N": self.size, **parts})


def _bracketed(tokens: Tokens) -> Tokens:
    return [Token("group", "(", tokens[0].start, tokens[-1].end, tuple(tokens), ")")]


def _with(tokens: Tokens, parts: Mapping[str, Tokens]) -> tuple[Token, ...]:
    found: list[Token] = []
    for token in tokens:
        own = parts.get(token.name) or [token._replace(items=_with(token.items, parts))]
        is_script = len(own) > 1 and bool(found) and found[-1].sign == "_"
        found += [
            token._replace(kind="group", text="{", items=(*own,), close="}")
        ] * is_script or own
    return tuple(found)


def _extremes(place: Place) -> Iterator[_Extreme]:
    """Those of the model's one sample, under each name that the section has for them."""
    model, block = place.model, place.link.block
    if len(model.laws) != 1 or not (law := model.laws[0]).is_family or len(law.heads) != 1:
        return
    blocks = model.section(block)
    chains = [chain for one in blocks for chain in one.chains if chain.members]
    keys = ["".join(m.key + s.op for m, s in zip(c.members, c.signs, strict=False)) for c in chains]
    written = " ".join(member.key for one in blocks for member in one.members)
    if not _CUE.search(written) or law.given or re.search(r"_\{?[ijkt]", law.law.key):
        return
    (letter,), ends = law.names, model.size(law, block)
    if not ends or plain(ends[0]) != "1" or len(ends[1]) != 1:
        return
    if independence(model, [law], block)[letter] == "unstated":
        return
    is_ascending = not _DESCENDING.search(" ".join([model.words(law.block, block), *keys]))
    x, n = re.escape(letter), re.escape(plain(ends[1]))
    listed = rf"[({{]{x}_1,(?:{x}_2,)?…,?{x}_{n}[)}}]"
    indexed = rf"_(?:i|\{{1≤i≤{n}\}}|\{{i≤{n}\}}|\{{i=1,…,{n}\}})(?:{x}_i|[({{]{x}_i[)}}])"
    for word, rank in (("max", n), ("min", "1")):
        spellings = [f"{word}(?:{listed}|{indexed})", *[rf"{x}_\({rank}\)"] * is_ascending]
        named: dict[str, bool] = {}
        for chain in (chain for chain in chains if chain.signs and chain is not place.link.chain):
            first, second = chain.members[0].key, chain.members[1].key
            if chain.signs[0].op in ("=", ":=") and re.fullmatch(r"[A-Z](?:_\w)?", first):
                named[first] = bool(re.fullmatch("|".join(spellings), second))
        spellings += [re.escape(name) for name, is_named in named.items() if is_named]
        yield _Extreme(law, ends[1], word == "max", re.compile("|".join(spellings)))


def of_one_member(place: Place, claimed: Claimed) -> Claimed | None:
    """The relation without its extreme, if that is all that is random in it."""
    for extreme in _extremes(place):
        marked = [extreme.marked(side.tokens) for side in (claimed.left, claimed.right)]
        written = {token.name or token.sign for side in marked for token in descend(side)}
        (letter,) = extreme.law.names
        if _MARK.name not in written or written & {letter, letter + BAR, "|", "∣", ";"}:
            continue
        left, right = map(extreme.rewritten, marked)
        if _MARK not in descend((*left, *right)):
            size = extreme.size[0]
            count = (span(rf"{size.name} \in \mathbb{{N}}_+"),) if size.name else ()
            return Claimed(
                _as(claimed.left, left), claimed.op, _as(claimed.right, right), conditions=count
            )
    return None


def _as(member: Span, tokens: tuple[Token, ...]) -> Span:
    return replace(member, tokens=tokens, text=f"{member.text} {plain(tokens)}")
