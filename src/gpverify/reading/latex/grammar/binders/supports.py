"""The range of an integral, where a density or the page gives its variable a support."""

from collections.abc import Sequence

from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.latex.lexing.tokens import Tokens
from gpverify.syntax.queries import signed_factors
from gpverify.syntax.terms import OO, And, Apply, Compare, Named, Number, Piecewise, Symbol, Term


def within_densities(variable: Symbol, body: Term, ends: Sequence[Term]) -> tuple[Term, Term]:
    """The ends, with an infinite one moved in to where a density among the factors becomes 0.

    The other factors need no value out there: `Poi(k; λ) Gam(λ; a, b)` has none at λ < 0.
    """
    lower, upper = ends
    for factor, divides in signed_factors(body):
        for bound in _support(factor, variable) if not divides else ():
            if bound.op[0] == ">" and lower == -OO:
                lower = bound.rhs
            elif bound.op[0] == "<" and upper == OO:
                upper = bound.rhs
    return lower, upper


def may_hold_density(variable: Symbol, body: Term) -> bool:
    """Whether a body calls a function, or has a part like `x^{a-1}` or `e^{-bx}`."""
    for part in body.walk():
        if isinstance(part, Named) and part.args and variable.name in part.free:
            return True
        is_power = isinstance(part, Apply) and part.op in ("pow", "exp")
        if is_power and variable.name in part.free and part.children[-1].free:
            return True
    return False


def is_sample_space(tokens: Tokens) -> bool:
    """Whether this is a name such as `𝒳` or `Θ`, for all the values that a variable takes."""
    head = only_head(tokens)
    return head is not None and head.base not in "ℝℕℤ" and not head.base.isascii()


def _support(factor: Term, variable: Symbol) -> list[Compare]:
    """The numerical bounds on a variable outside which a named density is 0."""
    match factor:
        case Named(body=Piecewise((Piecewise((_, Number(0)), (And(inside), _)),))):
            bounds = [part for part in inside if isinstance(part, Compare)]
            return [b for b in bounds if b.lhs == variable and isinstance(b.rhs, Number)]
    return []
