"""The numbers of a proof about arrays: what is known of them, and their arithmetic as fractions.

Every denominator has been shown not to be 0. A bound index becomes a symbol of its own, which is
tied to its range, so what is known of it holds at each of its values.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from gpverify.kernel.errors import Rejected
from gpverify.kernel.language import fits
from gpverify.kernel.side_conditions.definedness import provable, require
from gpverify.kernel.theorem import Context
from gpverify.kernel.unknowns import Unknowns
from gpverify.syntax import terms as t
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import Condition, Term

MOST_UNKNOWNS, _MOST_POWER, _MOST_TERMS = 128, 16, 2000
_RING = fmpq_mpoly_ctx.get(("g", MOST_UNKNOWNS), "lex")
_GENERATORS, _ONE = _RING.gens(), _RING.constant(1)
NIL, UNIT = fmpq(0), fmpq(1)


@dataclass(frozen=True)
class Ratio:
    """A quotient of polynomials in lowest terms. A constant is an `fmpq` instead."""

    top: Any
    bottom: Any

    def __hash__(self) -> int:
        return hash((str(self.top), str(self.bottom)))

    def __add__(self, other: "Coefficient") -> "Coefficient":
        top, bottom = _parts(other)
        return _ratio(self.top * bottom + top * self.bottom, self.bottom * bottom)

    def __mul__(self, other: "Coefficient") -> "Coefficient":
        top, bottom = _parts(other)
        return _ratio(self.top * top, self.bottom * bottom)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    __radd__, __rmul__ = __add__, __mul__


Coefficient: TypeAlias = Any  # an `fmpq` or a `Ratio`


def _parts(x: Coefficient) -> tuple[Any, Any]:
    return (x.top, x.bottom) if isinstance(x, Ratio) else (_ONE * x, _ONE)


def _ratio(top: Any, bottom: Any) -> Coefficient:
    if top.is_zero():
        return NIL
    if len(top) > _MOST_TERMS:
        raise Rejected("a coefficient has too many terms")
    if not bottom.is_one():
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        top, bottom = top / lead, bottom / lead
    return (
        top.leading_coefficient() if top.is_constant() and bottom.is_one() else Ratio(top, bottom)
    )


class Scalars:
    def __init__(self, context: Context) -> None:
        self.context, self._stated = context, context.hypotheses
        self._facts: dict[Condition, None] = {}
        self._ranges: dict[str, tuple[Term, Term]] = {}
        self._indices: dict[tuple[Term, Term, int], t.Symbol] = {}
        self._unknowns: dict[Term, int] = {}
        self._nonzero: set[str] = set()
        self.names = Unknowns()

    def learn(self, fact: Condition) -> None:
        if fact not in self._facts and (fact.free or fact.family_names):
            self._facts[fact] = None
            self.context = self.context.assume(fact)

    def shows(self, condition: Condition) -> bool:
        return provable(self.context, condition)

    def need(self, condition: Condition, is_assumed: bool) -> None:
        """A condition of being defined, which is a fact where the term is assumed to be."""
        if is_assumed:
            self.learn(condition)
        else:
            require(self.context, condition)

    def hypotheses(self) -> tuple[Condition, ...]:
        """All that is known, for every value of the bound indices."""
        found = list(self._stated)
        for fact in self._facts:
            for name, ends in reversed(self._ranges.items()):
                fact = t.ForAll(t.Symbol(name), fact, *ends) if name in fact.free else fact
            found.append(fact)
        return tuple(found)

    def index(self, node: t.Iterated) -> tuple[t.Symbol, bool]:
        """A symbol for the index, and whether it is known to lie in a range that is not empty."""
        require(self.context, t.IsInteger(node.lower) & t.IsInteger(node.upper))
        is_filled = self.shows(node.lower <= node.upper)
        ends = (node.lower, node.upper) if is_filled else (-t.OO, t.OO)
        taken = set(node.free)
        for name, outer in reversed(self._ranges.items()):  # and the indices that bound those
            taken.update(*[end.free for end in outer if name in taken])
        for depth in count():
            if (*ends, depth) not in self._indices:
                index = self._indices[*ends, depth] = t.Symbol(f"‹i{len(self._indices) + 1}›")
                self._ranges[index.name] = ends
                inside = (ends[0] <= index, index <= ends[1]) if is_filled else ()
                self.context = self.context.assume(t.IsInteger(index), *inside)
            if (index := self._indices[*ends, depth]).name not in taken:
                return index, is_filled
        raise AssertionError

    def unknown(self, node: Term, *places: Term) -> Term:
        """A name for the number that a term with arrays is, or for its entry at these places."""
        return self.names.of(node, self._ranges, *places)

    def plain(self, term: Term) -> Term:
        if not fits(Term)(term):
            raise Rejected(f"no rule applies to {term} beside arrays")
        return term

    def of(self, term: Term) -> Coefficient:
        """A term that is defined, as a fraction. So what it divides by is not 0."""
        match term:
            case t.Number(value):
                return fmpq(value.numerator, value.denominator)
            case t.Apply("add", parts):
                return sum(map(self.of, parts), NIL)
            case t.Apply("mul", (first, *rest)):
                return self.of(first) * self.of(multiply_all(rest))
            case t.Apply("neg", (part,)):
                return -self.of(part)
            case t.Apply("div", (top, bottom)):
                return self.of(top) * self.divided(self.of(bottom))
            case t.Apply("pow", (base, exponent)) if _is_small(n := self.of(exponent)):
                factor = self.of(base) if n >= 0 else self.divided(self.of(base))
                return self.power(factor, t.as_term(abs(int(n))))
        if self._unknowns.setdefault(term, len(self._unknowns)) >= MOST_UNKNOWNS:
            raise Rejected(f"the step has more than {MOST_UNKNOWNS} different numbers")
        return Ratio(_GENERATORS[self._unknowns[term]], _ONE)

    def power(self, x: Coefficient, dimension: Term) -> Coefficient:
        if x == UNIT or not (isinstance(dimension, t.Number) and dimension.value <= _MOST_POWER):
            return x if x == UNIT else self.of(self.term(x) ** dimension)
        top, bottom = _parts(x)
        return _ratio(top ** int(dimension.value), bottom ** int(dimension.value))

    def term(self, x: Coefficient) -> Term:
        if not isinstance(x, Ratio):
            return t.Number(Fraction(int(x.p), int(x.q)))
        return self._sum(x.top) if x.bottom.is_one() else self._sum(x.top) / self._sum(x.bottom)

    def _sum(self, polynomial: Any) -> Term:
        return add_all(
            multiply_all(
                ([] if value == 1 else [self.term(value)])
                + [x if n == 1 else x**n for x, n in powers]
            )
            for value, powers in self._monomials(polynomial)
        )

    def _monomials(self, polynomial: Any) -> Iterator[tuple[fmpq, list[tuple[Term, int]]]]:
        for powers, value in polynomial.terms():
            yield value, [(x, int(n)) for x, n in zip(self._unknowns, powers, strict=False) if n]

    def expanded(self, x: Coefficient) -> tuple[list[tuple[fmpq, list[tuple[Term, int]]]], Ratio]:
        """The monomials of the top, as unknowns and their powers, and 1 over the bottom."""
        top, bottom = _parts(x)
        return list(self._monomials(top)), _ratio(_ONE, bottom)

    def reciprocal(self, x: Coefficient) -> Coefficient | None:
        """1/x, if x can be shown not to be 0."""
        if not isinstance(x, Ratio):
            return 1 / x if x else None
        factors = [factor for factor, _ in x.top.factor()[1] if str(factor) not in self._nonzero]
        shown = all(self.shows(self._sum(factor).ne(0)) for factor in factors)
        if not (shown or (len(factors) > 1 and self.shows(self._sum(x.top).ne(0)))):
            return None
        self._nonzero.update(map(str, factors))
        return _ratio(x.bottom, x.top)

    def divided(self, x: Coefficient) -> Coefficient:
        """1/x, for an x that is known not to be 0. That becomes a fact."""
        if isinstance(x, Ratio):
            for factor, _ in x.top.factor()[1]:
                if str(factor) not in self._nonzero:
                    self._nonzero.add(str(factor))
                    self.learn(self._sum(factor).ne(0))
        if (found := self.reciprocal(x)) is None:
            raise Rejected(f"could not show that {self.term(x)} is not 0")
        return found


def _is_small(x: Coefficient) -> bool:
    return isinstance(x, fmpq) and x.q == 1 and abs(x) <= _MOST_POWER
