import random

import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run seeded samples at full length")


@pytest.fixture(scope="session")
def sample(request):
    """Draws a seeded sample of some items. With --full it gives them all."""

    def sample(items, size):
        items = list(items)
        return items if request.config.getoption("--full") else random.Random(0).sample(items, size)

    return sample
