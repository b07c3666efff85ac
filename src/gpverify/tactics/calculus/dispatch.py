"""The search's way into calculus: values of integrals, series, derivatives and limits."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TypeGuard

from gpverify.kernel.algebra.rules import vanishes
from gpverify.kernel.binders import is_finite, is_infinite, open_parts
from gpverify.kernel.calculus.derivatives import derivative, differentiable, locally
from gpverify.kernel.calculus.growth import Undecided
from gpverify.kernel.calculus.integrals import (
    fundamental,
    interchange,
    linear,
    pieces_of,
    shift,
    split,
    stated,
    substitution,
)
from gpverify.kernel.calculus.limits import limit
from gpverify.kernel.errors import Rejected
from gpverify.kernel.logic import cases, cut, transitive
from gpverify.kernel.side_conditions.definedness import analysis, evident, provable
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.operators import exp, log
from gpverify.syntax.substitution import add_all, fresh, multiply_all, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Compare,
    Defined,
    Derivative,
    Integral,
    Limit,
    Node,
    Piecewise,
    Sum,
    Symbol,
    Term,
    TermLike,
)
from gpverify.syntax.traversal import replace_parts
from gpverify.tactics.calculus.integration import integrate
from gpverify.tactics.calculus.shapes import (
    FactInstance,
    NoClosedForm,
    affine,
    decompose,
    is_analytic,
    resolved,
)
from gpverify.tactics.calculus.substitutions import Change, changed
from gpverify.tactics.calculus.summation import reindexed, summate
from gpverify.tactics.monomials import simplified

MOST_SPLITS = 2  # nested case splits on the sign of a constant


def analyse(context: Context, node: Term, splits: int = MOST_SPLITS) -> Theorem | None:
    """`node = value` if a simpler value is found, else `Defined(node)`."""
    try:
        if isinstance(node, Integral | Sum) and (theorem := _term_by_term(context, node)):
            return theorem
        match node:
            case Integral():
                if is_finite(node) and entails(context, node.lower.eq(node.upper)):
                    return linear(context, node, [])
                return integrate(context, node)
            case Sum():
                return summate(context, node)
            case Derivative():
                return _differentiate(context, node)
            case Limit():
                return _limit(context, node)
    except Undecided as undecided:
        if not splits:
            raise
        return by_sign(context, node, undecided.constant, splits - 1, analyse)
    return None


def _term_by_term(context: Context, node: Integral | Sum) -> Theorem | None:
    """Move the node into a finite sum that is a factor of its body, as in a mixture."""

    def is_mixture(part: Node) -> TypeGuard[Sum]:
        fixed = isinstance(part, Sum) and node.var.name not in (part.lower + part.upper).free
        return fixed and node.var.name in part.free and not is_analytic(part)

    if not (is_analytic(node) and any(map(is_mixture, open_parts(node.body)))):
        return None
    inner, node = enter(context, node)
    parts, plain, taken = [], [], context.free | node.free | {node.var.name}
    for factor, kernel in decompose(inner, resolved(inner, node.body), node.var):
        match [base for base, exponent in kernel.powers if is_mixture(base) and exponent == ONE]:
            case [mixture]:
                within, terms = enter(context, mixture, fresh("i", taken).name)
                rest = multiply_all(b**e for b, e in kernel.powers if b != mixture)
                terms = replace(terms, body=rest * terms.body)
                if (known := analysis(within, replace(node, body=terms.body))) is None:
                    return None
                parts.append((factor, interchange(context, replace(node, body=terms), known)))
            case _:
                plain.append(factor * kernel.term)
    if not parts:
        return None
    if plain and (known := analysis(context, replace(node, body=add_all(plain)))):
        parts.append((ONE, known))
    return linear(context, node, parts)


def by_sign(
    context: Context,
    node: Term,
    constant: Term,
    splits: int,
    method: Callable[[Context, Term, int], Theorem | None],
) -> Theorem | None:
    """The method's analysis of the node, in a case for each sign that the constant may have."""
    signs = [constant > 0, constant < 0, constant.eq(0)]
    guards = [sign for sign in signs if not entails(context, ~sign)]
    branches = [context.assume(guard) for guard in guards]
    found = []
    for branch, guard in zip(branches, guards, strict=True):
        try:
            if (theorem := method(branch, node, splits)) is None:
                return None
        except Rejected as rejection:
            raise Rejected(f"if {guard}: {rejection.reason}", rejection.candidates) from None
        found.append(theorem)
    values = [stated(theorem.conclusion)[1] for theorem in found]
    common = values[0]
    if not all(provable(b, v.eq(common)) for b, v in zip(branches, values, strict=True)):
        common = Piecewise(tuple(values), tuple(guards))
    closed = not any(isinstance(theorem.conclusion, Defined) for theorem in found)

    def conclude(branch: Context, theorem: Theorem, value: Term) -> Theorem:
        if closed:
            return transitive(branch, theorem, evident(branch, value.eq(common)))
        return cut(branch, [theorem], evident(branch.assume(theorem.conclusion), Defined(node)))

    return cases(context, guards, list(map(conclude, branches, found, values)))


def _differentiate(context: Context, node: Derivative) -> Theorem:
    given = [
        part for fact in context.facts if isinstance(fact, Defined) for part in open_parts(fact)
    ]
    try:
        return _given_defined(context, node, node) if node in given else derivative(context, node)
    except Rejected:
        if not isinstance(node.at, Symbol):
            raise
    at = node.at
    _, node = enter(context, node)
    strict = [f for f in context.facts if isinstance(f, Compare) and f.op in ("<", ">")]
    region = [substitute(f, {at.name: node.var}) for f in strict if at.name in f.free]
    if entails(context, at > 0):
        region.append(node.var > 0)
    return locally(context, node, region, _simplest(context.assume(*region), node.body))


def _given_defined(context: Context, node: Derivative, inner: Term) -> Theorem:
    """The derivative is assumed to exist, so that its body is defined at the point."""
    if not isinstance(inner, Derivative):
        return derivative(context, node)
    premise = differentiable(context, inner)
    rest = _given_defined(context.assume(premise.conclusion), node, stated(premise.conclusion)[0])
    return cut(context, [premise], rest)


def _simplest(context: Context, term: Term) -> Theorem:
    evident(context, Defined(term))
    return evident(context, term.eq(simplified(context, resolved(context, term))))


def _limit(context: Context, node: Limit) -> Theorem:
    _, node = enter(context, node)
    try:
        return limit(context, node)
    except Rejected as rejection:
        failure = rejection
    for region in _regions(node):
        if provable(inner := context.assume(*region), Defined(node.body)):
            with suppress(Rejected):
                return limit(context, node, region, _simplest(inner, node.body))
            break
    raise failure


def _regions(node: Limit) -> Iterator[list[Compare]]:
    """Smaller and smaller ranges in which the variable ends up."""
    x = node.var
    if is_infinite(node.to):
        yield from ([x > bound if node.to == OO else x < -bound] for bound in (0, 10))
    else:
        side = {"above": [x > node.to], "below": [x < node.to], "both": []}[node.side]
        yield side
        yield [*side, x > node.to - 1, x < node.to + 1]


def relate(context: Context, lhs: Term, rhs: Term) -> Iterator[Theorem]:
    """Further equations about the integrals and series of a step that algebra did not settle."""
    totals = [part for part in open_parts(lhs - rhs) if isinstance(part, Integral | Sum)]
    unsolved = [node for node in totals if _is_unsolved(context, node)]
    if len(totals) == 1 and isinstance(totals[0], Integral):
        with suppress(Rejected):
            yield _by_claimed_value(context, totals[0], lhs - rhs)
    with suppress(Rejected):
        yield from islice(_beta_reflections(context, resolved(context, lhs - rhs)), 1)
    for position, node in enumerate(unsolved):
        for other in totals:
            with suppress(Rejected):
                if other in unsolved[: position + 1]:
                    continue
                if isinstance(node, Sum) and isinstance(other, Sum):
                    yield from _align_sums(context, node, other)
                elif isinstance(node, Integral) and isinstance(other, Integral):
                    yield from _align_integrals(context, node, other)
        if isinstance(node, Integral):
            with suppress(Rejected):
                yield from _by_symmetry(context, node)


def _beta_reflections(context: Context, term: Term) -> Iterator[Theorem]:
    for part in open_parts(term):
        if isinstance(part, Apply) and part.op == "betainc":
            values: dict[str, TermLike] = dict(zip("xab", part.args, strict=True))
            yield FactInstance("beta-reflection", values).theorem(context)


def _by_symmetry(context: Context, node: Integral) -> Iterator[Theorem]:
    """Fold an even or odd body about the middle of its range."""
    if is_infinite(node.lower) != is_infinite(node.upper):
        return
    _, node = enter(context, node)
    middle = simplified(context, (node.lower + node.upper) / 2) if is_finite(node) else ZERO
    left, right = pieces_of(node, middle)
    mirror = 2 * middle - node.var
    change, folded = changed(context, left, Change(mirror, mirror))
    if _proportional(context, folded, right):
        moved = substitution(context, left, change, _known(context, folded))
        yield split(context, node, middle, [None, moved, _known(context, right)])


def _by_claimed_value(context: Context, node: Integral, gap: Term) -> Theorem:
    """For a step such as ∫₀ᵗ f = F(t), try the claimed F as an antiderivative."""
    unknown = fresh("I", context.free | gap.free)
    line = affine(context, _replaced(gap, node, unknown), unknown)
    _, node = enter(context, node, fresh("x", context.free | gap.free).name)
    for end, sign in ((node.upper, -1), (node.lower, 1)):
        if line and isinstance(end, Symbol) and end.name not in node.body.free:
            claimed = substitute(sign * line[0] / line[1], {end.name: node.var})
            return fundamental(context, node, claimed)
    raise NoClosedForm(node)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` for `old`, wherever only operators stand above it."""
    return replace_parts(term, lambda p: new if p == old else None if isinstance(p, Apply) else p)


def _is_unsolved(context: Context, node: Integral | Sum) -> bool:
    if isinstance(node, Sum) and is_finite(node):
        return False
    try:
        return any(isinstance(p, type(node)) for p in open_parts(resolved(context, node)))
    except Rejected:
        return provable(context, Defined(node))


def _known(context: Context, node: Term) -> Theorem:
    return evident(context, Defined(node))


def _proportional(context: Context, node: Integral | Sum, other: Integral | Sum) -> bool:
    inner, node = enter(context, node)
    ratio = node.body / substitute(other.body, {other.var.name: node.var})
    return node.var.name not in simplified(inner, ratio).free


def _align_sums(context: Context, node: Sum, other: Sum) -> Iterator[Theorem]:
    if node.upper != OO or other.upper != OO or -OO in (node.lower, other.lower):
        return
    offset = simplified(context, node.lower - other.lower)
    if vanishes(context, offset):
        return
    moved = reindexed(context, node, offset)
    if _proportional(context, moved, other):
        yield shift(context, node, offset, False, _known(context, moved))
        return
    whole, point = (other, node.lower) if entails(context, offset > 0) else (node, other.lower)
    yield split(
        context, whole, point, [None, *(_known(context, p) for p in pieces_of(whole, point))]
    )


def _align_integrals(context: Context, node: Integral, other: Integral) -> Iterator[Theorem]:
    for whole, part in ((node, other), (other, node)):
        if (whole.lower == part.lower) != (whole.upper == part.upper):
            point = part.upper if whole.lower == part.lower else part.lower
            if not is_infinite(point) and _proportional(context, part, whole):
                pieces = [_known(context, piece) for piece in pieces_of(whole, point)]
                yield split(context, whole, point, [None, *pieces])
                return
    for old, target in ((node, other), (other, node)):
        for slope in open_parts(target.body):  # the author wrote dφ(u) for φ′(u) du
            if isinstance(slope, Derivative) and slope.at == target.var:
                with suppress(Rejected):
                    written = substitute(slope.body, {slope.var.name: slope.at})
                    yield substitution(context, old, written, _known(context, target))
                    return
        inner, old = enter(context, old)
        for change in _guessed_changes(inner, old, target):
            with suppress(Rejected):
                backward, new = changed(context, old, change)
                ends = (new.lower, target.lower), (new.upper, target.upper)
                if all(_same_end(context, *pair) for pair in ends) and _proportional(
                    context, new, target
                ):
                    yield substitution(context, old, backward, _known(context, new))
                    return


def _same_end(context: Context, a: Term, b: Term) -> bool:
    return a == b or (not is_infinite(a) and not is_infinite(b) and vanishes(context, a - b))


def _guessed_changes(inner: Context, node: Integral, target: Integral) -> Iterator[Change]:
    """The new variable may be the affine image of the range, or a part of the integrand."""
    x = node.var
    parts = [part for part in open_parts(node.body) if isinstance(part, Term) and part != x]
    candidates = [*parts, -x]
    if is_finite(node) and is_finite(target):
        slope = (target.upper - target.lower) / (node.upper - node.lower)
        candidates += [
            target.lower + slope * (x - node.lower),
            target.upper - slope * (x - node.lower),
        ]
    for candidate in dict.fromkeys(candidates):
        if line := affine(inner, candidate, x):
            yield Change(candidate, (x - line[0]) / line[1])
            yield Change(-candidate, (-x - line[0]) / line[1])
        match candidate:
            case Apply("pow", (base, power)) if base == x and x.name not in power.free:
                yield Change(candidate, x ** (1 / power))
    yield from (Change(log(x), exp(x)), Change(exp(x), log(x)), Change(1 / x, 1 / x))
