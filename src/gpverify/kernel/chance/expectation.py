"""The expectation of a polynomial, in terms of moments that the hypotheses do not determine.

Every law is taken as regular: the moments that arise exist.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, count

from gpverify.claims.chance import involves_chance, moment, moments_in, random_symbols
from gpverify.kernel.chance.joint_law import JointLaw, Sources, sources, with_plain_indices
from gpverify.kernel.chance.polynomials import (
    Polynomial,
    Summand,
    constant,
    mobius,
    negated,
    partitions,
    product,
    where_zero,
    written_out,
)
from gpverify.kernel.errors import Rejected
from gpverify.library.principles import LINEARITY, PRODUCT_RULE, TOWER, Principle
from gpverify.syntax import terms as t
from gpverify.syntax.infinities import direction
from gpverify.syntax.operators import exp, sqrt
from gpverify.syntax.queries import operands
from gpverify.syntax.substitution import add_all, multiply_all, rename_bound, substitute
from gpverify.syntax.terms import ONE, TRUE, ZERO, Moment, RandomSymbol, Term
from gpverify.syntax.traversal import replace_parts

Atoms = tuple[Term, ...]
_MOST_POWER, _MOST_MEMBERS, _MOST_WORK = 8, 4, 20_000
_OPPOSITE: dict[str, t.Comparison] = {"<": ">=", ">": "<=", "!=": "="}
_NOTHING: Sources = frozenset()


def definition(node: Moment) -> Term:
    """A moment in terms of plainer ones. The plainest is an `E` with no event."""
    first, last = node.args[0], node.args[-1]

    def of(kind: t.MomentKind, *args: Term) -> Term:
        return replace(node, kind=kind, args=args)

    match node.kind:
        case "P":
            return of("E", first)
        case "Var" | "Cov":
            return of("E", first * last) - of("E", first) * of("E", last)
        case "SD":
            return sqrt(of("Var", first))
        case "Corr":
            return of("Cov", first, last) / (of("SD", first) * of("SD", last))
    if node.given:
        raise Rejected(f"{node} is conditional on both an event and a variable")
    inside = t.Indicator(node.event)
    return moment("E", first * inside) / moment("E", inside)


class Expectations:
    """Rewrites moments under one joint law. `used` collects the principles that it relied on."""

    def __init__(self, law: JointLaw) -> None:
        self._law = law
        self.used: dict[Principle, None] = {LINEARITY: None}
        self.spans: dict[str, t.Sum] = {}  # the range of each index that was given a new name
        self._indices, self._work = count(1), 0
        self._active: set[tuple[Atoms, Sources]] = set()

    def new_index(self) -> t.Symbol:
        """A name that no formula can hold. Later ones sort later."""
        return t.Symbol(f"ι·{next(self._indices):04}")

    def reduced(self, node: t.Node) -> t.Node:
        """The same value or truth, with only `E[a product of atoms | variables]` for moments."""
        if not involves_chance(node):
            return node
        match node:
            case Moment("P", (indicator,), (), event) if event == TRUE and _has_random_sum(
                indicator
            ):
                return node  # one unknown number, which only the cited bounds say anything of
            case Moment("E", (quantity,), given, event) if event == TRUE:
                return written_out(self._of_quantity(quantity, _variables(given)))
            case Moment():
                return self.reduced(definition(node))
            case RandomSymbol():
                return with_plain_indices(node)
            case t.Iterated() | t.ForAll():
                node = rename_bound(node, self.new_index())
                if isinstance(node, t.Sum):
                    self.spans[node.var.name] = node
            case t.Binder():
                raise Rejected("no rule takes a moment under an integral, a derivative or a limit")
            case t.IsRandom() | t.Independent():
                raise Rejected(f"no rule derives {node}")
        return node.with_children(map(self.reduced, node.children))

    def expanded(self, term: Term) -> Polynomial:
        if not term.sort.random:
            reduced = self.reduced(term)
            assert isinstance(reduced, Term)
            return constant(reduced)
        match term:
            case t.Apply("add", args):
                return [summand for arg in args for summand in self.expanded(arg)]
            case t.Apply("mul", args):
                return product(*map(self.expanded, args))
            case t.Apply("neg", (arg,)):
                return negated(self.expanded(arg))
            case t.Apply("div", (top, bottom)) if top != ONE:
                return product(self.expanded(top), self.expanded(ONE / bottom))
            case t.Apply("pow", (base, t.Number(k))) if k in range(1, _MOST_POWER + 1):
                return product(*[self.expanded(base) for _ in range(int(k))])
            case t.Apply("exp", (power,)) | t.Apply("pow", (t.Apply("e"), power)):
                parts = self.expanded(power)
                return product(*[self._exponential(part) for part in parts])
            case t.Sum(_, _, where, lower, upper):
                if direction(lower) or direction(upper):
                    raise Rejected("no rule takes an expectation into an infinite sum")
                if any(map(involves_chance, (where, lower, upper))):
                    raise Rejected("no rule takes an expectation into a sum of random length")
                term = rename_bound(term, self.new_index())
                over = self.spans[term.var.name] = replace(term, body=ONE)
                return product([Summand(ranges=(over,))], self.expanded(term.body))
            case Moment("E", (quantity,), given, event) if event == TRUE:
                return self._of_quantity(quantity, _variables(given))
            case Moment():
                return self.expanded(definition(term))
            case t.Indicator(condition):
                return self._indicated(condition)
        return self._atom(term)

    def _of_quantity(self, quantity: Term, given: Sources) -> Polynomial:
        """With a sum up to a random N, E[g(N) | N] is E[g(n)] at n = N, if N is independent."""
        outside = replace_parts(quantity, lambda x: ONE if isinstance(x, Moment) else None)
        ends = {x.upper for x in outside.walk() if isinstance(x, t.Sum) and x.upper.sort.random}
        if not ends:
            return self._expected(self.expanded(quantity), given)
        count, fixed = ends.pop(), self.new_index()
        others = set(random_symbols(quantity)) - {count}
        if (
            ends
            or not given <= {count}
            or outside != quantity
            or not self._law.counts(count, others)
        ):
            raise Rejected("no rule takes an expectation into this sum of random length")
        self.used |= {TOWER: None, PRODUCT_RULE: None}
        at_fixed = replace_parts(quantity, lambda x: fixed if x == count else None)
        closed = [_counted(x, fixed) for x in self._expected(self.expanded(at_fixed), _NOTHING)]
        if any(fixed.name in node.free for node in moments_in(*closed)):
            raise Rejected(f"no rule follows how a moment varies with {count}")
        return self._expected(
            self.expanded(substitute(add_all(closed), {fixed.name: count})), given
        )

    def _exponential(self, power: Summand) -> Polynomial:
        whole = exp(power.term)
        return self._atom(whole) if power.atoms else constant(whole)

    def _indicated(self, event: t.Condition) -> Polynomial:
        match event:
            case t.Not(part):
                return constant(ONE) + negated(self.expanded(t.Indicator(part)))
            case t.And(parts):
                return product(*[self.expanded(t.Indicator(part)) for part in parts])
            case t.Or(parts):
                return self._indicated(~t.And(tuple(~part for part in parts)))
            case t.Compare(name, "!=", t.Number(0)) if self._law.says(name, "event"):
                return self._atom(name)
            case t.Compare(lhs, "=", rhs) if not self._law.says(lhs, "event"):
                return self._indicated((lhs <= rhs) & (lhs >= rhs))
            case t.Compare(lhs, op, rhs) if op in _OPPOSITE:
                return self._indicated(~t.Compare(lhs, _OPPOSITE[op], rhs))
        return self._atom(t.Indicator(event))

    def _atom(self, term: Term) -> Polynomial:
        if _has_random_sum(term):
            raise Rejected(f"no rule takes the expectation of {term}")
        for inner in moments_in(term):
            _variables(inner.given)
        return [Summand(atoms=(with_plain_indices(term),))]

    def _ordered(self, atoms: Iterable[Term]) -> Atoms:
        """In one order, and with each indicator only once."""
        kept: list[Term] = []
        for atom in sorted(atoms, key=str):
            is_indicator = isinstance(atom, t.Indicator) or self._law.says(atom, "event")
            kept += [] if is_indicator and atom in kept else [atom]
        return tuple(kept)

    def _expected(self, polynomial: Polynomial, given: Sources) -> Polynomial:
        result: Polynomial = []
        for summand in polynomial:
            known = tuple(atom for atom in summand.atoms if sources(atom) <= given)
            rest = self._ordered(atom for atom in summand.atoms if atom not in known)
            outside = replace(summand, atoms=known)
            self.used |= {TOWER: None} if known else {}
            if not given and (members := self._members(rest)):
                result += self._over_sample(outside, members)
            else:
                result += product([outside], self._of_product(rest, given))
        return result

    def _mean(self, atoms: Iterable[Term], given: Sources = _NOTHING) -> Polynomial:
        return self._expected([Summand(atoms=tuple(atoms))], given)

    def _of_product(self, atoms: Atoms, given: Sources) -> Polynomial:
        """The first rewriting that applies. One that leads back here stops at the plain moment."""
        if not atoms:
            return constant(ONE)
        self._work += 1
        if self._work > _MOST_WORK:
            raise Rejected("the moment has too many terms")
        if (atoms, given) not in self._active:
            self._active.add((atoms, given))
            try:
                for rewritten in self._rewritings(atoms, given):
                    return rewritten
            finally:
                self._active.remove((atoms, given))
        plain = moment("E", multiply_all(atoms), given=sorted(given, key=str))
        return [Summand(atoms=(plain,))] if given else constant(plain)

    def _rewritings(self, atoms: Atoms, given: Sources) -> Iterator[Polynomial]:
        own = sources(*atoms)
        if not given and len(own) == 1 and self._law.says(member := min(own, key=str), "iid"):
            assert isinstance(member, RandomSymbol)
            first = RandomSymbol(member.name, (ONE,) * len(member.indices))
            if member != first and not any(moments_in(*atoms)):
                yield self._mean(
                    replace_parts(atom, lambda part: first if part == member else None)
                    for atom in atoms
                )
        yield from self._by_independence(atoms, given)
        yield from self._by_stated_value(atoms, given)
        yield from self._by_tower(atoms, given)

    def _by_independence(self, atoms: Atoms, given: Sources) -> Iterator[Polynomial]:
        for idle in [given, *[frozenset([one]) for one in sorted(given, key=str)]]:
            if idle and self._law.separates(sources(*atoms), idle, given - idle):
                self.used[PRODUCT_RULE] = None
                yield self._mean(atoms, given - idle)
        for left, _, known in self._law.independences(sources(*atoms)):
            finer = given | known
            one = [atom for atom in atoms if sources(atom) <= left | finer]
            other = [atom for atom in atoms if atom not in one]
            varies = sources(*one) - finer and other
            if varies and self._law.separates(sources(*one), sources(*other), finer):
                self.used[PRODUCT_RULE] = None
                both = product(self._mean(one, finer), self._mean(other, finer))
                yield both if finer == given else self._expected(both, given)

    def _by_stated_value(self, atoms: Atoms, given: Sources) -> Iterator[Polynomial]:
        for quantity, known, value in self._law.values(sources(*atoms)):
            fixed = tuple(atom for atom in atoms if sources(atom) <= known)
            rest = tuple(atom for atom in atoms if atom not in fixed)
            if given <= known and rest and sources(quantity) == sources(*rest):
                if any(moments_in(quantity)) or not sources(value) <= known:
                    continue
                match self.expanded(quantity):
                    case [Summand((), stated, ())] if self._ordered(stated) == rest:
                        whole = product([Summand(atoms=fixed)], self.expanded(value))
                        yield self._expected(whole, given)

    def _by_tower(self, atoms: Atoms, given: Sources) -> Iterator[Polynomial]:
        """Beside `E[Y | X]`, the rest is averaged given X. Alone with functions of X, it is Y."""
        inner = [atom for atom in atoms if isinstance(atom, Moment)]
        for atom in inner:
            if given <= (finer := sources(atom)):
                self.used[TOWER] = None
                if not sources(*atoms) <= finer:
                    yield self._expected(self._mean(atoms, finer), given)
                elif sum(sources(other) == finer for other in inner) == 1:
                    others = [other for other in atoms if other != atom]
                    yield self._mean([*others, *operands("mul", atom.args[0])], given)

    def _members(self, atoms: Atoms) -> list[tuple[RandomSymbol, list[Term]]]:
        """The atoms by member, if each is a function of one member of a family that factors."""
        groups: defaultdict[RandomSymbol, list[Term]] = defaultdict(list)
        for atom in atoms:
            member, *others = sources(atom)
            assert isinstance(member, RandomSymbol)
            is_pair = len(atoms) == 2 and atom == member and self._law.says(member, "uncorrelated")
            factors = is_pair or self._law.says(member, "independent", "iid")
            if others or not factors or len(member.indices) != 1 or any(moments_in(atom)):
                return []
            groups[member].append(atom)
        is_one_family = len({member.name for member in groups}) == 1
        return list(groups.items()) if is_one_family and 1 < len(groups) <= _MOST_MEMBERS else []

    def _over_sample(
        self, outside: Summand, members: list[tuple[RandomSymbol, list[Term]]]
    ) -> Polynomial:
        """A moment is a sum of products of cumulants, each 0 unless all its indices are equal."""
        self.used[PRODUCT_RULE] = None
        result: Polynomial = []
        for blocks in partitions(members):
            gaps = [
                a.indices[0] - b.indices[0]
                for block in blocks
                for (a, _), (b, _) in combinations(block, 2)
            ]
            factors = (*outside.factors, *map(self._cumulant, blocks))
            result += where_zero(replace(outside, factors=factors), gaps, self.spans)
        return result or constant(ZERO)

    def _cumulant(self, block: list[tuple[RandomSymbol, list[Term]]]) -> Term:
        """The joint cumulant of the block's products, were they all of its first member."""
        first = block[0][0]
        moved = [
            [
                replace_parts(x, lambda v: first if isinstance(v, RandomSymbol) else None)
                for x in own
            ]
            for _, own in block
        ]
        return add_all(
            mobius(len(parts))
            * multiply_all(
                written_out(self._mean(x for own in part for x in own)) for part in parts
            )
            for parts in partitions(moved)
        )


def _counted(summand: Summand, end: t.Symbol) -> Term:
    """A constant that is summed from 1 to n ≥ 0 is n times that constant."""
    body = multiply_all(summand.factors)
    for over in summand.ranges:
        if (over.lower, over.upper, over.where) != (ONE, end, TRUE) or over.var.name in body.free:
            raise Rejected("the terms of a sum of random length do not all have the same moments")
    return multiply_all([body, *[end] * len(summand.ranges)])


def _has_random_sum(term: Term) -> bool:
    return any(isinstance(part, t.Binder) and involves_chance(part) for part in term.walk())


def _variables(given: Atoms) -> Sources:
    if not all(isinstance(part, RandomSymbol) for part in given):
        raise Rejected("no rule conditions on anything but random variables and events")
    return frozenset(map(with_plain_indices, given))
