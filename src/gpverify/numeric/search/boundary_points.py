"""Special points of a domain: bounds, degenerate samples, equal parameters and extreme scales."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice, product

from gpverify.numeric.sampling.domain import Domain
from gpverify.numeric.sampling.sample import Plan, Wish
from gpverify.numeric.sampling.solve import Unknown, member
from gpverify.syntax.terms import Symbol

_ZERO, _ONE = Fraction(0), Fraction(1)
_LANDMARKS = (_ZERO, _ONE, -_ONE, Fraction(2), Fraction(1, 2))
_MOST_CORNERS = 32
_MOST_PAIRS = 15


def boundary_plans(domain: Domain) -> Iterator[Plan]:
    """The few points that even a proved step is tried at."""
    yield Plan()
    if domain.families:
        yield from _samples(domain)
    edges = [(symbol, wish) for symbol in domain.symbols for wish in _edges(domain, symbol)]
    for symbol, wish in edges:
        yield Plan({symbol: wish})
    if len(edges) > 1:
        yield Plan(dict(reversed(edges)))


def _edges(domain: Domain, symbol: Symbol) -> list[Wish]:
    """The ends that the symbol may reach, and 0 if that lies between them."""
    region = domain.bounds[symbol]
    if not region.intervals:
        return []
    hull = region.hull
    tied = any(symbol.name in c.free and len(c.free) > 1 for c in domain.constraints)
    edges: list[Wish] = []
    if hull.has_low or (tied and region.integer):
        edges.append("low")
    if hull.has_high or (tied and region.integer):
        edges.append("high")
    if _ZERO in region and _ZERO not in (hull.low, hull.high):
        edges.append(_ZERO)
    return edges


def _samples(domain: Domain) -> Iterator[Plan]:
    """Data that are empty, all zero, zero at the same places, and zero at different places."""
    names = list(domain.families)
    yield Plan(dict.fromkeys(domain.lengths, "low"))
    three: dict[Unknown, Wish] = dict.fromkeys(domain.lengths, Fraction(3))
    yield Plan(three, dict.fromkeys(names, (_ZERO,)))
    yield Plan(three, dict.fromkeys(names, (_ZERO, "generic")))
    for name in names if len(names) > 1 else ():
        yield Plan(three, {name: (_ZERO, "generic")})


def further_plans(domain: Domain) -> Iterator[Plan]:
    """The other special points, for a step that has no proof."""
    symbols = domain.symbols
    edged: dict[Unknown, list[Wish]] = {s: e for s in symbols if (e := _edges(domain, s))}
    for value in (Fraction(1, 3), _ONE):  # exponents such as a - 1 turn negative, or 0
        for symbol, edges in edged.items():
            others: dict[Unknown, Wish] = {s: value for s in symbols if s != symbol}
            yield from (Plan({**others, symbol: edge}) for edge in edges if others)
    for pair in islice(combinations(edged, 2), _MOST_PAIRS):
        for wishes in product(*[edged[symbol] for symbol in pair]):
            yield Plan(dict(zip(pair, wishes, strict=True)))
    for corner in islice(product(*edged.values()), _MOST_CORNERS if len(edged) > 2 else 0):
        yield Plan(dict(zip(edged, corner, strict=True)))
    for value in _LANDMARKS:
        yield Plan(dict.fromkeys(symbols, value), dict.fromkeys(domain.families, (value,)))
    for first, second in islice(combinations(symbols, 2), _MOST_PAIRS):
        whole = domain.bounds[first].integer or domain.bounds[second].integer
        for value in (
            (Fraction(3),) if whole else (Fraction(3, 7), Fraction(-3, 7), Fraction(17, 7))
        ):
            if value in domain.bounds[first] and value in domain.bounds[second]:
                yield Plan({first: value, second: value})
                break
    yield from _further_samples(domain)
    for symbol in symbols:
        region = domain.bounds[symbol]
        for value in _LANDMARKS[1 : 3 if domain.costly else None]:
            if value in region:
                yield Plan({symbol: value})
        yield Plan({symbol: "near low"})
        yield Plan({symbol: "near high"})
        if region.integer or any(symbol.name in c.free for c in domain.constraints):
            yield Plan({symbol: "low"})
            yield Plan({symbol: "high"})
        if not region.integer and Fraction(1, 1000) in region and -_ONE / 1000 in region:
            yield Plan({symbol: Fraction(1, 1000)})


def _further_samples(domain: Domain) -> Iterator[Plan]:
    patterns: list[tuple[Wish, ...]] = [
        (_ZERO,),
        ("generic", _ZERO),
        (_ONE,),
        (Fraction(3),),
        (Fraction(3, 7),),
        ("low",),
        ("high", "low"),
        ("near low", "generic"),
    ]
    for name, arity in domain.families.items():
        region = domain.region(member(name, (1,) * arity))
        for pattern in patterns:
            if all(wish in region for wish in pattern if isinstance(wish, Fraction)):
                yield Plan(patterns={name: pattern})
    long: dict[Unknown, Wish] = dict.fromkeys(domain.lengths[:1], "near high")
    for pattern in (
        ((_ONE,), (_ONE, -_ONE), (Fraction(50), *[_ZERO] * 99)) if domain.families else ()
    ):
        yield Plan(long, dict.fromkeys(domain.families, pattern))
    for length in (_ONE, Fraction(2)) if domain.families else ():
        lengths: dict[Unknown, Wish] = dict.fromkeys(domain.lengths, length)
        yield Plan(lengths)
        for name in domain.families:
            yield Plan(lengths, {name: (_ZERO, "generic")})
