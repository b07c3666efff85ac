"""What the hypotheses of a goal say about its symbols and families."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import cast

from gpverify.numeric.arithmetic.functions import FUNCTIONS
from gpverify.numeric.arithmetic.records import Trait
from gpverify.numeric.decide import Exact
from gpverify.numeric.sampling.elimination import implied_equations
from gpverify.numeric.sampling.narrowing import narrow
from gpverify.numeric.sampling.regions import ANYTHING, INTEGERS, Region
from gpverify.numeric.sampling.unknowns import (
    Unknown,
    UnsolvableError,
    indices_of,
    integer_value,
    member,
    partially_evaluate,
)
from gpverify.syntax.infinities import direction
from gpverify.syntax.names import family_key
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.queries import families, names, quantified, quantified_conjuncts
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    TRUE,
    And,
    Apply,
    Compare,
    Condition,
    Defined,
    ForAll,
    Indexed,
    Integral,
    IsInteger,
    Iterated,
    Limit,
    Node,
    Not,
    Number,
    Symbol,
    Term,
    as_term,
)

_WASTE = 1_500_000  # in the evaluator's operations


@lru_cache(maxsize=1 << 12)
def is_costly(node: Node) -> bool:
    """Whether it holds an integral, a series or a limit."""
    return any(
        isinstance(part, Integral | Limit) or (isinstance(part, Iterated) and _is_endless(part))
        for part in node.walk()
    )


def _is_endless(binder: Iterated | ForAll) -> bool:
    return bool(direction(binder.lower) or direction(binder.upper))


@dataclass(frozen=True)
class FamilyRule:
    """A hypothesis about all members of families.

    If its members all have the bound variables as their indices, `order` gives the place of each
    variable among them. `region` is set if it only bounds a member.
    """

    binders: tuple[ForAll, ...]
    body: Condition
    families: frozenset[str]
    order: tuple[int, ...] | None = None
    region: Region | None = None

    def _covers(self, indices: Sequence[int], values: Mapping[Unknown, Exact]) -> bool:
        for binder, index in zip(self.binders, indices, strict=True):
            try:
                if not direction(binder.lower) and index < integer_value(binder.lower, values):
                    return False
                if not direction(binder.upper) and index > integer_value(binder.upper, values):
                    return False
            except UnsolvableError:
                return True  # to obey the rule needlessly does no harm
            if binder is not self.binders[-1]:
                values = ChainMap({binder.var: Fraction(index)}, cast(dict[Unknown, Exact], values))
        return True

    def applies(self, indices: Sequence[int], values: Mapping[Unknown, Exact]) -> bool:
        """Whether a rule with an `order` speaks of the members with these indices."""
        assert self.order is not None
        return len(indices) == len(self.order) and self._covers(
            [indices[at] for at in self.order], values
        )

    def instances(
        self, near: Iterable[tuple[int, ...]], values: Mapping[Unknown, Exact]
    ) -> list[Condition]:
        """The body wherever it may speak of members with the indices in `near`."""
        variables = [binder.var.name for binder in self.binders]
        choices: Iterable[tuple[int, ...]]
        if (order := self.order) is not None:
            choices = dict.fromkeys(
                tuple(each[at] for at in order) for each in near if len(each) == len(order)
            )
        else:
            around = {index + shift for each in near for index in each for shift in (-1, 0, 1)}
            choices = product(sorted(around), repeat=len(variables))
        return [
            substitute(self.body, dict(zip(variables, map(as_term, indices), strict=True)))
            for indices in choices
            if self._covers(indices, values)
        ]

    @property
    def whole(self) -> Condition | None:
        """The rule as one condition, if its ranges are finite."""
        return None if any(map(_is_endless, self.binders)) else quantified(self.binders, self.body)


def _requirements(
    condition: Condition, outer: tuple[ForAll, ...] = ()
) -> Iterator[tuple[tuple[ForAll, ...], Condition]]:
    """The conjuncts under their quantifiers, each after the simpler conditions that it implies."""
    for inner, part in quantified_conjuncts(condition):
        binders = (*outer, *inner)
        match part:
            case Not(ForAll(_, _, lower, upper) as denied) if not _is_endless(denied):
                yield binders, lower <= upper
            case Defined(term):
                for need in _needs(term):
                    yield from _requirements(need, binders)
        yield binders, part


def _needs(term: Term) -> Iterator[Condition]:
    """Conditions without which the term is undefined. They steer the choice of values."""
    if isinstance(term, Apply):
        for arg in term.args:
            yield from _needs(arg)
        if Trait.NARROW_DOMAIN in FUNCTIONS[term.op].traits and not is_costly(term):
            yield OPERATORS[term.op].domain(*term.args)
    elif isinstance(term, Iterated) and term.where == TRUE and not _is_endless(term):
        for need in filter(families, _needs(term.body)):
            yield ForAll(term.var, need, term.lower, term.upper)


def _bounded(condition: Condition) -> Unknown | None:
    """The unknown, if the condition only makes it whole or compares it with a rational."""
    match condition:
        case IsInteger(Symbol() | Indexed() as unknown):
            return unknown
        case Compare(Symbol() | Indexed() as unknown, _, limit) | Compare(
            limit, _, Symbol() | Indexed() as unknown
        ):
            try:
                return unknown if isinstance(partially_evaluate(limit, {}), Number) else None
            except UnsolvableError:
                return None
    return None


def _rule(binders: tuple[ForAll, ...], body: Condition) -> FamilyRule:
    variables = [binder.var for binder in binders]
    used, *others = {part.indices for part in body.walk() if isinstance(part, Indexed)} or [()]
    if others or len(used) != len(variables) or set(used) != set(variables):
        return FamilyRule(binders, body, families(body))
    region, subject = None, _bounded(body)
    if isinstance(subject, Indexed):
        at_one: dict[Unknown, Exact] = dict.fromkeys(variables, Fraction(1))
        region = narrow(body, member(subject.name, (1,) * len(used)), at_one, lambda _: ANYTHING)
    return FamilyRule(binders, body, families(body), tuple(map(used.index, variables)), region)


def _indices(hypotheses: Sequence[Condition]) -> set[Term]:
    """The free indices in hypotheses. One about x_t is false unless t is whole."""
    return {
        index
        for hypothesis in hypotheses
        for part in hypothesis.walk()
        if isinstance(part, Indexed) and part.free <= hypothesis.free
        for index in part.indices
    }


def _transcendental(condition: Condition) -> Iterator[str]:
    """The symbols that an equation has in several exponents or logarithms."""
    if isinstance(condition, Compare) and condition.op == "=":
        parts = [x for x in condition.walk() if isinstance(x, Apply)]
        inside = [x.args[-1].free for x in parts if x.op in ("exp", "log", "pow")]
        yield from (name for name in condition.free if sum(name in x for x in inside) > 1)


def separate(
    hypotheses: Sequence[Condition], subject: Node
) -> tuple[list[Condition], list[Condition]]:
    """The hypotheses that bear on the subject, also through each other, and the rest."""
    held = [names(hypothesis) for hypothesis in hypotheses]
    reached = names(subject)
    while (wider := reached.union(*[n for n in held if n & reached])) != reached:
        reached = wider
    paired = list(zip(hypotheses, held, strict=True))
    return [h for h, n in paired if n & reached], [h for h, n in paired if not n & reached]


class Domain:
    """The points that satisfy the hypotheses, with a value for each symbol of `subject`.

    `symbols` are in the order in which they get values, and `written` in that of the text.
    `bounds` holds the region of each. `constraints` are the hypotheses that say more.
    `exceptions` are the conditions on all indices that some index has to break.
    """

    def __init__(self, hypotheses: Sequence[Condition], subject: Node = TRUE) -> None:
        nodes = [*hypotheses, subject]
        parts = [part for node in nodes for part in node.walk()]
        free = frozenset[str]().union(*[node.free for node in nodes])
        symbols = list(dict.fromkeys(p for p in parts if isinstance(p, Symbol) and p.name in free))
        members = [part for part in parts if isinstance(part, Indexed)]
        self.families = {part.name: len(part.indices) for part in members}
        self.costly = any(map(is_costly, nodes))
        indices = _indices(hypotheses)
        self.bounds = {s: INTEGERS if s in indices else ANYTHING for s in symbols}
        self.rules: list[FamilyRule] = []
        self.constraints: list[Condition] = []
        self._sort_out(hypotheses)
        denials = [c.part for c in self.constraints if isinstance(c, Not)]
        self.exceptions = [part for part in denials if isinstance(part, ForAll)]
        self.most_terms = self._most_terms(parts)
        self.definitions = self._definitions()
        self.written = symbols
        self._hard_to_solve_for = {name for c in self.constraints for name in _transcendental(c)}
        self.symbols = sorted(symbols, key=self._rank)
        self.lengths = [s for s in self.symbols if s.name in self.most_terms]
        self._credit = _WASTE

    def count(self, is_found: bool, work: int) -> None:
        """Note a point that was built. Each that meets the hypotheses pays for more that do not."""
        self._credit += _WASTE if is_found else -work

    @property
    def is_barren(self) -> bool:
        """Whether so much was spent on points that the hypotheses refuse that no more are built."""
        return self._credit < 0

    def _sort_out(self, hypotheses: Sequence[Condition]) -> None:
        """Make each hypothesis a rule about families, a bound on a symbol or a constraint."""
        for binders, body in dict.fromkeys(c for h in hypotheses for c in _requirements(h)):
            if binders:
                self.rules.append(_rule(binders, body))
            elif isinstance(_bounded(body), Symbol):
                self._tighten(body)
            else:
                self.constraints.append(body)
        nonzero = [symbol for symbol, region in self.bounds.items() if Fraction(0) not in region]
        self.constraints[:0] = implied_equations(self.constraints, nonzero)
        for constraint in self.constraints * 2:
            self._tighten(constraint)

    def _most_terms(self, parts: list[Node]) -> dict[str, int]:
        """How large each symbol or family may be that sets the length of a sum or product."""
        most: dict[str, int] = {}
        tied = families(And(tuple(self.constraints)))
        for part in parts:
            if isinstance(part, Iterated | ForAll) and not _is_endless(part):
                nested = any(isinstance(inner, Iterated) for inner in part.body.walk())
                limit = 40 if nested or self.costly or families(part) else 1000
                if families(part) and (nested or families(part.upper) or families(part) & tied):
                    limit = 12  # the work of building such data grows with the square
                for name in sorted(names(part.lower) | names(part.upper)):
                    most[name] = min(limit, most.get(name, limit))
        return most

    def _tighten(self, condition: Condition) -> None:
        for name in sorted(condition.free):
            symbol = Symbol(name)
            self.bounds[symbol] &= narrow(condition, symbol, {}, self.region)

    def _definitions(self) -> dict[Symbol, Term]:
        """The symbols that take their values last, each with the formula that fixes it."""
        found: dict[Symbol, Term] = {}
        for constraint in self.constraints:
            match constraint:
                case Compare(Symbol(name) as symbol, "=", term) | Compare(
                    term, "=", Symbol(name) as symbol
                ) if name not in term.free and name not in self.most_terms:
                    found.setdefault(symbol, term)
                case Compare(lhs, "=", rhs) if families(constraint):
                    # Solving for a parameter is far likelier to succeed than for a last member.
                    free = [s for s in self.bounds if s.name in constraint.free and s not in found]
                    for symbol in [s for s in free if self.bounds[s] == ANYTHING][-1:]:
                        found[symbol] = lhs - rhs
        return found

    def _rank(self, symbol: Symbol) -> tuple[bool, ...]:
        whole = self.bounds[symbol].integer
        is_easy = symbol.name not in self._hard_to_solve_for
        return symbol in self.definitions, not whole, symbol.name not in self.most_terms, is_easy

    def longest(self, unknown: Unknown) -> int | None:
        """How large the unknown may be, if it sets the length of a sum or product."""
        is_member = isinstance(unknown, Indexed)
        return self.most_terms.get(family_key(unknown.name) if is_member else unknown.name)

    def region(self, unknown: Unknown, values: Mapping[Unknown, Exact] | None = None) -> Region:
        """What simple bounds allow."""
        if isinstance(unknown, Symbol):
            return self.bounds[unknown]
        region, indices = ANYTHING, indices_of(unknown)
        for rule in self.rules:
            if (
                rule.region
                and unknown.name in rule.families
                and rule.applies(indices, values or {})
            ):
                region = rule.region if region is ANYTHING else region & rule.region
        return region
