"""Running Hypothesis inside gpverify, so that a seed always gives the same cases."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import hypothesis
from hypothesis import Phase, strategies

T = TypeVar("T")


@cache
def below(bound: int) -> strategies.SearchStrategy[int]:
    """An integer from 0 up to, but without, the bound. It shrinks toward 0.

    It is built from booleans. Into integers Hypothesis mixes constants from whichever modules are
    imported, and it stores those in the working folder.
    """
    bits = strategies.tuples(*[strategies.booleans()] * (bound - 1).bit_length())
    return bits.map(lambda drawn: sum(bit << k for k, bit in enumerate(reversed(drawn))) % bound)


def one_of(options: Sequence[T]) -> strategies.SearchStrategy[T]:
    """One of the options. It shrinks toward the first."""
    return below(len(options)).map(lambda place: options[place])


def drive(
    test: Callable[[T], None],
    cases: strategies.SearchStrategy[T],
    count: int,
    seed: int,
    explicit: Iterable[T] = (),
) -> None:
    """Call the test on the explicit cases and on `count` drawn ones. A drawn failure is shrunk."""
    if hypothesis.currently_in_test_context():
        # Hypothesis keeps the running test and its statistics by thread, and this is a user's.
        with ThreadPoolExecutor(1) as apart:
            return apart.submit(drive, test, cases, count, seed, explicit).result()

    def run(case: T) -> None:
        test(case)

    running = hypothesis.given(cases)(run)
    for case in reversed(list(explicit)):
        running = hypothesis.example(case)(running)
    chosen = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        backend="hypothesis",
        database=None,
        deadline=None,
        derandomize=False,
        max_examples=count,
        phases=[Phase.explicit, Phase.generate, Phase.shrink],
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    hypothesis.seed(seed)(chosen(running))()
