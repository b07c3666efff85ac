"""Names for formulas in densities or moments, such as `L(q)` and `MSE(θ̂)`, and putting them in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gpverify.claims.claims import Premise
from gpverify.reading.latex.lexing.cursor import arguments, heads, only_head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain, split
from gpverify.reading.latex.scope import definable
from gpverify.reading.page.outline import Block
from gpverify.syntax.names import ACCENTS, name_to_latex

_STEPPED = re.compile(r"[^_(]+_([tnk])(?:\(.*\))?")  # a sequence, as β_t(z_t) is
_NAMING = re.compile(
    r"\b(?:call|denote) the (first|second|third|last) (?:sum|term|integral|expectation)(?: by)? $"
)
_NAMING_ALL = re.compile(r"\b(?:call|denote) the last (?:line|expression)(?: by)? $")
_CUSTOMS = dict.fromkeys(["Bias", "bias"], r"\mathrm{{E}}[{0}] - {1}")
_CUSTOMS["MSE"] = r"\mathrm{{E}}[({0} - {1})^2]"
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}


@dataclass(frozen=True)
class Definition:
    left: Span
    right: Span
    premise: Premise | None  # None for what a name means by custom

    def instances(self) -> Iterator[tuple[Tokens, Tokens]]:
        """Its two sides, and for a sequence those of the members before and after."""
        yield self.left.tokens, self.right.tokens
        if found := _STEPPED.fullmatch(self.left.key):
            for sign in "+-":
                index = span(f"{found[1]}{sign}1").tokens
                yield _shifted(self.left.tokens, index), _shifted(self.right.tokens, index)


def _shifted(tokens: Tokens, index: Tokens, is_script: bool = False) -> tuple[Token, ...]:
    """The tokens with `t + 1` for each `t` that stands by itself in a subscript."""
    found: list[Token] = []
    for token in tokens:
        starts = bool(found) and found[-1].sign == "_"
        if token.name == index[0].name and starts:
            found.append(Token("group", "{", token.start, token.end, tuple(index), "}"))
        elif token.name == index[0].name and is_script:
            is_whole = not found or found[-1].sign in (":", ",", "=", "<", "≤")
            found += index if is_whole else [Token("group", "(", 0, 0, tuple(index), ")")]
        else:
            found.append(token._replace(items=_shifted(token.items, index, is_script or starts)))
    return tuple(found)


def named_in_words(block: Block, shown: Block | None) -> Definition | None:
    """The definition in "Call the first sum F", or "Call the last line F", after a display."""
    found = _NAMING.search(block.sentence)
    if not ((found or _NAMING_ALL.search(block.sentence)) and shown and shown.members):
        return None
    if len(block.members) != 1 or not definable(left := block.members[0]):
        return None
    right = shown.members[-1]
    if found:
        terms = split(right.tokens, "+")
        is_plain = all(term and not any(token.sign == "-" for token in term) for term in terms)
        if not (is_plain and len(terms) > max(_PLACES[found[1]], 1)):
            return None
        right = right.part(terms[_PLACES[found[1]]])
    return Definition(left, right, Premise(block.formula.location, f"{left.text} = {right.text}"))


def customary(*members: Span) -> Iterator[Definition]:
    """What `Bias(θ̂)` and `MSE(θ̂)` mean, for each estimate that these members apply them to."""
    members = tuple(member for member in members if not member.names.isdisjoint(_CUSTOMS))
    for head, group in (found for member in members for found in heads(member.tokens)):
        estimate = only_head(split(group.items, ",;")[0]) if head.name in _CUSTOMS else None
        if estimate and ACCENTS["hat"] in estimate.base and plain(head.power) in ("", "2"):
            target = name_to_latex(estimate.base.replace(ACCENTS["hat"], ""))
            formula = _CUSTOMS[head.name].format(name_to_latex(estimate.name), target)
            square = span("^2").tokens if head.power else ()
            left = Span((head.token, *square, group), head.token.start, group.end, head.name)
            formula = f"({formula})^2" if square else formula
            yield Definition(left, span(formula), None)


def expanded(member: Span, definitions: Sequence[Definition]) -> tuple[Span, list[Definition]]:
    """The member with each defined name or call replaced by its formula, and those definitions."""
    tokens, used = member.tokens, []
    for definition in reversed(definitions):
        before = tokens
        for left, right in definition.instances():
            tokens = _replaced(tokens, left, right)
        used += [definition] if tokens != before else []
    text = f"{member.text} {plain(tokens)}" if used else member.text
    return Span(tokens, member.start, member.end, text), used


def _replaced(tokens: Tokens, left: Tokens, right: Tokens) -> tuple[Token, ...]:
    found: list[Token] = []
    at = 0
    while at < len(tokens):
        token, end = tokens[at], at + len(left)
        after = tokens[end] if end < len(tokens) else None
        is_longer = after and (after.sign in ("_", "'") or (after.opener == "(" and len(left) == 1))
        is_script = bool(found) and found[-1].sign in ("_", "^")
        is_alike = token.text == left[0].text and not (is_longer or is_script)
        if is_alike and (passed := _passed(tokens[at:end], left, right)) is not None:
            found.append(Token("group", "(", token.start, token.end, _renamed(right, passed), ")"))
            at = end - 1
        else:
            found.append(
                token if is_script else token._replace(items=_replaced(token.items, left, right))
            )
        at += 1
    return tuple(found)


def _passed(call: Tokens, left: Tokens, right: Tokens) -> dict[str, Tokens] | None:
    """The names that a call has in the place of a definition's letters, as `m_1` for `m`."""
    if plain(call) == plain(left):
        return {}
    if len(call) < 2 or plain(call[:-1]) != plain(left[:-1]) or not call[-1].items:
        return None
    (given, joints), (own, usual) = arguments(call[-1]), arguments(left[-1])
    if joints != usual or not all(own):
        return None
    pairs = [(a, b) for a, b in zip(own, given, strict=False) if plain(a) != plain(b)]
    written = list(heads(right))
    # A letter with scripts is another name, and a new name must not be one of the formula's own.
    taken = {head.name for head, _ in written}
    fixed = {head.base for head, _ in written if head.name != head.base}
    is_safe = all(
        len(a) == 1 and a[0].name not in fixed and (name := only_head(b)) and name.name not in taken
        for a, b in pairs
    )
    is_used = all(a[0].name in taken for a, _ in pairs)
    return {a[0].name: b for a, b in pairs} if is_safe and is_used else None


def _renamed(tokens: Tokens, passed: Mapping[str, Tokens]) -> tuple[Token, ...]:
    found: list[Token] = []
    for token in tokens:
        if token.name in passed and found and found[-1].sign in ("_", "^"):
            found.append(
                Token("group", "{", token.start, token.end, tuple(passed[token.name]), "}")
            )
        else:
            found += passed.get(token.name) or [token._replace(items=_renamed(token.items, passed))]
    return tuple(found)
