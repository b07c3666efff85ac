"""The Kullback-Leibler divergence between two normal laws that are written out."""

from collections.abc import Sequence

from gpverify.library.arrays import ARRAY_LAWS, NORMAL
from gpverify.reading.arrays.notation.forms import Form, form, is_capital, is_zero, keys
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.cursor import arguments, only_head
from gpverify.reading.latex.lexing.tokens import Tokens
from gpverify.syntax.arrays.nodes import op
from gpverify.syntax.operators import log
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import Named, Term


def divergence(p: Parser, parts: Sequence[Tokens]) -> Term | None:
    """That of the first law from the second, if they have covariance matrices."""
    found = [law for part in parts if (law := _normal(p, part))]
    if not len(found) == len(parts) == 2:
        return None
    (mean, spread), (other_mean, other) = found
    if not any(map(is_capital, keys(spread) | keys(other))):
        return None
    inverse = op("inverse", other)
    total: Term = op("trace", inverse * spread - form(Form.IDENTITY))
    if means := [x for x in (mean, other_mean) if not is_zero(x)]:
        gap = mean - other_mean if means[1:] else means[0]
        total += multiply_all([op("transpose", gap), inverse, gap])
    return Named(r"\mathrm{KL}", (), (total - log(op("det", inverse * spread))) / 2)


def _normal(p: Parser, tokens: Tokens) -> tuple[Term, Term] | None:
    """The parameters of `N(m, S)` or `N(x | m, S)`."""
    head = only_head(tokens[:-1]) if tokens[1:] and tokens[-1].opener == "(" else None
    if not (head and ARRAY_LAWS.get(head.letters) is NORMAL):
        return None
    parts, separators = arguments(tokens[-1])
    if separators not in (",", "|,", ";,"):
        return None
    return p.whole(parts[-2]), p.whole(parts[-1])
