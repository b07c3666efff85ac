"""The rules for countable data, sections, nonnegative series, kernels and Bayesian models."""

from dataclasses import replace

from gpverify.claims.measure_statements import Holds, Property, Space
from gpverify.kernel.errors import Rejected
from gpverify.kernel.measure import continuity
from gpverify.kernel.measure.continuity import Missing, held, range_conditions
from gpverify.kernel.measure.premises import (
    RULES,
    Premises,
    Supply,
    membership,
    reads_sample,
    structural,
)
from gpverify.kernel.side_conditions.definedness import require
from gpverify.kernel.side_conditions.solver import enter
from gpverify.kernel.theorem import Context, Given, Theorem, rule
from gpverify.library import principles as theory
from gpverify.syntax.substitution import fresh, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    And,
    Defined,
    Indexed,
    Indicator,
    IsInteger,
    Product,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import replace_parts


@structural("boxes", "countability")
def _boxes(use: Premises) -> None:
    """A point lies in the box whose edge M is its largest coordinate in absolute value."""
    space, start = use.space, use.claim.formula
    use.check(space.whole, "whole-number data")
    if start is not None:
        use.check(not space.occurs_in(start), "boxes that are free of the data")
        covered = space.everywhere(space.point >= start)
        use.need("boxes that cover the space", covered, use.on_data)


@structural("discrete", "countability", theory.COUNTABLE_UNION, theory.COUNTABLE_CHOICE)
def _discrete(use: Premises) -> None:
    use.of_space("boxes")


@structural("preimage", "sections")
def _preimage(use: Premises) -> None:
    use.need("a term that is defined on all data", Defined(use.claim.term), use.on_data)


@structural("jointly measurable", "sections", theory.COUNTABLE_UNION)
def _jointly_measurable(use: Premises) -> None:
    use.check(use.space.whole, f"a countable discrete data space, which {use.space} is not")
    use.of_space("discrete")
    use.has(Property((), "Borel", use.claim.term, use.parameter), use.on_data)
    use.of_likelihood("preimage")


def _nonnegative_series(use: Premises) -> None:
    use.of_space("discrete")
    use.need("nonnegative terms", use.claim.term >= 0, use.on_data)


structural("box sums", "nonnegative series", theory.MONOTONE_LIMIT)(_nonnegative_series)
structural("measure", "nonnegative series", theory.TONELLI)(_nonnegative_series)


@structural("measurable sums", "nonnegative series", theory.BOREL)
def _measurable_sums(use: Premises) -> None:
    """The sums take values in [0, ∞]."""
    use.of_likelihood("box sums")
    use.has(Property((), "Borel", use.claim.term, use.parameter), use.on_data)


def _one_factor(use: Premises) -> tuple[Context, Symbol, Term, Space]:
    """A product over the sample at one index: its context, the index, the factor and its space."""
    space, term = use.space, use.claim.term
    if not (
        space.index is not None
        and isinstance(term, Product)
        and (term.where, term.lower, term.upper) == (TRUE, ONE, space.size)
    ):
        raise Missing(use.rule, f"a product over 1..{space.size} with one factor a count")
    nodes = (*use.context.hypotheses, *use.claim.formulas())
    taken = {part.name for node in nodes for part in node.walk() if isinstance(part, Symbol)}
    context, term = enter(use.context, term, fresh(space.index.name, taken).name)
    member, count = Indexed(space.point.name, (term.var,)), fresh("k", {*taken, term.var.name})
    factor = replace_parts(term.body, lambda part: count if part == member else None)
    use.check(not space.occurs_in(factor), "factors that each read their own count only")
    at = {space.index.name: term.var}
    own = Space(count, substitute(space.lower, at), substitute(space.upper, at), whole=True)
    return context, term.var, factor, own


@structural("unit mass", "product mass", theory.TONELLI)
def _unit_mass(use: Premises) -> None:
    """By induction on the sample size, summing out one coordinate at a time."""
    use.of_space("discrete")
    context, factor, space = use.context, use.claim.term, use.space
    if space.index is not None:
        context, _, factor, space = _one_factor(use)
    assert isinstance(space.point, Symbol)
    use.need("nonnegative factors", factor >= 0, context.assume(*membership(space)))
    total = Sum(space.point, factor, TRUE, space.lower, space.upper)
    use.need("factors of total mass 1", total.eq(1), context)


@structural("total", "convolution")
def _total(use: Premises) -> None:
    """By induction on the sample size: one more count convolves the total's mass with its own."""
    size, count, mass = use.space.size, use.claim.count, use.claim.formula
    assert count is not None
    assert mass is not None
    _, index, factor, own = _one_factor(use)
    use.check(use.space.whole and (own.lower, own.upper) == (ZERO, OO), "counts from 0 upwards")
    assert isinstance(own.point, Symbol)
    if not isinstance(size, Symbol) or size == count or use.space.occurs_in(mass):
        raise Missing(use.rule, "a symbol for the size, one for the total, and a mass free of data")
    for var in (size, count):
        use.check(
            set(range_conditions(use.context, var)) == {IsInteger(var), var >= 0}
            and var.name not in factor.free,
            f"{var} to range over all natural numbers, and factors that are free of it",
        )
    empty = substitute(mass, {size.name: ZERO}).eq(Indicator(count.eq(0)))
    use.need("all mass at the total 0 for an empty sample", empty)
    earlier = substitute(mass, {count.name: count - own.point})
    last = substitute(factor, {index.name: size + 1})
    step = Sum(own.point, last * earlier, TRUE, ZERO, count)
    use.need(
        "the convolution with one more count", step.eq(substitute(mass, {size.name: size + 1}))
    )
    use.has(Property((), "unit mass", use.claim.term, space=use.space))


@structural("point mass", "product mass")
def _point_mass(use: Premises) -> None:
    use.need("an empty sample", use.space.size.eq(0))
    use.need("mass 1", use.claim.term.eq(1), use.on_data)


@structural("kernel", "probability kernels")
def _kernel(use: Premises) -> None:
    use.of_likelihood("jointly measurable", "measurable sums", "measure")
    use.has(Property((), "unit mass", use.claim.term, space=use.space))


@structural("joint law", "Bayesian models", theory.JOINT_LAW)
def _joint_law(use: Premises) -> None:
    use.of_likelihood("kernel")
    use.check(not use.space.occurs_in(use.prior), "a prior that is free of the data")
    use.has(Property((), "Borel", use.prior, use.parameter))
    use.need("a nonnegative prior", use.prior >= 0)
    use.need("a proper prior", use.integral(use.prior).eq(1))


def _formula(use: Premises, claim: Property) -> Term:
    assert claim.formula is not None
    use.check(use.parameter.name not in claim.formula.free, f"a mass free of {use.parameter}")
    return claim.formula


@structural("marginal", "Bayesian models")
def _marginal(use: Premises) -> None:
    use.of_model("joint law")
    mass = _formula(use, use.claim)
    use.need("the integral of likelihood times prior", use.evidence.eq(mass), use.on_data)


@structural("marginal mass", "Bayesian models", theory.TONELLI)
def _marginal_mass(use: Premises) -> None:
    use.of_model("joint law")


@structural("marginal total", "Bayesian models", theory.TONELLI)
def _marginal_total(use: Premises) -> None:
    claim, inner = use.claim, use.claim.inner
    assert inner is not None
    assert inner.formula is not None
    use.check(claim.count != claim.parameter, "a total that is not the parameter")
    use.of_model("joint law")
    use.has(
        Property((), "total", claim.term, space=use.space, formula=inner.formula, count=claim.count)
    )
    mixed = use.integral(inner.formula * use.prior).eq(_formula(use, claim))
    use.need("the integral of the total's mass times the prior", mixed)


def _on_event(use: Premises) -> Context:
    event = use.claim.event
    use.check(use.parameter.name not in event.free, f"a set of data free of {use.parameter}")
    return use.on_data.assume(event)


@structural("null data", "Bayesian models", theory.COUNTABLE_UNION)
def _null_data(use: Premises) -> None:
    use.of_model("joint law")
    use.need(f"evidence 0 where {use.claim.event}", use.evidence.eq(0), _on_event(use))


@structural("posterior", "Bayesian models", theory.BAYES)
def _posterior(use: Premises) -> None:
    claim, possible = use.claim, _on_event(use)
    assert claim.formula is not None
    use.of_model("joint law")
    use.need("finite, positive evidence to divide by", use.evidence > 0, possible)
    divisible = possible.assume(use.evidence > 0)
    quotient = claim.term * use.prior / use.evidence
    use.need("the quotient to be the stated density", quotient.eq(claim.formula), divisible)
    if claim.event != TRUE:
        use.of_model("null data", ~claim.event)


@structural("predictive", "Bayesian models", theory.TONELLI)
def _predictive(use: Premises) -> None:
    claim, future = use.claim, use.claim.inner
    assert claim.formula is not None
    assert future is not None
    assert future.space is not None
    posterior, kernel = replace(claim, kind="posterior", inner=None), replace(future, formula=None)
    use.check(
        (kernel.kind, kernel.parameter) == ("kernel", claim.parameter)
        and not any(map(use.space.occurs_in, kernel.formulas()))
        and not any(map(future.space.occurs_in, posterior.formulas())),
        "new data with a name of their own and a likelihood in the same parameter",
    )
    mass = _formula(use, future)
    use.check(
        all(s.index is None or reads_sample(mass, s, frozenset()) for s in claim.spaces),
        "a mass that reads a sample only inside a sum or product over all of it",
    )
    use.has(posterior)
    use.has(kernel)
    mixed = use.integral(future.term * claim.formula).eq(mass)
    both = _on_event(use).assume(*membership(future.space))
    use.need("the integral of the new likelihood times the posterior", mixed, both)


def conclude(context: Context, claim: Property, supply: Supply) -> Theorem:
    """The property, by the one rule that concludes its kind."""
    if claim.kind in RULES:
        return RULES[claim.kind](context, claim, supply)
    assert claim.parameter is not None
    if claim.kind == "Borel":
        return continuity.borel(context, claim.term, claim.parameter)
    if claim.kind == "continuous":
        return continuity.continuous(context, claim.term, *claim.variables)
    raise Rejected(f"no rule concludes a property of the kind {claim.kind}")


@rule("earlier claim")
def recall(context: Context, name: str, earlier: Property) -> Holds:
    """A property that is taken as given, for the same range of the parameter."""
    own = Context(earlier.hypotheses)
    if set(range_conditions(own, *earlier.variables)) != set(
        range_conditions(context, *earlier.variables)
    ):
        raise Rejected(f"{name} is about another range of {earlier.parameter}")
    if any(space.occurs_in(h) for space in earlier.spaces for h in context.hypotheses):
        raise Rejected(f"{name} is about all data")
    require(context, And(earlier.hypotheses))
    context.note(Given(name, earlier))
    return held(context, earlier)
