"""Equations and inequalities that follow from normal forms."""

from typing import Literal

from gpverify.kernel.algebra.normal import normaliser
from gpverify.kernel.algebra.polynomials import Poly, total
from gpverify.kernel.algebra.sums import joined, merged
from gpverify.kernel.binders import canonical, height, open_parts
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import require
from gpverify.kernel.side_conditions.solver import countermodel, holds
from gpverify.kernel.theorem import Context, rule
from gpverify.syntax.operators import log
from gpverify.syntax.terms import ZERO, Compare, Condition, Defined, Integral, Product, Sum, Term


@rule("algebra")
def algebra(context: Context, lhs: Term, rhs: Term, evaluate: bool = False) -> Condition:
    """Both sides are defined, and their difference has the normal form 0."""
    require(context, Defined(lhs) & Defined(rhs))
    if canonical(lhs) != canonical(rhs) and (left := residue(context, lhs - rhs, evaluate)):
        shown = f": algebra leaves {left.term} = 0" if _is_short(left.term) else ""
        raise Rejected(f"could not show that the two sides are equal{shown}")
    return lhs.eq(rhs)


@rule("sign of the difference")
def compare(
    context: Context,
    claim: Compare,
    scale: Literal["plain", "factored", "logs", "squares"],
    sharp: bool = False,
) -> Condition:
    """Ask the solver about the normal form of the difference, perhaps of logs or squares."""
    lhs, rhs = claim.lhs, claim.rhs
    require(context, Defined(lhs) & Defined(rhs))
    if scale == "logs":
        require(context, (lhs > 0) & (rhs > 0))
        lhs, rhs = log(lhs), log(rhs)
    elif scale == "squares":
        require(context, (lhs >= 0) & (rhs >= 0))
        lhs, rhs = lhs**2, rhs**2
    form = normaliser(context, evaluate=True)
    if claim.op == "=" and vanishes(context, lhs - rhs, evaluate=True):
        return claim
    gap = form.expand(form.normal(lhs - rhs))
    if scale == "factored":  # positive factors have no bearing on the sign
        gap = Poly(
            (tuple(power for power in powers if not form.ask(power[0].term > 0)), value)
            for powers, value in form.factored(lhs - rhs)
        )
    wanted = Compare(gap.term, claim.op, ZERO)
    if not holds(context.assume(*form.restated), wanted, sharp):
        raise Rejected(f"could not show {claim}", countermodel(context, claim))
    return claim


@rule("normal form")
def normal_form(context: Context, term: Term) -> Condition:
    require(context, Defined(term))
    return term.eq(normaliser(context, evaluate=True).factored(term).term)


def simplified(context: Context, term: Term) -> Term:
    """A term that is defined, and equal to this one, wherever this one is defined."""
    return normaliser(context).simplest(term).term


def residue(context: Context, term: Term, evaluate: bool = False) -> Poly:
    """The numerator of the normal form."""
    form = normaliser(context, evaluate)
    gap, _ = form.fraction(form.normal(term))
    if sum(any(isinstance(base.term, Sum | Integral) for base, _ in p) for p, _ in gap) > 1:
        gap, _ = form.fraction(merged(form, gap))
    if any(isinstance(base.term, Product) for base in gap.bases):
        gap = total(joined(form, *summand) for summand in gap)
    return form.expand(total(form.without_bars(*summand) for summand in gap))


def vanishes(context: Context, term: Term, evaluate: bool = False) -> bool:
    """Whether the term is 0 wherever it is defined."""
    return not residue(context, term, evaluate)


def _is_short(term: Term) -> bool:
    return not height(term) and len(open_parts(term)) < 16
