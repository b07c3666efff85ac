"""Integrals, long sums, limits and derivatives, behind a bounded cache."""

from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import TypeAlias

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.exact_functions import SYMBOLIC_OPERATIONS
from gpverify.numeric.arithmetic.reals import NIL, CannotEvaluate, Imprecise, NoValue, Real
from gpverify.numeric.calculus.curves.nesting import summands
from gpverify.numeric.calculus.integrals import integral
from gpverify.numeric.calculus.limits import limit
from gpverify.numeric.calculus.series import series
from gpverify.numeric.calculus.slopes import derivative
from gpverify.numeric.evaluation.frames import Frame, Member
from gpverify.syntax.terms import Derivative, Integral, Limit, Product, Sum
from gpverify.syntax.variants import BinderTerm, unhandled

_Cached: TypeAlias = Integral | Sum | Product | Limit

_CAPACITY = 2048
_KEY_BITS = 160  # a longer value will not come again


@dataclass(frozen=True)
class _Entry:
    """An outcome with all its effects on a frame, so that a hit cannot be told from a miss."""

    outcome: Real | NoValue
    cost: int
    estimated: bool
    members: dict[Member, Real]


_CACHE: OrderedDict[Hashable, _Entry] = OrderedDict()


def value(term: BinderTerm, frame: Frame) -> Real:
    if isinstance(term, Derivative):
        return derivative(term, frame)
    inputs = [frame.values.get(name) for name in sorted(term.free)]
    exact = all(isinstance(x, fmpq) and x.height_bits() < _KEY_BITS for x in inputs)
    exact = exact and not frame.depth  # an inner one leans on what the outer has worked out
    exact = exact and not frame.is_wary
    key = (term, ctx.prec, *map(str, inputs)) if exact else None
    entry = _CACHE.get(key)
    if entry is None or not all(_same(frame.read(m), x) for m, x in entry.members.items()):
        entry = _record(term, frame)
        if exact:
            _CACHE[key] = entry
        if len(_CACHE) > _CAPACITY:
            _CACHE.popitem(last=False)
    frame.spend(entry.cost)
    frame.estimated |= entry.estimated
    if isinstance(entry.outcome, NoValue):
        raise copy(entry.outcome)
    return entry.outcome


def _same(x: Real, y: Real) -> bool:
    return type(x) is type(y) is fmpq and bool(x == y)


def _record(term: _Cached, frame: Frame) -> _Entry:
    inner = Frame(frame.values, frame.read, SYMBOLIC_OPERATIONS, frame.budget, value)
    inner.depth = frame.depth + 1
    inner.latest = frame.latest if frame.depth else {}
    if frame.is_wary and not (frame.depth and term in frame.searched):
        inner.is_wary, inner.searched = True, frame.searched if frame.depth else set()
        inner.searched.add(term)
    try:
        outcome: Real | NoValue = _whole_or_in_parts(term, inner)
    except NoValue as failure:
        outcome = copy(failure)
    return _Entry(outcome, frame.budget - inner.budget, inner.estimated, inner.members)


def _whole_or_in_parts(term: _Cached, frame: Frame) -> Real:
    """What cannot be followed as a whole may be a sum of parts that each converge."""
    try:
        return _compute(term, frame)
    except CannotEvaluate:
        if isinstance(term, Integral | Sum) and len(parts := summands(term.body)) > 1:
            with suppress(NoValue):
                return sum((_compute(replace(term, body=part), frame) for part in parts), NIL)
        raise


def _compute(term: _Cached, frame: Frame) -> Real:
    match term:
        case Integral():
            result = integral(term, frame)
        case Sum() | Product():
            result = series(term, frame)
        case Limit():
            result = limit(term, frame)
        case _:
            unhandled(term)
    if type(result) is arb and not result.is_finite():
        raise Imprecise("a value is too large to compute")
    return result
