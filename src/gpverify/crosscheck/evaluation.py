"""The value of a term and the truth of a condition at one point, in mpmath's arithmetic."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from types import MappingProxyType
from typing import Any, TypeAlias

from gpverify.crosscheck import calculus
from gpverify.crosscheck.functions import (
    MP,
    SAME_DOMAIN,
    CannotEvaluate,
    Curve,
    Real,
    Undefined,
    function_for,
    order,
    whole,
)
from gpverify.syntax import terms as t
from gpverify.syntax.infinities import direction
from gpverify.syntax.operators import OPERATORS

# A symbol has no indices, and a member of a family has some.
Unknown: TypeAlias = tuple[str, tuple[int, ...]]
Bound: TypeAlias = Mapping[str, Real]  # the variables of the binders around a term

SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
EVALUATED = (
    *(t.Number, t.Symbol, t.Indexed, t.Apply, t.Piecewise, t.Indicator),
    *(t.Sum, t.Product, t.Integral, t.Limit, t.Derivative),
    *(t.Compare, t.IsInteger, t.Defined, t.And, t.Or, t.Not, t.ForAll),
)
_UNBOUND: Bound = MappingProxyType({})
_MOST_INDICES = 5000
_MOST_LANDMARKS = 8
# Neighbouring steps share integrals. Each is kept with the unknowns it read, and with its cost.
_known: dict[tuple[object, ...], list[tuple[dict[Unknown, Real], Real, int]]] = {}


class OutOfOperations(CannotEvaluate):
    def __init__(self) -> None:
        super().__init__("it takes too many operations")


class Evaluator:
    """Works at the point that `source` gives, and notes in `read` what it asked of it."""

    def __init__(self, source: Callable[[Unknown], Real], budget: int) -> None:
        self.source, self.budget = source, budget
        self.read: dict[Unknown, Real] = {}

    def holds(self, condition: t.Condition, bound: Bound = _UNBOUND) -> bool:
        match condition:
            case t.And(parts):
                return all(self.holds(part, bound) for part in parts)
            case t.Or(parts):
                return any(self.holds(part, bound) for part in parts)
            case t.Not(part):
                return not self.holds(part, bound)
            case t.ForAll():
                return all(self.holds(condition.body, each) for each in self.each(condition, bound))
        try:
            return bool(self.value(condition, bound))
        except Undefined:
            return False

    def each(self, node: t.Iterated | t.ForAll, bound: Bound) -> Iterator[Bound]:
        """The bound variables at each index of a finite range."""
        if not is_finite(node):
            raise CannotEvaluate(f"it cannot go through all the indices of {node}")
        first, last = self._index(node.lower, bound), self._index(node.upper, bound)
        if last - first > _MOST_INDICES:
            raise OutOfOperations
        return ({**bound, node.var.name: MP.mpf(k)} for k in range(first, last + 1))

    def value(self, node: t.Node, bound: Bound = _UNBOUND) -> Real:
        """A number, or for a condition inside a term its truth."""
        self._spend(1)
        match node:
            case t.Symbol(name):
                return bound[name] if name in bound else self._unknown((name, ()))
            case t.Number(value):
                return MP.mpf(value.numerator) / value.denominator
            case t.Indexed(name, indices):
                return self._unknown((name, tuple(self._index(i, bound) for i in indices)))
            case t.Piecewise(values, guards):
                chosen = (v for v, g in zip(values, guards, strict=True) if self.value(g, bound))
                return self.value(_first(chosen), bound)
            case t.Iterated() if is_finite(node):
                kept = (each for each in self.each(node, bound) if self.value(node.where, each))
                return _total(node)([self.value(node.body, each) for each in kept])
            case t.ForAll():
                return self.holds(node, bound)
            case t.Integral() | t.Sum() | t.Limit() | t.Derivative():
                return self._remembered(node, bound)
        operation = self._operation(node)
        return operation(*[self.value(child, bound) for child in node.children])

    def _unknown(self, unknown: Unknown) -> Real:
        value = self.read[unknown] = self.source(unknown)
        return value

    def _index(self, term: t.Term, bound: Bound) -> int:
        if (index := whole(self.value(term, bound))) is None:
            raise Undefined
        return index

    def _spend(self, operations: int) -> None:
        self.budget -= operations
        if self.budget < 0:
            raise OutOfOperations

    def _operation(self, node: t.Node) -> Callable[..., Real]:
        """The function that gives a node's value from those of its children."""
        match node:
            case t.Apply(op, args) if op in OPERATORS:
                function = _function(op)
                if op in SAME_DOMAIN:
                    return function
                names, domain = _domain(op, len(args))

                def inside_domain(*values: Real) -> Real:
                    if not self.holds(domain, dict(zip(names, values, strict=True))):
                        raise Undefined
                    return function(*values)

                return inside_domain
            case t.Compare(op=sign):
                signs = SIGNS[sign]
                return lambda left, right: order(left, right) in signs
        if type(node) not in _LOGIC:
            raise CannotEvaluate(f"it has no way to evaluate {node}")
        operation: Callable[..., Real] = _LOGIC[type(node)]
        return operation

    def _curve(self, node: t.Node, x: str, bound: Bound) -> Curve:
        """The node as a function of x. What does not depend on x is computed once."""
        if x not in node.free:
            with suppress(Undefined):  # which matters only if this branch is ever taken
                constant = self.value(node, bound)
                return lambda _: constant
        match node:
            case t.Symbol():
                return lambda at: at
            case t.Piecewise(values, guards):
                curves = [self._curve(part, x, bound) for part in (*values, *guards)]
                pairs = list(zip(curves[: len(values)], curves[len(values) :], strict=True))
                return lambda at: _first(value for value, guard in pairs if guard(at))(at)
            case t.Iterated() if is_finite(node) and all(
                x not in part.free for part in (node.var, node.where, *node.outer)
            ):
                kept = (each for each in self.each(node, bound) if self.value(node.where, each))
                parts, total = [self._curve(node.body, x, each) for each in kept], _total(node)
                return lambda at: self._spend(len(parts)) or total([part(at) for part in parts])  # type: ignore[func-returns-value]
            case t.Binder() | t.Indexed():
                return lambda at: self.value(node, {**bound, x: at})
        operation = self._operation(node)
        args = [self._curve(child, x, bound) for child in node.children]
        return lambda at: operation(*[arg(at) for arg in args])

    def _remembered(self, node: t.Integral | t.Sum | t.Limit | t.Derivative, bound: Bound) -> Real:
        if not node.free.isdisjoint(bound):
            return self._analyse(node, bound)
        entries = _known.setdefault((node, MP.prec), [])
        for read, value, cost in entries:
            if all(self.source(unknown) == then for unknown, then in read.items()):
                self._spend(cost)
                self.read |= read
                return value
        outer, self.read, before = self.read, {}, self.budget
        try:
            value = self._analyse(node, bound)
            entries.append((self.read, value, before - self.budget))
            return value
        finally:
            self.read = outer | self.read

    def _analyse(self, node: t.Integral | t.Sum | t.Limit | t.Derivative, bound: Bound) -> Real:
        x, body = node.var.name, node.body
        if isinstance(node, t.Sum):
            body = t.Piecewise((body, t.ZERO), (node.where, t.TRUE))
        cost = sum(x in part.free for part in body.walk()) or 1
        # A limit or a derivative magnifies the rounding of its constants.
        with MP.workprec(MP.prec * (1 if isinstance(node, t.Integral | t.Sum) else 8)):
            curve = self._curve(body, x, bound)
            ends = [MP.inf * direction(e) if direction(e) else self.value(e, bound)  # type: ignore[arg-type]
                    for e in node.outer]  # fmt: skip

        def f(at: Real) -> Real:
            self._spend(cost)
            return curve(at)

        match node:
            case t.Derivative():
                return MP.diff(f, ends[0])
            case t.Limit(side=side):
                both = [1] if MP.isinf(ends[0]) else [1, -1]
                return calculus.limit(f, ends[0], {"above": [1], "below": [-1]}.get(side, both))
        landmarks = list(dict.fromkeys(self._landmarks(body, x, bound)))
        if len(landmarks) > _MOST_LANDMARKS:
            raise OutOfOperations
        if isinstance(node, t.Integral):
            return calculus.integral(f, ends[0], ends[1], landmarks)
        return _series(f, ends[0], ends[1], landmarks)

    def _landmarks(self, node: t.Node, x: str, bound: Bound) -> Iterator[Real]:
        """The zeros of the parts that are linear in x, such as the μ of `x - μ` or of `x < μ`."""
        if x not in node.free:
            return
        if isinstance(node, t.Iterated) and is_finite(node):
            if all(x not in end.free for end in node.outer):
                for each in self.each(node, bound):
                    yield from self._landmarks(node.body, x, each)
        elif not isinstance(node, t.Binder):
            for child in node.children:
                yield from self._landmarks(child, x, bound)
        match node:
            case t.Compare(left, _, right) | t.Apply("min" | "max", (left, right)):
                line = left - right
            case t.Apply("add"):
                line = node
            case t.Apply("abs" | "sign", (line,)):
                pass
            case _:
                return
        with suppress(Undefined):
            first, second, third = (self.value(line, {**bound, x: MP.mpf(k)}) for k in (1, 2, 3))
            if order(first, second) and not order(second - first, third - second):
                yield 1 - first / (second - first)


def _series(f: Curve, first: Real, last: Real, landmarks: list[Real]) -> Real:
    if first > last or first == last:
        return MP.zero
    if MP.isinf(first):
        top = MP.zero if MP.isinf(last) else last
        downward = _series(lambda k: f(-k), -top, MP.inf, [-x for x in landmarks])
        return downward + (_series(f, MP.one, last, landmarks) if MP.isinf(last) else 0)
    if whole(first) is None:
        raise Undefined
    return calculus.series(lambda k: f(first + k), int(max([first, *landmarks]) - first))


def is_finite(node: t.Iterated | t.ForAll) -> bool:
    return not (direction(node.lower) or direction(node.upper))


def is_costly(node: t.Node) -> bool:
    """Whether it has an integral or a series."""
    return any(
        isinstance(part, t.Integral) or (isinstance(part, t.Sum) and not is_finite(part))
        for part in node.walk()
    )


def _total(node: t.Iterated) -> Callable[[list[Real]], Real]:
    return MP.fsum if isinstance(node, t.Sum) else MP.fprod  # type: ignore[no-any-return]


def _first(chosen: Iterator[Real]) -> Real:
    if (found := next(chosen, None)) is None:
        raise Undefined
    return found


_function = cache(function_for)


@cache
def _domain(op: str, arity: int) -> tuple[list[str], t.Condition]:
    names = [f"#{place}" for place in range(arity)]
    return names, OPERATORS[op].domain(*map(t.Symbol, names))


_LOGIC: dict[type, Any] = {
    t.And: lambda *parts: all(parts),
    t.Or: lambda *parts: any(parts),
    t.Not: lambda part: not part,
    t.IsInteger: lambda x: whole(x) is not None,
    t.Defined: lambda _: True,
    t.Indicator: lambda truth: MP.one if truth else MP.zero,
}
