"""Where the variable of an asymptotic claim tends: as the page says, or as the formula shows."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from gpverify.reading.latex.grammar.binders.evaluations import Side
from gpverify.reading.latex.grammar.binders.limits import rational, target_of
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.latex.shorthand.arrows import approach_in
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.syntax.queries import signed_summands
from gpverify.syntax.terms import OO, ZERO, Apply, Named, Number, Symbol, Term

_NEARBY = 12  # formulas
_SIZE = re.compile(r"\b(large|small) ?(?:enough |values of )?$")
_SIZE_AFTER = re.compile(r" ?(?:is |gets |becomes )?(?:very )?(large|small|grows)\b")
_SIZE_IN_DISPLAY = re.compile(r".*(large|small)(?: enough)?(\w)")
_CLAUSE = re.compile(r"[ ,.(]*(?:valid |which holds )?(?:as|when|for|in the limit)\b[a-z ]{0,25}")


@dataclass(frozen=True)
class Approach:
    variable: str
    to: Term
    side: Side = "both"

    def __str__(self) -> str:
        return (
            f"as {self.variable} → {self.to}" + {"above": "⁺", "below": "⁻", "both": ""}[self.side]
        )


def stated(link: Link, blocks: Sequence[Block], formulas: Formulas) -> list[Approach]:
    """Those that its sign or its display gives, or else its own sentence."""
    written = [span(link.sign.note)] if link.sign.note else []
    found = [_condition(x, formulas) for x in (*written, *link.chain.conditions)]
    if not any(found):
        block, at = link.block, blocks.index(link.block)
        before = [b for b in blocks[max(at - _NEARBY, 0) : at] if b.is_in_sentence_of(block)]
        after = [b for b in blocks[at + 1 : at + 3] if _is_clause(b, block)]
        found = [x for other in (*before, *after) for x in _in_text(other, formulas)]
    return list(dict.fromkeys(filter(None, found)))


def earlier(link: Link, blocks: Sequence[Block], formulas: Formulas) -> list[Approach]:
    """Those that its section has given before, the latest first."""
    at = blocks.index(link.block)
    near = [b for b in blocks[max(at - _NEARBY, 0) : at] if b.section == link.block.section]
    return [x for block in reversed(near) for x in _in_text(block, formulas) if x]


def other_conditions(link: Link, formulas: Formulas) -> list[Span]:
    return [written for written in link.chain.conditions if not _condition(written, formulas)]


def _is_clause(other: Block, block: Block) -> bool:
    if other.formula.display:
        return False
    words = other.before if block.formula.display else other.before.removeprefix(f"{block.before}$")
    return bool(_CLAUSE.match(words)) and ". " not in words[2:]


def _in_text(block: Block, formulas: Formulas) -> Iterator[Approach | None]:
    for chain in block.chains:
        yield from (_condition(written, formulas) for written in chain.conditions)
    if not block.formula.display:
        whole = span(block.formula.tex)
        yield _condition(whole, formulas)
        size = _SIZE.search(block.before) or _SIZE_AFTER.match(block.after)
        if size and (head := only_head([t for t in whole.tokens if t.sign != "|"])):
            yield Approach(head.name, ZERO if size[1] == "small" else OO)


def _condition(written: Span, formulas: Formulas) -> Approach | None:
    if size := _SIZE_IN_DISPLAY.fullmatch(written.key):
        return Approach(size[2], ZERO if size[1] == "small" else OO)
    if not (found := approach_in(written)):
        return None
    name, (target, side) = split(found.tokens, "→↓↑")[0], target_of(found.tokens)
    head, to = only_head(name), formulas.likeliest(found.part(target))
    return Approach(head.name, to, side) if head and to is not None else None


def shown_by(order: Term, known: Term, variables: Collection[str]) -> tuple[Approach, bool] | None:
    """Where a remainder of this order is smaller than the known terms, and whether any show it."""
    match order:
        case Apply("pow", (Apply("add", (Symbol(name), Apply("neg", (to,)))), Number())):
            return (Approach(name, to), True) if name not in to.free else None
    if len(variables) != 1:
        return None
    (name,) = variables
    own = degree(order, name)
    if not own:
        return None
    degrees = [degree(x, name) for x, _ in signed_summands(known) if x != ZERO]
    ways = {x < own for x in degrees if x is not None and x != own}
    is_small = min(ways) if len(ways) == 1 else own > 0
    return Approach(name, ZERO if is_small else OO), len(ways) == 1


def degree(term: Term, name: str) -> Fraction | None:
    """The power of a variable in a monomial."""
    if name not in term.free or isinstance(term, Symbol):
        return Fraction(name in term.free)
    if isinstance(term, Named):
        return degree(term.body, name)
    if not isinstance(term, Apply):
        return None
    parts = [x for arg in term.args if (x := degree(arg, name)) is not None]
    match term:
        case _ if len(parts) < len(term.args):
            return None
        case Apply("mul" | "neg" | "abs"):
            return sum(parts, Fraction(0))
        case Apply("div"):
            return parts[0] - parts[1]
        case Apply("sqrt"):
            return parts[0] / 2
        case Apply("pow", (_, exponent)) if (power := rational(exponent)) is not None:
            return parts[0] * power
    return None
