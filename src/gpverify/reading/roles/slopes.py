"""The derivatives that a page may be setting to zero."""

import re
from collections.abc import Iterator

from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas, subject
from gpverify.reading.roles.customs import LIKELIHOODS, LOG_LIKELIHOODS
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import SectionTable, undecorated
from gpverify.syntax.names import name_to_latex

_SLOPE = re.compile(r"\\frac\{?[∂d](?![\^²])|[^(]+['′]\((?!.*['′])|[∂∇]")
_NEAR = 6  # chains between a derivative and the condition that it is 0


def is_slope(side: Span) -> bool:
    """Whether it starts as a first derivative does."""
    return bool(_SLOPE.match(side.key)) and not re.match(r"[^(]+(?:''|′′|″)", side.key)


def is_set_to_zero(link: Link, table: SectionTable) -> bool:
    """Whether one side is 0, and the other is the value of a derivative just above."""
    keys = {link.left.key, link.right.key}
    near = (slope for slope in table.slopes if 0 < link.number - slope.number <= _NEAR)
    return "0" in keys and any(slope.chain.members[-1].key in keys - {"0"} for slope in near)


def candidates(link: Link, table: SectionTable) -> Iterator[tuple[Link, Span]]:
    """The derivatives that were just worked out, or else those of the latest likelihood."""
    shown = [
        s for s in table.slopes if link.number - s.number <= _NEAR and s.chain is not link.chain
    ]
    yield from ((slope, slope.chain.members[-1]) for slope in reversed(shown))
    if not shown and (objective := _objective(table)):
        yield from ((objective, _by(objective, name)) for name in _variables(objective.left))


def at_estimate(link: Link, table: SectionTable, formulas: Formulas) -> tuple[Link, Span] | None:
    """The derivative that is 0 at an estimate such as `θ̂`, if ℓ(θ) or L(θ) has a formula."""
    name, objective = subject(formulas.likeliest(link.left)) or "", _objective(table)
    is_optimum = english.OPTIMISING.search(link.words) or "_ML" in name
    if optimised := _optimised(link, table):
        objective = optimised
    elif not objective or undecorated(name) == name or not is_optimum:
        return None
    if undecorated(name) in table.solved or english.OTHER_ESTIMATE.search(link.words):
        return None
    if _variables(objective.left) != [undecorated(name)]:
        return None
    return objective, _by(objective, undecorated(name))


def _optimised(link: Link, table: SectionTable) -> Link | None:
    """The function just before "its minimum is at", if the relation gives a formula for that."""
    if not (english.OPTIMUM_AT.search(link.words) and link.right.names):
        return None
    before = (one for one in table.functions.values() if one.number == link.number - 1)
    return next((one for one in before if one.left.tokens[-1].opener == "("), None)


def _objective(table: SectionTable) -> Link | None:
    return table.latest(LOG_LIKELIHOODS) or table.latest(LIKELIHOODS)


def _variables(call: Span) -> list[str]:
    """`μ` and `σ` for `L(μ, σ; y)`."""
    first = split(call.tokens[-1].items, ";|∣")[0]
    listed = [call.part(part).key.removesuffix("^2") for part in split(first, ",")]
    return [name for name in listed if name]


def _by(objective: Link, variable: str) -> Span:
    body = objective.chain.members[-1].text
    return span(rf"\frac{{\partial}}{{\partial {name_to_latex(variable)}}} \left({body}\right)")
