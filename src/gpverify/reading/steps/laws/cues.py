"""A quick look at whether a page names any law, so that other pages load nothing for them."""

import re
from collections.abc import Sequence

from gpverify.reading.page.outline import Block

_FORMULA = re.compile(
    r"\\sim|∼|Gam|Bet|Norm|Poi|Bin|Ber|Exp|Unif|Geo|N\}? ?(?:\\left)?\(|𝒩|\bU\}? ?\(0,|\(\W*Z\b"
)
_WORDS = re.compile(
    "poisson|uniform|chi.squared?|exponential|bernoulli|binomial|beta|normal|gauss|gamma"
)


def may_name_laws(blocks: Sequence[Block]) -> bool:
    return any(_FORMULA.search(b.formula.tex) or _WORDS.search(b.after[:100]) for b in blocks)
