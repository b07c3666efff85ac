"""A definition whose range or exceptions stand in the words after it.

"`f(x) = 2x` for `0 < x < 1`, and `0` otherwise" is one formula by cases, and so is "`a_0 = 1` and
`a_k = k` for `k ≥ 1`".
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page import english
from gpverify.reading.page.formulas import letters
from gpverify.reading.page.nearby import Nearby
from gpverify.reading.page.outline import Block

_RANGE = re.compile(r",? ?(?:(?:for|if|when|whenever)(?: all| every| any)? |(?P<on>on) |(?<=, ))\$")
_OTHERWISE = re.compile(
    r"[ ,;.]*(?:and |or )?(?:is |equals )?(\$|0|zero) (?:otherwise|elsewhere)\b"
)
_ELSEWHERE = re.compile(r",? (?:otherwise|elsewhere)\b")
_CALL = re.compile(r"([^(]+)\((?:[A-Z]=)?([^,;|]+)(?:[;|].*)?\)")
_MEMBER = re.compile(r"(\w)_\{?(\w)\}?")
_DENSITIES = "fpqπPℙ"


@dataclass(frozen=True)
class _Case:
    """An equation, with the range stated for it and the value stated for all other points."""

    left: Span
    value: Span
    condition: str | None
    rest: str | None
    block: Block


class Completed(NamedTuple):
    """A definition's right side. `usual` is its only range, if nothing is said of the rest."""

    right: Span
    has_gap: bool = False
    usual: str | None = None


class Cases:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._next = dict(pairwise(blocks))
        self._cases: Nearby[_Case] = Nearby()
        for block in blocks:
            for chain in block.chains:
                if [s.op for s in chain.signs[:1]] == ["="] and (head := _head(chain.members[0])):
                    case = self._case(block, chain, chain.members[0], chain.members[-1], head[1])
                    self._cases.add(head[0], block, case)

    def completed(self, block: Block, chain: Chain, left: Span, right: Span) -> Completed:
        """The right side of a definition with all its cases, and whether they leave a gap."""
        head = _head(left)
        is_last = chain is block.chains[-1]
        is_restricted = "(" in left.key and is_last and bool(english.IF_AFTER.match(block.after))
        if head is None or head[1].isdigit() or "∞" in right.key[:2]:
            return Completed(right, has_gap=is_restricted)
        (name, variable), is_call = head, "(" in left.key
        own = self._case(block, chain, left, right, variable)
        others = [c for c in self._cases.near(name, block) if _stand_together(block, c.block)]
        rules = [own, *[case for case in others if case.left.key == left.key]]
        ranges = {case.condition: case.value for case in rules[::-1] if case.condition}
        if not (ranges and (own.condition or own.rest)):
            return Completed(right, has_gap=is_restricted)
        rows = [
            f"{case.value.text} & {variable} = {place[1]}"
            for case in others
            if (place := _head(case.left))
            and place[1].isdigit()
            and case.block.display == block.display
        ]
        if not (is_call or rows or len(ranges) > 1):
            return Completed(right)  # "for k ≥ 1" only says where a sequence starts
        rows += [f"{value.text} & {condition}" for condition, value in reversed(ranges.items())]
        rests = [case.rest for case in rules if case.rest]
        usual = own.condition if len(rows) == 1 and not rests else None
        rests += ["0"] * (is_call and name[0] in _DENSITIES and len(rows) == 1)
        rows += [rf"{rest} & \text{{otherwise}}" for rest in rests[:1]]
        whole = span(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}")
        return Completed(whole, not rests, usual)

    def _case(self, block: Block, chain: Chain, left: Span, value: Span, variable: str) -> _Case:
        if chain.conditions:
            return _Case(left, value, _own_range(chain, variable), self._otherwise(block), block)
        if chain is not block.chains[-1]:
            return _Case(left, value, None, None, block)
        if condition := self._range(block, variable):
            return _Case(left, value, condition, self._otherwise(self._next[block]), block)
        is_rest = _ELSEWHERE.match(block.after) or _ELSEWHERE.match(" " + chain.remark)
        return _Case(left, value, None, value.text if is_rest else None, block)

    def _range(self, block: Block, variable: str) -> str | None:
        """The condition on the variable that follows an equation."""
        cue, following = _RANGE.match(block.after), self._next.get(block)
        if not cue or following is None or not following.chains:
            return None
        if cue["on"] and not following.chains[0].signs:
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


def _own_range(chain: Chain, variable: str) -> str | None:
    """The conditions on the variable in `…, x > 0, b > 0`, unless another one fixes a case."""
    about = [c for c in chain.conditions if variable in letters(c)]
    if any("=" in c.key for c in chain.conditions if c not in about):
        return None
    return r" \text{ and } ".join(c.text for c in about) or None


def _stand_together(block: Block, other: Block) -> bool:
    """Whether two equations are in one stretch of prose, or in one display or neighbouring ones."""
    if block.formula.display != other.formula.display or block.section != other.section:
        return False
    return abs(block.display - other.display) <= block.formula.display


def _head(left: Span) -> tuple[str, str] | None:
    """The name and the first argument or index of `f(x)`, `f(x; θ)` or `a_k`."""
    found = _CALL.fullmatch(left.key) or _MEMBER.fullmatch(left.key)
    return (found[1], found[2]) if found else None
