"""Notices when a page uses the letter of a constant for a variable."""

import re
from collections.abc import Sequence

from gpverify.reading.page.english import kind_of
from gpverify.reading.page.outline import Block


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
    is_weight = is_weight or any(re.search(r"\(1-π\)", key) for key in keys)
    # `2π` shows that π is the constant, unless the page also has a weight π, as in `πf + (1-π)g`.
    circle = r"sqrt\{?π" if is_weight else r"2π|sqrt\{?π"
    if is_weight:
        borrowed.add("π")
    return borrowed & ({"e"} if any(re.search(circle, key) for key in keys) else {"e", "π"})


def _is_described(block: Block) -> bool:
    return not block.formula.display and kind_of(block.before, block.after) is not None
