"""Generic points: they lie on no boundary or coincidence, so each stands for a whole region."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice, product

from gpverify.numeric.decide import Exact
from gpverify.numeric.sampling.domain import Domain
from gpverify.numeric.sampling.draws import Draw, fixed_draw, pick
from gpverify.numeric.sampling.narrowing import approximate
from gpverify.numeric.sampling.regions import ANYTHING, INTEGERS, RationalInterval, Region
from gpverify.numeric.sampling.sample import Sample
from gpverify.numeric.sampling.unknowns import Unknown
from gpverify.numeric.search.critical_points import root_requests
from gpverify.syntax.terms import Condition, Symbol


def _between(low: int | Fraction | None, high: int | Fraction | None) -> Region:
    ends = (None if end is None else Fraction(end) for end in (low, high))
    return Region((RationalInterval(*ends),))  # type: ignore[arg-type]


_POSITIVE, _NEGATIVE, _UNIT = _between(0, None), _between(None, 0), _between(0, 1)
_ZONES = (_POSITIVE, _UNIT, _between(1, None), _NEGATIVE, _between(-1, 0), _between(30, None))
_PAST_COINCIDENCE = _between(1, None)  # sums of no or one term, and powers 0 and 1, hide slips
_MOST_SIGNED = 4


def generic_sample(
    domain: Domain,
    index: int,
    zones: dict[Unknown, Region] | None = None,
    usual: Region = _POSITIVE,
) -> Sample | None:
    """A point with each value in its zone, or else in the `usual` one, where that is allowed."""
    for attempt in range(3):
        sample = _build(domain, fixed_draw(index + 1000 * attempt), zones or {}, usual)
        if sample.settle():
            return sample
    return None


def _build(domain: Domain, draw: Draw, zones: dict[Unknown, Region], usual: Region) -> Sample:
    taken: set[Exact] = set()

    def choose(unknown: Unknown, region: Region) -> Exact:
        zone = zones.get(unknown, usual)
        if region.integer and unknown not in zones and usual is not _NEGATIVE:
            zone = _PAST_COINCIDENCE
        wide = Region(
            tuple(part for part in region.intervals if part.single is None), region.integer
        )
        choices = (wide & zone, wide & _PAST_COINCIDENCE if region.integer else wide, region)
        allowed = next(choice for choice in choices if choice.intervals)
        for _ in range(5):
            if (
                value := pick(allowed, "generic", draw, domain.longest(unknown) or 100)
            ) not in taken:
                break
        while isinstance(unknown, Symbol) and isinstance(value, Fraction) and value in taken:
            if value + 1 not in allowed:
                break
            value += 1
        taken.add(value)
        return value

    return Sample(domain, choose, zones)


def generic_samples(domain: Domain, conclusion: Condition) -> Iterator[Sample]:
    """Points of each sign pattern, scale and order, and on each side of the critical values."""
    reals: list[Unknown] = [s for s in domain.symbols if not domain.bounds[s].integer]
    signed = reals[:_MOST_SIGNED]
    recipes: list[tuple[dict[Unknown, Region], Region]] = [({}, zone) for zone in _ZONES]
    for signs in product((_POSITIVE, _NEGATIVE), repeat=len(signed)):
        recipes.append((dict(zip(signed, signs, strict=True)), _POSITIVE))
    for symbol in reals:
        recipes += [({symbol: _UNIT}, _ZONES[2]), ({symbol: _ZONES[-1]}, _UNIT)]
    recipes += [({s: _between(9, None)}, _POSITIVE) for s in domain.symbols if s not in reals]
    recipes += [({}, zone) for zone in (ANYTHING, _POSITIVE)] * (2 if domain.costly else 8)
    samples = (generic_sample(domain, index, *recipe) for index, recipe in enumerate(recipes))
    return filter(None, chain(samples, _beside_roots(domain, conclusion)))


def whole_samples(domain: Domain) -> Iterator[Sample | None]:
    """Points of whole numbers: a symbol that was taken for real may have been meant to count."""
    for least in (2, 5, 11):
        yield generic_sample(domain, least, usual=INTEGERS & _between(least, None))


def _beside_roots(domain: Domain, conclusion: Condition) -> Iterator[Sample | None]:
    for request in islice(root_requests(domain, conclusion), 6 if domain.costly else 30):
        unknown, wanted = next(iter(request.wanted_values.items()))
        at = None if isinstance(wanted, str) else approximate(wanted)
        if at is not None and isinstance(unknown, Symbol) and not domain.bounds[unknown].integer:
            width = Fraction(1, 50)
            yield generic_sample(domain, 0, {unknown: _between(at, at + width)})
