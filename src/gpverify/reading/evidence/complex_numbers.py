"""The letters that a page calls complex, and the relations that need them to be real."""

import re
from collections import defaultdict
from collections.abc import Sequence

from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block

_BEFORE = re.compile(r"\bcomplex(?:-valued)?(?: numbers?| variables?)? (?:\$,? (?:and )?)*$")
_AFTER = re.compile(r"(?:,? (?:and )?\$)* (?:is|are|be) (?:an? |any )?complex\b")
# A modulus, a conjugate, a branch or an order. Other identities of real numbers carry over.
_REAL_ONLY = re.compile(r"[|<>≤≥\u0304\u0305]|sqrt|ln|log|\^\{?[*∗]|\^\{?(?:1/|\\frac)")


class ComplexLetters:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._sections: defaultdict[int, set[str]] = defaultdict(set)
        for block in blocks:
            for chain in block.chains:
                is_said = _BEFORE.search(block.before[-80:]) or _AFTER.match(block.after)
                is_member = any(member.key == "ℂ" for member in chain.members)
                if is_member or (is_said and not block.formula.display):
                    self._sections[block.section] |= letters(chain.members[0])

    def misread(self, block: Block, written: set[str], key: str) -> list[str]:
        """The complex letters among those written, if the formula `key` needs them to be real."""
        found = written & self._sections[block.section]
        return sorted(found) if found and _REAL_ONLY.search(key) else []
