"""Notices when a page borrows the letter of a constant or of a special function."""

import re
from collections.abc import Sequence

from gpverify.reading.page.english import kind_of
from gpverify.reading.page.outline import Block

# The words that go with the customary meaning of each letter.
_CUSTOMARY = {
    "e": "base|euler|constant|number",
    "π": "circle|circumference|constant|number|area",
    "B": "beta|normali|constant|integral",
    "Γ": "gamma|factorial|normali[sz]",
    "γ": "gamma",
    "ψ": "gamma|psi|logarithmic deriv",
    "Ψ": "gamma|psi|logarithmic deriv",
    "ζ": "zeta",
    "Φ": r"(?:normal|gauss)(?!.* between)|c\.?d\.?f|cumulative|distribution|probit",
}
_FUNCTION = re.compile(r"([BΓγψΨζΦ])(\(\w(?:,\w)*\))?")
_SAID_TO_BE = re.compile(r" (?:be|denotes?|is|for) (?:the|an?|its|our) ")
_CALLED = re.compile(r"\b(?:function|written(?: as)?|denoted(?: by)?|call it) $")


def borrowed_constants(blocks: Sequence[Block]) -> set[str]:
    """`e` and `π`, where the page gives them a value, a range or a meaning of its own."""
    borrowed, keys, is_weight = set(), [], False
    for block in blocks:
        for chain in block.chains:
            keys += [member.key for member in chain.members]
            first, last = chain.members[0].key, chain.members[-1].key
            is_restricted = chain.signs and chain.signs[0].op in ("~", "∈")
            is_signed = "0" in (first, last) and not block.formula.display
            is_defined = len(chain.signs) == 1 and re.fullmatch(r"[^∑∫.]*[a-df-z][^∑∫.]*", last)
            if is_restricted or (is_defined and "lim" not in last) or _is_described(block):
                borrowed.add(first)
            if "π" in (first, last) and re.search(r"π[A-Z𝐀-𝐙]|[A-Z𝐀-𝐙]π|,", first + last):
                borrowed.add("π")  # a stationary law, as in `πP = π` or `π = (a, b)`
            if is_signed:
                borrowed.update(member.key for member in chain.members)
            is_weight = is_weight or bool(is_restricted and first == "π")
    is_weight = is_weight or any(re.search(r"[({]1-π[)}]", key) for key in keys)
    # `2π` shows that π is the constant, unless the page also has a weight π, as in `πf + (1-π)g`.
    circle = r"sqrt\{?π" if is_weight else r"2π|sqrt\{?π"
    if is_weight:
        borrowed.add("π")
    return borrowed & ({"e"} if any(re.search(circle, key) for key in keys) else {"e", "π"})


def borrowed_functions(blocks: Sequence[Block]) -> set[str]:
    """Such as the `Γ` of "let Γ(h) be the autocovariance" and the `ψ` of "let ψ(t) = ln M(t)"."""
    borrowed = set()
    for block in (b for b in blocks if b.members and not b.formula.display):
        first, *values = (member.key for member in block.members)
        if not (found := _FUNCTION.fullmatch(first)) or re.search("[Γ∫∑]", "".join(values)):
            continue
        words = _sentence(block)
        is_defined = values and (
            block.sentence.endswith(("let ", "define ")) or "function" in words
        )
        is_named = is_defined or _SAID_TO_BE.match(block.after) or _CALLED.search(block.sentence)
        if is_named and (found[2] or "function" in words) and not _is_customary(found[1], block):
            borrowed.add(found[1])
    return borrowed


def _is_described(block: Block) -> bool:
    if block.formula.display:
        return False
    letter = block.members[0].key if len(block.members) == 1 else ""
    is_named = letter in ("e", "π") and bool(_SAID_TO_BE.match(block.after))
    is_named = is_named and not _is_customary(letter, block)
    return is_named or kind_of(block.before, block.after) is not None


def _is_customary(letter: str, block: Block) -> bool:
    return bool(re.search(_CUSTOMARY[letter], _sentence(block)))


def _sentence(block: Block) -> str:
    return block.sentence + block.after.replace("c.d.f.", "cdf").partition(". ")[0]
