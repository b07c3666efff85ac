"""Tells an equation for an unknown from an identity, by its layout and the words before it."""

from gpverify.reading.latex.display import Chain
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.syntax.queries import names
from gpverify.syntax.terms import OO, ZERO, Derivative, Integral, Iterated, Limit, Term

_ARROWS = ("⇒", "⇔")
_ROWS_AHEAD = 12


def is_solving(block: Block, chain: Chain, formulas: Formulas) -> bool:
    left, right = chain.members[:2]
    position = block.position(chain)
    following = [row for row in block.chains[position + 1 : position + _ROWS_AHEAD] if row.signs]
    if formulas.is_name(left):
        return left.key in {token.name for token in right.tokens}
    if left.key == "0" or any(row.link in _ARROWS for row in (chain, *following[:1])):
        return True
    if len(chain.signs) > 1:
        return False
    if right.key == "0" or english.SOLVING.search(block.sentence):
        return True

    def symbols(*members: Span) -> frozenset[str]:
        return names(*[term for member in members for term in formulas.listed(member)])

    # Rows that rearrange one equation share its symbols, move them across, and isolate one.
    neighbours = [*block.chains[max(position - 1, 0) : position], *following[:1]]
    is_in_run = any(
        not row.link
        and row.members[0].key != left.key
        and symbols(left, right) & symbols(*row.members)
        for row in neighbours
    )
    isolates = any(formulas.is_name(row.members[end]) for row in following for end in (0, -1))
    return is_in_run and (isolates or symbols(left) != symbols(right))


def evaluates(*sides: Term) -> bool:
    """Whether a side is the kind of formula whose value is free of some of its symbols."""
    return any(
        isinstance(node, Integral | Limit | Derivative)
        or (isinstance(node, Iterated) and (node.upper == OO or node.lower == ZERO))
        for side in sides
        for node in side.walk()
    )
