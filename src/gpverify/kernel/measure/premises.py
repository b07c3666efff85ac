"""What the rules about data share: how they obtain premises, and the ranges of their variables.

A rule asks `supply`, an untrusted search, for each premise, and checks what it is given.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from gpverify.claims.measure_statements import Holds, Kind, Property, Space
from gpverify.kernel.binders import is_infinite
from gpverify.kernel.errors import Rejected
from gpverify.kernel.measure.continuity import Missing, held, range_conditions
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.theorem import Context, Theorem, rule
from gpverify.library import principles as theory
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    And,
    Binder,
    Compare,
    Condition,
    Defined,
    ForAll,
    Indexed,
    Integral,
    IsInteger,
    Iterated,
    Node,
    Number,
    Symbol,
    Term,
)

Supply: TypeAlias = Callable[[Context, Condition], Theorem]


@dataclass(frozen=True)
class Premises:
    """One use of a rule: its claim, and the means to obtain what it needs."""

    context: Context
    claim: Property
    supply: Supply
    rule: str

    @property
    def space(self) -> Space:
        assert self.claim.space is not None
        return self.claim.space

    @property
    def parameter(self) -> Symbol:
        assert self.claim.parameter is not None
        return self.claim.parameter

    @property
    def prior(self) -> Term:
        assert self.claim.prior is not None
        return self.claim.prior

    @property
    def on_data(self) -> Context:
        return self.context.assume(*membership(self.space))

    @property
    def evidence(self) -> Term:
        return self.integral(self.claim.term * self.prior)

    def integral(self, body: Term) -> Term:
        return Integral(self.parameter, body, *_interval(self.context, self.parameter))

    def need(self, premise: str, wanted: Condition, context: Context | None = None) -> None:
        context = context or self.context
        try:
            theorem = self.supply(context, wanted)
        except Missing:
            raise
        except Rejected as rejection:
            raise Missing(self.rule, premise, rejection.reason) from None
        if context.use(theorem) != wanted:
            raise Missing(self.rule, premise)

    def has(self, claim: Property, context: Context | None = None) -> None:
        self.need(f"that {claim.describe()}", held(context or self.context, claim), context)

    def of_space(self, kind: Kind) -> None:
        self.has(Property((), kind, space=self.space))

    def of_likelihood(self, *kinds: Kind) -> None:
        for kind in kinds:
            self.has(Property((), kind, self.claim.term, self.parameter, self.space))

    def of_model(self, kind: Kind, event: Condition = TRUE) -> None:
        claim = self.claim
        self.has(
            Property((), kind, claim.term, claim.parameter, claim.space, claim.prior, event=event)
        )

    def check(self, satisfied: bool, premise: str) -> None:
        if not satisfied:
            raise Missing(self.rule, premise)


RULES: dict[Kind, Callable[[Context, Property, Supply], Theorem]] = {}


def structural(
    kind: Kind, name: str, *cited: theory.Principle
) -> Callable[[Callable[[Premises], None]], None]:
    def register(premises: Callable[[Premises], None]) -> None:
        def infer(context: Context, claim: Property, supply: Supply) -> Holds:
            use = Premises(context, claim, supply, name)
            use.check(claim.kind == kind, f"a claim of the kind {kind}")
            _check_scope(use)
            premises(use)
            for principle in cited:
                context.note(principle)
            return held(context, claim)

        RULES[kind] = rule(name)(infer)

    return register


def _check_scope(use: Premises) -> None:
    """The data range over all of their space, whatever the parameter, and nothing else is read."""
    claim, space = use.claim, use.space
    data, ends = space.point.name, (space.lower, space.upper, space.size)
    if space.size == OO:
        raise Missing("countability", "finitely many observations", "else it is uncountable")
    use.check(
        not any(map(space.occurs_in, (*use.context.hypotheses, *ends))),
        f"hypotheses and bounds that leave the data {data} free",
    )
    if claim.parameter is not None:
        name = claim.parameter.name
        use.check(
            not space.occurs_in(claim.parameter)
            and claim.parameter != space.index
            and all(name not in end.free for end in ends),
            f"a data space that is free of {name}",
        )
    if space.index is not None:
        size = IsInteger(space.size) & (space.size >= 0)
        use.need("a sample size that is a natural number", size)
        for node in (claim.term, claim.formula or ONE, claim.event):
            use.check(
                reads_sample(node, space, frozenset()),
                f"formulas that read {data} only inside a sum or product from 1 to {space.size}",
            )
    for end in (space.lower, space.upper):
        if not (is_infinite(end) or isinstance(end, Number)):
            use.need("bounds that are defined", space.everywhere(Defined(end)))


def reads_sample(node: Node, space: Space, indices: frozenset[Term]) -> bool:
    """Whether the data occur only at `indices`, or at those of ranges over the whole sample."""
    if isinstance(node, Indexed) and node.name == space.point.name:
        return len(node.indices) == 1 and node.indices[0] in indices
    if not isinstance(node, Binder) or not space.occurs_in(node):
        return all(reads_sample(child, space, indices) for child in node.children)
    whole = isinstance(node, Iterated | ForAll) and (node.lower, node.upper) == (ONE, space.size)
    inner = indices | {node.var} if whole else indices - {node.var}
    return (
        node.var.name not in space.size.free
        and all(reads_sample(part, space, inner) for part in node.scoped)
        and all(reads_sample(part, space, indices) for part in node.outer)
    )


def membership(space: Space) -> tuple[Condition, ...]:
    bounds = space.bounds(space.point)
    if space.index is None:
        return bounds
    if space.upper == OO and not space.lower.free:
        # Members outside the sample are never read, so they may be taken from the same range.
        return (ForAll(space.index, And(bounds), -OO, OO),)
    return (space.everywhere(And(bounds)),)


def _interval(context: Context, var: Symbol) -> tuple[Term, Term]:
    """The ends of the interval to which the hypotheses confine a variable."""
    lowers: list[Term] = []
    uppers: list[Term] = []
    for fact in range_conditions(context, var):
        match fact:
            case Compare(small, "<" | "<=", large) | Compare(large, ">" | ">=", small) if (
                var in (small, large) and var.name not in small.free & large.free
            ):
                lowers += [small] * (large == var)
                uppers += [large] * (small == var)
            case _:
                raise Missing("Bayesian models", f"{var} to range over an interval", f"see {fact}")

    def tightest(ends: list[Term], sign: int) -> Term:
        for end in ends:
            if all(o == end or provable(context, sign * (end - o) >= 0) for o in ends):
                return end
        raise Missing("Bayesian models", f"one lower and one upper bound on {var}")

    return tightest(lowers, 1) if lowers else -OO, tightest(uppers, -1) if uppers else OO
