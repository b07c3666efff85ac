"""Derivatives and integrals with a part missing."""

import re
from collections.abc import Iterator, Sequence

from gpverify.reading.latex.lexing.tokens import Span, commands, has, plain
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.flaws.found import Flaw, flaw

_ORDER = re.compile(r"∂(?:\^(\d)|(?![\^_]))[^∂]*")
_SCRIPT = re.compile(r"[_^](?:\{[^{}]*\}|.)")
_POWER = re.compile(r"\^\{?(\w)")
_DIFFERENTIAL = re.compile(r"d|𝑑|δ|𝒟|…|\\(?!frac|sqrt|binom)")  # a macro may be one
_USUAL = 5  # integrals with a differential for each that has none


def uneven_derivatives(block: Block) -> Iterator[Flaw]:
    """`∂²f/∂x` and `∂f/∂x∂y`. A power below may belong to the variable, as in `∂f/∂σ²`."""
    for command, above, below in commands(block.tokens, r"\frac"):
        if above and above[0].sign == "∂" and not has([*above[1:], *below], "/"):
            order = _ORDER.fullmatch(plain(above))
            if order and not _may_be_of(int(order[1] or 1), plain(below)):
                yield flaw(command.start, Excuse.UNEVEN_DERIVATIVE, names=order[1] or 1)


def _may_be_of(order: int, denominator: str) -> bool:
    if re.search(r"…|\\[a-z]|^d", denominator) or (order == 1 and "∂" not in denominator):
        return True
    if order == 2 and re.fullmatch(r"∂\w{2}'?", _SCRIPT.sub("", denominator)):
        return True  # `∂x_i x_j`
    powers = [_POWER.findall(part) for part in denominator.split("∂")[1:]]
    most = sum(max([1, *[int(p) if p.isdigit() else 1 for p in own]]) for own in powers)
    return len(powers) <= order <= most


class Differentials:
    """Some authors never write one, so its lack counts only on a page that nearly always does."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        shown = [m for b in blocks if b.formula.display for m in b.members if has(m.tokens, "∫")]
        lacking = sum(map(_lacks_differential, shown))
        self._are_usual = len(shown) - lacking >= _USUAL * lacking

    def lost(self, block: Block) -> Iterator[Flaw]:
        if self._are_usual and block.formula.display:
            for member in filter(_lacks_differential, block.members):
                yield flaw(member.start, Excuse.LOST_DIFFERENTIAL)


def _lacks_differential(member: Span) -> bool:
    """Without bounds or a call, as in `∫ f²`, it is a shorthand."""
    is_spelt_out = "∫_" in member.key and re.search(r"\w[(^]", member.key.partition("∫")[2])
    return (
        has(member.tokens, "∫")
        and bool(is_spelt_out)
        and not _DIFFERENTIAL.search(member.key.partition("∫")[2])
    )
