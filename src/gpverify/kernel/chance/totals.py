"""A normal form for formulas in densities: products of marginals, with totals worked out.

Every law is taken as regular: its densities are positive, and its totals converge absolutely and
may be differentiated inside.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from gpverify.claims.chance import involves_chance
from gpverify.kernel.chance.expectation import definition
from gpverify.kernel.chance.marginals import (
    Independences,
    Marginal,
    Powers,
    Variables,
    multiplied,
    raised,
    subsets,
)
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Total, varying
from gpverify.syntax.operators import log
from gpverify.syntax.substitution import add_all, multiply_all

_MOST_SUMMANDS, _MOST_POWER, _MOST_SLOTS = 400, 4, 8


@dataclass(frozen=True)
class Summand:
    """The product of some marginals and of other `factors`, which are never cancelled."""

    powers: Powers = frozenset()
    factors: tuple[t.Term, ...] = ()

    def __mul__(self, other: "Summand") -> "Summand":
        return Summand(multiplied(self.powers, other.powers), self.factors + other.factors)

    @property
    def term(self) -> t.Term:
        powers = [m.term if k == 1 else m.term**k for m, k in self.powers]
        return multiply_all(sorted([*powers, *self.factors], key=str))


Form = list[Summand]


def written_out(form: Form) -> t.Term:
    return add_all(sorted((summand.term for summand in form), key=str))


def _product(*forms: Form) -> Form:
    result = [Summand()]
    for form in forms:
        if len(result) * len(form) > _MOST_SUMMANDS:
            raise Rejected("multiplied out, the densities have too many terms")
        result = [a * b for a in result for b in form]
    return result


def _factor(term: t.Term) -> Form:
    return [Summand(factors=() if term == t.ONE else (term,))]


def _vanished(summand: Summand) -> Form:
    """0 times the constants that may be undefined, as in the derivative of `p(x)/b` by θ."""
    kept = [
        x for x in summand.factors if x.children and not involves_chance(x) and literal(x) is None
    ]
    return [Summand(factors=(t.ZERO, *kept))] if kept else []


class Totals:
    def __init__(self, independences: Independences) -> None:
        self._independences = independences
        self._bodies: dict[t.Term, Summand] = {}  # of the totals that are left as they are
        self.positive: set[t.Term] = set()  # those among them whose body is

    def reduced(self, term: t.Term) -> t.Term:
        return written_out(self.form(term)) if involves_chance(term) else term

    def form(self, term: t.Term) -> Form:
        if not involves_chance(term):
            return _factor(term)
        match term:
            case t.RandomSymbol():
                return _factor(term)
            case Density():
                return [Summand(self._density(term))]
            case Total(_, over, body):
                return self._total(_variables(over), self.form(body))
            case Information():
                return self._information(term)
            case t.Moment():
                return self._moment(term)
            case t.Apply(op, args):
                return self._applied(op, args)
            case t.Opaque(_, args):
                return _factor(replace(term, args=tuple(map(self.reduced, args))))
            case t.Derivative(var, body, at) if at == var:
                summands = self.form(body)
                return [x for one in summands for x in self._slope(one, var) or _vanished(one)]
        raise Rejected(f"no rule takes densities through {term}")

    def _density(self, node: Density) -> Powers:
        slots = node.arguments
        if len(_variables([x for x, _ in slots])) < len(slots):
            raise Rejected(f"{node} names a variable twice")
        if any(
            isinstance(part, t.Moment | Total | Density | Information)
            for part in list(node.walk())[1:]
        ):
            raise Rejected(f"no rule applies to the arguments of {node}")
        law, joint = (node.law, node.parameters), self._independences.joint
        given = frozenset(slots[len(node.variables) :])
        return multiplied(joint(law, frozenset(slots)), raised(joint(law, given), -1))

    def _applied(self, op: str, args: tuple[t.Term, ...]) -> Form:
        match op, args:
            case "add", _:
                return [summand for arg in args for summand in self.form(arg)]
            case "mul", _:
                return _product(*map(self.form, args))
            case "neg", (arg,):
                return _product(_factor(-t.ONE), self.form(arg))
            case "div", (top, bottom):
                return _product(self.form(top), self._one_over(self.form(bottom)))
            case "pow", (base, t.Number(k)) if k in range(1, _MOST_POWER + 1):
                return _product(*[self.form(base)] * int(k))
            case "log", (arg,):
                return self._logarithm(self.form(arg))
            case "logb", (arg, base) if not involves_chance(base):
                return _product(_factor(1 / log(base)), self._logarithm(self.form(arg)))
        return _factor(t.Apply(op, tuple(map(self.reduced, args))))

    def _one_over(self, form: Form) -> Form:
        if len(form) != 1:
            return _factor(1 / written_out(form))
        return [Summand(raised(form[0].powers, -1), tuple(1 / x for x in form[0].factors))]

    def _logarithm(self, form: Form) -> Form:
        if len(form) != 1:
            return _factor(log(written_out(form)))
        found = [Summand(factors=(t.as_term(k), log(m.term))) for m, k in form[0].powers]
        rest = Summand(factors=form[0].factors)
        return found + (_factor(log(rest.term)) if rest.factors else [])

    def _information(self, node: Information) -> Form:
        def entropy(*variables: t.Term) -> t.Term:
            own = tuple(_variables(variables))
            joint = Density("p", own, own)
            return -Total("sum", own, joint * log(joint)) if own else t.ZERO

        every = node.left + node.right + node.given
        if node.kind != "H" and len(set(every)) < len(every):
            raise Rejected(f"{node} may be infinite")
        whole = entropy(*node.left, *node.given) - entropy(*node.given)
        if node.kind == "I":
            whole += entropy(*node.right, *node.given) - entropy(*every)
        return self.form(whole if node.base == t.EULER else whole / log(node.base))

    def _moment(self, node: t.Moment) -> Form:
        if node.event != t.TRUE or node.kind == "P":
            raise Rejected(f"no rule relates {node} to densities")
        if node.kind != "E":
            return self.form(definition(node))
        quantity, given = node.args[0], tuple(_variables(node.given))
        own = tuple(_variables(varying(quantity)).difference(given))
        if not own:
            return self.form(quantity)
        return self.form(Total("sum", own, Density("p", own, own, given, given) * quantity))

    def _slope(self, summand: Summand, var: t.Symbol) -> Form:
        """The product rule. Each marginal that varies has a derivative of its own."""
        found: Form = []
        for marginal, power in summand.powers:
            found += _product([summand], _factor(t.as_term(power)), self._score(marginal, var))
        for place, factor in enumerate(summand.factors):
            others = replace(
                summand, factors=summand.factors[:place] + summand.factors[place + 1 :]
            )
            match factor:
                case _ if var.name not in factor.free:
                    continue
                case t.Apply("log", (Density() as inside,)):
                    ((marginal, _),) = self._density(inside)
                    slope = self._score(marginal, var)
                case Total(_, over):
                    slope = self._total(frozenset(over), self._slope(self._bodies[factor], var))
                case _:
                    raise Rejected(f"no rule differentiates {factor}")
            found += _product([others], slope)
        return found

    def _score(self, marginal: Marginal, var: t.Symbol) -> Form:
        """The derivative of the marginal's logarithm."""
        if var.name not in marginal.term.free:
            return []
        if any(var.name in part.free for slot in marginal.slots for part in slot):
            raise Rejected(f"no rule differentiates {marginal.term} by its argument")
        return [Summand(frozenset([(marginal, -1)]), (t.Derivative(var, marginal.term, var),))]

    def _total(self, over: Variables, form: Form) -> Form:
        return [
            self._summed(over, summand) for summand in form if t.ZERO not in summand.factors
        ] + [summand for summand in form if t.ZERO in summand.factors]

    def _summed(self, over: Variables, summand: Summand) -> Summand:
        """Inner totals are merged in, variables are summed out, and the rest is split in parts."""
        for place, factor in enumerate(summand.factors):
            if isinstance(factor, Total) and varying(factor) & over:
                rest = replace(
                    summand, factors=summand.factors[:place] + summand.factors[place + 1 :]
                )
                if (varying(rest.term) | over).isdisjoint(factor.over):
                    return self._summed(over.union(factor.over), rest * self._bodies[factor])
        for variable in sorted(over, key=str):
            if (simpler := self._without(variable, summand)) is not None:
                return self._summed(over - {variable}, simpler)
        parts = [Summand(frozenset([item])) for item in summand.powers]
        parts += [Summand(factors=(factor,)) for factor in summand.factors]
        result = Summand()
        for variables, own in _components(over, parts):
            if variables:
                whole = Total("sum", tuple(sorted(variables, key=str)), own.term)
                self._bodies[whole] = own
                self.positive |= set() if own.factors else {whole}
                own = Summand(factors=(whole,))
            result *= own
        return result

    def _without(self, variable: t.Term, summand: Summand) -> Summand | None:
        """The sum over a variable on which the summand depends as one joint density does."""
        powers = frozenset(item for item in summand.powers if item[0].depends_on(variable))
        factors = [factor for factor in summand.factors if variable in varying(factor)]
        match factors:
            case [t.Derivative(var, Density() as inside)] if not powers:
                return self._slope_without(variable, summand, factors[0], var, inside)
        slots = frozenset(slot for marginal, _ in powers for slot in marginal.slots)
        laws = {marginal.law for marginal, _ in powers}
        if factors or len(laws) != 1 or not _is_summable(variable, slots, *laws):
            return None
        (law,), joint, values = laws, self._independences.joint, dict(slots)
        for others in subsets(values.keys() - {variable}) if len(slots) <= _MOST_SLOTS else ():
            rest = frozenset((x, values[x]) for x in others)
            whole = joint(law, rest | {(variable, variable)})
            if powers == {item for item in whole if item[0].depends_on(variable)}:
                kept = multiplied(summand.powers, raised(whole, -1), joint(law, rest))
                return replace(summand, powers=kept)
        return None

    def _slope_without(
        self, variable: t.Term, summand: Summand, factor: t.Term, var: t.Symbol, inside: Density
    ) -> Summand | None:
        """∑_z ∂p(x, z)/∂θ = ∂p(x)/∂θ, which is 0 if no x is left."""
        law, slots = (inside.law, inside.parameters), frozenset(inside.arguments)
        if not _is_summable(variable, slots, law):
            return None
        rest = self._independences.joint(law, slots - {(variable, variable)})
        slopes = self._slope(Summand(rest), var) or _factor(t.ZERO)
        others = tuple(x for x in summand.factors if x != factor)
        return replace(summand, factors=others) * slopes[0] if len(slopes) == 1 else None


def _is_summable(
    variable: t.Term, slots: frozenset[tuple[t.Term, t.Term]], law: tuple[str, tuple[t.Term, ...]]
) -> bool:
    """Whether the variable stands as its own value and nowhere else, and each other has one."""
    elsewhere = [value for x, value in slots if x != variable] + list(law[1])
    is_single = len(dict(slots)) == len(slots) and (variable, variable) in slots
    return is_single and not any(variable in varying(part) for part in elsewhere)


def _components(over: Variables, parts: Sequence[Summand]) -> Iterator[tuple[Variables, Summand]]:
    """The parts, grouped so that no two groups share a variable that is summed over."""
    groups = [(frozenset([variable]), Summand()) for variable in over]
    for part in parts:
        variables = varying(part.term) & over
        for group in [group for group in groups if group[0] & variables]:
            groups.remove(group)
            variables, part = variables | group[0], part * group[1]
        groups.append((variables, part))
    return iter(groups)


def _variables(parts: Iterable[t.Term]) -> Variables:
    found = frozenset(parts)
    if other := next((x for x in found if not isinstance(x, t.RandomSymbol)), None):
        raise Rejected(f"no rule takes {other} for one variable")
    return found
