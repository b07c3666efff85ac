"""The two shapes of step that no unread table or law could make true."""

from collections.abc import Sequence
from itertools import combinations
from math import inf

from gpverify.claims.chance import declared_random, moments_in
from gpverify.reading.steps.chance.moments.history import is_plain
from gpverify.reading.steps.chance.moments.model import Fact
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names, quantified_conjuncts, signed_summands
from gpverify.syntax.terms import Apply, Independent, Indexed, Moment, Number, Sum, Symbol, Term


def is_a_rule(sides: Sequence[Term], random: frozenset[str]) -> bool:
    """Whether it works out the moment of a formula in general, as `Var(aX) = a²Var(X)` does.

    A number that is added may be a known moment, as the 4 of `Var(X) = E[X²] - 4` is.
    """
    sums = [*sides, *[x for side in sides for x in side.walk() if isinstance(x, Apply)]]
    added = [part for x in sums if _is_sum(x) or x in sides for part, _ in signed_summands(x)]
    return (
        names(sides[0]) & random == names(sides[1]) & random
        and not all(map(is_plain, moments_in(*sides)))
        and all(map(names, added))
    )


def _is_sum(term: Term) -> bool:
    return isinstance(term, Apply) and term.op == "add"


def is_determined(sides: Sequence[Term], random: frozenset[str], facts: Sequence[Fact]) -> bool:
    """Whether the stated means, variances and relations fix the value of every moment."""
    conditions = [fact.condition for fact in facts]
    kinds, related = declared_random(conditions), set[frozenset[str]]()
    known: set[tuple[str, str]] = set()
    for fact in facts:
        stated = fact.valued
        if stated and not stated.given and all(_degree(x, random) == 1 for x in stated.args):
            if stated.kind in ("Cov", "Corr"):
                related.add(fact.random)
            elif all(isinstance(x, Symbol) or x.free for x in stated.args):  # not E[X_1] alone
                known |= {(stated.kind.replace("SD", "Var"), name) for name in fact.random}
    for stated in (fact.valued for fact in facts):
        match stated:
            case Moment(kind="E", args=(Apply("pow", (Symbol(name), Number(2))),), given=()):
                known |= {("Var", name)} if ("E", name) in known else set()
    for _, part in quantified_conjuncts(*conditions):
        if isinstance(part, Independent):
            related |= {frozenset([a, b]) for a in names(*part.left) for b in names(*part.right)}
    for moment in moments_in(*sides):
        held, is_mean = names(moment) & random, moment.kind == "E"
        degree = max(_degree(arg, random) for arg in moment.args) * (1 if is_mean else 2)
        needed = ["E"] * is_mean + ["Var"] * (degree == 2)
        if moment.given or degree > 2 or any((k, x) not in known for k in needed for x in held):
            return False
        loose = [x for x in held if x.endswith(SLOT) and not kinds.get(x, set()) - {"random"}]
        if degree == 2 and (loose or not set(map(frozenset, combinations(held, 2))) <= related):
            return False
    return True


def _degree(term: Term, random: frozenset[str]) -> float:
    """Its degree as a polynomial in the random letters, which is infinite if it is none."""
    match term:
        case _ if names(term).isdisjoint(random):
            return 0
        case Moment(given=()):
            return 0
        case Symbol() | Indexed():
            return 1
        case Apply("add" | "neg", args):
            return max(_degree(arg, random) for arg in args)
        case Apply("mul", args):
            return sum(_degree(arg, random) for arg in args)
        case Apply("div", (top, bottom)) if not _degree(bottom, random):
            return _degree(top, random)
        case Apply("pow", (base, Number(power))) if power in (1, 2):
            return _degree(base, random) * int(power)
        case Sum(_, body, _, lower, upper) if names(lower, upper).isdisjoint(random):
            return _degree(body, random)
    return inf
