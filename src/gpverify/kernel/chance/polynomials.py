"""Random quantities as polynomials: sums of constants times products of random atoms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import TypeVar

from gpverify.kernel.errors import Rejected
from gpverify.syntax.substitution import add_all, multiply_all, substitute
from gpverify.syntax.terms import (
    ONE,
    TRUE,
    ZERO,
    And,
    Apply,
    Number,
    Piecewise,
    Sum,
    Symbol,
    Term,
    as_term,
)

T = TypeVar("T")
_MOST_SUMMANDS = 2000


@dataclass(frozen=True)
class Summand:
    """The product of the constant `factors` and the random `atoms`, summed over the `ranges`.

    A range is a sum whose body is ignored, and the first is the outermost. Its index is unique.
    """

    factors: tuple[Term, ...] = ()
    atoms: tuple[Term, ...] = ()
    ranges: tuple[Sum, ...] = ()

    @property
    def term(self) -> Term:
        body = multiply_all((*self.factors, *self.atoms))
        for over in reversed(self.ranges):
            body = replace(over, body=body)
        return body


Polynomial = list[Summand]


def constant(value: Term) -> Polynomial:
    return [Summand(() if value == ONE else (value,))]


def written_out(polynomial: Polynomial) -> Term:
    return add_all(summand.term for summand in polynomial)


def product(*polynomials: Polynomial) -> Polynomial:
    """The factors must share no index of a range."""
    result = constant(ONE)
    for polynomial in polynomials:
        if len(result) * len(polynomial) > _MOST_SUMMANDS:
            raise Rejected("multiplied out, the moment has too many terms")
        result = [
            Summand(a.factors + b.factors, a.atoms + b.atoms, a.ranges + b.ranges)
            for a in result
            for b in polynomial
        ]
    return result


def negated(polynomial: Polynomial) -> Polynomial:
    return product(constant(-ONE), polynomial)


def partitions(items: Sequence[T]) -> Iterator[list[list[T]]]:
    """Every way to divide the items into blocks."""
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for position, block in enumerate(rest):
            yield [*rest[:position], [items[0], *block], *rest[position + 1 :]]


def mobius(size: int) -> int:
    """The weight of a block of this size, in inclusion and exclusion over `partitions`."""
    return prod(range(-1, -size, -1))


def linear(index: Term) -> dict[str, int]:
    """The whole, nonzero coefficient of each symbol in an index, with the constant under ""."""
    total: Counter[str] = Counter()
    match index:
        case Number(value) if value.denominator == 1:
            total[""] = int(value)
        case Symbol(name):
            total[name] = 1
        case Apply("add", args):
            for arg in args:
                total.update(linear(arg))
        case Apply("neg", (arg,)):
            total.subtract(linear(arg))
        case Apply("mul", (Number(value), arg)) if value.denominator == 1:
            total.update({name: int(value) * times for name, times in linear(arg).items()})
        case _:
            raise Rejected(f"the index {index} is not a sum of whole multiples")
    return {name: times for name, times in total.items() if times}


def index_term(form: Mapping[str, int]) -> Term:
    """The one way to write a result of `linear`."""
    return add_all(
        as_term(times) if not name else Symbol(name) if times == 1 else times * Symbol(name)
        for name, times in sorted(form.items(), reverse=True)
    )


def where_zero(summand: Summand, gaps: Iterable[Term], spans: Mapping[str, Sum]) -> Polynomial:
    """A summand with no atoms, kept only at the indices where all of the `gaps` are 0.

    `spans` gives the range of each bound index.
    """
    pending = list(gaps)
    while pending:
        form = linear(pending.pop())
        if not form:
            continue
        if set(form) == {""}:
            return []
        innermost = [over for over in summand.ranges if over.var.name in form][-1:]
        if not innermost or abs(form[innermost[0].var.name]) != 1:
            guard = index_term(form).eq(0)
            kept = Piecewise((multiply_all(summand.factors), ZERO), (guard, TRUE))
            summand = replace(summand, factors=(kept,))
            continue
        (over,) = innermost
        sign = form.pop(over.var.name)
        value = index_term({name: -sign * times for name, times in form.items()})
        summand = _at_one_index(summand, over, value, spans)
        pending = [substitute(gap, {over.var.name: value}) for gap in pending]
    return [summand]


def _at_one_index(summand: Summand, over: Sum, value: Term, spans: Mapping[str, Sum]) -> Summand:
    """The summand with one range cut down to the `value`, which uses no index of a later range."""
    position, values = summand.ranges.index(over), {over.var.name: value}
    inner = Summand(summand.factors, (), summand.ranges[position + 1 :])
    if any(over.var.name in later.free for later in inner.ranges):
        raise Rejected(f"the range of a sum depends on the index {over.var} of another")
    body = substitute(multiply_all(inner.factors), values)
    own = spans.get(value.name) if isinstance(value, Symbol) else None
    if not (own and (own.lower, own.upper, TRUE) == (over.lower, over.upper, over.where)):
        inside = And((over.lower <= value, value <= over.upper, substitute(over.where, values)))
        body = Piecewise((body, ZERO), (inside, TRUE))
    return Summand((body,), (), summand.ranges[:position] + inner.ranges)
