"""Normal forms of sums, products, integrals and the other binders."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from math import comb
from typing import TypeVar

from gpverify.kernel.algebra.polynomials import (
    NOTHING,
    UNIT,
    Base,
    Poly,
    Powers,
    single,
    structure,
    summand_term,
    total,
)
from gpverify.kernel.algebra.ring import TermRing
from gpverify.kernel.binders import MINUS_OO, height, in_range, is_finite, is_infinite, open_parts
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.side_conditions.solver import enter
from gpverify.syntax.operators import exp, log
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import add_all, fresh, multiply_all, rename_bound, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    And,
    Binder,
    Compare,
    Derivative,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Iterated,
    Limit,
    Not,
    Piecewise,
    Product,
    Sum,
    Term,
    as_term,
)

B = TypeVar("B", bound=Binder)
MAX_WRITTEN_OUT, MAX_PEELED, MAX_DEGREE = 120, 6, 12


def binder(outer: TermRing, node: Iterated | Integral | Derivative | Limit) -> Poly:
    """The normal form of a term that binds a variable."""
    ends = [
        end if is_infinite(end) else outer.simplest(end).term for end in map(as_term, node.outer)
    ]
    node = node.with_children([node.var, *node.scoped, *ends])
    if isinstance(node, Iterated) and (simpler := _by_range(outer, node)) is not None:
        return outer.normal(simpler)
    if isinstance(node, Integral) and node.lower == node.upper:
        return NOTHING
    if isinstance(node, Integral) and _is_backward(outer, node):
        return outer.normal(-replace(node, lower=node.upper, upper=node.lower))
    if isinstance(node, Limit) or (isinstance(node, Product) and not is_finite(node)):
        return outer.atom(node)
    inner, node = _enter(outer, node)
    if isinstance(node, Product):
        return _product(outer, inner, node)
    if isinstance(node, Sum) and is_finite(node):
        body = inner.expand(inner.normal(node.body)).ordered
        return total(_sum(outer, inner, node, powers).scaled(value) for powers, value in body)
    return total(_scaled(outer, inner, node, *summand) for summand in inner.factored(node.body))


def _enter(outer: TermRing, node: B) -> tuple[TermRing, B]:
    context, node = enter(outer.context, node, "ι")
    return outer.within(context), node


def _is_backward(outer: TermRing, node: Integral) -> bool:
    """Whether to swap the ends of an integral, so that both orientations get one form."""
    if not is_finite(node):
        return node.lower == OO or node.upper == MINUS_OO
    in_order = structure(node.lower) < structure(node.upper)
    return not outer.ask(node.lower <= node.upper) and (
        outer.ask(node.lower >= node.upper) or not in_order
    )


def _term(powers: Iterable[tuple[Base, Poly]]) -> Term:
    return summand_term(tuple(powers))


def split(inner: TermRing, powers: Powers, name: str) -> tuple[Powers, Powers]:
    """The powers that are free of a variable, and the rest."""
    free, bound = [], []
    for base, exponent in powers:
        fixed = NOTHING
        if name not in base.term.free:
            fixed = Poly(summand for summand in exponent if name not in _term(summand[0]).free)
            if fixed and fixed != exponent and not inner.ask(base.term > 0):
                fixed = NOTHING
        free += [(base, fixed)] * bool(fixed)
        bound += [(base, exponent - fixed)] * (fixed != exponent)
    return tuple(free), tuple(bound)


def _scaled(
    outer: TermRing,
    inner: TermRing,
    node: Iterated | Integral | Derivative,
    powers: Powers,
    value: Fraction,
) -> Poly:
    """A multiple of an integral or series. Only a nonzero factor leaves, so the rest converges."""
    free, bound = split(inner, powers, node.var.name)
    out = [power for power in free if provable(outer.context, _term([power]).ne(0))]
    body = inner.product([*bound, *[power for power in free if power not in out]])
    return outer.times(outer.normal(_term(out)), outer.atom(replace(node, body=body.term))).scaled(
        value
    )


def _at(node: Iterated, index: Term) -> Term:
    """What one index contributes."""
    value = Piecewise((node.body, _unit(node)), (node.where, TRUE))
    return substitute(node.body if node.where == TRUE else value, {node.var.name: index})


def _unit(node: Iterated) -> Term:
    return ONE if isinstance(node, Product) else ZERO


def _by_range(outer: TermRing, node: Iterated) -> Term | None:
    """Write out a short range. Move a longer one towards `1 … upper`, with no offset in `upper`."""
    lower, upper = node.lower, node.upper
    if is_finite(node):
        span = outer.simplest(upper - lower).number
        if span is not None and span < MAX_WRITTEN_OUT:
            return _join(node, [_at(node, lower + k) for k in range(int(span) + 1)])
        if outer.ask(upper < lower):
            return _unit(node)
    elif isinstance(node, Product) or lower == OO or upper == MINUS_OO:
        return None
    if node.where != TRUE and (unfiltered := _unfiltered(outer, node)) is not None:
        return unfiltered
    return _lower_moved(outer, node) or _upper_moved(outer, node)


def _join(node: Iterated, parts: list[Term]) -> Term:
    return multiply_all(parts) if isinstance(node, Product) else add_all(parts)


def _without(outer: TermRing, node: Iterated, part: Term) -> Term | None:
    """The sum less a part, or the product divided by one, if that is defined."""
    if isinstance(node, Product):
        return node / part if provable(outer.context, part.ne(0)) else None
    return node - part if outer.is_defined(part) else None


def _reaches(outer: TermRing, node: Iterated, index: Term) -> bool:
    return node.upper == OO or outer.ask(index <= node.upper)


def _lower_moved(outer: TermRing, node: Iterated) -> Term | None:
    """Σ from m = Σ from 1 - Σ up to m - 1, and Σ from 0 = the first term + Σ from 1."""
    lower = node.lower
    if is_infinite(lower) or lower == ONE:
        return None
    first = outer.simplest(lower)
    if outer.ask(lower >= 1) and _reaches(outer, node, lower - 1):
        head = replace(node, lower=ONE, upper=lower - 1)
        if (rest := _without(outer, replace(node, lower=ONE), head)) is not None:
            return rest
    if -MAX_PEELED <= first.offset < 1 and _reaches(outer, node, lower):
        return _join(node, [_at(node, lower), replace(node, lower=lower + 1)])
    return None


def _upper_moved(outer: TermRing, node: Iterated) -> Term | None:
    """Σ up to n + 1 = Σ up to n + the last term, and likewise from n - 1."""
    lower, upper = node.lower, node.upper
    if is_infinite(upper) or (last := outer.simplest(upper)).number is not None:
        return None
    if 1 <= last.offset <= MAX_PEELED and (lower == MINUS_OO or _reaches(outer, node, lower)):
        return _join(node, [replace(node, upper=upper - 1), _at(node, upper)])
    if -MAX_PEELED <= last.offset <= -1 and (lower == MINUS_OO or _reaches(outer, node, lower - 1)):
        return _without(outer, replace(node, upper=upper + 1), _at(node, upper + 1))
    return None


def _unfiltered(outer: TermRing, node: Iterated) -> Term | None:
    """A sum or product without its filter, which is settled or becomes an indicator."""
    inner, whole = _enter(
        outer, replace(node, body=Piecewise((node.body,), (node.where,)), where=TRUE)
    )
    assert isinstance(whole.body, Piecewise)
    (body,), (where,) = whole.body.values, whole.body.guards
    if inner.ask(Not(where)):
        return _unit(node)
    if inner.ask(where):
        return replace(whole, body=body)
    if not inner.is_defined(body):
        return None
    if not inner.within(inner.context.assume(Not(where))).simplest(body - _unit(node)):
        return replace(whole, body=body)
    taken = Indicator(where)
    return replace(whole, body=body**taken if isinstance(node, Product) else body * taken)


def _sum(outer: TermRing, inner: TermRing, node: Sum, powers: Powers) -> Poly:
    """The finite sum of one product."""
    free, bound = split(inner, powers, node.var.name)
    nonempty = node.where == TRUE and outer.ask(node.lower <= node.upper)
    if not (nonempty or outer.is_defined(_term(free))):
        free, bound = (), powers
    node = replace(node, body=_term(bound))
    closed = _closed_form(outer, inner, node, bound) if node.where == TRUE else None
    rest = outer.atom(node) if closed is None else outer.normal(closed)
    return outer.times(outer.normal(_term(free)), rest)


def _closed_form(outer: TermRing, inner: TermRing, node: Sum, powers: Powers) -> Term | None:
    """A simpler form of a finite sum: Σ kᵖ, Σ f(k)·[k = m], two sums swapped, or a shift."""
    index, lower, upper = node.var, node.lower, node.upper
    degree = dict(powers).get(Base(index), NOTHING).number
    if (
        len(powers) == bool(degree)
        and degree in range(MAX_DEGREE)
        and outer.ask(upper + 1 >= lower)
    ):
        return _power_sum(int(degree or 0), upper) - _power_sum(int(degree or 0), lower - 1)
    for base, exponent in powers:
        others = _term(power for power in powers if power[0] != base)
        match base.term:
            case Indicator(Compare(gap, "=")) if exponent == UNIT:
                slope, start = _linear(inner, gap, index)
                hit = Indicator(
                    in_range(root := start * (-1 / (slope or Fraction(1))), lower, upper)
                )
                if slope and outer.is_defined(only := hit * _at(node, root)):
                    return only
            case Sum() as deeper if exponent == UNIT and not height(others):
                swapped = replace(deeper, body=replace(node, body=others * deeper.body))
                wanted = _can_swap(node, deeper) and outer.context.session.adviser.swaps(
                    node, deeper
                )
                if wanted and outer.is_defined(swapped):
                    return swapped
    return _reindexed(outer, inner, node)


def _can_swap(node: Sum, deeper: Sum) -> bool:
    """Whether the deeper sum is finite and unfiltered, and neither range has the other's index."""
    ends = (deeper.lower + deeper.upper).free
    if node.var.name in ends or deeper.var.name in node.free | node.var.free:
        return False
    return deeper.where == TRUE and is_finite(deeper)


def _power_sum(degree: int, n: Term) -> Term:
    """A polynomial that grows by n^degree from n - 1 to n."""
    bernoulli: list[Fraction] = []
    for m in range(degree + 1):
        earlier = sum((comb(m + 1, k) * b for k, b in enumerate(bernoulli)), Fraction(0))
        bernoulli.append((m + 1 - earlier) / (m + 1))
    terms = [comb(degree + 1, k) * b * n ** (degree + 1 - k) for k, b in enumerate(bernoulli)]
    return add_all(terms) / (degree + 1)


def _linear(inner: TermRing, term: Term, index: Term) -> tuple[Fraction, Term]:
    """Slope and intercept in the index. The slope is 0 unless the term has that form."""
    poly = inner.simplest(term)
    ((alone, _),) = single(Base(index))
    slope = poly.summands.get(alone, Fraction(0))
    start = (poly - single(Base(index)).scaled(slope)).term
    return slope if index.free.isdisjoint(start.free) else Fraction(0), start


def _reindexed(outer: TermRing, inner: TermRing, node: Sum) -> Term | None:
    """Shift or reverse the range so that the lowest subscript is the index itself."""
    index = node.var
    members = [part for part in node.body.walk() if isinstance(part, Indexed)]
    subscripts = [i for member in members for i in member.indices if i.free & index.free]
    if not subscripts or (index in subscripts and len(set(subscripts)) == 1):
        return None
    if any(i.free - node.body.free for i in subscripts):
        return None
    polys = [inner.simplest(i) for i in subscripts]
    lowest = min(polys, key=lambda poly: poly.offset).term
    slope, start = _linear(inner, lowest, index)
    alike = len({poly - poly.offset for poly in polys}) == 1
    if (
        lowest == index
        or not alike
        or abs(slope) != 1
        or not provable(outer.context, IsInteger(start))
    ):
        return None
    lower, upper = (slope * end + start for end in (node.lower, node.upper)[:: int(slope)])
    return replace(node, body=_at(node, slope * (index - start)), lower=lower, upper=upper)


def _product(outer: TermRing, inner: TermRing, node: Product) -> Poly:
    """A finite product, factor by factor: Π c^f = c^(Σ f), and Π f = exp(Σ ln f) if f > 0."""
    if _has_zero_factor(outer, node):
        return NOTHING

    def over(body: Term) -> Term:
        return Sum(node.var, body, node.where, node.lower, node.upper)

    body = inner.factored(node.body)
    if not body:
        return outer.normal(ZERO ** over(ONE))
    ((powers, value),) = body
    parts = [outer.normal(summand_term((), value) ** over(ONE))]
    for power in powers:
        base, exponent = power[0].term, power[1].term
        if inner.ask(base > 0):
            parts.append(outer.normal(exp(over(exponent * log(base)))))
        elif node.var.name not in base.free and outer.is_defined(base):
            parts.append(outer.normal(base ** over(exponent)))
        elif (
            node.var.name not in exponent.free
            and outer.is_defined(exponent)
            and (outer.ask(IsInteger(exponent)) or inner.ask(base >= 0))
        ):
            alone = replace(node, body=base)
            parts.append(outer.atom(alone) if exponent == ONE else outer.normal(alone**exponent))
        else:
            parts.append(outer.atom(replace(node, body=_term([power]))))
    return outer.times(*parts)


def _has_zero_factor(outer: TermRing, node: Product) -> bool:
    """Whether a product has the factor 0 at an index that a hypothesis names, as in y[k] = 0."""
    members = [m for m in open_parts(And(outer.context.facts)) if isinstance(m, Indexed)]
    for index in dict.fromkeys(i for m in members if m.name in families(node) for i in m.indices):
        inside = provable(outer.context, in_range(index, node.lower, node.upper))
        if inside and not outer.simplest(_at(node, index)):
            return True
    return False


def log_of_product(outer: TermRing, node: Product) -> Term | None:
    inner, node = _enter(outer, node)
    if is_finite(node) and inner.ask(node.body > 0):
        return Sum(node.var, log(node.body), node.where, node.lower, node.upper)
    return None


def merged(outer: TermRing, poly: Poly) -> Poly:
    """Gather multiples of integrals, or of sums, over one range under one sign."""
    var = fresh("ι", outer.context.free | poly.term.free)
    groups: dict[Sum | Integral, list[Term]] = {}
    rest = []
    for powers, value in poly.ordered:
        linear = [b.term for b, e in powers if e == UNIT and isinstance(b.term, Sum | Integral)]
        if not linear:
            rest.append((powers, value))
            continue
        node = rename_bound(linear[0], var)
        weight = value * _term(power for power in powers if power[0].term != linear[0])
        groups.setdefault(replace(node, body=ZERO), []).append(weight * node.body)
    parts = [Poly(rest)]
    for shape, bodies in groups.items():
        inner, node = _enter(outer, replace(shape, body=add_all(bodies)))
        parts.append(outer.normal(replace(node, body=inner.simplest(node.body).term)))
    return total(parts)


def joined(outer: TermRing, powers: Powers, value: Fraction) -> Poly:
    """Gather the finite products over one range under one sign."""
    var = fresh("ι", outer.context.free | _term(powers).free)
    groups: dict[Product, list[Term]] = {}
    rest = []
    for base, exponent in powers:
        node, k = base.term, exponent.number
        if isinstance(node, Product) and is_finite(node) and k and k.denominator == 1:
            node = rename_bound(node, var)
            groups.setdefault(replace(node, body=ONE), []).append(node.body**k)
        else:
            rest.append((base, exponent))
    parts = [Poly([(tuple(rest), value)])]
    for shape, bodies in groups.items():
        inner, node = _enter(outer, replace(shape, body=multiply_all(bodies)))
        body = inner.factored(node.body).term
        parts.append(UNIT if body == ONE else outer.atom(replace(node, body=body)))
    return outer.times(*parts)
