"""The letters that a page says are no real numbers, and the relations that need them to be."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gpverify.reading.page.formulas import letters
from gpverify.reading.page.outline import Block

_LIST = r"(?:\$,? (?:and )?){0,6}"
_STRUCTURE = (
    r"(?:(?!treat|control|age)[a-z-]+ ){0,2}"
    r"(?:(?<!the )(?<!each )(?<!per )(?:semi|sub)?group|monoid|ring|algebra|finite field)"
)


@dataclass(frozen=True)
class _Kind:
    """`words` name such things, and `unsafe` finds what they do not share with real numbers."""

    called: str
    words: str
    unsafe: str
    spaces: str = r"\Z."  # the sets of them that have a sign


_KINDS = (
    # A modulus, a conjugate, a branch or an order. Other identities of real numbers carry over.
    _Kind(
        "complex",
        r"complex(?:-valued)?(?: numbers?| variables?)?",
        r"[|<>≤≥\u0304\u0305]|sqrt|ln|log|\^\{?[*∗]|\^\{?(?:1/|\\frac)",
        "ℂ",
    ),
    _Kind(
        "elements of an algebraic structure",
        r"(?:quater|octo)nions?|permutations?(?! matri)|observables?"
        r"|(?:group|ring) elements?|residues?"
        rf"|(?:ordinals?|cardinals?)(?! [a-z]+ )|elements? (?:of|in) (?:an?|some|any) {_STRUCTURE}",
        ".",
        r"ℍ|[ℤZ𝔽F]_[^+>≥0{]\Z|ℤ/|GF\(|S_n\Z",
    ),
    # Sums and differences of sets are not those of numbers.
    _Kind(
        "sets",
        r"(?<!data )(?<!training )(?<!test )(?:sets|subsets?|(?<=a )set)",
        r"\A(?!.*(?:\w[(\[]|[|#∑∏]))(?=.*[-+])",
    ),
)
_STRUCTURE_AFTER = re.compile(rf" (?:is|be) an? {_STRUCTURE}\b(?! of)")
_STRUCTURE_BEFORE = re.compile(rf"\b(?:in|of) (?:an?|some|any|every) {_STRUCTURE}(?: \$)?,")
_SETTING = re.compile(
    r"\b(?:field|ring) of (?:\w+ )?characteristic|\bwork\w* (?:over|modulo)\b|\bgf\(\d"
    r"|\b(?:finite|galois|binary) field|\bfield (?:of|with) \S+ elements"
)
_BEFORE = {kind: re.compile(rf"\b(?:{kind.words}) {_LIST}$") for kind in _KINDS}
_AFTER = {
    kind: re.compile(
        rf"(?:,? (?:and )?\$)* (?:is|are|be) (?:an? |any |two )?(?:finite )?(?:{kind.words})\b"
    )
    for kind in _KINDS
}
_ALGEBRAIC = _KINDS[1]


class NotReal:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._sections: defaultdict[int, dict[str, _Kind]] = defaultdict(dict)
        structures: set[str] = set()  # their names, as in "let G be a group"
        for block in blocks:
            known, is_inline = self._sections[block.section], not block.formula.display
            if _STRUCTURE_BEFORE.search(block.sentence) or _SETTING.search(block.before):
                known |= dict.fromkeys(letters(*block.members), _ALGEBRAIC)
            for chain in block.chains:
                first, last = chain.members[0], chain.members[-1]
                space = last.key if chain.signs and chain.signs[-1].op == "∈" else ""
                if is_inline and _STRUCTURE_AFTER.match(block.after):
                    structures.add(first.key)
                said = (k for k in _KINDS if is_inline and not chain.signs and _is_called(k, block))
                within = (k for k in _KINDS if re.match(k.spaces, space))
                if kind := _ALGEBRAIC if space in structures else next(said, next(within, None)):
                    known |= dict.fromkeys(letters(first), kind)

    def misread(self, block: Block, written: set[str], key: str) -> str | None:
        """Such as "z complex", if the formula `key` needs one of its letters to be real."""
        known = self._sections[block.section]
        for kind in _KINDS:
            found = sorted(name for name in written if known.get(name) is kind)
            if found and re.search(kind.unsafe, key):
                return f"{', '.join(found)} {kind.called}"
        return None


def _is_called(kind: _Kind, block: Block) -> bool:
    return bool(_BEFORE[kind].search(block.before[-80:]) or _AFTER[kind].match(block.after))
