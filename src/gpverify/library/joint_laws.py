"""The model that statements such as `y_i | λ ~ Poi(λ)` make: who depends on whom, and how.

Formulas here have a `RandomSymbol` for each random letter. Outside a moment that is a value, which
ranges over the variable's support.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import cast

from gpverify.claims.chance import (
    Variable,
    declared_random,
    key_of,
    random_symbols,
    with_random_symbols,
)
from gpverify.library.distribution_names import CONVENTIONS
from gpverify.library.distributions import Distribution
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Members, varying
from gpverify.syntax.chance.laws import HasLaw, names_a_law
from gpverify.syntax.names import family_key
from gpverify.syntax.queries import conjuncts, names, quantified, quantified_conjuncts
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import OO, TRUE, Condition, RandomSymbol, Symbol, Term
from gpverify.syntax.traversal import N, replace_parts

Observed = dict[Term, Term]  # the value of each variable; `Members` are their own


class Undetermined(Exception):
    """The hypotheses do not give the joint law that a formula needs."""


class MayDepend(Undetermined):
    """They would, if some variables were said to be independent."""


@cache
def _templates() -> dict[str, Distribution]:
    """Each distribution of the library by its label, with a plain symbol for each parameter."""
    meanings = [meaning for listed in CONVENTIONS.values() for meaning in listed]
    laws = [m.build(*[Symbol(f"#{n}") for n in range(len(m.parameters))]) for m in meanings]
    return {law.label: law for law in laws if all(type(p) is Symbol for p in law.parameters)}


def distribution(statement: HasLaw) -> Distribution:
    template = _templates()[statement.label]
    values = dict(zip(map(str, template.parameters), statement.parameters, strict=True))
    formula = unfold(template.formula(Symbol("#x")))
    return replace(
        template,
        parameters=statement.parameters,
        conditions=tuple(substitute(condition, values) for condition in template.conditions),
        lower=substitute(template.lower, values),
        upper=substitute(template.upper, values),
        formula=lambda x: substitute(formula, {**values, "#x": x}),
    )


def with_values(node: N, values: Mapping[Term, Term]) -> N:
    """The node with these values for its random symbols, none of them captured."""
    slots = {variable: Symbol(f"#{n}") for n, variable in enumerate(values)}
    marked = replace_parts(node, lambda part: slots.get(part) if isinstance(part, Term) else None)
    return substitute(marked, {slots[v].name: value for v, value in values.items()})  # type: ignore[return-value]


def as_numbers(node: N) -> N:
    """The node with a plain symbol or member for each random one."""

    def plain(part: t.Node) -> t.Node | None:
        if not isinstance(part, RandomSymbol):
            return None
        return t.Indexed(part.name, part.indices) if part.indices else Symbol(part.name)

    return replace_parts(node, plain)


@dataclass(frozen=True)
class Factor:
    """The law of one variable given its `parents`. `index` names that of a whole family."""

    statement: HasLaw
    index: str = ""

    @property
    def law(self) -> Distribution:
        return distribution(self.statement)

    @property
    def parents(self) -> tuple[RandomSymbol, ...]:
        return tuple(
            dict.fromkeys(random_symbols(*self.statement.given, *self.statement.parameters))
        )

    @property
    def has_fixed_support(self) -> bool:
        law = self.law
        return not any(random_symbols(law.lower, law.upper))

    def at(self, variable: RandomSymbol) -> "Factor":
        if not self.index:
            return self
        statement = substitute(self.statement, {self.index: variable.indices[0]})
        assert isinstance(statement, HasLaw)
        return Factor(statement)

    def everywhere(self, condition: Condition) -> Condition:
        is_general = self.index in condition.free
        return t.ForAll(Symbol(self.index), condition, -OO, OO) if is_general else condition


def _instances(stated: Iterable[Condition], indices: Collection[Term]) -> Iterator[t.Independent]:
    """Each independence that is stated for every index, as it stands and at these."""
    for quantifiers, part in quantified_conjuncts(*stated):
        if _is_general(quantifiers):
            for at in product(*[(q.var, *indices) for q in quantifiers]):
                values = {q.var.name: index for q, index in zip(quantifiers, at, strict=True)}
                yield cast(t.Independent, substitute(part, values))


def _is_general(quantifiers: Iterable[t.ForAll]) -> bool:
    return all((q.lower, q.upper) == (-OO, OO) for q in quantifiers)


class Model:
    """A letter that is conditioned on but has no law is a parameter, and must stay given."""

    def __init__(self, hypotheses: Sequence[Condition]) -> None:
        parts = list(quantified_conjuncts(*hypotheses))
        laws = [part for _, part in parts if isinstance(part, HasLaw)]
        letters = [x for law in laws for x in (law.subject, *law.given)]
        if not all(isinstance(x, Variable) for x in letters):
            raise Undetermined("a law is supposed of, or given, something that is no variable")
        keys = [key_of(x) for x in letters if isinstance(x, Variable)]
        self.keys = frozenset([*keys, *declared_random(hypotheses)])
        self._factors: dict[Term | str, Factor] = {}
        self._samples: set[str] = set()  # the families whose members are called independent
        self.independences: list[Condition] = []  # each under its quantifiers
        self.others: list[Condition] = []
        for whole in map(self.typed, conjuncts(*hypotheses)):
            for quantifiers, part in quantified_conjuncts(whole):
                self._add(quantifiers, part)
        self._order = self._sorted()

    def typed(self, node: N) -> N:
        return with_random_symbols(node, self.keys)

    def _add(self, quantifiers: tuple[t.ForAll, ...], part: Condition) -> None:
        indices = tuple(q.var for q in quantifiers)
        is_general = _is_general(quantifiers)
        match part:
            case HasLaw(RandomSymbol(name, own) as subject) if part.event == TRUE and is_general:
                factor = Factor(part, indices[0].name if indices else "")
                is_member = len(own) == 1 and own == indices
                is_plain = all(p.indices == own or not p.free for p in factor.parents)
                if not (is_plain and (is_member or not (indices or subject.free))):
                    raise Undetermined(f"no rule follows the indices of {part}")
                key = family_key(name) if is_member else subject
                if self._factors.setdefault(key, factor) != factor:
                    raise Undetermined(f"{subject} has two laws")
            case _ if names_a_law(part):
                raise Undetermined(f"state {part} with no condition, and for every index")
            case t.IsRandom(RandomSymbol(name, own), "iid" | "independent") if is_general:
                self._samples |= {name} if own == indices else set()
            case t.Independent():
                self.independences.append(quantified(quantifiers, part))
            case t.IsRandom():
                pass
            case _:
                self.others.append(quantified(quantifiers, part))

    def _node(self, variable: RandomSymbol) -> Term | str:
        """What a variable's factor is filed under, or would be."""
        family = family_key(variable.name)
        is_member = len(variable.indices) == 1 and family in self._factors
        return family if is_member else variable

    def _parents(self, node: Term | str) -> set[Term | str]:
        factor = self._factors.get(node)
        return set(map(self._node, factor.parents)) if factor else set()

    def _sorted(self) -> dict[Term | str, int]:
        if any(isinstance(x, RandomSymbol) and self._node(x) != x for x in self._factors):
            raise Undetermined("a member of a family has two laws")
        graph = {node: sorted(self._parents(node), key=str) for node in self._factors}
        try:
            return {node: n for n, node in enumerate(TopologicalSorter(graph).static_order())}
        except CycleError:
            raise Undetermined("the laws depend on each other in a circle") from None

    @property
    def factors(self) -> Collection[Factor]:
        return self._factors.values()

    @property
    def constants(self) -> frozenset[str]:
        return frozenset[str]().union(*[f.everywhere(f.statement).free for f in self.factors])

    def has_law(self, variable: Term) -> bool:
        return isinstance(variable, RandomSymbol) and self._node(variable) in self._factors

    def factor(self, variable: Term) -> Factor:
        if not (isinstance(variable, RandomSymbol) and self.has_law(variable)):
            raise Undetermined(f"no law is named for {variable}")
        return self._factors[self._node(variable)].at(variable)

    def lineage(self, variables: Iterable[Term]) -> list[RandomSymbol]:
        """The variables and all that they are drawn from, parents first."""
        pending, found = list(variables), set[RandomSymbol]()
        while pending:
            if not isinstance(variable := pending.pop(), RandomSymbol):
                raise Undetermined(f"{variable} is no variable of the model")
            if variable not in found:
                found.add(variable)
                pending += self.factor(variable).parents if self.has_law(variable) else ()
        return sorted(found, key=lambda x: (self._order.get(self._node(x), -1), str(x)))

    def require_product(self, variables: Collection[RandomSymbol], many: Collection[str]) -> None:
        """The joint law of a `lineage` must be the product of its factors.

        `many` names the families of which one member stands for several.
        """
        nodes = [self._node(variable) for variable in variables]
        for variable, node in zip(variables, nodes, strict=True):
            if isinstance(node, str) and (nodes.count(node) > 1 or variable.name in many):
                factor = self._factors[node]
                is_sample = variable.name in self._samples and not factor.parents
                if factor.statement.independence == "unstated" and not is_sample:
                    raise MayDepend(f"the {factor.statement.subject} are not called independent")
            if node in self._factors and not self._is_apart_from_kin(variable, variables):
                raise MayDepend(f"it is not said how {variable} depends on its parents' families")
        left = set(nodes)
        while drawn := sorted(left & self._factors.keys(), key=str):
            parents = set[Term | str]().union(*map(self._parents, left))
            last = next((x for x in drawn if x not in parents and self._is_apart(x, left)), None)
            if last is None:
                listed = ", ".join(sorted({variable.name for variable in variables}))
                raise MayDepend(f"it is not said how {listed} depend on each other")
            left.remove(last)
        if not left <= set[Term | str]().union(*map(self._parents, nodes)):
            raise Undetermined(f"no law is named for {', '.join(sorted(map(str, left)))}")

    def _is_apart(self, node: Term | str, among: set[Term | str]) -> bool:
        """Whether a variable is independent of the others, given its parents."""
        parents = self._parents(node)
        rest = among - parents - {node}
        if not rest or self._factors[node].statement.independence == "all":
            return True
        return self._is_called_apart(node, rest, parents)

    def _is_apart_from_kin(self, variable: RandomSymbol, among: Iterable[RandomSymbol]) -> bool:
        """The same for the other members of its parents' families: `Z | X_1` says nothing of `X_2`.

        Independent members `y_i | θ_i` are so given the whole family θ.
        """
        node, parents = self._node(variable), set[Term | str](self.factor(variable).parents)
        said, families = self._factors[node], self._parents(node)
        if said.statement.independence == "members":
            families -= {self._node(parent) for parent in said.parents if parent.free}
        kin = set[Term | str](x for x in among if self._node(x) in families) - parents
        if not kin or said.statement.independence == "all":
            return True
        return self._is_called_apart(variable, kin, parents)

    def _is_called_apart(
        self, node: Term | str, rest: set[Term | str], parents: set[Term | str]
    ) -> bool:
        indices = {i for x in rest if isinstance(x, RandomSymbol) for i in x.indices}
        return any(
            node in own and rest <= {*other} and {*x.given} <= parents <= {*x.given, *own, *other}
            for x in _instances(self.independences, indices)
            for own, other in ((x.left, x.right), (x.right, x.left))
        )

    def observed(self, given: Sequence[Term], event: Condition) -> tuple[Observed, Condition]:
        """What is conditioned on: variables with their values, and the rest of the event."""
        values: Observed = {}
        for value in given:  # under ∫ … dθ, the θ of E[y | θ] is bound
            variable = self.typed(value)
            if not isinstance(variable, RandomSymbol | Members):
                raise Undetermined(f"no rule conditions on {value}")
            values[variable] = value
        rest: list[Condition] = []
        for part in conjuncts(event):
            match part:
                case t.Compare(RandomSymbol() as x, "=", value) if x not in values:
                    is_value = value == x or not varying(value)
                    values |= {x: value} if is_value else {}
                    rest += [] if is_value else [part]
                case _:
                    rest.append(part)
        return values, rest[0] if len(rest) == 1 else t.And(tuple(rest))

    def domain(self, *nodes: t.Node) -> list[Condition]:
        """What the laws imply of the constants, and of the values that these nodes hold."""
        present = {key_of(variable) for variable in random_symbols(*nodes)}
        found: list[Condition] = []
        for factor in self.factors:
            law, subject = factor.law, factor.statement.subject
            for condition in (*law.conditions, *law.support(subject)):
                if all(self._is_free(x, present) for x in random_symbols(condition)):
                    found.append(factor.everywhere(condition))
        return found

    def _is_free(self, variable: RandomSymbol, present: set[str]) -> bool:
        return key_of(variable) in present or not self.has_law(variable)

    def ranges(self) -> Iterator[tuple[list[Condition], Condition]]:
        """Each condition on parameters that are drawn, with the supports that must ensure it."""
        for factor in self.factors:
            for condition in factor.law.conditions:
                drawn = list(filter(self.has_law, self.lineage(random_symbols(condition))))
                supports = [c for x in drawn for c in self.factor(x).law.support(x)]
                whole = [t.IsInteger(Symbol(factor.index))] if factor.index else []
                yield from [(whole + supports, condition)] if drawn else ()

    def require_uncaptured(self, binder: t.Binder) -> None:
        """In `∫ P(X > t) dt` the t of `X ~ Poi(t)` is another one. A derivative does move it."""
        is_slope = isinstance(binder, t.Derivative) and binder.at == binder.var
        if binder.var.name in self.constants and not is_slope:
            raise Undetermined(f"{binder.var} is both bound here and a parameter of a law")
        if binder.var.name in names(*map(as_numbers, varying(binder.scoped[0]))) & self.keys:
            raise Undetermined(f"{binder.var} is both bound here and random")
