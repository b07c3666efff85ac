"""From a failing point to a simple one that fails in the same way."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from gpverify.numeric.decide import Exact
from gpverify.numeric.evaluation.outcomes import Truth
from gpverify.numeric.sampling.narrowing import approximate
from gpverify.numeric.sampling.regions import Region
from gpverify.numeric.sampling.sample import PointRequest, Sample, ValueRequest, build_point, moved
from gpverify.numeric.sampling.unknowns import Unknown

Failure = tuple[Sample, Truth]
_FEW_MEMBERS, _MOST_TRIALS, _HUGE = 6, 300, 10**12
_SIMPLEST = tuple(map(Fraction, ("0", "1", "2", "-1", "1/2", "3", "-2", "1/3", "-1/2", "3/2")))


def complexity(value: Exact) -> tuple[int, int]:
    if not isinstance(value, Fraction):
        return 3, 0
    if value in _SIMPLEST:
        return 0, _SIMPLEST.index(value)
    if abs(value) >= _HUGE:  # there a round number is simpler than a smaller one
        return 2, sum(int(digit) for digit in f"{abs(value.numerator)}{value.denominator}")
    return 1, 2 * (abs(value.numerator) + value.denominator**2) + (value < 0)


def _simpler(value: Exact, region: Region) -> Iterator[Fraction]:
    """Values to try in place of one, the simplest first."""
    options = list(_SIMPLEST)
    if (near := approximate(value)) is not None:
        hull = region.hull
        for end, inward in ((hull.low, 1), (hull.high, -1)):
            options += [] if end is None else [end, end + inward, end / 2, end / 10]
        power = Fraction(10) ** (len(str(abs(near.numerator))) - len(str(near.denominator)))
        options += [step * power * (1 if near > 0 else -1) for step in (1, 10)]
        options.append(round(near / power) * power)
        options += [Fraction(_HUGE - 1)] * region.integer  # from where halving finds the least
        options += [near.limit_denominator(most) for most in (1, 4, 10, 100, 10**4)]
    allowed = {x for x in options if x in region and complexity(x) < complexity(value)}
    return iter(sorted(allowed, key=lambda x: (complexity(x), x)))


def shrink(found: Failure, attempt: Callable[[Sample], Truth | None]) -> Failure:
    """`attempt` judges a point, and gives None outside the domain or once its budget is spent."""
    best = found
    domain = found[0].domain
    tried: set[frozenset[tuple[Unknown, Exact]]] = set()

    def accepts(sample: Sample | None) -> bool:
        nonlocal best
        truth = sample and attempt(sample)
        if sample and truth and truth.holds is False and (found[1].fault or not truth.fault):
            best = sample, truth
        return sample is best[0]

    def improves(unknown: Unknown, value: Fraction) -> bool:
        if len(tried) > _MOST_TRIALS:
            return False
        if (wished := frozenset({**best[0].values, unknown: value}.items())) in tried:
            return False
        tried.add(wished)
        old = best[0]
        requests = [moved(old, unknown, value)]
        twins = [other for other, same in old.values.items() if same == old.values[unknown]]
        if len(twins) > 1 and complexity(old.values[unknown])[0]:  # their equality may matter
            requests.append(PointRequest({**old.values, **dict.fromkeys(twins, value)}))
        samples = filter(
            None, (build_point(domain, request, 0, attempts=1) for request in requests)
        )
        return any(_is_simpler(sample, old, unknown) and accepts(sample) for sample in samples)

    def level() -> None:
        """Try the same value for all members, which saves going through a long sample."""
        symbols: dict[Unknown, ValueRequest] = {s: best[0].values[s] for s in domain.symbols}
        for value in map(Fraction, (0, 1, 2, 10, 1000)):
            request = PointRequest(symbols, dict.fromkeys(domain.families, (value,)))
            allowed = value in domain.region(best[0].members[0], best[0].values)
            if allowed and accepts(build_point(domain, request, 0, attempts=1)):
                return

    def lessen(unknown: Unknown) -> None:
        region = domain.region(unknown, best[0].values)
        for option in _simpler(best[0].values[unknown], region):
            if improves(unknown, option):
                break
        value = best[0].values.get(unknown)
        if region.integer and isinstance(value, Fraction) and 3 < abs(value) < _HUGE:
            passing = region.hull.nearest(Fraction(0))
            while abs(value - passing) > 1 and unknown in best[0].values:
                middle = Fraction((value + passing) // 2)
                if improves(unknown, middle):
                    value = middle
                else:
                    passing = middle

    if len(best[0].members) > _FEW_MEMBERS:
        level()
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
