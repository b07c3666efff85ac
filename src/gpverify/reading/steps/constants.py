"""Equations that hold up to a constant: `+ const`, and `=` written where `∝` is meant."""

import re
from dataclasses import replace

from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.roles.links import Link
from gpverify.syntax.operators import exp
from gpverify.syntax.queries import signed_summands
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import Symbol, Term

_CONSTANT = re.compile(r"(?i:const(?:ant)?s?\.?|cst|cte)|[CcK](?:['′]+|_\d)?")


def without_constant(side: Term, *others: Term) -> Term | None:
    """The side without a last summand such as `const` or `C`, if it has one."""
    *parts, (last, _) = signed_summands(side)
    if not (parts and isinstance(last, Symbol) and _CONSTANT.fullmatch(last.name)):
        return None
    rest = add_all(-part if negated else part for part, negated in parts)
    elsewhere = [part for part, _ in parts]
    for *leading, (end, _) in map(signed_summands, others):
        elsewhere += [part for part, _ in leading] + [end] * (end != last)
    return None if any(last.name in part.free for part in elsewhere) else rest


def stripped(left: Term, right: Term) -> tuple[Term, Term] | None:
    """Both sides without their constants, if either has one."""
    found = without_constant(left, right), without_constant(right, left)
    if found == (None, None):
        return None
    return left if found[0] is None else found[0], right if found[1] is None else found[1]


def is_coefficient(link: Link) -> bool:
    """Whether the chain starts from a formula with its own `c`, as `ax² + bx + c` is."""
    first = link.chain.members[0].key
    is_loose = re.search("log|ln|∫|ℓ", first) or "constant" in link.block.sentence
    return bool(re.search(r"\+[CcK]$", first)) and not is_loose


def other_doubt(doubt: Unread | None, link: Link) -> Unread | None:
    """The doubt, unless it is only that a last `const` may differ from place to place."""
    last = [side.tokens[-1] for side in (link.left, link.right)]
    own = [token.doubt for token in last if _CONSTANT.fullmatch(token.name)]
    is_only = len(own) >= len(link.left.doubts + link.right.doubts)
    return None if doubt and is_only and doubt.reason in own else doubt


def up_to_constant(reading: Reading, variables: tuple[Symbol, ...], additive: bool) -> Reading:
    """The reading in which the sides differ by a summand, or a factor, free of the variables."""
    relation = reading.statement
    assert isinstance(relation, Relation)
    left, right = relation.lhs, relation.rhs
    if additive:
        left, right = map(exp, stripped(left, right) or (left, right))
    kind = "summand" if additive else "factor"
    note = f"up to a {kind} that is free of {', '.join(v.name for v in variables)}"
    statement = Relation(left, "∝", right, relation.hypotheses, variables)
    return replace(reading, statement=statement, note=f"{note}; {reading.note}".rstrip("; "))
