"""A derivative by one member of a family, as in `∂/∂z_j ∑_k z_k²`."""

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar.conditions import every
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token
from gpverify.syntax.intervals import Range
from gpverify.syntax.substitution import fresh, substitute, unfold
from gpverify.syntax.terms import Binder, Derivative, Indexed, Indicator, Iterated, Node, Term
from gpverify.syntax.traversal import replace_parts


def by_member(p: Parser, body: Term, member: Indexed, at: Token) -> Term:
    """The derivative in u, at the member, of the body with u for whichever member that is."""
    body = unfold(body)
    found = [x for x in body.walk() if isinstance(x, Indexed) and x.name == member.name]
    if not found:
        message = f"it is not said how the terms of this derivative depend on {member}"
        raise Refusal(message, at.start, Cause.MISSING)
    bound = {part.var.name for part in body.walk() if isinstance(part, Binder)}
    taken = bound | body.free | member.free
    variable = fresh("u", taken)
    if set(found) == {member} and bound.isdisjoint(member.free):
        return Derivative(
            variable, replace_parts(body, lambda x: variable if x == member else None), member
        )
    if any(len(other.indices) != len(member.indices) for other in found):
        raise Refusal(f"{member} has another number of indices elsewhere", at.start)
    # Stand-ins keep the member's own indices from being captured by a sum over the same letter.
    stand_ins = [fresh(f"index{n}", taken) for n in range(len(member.indices))]

    def varied(node: Node) -> Term | None:
        if not (isinstance(node, Indexed) and node.name == member.name):
            return None
        same = every(a.eq(b) for a, b in zip(node.indices, stand_ins, strict=True))
        return node + (variable - node) * Indicator(same)

    _presuppose(p, body, member, at)
    indices = {stand_in.name: x for stand_in, x in zip(stand_ins, member.indices, strict=True)}
    return Derivative(variable, substitute(replace_parts(body, varied), indices), member)


def _presuppose(p: Parser, body: Term, member: Indexed, at: Token) -> None:
    """The member is one of those that are summed. Words may say that it is none of the others."""
    for part in body.walk():
        if isinstance(part, Indexed) and part.name == member.name and part != member:
            if part.free and part.free <= body.free and not part.free <= member.free:
                message = f"the indices of {part} and {member} may be meant to differ"
                p.suspect(Refusal(message, at.start, Cause.AMBIGUOUS))
        elif isinstance(part, Iterated) and part.lower.free | part.upper.free <= body.free:
            summed = [x for x in part.body.walk() if isinstance(x, Indexed)]
            for other in (x for x in summed if x.name == member.name):
                for index, own in zip(other.indices, member.indices, strict=True):
                    if index == part.var:
                        for condition in Range(True, part.lower, part.upper).conditions(own):
                            p.require(condition)
                    elif part.var.name in index.free:
                        message = f"the derivative by {member} may differ at the ends of the sum"
                        p.suspect(Refusal(message, at.start, Cause.AMBIGUOUS))
