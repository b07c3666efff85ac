"""Moves constant factors out of an inner integral or sum, so that it is evaluated less often."""

from dataclasses import replace
from functools import lru_cache

from gpverify.syntax.operators import exp
from gpverify.syntax.rewriting import multiply_all
from gpverify.syntax.terms import Apply, Integral, Sum, Term


@lru_cache(maxsize=1 << 10)
def hoisted(term: Integral | Sum) -> Term | None:
    """The same with the factors that do not depend on its variable in front, if there are any."""
    inner, outer = [], []
    for factor in _factors(term.body):
        (inner if term.var.name in factor.free else outer).append(factor)
    if not any(factor.free for factor in outer):
        return None
    return multiply_all([*outer, replace(term, body=multiply_all(inner))])


def _factors(term: Term) -> list[Term]:
    match term:
        case Apply("mul", args):
            return [factor for arg in args for factor in _factors(arg)]
        case Apply("div", (top, bottom)):
            return _factors(top) + [1 / factor for factor in _factors(bottom)]
        case Apply("exp", (exponent,)) | Apply("pow", (Apply("e"), exponent)):
            return [exp(part) for part in _summands(exponent)]
    return [term]


def _summands(term: Term) -> list[Term]:
    match term:
        case Apply("add", args):
            return [part for arg in args for part in _summands(arg)]
        case Apply("neg", (inner,)):
            return [-part for part in _summands(inner)]
        case Apply("div", (top, bottom)):
            return [part / bottom for part in _summands(top)]
        case Apply("mul", (*scales, last)):
            return [multiply_all([*scales, part]) for part in _summands(last)]
    return [term]
