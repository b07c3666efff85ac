"""Relations whose laws are all at hand: `KL[P ‖ Q]` after `P: X ~ …`, or `E_{x ∼ N(μ, 1)}[x²]`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gpverify.claims.causes import Cause
from gpverify.claims.chance import involves_chance
from gpverify.claims.claims import Assumed, Premise, Unread
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain, split
from gpverify.reading.latex.symbols.table import Drawn
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.steps.chance.cues import has_unknown_call
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.reading.steps.laws.excuses import because
from gpverify.reading.steps.laws.model import Place
from gpverify.reading.steps.laws.stating import is_law, premise_at, without_point
from gpverify.reading.steps.readings import Readings, RelationReader, WrittenRelation

_NAMED_AVERAGE = re.compile(r"(?:[E𝔼\]⟩])_\{[^{}]*[A-Za-z𝒩]\(")
_OF_VECTORS = re.compile("[IΣΛ\U0001d400-\U0001d433\U0001d468-\U0001d49b\U0001d6a8-\U0001d755]")
_ZERO_LOG_ZERO = Unread(Cause.AMBIGUOUS, "0 ln 0 may be meant as 0", only_if_undefined=True)


@dataclass(frozen=True)
class _Label:
    """`call` is the `q(z | x)` that was given this law, and is empty after `Q: X ~ …`."""

    letter: str
    call: str
    variable: Token
    law: Span
    premise: Premise


class LabelledLaws:
    """Show it every link of a page in order."""

    def __init__(self) -> None:
        self._labels: defaultdict[int, dict[str, _Label]] = defaultdict(dict)  # by section

    def reviewed(self, place: Place, check: Check) -> Check | None:
        link, why = place.link, check.unchecked or check.excuse
        if self._note(place) or link.sign.op != "=" or not why or isinstance(why, Assumed):
            return None
        rewriter = _Rewriter(list(self._labels[link.block.section].values()))
        left, right = map(rewriter.member, (link.left, link.right))
        if not (rewriter.used or _NAMED_AVERAGE.search(left.key + right.key)):
            return None
        if _OF_VECTORS.search(left.key + right.key):
            return None
        scope = place.scope.copy()
        scope.drawn = Drawn()
        reader = RelationReader(Formulas(scope), place.equations, place.domains)
        read = reader.inferred(WrittenRelation(link.block, link.chain, left, "=", right))
        premises = tuple(label.premise for label in dict.fromkeys(rewriter.used))
        own = tuple(replace(r, premises=(*premises, *r.premises)) for r in read.readings)
        if not own or any(map(involves_chance, read.sides)) or has_unknown_call(Check(read, own)):
            return None
        loose = ", ".join(sorted(read.one_sided_names))
        unsaid = because(Cause.RELATED_IN_WORDS, f"the page may say more of {loose} than was read")
        excuse = together(read.unread, in_words(link), unsaid if loose else None, _ZERO_LOG_ZERO)
        earlier = [] if check.unchecked else [r for r in check.readings if not r.proviso]
        helping = [replace(reading, helps_only=True) for reading in earlier]
        return Check(Readings(), (*helping, *own), excuse)

    def _note(self, place: Place) -> bool:
        """Whether the link gives a law to p or q. Any other value takes that law away."""
        link, labels = place.link, self._labels[place.link.block.section]
        left, position = link.left.tokens, link.block.position(link.chain)
        if not link.is_head:
            return False
        if link.sign.op == "~" and link.chain.link == ":" and position and len(left) == 1:
            letter, call, law = (
                link.block.chains[position - 1].members[0].key.lower(),
                "",
                link.right,
            )
            variable = left[0]._replace(text=left[0].text.lower())
        elif link.sign.op == "=" and left[0].name in ("p", "q") and left[-1].opener == "(":
            letter, call, own = left[0].name, link.left.key, split(left[-1].items, "|∣;")[0]
            if not (len(own) == 1 and (found := without_point(link.right, own))):
                labels.pop(call, None)
                return False
            variable, law = own[0], found
        else:
            return False
        if letter in ("p", "q") and is_law(law) and law.tokens[-1].opener == "(":
            labels[call or letter] = _Label(letter, call, variable, law, premise_at(link))
        return True


class _Rewriter:
    def __init__(self, labels: Sequence[_Label]) -> None:
        self._labels = labels
        self.used: list[_Label] = []

    def member(self, member: Span) -> Span:
        tokens = self._rewritten(member.tokens) if self._labels else member.tokens
        if tokens == member.tokens:
            return member
        return replace(member, tokens=tokens, text=f"{member.text} {plain(tokens)}")

    def _label(self, tokens: Tokens) -> _Label | None:
        """The one law that a call, or a bare letter, stands for."""
        text = plain(tokens)
        found = [
            label
            for label in self._labels
            if text in (label.call, label.letter, label.letter.upper())
            or (not label.call and text == f"{label.letter}({label.variable.text})")
        ]
        self.used += found if len(found) == 1 else []
        return found[0] if len(found) == 1 else None

    def _rewritten(self, tokens: Tokens) -> tuple[Token, ...]:
        found: list[Token] = []
        for token in tokens:
            before = plain(found)
            if token.opener in ("(", "[") and re.search(r"(?:KL|_\{KL\})$", before):
                found.append(self._compared(token))
            elif re.search("[E𝔼⟩]_$", before) and (label := self._label(_law_of(token))):
                script = _density(label, [label.variable])
                found.append(Token("group", "{", token.start, token.end, script, "}"))
            elif token.opener == "(" and (label := self._called(found)):
                *variable, point = split(token.items, "=")
                is_own = plain(variable[0]).lower() == label.variable.text if variable else True
                is_plain = is_own and (variable or only_head(point))
                found[-1:] = _density(label, point) if is_plain else [found[-1], token]
                self.used += [label] if is_plain else []
            else:
                found.append(token._replace(items=self._rewritten(token.items)))
        return tuple(found)

    def _called(self, before: Tokens) -> _Label | None:
        """The law of the `q` that ends these tokens, after `Q: X ~ …`."""
        name = before[-1].name if before and plain(before[-2:-1]) not in ("_", "^") else ""
        return next((x for x in self._labels if x.letter == name and not x.call), None)

    def _compared(self, group: Token) -> Token:
        """The brackets of a divergence, with a law on each side of the bars."""
        for cut in range(1, len(group.items) - 1):
            bars = group.items[cut : cut + 2 - (group.items[cut].sign == "‖")]
            if plain(bars) in ("‖", "||"):
                sides = group.items[:cut], group.items[cut + len(bars) :]
                left, right = (x.law.tokens if (x := self._label(side)) else side for side in sides)
                return group._replace(items=(*left, *bars, *right))
        return group


def _law_of(script: Token) -> Tokens:
    """The `q` of a subscript `z ∼ q`."""
    return split(script.items or [script], "~")[-1]


def _density(label: _Label, point: Tokens) -> tuple[Token, ...]:
    *name, group = label.law.tokens
    joint = Token("sign", ";", group.start, group.start)
    return *name, group._replace(items=(*point, joint, *group.items))
