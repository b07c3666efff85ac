"""Rules R6 to R10: countable data, sections, nonnegative series, kernels and Bayes' theorem.

A rule asks `supply`, an untrusted search, for each premise, and checks what it is given.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from gpverify.kernel import measure_continuity
from gpverify.kernel.binders import enter, is_infinite
from gpverify.kernel.conditions import provable, require
from gpverify.kernel.measure_continuity import Missing
from gpverify.kernel.theorem import Context, Rejected, Theorem, rule
from gpverify.library import measure as theory
from gpverify.syntax.rewriting import fresh, substitute
from gpverify.syntax.structure import Holds, Kind, Property, Space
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
    Product,
    Sum,
    Symbol,
    Term,
)

Supply: TypeAlias = Callable[[Context, Condition], Theorem]


@dataclass(frozen=True)
class _Premises:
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
        return self.context.assume(*_membership(self.space))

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
        self.need(f"that {claim.describe()}", Holds(claim), context)

    def of_space(self, kind: Kind) -> None:
        self.has(Property((), kind, space=self.space))

    def of_likelihood(self, *kinds: Kind) -> None:
        for kind in kinds:
            self.has(Property((), kind, self.claim.term, self.parameter, self.space))

    def of_model(self, kind: Kind, event: Condition = TRUE) -> None:
        self.has(replace(self.claim, kind=kind, formula=None, event=event, future=None))

    def check(self, satisfied: bool, premise: str) -> None:
        if not satisfied:
            raise Missing(self.rule, premise)


RULES: dict[Kind, Callable[[Context, Property, Supply], Theorem]] = {}


def _structural(
    kind: Kind, name: str, *cited: theory.Principle
) -> Callable[[Callable[[_Premises], None]], None]:
    def register(premises: Callable[[_Premises], None]) -> None:
        def infer(context: Context, claim: Property, supply: Supply) -> Condition:
            use = _Premises(context, claim, supply, name)
            use.check(claim.kind == kind and not claim.hypotheses, f"a claim of the kind {kind}")
            _check_scope(use)
            premises(use)
            for principle in cited:
                context.note(principle)
            return Holds(claim)

        RULES[kind] = rule(name)(infer)

    return register


def _check_scope(use: _Premises) -> None:
    """The data range over all of their space, whatever the parameter, and nothing else is read."""
    claim, space = use.claim, use.space
    data, ends = space.point.name, (space.lower, space.upper, space.size)
    if space.size == OO:
        raise Missing("R6 (countability)", "finitely many observations", "else it is uncountable")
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
                _reads_sample(node, space, frozenset()),
                f"formulas that read {data} only inside a sum or product from 1 to {space.size}",
            )
    for end in (space.lower, space.upper):
        if not is_infinite(end):
            use.need("bounds that are defined", space.everywhere(Defined(end)))


def _reads_sample(node: Node, space: Space, indices: frozenset[Term]) -> bool:
    """Whether the data occur only at `indices`, or at those of ranges over the whole sample."""
    if isinstance(node, Indexed) and node.name == space.point.name:
        return len(node.indices) == 1 and node.indices[0] in indices
    if not isinstance(node, Binder) or not space.occurs_in(node):
        return all(_reads_sample(child, space, indices) for child in node.children)
    whole = isinstance(node, Iterated | ForAll) and (node.lower, node.upper) == (ONE, space.size)
    inner = indices | {node.var} if whole else indices - {node.var}
    return (
        node.var.name not in space.size.free
        and all(_reads_sample(part, space, inner) for part in node.scoped)
        and all(_reads_sample(part, space, indices) for part in node.outer)
    )


def _membership(space: Space) -> tuple[Condition, ...]:
    bounds = space.bounds(space.point)
    if space.index is None:
        return bounds
    if space.upper == OO and not space.lower.free:
        # Members outside the sample are never read, so they may be taken from the same range.
        return (ForAll(space.index, And(bounds), -OO, OO),)
    return (space.everywhere(And(bounds)),)


def _about(context: Context, var: Symbol) -> list[Condition]:
    return [fact for fact in context.facts if var.name in fact.free]


def _interval(context: Context, var: Symbol) -> tuple[Term, Term]:
    """The ends of the interval to which the hypotheses confine a variable."""
    lowers: list[Term] = []
    uppers: list[Term] = []
    for fact in _about(context, var):
        match fact:
            case Compare(small, "<" | "<=", large) | Compare(large, ">" | ">=", small) if (
                var in (small, large) and var.name not in small.free & large.free
            ):
                lowers += [small] * (large == var)
                uppers += [large] * (small == var)
            case _:
                raise Missing("R10 (Bayes)", f"{var} to range over an interval", f"see {fact}")

    def tightest(ends: list[Term], sign: int) -> Term:
        for end in ends:
            if all(o == end or provable(context, sign * (end - o) >= 0) for o in ends):
                return end
        raise Missing("R10 (Bayes)", f"one lower and one upper bound on {var}")

    return tightest(lowers, 1) if lowers else -OO, tightest(uppers, -1) if uppers else OO


@_structural("boxes", "R6 (countability)")
def _(use: _Premises) -> None:
    """A point lies in the box whose edge M is its largest coordinate in absolute value."""
    space, start = use.space, use.claim.formula
    use.check(space.whole, "whole-number data")
    if start is not None:
        use.check(not space.occurs_in(start), "boxes that are free of the data")
        covered = space.everywhere(space.point >= start)
        use.need("boxes that cover the space", covered, use.on_data)


@_structural("discrete", "R6 (countability)", theory.COUNTABLE_UNION, theory.COUNTABLE_CHOICE)
def _(use: _Premises) -> None:
    use.of_space("boxes")


@_structural("preimage", "R7 (sections)")
def _(use: _Premises) -> None:
    use.need("a term that is defined on all data", Defined(use.claim.term), use.on_data)


@_structural("jointly measurable", "R7 (sections)", theory.COUNTABLE_UNION)
def _(use: _Premises) -> None:
    use.check(use.space.whole, f"a countable discrete data space, which {use.space} is not")
    use.of_space("discrete")
    use.has(Property((), "Borel", use.claim.term, use.parameter), use.on_data)
    use.of_likelihood("preimage")


def _nonnegative_series(use: _Premises) -> None:
    use.of_space("discrete")
    use.need("nonnegative terms", use.claim.term >= 0, use.on_data)


_structural("box sums", "R8 (series)", theory.MONOTONE_LIMIT)(_nonnegative_series)
_structural("measure", "R8 (series)", theory.TONELLI)(_nonnegative_series)


@_structural("measurable sums", "R8 (series)", theory.BOREL)
def _(use: _Premises) -> None:
    """The sums take values in [0, ∞]."""
    use.of_likelihood("box sums")
    use.has(Property((), "Borel", use.claim.term, use.parameter), use.on_data)


@_structural("unit mass", "R9 (product mass)", theory.TONELLI)
def _(use: _Premises) -> None:
    """By induction on the sample size, summing out one coordinate at a time."""
    use.of_space("discrete")
    context, space, factor = use.context, use.space, use.claim.term
    if space.index is not None:
        match factor:
            case Product(_, _, where, lower, upper) if (
                where == TRUE and lower == ONE and upper == space.size
            ):
                taken = context.free | factor.free | space.lower.free | space.upper.free
                context, entered = enter(context, factor, fresh(space.index.name, taken).name)
            case _:
                raise Missing(use.rule, f"a product over 1..{space.size} with one factor a count")
        at = {space.index.name: entered.var}
        lower, upper = substitute(space.lower, at), substitute(space.upper, at)
        count = fresh("k", taken | {n.name for n in entered.walk() if isinstance(n, Symbol)})
        factor = _replaced(entered.body, Indexed(space.point.name, (entered.var,)), count)
        use.check(not space.occurs_in(factor), "factors that each read their own count only")
        space = Space(count, lower, upper, whole=True)
    assert isinstance(space.point, Symbol)
    use.need("nonnegative factors", factor >= 0, context.assume(*_membership(space)))
    total = Sum(space.point, factor, TRUE, space.lower, space.upper)
    use.need("factors of total mass 1", total.eq(1), context)


def _replaced(term: Term, member: Indexed, count: Symbol) -> Term:
    """`count` for the member, except under a binder, which might rebind its index."""

    def visit(node: Node) -> Node:
        if isinstance(node, Binder) and node.var == member.indices[0]:
            return node
        return count if node == member else node.with_children(map(visit, node.children))

    result = visit(term)
    assert isinstance(result, Term)
    return result


@_structural("point mass", "R9 (product mass)")
def _(use: _Premises) -> None:
    use.need("an empty sample", use.space.size.eq(0))
    use.need("mass 1", use.claim.term.eq(1), use.on_data)


@_structural("kernel", "R10 (kernel)")
def _(use: _Premises) -> None:
    use.of_likelihood("jointly measurable", "measurable sums", "measure")
    use.has(Property((), "unit mass", use.claim.term, space=use.space))


@_structural("joint law", "R10 (Bayes)", theory.JOINT_LAW)
def _(use: _Premises) -> None:
    use.of_likelihood("kernel")
    use.check(not use.space.occurs_in(use.prior), "a prior that is free of the data")
    use.has(Property((), "Borel", use.prior, use.parameter))
    use.need("a nonnegative prior", use.prior >= 0)
    use.need("a proper prior", use.integral(use.prior).eq(1))


def _formula(use: _Premises, claim: Property) -> Term:
    assert claim.formula is not None
    use.check(use.parameter.name not in claim.formula.free, f"a mass free of {use.parameter}")
    return claim.formula


@_structural("marginal", "R10 (Bayes)")
def _(use: _Premises) -> None:
    use.of_model("joint law")
    mass = _formula(use, use.claim)
    use.need("the integral of likelihood times prior", use.evidence.eq(mass), use.on_data)


@_structural("marginal mass", "R10 (Bayes)", theory.TONELLI)
def _(use: _Premises) -> None:
    use.of_model("joint law")


def _on_event(use: _Premises) -> Context:
    event = use.claim.event
    use.check(use.parameter.name not in event.free, f"a set of data free of {use.parameter}")
    return use.on_data.assume(event)


@_structural("null data", "R10 (Bayes)", theory.COUNTABLE_UNION)
def _(use: _Premises) -> None:
    use.of_model("joint law")
    use.need(f"evidence 0 where {use.claim.event}", use.evidence.eq(0), _on_event(use))


@_structural("posterior", "R10 (Bayes)", theory.BAYES)
def _(use: _Premises) -> None:
    claim, possible = use.claim, _on_event(use)
    assert claim.formula is not None
    use.of_model("joint law")
    use.need("finite, positive evidence to divide by", use.evidence > 0, possible)
    quotient = claim.term * use.prior / use.evidence
    use.need("the quotient to be the stated density", quotient.eq(claim.formula), possible)
    if claim.event != TRUE:
        use.of_model("null data", ~claim.event)


@_structural("predictive", "R10 (Bayes)", theory.TONELLI)
def _(use: _Premises) -> None:
    claim, future = use.claim, use.claim.future
    assert claim.formula is not None
    assert future is not None
    assert future.space is not None
    posterior, kernel = replace(claim, kind="posterior", future=None), replace(future, formula=None)
    use.check(
        (kernel.kind, kernel.parameter) == ("kernel", claim.parameter)
        and not any(map(use.space.occurs_in, kernel.nodes()))
        and not any(map(future.space.occurs_in, posterior.nodes())),
        "new data with a name of their own and a likelihood in the same parameter",
    )
    mass = _formula(use, future)
    use.check(
        all(s.index is None or _reads_sample(mass, s, frozenset()) for s in claim.spaces),
        "a mass that reads a sample only inside a sum or product over all of it",
    )
    use.has(posterior)
    use.has(kernel)
    mixed = use.integral(future.term * claim.formula).eq(mass)
    both = _on_event(use).assume(*_membership(future.space))
    use.need("the integral of the new likelihood times the posterior", mixed, both)


def conclude(context: Context, claim: Property, supply: Supply) -> Theorem:
    """The property, by the one rule that concludes its kind."""
    if claim.kind in RULES:
        return RULES[claim.kind](context, claim, supply)
    assert claim.parameter is not None
    regular = measure_continuity.borel if claim.kind == "Borel" else measure_continuity.continuous
    return regular(context, claim.term, claim.parameter)


@rule("earlier claim")
def recall(context: Context, name: str, earlier: Property) -> Condition:
    """A property that is taken as given, for the same range of the parameter."""
    own = Context(earlier.hypotheses)
    var = earlier.parameter
    if var is not None and set(_about(own, var)) != set(_about(context, var)):
        raise Rejected(f"{name} is about another range of {var}")
    if any(space.occurs_in(h) for space in earlier.spaces for h in context.hypotheses):
        raise Rejected(f"{name} is about all data")
    require(context, And(earlier.hypotheses))
    context.note(name)
    return Holds(replace(earlier, hypotheses=()))
