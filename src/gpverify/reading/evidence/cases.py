"""A definition whose range or exceptions stand in the words after it.

"`f(x) = 2x` for `0 < x < 1`, and `0` otherwise" is one formula by cases, and so is "`a_0 = 1` and
`a_k = k` for `k ≥ 1`".
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block

_RANGE = re.compile(r",? ?(?:(?:for|if|when|whenever)(?: all| every| any)? |(?P<on>on) |(?<=, ))\$")
_OTHERWISE = re.compile(r"[ ,;]*(?:and|or) (?:is |equals )?(\$|0|zero) (?:otherwise|elsewhere)\b")
_ELSEWHERE = re.compile(r",? (?:otherwise|elsewhere)\b")
_CALL = re.compile(r"([^(]+)\(([^,;|]+)(?:[;|].*)?\)")
_MEMBER = re.compile(r"(\w)_\{?(\w)\}?")
_DENSITIES = "fpqπ"
_MOST_CASES = 12


class Cases:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._next = dict(pairwise(blocks))
        self._equations: defaultdict[tuple[int, str], list[Block]] = defaultdict(list)
        for block in blocks:
            if (
                len(block.chains) == 1
                and block.chains[0].signs
                and (head := _head(block.members[0]))
            ):
                self._equations[block.display, head[0]].append(block)

    def completed(self, block: Block, left: Span, right: Span) -> tuple[Span, bool]:
        """The right side of a definition with all its cases, and whether they leave a gap."""
        head = _head(left)
        if head is None or head[1].isdigit() or len(block.chains) != 1 or "∞" in right.key[:2]:
            return right, False
        (name, variable), is_call = head, "(" in left.key
        others = [b for b in self._equations[block.display, name][:_MOST_CASES] if b is not block]
        rules = [(b, b.members[-1]) for b in others if b.members[0].key == left.key]
        ranged = [
            (b, value, r)
            for b, value in [(block, right), *rules]
            if (r := self._range(b, variable))
        ]
        is_rest = _ELSEWHERE.match(block.after)
        if not ranged or (ranged[0][0] is not block and not is_rest):
            return right, False
        rows = [
            f"{other.members[-1].text} & {variable} = {place[1]}"
            for other in others
            if (place := _head(other.members[0])) and place[1].isdigit()
        ]
        if not (is_call or rows or len(ranged) > 1):
            return right, False  # "for k ≥ 1" only says where a sequence starts
        rows += [f"{value.text} & {condition}" for _, value, condition in ranged]
        rests = [value.text for b, value in [(block, right), *rules] if _ELSEWHERE.match(b.after)]
        rests += filter(None, (self._otherwise(self._next[b]) for b, _, _ in ranged))
        rests += ["0"] * (is_call and name[0] in _DENSITIES and len(rows) == 1)
        rows += [rf"{rest} & \text{{otherwise}}" for rest in rests[:1]]
        return span(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"), not rests

    def _range(self, block: Block, variable: str) -> str | None:
        """The condition on the variable that follows an equation."""
        cue, following = _RANGE.match(block.after), self._next.get(block)
        if not cue or following is None or not following.chains:
            return None
        if cue["on"]:
            return rf"{variable} \in {following.formula.tex}"
        keys = {member.key for member in following.members}
        is_about = variable in letters(*following.members) and not any(map(_CALL.fullmatch, keys))
        is_equation = [sign.op for sign in following.chains[0].signs] == ["="]
        if is_equation and following.members[0].key != variable:
            return None
        is_bound = following.chains[0].signs and following.members[-1].key != "ℝ"
        return following.formula.tex if is_about and is_bound else None

    def _otherwise(self, condition: Block) -> str | None:
        """The value in ", and `0` otherwise" after a condition."""
        found = _OTHERWISE.match(condition.after)
        if found and found[1] == "$" and condition in self._next:
            return self._next[condition].members[-1].text
        return "0" if found else None


def _head(left: Span) -> tuple[str, str] | None:
    """The name and the first argument or index of `f(x)`, `f(x; θ)` or `a_k`."""
    found = _CALL.fullmatch(left.key) or _MEMBER.fullmatch(left.key)
    return (found[1], found[2]) if found else None
