"""A prior that a "where" clause gives to a new parameter."""

import pytest

from gpverify.reading.documents import read

PAGE = r"""The number of faults is $$ k \sim \mathrm{Poisson}(m) $$
where $r = m/t \sim \mathrm{Exp}(b)$, and $b$ is the rate. In other terms,
$$ k \mid r \sim \mathrm{Poisson}(r t) $$
Averaging, $$ p(k) = \int_0^\infty p(k \mid r) p(r) \,dr = MASS $$
"""


@pytest.mark.parametrize(
    ("mass", "verdict"),
    [(r"\frac{b t^k}{(b + t)^{k + 1}}", "holds"), (r"\frac{b t^k}{(b + t)^k}", "refuted")],
)
def test_the_marginal_is_checked_under_that_prior(tmp_path, judged, mass, verdict):
    (tmp_path / "page.md").write_text(PAGE.replace("MASS", mass))
    assert judged(read(tmp_path / "page.md")) == ["assumed", "assumed", "holds", verdict]
