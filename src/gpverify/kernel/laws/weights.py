"""The integral of a product of atoms against a joint law, with some of its variables observed."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations

from gpverify.claims.chance import involves_chance, random_symbols
from gpverify.kernel.binders import is_finite
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.side_conditions.solver import enter
from gpverify.kernel.theorem import Context
from gpverify.library.distributions import Distribution
from gpverify.library.joint_laws import Model, Observed, as_numbers, with_values
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Members
from gpverify.syntax.operators import exp
from gpverify.syntax.substitution import fresh, multiply_all, unfold
from gpverify.syntax.terms import EULER, TRUE, ZERO, RandomSymbol, Symbol, Term

_INDEX = Symbol("ι·")
# A function that is built of these changes sign only finitely often.
_TAME = frozenset(
    ["add", "mul", "neg", "div", "pow", "exp", "log", "sqrt", "abs", "min", "max", "e", "pi", "oo"]
)


@dataclass(frozen=True)
class _Piece:
    """A factor of the integrand, with the hidden variables that tie it to others."""

    term: Term
    hidden: frozenset[RandomSymbol]
    is_atom: bool = False


def over(law: Distribution, var: Symbol, body: Term) -> Term:
    """The sum or integral over a law's support."""
    if law.discrete:
        return t.Sum(var, body, TRUE, law.lower, law.upper)
    return t.Integral(var, body, law.lower, law.upper)


class Weights:
    """`inside` holds the symbols that range over the support of the variable they stand for."""

    def __init__(self, model: Model, context: Context, taken: Collection[str]) -> None:
        self._model, self._context, self._taken = model, context, taken
        self.inside: dict[Term, Term] = {}

    @contextmanager
    def within(self, binder: t.Binder) -> Iterator[None]:
        """In a binder's scope, its range replaces what is known of a symbol of the same name."""
        outer, name = self._context, binder.var.name
        inner = Context([fact for fact in outer.facts if name not in fact.free], outer.session)
        is_fixed = not any(map(involves_chance, (*binder.scoped[1:], *binder.outer)))
        if is_fixed and name not in binder.free | self._model.keys:
            inner, _ = enter(inner, binder)
        self._context = inner
        try:
            yield
        finally:
            self._context = outer

    def ratio(
        self, atoms: Sequence[Term], at: Observed, given: Observed
    ) -> tuple[list[Term], list[Term]]:
        """The factors above and below in `E[∏ atoms; the variables are at these values | given]`.

        Indices that the atoms write differently are taken to differ.
        """
        if at.keys() & given.keys():
            raise Rejected("a variable stands on both sides of the bar")
        top = Counter(self._factors(atoms, at | given))
        bottom = Counter(self._factors((), given) if any(map(self._has_law, given)) else ())
        if not all(map(self._has_law, at)):
            raise Rejected("no law is named for a variable of the density")
        return list((top - bottom).elements()), list((bottom - top).elements())

    def _has_law(self, variable: Term) -> bool:
        is_sample = isinstance(variable, Members)
        return self._model.has_law(_member(variable) if is_sample else variable)

    def _factors(self, atoms: Sequence[Term], observed: Observed) -> Iterator[Term]:
        model = self._model
        samples = [x for x in observed if isinstance(x, Members)]
        values = {x: value for x, value in observed.items() if not isinstance(x, Members)}
        plates = [atom for atom in atoms if _plate(atom)]
        plain = [atom for atom in atoms if atom not in plates]
        if any(map(_binds_a_member, plain)):
            raise Rejected("no rule takes the expectation of this function of a whole sample")
        whole = [*map(_member, samples), *[found[1] for a in plates if (found := _plate(a))]]
        single = model.lineage([*random_symbols(*plain), *values])
        shared = [p for x in whole for p in model.factor(x).parents]
        shared += [x for x in random_symbols(*plates) if x not in whole]
        if any(x.free for x in shared):
            raise Rejected("no rule sums out a whole family of hidden variables")
        variables = model.lineage([*single, *shared])
        named = {x.indices for x in random_symbols(*plain)}
        self._require_distinct(variables, named, values, samples, whole[len(samples) :])
        model.require_product([*variables, *whole], [x.name for x in whole])
        hidden = [x for x in variables if x not in values]
        terms: list[tuple[Term, list[Term]]]
        terms = [(self._density(x, x, values, hidden), [x]) for x in hidden]
        terms += [(self._density(x, at, values, hidden), [x]) for x, at in self._drawn(values)]
        for sample in samples:
            body = self._density(_member(sample), _member(sample), values, hidden)
            terms.append((t.Product(_INDEX, body, TRUE, sample.lower, sample.upper), []))
        pieces = [self._piece(term, own, hidden, values) for term, own in terms]
        pieces += [
            self._piece(self._over_plate(a, values, hidden), [], hidden, values) for a in plates
        ]
        pieces += [replace(self._piece(a, [], hidden, values), is_atom=True) for a in plain]
        for group in _connected(pieces):
            own = [x for x in hidden if any(x in piece.hidden for piece in group)]
            yield self._integral(group, own, values, is_joint=len(own) > 1 or bool(plates))

    def _drawn(self, values: Observed) -> list[tuple[Term, Term]]:
        return [(x, value) for x, value in values.items() if self._model.has_law(x)]

    def _piece(
        self, term: Term, own: list[Term], hidden: list[RandomSymbol], values: Observed
    ) -> _Piece:
        """A variable is tied to the ends of its support, even where its density is constant."""
        laws = [self._model.factor(x).law for x in own]
        held = {*own, *random_symbols(term, *[end for x in laws for end in (x.lower, x.upper)])}
        return _Piece(term, frozenset(x for x in hidden if x in held))

    def _density(
        self, variable: Term, at: Term, values: Observed, hidden: list[RandomSymbol]
    ) -> Term:
        """A factor of the joint density, with cases only where a value may be out of range."""
        factor = self._model.factor(variable)
        law = factor.law

        def is_inside(x: Term, value: Term) -> bool:
            is_fixed = not self._model.has_law(x) or self._model.factor(x).has_fixed_support
            return x in hidden or (is_fixed and x in (value, self.inside.get(value)))

        if not is_inside(variable, at):
            return unfold(law.density(variable))
        if all(is_inside(x, values.get(x, x)) for x in factor.parents):
            return law.formula(variable)
        return t.Piecewise((law.formula(variable),), (t.And(law.conditions),))

    def _over_plate(self, atom: Term, values: Observed, hidden: list[RandomSymbol]) -> Term:
        """Given their parents, the members' exponentials are independent."""
        found = _plate(atom)
        assert found
        total, member = found
        law, var = self._model.factor(member).law, self._variable(member)
        body = exp(total.body) * self._density(member, member, values, [*hidden, member])
        each = over(law, var, with_values(body, {member: var}))
        return t.Product(total.var, each, total.where, total.lower, total.upper)

    def _integral(
        self, group: list[_Piece], own: list[RandomSymbol], values: Observed, is_joint: bool
    ) -> Term:
        """Where an iterated integral could hide a divergence, that of a bound is added 0 times."""
        densities = [piece.term for piece in group if not piece.is_atom]
        atoms = Counter(piece.term for piece in group if piece.is_atom)
        moved: Observed = {**values, **{x: self._variable(x) for x in own}}

        def total(factors: list[Term]) -> Term:
            body = with_values(multiply_all([*factors, *densities]), moved)
            for x in reversed(own):
                law = self._model.factor(x).law
                lower, upper = (with_values(end, moved) for end in (law.lower, law.upper))
                body = over(replace(law, lower=lower, upper=upper), self._variable(x), body)
            return body

        value = total(list(atoms.elements()))
        signed = [a for a, times in atoms.items() if own and times % 2 and not self._is_plus(a)]
        if not signed or (not is_joint and all(map(_is_tame, signed))):
            return value
        return value + ZERO * total(
            [*(atoms - Counter(signed)).elements(), *[1 + a**2 for a in signed]]
        )

    def _is_plus(self, atom: Term) -> bool:
        if isinstance(atom, t.Indicator) or getattr(atom, "op", "") in ("exp", "abs"):
            return True
        return self.holds(atom >= 0)

    def holds(self, condition: t.Condition) -> bool:
        """Whether it is shown to be true all over the supports."""
        drawn = filter(self._model.has_law, self._model.lineage(random_symbols(condition)))
        supports = [c for x in drawn for c in self._model.factor(x).law.support(x)]
        plain = as_numbers(condition)
        return not involves_chance(plain) and provable(
            self._context.assume(*map(as_numbers, supports)), plain
        )

    def _variable(self, variable: RandomSymbol) -> Symbol:
        return fresh(f"{variable}′".replace(" ", ""), self._taken)

    def _require_distinct(
        self,
        variables: list[RandomSymbol],
        named: Collection[tuple[Term, ...]],
        values: Observed,
        samples: list[Members],
        plates: list[RandomSymbol],
    ) -> None:
        """No variable is counted twice, under two names.

        The indices that the atoms have `named` differ, unless something observed depends on one.
        """
        apart: list[t.Condition] = []
        seen = self._model.lineage(values)
        for one, other in combinations(variables, 2):
            is_kin = (one.name, len(one.indices)) == (other.name, len(other.indices))
            if is_kin and any(x in seen or x.indices not in named for x in (one, other)):
                pairs = zip(one.indices, other.indices, strict=True)
                apart.append(t.Or(tuple(i.ne(j) for i, j in pairs)))
        for sample in samples:
            indices = [x.indices[0] for x in variables if x.name == sample.name and x.indices]
            apart += [(i < sample.lower) | (i > sample.upper) for i in indices]
        families = [x.name for x in samples] + [x.name for x in plates]
        is_twice = len(set(families)) < len(families)
        is_twice |= any(x.name == plate.name for x in variables for plate in plates)
        if is_twice or not all(provable(self._context, condition) for condition in apart):
            raise Rejected("two members of a family may be the same variable")


def _member(sample: Term) -> RandomSymbol:
    assert isinstance(sample, Members)
    return RandomSymbol(sample.name, (_INDEX,))


def _plate(atom: Term) -> tuple[t.Sum, RandomSymbol] | None:
    """The sum and its member, if the atom is `exp(∑ g(X_i))`, finite and with no random filter."""
    match atom:
        case t.Apply("exp", (t.Sum() as total,)) if not _binds_a_member(total.body):
            if not is_finite(total) or any(random_symbols(total.where)):
                return None
            members = {x for x in random_symbols(total) if total.var.name in x.free}
            if len(members) == 1 and (member := members.pop()).indices == (total.var,):
                return total, member
    return None


def _binds_a_member(term: Term) -> bool:
    binders = [part for part in term.walk() if isinstance(part, t.Binder)]
    return any(binder.var.name in x.free for binder in binders for x in random_symbols(binder))


def _is_tame(atom: Term) -> bool:
    for part in atom.walk():
        match part:
            case t.Apply("pow", (base, power)) if base != EULER and power.sort.random:
                return False  # as (-1)^X is not
        if isinstance(part, t.Binder) or (isinstance(part, t.Apply) and part.op not in _TAME):
            return False
    return True


def _connected(pieces: list[_Piece]) -> list[list[_Piece]]:
    """The pieces in groups that share no hidden variable, each in the order given."""
    groups: list[list[int]] = []
    for n, piece in enumerate(pieces):
        tied = [g for g in groups if any(pieces[m].hidden & piece.hidden for m in g)]
        groups = [g for g in groups if g not in tied] + [sorted([n, *[m for g in tied for m in g]])]
    return [[pieces[n] for n in group] for group in groups]
