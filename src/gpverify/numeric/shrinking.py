"""From a failing point to a simple one that fails in the same way."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from gpverify.numeric.evaluation import Exact, Truth
from gpverify.numeric.narrowing import approximate
from gpverify.numeric.regions import Region
from gpverify.numeric.sampling import Plan, Sample, moved, settled
from gpverify.numeric.solving import Unknown

Failure = tuple[Sample, Truth]
_SIMPLEST = tuple(map(Fraction, ("0", "1", "2", "-1", "1/2", "3", "-2", "1/3", "-1/2", "3/2")))


def complexity(value: Exact) -> tuple[int, int]:
    if not isinstance(value, Fraction):
        return 3, 0
    if value in _SIMPLEST:
        return 0, _SIMPLEST.index(value)
    return 1, 2 * (abs(value.numerator) + value.denominator**2) + (value < 0)


def _simpler(value: Exact, region: Region) -> Iterator[Fraction]:
    """Values to try in place of one, the simplest first."""
    options = list(_SIMPLEST)
    if (near := approximate(value)) is not None:
        hull = region.hull
        for end, inward in ((hull.low, 1), (hull.high, -1)):
            options += [] if end is None else [end, end + inward, end / 2]
        power = Fraction(10) ** (len(str(abs(near.numerator))) - len(str(near.denominator)))
        options += [power if near > 0 else -power, round(near / power) * power]
        options += [near.limit_denominator(most) for most in (1, 4, 10, 100, 10**4)]
    allowed = {x for x in options if x in region and complexity(x) < complexity(value)}
    return iter(sorted(allowed, key=lambda x: (complexity(x), x)))


def shrink(found: Failure, attempt: Callable[[Sample], Truth | None]) -> Failure:
    """`attempt` judges a point, and gives None outside the domain or once its budget is spent."""
    best = found
    domain = found[0].domain
    tried: set[frozenset[tuple[Unknown, Exact]]] = set()

    def improves(plan: Plan, unknown: Unknown) -> bool:
        nonlocal best
        sample = settled(domain, plan, 0, attempts=1)
        if sample is None or not _is_simpler(sample, best[0], unknown):
            return False
        wished = frozenset((u, w) for u, w in plan.wishes.items() if not isinstance(w, str))
        truth = None if wished in tried else attempt(sample)
        tried.add(wished)
        if not truth or truth.holds is not False or (truth.fault and not found[1].fault):
            return False
        best = sample, truth
        return True

    def lessen(unknown: Unknown) -> None:
        region = domain.region(unknown, best[0].values)
        for option in _simpler(best[0].values[unknown], region):
            if improves(moved(best[0], unknown, option), unknown):
                break
        value = best[0].values.get(unknown)
        if region.integer and isinstance(value, Fraction) and 3 < abs(value) < 10**12:
            passing = region.hull.nearest(Fraction(0))
            while abs(value - passing) > 1:
                middle = Fraction((value + passing) // 2)
                if improves(moved(best[0], unknown, middle), unknown):
                    value = middle
                else:
                    passing = middle

    for _ in range(2):
        before = best
        for unknown in list(best[0].values):
            if unknown in best[0].values:
                lessen(unknown)
        if best is before:
            break
    return best


def _is_simpler(sample: Sample, old: Sample, unknown: Unknown) -> bool:
    """Whether the unknown is simpler, or is yet to be read, and no other symbol is much worse."""
    new = sample.values
    if unknown in new and complexity(new[unknown]) >= complexity(old.values[unknown]):
        return False
    return all(complexity(new[s])[0] <= complexity(old.values[s])[0] for s in sample.domain.symbols)
