"""A formula under named laws, at fixed sample sizes, as one that the evaluator can work out.

Samples are written out member by member. The variables are then averaged out one at a time, the
last drawn first: by the textbook means of their powers where those serve, and else by quadrature.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import count
from math import ceil

from gpverify.claims.chance import involves_chance, moment, random_symbols
from gpverify.library.joint_laws import Model, Observed, Undetermined, with_values
from gpverify.numeric.laws import polynomials as poly
from gpverify.numeric.laws.polynomials import POWER_MEANS, Monomial, Polynomial, rational
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.operators import log, sqrt
from gpverify.syntax.substitution import add_all, fresh, multiply_all, substitute, unfold
from gpverify.syntax.terms import ONE, TRUE, ZERO, Moment, RandomSymbol, Symbol, Term, as_term
from gpverify.syntax.traversal import N, replace_parts

_MOST_MEMBERS = 150
Size = frozenset[tuple[Term, Fraction]]  # a product of powers of absolute values


def written_out(node: N) -> N:
    """The node with each member of a sample by itself. The sizes must be numbers."""

    def listed(parts: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(member for part in parts for member in members(part))

    def members(part: Term) -> list[Term]:
        if isinstance(part, Members):
            return [RandomSymbol(part.name, (i,)) for i in _indices(part.lower, part.upper)]
        return [written_out(part)]

    def change(part: t.Node) -> t.Node | None:
        match part:
            case _ if not involves_chance(part):
                return part
            case RandomSymbol(name, indices):
                return RandomSymbol(name, tuple(as_term(_whole(i)) for i in indices))
            case t.Iterated(var, body, where, lower, upper) if counts_members(part):
                is_sum = isinstance(part, t.Sum)
                if where != TRUE:
                    body = t.Piecewise((body, ZERO if is_sum else ONE), (where, TRUE))
                terms = [substitute(body, {var.name: i}) for i in _indices(lower, upper)]
                return written_out((add_all if is_sum else multiply_all)(terms))
            case Moment(kind, args, given, event):
                return Moment(kind, listed(args), listed(given), written_out(event))
            case Density(law, variables, values, given, given_values, parameters):
                lists = variables, values, given, given_values, parameters
                return Density(law, *map(listed, lists))
            case HasLaw(subject, label, parameters, given, event, independence):
                own = listed(parameters), listed(given), written_out(event)
                return HasLaw(written_out(subject), label, *own, independence)
        return None

    return replace_parts(node, change)


def counts_members(node: t.Iterated) -> bool:
    parts = [x for x in node.body.walk() if isinstance(x, RandomSymbol | Members)]
    return any(node.var.name in part.free for part in parts)


def _whole(index: Term) -> int:
    if (value := rational(index)) is None or value.denominator != 1:
        raise Undetermined(f"{index} is not a whole number that is known")
    return int(value)


def _indices(lower: Term, upper: Term) -> list[Term]:
    if len(indices := range(_whole(lower), _whole(upper) + 1)) > _MOST_MEMBERS:
        raise Undetermined("the sample is too large to write out")
    return list(map(as_term, indices))


class Averager:
    """With `as_product`, variables are taken as independent although nothing says so.

    `is_split` tells that an integral was taken in parts, which may diverge although it does not.
    `evidence` holds the densities of what is conditioned on, where some data are impossible.
    If it `is_wary`, `bounds` holds integrals that are finite only if the means exist, since terms
    that have none may cancel.
    """

    def __init__(self, model: Model, as_product: bool = False, is_wary: bool = False) -> None:
        self._model, self._as_product, self._is_wary = model, as_product, is_wary
        self.bounds: list[Term] = []
        self.is_split = self.is_conditional = False
        self.evidence: list[Term] = []

    def value(self, node: N) -> N:
        return replace_parts(node, self._value)

    def _value(self, node: t.Node) -> t.Node | None:
        match node:
            case _ if not involves_chance(node):
                return node
            case Moment():
                return self._moment(node)
            case Density("p", (t.Apply() as quantity,), (value,), given, given_values, ()):
                return self._of_function(quantity, value, given, given_values)
            case Density("p", variables, values, given, given_values, ()):
                known = dict(zip(given, map(self.value, given_values), strict=True))
                at = dict(zip(variables, map(self.value, values), strict=True))
                if len(at | known) < len(node.arguments):
                    raise Undetermined("a variable is listed twice")
                return self._density(at, known)
            case Information("H" | "h", (x,), (), (), base):
                return self.value(moment("E", -log(Density("p", (x,), (x,))))) / log(base)
            case Total(kind, (RandomSymbol() as x,), body):
                factor = self._model.factor(x)
                if factor.law.discrete == (kind == "sum") and factor.has_fixed_support:
                    return self._over(x, self.value(body))
                raise Undetermined(f"this {kind} does not run over the values of {x}")
            case t.Binder():
                self._model.require_uncaptured(node)
            case Density() | Information() | Total() | HasLaw() | t.IsRandom() | t.Independent():
                raise Undetermined(f"{node} is not worked out under named laws")
        return None

    def _of_function(
        self, quantity: Term, value: Term, given: tuple[Term, ...], given_values: tuple[Term, ...]
    ) -> Term:
        """A mass is a probability, and a density the slope of one."""
        known = dict(zip(given, map(self.value, given_values), strict=True))
        quantity, value = self.value(quantity), self.value(value)
        variables = [x for x in random_symbols(quantity) if x not in known]
        if any(random_symbols(value)):
            raise Undetermined(f"a density is taken at the random {value}")
        if all(self._model.factor(x).law.discrete for x in variables):
            return self._mean(t.Indicator(quantity.eq(value)), known)
        level = fresh("z′", quantity.free | self._model.constants | value.free)
        return t.Derivative(level, self._mean(t.Indicator(quantity <= level), known), value)

    def _moment(self, node: Moment) -> Term:
        known, event = self._model.observed(node.given, node.event)
        known = {x: self.value(value) for x, value in known.items()}
        first, last, occurs = *map(self.value, (node.args[0], node.args[-1])), self.value(event)
        if node.kind == "P" and isinstance(first, t.Indicator) and event == TRUE:
            at, rest = self._model.observed((), first.condition)
            if rest == TRUE and at and at.keys().isdisjoint(known):
                if not all(self._model.factor(x).law.discrete for x in at):
                    raise Undetermined(f"{node} is 0, unless it stands for a density")
                return self._density(at, known)
        for part in (x for c in (first, last, occurs) for x in c.walk()):
            self._require_visible(part)

        def mean(quantity: Term) -> Term:
            if event == TRUE:
                return self._mean(quantity, known)
            self.evidence.append(chance := self._mean(t.Indicator(occurs), known))
            return self._mean(quantity * t.Indicator(occurs), known) / chance

        def covariance(one: Term, other: Term) -> Term:
            return mean(one * other) - mean(one) * mean(other)

        match node.kind:
            case "E" | "P":
                return mean(first)
            case "Var" | "Cov":
                return covariance(first, last)
            case "SD":
                return sqrt(covariance(first, first))
        return covariance(first, last) / sqrt(covariance(first, first) * covariance(last, last))

    def _require_visible(self, part: t.Node) -> None:
        """An event such as `X + Y = s` has probability 0 for densities, but is conditioned on."""
        if isinstance(part, t.Compare) and part.op == "=":
            drawn = filter(self._model.has_law, random_symbols(part))
            if not all(self._model.factor(x).law.discrete for x in drawn):
                raise Undetermined(f"the event {part} has probability 0")

    def _hidden(self, variables: Collection[Term], known: Observed) -> list[RandomSymbol]:
        every = self._model.lineage([*variables, *known])
        if not self._as_product:
            self._model.require_product(every, ())
        hidden = [x for x in every if x not in known]
        for variable in hidden:
            self._model.factor(variable)
        return hidden

    def _mean(self, quantity: Term, known: Observed) -> Term:
        hidden = self._hidden(list(random_symbols(quantity)), known)
        informed = set(self._model.lineage(known))
        quantity, sizes = self._averaged(quantity, [x for x in hidden if x not in informed])
        bounds = (with_values(self._posterior(size, known), known) for size in sizes)
        self.bounds += filter(_may_diverge, bounds)
        quantity = self._posterior(quantity, known)
        fixed = {x for x, value in known.items() if x != value}  # these may be out of range
        needed = [c for x in hidden for c in self._model.factor(x).law.conditions]
        needed = [
            c for c in needed if (own := {*random_symbols(c)}) & fixed and own <= known.keys()
        ]
        if needed:
            quantity = t.Piecewise((quantity,), (t.And(tuple(needed)),))
        return with_values(quantity, known)

    def _posterior(self, quantity: Term, known: Observed) -> Term:
        """The mean over the variables that something observed is drawn from."""
        tied, seen = self._tied(set(random_symbols(quantity)), known)
        if not tied:
            return quantity
        return self._weight(quantity, tied, seen) / self._evidence(tied, seen, known)

    def _density(self, at: Observed, known: Observed) -> Term:
        every = at | known
        self._hidden(at, known)
        parents = {p for x in at for p in self._model.factor(x).parents}
        tied, seen = self._tied({*parents, *at}, every)
        children = [x for x in known if self._model.has_law(x) and self._is_drawn_from(x, at)]
        more, also = self._tied({p for x in children for p in self._model.factor(x).parents}, every)
        tied = [x for x in self._model.lineage([*tied, *more]) if x in (*tied, *more)]
        seen = list(dict.fromkeys([*at, *children, *seen, *also]))
        top, given = self._weight(ONE, tied, seen), [x for x in seen if x in known]
        if given:
            above = {p for x in given for p in self._model.factor(x).parents}
            informed = set(self._model.lineage(above))
            hidden = [x for x in self._model.lineage([*tied, *at]) if x in (*tied, *at)]
            top = with_values(top, every)
            return top / self._evidence([x for x in hidden if x in informed], given, known)
        return with_values(top, every)

    def _is_drawn_from(self, variable: Term, others: Collection[Term]) -> bool:
        return any(parent in others for parent in self._model.factor(variable).parents)

    def _tied(self, start: set[Term], known: Observed) -> tuple[list[RandomSymbol], list[Term]]:
        """The hidden variables that these are tied to, and the observed ones that bear on those."""
        model = self._model
        every = [x for x in model.lineage([*start, *known]) if model.has_law(x)]
        scopes = {x: {x, *model.factor(x).parents} - known.keys() for x in every}
        tied = start - known.keys()
        while more := set[Term]().union(*[s for s in scopes.values() if s & tied]) - tied:
            tied |= more
        return [x for x in every if x in tied], [
            x for x in every if x in known and scopes[x] & tied
        ]

    def _evidence(self, hidden: list[RandomSymbol], seen: list[Term], known: Observed) -> Term:
        if not seen:
            return ONE
        self.is_conditional = True
        evidence = with_values(self._weight(ONE, hidden, seen), known)
        if not all(self._model.factor(x).has_fixed_support for x in seen):
            self.evidence.append(evidence)
        return evidence

    def _weight(self, quantity: Term, hidden: list[RandomSymbol], seen: list[Term]) -> Term:
        """The integral of a quantity times the joint density, each factor as far out as can be."""
        factors = [quantity] + [unfold(self._model.factor(x).law.density(x)) for x in seen]
        for variable in reversed(hidden):
            inner = [factor for factor in factors if variable in random_symbols(factor)]
            factors = [factor for factor in factors if factor not in inner]
            factors.append(self._integral(variable, multiply_all(inner)))
        return multiply_all(factors)

    def _integral(self, variable: RandomSymbol, quantity: Term) -> Term:
        return self._over(variable, quantity * self._model.factor(variable).law.formula(variable))

    def _over(self, variable: RandomSymbol, body: Term) -> Term:
        law = self._model.factor(variable).law
        taken = {part.name for part in body.walk() if isinstance(part, Symbol)}
        var = next(x for n in count(1) if (x := Symbol(f"{variable}{'′' * n}")).name not in taken)
        body = with_values(body, {variable: var})
        if law.discrete:
            return t.Sum(var, body, TRUE, law.lower, law.upper)
        return t.Integral(var, body, law.lower, law.upper)

    def _averaged(self, quantity: Term, variables: list[RandomSymbol]) -> tuple[Term, list[Term]]:
        """The mean over variables that nothing observed is drawn from, and the sizes it hides."""
        if not variables:
            return quantity, []
        polynomial = poly.expanded(quantity)
        atoms = {atom for monomial in polynomial for atom, _ in monomial if atom.sort.random}
        laws = [self._model.factor(x).law for x in variables]
        is_tabled = all(law.label in POWER_MEANS for law in laws)
        is_tabled &= all(isinstance(atom, RandomSymbol) for atom in atoms)
        if len(variables) == 1 and not is_tabled:
            return self._integral(variables[0], quantity), []
        self.is_split |= len(polynomial) > 1 and not is_tabled
        sizes = set(map(_size, polynomial if self._is_wary else ()))
        for variable in reversed(variables):
            polynomial = self._without(variable, polynomial)
            sizes = {found for size in sizes for found in self._bounded(variable, size)}
        hidden = map(_written, sizes.difference(map(_size, polynomial)))
        return poly.written(polynomial), sorted(hidden, key=str)

    def _bounded(self, variable: RandomSymbol, size: Size) -> list[Size]:
        """Sizes whose sum bounds the mean of this one over a variable, but for a factor."""
        law = self._model.factor(variable).law
        own = frozenset(pair for pair in size if variable in random_symbols(pair[0]))
        if not own:
            return [size]
        if (k := dict(own).get(variable)) and len(own) == 1 and law.label in POWER_MEANS:
            # By Lyapunov's inequality, E|X|^k ≤ (E|X|^n)^(k/n) for n ≥ k.
            n = ceil(k) if law.lower == ZERO else 2 * ceil(k / 2)
            parts = [_size(part, k / n) for part in poly.expanded(poly.power_mean(law, n))]
        else:
            parts = [frozenset([(self._integral(variable, _written(own)), Fraction(1))])]
        return [_product(size - own, part) for part in parts]

    def _without(self, variable: RandomSymbol, polynomial: Polynomial) -> Polynomial:
        law = self._model.factor(variable).law
        groups: defaultdict[Monomial, Polynomial] = defaultdict(dict)
        for monomial, coefficient in polynomial.items():
            own = frozenset(pair for pair in monomial if variable in random_symbols(pair[0]))
            groups[own][monomial - own] = coefficient
        parts = []
        for own, rest in groups.items():
            mean = poly.written({own: Fraction(1)})
            if (k := dict(own).get(variable)) and len(own) == 1 and law.label in POWER_MEANS:
                mean = poly.power_mean(law, k)
            elif own:
                self.is_split |= len(groups) > 1
                mean = self._integral(variable, mean)
            parts.append(poly.times(rest, poly.expanded(mean)))
        return poly.total(parts)


def _may_diverge(term: Term) -> bool:
    return any(isinstance(part, t.Integral | t.Sum) for part in term.walk())


def _size(monomial: Monomial, power: Fraction = Fraction(1)) -> Size:
    """A power of the factors that bear on whether a mean exists."""
    return frozenset((x, k * power) for x, k in monomial if x.sort.random or _may_diverge(x))


def _product(one: Size, other: Size) -> Size:
    powers = dict(one)
    return frozenset((powers | {x: k + powers.get(x, 0) for x, k in other}).items())


def _written(size: Size) -> Term:
    """A whole power needs no bars, since an integral converges at each end separately."""
    factors = [(x, int(k)) if k.denominator == 1 else (abs(x) ** as_term(k), 1) for x, k in size]
    return poly.written({frozenset(factors): Fraction(1)})
