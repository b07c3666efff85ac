"""Normal forms as terms, for tactics to look at. Each equals its term where that is defined."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from gpverify.kernel.algebra.normal import normaliser
from gpverify.kernel.algebra.polynomials import NOTHING, Base, Poly, Powers, summand_term
from gpverify.kernel.algebra.rules import simplified as simplified
from gpverify.kernel.theorem import Context
from gpverify.syntax.terms import Symbol, Term

MAX_DEGREE = 64


@dataclass(frozen=True)
class Monomial:
    coefficient: Fraction
    _powers: Powers

    @property
    def powers(self) -> tuple[tuple[Term, Term], ...]:
        return tuple((base.term, exponent.term) for base, exponent in self._powers)

    @property
    def term(self) -> Term:
        return summand_term(self._powers, self.coefficient)

    def split(self, name: str) -> tuple[Term, Monomial]:
        """The part that is free of a symbol, with the coefficient, and the rest.

        An exponent is split even where its base may be 0, so the parts may be undefined there.
        """
        free, bound = [], []
        for base, exponent in self._powers:
            fixed = Poly(s for s in exponent if name not in base.term.free | summand_term(*s).free)
            free += [(base, fixed)] * bool(fixed)
            bound += [(base, exponent - fixed)] * (fixed != exponent)
        return Monomial(self.coefficient, tuple(free)).term, Monomial(Fraction(1), tuple(bound))


def monomials(context: Context, term: Term) -> list[Monomial]:
    form = normaliser(context)
    return [Monomial(value, powers) for powers, value in form.expand(form.normal(term)).ordered]


def factors(context: Context, term: Term) -> Monomial:
    powers, value = next(iter(normaliser(context).factored(term)), ((), Fraction(0)))
    return Monomial(value, powers)


def constant(context: Context, term: Term) -> Fraction | None:
    return normaliser(context).simplest(term).number


def coefficients(context: Context, term: Term, name: str) -> list[Term] | None:
    """The coefficients of a term as a polynomial in a symbol, lowest degree first."""
    variable = Base(Symbol(name))
    found: dict[int, Poly] = {}
    for powers, value in normaliser(context).simplest(term):
        degree = dict(powers).get(variable, NOTHING).number
        rest = Poly([(tuple(power for power in powers if power[0] != variable), value)])
        if degree is None or degree not in range(MAX_DEGREE) or name in rest.term.free:
            return None
        found[int(degree)] = found.get(int(degree), NOTHING) + rest
    return [
        simplified(context, found.get(k, NOTHING).term) for k in range(max(found, default=0) + 1)
    ]
