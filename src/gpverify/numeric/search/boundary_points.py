"""Special points of a domain: bounds, degenerate samples, equal parameters and extreme scales."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice, product

from gpverify.numeric.sampling.domain import Domain
from gpverify.numeric.sampling.sample import PointRequest, ValueRequest
from gpverify.numeric.sampling.unknowns import Unknown, member
from gpverify.syntax.terms import Symbol

_ZERO, _ONE = Fraction(0), Fraction(1)
_LANDMARKS = (_ZERO, _ONE, -_ONE, Fraction(2), Fraction(1, 2))
_MOST_CORNERS = 32
_MOST_PAIRS = 15


def boundary_requests(domain: Domain) -> Iterator[PointRequest]:
    """The few points that even a proved step is tried at."""
    yield PointRequest()
    if domain.families:
        yield from _samples(domain)
    edges = [(symbol, wanted) for symbol in domain.symbols for wanted in _edges(domain, symbol)]
    for symbol, wanted in edges:
        yield PointRequest({symbol: wanted})
    if len(edges) > 1:
        yield PointRequest(dict(reversed(edges)))


def _edges(domain: Domain, symbol: Symbol) -> list[ValueRequest]:
    """The ends that the symbol may reach, and 0 if that lies between them."""
    region = domain.bounds[symbol]
    if not region.intervals:
        return []
    hull = region.hull
    tied = any(symbol.name in c.free and len(c.free) > 1 for c in domain.constraints)
    edges: list[ValueRequest] = []
    if hull.has_low or (tied and region.integer):
        edges.append("low")
    if hull.has_high or (tied and region.integer):
        edges.append("high")
    if _ZERO in region and _ZERO not in (hull.low, hull.high):
        edges.append(_ZERO)
    return edges


def _samples(domain: Domain) -> Iterator[PointRequest]:
    """Data that are empty, all zero, zero at the same places, and zero at different places."""
    names = list(domain.families)
    yield PointRequest(dict.fromkeys(domain.lengths, "low"))
    three: dict[Unknown, ValueRequest] = dict.fromkeys(domain.lengths, Fraction(3))
    yield PointRequest(three, dict.fromkeys(names, (_ZERO,)))
    yield PointRequest(three, dict.fromkeys(names, (_ZERO, "generic")))
    for name in names if len(names) > 1 else ():
        yield PointRequest(three, {name: (_ZERO, "generic")})


def further_requests(domain: Domain) -> Iterator[PointRequest]:
    """The other special points, for a step that has no proof."""
    yield from _corners(domain)
    yield from _coincidences(domain)
    yield from _further_samples(domain)
    for symbol in domain.symbols:
        yield from _along(domain, symbol)


def _corners(domain: Domain) -> Iterator[PointRequest]:
    """Points at which one, two or all symbols are at an end of their range."""
    symbols = domain.symbols
    edged: dict[Unknown, list[ValueRequest]] = {s: e for s in symbols if (e := _edges(domain, s))}
    for value in (Fraction(1, 3), _ONE):  # exponents such as a - 1 turn negative, or 0
        for symbol, edges in edged.items():
            others: dict[Unknown, ValueRequest] = {s: value for s in symbols if s != symbol}
            yield from (PointRequest({**others, symbol: edge}) for edge in edges if others)
    for pair in islice(combinations(edged, 2), _MOST_PAIRS):
        for wanted_values in product(*[edged[symbol] for symbol in pair]):
            yield PointRequest(dict(zip(pair, wanted_values, strict=True)))
    for corner in islice(product(*edged.values()), _MOST_CORNERS if len(edged) > 2 else 0):
        yield PointRequest(dict(zip(edged, corner, strict=True)))


def _coincidences(domain: Domain) -> Iterator[PointRequest]:
    """Points at which all symbols, or two of them, are equal."""
    symbols = domain.symbols
    for value in _LANDMARKS:
        yield PointRequest(dict.fromkeys(symbols, value), dict.fromkeys(domain.families, (value,)))
    for first, second in islice(combinations(symbols, 2), _MOST_PAIRS):
        whole = domain.bounds[first].integer or domain.bounds[second].integer
        for value in (
            (Fraction(3),) if whole else (Fraction(3, 7), Fraction(-3, 7), Fraction(17, 7))
        ):
            if value in domain.bounds[first] and value in domain.bounds[second]:
                yield PointRequest({first: value, second: value})
                break


def _along(domain: Domain, symbol: Symbol) -> Iterator[PointRequest]:
    """Points at which one symbol is at a simple value, or at or near an end."""
    region = domain.bounds[symbol]
    for value in _LANDMARKS[1 : 3 if domain.costly else None]:
        if value in region:
            yield PointRequest({symbol: value})
    yield PointRequest({symbol: "near low"})
    yield PointRequest({symbol: "near high"})
    if region.integer or any(symbol.name in c.free for c in domain.constraints):
        yield PointRequest({symbol: "low"})
        yield PointRequest({symbol: "high"})
    if not region.integer and Fraction(1, 1000) in region and -_ONE / 1000 in region:
        yield PointRequest({symbol: Fraction(1, 1000)})


def _further_samples(domain: Domain) -> Iterator[PointRequest]:
    patterns: list[tuple[ValueRequest, ...]] = [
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
            if all(wanted in region for wanted in pattern if isinstance(wanted, Fraction)):
                yield PointRequest(patterns={name: pattern})
    long: dict[Unknown, ValueRequest] = dict.fromkeys(domain.lengths[:1], "near high")
    for pattern in (
        ((_ONE,), (_ONE, -_ONE), (Fraction(50), *[_ZERO] * 99)) if domain.families else ()
    ):
        yield PointRequest(long, dict.fromkeys(domain.families, pattern))
    for length in (_ONE, Fraction(2)) if domain.families else ():
        lengths: dict[Unknown, ValueRequest] = dict.fromkeys(domain.lengths, length)
        yield PointRequest(lengths)
        for name in domain.families:
            yield PointRequest(lengths, {name: (_ZERO, "generic")})
