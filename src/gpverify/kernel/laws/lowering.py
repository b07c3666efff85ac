"""Moments, densities and entropies under named laws, written as integrals and sums."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations
from math import prod

from gpverify.claims.chance import involves_chance, moment, random_symbols
from gpverify.kernel.binders import is_finite
from gpverify.kernel.chance.expectation import Expectations, definition
from gpverify.kernel.chance.joint_law import JointLaw, with_plain_indices
from gpverify.kernel.chance.polynomials import (
    Polynomial,
    Summand,
    linear,
    mobius,
    partitions,
    where_zero,
    written_out,
)
from gpverify.kernel.errors import Rejected
from gpverify.kernel.laws.inversion import Branch, branches
from gpverify.kernel.laws.weights import Weights, over
from gpverify.kernel.theorem import Context
from gpverify.library.joint_laws import Model, Observed, with_values
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.operators import log
from gpverify.syntax.substitution import add_all, fresh, multiply_all
from gpverify.syntax.terms import TRUE, ZERO, Moment, RandomSymbol, Term, as_term
from gpverify.syntax.traversal import N, replace_parts

_MOST_INDICES = 4


class _Expansion(Expectations):
    """Multiplies out a term whose moments are integrals already."""

    def expanded(self, term: Term) -> Polynomial:
        if isinstance(term, t.Sum) and term.sort.random:
            is_fixed = is_finite(term) and not any(random_symbols(term.lower, term.upper))
            return super().expanded(term) if is_fixed else self._atom(term)
        return super().expanded(term)

    def _atom(self, term: Term) -> Polynomial:
        return [Summand(atoms=(term,))]


class Lowering:
    """`evidence` collects what it divides by: the densities of what is conditioned on."""

    def __init__(self, model: Model, context: Context, taken: Collection[str]) -> None:
        self._model, self._taken = model, set(taken)
        self._expansion = _Expansion(JointLaw(()))
        self.weights = Weights(model, context, taken)
        self.evidence: list[Term] = []

    def lowered(self, node: N) -> N:
        return replace_parts(node, self._lowered)

    def _lowered(self, node: t.Node) -> t.Node | None:
        match node:
            case _ if not involves_chance(node):
                return node
            case RandomSymbol():
                return with_plain_indices(node)
            case Moment("E" | "P", (quantity,), given, event):
                known, rest = self.observed(given, event)
                return self._conditional(self.lowered(quantity), known, self.lowered(rest))
            case Moment():
                return self.lowered(definition(node))
            case Density("p", (t.Apply() as quantity,), (value,), given, given_values, ()):
                known = self._pairs(given, given_values)
                return self._of_function(self.lowered(quantity), self.lowered(value), known)
            case Density("p", variables, values, given, given_values, ()):
                at, known = self._pairs(variables, values), self._pairs(given, given_values)
                return self._quotient(*self.weights.ratio((), at, known))
            case Information("H" | "h" as kind, (variable,), (), (), base):
                if kind == "h" and self._model.factor(variable).law.discrete:
                    raise Rejected(f"{variable} has no density")
                surprise = -log(Density("p", (variable,), (variable,)))
                return self.lowered(moment("E", surprise)) / log(base)
            case Total(kind, (RandomSymbol() as variable,), body):
                return self._total(kind, variable, body)
            case t.Binder():
                self._model.require_uncaptured(node)
                if not (isinstance(node, t.Derivative) and node.at == node.var):
                    return self._binder(node)
            case Density() | Information() | Total() | Members() | HasLaw():
                raise Rejected(f"no rule works out {node} under named laws")
            case t.IsRandom() | t.Independent():
                raise Rejected(f"no rule derives {node}")
        return None

    def _binder(self, node: t.Binder) -> t.Node:
        start = len(self.evidence)
        with self.weights.within(node):
            scoped = [*map(self.lowered, node.scoped)]
        self.evidence[start:] = [x for x in self.evidence[start:] if node.var.name not in x.free]
        return node.with_children([node.var, *scoped, *map(self.lowered, node.outer)])

    def observed(self, given: tuple[Term, ...], event: t.Condition) -> tuple[Observed, t.Condition]:
        known, rest = self._model.observed(given, event)
        return self._pairs(tuple(known), tuple(known.values())), rest

    def _pairs(self, variables: tuple[Term, ...], values: tuple[Term, ...]) -> Observed:
        found = {
            with_plain_indices(x): value if isinstance(x, Members) else self.lowered(value)
            for x, value in zip(variables, values, strict=True)
        }
        if len(found) < len(variables):
            raise Rejected("a variable is listed twice")
        return found

    def _of_function(self, quantity: Term, value: Term, known: Observed) -> Term:
        """The density of a function of the variables: solve for one, and average over the rest."""
        variables = [x for x in dict.fromkeys(random_symbols(quantity)) if x not in known]
        smooth = [x for x in variables if not self._model.factor(x).law.discrete]
        if not smooth:
            return self._mean(t.Indicator(quantity.eq(value)), known)
        if any(random_symbols(value)):
            raise Rejected(f"no rule takes a density at the random {value}")
        others: Observed = {x: x for x in variables if x != smooth[0]}
        parts = []
        for branch in branches(quantity, smooth[0], Branch(value), self.weights.holds):
            at: Observed = {smooth[0]: branch.value}
            density = self._quotient(*self.weights.ratio((), at, known | others)) * abs(
                branch.slope
            )
            for guard in reversed(branch.guards):
                density = t.Piecewise((density, ZERO), (guard, TRUE))
            parts.append(self._mean(density, known) if others else with_values(density, known))
        return add_all(parts)

    def _total(self, kind: str, variable: RandomSymbol, body: Term) -> Term:
        factor = self._model.factor(variable)
        if factor.law.discrete != (kind == "sum") or not factor.has_fixed_support:
            raise Rejected(f"no rule takes this {kind} over the values of {variable}")
        var = fresh(f"{variable.name}″", self._taken)
        self._taken.add(var.name)
        return over(factor.law, var, with_values(self.lowered(body), {variable: var}))

    def _quotient(self, top: list[Term], bottom: list[Term]) -> Term:
        self.evidence += bottom
        return multiply_all(top) / multiply_all(bottom) if bottom else multiply_all(top)

    def _conditional(self, quantity: Term, known: Observed, event: t.Condition) -> Term:
        if event == TRUE:
            return self._mean(quantity, known)
        occurs = t.Indicator(event)
        return self._quotient([self._mean(quantity * occurs, known)], [self._mean(occurs, known)])

    def _mean(self, quantity: Term, known: Observed) -> Term:
        if isinstance(quantity, t.Indicator) and (at := self._outcome(quantity.condition, known)):
            return self._quotient(*self.weights.ratio((), at, known))
        summands = self._expansion.expanded(quantity)
        return written_out([part for one in summands for part in self._averaged(one, known)])

    def _outcome(self, event: t.Condition, known: Observed) -> Observed:
        """The values, if the event only gives a value to each of some discrete variables."""
        at, rest = self._model.observed((), event)
        is_mass = all(x not in known and self._model.factor(x).law.discrete for x in at)
        return at if is_mass and rest == TRUE else {}

    def _averaged(self, summand: Summand, known: Observed) -> Iterator[Summand]:
        """By cases on which of its indices are equal, with inclusion and exclusion."""
        free = {name for atom in summand.atoms for name in atom.free}
        members = [x for x in random_symbols(*summand.atoms) if x.indices and x.free <= free]
        if any(len(x.indices) > 1 for x in members):
            raise Rejected("no rule follows a family with two indices")
        indices = list(dict.fromkeys(x.indices[0] for x in members))
        if all(set(linear(a - b)) == {""} for a, b in combinations(indices, 2)):
            yield self._with_mean(summand, {}, known)
            return
        if len(indices) > _MOST_INDICES:
            raise Rejected("the moment has too many indices")
        for blocks in partitions(indices):
            own = self._with_mean(summand, {i: b[0] for b in blocks for i in b}, known)
            for groups in partitions(blocks):
                times = prod(mobius(len(group)) for group in groups)
                gaps = [i - group[0][0] for group in groups for block in group for i in block]
                counted = replace(own, factors=(as_term(times), *own.factors))
                yield from where_zero(counted, gaps, self._expansion.spans)

    def _with_mean(self, summand: Summand, same: dict[Term, Term], known: Observed) -> Summand:
        def merged(part: t.Node) -> t.Node | None:
            is_member = isinstance(part, RandomSymbol) and part.indices and part.indices[0] in same
            return part.with_children([same[part.children[0]]]) if is_member else None  # type: ignore[index]

        atoms = [replace_parts(atom, merged) for atom in summand.atoms]
        mean = self._quotient(*self.weights.ratio(atoms, {}, known))
        return Summand((*summand.factors, mean), (), summand.ranges)
