"""How a body depends on its variable: the common ground of the searches for integrals and sums."""

from dataclasses import dataclass
from fractions import Fraction

from gpverify.kernel.binders import is_finite, is_infinite, open_parts
from gpverify.kernel.calculus.integrals import stated
from gpverify.kernel.errors import Rejected
from gpverify.kernel.logic import instance
from gpverify.kernel.side_conditions.definedness import analysis
from gpverify.kernel.theorem import Context, Theorem
from gpverify.library.integrals_and_sums import FACTS
from gpverify.syntax.operators import log
from gpverify.syntax.substitution import add_all
from gpverify.syntax.terms import (
    EULER,
    ZERO,
    Binder,
    Derivative,
    Integral,
    Limit,
    Node,
    Sum,
    Symbol,
    Term,
    TermLike,
    as_term,
)
from gpverify.tactics.monomials import Monomial, coefficients, constant, monomials


class NoClosedForm(Rejected):
    def __init__(self, node: Term) -> None:
        super().__init__(f"found no closed form for {node}")


@dataclass(frozen=True, eq=False)
class FactInstance:
    """A fact of the library at some values."""

    name: str
    values: dict[str, TermLike]

    def theorem(self, context: Context) -> Theorem:
        values = {name: as_term(value) for name, value in self.values.items()}
        return instance(context, FACTS[self.name], values)


@dataclass(frozen=True)
class Shape:
    """x^power · exp(Σ c·g) · Π base^e, for `exponent` {g: c} and `others` {base: e}."""

    term: Term
    power: Term
    exponent: dict[Term, Term]
    others: dict[Term, Term]


def decompose(context: Context, term: Term, x: Symbol) -> list[tuple[Term, Monomial]]:
    """The term as Σ c·g, with each c free of x, and distinct products g of the rest."""
    groups: dict[Term, tuple[list[Term], Monomial]] = {}
    for monomial in monomials(context, term):
        factor, kernel = monomial.split(x.name)
        groups.setdefault(kernel.term, ([], kernel))[0].append(factor)
    return [(add_all(factors), kernel) for factors, kernel in groups.values()]


def shape_of(context: Context, kernel: Monomial, x: Symbol) -> Shape:
    power: Term = ZERO
    exponents, others = [], {}
    for base, exponent in kernel.powers:
        if x.name not in base.free:
            exponents.append(exponent if base == EULER else exponent * log(base))
        elif base == x and x.name not in exponent.free:
            power = exponent
        else:
            others[base] = exponent
    parts = decompose(context, add_all(exponents), x) if exponents else []
    return Shape(kernel.term, power, {g.term: c for c, g in parts}, others)


def natural(context: Context, term: Term) -> int | None:
    """The term's value, if that is a natural number."""
    value = constant(context, term)
    return int(value) if value is not None and value >= 0 and value.denominator == 1 else None


def affine(context: Context, term: Term, x: Symbol) -> tuple[Term, Term] | None:
    """(c, d) if the term is c + d·x and does depend on x."""
    found = coefficients(context, term, x.name) if x.name in term.free else None
    return (found[0], found[1]) if found is not None and len(found) == 2 else None


def equals(context: Context, term: Term, value: int | Fraction) -> bool:
    return constant(context, term) == value


def ends_at(context: Context, end: Term, value: int) -> bool:
    """Whether the end of a range, which may be infinite, is this number."""
    return not is_infinite(end) and equals(context, end, value)


def is_analytic(node: Node) -> bool:
    """Whether the node's value is a limit of some kind."""
    return isinstance(node, Integral | Derivative | Limit) or (
        isinstance(node, Sum) and not is_finite(node)
    )


def resolved(context: Context, term: Term) -> Term:
    """The term with the values of its integrals, sums, derivatives and limits put in."""
    if is_analytic(term) or isinstance(term, Sum):
        theorem = analysis(context, term)
        return term if theorem is None else stated(theorem.conclusion)[1]
    if isinstance(term, Binder) or not any(isinstance(p, Binder) for p in open_parts(term)):
        return term
    return term.with_children(
        resolved(context, child) if isinstance(child, Term) else child for child in term.children
    )
