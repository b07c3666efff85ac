"""A differential inside the last factor of an integrand."""

import pytest

from gpverify.audit.results import PASSING


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        (r"\int_0^1 e^u (-2 \, du) = 2 - 2e", True),
        (r"\int_0^1 e^u (-2 \, du) = 2e - 2", False),
        (r"\int_1^0 u (-du) + 1 = 3/2", True),
        (r"\int_0^1 u \left(\frac{1}{2} du\right) = 1/4", True),
        (r"\int_0^1 u (1 + 2 \, du) = 3/2", False),
    ],
)
def test_factor_with_differential(judged_page, text, holds):
    assert (judged_page(f"$$\n{text}\n$$\n")[-1].verdict in PASSING) == holds
