"""Data spaces, likelihoods and Bayesian models, and what can be claimed about them."""

from dataclasses import dataclass, replace

from gpverify.authoring import formulas
from gpverify.authoring.claims import Sampled
from gpverify.authoring.formulas import as_symbol, piecewise
from gpverify.claims.measure_statements import Kind, Property, Space
from gpverify.errors import GpverifyError
from gpverify.syntax.infinities import direction
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.substitution import fresh, substitute, unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    And,
    Condition,
    Indexed,
    Node,
    Sum,
    Symbol,
    Term,
    TermLike,
    as_condition,
    as_term,
)
from gpverify.syntax.traversal import N, replace_parts


def continuous(term: TermLike, var: Symbol, *others: Symbol) -> Property:
    """The term is defined and jointly continuous in the variables, where the hypotheses hold."""
    more = tuple(map(as_symbol, others))
    return Property((), "continuous", as_term(term), as_symbol(var), others=more)


def borel(term: TermLike, var: Symbol) -> Property:
    """The term is defined and Borel measurable in `var`."""
    return Property((), "Borel", as_term(term), as_symbol(var))


def sample_space(point: Term, size: TermLike | None = None, *, upto: TermLike = OO) -> Space:
    """All values of one count, `sample_space(k)`, or of a sample, `sample_space(y[i], n)`.

    Each coordinate runs over its declared domain, up to `upto`.
    """
    match point, size:
        case (Symbol(_, domain), None) | (Indexed(_, (Symbol(),), domain), Term() | int()) if (
            domain and domain not in ("positive", "random", "event")
        ):
            assert isinstance(point, Symbol | Indexed)
            lower = {"natural": ZERO, "nonnegative": ZERO, "positive_integer": ONE}.get(domain, -OO)
            whole = domain not in ("real", "nonnegative")
            return Space(point, lower, as_term(upto), whole, ONE if size is None else as_term(size))
    raise GpverifyError(
        "write sample_space(k) for one count or sample_space(y[i], n) for a sample, "
        "with k or the family y declared natural or integer"
    )


def _space(value: object) -> Space:
    if not isinstance(value, Space):
        raise GpverifyError(f"expected a sample_space(...), not {value}")
    return value


def boxes_exhaust(space: Space, start: TermLike | None = None) -> Property:
    """The boxes with coordinates from `start` (else -M) to M are finite, nested and cover it."""
    first = None if start is None else as_term(start)
    return Property((), "boxes", space=_space(space), formula=first)


def discrete(space: Space) -> Property:
    """The space is countable, all its subsets are measurable, and counting is σ-finite."""
    return Property((), "discrete", space=_space(space))


def sums_to_one(mass: TermLike, space: Space) -> Property:
    """The term is a mass function on the space."""
    return Property((), "unit mass", as_term(mass), space=_space(space))


@dataclass(frozen=True)
class Likelihood:
    """The mass of the data given a parameter. K(D) is its sum over a set D of data."""

    mass: Term
    parameter: Symbol
    space: Space

    def _has(self, kind: Kind) -> Property:
        return Property((), kind, as_term(self.mass), as_symbol(self.parameter), _space(self.space))

    def preimages_are_unions(self) -> Property:
        return self._has("preimage")

    def jointly_measurable(self) -> Property:
        return self._has("jointly measurable")

    def box_sums_increase(self) -> Property:
        return self._has("box sums")

    def sums_are_measurable(self) -> Property:
        return self._has("measurable sums")

    def is_measure(self) -> Property:
        return self._has("measure")

    def is_point_mass(self) -> Property:
        return self._has("point mass")

    def is_kernel(self) -> Property:
        return self._has("kernel")

    def has_total(self, count: Symbol, mass: TermLike) -> Property:
        """The sample's total equals `count` with this probability."""
        own = replace(self._has("total"), parameter=None)
        return replace(own, count=as_symbol(count), formula=as_term(mass))

    def with_prior(self, density: TermLike) -> "Bayes":
        return Bayes(self, replace(self._has("joint law"), prior=as_term(density)))

    def check_box_sums(self, size: int, edge: Symbol, tail: TermLike) -> Sampled:
        """At this sample size, the sum over a box grows with `edge` and is within `tail` of 1."""
        inside, larger = (self._over_box(self.mass, size, end) for end in (edge, edge + 1))
        bound = self._at_size(as_term(tail), size)
        title = f"finite-box check at size {size}: the sums increase to 1 within the tail bound"
        return Sampled(And((inside <= larger, larger <= 1, 1 - inside <= bound)), title)

    def check_preimage(self, size: int, edge: Symbol, level: TermLike) -> Sampled:
        """At this sample size, a point of the box is in {mass ≥ level} iff one section has it.

        The capped mass says as much as the set's indicator, and also shows a wrong value below it.
        """
        capped = OPERATORS["min"](self.mass, level)
        point = self.space.point
        in_box = self._at_size(self.space.everywhere(point <= edge), size)
        union = self._over_box(capped, size, edge, only_own=True)
        title = f"finite-box check at size {size}: a preimage is the union of its sections"
        return Sampled(self._at_size(capped, size).eq(union), title, in_box)

    def _at_size(self, node: N, size: int) -> N:
        length = self.space.size
        if not isinstance(length, Symbol) and length != as_term(size):
            raise GpverifyError(f"the sample has size {length}, which cannot be set to {size}")
        return formulas.substitute(node, {length: size}) if isinstance(length, Symbol) else node

    def _over_box(self, term: Term, size: int, edge: Term, only_own: bool = False) -> Term:
        """The sum of a term over the box, as nested sums; with `only_own`, times 1 at the data."""
        space = self.space
        if direction(space.lower) or not direction(space.upper) or not space.whole or size < 1:
            raise GpverifyError("a box check needs one or more counts with no upper bound")
        places = range(1, size + 1)
        counts = [fresh(f"{space.point.name}_{place}′", term.free | edge.free) for place in places]

        def moved(node: Node) -> Node | None:
            if isinstance(node, Indexed) and node.name == space.point.name:
                return piecewise(*[(k, node.indices[0].eq(at)) for at, k in enumerate(counts, 1)])
            return None

        term = unfold(self._at_size(term, size))
        if space.index is None:
            total, own = substitute(term, {space.point.name: counts[0]}), [as_term(space.point)]
        else:
            total = replace_parts(term, moved)
            own = [substitute(space.point, {space.index.name: as_term(at)}) for at in places]
        for count, value in zip(counts, own, strict=True):
            total = Sum(count, total, count.eq(value) if only_own else TRUE, space.lower, edge)
        return total


@dataclass(frozen=True)
class Bayes:
    """A likelihood with a prior density on the interval over which its parameter ranges."""

    likelihood: Likelihood
    joint: Property

    def has_joint_law(self) -> Property:
        return self.joint

    def has_marginal(self, mass: TermLike) -> Property:
        return replace(self.joint, kind="marginal", formula=as_term(mass))

    def evidence_sums_to_one(self) -> Property:
        return replace(self.joint, kind="marginal mass")

    def has_total(self, count: Symbol, mass: TermLike, *, conditional: TermLike) -> Property:
        """The total is `count` with probability `mass`, and `conditional` given the parameter."""
        inner = self.likelihood.has_total(count, conditional)
        return replace(self.has_marginal(mass), kind="marginal total", count=count, inner=inner)

    def has_null_data(self, event: Condition) -> Property:
        return replace(self.joint, kind="null data", event=as_condition(event))

    def has_posterior(self, density: TermLike, on: Condition = TRUE) -> Property:
        """`density` is the posterior on the data that satisfy `on`, and the rest are null."""
        event = as_condition(on)
        return replace(self.joint, kind="posterior", formula=as_term(density), event=event)

    def has_predictive(
        self, future: Likelihood, mass: TermLike, *, posterior: TermLike, on: Condition = TRUE
    ) -> Property:
        """New data, independent of the old given the parameter, have this mass given the old."""
        new = replace(future.is_kernel(), formula=as_term(mass))
        return replace(self.has_posterior(posterior, on), kind="predictive", inner=new)
