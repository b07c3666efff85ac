"""Choosing among the conventions that a page may follow: a law's parameters, a logarithm's base."""

import re
from collections.abc import Sequence

from gpverify.claims.causes import Cause
from gpverify.library.distribution_names import Parameterisation
from gpverify.library.distributions import Distribution
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Tokens, has, plain, split
from gpverify.reading.latex.lexing.vocabulary import RELATIONS
from gpverify.syntax.terms import Apply, Indexed, Number, Symbol, Term

# A count is no probability, so it tells Bin(n, p) from Bin(p, n).
_COUNT = re.compile(r"[nN](?:_.+)?|[2-9]|\d\d+")
_OFTEN_BY_MOMENTS, _MOMENTS = ("Beta", "Gamma", "LogNormal"), ("mean", "variance", "precision")


def base_of(p: Parser, name: str) -> int:
    """The base of `\\log` or `\\lg`."""
    said = p.table.said
    bases, stated = ((2, 10), False) if name == "lg" else (said.bases, said.is_base_stated)
    meanings = [f"{name} to base {base or 'e'}" for base in bases]
    return bases[p.follow(name, meanings, stated)]


def law_of(
    p: Parser, meanings: Sequence[Parameterisation], parts: Sequence[Tokens]
) -> Distribution | None:
    """The law with these arguments. None if one has a name, as in `rate = b`, that does not fit."""
    fitting, values = list(meanings), []
    for place, part in enumerate(parts):
        *labels, value = split(part, "=")
        for label in labels:
            fitting = [m for m in fitting if plain(label) in m.names(place)]
        if not fitting or not value or has(value, RELATIONS):
            return None
        values.append(value)
    for place, value in enumerate(values):
        words = p.table.said.called(meanings[0].law, p.written_as(plain(value)))
        called = [m for m in fitting if m.is_called(place, words)]
        if not called and meanings[0].law in _OFTEN_BY_MOMENTS and not words.isdisjoint(_MOMENTS):
            message = f"the words may give {meanings[0].law} by its moments"
            p.suspect(Refusal(message, value[0].start, Cause.AMBIGUOUS))
        if "width" in words and meanings[0].law == "Uniform":
            message = "the words give the uniform law by its width: write its two ends"
            raise Refusal(message, value[0].start, Cause.AMBIGUOUS)
        fitting = called or fitting
        if _COUNT.fullmatch(plain(value)):
            fitting = [m for m in fitting if "success" not in m.names(place)] or fitting
    arguments = [p.whole(value) for value in values]
    if _is_power(arguments[-1]):
        fitting = [m for m in fitting if m.parameters[-1] == "variance"] or fitting
    if len(meanings) == 1:
        return meanings[0].build(*arguments)
    subject = f"{meanings[0].law}({', '.join('·' * len(values))})"
    rank = p.follow(subject, [m.note for m in fitting], stated=len(fitting) == 1)
    return fitting[rank].build(*arguments)


def _is_power(term: Term) -> bool:
    """Whether a term is written as a variance is: σ² or τ⁻¹, but not the precision σ⁻²."""
    match term:
        case Apply("pow", (_, exponent)):
            return str(exponent) != "-2"
    return _scales_variance(term)


def _scales_variance(term: Term) -> bool:
    """Whether a term is a multiple or a sum of squares of σ, as `2σ²` and `σ²/n + τ²` are."""
    match term:
        case Apply("pow", (Symbol(name) | Indexed(name), Number(2))):
            return name[0] == "σ"
        case Apply("div", (top, _)):
            return _scales_variance(top)
        case Apply("add" | "mul", parts):
            return any(map(_scales_variance, parts))
    return False
